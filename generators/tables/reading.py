"""How a table was read, in lines for a person to check."""

from ..domain import Phrase
from ..quantity import PRINTED_SCALES
from .columns import Column
from .layout import Layout
from .measures import Measure
from .series import Entry, Series

_MOST_LINES = 40


def describe(
    layout: Layout, named: list[tuple[Series, Entry, Phrase, Measure]], windows: int
) -> list[str]:
    """A summary, then a line for each column, or each row where the rows are the measures."""
    summary = f"{len(layout.records):,} rows, in {windows:,} grounding{'' if windows == 1 else 's'}"
    if layout.respelled:
        summary += "; figures such as 1.234,5 are printed as 1,234.5"

    readings: dict[str, str] = {}
    last = None
    for series, entry, name, measure in named:
        head = series.head if series.members else entry.head
        if head is last:
            continue
        last = head
        subject = "its figures" if series.members and head.stamp else str(head)
        is_dated = bool(series.timeline.stamps)
        readings.setdefault(subject, f"{_measure(measure, is_dated)}; called {name.text}")
    lines = [
        f"{column.head}: {_role(column, layout)}"
        for column in layout.columns
        if column.role != "figures"
    ]
    dated = [column for column in layout.figure_columns if column.head.stamp]
    if dated:
        lines.append(f"{dated[0].head} to {dated[-1].head}: periods")
    lines += [f"{subject}: {reading}" for subject, reading in readings.items()]
    if len(lines) > _MOST_LINES:
        lines[_MOST_LINES:] = [f"and {len(lines) - _MOST_LINES:,} more"]
    return [summary, *lines]


def _role(column: Column, layout: Layout) -> str:
    if column in layout.key.labels:
        return f"{column.role}, names the rows"
    if column in layout.key.dating:
        return "period, dates the rows"
    return column.role


def _measure(measure: Measure, is_dated: bool) -> str:
    nature, unit = measure.nature, measure.unit
    words = [unit.currency, PRINTED_SCALES[unit.scale or 1].strip(), unit.measure]
    stated = "%" if measure.percent else " ".join(filter(None, words))
    kind = f"{nature.kind} in {stated}" if stated else nature.kind
    ways = {"items": nature.adds, "periods": nature.accumulates and is_dated}
    if added := [way for way, allowed in ways.items() if allowed]:
        return f"{kind}, added over {' and '.join(added)}"
    return f"{kind}, never added" + ("" if nature.proportional else " or taken as a percentage")
