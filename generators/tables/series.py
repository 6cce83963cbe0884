"""A layout's figures, gathered into series: items by period, whatever the table's shape."""

import re
from collections import Counter, defaultdict
from functools import cached_property

from msgspec import Struct, field
from msgspec.structs import replace

from .columns import Column
from .figures import Figure
from .heads import Head
from .layout import Layout, Record
from .timeline import TIMELESS, Timeline, make_timeline
from .words import GENERIC, MEMBERS, METRICS, MONEY, NOT_MONEY, PER, PERCENT, RECORD_ID

_DERIVED = re.compile(
    r"%|\b(?:percent\w*|pct|change|variance|var|increase|decrease|growth|difference|vs|versus|yoy"
    r"|cagr)\b",
    re.IGNORECASE,
)
_LONGEST_STATEMENT = 30


class Entry(Struct, eq=False):
    """One item of a series."""

    head: Head
    #: By the period's place in the timeline.
    figures: dict[int, Figure]
    #: The entries that add up to it, and the totals that include it, nearest first.
    addends: list["Entry"] = field(default_factory=list["Entry"])
    within: list["Entry"] = field(default_factory=list["Entry"])
    #: Its figures or its label suggest that it includes other entries, though not surely which.
    covers_others: bool = False

    @property
    def given(self) -> list[Figure]:
        """Its figures that are not 0."""
        return [figure for figure in self.figures.values() if figure.value]

    @property
    def has_whole_numbers(self) -> bool:
        """Whether its figures could be counts."""
        return all(figure.value % 1 == 0 for figure in self.figures.values())


class Series(Struct, eq=False, dict=True):
    """Items over one timeline."""

    #: What stands over all its figures. Its text is the name of their measure, or else empty.
    head: Head
    timeline: Timeline
    entries: list[Entry]
    #: The entries are things of one kind with one measure, as countries with their populations
    #: are. Otherwise each names its own measure, as the lines of a statement do.
    members: bool = False
    #: The entries are the table's columns.
    turned: bool = False
    #: The columns whose text each entry's `labels` are.
    labels: list[Column] = field(default_factory=list[Column])

    @cached_property
    def has_whole_numbers(self) -> bool:
        """Whether its figures could be counts."""
        return all(entry.has_whole_numbers for entry in self.entries)


def read_series(layout: Layout) -> list[Series]:
    """Every series of a table. What belongs to none is added to the layout's `left_out`."""
    if not layout.key.labels:
        return _down_the_side(layout)
    dated: dict[object, list[Column]] = defaultdict(list)
    undated: list[Column] = []
    has_periods = any(column.head.stamp for column in layout.figure_columns)
    for column in layout.figure_columns:
        head = column.head
        if has_periods and is_derived(head):
            layout.left_out.append(f"{head}: changes or percentages")
        elif head.stamp:
            unit = replace(head.unit, note=None)
            dated[head.stamp.rest.casefold(), head.stamp.length, unit].append(column)
        else:
            undated.append(column)

    found: list[Series] = []
    for columns in dated.values():
        if series := _across_the_top(layout, columns):
            found.append(series)
        else:
            undated += columns
    found += filter(None, [_one_column(layout, column) for column in undated])
    for series in found:
        series.labels = layout.key.labels
    return _without_namesakes([part for series in found for part in _by_metric(series)], layout)


def is_derived(head: Head) -> bool:
    """Whether a column beside columns of periods holds changes or percentages of them."""
    return not head.kind and _DERIVED.search(head.printed) is not None


def _are_members(layout: Layout, measure: str) -> bool:
    headings = [column.head.text for column in layout.key.labels]
    if any(METRICS.search(heading) for heading in headings):
        return False
    if any(column.role != "category" for column in layout.key.labels):
        return True
    if any(record.head.section for record in layout.records):
        return False
    labels = {record.head.text for record in layout.records}
    words = (MONEY, NOT_MONEY, PER, PERCENT)
    measures = sum(any(pattern.search(label) for pattern in words) for label in labels)
    if any(_heads_members(heading, layout) for heading in headings):
        return 2 * measures <= len(labels)
    is_unnamed = GENERIC.fullmatch(headings[0]) or GENERIC.fullmatch(measure)
    # A long list of amounts is of payments. A statement would have sections or periods.
    is_ledger = measure.casefold() == "amount" and len(layout.records) > _LONGEST_STATEMENT
    if is_unnamed and not is_ledger:
        return False
    return 3 * measures < len(labels)


def _heads_members(heading: str, layout: Layout) -> bool:
    """Whether a heading names a kind of thing, as "Zoo" does under the title "Visitors by zoo"."""
    is_broken_down = bool(heading) and f" by {heading.casefold()}" in layout.remarks.casefold()
    is_broken_down = is_broken_down and not GENERIC.fullmatch(heading)
    return is_broken_down or bool(MEMBERS.search(heading) or RECORD_ID.fullmatch(heading))


def _across_the_top(layout: Layout, columns: list[Column]) -> Series | None:
    """Columns that are the periods of one measure."""
    stamps = {column.head.stamp: column for column in columns if column.head.stamp}
    timeline = make_timeline(list(stamps)) if len(stamps) == len(columns) else None
    if timeline is None:
        return None
    places = {stamps[stamp].at: period for period, stamp in enumerate(timeline.stamps)}
    entries = [
        Entry(
            record.head, {places[at]: record.figures[at] for at in places if at in record.figures}
        )
        for record in layout.records
    ]
    name = timeline.stamps[0].rest
    kind = next((column.head.kind for column in columns if column.head.kind), None)
    head = replace(columns[0].head, text=name, kind=kind)
    return Series(head, timeline, entries, members=_are_members(layout, name))


def _one_column(layout: Layout, column: Column) -> Series | None:
    """A column of one measure, whose rows may each have a period."""
    stamps = list(dict.fromkeys(r.head.stamp for r in layout.records if r.head.stamp))
    timeline = make_timeline(stamps) if stamps else TIMELESS
    if timeline is None:
        layout.left_out.append(f"{column.head}: the dates of the sections are not one series")
        return None
    places = {stamp: period for period, stamp in enumerate(timeline.stamps)}
    entries: dict[object, Entry] = {}
    seen: Counter[object] = Counter()
    for record in layout.records:
        head = record.head
        if stamps and not head.stamp:
            continue
        item = head.section and head.section.text, head.labels, head.measured
        # An item that comes twice in one period is two entries, which no name will tell apart.
        seen[item, head.stamp] += 1
        entry = entries.setdefault((item, seen[item, head.stamp]), Entry(head, {}))
        if column.at in record.figures:
            entry.figures[places[head.stamp] if head.stamp else 0] = record.figures[column.at]
    members = _are_members(layout, column.head.text)
    return Series(column.head, timeline, list(entries.values()), members=members)


def _by_metric(series: Series) -> list[Series]:
    """Under "country, indicator, value", each indicator is a series of countries."""
    metrics = [at for at, column in enumerate(series.labels) if METRICS.search(column.head.text)]
    if len(metrics) != 1 or len(series.labels) < 2 or not GENERIC.fullmatch(series.head.text):
        return [series]
    (at,) = metrics
    entries: dict[str, list[Entry]] = defaultdict(list)
    for entry in series.entries:
        labels = list(entry.head.labels)
        metric = labels.pop(at)
        head = replace(entry.head, text=" ".join(labels), labels=tuple(labels))
        entries[metric].append(Entry(head, entry.figures))
    return [
        Series(
            head=replace(series.head, text=metric, printed=metric, stamp=None),
            timeline=series.timeline,
            entries=members,
            members=True,
            labels=series.labels[:at] + series.labels[at + 1 :],
        )
        for metric, members in entries.items()
    ]


def _down_the_side(layout: Layout) -> list[Series]:
    """A table whose rows are periods, and whose columns are the items."""
    counts = Counter(record.head.stamp for record in layout.records)
    by_unit: dict[str | None, list[Record]] = defaultdict(list)
    for record in layout.records:
        if record.head.stamp and counts[record.head.stamp] > 1:
            layout.left_out.append(f"{record.head}: its period is repeated")
        elif record.head.stamp:
            by_unit[record.head.measured].append(record)

    found: list[Series] = []
    for records in by_unit.values():
        dated = {record.head.stamp: record for record in records if record.head.stamp}
        timeline = make_timeline(list(dated))
        if timeline is None:
            continue
        ordered = [dated[stamp] for stamp in timeline.stamps]
        entries = [_column_entry(column, ordered) for column in layout.figure_columns]
        found.append(Series(replace(records[0].head, text=""), timeline, entries, turned=True))
    return found


def _column_entry(column: Column, records: list[Record]) -> Entry:
    figures = {
        period: record.figures[column.at]
        for period, record in enumerate(records)
        if column.at in record.figures
    }
    return Entry(column.head, figures)


def _without_namesakes(found: list[Series], layout: Layout) -> list[Series]:
    """Two series under one name would make a claim name two cells."""

    def names(series: Series) -> list[tuple[str, str]]:
        return [(series.head.text.casefold(), period.name) for period in series.timeline.periods]

    counts = Counter(name for series in found for name in names(series))
    kept: list[Series] = []
    for series in found:
        if any(counts[name] > 1 for name in names(series)):
            layout.left_out.append(f"{series.head}: its heading is repeated")
        else:
            kept.append(series)
    return kept
