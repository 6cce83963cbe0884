"""A stored release's files against its manifest, before any row is read."""

import re
import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import cast

import msgspec
import yaml

from ...source.errors import CheckError
from ...source.trajectory import SPLITS, Split
from ..record import MANIFEST, FileRecord, Manifest, Recipe
from ..sources import REGISTRY, source_digest
from ..stored import joined_sha256, list_files, pinned_bytes
from ..views.configs import configs_of, stored_splits
from .shards import trajectory_path

_REQUIRED = ("README.md", "recipe.toml", "report.html", REGISTRY)
# `datasets` would obey these over the card.
_OVERRIDES = (".huggingface.yaml", "dataset_infos.json")
_SHARD_FILE = re.compile(
    r"(?:trajectories|data/\w+)/"
    r"(?P<shard>(?P<split>train|validation|audit)-[0-9]{5})\.(?:jsonl|parquet)"
)
# What git, the Hub client and Python leave in a folder. No reader of the release looks at it.
_LEFT_BEHIND = re.compile(r"(?:^|/)(?:\.git|\.cache/|__pycache__/)")


def files_by_shard(manifest: Manifest) -> dict[tuple[Split, str], dict[str, FileRecord]]:
    """The records of each shard's files, by the shard's split and name, in the order of rows."""
    shards: dict[tuple[Split, str], dict[str, FileRecord]] = {}
    for path, record in manifest.files.items():
        if match := _SHARD_FILE.fullmatch(path):
            key = cast(Split, match["split"]), match["shard"]
            shards.setdefault(key, {})[path] = record
    order = sorted(shards, key=lambda key: (SPLITS.index(key[0]), key[1]))
    return {key: shards[key] for key in order}


def find_changed_files(folder: Path, manifest: Manifest) -> Iterator[str]:
    """Files that are extra, missing or changed. A shard's are hashed later, as they are read."""
    present = {path for path in list_files(folder) if not _LEFT_BEHIND.search(path)}
    for path in sorted(present - manifest.files.keys() - {MANIFEST}):
        yield f"{path}: an extra file, which the manifest does not list"

    trajectories = [trajectory_path(name) for _, name in files_by_shard(manifest)]
    needed = {*_REQUIRED, manifest.prompt_file, *trajectories}
    for path in sorted(needed - manifest.files.keys()):
        yield f"{path}: missing from the manifest"

    for path, record in manifest.files.items():
        of_shard = _SHARD_FILE.fullmatch(path)
        if not of_shard and (path.startswith(("data/", "trajectories/")) or path in _OVERRIDES):
            yield f"{path}: would change what readers load, but belongs to no shard"
        elif not of_shard or path not in present:
            try:
                pinned_bytes(folder, path, record)
            except CheckError as error:
                yield str(error)


def find_drifted_pins(folder: Path, manifest: Manifest, skip_audit: bool) -> Iterator[str]:
    """Hashes in the manifest or its recipe that are not those of the release's files."""
    files = manifest.files
    found = {"prompt": files[manifest.prompt_file].sha256, "registry": files[REGISTRY].sha256}
    if not skip_audit:
        found["audit"] = joined_sha256(folder, manifest.trajectory_files("audit"), files)
    for name, digest in found.items():
        pin = f"{name}_sha256"
        if getattr(manifest, pin) != digest or getattr(manifest.recipe.pins, pin) != digest:
            yield f"{MANIFEST}: {pin} has drifted: the {name} in the release has the hash {digest}"
    if source_digest(files) != manifest.source.digest:
        yield f"{MANIFEST}: source.digest is not the digest of the files under source/"
    try:
        recipe = tomllib.loads((folder / "recipe.toml").read_text("utf-8"))
        if msgspec.convert(recipe, Recipe) != manifest.recipe:
            yield "recipe.toml: differs from the manifest's recipe"
    except (ValueError, RecursionError, msgspec.ValidationError) as error:
        yield f"recipe.toml: {error}"


def find_wrong_configs(folder: Path, manifest: Manifest) -> Iterator[str]:
    """Where the manifest's configs disagree with its files, its recipe or its card."""
    configs = configs_of(manifest)
    if stored_splits(configs, manifest.files) != manifest.configs or not configs:
        yield f"{MANIFEST}: configs does not describe the files under data/"
    if manifest.recipe.configs and manifest.recipe.configs != tuple(manifest.configs):
        yield "recipe.toml: asks for other configs than the release has"
    data_files = {
        config.name: [
            {"split": split, "path": config.pattern(split)}
            for split in manifest.configs[config.name]
        ]
        for config in configs
    }
    if _data_files_on_card(folder) != data_files:
        yield "README.md: its configs do not point each split at that split's files"


def _data_files_on_card(folder: Path) -> object:
    try:
        card = (folder / "README.md").read_text("utf-8")
        _, header, _ = re.split(r"^---\n", card, maxsplit=2, flags=re.MULTILINE)
        configs = yaml.safe_load(header)["configs"]
        return {config["config_name"]: config["data_files"] for config in configs}
    except (ValueError, LookupError, TypeError, RecursionError, yaml.YAMLError):
        return None
