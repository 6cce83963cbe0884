"""What huggingface_hub leaves to its caller: a time limit, an end to its one endless retry, and plain errors."""

import json
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager

from huggingface_hub import set_client_factory
from huggingface_hub.errors import HfHubHTTPError
from huggingface_hub.utils import _http, httpx

from ...source.errors import CheckError, InputError

TIMEOUT_VARIABLE = "TOOLDEFER_HUB_TIMEOUT"
_DEFAULT_TIMEOUT = 90
_CREATE_TRIES = 4

_CAUSES = {
    401: "the Hub refused the login (401); run `hf auth login` or set HF_TOKEN",
    403: "the Hub denied access (403); the token may lack that right",
    412: "someone else committed meanwhile (412)",
    429: "the Hub's rate limit is reached (429); wait a few minutes",
}


class HubError(CheckError):
    """A request that failed, with the HTTP status if there was an answer."""

    def __init__(self, message: str, status: int | None = None) -> None:
        super().__init__(message)
        self.status = status


def _timeout() -> int:
    text = os.environ.get(TIMEOUT_VARIABLE, "").strip() or str(_DEFAULT_TIMEOUT)
    if not (text.isdecimal() and len(text) < 7 and int(text)):
        raise InputError(f"{TIMEOUT_VARIABLE} must be a whole number of seconds, not {text!r}")
    return int(text)


@contextmanager
def bounded_requests() -> Iterator[None]:
    """Within this block, no request of the Hub client waits or repeats for ever."""
    limits, creations = httpx.Timeout(_timeout()).as_dict(), 0

    def bound(request: httpx.Request) -> None:
        nonlocal creations
        # Several client methods pass timeout=None, which would override a limit set on the session.
        request.extensions["timeout"] = limits
        if request.url.path.endswith("/api/repos/create"):
            # create_repo repeats a "conflicting operation" answer without pause or limit.
            if creations == _CREATE_TRIES:
                raise RuntimeError("the Hub keeps reporting a conflicting operation (409)")
            time.sleep(creations / 2)
            creations += 1

    def make_session() -> httpx.Client:
        session = original()
        session.event_hooks["request"].append(bound)
        return session

    # The client replaces its session after a connection error, so the factory must be wrapped. It has no public getter,
    # and building on it keeps the proxy and certificate settings of a program that embeds tooldefer.
    original = _http._GLOBAL_CLIENT_FACTORY
    set_client_factory(make_session)
    try:
        yield
    finally:
        set_client_factory(original)


@contextmanager
def plain_errors(doing: str, token: str | None) -> Iterator[None]:
    """Turn whatever the client raises into a HubError of one line that never holds the token."""
    try:
        yield
    except (
        httpx.HTTPError,
        httpx.InvalidURL,
        OSError,
        ValueError,
        RuntimeError,
        KeyError,
        TypeError,
    ) as error:
        status, cause = _explain(error)
        cause = cause.replace(token, "[token]") if token else cause
        cause = " ".join("".join(c if c.isprintable() else " " for c in cause).split())
        raise HubError(f"could not {doing}: {cause[:400]}", status) from None


def _explain(error: BaseException) -> tuple[int | None, str]:
    # A failed transfer arrives as a RuntimeError, with the real failure as its cause.
    if isinstance(error, RuntimeError) and error.__cause__:
        return _explain(error.__cause__)
    if isinstance(error, HfHubHTTPError):
        status = error.response.status_code
        cause = _CAUSES.get(
            status, f"the Hub {'failed' if status >= 500 else 'refused'} ({status})"
        )
        return (
            status,
            f'{cause}; it said "{error.server_message}"' if error.server_message else cause,
        )
    if isinstance(error, httpx.TimeoutException):
        return None, f"no answer within {_timeout()} s ({TIMEOUT_VARIABLE} sets that limit)"
    if isinstance(error, httpx.TransportError):
        return None, f"the connection failed ({error})"
    if isinstance(error, json.JSONDecodeError | KeyError | TypeError):
        return None, "the answer was not the Hub's JSON; the Hub or a proxy may be down"
    return None, str(error)
