"""What a chat model is to the rest of the runtime: it takes requests and gives replies."""

import json
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, Protocol, Self

from msgspec import Struct

from ...prompt.chat import Message
from ...prompt.native import Tools
from ...prompt.reasoning import has_reasoning_apart, message_text, shows_reasoning
from ...prompt.reply import CUT_OFF, read_answer

#: The messages of one conversation, which the model is to continue.
Request = list[Message]
#: The room for reasoning that is added to a limit which is meant for the answer alone.
REASONING_TOKENS = 4096


class NarrowedRequest(list[Message]):
    """A request with a schema for its reply. A model that cannot keep to one replies freely."""

    def __init__(self, messages: Request, schema: str) -> None:
        super().__init__(messages)
        #: A JSON Schema, as JSON, which takes far less memory than its objects.
        self.schema = schema


def schema_of(request: Request) -> str | None:
    """The schema that the request's reply is to keep to, if there is one."""
    return request.schema if isinstance(request, NarrowedRequest) else None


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
    #: The server set reasoning apart from `content`. It is not kept.
    reasoned_apart: bool = False
    #: It was held to its request's schema.
    narrowed: bool = False

    @classmethod
    def from_message(
        cls, message: Mapping[str, Any], finish_reason: object, confidence: float | None
    ) -> Self:
        """The reply in an assistant message as a server gives it."""
        tool_calls = message.get("tool_calls")
        return cls(
            content=message_text(message),
            tool_calls=tool_calls if tool_calls and isinstance(tool_calls, list) else None,
            confidence=confidence,
            truncated=finish_reason in CUT_OFF,
            reasoned_apart=has_reasoning_apart(message),
        )

    @property
    def reasoned(self) -> bool:
        """Whether the model is seen to have reasoned, in its text or apart from it."""
        return self.reasoned_apart or shows_reasoning(self.content)

    def require_whole(self) -> None:
        """Raise ValueError if the reply was cut off, or is nothing but reasoning."""
        if self.truncated and self.reasoned:
            raise ValueError("cut off at the token limit, which its reasoning counts against")
        if self.truncated:
            raise ValueError("cut off at the token limit")
        if self.reasoned_apart and not (self.content.strip() or self.tool_calls):
            raise ValueError("the reply has reasoning, and no answer after it")

    def answer(self) -> str:
        """The text after any reasoning. Raises ValueError, which says why, if there is none."""
        self.require_whole()
        return read_answer(self.message)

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


def with_tools(identity: str, tools: Tools) -> str:
    """The identity of a model that is offered these tools, which change its replies."""
    return f"{identity} with {json.dumps(tools)}" if tools else identity
