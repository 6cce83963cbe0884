"""Which rows of a grid are titles, the header, the body and the notes under it."""

import re
from itertools import pairwise

from msgspec import Struct

from .figures import SYMBOLS, is_blank, is_number
from .grid import Cell, Row, Unreadable, filled
from .heads import is_period, unmarked
from .periods import is_lead_in, read_stamp

_SIGNS = {*SYMBOLS, "%", "#"}
_CLOSING_SIGNS = {")", "%", ")%", "%)"}
# What stands in place of a plain figure: "<5", "530 p", "41 (revised)" or "withheld".
_ALMOST_FIGURE = re.compile(
    r"(?:[<>~≈≤≥]|about|approx\.?|ca?\.) ?[$€£]?[0-9.,]+%?"
    r"|[$€£]?[1-9][0-9.,]*%? ?(?:[bepr]|\([^()]*\))"
    r"|closed|suppressed|withheld|confidential|pending|unknown|missing|tb[acd]|-?inf(?:inity)?",
    re.IGNORECASE,
)
# A header that has not ended by then is a table of words.
_MOST_TOP_ROWS = 200


class Frame(Struct):
    """A grid, cut across."""

    titles: list[Cell]
    header: list[Row]
    #: Rows of figures, and the headings of sections between them.
    body: list[Row]
    footer: list[Cell]


def read_frame(grid: list[Row]) -> Frame:
    """Raises Unreadable if the grid has no figures, or no header above them."""
    if len(grid[0]) < 2:
        raise Unreadable("it has one column, so its figures have no labels; check its separator")
    start = _header_start(grid)
    first = _first_figures(grid, start)
    end = len(grid)
    while end > first + 1 and _is_note(grid[end - 1]):
        end -= 1

    figured = {at for row in grid[first:end] for at, cell in enumerate(row) if is_number(cell.text)}
    while first > start + 1 and _opens_body(grid[first - 1], figured - {0}):
        first -= 1
    header = grid[start:first]
    # An export may repeat its header on every page.
    repeats = {tuple(cell.text for cell in row) for row in header if len(filled(row)) > 1}
    body = [row for row in grid[first:end] if tuple(cell.text for cell in row) not in repeats]
    _join_signs(header, body)
    return Frame(
        titles=[_as_one(row) for row in grid[:start]],
        header=header,
        body=[row for row in body if filled(row)],
        footer=[_as_one(row) for row in grid[end:]],
    )


def is_second_header(row: Row, figure_columns: list[int]) -> bool:
    """Whether a row of the body heads the columns anew, as a second table's header does."""
    cells = [row[at] for at in figure_columns if not is_blank(row[at].text)]
    if len(cells) < 2:
        return False
    if not any(is_number(cell.text) for cell in cells):
        # "Closed, Closed" only says that there are no figures.
        texts = {cell.text for cell in cells}
        worded = not any(char.isdigit() for text in texts for char in text)
        return len(texts) > 1 and (worded or all(map(is_period, texts)))
    return all(is_period(cell.text) for cell in cells) and _are_years_running(cells)


def _as_one(row: Row) -> Cell:
    cells = filled(row)
    return Cell(" ".join(cell.text for cell in cells), cells[0].row, cells[0].column)


def _header_start(grid: list[Row]) -> int:
    """Past the titles, and past lines such as "Exported,2024-01-31" above a wider table."""
    width = max(len(filled(row)) for row in grid[:_MOST_TOP_ROWS])
    for at, row in enumerate(grid[:_MOST_TOP_ROWS]):
        rest = filled(row[1:])
        is_pair = bool(row[0].text) and rest == row[1:2]
        is_setting = is_pair and (width > 3 or row[0].text.endswith(":") or _fuller(grid, at))
        if rest and not is_setting:
            return at
    return 0


def _fuller(grid: list[Row], at: int) -> bool:
    """Whether a later row has a word in every one of more than two columns."""
    return any(
        len(row) > 2 and not any(is_blank(cell.text) or _is_amount(cell) for cell in row)
        for row in grid[at + 1 : at + 6]
    )


def _is_amount(cell: Cell) -> bool:
    return is_number(cell.text) and not is_period(cell.text)


def _are_years_running(cells: list[Cell]) -> bool:
    stamps = [read_stamp(unmarked(cell.text)) for cell in cells]
    years = sorted({stamp.order[0] for stamp in stamps if stamp})
    return len(years) > 1 and all(later - earlier == 1 for earlier, later in pairwise(years))


def _first_figures(grid: list[Row], start: int) -> int:
    """The first row that holds figures, under at least one that heads the columns."""
    has_periods = is_full = False
    for at in range(start, min(len(grid), start + _MOST_TOP_ROWS)):
        row = grid[at]
        numbers = [cell for cell in row[1:] if is_number(cell.text)]
        # Figures such as 2019 are years, unless a row above has already headed the columns.
        headed = has_periods or (is_full and not _are_years_running(numbers))
        like_years = bool(numbers and row[0].text) and headed and not is_lead_in(row[0].text)
        if like_years or any(map(_is_amount, numbers)) or (is_full and _is_amount(row[0])):
            if at == start:
                raise Unreadable(
                    f"it has no header row of words or periods above its figures in row "
                    f"{row[0].row + 1}"
                )
            return at
        has_periods = has_periods or sum(is_period(cell.text) for cell in row[1:]) > 1
        is_full = is_full or all(cell.text for cell in row)
    raise Unreadable(
        "it has no figures; a figure stands alone in its cell, as 1,234.5 or $12 or 5% do"
    )


def _is_note(row: Row) -> bool:
    cells = filled(row)
    if any(is_number(cell.text) for cell in row[1:]):
        return False
    # A numbered footnote is a sentence, where a figure in the first column has a word beside it.
    if len(cells) == 2 and is_number(row[0].text) and " " not in cells[1].text:
        return False
    return len(cells) == 1 or (len(cells) == 2 < len(row) and not is_blank(cells[1].text))


def _opens_body(row: Row, figured: set[int]) -> bool:
    """Whether a row just above the first figures is a section's heading, or a row that has none."""
    cells = filled(row)
    if len(cells) == 1 and cells[0].text.endswith(":") and len(figured) > 1:
        return True
    return bool(row[0].text) and not any(_may_head(row[at].text) for at in figured)


def _may_head(text: str) -> bool:
    if is_blank(text):
        return text in _SIGNS
    return is_period(text) or not _ALMOST_FIGURE.fullmatch(text)


def _join_signs(header: list[Row], body: list[Row]) -> None:
    """Pages copied from the web give "$", ")" and "%" columns of their own."""
    for at in range(1, len(body[0]) if body else 0):
        texts = {row[at].text for row in body} - {""}
        if texts <= set(SYMBOLS) and at + 1 < len(body[0]):
            _merge(header, body, at, into=at + 1)
        elif texts and texts <= _CLOSING_SIGNS:
            _merge(header, body, at, into=at - 1)


def _merge(header: list[Row], body: list[Row], at: int, into: int) -> None:
    own_heading = any(row[at].text and row[into].text not in ("", row[at].text) for row in header)
    if own_heading and into > at:
        return
    for row in body:
        sign, figure = row[at].text, row[into].text
        if figure:
            row[into].text = sign + figure if into > at else figure + sign
        row[at].text = ""
    for row in header:
        row[into].text = row[into].text or row[at].text
        row[at].text = ""
