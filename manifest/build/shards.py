"""Which shards a release has, where each comes from, and making them all."""

from collections.abc import Sequence
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple
from uuid import UUID

from ...source.trajectory import SPLITS, Split
from ..executors import Runner
from ..planning.rows import plan_rows
from ..planning.tables import Notify, ground_in_tables
from ..record import FORMAT_VERSION
from ..sources import installed_source
from ..stored import pinned_bytes
from ..verify.shards import Shard, shard_name
from ..verify.wholeset import generated_counts
from ..views.columns import Shared
from .inputs import Inputs
from .staging import keep_only, write_files
from .task import MakeShard, Source, StoredRows


class BuildPlan(NamedTuple):
    """The shards of a release, before any is made."""

    #: Each shard to make, by its split and name.
    sources: dict[tuple[Split, str], Source]
    #: The parent's shards that are copied with their views.
    copied: list[Shard]
    canary: str


def plan_shards(inputs: Inputs, notify: Notify) -> BuildPlan:
    """Plan each split: the parent's shards, the generated ones, and then the given rows."""
    recipe, toolset, parent = inputs.recipe, inputs.toolset, inputs.parent
    inherited = parent.shards if parent else []
    frozen = [inputs.frozen_audit] if inputs.frozen_audit else []
    given = {"train": inputs.labelled, "validation": [], "audit": frozen}

    sources: dict[tuple[Split, str], Source] = {}
    for split in SPLITS:
        kept = [shard for shard in inherited if shard.split == split]
        plans = plan_rows(recipe, toolset.catalog(), split, generated_counts(kept), len(kept))
        plans = ground_in_tables(plans, inputs.tables, recipe, toolset, notify)
        for index, source in enumerate([*plans, *given[split]], len(kept)):
            sources[split, shard_name(split, index)] = source

    if not parent:
        audit = [source for (split, _), source in sources.items() if split == "audit"]
        return BuildPlan(sources, [], _new_canary(inputs, audit))
    before = parent.manifest
    if before.format_version == FORMAT_VERSION and before.configs.keys() == set(inputs.configs):
        return BuildPlan(sources, inherited, before.audit_canary)
    # A config's files must all be alike, so the parent's rows get this release's views.
    for shard in inherited:
        stored = StoredRows(parent.folder, shard.files[shard.path], shard.rows)
        sources[shard.split, shard.name] = stored
    return BuildPlan(sources, [], before.audit_canary)


def make_shards(work: Path, plan: BuildPlan, inputs: Inputs, runner: Runner) -> list[Shard]:
    """Leave every shard's files, and nothing else, in `work`/release. Returns them in order."""
    shared = Shared(inputs.prompt, plan.canary)
    tasks = [
        MakeShard(
            work=work,
            split=split,
            name=name,
            source=source,
            configs=inputs.configs,
            shared=shared,
            unwanted=inputs.exclusions.unwanted,
        )
        for (split, name), source in plan.sources.items()
    ]
    made = _run_unfinished(tasks, runner)

    folder = work / "release"
    keep_only(folder, [path for shard in made for path in shard.files])
    if inputs.parent:
        copies = {path: record for shard in plan.copied for path, record in shard.files.items()}
        for path, record in copies.items():
            write_files(folder, {path: pinned_bytes(inputs.parent.folder, path, record)})
    return sorted([*plan.copied, *made], key=lambda shard: (SPLITS.index(shard.split), shard.name))


def _run_unfinished(tasks: Sequence[MakeShard], runner: Runner) -> list[Shard]:
    done = {task.name: shard for task in tasks if (shard := task.finished())}
    if done:
        runner.progress(f"resuming: {len(done)} of {len(tasks)} shards are done", 0, 0)
    rows_done = sum(shard.rows for shard in done.values())
    todo = [task for task in tasks if task.name not in done]
    made = runner.run("generating and checking", todo, [task.rows for task in todo], rows_done)
    return [*done.values(), *made]


def _new_canary(inputs: Inputs, audit: Sequence[Source]) -> str:
    """A string that is the same for the same audit, and occurs nowhere else."""
    identity = inputs.frozen_audit or f"{installed_source(inputs.toolset).digest}{audit}".encode()
    return f"tooldefer-audit-canary-{UUID(bytes=sha256(b'canary' + identity).digest()[:16])}"
