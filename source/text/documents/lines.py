"""The lists of figures that a document has: its rows, its columns, and its prose."""

from . import Document
from .figures import Figure

# The reader does not know what prose lists, or where a list ends.
_MOST_IN_PROSE = 32


def lines_of(document: Document) -> list[list[Figure]]:
    """Each row and column of its tables, and the figures outside them, in the order of the text."""
    lines = [[figure for figure in document.figures if figure.position is None]]
    for table in document.tables:
        columns: dict[int, list[Figure]] = {}
        for row in table.rows:
            lines.append(list(row.figures.values()))
            for position, figure in row.figures.items():
                columns.setdefault(position, []).append(figure)
        lines += columns.values()
    return [line for line in lines if line]


def mask_lengths(document: Document) -> set[int]:
    """How many things a count can be over: a table's data rows, or a row's periods or figures."""
    if not document.tables:
        return set(range(1, _MOST_IN_PROSE + 1))
    lengths = {len(table.data_rows) for table in document.tables}
    for table in document.tables:
        for row in table.rows:
            across = {len({figure.period for figure in row.figures.values() if figure.period})}
            # A record has cells of many kinds, which no one condition tests.
            if len(row.figures) >= len(row.cells) - 1:
                across.add(len(row.figures))
            lengths |= across - {1}
    return lengths - {0}
