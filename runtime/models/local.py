"""A transformers chat model in this process."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from ...prompt.native import Tools
from ...prompt.reasoning import opened_reasoning
from ...source.errors import InputError
from .interface import Reply, Request, with_tools
from .pretrained import context_length, load_pretrained, pretrained_identity, stop_tokens


@dataclass
class LocalModel:
    """A chat model that runs here, on a GPU if there is one. It needs the `model` extra.

    It is loaded at the first call, so a run that a journal answers in full never loads it.
    """

    #: A Hugging Face model name or a folder.
    name: str
    #: The most rows that are decoded together.
    batch_size: int = 16
    #: A model and its tokenizer that are in memory already, in place of loading `name`.
    loaded: tuple[Any, Any] | None = None
    #: Function schemas that go with every request, for a model that makes native calls.
    tools: Tools = field(default=(), repr=False)

    @property
    def identity(self) -> str:
        """The name, and for a folder the state of its weights."""
        return with_tools(pretrained_identity(self.name), self.tools)

    def complete(self, requests: Sequence[Request], max_tokens: int) -> Iterator[tuple[int, Reply]]:
        """Yield each request's index and reply. A prompt that is too long fails, and is not cut."""
        model, tokenizer = self._parts
        # These import torch, which loading the model has shown to be there.
        from .decoding import Row, decode
        from .prefixes import PrefixReader, reading_order

        context = context_length(model)
        prompts: dict[int, list[int]] = {}
        openings: dict[int, str] = {}
        for index, request in enumerate(requests):
            text = _render(tokenizer, request, self.tools)
            openings[index] = opened_reasoning(text)
            prompt = tokenizer(text, add_special_tokens=False, verbose=False)["input_ids"]
            if len(prompt) < context:
                prompts[index] = prompt
            else:
                reason = f"the prompt has {len(prompt):,} tokens, and the model reads {context:,}"
                yield index, Reply(error=reason)

        rows: list[Row] = []
        for index in reading_order(prompts):
            room = context - len(prompts[index])
            rows.append(Row(index=index, prompt=prompts[index], limit=min(max_tokens, room)))

        stops = {tokenizer.eos_token_id, *stop_tokens(model)}
        for row in decode(PrefixReader(model), rows, stops, self.batch_size, context):
            stopped = row.written[-1] in stops
            tokens = row.written[:-1] if stopped else row.written
            # Special tokens stay, since some models mark their reasoning and their calls with them.
            written = tokenizer.decode(tokens, skip_special_tokens=False)
            reply = Reply(
                content=openings[row.index] + written,
                confidence=math.exp(row.log_probability),
                truncated=not stopped,
            )
            yield row.index, reply

    @cached_property
    def _parts(self) -> tuple[Any, Any]:
        model, tokenizer = self.loaded or load_pretrained(self.name, "AutoModelForCausalLM")
        if not tokenizer.chat_template:
            raise InputError(f"{self.name} has no chat template; name an instruction-tuned model")
        if self.tools and not _shows_tools(tokenizer, self.tools):
            raise InputError(
                f"the chat template of {self.name} drops tools, so it cannot make native calls"
            )
        return model, tokenizer


def _render(tokenizer: Any, request: Request, tools: Tools) -> str:
    return tokenizer.apply_chat_template(
        request,
        tools=list(tools) or None,
        add_generation_prompt=True,
        tokenize=False,
        enable_thinking=False,
    )


def _shows_tools(tokenizer: Any, tools: Tools) -> bool:
    request = [{"role": "user", "content": "?"}]
    return _render(tokenizer, request, tools) != _render(tokenizer, request, ())
