"""Reply contracts: which form a chat request asked for, and whether a response has it."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, Literal, get_args

from msgspec import Struct

from ..prompt.reply import strip_fence
from ..source.canonical import strict_json

Kind = Literal["json_object", "json_format", "tool_args", "exact_integer", "exact_string", "enum"]
KINDS: tuple[Kind, ...] = get_args(Kind)

# Every repeat is bounded, since prompts hold users' documents and searching them must take linear time.
_VERB = r"\b(?:repl(?:y|ies)|respon(?:d|se)|answer|output|return|say|print|write|give|provide|emit|format|echo|repeat)"
_ASK = rf"(?<!not )(?<!n't )(?<!never ){_VERB}\b"
_SAME_SENTENCE = r"(?:(?![.?!]\s)[^\n]){0,80}?"
_NUMBER = (
    r"(?:(?:the|an?|one) )?(?:(?:final|resulting|single) )?(?:integer|(?:whole )?number|digits)\b"
)
_QUOTE = r"""["“][^"“”\n]{1,500}["”]|`[^`\n]{1,500}`|(?<!\w)['‘](?:[^'‘’\n]|(?<=\w)['’](?=\w)){1,500}['’](?!\w)"""
_ONE_OF = r"\bone of(?: (?:the following|these|the)(?: \w{1,20})?)? ?:"

_SPACES = re.compile(r"[^\S\n]+")
_QUOTED = re.compile(_QUOTE)
_LIST = re.compile(
    rf"{_ONE_OF}|{_ASK}(?: with| using)?(?: exactly| only| just)? one of (?!the\b|these\b)", re.I
)
_ASKS_FOR_LIST = re.compile(
    rf"(?:{_ASK}|\b(?:classify|choose|pick|select|label)\b){_SAME_SENTENCE}\Z", re.I
)
_LIST_PART = re.compile(
    rf"({_QUOTE})|([,|]|(?<!\S)(?:or|and)(?!\S))|([.?!;](?!\S)|\n|\s\(|\s[-–—]\s)|(.)",
    re.I | re.DOTALL,
)
_BULLETS = re.compile(r"(?:[ \t\r]*\n\s*[-*•] [^\n]+)+")
_NOTHING_ELSE = re.compile(r"(?:nothing|no) (?:else|more|other\b.*)", re.I)
_MAX_LIST_CHARACTERS = 10_000
_CUES: dict[Kind, re.Pattern[str]] = {
    # Before the others, since a request for JSON often describes its fields in their words.
    "json_format": re.compile(
        rf"{_ASK}(?:(?!\b(?:not|no|without|this|the following)\b|[.?!]\s)[^\n]){{0,60}}?\bJSON\b"
        r"|\bJSON only\b|\bonly (?:valid |strict )?JSON\b",
        re.I,
    ),
    "enum": _LIST,
    "exact_string": re.compile(
        rf"{_ASK}(?: back)?(?: with)? (?:exactly|only|just|verbatim)(?: with)?"
        rf"(?: (?:the|this|one of(?: these| the following)?)(?: \w{{1,20}}){{0,2}})?:?\s{{0,3}}(?:{_QUOTE})"
        rf"|{_ASK}{_SAME_SENTENCE}\b(?:exact|exactly (?:the|this)) (?:string|text|word|phrase)\b"
        rf"|{_ASK}(?: with)?(?: the \w{{1,20}})? (?:{_QUOTE}),? (?:exactly|only|verbatim|and nothing else)",
        re.I,
    ),
    "exact_integer": re.compile(
        rf"{_ASK}{_SAME_SENTENCE}\b(?:(?:only|just|exactly|nothing but) (?:with )?{_NUMBER}|{_NUMBER},? (?:only|alone)"
        r"|(?:single|bare|exact|one) (?:integer|whole number)\b|(?:with|as) an integer\b)"
        rf"|\b(?:integer|number|digits) only[.!]|(?:^|(?<=[.?!] ))(?:just|only) {_NUMBER}[.,!]",
        re.I | re.MULTILINE,
    ),
}


class ReplyCheck(Struct, frozen=True):
    status: Literal["passed", "failed", "not_applicable"]
    kind: Kind | None
    reason: str


def detect_contract(request: Mapping[str, Any]) -> Kind | None:
    """The contract that a chat-completions request declares: in `response_format`, else `tools`, else its prompt."""
    response_format = request.get("response_format")
    if isinstance(response_format, Mapping) and response_format.get("type") in (
        "json_object",
        "json_schema",
    ):
        return "json_object"
    if request.get("tools") and request.get("tool_choice") != "none":
        return "tool_args"
    for text in _instructions(request.get("messages") or ()):
        spaced = _SPACES.sub(" ", text)
        for kind, cue in _CUES.items():
            if cue.search(spaced):
                return kind
    return None


def verify_reply(
    kind: Kind | None, messages: Sequence[Mapping[str, Any]], response: object
) -> ReplyCheck:
    """Whether a response has the form `kind`. It is a chat completion, its assistant message or that message's text."""
    if kind is None:
        return ReplyCheck("not_applicable", None, "the request declares no contract")
    if kind not in KINDS:
        raise ValueError(f"kind is one of {', '.join(KINDS)}")
    allowed: list[str] = []
    if kind in ("enum", "exact_string"):
        read, missing = (
            (_listed, 'has no "one of:" list') if kind == "enum" else (_quoted, "quotes no string")
        )
        allowed = next(filter(None, map(read, _instructions(messages))), [])
        if not allowed:
            return ReplyCheck("not_applicable", kind, f"the prompt {missing}")
    try:
        return ReplyCheck("passed", kind, _require(kind, _message(response), allowed))
    except ValueError as error:
        return ReplyCheck("failed", kind, str(error))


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
        met, wanted = re.fullmatch(r"[-+]?[0-9]+", body), "a bare integer"
    elif kind == "exact_string":
        met, wanted = body in map(str.strip, allowed), "a string that the prompt quotes"
    else:
        met, wanted = body.casefold() in map(str.casefold, allowed), f"one of: {', '.join(allowed)}"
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
    content = message.get("content")
    if isinstance(content, list):
        parts = (part.get("text") for part in content if isinstance(part, Mapping))
        return "\n".join(part for part in parts if isinstance(part, str))
    return content if isinstance(content, str) else ""


def _instructions(messages: Sequence[Mapping[str, Any]]) -> Iterator[str]:
    """The texts that bind this reply, nearest first. An earlier user turn bound only the reply to it."""
    latest_first = [message for message in reversed(messages) if isinstance(message, Mapping)]
    yield from [_text(message) for message in latest_first if message.get("role") == "user"][:1]
    yield from (
        _text(message) for message in latest_first if message.get("role") in ("system", "developer")
    )


def _quoted(text: str) -> list[str]:
    return [quote[1:-1] for quote in _QUOTED.findall(text)]


def _listed(text: str) -> list[str]:
    """The values of the last list that is asked for, or else of the last list: a quoted document may hold others."""
    text = _SPACES.sub(" ", text)
    lists = list(_LIST.finditer(text))
    if not lists:
        return []
    asked = (
        found
        for found in reversed(lists)
        if _ASKS_FOR_LIST.search(text, max(found.end() - 99, 0), found.end())
    )
    rest = text[next(asked, lists[-1]).end() :][:_MAX_LIST_CHARACTERS]
    if bullets := _BULLETS.match(rest):
        values = [line.strip()[2:] for line in bullets[0].splitlines()]
    else:
        values = [""]
        for quote, separator, end, other in (
            part.groups() for part in _LIST_PART.finditer(rest.lstrip())
        ):
            if end:
                break
            if separator:
                values.append("")
            else:
                values[-1] += quote or other
    values = (value.strip(" \t\r\"'`“”‘’*[]{}") for value in values)
    return [value for value in values if value and not _NOTHING_ELSE.fullmatch(value)]
