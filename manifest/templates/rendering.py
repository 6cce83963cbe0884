"""One row through a model's chat template and tokenizer: its length, and what it loses."""

import json
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from ...prompt.chat import Message

_WORD = re.compile(r"-?\w+(?:[.-]\w+)*")
_OTHER_OPENING = "the model is prompted with other text than comes before the reply in training"
_REORDERS = "the template reorders the arguments, so the claimed value may come before its operands"


class Chat(NamedTuple):
    """One row of a chat config."""

    id: str
    request: list[Message]
    #: The target, and in a preference row the rejected reply too.
    replies: list[Message]
    tools: list[Any] | None


@dataclass
class Rendered:
    """What became of a Chat."""

    #: With its longest reply. None if the template fails.
    tokens: int | None
    #: What makes it unfit to train on, and what is only worth knowing.
    faults: set[str] = field(default_factory=set[str])
    notes: set[str] = field(default_factory=set[str])


def render_chat(tokenizer: Any, chat: Chat) -> Rendered:
    """Render and tokenize a row as TRL would, with each of its replies."""

    def render(messages: list[Message], **options: bool) -> str:
        tools = chat.tools or None
        return tokenizer.apply_chat_template(messages, tools=tools, tokenize=False, **options)

    try:
        opening = render(chat.request, add_generation_prompt=True)
        texts = [render([*chat.request, reply]) for reply in chat.replies]
    except Exception as error:  # A template is a program, and may raise anything.
        return Rendered(None, {f"the template fails: {first_line(error)}"})

    rendered = Rendered(max(len(_encode(tokenizer, text)) for text in texts))
    for reply, text in zip(chat.replies, texts, strict=True):
        # The operands stand in the grounding too, so only what follows it shows that they survived.
        before, request, after = text.partition(chat.request[-1]["content"].strip())
        if not request:
            rendered.faults.add("the template alters or drops the request")
            continue
        if any(tool["function"]["name"] not in before for tool in chat.tools or ()):
            rendered.faults.add("the template silently drops the tool schemas")
        if not text.startswith(opening):
            rendered.notes.add(_OTHER_OPENING)
        learned = tokenizer.decode(_encode(tokenizer, after), clean_up_tokenization_spaces=False)
        if lost := _lost(reply, after):
            rendered.faults.add(f"the template silently {lost}")
        elif lost := _lost(reply, learned):
            rendered.faults.add(f"the tokenizer {lost}")
        elif _reordered(reply, after):
            rendered.notes.add(_REORDERS)
    return rendered


def first_line(error: Exception) -> str:
    """Enough of a library's error for one line of ours."""
    return (str(error).strip() or type(error).__name__).splitlines()[0][:200]


def _encode(tokenizer: Any, text: str) -> list[int]:
    return tokenizer.encode(text, add_special_tokens=False, verbose=False)


def _lost(reply: Message, text: str) -> str | None:
    if not reply.get("tool_calls"):
        return None if reply["content"] in text else "alters or drops the reply"
    call = reply["tool_calls"][0]["function"]
    if call["name"] not in text:
        return "drops the call"
    # Templates spell a call as JSON, XML or Python, but in each a value follows its name.
    words = _words(text)
    for name, value in call["arguments"].items():
        if not _in_order(_words(f"{name} {json.dumps(value, ensure_ascii=False)}"), words):
            return "drops or alters the call's values"
    return None


def _reordered(reply: Message, text: str) -> bool:
    if not reply.get("tool_calls"):
        return False
    names = reply["tool_calls"][0]["function"]["arguments"]
    return not _in_order(_words(" ".join(names)), _words(text))


def _in_order(wanted: Iterable[str], words: Iterable[str]) -> bool:
    # Each search uses the iterator up as far as its find, so the next starts after that.
    rest = iter(words)
    return all(word in rest for word in wanted)


def _words(text: str) -> list[str]:
    return _WORD.findall(text.lower())
