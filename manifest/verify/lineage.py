"""An overlay ships its ancestors' manifests, so that it proves by itself that their rows are unchanged."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from ...source.errors import CheckError
from ..record import MANIFEST, Ancestor, FileRecord, Manifest, decode_manifest
from ..stored import pinned_bytes

_INHERITED = ("prompt_sha256", "registry_sha256", "audit_sha256", "audit_canary")


def ancestor_path(manifest_sha256: str) -> str:
    return f"lineage/{manifest_sha256}.json"


def ancestor_of(manifest: Manifest, manifest_sha256: str) -> Ancestor:
    train, validation = (
        manifest.splits[split].rows if split in manifest.splits else 0
        for split in ("train", "validation")
    )
    return Ancestor(manifest_sha256, manifest.source.version, train, validation)


def shard_files(manifest: Manifest) -> dict[str, FileRecord]:
    return {
        path: record
        for path, record in manifest.files.items()
        if path.startswith(("trajectories/", "data/"))
    }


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
    chain = [*ancestors, manifest]
    hashes = [ancestor.manifest_sha256 for ancestor in manifest.lineage]
    if [link.parent for link in chain] != [None, *hashes] or manifest.lineage != list(
        map(ancestor_of, ancestors, hashes)
    ):
        yield f"{MANIFEST}: parent and lineage do not describe the manifests under lineage/"
    if manifest.recipe.pins.parent_sha256 != (manifest.parent or ""):
        yield f"{MANIFEST}: the recipe's parent_sha256 is not the release's parent"
    for parent, child in zip(ancestors, chain[1:], strict=True):
        for name in _INHERITED:
            if getattr(parent, name) != getattr(child, name):
                yield f"{MANIFEST}: {name} differs from the parent's"
        for path, record in shard_files(parent).items():
            if child.files.get(path) != record:
                yield f"{path}: differs from the parent's, but an overlay keeps its parent's rows"
        for path, record in parent.table_files().items():
            if child.files.get(path) != record:
                yield f"{path}: differs from the parent's, but an overlay keeps its parent's tables"
