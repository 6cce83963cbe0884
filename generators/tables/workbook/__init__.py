"""The sheets of an xlsx workbook as a person sees them: saved results, in their number formats.

What a sheet does not show comes back empty, so that it can reach no file of a release.
"""

import io
import posixpath
import warnings
import zlib
from collections.abc import Iterator
from typing import Any
from xml.etree.ElementTree import ParseError, fromstring
from zipfile import BadZipFile, ZipFile

from openpyxl import load_workbook

from ..grid import Unreadable
from .formats import shown
from .visibility import View, hiding_styles, is_legible, read_view

MAX_UNPACKED_BYTES = 200_000_000
# openpyxl has no error of its own for a damaged part.
_BROKEN = (
    BadZipFile,
    ParseError,
    LookupError,
    ValueError,
    TypeError,
    OSError,
    RuntimeError,
    EOFError,
    zlib.error,
)

Cells = list[list[str]]


def read_workbook(content: bytes) -> list[tuple[str, Cells | Unreadable]]:
    """Each sheet's name, with its visible cells or the reason to skip it. Raises Unreadable."""
    try:
        # openpyxl warns of each feature that it would lose on saving, and nothing is saved.
        with warnings.catch_warnings(action="ignore"):
            return list(_sheets(content))
    except _BROKEN as error:
        raise Unreadable(f"not an xlsx workbook that can be read ({str(error)[:100]})") from None


def _sheets(content: bytes) -> Iterator[tuple[str, Cells | Unreadable]]:
    archive = ZipFile(io.BytesIO(content))
    if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
        raise Unreadable(f"it unpacks to more than {MAX_UNPACKED_BYTES:,} bytes")
    book = load_workbook(io.BytesIO(content), read_only=True, data_only=True, keep_links=False)
    parts = _sheet_parts(archive)
    hiding = hiding_styles(archive)
    for sheet in book.worksheets:
        try:
            if sheet.sheet_state != "visible":
                raise Unreadable("the sheet is hidden")
            view = read_view(archive.open(parts[sheet.title]), hiding)
            yield sheet.title, _cells(sheet, view)
        except Unreadable as reason:
            yield sheet.title, reason


def _sheet_parts(archive: ZipFile) -> dict[str, str]:
    """The path in the archive of each sheet, by its name."""
    links = fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    targets = {link.get("Id"): link.get("Target", "") for link in links}
    parts: dict[str, str] = {}
    for sheet in fromstring(archive.read("xl/workbook.xml")).iterfind("{*}sheets/{*}sheet"):
        link = next((value for key, value in sheet.items() if key.endswith("}id")), "")
        parts[sheet.attrib["name"]] = posixpath.join("/xl", targets[link]).removeprefix("/")
    return parts


def _cells(sheet: Any, view: View) -> Cells:
    height, width = view.visible.shape
    if not view.visible.any():
        raise Unreadable("it shows no cells")
    rows = sheet.iter_rows(min_row=1, max_row=height, min_col=1, max_col=width)
    return [
        [_text(cell, view) if visible else "" for cell, visible in zip(row, flags, strict=False)]
        for row, flags in zip(rows, view.visible, strict=False)
    ]


def _text(cell: Any, view: View) -> str:
    if cell.value is None or not is_legible(cell):
        return ""
    if cell.value == 0 and not view.shows_zeros:
        return ""
    return shown(cell.value, cell.number_format)
