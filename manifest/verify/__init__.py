"""Proving a stored release, whichever version of tooldefer wrote it."""

import re
from hashlib import sha256
from pathlib import Path

from msgspec.structs import replace

from ...source.errors import CheckError, InputError
from ...source.progress import Progress, quiet
from ..executors import Runner
from ..record import MANIFEST, Manifest, decode_manifest, manifest_bytes
from .proof import prove
from .shards import Shard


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
    """Check every hash, pin, row and view, and the whole set. Returns the release's manifest.

    With `skip_audit` no audit file is opened, so neither the audit nor a review is proven.
    `expect` is the SHA-256 that the manifest must have. `rebuild` also generates the rows again.
    `workers=None` chooses a number by the release's size. Raises CheckError, one problem a line.
    """
    content = manifest_bytes(folder)
    if expect is not None:
        _check_hash(content, expect.strip().lower())
    manifest = decode_manifest(content, str(folder / MANIFEST))
    runner = Runner(manifest.registry_sha256, toolset, workers, scheduler, progress)
    proof = prove(folder, content, runner, skip_audit=skip_audit)
    if rebuild:
        # Only a rebuild may load the generators.
        from .rebuild import check_rebuild

        check_rebuild(proof, runner)
    return _as_confirmed(manifest, proof.shards)


def _as_confirmed(manifest: Manifest, shards: list[Shard]) -> Manifest:
    """The manifest with the rows that were confirmed just now, which may be more than it says."""
    splits = dict(manifest.splits)
    for split, record in manifest.splits.items():
        if counts := [shard.confirmed for shard in shards if shard.split == split]:
            splits[split] = replace(record, confirmed=sum(counts))
    return replace(manifest, splits=splits)


def _check_hash(content: bytes, expected: str) -> None:
    if not re.fullmatch(r"[0-9a-f]{64}", expected):
        raise InputError("--expect takes the SHA-256 of manifest.json: 64 hexadecimal digits")
    found = sha256(content).hexdigest()
    if found != expected:
        raise CheckError(f"{MANIFEST}: its SHA-256 is {found}, not the expected {expected}")
