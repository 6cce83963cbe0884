"""The loss of a pack, and a trial of whether it is that of the separate rows."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import torch
from torch import Tensor
from torch.nn.utils import parametrize

from ..examples import Example
from .attention import BLOCK_ATTENTION, Projection, row_mask
from .packs import Pack, pack

# The most that packing may move a token's loss on average, by rounding.
_TOLERANCE = 1e-4


def token_losses(model: Any, packed: Pack, projections: list[Projection] | None = None) -> Tensor:
    """The cross-entropy of each target. Logits are computed only where there is one.

    Under block attention, each layer adds its queries and keys to `projections`.
    """

    def tensor(values: list[int]) -> Tensor:
        return torch.tensor(values, device=model.device)

    length = len(packed.tokens)
    sources = tensor(packed.sources)
    inputs: dict[str, Any] = {"input_ids": tensor(packed.tokens)[None]}
    has_branches = packed.positions[-1] != length - 1
    if has_branches:
        mask = row_mask(torch.arange(length, device=model.device), tensor(packed.ends))
        dtype = model.get_input_embeddings().weight.dtype
        inputs["attention_mask"] = mask.to(dtype)[None, None]
        inputs["position_ids"] = tensor(packed.positions)[None]
    if projections is not None:
        inputs["projections"] = projections

    logits = model(**inputs, use_cache=False, logits_to_keep=sources).logits[0]
    # A few architectures ignore logits_to_keep.
    if len(logits) != len(sources):
        logits = logits[sources]
    targets = tensor(packed.targets)
    return torch.nn.functional.cross_entropy(logits.float(), targets, reduction="none")


def enable_packing(model: Any, examples: Sequence[Example], guided: bool = False) -> str | None:
    """Give the model the quickest attention under which the examples lose the same packed as apart.

    Returns the name of that attention. If there is none, the model is left with its default.
    Recurrent layers, sliding windows and position biases all break packing, so it is tried and not
    assumed.
    """
    candidates = [model.get_correct_attn_implementation(None)]
    # Guidance needs block attention, which is otherwise the quickest only on a CPU.
    if guided or model.device.type == "cpu":
        candidates.insert(0, BLOCK_ATTENTION)

    ordered = sorted(examples)
    # The last example is moved furthest by packing, and the longest is first to outgrow a window.
    last = len(ordered) - 1
    longest = max(range(len(ordered)), key=lambda index: len(ordered[index].tokens))
    model.eval()
    with torch.no_grad(), _in_float32(model):
        apart = {index: token_losses(model, pack([ordered[index]])) for index in {last, longest}}
        for attention in candidates:
            model.set_attn_implementation(attention)
            if _loses_the_same(model, ordered, apart):
                return attention
    return None


def _loses_the_same(model: Any, ordered: list[Example], apart: dict[int, Tensor]) -> bool:
    """Whether a pack of the examples gives those at the keys of `apart` the losses there."""
    try:
        losses = token_losses(model, pack(ordered))
    # An architecture that cannot take a pack's mask or positions fails in a way of its own.
    except (RuntimeError, ValueError, TypeError, IndexError, KeyError):
        return False
    together = losses.split([len(example.reply) for example in ordered])
    differences = torch.cat([together[index] - alone for index, alone in apart.items()])
    return differences.abs().mean().item() < _TOLERANCE


class _Widen(torch.nn.Module):
    def forward(self, weight: Tensor) -> Tensor:
        return weight.float()


@contextmanager
def _in_float32(model: Any) -> Iterator[None]:
    """Compute in float32, since bfloat16's rounding moves a loss as far as a wrong mask may.

    Each weight is widened as it is used, so the model takes no more memory, and stays as it was.
    """
    narrow = [
        (module, name)
        for module in model.modules()
        for name, weight in module.named_parameters(recurse=False)
        if weight.dtype == torch.bfloat16
    ]
    for module, name in narrow:
        parametrize.register_parametrization(module, name, _Widen(), unsafe=True)
    try:
        yield
    finally:
        for module, name in narrow:
            parametrize.remove_parametrizations(module, name, leave_parametrized=False)
