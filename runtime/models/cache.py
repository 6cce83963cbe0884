"""A batch's keys and values, with room for the reply. transformers' own layer copies them all for every token."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor
from transformers import DynamicLayer

_ROOM = 64


class RoomyLayer(DynamicLayer):
    def __init__(self, rows: Sequence[tuple[Tensor, Tensor]]) -> None:
        """`rows` holds each row's keys and values. The shorter ones are padded on the left."""
        super().__init__()
        self.lazy_initialization(*rows[0])
        width = max(keys.shape[2] for keys, _ in rows)
        self._stores = [
            part.new_zeros(len(rows), part.shape[1], width + _ROOM, part.shape[3])
            for part in rows[0]
        ]
        for place, row in enumerate(rows):
            for store, part in zip(self._stores, row, strict=True):
                store[place, :, width - part.shape[2] : width] = part[0]
        self._show(width)

    def update(
        self, key_states: Tensor, value_states: Tensor, *args: Any, **kwargs: Any
    ) -> tuple[Tensor, Tensor]:
        start = self.get_seq_length()
        end = start + key_states.shape[2]
        if (lacking := end - self._stores[0].shape[2]) > 0:
            self._stores = [
                torch.nn.functional.pad(store, (0, 0, 0, lacking + _ROOM)) for store in self._stores
            ]
        for store, states in zip(self._stores, (key_states, value_states), strict=True):
            store[:, :, start:end] = states
        return self._show(end)

    def reorder_cache(self, beam_idx: Tensor) -> None:
        self._stores = [store[beam_idx] for store in self._stores]
        self._show(self.get_seq_length())

    def _show(self, length: int) -> tuple[Tensor, Tensor]:
        self.keys, self.values = (store[:, :, :length] for store in self._stores)
        return self.keys, self.values
