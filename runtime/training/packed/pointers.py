"""Where a model must look to write a call.

A *pointer* leads from an argument to its evidence, or from a table's cell to its labels.
"""

import re
from collections.abc import Iterator
from enum import IntEnum
from itertools import count
from typing import Any, NamedTuple

from ....source.canonical import canonical_json
from ....source.trajectory import Trajectory
from ..examples import Encoder, Group
from .cells import Cell, Span, table_cells

_DIGIT = re.compile(r"[0-9]")


class Kind(IntEnum):
    """What a pointer leads from and to. Each kind is learnt by heads of its own."""

    #: From the first digit of a number in the reply to that digit in the grounding.
    FIRST_DIGIT = 0
    #: The same for a later digit.
    NEXT_DIGIT = 1
    #: From an entry of a mask to the cell that decides it.
    TESTED_CELL = 2
    #: From a number in a table to its column's name. A rate's column is its currency.
    COLUMN = 3
    #: From a number in a table to its row's label.
    ROW = 4
    #: From a number in the reply to what names its column: a word of the claim, or a currency.
    NAMED_COLUMN = 5


class Pointer(NamedTuple):
    """What stands at `source` looks at `start:end`. The places are characters, or tokens."""

    kind: Kind
    source: int
    start: int
    end: int


def token_pointers(group: Group, encoder: Encoder) -> list[list[Pointer]]:
    """Each row's pointers, between the tokens of its example."""
    requests = [encoder.request_text(row) for row in group]
    replies = [encoder.reply_text(row) for row in group]
    request_encodings = encoder.tokenize(requests).encodings
    reply_encodings = encoder.tokenize(replies).encodings

    by_row: list[list[Pointer]] = []
    for index, row in enumerate(group):
        tokens = _Tokens(request_encodings[index], reply_encodings[index], len(requests[index]))
        in_characters = pointers_of(row, requests[index], replies[index])
        in_tokens = [tokens.place(pointer) for pointer in in_characters]
        by_row.append([pointer for pointer in in_tokens if pointer is not None])
    return by_row


def pointers_of(row: Trajectory, request: str, reply: str) -> Iterator[Pointer]:
    """The row's pointers, between the characters of `request + reply`.

    In the reply, a source is the character that is to be written. There are no pointers if the
    chat template changed the grounding or the claim.
    """
    grounding = _last_place(row.grounding, request)
    claim = _last_place(row.claim, request)
    if grounding is None or claim is None:
        return
    text = request + reply
    cells = list(table_cells(text, grounding))
    written = _written_arguments(row, text, reply_start=len(request))
    evidence = {
        item.argument: Span(grounding.start + item.start, grounding.start + item.end)
        for item in row.evidence
        if item.field == "grounding"
    }

    yield from _to_labels(text, cells)
    yield from _to_currencies(evidence, written)
    for argument, printed in evidence.items():
        value = written.get(argument)
        if value is None:
            continue
        if value.of(text) in ("true", "false"):
            yield Pointer(Kind.TESTED_CELL, value.start, *printed)
        elif copies := _to_copied_digits(text, value, printed):
            yield from copies
            if named := _column_in_claim(text, cells, printed, claim):
                yield Pointer(Kind.NAMED_COLUMN, copies[0].source, *named.last)


class _Tokens(NamedTuple):
    """The tokenizer's encodings of a row's request and reply."""

    request: Any
    reply: Any
    request_characters: int

    def place(self, pointer: Pointer) -> Pointer | None:
        """A pointer between characters as one between tokens, unless a character has no token."""
        first = self.request.char_to_token(pointer.start)
        last = self.request.char_to_token(pointer.end - 1)
        if pointer.source < self.request_characters:
            source = self.request.char_to_token(pointer.source)
        else:
            in_reply = self.reply.char_to_token(pointer.source - self.request_characters)
            # A token is chosen at the one before it.
            source = len(self.request) + in_reply - 1
        if None in (source, first, last):
            return None
        return Pointer(pointer.kind, source, first, last + 1)


def _last_place(part: str, text: str) -> Span | None:
    start = text.rfind(part)
    return Span(start, start + len(part)) if start >= 0 else None


def _to_labels(text: str, cells: list[Cell]) -> Iterator[Pointer]:
    """From the first digit of each number in a table to its column and its row."""
    for cell in cells:
        digit = _DIGIT.search(text, *cell.span)
        if digit is None:
            continue
        # A year is told from its neighbour by its last digit.
        yield Pointer(Kind.COLUMN, digit.start(), *cell.column.last)
        if cell.row.of(text):
            yield Pointer(Kind.ROW, digit.start(), *cell.row)


def _to_currencies(evidence: dict[str, Span], written: dict[str, Span]) -> Iterator[Pointer]:
    """An amount's currency picks its rate as a year picks a column, so the same heads learn it."""
    for index in count():
        currency = evidence.get(f"currencies[{index}]")
        multiplier = written.get(f"multipliers[{index}]")
        if currency is None or multiplier is None:
            return
        # What follows the opening quote decides between a rate, "1" and "".
        yield Pointer(Kind.NAMED_COLUMN, multiplier.start + 1, *currency.last)
        rate = evidence.get(f"multipliers[{index}]")
        rated_currency = evidence.get(f"rated[{index}]")
        # A token can look only at those before it.
        if rate and rated_currency and rated_currency < rate:
            yield Pointer(Kind.COLUMN, rate.start, *rated_currency.last)


def _to_copied_digits(text: str, value: Span, printed: Span) -> list[Pointer]:
    """From each digit of a value in the reply to the printed digit, if the value is a copy."""
    copies = list(_DIGIT.finditer(text, *value))
    originals = list(_DIGIT.finditer(text, *printed))
    copied_digits = "".join(digit.group() for digit in copies)
    original_digits = "".join(digit.group() for digit in originals)
    # A value may end in zeros that its unit stands for.
    if not copied_digits.startswith(original_digits):
        return []
    pointers: list[Pointer] = []
    for copy, original in zip(copies, originals, strict=False):
        kind = Kind.NEXT_DIGIT if pointers else Kind.FIRST_DIGIT
        pointers.append(Pointer(kind, copy.start(), *original.span()))
    return pointers


def _column_in_claim(text: str, cells: list[Cell], printed: Span, claim: Span) -> Span | None:
    """Where the claim names the column in which a number is printed."""
    cell = next((cell for cell in cells if cell.span.start <= printed.start < cell.span.end), None)
    if cell is None:
        return None
    word = re.escape(cell.column.of(text))
    named = re.search(rf"\b{word}\b", claim.of(text), re.IGNORECASE)
    if named is None:
        return None
    return Span(claim.start + named.start(), claim.start + named.end())


def _written_arguments(row: Trajectory, text: str, reply_start: int) -> dict[str, Span]:
    """Where the reply writes each argument or item of a list, by its name in the evidence."""
    written: dict[str, Span] = {}
    cursor = text.index('"arguments":', reply_start)
    for name, value in row.call.arguments.items():
        key = canonical_json(name) + ":"
        cursor = text.index(key, cursor + 1) + len(key)
        for argument, item in _named_items(name, value).items():
            spelled = canonical_json(item)
            start = text.index(spelled, cursor)
            cursor = start + len(spelled)
            written[argument] = Span(start, cursor)
    return written


def _named_items(name: str, value: Any) -> dict[str, Any]:
    if isinstance(value, list):
        return {f"{name}[{index}]": item for index, item in enumerate(value)}
    return {name: value}
