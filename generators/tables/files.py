"""From a file, or a folder of them, to tables, and to the files that a release ships for them."""

import os
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import msgspec
from msgspec.structs import replace

from ...source.delimited import DelimitedError, read_delimited
from ...source.errors import InputError
from .extract import Correction, Extract
from .grid import Unreadable, check_size
from .table import Table

MAX_FILES = 10_000
MAX_FILE_BYTES = 50_000_000
#: An `Extract`. A release ships this for any file that holds more than its table's cells.
EXTRACT = ".table.json"
#: A worksheet's visible cells alone, as releases of format 1 ship them.
CELLS = ".cells.json"
_SEPARATED = (".csv", ".tsv", ".txt")

#: The corrections for the file of a given name.
Corrections = Callable[[str], Sequence[Correction]]


class Found(NamedTuple):
    """One table of a file, or the reason to skip it."""

    #: The file's path below the folder, and a workbook's sheet or a document's table.
    name: str
    table: Table | Unreadable
    #: A file that gives the same table when read, and the ending of its name.
    content: bytes = b""
    suffix: str = ""


def _uncorrected(name: str) -> Sequence[Correction]:
    return ()


def find_tables(path: Path, corrections: Corrections = _uncorrected) -> Iterator[Found]:
    """Each table of a file, or of every file under a folder. Raises InputError."""
    if not path.is_dir():
        yield from read_file(path.name, _content(path), corrections(path.name))
        return
    for file, reason in _files(path):
        name = file.relative_to(path).as_posix()
        if reason:
            yield Found(name, Unreadable(reason))
        else:
            yield from read_file(name, _content(file), corrections(name))


def read_file(name: str, content: bytes, corrections: Sequence[Correction] = ()) -> list[Found]:
    """The tables in a file's content. The ending of its name says what kind of file it is."""
    suffix = _suffix(name)
    stem = name[: -len(suffix)] if suffix in (EXTRACT, CELLS) else name
    try:
        if not suffix:
            raise Unreadable(_UNKNOWN_KIND)
        if len(content) > MAX_FILE_BYTES:
            raise Unreadable(f"it has more than {MAX_FILE_BYTES:,} bytes")
        parts = _READERS[suffix](content)
    except Unreadable as reason:
        return [Found(stem, reason)]

    found: list[Found] = []
    for part, extract in parts:
        label = f"{stem} [{part}]" if part else stem
        if isinstance(extract, Unreadable):
            found.append(Found(label, extract))
            continue
        try:
            table = Table(replace(extract, corrections=(*corrections, *extract.corrections)))
        except Unreadable as reason:
            found.append(Found(label, reason))
            continue
        if suffix in _SEPARATED and not table.corrections:
            found.append(Found(label, table, content, ".tsv" if suffix == ".tsv" else ".csv"))
        elif suffix == CELLS and not table.corrections:
            found.append(Found(label, table, content, CELLS))
        else:
            shipped = msgspec.json.encode(replace(extract, corrections=table.corrections))
            found.append(Found(label, table, shipped, EXTRACT))
    return found


Parts = Sequence[tuple[str, Extract | Unreadable]]


def _separated(content: bytes) -> Parts:
    try:
        file = read_delimited(content)
        rows: list[list[str]] = []
        cells = 0
        for _, row in file.rows():
            rows.append(row)
            cells += sum(map(bool, row))
            check_size(rows=cells, columns=1)
    except DelimitedError as error:
        where = f"line {error.line} is not valid CSV: " if error.line else ""
        raise Unreadable(f"{where}{error}") from None
    return [("", Extract(rows, semicolons=file.separator == ";"))]


# The readers of other formats import large libraries, so each is loaded when a file needs it.
def _workbook(content: bytes) -> Parts:
    from .workbook import read_workbook

    return [
        (sheet, cells if isinstance(cells, Unreadable) else Extract(cells, decimal_mark="."))
        for sheet, cells in read_workbook(content)
    ]


def _parquet(content: bytes) -> Parts:
    from .parquet import read_parquet

    return [("", Extract(read_parquet(content), decimal_mark="."))]


def _markdown(content: bytes) -> Parts:
    from .documents import read_markdown

    return _numbered(read_markdown(content))


def _html(content: bytes) -> Parts:
    from .documents import read_html

    return _numbered(read_html(content))


def _numbered(tables: list[Extract | Unreadable]) -> Parts:
    return [(f"table {number}", table) for number, table in enumerate(tables, 1)]


def _extract(content: bytes) -> Parts:
    try:
        return [("", msgspec.json.decode(content, type=Extract))]
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise Unreadable(f"not a table as a release stores it: {error}") from None


def _cells(content: bytes) -> Parts:
    return _extract(b'{"decimal_mark":".","cells":%s}' % content)


_READERS: dict[str, Callable[[bytes], Parts]] = {
    **dict.fromkeys(_SEPARATED, _separated),
    **dict.fromkeys((".xlsx", ".xlsm"), _workbook),
    **dict.fromkeys((".md", ".markdown"), _markdown),
    **dict.fromkeys((".html", ".htm"), _html),
    ".parquet": _parquet,
    EXTRACT: _extract,
    CELLS: _cells,
}
_UNKNOWN_KIND = "not a CSV, TSV, xlsx, parquet, Markdown or HTML file; save it as one"


def _suffix(name: str) -> str:
    return next((suffix for suffix in _READERS if name.lower().endswith(suffix)), "")


def _content(file: Path) -> bytes:
    if not file.is_file():
        raise InputError(f"tables: {file}: no such file or folder")
    try:
        with file.open("rb") as stream:
            return stream.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise InputError(f"tables: {file}: {error.strerror}") from None


def _files(folder: Path) -> list[tuple[Path, str]]:
    """Everything under a folder, each with the reason not to open it, if there is one."""
    found: list[tuple[Path, str]] = []
    for place, folders, names in os.walk(folder):
        for name in folders.copy():
            if reason := _why_not_search(Path(place, name)):
                folders.remove(name)
                found.append((Path(place, name), reason))
        found += [(Path(place, name), _why_not_open(Path(place, name))) for name in names]
        if len(found) > MAX_FILES:
            raise InputError(
                f"tables: {folder} has more than {MAX_FILES:,} files; name a folder with fewer"
            )
    if not found:
        raise InputError(f"tables: {folder} has no files")
    return sorted(found)


def _why_not_search(folder: Path) -> str:
    if folder.name.startswith("."):
        return "a hidden folder"
    if folder.is_symlink():
        return "a link to a folder"
    # Its copies may be of tables that the user has since taken out.
    return "a release" if (folder / "trajectories").is_dir() else ""


def _why_not_open(file: Path) -> str:
    if file.name.startswith((".", "~")):
        return "a hidden or temporary file"
    if not file.is_file():
        return "not a plain file"
    # Notes and licences end in .txt too, and whatever is read may be published.
    if file.suffix.lower() == ".txt":
        return "a .txt file is read only if it is named alone; rename it to .csv or .tsv"
    return "" if _suffix(file.name) else _UNKNOWN_KIND
