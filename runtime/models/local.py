"""A transformers chat model in this process."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from ...source.errors import InputError
from .interface import Reply, Request
from .prefixes import PrefixReader, reading_order
from .pretrained import load_pretrained, pretrained_identity

# Bounds a batch's memory, whatever the prompts' length.
_PROMPT_TOKENS_A_ROW = 1024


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
        context = getattr(model.config.get_text_config(), "max_position_embeddings", None) or math.inf
        prompts: dict[int, list[int]] = {}
        for index, request in enumerate(requests):
            text = tokenizer.apply_chat_template(
                request, add_generation_prompt=True, tokenize=False, enable_thinking=False
            )
            tokens = tokenizer(text, add_special_tokens=False, verbose=False)["input_ids"]
            if len(tokens) < context:
                prompts[index] = tokens
            else:
                yield index, Reply(error=f"the prompt has {len(tokens):,} tokens, and the model reads {context:,}")
        waiting, reader = reading_order(prompts), PrefixReader(model)
        while waiting:
            width = max(len(prompts[index]) for index in waiting[: self.batch_size])
            size = max(1, min(self.batch_size, self.batch_size * _PROMPT_TOKENS_A_ROW // width))
            batch, waiting = {index: prompts[index] for index in waiting[:size]}, waiting[size:]
            yield from self._decode(reader, batch, int(min(max_tokens, context - width)))

    def _decode(
        self, reader: PrefixReader, prompts: dict[int, list[int]], max_tokens: int
    ) -> Iterator[tuple[int, Reply]]:
        """Greedy decoding. Unlike `generate`, it drops a finished row, and most rows finish long before the last."""
        import torch

        model, tokenizer = self._parts
        ends = model.generation_config.eos_token_id
        stops = {tokenizer.eos_token_id, *(ends if isinstance(ends, list) else [ends])}
        rows, width = list(prompts), max(map(len, prompts.values()))
        tokens = torch.tensor([[0] * (width - len(ids)) + ids for ids in prompts.values()], device=model.device)
        mask = torch.tensor([[0] * (width - len(ids)) + [1] * len(ids) for ids in prompts.values()]).to(tokens)
        written: dict[int, list[int]] = {row: [] for row in rows}
        log_probability, cache = dict.fromkeys(rows, 0.0), None
        if reader.usable and min(map(len, prompts.values())) > 1:
            tokens, cache = tokens[:, -1:], reader.read([ids[:-1] for ids in prompts.values()])
        for step in range(1, max_tokens + 1):
            positions = (mask.cumsum(1) - 1).clamp(min=0)[:, -tokens.shape[1] :]
            logits, cache = reader.forward(cache, input_ids=tokens, attention_mask=mask, position_ids=positions)
            scores, chosen = logits.float().log_softmax(-1).max(-1)
            unfinished: list[int] = []
            for place, (row, token, score) in enumerate(zip(rows, chosen.tolist(), scores.tolist(), strict=True)):
                log_probability[row] += score
                if token not in stops:
                    written[row].append(token)
                    if step < max_tokens:
                        unfinished.append(place)
                        continue
                text = tokenizer.decode(written[row], skip_special_tokens=True)
                yield row, Reply(text, confidence=math.exp(log_probability[row]), truncated=token not in stops)
            if not unfinished:
                return
            if len(unfinished) < len(rows):
                kept = torch.tensor(unfinished, device=model.device)
                cache.reorder_cache(kept)
                rows, chosen, mask = [rows[place] for place in unfinished], chosen[kept], mask[kept]
            tokens, mask = chosen[:, None], torch.nn.functional.pad(mask, (0, 1), value=1)
