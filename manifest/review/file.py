"""The review file while a page writes to it. Other programs may read it, or add to it, too."""

import fcntl
import os
from collections.abc import Iterator
from contextlib import contextmanager
from io import FileIO
from pathlib import Path

from ...source.errors import CheckError
from ...source.outputs import write_whole
from .decisions import Decision, encode_decisions, read_decisions, torn_end


class ReviewFile:
    """A change is on disk when its method returns. One that fails raises CheckError."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._decisions: list[Decision] = []
        self._version: tuple[int, ...] | None = None

    def decisions(self) -> list[Decision]:
        """All that the file holds now, whoever wrote it. Raises InputError for a bad line."""
        version = self._current_version()
        if version != self._version:
            self._decisions = read_decisions(self.path) if version else []
            self._version = version
        return self._decisions

    def add(self, decision: Decision) -> None:
        """Append one line. What a kill left of the line before it is removed."""
        with self._locked() as stream:
            earlier = self.decisions()
            content = stream.readall()
            kept = content.removesuffix(torn_end(content))
            newline = b"\n" if kept and not kept.endswith(b"\n") else b""
            _replace_end(stream, len(kept), newline + encode_decisions([decision]))
            if not kept:
                _sync_folder(self.path)
            self._decisions = [*earlier, decision]
            self._version = self._current_version()

    def take_back(self, decision: Decision) -> None:
        """Remove the line that `add` wrote, so that the row's earlier line, if any, counts."""
        with self._locked() as stream:
            before, line, after = stream.readall().rpartition(encode_decisions([decision]))
            if not line:
                raise CheckError(f"{self.path}: no longer has that line as it was written")
            if after:
                write_whole(self.path, before + after)
                _sync_folder(self.path)
            else:
                _replace_end(stream, len(before), b"")

    def _current_version(self) -> tuple[int, ...] | None:
        try:
            status = self.path.stat()
        except FileNotFoundError:
            return None
        return (status.st_ino, status.st_size, status.st_mtime_ns)

    @contextmanager
    def _locked(self) -> Iterator[FileIO]:
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            while True:
                with FileIO(self.path, "a+") as stream:
                    fcntl.flock(stream, fcntl.LOCK_EX)
                    # Whoever held the lock may have put a new file in this one's place.
                    if os.path.samestat(os.fstat(stream.fileno()), self.path.stat()):
                        stream.seek(0)
                        yield stream
                        return
        except OSError as error:
            raise CheckError(f"{self.path}: could not be written: {error.strerror}") from None


def _replace_end(stream: FileIO, start: int, content: bytes) -> None:
    """Put `content` in place of all that follows `start`. A failure leaves no part of it."""
    stream.truncate(start)
    try:
        while content:
            content = content[stream.write(content) :]
        os.fsync(stream.fileno())
    except OSError:
        stream.truncate(start)
        raise


def _sync_folder(path: Path) -> None:
    """A new file outlasts a power cut only once its folder is on disk too."""
    folder = os.open(path.resolve().parent, os.O_RDONLY)
    try:
        os.fsync(folder)
    finally:
        os.close(folder)
