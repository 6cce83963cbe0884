"""A table's cells, and the text that prints them."""

import csv
import io
import re
from collections.abc import Iterable, Sequence

from msgspec import Struct

from ..page import markdown

MAX_ROWS = 500
MAX_COLUMNS = 100
MAX_CHARACTERS = 20_000
TOO_LARGE = (
    f"too large for one grounding, which has at most {MAX_ROWS} rows, {MAX_COLUMNS} columns and "
    f"{MAX_CHARACTERS:,} characters; split it"
)
_BREAK = re.compile(r"\s*[\x00-\x1f\x7f\x85\u2028\u2029]\s*")
_INVISIBLE = re.compile("[\ufeff\u200b]")


class Unreadable(Exception):
    """Why a table is skipped."""


class Cell(Struct, frozen=True):
    text: str
    #: Where it stands in the file, counted from 0.
    row: int
    column: int
    #: Where its text starts in the grounding.
    start: int

    @property
    def place(self) -> str:
        return f"cell {column_name(self.column)}{self.row + 1}"


class Grid(Struct, frozen=True):
    """The rows and columns that are not empty."""

    rows: list[list[Cell]]
    grounding: str
    #: Spreadsheets separate with semicolons where the comma is the decimal mark.
    semicolons: bool = False


def column_name(index: int) -> str:
    return (column_name(index // 26 - 1) if index >= 26 else "") + chr(ord("A") + index % 26)


def make_grid(rows: Iterable[Sequence[str]], *, semicolons: bool = False) -> Grid:
    filled: dict[int, dict[int, str]] = {}
    for number, row in enumerate(rows):
        texts = (
            _BREAK.sub(" ", _INVISIBLE.sub("", text)).strip().replace("|", "\\|") for text in row
        )
        if cells := {column: text for column, text in enumerate(texts) if text}:
            filled[number] = cells
        if len(filled) > MAX_ROWS or len(cells) > MAX_COLUMNS:
            raise Unreadable(TOO_LARGE)
    columns = sorted({column for cells in filled.values() for column in cells})
    if not columns:
        raise Unreadable("it is empty")
    if len(columns) > MAX_COLUMNS:
        raise Unreadable(TOO_LARGE)
    grounding = markdown(
        [[cells.get(column, "") for column in columns] for cells in filled.values()]
    )
    if len(grounding) > MAX_CHARACTERS:
        raise Unreadable(TOO_LARGE)
    grid: list[list[Cell]] = []
    at = 0
    for number, cells in filled.items():
        grid.append([])
        for column in columns:
            text = cells.get(column, "")
            at = grounding.index(f"| {text} |", at) + 2
            grid[-1].append(Cell(text, number, column, at))
            at += len(text)
        at = grounding.find("\n", at)
    return Grid(grid, grounding, semicolons)


def read_separated(content: bytes) -> Grid:
    """A CSV or TSV file, whichever of the usual separators it has."""
    try:
        text = content.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise Unreadable("not UTF-8 text; save it as CSV UTF-8") from None
    if "\0" in text:
        raise Unreadable("not UTF-8 text; save it as CSV UTF-8")
    if declared := re.match(r'"?sep=(.)"?\r?\n', text):
        separator, text = declared[1], text[declared.end() - 1 :]
    else:
        # Figures hold commas, so the comma separates only where nothing else splits most lines.
        lines = [
            line
            for line in re.sub(r'"[^"]*"', "x", text[: 4 * MAX_CHARACTERS]).splitlines()
            if line.strip()
        ]
        separator = next(
            (mark for mark in "\t;|" if 2 * sum(mark in line for line in lines) > len(lines)), ","
        )
    reader = csv.reader(
        io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True, strict=True
    )
    try:
        return make_grid(reader, semicolons=separator == ";")
    except csv.Error as error:
        raise Unreadable(f"line {reader.line_num} is not valid CSV: {error}") from None
