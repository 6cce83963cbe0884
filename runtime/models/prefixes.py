"""Reading a prefix into a model's cache once, however many rows begin with it.

Reading takes most of a selector's time, and its rows share the prompt file's text and often a
grounding.
"""

from collections.abc import Mapping, Sequence
from inspect import signature
from typing import Any

import torch
from torch import Tensor
from transformers import DynamicCache, DynamicLayer
from transformers.cache_utils import DynamicSlidingWindowLayer

from ...source.errors import CheckError
from .cache import KeysAndValues


def reading_order(prompts: Mapping[int, list[int]]) -> list[int]:
    """The keys of `prompts`, in the order that is quickest to read.

    Rows that mostly begin alike stay together, and such runs go from the longest to the shortest.
    So a batch needs little padding, and a lack of memory shows at once.
    """
    if not prompts:
        return []
    rows = sorted(prompts, key=lambda row: prompts[row])
    shared_by_all = _shared_length(prompts[rows[0]], prompts[rows[-1]])

    runs = [[rows[0]]]
    for row in rows[1:]:
        previous = runs[-1][-1]
        own_length = len(prompts[row]) - shared_by_all
        shared = _shared_length(prompts[previous], prompts[row]) - shared_by_all
        if 2 * shared >= own_length:
            runs[-1].append(row)
        else:
            runs.append([row])

    runs.sort(key=lambda run: len(prompts[run[0]]), reverse=True)
    return [row for run in runs for row in run]


class PrefixReader:
    """Runs a model, and keeps the cache of the last tokens for the next that begin alike."""

    def __init__(self, model: Any) -> None:
        self.model = model
        layer_types = {type(layer) for layer in DynamicCache(config=model.config).layers}
        #: Whether `read` works. A sliding window or a recurrent state cannot be cut to a prefix.
        self.can_share = layer_types == {DynamicLayer}
        self._is_recurrent = not layer_types <= {DynamicLayer, DynamicSlidingWindowLayer}
        # The argument was renamed within transformers 5.
        takes_cache = "cache" in signature(model.forward).parameters
        self._cache_name = "cache" if takes_cache else "past_key_values"
        self._last_tokens: Sequence[int] = ()
        self._last_cache: Any = None

    def forward(self, cache: Any, last: int = 1, **inputs: Any) -> tuple[Tensor, Any]:
        """The logits at the last so many positions, and the cache with the inputs added."""
        inputs[self._cache_name] = cache
        try:
            with torch.inference_mode():
                output = self.model(**inputs, use_cache=True, logits_to_keep=last)
        except torch.OutOfMemoryError:
            raise CheckError("the device ran out of memory; lower --batch-size") from None
        return output.logits[:, -last:], output[self._cache_name]

    def read(self, tokens: Sequence[int]) -> list[KeysAndValues]:
        """The keys and values of these tokens, in each layer."""
        if _shared_length(self._last_tokens, tokens) < len(tokens):
            self.logits(tokens, 1)
        return self._layers(len(tokens))

    def logits(self, tokens: Sequence[int], last: int) -> Tensor:
        """The logits after each of the last so many of these tokens."""
        known = min(_shared_length(self._last_tokens, tokens), len(tokens) - last)
        if known < len(self._last_tokens):
            known = known if self.can_share else 0
            self._last_cache = DynamicCache(self._layers(known)) if known else None

        # A recurrent layer takes up its state only when it is given a single token.
        step = 1 if known and self._is_recurrent else len(tokens)
        parts: list[Tensor] = []
        for start in range(known, len(tokens), step):
            unread = torch.tensor([tokens[start : start + step]], device=self.model.device)
            part, self._last_cache = self.forward(self._last_cache, last, input_ids=unread)
            parts.append(part[0])
        self._last_tokens = tokens
        return torch.cat(parts)[-last:]

    def _layers(self, length: int) -> list[KeysAndValues]:
        layers = self._last_cache.layers
        return [(layer.keys[:, :, :length], layer.values[:, :, :length]) for layer in layers]


def _shared_length(first: Sequence[int], second: Sequence[int]) -> int:
    """How many tokens the two begin with in common."""
    for place, (left, right) in enumerate(zip(first, second, strict=False)):
        if left != right:
            return place
    return min(len(first), len(second))
