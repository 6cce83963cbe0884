"""A model behind an OpenAI-compatible server, such as vLLM, llama.cpp or Ollama."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from multiprocessing.pool import ThreadPool
from typing import TYPE_CHECKING, Any

import httpx2

from ...source.errors import InputError
from .interface import Reply, Request

if TYPE_CHECKING:
    from .chat_client import ChatClient

_FAILURES_BEFORE_GIVING_UP = 16
# These blame one request, as for a prompt that is too long, and say nothing of the next.
_REQUEST_AT_FAULT = (400, 413, 422)


@dataclass
class Endpoint:
    """The model that the server at `url` knows as `name`.

    Timeouts, lost connections, malformed answers and statuses such as 429 and 503 are tried again.
    After 16 failed calls in a row, the remaining ones fail without being sent.
    """

    name: str
    #: The base URL, which usually ends in /v1.
    url: str
    #: The only key that is sent. None is taken from the environment.
    api_key: str | None = field(default=None, repr=False)
    #: How many requests are under way at a time.
    concurrency: int = 8
    #: Seconds for one attempt.
    timeout: float = 120
    #: How many more attempts follow one that failed.
    retries: int = 3
    _gives_logprobs: bool = field(default=True, init=False)
    _failures_in_a_row: int = field(default=0, init=False)

    def __post_init__(self) -> None:
        self._address = _completions_address(self.url)
        if self.api_key and not (self.api_key.isascii() and self.api_key.isprintable()):
            raise InputError("the API key holds a character that a header cannot carry")

    @property
    def identity(self) -> str:
        """The name and the address, since two servers may give one name to different models."""
        return f"{self.name} at {self._address}"

    def complete(self, requests: Sequence[Request], max_tokens: int) -> Iterator[tuple[int, Reply]]:
        """Yield each request's index and reply, as the replies arrive."""
        # The openai package is slow to import, and only a run that calls a server needs it.
        from .chat_client import ChatClient

        client = ChatClient(
            self._address,
            api_key=self.api_key,
            connections=self.concurrency,
            timeout=self.timeout,
            retries=self.retries,
        )

        def answer(index: int) -> tuple[int, Reply]:
            body = {
                "model": self.name,
                "messages": requests[index],
                "max_tokens": max_tokens,
                "temperature": 0,
                "stream": False,
            }
            return index, self._call(client, body)

        self._failures_in_a_row = 0
        # Unlike an executor's threads, these do not hold up Ctrl-C while they wait to try again.
        with client, ThreadPool(self.concurrency) as pool:
            yield from pool.imap_unordered(answer, range(len(requests)))

    def _call(self, client: "ChatClient", body: dict[str, Any]) -> Reply:
        # A dead server would otherwise cost every remaining request its full round of timeouts.
        if self._failures_in_a_row >= _FAILURES_BEFORE_GIVING_UP:
            reason = f"not asked, as {_FAILURES_BEFORE_GIVING_UP} calls in a row had failed"
            return Reply(error=reason)

        asks_for_logprobs = self._gives_logprobs
        answer = client.send(body | {"logprobs": True} if asks_for_logprobs else body)
        if isinstance(answer, Reply):
            self._failures_in_a_row = 0
            return answer
        if asks_for_logprobs and answer.refuses("logprob"):
            self._gives_logprobs = False
            return self._call(client, body)
        if answer.status not in _REQUEST_AT_FAULT:
            self._failures_in_a_row += 1
        return Reply(error=answer.summary)


def _completions_address(base_url: str) -> httpx2.URL:
    """Where requests are posted. A URL that already ends in /chat/completions is taken too."""
    try:
        url = httpx2.URL(base_url)
    except httpx2.InvalidURL:
        url = None
    if url is None or url.scheme not in ("http", "https") or not url.host:
        raise InputError(f"{base_url}: an endpoint is a URL like http://localhost:8000/v1")
    base_path = url.path.rstrip("/").removesuffix("/chat/completions")
    return url.copy_with(path=f"{base_path}/chat/completions")
