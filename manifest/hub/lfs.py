"""Keeping a large release out of the commit's request.

The Hub takes a file through LFS if it is over 10 MiB or `.gitattributes` on the branch says so. A
shard of trajectories is just under that size, so a push names the shards there before it uploads.
"""

import re
from base64 import b64encode
from typing import Any

from huggingface_hub import CommitOperationAdd
from huggingface_hub.utils import build_hf_headers, hf_raise_for_status, http_backoff

from ..record import TABLES
from .changes import LocalRelease
from .remote import Remote, Tree

_ATTRIBUTES = ".gitattributes"
_LFS_ATTRIBUTES = "filter=lfs diff=lfs merge=lfs -text"
# The bulk of a release, by names in which git reads no pattern. The card and the manifest stay
# plain text, for the Hub to show.
_BULK_FILE = re.compile(rf"(?:trajectories|data|{TABLES})/[A-Za-z0-9_./-]+")
# Both as in the client's own preupload request.
_FILES_PER_QUESTION = 256
_SAMPLE_BYTES = 512


def inline_files(remote: Remote, release: LocalRelease, paths: list[str]) -> list[str]:
    """Ask the Hub which of these files it wants inline. Nothing is uploaded.

    The client asks the same before it uploads, but keeps the answer to itself.
    """
    url = f"{remote.api.endpoint}/api/datasets/{remote.repo}/preupload/main"
    headers = build_hf_headers(token=remote.token)
    modes: dict[str, str] = {}
    with remote.trying(f"ask how {remote.repo} takes its files"):
        for start in range(0, len(paths), _FILES_PER_QUESTION):
            asked = paths[start : start + _FILES_PER_QUESTION]
            files = [_describe(release, path) for path in asked]
            response = http_backoff("POST", url, json={"files": files}, headers=headers)
            hf_raise_for_status(response)
            for file in response.json()["files"]:
                modes[file["path"]] = file["uploadMode"]
        return [path for path in paths if modes[path] != "lfs"]


def add_lfs_rules(remote: Remote, parent: str, tree: Tree, paths: list[str]) -> str:
    """Commit LFS rules for the bulk files among `paths`, and return main's commit afterwards.

    Only `.gitattributes` changes, and it keeps its lines. Each rule names one file: a pattern would
    also match the plain files of an earlier release, and git would then call them modified.
    """
    content = remote.read(parent, tree[_ATTRIBUTES]) if _ATTRIBUTES in tree else b""
    present = set(content.splitlines())
    rules = [f"{path} {_LFS_ATTRIBUTES}".encode() for path in paths if _BULK_FILE.fullmatch(path)]
    missing = [rule for rule in rules if rule not in present]
    if not missing:
        return parent

    if content and not content.endswith(b"\n"):
        content += b"\n"
    content += b"\n".join(missing) + b"\n"
    with remote.trying(f"add LFS rules to {remote.repo}"):
        commit = remote.api.create_commit(
            remote.repo,
            [CommitOperationAdd(_ATTRIBUTES, content)],
            commit_message="Store the shards of the next release in LFS",
            parent_commit=parent,
            repo_type="dataset",
        )
    return commit.oid


def _describe(release: LocalRelease, path: str) -> dict[str, Any]:
    with (release.folder / path).open("rb") as file:
        sample = file.read(_SAMPLE_BYTES)
    return {
        "path": path,
        "size": release.files[path].bytes,
        "sample": b64encode(sample).decode(),
    }
