"""Greedy decoding in batches.

Unlike `generate`, it drops a finished row, since a few replies run on long after the rest. Giving that row's place to a
waiting one saves no time on two EPYC cores.
"""

from collections import deque
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import islice

from .prefixes import PrefixReader

# Bounds a batch's memory, whatever the prompts' length.
_TOKENS_A_ROW = 1024


@dataclass
class Row:
    index: int
    prompt: list[int]
    #: The most tokens that it may write.
    limit: int
    #: With the stop token, if it came.
    written: list[int] = field(default_factory=list)
    log_probability: float = 0.0

    @property
    def length(self) -> int:
        return len(self.prompt) + len(self.written)


def decode(
    reader: PrefixReader,
    rows: Iterable[Row],
    stops: Collection[int],
    batch_size: int,
    context: float,
) -> Iterator[Row]:
    """Each row, as soon as it has written a stop token or reached its limit."""
    waiting = deque(rows)
    batch: list[Row] = []
    while batch or waiting:
        width = max(row.length for row in (*batch, *islice(waiting, batch_size - len(batch))))
        size = max(1, min(batch_size, batch_size * _TOKENS_A_ROW // width))
        while waiting and len(batch) < size:
            batch.append(waiting.popleft())
        yield from _steps(reader, batch, stops, context)


def _steps(
    reader: PrefixReader, batch: list[Row], stops: Collection[int], context: float
) -> Iterator[Row]:
    """Take finished rows out of `batch`, until it is empty or its padding fills the context."""
    import torch

    width, cache = max(row.length for row in batch), None
    padded = [[0] * (width - row.length) + row.prompt + row.written for row in batch]
    tokens = torch.tensor(padded, device=reader.model.device)
    mask = torch.tensor([[0] * (width - row.length) + [1] * row.length for row in batch]).to(tokens)
    if reader.usable and min(row.length for row in batch) > 1:
        tokens = tokens[:, -1:]
        cache = reader.read([(row.prompt + row.written)[:-1] for row in batch])
    while True:
        positions = (mask.cumsum(1) - 1).clamp(min=0)[:, -tokens.shape[1] :]
        logits, cache = reader.forward(
            cache, input_ids=tokens, attention_mask=mask, position_ids=positions
        )
        scores, chosen = logits.float().log_softmax(-1).max(-1)
        places: list[int] = []
        for place, (row, token, score) in enumerate(
            zip(batch, chosen.tolist(), scores.tolist(), strict=True)
        ):
            row.written.append(token)
            row.log_probability += score
            if token in stops or len(row.written) >= row.limit:
                yield row
            else:
                places.append(place)
        batch[:] = [batch[place] for place in places]
        if not batch or mask.shape[1] + 1 >= context:
            return
        if len(batch) < len(chosen):
            kept = torch.tensor(places, device=tokens.device)
            cache.reorder_cache(kept)
            chosen, mask = chosen[kept], mask[kept]
        tokens, mask = chosen[:, None], torch.nn.functional.pad(mask, (0, 1), value=1)
