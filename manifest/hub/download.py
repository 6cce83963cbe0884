"""Copying one commit of a release from the Hub into a folder."""

import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from huggingface_hub import RepoFile

from ...source.errors import CheckError, InputError
from ...source.terminal import note
from ..record import MANIFEST
from .remote import Remote, Tree
from .session import bounded_requests

_THREADS = 4


def download_release(repo: str, revision: str, folder: Path) -> None:
    """Fill an empty folder with the commit that `revision` names now.

    A file that the manifest does not list is left empty, which is enough for `verify` to report it.
    """
    with bounded_requests():
        remote = Remote(repo)
        commit = _find_commit(remote, revision)
        tree = remote.tree(commit)
        if MANIFEST not in tree:
            raise InputError(f"{repo}@{revision} is not a release: it has no {MANIFEST}")
        listed = remote.release_files(commit, tree)
        if listed is None:
            raise CheckError(
                f"{repo}@{revision}: {MANIFEST} is damaged, or is not a tooldefer manifest"
            )

        wanted = [file for file in tree.values() if file.path in listed]
        _check_room(repo, wanted, folder)
        _create_empty_files(repo, tree, folder)
        _fill_files(remote, commit, wanted, folder)


def _find_commit(remote: Remote, revision: str) -> str:
    head = remote.resolve(revision)
    if head is None:
        raise InputError(
            f"the Hub has no dataset {remote.repo} with a revision {revision}; "
            "if it is private, run `hf auth login`"
        )
    note(f"{remote.repo}@{revision} is commit {head.commit}")
    return head.commit


def _check_room(repo: str, files: list[RepoFile], folder: Path) -> None:
    size = sum(file.size for file in files)
    if size > shutil.disk_usage(folder).free:
        raise CheckError(
            f"{repo} needs {size:,} bytes, more than is free in {folder.parent}; set TMPDIR"
        )


def _create_empty_files(repo: str, tree: Tree, folder: Path) -> None:
    for path in tree:
        if not _stays_inside(path):
            raise CheckError(f"{repo} lists a path that no release has: {path[:200]!a}")
        file = folder / path
        try:
            file.parent.mkdir(parents=True, exist_ok=True)
            file.touch(exist_ok=False)
        except (OSError, RecursionError):
            raise CheckError(
                f"{repo} lists a path that cannot be created here: {path[:200]!a}"
            ) from None


def _stays_inside(path: str) -> bool:
    # A backslash or a drive's colon would leave the folder on Windows.
    if not path.isprintable() or "\\" in path or ":" in path:
        return False
    return all(part not in ("", ".", "..") for part in path.split("/"))


def _fill_files(remote: Remote, commit: str, files: list[RepoFile], folder: Path) -> None:
    def fill(file: RepoFile) -> None:
        with (folder / file.path).open("wb") as stream:
            remote.download(commit, file, stream)

    with ThreadPoolExecutor(_THREADS) as pool:
        # Reading the results raises the first failure.
        list(pool.map(fill, files))
