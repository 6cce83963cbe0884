"""Whether a claim says that something is not so, or not there."""

import re

from .lexicon import GRAMMAR, any_of

_ABSENCE = re.compile(rf"\b{any_of(GRAMMAR['absence'])}\b")


def denies(claim: str) -> bool:
    """Whether the claim has a word such as "not" or "missing"."""
    return _ABSENCE.search(claim.lower()) is not None
