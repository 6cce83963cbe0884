"""A model behind an OpenAI-compatible chat-completions endpoint, such as vLLM, llama.cpp or Ollama."""

import math
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass, field
from threading import Event
from time import monotonic
from typing import Any

import httpx2
import msgspec

from ...source.canonical import MAX_JSON_CHARACTERS, strict_json
from ...source.errors import InputError
from .interface import Reply, Request

_RETRIED = frozenset((408, 409, 425, 429, 500, 502, 503, 504))
# Statuses that blame one request, as for a prompt that is too long, and say nothing of the next.
_REQUEST_AT_FAULT = frozenset((400, 413, 422))
_LONGEST_PAUSE = 60.0
_FAILURES_BEFORE_GIVING_UP = 16


class _Token(msgspec.Struct):
    logprob: float | None = None


class _Logprobs(msgspec.Struct):
    content: list[_Token] | None = None


class _Message(msgspec.Struct):
    content: str | None = None
    tool_calls: list[Any] | None = None


class _Choice(msgspec.Struct):
    message: _Message
    logprobs: _Logprobs | None = None
    finish_reason: str | None = None


class _Completion(msgspec.Struct):
    choices: tuple[_Choice]


@dataclass
class Endpoint:
    name: str
    #: The base URL, which usually ends in /v1.
    url: str
    api_key: str | None = field(default=None, repr=False)
    concurrency: int = 8
    #: Seconds for one attempt.
    timeout: float = 120
    retries: int = 3
    #: Seconds before the first retry, doubled for each further one.
    pause: float = 0.5
    _logprobs: bool = field(default=True, init=False)
    _failures: int = field(default=0, init=False)

    def __post_init__(self) -> None:
        try:
            url = httpx2.URL(self.url)
        except httpx2.InvalidURL:
            url = httpx2.URL()
        if url.scheme not in ("http", "https") or not url.host:
            raise InputError(f"{self.url}: an endpoint is a URL like http://localhost:8000/v1")
        if self.api_key and not (self.api_key.isascii() and self.api_key.isprintable()):
            raise InputError("the API key holds a character that a header cannot carry")
        self._address = url.copy_with(
            path=url.path.rstrip("/").removesuffix("/chat/completions") + "/chat/completions"
        )

    @property
    def identity(self) -> str:
        return f"{self.name} at {self._address}"

    def complete(self, requests: Sequence[Request], max_tokens: int) -> Iterator[tuple[int, Reply]]:
        headers = {"Authorization": f"Bearer {self.api_key.strip()}"} if self.api_key else {}
        limits = httpx2.Limits(max_connections=self.concurrency)
        stop, pool, self._failures = Event(), ThreadPoolExecutor(self.concurrency), 0
        with httpx2.Client(headers=headers, timeout=self.timeout, limits=limits) as client:
            try:
                body = {
                    "model": self.name,
                    "max_tokens": max_tokens,
                    "temperature": 0,
                    "stream": False,
                }
                futures = {
                    pool.submit(self._call, client, body | {"messages": request}, stop): index
                    for index, request in enumerate(requests)
                }
                for future in as_completed(futures):
                    yield futures[future], future.result()
            finally:
                stop.set()
                pool.shutdown(wait=False, cancel_futures=True)

    def _call(self, client: httpx2.Client, body: dict[str, Any], stop: Event) -> Reply:
        # A dead server would otherwise cost every remaining request its full round of timeouts.
        if self._failures >= _FAILURES_BEFORE_GIVING_UP:
            return Reply(
                error=f"not asked, as {_FAILURES_BEFORE_GIVING_UP} calls in a row had failed"
            )
        attempt = 0
        while True:
            asked_logprobs, status, pause = self._logprobs, None, self.pause * 2**attempt
            try:
                response, text = self._post(
                    client, body | ({"logprobs": True} if asked_logprobs else {})
                )
                if response.is_success:
                    reply = _as_reply(text)
                    self._failures = 0
                    return reply
                status = response.status_code
                if asked_logprobs and status not in _RETRIED and "logprob" in text.lower():
                    self._logprobs = False
                    continue
                said = " ".join(
                    (text.replace(self.api_key, "…") if self.api_key else text)[:200].split()
                )
                fault = f"HTTP {status}: {said!a}"
                if (wait := response.headers.get("Retry-After", "")).isdecimal():
                    pause = float(wait)
            except httpx2.TimeoutException:
                fault = f"no reply within {self.timeout:g} s"
            except httpx2.HTTPError as error:
                fault = f"cannot reach {self._address.host}: {error}"
            except (ValueError, msgspec.ValidationError) as error:
                fault = f"not a chat completion: {error}"
            attempt += 1
            if (
                attempt > self.retries
                or (status and status not in _RETRIED)
                or stop.wait(min(pause, _LONGEST_PAUSE))
            ):
                self._failures += status not in _REQUEST_AT_FAULT
                return Reply(error=fault)

    def _post(self, client: httpx2.Client, body: dict[str, Any]) -> tuple[httpx2.Response, str]:
        deadline, received = monotonic() + self.timeout, bytearray()
        with client.stream("POST", self._address, json=body) as response:
            for chunk in response.iter_bytes():
                received += chunk
                if len(received) > MAX_JSON_CHARACTERS:
                    raise ValueError(f"it is longer than {MAX_JSON_CHARACTERS:,} bytes")
                # The client's own timeout starts anew with every byte.
                if monotonic() > deadline:
                    raise httpx2.ReadTimeout("too slow")
        return response, received.decode(errors="replace")


def _as_reply(text: str) -> Reply:
    (choice,) = msgspec.convert(strict_json(text), _Completion).choices
    tokens = (choice.logprobs and choice.logprobs.content) or []
    known = [min(token.logprob, 0.0) for token in tokens if token.logprob is not None]
    confidence = math.exp(sum(known)) if known and len(known) == len(tokens) else None
    message = choice.message
    return Reply(
        message.content or "",
        message.tool_calls or None,
        confidence,
        choice.finish_reason == "length",
    )
