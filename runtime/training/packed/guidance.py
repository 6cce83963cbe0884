"""Guided attention: a loss that teaches a few heads to follow a pack's pointers.

From the reply alone, a small model takes very long to learn which column a number stands in.
"""

from collections.abc import Iterable, Iterator
from itertools import product
from typing import Any, NamedTuple

import torch
from torch import Tensor

from .attention import Projection, row_mask
from .loss import token_losses
from .packs import Pack
from .pointers import Kind


class _Guide(NamedTuple):
    #: How many heads learn the kind of pointer.
    heads: int
    #: The weight of their loss, beside the mean loss of a reply token.
    weight: float


_GUIDES = {
    Kind.FIRST_DIGIT: _Guide(heads=4, weight=0.08),
    Kind.NEXT_DIGIT: _Guide(heads=4, weight=0.04),
    Kind.TESTED_CELL: _Guide(heads=2, weight=0.02),
    Kind.COLUMN: _Guide(heads=3, weight=0.08),
    Kind.ROW: _Guide(heads=2, weight=0.02),
    Kind.NAMED_COLUMN: _Guide(heads=2, weight=0.03),
}
# These kinds copy from the grounding. The others read labels.
_COPYING = (Kind.FIRST_DIGIT, Kind.NEXT_DIGIT, Kind.TESTED_CELL)
_FIELDS_A_POINTER = 4

#: For each kind of pointer, the (layer, head) of each head that learns it.
Heads = dict[Kind, list[tuple[int, int]]]


def choose_heads(model: Any, packs: Iterable[Pack], frozen_layers: int) -> Heads:
    """The heads that already follow each kind of pointer best, among those that can learn."""
    heads: Heads = {}
    for kind, followed in sorted(_attention_on_pointers(model, packs).items()):
        layer_count, head_count = followed.shape
        free = list(product(range(frozen_layers, layer_count), range(head_count)))
        if kind not in _COPYING:
            free = _free_for_labels(free, heads, layer_count)
        if free:
            free.sort(key=lambda place: followed[place].item(), reverse=True)
            heads[kind] = free[: _GUIDES[kind].heads]
    return heads


def guidance_loss(packed: Pack, projections: list[Projection], heads: Heads) -> Tensor | float:
    """The weighted cross-entropy between the chosen heads' attention and the pack's pointers."""
    loss: Tensor | float = 0.0
    for kind, spans in _spans_by_kind(packed, projections[0].queries.device):
        if kind in heads:
            log_shares = [spans.log_share(projections[layer], head) for layer, head in heads[kind]]
            loss = loss - _GUIDES[kind].weight * torch.stack(log_shares).mean()
    return loss


class _Spans(NamedTuple):
    """A pack's pointers of one kind, with a row in each tensor for each pointer."""

    sources: Tensor
    #: What to add to a source's scores to hide the tokens that it cannot see.
    unseen: Tensor
    #: What to add to hide all but its span.
    outside: Tensor

    def log_share(self, layer: Projection, head: int) -> Tensor:
        """The logarithm of how much of the head's attention falls on each span."""
        key_head = head * len(layer.keys) // len(layer.queries)
        products = layer.queries[head, self.sources] @ layer.keys[key_head].T
        scores = products.float() + self.unseen
        return (scores + self.outside).logsumexp(-1) - scores.logsumexp(-1)

    def shares(self, layer: Projection) -> Tensor:
        """For each head of the layer, its attention on the spans, summed over them."""
        log_shares = [self.log_share(layer, head) for head in range(len(layer.queries))]
        return torch.stack(log_shares).exp().sum(-1)


def _spans_by_kind(packed: Pack, device: torch.device) -> Iterator[tuple[Kind, _Spans]]:
    pointers = torch.tensor(packed.pointers, device=device).view(-1, _FIELDS_A_POINTER)
    ends = torch.tensor(packed.ends, device=device)
    places = torch.arange(len(ends), device=device)
    kinds = pointers[:, 0]
    for kind in kinds.unique().tolist():
        _, sources, starts, stops = pointers[kinds == kind].T
        inside = (starts[:, None] <= places) & (places < stops[:, None])
        outside = torch.where(inside, 0.0, -torch.inf)
        yield Kind(kind), _Spans(sources, unseen=row_mask(sources, ends), outside=outside)


@torch.no_grad()
def _attention_on_pointers(model: Any, packs: Iterable[Pack]) -> dict[Kind, Tensor]:
    """For each kind, how much attention falls on its spans, by layer and head."""
    followed: dict[Kind, Tensor] = {}
    for packed in packs:
        projections: list[Projection] = []
        token_losses(model, packed, projections)
        # Some architectures do not pass the list on to their attention.
        if not projections:
            return {}
        for kind, spans in _spans_by_kind(packed, model.device):
            shares = torch.stack([spans.shares(layer) for layer in projections])
            followed[kind] = followed.get(kind, 0) + shares
    return followed


def _free_for_labels(
    candidates: list[tuple[int, int]], chosen: Heads, layer_count: int
) -> list[tuple[int, int]]:
    """Labels help only if they are read below the heads that copy, and each by heads of its own."""
    copying_layers = [layer for layer, _ in chosen.get(Kind.FIRST_DIGIT, [])]
    ceiling = min(copying_layers, default=layer_count)
    taken = {place for places in chosen.values() for place in places}
    return [place for place in candidates if place[0] < ceiling and place not in taken]
