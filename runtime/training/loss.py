"""The loss of a pack, which is that of its separate rows."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import torch
from torch import Tensor
from transformers import AttentionInterface

from .packing import Example, Pack, pack

BLOCK_ATTENTION = "tooldefer_blocks"
_BLOCK = 128

#: For each layer, its scaled queries and its keys, by head.
Projections = list[tuple[Tensor, Tensor]]


def token_losses(model: Any, packed: Pack, projections: Projections | None = None) -> Tensor:
    """The cross-entropy of each target. Logits are computed only where there is one.

    Block attention adds to `projections`.
    """
    tokens, positions, ends, sources, targets = (
        torch.tensor(values, device=model.device)
        for values in (packed.tokens, packed.positions, packed.ends, packed.sources, packed.targets)
    )
    inputs = {"input_ids": tokens[None], "use_cache": False, "logits_to_keep": sources}
    if packed.positions[-1] != len(tokens) - 1:
        mask = hiding(torch.arange(len(tokens), device=model.device), ends).to(model.dtype)
        inputs |= {"attention_mask": mask[None, None], "position_ids": positions[None]}
    if projections is not None:
        inputs["projections"] = projections
    logits = model(**inputs).logits[0]
    # A few architectures ignore logits_to_keep.
    if len(logits) != len(sources):
        logits = logits[sources]
    return torch.nn.functional.cross_entropy(logits.float(), targets, reduction="none")


def hiding(queries: Tensor, ends: Tensor) -> Tensor:
    """What to add to the scores of a pack's tokens at `queries`, so that each sees only its own row."""
    seen = (torch.arange(len(ends), device=ends.device) <= queries[:, None]) & (
        queries[:, None] < ends
    )
    return torch.where(seen, 0.0, -torch.inf)


def enable_packing(model: Any, examples: Sequence[Example], guided: bool = False) -> bool:
    """Give the model the quickest attention under which these examples lose the same packed as apart, if any.

    Guidance needs block attention, which is the quickest only on a CPU.
    Recurrent layers, sliding windows and position biases all break packing, so it is tried and not assumed.
    """
    native, ordered = model.config._attn_implementation, sorted(examples)
    packed = pack(ordered)
    # The longest example is the first to outgrow a window, and the last is moved furthest by packing.
    probes = {
        len(ordered) - 1,
        max(range(len(ordered)), key=lambda index: len(ordered[index].tokens)),
    }
    sizes = [len(example.tokens) - example.reply_start for example in ordered]
    tolerance = 1e-4 if model.dtype == torch.float32 else 3e-2
    model.eval()
    with torch.no_grad():
        apart = torch.cat([token_losses(model, pack([ordered[index]])) for index in probes])
        for attention in (
            (BLOCK_ATTENTION, native) if guided or model.device.type == "cpu" else (native,)
        ):
            model.config._attn_implementation = attention
            try:
                losses = token_losses(model, packed).split(sizes)
            except (RuntimeError, ValueError, TypeError, IndexError, KeyError):
                continue
            if (torch.cat([losses[index] for index in probes]) - apart).abs().mean() < tolerance:
                return True
    return False


def _block_attention(
    module: Any,
    query: Tensor,
    key: Tensor,
    value: Tensor,
    attention_mask: Tensor | None,
    scaling: float | None = None,
    dropout: float = 0.0,
    projections: Projections | None = None,
    **unused: Any,
) -> tuple[Tensor, None]:
    """Attention over one sequence, a block of queries at a time, each against only the keys that it sees.

    Given a mask, PyTorch's fused CPU kernel works through the hidden scores too, and a pack hides most of them.
    """
    _, heads, length, width = query.shape
    shared = key.shape[1]
    # Heads that share keys are stacked, so that the keys need not be repeated.
    queries = (query[0] * (scaling or width**-0.5)).to(value.dtype).unflatten(0, (shared, -1))
    keys, values = key[0].to(value.dtype).contiguous(), value[0].contiguous()
    if projections is not None:
        projections.append((queries.flatten(0, 1), keys))
    blocks = _blocks(attention_mask, length, heads // shared, value.dtype, value.device)
    outputs: list[Tensor] = []
    for block, (seen, mask) in zip(queries.split(_BLOCK, dim=2), blocks, strict=True):
        weights = torch.baddbmm(mask, block.flatten(1, 2), keys.index_select(1, seen).mT).softmax(
            -1
        )
        mixed = torch.bmm(
            torch.nn.functional.dropout(weights, dropout), values.index_select(1, seen)
        )
        outputs.append(mixed.view(heads, block.shape[2], -1).transpose(0, 1))
    return torch.cat(outputs)[None], None


# Every layer is given the same mask, and a tensor is hashed by its identity.
@lru_cache(maxsize=1)
def _blocks(
    mask: Tensor | None, length: int, stacked: int, dtype: torch.dtype, device: torch.device
) -> list[tuple[Tensor, Tensor]]:
    """For each block of queries, the keys that any of them sees, and the mask of those."""
    rows = (
        torch.full((length, length), -torch.inf, device=device).triu(1)
        if mask is None
        else mask[0, 0]
    )
    blocks: list[tuple[Tensor, Tensor]] = []
    for block in rows.split(_BLOCK):
        seen = (block == 0).any(0).nonzero()[:, 0]
        blocks.append((seen, block[:, seen].repeat(stacked, 1).to(dtype)))
    return blocks


AttentionInterface.register(BLOCK_ATTENTION, _block_attention)
