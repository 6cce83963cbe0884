"""The sheets of an xlsx workbook, as its reader sees them: saved results, in their number formats."""

import io
import posixpath
import re
import zlib
from collections.abc import Iterator
from datetime import date, datetime, time
from decimal import ROUND_HALF_UP, Decimal, localcontext
from xml.etree.ElementTree import Element, ParseError, fromstring, iterparse
from zipfile import BadZipFile, ZipFile

from python_calamine import CalamineError, CalamineWorkbook

from .grid import MAX_COLUMNS, MAX_ROWS, TOO_LARGE, Unreadable

MAX_UNPACKED_BYTES = 200_000_000
# Calamine allocates the whole rectangle between a sheet's first and last values.
_MAX_AREA = 1_000_000
# The number formats that a workbook names by number alone (ECMA-376, 18.8.30).
_BUILT_IN = {
    **{
        "1": "0",
        "2": "0.00",
        "3": "#,##0",
        "4": "#,##0.00",
        "9": "0%",
        "10": "0.00%",
        "17": "mmm-yy",
    },
    **dict.fromkeys(("5", "6", "37", "38", "41", "42"), "#,##0;(#,##0)"),
    **dict.fromkeys(("7", "8", "39", "40", "43", "44"), "#,##0.00;(#,##0.00)"),
}
_TOKEN = re.compile(
    r'"([^"]*)"|\\(.)|\[\$([^\]-]*)[^\]]*\]|[_*].|\[[^\]]*\]|([#0?.][#0?,.]*)|(.)', re.DOTALL
)
_BROKEN = (
    CalamineError,
    BadZipFile,
    ParseError,
    LookupError,
    ValueError,
    RuntimeError,
    EOFError,
    zlib.error,
)

Formats = dict[tuple[int, int], str]


def read_workbook(content: bytes) -> Iterator[tuple[str, list[list[str]] | Unreadable]]:
    """Each sheet's name, with its cells or the reason to skip it. Hidden rows and columns come back empty."""
    try:
        archive = ZipFile(io.BytesIO(content))
        if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
            raise Unreadable(f"it unpacks to more than {MAX_UNPACKED_BYTES:,} bytes")
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        styles = _styles(archive)
        targets = {
            link.get("Id"): link.get("Target", "")
            for link in _part(archive, "_rels/workbook.xml.rels")
        }
        for sheet in _part(archive, "workbook.xml").iterfind("{*}sheets/{*}sheet"):
            name, link = (
                sheet.attrib["name"],
                next((v for key, v in sheet.items() if key.endswith("}id")), ""),
            )
            try:
                if sheet.get("state", "visible") != "visible":
                    raise Unreadable("the sheet is hidden")
                formats = _formats(archive, posixpath.join("/xl", targets[link])[1:], styles)
                yield name, _cells(book, name, formats)
            except Unreadable as reason:
                yield name, reason
    except _BROKEN as error:
        raise Unreadable(f"not an xlsx workbook that can be read ({str(error)[:100]})") from None


def _part(archive: ZipFile, name: str) -> Element:
    return fromstring(archive.read(f"xl/{name}"))


def _styles(archive: ZipFile) -> list[str]:
    """Each cell style's number format. Calamine gives values alone, and 0.125 may be shown as 12.5%."""
    if "xl/styles.xml" not in archive.namelist():
        return []
    root = _part(archive, "styles.xml")
    codes = _BUILT_IN | {
        f.get("numFmtId"): f.get("formatCode", "") for f in root.iterfind("{*}numFmts/{*}numFmt")
    }
    return [codes.get(style.get("numFmtId", ""), "") for style in root.iterfind("{*}cellXfs/{*}xf")]


def _formats(archive: ZipFile, path: str, styles: list[str]) -> Formats:
    """The number format of each visible cell that has a value, by row and column."""
    formats: Formats = {}
    hidden: list[range] = []
    row = height = width = 0
    for _, element in iterparse(archive.open(path)):
        tag, unseen = element.tag.rpartition("}")[2], element.get("hidden") in ("1", "true")
        if tag == "col" and unseen:
            hidden.append(range(int(element.attrib["min"]), int(element.attrib["max"]) + 1))
        if tag != "row":
            continue
        row, column = int(element.get("r", row + 1)), 0
        for cell in element:
            letters = cell.get("r", "").rstrip("0123456789")
            column = sum((ord(c) - 64) * 26**at for at, c in enumerate(letters[::-1])) or column + 1
            if (
                cell.find("{*}f") is not None
                and not cell.findtext("{*}v")
                and cell.get("t") != "str"
            ):
                raise Unreadable(
                    f"the formula in cell {cell.get('r')} has no saved result; open and save the workbook"
                )
            if len(cell):
                height, width, style = max(height, row), max(width, column), int(cell.get("s", 0))
                if not unseen and not any(column in columns for columns in hidden):
                    formats[row - 1, column - 1] = styles[style] if style < len(styles) else ""
        if height * width > _MAX_AREA or len(formats) > MAX_ROWS * MAX_COLUMNS:
            raise Unreadable(TOO_LARGE)
        element.clear()
    return formats


def _cells(book: CalamineWorkbook, name: str, formats: Formats) -> list[list[str]]:
    if not formats:
        raise Unreadable("it is empty")
    values = book.get_sheet_by_name(name).to_python(skip_empty_area=False)
    return [
        [
            _shown(value, formats[row, column]) if (row, column) in formats else ""
            for column, value in enumerate(cells)
        ]
        for row, cells in enumerate(values)
    ]


def _shown(value: object, code: str) -> str:
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, int | float):
        # A spreadsheet keeps fifteen digits, so 0.1 + 0.2 is 0.3.
        return _number(Decimal(f"{value:.15g}"), code)
    if isinstance(value, datetime) and value.time() != time():
        return str(value)
    if isinstance(value, date):
        parts = re.sub(r'"[^"]*"|\[[^\]]*\]', "", code.lower())
        return value.isoformat()[
            : 10 if "d" in parts or "y" not in parts else 7 if "m" in parts else 4
        ]
    return str(value)


def _number(value: Decimal, code: str) -> str:
    """A number in a format of digits with text around them. In any other format it is written in full."""
    sections = code.split(";")
    at = 1 if value < 0 else 2 if value == 0 else 0
    section = sections[at if at < len(sections) else 0]
    tokens = _TOKEN.findall(section)
    patterns = [digits for *_, digits, _ in tokens if digits]
    if value == 0 and "-" in section and "0" not in "".join(patterns) and "#" not in section:
        return "-"
    if len(patterns) != 1 or re.search(r"\[[<>=]|(?i:general)", code) or not value.is_finite():
        return f"{value:f}"
    whole, _, decimals = patterns[0].rstrip(",").partition(".")
    thousands = len(patterns[0]) - len(patterns[0].rstrip(","))
    with localcontext(prec=400, rounding=ROUND_HALF_UP):
        size = abs(value) * 100 ** [mark for *_, mark in tokens].count("%") / 1000**thousands
        digits = f"{size:{',' * (',' in whole)}.{len(decimals)}f}".zfill(whole.count("0"))
    shown = "".join(digits if token[3] else "".join(token) for token in tokens).strip()
    # A format may mark a negative number by its colour alone, which text cannot keep.
    return "-" + shown if value < 0 and not re.search(r"[-−(]", shown) else shown
