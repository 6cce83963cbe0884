"""Reading a table from text, and looking at what claims could be made on it."""

from tooldefer.generators.tables.files import read_file
from tooldefer.generators.tables.table import Table


def read(text, name="t.csv", corrections=()):
    """The one table in this text, or the reason to skip it."""
    (found,) = read_file(name, text if isinstance(text, bytes) else text.encode(), corrections)
    return found.table


def sheets(table):
    assert isinstance(table, Table), table
    return [sheet for window in table.windows for sheet in window.sheets]


def grounding(table):
    assert isinstance(table, Table), table
    (window,) = table.windows
    return window.grounding


def figures(table):
    """What claims call each item, and its figures, oldest first."""
    lines = (line for sheet in sheets(table) for line in sheet.lines)
    return {line.names[0].text: [cell.text for (cell,) in line.cells] for line in lines}


def periods(table):
    return [period.name for period in sheets(table)[0].periods]


def compared(table):
    """The items that claims may set against each other, with their unit."""
    return {
        tuple(line.label for line in sheet.lines): (
            sheet.unit.symbol + sheet.unit.noun.strip(),
            sheet.unit.scale,
        )
        for sheet in sheets(table)
    }
