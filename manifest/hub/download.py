"""Copying one commit of a release from the Hub into a folder."""

import shutil
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from ...source.errors import CheckError, InputError
from ..record import MANIFEST
from .remote import Remote, Tree
from .session import bounded_requests

_THREADS = 4


def download_release(repo: str, revision: str, folder: Path) -> None:
    """Fill an empty folder. A file that the manifest does not list is left empty, which is enough to report it."""
    with bounded_requests():
        remote = Remote(repo)
        head = remote.resolve(revision)
        if head is None:
            raise InputError(
                f"the Hub has no dataset {repo} with a revision {revision}; if it is private, run `hf auth login`"
            )
        print(f"{repo}@{revision} is commit {head.commit}", file=sys.stderr)
        tree = remote.tree(head.commit)
        if MANIFEST not in tree:
            raise InputError(f"{repo}@{revision} is not a release: it has no {MANIFEST}")
        listed = remote.release_files(head.commit, tree)
        if listed is None:
            raise CheckError(
                f"{repo}@{revision}: {MANIFEST} is damaged, or is not a tooldefer manifest"
            )
        wanted = [file for path, file in tree.items() if path in listed]
        size = sum(file.size for file in wanted)
        if size > shutil.disk_usage(folder).free:
            raise CheckError(
                f"{repo} needs {size:,} bytes, more than is free in {folder.parent}; set TMPDIR"
            )
        _lay_out(repo, tree, folder)

        def download(path: str) -> None:
            with (folder / path).open("wb") as stream:
                remote.download(head.commit, tree[path], stream)

        with ThreadPoolExecutor(_THREADS) as pool:
            list(pool.map(download, [file.path for file in wanted]))


def _lay_out(repo: str, tree: Tree, folder: Path) -> None:
    for path in tree:
        # A backslash or a drive's colon would leave the folder on Windows.
        if (
            not path.isprintable()
            or "\\" in path
            or ":" in path
            or {"", ".", ".."} & set(path.split("/"))
        ):
            raise CheckError(f"{repo} lists a path that no release has: {path[:200]!a}")
        try:
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            (folder / path).touch(exist_ok=False)
        except (OSError, RecursionError):
            raise CheckError(
                f"{repo} lists a path that cannot be created here: {path[:200]!a}"
            ) from None
