"""A model behind an OpenAI-compatible server, such as vLLM, llama.cpp or Ollama."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from multiprocessing.pool import ThreadPool
from typing import TYPE_CHECKING, Any

import httpx2
from msgspec.structs import replace

from ...prompt.native import Tools
from ...source.errors import InputError
from ...source.terminal import note
from .completion import Answered
from .dialect import Dialect
from .interface import Reply, Request, schema_of, with_tools
from .overflow import was_cut
from .structured import keeps_to, may_refuse_a_schema, response_format

if TYPE_CHECKING:
    from .chat_client import ChatClient, Failure

_FAILURES_BEFORE_GIVING_UP = 16
# These blame one request, as for a prompt that is too long, and say nothing of the next.
_REQUEST_AT_FAULT = (400, 413, 422)


@dataclass
class Endpoint:
    """The model that the server at `url` knows as `name`.

    Timeouts, lost connections, malformed answers and statuses such as 429 and 503 are tried again.
    A parameter that the server refuses is left out. A prompt that it cuts gives a failed call.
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
    #: Function schemas that go with every request, for a model that makes native calls.
    tools: Tools = field(default=(), repr=False)
    _dialect: Dialect = field(default=Dialect(), init=False)
    #: None until the server has taken or refused one.
    _takes_schemas: bool | None = field(default=None, init=False)
    _failures_in_a_row: int = field(default=0, init=False)

    def __post_init__(self) -> None:
        self._address = _completions_address(self.url)
        if self.api_key and not (self.api_key.isascii() and self.api_key.isprintable()):
            raise InputError("the API key holds a character that a header cannot carry")

    @property
    def identity(self) -> str:
        """The name and the address, since two servers may give one name to different models."""
        return with_tools(f"{self.name} at {self._address}", self.tools)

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
            return index, self._call(client, requests[index], max_tokens)

        self._failures_in_a_row = 0
        # Unlike an executor's threads, these do not hold up Ctrl-C while they wait to try again.
        with client, ThreadPool(self.concurrency) as pool:
            yield from pool.imap_unordered(answer, range(len(requests)))

    def _call(self, client: "ChatClient", request: Request, max_tokens: int) -> Reply:
        # A dead server would otherwise cost every remaining request its full round of timeouts.
        if self._failures_in_a_row >= _FAILURES_BEFORE_GIVING_UP:
            reason = f"not asked, as {_FAILURES_BEFORE_GIVING_UP} calls in a row had failed"
            return Reply(error=reason)

        answer = self._send(client, request, max_tokens)
        if not isinstance(answer, Answered):
            if answer.status not in _REQUEST_AT_FAULT:
                self._failures_in_a_row += 1
            return Reply(error=answer.summary)

        self._failures_in_a_row = 0
        counted = answer.prompt_tokens
        if counted and was_cut(request, counted, partial(self._count_tokens, client)):
            return Reply(
                error=f"the server cut the prompt to {counted:,} tokens; raise its context length"
            )
        return answer.reply

    def _count_tokens(self, client: "ChatClient", request: Request) -> int | None:
        answer = self._send(client, request, max_tokens=1)
        return answer.prompt_tokens if isinstance(answer, Answered) else None

    def _send(
        self, client: "ChatClient", request: Request, max_tokens: int
    ) -> "Answered | Failure":
        """Post the request with its schema, or without it if that is what the server refuses."""
        body: dict[str, Any] = {"model": self.name, "messages": request, "stream": False}
        if self.tools:
            body["tools"] = list(self.tools)
        schema = schema_of(request)
        if not schema or self._takes_schemas is False:
            return self._send_reworded(client, body, max_tokens)

        dialect = self._dialect
        first = self._send_narrowed(client, body | dialect.parameters(max_tokens), schema)
        if isinstance(first, Answered) or not may_refuse_a_schema(first.status, first.body):
            return first
        free = self._send_reworded(client, body, max_tokens)
        if not isinstance(free, Answered):
            return free
        if self._dialect != dialect:
            again = self._send_narrowed(client, body | self._dialect.parameters(max_tokens), schema)
            if isinstance(again, Answered):
                return again
        # A server that has taken other schemas refuses only this one, perhaps for its size.
        if self._takes_schemas is None:
            self._takes_schemas = False
            note(f"{self.name}: the server refuses a schema, so replies are free: {first.summary}")
        return free

    def _send_narrowed(
        self, client: "ChatClient", body: dict[str, Any], schema: str
    ) -> "Answered | Failure":
        answer = client.send(body | response_format(schema))
        if not isinstance(answer, Answered):
            return answer
        self._takes_schemas = True
        return answer._replace(reply=replace(answer.reply, narrowed=keeps_to(answer.reply, schema)))

    def _send_reworded(
        self, client: "ChatClient", body: dict[str, Any], max_tokens: int
    ) -> "Answered | Failure":
        """Post the body, reworded for as long as the server objects to its parameters."""
        dialect = self._dialect
        while True:
            answer = client.send(body | dialect.parameters(max_tokens))
            if isinstance(answer, Answered):
                # Only now, as a complaint may name a parameter that was not at fault.
                self._dialect = dialect
                return answer
            reworded = dialect.after_refusal(answer.complaint)
            if reworded is None:
                return answer
            dialect = reworded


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
