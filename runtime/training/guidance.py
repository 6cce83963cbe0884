"""Guided attention: a loss that teaches a few heads to follow a pack's pointers.

From the reply alone, a small model takes very long to learn which column a number stands in.
"""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import torch
from torch import Tensor

from .loss import Projections, hiding, token_losses
from .packing import Pack
from .pointers import Kind


class _Guide(NamedTuple):
    heads: int
    #: Beside the mean loss of a reply token.
    weight: float


_GUIDES = {
    Kind.FIRST_DIGIT: _Guide(4, 0.08),
    Kind.NEXT_DIGIT: _Guide(4, 0.04),
    Kind.TESTED_CELL: _Guide(2, 0.02),
    Kind.COLUMN: _Guide(3, 0.08),
    Kind.ROW: _Guide(2, 0.02),
    Kind.NAMED_COLUMN: _Guide(2, 0.03),
}
_COPYING = (Kind.FIRST_DIGIT, Kind.NEXT_DIGIT, Kind.TESTED_CELL)

#: For each kind of pointer, the (layer, head) of each head that learns it.
Heads = dict[Kind, list[tuple[int, int]]]


def choose_heads(model: Any, packs: Iterable[Pack], frozen_layers: int) -> Heads:
    """The heads that already follow each kind of pointer best, among those that can learn."""
    followed: dict[Kind, Tensor] = {}
    with torch.no_grad():
        for packed in packs:
            projections: Projections = []
            token_losses(model, packed, projections)
            for kind, pointed in _by_kind(packed, model.device):
                every = [
                    [pointed.log_share(*layer, head) for head in range(len(layer[0]))]
                    for layer in projections
                ]
                if every:
                    shares = torch.stack([torch.stack(layer) for layer in every]).exp().sum(-1)
                    followed[kind] = followed.get(kind, 0) + shares
    heads: Heads = {}
    for kind, shares in sorted(followed.items()):
        free = [
            (layer, head)
            for layer in range(frozen_layers, len(shares))
            for head in range(shares.shape[1])
        ]
        if kind not in _COPYING:
            # Labels help only if they are read in a layer below those that copy, and each by heads of its own.
            below = min(
                (layer for layer, _ in heads.get(Kind.FIRST_DIGIT, ())), default=len(shares)
            )
            taken = {head for chosen in heads.values() for head in chosen}
            free = [head for head in free if head[0] < below and head not in taken]
        if free:
            heads[kind] = sorted(free, key=lambda head: -shares[head])[: _GUIDES[kind].heads]
    return heads


def guidance_loss(packed: Pack, projections: Projections, heads: Heads) -> Tensor | float:
    """The weighted cross-entropy between the chosen heads' attention and the pointers."""
    loss: Tensor | float = 0.0
    for kind, pointed in _by_kind(packed, projections[0][0].device):
        if kind in heads:
            shares = torch.stack(
                [pointed.log_share(*projections[layer], head) for layer, head in heads[kind]]
            )
            loss = loss - _GUIDES[kind].weight * shares.mean()
    return loss


class _Pointed(NamedTuple):
    """The pointers of one kind: their sources, and what to add to scores to hide unseen tokens, or all but a span."""

    sources: Tensor
    unseen: Tensor
    outside: Tensor

    def log_share(self, queries: Tensor, keys: Tensor, head: int) -> Tensor:
        """The logarithm of how much of the head's attention falls on each span."""
        scores = (
            queries[head, self.sources] @ keys[head * len(keys) // len(queries)].T
        ).float() + self.unseen
        return (scores + self.outside).logsumexp(-1) - scores.logsumexp(-1)


def _by_kind(packed: Pack, device: torch.device) -> Iterator[tuple[Kind, _Pointed]]:
    pointers, ends = (
        torch.tensor(packed.pointers, device=device).view(-1, 4),
        torch.tensor(packed.ends, device=device),
    )
    index = torch.arange(len(ends), device=device)
    for kind in pointers[:, 0].unique().tolist():
        _, sources, starts, stops = pointers[pointers[:, 0] == kind].T
        inside = (starts[:, None] <= index) & (index < stops[:, None])
        yield (
            Kind(kind),
            _Pointed(sources, hiding(sources, ends), torch.where(inside, 0.0, -torch.inf)),
        )
