"""`verify --rebuild`: the recipe and the installed generators give the stored trajectories."""

from collections.abc import Sequence

from msgspec import Struct

from ...generators.plan import ShardPlan
from ...source.canonical import encode_rows
from ...source.errors import CheckError, InputError
from ...source.trajectory import SPLITS, Split
from ..executors import Runner
from ..planning.refill import Unwanted, make_without
from ..planning.rows import plan_rows, rows_asked
from ..planning.tables import ground_in_tables, shipped_tables, stored_tables
from ..recipe import checked, frozen_audit
from ..record import FileRecord, Manifest, SourceRecord
from ..sources import installed_source, record_of
from ..toolsets import LoadedToolset, toolset_for
from .exclusions import shipped_avoided
from .lineage import read_lineage
from .proof import Proof
from .shards import Shard, shard_name, trajectory_path
from .wholeset import fail_on, generated_counts


class _Regenerate(Struct, frozen=True):
    plan: ShardPlan
    unwanted: Unwanted

    def __call__(self, toolset: LoadedToolset) -> FileRecord:
        return record_of(encode_rows(make_without(toolset, self.plan, self.unwanted).rows))


def check_rebuild(proof: Proof, runner: Runner) -> None:
    """Generate again the rows that a release added, and those of each ancestor of the same source.

    Raises CheckError unless they are the stored ones, byte for byte.
    """
    toolset = toolset_for(runner.registry_sha256, runner.toolset)
    installed = installed_source(toolset)
    _check_same_source(proof.manifest.source, installed)

    chain = [*read_lineage(proof.folder, proof.manifest), proof.manifest]
    plans: list[ShardPlan] = []
    stored: set[str] = set()
    for parent, release in zip([None, *chain], chain, strict=False):
        if release.source.digest == installed.digest:
            its_plans, its_shards = _plan_again(proof, release, parent, toolset)
            plans += its_plans
            stored.update(shard.path for shard in its_shards)

    review = proof.manifest.review
    unwanted = Unwanted(
        rejected=frozenset(review.left_out if review else ()),
        avoided=shipped_avoided(proof.folder, proof.manifest).union(proof.manifest.redrawn),
    )
    tasks = [_Regenerate(plan, unwanted) for plan in plans]
    records = runner.run("rebuilding", tasks, [plan.rows for plan in plans])
    paths = [trajectory_path(shard_name(plan.split, plan.index)) for plan in plans]
    rebuilt = dict(zip(paths, records, strict=True))
    fail_on(
        f"{path}: differs from what the recipe generates"
        for path in sorted(stored | rebuilt.keys())
        if rebuilt.get(path) != proof.manifest.files.get(path)
    )


def _check_same_source(theirs: SourceRecord, ours: SourceRecord) -> None:
    if ours.digest != theirs.digest:
        raise CheckError(
            f"cannot rebuild: the release was made by tooldefer {theirs.version!a} with source "
            f"digest {theirs.digest}, and the installed {ours.version} has {ours.digest}. Install "
            "that version, whose files are under the release's source/, with the same toolset. "
            "Everything but the rebuild has passed"
        )


def _plan_again(
    proof: Proof, release: Manifest, parent: Manifest | None, toolset: LoadedToolset
) -> tuple[list[ShardPlan], list[Shard]]:
    """The plans that one release of the chain followed, and the shards that it generated."""
    try:
        recipe = checked(release.recipe)
    except InputError as error:
        raise CheckError(f"recipe.toml: {error}") from None
    tables = stored_tables(shipped_tables(proof.folder, release, parent))
    plans: list[ShardPlan] = []
    generated: list[Shard] = []
    for split in SPLITS:
        shards = _shards_of(release, split, proof.shards)
        if split == "audit" and (parent or not shards):
            continue
        if split == "audit" and recipe.audit.frozen:
            _check_frozen_audit(release, toolset.contract.name)
            continue
        kept = _shards_of(parent, split, shards) if parent else []
        added = [shard for shard in shards[len(kept) :] if generated_counts([shard])]
        if generated_counts(added).total() != rows_asked(recipe, split):
            raise CheckError(
                f"recipe.toml: asks for another number of {split} rows than the release has"
            )
        generated += added
        planned = plan_rows(recipe, toolset.catalog(), split, generated_counts(kept), len(kept))
        plans += ground_in_tables(planned, tables, recipe, toolset)
    return plans, generated


def _shards_of(release: Manifest, split: Split, shards: Sequence[Shard]) -> list[Shard]:
    return [shard for shard in shards if shard.split == split and shard.path in release.files]


def _check_frozen_audit(release: Manifest, toolset: str) -> None:
    if record_of(frozen_audit(toolset)).sha256 != release.audit_sha256:
        raise CheckError(f"the audit is not the frozen one of the installed toolset {toolset}")
