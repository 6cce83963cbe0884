"""Telling a model's answer from the reasoning that it wrote first."""

import re
from collections.abc import Mapping
from typing import Any

from ..source.canonical import strict_json

#: What opens and what closes a block of reasoning.
_BLOCKS = (
    ("<think>", "</think>"),  # Qwen, DeepSeek, GLM and most others
    ("<thinking>", "</thinking>"),
    ("<thought>", "</thought>"),
    ("<reasoning>", "</reasoning>"),
    ("<seed:think>", "</seed:think>"),
    ("[THINK]", "[/THINK]"),  # Mistral
    ("◁think▷", "◁/think▷"),  # Kimi
    ("<|channel>thought", "<channel|>"),  # Gemma 4
    ("<|channel|>analysis", "<|start|>assistant"),  # gpt-oss
    ("<|START_THINKING|>", "<|END_THINKING|>"),  # Cohere
    ("<|begin_of_thought|>", "<|end_of_thought|>"),
)
#: What some models put around the answer that follows.
_WRAPPERS = (
    ("<answer>", "</answer>"),
    ("<response>", "</response>"),
    ("<|channel|>final<|message|>", "<|return|>"),
    ("<|START_RESPONSE|>", "<|END_RESPONSE|>"),
    ("<|begin_of_solution|>", "<|end_of_solution|>"),
)
#: Where a server puts reasoning that it has set apart: a field, or a type of content part.
_APART = ("reasoning_content", "reasoning", "thinking")

_OPENERS = tuple(opener for opener, _ in _BLOCKS)
_OPENER = re.compile("|".join(map(re.escape, _OPENERS)), re.IGNORECASE)
_CLOSER = re.compile("|".join(re.escape(closer) for _, closer in _BLOCKS), re.IGNORECASE)


def after_reasoning(text: str) -> str:
    """What follows the reasoning, or all the text if it has none, without the space around it.

    A block may lack its opening, which a chat template can write into the prompt. Raises
    ValueError if one is never closed, since all that it holds is a draft.
    """
    parts = _CLOSER.split(text)
    if len(parts) == 1 and not _OPENER.search(text):
        return _unwrapped(text)
    # A marker in a JSON string is a piece of the user's document, and no marker.
    after_first_block = _CLOSER.split(text, maxsplit=1)[-1]
    for candidate in (text, after_first_block):
        if _is_json(candidate):
            return candidate.strip()

    answer = parts[-1]
    if opened := _OPENER.search(answer):
        raise ValueError(f"the reply stops inside its reasoning: {opened[0]} is never closed")
    return _unwrapped(answer)


def shows_reasoning(text: str) -> bool:
    """Whether the text opens or closes a block of reasoning."""
    return bool(_OPENER.search(text) or _CLOSER.search(text))


def opened_reasoning(prompt: str) -> str:
    """The opening of a block with which a rendered prompt ends, or else nothing."""
    ending = prompt.rstrip()
    return next((opener for opener in _OPENERS if ending.endswith(opener)), "")


def message_text(message: Mapping[str, Any]) -> str:
    """A message's text, whether `content` is a string or a list of parts."""
    content = message.get("content")
    if isinstance(content, str):
        return content
    texts = [part.get("text") for part in _parts(message) if part.get("type") not in _APART]
    return "\n".join(text for text in texts if isinstance(text, str))


def has_reasoning_apart(message: Mapping[str, Any]) -> bool:
    """Whether the server moved reasoning out of the message's text."""
    in_a_field = any(message.get(field) for field in _APART)
    return in_a_field or any(part.get("type") in _APART for part in _parts(message))


def message_answer(message: Mapping[str, Any]) -> str:
    """An assistant message's text after its reasoning. Raises ValueError if there is none."""
    text = message_text(message)
    answer = after_reasoning(text)
    if answer:
        return answer
    if has_reasoning_apart(message) or shows_reasoning(text):
        raise ValueError("the reply has reasoning, and no answer after it")
    raise ValueError("the reply has no text")


def _parts(message: Mapping[str, Any]) -> list[Mapping[str, Any]]:
    content = message.get("content")
    if not isinstance(content, list):
        return []
    return [part for part in content if isinstance(part, Mapping)]


def _unwrapped(answer: str) -> str:
    answer = answer.strip()
    for opener, closer in _WRAPPERS:
        if answer.startswith(opener):
            return answer.removeprefix(opener).removesuffix(closer).strip()
    return answer


def _is_json(text: str) -> bool:
    try:
        strict_json(text)
    except ValueError:
        return False
    return True
