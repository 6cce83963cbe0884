"""Finding rows that include others without being called a total, as a region includes its towns.

Such a row is never added to another. A false alarm costs a few claims and a miss makes nonsense,
so the proof asked for is weaker than that of `totals`.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from decimal import Decimal

from .measures import Measure
from .series import Entry, Series
from .words import AGGREGATE, RECORD_ID

# With fewer digits, numbers add up by chance: exactly, and to within their rounding.
_EXACT_DIGITS, _ROUNDED_DIGITS = 3, 5
_MOST_PARTS = 60
# A whole may include a little that is not listed, and its parts may be rounded up.
_LEAST_LISTED, _MOST_LISTED = Decimal("0.9"), Decimal("1.02")
_FEWEST_ROUGH_PARTS = 4
_MOST_RANGES = 200
_RANGE = re.compile(r"([0-9]+) ?(?:(?:[-–]|to) ?([0-9]+)|\+|(?:and|or) (?:over|more))(?: \w+)?")


def find_covering(measures: Mapping[Series, Mapping[Entry, Measure]]) -> None:
    """Set `covers_others`. A row that covers others in one column does so in all."""
    covering: set[str] = set()
    for series, measured in measures.items():
        entries = [entry for entry, measure in measured.items() if measure.nature.adds]
        if not _lists_records(series):
            covering.update(entry.head.text for entry in _covering(entries))
    for series in measures:
        for entry in series.entries:
            entry.covers_others = entry.head.text in covering


def _lists_records(series: Series) -> bool:
    """Things that are known by a number, such as orders, do not include each other."""
    return any(c.role == "id" or RECORD_ID.fullmatch(c.head.text) for c in series.labels)


def _covering(entries: list[Entry]) -> set[Entry]:
    entries = [entry for entry in entries if entry.given and not entry.addends]
    entries = [entry for entry in entries if not AGGREGATE.search(entry.head.text)]
    parts: set[Entry] = set()
    found = {*_wider_ranges(entries), *_sum_of_the_rest(entries)}
    # Subtotals may stand before their parts, and their own total after them.
    for step in (1, -1, 1):
        outermost = [entry for entry in entries[::step] if entry not in parts]
        for whole, run in _sums_of_runs(outermost):
            found.add(whole)
            parts.update(run)
    return found


def _sums_of_runs(entries: list[Entry]) -> Iterator[tuple[Entry, list[Entry]]]:
    """Each entry that those just before it add up to, with those."""
    uncounted: list[Entry] = []
    for entry in entries:
        if count := _part_count(entry, uncounted[-_MOST_PARTS:]):
            yield entry, uncounted[-count:]
            del uncounted[-count:]
        uncounted.append(entry)


def _part_count(whole: Entry, before: Sequence[Entry]) -> int:
    """How many of the last entries add up to this one in each of its periods, or 0."""
    digits = sum(len(figure.plain.lstrip("-0.").replace(".", "")) for figure in whole.given)
    if digits < _EXACT_DIGITS:
        return 0
    step = Decimal(10) ** -max(figure.places for figure in whole.given)
    left = {period: figure.value for period, figure in whole.figures.items()}
    for count, part in enumerate(reversed(before), 1):
        for period in left.keys() & part.figures.keys():
            left[period] -= part.figures[period].value
        slack = step * (count // 2) if digits >= _ROUNDED_DIGITS else 0
        if min(left.values()) < -slack:
            break
        if count > 1 and max(left.values()) <= slack:
            return count
    return 0


def _sum_of_the_rest(entries: list[Entry]) -> Iterator[Entry]:
    """The entry, wherever it stands, that is about the sum of all the others."""
    if len(entries) <= _FEWEST_ROUGH_PARTS:
        return
    largest = max(entries, key=lambda entry: max(figure.value for figure in entry.given))
    for period, whole in largest.figures.items():
        parts = [
            entry.figures[period].value
            for entry in entries
            if entry is not largest and period in entry.figures
        ]
        if parts and not _LEAST_LISTED * whole.value <= sum(parts) <= _MOST_LISTED * whole.value:
            return
    yield largest


def _wider_ranges(entries: list[Entry]) -> Iterator[Entry]:
    """Entries such as "15-64" whose range holds another, such as "15-24"."""
    ranges: dict[Entry, tuple[float, float]] = {}
    for entry in entries[:_MOST_RANGES]:
        if found := _RANGE.fullmatch(entry.head.text):
            ranges[entry] = float(found[1]), float(found[2] or "inf")
    for entry, (low, high) in ranges.items():
        others = set(ranges.values()) - {(low, high)}
        if any(low <= start < high and end <= high for start, end in others):
            yield entry
