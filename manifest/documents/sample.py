"""The rows that the card and the report show."""

from itertools import groupby
from pathlib import Path

from ...source.trajectory import Split, Trajectory
from ..record import Manifest
from ..stored import read_files

_SAMPLE_ROWS: dict[Split, int] = {"train": 152, "validation": 48}


def sample_rows(folder: Path, manifest: Manifest) -> list[Trajectory]:
    """The first groups of train and of validation, whole."""
    sample: list[Trajectory] = []
    for split, size in _SAMPLE_ROWS.items():
        enough = len(sample) + size
        rows = read_files(folder, manifest.trajectory_files(split))
        for _, group in groupby(rows, key=lambda row: row.group):
            sample += group
            if len(sample) >= enough:
                break
    return sample
