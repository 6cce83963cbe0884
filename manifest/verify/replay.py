"""Proving one stored shard, in any process: its hashes, each row and each view."""

from collections.abc import Sequence
from pathlib import Path

from msgspec import Struct

from ...source.canonical import canonical_json, decode_row, encode_rows
from ...source.errors import CheckError, InputError
from ...source.trajectory import Split, Trajectory
from ...validators.contract import Contract
from ...validators.rows import prove_row
from ..record import FileRecord
from ..stored import pinned_bytes
from ..toolsets import LoadedToolset
from ..views.columns import Shared
from ..views.configs import configs_named
from ..views.parquet import views_of
from .shards import Shard, summarise, trajectory_path

_MOST_FAULTS = 10


class UnconfirmedRows(CheckError):
    """A shard's only faults are rows that the reader does not confirm."""

    def __init__(self, message: str, ids: Sequence[str] = ()) -> None:
        super().__init__(message)
        self.ids = ids


class ProveShard(Struct, frozen=True, kw_only=True):
    """The task that checks a stored shard. It raises CheckError at a fault."""

    folder: Path
    split: Split
    name: str
    #: The manifest's records of its trajectories and views.
    files: dict[str, FileRecord]
    format_version: int
    configs: tuple[str, ...]
    shared: Shared

    def __call__(self, toolset: LoadedToolset) -> Shard:
        """Do the checks."""
        if not self.folder.is_dir():
            raise InputError(
                f"a worker cannot see {self.folder}: workers need the release at the same path"
            )
        path = trajectory_path(self.name)
        content = pinned_bytes(self.folder, path, self.files[path])
        rows = decode_shard(self.name, content)
        confirmed = check_rows(self.split, self.name, rows, toolset.contract)
        if encode_rows(rows) != content:
            raise CheckError(f"{path}: its rows are not in canonical JSON")
        self._check_views(rows)
        return summarise(self.split, self.name, self.files, rows, toolset.contract, confirmed)

    def _check_views(self, rows: Sequence[Trajectory]) -> None:
        configs = configs_named(self.configs, self.format_version)
        views = views_of(configs, self.name, rows, self.shared)
        expected = {trajectory_path(self.name), *(view.path for view in views)}
        if missing := expected - self.files.keys():
            raise CheckError(f"{min(missing)}: missing from the manifest")
        if extra := self.files.keys() - expected:
            raise CheckError(f"{min(extra)}: not a view of these rows")
        for view in views:
            view.check(pinned_bytes(self.folder, view.path, self.files[view.path]))


def decode_shard(name: str, content: bytes) -> list[Trajectory]:
    """The rows of a trajectory file. Raises CheckError, with the line, at one that is no row."""
    rows: list[Trajectory] = []
    for number, line in enumerate(content.removesuffix(b"\n").split(b"\n"), 1):
        try:
            rows.append(decode_row(line))
        except ValueError as error:
            raise CheckError(f"{trajectory_path(name)}:{number}: {error}") from None
    return rows


def check_rows(
    split: Split, name: str, rows: Sequence[Trajectory], contract: Contract, *, new: bool = False
) -> int:
    """How many rows are confirmed. `new` rows were generated just now.

    Raises CheckError, which names a shard's first few faulty rows and shows the very first.
    """
    faults: list[str] = []
    unconfirmed: list[str] = []
    confirmed = 0
    for line, row in enumerate(rows, 1):
        proof = prove_row(row, contract, new=new)
        confirmed += proof.confirmed
        fault = _misplaced(row, split) or proof.fault
        if not fault:
            continue
        place = f"{trajectory_path(name)}:{line} (row {row.id[:40]}, family {row.family[:40]})"
        if not faults:
            fault += f"\n    claim: {row.claim[:300]!r}\n    call: {canonical_json(row.call)[:600]}"
        if proof.by_reader:
            unconfirmed.append(row.id)
        faults.append(f"{place}: {fault}")
        if len(faults) == _MOST_FAULTS:
            break
    if faults:
        message = "\n".join(faults)
        if len(unconfirmed) == len(faults):
            raise UnconfirmedRows(message, unconfirmed)
        raise CheckError(message)
    return confirmed


def _misplaced(row: Trajectory, split: Split) -> str | None:
    if row.split != split:
        return f"it belongs to the {row.split} split"
    if row.origin.is_labelled and split != "train":
        return "a labelled row may only be in the train split"
    return None
