"""An overlay ships its ancestors' manifests, and so proves that their rows are unchanged."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import Path

from ...source.errors import CheckError
from ...source.trajectory import SPLITS
from ..record import MANIFEST, Ancestor, Manifest, decode_manifest
from ..sources import tables_digest
from ..stored import pinned_bytes

_INHERITED = ("prompt_sha256", "registry_sha256", "audit_sha256", "audit_canary")


def ancestor_path(manifest_sha256: str) -> str:
    """Where an overlay keeps the manifest that has this hash."""
    return f"lineage/{manifest_sha256}.json"


def ancestor_of(manifest: Manifest, manifest_sha256: str) -> Ancestor:
    """The entry that a release gets in the lineage of its overlays."""
    rows = {split: record.rows for split, record in manifest.splits.items()}
    return Ancestor(
        manifest_sha256=manifest_sha256,
        version=manifest.source.version,
        train=rows.get("train", 0),
        validation=rows.get("validation", 0),
    )


def read_lineage(folder: Path, manifest: Manifest) -> list[Manifest]:
    """The ancestors' manifests, oldest first."""
    ancestors: list[Manifest] = []
    for ancestor in manifest.lineage:
        path = ancestor_path(ancestor.manifest_sha256)
        record = manifest.files.get(path)
        if record is None or record.sha256 != ancestor.manifest_sha256:
            raise CheckError(f"{path}: the manifest of this ancestor is missing or changed")
        ancestors.append(decode_manifest(pinned_bytes(folder, path, record), path))
    return ancestors


def find_broken_lineage(manifest: Manifest, ancestors: Sequence[Manifest]) -> Iterator[str]:
    """Where a release misstates its ancestors or what it added, or has changed what is theirs."""
    chain = [*ancestors, manifest]
    hashes = [ancestor.manifest_sha256 for ancestor in manifest.lineage]
    parents = [release.parent for release in chain]
    lineage = list(map(ancestor_of, ancestors, hashes))
    if parents != [None, *hashes] or manifest.lineage != lineage:
        yield f"{MANIFEST}: parent and lineage do not describe the manifests under lineage/"

    pins = manifest.recipe.pins
    if pins.parent_sha256 != (manifest.parent or ""):
        yield f"{MANIFEST}: the recipe's parent_sha256 is not the release's parent"
    for parent, child in pairwise(chain):
        yield from _find_lost_inheritance(parent, child)
    added_tables = manifest.table_files(ancestors[-1] if ancestors else None)
    if pins.tables_sha256 != tables_digest(added_tables.values()):
        yield "recipe.toml: tables_sha256 is not the digest of the files added under tables/"


def _find_lost_inheritance(parent: Manifest, child: Manifest) -> Iterator[str]:
    for name in _INHERITED:
        if getattr(parent, name) != getattr(child, name):
            yield f"{MANIFEST}: {name} differs from the parent's"
    # Views are proven from the trajectories, so an overlay may have other ones than its parent.
    inherited = {
        "rows": [path for split in SPLITS for path in parent.trajectory_files(split)],
        "tables": list(parent.table_files()),
    }
    for what, paths in inherited.items():
        for path in paths:
            if child.files.get(path) != parent.files[path]:
                yield f"{path}: differs from the parent's, but an overlay keeps its parent's {what}"
