"""Where a model must look to write a call: from each argument to its evidence, and from a cell to its labels."""

import re
from collections import Counter
from collections.abc import Iterator
from enum import IntEnum
from itertools import count
from typing import NamedTuple

from ...source.canonical import canonical_json
from ...source.trajectory import Trajectory

Span = tuple[int, int]

_TABLE_LINE = re.compile(r"^\|.*\|$", re.MULTILINE)
_CELL = re.compile(r"\| *([^|]*?) *(?=\|)")
_DIGIT = re.compile(r"[0-9]")
_WORD = re.compile(r"[0-9]+|[^\W0-9]+")


class Kind(IntEnum):
    #: From the reply to the grounding: a number's first digit, a later digit, and the cell that decides a mask's entry.
    FIRST_DIGIT = 0
    NEXT_DIGIT = 1
    TESTED_CELL = 2
    #: From a number in a table to its labels. A rate's column is its currency.
    COLUMN = 3
    ROW = 4
    #: From the reply to what names the column of the number that comes next: the claim, or an amount's currency.
    NAMED_COLUMN = 5


class Pointer(NamedTuple):
    """What stands at `source` looks at `start:end`. The places are characters at first, and then tokens."""

    kind: Kind
    source: int
    start: int
    end: int


class _Cell(NamedTuple):
    span: Span
    #: The word of its header that names its column.
    column: Span
    row: Span


def pointers_of(row: Trajectory, request: str, reply: str) -> Iterator[Pointer]:
    """The row's pointers in `request + reply`. In the reply, the source is the character that is to be written."""
    grounding, claim = request.rfind(row.grounding), request.rfind(row.claim)
    if min(grounding, claim) < 0:
        return
    cells = list(_cells(request, grounding, grounding + len(row.grounding)))
    for cell in cells:
        if digit := _DIGIT.search(request, *cell.span):
            # A year is told from its neighbour by its last digit.
            yield Pointer(Kind.COLUMN, digit.start(), cell.column[1] - 1, cell.column[1])
            if cell.row[0] < cell.row[1]:
                yield Pointer(Kind.ROW, digit.start(), *cell.row)

    text, written = request + reply, dict(_arguments(row, reply, len(request)))
    evidence = {
        e.argument: (grounding + e.start, grounding + e.end)
        for e in row.evidence
        if e.field == "grounding"
    }
    yield from _conversions(evidence, written)
    for argument, (start, end) in evidence.items():
        if not (value := written.get(argument)):
            continue
        if text[slice(*value)] in ("true", "false"):
            yield Pointer(Kind.TESTED_CELL, value[0], start, end)
            continue
        copies, printed = (
            list(_DIGIT.finditer(text, *value)),
            list(_DIGIT.finditer(text, start, end)),
        )
        # A value may end in zeros that its unit stands for.
        if not printed or [digit[0] for digit in printed] != [
            digit[0] for digit in copies[: len(printed)]
        ]:
            continue
        for place, (copy, digit) in enumerate(zip(copies, printed, strict=False)):
            yield Pointer(
                Kind.NEXT_DIGIT if place else Kind.FIRST_DIGIT, copy.start(), *digit.span()
            )
        word = next(
            (text[slice(*cell.column)] for cell in cells if cell.span[0] <= start < cell.span[1]),
            "",
        )
        if word and (named := re.search(rf"\b{re.escape(word)}\b", row.claim, re.IGNORECASE)):
            yield Pointer(
                Kind.NAMED_COLUMN, copies[0].start(), claim + named.end() - 1, claim + named.end()
            )


def _conversions(evidence: dict[str, Span], written: dict[str, Span]) -> Iterator[Pointer]:
    """An amount's currency picks its rate, as a claim's year picks a column, so the same heads learn both."""
    for n in count():
        currency, multiplier = evidence.get(f"currencies[{n}]"), written.get(f"multipliers[{n}]")
        if not currency or not multiplier:
            return
        # What follows the opening quote decides between a rate, "1" and "".
        yield Pointer(Kind.NAMED_COLUMN, multiplier[0] + 1, currency[1] - 1, currency[1])
        rate, rated = evidence.get(f"multipliers[{n}]"), evidence.get(f"rated[{n}]")
        if rate and rated and rated < rate:
            yield Pointer(Kind.COLUMN, rate[0], rated[1] - 1, rated[1])


def _cells(text: str, start: int, end: int) -> Iterator[_Cell]:
    """The body of each Markdown table. Its header is the first line that names every column after the first."""
    header: list[Span] = []
    previous = start
    for line in _TABLE_LINE.finditer(text[start:end]):
        first, last = start + line.start(), start + line.end()
        spans = [cell.span(1) for cell in _CELL.finditer(text, first, last)]
        if first > previous + 1:
            header = []
        previous = last
        if header:
            yield from (
                _Cell(span, column, spans[0])
                for span, column in zip(spans[1:], header, strict=False)
            )
        elif all(text[left:right].strip(":-") for left, right in spans[1:]):
            header = _naming_words(text, spans[1:])


def _naming_words(text: str, headers: list[Span]) -> list[Span]:
    """Each header's last word that no other has, as "First" in "First quarter"; failing that, its last."""
    words = [list(_WORD.finditer(text, *header)) for header in headers]
    shared = Counter(word for own in words for word in {match[0] for match in own})
    named = [[match for match in own if shared[match[0]] == 1] or own for own in words]
    return [own[-1].span() if own else header for own, header in zip(named, headers, strict=True)]


def _arguments(row: Trajectory, reply: str, offset: int) -> Iterator[tuple[str, Span]]:
    """Where the reply writes each argument or item of a list, under the name that evidence gives it."""
    at = reply.index('"arguments":')
    for name, value in row.call.arguments.items():
        key = canonical_json(name) + ":"
        at = reply.index(key, at + 1) + len(key)
        items = (
            {f"{name}[{n}]": item for n, item in enumerate(value)}
            if isinstance(value, list)
            else {name: value}
        )
        for argument, item in items.items():
            spelled = canonical_json(item)
            at = reply.index(spelled, at) + len(spelled)
            yield argument, (offset + at - len(spelled), offset + at)
