"""Proving a stored release. Nothing here uses the generators, the card or the report, so it outlives their versions."""

import re
import tomllib
from collections.abc import Iterator
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple, cast

import msgspec
import yaml

from ...source.errors import CheckError, InputError
from ...source.trajectory import SPLITS, Split
from ..executors import Progress, Runner, quiet
from ..record import MANIFEST, FileRecord, Manifest, Recipe, decode_manifest, manifest_bytes
from ..sources import REGISTRY, source_digest, tables_digest
from ..stored import joined_sha256, list_files, pinned_bytes, read_prompt
from ..views.parquet import view_pattern
from .lineage import find_broken_lineage, read_lineage
from .shards import ProveShard, Shard, trajectory_path
from .wholeset import check_whole_set, config_splits, fail_on, generated_counts

_REQUIRED = ("README.md", "LICENSE", "NOTICE", "recipe.toml", "report.html", REGISTRY)
# `datasets` would obey these over the card.
_OVERRIDES = (".huggingface.yaml", "dataset_infos.json")
_SHARD_FILE = re.compile(
    r"(?:trajectories|data/\w+)/((train|validation|audit)-[0-9]{5})\.(?:jsonl|parquet)"
)


class Proof(NamedTuple):
    """A release that has passed."""

    folder: Path
    manifest: Manifest
    #: The manifest as stored.
    content: bytes
    shards: list[Shard]


def verify_release(
    folder: Path,
    *,
    toolset: str | None = None,
    skip_audit: bool = False,
    expect: str | None = None,
    rebuild: bool = False,
    workers: int | None = 1,
    scheduler: str | None = None,
    progress: Progress = quiet,
) -> Manifest:
    """Check every hash, pin, row and view, and the whole set. Raises CheckError, with one problem a line.

    With `skip_audit` no audit file is opened, so nothing about the audit is proven. `expect` is the SHA-256 that the
    manifest must have. `rebuild` also generates the rows again. `workers=None` chooses a number by the release's size.
    """
    content = manifest_bytes(folder)
    if expect is not None:
        if not re.fullmatch(r"[0-9a-fA-F]{64}", expect := expect.strip()):
            raise InputError("--expect takes the SHA-256 of manifest.json: 64 hexadecimal digits")
        if (found := sha256(content).hexdigest()) != expect.lower():
            raise CheckError(
                f"{MANIFEST}: its SHA-256 is {found}, not the expected {expect.lower()}"
            )
    manifest = decode_manifest(content, str(folder / MANIFEST))
    runner = Runner(manifest.registry_sha256, toolset, workers, scheduler, progress)
    proof = prove(folder, content, runner, skip_audit=skip_audit)
    if rebuild:
        from .rebuild import check_rebuild

        check_rebuild(proof, runner)
    return manifest


def prove(folder: Path, content: bytes, runner: Runner, *, skip_audit: bool = False) -> Proof:
    folder, manifest = folder.resolve(), decode_manifest(content)
    splits: list[Split] = [split for split in SPLITS if not (skip_audit and split == "audit")]
    stored = _by_shard(manifest)
    try:
        fail_on(_find_changed_files(folder, manifest))
        fail_on(_find_drifted_pins(folder, manifest, skip_audit))
        ancestors = read_lineage(folder, manifest)
        fail_on(find_broken_lineage(manifest, ancestors))
        added_tables = manifest.table_files(ancestors[-1] if ancestors else None)
        if manifest.recipe.pins.tables_sha256 != tables_digest(added_tables.values()):
            raise CheckError(
                "recipe.toml: tables_sha256 is not the digest of the files that were added under tables/"
            )
        prompt = read_prompt(folder)
        tasks = [
            ProveShard(folder, split, name, files, prompt, manifest.audit_canary)
            for (split, name), files in stored.items()
            if split in splits
        ]
        sizes = {
            split: sum(manifest.files[path].bytes for path in manifest.trajectory_files(split))
            for split in splits
        }
        rows = [
            task.files[trajectory_path(task.name)].bytes
            * _claimed_rows(manifest, task.split)
            // (sizes[task.split] or 1)
            for task in tasks
        ]
        shards = runner.run("verifying", tasks, rows)
    except OSError as error:
        raise InputError(f"{error.filename or folder}: {error.strerror}") from None

    inherited = ancestors[-1].files if ancestors else {}
    frozen = manifest.recipe.audit.frozen
    kept = {
        shard.name
        for shard in shards
        if shard.path in inherited or (frozen and shard.split == "audit")
    }
    records, gates = check_whole_set(shards, manifest.recipe, kept, manifest.always_false, {})
    problems = [
        f"{MANIFEST}: splits.{split} does not describe the rows"
        for split in splits
        if manifest.splits.get(split) != records[split]
    ]
    stated = {gate.name: gate for gate in manifest.gates}
    problems += [
        f"{MANIFEST}: the gate {gate.name} measures {gate.accuracy}"
        for gate in gates
        if stated.get(gate.name) != gate
    ]
    for split, size in (
        ("train", manifest.recipe.train),
        ("validation", manifest.recipe.validation),
    ):
        added = generated_counts(
            shard for shard in shards if shard.split == split and shard.name not in kept
        ).total()
        if added != size:
            problems.append(
                f"recipe.toml: asks for {size:,} {split} rows, but {added:,} were generated"
            )
    labelled = [
        shard.path
        for shard in shards
        if shard.name not in kept and any(count[3] for count in shard.counts)
    ]
    if manifest.recipe.pins.labelled_sha256 != (
        joined_sha256(folder, labelled, manifest.files) if labelled else ""
    ):
        problems.append(
            "recipe.toml: labelled_sha256 is not the hash of the model-labelled rows that were added"
        )
    fail_on(problems)
    return Proof(folder, manifest, content, shards)


def _claimed_rows(manifest: Manifest, split: Split) -> int:
    if split not in manifest.splits:
        raise CheckError(f"{MANIFEST}: splits.{split} is missing")
    return manifest.splits[split].rows


def _by_shard(manifest: Manifest) -> dict[tuple[Split, str], dict[str, FileRecord]]:
    shards: dict[tuple[Split, str], dict[str, FileRecord]] = {}
    for path in sorted(manifest.files):
        if match := _SHARD_FILE.fullmatch(path):
            shards.setdefault((cast(Split, match[2]), match[1]), {})[path] = manifest.files[path]
    return dict(sorted(shards.items(), key=lambda item: (SPLITS.index(item[0][0]), item[0][1])))


def _find_changed_files(folder: Path, manifest: Manifest) -> Iterator[str]:
    """The shards' own files are hashed where their rows are checked, so that each is read once."""
    present = set(list_files(folder)) - {MANIFEST}
    yield from (
        f"{path}: an extra file, which the manifest does not list"
        for path in sorted(present - manifest.files.keys())
    )
    needed = {
        *_REQUIRED,
        manifest.prompt_file,
        *(trajectory_path(name) for _, name in _by_shard(manifest)),
    }
    yield from (
        f"{path}: missing from the manifest" for path in sorted(needed - manifest.files.keys())
    )
    for path, record in manifest.files.items():
        if _SHARD_FILE.fullmatch(path) and path in present:
            continue
        if not _SHARD_FILE.fullmatch(path) and (
            path.startswith(("data/", "trajectories/")) or path in _OVERRIDES
        ):
            yield f"{path}: would change what readers load, but belongs to no shard"
            continue
        try:
            pinned_bytes(folder, path, record)
        except CheckError as error:
            yield str(error)


def _find_drifted_pins(folder: Path, manifest: Manifest, skip_audit: bool) -> Iterator[str]:
    files, pins = manifest.files, manifest.recipe.pins
    found = {"prompt": files[manifest.prompt_file].sha256, "registry": files[REGISTRY].sha256}
    if not skip_audit:
        found["audit"] = joined_sha256(folder, manifest.trajectory_files("audit"), files)
    for name, digest in found.items():
        if {getattr(manifest, f"{name}_sha256"), getattr(pins, f"{name}_sha256")} != {digest}:
            yield f"{MANIFEST}: {name}_sha256 has drifted: the {name} in the release has the hash {digest}"
    if source_digest(files) != manifest.source.digest:
        yield f"{MANIFEST}: source.digest is not the digest of the files under source/"
    if config_splits(files) != manifest.configs:
        yield f"{MANIFEST}: configs does not describe the files under data/"
    try:
        if (
            msgspec.convert(tomllib.loads((folder / "recipe.toml").read_text("utf-8")), Recipe)
            != manifest.recipe
        ):
            yield "recipe.toml: differs from the manifest's recipe"
    except (ValueError, RecursionError, msgspec.ValidationError) as error:
        yield f"recipe.toml: {error}"
    if _card_files(folder) != {
        config: [{"split": split, "path": view_pattern(config, split)} for split in splits]
        for config, splits in manifest.configs.items()
    }:
        yield "README.md: its configs do not point each split at that split's files"


def _card_files(folder: Path) -> object:
    try:
        _, header, _ = (folder / "README.md").read_text("utf-8").split("---\n", 2)
        return {
            config["config_name"]: config["data_files"]
            for config in yaml.safe_load(header)["configs"]
        }
    except (ValueError, LookupError, TypeError, RecursionError, yaml.YAMLError):
        return None
