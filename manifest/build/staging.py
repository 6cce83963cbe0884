"""A release appears whole or not at all: it is built beside its place, and then moved there."""

import ctypes
import fcntl
import os
import shutil
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from ...source.errors import CheckError, InputError
from ..executors import Stopped
from ..planning.tables import Notify, silent
from .replacing import check_replaceable

_AT_FDCWD, _EXCHANGE = -100, 2


@contextmanager
def work_folder(out: Path, key: str, notify: Notify = silent) -> Iterator[Path]:
    """Yields a work folder. If the block ends well, the release/ in it becomes `out`.

    A build that is cut short keeps the folder, for the next one with the same key.
    """
    home = out.with_name(f".{out.name}.partial")
    work, previous = home / key, home / "previous"
    kept = f"{out} is unchanged. The same command resumes from the finished shards in {home}"
    try:
        with _locked(home, out):
            if previous.exists() and not out.exists():
                previous.rename(out)
            _discard_others(work, notify)
            (work / "release").mkdir(parents=True, exist_ok=True)
            with _keeping_shards(work, kept):
                yield work
            # Someone may have put a file there while the build ran.
            check_replaceable(out)
            _replace(work / "release", out, previous)
            _clean_up(home, out)
    except OSError as error:
        file = f"{error.filename}: " if error.filename else ""
        cause = error.strerror or error
        raise Stopped(f"cannot write the release: {file}{cause}\n{kept}") from None


def write_files(folder: Path, files: Mapping[str, bytes]) -> None:
    """Write each file at its path in the folder."""
    for path, content in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(content)


def keep_only(folder: Path, paths: Collection[str]) -> None:
    """Delete all else. A build that was cut short may have left its tables or documents there."""
    kept = {place for path in map(Path, paths) for place in (path, *path.parents)}
    pending = [folder]
    while pending:
        for entry in list(pending.pop().iterdir()):
            is_folder = entry.is_dir() and not entry.is_symlink()
            if entry.relative_to(folder) in kept:
                if is_folder:
                    pending.append(entry)
            elif is_folder:
                shutil.rmtree(entry)
            else:
                entry.unlink()


@contextmanager
def _locked(home: Path, out: Path) -> Iterator[None]:
    try:
        home.mkdir(parents=True, exist_ok=True)
        lock = os.open(home, os.O_RDONLY | os.O_NOFOLLOW)
    except OSError as error:
        raise InputError(f"{out}: cannot write beside it: {error.strerror}") from None
    try:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise InputError(f"{out}: another release is being built there") from None
        yield
    finally:
        os.close(lock)


def _discard_others(work: Path, notify: Notify) -> None:
    for other in work.parent.iterdir():
        if other == work:
            continue
        if (other / "receipts").exists():
            notify(f"discarding the shards in {work.parent}, which are of another recipe or source")
        shutil.rmtree(other, ignore_errors=True)


@contextmanager
def _keeping_shards(work: Path, kept: str) -> Iterator[None]:
    """When the block fails, keep the shards that another run could use, and say so."""
    try:
        yield
    except Stopped as error:
        raise Stopped(f"{error}\n{kept}") from None
    except (CheckError, InputError) as error:
        # Rows that failed would fail again, but a mistyped address must not cost finished shards.
        if isinstance(error, CheckError) or not (work / "receipts").exists():
            shutil.rmtree(work.parent, ignore_errors=True)
        raise
    except KeyboardInterrupt:
        raise KeyboardInterrupt(kept) from None


def _clean_up(home: Path, out: Path) -> None:
    try:
        shutil.rmtree(home, ignore_errors=True)
    except KeyboardInterrupt:
        raise KeyboardInterrupt(f"{out} is the new release, and {home} can be deleted") from None


def _replace(new: Path, out: Path, previous: Path) -> None:
    if not out.exists():
        new.rename(out)
    elif not _exchange(new, out):
        # A kill between these two leaves the old release in `previous`. The next build restores it.
        out.rename(previous)
        try:
            new.rename(out)
        except BaseException:
            previous.rename(out)
            raise


def _exchange(first: Path, second: Path) -> bool:
    """Swap two folders in one step, where the system and the file system can."""
    libc = ctypes.CDLL(None)
    one, other = os.fsencode(first), os.fsencode(second)
    if hasattr(libc, "renameat2"):
        return libc.renameat2(_AT_FDCWD, one, _AT_FDCWD, other, _EXCHANGE) == 0
    return hasattr(libc, "renamex_np") and libc.renamex_np(one, other, _EXCHANGE) == 0
