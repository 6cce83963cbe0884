"""Which parameters a server takes. They are learnt from its refusals, not from a model's name."""

import re
from dataclasses import dataclass, replace
from typing import Any, Self

from .interface import REASONING_TOKENS

#: Sent until the server objects.
_WANTED: dict[str, Any] = {
    "temperature": 0,
    "logprobs": True,
    # Training renders the chat template with thinking off. vLLM, llama.cpp and `transformers
    # serve` are told so by the first of these, and Ollama by the second.
    "chat_template_kwargs": {"enable_thinking": False},
    "reasoning_effort": "none",
}
_THINKING_OFF = ("reasoning_effort", "chat_template_kwargs")
_OBJECTION = re.compile(
    r"unsupported|not support|unknown|unrecogni[sz]ed|unexpected|not (permitted|allowed)"
    r"|additional propert|extra (field|input)|think|reasoning"
)


@dataclass(frozen=True)
class Dialect:
    """How requests to one model are worded."""

    left_out: frozenset[str] = frozenset()
    #: OpenAI's reasoning models want `max_completion_tokens`, which Ollama ignores.
    limit_counts_reasoning: bool = False

    def parameters(self, max_tokens: int) -> dict[str, Any]:
        """What a request holds beside the model, the messages and the tools."""
        wanted = {name: value for name, value in _WANTED.items() if name not in self.left_out}
        if self.limit_counts_reasoning:
            return wanted | {"max_completion_tokens": max_tokens + REASONING_TOKENS}
        return wanted | {"max_tokens": max_tokens}

    def after_refusal(self, complaint: str) -> Self | None:
        """The dialect to try next, or None if the complaint is about something else."""
        complaint = complaint.lower()
        objects = _OBJECTION.search(complaint) is not None
        if objects and "max_tokens" in complaint and not self.limit_counts_reasoning:
            return replace(self, limit_counts_reasoning=True)

        sent = [name for name in _WANTED if name not in self.left_out]
        suspects = [name for name in sent if name.removesuffix("s") in complaint]
        if objects:
            # Not every server says which parameter it means, and these are the least known.
            suspects += [name for name in _THINKING_OFF if name in sent]
        if not suspects:
            return None
        return replace(self, left_out=self.left_out | {suspects[0]})
