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

from ...source.errors import CheckError
from .cache import KeysAndValues, RoomyLayer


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
    """Runs a model, and keeps the last prompt's keys and values for the next that begins alike."""

    def __init__(self, model: Any) -> None:
        self.model = model
        layer_types = {type(layer) for layer in DynamicCache(config=model.config).layers}
        #: Whether `read` works. A sliding window or a recurrent state cannot be cut to a prefix.
        self.can_share = layer_types == {DynamicLayer}
        # The argument was renamed within transformers 5.
        takes_cache = "cache" in signature(model.forward).parameters
        self._cache_name = "cache" if takes_cache else "past_key_values"
        self._last_prompt: Sequence[int] = ()
        self._last_layers: list[KeysAndValues] = []

    def forward(self, cache: Any, **inputs: Any) -> tuple[Tensor, Any]:
        """The logits at the last position, and the cache with the inputs added."""
        inputs[self._cache_name] = cache
        try:
            with torch.inference_mode():
                output = self.model(**inputs, use_cache=True, logits_to_keep=1)
        except torch.OutOfMemoryError:
            raise CheckError("the device ran out of memory; lower --batch-size") from None
        return output.logits[:, -1], output[self._cache_name]

    def read(self, prompts: Sequence[Sequence[int]]) -> DynamicCache:
        """One cache of these prompts, padded on the left."""
        by_row = [self._read_one(prompt) for prompt in prompts]
        cache = DynamicCache()
        for rows_of_layer in zip(*by_row, strict=True):
            cache.layers.append(RoomyLayer(rows_of_layer))
        return cache

    def _read_one(self, prompt: Sequence[int]) -> list[KeysAndValues]:
        # The model must be given at least one token.
        known = min(_shared_length(self._last_prompt, prompt), len(prompt) - 1)
        cache = DynamicCache()
        if known:
            for index, (keys, values) in enumerate(self._last_layers):
                cache.update(keys[:, :, :known], values[:, :, :known], index)

        unread = torch.tensor([prompt[known:]], device=self.model.device)
        _, filled = self.forward(cache, input_ids=unread)
        self._last_prompt = prompt
        self._last_layers = [(layer.keys, layer.values) for layer in filled.layers]
        return self._last_layers


def _shared_length(first: Sequence[int], second: Sequence[int]) -> int:
    """How many tokens the two begin with in common."""
    for place, (left, right) in enumerate(zip(first, second, strict=False)):
        if left != right:
            return place
    return min(len(first), len(second))
