"""A table's cells as they stand in its file, without the empty rows and columns."""

import re
import unicodedata
from collections.abc import Iterable, Sequence

from msgspec import Struct

MAX_CELLS = 2_000_000
MAX_COLUMNS = 1_000
_BREAK = re.compile(r"\s*[\x00-\x1f\x7f\x85\u2028\u2029]\s*")
_BREAK_IN_DIGITS = re.compile(r"(?<=[0-9])[\r\n]+(?=[0-9])")
_FULL_WIDTH = str.maketrans("０１２３４５６７８９．，－％", "0123456789.,-%")
_INVISIBLE = re.compile("[\ufeff\u200b]")


class Unreadable(Exception):
    """Why a table is skipped."""


class Cell(Struct, eq=False, gc=False):
    """One cell. Reading a table may respell its `text`, and a grounding prints what results."""

    text: str
    #: Where it stands in the file, counted from 0.
    row: int
    column: int

    @property
    def place(self) -> str:
        """As a spreadsheet names it: "cell B2"."""
        return f"cell {column_name(self.column)}{self.row + 1}"


Row = list[Cell]


def column_name(index: int) -> str:
    """A, B, ... Z, AA: the letters of the column at this index, counted from 0."""
    before, last = divmod(index, 26)
    return (column_name(before - 1) if before else "") + chr(ord("A") + last)


def filled(cells: Iterable[Cell]) -> list[Cell]:
    """The cells that are not empty."""
    return [cell for cell in cells if cell.text]


def one_line(text: str) -> str:
    """Text as a cell of a Markdown table can hold it."""
    if not text.isascii():
        text = unicodedata.normalize("NFC", text).translate(_FULL_WIDTH)
    if not text.isprintable():
        # Two figures on two lines are not one figure with a space in it.
        text = _BREAK_IN_DIGITS.sub("; ", text)
        text = _BREAK.sub(" ", _INVISIBLE.sub("", text))
    return text.strip().replace("|", "\\|")


def check_size(rows: int, columns: int) -> None:
    """Raise Unreadable if a table of this size is past the limits."""
    if columns > MAX_COLUMNS:
        raise Unreadable(f"it has more than {MAX_COLUMNS:,} columns; split it")
    if rows * columns > MAX_CELLS:
        raise Unreadable(f"it has more than {MAX_CELLS:,} cells; split it, or leave out rows")


def make_grid(rows: Iterable[Sequence[str]]) -> list[Row]:
    """Rows of equal length, from the texts of a file's rows. Raises Unreadable."""
    texts: dict[int, dict[int, str]] = {}
    used: set[int] = set()
    for number, row in enumerate(rows):
        cells = {column: text for column, text in enumerate(map(one_line, row)) if text}
        if cells:
            texts[number] = cells
            used.update(cells)
            check_size(len(texts), len(used))
    if not texts:
        raise Unreadable("it is empty")
    columns = sorted(used)
    return [
        [Cell(cells.get(column, ""), number, column) for column in columns]
        for number, cells in texts.items()
    ]
