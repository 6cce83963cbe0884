"""Block attention: a block of queries at a time, each against only the keys that it sees.

Given a mask, PyTorch's fused CPU kernel works through the hidden scores too, and a pack hides most
of them. Importing this module registers the attention with transformers.
"""

from functools import lru_cache
from typing import Any, NamedTuple

import torch
from torch import Tensor
from transformers import AttentionInterface

BLOCK_ATTENTION = "tooldefer_blocks"
_QUERIES_A_BLOCK = 128


class Projection(NamedTuple):
    """One layer's scaled queries and its keys. Each is indexed by head, token and feature."""

    queries: Tensor
    #: There may be fewer heads of keys, each shared by several heads of queries.
    keys: Tensor


class _Block(NamedTuple):
    #: The places of the keys that any of its queries sees.
    seen: Tensor
    #: What to add to the scores against those keys.
    mask: Tensor


def row_mask(queries: Tensor, ends: Tensor) -> Tensor:
    """What to add to the scores of a pack's tokens at `queries`, so that each sees only its row."""
    keys = torch.arange(len(ends), device=ends.device)
    column = queries[:, None]
    seen = (keys <= column) & (column < ends)
    return torch.where(seen, 0.0, -torch.inf)


def _block_attention(
    module: Any,
    query: Tensor,
    key: Tensor,
    value: Tensor,
    attention_mask: Tensor | None,
    scaling: float | None = None,
    dropout: float = 0.0,
    projections: list[Projection] | None = None,
    **unused: Any,
) -> tuple[Tensor, None]:
    """Attention over a batch of one sequence. This layer's projection is added to `projections`."""
    _, heads, length, width = query.shape
    key_heads = key.shape[1]
    queries = (query[0] * (scaling or width**-0.5)).to(value.dtype)
    keys = key[0].to(value.dtype).contiguous()
    values = value[0].contiguous()
    # Heads that share keys are stacked, so that the keys need not be repeated.
    stacked = queries.unflatten(0, (key_heads, -1))
    if projections is not None:
        projections.append(Projection(stacked.flatten(0, 1), keys))

    blocks = _blocks(attention_mask, length, heads // key_heads, value.dtype, value.device)
    outputs: list[Tensor] = []
    for own_queries, block in zip(stacked.split(_QUERIES_A_BLOCK, dim=2), blocks, strict=True):
        seen_keys = keys.index_select(1, block.seen)
        seen_values = values.index_select(1, block.seen)
        scores = torch.baddbmm(block.mask, own_queries.flatten(1, 2), seen_keys.mT)
        weights = torch.nn.functional.dropout(scores.softmax(-1), dropout)
        mixed = torch.bmm(weights, seen_values)
        by_head = mixed.view(heads, own_queries.shape[2], -1)
        outputs.append(by_head.transpose(0, 1))
    return torch.cat(outputs)[None], None


# Every layer is given the same mask, and a tensor is hashed by its identity.
@lru_cache(maxsize=1)
def _blocks(
    mask: Tensor | None, length: int, stacked_heads: int, dtype: torch.dtype, device: torch.device
) -> list[_Block]:
    """The blocks of a sequence. Without a mask, each token sees all that come before it."""
    if mask is None:
        whole_mask = torch.full((length, length), -torch.inf, device=device).triu(1)
    else:
        whole_mask = mask[0, 0]
    blocks: list[_Block] = []
    for own_mask in whole_mask.split(_QUERIES_A_BLOCK):
        is_seen = (own_mask == 0).any(0)
        seen = is_seen.nonzero()[:, 0]
        stacked_mask = own_mask[:, seen].repeat(stacked_heads, 1)
        blocks.append(_Block(seen, stacked_mask.to(dtype)))
    return blocks


AttentionInterface.register(BLOCK_ATTENTION, _block_attention)
