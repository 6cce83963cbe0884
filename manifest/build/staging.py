"""A release's folder appears whole or not at all: it is built beside its place, and then moved there."""

import ctypes
import fcntl
import os
import shutil
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path

from ...source.errors import CheckError, InputError
from ..executors import Stopped
from ..planning.tables import Notify, silent
from ..record import MANIFEST, read_manifest
from ..stored import list_files

_AT_FDCWD, _EXCHANGE = -100, 2


def check_replaceable(out: Path) -> None:
    """Raises InputError unless nothing but a release would be lost by replacing `out`."""
    if Path.cwd().is_relative_to(out):
        raise InputError(
            f"{out}: the output is replaced whole, so it cannot be or hold the current folder"
        )
    try:
        if not out.exists() or (out.is_dir() and not any(out.iterdir())):
            return
        listed = {MANIFEST, *read_manifest(out).files}
        others = [path for path in list_files(out) if path not in listed] + [
            path.name for path in out.glob(".git")
        ]
    except (InputError, CheckError):
        raise InputError(
            f"{out}: exists and is not a release, so it is left alone; choose another --out"
        ) from None
    except OSError as error:
        raise InputError(f"{out}: {error.strerror}") from None
    if others:
        raise InputError(
            f"{out}: holds {others[0]}, which is no part of that release; move it, or choose another --out"
        )


@contextmanager
def staging(out: Path, key: str, notify: Notify = silent) -> Iterator[Path]:
    """Yields a work folder. If the block ends well, the release/ in it becomes `out`.

    A build that is cut short keeps the folder, for the next one with the same key.
    """
    home = out.with_name(f".{out.name}.partial")
    work, previous = home / key, home / "previous"
    kept = f"{out} is unchanged. The same command resumes from the finished shards in {home}"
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
        if previous.exists() and not out.exists():
            previous.rename(out)
        for stale in home.iterdir():
            if stale != work:
                if (stale / "receipts").exists():
                    notify(
                        f"discarding the shards in {home}, which are of another recipe or source"
                    )
                shutil.rmtree(stale, ignore_errors=True)
        (work / "release").mkdir(parents=True, exist_ok=True)
        try:
            yield work
        except Stopped as error:
            raise Stopped(f"{error}\n{kept}") from None
        except (CheckError, InputError) as error:
            # Rows that failed would fail again, but a mistyped address must not cost the finished shards.
            if isinstance(error, CheckError) or not (work / "receipts").exists():
                shutil.rmtree(home, ignore_errors=True)
            raise
        except KeyboardInterrupt:
            raise KeyboardInterrupt(kept) from None
        check_replaceable(out)
        _replace(work / "release", out, previous)
        try:
            shutil.rmtree(home, ignore_errors=True)
        except KeyboardInterrupt:
            raise KeyboardInterrupt(
                f"{out} is the new release, and {home} can be deleted"
            ) from None
    except OSError as error:
        file = f"{error.filename}: " if error.filename else ""
        raise Stopped(
            f"cannot write the release: {file}{error.strerror or error}\n{kept}"
        ) from None
    finally:
        os.close(lock)


def keep_only(folder: Path, paths: Collection[str]) -> None:
    """Delete all else. A build that was cut short may leave its tables there, or the release that it had replaced."""
    kept = {place for path in map(Path, paths) for place in (path, *path.parents)}
    pending = [folder]
    while pending:
        for entry in list(pending.pop().iterdir()):
            inner = entry.is_dir() and not entry.is_symlink()
            if entry.relative_to(folder) in kept:
                if inner:
                    pending.append(entry)
            elif inner:
                shutil.rmtree(entry)
            else:
                entry.unlink()


def _replace(new: Path, out: Path, previous: Path) -> None:
    if not out.exists():
        new.rename(out)
    elif not _exchange(new, out):
        # A kill between these two leaves the earlier release in `previous`, and the next build puts it back.
        out.rename(previous)
        try:
            new.rename(out)
        except BaseException:
            previous.rename(out)
            raise


def _exchange(first: Path, second: Path) -> bool:
    """Swap two folders in one step, where the system and the file system can."""
    libc, paths = ctypes.CDLL(None), (os.fsencode(first), os.fsencode(second))
    if hasattr(libc, "renameat2"):
        return libc.renameat2(_AT_FDCWD, paths[0], _AT_FDCWD, paths[1], _EXCHANGE) == 0
    return hasattr(libc, "renamex_np") and libc.renamex_np(*paths, _EXCHANGE) == 0
