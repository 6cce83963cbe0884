"""Which columns tell a table's rows apart: its labels, and its column of periods."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import combinations, pairwise, takewhile

from msgspec import Struct

from ...source.text.dates import MONTHS
from .columns import Column
from .grid import Row, Unreadable
from .heads import unmarked
from .periods import Stamp, read_stamps
from .timeline import Timeline, make_timeline
from .words import AGGREGATE, IDENTIFIER

# A few repeated rows do not unmake a key; they just get no claims.
_MOSTLY = 0.9
_MOST_CANDIDATES = 6
_LONGEST_LABEL = 120
_DAY_HEADINGS = ("day", "day of month", "date of month")


class Nameless(Unreadable):
    """No column tells the rows apart."""


class Key(Struct, frozen=True):
    """What names each row."""

    labels: list[Column]
    #: The columns that give each row's period, and the period of each row.
    dating: list[Column] = []
    stamps: list[Stamp | None] = []


def fill_down(columns: list[Column], rows: list[Row]) -> None:
    """Repeat each label that a pivot table or a merged cell prints once for a group of rows.

    Left as it is, the label would seem to name the group's first row alone.
    """
    leading = list(takewhile(lambda column: column.role in ("category", "period"), columns))
    for outer, inner in reversed(list(pairwise(leading))):
        parts = [row for row in rows if not _is_total(row, leading)]
        labels = [row[outer.at].text for row in parts]
        blanks = labels.count("")
        is_sparse = blanks > 1 and 3 * blanks >= len(labels) and bool(labels[0])
        has_repeats = any(one == other for one, other in pairwise(filter(None, labels)))
        if not is_sparse or has_repeats or not all(row[inner.at].text for row in parts):
            continue
        for above, row in pairwise(parts):
            row[outer.at].text = row[outer.at].text or above[outer.at].text


def _is_total(row: Row, labels: list[Column]) -> bool:
    return any("total" in row[column.at].text.casefold() for column in labels)


def find_key(columns: list[Column], rows: list[Row], *, has_sections: bool) -> Key:
    """The key of these rows of figures. Raises Nameless, or Unreadable if dates are in doubt."""
    try:
        return _find_key(columns, rows, has_sections=has_sections)
    except Unreadable:
        codes = _coded_columns(columns, rows)
        if not codes:
            raise
    for column in codes:
        column.role = "id"
    return _find_key(columns, rows, has_sections=has_sections)


def _coded_columns(columns: list[Column], rows: list[Row]) -> list[Column]:
    """Leading columns of whole numbers that repeat or count up, as ages and class numbers do."""
    codes: list[Column] = []
    for column in [column for column in columns if column.role == "figures"][:-1]:
        texts = [row[column.at].text for row in rows if not AGGREGATE.search(row[column.at].text)]
        if column.head.stamp or column.head.kind or not all(map(str.isdecimal, texts)):
            break
        numbers = list(map(int, texts))
        counts_up = column is columns[0] and numbers == sorted(set(numbers))
        if not counts_up and 2 * len(set(numbers)) > len(numbers):
            break
        codes.append(column)
    return codes


def _find_key(columns: list[Column], rows: list[Row], *, has_sections: bool) -> Key:
    texts = _label_candidates(columns, rows)
    ids = [column for column in columns if column.role == "id"]
    if texts and has_sections:
        return Key(sorted(texts, key=lambda column: column.at)[:1])
    named = [column for column in texts if _unique_share(rows, [column]) >= _MOSTLY]
    numbered = [column for column in ids if _unique_share(rows, [column]) == 1]

    doubt: Unreadable | None = None
    if sum(column.head.stamp is not None for column in columns) < 2:
        try:
            if key := _dated_key(columns, rows, texts, rivals=named or numbered):
                return key
        except Unreadable as reason:
            doubt = reason
    if named:
        return Key(named[:1])
    if numbered and not doubt:
        return Key([min(numbered, key=_is_rank)])
    if doubt:
        raise doubt
    return _undated_key(columns, rows, texts)


def _label_candidates(columns: list[Column], rows: list[Row]) -> list[Column]:
    """Columns of words, left to right, with those of codes last."""
    candidates: list[Column] = []
    for column in columns:
        texts = {row[column.at].text for row in rows} - {""}
        if column.role != "category" or not texts or (len(texts) == 1 and column.at):
            continue
        if sum(map(len, texts)) <= _LONGEST_LABEL * len(texts):
            candidates.append(column)
    candidates.sort(key=lambda column: IDENTIFIER.fullmatch(column.head.text) is not None)
    return candidates[:_MOST_CANDIDATES]


def _is_rank(column: Column) -> bool:
    return re.search("rank|pos|lat|lon", column.head.text, re.IGNORECASE) is not None


def _labels(rows: list[Row], columns: Sequence[Column]) -> list[tuple[str, ...]]:
    return [tuple(row[column.at].text for column in columns) for row in rows]


def _share_alone(keys: Sequence[object]) -> float:
    return sum(count == 1 for count in Counter(keys).values()) / len(keys)


def _unique_share(rows: list[Row], columns: list[Column]) -> float:
    keys = _labels(rows, columns)
    given = [key for key in keys if any(key)]
    # A subtotal has no label, but a column that is often empty names nothing.
    return _share_alone(given) if 3 * len(given) >= 2 * len(keys) else 0


def _dated_key(
    columns: list[Column], rows: list[Row], texts: list[Column], rivals: list[Column]
) -> Key | None:
    """A period that names each row alone, or does so with labels that recur in most periods."""
    for dating, periods in _datings(columns, rows):
        stamps = read_stamps(periods)
        stamps = [stamp if stamp and not stamp.rest else None for stamp in stamps]
        distinct = list(dict.fromkeys(filter(None, stamps)))
        timeline = make_timeline(distinct) if len(distinct) > 1 else None
        if timeline is None:
            continue
        if _share_alone(periods) >= _MOSTLY:
            # Orders and films have a date each, but are known by their numbers and titles.
            comes_first = bool(rivals) and rivals[0].at < dating[0].at
            is_list = rivals and texts and (comes_first or not _is_regular(timeline))
            if not is_list:
                return Key([], dating, stamps)
            continue
        ids = [column for column in columns if column.role == "id" and column not in dating]
        for size in (1, 2, 3):
            for labels in combinations(texts + ids[:2], size):
                items = _labels(rows, labels)
                unique = _share_alone(list(zip(items, periods, strict=True))) >= _MOSTLY
                if unique and len(rows) >= 1.9 * len(set(items)) and _recur(items, distinct):
                    return Key(sorted(labels, key=lambda column: column.at), dating, stamps)
    return None


def _is_regular(timeline: Timeline) -> bool:
    return len({later - earlier for earlier, later in pairwise(timeline.ticks)}) == 1


def _recur(items: list[tuple[str, ...]], periods: list[Stamp]) -> bool:
    """Whether rows fill much of the grid of items and periods, as a log of events does not."""
    return 4 * len(items) >= len(set(items)) * len(periods)


def _datings(columns: list[Column], rows: list[Row]) -> list[tuple[list[Column], list[str]]]:
    """Each way to date the rows: the columns used, and each row's period as one text."""
    periods = [column for column in columns if column.role == "period"]
    datings = [([column], [unmarked(row[column.at].text) for row in rows]) for column in periods]
    by_heading = {column.head.text.casefold(): column for column in columns}
    year = by_heading.get("year")
    part = by_heading.get("month") or by_heading.get("quarter")
    if year and part:
        is_month = part.head.text.casefold() == "month"
        texts = [f"{_part(row[part.at].text, is_month)} {row[year.at].text}" for row in rows]
        datings.insert(0, ([year, part], texts))
        day = next((by_heading[name] for name in _DAY_HEADINGS if name in by_heading), None)
        if day and is_month:
            dates = [f"{row[day.at].text} {text}" for row, text in zip(rows, texts, strict=True)]
            datings.insert(0, ([year, part, day], dates))
    return datings


def _part(text: str, is_month: bool) -> str:
    if not text.isdecimal():
        return text
    if is_month and 1 <= int(text) <= len(MONTHS):
        return MONTHS[int(text) - 1]
    return f"Q{text}"


def _undated_key(columns: list[Column], rows: list[Row], texts: list[Column]) -> Key:
    """The last resorts: several labels at once, or labels of which half are unique."""
    others = [column for column in columns if column.role in ("period", "id")]
    for size in (1, 2, 3):
        for labels in combinations(texts + others[:3], size):
            if _unique_share(rows, list(labels)) >= _MOSTLY:
                return Key(sorted(labels, key=lambda column: column.at))
    for column in texts:
        if _unique_share(rows, [column]) >= 0.5:
            return Key([column])
    raise Nameless("no column of names, ids or periods tells its rows apart")
