"""What a command writes: never over what it reads, and never half a file.

Call `check_outputs` before the work, and write with `write_whole` or `whole_file` after it.
"""

import os
import shutil
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from secrets import token_hex
from typing import BinaryIO

from .errors import CheckError, InputError

#: A path as the user gave it, or None for an option that was left out.
Place = str | Path | None

#: Folders that a stray file would spoil, each known by the entries that it holds.
_SEALED_FOLDERS = {
    "release": ("manifest.json", "trajectories"),
    "selector": ("selector.json", "prompt.toml"),
}


def check_outputs(outputs: Iterable[Place], inputs: Iterable[Place] = ()) -> None:
    """Raise InputError for an output file or folder that would do harm, or cannot be written.

    An output may not be an input or lie inside one, lie inside any release or selector, or be
    another output, whatever link or spelling leads there. An input that is no local path, such as
    a model's name, is passed over, and "-" is standard input. Missing folders are allowed.
    """
    sources = [Path("/dev/stdin" if name == "-" else name) for name in inputs if name]
    files: list[Path] = []
    for output in (Path(name) for name in outputs if name):
        # A device or a pipe holds nothing that could be lost.
        if os.path.exists(output) and not (output.is_file() or output.is_dir()):
            continue
        for source in sources:
            _check_apart(output, source)
        if is_stream(output):
            continue
        _check_unsealed(output)
        _check_writable(output)
        for other in files:
            if _is_within(output, other) or _is_within(other, output):
                raise InputError(f"{output}: this run writes {other} already; name another file")
        files.append(output)


def is_stream(path: Path) -> bool:
    """Whether `path` is a device, a pipe or an open descriptor, which is written in place."""
    if not os.path.exists(path) or path.is_dir():
        return False
    is_descriptor = _real(path.parent) == _real(Path("/dev/fd"))
    return is_descriptor or not path.is_file() or _standard_descriptor(path) is not None


@contextmanager
def whole_file(path: str | Path) -> Iterator[BinaryIO]:
    """A binary stream whose content replaces `path` only if the block ends without an error.

    Missing folders are made. A link is followed, and an old file's permissions are kept. A failure
    to write, such as a full disk, is raised as CheckError.
    """
    path = Path(path)
    try:
        with _open_stream(path) if is_stream(path) else _open_draft(_real(path)) as stream:
            yield stream
    except OSError as error:
        raise CheckError(f"{path}: could not be written: {error.strerror or error}") from None


def write_whole(path: str | Path, content: bytes) -> None:
    """Make `content` the file at `path`, or raise CheckError and leave the old file as it is."""
    with whole_file(path) as stream:
        stream.write(content)


@contextmanager
def _open_draft(target: Path) -> Iterator[BinaryIO]:
    target.parent.mkdir(parents=True, exist_ok=True)
    draft = target.with_name(f".tooldefer-{token_hex(8)}.part")
    try:
        with draft.open("xb") as stream:
            with suppress(FileNotFoundError):
                shutil.copymode(target, draft)
            yield stream
            stream.flush()
            os.fsync(stream.fileno())
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def _open_stream(path: Path) -> BinaryIO:
    descriptor = _standard_descriptor(path)
    if descriptor is None:
        return path.open("ab")
    # Opened anew, a redirected file would get a second offset, and the two would overwrite.
    sys.stdout.flush()
    return open(descriptor, "wb", closefd=False)


def _standard_descriptor(path: Path) -> int | None:
    for descriptor in (1, 2):
        with suppress(OSError):
            if os.path.samestat(path.stat(), os.fstat(descriptor)):
                return descriptor
    return None


def _check_apart(output: Path, source: Path) -> None:
    if not os.path.exists(source):
        return
    if _is_same(output, source):
        raise InputError(f"{output}: this run reads that already, as {source}; name another output")
    if _is_within(output, source) or _is_linked_from(output, source):
        raise InputError(f"{output}: is inside {source}, which this run reads; name another output")


def _check_unsealed(output: Path) -> None:
    for folder in _real(output).parents:
        for kind, entries in _SEALED_FOLDERS.items():
            if all(os.path.exists(folder / entry) for entry in entries):
                raise InputError(f"{output}: is inside the {kind} {folder}; name another output")


def _check_writable(output: Path) -> None:
    target = _real(output)
    if os.path.islink(target):
        raise InputError(f"{output}: is a link that leads in a circle")
    folder = next(place for place in (target, *target.parents) if os.path.exists(place))
    if folder == target and target.is_file():
        if not os.access(target, os.W_OK):
            raise InputError(f"{output}: is read-only")
        folder = target.parent
    if not folder.is_dir():
        raise InputError(f"{output}: {folder} is not a folder")
    if not os.access(folder, os.W_OK):
        raise InputError(f"{output}: the folder {folder} is read-only")


def _is_linked_from(output: Path, folder: Path) -> bool:
    """Whether a hard or symbolic link in `folder` leads to the file `output`."""
    if not (os.path.isfile(output) and folder.is_dir()):
        return False
    return any(_is_same(output, entry) for entry in folder.rglob("*"))


def _is_within(path: Path, folder: Path) -> bool:
    real = _real(path)
    return any(_is_same(place, folder) for place in (real, *real.parents))


def _is_same(first: Path, second: Path) -> bool:
    try:
        return _real(first).samefile(_real(second))
    except OSError:
        return _real(first) == _real(second)


def _real(path: Path) -> Path:
    # Unlike Path.resolve, this does not raise on a circle of links.
    return Path(os.path.realpath(path))
