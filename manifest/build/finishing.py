"""From finished shards to a whole release: the whole-set checks, the manifest and the documents."""

from collections.abc import Sequence
from pathlib import Path

import pyarrow
from msgspec.structs import replace

from ...generators.pairing import twins_of
from ...source.errors import InputError
from ...source.trajectory import Route
from ...validators.sets.balance import Twins
from ..documents.card import render_card
from ..documents.mix import MIX, render_mix
from ..documents.report import render_report
from ..documents.sample import sample_rows
from ..recipe import encode_recipe
from ..record import FORMAT_VERSION, MANIFEST, Ancestor, Manifest, encode_manifest
from ..review.record import is_complete
from ..sources import LEGAL, installed_source, legal_text, record_of, source_files
from ..stored import joined_sha256, pinned_bytes
from ..verify.gates import measure_gates
from ..verify.lineage import ancestor_of, ancestor_path, read_lineage
from ..verify.proof import Proof
from ..verify.shards import Shard, shard_name
from ..verify.wholeset import CHECKS, check_whole_set
from ..views.configs import configs_named, stored_splits
from .inputs import Inputs, check_pins
from .leaving import account_for
from .repeats import showing_repeats
from .staging import write_files


def check_and_describe(
    folder: Path, inputs: Inputs, shards: Sequence[Shard], canary: str
) -> Manifest:
    """Check the shards as a whole. Returns their manifest, which pins no document yet."""
    files = {path: record for shard in shards for path, record in shard.files.items()}
    audit = [shard.path for shard in shards if shard.split == "audit"]
    pins = replace(inputs.recipe.pins, audit_sha256=joined_sha256(folder, audit, files))
    check_pins(inputs.recipe.pins, pins)
    recipe = replace(inputs.recipe, pins=pins)

    configs = stored_splits(configs_named(inputs.configs, FORMAT_VERSION), files)
    empty = [name for name, splits in configs.items() if not splits]
    if empty:
        raise InputError(f"configs: no row of this release belongs in {empty[0]}; leave it out")

    families = inputs.toolset.catalog().families
    routes: dict[str, Route] = {family.name: family.route for family in families}
    always_false = _always_false(inputs)
    kept = _kept_shards(inputs)
    account = account_for(inputs.exclusions, shards, inputs.dropped, inputs.parent)
    gates = measure_gates(shards, FORMAT_VERSION, _ancestors(inputs.parent))
    with showing_repeats(folder):
        splits = check_whole_set(
            shards,
            recipe,
            kept,
            always_false,
            families=routes,
            gates=gates,
            review=account.review,
            twins=_twins(inputs),
        )

    manifest = Manifest(
        toolset=recipe.toolset,
        prompt_sha256=pins.prompt_sha256,
        registry_sha256=pins.registry_sha256,
        audit_sha256=pins.audit_sha256,
        audit_canary=canary,
        prompt_file=f"prompt/{recipe.prompt}.toml",
        splits=splits,
        configs=configs,
        recipe=recipe,
        source=installed_source(inputs.toolset),
        pyarrow_version=pyarrow.__version__,
        packages=dict(inputs.toolset.packages),
        parent=pins.parent_sha256 or None,
        lineage=_lineage(inputs.parent),
        checks=CHECKS,
        gates=gates,
        always_false=always_false,
        review=account.review,
        avoid=account.avoid,
        redrawn=account.redrawn,
        files=files,
    )
    manifest = replace(manifest, human_review_complete=is_complete(manifest))
    return _write_and_pin(folder, manifest, account.files)


def write_the_rest(folder: Path, inputs: Inputs, manifest: Manifest) -> Manifest:
    """Write all that is not a shard, and last the manifest, which is returned."""
    made_from = {
        "recipe.toml": encode_recipe(manifest.recipe),
        manifest.prompt_file: inputs.prompt.content,
        **source_files(inputs.toolset),
        **inputs.inherited_tables,
        **inputs.tables.files,
        **_ancestors_manifests(inputs.parent),
    }
    manifest = _write_and_pin(folder, manifest, made_from)

    sample = sample_rows(folder, manifest)
    documents = {
        "README.md": render_card(folder, manifest, inputs.prompt, sample).encode(),
        "report.html": render_report(manifest, sample).encode(),
        MIX: render_mix(manifest).encode(),
    }
    # At the top of a release these would speak for its data. They are under source/ in any case.
    if manifest.license.lower() == "apache-2.0":
        documents |= {name: legal_text(name) for name in LEGAL}
    manifest = _write_and_pin(folder, manifest, documents)
    write_files(folder, {MANIFEST: encode_manifest(manifest)})
    return manifest


def _write_and_pin(folder: Path, manifest: Manifest, contents: dict[str, bytes]) -> Manifest:
    write_files(folder, contents)
    files = manifest.files | {path: record_of(content) for path, content in contents.items()}
    return replace(manifest, files=dict(sorted(files.items())))


def _kept_shards(inputs: Inputs) -> set[str]:
    """The names of the shards that the recipe's weights do not bind."""
    if inputs.parent:
        return {shard.name for shard in inputs.parent.shards}
    return {shard_name("audit", 0)} if inputs.frozen_audit else set()


def _twins(inputs: Inputs) -> list[Twins]:
    catalog = inputs.toolset.catalog()
    tools = [family.name for family in catalog.families if family.route == "tool"]
    return [(tool, reason) for tool in tools for reason in twins_of(catalog, tool)]


def _always_false(inputs: Inputs) -> list[str]:
    names = {family.name for family in inputs.toolset.catalog().families if family.always_false}
    if inputs.parent:
        names.update(inputs.parent.manifest.always_false)
    return sorted(names)


def _ancestors(parent: Proof | None) -> list[Manifest]:
    return [*read_lineage(parent.folder, parent.manifest), parent.manifest] if parent else []


def _lineage(parent: Proof | None) -> list[Ancestor]:
    if not parent:
        return []
    return [*parent.manifest.lineage, ancestor_of(parent.manifest, parent.sha256)]


def _ancestors_manifests(parent: Proof | None) -> dict[str, bytes]:
    if not parent:
        return {}
    manifests = {ancestor_path(parent.sha256): parent.content}
    for ancestor in parent.manifest.lineage:
        path = ancestor_path(ancestor.manifest_sha256)
        manifests[path] = pinned_bytes(parent.folder, path, parent.manifest.files[path])
    return manifests
