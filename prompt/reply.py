"""From a model's reply to a call."""

import re
from collections.abc import Mapping
from typing import Any

from ..source.canonical import strict_json
from ..source.trajectory import Call

_FENCE = re.compile(r"```[A-Za-z]{0,20}[ \t]*\r?\n?(.*)```", re.DOTALL)


def strip_fence(text: str) -> str:
    """The text without the one Markdown fence that surrounds it, if there is one."""
    text = text.strip()
    fenced = _FENCE.fullmatch(text)
    return fenced[1].strip() if fenced else text


def parse_reply(reply: str | Mapping[str, Any]) -> Call:
    """The one call in a reply: its text, or an assistant message with `content` or `tool_calls`.

    Raises ValueError, which says why, for anything else. Whether a tool accepts the call is the
    registry's to say.
    """
    if isinstance(reply, str):
        return _text_call(reply)
    if reply.get("tool_calls"):
        return _native_call(reply["tool_calls"])
    content = reply.get("content")
    if not isinstance(content, str):
        raise ValueError("the reply has neither text nor a tool call")
    return _text_call(content)


def _text_call(text: str) -> Call:
    return _as_call(strict_json(strip_fence(text)))


def _native_call(tool_calls: object) -> Call:
    if not isinstance(tool_calls, list) or len(tool_calls) != 1:
        raise ValueError("the reply must hold exactly one tool call")
    [tool_call] = tool_calls
    function = tool_call.get("function") if isinstance(tool_call, Mapping) else None
    if not isinstance(function, Mapping):
        raise ValueError("the tool call has no function")
    arguments = function.get("arguments")
    if isinstance(arguments, str):
        arguments = strict_json(arguments)
    return _as_call({"name": function.get("name"), "arguments": arguments})


def _as_call(value: object) -> Call:
    if not isinstance(value, dict) or value.keys() != {"name", "arguments"}:
        raise ValueError("a call is an object with exactly the keys name and arguments")
    if not isinstance(value["name"], str) or not isinstance(value["arguments"], dict):
        raise ValueError("a call's name is a string and its arguments are an object")
    return Call(value["name"], value["arguments"])
