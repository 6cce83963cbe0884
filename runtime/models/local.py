"""A transformers chat model in this process."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from ...source.errors import InputError
from .decoding import Row, decode
from .interface import Reply, Request
from .prefixes import PrefixReader, reading_order
from .pretrained import load_pretrained, pretrained_identity


@dataclass
class LocalModel:
    #: A Hugging Face model name or a folder. It is loaded at the first call, so a journalled run never loads it.
    name: str
    batch_size: int = 16
    #: A model and its tokenizer that are in memory already, in place of loading `name`.
    loaded: tuple[Any, Any] | None = None

    @property
    def identity(self) -> str:
        return pretrained_identity(self.name)

    @cached_property
    def _parts(self) -> tuple[Any, Any]:
        model, tokenizer = self.loaded or load_pretrained(self.name, "AutoModelForCausalLM")
        if not tokenizer.chat_template:
            raise InputError(f"{self.name} has no chat template; name an instruction-tuned model")
        return model, tokenizer

    def complete(self, requests: Sequence[Request], max_tokens: int) -> Iterator[tuple[int, Reply]]:
        model, tokenizer = self._parts
        context = (
            getattr(model.config.get_text_config(), "max_position_embeddings", None) or math.inf
        )
        prompts: dict[int, list[int]] = {}
        for index, request in enumerate(requests):
            text = tokenizer.apply_chat_template(
                request, add_generation_prompt=True, tokenize=False, enable_thinking=False
            )
            tokens = tokenizer(text, add_special_tokens=False, verbose=False)["input_ids"]
            if len(tokens) < context:
                prompts[index] = tokens
            else:
                yield (
                    index,
                    Reply(
                        error=f"the prompt has {len(tokens):,} tokens, and the model reads {context:,}"
                    ),
                )
        ends = model.generation_config.eos_token_id
        stops = {tokenizer.eos_token_id, *(ends if isinstance(ends, list) else [ends])}
        rows = [
            Row(at, prompts[at], int(min(max_tokens, context - len(prompts[at]))))
            for at in reading_order(prompts)
        ]
        for row in decode(PrefixReader(model), rows, stops, self.batch_size, context):
            stopped = row.written[-1] in stops
            text = tokenizer.decode(
                row.written[:-1] if stopped else row.written, skip_special_tokens=True
            )
            yield (
                row.index,
                Reply(text, confidence=math.exp(row.log_probability), truncated=not stopped),
            )
