"""Giving each number of a table its address, from its row, its section and its headings."""

import re
from dataclasses import dataclass, field
from decimal import Decimal
from typing import NamedTuple

from ..lexicon import DIRECTION
from ..periods import Period
from ..quantities import Quantity, Units, read_units
from ..words import Span, read_words, stems_of
from .figures import NARROWING, Cell, Figure, Label, Row, Table, read_label
from .grids import Grid, Line
from .headings import is_amount, is_heading, names_columns, read_cell, spread, square

_PER_SHARE = re.compile(r"\bper (?:\w+ )?(?:share|unit)\b|\beps\b", re.IGNORECASE)
_PERCENT = stems_of("% percent percentage")
_TIME = stems_of("year date period season quarter month fiscal")
_CHANGES = DIRECTION["changes"] | {"increase", "decrease", "growth", "inc", "dec"}
_NO_LABEL = Label()


class Caption(NamedTuple):
    """What the text around a table says of all its numbers."""

    words: frozenset[str]
    units: Units
    period: Period


class _Column(NamedTuple):
    label: Label
    units: Units
    movement: bool


@dataclass
class _Reading:
    """What the lines above a row have said."""

    caption: Caption
    block: int
    headings: list[Line] = field(default_factory=list[Line])
    columns: list[_Column] = field(default_factory=list[_Column])
    #: The text above the labels, and any line that only states the units.
    corner: str = ""
    section: Label = _NO_LABEL
    section_spans: tuple[Span, ...] = ()
    #: The period that a line of its own gives the rows under it, and where that line is.
    period: Period = field(default_factory=Period)
    period_spans: tuple[Span, ...] = ()


def read_table(grid: Grid, caption: Caption) -> Table:
    """The rows of a grid, with an address for each number."""
    lines = [line for line in grid.lines if any(cell.text for cell in line.cells)]
    lines = lines if grid.keyed else square(lines)
    under_names = bool(lines) and names_columns(lines[0])
    reading = _Reading(caption, block=grid.span[0])
    rows: list[Row] = []
    fresh: list[Line] = []
    after_section = False
    for line in lines:
        first = not (rows or fresh or reading.headings)
        above = fresh[-1] if fresh and not rows else None
        heads = is_heading(line, above=above, first=first, under_names=under_names)
        if first if grid.keyed else heads:
            fresh.append(line)
            continue
        if fresh:
            _head(reading, fresh)
            fresh = []
        if grid.keyed or any(cell.text for cell in line.cells[1:]):
            rows.append(_row(reading, line))
            after_section = False
        else:
            _open_section(reading, line, nested=after_section)
            after_section = bool(reading.section.words)
    context = caption.words | stems_of(reading.corner)
    _finish(rows, context, caption.period)
    return Table(grid.span, [column.label for column in reading.columns], rows, context)


def _is_dated(line: Line) -> bool:
    return any(read_label(cell.text).period.year for cell in line.cells[1:])


def _head(reading: _Reading, fresh: list[Line]) -> None:
    """Headings further down a table replace those of their kind: periods, or names."""
    kinds = {_is_dated(line) for line in fresh}
    kept = [line for line in reading.headings if _is_dated(line) not in kinds]
    reading.headings = (kept + fresh)[-6:]
    width = max(len(line.cells) for line in reading.headings)
    stack: list[list[str]] = []
    for line in reversed(reading.headings):
        texts = [cell.text for cell in line.cells[1:]] + [""] * (width - len(line.cells))
        stack.insert(0, spread(texts, stack[0] if stack else None))
    corners = [line.cells[0].text for line in reading.headings]
    reading.corner = " ".join([reading.corner[:500], *(line.cells[0].text for line in fresh)])
    texts = [" ".join(filter(None, column)) for column in [corners, *zip(*stack, strict=True)]]
    reading.columns = _told_by_period(_told_apart([_column(text) for text in texts]))
    if period := reading.columns[0].label.period:
        reading.period = period


def _column(text: str) -> _Column:
    moves = any(word.text in _CHANGES for word in read_words(text))
    return _Column(read_label(text), read_units(text), movement=moves)


def _told_apart(columns: list[_Column]) -> list[_Column]:
    """Words that head every column, as "Payments due" may, need not be said to name one."""
    if len(columns) < 3:
        return columns
    common = frozenset[str].intersection(*(column.label.words for column in columns[1:]))
    return [_loosened(column, common - NARROWING) for column in columns]


def _loosened(column: _Column, stems: frozenset[str]) -> _Column:
    label = column.label
    asides = label.asides | (label.words & stems)
    return column._replace(label=label._replace(words=label.words - stems, asides=asides))


def _told_by_period(columns: list[_Column]) -> list[_Column]:
    """Where no two columns have one period, "53 weeks" or "Final" does not make another series."""
    dated = [column for column in columns[1:] if column.label.period.year and not column.movement]
    if len({column.label.period for column in dated}) < max(len(dated), 2):
        return columns
    kept = NARROWING | frozenset[str].intersection(*(column.label.words for column in dated))

    loose = {column: _loosened(column, column.label.words - kept) for column in dated}
    return [loose.get(column, column) for column in columns]


def _open_section(reading: _Reading, line: Line, *, nested: bool) -> None:
    text = line.cells[0].text
    label = read_label(text)
    if read_units(text).scale:
        reading.corner = f"{text} {reading.corner[:500]}"
    if label.period:
        reading.period = label.period.within(reading.period._replace(year=0, part=""))
        reading.period_spans = (line.span,)
    if nested and label.words:
        reading.section = read_label(f"{reading.section.text[-200:]} {text}")
        reading.section_spans = (*reading.section_spans[-2:], line.span)
    else:
        reading.section = label if label.words else _NO_LABEL
        reading.section_spans = (line.span,)


def _is_figure(reading: _Reading, position: int, cell: Cell) -> bool:
    """A year is a figure only under a heading that is a period, or that names no time."""
    if read_cell(cell.text) is None:
        return False
    if is_amount(cell):
        return True
    heading = reading.columns[position].label if position < len(reading.columns) else _NO_LABEL
    # "2-5 years" and "Prior-year fees" head amounts, among which a dash is 0.
    is_nil = not any(map(str.isdigit, cell.text))
    heads_amounts = any(map(str.isdigit, heading.text)) or (is_nil and bool(heading.words - _TIME))
    return position > 0 and (heads_amounts or not (heading.words | heading.asides) & _TIME)


def _row(reading: _Reading, line: Line) -> Row:
    numbers = {at: cell for at, cell in enumerate(line.cells) if _is_figure(reading, at, cell)}
    texts = [cell for at, cell in enumerate(line.cells) if cell.text and at not in numbers]
    labels = [read_label(cell.text) for cell in texts]
    named = [at for at, label in enumerate(labels) if label.words or label.total]
    chosen = named[0] if named else 0
    item_cell = texts[chosen] if texts else line.cells[0]
    item = labels[chosen] if texts else read_label(item_cell.text)
    others = [label for at, label in enumerate(labels) if at != chosen]
    fields = frozenset[str]().union(*(label.words | label.asides for label in others))
    period = Period()
    for label in labels:
        period = period.within(label.period)
    total = item.total or not item_cell.text
    own_units = read_units(" ".join(cell.text for cell in texts[:3]))
    figures = {
        position: _figure(reading, position, cell, item, own_units, period)
        for position, cell in numbers.items()
    }
    for figure in figures.values():
        figure.item_span, figure.row, figure.total = item_cell[:2], line.span[0], total
        figure.fields = fields
        figure.names |= fields
    headings = (*(heading.span for heading in reading.headings), *reading.period_spans)
    row = Row(
        span=line.span,
        cells=line.cells,
        figures=figures,
        section=reading.section,
        total=total,
        headings=(*headings, *reading.section_spans),
    )
    if total:
        reading.section, reading.section_spans = _NO_LABEL, ()
    return row


def _figure(
    reading: _Reading, position: int, cell: Cell, item: Label, own: Units, period: Period
) -> Figure:
    printed = read_cell(cell.text)
    assert printed, "only a cell with a number has a figure"
    known = position < len(reading.columns)
    column = reading.columns[position] if known else _Column(_NO_LABEL, Units(), False)
    section = read_units(reading.section.text)._replace(currency="")
    sources = (own, column.units, section, read_units(reading.corner), reading.caption.units)
    per_share = _PER_SHARE.search(f"{item.text} {reading.section.text}")
    quantity = _in_units(printed, cell, sources, scaled=not per_share)
    heading = column.label.period
    # "Balance at 1 April" under "2019" is that year's, whenever the year ends.
    dated = heading.within(period) if heading.year else period.within(heading)
    return Figure(
        quantity=quantity,
        item=item,
        item_span=(0, 0),
        section=reading.section,
        column=column.label,
        period=dated.within(reading.period) if known or not reading.columns else Period(),
        context=frozenset(),
        block=reading.block,
        row=0,
        position=position,
        movement=column.movement,
        headed=quantity.scale != printed.scale,
    )


def _in_units(printed: Quantity, cell: Cell, sources: tuple[Units, ...], scaled: bool) -> Quantity:
    """A cell's number with the units of the nearest heading that states each."""
    own, column = sources[:2]
    marked = bool(printed.currency) or printed.scale != 1
    percent = printed.percent or (not marked and (own.percent or column.percent))
    # A row "Euro" under "£m" is in pounds.
    scale, currency, unit = printed.scale, printed.currency or column.currency, printed.unit
    if not percent:
        currency = currency or next((units.currency for units in sources if units.currency), "")
        unit = unit or next((units.unit for units in sources if units.unit), "")
    if not percent and scaled and scale == 1:
        scale = next((units.scale for units in sources if units.scale), 1)
    return Quantity(
        start=cell.start,
        end=cell.end,
        printed=printed.printed,
        scale=scale,
        percent=percent,
        currency=currency,
        unit=unit,
        partial=printed.partial,
    )


def _mark_sums(rows: list[Row]) -> None:
    """A row that is the sum of those above it is a total, whatever it is called."""
    sums: dict[int, Decimal] = {}
    addends, section = 0, _NO_LABEL
    for row in rows:
        if row.section != section:
            sums, addends, section = {}, 0, row.section
        numbers = {
            at: figure.quantity.number
            for at, figure in row.figures.items()
            if figure.quantity.number and not (figure.quantity.percent or figure.movement)
        }
        # Small numbers add up by chance.
        digits = sum(len(number.as_tuple().digits) for number in numbers.values())
        is_sum = addends > 1 and digits > 4 and numbers.items() <= sums.items()
        if is_sum:
            for figure in row.figures.values():
                figure.total = True
        if is_sum or row.total:
            sums, addends = {}, 0
        else:
            sums |= {at: sums.get(at, 0) + number for at, number in numbers.items()}
            addends += 1


def _mark_percentages(rows: list[Row], *, stated: bool) -> None:
    """`stated` says that the caption speaks of percentages."""
    marked: dict[int, bool] = {}
    for row in rows:
        for position, figure in row.figures.items():
            if figure.quantity.percent or figure.quantity.currency:
                marked[position] = figure.quantity.percent
            figure.under_percent = marked.get(position, stated)


def _finish(rows: list[Row], context: frozenset[str], period: Period) -> None:
    """Give the figures what is known only of the whole table."""
    _mark_sums(rows)
    _mark_percentages(rows, stated=bool(context & _PERCENT))
    totals = (found.item.words for row in rows for found in row.figures.values() if found.total)
    context = context.union(*totals)
    figures = [figure for row in rows for figure in row.figures.values()]
    if any(figure.period.year for figure in figures):
        period = period._replace(year=0)
    # A movement between two balances is of the period that the later balance closes.
    opened = bool(figures) and bool(figures[0].item.period.year and figures[0].item.words)
    closing = Period()
    for figure in reversed(figures):
        figure.context = context
        if figure.item.period.year:
            closing = figure.item.period
        elif opened and not figure.period.year:
            figure.period = figure.period.within(closing)
        figure.period = figure.period.within(period)
