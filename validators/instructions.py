"""What a chat prompt asks of its reply: a form, the strings that it quotes, a list to pick from.

Every repeat in these patterns is bounded, since prompts hold users' documents and searching them
must take linear time.
"""

import re
from typing import Literal

Form = Literal["json_format", "enum", "exact_string", "exact_integer"]

_VERB = (
    r"\b(?:repl(?:y|ies)|respon(?:d|se)|answer|output|return|say|print|write|give|provide|emit"
    r"|format|echo|repeat)"
)
_ASK = rf"(?<!not )(?<!n't )(?<!never ){_VERB}\b"
_SAME_SENTENCE = r"(?:(?![.?!]\s)[^\n]){0,80}?"
_NUMBER = (
    r"(?:(?:the|an?|one) )?(?:(?:final|resulting|single) )?(?:integer|(?:whole )?number|digits)\b"
)
_QUOTE = (
    r"""["“][^"“”\n]{1,500}["”]"""
    r"|`[^`\n]{1,500}`"
    # An apostrophe between letters neither opens a quote nor closes one.
    r"|(?<!\w)['‘](?:[^'‘’\n]|(?<=\w)['’](?=\w)){1,500}['’](?!\w)"
)

_JSON = re.compile(
    # "Reply in JSON", but neither "reply without JSON" nor "format the following JSON".
    rf"{_ASK}(?:(?!\b(?:not|no|without|this|the following)\b|[.?!]\s)[^\n]){{0,60}}?\bJSON\b"
    r"|\bJSON only\b"
    r"|\bonly (?:valid |strict )?JSON\b",
    re.IGNORECASE,
)
_LIST = re.compile(
    # "One of the following labels:"
    r"\bone of(?: (?:the following|these|the)(?: \w{1,20})?)? ?:"
    # "Answer with one of yes or no"
    rf"|{_ASK}(?: with| using)?(?: exactly| only| just)? one of (?!the\b|these\b)",
    re.IGNORECASE,
)
_EXACT_STRING = re.compile(
    # 'Reply with exactly the word "OK"'
    rf"{_ASK}(?: back)?(?: with)? (?:exactly|only|just|verbatim)(?: with)?"
    r"(?: (?:the|this|one of(?: these| the following)?)(?: \w{1,20}){0,2})?"
    rf":?\s{{0,3}}(?:{_QUOTE})"
    # "Return the exact string"
    rf"|{_ASK}{_SAME_SENTENCE}\b(?:exact|exactly (?:the|this)) (?:string|text|word|phrase)\b"
    # 'Say "OK" and nothing else'
    rf"|{_ASK}(?: with)?(?: the \w{{1,20}})? (?:{_QUOTE}),? "
    r"(?:exactly|only|verbatim|and nothing else)",
    re.IGNORECASE,
)
_EXACT_INTEGER = re.compile(
    # "Reply with only the number", "give the number alone", "answer with a single integer"
    rf"{_ASK}{_SAME_SENTENCE}\b(?:"
    rf"(?:only|just|exactly|nothing but) (?:with )?{_NUMBER}"
    rf"|{_NUMBER},? (?:only|alone)"
    r"|(?:single|bare|exact|one) (?:integer|whole number)\b"
    r"|(?:with|as) an integer\b)"
    # With no verb: "Digits only.", "Just the number."
    r"|\b(?:integer|number|digits) only[.!]"
    rf"|(?:^|(?<=[.?!] ))(?:just|only) {_NUMBER}[.,!]",
    re.IGNORECASE | re.MULTILINE,
)
# JSON comes first, since a request for it often describes its fields in the words of the others.
_CUES: dict[Form, re.Pattern[str]] = {
    "json_format": _JSON,
    "enum": _LIST,
    "exact_string": _EXACT_STRING,
    "exact_integer": _EXACT_INTEGER,
}

_SPACES = re.compile(r"[^\S\n]+")
_QUOTED = re.compile(_QUOTE)
_ASKS_FOR_LIST = re.compile(
    rf"(?:{_ASK}|\b(?:classify|choose|pick|select|label)\b){_SAME_SENTENCE}\Z", re.IGNORECASE
)
_LIST_PART = re.compile(
    rf"{_QUOTE}"
    r"|(?P<separator>[,|]|(?<!\S)(?:or|and)(?!\S))"
    r"|(?P<end>[.?!;](?!\S)|\n|\s\(|\s[-–—]\s)"
    r"|.",
    re.IGNORECASE | re.DOTALL,
)
_BULLETS = re.compile(r"(?:[ \t\r]*\n\s*[-*•] [^\n]+)+")
_NOTHING_ELSE = re.compile(r"(?:nothing|no) (?:else|more|other\b.*)", re.IGNORECASE)
_AROUND_A_VALUE = " \t\r\"'`“”‘’*[]{}"
#: How far before a list the verb that asks for it may stand.
_ASKING_REACH = 99
_MAX_LIST_CHARACTERS = 10_000


def form_asked(text: str) -> Form | None:
    """The form of reply that the text asks for, if it asks for one."""
    text = _SPACES.sub(" ", text)
    for form, cue in _CUES.items():
        if cue.search(text):
            return form
    return None


def quoted_strings(text: str) -> list[str]:
    """Every string that the text quotes, without its quotes."""
    return [quote[1:-1] for quote in _QUOTED.findall(text)]


def listed_values(text: str) -> list[str]:
    """The values of the text's "one of" list; none if it has no such list."""
    text = _SPACES.sub(" ", text)
    start = _list_start(text)
    if start is None:
        return []
    rest = text[start : start + _MAX_LIST_CHARACTERS]
    values = _bulleted_values(rest) or _inline_values(rest)
    values = [value.strip(_AROUND_A_VALUE) for value in values]
    return [value for value in values if value and not _NOTHING_ELSE.fullmatch(value)]


def _list_start(text: str) -> int | None:
    """The last list that is asked for, or else the last list: a quoted document may hold others."""
    starts = [found.end() for found in _LIST.finditer(text)]
    for start in reversed(starts):
        if _ASKS_FOR_LIST.search(text, max(start - _ASKING_REACH, 0), start):
            return start
    return starts[-1] if starts else None


def _bulleted_values(text: str) -> list[str]:
    bullets = _BULLETS.match(text)
    if not bullets:
        return []
    return [line.strip()[len("- ") :] for line in bullets[0].splitlines()]


def _inline_values(text: str) -> list[str]:
    """The values up to the end of the sentence or line. Nothing inside quotes separates two."""
    values = [""]
    for part in _LIST_PART.finditer(text.lstrip()):
        if part["end"]:
            break
        if part["separator"]:
            values.append("")
        else:
            values[-1] += part[0]
    return values
