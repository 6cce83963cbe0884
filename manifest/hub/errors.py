"""The Hub client's many exceptions, as one error of one line that never holds the token."""

import json
from collections.abc import Iterator
from contextlib import contextmanager

from huggingface_hub.errors import HfHubHTTPError
from huggingface_hub.utils import httpx

from ...source.errors import CheckError
from .session import TIMEOUT_VARIABLE, timeout_seconds

SAFE_TO_REPEAT = "It is safe to run the same push again."

_MAX_CAUSE_CHARACTERS = 400
_CLIENT_ERRORS = (
    httpx.HTTPError,
    httpx.InvalidURL,
    OSError,
    ValueError,
    RuntimeError,
    KeyError,
    TypeError,
)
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

    @property
    def may_have_landed(self) -> bool:
        """Whether the Hub may have acted on the request all the same."""
        return self.status is None or self.status >= 500


@contextmanager
def plain_errors(doing: str, token: str | None) -> Iterator[None]:
    """Turn whatever the client raises into the HubError "could not DOING: cause"."""
    try:
        yield
    except _CLIENT_ERRORS as raised:
        error = _first_failure(raised)
        cause = _explain(error)
        if token:
            cause = cause.replace(token, "[token]")
        status = error.response.status_code if isinstance(error, HfHubHTTPError) else None
        raise HubError(f"could not {doing}: {_one_line(cause)}", status) from None


def _first_failure(error: BaseException) -> BaseException:
    # A failed transfer arrives as a RuntimeError, with the real failure as its cause.
    while isinstance(error, RuntimeError) and error.__cause__:
        error = error.__cause__
    return error


def _explain(error: BaseException) -> str:
    if isinstance(error, HfHubHTTPError):
        return _explain_answer(error)
    if isinstance(error, httpx.TimeoutException):
        return f"no answer within {timeout_seconds()} s ({TIMEOUT_VARIABLE} sets that limit)"
    if isinstance(error, httpx.TransportError):
        return f"the connection failed ({error})"
    if isinstance(error, json.JSONDecodeError | KeyError | TypeError):
        return "the answer was not the Hub's JSON; the Hub or a proxy may be down"
    return str(error)


def _explain_answer(error: HfHubHTTPError) -> str:
    status = error.response.status_code
    verb = "failed" if status >= 500 else "refused"
    cause = _CAUSES.get(status, f"the Hub {verb} ({status})")
    if error.server_message:
        return f'{cause}; it said "{error.server_message}"'
    return cause


def _one_line(text: str) -> str:
    printable = "".join(character if character.isprintable() else " " for character in text)
    return " ".join(printable.split())[:_MAX_CAUSE_CHARACTERS]
