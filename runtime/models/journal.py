"""Asking a model many things, and never twice for the same one."""

import json
from collections.abc import Iterable, Sequence
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from typing import BinaryIO

import msgspec

from ...source.errors import CheckError, InputError
from ...source.progress import Progress, quiet
from ...source.terminal import note
from .interface import Model, Reply, Request, schema_of

_HEADER = b'{"tooldefer_journal":1}'
# The header, and a line ending of either kind.
_FIRST_LINE_BYTES = len(_HEADER) + 2


class _Entry(msgspec.Struct):
    key: str
    reply: Reply


class Journal:
    """A file of replies that lets a stopped run go on. Several runs and models can share one.

    A missing file is made. A journal is only ever added to, and any other file is refused.
    Without a path, the replies are kept only in memory.
    """

    def __init__(self, path: str | Path | None = None) -> None:
        self.path = None if path is None else Path(path)
        #: By a digest of the model and the request.
        self.replies: dict[str, Reply] = {}
        #: The roles that got a reply in this run, and the first error of each that had one.
        self._answered: set[str] = set()
        self._errors: dict[str, str] = {}
        if self.path is None:
            return
        try:
            with self.path.open("a+b") as stream:
                self._load(stream)
        except OSError as error:
            raise InputError(f"{path}: {error.strerror or error}") from None

    def add(self, key: str, reply: Reply) -> None:
        """Keep a reply. Raises CheckError if it cannot be written, as on a full disk."""
        if self.path:
            self._append(self.path, msgspec.json.encode(_Entry(key, reply)) + b"\n")
        self.replies[key] = reply

    def tally(self, role: str, replies: Iterable[Reply]) -> None:
        """Take note of how a role's calls went, for `require_replies`."""
        for reply in replies:
            if reply.error is None:
                self._answered.add(role)
            else:
                self._errors.setdefault(role, reply.error)

    def require_replies(self, role: str | None = None) -> None:
        """Raise CheckError if this run made calls and all failed, or all those of `role` did."""
        if role in self._errors and role not in self._answered:
            raise CheckError(f"every call of the {role} failed: {self._errors[role]}")
        if self._errors and not self._answered:
            first_role, error = next(iter(self._errors.items()))
            raise CheckError(f"every model call failed: {first_role}: {error}")

    def _append(self, path: Path, line: bytes) -> None:
        try:
            with path.open("ab") as stream:
                stream.write(line)
        except OSError as error:
            raise CheckError(
                f"{path}: could not be written: {error.strerror or error}. "
                "The replies in it are kept, so the same command goes on from there"
            ) from None

    def _load(self, stream: BinaryIO) -> None:
        stream.seek(0)
        line = stream.readline(_FIRST_LINE_BYTES)
        if not line:
            stream.write(_HEADER + b"\n")
            return
        if line.rstrip(b"\r\n") != _HEADER:
            raise InputError(
                f"{self.path}: not a journal; name a new file, so that this one is left as it is"
            )
        for line in stream:
            # A killed run leaves half a line, whose call is simply made again.
            with suppress(msgspec.DecodeError, UnicodeDecodeError):
                entry = msgspec.json.decode(line, type=_Entry)
                self.replies[entry.key] = entry.reply
        if not line.endswith(b"\n"):
            stream.write(b"\n")


def ask(
    model: Model,
    requests: Sequence[Request],
    max_tokens: int,
    journal: Journal | None = None,
    role: str = "model",
    *,
    progress: Progress = quiet,
) -> list[Reply]:
    """The model's reply to each request, in order. Equal requests are asked once.

    Replies that `journal` holds are not asked for, and new ones are added to it as they arrive.
    A failed call is a reply with `error`. It is not journalled, so the next run tries it again.
    `role` names the model in `progress` and in notes on standard error.
    """
    identity = model.identity
    keys = [_key(identity, max_tokens, request) for request in requests]
    journalled = journal.replies if journal else {}
    replies = {key: journalled[key] for key in keys if key in journalled}
    pending = {key: asked for key, asked in zip(keys, requests, strict=True) if key not in replies}
    if replies:
        note(f"{role}: {len(replies):,} replies from the journal, {len(pending):,} to ask")

    if pending:
        pending_keys = list(pending)
        progress(role, 0, len(pending))
        answers = model.complete(list(pending.values()), max_tokens)
        for done, (index, reply) in enumerate(answers, start=1):
            key = pending_keys[index]
            replies[key] = reply
            if journal and reply.error is None:
                journal.add(key, reply)
            progress(role, done, len(pending))

    if journal:
        journal.tally(role, replies.values())
    errors = [reply.error for reply in replies.values() if reply.error]
    if errors:
        note(f"warning: {role}: {len(errors):,} of {len(replies):,} calls failed: {errors[0]}")
    return [replies[key] for key in keys]


def _key(identity: str, max_tokens: int, request: Request) -> str:
    """Stored journals are looked up by this digest, so its input must not change."""
    call = json.dumps([identity, max_tokens, request]) + (schema_of(request) or "")
    return sha256(call.encode()).hexdigest()
