"""Cutting a table into bands of rows and blocks of columns, and printing them as Markdown."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple, TypeVar

from ..page import Mention, markdown
from .columns import Column
from .grid import Cell, Row
from .layout import Layout, Record

#: A table gives at most this many groundings, spread evenly over it.
MAX_WINDOWS = 400
# A statement is kept whole for longer than a list is, since its totals need all their parts.
_WHOLE_STATEMENT, _WHOLE_LIST, _BAND_ROWS = 30, 16, 12
_WHOLE_WIDTH, _BLOCK_COLUMNS = 8, 6
_BAND_PERIODS = 5
_OTHER_COLUMNS, _LONGEST_OTHER_CELL = 3, 200
_LONGEST_NOTES = 1_500

T = TypeVar("T")


class Cut(NamedTuple):
    """The rows and columns of one grounding. Two cuts have the same rows or none in common."""

    band: int
    records: list[Record]
    columns: list[Column]


class Printed(NamedTuple):
    """A cut as text, and where each of its cells starts and each heading stands."""

    text: str
    starts: dict[Cell, int]
    headings: dict[Column, Mention]


def cut_table(layout: Layout) -> list[Cut]:
    """All of a small table, or windows on a large one."""
    bands, blocks = _bands(layout), _blocks(layout)
    count = len(bands) * len(blocks)
    if count <= MAX_WINDOWS:
        places = [divmod(at, len(blocks)) for at in range(count)]
    else:
        spread = [(at * len(bands) // MAX_WINDOWS, at % len(blocks)) for at in range(MAX_WINDOWS)]
        places = list(dict.fromkeys(spread))
    return [Cut(band, bands[band], blocks[block]) for band, block in places]


def print_cut(layout: Layout, cut: Cut) -> Printed:
    """One header row, then the body, between the lines that stand around the table."""
    starts: dict[Cell, int] = {}
    text = ""
    for cell in layout.above:
        starts[cell] = len(text)
        text += f"{cell.text}\n\n"

    rows = _with_banners(cut)
    heading = [column.head.printed for column in cut.columns]
    table = markdown([heading, *([cell.text for cell in row] for row in rows)])
    lines = table.split("\n")
    headings: dict[Column, Mention] = {}
    start = len(text) + len("| ")
    for column, words in zip(cut.columns, heading, strict=True):
        headings[column] = Mention(words, start=start, end=start + len(words))
        start += len(words) + len(" | ")
    position = len(text) + len(lines[0]) + len(lines[1]) + 2
    for row, line in zip(rows, lines[2:], strict=True):
        start = position + len("| ")
        for cell in row:
            starts[cell] = start
            start += len(cell.text) + len(" | ")
        position += len(line) + 1
    text += table

    room = _LONGEST_NOTES
    for cell in layout.below:
        if len(cell.text) <= room:
            room -= len(cell.text)
            starts[cell] = len(text) + 2
            text += f"\n\n{cell.text}"
    return Printed(text, starts, headings)


def _with_banners(cut: Cut) -> list[Row]:
    """The cut's cells, with each section's heading in the first column above its rows."""
    rows: list[Row] = []
    shown: tuple[Cell, ...] = ()
    for record in cut.records:
        for banner in record.banners:
            if banner not in shown:
                rows.append([banner, *(Cell("", banner.row, 0) for _ in cut.columns[1:])])
        shown = record.banners
        rows.append([record.cells[column.at] for column in cut.columns])
    return rows


def _evenly(items: Sequence[T], most: int) -> list[list[T]]:
    """The fewest runs of at most `most` items, as equal in length as they can be."""
    count = -(-len(items) // most)
    ends = [at * len(items) // count for at in range(count + 1)]
    return [list(items[ends[at] : ends[at + 1]]) for at in range(count)]


def _bands(layout: Layout) -> list[list[Record]]:
    records, key = layout.records, layout.key
    is_statement = any(c.head.stamp for c in layout.columns) or any(r.banners for r in records)
    if len(records) <= (_WHOLE_STATEMENT if is_statement else _WHOLE_LIST):
        return [records]
    if not key.dating:
        return _evenly(records, _BAND_ROWS)
    dated = [record for record in records if record.head.stamp]
    if not key.labels:
        return _evenly(dated, _BAND_ROWS)
    return _long_bands(dated)


def _long_bands(records: list[Record]) -> list[list[Record]]:
    """For a table with a row for each item and period: a few items over a few periods."""
    by_item: dict[tuple[str, ...], list[Record]] = defaultdict(list)
    for record in records:
        by_item[record.head.labels].append(record)
    periods = len({record.head.stamp for record in records})
    most_items = _WHOLE_LIST // min(periods, _BAND_PERIODS)
    bands: list[list[Record]] = []
    for items in _evenly(list(by_item.values()), most_items):
        by_period: dict[tuple[int, ...], list[Record]] = defaultdict(list)
        for record in (record for item in items for record in item):
            by_period[record.head.stamp.order if record.head.stamp else ()].append(record)
        for orders in _evenly(sorted(by_period), _BAND_PERIODS):
            band = [record for order in orders for record in by_period[order]]
            bands.append(sorted(band, key=lambda record: record.cells[0].row))
    return bands


def _blocks(layout: Layout) -> list[list[Column]]:
    """Each has the columns that name the rows, a few others of words, and some of figures."""
    key, figures = layout.key, layout.figure_columns
    needed = [*key.labels, *key.dating, *(c for c in layout.columns if c.role == "unit")]
    others = [
        column
        for column in layout.columns
        if column.role != "figures"
        and column not in needed
        and all(len(r.cells[column.at].text) <= _LONGEST_OTHER_CELL for r in layout.records)
    ]
    runs = [figures] if len(figures) <= _WHOLE_WIDTH else _evenly(figures, _BLOCK_COLUMNS)
    return [
        sorted([*needed, *others[:_OTHER_COLUMNS], *run], key=lambda column: column.at)
        for run in runs
    ]
