"""The work on one shard, which may run in any process: making it, and proving what is stored of it."""

import os
from collections import Counter
from collections.abc import Mapping, Sequence
from hashlib import sha256
from pathlib import Path
from typing import TYPE_CHECKING
from uuid import uuid4

import msgspec
from msgspec import Struct

from ...prompt.selector import Prompt
from ...source.canonical import decode_row, encode_rows
from ...source.errors import CheckError, InputError
from ...source.trajectory import Label, Route, Split, Trajectory
from ...validators.contract import Contract
from ...validators.rows import check_row
from ...validators.sets.digests import digest_rows
from ...validators.sets.shortcuts import Texts, gate_texts
from ..record import CLAIM_BIN, GROUNDING_BIN, FileRecord
from ..sources import record_of
from ..stored import pinned_bytes
from ..toolsets import LoadedToolset
from ..views.parquet import batches_of, configs_of, encode_views, rows_of, view_path
from ..views.parseback import check_views

if TYPE_CHECKING:
    from ...generators.plan import ShardPlan

_MOST_FAULTS = 10


class Shard(Struct, frozen=True):
    """A shard whose rows and views have passed, with all that the whole-set checks need of it."""

    split: Split
    #: Such as "train-00000".
    name: str
    files: dict[str, FileRecord]
    #: Rows by route, family, label, and whether a model labelled them.
    counts: list[tuple[Route, str, Label, bool, int]]
    #: Rows by each of the other counts in a SplitRecord, under its field's name.
    tallies: dict[str, dict[str, int]]
    digests: bytes
    texts: list[Texts]

    @property
    def path(self) -> str:
        return trajectory_path(self.name)

    @property
    def rows(self) -> int:
        return sum(count[-1] for count in self.counts)


class MakeShard(Struct, frozen=True):
    """Make a shard from a plan, or from given trajectory bytes, unless its receipt shows that it is done."""

    #: Holds release/ and receipts/. Its name is a digest of the recipe and the source.
    work: Path
    split: Split
    name: str
    source: "ShardPlan | bytes"
    prompt: Prompt
    canary: str

    def __call__(self, toolset: LoadedToolset) -> Shard:
        if not self.work.is_dir():
            raise InputError(
                f"a worker cannot see {self.work}: workers need the output's folder at the same path"
            )
        if isinstance(self.source, bytes):
            content, rows = self.source, _decode(self.name, self.source)
        else:
            rows = toolset.make_shard(self.source)
            content = _encode(self.name, rows, toolset.contract)
            # What is proven is what a reader will get, not the objects that the generators made.
            rows = _decode(self.name, content)
        _check_rows(self.split, self.name, rows, toolset.contract)
        batches = batches_of(rows)
        views = encode_views(batches, self.split, self.prompt, self.canary)
        check_views(self.name, views, batches, self.prompt, self.canary)
        files = {trajectory_path(self.name): content} | {
            view_path(name, self.name): views[name] for name in views
        }
        for path, stored in files.items():
            self._write(self.work / "release" / path, stored)
        records = {path: record_of(stored) for path, stored in files.items()}
        shard = summarise(self.split, self.name, records, rows, toolset.contract)
        body = msgspec.msgpack.encode(shard)
        self._write(self._receipt, self._seal(body) + body)
        return shard

    def finished(self) -> Shard | None:
        """The shard that an earlier run of the same build left, if its receipt and its bytes are whole."""
        try:
            receipt = self._receipt.read_bytes()
            if receipt[:32] != self._seal(receipt[32:]):
                return None
            shard = msgspec.msgpack.decode(receipt[32:], type=Shard)
            for path, record in shard.files.items():
                pinned_bytes(self.work / "release", path, record)
        except (OSError, CheckError):
            return None
        return shard

    @property
    def _receipt(self) -> Path:
        return self.work / "receipts" / self.name

    def _seal(self, body: bytes) -> bytes:
        return sha256(f"{self.work.name}/{self.name}/".encode() + body).digest()

    def _write(self, path: Path, content: bytes) -> None:
        # A cluster may run one task twice at once, so a file only ever appears whole.
        draft = self.work / f"draft-{uuid4().hex}"
        draft.write_bytes(content)
        path.parent.mkdir(parents=True, exist_ok=True)
        os.replace(draft, path)


class ProveShard(Struct, frozen=True):
    """Check a stored shard: its hashes, its rows and its views."""

    folder: Path
    split: Split
    name: str
    files: dict[str, FileRecord]
    prompt: Prompt
    canary: str

    def __call__(self, toolset: LoadedToolset) -> Shard:
        if not self.folder.is_dir():
            raise InputError(
                f"a worker cannot see {self.folder}: workers need the release at the same path"
            )
        path = trajectory_path(self.name)
        content = pinned_bytes(self.folder, path, self.files[path])
        rows = _decode(self.name, content)
        _check_rows(self.split, self.name, rows, toolset.contract)
        if encode_rows(rows) != content:
            raise CheckError(f"{path}: its rows are not in canonical JSON")
        views = {
            config: view_path(config, self.name)
            for config in configs_of(self.split)
            if rows_of(config, rows)
        }
        for odd in sorted(self.files.keys() ^ {path, *views.values()}):
            raise CheckError(
                f"{odd}: "
                + ("not a view of these rows" if odd in self.files else "missing from the manifest")
            )
        stored = {
            config: pinned_bytes(self.folder, view, self.files[view])
            for config, view in views.items()
        }
        check_views(self.name, stored, batches_of(rows), self.prompt, self.canary)
        return summarise(self.split, self.name, self.files, rows, toolset.contract)


def shard_name(split: Split, index: int) -> str:
    return f"{split}-{index:05}"


def trajectory_path(shard: str) -> str:
    return f"trajectories/{shard}.jsonl"


def summarise(
    split: Split,
    name: str,
    files: Mapping[str, FileRecord],
    rows: Sequence[Trajectory],
    contract: Contract,
) -> Shard:
    counts = Counter([(row.route, row.family, row.label, bool(row.origin.model)) for row in rows])
    origins = [row.origin for row in rows]
    tallies = {
        "domains": Counter([origin.domain for origin in origins]),
        "renderings": Counter([origin.rendering for origin in origins]),
        "unseen": Counter([what for origin in origins for what in origin.unseen]),
        "grounding_lengths": Counter(
            [len(row.grounding) // GROUNDING_BIN * GROUNDING_BIN for row in rows]
        ),
        "claim_lengths": Counter([len(row.claim) // CLAIM_BIN * CLAIM_BIN for row in rows]),
    }
    return Shard(
        split,
        name,
        dict(files),
        [(*key, count) for key, count in counts.items()],  # pyright: ignore[reportArgumentType]
        {
            field: {str(key): count for key, count in tally.items() if key != ""}
            for field, tally in tallies.items()
        },
        digest_rows(rows, contract),
        # Nothing is ever fitted to the audit, not even these classifiers.
        gate_texts([] if split == "audit" else rows),
    )


def _encode(name: str, rows: Sequence[Trajectory], contract: Contract) -> bytes:
    try:
        return encode_rows(rows)
    except (TypeError, ValueError, OverflowError) as error:
        raise CheckError(
            f"{trajectory_path(name)}: a family of {contract.name} made a row that is not JSON: {error}"
        ) from None


def _decode(name: str, content: bytes) -> list[Trajectory]:
    rows: list[Trajectory] = []
    try:
        for line in content.removesuffix(b"\n").split(b"\n"):
            rows.append(decode_row(line))
    except ValueError as error:
        raise CheckError(f"{trajectory_path(name)}:{len(rows) + 1}: {error}") from None
    return rows


def _check_rows(split: Split, name: str, rows: Sequence[Trajectory], contract: Contract) -> None:
    faults: list[str] = []
    for line, row in enumerate(rows, 1):
        fault = check_row(row, contract)
        if row.split != split:
            fault = f"it belongs to the {row.split} split"
        elif row.origin.model and split != "train":
            fault = "a model-labelled row may only be in the train split"
        if fault:
            shown = (
                ""
                if faults
                else f"\n    claim: {row.claim[:300]!r}\n    call: {msgspec.json.encode(row.call).decode()[:600]}"
            )
            faults.append(
                f"{trajectory_path(name)}:{line} (row {row.id[:40]}, family {row.family[:40]}): {fault}{shown}"
            )
            if len(faults) == _MOST_FAULTS:
                break
    if faults:
        raise CheckError("\n".join(faults))
