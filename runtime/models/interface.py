"""What a chat model is to the rest of the runtime."""

from collections.abc import Iterator, Sequence
from typing import Any, Protocol

from msgspec import Struct

from ...prompt.chat import Message

Request = list[Message]


class Reply(Struct, frozen=True, omit_defaults=True):
    """An assistant's message, or why there is none."""

    content: str = ""
    tool_calls: list[Any] | None = None
    #: The probability of the whole reply, where the back end gives its tokens' probabilities.
    confidence: float | None = None
    #: It stopped at the token limit, so even text that parses may not be what the model meant.
    truncated: bool = False
    #: Why the model gave no reply.
    error: str | None = None

    @property
    def message(self) -> Message:
        calls = {"tool_calls": self.tool_calls} if self.tool_calls else {}
        return {"role": "assistant", "content": self.content, **calls}


class Model(Protocol):
    #: As the user named it.
    name: str

    @property
    def identity(self) -> str:
        """Differs whenever the replies may, so that a journal never answers for another model."""
        ...

    def complete(self, requests: Sequence[Request], max_tokens: int) -> Iterator[tuple[int, Reply]]:
        """Yield each request's index and greedy reply, in any order. A fault is a reply with `error`."""
        ...
