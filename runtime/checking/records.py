"""Users' records, from JSONL or from CSV as spreadsheets save it."""

import csv
import io
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar

import msgspec

from ...source.canonical import MAX_JSON_CHARACTERS, strict_json
from ...source.errors import InputError
from ...source.lines import read_lines
from ...source.trajectory import Label
from ..models import Reply

Record = TypeVar("Record", bound=msgspec.Struct)
Text = Annotated[str, msgspec.Meta(pattern=r"\S")]
TypedLabel = Literal["0", "1", 0, 1] | bool

_ROWS_ABOVE_HEADER = 30
_LABEL_CELLS = {"1": "1", "0": "0", "true": "1", "false": "0", "1.0": "1", "0.0": "0"}


class Recorded(msgspec.Struct, kw_only=True):
    """The fields that stand in for the selector and the verifier."""

    # Unparsed, so that a malformed reply fails alone and not with its file.
    reply: msgspec.Raw = msgspec.Raw()
    confidence: Annotated[float, msgspec.Meta(ge=0, le=1)] | None = None
    truncated: bool = False
    fallback_label: TypedLabel | None = None

    def recorded_reply(self) -> Reply | None:
        """`reply` is a model's text, its assistant message, a whole chat completion or the call itself."""
        spelled = bytes(self.reply).decode(errors="replace")
        if spelled in ("", "null"):
            return None
        try:
            value = strict_json(spelled)
        except ValueError:
            value = None
        match value:
            case {"choices": [{"message": dict(message), **choice}]}:
                value = message | {"finish_reason": choice.get("finish_reason")}
        match value:
            case str(text):
                return Reply(text, None, self.confidence, self.truncated)
            case {"tool_calls": [_, *_] as calls}:
                content, tool_calls = "", list(calls)
            case {"content": str(content)}:
                tool_calls = None
            case _:
                return Reply(spelled, None, self.confidence, self.truncated)
        return Reply(
            content,
            tool_calls,
            self.confidence,
            self.truncated or value.get("finish_reason") == "length",
        )


def as_label(typed: TypedLabel | None) -> Label | None:
    return None if typed is None else "1" if int(typed) else "0"


def read_records(path: str | Path, kind: type[Record]) -> Iterator[tuple[str, Record]]:
    """Yield ("FILE:LINE", record). Fields and columns that `kind` lacks are ignored."""
    is_table = Path(path).suffix.lower() in (".csv", ".tsv")
    place = ""
    for place, text in _read_table(Path(path), kind) if is_table else read_lines(path):
        if text[:1] == "[":
            raise InputError(f"{place}: this is a JSON array; give one JSON object a line")
        try:
            yield place, msgspec.json.decode(text, type=kind, strict=not is_table)
        except msgspec.ValidationError as error:
            raise InputError(
                f"{place}: {error}".replace("`str` matching regex '\\\\S'", "text")
            ) from None
        except msgspec.DecodeError as error:
            raise InputError(
                f"{place}: {error}; give one JSON object a line, or a file named *.csv"
            ) from None
        except RecursionError:
            raise InputError(f"{place}: JSON is nested too deeply") from None
    # An empty pipe may be a filter's honest result, but an empty file is a failed export.
    if not place and str(path) != "-":
        raise InputError(f"{path}: holds no records")


def _read_table(path: Path, kind: type[msgspec.Struct]) -> Iterator[tuple[str, bytes]]:
    try:
        text = path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise InputError(f'{path}: not UTF-8 text; save the file as "CSV UTF-8"') from None
    csv.field_size_limit(MAX_JSON_CHARACTERS)
    fields = msgspec.structs.fields(kind)
    names, required = (
        {field.name for field in fields},
        {field.name for field in fields if field.required},
    )
    for delimiter in ",;\t|":
        rows = _rows(path, text, delimiter, strict=False)
        for header_line, cells in islice(rows, _ROWS_ABOVE_HEADER):
            header = [_column(cell) for cell in cells]
            if required <= set(header) and len(names.intersection(header)) > 1:
                if repeated := [name for name in names if header.count(name) > 1]:
                    raise InputError(f"{path}:{header_line}: two columns are called {repeated[0]}")
                yield from _table_records(path, text, delimiter, header, header_line)
                return
    raise InputError(
        f"{path}: found no header row, with columns such as {', '.join(sorted(required | {'claim'}))}"
    )


def _table_records(
    path: Path, text: str, delimiter: str, header: list[str], header_line: int
) -> Iterator[tuple[str, bytes]]:
    for line, cells in _rows(path, text, delimiter, strict=True):
        if line <= header_line or not any(cells) or [_column(cell) for cell in cells] == header:
            continue
        if any(cells[len(header) :]):
            raise InputError(
                f"{path}:{line}: more cells than the header has; quote a cell that holds {delimiter!r}"
            )
        record: dict[str, Any] = {
            name: cell for name, cell in zip(header, cells, strict=False) if cell
        }
        for name in ("label", "fallback_label"):
            if name in record:
                if record[name].lower() not in _LABEL_CELLS:
                    raise InputError(
                        f"{path}:{line}: {name} is {record[name][:40]!a}; write 1 or 0"
                    )
                record[name] = _LABEL_CELLS[record[name].lower()]
        yield f"{path}:{line}", msgspec.json.encode(record)


def _rows(path: Path, text: str, delimiter: str, strict: bool) -> Iterator[tuple[int, list[str]]]:
    """Each row's first line and its cells."""
    reader, line = (
        csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True, strict=strict),
        1,
    )
    try:
        for cells in reader:
            yield line, [cell.strip() for cell in cells]
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"{path}:{line}: {error}; check the quotes in this row") from None


def _column(cell: str) -> str:
    return "_".join(cell.lower().replace("-", " ").split())
