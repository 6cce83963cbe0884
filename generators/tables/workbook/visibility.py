"""Which cells of a worksheet a person can see.

openpyxl's streaming reader gives cells alone, so rows, columns and ranges are read from the XML.
"""

from typing import IO, Any, NamedTuple
from xml.etree.ElementTree import Element, fromstring, iterparse
from zipfile import ZipFile

import numpy as np
from numpy.typing import NDArray
from openpyxl.styles.colors import COLOR_INDEX, Color
from openpyxl.utils.cell import coordinate_to_tuple, range_boundaries

from ..grid import Unreadable
from .formats import may_hide

#: The rectangle from A1 to a sheet's last value.
MAX_AREA = 5_000_000
# Under these nothing can be read: points for a row and a font, characters for a column.
_LEAST_HEIGHT = 4
_LEAST_FONT = 3
_LEAST_WIDTH = 1
_LAST_COLUMN = 16_384
_WHITE = "FFFFFF"
_THEME_COLOURS = {0: _WHITE, 1: "000000"}


class View(NamedTuple):
    """What a worksheet shows."""

    #: By row and column, from A1 to the last value.
    visible: NDArray[np.bool_]
    shows_zeros: bool


class _Line(NamedTuple):
    """A row or a column. Its `size` is None where the sheet's default holds."""

    size: float | None = None
    hidden: bool = False
    level: int = 0
    collapsed: bool = False


def hiding_styles(archive: ZipFile) -> set[int]:
    """The styles by which a conditional format can blank a cell."""
    if "xl/styles.xml" not in archive.namelist():
        return set()
    styles = fromstring(archive.read("xl/styles.xml")).iterfind("{*}dxfs/{*}dxf")
    return {at for at, style in enumerate(styles) if _blanks(style)}


def is_legible(cell: Any) -> bool:
    """Whether an openpyxl cell's font is large enough to read, and not its background's colour."""
    if cell.font.sz is not None and cell.font.sz < _LEAST_FONT:
        return False
    pattern = getattr(cell.fill, "patternType", "gradient")
    if cell.font.color is None or pattern not in (None, "solid"):
        return True
    background = _colour(cell.fill.fgColor) if pattern else _WHITE
    return _colour(cell.font.color) != background


def read_view(part: IO[bytes], hiding: set[int]) -> View:
    """The view of a worksheet's XML. `hiding` comes from `hiding_styles`. Raises Unreadable."""
    rows: dict[int, _Line] = {}
    height = width = number = 0
    events = iterparse(part)
    sheet = Element("worksheet")
    for _, element in events:
        sheet = element
        if element.tag.rpartition("}")[2] != "row":
            continue
        number = int(element.get("r", number + 1))
        rows[number] = _line(element, "ht", "customHeight")
        if last := _last_value(element):
            height, width = max(height, number), max(width, last)
        if height * width > MAX_AREA:
            raise Unreadable(f"its values reach over more than {MAX_AREA:,} cells; split it")
        element.clear()

    visible = np.outer(_visible_rows(sheet, rows, height), _visible_columns(sheet, width))
    _cover_merged(sheet, visible)
    _cover_conditional(sheet, hiding, visible)
    views = sheet.iterfind("{*}sheetViews/{*}sheetView")
    return View(visible, all(_flag(view, "showZeros", default=True) for view in views))


def _flag(element: Element, name: str, *, default: bool = False) -> bool:
    return element.get(name, str(default)).lower() in ("1", "true")


def _line(element: Element, size: str, custom: str) -> _Line:
    # Some writers leave out a size of 0, and keep the flag that says that it was set.
    unstated = 0 if _flag(element, custom) else None
    return _Line(
        size=float(element.attrib[size]) if size in element.attrib else unstated,
        hidden=_flag(element, "hidden"),
        level=int(element.get("outlineLevel", 0)),
        collapsed=_flag(element, "collapsed"),
    )


def _last_value(row: Element) -> int:
    """The number of a row's last column that has a value, or 0."""
    column = last = 0
    for cell in row:
        place = cell.get("r")
        column = coordinate_to_tuple(place)[1] if place else column + 1
        has_result = cell.findtext("{*}v") or cell.get("t") == "str"
        if cell.find("{*}f") is not None and not has_result:
            raise Unreadable(
                f"the formula in cell {place} has no saved result; open and save the workbook"
            )
        if len(cell):
            last = max(last, column)
    return last


def _settings(sheet: Element, path: str) -> Element:
    found = sheet.find(path)
    return Element("none") if found is None else found


def _visible_rows(sheet: Element, rows: dict[int, _Line], height: int) -> NDArray[np.bool_]:
    defaults = _settings(sheet, "{*}sheetFormatPr")
    # One row more, since the row that folds a group may be empty.
    lines = [rows.get(number, _Line()) for number in range(1, height + 2)]
    default = float(defaults.get("defaultRowHeight", 15))
    # With no height on any row, "zeroHeight" only hides the unused rows.
    if _flag(defaults, "zeroHeight") and any(line.size for line in lines):
        default = 0
    after = _flag(_settings(sheet, "{*}sheetPr/{*}outlinePr"), "summaryBelow", default=True)
    return _visible(lines, default, _LEAST_HEIGHT, summary_after=after)[:height]


def _visible_columns(sheet: Element, width: int) -> NDArray[np.bool_]:
    lines = [_Line()] * _LAST_COLUMN
    for element in sheet.iterfind("{*}cols/{*}col"):
        first, last = int(element.attrib["min"]), min(int(element.attrib["max"]), _LAST_COLUMN)
        line = _line(element, "width", "customWidth")
        lines[first - 1 : last] = [line] * (last - first + 1)
    defaults = _settings(sheet, "{*}sheetFormatPr")
    default = float(defaults.get("defaultColWidth", defaults.get("baseColWidth", 8)))
    after = _flag(_settings(sheet, "{*}sheetPr/{*}outlinePr"), "summaryRight", default=True)
    return _visible(lines[: width + 1], default, _LEAST_WIDTH, summary_after=after)[:width]


def _visible(
    lines: list[_Line], default: float, least: float, *, summary_after: bool
) -> NDArray[np.bool_]:
    """A line is unseen if it is hidden, too small, or in a group that its summary line folds."""
    flags: list[bool] = []
    folded_above: int | None = None
    for line in reversed(lines) if summary_after else lines:
        if folded_above is not None and line.level <= folded_above:
            folded_above = None
        size = default if line.size is None else line.size
        flags.append(not line.hidden and size >= least and folded_above is None)
        if line.collapsed and folded_above is None:
            folded_above = line.level
    return np.array(flags[::-1] if summary_after else flags, dtype=bool)


def _area(reference: str) -> tuple[slice, slice]:
    left, top, right, bottom = range_boundaries(reference)
    return slice((top or 1) - 1, bottom), slice((left or 1) - 1, right)


def _cover_merged(sheet: Element, visible: NDArray[np.bool_]) -> None:
    """A merged range shows its first cell, and may keep values under it."""
    for merged in sheet.iterfind("{*}mergeCells/{*}mergeCell"):
        area = visible[_area(merged.attrib["ref"])]
        area[1:, :] = False
        area[:, 1:] = False


def _cover_conditional(sheet: Element, hiding: set[int], visible: NDArray[np.bool_]) -> None:
    """Rules are formulas, which are not evaluated, so every cell that one could blank is unseen."""
    for ranges in sheet.iterfind("{*}conditionalFormatting"):
        rules = ranges.iterfind("{*}cfRule")
        if any(_hides_value(rule, hiding) for rule in rules):
            for reference in ranges.get("sqref", "").split():
                visible[_area(reference)] = False


def _hides_value(rule: Element, hiding: set[int]) -> bool:
    icon_only = any(not _flag(part, "showValue", default=True) for part in rule)
    return icon_only or int(rule.get("dxfId", -1)) in hiding


def _blanks(style: Element) -> bool:
    if may_hide(_settings(style, "{*}numFmt").get("formatCode", "General")):
        return True
    font: Any = style.find("{*}font/{*}color")
    fill: Any = style.find("{*}fill/{*}patternFill/{*}bgColor")
    if font is None:
        return False
    background = _WHITE if fill is None else _colour(Color.from_tree(fill))
    return _colour(Color.from_tree(font)) == background


def _colour(colour: Any) -> object:
    """Equal for one colour, given as RGB, by the palette, or as the theme's black or white."""
    if colour.tint:
        return colour.type, colour.value, colour.tint
    if colour.type == "rgb":
        return colour.value[-6:].upper()
    if colour.type == "indexed" and colour.value < len(COLOR_INDEX):
        return COLOR_INDEX[colour.value][-6:]
    if colour.type == "theme" and colour.value in _THEME_COLOURS:
        return _THEME_COLOURS[colour.value]
    return colour.type, colour.value
