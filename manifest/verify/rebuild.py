"""`verify --rebuild`: the recipe and the installed generators give the stored trajectories, byte for byte."""

from msgspec import Struct

from ...generators.plan import ShardPlan
from ...source.canonical import encode_rows
from ...source.errors import CheckError, InputError
from ...source.trajectory import SPLITS
from ..executors import Runner
from ..planning.rows import plan_rows
from ..planning.tables import ground_in_tables, shipped_tables, stored_tables
from ..recipe import checked, frozen_audit
from ..record import FileRecord
from ..sources import installed_source, record_of
from ..toolsets import LoadedToolset, toolset_for
from . import Proof
from .lineage import read_lineage
from .shards import shard_name, trajectory_path
from .wholeset import fail_on, generated_counts


class _Regenerate(Struct, frozen=True):
    plan: ShardPlan

    def __call__(self, toolset: LoadedToolset) -> FileRecord:
        return record_of(encode_rows(toolset.make_shard(self.plan)))


def check_rebuild(proof: Proof, runner: Runner) -> None:
    """Rebuilds the rows that this release added, and those of each ancestor that has the same source digest."""
    manifest = proof.manifest
    toolset = toolset_for(runner.registry_sha256, runner.toolset)
    ours, theirs = installed_source(toolset), manifest.source
    if ours.digest != theirs.digest:
        raise CheckError(
            f"cannot rebuild: the release was made by tooldefer {theirs.version!a} with source digest {theirs.digest}, "
            f"and the installed {ours.version} has {ours.digest}. Install that version, whose files are under the "
            "release's source/, with the same toolset. Everything but the rebuild has passed"
        )
    chain = [*read_lineage(proof.folder, manifest), manifest]
    plans: list[ShardPlan] = []
    stored: set[str] = set()
    for parent, release in zip([None, *chain], chain, strict=False):
        if release.source.digest != ours.digest:
            continue
        try:
            recipe = checked(release.recipe)
        except InputError as error:
            raise CheckError(f"recipe.toml: {error}") from None
        tables = stored_tables(shipped_tables(proof.folder, release, parent))
        for split in SPLITS:
            shards = [
                shard
                for shard in proof.shards
                if shard.split == split and shard.path in release.files
            ]
            if split == "audit" and (parent or not shards):
                continue
            if split == "audit" and recipe.audit.frozen:
                if record_of(frozen_audit(toolset.contract.name)).sha256 != release.audit_sha256:
                    raise CheckError(
                        f"the audit is not the frozen one of the installed toolset {toolset.contract.name}"
                    )
                continue
            kept = [shard for shard in shards if parent and shard.path in parent.files]
            added = [shard for shard in shards[len(kept) :] if generated_counts([shard])]
            if generated_counts(added).total() != (
                recipe.audit.rows if split == "audit" else getattr(recipe, split)
            ):
                raise CheckError(
                    f"recipe.toml: asks for another number of {split} rows than the release has"
                )
            stored.update(shard.path for shard in added)
            planned = plan_rows(recipe, toolset.catalog(), split, generated_counts(kept), len(kept))
            plans += ground_in_tables(planned, tables, recipe, toolset)
    records = runner.run(
        "rebuilding", [_Regenerate(plan) for plan in plans], [plan.rows for plan in plans]
    )
    rebuilt = {
        trajectory_path(shard_name(plan.split, plan.index)): record
        for plan, record in zip(plans, records, strict=True)
    }
    fail_on(
        f"{path}: differs from what the recipe generates"
        for path in sorted(stored | rebuilt.keys())
        if rebuilt.get(path) != manifest.files.get(path)
    )
