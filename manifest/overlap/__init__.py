"""Contamination: the rows of a release that repeat a team's own cases."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from msgspec import Struct

from ...source.trajectory import Split
from ...validators.sets.overlap import CaseIndex, How
from ..record import read_manifest
from ..stored import read_files
from .cases import read_cases


class Overlap(Struct, frozen=True):
    """A row that repeats a case. `str` gives it as one line."""

    id: str
    split: Split
    family: str
    how: How
    #: The case's file and line.
    case: str

    def __str__(self) -> str:
        return f"{self.split} row {self.id} ({self.family}): {self.how}: {self.case}"


def find_overlap(folder: Path, cases: Iterable[str], *, audit: bool = False) -> Iterator[Overlap]:
    """The train and validation rows that repeat or nearly repeat a case; with `audit`, those too.

    Each of `cases` is a JSONL, JSON, CSV or parquet file, or another release.
    """
    # A wrong folder should be named before the cases have taken their time.
    read_manifest(folder)
    index = CaseIndex(read_cases(map(str, cases)).cases)
    splits: list[Split] = ["train", "validation", "audit"] if audit else ["train", "validation"]
    return overlap_with(index, folder, splits)


def overlap_with(index: CaseIndex, folder: Path, splits: Sequence[Split]) -> Iterator[Overlap]:
    """The rows of these splits that repeat an indexed case, read a shard at a time."""
    manifest = read_manifest(folder)
    for split in splits:
        for path in manifest.trajectory_files(split):
            for row, case, how in index.find(list(read_files(folder, [path]))):
                yield Overlap(id=row.id, split=split, family=row.family, how=how, case=case)
