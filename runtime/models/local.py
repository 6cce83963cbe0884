"""A transformers chat model in this process."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from ...source.errors import InputError
from .interface import Reply, Request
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

    @property
    def identity(self) -> str:
        """The name, and for a folder the state of its weights."""
        return pretrained_identity(self.name)

    def complete(self, requests: Sequence[Request], max_tokens: int) -> Iterator[tuple[int, Reply]]:
        """Yield each request's index and reply. A prompt that is too long fails, and is not cut."""
        model, tokenizer = self._parts
        # These import torch, which loading the model has shown to be there.
        from .decoding import Row, decode
        from .prefixes import PrefixReader, reading_order

        context = context_length(model)
        prompts: dict[int, list[int]] = {}
        for index, request in enumerate(requests):
            prompt = _prompt_tokens(tokenizer, request)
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
            reply = Reply(
                content=tokenizer.decode(tokens, skip_special_tokens=True),
                confidence=math.exp(row.log_probability),
                truncated=not stopped,
            )
            yield row.index, reply

    @cached_property
    def _parts(self) -> tuple[Any, Any]:
        model, tokenizer = self.loaded or load_pretrained(self.name, "AutoModelForCausalLM")
        if not tokenizer.chat_template:
            raise InputError(f"{self.name} has no chat template; name an instruction-tuned model")
        return model, tokenizer


def _prompt_tokens(tokenizer: Any, request: Request) -> list[int]:
    text = tokenizer.apply_chat_template(
        request, add_generation_prompt=True, tokenize=False, enable_thinking=False
    )
    return tokenizer(text, add_special_tokens=False, verbose=False)["input_ids"]
