"""One chat-completions call, through the official `openai` client.

That client decides what is tried again and when, and reads every form of Retry-After. It is made
for one trusted service, so it is given a connection that is fit for any server that a user names.
"""

from dataclasses import dataclass
from time import monotonic
from typing import Any, Self

import httpx2
import openai

from ...source.canonical import MAX_JSON_CHARACTERS
from .completion import Answered, read_completion

_QUOTED_CHARACTERS = 200
_WEB_TOKEN_START = "eyJ"
# A busy or broken server may quote the request, without objecting to anything in it.
_PASSING_STATUSES = (408, 409, 429, 500, 502, 503, 504)


@dataclass(frozen=True)
class Failure:
    """Why a call's last attempt gave no reply."""

    #: One line for the user, without the API key.
    summary: str
    #: The status and the body, if the server answered with an error.
    status: int | None = None
    body: str = ""

    @property
    def complaint(self) -> str:
        """What the server has against the request, if it refused it."""
        return "" if self.status in _PASSING_STATUSES else self.body


class ChatClient:
    """Posts requests to one address, from any thread. Use it in a `with`, which closes it."""

    def __init__(
        self,
        address: httpx2.URL,
        *,
        api_key: str | None,
        connections: int,
        timeout: float,
        retries: int,
    ) -> None:
        self._host = address.host
        self._api_key = (api_key or "").strip()
        self._timeout = timeout
        # The client insists on a key, and looks in the environment unless it is given one.
        self._client = openai.OpenAI(
            api_key="unused",
            base_url=address,
            max_retries=retries,
            http_client=_Connection(address, self._api_key, connections, timeout),
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._client.close()

    def send(self, body: dict[str, Any]) -> Answered | Failure:
        """Post a request's JSON body, as often as it takes or is allowed."""
        try:
            response = self._client.post("", body=body, cast_to=httpx2.Response)
        except openai.APIStatusError as error:
            return self._refusal(error.response)
        except openai.APITimeoutError:
            return Failure(f"no reply within {self._timeout:g} s")
        except openai.APIConnectionError as error:
            if isinstance(error.__cause__, _MalformedAnswer):
                return Failure(f"not a chat completion: {error.__cause__}")
            return Failure(f"cannot reach {self._host}: {error.__cause__}")
        except UnicodeEncodeError:
            return Failure("the request holds text that is not valid Unicode")
        return read_completion(response.content)

    def _refusal(self, response: httpx2.Response) -> Failure:
        body = response.text
        if self._api_key:
            body = body.replace(self._api_key, "…")
        quoted = " ".join(body[:_QUOTED_CHARACTERS].split())
        status = response.status_code
        return Failure(f"HTTP {status}: {quoted!a}", status=status, body=body)


class _MalformedAnswer(httpx2.RequestError):
    """An answer that is no completion. As a RequestError, it is tried again like a lost one."""


class _Connection(httpx2.Client):
    """Sends only a request's body and the user's key, and bounds the answer in time and size."""

    def __init__(self, address: httpx2.URL, api_key: str, connections: int, seconds: float) -> None:
        headers = {"Content-Type": "application/json"}
        if api_key:
            headers["Authorization"] = f"Bearer {api_key}"
        # Azure reads a key from this header, under any host name, and a token from the other.
        if api_key and not api_key.startswith(_WEB_TOKEN_START):
            headers["api-key"] = api_key
        limits = httpx2.Limits(max_connections=connections)
        super().__init__(headers=headers, timeout=seconds, limits=limits, follow_redirects=False)
        self._address = address
        self._seconds = seconds

    def send(self, request: httpx2.Request, **options: Any) -> httpx2.Response:
        """Make one attempt, and return its response with the body read."""
        deadline = monotonic() + self._seconds
        # The openai client's headers are left behind. It fills them from OPENAI_ORG_ID,
        # OPENAI_CUSTOM_HEADERS and the like, which were not meant for this server.
        own_request = self.build_request("POST", self._address, content=request.content)
        response = super().send(own_request, stream=True)
        try:
            body = _read_body(response, deadline)
        finally:
            response.close()

        if response.is_success:
            try:
                read_completion(body)
            except ValueError as error:
                raise _MalformedAnswer(str(error)) from None

        headers = response.headers.copy()
        headers.pop("Content-Encoding", None)
        return httpx2.Response(response.status_code, headers=headers, content=body, request=request)


def _read_body(response: httpx2.Response, deadline: float) -> bytes:
    """The decompressed body, unless it is too long or comes too late."""
    body = bytearray()
    for chunk in response.iter_bytes():
        body += chunk
        if len(body) > MAX_JSON_CHARACTERS:
            raise _MalformedAnswer(f"it is longer than {MAX_JSON_CHARACTERS:,} bytes")
        # The connection's own timeout starts anew with every byte.
        if monotonic() > deadline:
            raise httpx2.ReadTimeout("too slow")
    return bytes(body)
