"""Where a run opts into packing, and the trainer that then takes the plain one's place."""

from dataclasses import dataclass
from typing import Any

import msgspec
import torch
from datasets import Features, List, Value

from ....source.errors import InputError
from ....source.terminal import note
from ..examples import Encoder, Group
from ..record import Settings
from ..trainer import SelectorTrainer
from .attention import BLOCK_ATTENTION, Projection
from .guidance import Heads, choose_heads, guidance_loss
from .loss import enable_packing, token_losses
from .packs import Pack, pack
from .pointers import token_pointers

_GROUPS_TO_CHOOSE_HEADS = 8


@dataclass(frozen=True)
class Packing:
    """Says that a model is ready for packs."""

    #: The heads that are guided. There may be none.
    heads: Heads


def try_packing(
    model: Any, groups: list[Group], encoder: Encoder, settings: Settings
) -> Packing | None:
    """Make the model ready for packs, or return None if its rows must run apart.

    Raises InputError if --guide-attention is asked for and cannot be given.
    """
    may_guide = settings.guide_attention is not False
    attention = None
    shared = [group for group in groups if len(group) > 1]
    if shared:
        trial = encoder.encode(max(shared, key=_longest_row))
        attention = enable_packing(model, trial, may_guide)
        if attention is None:
            note(
                f"{settings.base} gives another loss when rows share a sequence, so they run apart"
            )

    heads: Heads = {}
    if may_guide and attention == BLOCK_ATTENTION:
        heads = _guided_heads(model, groups, encoder, settings)
    elif settings.guide_attention:
        raise InputError(
            "--guide-attention needs rows that share a sequence, "
            f"and with {settings.base} these cannot"
        )
    return Packing(heads) if attention else None


class PackTrainer(SelectorTrainer):
    """A trainer whose batch is one pack, so that nothing is padded or read twice."""

    features = Features(
        {field.name: List(Value("int32")) for field in msgspec.structs.fields(Pack)}
    )

    def __init__(self, packing: Packing, **arguments: Any) -> None:
        self._heads = packing.heads
        # cuDNN's attention builds a graph for each new shape, and packs seldom share a length.
        torch.backends.cuda.enable_cudnn_sdp(False)
        super().__init__(**arguments)

    def encode(self, group: Group, *, for_training: bool) -> dict[str, Any]:
        """The fields of the group's pack."""
        # Validation packs have no pointers, so checkpoints are compared on their replies alone.
        guided = for_training and bool(self._heads)
        pointers = token_pointers(group, self.encoder) if guided else ()
        return msgspec.structs.asdict(pack(self.encoder.encode(group), pointers))

    def collate(self, items: list[dict[str, Any]]) -> dict[str, Any]:
        """The batch of one item."""
        (fields,) = items
        return {"pack": Pack(**fields)}

    def count_tokens(self, batch: dict[str, Any]) -> int:
        """How many tokens the model reads in a batch. Shared ones count once."""
        return len(batch["pack"].tokens)

    def count_targets(self, batch: dict[str, Any]) -> int:
        """How many of a batch's tokens have a loss."""
        return len(batch["pack"].targets)

    def mean_loss(self, model: Any, batch: dict[str, Any], targets: Any) -> Any:
        """The pack's summed loss, with that of its pointers, divided by `targets`."""
        packed: Pack = batch["pack"]
        projections: list[Projection] | None = [] if packed.pointers else None
        total = token_losses(model, packed, projections).sum()
        if projections:
            total = total + len(packed.targets) * guidance_loss(packed, projections, self._heads)
        return total / targets


def _longest_row(group: Group) -> int:
    return max(len(row.grounding) + len(row.claim) for row in group)


def _guided_heads(model: Any, groups: list[Group], encoder: Encoder, settings: Settings) -> Heads:
    """They depend only on the base and the rows, so a resumed run finds the same."""
    first_groups = groups[:_GROUPS_TO_CHOOSE_HEADS]
    packs = [pack(encoder.encode(group), token_pointers(group, encoder)) for group in first_groups]
    heads = choose_heads(model, packs, settings.freeze_layers)
    if settings.guide_attention and not heads:
        raise InputError(
            f"--guide-attention: no head of {settings.base} can be pointed to these rows' evidence"
        )
    return heads
