"""Reading a server's chat completion into a reply."""

import math
from typing import Any

import msgspec

from ...source.canonical import strict_json
from .interface import Reply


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


def read_completion(body: bytes) -> Reply:
    """The reply in a response's body. Raises ValueError unless that is a completion of one choice.

    The openai package would take any JSON here, and leave a wrong type to fail later.
    """
    document = strict_json(body.decode(errors="replace"))
    try:
        (choice,) = msgspec.convert(document, _Completion).choices
    except msgspec.ValidationError as error:
        raise ValueError(str(error)) from None
    return Reply(
        content=choice.message.content or "",
        tool_calls=choice.message.tool_calls or None,
        confidence=_probability(choice.logprobs),
        truncated=choice.finish_reason == "length",
    )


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
