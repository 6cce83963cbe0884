"""A window: one grounding from a table, with a sheet for each set of like items in it."""

import re
from collections import defaultdict
from random import Random
from typing import Any, NamedTuple

from msgspec.structs import replace

from ..domain import Phrase
from ..page import Mention
from ..quantity import SCALE_NAMES, Unit
from ..scenes.document import Notes
from ..scenes.sheet import Kind, Line
from .columns import Column
from .cutting import Cut, Printed
from .figures import Figure
from .grid import Cell
from .layout import Layout
from .measure_names import UNNAMED, MeasureName, measure_of
from .measures import Measure
from .member_names import category_name, row_nouns
from .periods import Stamp
from .series import Entry, Series, is_derived
from .sheets import CARRIED, Category, Listing, TableSheet
from .units import Note
from .words import AGGREGATE

#: The `origin.domain` of rows on users' tables.
DOMAIN = "tables"
_CATEGORY_VALUE = re.compile(r"[^\W\d_][\w &'/-]{0,39}")
_CRYPTIC_WEIGHT = 0.15


class Item(NamedTuple):
    """An entry that claims can be about, with the figures of it that one window shows."""

    series: Series
    entry: Entry
    name: Phrase
    measure: Measure
    figures: dict[int, Figure]


class Window:
    """A scene. It has no `sheets` if it shows no two like figures."""

    domain = DOMAIN
    rendering = "table"
    unseen: tuple[str, ...] = ()

    def __init__(self, layout: Layout, cut: Cut, printed: Printed, items: list[Item]) -> None:
        self.grounding = printed.text
        #: Windows of one table share rows if they have the same band, and else share none.
        self.band = cut.band
        maker = _SheetMaker(layout, cut, printed, items)
        alike: dict[object, list[Item]] = defaultdict(list)
        for item in items:
            measure = item.measure
            unit = replace(measure.unit, note=None)
            alike[item.series, unit, measure.likeness, measure.percent].append(item)
        self.sheets = [
            maker.sheet(group)
            for group in alike.values()
            if sum(bool(figure.value) for item in group for figure in item.figures.values()) > 1
        ]
        self._sizes = list(map(_weight, self.sheets))

    def topic(self, kind: type, rng: Random, /) -> Any:
        """A topic from one of its sheets. Raises Unfit."""
        (sheet,) = rng.choices(self.sheets, self._sizes)
        return sheet.topic(kind, rng)


def _weight(sheet: TableSheet) -> float:
    """How often a sheet is drawn: by its cells, and seldom if its heading is a code."""
    name = sheet.measure or sheet.lines[0].names[0]
    is_cryptic = isinstance(name, MeasureName) and name.cryptic
    return len(sheet.natures) * len(sheet.periods) * (_CRYPTIC_WEIGHT if is_cryptic else 1)


class _SheetMaker:
    """Places the items of one window in its text."""

    def __init__(self, layout: Layout, cut: Cut, printed: Printed, items: list[Item]) -> None:
        self._layout, self._cut, self._printed, self._items = layout, cut, printed, items

    def sheet(self, items: list[Item]) -> TableSheet:
        """The sheet of some like items."""
        series, measure = items[0].series, items[0].measure
        timeline = series.timeline
        periods = sorted({period for item in items for period in item.figures})
        figures = [figure for item in items for figure in item.figures.values()]
        places = max(figure.places for figure in figures)
        if places == 1 and all(figure.plain.endswith(".0") for figure in figures):
            # A program writes whole numbers so, and a person does not.
            places = 0

        sheet = TableSheet()
        sheet.grounding = self._printed.text
        sheet.notes, sheet.parts, sheet.absent = Notes(), [""], []
        sheet.periods = [timeline.periods[period] for period in periods]
        sheet.ticks = [timeline.ticks[period] for period in periods] if timeline.ticks else []
        sheet.period_noun = timeline.noun
        if timeline.noun == "year" and any(CARRIED.search(i.name.text) for i in self._items):
            sheet.period_noun = "period"
        if timeline.stamps:
            stamps = [timeline.stamps[period] for period in periods]
            sheet.complete = self._has_only(stamps, sheet.period_noun)
        sheet.unit = _unit(measure, places)
        is_sized = measure.nature.kind == "amount" or bool(measure.unit.scale)
        sheet.rescalable = is_sized and not measure.unit.opaque and sheet.unit.scale in SCALE_NAMES
        if measure.unit.note and measure.unit.scale > 1:
            sheet.scale_note = self._mention_of(measure.unit.note)

        lines = {item.entry: self._line(item, _kind(item), periods, places) for item in items}
        for entry, line in lines.items():
            line.within = [lines[total] for total in entry.within if total in lines]
        sheet.natures = {lines[item.entry]: item.measure.nature for item in items}
        sheet.lines = list(lines.values())
        if measure.nature.adds and not series.members:
            sheet.lines += self._rates(series, periods)
        self._name_rows(sheet, items)
        self._cite_labels(sheet, items)
        return sheet

    def _line(self, item: Item, kind: Kind, periods: list[int], places: int) -> Line:
        # A cell that gives no figure is a nil without a place in the text, which no claim can cite.
        cells = [[Mention("0")] for _ in periods]
        for at, period in enumerate(periods):
            if figure := item.figures.get(period):
                start = self._printed.starts[figure.cell]
                units = int(figure.value.scaleb(places))
                cells[at] = [Mention(figure.plain, units, start + figure.start, start + figure.end)]
        return Line(item.entry.head.text, [item.name], kind, cells, within=[])

    def _rates(self, series: Series, periods: list[int]) -> list[Line]:
        """The percentages beside a statement's amounts, whose changes are claimed in points."""
        rates: list[Line] = []
        for item in self._items:
            places = {figure.places for figure in item.figures.values()}
            if item.series is series and item.measure.percent and len(places) == 1:
                rates.append(self._line(item, "rate", periods, places.pop()))
        return rates

    def _mention_of(self, note: Note) -> Mention:
        start = self._printed.starts.get(note.cell)
        if start is None:
            # Headings are printed as one row, so a note among them is found by its words.
            start = self._printed.text.find(" ".join(note.cell.text.split()))
            start = self._printed.text.find(note.words, max(start, 0))
        else:
            start += note.start
        return Mention(note.words, 0, start, start + len(note.words)) if start >= 0 else Mention("")

    def _has_only(self, stamps: list[Stamp], noun: str) -> bool:
        """Whether the grounding shows no other period that a claim would call by the same noun."""
        own = {(stamp.order, stamp.length) for stamp in stamps}
        for stamp, text in self._shown_periods():
            if stamp is None:
                if not AGGREGATE.search(text):
                    return False
                continue
            # A year's column beside its quarters is not one of the quarters.
            same_noun = noun == "period" or stamp.length == stamps[0].length
            if same_noun and (stamp.order, stamp.length) not in own:
                return False
        return True

    def _shown_periods(self) -> list[tuple[Stamp | None, str]]:
        """Whatever stands where the periods do, across the top or down the side, and its text."""
        heads = [column.head for column in self._cut.columns if column.role == "figures"]
        if any(head.stamp for head in heads):
            return [(head.stamp, head.printed) for head in heads if not is_derived(head)]
        dating = self._layout.key.dating
        return [
            (record.head.stamp, " ".join(record.cells[column.at].text for column in dating))
            for record in self._cut.records
        ]

    def _name_rows(self, sheet: TableSheet, items: list[Item]) -> None:
        """Say what a claim that counts the items would call them, if it could mean no others."""
        series, last = items[0].series, items[-1].entry
        if series.members:
            sheet.measure = measure_of(series, self._layout.titles)
        if series.turned or len(items) != len(self._cut.records):
            return
        if series.members and all(line.kind == "item" for line in sheet.lines):
            sheet.row_nouns = row_nouns(series.labels)
            sheet.listing = self._listing(sheet, series)
        is_breakdown = len(items) == len(series.entries) == len(last.addends) + 1
        if is_breakdown and not series.head.text and re.match("(?i)total .", last.head.text):
            sheet.title = last.head.text

    def _cite_labels(self, sheet: TableSheet, items: list[Item]) -> None:
        """Point at the row and the column of each name that the row's words do not give away."""
        series = items[0].series
        column = self._column_of(series)
        is_worded = len(series.labels) == 1 and series.labels[0].role == "category"
        if not is_worded and column is not None and not series.timeline.stamps:
            sheet.part_headings = [self._printed.headings[column]]
        elif not sheet.measure or sheet.measure.headed or sheet.measure is UNNAMED:
            return
        records = {record.head.place: record for record in self._cut.records}
        for item, line in zip(items, sheet.lines, strict=False):
            line.printed = self._mention(records[item.entry.head.place].cells[series.labels[0].at])

    def _column_of(self, series: Series) -> Column | None:
        return next((column for column in self._cut.columns if column.head is series.head), None)

    def _mention(self, cell: Cell) -> Mention:
        start = self._printed.starts[cell]
        return Mention(cell.text, start=start, end=start + len(cell.text))

    def _listing(self, sheet: TableSheet, series: Series) -> Listing | None:
        """For a column of a list with no period, whose figures a claim states as they stand."""
        is_plain = sheet.unit.scale == 1 and sheet.unit.noun != "%"
        if series.timeline.stamps or not is_plain:
            return None
        own = self._column_of(series)
        categories = [found for column in self._cut.columns if (found := self._category(column))]
        if own is None:
            return None
        return Listing(
            nouns=row_nouns(series.labels),
            heading=self._printed.headings[own],
            categories=categories,
        )

    def _category(self, column: Column) -> Category | None:
        """A column in which every row has a short value, and rows share values."""
        cells = [record.cells[column.at] for record in self._cut.records]
        values = {cell.text.casefold() for cell in cells}
        name = category_name(column.head)
        if column.role != "category" or not name or not 1 < len(values) <= 2 * len(cells) // 3:
            return None
        if not all(_CATEGORY_VALUE.fullmatch(v) and not AGGREGATE.search(v) for v in values):
            return None
        return Category(name, self._printed.headings[column], list(map(self._mention, cells)))


def _kind(item: Item) -> Kind:
    entry = item.entry
    if entry.addends:
        return "subtotal" if entry.within else "total"
    is_aggregate = entry.covers_others or any(map(AGGREGATE.search, _labels(entry)))
    return "total" if is_aggregate and not entry.within else "item"


def _labels(entry: Entry) -> tuple[str, ...]:
    """In a long table, the label that makes a row a total may be in any column."""
    return entry.head.labels or (entry.head.text,)


def _unit(measure: Measure, places: int) -> Unit:
    stated = measure.unit
    if measure.percent:
        return Unit(places, noun="%")
    is_code = stated.currency.isalpha()
    noun = stated.currency if is_code else stated.measure
    return Unit(
        places=places,
        symbol="" if is_code else stated.currency.removeprefix("US"),
        scale=stated.scale or 1,
        noun=f" {noun}" if noun else "",
    )
