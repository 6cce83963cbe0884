"""Reply contracts: which form a chat request asked for, and whether a response has it."""

import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any, Literal, get_args

from msgspec import Struct

from ..prompt.reply import strip_fence
from ..source.canonical import strict_json
from .instructions import form_asked, listed_values, quoted_strings

Kind = Literal["json_object", "json_format", "tool_args", "exact_integer", "exact_string", "enum"]
KINDS: tuple[Kind, ...] = get_args(Kind)

_INTEGER = re.compile(r"[-+]?[0-9]+")


class ReplyCheck(Struct, frozen=True):
    """Whether a response met its contract, which contract that was, and why."""

    status: Literal["passed", "failed", "not_applicable"]
    kind: Kind | None
    reason: str


def detect_contract(request: Mapping[str, Any]) -> Kind | None:
    """The contract that a chat-completions request declares, or None.

    It is looked for in `response_format`, then in `tools`, then in the prompt's words.
    """
    declared = request.get("response_format")
    if isinstance(declared, Mapping) and declared.get("type") in ("json_object", "json_schema"):
        return "json_object"
    if request.get("tools") and request.get("tool_choice") != "none":
        return "tool_args"
    for text in _instructions(request.get("messages") or ()):
        form = form_asked(text)
        if form:
            return form
    return None


def verify_reply(
    kind: Kind | None, messages: Sequence[Mapping[str, Any]], response: object
) -> ReplyCheck:
    """Whether a response to these messages has the form `kind`.

    The response is a chat completion, its assistant message, or that message's text.
    """
    if kind is None:
        return ReplyCheck("not_applicable", None, "the request declares no contract")
    if kind not in KINDS:
        raise ValueError(f"kind is one of {', '.join(KINDS)}")

    allowed: list[str] = []
    if kind == "enum":
        allowed = _nearest(listed_values, messages)
        if not allowed:
            return ReplyCheck("not_applicable", kind, 'the prompt has no "one of:" list')
    elif kind == "exact_string":
        allowed = _nearest(quoted_strings, messages)
        if not allowed:
            return ReplyCheck("not_applicable", kind, "the prompt quotes no string")

    try:
        reason = _require(kind, _message(response), allowed)
    except ValueError as error:
        return ReplyCheck("failed", kind, str(error))
    return ReplyCheck("passed", kind, reason)


def _require(kind: Kind, message: Mapping[str, Any], allowed: list[str]) -> str:
    """Why the message meets the contract. Raises ValueError with why it does not."""
    if kind == "tool_args":
        _require_arguments(message.get("tool_calls"))
        return "every tool call's arguments are strict JSON"

    body = _text(message).strip()
    if not body:
        raise ValueError("the reply has no text")
    if kind in ("json_object", "json_format"):
        strict_json(strip_fence(body))
        return "the reply is strict JSON"

    if kind == "exact_integer":
        wanted = "a bare integer"
        met = _INTEGER.fullmatch(body) is not None
    elif kind == "exact_string":
        wanted = "a string that the prompt quotes"
        met = body in [string.strip() for string in allowed]
    else:
        wanted = f"one of: {', '.join(allowed)}"
        met = body.casefold() in [value.casefold() for value in allowed]
    if not met:
        raise ValueError(f"the reply is not {wanted}")
    return f"the reply is {wanted}"


def _require_arguments(calls: object) -> None:
    if not isinstance(calls, list) or not calls:
        raise ValueError("the reply has no tool call")
    for index, call in enumerate(calls):
        match call:
            case {"function": {"arguments": str(arguments)}}:
                try:
                    strict_json(arguments)
                except ValueError as error:
                    raise ValueError(f"tool_calls[{index}].function.arguments: {error}") from None
            # Ollama and chat templates hand over arguments that are parsed already.
            case {"function": {"arguments": dict()}}:
                pass
            case _:
                raise ValueError(
                    f"tool_calls[{index}].function.arguments is missing, or is not JSON text"
                )


def _message(response: object) -> Mapping[str, Any]:
    match response:
        case str():
            return {"content": response}
        case {"choices": [{"message": dict(message)}, *_]}:
            return message
        case {"content": _} | {"tool_calls": _} if isinstance(response, Mapping):
            return response
        case _:
            raise ValueError("the response holds no assistant message")


def _text(message: Mapping[str, Any]) -> str:
    """A message's text, whether `content` is a string or a list of parts."""
    content = message.get("content")
    if isinstance(content, str):
        return content
    if not isinstance(content, list):
        return ""
    texts = [part.get("text") for part in content if isinstance(part, Mapping)]
    return "\n".join(text for text in texts if isinstance(text, str))


def _instructions(messages: Sequence[Mapping[str, Any]]) -> list[str]:
    """The texts that bind this reply, nearest first. An earlier user turn bound only its own."""
    latest_first = [message for message in reversed(messages) if isinstance(message, Mapping)]
    user_turns = [turn for turn in latest_first if turn.get("role") == "user"]
    system_turns = [turn for turn in latest_first if turn.get("role") in ("system", "developer")]
    return [_text(turn) for turn in user_turns[:1] + system_turns]


def _nearest(read: Callable[[str], list[str]], messages: Sequence[Mapping[str, Any]]) -> list[str]:
    """What `read` finds in the nearest instruction in which it finds anything."""
    for text in _instructions(messages):
        found = read(text)
        if found:
            return found
    return []
