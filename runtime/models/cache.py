"""A batch's keys and values, with room for the reply.

transformers' own layer copies all of them to add each token.
"""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor
from transformers import DynamicCache, DynamicLayer

#: One layer's cache. Each tensor is indexed by row, head, token and feature.
KeysAndValues = tuple[Tensor, Tensor]

# How many tokens can be added before the stores must grow.
_ROOM = 64


def batch_cache(rows: Sequence[list[KeysAndValues]]) -> DynamicCache:
    """One cache of these rows' layers, padded on the left."""
    cache = DynamicCache()
    for rows_of_layer in zip(*rows, strict=True):
        cache.layers.append(RoomyLayer(rows_of_layer))
    return cache


class RoomyLayer(DynamicLayer):
    """One layer of a cache, whose `keys` and `values` are views of longer stores."""

    def __init__(self, rows: Sequence[KeysAndValues]) -> None:
        """Join the caches of single rows into a batch. The shorter ones are padded on the left."""
        super().__init__()
        self.lazy_initialization(*rows[0])
        width = max(keys.shape[2] for keys, _ in rows)
        self._key_store = _stack([keys for keys, _ in rows], width)
        self._value_store = _stack([values for _, values in rows], width)
        self._show(width)

    def update(
        self, key_states: Tensor, value_states: Tensor, *args: Any, **kwargs: Any
    ) -> KeysAndValues:
        """Add the new tokens' keys and values, and return those of all the tokens."""
        start = self.get_seq_length()
        end = start + key_states.shape[2]
        lacking = end - self._key_store.shape[2]
        if lacking > 0:
            more_tokens = (0, 0, 0, lacking + _ROOM)
            self._key_store = torch.nn.functional.pad(self._key_store, more_tokens)
            self._value_store = torch.nn.functional.pad(self._value_store, more_tokens)
        self._key_store[:, :, start:end] = key_states
        self._value_store[:, :, start:end] = value_states
        return self._show(end)

    def reorder_cache(self, beam_idx: Tensor) -> None:
        """Keep only the rows at these places."""
        self._key_store = self._key_store[beam_idx]
        self._value_store = self._value_store[beam_idx]
        self._show(self.get_seq_length())

    def _show(self, length: int) -> KeysAndValues:
        self.keys = self._key_store[:, :, :length]
        self.values = self._value_store[:, :, :length]
        return self.keys, self.values


def _stack(rows: Sequence[Tensor], width: int) -> Tensor:
    """A store in which every row ends at `width`, with room after it."""
    _, heads, _, features = rows[0].shape
    store = rows[0].new_zeros(len(rows), heads, width + _ROOM, features)
    for place, row in enumerate(rows):
        start = width - row.shape[2]
        store[place, :, start:width] = row[0]
    return store
