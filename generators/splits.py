"""What keeps the splits apart, without generation reading any of them.

Frozen audits rely on these rules, so they never change.
"""

from random import Random
from zlib import crc32

from ..source.trajectory import Split

#: How often a held-out split draws a wording, a domain or names that train never sees.
UNSEEN_SHARE = 0.25

_OWNERS: tuple[Split, ...] = ("audit", "validation") + ("train",) * 6
# Sets of operands and groundings below these sizes recur by chance.
_FEW_DIGITS = 16
_SHORT_TEXT = 200


def owner(text: str) -> Split:
    """The one split that a text belongs to, by its hash."""
    return _OWNERS[crc32(text.encode()) % len(_OWNERS)]


def may_use_grounding(grounding: str, split: Split) -> bool:
    """Whether the grounding is the split's own, or too long to recur."""
    return len(grounding) >= _SHORT_TEXT or owner(grounding) == split


def may_use_operands(operands: str, split: Split) -> bool:
    """Whether an `operand_key` is the split's own, or has too many digits to recur."""
    if not operands or owner(operands) == split:
        return True
    filler = sum(map(operands.count, "0. -"))
    return len(operands) - filler >= _FEW_DIGITS


def split_of(position: int) -> Split:
    """Of every eight wordings or names, the seventh is validation's and the eighth the audit's."""
    if position % 8 == 6:
        return "validation"
    if position % 8 == 7:
        return "audit"
    return "train"


def draws_unseen(rng: Random, split: Split) -> bool:
    """Whether to draw, this time, from what only this held-out split has."""
    return split != "train" and rng.random() < UNSEEN_SHARE
