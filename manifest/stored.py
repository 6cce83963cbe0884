"""Reading what a release holds. Nothing here verifies it: `verify_release` does."""

import os
from collections.abc import Iterable, Iterator, Mapping
from hashlib import sha256
from pathlib import Path

from ..prompt.selector import Prompt, parse_prompt
from ..source.canonical import decode_row
from ..source.errors import CheckError, InputError
from ..source.lines import read_lines
from ..source.trajectory import Split, Trajectory
from .record import FileRecord, read_manifest

MAX_FILE_BYTES = 1 << 30


def read_split(folder: Path, split: Split) -> Iterator[Trajectory]:
    """A split's rows in order, one at a time. No other split's files are opened."""
    yield from read_files(folder, read_manifest(folder).trajectory_files(split))


def read_files(folder: Path, paths: Iterable[str]) -> Iterator[Trajectory]:
    """The rows of these trajectory files of a release, one at a time."""
    for path in paths:
        for place, line in read_lines(plain_file(folder, path)):
            try:
                yield decode_row(line)
            except ValueError as error:
                raise CheckError(f"{place}: {error}") from None


def read_prompt(folder: Path) -> Prompt:
    """The prompt that the release's chat views were made with."""
    manifest = read_manifest(folder)
    content = plain_file(folder, manifest.prompt_file).read_bytes()
    if sha256(content).hexdigest() != manifest.prompt_sha256:
        raise CheckError(f"{manifest.prompt_file}: its hash is not the manifest's prompt_sha256")
    try:
        return parse_prompt(content, manifest.prompt_file)
    except InputError as error:
        raise CheckError(str(error)) from None


def plain_file(folder: Path, path: str) -> Path:
    """A file that the manifest names, if it is there and no link leads to it."""
    file = folder / path
    if file.is_symlink() or Path(os.path.realpath(file)) != folder.resolve() / path:
        raise CheckError(f"{path}: is behind a link, and a release holds plain files only")
    if not file.is_file():
        raise CheckError(f"{path}: missing")
    return file


def pinned_bytes(folder: Path, path: str, record: FileRecord) -> bytes:
    """A file's content, if it is what the manifest says."""
    file = plain_file(folder, path)
    if (size := file.stat().st_size) != record.bytes:
        raise CheckError(
            f"{path}: changed: it has {size:,} bytes, and the manifest says {record.bytes:,}"
        )
    if size > MAX_FILE_BYTES:
        raise CheckError(f"{path}: a file of a release has at most {MAX_FILE_BYTES:,} bytes")
    content = file.read_bytes()
    if (found := sha256(content).hexdigest()) != record.sha256:
        raise CheckError(
            f"{path}: changed: its SHA-256 is {found}, and the manifest says {record.sha256}"
        )
    return content


def joined_sha256(folder: Path, paths: Iterable[str], files: Mapping[str, FileRecord]) -> str:
    """The hash of these pinned files' contents, one after the other."""
    digest = sha256()
    for path in paths:
        digest.update(pinned_bytes(folder, path, files[path]))
    return digest.hexdigest()


def list_files(folder: Path) -> list[str]:
    """The path of all that a folder holds but folders. Links are listed, never followed."""
    found: list[str] = []
    pending = [""]
    while pending:
        prefix = pending.pop()
        with os.scandir(folder / prefix) as entries:
            for entry in entries:
                if entry.is_dir(follow_symlinks=False):
                    pending.append(f"{prefix}{entry.name}/")
                else:
                    found.append(prefix + entry.name)
    return sorted(found)
