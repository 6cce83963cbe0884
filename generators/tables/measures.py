"""Each item's unit and nature, and so which items are alike.

A table's "in millions" does not reach its per-share rows, its percentages or its counts.
"""

import re

from msgspec import Struct
from msgspec.structs import replace

from .layout import Layout
from .series import Entry, Series
from .units import QUANTITIES, Stated, without_unit
from .words import (
    GENERIC,
    IN_DOUBT,
    MONEY,
    NOT_MONEY,
    PER,
    PERCENT,
    Nature,
    amount_nature,
    is_fraction,
    level_nature,
    nature_of,
)

MAX_PLACES = 10
_AMOUNT = re.compile(rf"{MONEY.pattern}|\b(?:amount|balance|price|total|value)\b", re.IGNORECASE)
_PER_SHARE = re.compile(r"\bper (?:\w+ ){0,2}share\b|\b[ED]PS\b|\((?:cents|pence|p)\)", re.I)
_EXCEPT = re.compile(r"\b(?:except|unless).*", re.IGNORECASE)
_AVERAGED = re.compile(r"\b(?:average|mean|median)\b", re.IGNORECASE)


class Doubt(Exception):
    """Why an item gets no claims."""


class Measure(Struct, frozen=True):
    """What an item's figures are."""

    unit: Stated
    nature: Nature
    #: Items are compared only with those that have the same unit and the same `likeness`.
    likeness: object
    #: Its cells are percentages.
    percent: bool = False


def measure_entries(layout: Layout, series: Series) -> dict[Entry, Measure]:
    """Entries whose unit is in doubt are left out, and the layout's `left_out` says why."""
    reader = _SeriesReader(layout, series)
    measures: dict[Entry, Measure] = {}
    after_percent = False
    for entry in reader.entries:
        try:
            measures[entry] = reader.measure(entry, after_percent=after_percent)
        except Doubt as doubt:
            layout.left_out.append(f"{series.head if series.members else entry.head}: {doubt}")
        signed = any(figure.percent for figure in entry.given)
        # A report puts the sign only on the first of a run of percentages.
        after_percent = signed or (after_percent and entry not in measures)
    return measures


class _SeriesReader:
    """What the entries of one series have in common."""

    def __init__(self, layout: Layout, series: Series) -> None:
        self.layout, self.series = layout, series
        self.entries = [entry for entry in series.entries if entry.given]
        figures = [figure for entry in self.entries for figure in entry.given]
        self.symbols = {figure.symbol for figure in figures} - {""}
        self.whole_numbers = series.has_whole_numbers
        self.wider = series.head.unit | layout.unit
        self.title = _EXCEPT.sub("", " ".join([layout.remarks, *_constants(layout)]))

        # Where some names are plainly of money or plainly not, the others may be either.
        names = [] if series.members else [entry.head.text for entry in self.entries]
        if layout.unit.scale or layout.unit.currency or not series.head.text:
            names += [column.head.text for column in layout.figure_columns]
        patterns = (MONEY, NOT_MONEY, PER)
        self.mixed = any(pattern.search(name) for name in names for pattern in patterns)
        self.mixed |= _EXCEPT.search(layout.remarks) is not None

    def measure(self, entry: Entry, *, after_percent: bool) -> Measure:
        """Raises Doubt."""
        given = entry.given
        if max(figure.places for figure in given) > MAX_PLACES:
            raise Doubt(f"more than {MAX_PLACES} decimals")
        signs = {figure.symbol for figure in given} - {""}
        if len(signs) > 1 or len({figure.scale for figure in given}) > 1:
            raise Doubt("its figures differ in currency or scale")
        symbol = next(iter(signs), "")
        if self._is_percent(entry, symbol):
            return self._percent(entry)
        small = not symbol and all(abs(figure.value) <= 100 for figure in given)
        hinted = after_percent or PERCENT.search(f"{_section(entry)} {self.title}")
        if small and hinted and not self.series.members and not self.series.turned:
            raise Doubt("its figures may be percentages")

        unit = self._unit(entry, symbol)
        self._check_unit_column(entry)
        nature = self._nature(entry, unit)
        if self._may_be_running_total(entry):
            nature = replace(nature, accumulates=False)
        if unit.opaque:
            unit = Stated(opaque=True)
        return Measure(unit, nature, self._likeness(entry, unit, nature))

    def _words(self, entry: Entry) -> str:
        """The words that say what an entry's figures measure."""
        name = self.series.head.text
        if self.series.members:
            return name
        return entry.head.text if GENERIC.fullmatch(name) else f"{name} {entry.head.text}"

    def _kin(self, entry: Entry) -> list[Entry]:
        """Entries that add up share a unit, so one of them can vouch for the rest."""
        if self.series.members:
            return [entry]
        kin = [(entry.within or [entry])[-1]]
        for other in kin:
            kin += other.addends
        return kin

    def _is_percent(self, entry: Entry, symbol: str) -> bool:
        if any(figure.percent for figure in entry.given):
            return True
        if self.series.members or self.series.turned or symbol or _is_summed(entry):
            return False
        return PERCENT.search(entry.head.printed) is not None

    def _percent(self, entry: Entry) -> Measure:
        if len({figure.percent for figure in entry.given}) > 1:
            raise Doubt("only some of its figures are percentages")
        likeness = "members" if self.series.members else entry
        return Measure(Stated(), Nature(proportional=False), likeness, percent=True)

    def _unit(self, entry: Entry, symbol: str) -> Stated:
        head = entry.head
        if entry.given[0].scale > 1:
            return Stated(currency=symbol, scale=entry.given[0].scale)
        own = head.unit | self.series.head.unit if self.series.members else head.unit
        unit = own | (head.section.unit if head.section else Stated()) | self.wider
        if symbol and not unit.currency.isalpha() and unit.currency[-1:] not in ("", symbol):
            raise Doubt(f"its figures are in {symbol}, but the table says {unit.currency}")
        words = f"{self._words(entry)} {'' if self.series.members else head.printed}"
        if PER.search(f"{words} {_section(entry)}"):
            return self._unit_of_price(entry, own, unit, symbol, words)
        is_column = self.series.members or self.series.turned
        if own.scale or own.measure or (is_column and not symbol and is_fraction(words)):
            return replace(own, currency=symbol or own.currency)
        if not (symbol or unit.currency) and len(self.symbols) > 1:
            raise Doubt("the table has several currencies")

        # A report prints the currency only on its first row, but a column's is its own.
        elsewhere = "" if self.series.turned else next(iter(self.symbols), "")
        currency = symbol or unit.currency or elsewhere
        if (currency or unit.scale) and not (symbol or own.currency) and not self._reaches(entry):
            raise Doubt("it may not be in the table's unit")
        measure = unit.measure if self.series.members or not self.mixed else ""
        return replace(unit, currency=currency, measure="" if currency else measure)

    def _unit_of_price(
        self, entry: Entry, own: Stated, unit: Stated, symbol: str, words: str
    ) -> Stated:
        decimals = any(figure.places for figure in entry.given)
        per_share = decimals and _PER_SHARE.search(f"{words} {_section(entry)}")
        excepted = PER.search(words) and "except" in self.layout.remarks
        if unit.scale and not (own.scale or per_share or excepted):
            raise Doubt("the table's scale may not apply to it")
        return replace(own, currency=symbol or own.currency)

    def _reaches(self, entry: Entry) -> bool:
        """Whether a unit that is stated for the whole table is surely this entry's."""
        kin = self._kin(entry)
        if not self.mixed or any(figure.symbol for other in kin for figure in other.given):
            return True
        if self.series.members and self.symbols:
            return True
        names = [self._words(other) for other in kin if other.head.text]
        counted = NOT_MONEY.search(f"{_section(entry)} {self.series.head.text}")
        if counted or (names and all(NOT_MONEY.search(name) for name in names)):
            return False
        monetary = any(MONEY.search(name) and not NOT_MONEY.search(name) for name in names)
        return monetary or _is_summed(entry)

    def _check_unit_column(self, entry: Entry) -> None:
        """A bond's currency stands beside its worth in euros, and a price's beside a quantity."""
        head = self.series.head if self.series.turned else entry.head
        if head.measured is None:
            return
        if not head.measured:
            raise Doubt("its unit is not given")
        wider = entry.head.unit if self.series.turned else self.series.head.unit
        wider = (head.section.unit if head.section else Stated()) | wider | self.layout.unit
        other_currency = wider.currency not in ("", head.unit.currency)
        if other_currency or (wider.scale and without_unit(head.measured)):
            raise Doubt("its own unit is not the table's")
        name = entry.head.text if self.series.turned else self.series.head.text
        one_of_several = name and len(self.layout.figure_columns) > 1 and not _AMOUNT.search(name)
        if one_of_several and (head.unit.currency or head.unit.scale):
            raise Doubt(f"the column of units may not apply to {name}")

    def _nature(self, entry: Entry, unit: Stated) -> Nature:
        words, members = self._words(entry), self.series.members
        context = self._context(entry)
        match entry.head.kind or self.series.head.kind:
            case "amount":
                # The recipe's word is enough for a sum over time, unless the name is a balance's.
                return amount_nature(words, "sales")
            case "level":
                return level_nature(words) or Nature()
        if members and GENERIC.fullmatch(words) and words.casefold() != "amount":
            words = self.title
        if PER.search(f"{words} {_section(entry)}"):
            return Nature()
        if _is_summed(entry):
            return amount_nature(words, context)
        level = level_nature(f"{words} {unit.measure}")
        is_statement = not members and not self.series.turned
        # In a statement of money, "Gross margin" and "Changes in fair value" are amounts.
        if level and not (is_statement and unit.scale and not _AVERAGED.search(words)):
            return level
        if PER.search(self.title) or _AVERAGED.search(self.title):
            return Nature()
        if unit.scale and (unit.currency or is_statement):
            return amount_nature(words, context)
        if is_statement and re.fullmatch(QUANTITIES, unit.measure, re.IGNORECASE):
            return amount_nature(words, context)

        whole = self.whole_numbers if members else entry.has_whole_numbers
        nature = nature_of(words, whole_numbers=whole or bool(unit.scale), down_a_list=members)
        if nature != IN_DOUBT:
            return nature
        if is_statement and unit.currency:
            return amount_nature(words, context)
        # Whatever else it is, a sum of money or a weight starts from nothing.
        measured = unit.measure or entry.head.measured or ""
        is_quantity = re.fullmatch(QUANTITIES, measured, re.IGNORECASE)
        return Nature() if unit.currency or unit.scale or is_quantity else IN_DOUBT

    def _may_be_running_total(self, entry: Entry) -> bool:
        """Data sets write "total deaths" for all so far, which shows as figures that never fall."""
        values = [entry.figures[period].value for period in sorted(entry.figures)]
        never_falls = len(values) > 2 and values == sorted(values)
        is_column = self.series.members or self.series.turned
        is_called_total = re.search(r"\btotal\b", self._words(entry), re.IGNORECASE) is not None
        return is_column and is_called_total and never_falls and not entry.addends

    def _context(self, entry: Entry) -> str:
        """What else says whether an amount is a balance or a flow."""
        totals = [total.head.text for total in entry.within] or [entry.head.text]
        spans = [stamp.span for stamp in self.series.timeline.stamps[:1]]
        return " ".join([_section(entry), *totals, *spans, self.title])

    def _likeness(self, entry: Entry, unit: Stated, nature: Nature) -> object:
        measured = (entry.head.measured or "").casefold()
        if self.series.members:
            return "members", measured, nature.proportional
        if nature.kind != "amount" and not (measured and nature.proportional):
            return entry
        if unit.currency or unit.measure or measured:
            return "unit", measured
        kin = self._kin(entry)
        if any(MONEY.search(self._words(other)) for other in kin):
            return "money"
        if unit.scale and not self.mixed and not entry.head.unit.scale:
            return "unit", ""
        return kin[0]


def _section(entry: Entry) -> str:
    return entry.head.section.printed if entry.head.section else ""


def _is_summed(entry: Entry) -> bool:
    return bool(entry.within or entry.addends)


def _constants(layout: Layout) -> list[str]:
    """What a column says in every row, such as the name of the indicator."""
    first, *others = layout.records
    return [
        first.cells[column.at].text
        for column in layout.columns
        if column.role in ("category", "unit")
        and others
        and all(record.cells[column.at].text == first.cells[column.at].text for record in others)
    ]
