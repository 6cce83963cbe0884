"""What huggingface_hub leaves to its caller: a time limit, and an end to its one endless retry."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from huggingface_hub import get_session
from huggingface_hub.utils import httpx

from ...source.errors import InputError

TIMEOUT_VARIABLE = "TOOLDEFER_HUB_TIMEOUT"
_DEFAULT_TIMEOUT = 90
_MAX_TIMEOUT_DIGITS = 6


class CreationConflict(RuntimeError):
    """The Hub is busy with a repository of this name, and may create it when asked again."""


def timeout_seconds() -> int:
    """How long a request may go without an answer."""
    text = os.environ.get(TIMEOUT_VARIABLE, "").strip()
    if not text:
        return _DEFAULT_TIMEOUT
    if not text.isdecimal() or len(text) > _MAX_TIMEOUT_DIGITS or int(text) == 0:
        raise InputError(f"{TIMEOUT_VARIABLE} must be a whole number of seconds, not {text!r}")
    return int(text)


@contextmanager
def bounded_requests() -> Iterator[None]:
    """Within this block, no request of the Hub client waits or repeats for ever.

    It adds hooks to the client's own session and takes them off again, so a program that embeds
    tooldefer keeps the proxy and certificates that it has set there.
    """
    timeout = httpx.Timeout(timeout_seconds())

    def bound(request: httpx.Request) -> None:
        # Several client methods pass timeout=None, which would override the session's limit.
        request.extensions["timeout"] = timeout.as_dict()
        request.extensions["trace"] = _keep_session

    hooks = get_session().event_hooks
    hooks["request"].append(bound)
    hooks["response"].append(_raise_creation_conflict)
    try:
        yield
    finally:
        hooks["request"].remove(bound)
        hooks["response"].remove(_raise_creation_conflict)


def _keep_session(event: str, details: dict[str, Any]) -> None:
    # After a ConnectError the client retries on a new session, which would lack our hooks.
    # After any other NetworkError it retries on this one.
    if event.endswith(("connect_tcp.failed", "start_tls.failed")):
        failure = details["exception"]
        if isinstance(failure, Exception):
            raise httpx.NetworkError(str(failure))


def _raise_creation_conflict(response: httpx.Response) -> None:
    # create_repo would repeat this request without pause or limit.
    creating = response.request.url.path.endswith("/api/repos/create")
    if creating and response.status_code == 409 and b"conflicting operation" in response.read():
        raise CreationConflict("the Hub keeps reporting a conflicting operation (409)")
