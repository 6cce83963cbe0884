"""Comparing the rows of two releases by their ids, in memory that does not grow with them."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from hashlib import blake2b
from itertools import islice
from pathlib import Path

from ...source.canonical import canonical_json
from ...source.errors import CheckError
from ...source.trajectory import SPLITS, Split, Trajectory
from ..stored import read_split
from .outcome import Change, Example, FamilyMoved, Rows

_QUERIES: dict[Change, str] = {
    "added": "FROM b WHERE id NOT IN (SELECT id FROM a)",
    "removed": "FROM a WHERE id NOT IN (SELECT id FROM b)",
    "changed": "FROM b WHERE digest != (SELECT digest FROM a WHERE a.id = b.id)",
}


@dataclass(frozen=True)
class RowIndex:
    """The id, split, family and digest of each row of the releases in `a` and `b`."""

    database: sqlite3.Connection
    a: Path
    b: Path

    def rows_in_b(self) -> int:
        """How many rows the second release has."""
        return self.database.execute("SELECT count(*) FROM b").fetchone()[0]

    def moved_families(self) -> list[FamilyMoved]:
        """The families that have another number of rows in some split."""
        a, b = self._family_counts("a"), self._family_counts("b")
        keys = sorted(a | b, key=lambda key: (SPLITS.index(key[0]), key[1]))
        counts = [FamilyMoved(*key, a.get(key, 0), b.get(key, 0)) for key in keys]
        return [moved for moved in counts if moved.a != moved.b]

    def moved_rows(self, kind: Change, limit: int) -> Rows:
        """The rows that moved in this way, with up to `limit` examples."""
        query = _QUERIES[kind]
        counts = dict(self.database.execute(f"SELECT split, count(*) {query} GROUP BY split"))
        total = sum(counts.values())
        first = f"SELECT id {query} ORDER BY rowid LIMIT ?"
        ids = {id for (id,) in self.database.execute(first, [min(limit, total)])}

        before = _find(self.a, ids) if kind == "changed" else {}
        rows = _find(self.a if kind == "removed" else self.b, ids)
        return Rows(
            count=total,
            splits={split: counts[split] for split in SPLITS if split in counts},
            examples=[_example(row, before.get(id, row)) for id, row in rows.items()],
        )

    def _family_counts(self, table: str) -> dict[tuple[Split, str], int]:
        query = f"SELECT split, family, count(*) FROM {table} GROUP BY split, family"
        return {(split, family): rows for split, family, rows in self.database.execute(query)}


@contextmanager
def index_rows(a: Path, b: Path) -> Iterator[RowIndex]:
    """Read both releases into a temporary file, which lasts as long as the block."""
    try:
        with closing(sqlite3.connect("")) as database:
            _load(database, "a", a)
            _load(database, "b", b)
            yield RowIndex(database, a, b)
    except sqlite3.OperationalError as error:
        raise CheckError(
            f"could not use a temporary file: {error}; set TMPDIR to a folder with room"
        ) from None


def _load(database: sqlite3.Connection, table: str, folder: Path) -> None:
    records = ((row.id, split, row.family, _digest(row)) for split, row in _read(folder))
    database.execute(f"CREATE TABLE {table} (id TEXT NOT NULL, split, family, digest)")
    database.executemany(f"INSERT INTO {table} VALUES (?, ?, ?, ?)", records)
    database.execute(f"CREATE INDEX {table}_ids ON {table} (id, digest)")
    repeated = database.execute(f"SELECT id FROM {table} GROUP BY id HAVING count(*) > 1")
    if first := repeated.fetchone():
        raise CheckError(
            f"{folder}: two rows have the id {first[0]!a}; `tooldefer verify` says where"
        )


def _digest(row: Trajectory) -> bytes:
    return blake2b(canonical_json(row).encode(), digest_size=16).digest()


def _read(folder: Path) -> Iterator[tuple[Split, Trajectory]]:
    try:
        for split in SPLITS:
            for row in read_split(folder, split):
                yield split, row
    except CheckError as error:
        # With two releases at hand, a path inside one does not say which.
        message = str(error) if str(folder) in str(error) else f"{folder}: {error}"
        raise CheckError(message) from None


def _find(folder: Path, ids: set[str]) -> dict[str, Trajectory]:
    wanted = (row for _, row in _read(folder) if row.id in ids)
    return {row.id: row for row in islice(wanted, len(ids))}


def _example(row: Trajectory, before: Trajectory) -> Example:
    # Compared as JSON, where true is not 1 and the order of arguments counts.
    fields = [
        name
        for name in row.__struct_fields__
        if canonical_json(getattr(row, name)) != canonical_json(getattr(before, name))
    ]
    claim = None if "audit" in (row.split, before.split) else row.claim
    return Example(row.id, row.split, row.family, claim, fields)
