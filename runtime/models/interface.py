"""What a chat model is to the rest of the runtime: it takes requests and gives replies."""

from collections.abc import Iterator, Sequence
from typing import Any, Protocol

from msgspec import Struct

from ...prompt.chat import Message

#: The messages of one conversation, which the model is to continue.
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
        """The reply as the assistant's turn of a conversation."""
        message: Message = {"role": "assistant", "content": self.content}
        if self.tool_calls:
            message["tool_calls"] = self.tool_calls
        return message


class Model(Protocol):
    """Anything that answers requests. Call it through `ask`, which adds order and a journal."""

    #: As the user named it.
    name: str

    @property
    def identity(self) -> str:
        """Differs whenever the replies may, so that a journal never answers for another model."""
        ...

    def complete(self, requests: Sequence[Request], max_tokens: int) -> Iterator[tuple[int, Reply]]:
        """Yield each request's index and greedy reply, in any order.

        A fault of one call is a reply with `error`, not an exception.
        """
        ...
