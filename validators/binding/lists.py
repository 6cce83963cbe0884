"""Binding claims on a list of records: its rows, the column that is added up and the one tested."""

from ...source.text import frames
from ...source.text.calls.findings import Unread
from ...source.text.documents import Row, Table
from ..reading import Fault
from .case import Case
from .parts import Phrase


def is_about_a_list(case: Case) -> bool:
    """Whether a claim names no period, and no item but columns whose rows are named things."""
    if case.parts.periods or any(name.label is None for name in case.parts.names):
        return False
    columns = [_column(case, name) for name in case.parts.names]
    return all(column and _lists_things(column[0]) for column in columns)


def _lists_things(table: Table) -> bool:
    figures = table.rows[0].figures.values() if table.rows else ()
    return not any(figure.item.period and not figure.item.words for figure in figures)


def _column(case: Case, name: Phrase) -> tuple[Table, int] | None:
    return case.grounding.column_at(name.label) if name.label else None


def _table(case: Case, argument: str) -> Table:
    _, span = case.reading.locate(argument)
    table = case.grounding.table_at(span.start)
    if table is None:
        raise Unread(f"the reader finds no table at {argument}")
    return table


def _position(case: Case, argument: str, rows: list[Row]) -> int:
    """The column of which a list of evidence is every data row's cell, in order."""
    spans = [case.reading.locate(name)[1] for name in case.reading.items(argument)]
    if len(spans) != len(rows):
        raise Fault(f"{argument} has {len(spans)} rows, and the table has {len(rows)}")
    position = _position_in(rows[0], spans[0].start)
    for at, (span, row) in enumerate(zip(spans, rows, strict=True)):
        if position is None or _position_in(row, span.start) != position:
            raise Fault(f"{argument}[{at}] is not the cell of row {at + 1} in {argument}'s column")
    assert position is not None, "a table has rows"
    return position


def _position_in(row: Row, at: int) -> int | None:
    for position, cell in enumerate(row.cells):
        if cell.start <= at < cell.end:
            return position
    return None


def _named_columns(case: Case, table: Table, names: list[Phrase]) -> list[int]:
    positions: list[int] = []
    for name in names:
        column = _column(case, name)
        if column is None or column[0] is not table:
            raise Fault(f"{name.text!a} names no column of the table that the evidence is in")
        case.grounding.check_column(name, *column)
        positions.append(column[1])
    return positions


def _unfiltered(case: Case, table: Table) -> set[int]:
    """Prove the filter's column, and return the columns that the claim names besides."""
    rows = table.data_rows
    columns = _named_columns(case, table, case.parts.names)
    if "filter" not in case.reading.spans:
        return set(columns)
    tested = _position(case, "include", rows)
    if tested not in rows[0].figures or tested not in columns:
        _check_value_column(case, rows, tested, columns, "filter")
        return set(columns) - {tested}
    own = frames.filter_names(case.parts.outline)
    if not own and case.reading.qualifier("filter"):
        raise Unread("the wording does not show which column the limit is on")
    if any(columns[at] != tested for at in own):
        raise Fault(
            f"include is the column {table.columns[tested].text!a}, which the limit is not on"
        )
    return {column for at, column in enumerate(columns) if at not in own} - (
        set() if own else {tested}
    )


def _check_value_column(
    case: Case, rows: list[Row], position: int, columns: list[int], argument: str
) -> None:
    """A category is of the column that the claim names, or else of the only one that has it."""
    if position in columns:
        return
    value = case.reading.text(argument, "claim").casefold()
    holding = {
        at for row in rows for at, cell in enumerate(row.cells) if cell.text.casefold() == value
    }
    if holding != {position} or case.reading.qualifier(argument):
        raise Fault(f"the claim does not name the column in which its evidence looks for {value!a}")


def _check_columns(table: Table, named: set[int], due: set[int]) -> None:
    if named != due:
        said, used = ([table.columns[at].text for at in sorted(side)] for side in (named, due))
        raise Fault(f"the claim names the columns {said}, but the evidence is of {used}")


def summed(case: Case, values: str) -> None:
    """Every data row's figure in the column that the claim names."""
    table = _table(case, f"{values}[0]")
    position = _position(case, values, table.data_rows)
    _check_columns(table, _unfiltered(case, table), {position})


def counted(case: Case) -> None:
    """Every data row, and the column that the claim's filter tests, if it has one."""
    table = _table(case, "include[0]")
    _position(case, "include", table.data_rows)
    _check_columns(table, _unfiltered(case, table), set())


def _row_and_columns(case: Case, table: Table) -> tuple[Row, list[int]]:
    rows = [
        case.grounding.row_at(name.label[0]) if name.label else None for name in case.parts.names
    ]
    named = [(name, row) for name, row in zip(case.parts.names, rows, strict=True) if row]
    if len(named) != 1:
        raise Fault(f"the claim names {len(named)} rows, where one is due")
    name, row = named[0]
    if name.text.casefold() not in (cell.text.casefold() for cell in row.cells):
        raise Fault(f"the claim names {name.text!a}, which is not the row of its label")
    others = [other for other in case.parts.names if other is not name]
    return row, _named_columns(case, table, others)


def names_a_row(case: Case) -> bool:
    """Whether a claim names no period, and a column of a list."""
    if case.parts.periods:
        return False
    columns = [_column(case, name) for name in case.parts.names]
    return any(column and _lists_things(column[0]) for column in columns)


def top_row(case: Case) -> None:
    """The row that is said to have the most or the least, and all the others."""
    table = _table(case, "named")
    row, columns = _row_and_columns(case, table)
    position = case.grounding.figure(case.reading, "named").position or 0
    _check_columns(table, set(columns), {position})
    case.expect("named", [row.figures[position]])
    case.expect(
        "others", [other.figures[position] for other in table.data_rows if other is not row]
    )


def row_named(case: Case) -> None:
    """`actual` stands in the one row that a claim names."""
    row, _ = _row_and_columns(case, _table(case, "actual"))
    if _position_in(row, case.reading.spans["actual"].start) is None:
        raise Fault("actual is not in the row that the claim names")


def cell(case: Case) -> None:
    """One row's cell in the column that the claim names."""
    table = _table(case, "actual")
    row, columns = _row_and_columns(case, table)
    position = _position_in(row, case.reading.spans["actual"].start)
    if position is None:
        raise Fault("actual is not in the row that the claim names")
    if not columns:
        _check_value_column(case, table.data_rows, position, columns, "claimed")
        return
    _check_columns(table, set(columns), {position})


def check_plain(case: Case) -> None:
    """A list prints its numbers in full, and a claim on it must too."""
    stated = case.reading.printed("claimed", "claim")
    if stated.percent or stated.scale != 1:
        raise Fault("the claim's value has a scale or a percent sign, which its column has not")
