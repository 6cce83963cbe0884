"""From a file, or a folder of them, to tables."""

import json
import os
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import msgspec

from ...source.errors import InputError
from .grid import Grid, Unreadable, make_grid, read_separated
from .table import Table
from .workbook import read_workbook

MAX_FILES = 10_000
MAX_FILE_BYTES = 50_000_000
#: A worksheet's visible cells, as a release ships them: the workbook also holds hidden data, names and paths.
CELLS = ".cells.json"
_SEPARATED = (".csv", ".tsv")
_WORKBOOKS = (".xlsx", ".xlsm")
_OTHER_SPREADSHEETS = (".xls", ".xlsb", ".ods", ".numbers")


class Found(NamedTuple):
    #: The file's path below the folder, and a workbook's sheet.
    name: str
    table: Table | Unreadable
    #: A file that gives the same table when read, and the ending of its name.
    content: bytes = b""
    suffix: str = ""


def find_tables(path: Path) -> Iterator[Found]:
    for file in _files(path) if path.is_dir() else [path]:
        try:
            if not file.is_file():
                raise InputError(f"tables: {file}: no such file or folder")
            with file.open("rb") as stream:
                content = stream.read(MAX_FILE_BYTES + 1)
        except OSError as error:
            raise InputError(f"tables: {file}: {error.strerror}") from None
        yield from read_file(
            file.relative_to(path).as_posix() if path.is_dir() else file.name, content
        )


def read_file(name: str, content: bytes) -> Iterator[Found]:
    lower = name.lower()
    try:
        if len(content) > MAX_FILE_BYTES:
            raise Unreadable(f"it has more than {MAX_FILE_BYTES:,} bytes")
        if lower.endswith(_WORKBOOKS):
            for sheet, cells in read_workbook(content):
                if isinstance(cells, Unreadable):
                    yield Found(f"{name} [{sheet}]", cells)
                else:
                    yield from read_file(
                        f"{name} [{sheet}]{CELLS}", json.dumps(cells, ensure_ascii=False).encode()
                    )
        elif lower.endswith(CELLS):
            name = name[: -len(CELLS)]
            yield Found(name, Table(_stored(content)), content, CELLS)
        elif lower.endswith((*_SEPARATED, ".txt")):
            yield Found(
                name,
                Table(read_separated(content)),
                content,
                ".tsv" if lower.endswith(".tsv") else ".csv",
            )
        else:
            raise Unreadable("not a CSV, TSV or xlsx file; save it as one")
    except Unreadable as reason:
        yield Found(name, reason)


def _stored(content: bytes) -> Grid:
    try:
        return make_grid(msgspec.json.decode(content, type=list[list[str]]))
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise Unreadable(f"not a list of rows of text: {error}") from None


def _files(folder: Path) -> list[Path]:
    files: list[Path] = []
    for place, folders, names in os.walk(folder):
        # An earlier release holds copies of tables that the user may since have taken out.
        folders[:] = [
            name
            for name in folders
            if name[0] != "." and not Path(place, name, "trajectories").is_dir()
        ]
        wanted = (*_SEPARATED, *_WORKBOOKS, *_OTHER_SPREADSHEETS, CELLS)
        files += [
            Path(place, name)
            for name in names
            if name.lower().endswith(wanted) and name[0] not in ".~"
        ]
        if len(files) > MAX_FILES:
            raise InputError(
                f"tables: {folder} has more than {MAX_FILES:,} table files; name a folder with fewer"
            )
    if not files:
        raise InputError(f"tables: {folder} has no CSV, TSV or xlsx file")
    return sorted(files)
