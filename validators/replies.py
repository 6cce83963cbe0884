"""Reply contracts: which form a chat request asked for, and whether a response has it."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, Literal, get_args

from msgspec import Struct

from ..prompt.native import native_form
from ..prompt.reasoning import after_reasoning, message_answer, message_text
from ..prompt.reply import CUT_OFF, read_arguments, strip_fence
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

    The response is a chat completion, its assistant message, or that message's text. It is read
    after any reasoning, and fails if it was cut off.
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
        reason = _require(kind, _whole_message(response), allowed)
    except ValueError as error:
        return ReplyCheck("failed", kind, str(error))
    return ReplyCheck("passed", kind, reason)


def verify_exchange(request: Mapping[str, Any], response: object) -> ReplyCheck:
    """Whether a response has the form that its chat-completions request declares.

    Where the request leaves the model a choice between a call and text, the response is held to
    the contract of the one that it chose.
    """
    messages = request.get("messages") or ()
    tools = request.get("tools")
    if not tools or request.get("tool_choice") == "none":
        return verify_reply(detect_contract(request), messages, response)
    if not _allows_text(request.get("tool_choice")) or not _is_text_answer(response, tools):
        return verify_reply("tool_args", messages, response)
    kind = detect_contract({**request, "tools": None})
    if kind is None:
        return ReplyCheck("not_applicable", "tool_args", "tool_choice allows an answer in text")
    return verify_reply(kind, messages, response)


def _allows_text(tool_choice: object) -> bool:
    match tool_choice:
        # Beside tools, the API's default is "auto".
        case None | "auto" | {"type": "auto"} | {"allowed_tools": {"mode": "auto"}}:
            return True
        case _:
            return False


def _is_text_answer(response: object, tools: Sequence[object]) -> bool:
    """Whether the response is whole, has text, and neither makes a call nor tries to."""
    try:
        message = _whole_message(response)
        answer = message_answer(message)
    except ValueError:
        return False
    names_a_tool = any(name in answer for name in _tool_names(tools))
    tries_a_call = names_a_tool and native_form(answer) is not None
    return not message.get("tool_calls") and not tries_a_call


def _tool_names(tools: Sequence[object]) -> Iterator[str]:
    for tool in tools:
        match tool:
            case {"function": {"name": str(name)}}:
                yield name


def _require(kind: Kind, message: Mapping[str, Any], allowed: list[str]) -> str:
    """Why the message meets the contract. Raises ValueError with why it does not."""
    if kind == "tool_args":
        _require_calls(message)
        return "every tool call's arguments are strict JSON"

    body = message_answer(message)
    if kind in ("json_object", "json_format"):
        _require_json(strip_fence(body))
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


def _require_json(text: str) -> None:
    value = strict_json(text)
    if not isinstance(value, str):
        return
    try:
        inner = strict_json(value)
    except ValueError:
        return
    if isinstance(inner, dict | list):
        raise ValueError("the reply is doubly encoded: it is a string that holds JSON")


def _require_calls(message: Mapping[str, Any]) -> None:
    answer = after_reasoning(message_text(message))
    calls = message.get("tool_calls")
    if not isinstance(calls, list) or not calls:
        form = native_form(answer)
        left_in_text = f"; its text has one in {form}" if form else ""
        raise ValueError(f"the reply has no tool call{left_in_text}")
    for index, call in enumerate(calls):
        function = call.get("function") if isinstance(call, Mapping) else None
        arguments = function.get("arguments") if isinstance(function, Mapping) else None
        try:
            read_arguments(arguments)
        except ValueError as error:
            raise ValueError(f"tool_calls[{index}].function.arguments: {error}") from None


def _whole_message(response: object) -> Mapping[str, Any]:
    """The response's assistant message. Raises ValueError if it has none, or that was cut off."""
    match response:
        case str():
            return {"content": response}
        case {"choices": [{"message": dict(message), **choice}, *_]}:
            finish_reason = choice.get("finish_reason")
        case {"content": _} | {"tool_calls": _} if isinstance(response, Mapping):
            message = response
            finish_reason = response.get("finish_reason")
        case _:
            raise ValueError("the response holds no assistant message")
    if finish_reason in CUT_OFF:
        raise ValueError(f"the reply was cut off: its finish_reason is {finish_reason}")
    return message


def _instructions(messages: Sequence[Mapping[str, Any]]) -> list[str]:
    """The texts that bind this reply, nearest first. An earlier user turn bound only its own."""
    latest_first = [message for message in reversed(messages) if isinstance(message, Mapping)]
    user_turns = [turn for turn in latest_first if turn.get("role") == "user"]
    system_turns = [turn for turn in latest_first if turn.get("role") in ("system", "developer")]
    return [message_text(turn) for turn in user_turns[:1] + system_turns]


def _nearest(read: Callable[[str], list[str]], messages: Sequence[Mapping[str, Any]]) -> list[str]:
    """What `read` finds in the nearest instruction in which it finds anything."""
    for text in _instructions(messages):
        found = read(text)
        if found:
            return found
    return []
