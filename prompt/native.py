"""Tool calls as chat templates write them, where no server has parsed them out of the text."""

import json
import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from ..source.canonical import strict_json

#: Function schemas in the OpenAI form.
Tools = Sequence[Mapping[str, Any]]

_OPEN_TAG = "<tool_call>"
_CLOSE_TAG = "</tool_call>"
_GEMMA_QUOTE = '<|"|>'
_GEMMA_CALL = re.compile(r"<\|tool_call>call:([\w.-]+)(\{.*\})<tool_call\|>", re.DOTALL)
_BARE_KEY = re.compile(r"(?<=[{,])\s*+(\w++)(?=\s*:)")
_XML_CALL = re.compile(r"<function=([\w.-]+)>(.*)</function>", re.DOTALL)
_XML_PARAMETER = re.compile(r"\s*<parameter=([\w.-]+)>(.*)", re.DOTALL)
_MISTRAL_CALL = re.compile(r"([\w.-]+)(?:\[CALL_ID\]\w+)?\[ARGS\](.*)", re.DOTALL)


def strip_call_tags(text: str) -> str:
    """What the `<tool_call>` tags that end the text hold, or all of it if it has none.

    Lines before the tags are passed over, as a server would. Raises ValueError for several calls,
    and for one in the middle of a sentence, which may be a draft.
    """
    before, tag, rest = text.partition(_OPEN_TAG)
    if not tag or before.lstrip().startswith(("{", "`")):
        return text
    if _OPEN_TAG in rest:
        raise ValueError("the reply has several <tool_call> tags, and must hold exactly one call")
    inside, closed, after = rest.partition(_CLOSE_TAG)
    if not closed:
        raise ValueError("the reply's <tool_call> tag is never closed")
    begins_a_line = not before.rpartition("\n")[2].strip()
    if after.strip() or not begins_a_line:
        raise ValueError("the reply has other text around its <tool_call> tags")
    return inside.strip()


def native_form(text: str) -> str | None:
    """The name of the form in which the text makes a tool call, if it seems to make one."""
    if _OPEN_TAG in text:
        return "<tool_call> tags"
    form = _form_of(text)
    return form.name if form else None


def read_native(text: str, tools: Tools) -> Any:
    """The call as JSON would give it, or None if the text is in no template's form.

    Raises ValueError, which names the form, if that is not read or the text breaks it.
    """
    form = _form_of(text)
    if form is None:
        return None
    if form.read is None:
        raise ValueError(
            f"the call is in {form.name}, which is not read; have the server parse tool calls"
        )
    try:
        return form.read(text, tools)
    except ValueError as error:
        raise ValueError(f"the call is in {form.name}, but {error}") from None


def _whole(pattern: re.Pattern[str], text: str) -> tuple[str, ...]:
    match = pattern.fullmatch(text)
    if match is None:
        raise ValueError("it is not one whole call and nothing else")
    return match.groups()


def _read_llama(text: str, tools: Tools) -> Any:
    return strict_json(text.removeprefix("<|python_tag|>"))


def _read_mistral(text: str, tools: Tools) -> Any:
    body = text.removeprefix("[TOOL_CALLS]").strip()
    if not body.startswith("["):
        name, arguments = _whole(_MISTRAL_CALL, body)
        return {"name": name, "arguments": strict_json(arguments)}
    match strict_json(body):
        case [dict(call)]:
            return {key: value for key, value in call.items() if key != "id"}
        case _:
            raise ValueError("it is not exactly one call")


def _read_gemma(text: str, tools: Tools) -> Any:
    """Gemma 4 writes JSON with bare keys, and a token of its own for quotation marks."""
    name, arguments = _whole(_GEMMA_CALL, text.removesuffix("<|tool_response>"))
    pieces: list[str] = []
    for place, piece in enumerate(arguments.split(_GEMMA_QUOTE)):
        is_string = place % 2 == 1
        pieces.append(json.dumps(piece) if is_string else _BARE_KEY.sub(r'"\1"', piece))
    return {"name": name, "arguments": strict_json("".join(pieces))}


def _read_xml(text: str, tools: Tools) -> Any:
    """Strings have no quotation marks here, so only the schema tells "2" from 2."""
    name, body = _whole(_XML_CALL, text)
    if body.lstrip().startswith("{"):
        return {"name": name, "arguments": strict_json(body)}
    *parameters, rest = body.split("</parameter>")
    if rest.strip():
        raise ValueError("it has text outside its parameters")
    arguments: dict[str, Any] = {}
    for parameter in parameters:
        key, written = _whole(_XML_PARAMETER, parameter)
        if key in arguments:
            raise ValueError(f"it repeats the parameter {key[:40]!a}")
        value = written.removeprefix("\n").removesuffix("\n")
        arguments[key] = _typed(value, _declared_type(tools, name, key))
    return {"name": name, "arguments": arguments}


def _declared_type(tools: Tools, name: str, key: str) -> object:
    for tool in tools:
        function = tool["function"]
        if function["name"] == name:
            return function["parameters"].get("properties", {}).get(key, {}).get("type")
    return None


def _typed(value: str, declared: object) -> Any:
    if declared == "boolean":
        # Jinja prints Python's True and False.
        return strict_json(value.lower())
    if declared in ("integer", "number", "array", "object"):
        return strict_json(value)
    return value


class _Form(NamedTuple):
    name: str
    #: Found in every text of this form.
    sign: str
    #: None for a form that is only named.
    read: Callable[[str, Tools], Any] | None = None


_FORMS = (
    _Form("Gemma 4's <|tool_call> form", r"<\|tool_call>", _read_gemma),
    _Form("Mistral's [TOOL_CALLS] form", r"\[TOOL_CALLS\]", _read_mistral),
    _Form("Llama's <|python_tag|> form", r"<\|python_tag\|>", _read_llama),
    _Form("the XML <function=…> form", r"<function=", _read_xml),
    _Form("gpt-oss's harmony form", r"\bto=functions\."),
    _Form("DeepSeek's tool▁call form", r"tool▁call"),
    _Form("Kimi's <|tool_call_begin|> form", r"<\|tool_call_begin\|>"),
    _Form("GLM's <arg_key> form", r"<arg_key>"),
    _Form("Cohere's <|START_ACTION|> form", r"<\|START_ACTION\|>"),
    _Form("an XML <invoke> form", r"invoke name="),
    _Form("FunctionGemma's <start_function_call> form", r"<start_function_call>"),
    _Form("a form with tool call tags of its own", r"(?i)<[|\w:]{0,12}(tool|function)_?call"),
    _Form("Phi's functools form", r"\Afunctools\["),
    _Form("the form of a Python call", r"\A(```\w*+\s*+)?\[?(print\()?[\w.]++\(\s*+\w++\s*+="),
)


def _form_of(text: str) -> _Form | None:
    # In plain JSON, a sign would be a piece of the user's document.
    if text.startswith("{"):
        return None
    return next((form for form in _FORMS if re.search(form.sign, text)), None)
