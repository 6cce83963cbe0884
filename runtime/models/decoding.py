"""Greedy decoding in batches.

This stands in for transformers' `generate`, which gives the same replies more slowly. `generate`
reads every row's prompt in full, though a selector's rows share most of theirs (see prefixes.py),
and it keeps a finished row in the batch until the longest reply ends. docs/figures.md gives the
comparison.
"""

from collections import deque
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import islice

import torch
from torch import Tensor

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

    @property
    def tokens(self) -> list[int]:
        """The prompt, and what has been written after it."""
        return self.prompt + self.written


def decode(
    reader: PrefixReader,
    rows: Iterable[Row],
    stops: Collection[int],
    batch_size: int,
    context: int,
) -> Iterator[Row]:
    """Yield each row as soon as it has written one of `stops` or reached its limit."""
    waiting = deque(rows)
    batch: list[Row] = []
    while batch or waiting:
        _fill(batch, waiting, batch_size)
        yield from _decode_batch(reader, batch, stops, context)


def _fill(batch: list[Row], waiting: deque[Row], batch_size: int) -> None:
    """Move as many waiting rows into the batch as fit."""
    candidates = [*batch, *islice(waiting, batch_size - len(batch))]
    width = max(len(row.tokens) for row in candidates)
    fitting = batch_size * _TOKENS_A_ROW // width
    size = max(1, min(batch_size, fitting))
    while waiting and len(batch) < size:
        batch.append(waiting.popleft())


def _decode_batch(
    reader: PrefixReader, batch: list[Row], stops: Collection[int], context: int
) -> Iterator[Row]:
    """Take finished rows out of `batch`, until it is empty or its padding fills the context."""
    tokens, mask = _padded_on_the_left(batch, reader.model.device)
    cache = None
    if reader.can_share and all(len(row.tokens) > 1 for row in batch):
        cache = reader.read([row.tokens[:-1] for row in batch])
        tokens = tokens[:, -1:]

    while True:
        positions = (mask.cumsum(1) - 1).clamp(min=0)
        logits, cache = reader.forward(
            cache,
            input_ids=tokens,
            attention_mask=mask,
            position_ids=positions[:, -tokens.shape[1] :],
        )
        scores, chosen = logits.float().log_softmax(-1).max(-1)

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
