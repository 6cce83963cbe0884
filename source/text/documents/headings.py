"""Which lines of a table are headings, and which columns each heading stands over."""

import re
from collections import Counter
from functools import lru_cache
from itertools import takewhile

from ..periods import read_periods
from ..quantities import Quantity, read_quantities, read_units
from .figures import Cell, read_label
from .grids import Line

_NIL = re.compile(r"[$€£¥]? *(?:[-–—−]{1,3}|(?i:nil)) ?%?")
_USUAL = re.compile(r"(\$ ?)?(\()?((?:[0-9]{1,3}(?:,[0-9]{3})+|[0-9]+)(?:\.[0-9]+)?)(?(2)\))(%?)")
# A word, a range, a date or a score.
_NO_NUMBER = re.compile(r"^[A-Za-z]{5}|^[^0-9]{12}|[0-9][-–/:][0-9]")
_YEAR = re.compile(r"(?:1[89]|20)[0-9]{2}")
_DURATION = re.compile(
    r"[0-9]+ (?:years?|months|weeks)|[0-9]+[-–][0-9]+(?: [a-z]+)?", re.IGNORECASE
)
_FOOTNOTE = re.compile(r"(?<![€£¥])(?<![€£¥] ) ?(?:\([0-9a-z]\)|\[\w+\]|[*†‡]+)$")
_GAPS = re.compile(r"(?<=[$€£¥(]) +| +(?=[)%])")
# A table made from a web page or a PDF may give each of these a cell of its own.
_OPENING = ("$", "€", "£", "¥", "(", "$(")
_CLOSING = (")", "%", ")%", "%)")
_LEFT_OPEN = re.compile(r"[$€£¥]? ?\( ?[$€£¥]?[0-9][0-9,.]*")
_LONGEST_NUMBER = 56


@lru_cache(maxsize=16_384)
def read_cell(text: str) -> Quantity | None:
    """The number that fills a cell, if one does. A dash is 0."""
    if not text or len(text) > _LONGEST_NUMBER:
        return None
    if usual := _USUAL.fullmatch(text):
        dollar, opened, digits, percent = usual.groups()
        printed = ("-" if opened else "") + digits.replace(",", "")
        return Quantity(
            0, len(text), printed, percent=bool(percent), currency="$" if dollar else ""
        )
    if _NO_NUMBER.search(text):
        return None
    if _NIL.fullmatch(text):
        return Quantity(0, len(text), "0", percent="%" in text)
    bare = _GAPS.sub("", _FOOTNOTE.sub("", text) or text)
    quantities = read_quantities(bare) if re.search("[0-9]", bare) else []
    if not quantities or quantities[0].start > 1:
        return None
    first, last = quantities[0], quantities[-1]
    whole = len(quantities) == 1 or all(quantity.partial for quantity in quantities)
    if whole and not bare[: first.start].strip("+$") and not bare[last.end :].strip(" .-"):
        return first
    return None


def is_amount(cell: Cell) -> bool:
    """Whether a cell holds a number that is no year and no unit, such as "$'000"."""
    quantity = read_cell(cell.text)
    if quantity is None or (_YEAR.match(cell.text) and _YEAR.fullmatch(quantity.printed)):
        return False
    return quantity.printed != "000" and not _NIL.fullmatch(cell.text)


def is_heading(line: Line, *, above: Line | None, first: bool, under_names: bool) -> bool:
    """Whether a line heads columns.

    `above` is the line before, if that is a heading. `under_names` says that the table's first
    line names every column, as that of a list of records does.
    """
    label, *others = line.cells
    filled = [cell for cell in others if cell.text and not _NIL.fullmatch(cell.text)]
    amounts = [cell for cell in filled if is_amount(cell) and not _DURATION.fullmatch(cell.text)]
    if first:
        return bool(filled) and len(amounts) < len(filled)
    if amounts or not filled:
        return False
    if not label.text:
        return True
    if under_names:
        return False
    if above and not all(cell.text for cell in above.cells[1:]):
        return True
    years = [int(cell.text) for cell in filled if _YEAR.fullmatch(cell.text)]
    if years and max(years) - min(years) > len(years):
        return False
    return all(read_periods(cell.text) or any(read_units(cell.text)) for cell in filled[:2])


def names_columns(line: Line) -> bool:
    """Whether a line gives every column a name of its own, as a list of records has."""
    names = {cell.text for cell in line.cells if cell.text and not read_label(cell.text).period}
    return len(names) == len(line.cells)


def spread(heading: list[str], below: list[str] | None) -> list[str]:
    """A heading for each column, where one cell may stand over several."""
    width = len(heading)
    filled = [at for at, text in enumerate(heading) if text]
    if not filled or len(filled) == width:
        return heading
    if len(filled) == 1 and (below is not None or not read_label(heading[filled[0]]).words):
        return [heading[filled[0]]] * width
    if below is None:
        only_units = len(filled) == 1 and read_units(heading[filled[0]]).scale
        return [heading[filled[0]]] * width if only_units else heading
    starts = [at for at, text in enumerate(below) if text and text == below[0]]
    if len(starts) != len(filled) and width % len(filled) == 0:
        starts = list(range(0, width, width // len(filled)))
    ends = [*starts[1:], width]
    groups = list(zip(starts, filled, ends, strict=False))
    if len(starts) != len(filled) or not all(start <= at < end for start, at, end in groups):
        if len(filled) == width - 1 > 2:
            return heading
        groups = list(zip(filled, filled, [*filled[1:], width], strict=True))
    spreading = [""] * width
    for start, at, end in groups:
        spreading[start:end] = [heading[at]] * (end - start)
    return spreading


def square(lines: list[Line]) -> list[Line]:
    """The lines with one cell for each column.

    Where signs have cells of their own or lines differ in length, position says nothing, so cells
    are matched by their order. A row with too few figures for that is put past the last column.
    """
    signs = (*_OPENING, *_CLOSING)
    split = any(cell.text in signs for line in lines if _has_figures(line) for cell in line.cells)
    if not split and len({len(line.cells) for line in lines}) == 1:
        return lines
    packed = [_packed(line) for line in lines]
    widths = Counter(len(line.cells) for line in packed if any(map(is_amount, line.cells[1:])))
    if not widths:
        return packed
    width = max(widths, key=lambda width: (widths[width], width))
    periods = max(map(_leading_periods, packed))
    return [_fitted(line, width, periods) for line in packed]


def _has_figures(line: Line) -> bool:
    """In a row of losses each cell may be "(40", with its ")" in the next."""
    return any(is_amount(cell) or _LEFT_OPEN.fullmatch(cell.text) for cell in line.cells)


def _leading_periods(line: Line) -> int:
    """How many columns a heading gives to periods, if it gives them the first ones."""
    cells = [cell for cell in line.cells if cell.text]
    dated = [bool(read_label(cell.text).period.year) for cell in cells[:40]]
    leading = list(takewhile(bool, dated if dated[:1] == [True] else dated[1:]))
    return len(leading) if len(leading) == sum(dated) else 0


def _packed(line: Line) -> Line:
    cells = line.cells[:1]
    has_figures = _has_figures(line)
    for cell in line.cells[1:]:
        last = cells[-1]
        if has_figures and (cell.text in _CLOSING or (cell.text and last.text in _OPENING)):
            cells[-1] = Cell(last.start, cell.end, last.text + cell.text)
        elif cell.text:
            cells.append(cell)
    return Line(line.span, cells)


def _fitted(line: Line, width: int, periods: int) -> Line:
    label, *others = line.cells
    blank = Cell(label.start, label.start, "")
    if any(map(is_amount, others)):
        if len(line.cells) == width:
            return line
        # A row may have its periods' figures and no change.
        if len(others) == periods < width - 1:
            return Line(line.span, [*line.cells, *[blank] * (width - len(line.cells))])
        if is_amount(label) and len(line.cells) == width - 1:
            return Line(line.span, [blank, *line.cells])
        return Line(line.span, [label, *[blank] * (width - 1), *others])
    # A heading often lacks the cell above the labels.
    like_the_rest = others and bool(read_label(label.text).period) and len(line.cells) < width
    without_corner = len(line.cells) == width - 1 and len(others) > 0
    if label.text and (like_the_rest or without_corner):
        label, others = blank, line.cells
    if not others or (width - 1) % len(others):
        dated = [cell for cell in others if read_label(cell.text).period]
        # Years and then "Change" over two columns: the years are the first columns.
        leading = dated if others[: len(dated)] == dated and 1 < len(dated) < len(others) else []
        return Line(line.span, [label, *leading, *[blank] * (width - 1 - len(leading))])
    repeated = [cell for cell in others for _ in range((width - 1) // len(others))]
    return Line(line.span, [label, *repeated])
