"""What moved between two releases: pins, recipe, counts by family, rows and files."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import msgspec

from ..record import Manifest, manifest_sha256, read_manifest
from .outcome import Change, Diff, Moved, Relation
from .rows import index_rows


def diff_releases(a: Path, b: Path, limit: int = 5) -> Diff:
    """Compare two folders as they stand, unverified, with up to `limit` examples of each change."""
    old, new = read_manifest(a), read_manifest(b)
    digests = Moved(manifest_sha256(a), manifest_sha256(b))
    files = _differing(old.files, new.files)
    with index_rows(a, b) as index:
        added = index.moved_rows("added", limit)
        changed = index.moved_rows("changed", limit)
        return Diff(
            relation=_relation(old, new, digests),
            manifest_sha256=digests,
            pins=_paired(_pins(old), _pins(new)),
            recipe=_differing(_settings(old), _settings(new)),
            families=index.moved_families(),
            added=added,
            removed=index.moved_rows("removed", limit),
            changed=changed,
            unchanged=index.rows_in_b() - added.count - changed.count,
            files={path: _change(files[path]) for path in sorted(files)},
        )


def _relation(old: Manifest, new: Manifest, digests: Moved) -> Relation:
    if digests.a == digests.b:
        return "same"
    if any(ancestor.manifest_sha256 == digests.a for ancestor in new.lineage):
        return "descendant"
    if any(ancestor.manifest_sha256 == digests.b for ancestor in old.lineage):
        return "ancestor"
    return "unrelated"


def _paired(a: Mapping[str, object], b: Mapping[str, object]) -> dict[str, Moved]:
    return {name: Moved(a.get(name), b.get(name)) for name in {**a, **b}}


def _differing(a: Mapping[str, object], b: Mapping[str, object]) -> dict[str, Moved]:
    return {name: moved for name, moved in _paired(a, b).items() if moved.a != moved.b}


def _change(file: Moved) -> Change:
    if file.a is None:
        return "added"
    return "removed" if file.b is None else "changed"


def _pins(manifest: Manifest) -> dict[str, str]:
    return {
        "prompt": manifest.prompt_sha256,
        "registry": manifest.registry_sha256,
        "audit": manifest.audit_sha256,
        "source": manifest.source.digest,
        "tooldefer": manifest.source.version,
        "pyarrow": manifest.pyarrow_version,
        **{f"package {name}": version for name, version in manifest.packages.items()},
    }


def _settings(manifest: Manifest) -> dict[str, object]:
    """The recipe's values by their dotted keys, without the pins, which repeat the manifest's."""
    table = msgspec.to_builtins(manifest.recipe)
    # A recipe of format 1 does not name its configs.
    return dict(_leaves(table | {"pins": {}, "configs": list(manifest.configs)}))


def _leaves(table: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, object]]:
    for key, value in table.items():
        if isinstance(value, dict):
            yield from _leaves(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value
