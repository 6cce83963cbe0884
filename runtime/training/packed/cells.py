"""The cells of a grounding's Markdown tables, each with the places of its labels."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

_TABLE_LINE = re.compile(r"^\|.*\|$", re.MULTILINE)
_CELL = re.compile(r"\| *([^|]*?) *(?=\|)")
_WORD = re.compile(r"[0-9]+|[^\W0-9]+")


class Span(NamedTuple):
    """The characters from `start` up to `end`."""

    start: int
    end: int

    def of(self, text: str) -> str:
        """These characters of `text`."""
        return text[self.start : self.end]

    @property
    def last(self) -> "Span":
        """Its last character."""
        return Span(self.end - 1, self.end)


class Cell(NamedTuple):
    """A cell below a table's header and to the right of its first column."""

    span: Span
    #: The word of its header that names its column.
    column: Span
    #: The first cell of its line, which may be empty.
    row: Span


def table_cells(text: str, within: Span) -> Iterator[Cell]:
    """The cells of every table in that part of `text`.

    A table's header is its first line that names every column after the first.
    """
    columns: list[Span] = []
    previous_end = within.start
    for match in _TABLE_LINE.finditer(within.of(text)):
        line = Span(within.start + match.start(), within.start + match.end())
        begins_a_table = line.start > previous_end + 1
        previous_end = line.end
        if begins_a_table:
            columns = []

        spans = [Span(*cell.span(1)) for cell in _CELL.finditer(text, line.start, line.end)]
        label, values = spans[0], spans[1:]
        if columns:
            for value, column in zip(values, columns, strict=False):
                yield Cell(value, column=column, row=label)
        elif all(value.of(text).strip(":-") for value in values):
            columns = _naming_words(text, values)


def _naming_words(text: str, headers: list[Span]) -> list[Span]:
    """Each header's last word that no other has, as "First" in "First quarter".

    Failing that it is the last word, and failing that the whole header.
    """
    words_by_header = [list(_WORD.finditer(text, *header)) for header in headers]
    headers_with: Counter[str] = Counter()
    for words in words_by_header:
        headers_with.update({word.group() for word in words})

    names: list[Span] = []
    for header, words in zip(headers, words_by_header, strict=True):
        own_words = [word for word in words if headers_with[word.group()] == 1]
        candidates = own_words or words
        names.append(Span(*candidates[-1].span()) if candidates else header)
    return names
