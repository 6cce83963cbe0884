"""Reading a server's chat completion into a reply."""

import math
from typing import Any, NamedTuple

import msgspec

from ...source.canonical import strict_json
from .interface import Reply


class _Token(msgspec.Struct):
    logprob: float | None = None


class _Logprobs(msgspec.Struct):
    content: list[_Token] | None = None


class _Message(msgspec.Struct):
    content: str | list[dict[str, Any]] | None = None
    tool_calls: list[Any] | None = None
    reasoning_content: Any = None
    reasoning: Any = None


class _Choice(msgspec.Struct):
    message: _Message
    logprobs: _Logprobs | None = None
    finish_reason: str | None = None


class _Usage(msgspec.Struct):
    prompt_tokens: int | None = None


class _Completion(msgspec.Struct):
    choices: tuple[_Choice]
    usage: _Usage | None = None


class Answered(NamedTuple):
    """What a server answered."""

    reply: Reply
    #: How many tokens of the prompt it read, if it says.
    prompt_tokens: int | None


def read_completion(body: bytes) -> Answered:
    """The reply in a response's body. Raises ValueError unless that is a completion of one choice.

    The openai package would take any JSON here, and leave a wrong type to fail later.
    """
    document = strict_json(body.decode(errors="replace"))
    try:
        completion = msgspec.convert(document, _Completion)
    except msgspec.ValidationError as error:
        raise ValueError(str(error)) from None
    (choice,) = completion.choices
    message = msgspec.structs.asdict(choice.message)
    reply = Reply.from_message(message, choice.finish_reason, _probability(choice.logprobs))
    return Answered(reply, completion.usage.prompt_tokens if completion.usage else None)


def _probability(logprobs: _Logprobs | None) -> float | None:
    """The probability of all the tokens, if the server gave that of each."""
    if logprobs is None or not logprobs.content:
        return None
    total = 0.0
    for token in logprobs.content:
        if token.logprob is None:
            return None
        total += min(token.logprob, 0.0)
    return math.exp(total)
