"""How much the Hub takes, and refusing a release that cannot fit before any of it is uploaded.

A file reaches the Hub in one of two ways, and the Hub chooses which. An *LFS* file is uploaded on
its own, and the commit only names it. An *inline* file travels inside the commit's one request.
"""

from collections import Counter
from collections.abc import Collection, Mapping
from pathlib import PurePosixPath

from ...source.errors import CheckError
from ..record import TABLES

#: The limit that huggingface_hub documents for `create_commit`.
COMMIT_LFS_FILES = 25_000
#: The limits of the Hub's storage guide.
FOLDER_ENTRIES = 10_000
REPOSITORY_FILES = 100_000
#: Inline bytes in one request. The Hub takes 1 GB, but the client holds a request in memory twice.
REQUEST_BYTES = 200_000_000
#: Inline bytes that are too few to be worth a commit of LFS rules.
SMALL_REQUEST_BYTES = 20_000_000
#: Commits in one push. The Hub is reported to allow 128 an hour.
PUSH_COMMITS = 100

# The JSON around a file's path and content.
_LINE_BYTES = 100
_LARGER_SHARDS = (
    "build it with a larger `shard_rows` in the recipe, which makes fewer, larger files"
)


def check_layout(paths: Collection[str]) -> None:
    """Refuse files that no repository can hold, whatever it holds now."""
    if len(paths) >= REPOSITORY_FILES:
        raise _cannot_fit(
            f"with .gitattributes it has {len(paths) + 1:,} files, "
            f"and a repository takes {REPOSITORY_FILES:,}"
        )
    folder, entries = _fullest_folder(paths)
    if entries > FOLDER_ENTRIES:
        holds_tables = folder.is_relative_to(TABLES)
        raise _cannot_fit(
            f"{folder}/ has {entries:,} entries, and a folder takes {FOLDER_ENTRIES:,}",
            advice="build it from fewer table files" if holds_tables else _LARGER_SHARDS,
        )


def check_commit(uploads: Collection[str]) -> None:
    """Refuse more files than one commit takes. At that size all but a handful are LFS files."""
    if len(uploads) > COMMIT_LFS_FILES:
        raise _cannot_fit(
            f"it has {len(uploads):,} files to upload, and a commit takes {COMMIT_LFS_FILES:,}"
        )


def request_bytes(sizes: Mapping[str, int]) -> int:
    """What files of these paths and sizes add to a commit's request if they travel inline."""
    return sum(_inline_bytes(path, size) for path, size in sizes.items())


def split_into_requests(sizes: Mapping[str, int]) -> list[list[str]]:
    """Group inline files into commits of at most REQUEST_BYTES. There is always at least one."""
    requests: list[list[str]] = [[]]
    used = 0
    for path, size in sizes.items():
        needed = _inline_bytes(path, size)
        if used + needed > REQUEST_BYTES and requests[-1]:
            requests.append([])
            used = 0
        requests[-1].append(path)
        used += needed

    if len(requests) > PUSH_COMMITS:
        raise _cannot_fit(
            f"the Hub wants {request_bytes(sizes):,} bytes of it inline and not through LFS, "
            f"which needs {len(requests):,} commits, and a push makes at most {PUSH_COMMITS:,}"
        )
    return requests


def _inline_bytes(path: str, size: int) -> int:
    as_base64 = (size + 2) // 3 * 4
    return as_base64 + len(path) + _LINE_BYTES


def _fullest_folder(paths: Collection[str]) -> tuple[PurePosixPath, int]:
    files = {PurePosixPath(path) for path in paths}
    subfolders = {folder for file in files for folder in file.parents if folder.name}
    entries = Counter(entry.parent for entry in sorted(files | subfolders))
    return entries.most_common(1)[0]


def _cannot_fit(problem: str, advice: str = _LARGER_SHARDS) -> CheckError:
    return CheckError(
        f"the release does not fit the Hub: {problem}.\nNothing was uploaded; {advice}."
    )
