"""Users' records from a CSV or TSV file: finding its header, and reading its cells."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import msgspec

from ...source.delimited import SEPARATORS, Delimited, DelimitedError, read_delimited
from ...source.errors import InputError
from .typed_numbers import decimal_marks, is_ambiguous, read_typed_number

MAX_ROWS_ABOVE_HEADER = 30

_LABEL_WORDS = {"true": "1", "false": "0"}

#: A record's "FILE:LINE", and its filled cells by the names of their columns.
Row = tuple[str, dict[str, str]]


class _Header(NamedTuple):
    table: Delimited
    line: int
    columns: list[str]


def read_csv_records(path: Path, kind: type[msgspec.Struct]) -> list[Row]:
    """The rows under the header that names the fields of `kind`, with numbers spelled plainly."""
    try:
        header = _find_header(path, read_delimited(path.read_bytes()), kind)
        rows = list(_rows_under(path, header))
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    except DelimitedError as error:
        if error.line is None:
            raise InputError(f"{path}: {error}") from None
        raise InputError(f"{path}:{error.line}: {error}; check the quotes in this row") from None
    for place, cells in rows:
        for name in cells.keys() & {"label", "fallback_label"}:
            cells[name] = _label(place, name, cells[name])
        if "route" in cells:
            cells["route"] = cells["route"].lower()
        if "confidence" in cells:
            cells["confidence"] = _probability(cells["confidence"])
    if "actual" in kind.__struct_fields__:
        _settle_decimal_mark(rows, "actual", header.table.separator)
    return rows


def _find_header(path: Path, likeliest: Delimited, kind: type[msgspec.Struct]) -> _Header:
    fields = msgspec.structs.fields(kind)
    names = [field.name for field in fields]
    required = {field.name for field in fields if field.required}
    # Groundings may be full of bars or semicolons, so the header has the last word.
    for separator in dict.fromkeys(likeliest.separator + SEPARATORS):
        table = replace(likeliest, separator=separator)
        for line, cells in islice(table.rows(strict=False), MAX_ROWS_ABOVE_HEADER):
            columns = _column_names(cells)
            known = [name for name in names if name in columns]
            if len(known) < 2 or not required.issubset(known):
                continue
            repeated = [name for name in known if columns.count(name) > 1]
            if repeated:
                raise InputError(f"{path}:{line}: two columns are called {repeated[0]}")
            return _Header(table, line, columns)
    examples = ", ".join(sorted(required | {"claim"}))
    raise InputError(f"{path}: found no header row, with columns such as {examples}")


def _column_names(cells: list[str]) -> list[str]:
    return ["_".join(cell.lower().replace("-", " ").split()) for cell in cells]


def _rows_under(path: Path, header: _Header) -> Iterator[Row]:
    for line, written in header.table.rows():
        # A grounding is the same text whichever system's line ends the file has.
        cells = [cell.strip().replace("\r\n", "\n").replace("\r", "\n") for cell in written]
        if line <= header.line or not any(cells) or _column_names(cells) == header.columns:
            continue
        if any(cells[len(header.columns) :]):
            raise InputError(
                f"{path}:{line}: more cells than the header has; "
                f"quote a cell that holds {header.table.separator!r}"
            )
        named = zip(header.columns, cells, strict=False)
        yield f"{path}:{line}", {name: cell for name, cell in named if cell}


def _label(place: str, name: str, cell: str) -> str:
    number = read_typed_number(_LABEL_WORDS.get(cell.lower(), cell))
    if number not in (0, 1) or "%" in cell:
        raise InputError(f"{place}: {name} is {cell[:40]!a}; write 1 or 0")
    return "1" if number else "0"


def _probability(cell: str) -> str:
    """A cell that is no number is left for the record's own check to refuse."""
    # No probability has thousands, so a lone comma is a decimal mark.
    number = read_typed_number(cell.replace(",", "."))
    if number is None:
        return cell
    return str(float(number / 100 if "%" in cell else number))


def _settle_decimal_mark(rows: list[Row], column: str, separator: str) -> None:
    """Spell each cell like "1.234" plainly, by the decimal mark that the column's others use."""
    marks = decimal_marks(cells.get(column, "") for _, cells in rows)
    # Spreadsheets separate with semicolons where the comma is the decimal mark.
    if not marks and separator != ";":
        marks.add(".")
    for place, cells in rows:
        cell = cells.get(column, "")
        if not is_ambiguous(cell):
            continue
        if len(marks) != 1:
            raise InputError(
                f"{place}: {column} is {cell!a}, whose mark may part thousands or decimals; "
                "write it without a thousands mark, or with a fourth decimal"
            )
        cells[column] = str(read_typed_number(cell, prefer=min(marks)))
