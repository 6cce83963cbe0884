"""Reading a team's own cases from JSONL, JSON, CSV, parquet or a release, whatever their fields."""

import json
from collections.abc import Iterable, Iterator
from hashlib import file_digest
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.parquet as pq

from ...source.delimited import DelimitedError, read_delimited
from ...source.errors import InputError
from ...source.lines import read_lines
from ...source.trajectory import SPLITS
from ...validators.sets.digests import TABLE_GENERATOR, is_brought
from ...validators.sets.overlap import Case
from ..hub.fetch import open_release
from ..record import manifest_sha256
from ..stored import read_split

#: Of distinct text, in all the files together. Their index takes some 10 bytes a character.
MAX_CHARACTERS = 200_000_000
#: Of a file that is read whole: JSON or CSV.
MAX_FILE_BYTES = 500_000_000
_MOST_TITLE_ROWS = 10
_PARQUET_BATCH_ROWS = 64


class Cases(NamedTuple):
    """The distinct cases of some files, and the SHA-256 of each file or release's manifest."""

    cases: list[Case]
    hashes: list[str]


def read_cases(locations: Iterable[str]) -> Cases:
    """Each location is a file, a release's folder or a Hub address. Raises InputError."""
    distinct = _Distinct()
    hashes: set[str] = set()
    for location in locations:
        if "://" in location or Path(location).is_dir():
            with open_release(location) as folder:
                hashes.add(manifest_sha256(folder))
                distinct.add(location, _of_release(folder, location))
        else:
            hashes.add(_sha256(Path(location)))
            distinct.add(location, _of_file(Path(location)))
    return Cases(list(distinct.cases.values()), sorted(hashes))


class _Distinct:
    """Cases without their repeats, held to the limit as they arrive."""

    def __init__(self) -> None:
        self.cases: dict[tuple[str, ...], Case] = {}
        self._characters = 0

    def add(self, location: str, cases: Iterable[Case]) -> None:
        has_text = False
        for case in cases:
            has_text |= bool(case.texts)
            if case.texts and self.cases.setdefault(case.texts, case) is case:
                self._characters += sum(map(len, case.texts))
            if self._characters > MAX_CHARACTERS:
                raise InputError(
                    f"{case.place}: the cases have over {MAX_CHARACTERS:,} characters of distinct "
                    "text; give fewer at a time"
                )
        # Otherwise a failed export would pass as free of overlap.
        if not has_text:
            raise InputError(f"{location}: holds no text to compare rows with")


def _sha256(path: Path) -> str:
    if path.exists() and not path.is_file():
        raise InputError(f"{path}: is not a plain file; save the cases to one")
    try:
        with path.open("rb") as stream:
            return file_digest(stream, "sha256").hexdigest()
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None


def _of_release(folder: Path, name: str) -> Iterator[Case]:
    for split in SPLITS:
        for row in read_split(folder, split):
            place = f"{name} ({split} row {row.id})"
            yield Case(place, (row.grounding,), generated=not is_brought(row))


def _of_file(path: Path) -> Iterator[Case]:
    reader = _READERS.get(path.suffix.lower())
    if not reader:
        raise InputError(f"{path}: give a release, or a file named *{', *'.join(_READERS)}")
    for place, record in reader(path):
        yield _as_case(place, record)


def _as_case(place: str, record: Any) -> Case:
    fields = {}
    if isinstance(record, dict):
        fields = {name.strip().lower(): value for name, value in record.items()}
    texts = tuple(_texts(fields.get("grounding"))) or tuple(_texts(record))
    origin = fields.get("origin")
    generator = origin.get("generator") if isinstance(origin, dict) else None
    return Case(place, texts, generated=bool(generator) and generator != TABLE_GENERATOR)


def _texts(record: Any) -> Iterator[str]:
    """Every text and number in a record, in order, however deep it lies."""
    pending = [record]
    while pending:
        value = pending.pop()
        if isinstance(value, dict):
            pending += reversed(value.values())
        elif isinstance(value, list | tuple):
            pending += reversed(value)
        elif isinstance(value, bytes):
            pending.append(value.decode(errors="replace"))
        elif value is not None and not isinstance(value, bool) and str(value).strip():
            # JSON can spell half a surrogate pair, which is no text.
            yield str(value).encode(errors="replace").decode()


def _jsonl_records(path: Path) -> Iterator[tuple[str, Any]]:
    for place, line in read_lines(path):
        try:
            yield place, json.loads(line)
        except (ValueError, RecursionError) as error:
            raise InputError(f"{place}: not one JSON value a line: {error}") from None


def _json_records(path: Path) -> Iterator[tuple[str, Any]]:
    try:
        value = json.loads(_whole(path))
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path}: not JSON: {error}. Name JSON Lines *.jsonl") from None
    if not isinstance(value, list):
        raise InputError(f"{path}: give an array of cases, or one case a line in a *.jsonl file")
    for number, record in enumerate(value, 1):
        yield f"{path} (item {number})", record


def _csv_records(path: Path) -> Iterator[tuple[str, Any]]:
    try:
        file = read_delimited(_whole(path))
        header_line, column = _grounding_column(file.rows())
        for line, cells in file.rows():
            if line > header_line:
                grounding = cells[column : column + 1] if header_line else []
                yield f"{path}:{line}", {"grounding": grounding, "cells": cells}
    except DelimitedError as error:
        place = f"{path}:{error.line}" if error.line else path
        raise InputError(f"{place}: {error}") from None


def _grounding_column(rows: Iterable[tuple[int, list[str]]]) -> tuple[int, int]:
    """The line of the header that has a column of groundings, and that column. Or else (0, 0)."""
    for line, cells in islice(rows, _MOST_TITLE_ROWS):
        names = [cell.strip().lower() for cell in cells]
        if "grounding" in names:
            return line, names.index("grounding")
    return 0, 0


def _parquet_records(path: Path) -> Iterator[tuple[str, Any]]:
    try:
        with pq.ParquetFile(path) as file:
            batches = file.iter_batches(_PARQUET_BATCH_ROWS)
            records = (record for batch in batches for record in batch.to_pylist())
            for number, record in enumerate(records, 1):
                yield f"{path} (row {number})", record
    except (pa.ArrowException, OSError, ValueError, OverflowError) as error:
        raise InputError(f"{path}: cannot be read as parquet: {error}") from None


def _whole(path: Path) -> bytes:
    if path.stat().st_size > MAX_FILE_BYTES:
        raise InputError(f"{path}: has over {MAX_FILE_BYTES:,} bytes; give it as JSONL or parquet")
    return path.read_bytes()


_READERS = {
    ".jsonl": _jsonl_records,
    ".ndjson": _jsonl_records,
    ".json": _json_records,
    ".csv": _csv_records,
    ".tsv": _csv_records,
    ".parquet": _parquet_records,
}
