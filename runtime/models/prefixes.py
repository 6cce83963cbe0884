"""Reading prompts into a model's cache once, however many rows begin with them.

Reading takes most of a selector's time, and its rows share the prompt file's text and often a grounding.
"""

from collections.abc import Mapping, Sequence
from inspect import signature
from typing import Any

from ...source.errors import CheckError


def reading_order(prompts: Mapping[int, list[int]]) -> list[int]:
    """Rows that mostly begin alike stay together, and such runs go from the longest to the shortest.

    So a batch needs little padding, and a lack of memory shows at once.
    """
    rows = sorted(prompts, key=prompts.__getitem__)
    by_all = _shared(prompts[rows[0]], prompts[rows[-1]]) if rows else 0
    runs: list[list[int]] = []
    for row in rows:
        if (
            not runs
            or 2 * _shared(prompts[runs[-1][-1]], prompts[row]) < len(prompts[row]) + by_all
        ):
            runs.append([])
        runs[-1].append(row)
    return [row for run in sorted(runs, key=lambda run: -len(prompts[run[0]])) for row in run]


def _shared(first: Sequence[int], second: Sequence[int]) -> int:
    differences = (
        at for at, (left, right) in enumerate(zip(first, second, strict=False)) if left != right
    )
    return next(differences, min(len(first), len(second)))


class PrefixReader:
    def __init__(self, model: Any) -> None:
        from transformers import DynamicCache, DynamicLayer

        self.model = model
        # The argument was renamed within transformers 5.
        self._cache_name = (
            "cache" if "cache" in signature(model.forward).parameters else "past_key_values"
        )
        # A sliding window or a recurrent state cannot be cut back to a prefix.
        self.usable = {type(layer) for layer in DynamicCache(config=model.config).layers} == {
            DynamicLayer
        }
        self._tokens: Sequence[int] = ()
        self._layers: list[tuple[Any, Any]] = []

    def forward(self, cache: Any, **inputs: Any) -> tuple[Any, Any]:
        """The logits at the last position, and the cache with the inputs added."""
        import torch

        try:
            with torch.inference_mode():
                output = self.model(
                    **inputs, **{self._cache_name: cache}, use_cache=True, logits_to_keep=1
                )
        except torch.OutOfMemoryError:
            raise CheckError("the device ran out of memory; lower --batch-size") from None
        return output.logits[:, -1], output[self._cache_name]

    def read(self, prompts: Sequence[Sequence[int]]) -> Any:
        """One cache of these prompts, padded on the left."""
        from transformers import DynamicCache

        from .cache import RoomyLayer

        cache = DynamicCache()
        cache.layers.extend(map(RoomyLayer, zip(*map(self._read_one, prompts), strict=True)))
        return cache

    def _read_one(self, prompt: Sequence[int]) -> list[tuple[Any, Any]]:
        import torch
        from transformers import DynamicCache

        known, cache = min(_shared(self._tokens, prompt), len(prompt) - 1), DynamicCache()
        for index, (keys, values) in enumerate(self._layers if known else ()):
            cache.update(keys[:, :, :known], values[:, :, :known], index)
        _, cache = self.forward(
            cache, input_ids=torch.tensor([prompt[known:]], device=self.model.device)
        )
        self._tokens, self._layers = prompt, [(layer.keys, layer.values) for layer in cache.layers]
        return self._layers
