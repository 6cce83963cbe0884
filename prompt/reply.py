"""From a model's reply to a call."""

import re
from collections.abc import Mapping
from typing import Any

from ..source.canonical import strict_json
from ..source.trajectory import Call
from .native import Tools, read_native, strip_call_tags
from .reasoning import after_reasoning, message_answer, message_text

_FENCE = re.compile(r"```[A-Za-z]{0,20}[ \t]*\r?\n?(.*)```", re.DOTALL)
_MARKER = re.compile(r"<[^<>\n]{1,40}>")
_DOUBLY_ENCODED = "doubly encoded: a JSON string stands in place of an object"
#: Each `finish_reason` with which a server says that the model had more to write.
CUT_OFF = ("length", "model_length", "max_tokens", "content_filter")


def strip_fence(text: str) -> str:
    """The text without the one Markdown fence that surrounds it, if there is one."""
    text = text.strip()
    fenced = _FENCE.fullmatch(text)
    return fenced[1].strip() if fenced else text


def read_answer(message: Mapping[str, Any]) -> str:
    """What an assistant message says after its reasoning, and inside any `<tool_call>` tags.

    Raises ValueError, which says why, if it gives no answer.
    """
    return strip_call_tags(message_answer(message))


def parse_reply(reply: str | Mapping[str, Any], tools: Tools = ()) -> Call:
    """The one call in a reply: its text, or an assistant message with `content` or `tool_calls`.

    Reasoning is passed over. `tools`, a prompt's schemas, give the types of arguments that are
    written as XML. Raises ValueError, which says why, for anything but one call. Whether a tool
    accepts the call is the registry's to say.
    """
    message = {"content": reply} if isinstance(reply, str) else reply
    if message.get("tool_calls"):
        # This raises if the server took the call from reasoning that was still open.
        after_reasoning(message_text(message))
        return _parsed_call(message["tool_calls"])
    answer = read_answer(message)
    native = read_native(answer, tools)
    if native is not None:
        return _as_call(native)
    if marker := _MARKER.match(answer):
        raise ValueError(f"the reply is in a form that is not read: it begins with {marker[0]!a}")
    return _as_call(strict_json(strip_fence(answer)))


def read_arguments(arguments: object) -> dict[str, Any]:
    """A tool call's `function.arguments`. Raises ValueError unless they are one JSON object."""
    # Ollama and chat templates hand over arguments that are parsed already.
    value = strict_json(arguments) if isinstance(arguments, str) else arguments
    if isinstance(value, str):
        raise ValueError(f"the arguments are {_DOUBLY_ENCODED}")
    if not isinstance(value, dict):
        raise ValueError("the arguments are missing, or are not a JSON object")
    return value


def _parsed_call(tool_calls: object) -> Call:
    match tool_calls:
        case [{"function": {"name": name, "arguments": arguments}}]:
            return _as_call({"name": name, "arguments": read_arguments(arguments)})
        case [_]:
            raise ValueError("the tool call has no function with a name and arguments")
        case _:
            raise ValueError("the reply must hold exactly one tool call")


def _as_call(value: object) -> Call:
    match value:
        case {"name": str(name), "arguments": dict(arguments), **others} if not others:
            return Call(name, arguments)
        # This is how Llama's templates write a call.
        case {"name": str(name), "parameters": dict(arguments), **others} if not others:
            return Call(name, arguments)
        case _:
            raise ValueError(_why_no_call(value))


def _why_no_call(value: object) -> str:
    match value:
        case str():
            return f"the call is {_DOUBLY_ENCODED}"
        case {"arguments": str()} | {"parameters": str()}:
            return f"the arguments are {_DOUBLY_ENCODED}"
        case list():
            return "the reply is a JSON array, and must be exactly one call"
        case {"function": _} | {"function_call": _} | {"tool_calls": _}:
            return "the call is wrapped in OpenAI's function or tool_calls form, as text"
        case {"name": _, "arguments": _, **others} if not others:
            return "a call's name is a string and its arguments are an object"
        case dict() if value:
            keys = ascii(list(value))[:80]
            return f"a call is an object with exactly the keys name and arguments, not {keys}"
        case _:
            return "a call is an object with exactly the keys name and arguments"
