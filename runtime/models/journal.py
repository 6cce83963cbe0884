"""Asking a model many things: with progress, and never twice for the same one."""

import json
import sys
from collections.abc import Sequence
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from time import monotonic

import msgspec
from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress

from ...source.errors import InputError
from .interface import Model, Reply, Request

_HEADER = b'{"tooldefer_journal":1}\n'
_SECONDS_BETWEEN_LOG_LINES = 30


class _Entry(msgspec.Struct):
    key: str
    reply: Reply


class Journal:
    """Replies in an append-only file, by a digest of the model and the request."""

    def __init__(self, path: str | Path) -> None:
        self.path = Path(path)
        self.replies: dict[str, Reply] = {}
        try:
            with self.path.open("a+b") as stream:
                stream.seek(0)
                line = stream.readline(len(_HEADER))
                if not line:
                    stream.write(line := _HEADER)
                if line != _HEADER:
                    raise InputError(
                        f"{path}: not a journal; name a new file, so that this one is left as it is"
                    )
                for line in stream:
                    # A killed run leaves half a line, whose call is simply made again.
                    with suppress(msgspec.DecodeError):
                        entry = msgspec.json.decode(line, type=_Entry)
                        self.replies[entry.key] = entry.reply
                if not line.endswith(b"\n"):
                    stream.write(b"\n")
        except OSError as error:
            raise InputError(f"{path}: {error.strerror}") from None

    def add(self, key: str, reply: Reply) -> None:
        self.replies[key] = reply
        with self.path.open("ab") as stream:
            stream.write(msgspec.json.encode(_Entry(key, reply)) + b"\n")


def ask(
    model: Model,
    requests: Sequence[Request],
    max_tokens: int,
    journal: Journal | None = None,
    role: str = "model",
) -> list[Reply]:
    """The reply to each request, in order. Faults are not journalled, so the next run tries those again."""
    identity = model.identity
    keys = [
        sha256(json.dumps([identity, max_tokens, request]).encode()).hexdigest()
        for request in requests
    ]
    replies = (
        {key: journal.replies[key] for key in keys if key in journal.replies} if journal else {}
    )
    pending = {
        key: request for key, request in zip(keys, requests, strict=True) if key not in replies
    }
    if replies:
        print(
            f"{role}: {len(replies):,} replies from the journal, {len(pending):,} to ask",
            file=sys.stderr,
        )
    if pending:
        order, console, logged = list(pending), Console(stderr=True), monotonic()
        columns = (*Progress.get_default_columns(), MofNCompleteColumn())
        with Progress(
            *columns, console=console, transient=True, disable=not console.is_terminal
        ) as progress:
            task = progress.add_task(role, total=len(order))
            for done, (index, reply) in enumerate(
                model.complete(list(pending.values()), max_tokens), 1
            ):
                replies[order[index]] = reply
                if journal and reply.error is None:
                    journal.add(order[index], reply)
                progress.advance(task)
                if progress.disable and monotonic() - logged > _SECONDS_BETWEEN_LOG_LINES:
                    print(f"{role}: {done:,} of {len(order):,}", file=sys.stderr)
                    logged = monotonic()
    if errors := [reply.error for reply in replies.values() if reply.error]:
        print(
            f"warning: {role}: {len(errors):,} of {len(replies):,} calls failed: {errors[0]}",
            file=sys.stderr,
        )
    return [replies[key] for key in keys]
