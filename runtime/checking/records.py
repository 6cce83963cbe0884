"""Users' records, from JSONL or CSV, and the fields in them that stand in for a model."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar

import msgspec

from ...source.canonical import canonical_json, strict_json
from ...source.errors import InputError
from ...source.lines import read_lines
from ...source.trajectory import Label
from ..models import Reply
from .csv_records import read_csv_records

Record = TypeVar("Record", bound=msgspec.Struct)
#: A string that is not blank.
Text = Annotated[str, msgspec.Meta(pattern=r"\S")]
#: A label as a user may type it in JSON. pandas writes 1.0 in a column that has gaps.
TypedLabel = (
    Literal["0", "1", 0, 1] | bool | Annotated[float, msgspec.Meta(ge=0, le=1, multiple_of=1)]
)
#: A text, or its chunks.
Grounding = Text | Annotated[list[str], msgspec.Meta(min_length=1)]


class Recorded(msgspec.Struct, kw_only=True):
    """The fields that stand in for the selector and the verifier."""

    # Unparsed, so that a malformed reply fails alone and not with its file.
    reply: msgspec.Raw = msgspec.Raw()
    confidence: Annotated[float, msgspec.Meta(ge=0, le=1)] | None = None
    truncated: bool = False
    fallback_label: TypedLabel | None = None

    def recorded_reply(self) -> Reply | None:
        """`reply` as a model's reply, or None where there is none.

        It may be the model's text, its assistant message, a whole chat completion or the call.
        """
        spelled = bytes(self.reply).decode(errors="replace")
        if spelled in ("", "null"):
            return None
        message = _as_message(spelled)
        finish_reason = "length" if self.truncated else message.get("finish_reason")
        return Reply.from_message(message, finish_reason, self.confidence)


def _as_message(spelled: str) -> dict[str, Any]:
    try:
        value = strict_json(spelled)
    except ValueError:
        return {"content": spelled}
    match value:
        case {"choices": [{"message": dict(message), **choice}]}:
            value = message | {"finish_reason": choice.get("finish_reason")}
    match value:
        case str(text):
            return {"content": text}
        case {"tool_calls": [_, *_]} | {"content": str() | list() | None} | {"role": "assistant"}:
            return value
        case _:
            return {"content": spelled}


def as_label(typed: TypedLabel | None) -> Label | None:
    """A typed label as "1" or "0". None stays None."""
    if typed is None:
        return None
    return "1" if int(typed) else "0"


def line_of(place: str) -> int:
    """The line of a "FILE:LINE", which serves as the id of a record that has none."""
    return int(place.rpartition(":")[2])


def read_records(path: str | Path, kind: type[Record]) -> Iterator[tuple[str, Record]]:
    """Yield ("FILE:LINE", record). Fields and columns that `kind` lacks are ignored."""
    is_csv = Path(path).suffix.lower() in (".csv", ".tsv")
    if is_csv:
        rows = read_csv_records(Path(path), kind)
        lines = ((place, canonical_json(cells)) for place, cells in rows)
    else:
        lines = read_lines(path)
    is_empty = True
    for place, line in lines:
        is_empty = False
        yield place, _decode(place, line, kind, strict=not is_csv)
    # An empty pipe may be a filter's honest result, but an empty file is a failed export.
    if is_empty and str(path) != "-":
        raise InputError(f"{path}: holds no records")


def _decode(place: str, line: str, kind: type[Record], *, strict: bool) -> Record:
    if line.startswith("["):
        raise InputError(f"{place}: this is a JSON array; give one JSON object a line")
    try:
        return msgspec.json.decode(line, type=kind, strict=strict)
    except msgspec.ValidationError as error:
        cause = str(error).replace(r"`str` matching regex '\\S'", "text")
        raise InputError(f"{place}: {cause}") from None
    except msgspec.DecodeError as error:
        raise InputError(
            f"{place}: {error}; give one JSON object a line, or a file named *.csv"
        ) from None
    except RecursionError:
        raise InputError(f"{place}: JSON is nested too deeply") from None
