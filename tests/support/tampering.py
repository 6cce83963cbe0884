"""Changing a release as a careful forger would, so that only the check under test can notice."""

import json
import shutil
from hashlib import sha256

from msgspec.structs import replace
from tooldefer.manifest.record import read_manifest
from tooldefer.manifest.stored import read_prompt
from tooldefer.manifest.views.columns import Shared
from tooldefer.manifest.views.configs import configs_of
from tooldefer.manifest.views.parquet import views_of
from tooldefer.source.canonical import decode_row, encode_rows
from tooldefer.source.trajectory import Origin, group_id, row_id


def copy_of(release, tmp_path):
    return shutil.copytree(release, tmp_path / "copy")


def snapshot(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {
        path.relative_to(folder).as_posix(): sha256(path.read_bytes()).hexdigest() for path in files
    }


def edit_manifest(folder, change):
    manifest = json.loads((folder / "manifest.json").read_bytes())
    change(manifest)
    (folder / "manifest.json").write_text(json.dumps(manifest))


def repin(folder, path, content):
    (folder / path).write_bytes(content)
    record = {"sha256": sha256(content).hexdigest(), "bytes": len(content)}
    edit_manifest(folder, lambda manifest: manifest["files"].update({path: record}))


def rows_in(folder, shard):
    return [
        decode_row(line)
        for line in (folder / f"trajectories/{shard}.jsonl").read_bytes().splitlines()
    ]


def store(folder, shard, rows):
    """Replace a shard's rows and all their views, and pin the new bytes."""
    repin(folder, f"trajectories/{shard}.jsonl", encode_rows(rows))
    manifest = read_manifest(folder)
    shared = Shared(read_prompt(folder), manifest.audit_canary)
    for view in views_of(configs_of(manifest), shard, rows, shared):
        repin(folder, view.path, view.write())


def reworded(row, grounding=None, claim=None, **fields):
    """The row with other text, and the ids that this text gives."""
    grounding, claim = grounding or row.grounding, claim or row.claim
    group = group_id(grounding)
    return replace(
        row, id=row_id(group, claim), group=group, grounding=grounding, claim=claim, **fields
    )


def model_labelled(row):
    return replace(row, split="train", rejected=None, evidence=[], origin=Origin(model="teacher"))
