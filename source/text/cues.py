"""Whether a claim is worded as one of a family, where the same arguments would fit another operation too."""

import re

_NEGATION = re.compile(
    r"\b(?:no|not|cannot|neither|without|missing|lack(?:s|ed)?|omits|absent|invalid)\b"
)
_LARGEST = re.compile(
    r"\b(?:(?:larg|high|bigg|great|dear|costli)e(?:r|st)\b|most|more|exceed|top(?:s|ped)?\b|maxim)"
)
_SMALLEST = re.compile(r"\b(?:(?:small|low|cheap)e(?:r|st)\b|least|less|below|bottom|minim)")
_RATES = re.compile(r"rate|conver|currenc|exchange|translat")
_NOT_A_SUM = re.compile(r"\b(?:averag\w+|mean|difference|change|ratio)\b")
_SUM = re.compile(
    r"total|\bsum|combin|together|\badd|\ball\b|cumulat|aggregat|\bplus\b|between them|taken as"
)


def denies(claim: str) -> bool:
    return _NEGATION.search(claim.lower()) is not None


def largest(claim: str) -> bool:
    return _LARGEST.search(claim.lower()) is not None


def smallest(claim: str) -> bool:
    return _SMALLEST.search(claim.lower()) is not None


def rates_given(claim: str) -> bool:
    return _RATES.search(claim.lower()) is not None and not denies(claim)


def rate_missing(claim: str) -> bool:
    return _RATES.search(claim.lower()) is not None and denies(claim)


def adds_up(claim: str) -> bool:
    """Items have such words in their names: "the sum of average pay" is a sum, and "the average total" is not."""
    text = claim.lower()
    other = _NOT_A_SUM.search(text)
    if other is None:
        return True
    asked = text.endswith(("is the ", "was the "), 0, other.start())
    return _SUM.search(text, 0, other.start() if asked else len(text)) is not None
