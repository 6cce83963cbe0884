"""A layout's columns, gathered into series: the same measure over periods, or one column alone."""

import re
from collections import Counter
from decimal import Decimal

from msgspec import Struct, field

from ..scenes.sheet import Period
from .figures import Figure
from .layout import Head, Layout
from .periods import Stamp, name_periods, series_of

_DERIVED = re.compile(
    r"%|\b(?:percent\w*|pct|change|variance|var|increase|decrease|growth|difference|vs|versus|yoy|cagr)\b",
    re.I,
)


class Entry(Struct, eq=False):
    """One row of a series."""

    head: Head
    #: By period, oldest first.
    figures: list[Figure | None]
    #: The rows that add up to it, and the totals that include it, nearest first.
    addends: list["Entry"] = field(default_factory=list["Entry"])
    within: list["Entry"] = field(default_factory=list["Entry"])

    @property
    def given(self) -> list[Figure]:
        return [figure for figure in self.figures if figure and figure.value]


class Series(Struct):
    heads: list[Head]
    #: What tells it from the table's other series; "" if nothing need.
    name: str
    #: One with no name, if the table gives no period.
    periods: list[Period]
    noun: str
    unbroken: bool
    entries: list[Entry]


def read_series(layout: Layout) -> list[Series]:
    groups: dict[object, list[int]] = {}
    for at, head in enumerate(layout.columns):
        percents = any(
            figure.percent for (_, column), figure in layout.figures.items() if column == at
        )
        if _DERIVED.search(head.printed) or (percents and not head.stamp):
            layout.left_out.append(f"{head}: changes or percentages")
        elif head.stamp:
            key = (
                head.stamp.rest.casefold(),
                series_of(head.stamp),
                head.unit.currency,
                head.unit.scale,
                head.measured,
            )
            groups.setdefault(key, []).append(at)
        else:
            groups[at] = [at]
    found: list[Series] = []
    for columns in groups.values():
        series = _across(layout, columns) if layout.columns[columns[0]].stamp else None
        found += [series] if series else filter(None, [_alone(layout, at) for at in columns])

    # Two series under one name would make a claim name two cells.
    keys = [
        [(series.name.casefold(), period.name) for period in series.periods] for series in found
    ]
    counts = Counter(key for listed in keys for key in listed)
    kept: list[Series] = []
    for series, listed in zip(found, keys, strict=True):
        if any(counts[key] > 1 for key in listed):
            layout.left_out += [f"{head}: its heading is repeated" for head in series.heads]
        else:
            _find_totals(series.entries)
            kept.append(series)
    return kept


def _across(layout: Layout, columns: list[int]) -> Series | None:
    stamps = {at: stamp for at in columns if (stamp := layout.columns[at].stamp)}
    ordered = sorted(columns, key=lambda at: stamps[at].order)
    named = name_periods([stamps[at] for at in ordered])
    # Months or quarters without a year may run over a year's end, so only the calendar's order is trusted.
    if named is None or (not stamps[columns[0]].order[0] and ordered != columns):
        return None
    entries = [
        Entry(head, [layout.figures.get((row, at)) for at in ordered])
        for row, head in enumerate(layout.rows)
    ]
    return Series([layout.columns[at] for at in ordered], stamps[columns[0]].rest, *named, entries)


def _alone(layout: Layout, at: int) -> Series | None:
    """One column, whose periods are the sections of the table, if it has any."""
    head = layout.columns[at]
    stamps: list[Stamp] = sorted(
        {row.stamp for row in layout.rows if row.stamp}, key=lambda stamp: stamp.order
    )
    if not stamps:
        entries = [
            Entry(row, [layout.figures.get((index, at))]) for index, row in enumerate(layout.rows)
        ]
        return Series([head], head.text, [Period("", "")], "period", False, entries)
    named = name_periods(stamps) if len(set(map(series_of, stamps))) == 1 else None
    if named is None or not all(row.stamp for row in layout.rows):
        layout.left_out.append(f"{head}: the dates of the sections are not one series")
        return None
    merged: dict[tuple[str, str, str | None, int], Entry] = {}
    seen: Counter[object] = Counter()
    for index, row in enumerate(layout.rows):
        key = row.section.text if row.section else "", row.text, row.measured
        seen[key, row.stamp] += 1
        entry = merged.setdefault((*key, seen[key, row.stamp]), Entry(row, [None] * len(stamps)))
        entry.figures[stamps.index(row.stamp or stamps[0])] = layout.figures.get((index, at))
    return Series([head], head.text, *named, list(merged.values()))


def _find_totals(entries: list[Entry]) -> None:
    """A total is a row that the rows just above it add up to, in every period."""
    uncounted: list[Entry] = []
    for entry in entries:
        if count := _addend_count(entry, uncounted):
            entry.addends = uncounted[-count:]
            del uncounted[-count:]
            covered = entry.addends.copy()
            for addend in covered:
                addend.within.append(entry)
                covered += addend.addends
        uncounted.append(entry)


def _addend_count(total: Entry, above: list[Entry]) -> int:
    called = not total.head.text or re.search(r"total\b", total.head.text, re.IGNORECASE)
    digits = sum(len(figure.plain.strip("-0.")) for figure in total.given)
    # Small numbers add up by chance.
    if not total.given or not (called or (digits >= 6 and len(total.given) > 1)):
        return 0
    left = {at: figure.value for at, figure in enumerate(total.figures) if figure}
    step = Decimal(10) ** -max(figure.places for figure in total.given)
    near = 0
    for count, entry in enumerate(reversed(above), 1):
        left = {
            at: value - (figure.value if (figure := entry.figures[at]) else 0)
            for at, value in left.items()
        }
        if not any(left.values()) and (count > 1 or called):
            return count
        # Each addend may have been rounded.
        if (
            called
            and count > 1
            and digits >= 3
            and max(map(abs, left.values())) <= step * (count // 2)
        ):
            near = near or count
    return near
