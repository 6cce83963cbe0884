"""A number of a document with its address, and a table with its data rows."""

import re
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, NamedTuple

from ..lexicon import GRAMMAR, NEUTRAL
from ..periods import Period, read_periods
from ..quantities import Quantity
from ..words import Span, read_words, stems_of

_ASIDE = re.compile(r"\([^()]*\)|\[[^\]]*\]|(?<=[a-z]{3})[0-9]\b")
_UNITS = stems_of("thousand million billion m k bn 000 % usd eur gbp")
_TOTALS = GRAMMAR["totals"]
#: A label with one of these stems is another thing than the label without it.
NARROWING = stems_of(" ".join(GRAMMAR["narrowing"]))


class Label(NamedTuple):
    """The name of a row, a section or a column, or the subject of a sentence."""

    text: str = ""
    #: The stems that a claim has to say to name it in full.
    words: frozenset[str] = frozenset()
    #: The stems that a claim may say: those in parentheses, units, and words such as "amount".
    asides: frozenset[str] = frozenset()
    period: Period = Period()
    total: bool = False
    #: Those of `words` that a claim may leave out.
    minor: frozenset[str] = frozenset()


@lru_cache(maxsize=16_384)
def read_label(text: str) -> Label:
    """A label's words, apart from the period that it names and from the word "total"."""
    periods = read_periods(text)
    dated = {at for found in periods for at in range(found.start, found.end)}
    aside = {at for found in _ASIDE.finditer(text) for at in range(*found.span())}
    words = [word for word in read_words(text) if word.stem and word.start not in dated]
    named = [word for word in words if word.text not in _TOTALS]
    plain = [word for word in named if word.start not in aside and word.text not in NEUTRAL]
    main = frozenset(word.stem for word in plain) - _UNITS
    period = Period()
    for found in periods:
        period = period.within(found.period)
    # "2019 vs 2018" and "2020-2024" are no one period.
    if len({found.period.year for found in periods} - {0}) > 1:
        main |= {str(found.period.year) for found in periods}
        period = Period()
    return Label(
        text=text,
        words=main,
        asides=frozenset(word.stem for word in named) - main,
        period=period,
        total=len(named) < len(words) and not re.search(r"(?i)\b(?:of|to) total", text),
    )


@dataclass(slots=True, eq=False)
class Figure:
    """A number of a document, and its address."""

    #: The number, with the units that its headings give it.
    quantity: Quantity
    #: The row's label, or the subject in the sentence.
    item: Label
    item_span: Span
    section: Label
    column: Label
    period: Period
    #: The stems of the caption and the headings, which are said of its neighbours too.
    context: frozenset[str]
    #: Where its table, list or paragraph starts.
    block: int
    #: Where its row or sentence starts.
    row: int
    #: Its column's position in a table; None in prose.
    position: int | None = None
    #: The stems of the row's other cells.
    fields: frozenset[str] = frozenset()
    #: It totals the rows above it.
    total: bool = False
    #: It is by how much something changed, and not the thing's level.
    movement: bool = False
    #: It is what a later figure is compared with, as in "up from 40".
    earlier: bool = False
    #: Its scale comes from a heading, so a claim may leave it out.
    headed: bool = False
    #: It has no sign, under a percentage: a table may mark only the first of a column.
    under_percent: bool = False
    #: All the stems that name it.
    names: frozenset[str] = field(init=False)

    def __post_init__(self) -> None:
        item, section, column = self.item, self.section, self.column
        self.names = self.fields.union(
            item.words, item.asides, section.words, section.asides, column.words, column.asides
        )

    @property
    def span(self) -> Span:
        """Where the number stands in the document."""
        return self.quantity.start, self.quantity.end

    @property
    def place(self) -> str:
        """The address in words, as in "Tickets, 2021"."""
        item = self.item.text or ("total" if self.total else "")
        column = self.column.text if self.column.words or self.column.total else ""
        period = (
            str(self.period) if not self.item.period and not (column and self.column.period) else ""
        )
        section = self.section.text if self.section.words else ""
        parts = (section, item, column, period)
        return ", ".join(part.strip(" :") for part in parts if part) or "no address"

    def as_dict(self) -> dict[str, Any]:
        """The span and the address, as a verdict shows them."""
        quantity = self.quantity
        return {
            "value": quantity.printed,
            "start": quantity.start,
            "end": quantity.end,
            "item": self.item.text or None,
            "section": self.section.text or None,
            "column": self.column.text or None,
            "period": str(self.period) or None,
            "unit": "%" if quantity.percent else quantity.unit or None,
            "currency": quantity.currency or None,
            "scale": quantity.scale,
        }


class Cell(NamedTuple):
    """A cell's text, and where it stands."""

    start: int
    end: int
    text: str


@dataclass(slots=True, eq=False)
class Row:
    """A row of a table that is neither a heading nor the name of a section."""

    span: Span
    cells: list[Cell]
    #: By the position of their column.
    figures: dict[int, Figure]
    section: Label
    total: bool
    #: The rows that it cannot be read without: its headings, and the name of its section.
    headings: tuple[Span, ...]


@dataclass(slots=True, eq=False)
class Table:
    """A table, or a list of records."""

    span: Span
    columns: list[Label]
    rows: list[Row]
    #: The stems of its caption and of the headings above it.
    context: frozenset[str]

    @property
    def data_rows(self) -> list[Row]:
        """The rows that a mask covers: all but the totals."""
        return [row for row in self.rows if not row.total]
