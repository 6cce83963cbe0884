"""Greedy decoding within a JSON schema. The model takes a step only where it has a choice."""

from collections.abc import Collection
from typing import Any

import llguidance.hf
import torch
from llguidance import LLMatcher, LLParserLimits
from torch import Tensor

from .prefixes import PrefixReader

# The defaults suit a schema that a person wrote. One of ours may list every cell of a table.
_LIMITS = LLParserLimits(
    max_items_in_row=1_000_000,
    step_max_items=10_000_000,
    initial_lexer_fuel=100_000_000,
    step_lexer_fuel=100_000_000,
    verbose_errors=False,
)


class Narrower:
    """Writes a model's replies as compact JSON, one at a time, each within its own schema."""

    def __init__(self, model: Any, tokenizer: Any, stops: Collection[int]) -> None:
        self._stops = sorted(stops)
        size = model.config.get_text_config().vocab_size
        self._tokens = llguidance.hf.from_tokenizer(
            tokenizer, n_vocab=max(size, len(tokenizer)), eos_token=self._stops
        )

    def write(
        self, reader: PrefixReader, prompt: list[int], schema: str, room: int
    ) -> tuple[str, float | None]:
        """The reply, and the logarithm of the probability that the model would write it freely.

        Forced tokens count in that, so a call that the model was pressed into is not a sure one. If
        the schema allows only one reply, the model is not run, and there is no probability.
        Raises ValueError if the reply needs more than `room` tokens.
        """
        grammar = LLMatcher.grammar_from_json_schema(schema, {"whitespace_flexible": False})
        matcher = LLMatcher(self._tokens, grammar, log_level=0, limits=_LIMITS)
        written = _forced(matcher)
        if matcher.is_stopped():
            return self._tokens.decode_str(written), None

        log_probability, scored = 0.0, 0
        while len(written) < room:
            unscored = written[scored:]
            scores = reader.logits(prompt + written, len(unscored) + 1).float().log_softmax(-1)
            log_probability += scores[range(len(unscored)), unscored].sum().item()
            scored = len(written)
            if matcher.is_stopped():
                log_probability += scores[-1, self._stops].max().item()
                return self._tokens.decode_str(written), log_probability

            chosen = self._best_allowed(scores[-1], matcher)
            log_probability += scores[-1, chosen].item()
            scored += 1
            matcher.consume_token(chosen)
            written += [chosen, *_forced(matcher)]
        raise ValueError(f"the prompt leaves room for {room:,} tokens, and the reply needs more")

    def _best_allowed(self, scores: Tensor, matcher: LLMatcher) -> int:
        mask = torch.frombuffer(bytearray(matcher.compute_logit_bias()), dtype=torch.uint8)
        _require_sound(matcher)
        allowed = mask[: len(scores)].nonzero()[:, 0]
        return int(allowed[scores.cpu()[allowed].argmax()])


def _forced(matcher: LLMatcher) -> list[int]:
    """Take the tokens that must come next."""
    tokens = matcher.compute_ff_tokens()
    matcher.consume_tokens(tokens)
    _require_sound(matcher)
    return tokens


def _require_sound(matcher: LLMatcher) -> None:
    """llguidance raises nothing: it stops, and keeps the error."""
    if matcher.is_error():
        raise ValueError(f"the reply cannot be narrowed: {matcher.get_error()[:200]}")
