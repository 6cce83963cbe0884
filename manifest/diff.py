"""What moved between two releases: pins, recipe, counts by family, rows and files."""

import sqlite3
from collections.abc import Iterator, Mapping
from contextlib import closing
from hashlib import blake2b
from pathlib import Path
from typing import Any, Literal

import msgspec
from msgspec import Struct

from ..source.canonical import canonical_json
from ..source.errors import CheckError
from ..source.trajectory import SPLITS, Split, Trajectory
from .record import Manifest, manifest_sha256, read_manifest
from .stored import read_split

_QUERIES = {
    "added": "FROM b WHERE id NOT IN (SELECT id FROM a)",
    "removed": "FROM a WHERE id NOT IN (SELECT id FROM b)",
    "changed": "FROM b WHERE digest != (SELECT digest FROM a WHERE a.id = b.id)",
}
_RELATIONS = {
    "same": "A and B have the same manifest.",
    "descendant": "B descends from A.",
    "ancestor": "A descends from B.",
    "unrelated": "Neither descends from the other.",
}


class Moved(Struct, frozen=True):
    """A value in A and in B; None where a release has none."""

    a: Any
    b: Any


class FamilyMoved(Struct, frozen=True):
    split: Split
    family: str
    a: int
    b: int


class Example(Struct, frozen=True):
    id: str
    split: Split
    family: str
    #: None for an audit row, whose text is never shown.
    claim: str | None
    #: In a changed row, the fields that differ.
    fields: list[str]


class Rows(Struct, frozen=True):
    count: int
    splits: dict[Split, int]
    examples: list[Example]


class Diff(Struct, frozen=True):
    #: What B is to A.
    relation: Literal["same", "descendant", "ancestor", "unrelated"]
    manifest_sha256: Moved
    #: Every pin, moved or not. The recipe, families and files are listed only where they differ.
    pins: dict[str, Moved]
    recipe: dict[str, Moved]
    families: list[FamilyMoved]
    #: An id is a digest of grounding and claim, so a changed row has the same text and other content.
    added: Rows
    removed: Rows
    changed: Rows
    unchanged: int
    files: dict[str, Literal["added", "removed", "changed"]]

    def __str__(self) -> str:
        return "\n".join(
            "".join(c if c.isprintable() else ascii(c)[1:-1] for c in line)
            for line in self._lines()
        )

    def _lines(self) -> Iterator[str]:
        yield _RELATIONS[self.relation]
        if self.relation == "same" and (
            self.added.count or self.removed.count or self.changed.count
        ):
            yield "Yet their rows differ, so one of them is damaged: run `tooldefer verify` on each."
        for title, values in (("Pins", self.pins), ("Recipe", self.recipe)):
            yield from ("", title) if values else ()
            width = max(map(len, values), default=0)
            for name, moved in values.items():
                a, b = ("none" if value is None else value for value in (moved.a, moved.b))
                yield f"  {name:{width}}  " + ("same" if a == b else f"{a} -> {b}")
        yield from ("", "Rows by family") if self.families else ()
        width = max((len(moved.family) for moved in self.families), default=0)
        for moved in self.families:
            yield f"  {moved.split:10}  {moved.family:{width}}  {moved.a:>7,} -> {moved.b:<7,} {moved.b - moved.a:+,}"
        yield from ("", f"Rows: {self.unchanged:,} unchanged")
        for mark, kind, rows in (
            ("+", "added", self.added),
            ("-", "removed", self.removed),
            ("~", "changed", self.changed),
        ):
            splits = ", ".join(f"{split} {count:,}" for split, count in rows.splits.items())
            yield f"  {rows.count:,} {kind}" + (f" ({splits})" if splits else "")
            for row in rows.examples:
                detail = ", ".join(row.fields) or row.claim or "(audit)"
                yield f"    {mark} {row.id}  {row.family}  {detail[:100]}{'…' if len(detail) > 100 else ''}"
        yield from ("", "Files") if self.files else ()
        for path, kind in self.files.items():
            yield f"  {kind:7}  {path}"


def diff_releases(a: Path, b: Path, limit: int = 5) -> Diff:
    """Compare two folders as they stand, unverified, with up to `limit` example rows of each kind."""
    old, new = read_manifest(a), read_manifest(b)
    digests = Moved(manifest_sha256(a), manifest_sha256(b))
    # An unnamed database lives in a temporary file, so memory does not grow with the rows.
    try:
        with closing(sqlite3.connect("")) as database:
            _load(database, "a", a)
            _load(database, "b", b)
            families = _families(database)
            added, removed, changed = (_rows(database, kind, a, b, limit) for kind in _QUERIES)
            (total,) = database.execute("SELECT count(*) FROM b").fetchone()
    except sqlite3.OperationalError as error:
        raise CheckError(
            f"could not use a temporary file: {error}; set TMPDIR to a folder with room"
        ) from None
    return Diff(
        relation=_relation(old, new, digests),
        manifest_sha256=digests,
        pins=_pair(_pins(old), _pins(new)),
        recipe={
            name: moved
            for name, moved in _pair(_recipe(old), _recipe(new)).items()
            if moved.a != moved.b
        },
        families=families,
        added=added,
        removed=removed,
        changed=changed,
        unchanged=total - added.count - changed.count,
        files={
            path: "added" if moved.a is None else "removed" if moved.b is None else "changed"
            for path, moved in sorted(_pair(old.files, new.files).items())
            if moved.a != moved.b
        },
    )


def _relation(
    old: Manifest, new: Manifest, digests: Moved
) -> Literal["same", "descendant", "ancestor", "unrelated"]:
    if digests.a == digests.b:
        return "same"
    if any(ancestor.manifest_sha256 == digests.a for ancestor in new.lineage):
        return "descendant"
    return (
        "ancestor"
        if any(ancestor.manifest_sha256 == digests.b for ancestor in old.lineage)
        else "unrelated"
    )


def _pair(a: Mapping[str, object], b: Mapping[str, object]) -> dict[str, Moved]:
    return {name: Moved(a.get(name), b.get(name)) for name in {**a, **b}}


def _pins(manifest: Manifest) -> dict[str, str]:
    return {
        "prompt": manifest.prompt_sha256,
        "registry": manifest.registry_sha256,
        "audit": manifest.audit_sha256,
        "source": manifest.source.digest,
        "tooldefer": manifest.source.version,
        "pyarrow": manifest.pyarrow_version,
    }


def _recipe(manifest: Manifest) -> dict[str, object]:
    def leaves(table: dict[str, Any], prefix: str) -> Iterator[tuple[str, object]]:
        for key, value in table.items():
            yield from (
                leaves(value, f"{prefix}{key}.")
                if isinstance(value, dict)
                else [(prefix + key, value)]
            )

    # The recipe's pins repeat the manifest's.
    return dict(leaves(msgspec.to_builtins(manifest.recipe) | {"pins": {}}, ""))


def _load(database: sqlite3.Connection, table: str, folder: Path) -> None:
    records = (
        (row.id, split, row.family, blake2b(canonical_json(row).encode(), digest_size=16).digest())
        for split in SPLITS
        for row in _read(folder, split)
    )
    database.execute(
        f"CREATE TABLE {table} (id TEXT NOT NULL, split TEXT, family TEXT, digest BLOB)"
    )
    database.executemany(f"INSERT INTO {table} VALUES (?, ?, ?, ?)", records)
    database.execute(f"CREATE INDEX {table}_ids ON {table} (id, digest)")
    if repeated := database.execute(
        f"SELECT id FROM {table} GROUP BY id HAVING count(*) > 1"
    ).fetchone():
        raise CheckError(
            f"{folder}: two rows have the id {repeated[0]!a}; `tooldefer verify` says where"
        )


def _read(folder: Path, split: Split) -> Iterator[Trajectory]:
    try:
        yield from read_split(folder, split)
    except CheckError as error:
        # With two releases at hand, a path inside one does not say which.
        raise CheckError(
            str(error) if str(folder) in str(error) else f"{folder}: {error}"
        ) from None


def _families(database: sqlite3.Connection) -> list[FamilyMoved]:
    query = "SELECT split, family, count(*) FROM {} GROUP BY split, family"
    a, b = (
        {(split, family): rows for split, family, rows in database.execute(query.format(table))}
        for table in "ab"
    )
    keys = sorted(a | b, key=lambda key: (SPLITS.index(key[0]), key[1]))
    return [
        FamilyMoved(*key, a.get(key, 0), b.get(key, 0)) for key in keys if a.get(key) != b.get(key)
    ]


def _rows(database: sqlite3.Connection, kind: str, a: Path, b: Path, limit: int) -> Rows:
    counts = dict(
        database.execute(f"SELECT split, count(*) {_QUERIES[kind]} GROUP BY split").fetchall()
    )
    first = database.execute(
        f"SELECT id {_QUERIES[kind]} ORDER BY rowid LIMIT ?", (min(limit, sum(counts.values())),)
    )
    ids = {id for (id,) in first}
    before = _find(a, ids) if kind == "changed" else {}
    examples: list[Example] = []
    for id, row in _find(a if kind == "removed" else b, ids).items():
        fields = _other_fields(before[id], row) if before else []
        audit = "audit" in (row.split, before.get(id, row).split)
        examples.append(Example(id, row.split, row.family, None if audit else row.claim, fields))
    return Rows(
        sum(counts.values()),
        {split: counts[split] for split in SPLITS if split in counts},
        examples,
    )


def _find(folder: Path, ids: set[str]) -> dict[str, Trajectory]:
    found: dict[str, Trajectory] = {}
    rows = (row for split in SPLITS for row in read_split(folder, split) if row.id in ids)
    while len(found) < len(ids) and (row := next(rows, None)):
        found[row.id] = row
    return found


def _other_fields(a: Trajectory, b: Trajectory) -> list[str]:
    # Compared as JSON, where true is not 1 and the order of arguments counts.
    return [
        name
        for name in a.__struct_fields__
        if canonical_json(getattr(a, name)) != canonical_json(getattr(b, name))
    ]
