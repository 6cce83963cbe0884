"""A release's rows by position, without holding their text in memory."""

from bisect import bisect_right
from collections.abc import Collection, Iterator
from pathlib import Path
from random import Random
from typing import NamedTuple, TypeVar

import msgspec
from msgspec import Struct

from ...source.errors import CheckError
from ...source.progress import Progress, quiet
from ...source.trajectory import SPLITS, Split, Trajectory
from ..documents.marking import pair_twins
from ..record import read_manifest
from ..stored import pinned_bytes, plain_file

_Part = TypeVar("_Part")
_LABELS = {"1": "supported", "0": "unsupported"}


class Traits(NamedTuple):
    """What a filter can ask of a row, besides its text."""

    split: str
    family: str
    label: str
    domain: str
    rendering: str


class _Origin(Struct, gc=False):
    domain: str = ""
    rendering: str = ""


class _Listing(Struct, gc=False):
    id: str
    split: str
    family: str
    label: str
    origin: _Origin


class _Text(Struct, gc=False):
    id: str
    grounding: str
    claim: str


class RowIndex:
    """The rows of some splits, numbered from 0 in the release's order. No other split is read."""

    def __init__(self, folder: Path, splits: Collection[Split], progress: Progress = quiet) -> None:
        self.folder = folder
        self.manifest = read_manifest(folder)
        self.splits: list[Split] = [split for split in SPLITS if split in splits]
        #: Each row's id and traits, by its position.
        self.ids: list[str] = []
        self.traits: list[Traits] = []
        #: Each set of traits that occurs, once, so that a million rows share a few thousand.
        self._distinct: dict[tuple[str, ...], Traits] = {}
        self._paths: list[str] = []
        self._starts: list[int] = []

        total = sum(len(self.manifest.trajectory_files(split)) for split in self.splits)
        for split in self.splits:
            for path in self.manifest.trajectory_files(split):
                self._add_file(path, split)
                progress("Reading rows", len(self._paths), total)
        self._check_size()
        self.positions = {id: position for position, id in enumerate(self.ids)}

    def __len__(self) -> int:
        return len(self.ids)

    def choices(self, trait: str) -> set[str]:
        """The values that the rows have of one trait."""
        return {getattr(traits, trait) for traits in self._distinct.values()}

    def shuffled(self, seed: int) -> list[int]:
        """Every position, in a random order that depends on the seed and the size alone."""
        # Of the generator's methods, only `random` is promised to stay the same in every Python.
        chance = Random(f"review {seed}")
        return sorted(range(len(self)), key=lambda _: chance.random())

    def containing(self, text: str) -> Iterator[int]:
        """The positions of the rows whose id, grounding or claim holds `text`, in any case."""
        wanted = text.casefold()
        for path, start in zip(self._paths, self._starts, strict=True):
            for position, row in enumerate(self._read(path, _Text), start):
                if wanted in f"{row.id}\n{row.grounding}\n{row.claim}".casefold():
                    yield position

    def with_twin(self, position: int) -> list[Trajectory]:
        """A row, and then its twin if it has one, from the very bytes that the manifest pins."""
        number = bisect_right(self._starts, position) - 1
        path = self._paths[number]
        lines = pinned_bytes(self.folder, path, self.manifest.files[path]).splitlines()
        line = position - self._starts[number]
        nearby = _decode(b"\n".join(lines[max(line - 1, 0) : line + 2]), path, Trajectory)
        for twins in pair_twins(nearby):
            twins.sort(key=lambda row: row.id != self.ids[position])
            if twins[0].id == self.ids[position]:
                return twins
        raise CheckError(f"{path}: changed since the review began; run the command again")

    def _add_file(self, path: str, split: Split) -> None:
        self._paths.append(path)
        self._starts.append(len(self))
        for row in self._read(path, _Listing):
            if row.split != split:
                raise CheckError(f"{path}: {row.id} is a row of {row.split}, not of {split}")
            label = _LABELS.get(row.label, row.label)
            traits = (split, row.family, label, row.origin.domain, row.origin.rendering)
            if traits not in self._distinct:
                self._distinct[traits] = Traits(*traits)
            self.ids.append(row.id)
            self.traits.append(self._distinct[traits])

    def _check_size(self) -> None:
        records = self.manifest.splits
        expected = sum(records[split].rows for split in self.splits if split in records)
        if len(self) != expected:
            raise CheckError(
                f"{self.folder}: has {len(self):,} rows in {' and '.join(self.splits)}, "
                f"and the manifest says {expected:,}"
            )

    def _read(self, path: str, part: type[_Part]) -> list[_Part]:
        # Hashing every file would double the wait. One is hashed when a row of it is shown.
        return _decode(plain_file(self.folder, path).read_bytes(), path, part)


def _decode(content: bytes, path: str, part: type[_Part]) -> list[_Part]:
    try:
        return msgspec.json.Decoder(part).decode_lines(content)
    except (ValueError, RecursionError, msgspec.DecodeError) as error:
        raise CheckError(f"{path}: {error}; `tooldefer verify` names the line") from None
