"""Greedy decoding in batches.

This stands in for transformers' `generate`, which gives the same replies more slowly. `generate`
reads every row's prompt in full, though a selector's rows share most of theirs (see prefixes.py),
and it keeps a finished row in the batch until the longest reply ends. docs/figures.md gives the
comparison.
"""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, field

import torch
from torch import Tensor

from .cache import KeysAndValues, batch_cache
from .prefixes import PrefixReader

# A batch of longer rows has fewer of them, which bounds its memory.
_TOKENS_A_ROW = 1024


@dataclass
class Row:
    """One request's tokens, and its reply so far."""

    #: The request's place among those asked.
    index: int
    prompt: list[int]
    #: The most tokens that it may write.
    limit: int
    #: With the stop token, if it came.
    written: list[int] = field(default_factory=list)
    log_probability: float = 0.0
    #: The cache of all its tokens but the last, from when it joins a batch until that runs.
    layers: list[KeysAndValues] | None = None

    @property
    def tokens(self) -> list[int]:
        """The prompt, and what has been written after it."""
        return self.prompt + self.written


class Batcher:
    """Gathers rows, and decodes them together until each writes a stop or reaches its limit.

    A row is read as it is added, so it shares what it can with whatever the reader had last.
    """

    def __init__(
        self, reader: PrefixReader, stops: Collection[int], batch_size: int, context: int
    ) -> None:
        self._reader = reader
        self._stops = stops
        self._batch_size = batch_size
        self._context = context
        self._batch: list[Row] = []

    def add(self, row: Row) -> Iterator[Row]:
        """Take a row, and yield those that had to be finished to make room for it."""
        _read(self._reader, row)
        width = max(len(other.tokens) for other in [*self._batch, row])
        fitting = min(self._batch_size, self._batch_size * _TOKENS_A_ROW // width)
        if len(self._batch) >= fitting:
            yield from self.finish()
        self._batch.append(row)

    def finish(self) -> Iterator[Row]:
        """Yield all the rows that are left, each as soon as it ends."""
        while self._batch:
            yield from _decode_batch(self._reader, self._batch, self._stops, self._context)
            for row in self._batch:
                _read(self._reader, row)


def _read(reader: PrefixReader, row: Row) -> None:
    if reader.can_share and len(row.tokens) > 1:
        row.layers = reader.read(row.tokens[:-1])


def _decode_batch(
    reader: PrefixReader, batch: list[Row], stops: Collection[int], context: int
) -> Iterator[Row]:
    """Take finished rows out of `batch`, until it is empty or its padding fills the context."""
    tokens, mask = _padded_on_the_left(batch, reader.model.device)
    cache = None
    if all(row.layers for row in batch):
        cache = batch_cache([row.layers for row in batch if row.layers])
        tokens = tokens[:, -1:]
    for row in batch:
        row.layers = None

    while True:
        positions = (mask.cumsum(1) - 1).clamp(min=0)
        logits, cache = reader.forward(
            cache,
            input_ids=tokens,
            attention_mask=mask,
            position_ids=positions[:, -tokens.shape[1] :],
        )
        scores, chosen = logits[:, -1].float().log_softmax(-1).max(-1)

        unfinished: list[int] = []
        for place, (token, score) in enumerate(zip(chosen.tolist(), scores.tolist(), strict=True)):
            row = batch[place]
            row.written.append(token)
            row.log_probability += score
            if token in stops or len(row.written) >= row.limit:
                yield row
            else:
                unfinished.append(place)
        batch[:] = [batch[place] for place in unfinished]
        if not batch or mask.shape[1] + 1 >= context:
            return

        if len(batch) < len(chosen):
            kept = torch.tensor(unfinished, device=tokens.device)
            cache.reorder_cache(kept)
            chosen = chosen[kept]
            mask = mask[kept]
        tokens = chosen[:, None]
        mask = torch.nn.functional.pad(mask, (0, 1), value=1)


def _padded_on_the_left(batch: list[Row], device: torch.device) -> tuple[Tensor, Tensor]:
    """The rows' tokens at one width, and a mask that is 0 on the padding."""
    width = max(len(row.tokens) for row in batch)
    tokens: list[list[int]] = []
    mask: list[list[int]] = []
    for row in batch:
        padding = [0] * (width - len(row.tokens))
        tokens.append(padding + row.tokens)
        mask.append(padding + [1] * len(row.tokens))
    return torch.tensor(tokens, device=device), torch.tensor(mask, device=device)
