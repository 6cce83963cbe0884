"""A review file: one JSON line for each decision on a row, and the error rate that it shows."""

import re
from codecs import BOM_UTF8
from collections.abc import Iterable
from contextlib import suppress
from decimal import MIN_EMIN, Context, Decimal, localcontext
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, Struct

from ...source.canonical import strict_json
from ...source.errors import InputError
from ...source.terminal import note

MAX_FILE_BYTES = 1 << 30
MAX_LINE_BYTES = 1 << 20

Verdict = Literal["accept", "reject"]
_Name = Annotated[str, Meta(min_length=1)]
_Positive = Annotated[int, Meta(ge=1)]

_FORM = '{"id": "...", "verdict": "accept" or "reject", "reviewer": "..."}'
_PART_OF_FIELD = rb'(?:"\w*(?:"(?::(?:"(?:[^"\\\r\n]|\\.?)*+"?|-?\d*\}?))?)?)?'
# How our own lines start: whole fields with no spaces between them, and then part of one more.
_TORN = re.compile(rb'\{(?:"\w+":(?:"(?:[^"\\]|\\.)*+"|-?\d+),|"draw":\{)*+' + _PART_OF_FIELD)
# Inside a JSON string these quotes would be escaped, so this can only open an object.
_NEXT_DECISION = re.compile(rb'(?=\{\s*"(?:id|verdict|reviewer|note|model)"\s*:)')
_BOUND_STEPS = 1_000_000


class Draw(Struct, frozen=True, gc=False):
    """Says that chance chose a row: it came at `place`, from 1, in the order that `seed` gives."""

    seed: int
    place: _Positive
    #: How many train and validation rows it was drawn from.
    among: _Positive


class Decision(Struct, frozen=True, omit_defaults=True, gc=False):
    """What one reviewer made of one row."""

    id: _Name
    verdict: Verdict
    reviewer: _Name
    note: str = ""
    #: The model that decided. Such a line never counts as a person's.
    model: str = ""
    #: None for a row that was picked, through a filter or in any other way.
    draw: Draw | None = None

    @property
    def by_person(self) -> bool:
        """Whether a person decided, and no model."""
        return not self.model


class SampleRate(Struct, frozen=True):
    """What the randomly drawn rows say of the share of wrong rows in train and validation."""

    #: The drawn rows that a person judged, and those of them that were rejected.
    rows: int
    rejected: int
    #: Drawn rows that were passed over. Hard rows get skipped, so the bound counts them as wrong.
    skipped: int
    #: The share is at most this, with 95% confidence. It is 1.0 if no row was drawn.
    bound: float


def read_decisions(path: str | Path) -> list[Decision]:
    """A review file's decisions, in order. Raises InputError with the file and line at fault."""
    try:
        with open(path, "rb") as stream:
            content = stream.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    return parse_decisions(content, str(path))


def parse_decisions(content: bytes, place: str) -> list[Decision]:
    """The decisions in one review file, or in several that were joined. `place` names the file.

    A line that a kill cut short is passed over, with a note on standard error.
    """
    if len(content) > MAX_FILE_BYTES:
        raise InputError(f"{place}: a review file has at most {MAX_FILE_BYTES:,} bytes")
    decisions: list[Decision] = []
    for number, line in enumerate(content.splitlines(keepends=True), start=1):
        try:
            decisions += _parse_line(line, f"{place}:{number}")
        except ValueError as error:
            raise InputError(f"{place}:{number}: {error}") from None
    return decisions


def torn_end(content: bytes) -> bytes:
    """What a kill left of a file's last decision, or nothing if the file ends well."""
    last_line = content.rpartition(b"\n")[2]
    last_piece = _NEXT_DECISION.split(last_line)[-1]
    return last_piece if _is_torn(last_piece) else b""


def encode_decisions(decisions: Iterable[Decision]) -> bytes:
    """The decisions as canonical JSONL."""
    return msgspec.json.Encoder().encode_lines(decisions)


def latest(decisions: Iterable[Decision]) -> dict[str, Decision]:
    """The decision that counts for each row, which is its last, by the row's id."""
    return {decision.id: decision for decision in decisions}


def sample_rate(decisions: Iterable[Decision], among: int | None = None) -> SampleRate:
    """The error rate of the rows that were drawn at random and judged by people.

    Only draws from `among` rows count, since any other was made from another release. By default
    that is the size which the last draw names. A row counts once, whoever drew it with whichever
    seed, and the row that replaces a rejected one does not count beside it.
    """
    by_people = [decision for decision in decisions if decision.by_person]
    draws = [(decision.id, decision.draw) for decision in by_people if decision.draw]
    if among is None and draws:
        among = draws[-1][1].among
    rejected = {id for id, decision in latest(by_people).items() if decision.verdict == "reject"}

    rows_by_seed: dict[int, dict[int, str]] = {}
    for id, draw in draws:
        if draw.among == among:
            row_at = rows_by_seed.setdefault(draw.seed, {})
            if draw.place not in row_at or id in rejected:
                row_at[draw.place] = id

    drawn = {id for row_at in rows_by_seed.values() for id in row_at.values()}
    skipped = sum(max(row_at) - len(row_at) for row_at in rows_by_seed.values())
    wrong = len(drawn & rejected)
    bound = upper_bound(wrong + skipped, rows=len(drawn) + skipped)
    return SampleRate(rows=len(drawn), rejected=wrong, skipped=skipped, bound=bound)


def upper_bound(wrong: int, rows: int) -> float:
    """The exact one-sided 95% bound (Clopper-Pearson) on a rate, rounded up to six decimals."""
    if wrong >= rows:
        return 1.0
    low, high = 0, _BOUND_STEPS
    # Decimal arithmetic is the same on every machine, which the C library's `pow` is not.
    with localcontext(Context(prec=40, Emin=MIN_EMIN)):
        while high - low > 1:
            middle = (low + high) // 2
            if _chance_of_at_most(wrong, rows, Decimal(middle) / _BOUND_STEPS) > Decimal("0.05"):
                low = middle
            else:
                high = middle
    return high / _BOUND_STEPS


def _chance_of_at_most(wrong: int, rows: int, rate: Decimal) -> Decimal:
    odds = rate / (1 - rate)
    total = term = (1 - rate) ** rows
    for count in range(wrong):
        term *= odds * (rows - count) / (count + 1)
        total += term
    return total


def _parse_line(line: bytes, place: str) -> list[Decision]:
    """A line has several decisions where `cat` joined a file that did not end with a newline."""
    if len(line) > MAX_LINE_BYTES:
        raise ValueError(f"the line is longer than {MAX_LINE_BYTES:,} bytes")
    with suppress(ValueError):
        return _parse_piece(line)
    decisions: list[Decision] = []
    for piece in _NEXT_DECISION.split(line):
        if _is_torn(piece):
            note(f"{place}: a decision was cut short while it was written, and is left out")
        else:
            decisions += _parse_piece(piece)
    return decisions


def _is_torn(piece: bytes) -> bool:
    """Whether this is the start of a line as we write them. One that a newline ends is a typo."""
    start = piece.removeprefix(BOM_UTF8).removesuffix(BOM_UTF8)
    return bool(_TORN.fullmatch(start)) and not _is_json(start)


def _is_json(content: bytes) -> bool:
    try:
        strict_json(content.decode())
    except ValueError:
        return False
    return True


def _parse_piece(piece: bytes) -> list[Decision]:
    try:
        text = piece.decode().strip().strip("\ufeff").strip()
    except UnicodeDecodeError:
        raise ValueError("not UTF-8 text; save the file as UTF-8") from None
    if not text:
        return []
    try:
        return [msgspec.convert(_tidied(strict_json(text)), Decision)]
    except (ValueError, msgspec.ValidationError) as error:
        raise ValueError(f"{error}; each line is one decision, {_FORM}") from None


def _tidied(value: Any) -> Any:
    """Without the letter case, stray spaces and nulls that typing or a data frame brings."""
    if not isinstance(value, dict):
        return value
    fields = {key.strip().lower(): item for key, item in value.items() if item is not None}
    for name in ("id", "verdict"):
        if isinstance(fields.get(name), str):
            fields[name] = fields[name].strip().lower()
    if isinstance(fields.get("reviewer"), str):
        fields["reviewer"] = fields["reviewer"].strip()
    return fields
