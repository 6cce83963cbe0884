"""The steps that prove a stored release. None uses the generators, the card or the report."""

from collections.abc import Sequence
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

from ...source.errors import CheckError, InputError
from ...source.terminal import note
from ...source.trajectory import SPLITS, Split
from ..executors import Runner
from ..record import MANIFEST, Manifest, decode_manifest
from ..stored import read_prompt
from ..toolsets import toolset_for
from ..views.columns import Shared
from .exclusions import find_kept_exclusions, find_unfounded_exclusions
from .gates import measure_gates
from .lineage import find_broken_lineage, read_lineage
from .pins import files_by_shard, find_changed_files, find_drifted_pins, find_wrong_configs
from .replay import ProveShard
from .shards import Shard, trajectory_path
from .statements import (
    compare_packages,
    find_unasked_rows,
    find_unfounded_statements,
    find_wrong_figures,
)
from .wholeset import check_whole_set, fail_on


class Proof(NamedTuple):
    """A release that has passed."""

    folder: Path
    manifest: Manifest
    #: The manifest as stored.
    content: bytes
    shards: list[Shard]

    @property
    def sha256(self) -> str:
        """The hash that names the release."""
        return sha256(self.content).hexdigest()


def prove(folder: Path, content: bytes, runner: Runner, *, skip_audit: bool = False) -> Proof:
    """Check the release in `folder`, whose manifest is `content`. Raises CheckError."""
    folder = folder.resolve()
    manifest = decode_manifest(content)
    splits: list[Split] = [split for split in SPLITS if not (skip_audit and split == "audit")]
    try:
        fail_on(find_changed_files(folder, manifest))
        fail_on(find_drifted_pins(folder, manifest, skip_audit))
        fail_on(find_wrong_configs(folder, manifest))
        ancestors = read_lineage(folder, manifest)
        fail_on(find_broken_lineage(manifest, ancestors))
        toolset = toolset_for(runner.registry_sha256, runner.toolset)
        fail_on(find_unfounded_statements(manifest, toolset.contract.name))
        fail_on(find_unfounded_exclusions(manifest))
        # Another version is no fault: the replay shows whether it gives the same results.
        for difference in compare_packages(manifest, toolset.packages):
            note(difference)
        shards = _replay(folder, manifest, splits, runner)
    except OSError as error:
        raise InputError(f"{error.filename or folder}: {error.strerror}") from None

    kept = _kept_shards(manifest, ancestors, shards)
    gates = measure_gates(shards, manifest.format_version, ancestors)
    records = check_whole_set(
        shards,
        manifest.recipe,
        kept,
        manifest.always_false,
        families={},
        gates=gates,
        review=manifest.review,
    )
    fail_on(find_wrong_figures(manifest, {split: records[split] for split in splits}, gates))
    added = [shard for shard in shards if shard.name not in kept]
    fail_on(find_unasked_rows(folder, manifest, added))
    if not skip_audit:
        fail_on(find_kept_exclusions(folder, manifest, shards))
    return Proof(folder, manifest, content, shards)


def _replay(folder: Path, manifest: Manifest, splits: list[Split], runner: Runner) -> list[Shard]:
    shared = Shared(read_prompt(folder), manifest.audit_canary)
    tasks = [
        ProveShard(
            folder=folder,
            split=split,
            name=name,
            files=files,
            format_version=manifest.format_version,
            configs=tuple(manifest.configs),
            shared=shared,
        )
        for (split, name), files in files_by_shard(manifest).items()
        if split in splits
    ]
    # The manifest counts rows by split, so for progress a shard's share is judged by its size.
    rows_a_byte = {split: _rows_a_byte(manifest, split) for split in splits}
    rows = [
        round(task.files[trajectory_path(task.name)].bytes * rows_a_byte[task.split])
        for task in tasks
    ]
    return runner.run("verifying", tasks, rows)


def _rows_a_byte(manifest: Manifest, split: Split) -> float:
    if split not in manifest.splits:
        raise CheckError(f"{MANIFEST}: splits.{split} is missing")
    size = sum(manifest.files[path].bytes for path in manifest.trajectory_files(split))
    # No row is as short as a byte, whatever the manifest says.
    return min(manifest.splits[split].rows, size) / (size or 1)


def _kept_shards(
    manifest: Manifest, ancestors: Sequence[Manifest], shards: Sequence[Shard]
) -> set[str]:
    """The names of the shards that the recipe did not make: the parent's, and a frozen audit."""
    kept = set(ancestors[-1].files) if ancestors else set[str]()
    if manifest.recipe.audit.frozen:
        kept.update(manifest.trajectory_files("audit"))
    return {shard.name for shard in shards if shard.path in kept}
