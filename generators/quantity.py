"""Exact quantities: integers that count units of their last decimal place."""

from random import Random

from msgspec import Struct

from .chance import between, pick
from .family import Draw, Unfit
from .page import Mention

SCALE_NAMES = {1: "", 10**3: " thousand", 10**6: " million", 10**9: " billion"}


class Unit(Struct, gc=False):
    """How a scene's quantities are written."""

    places: int = 0
    symbol: str = ""
    scale: int = 1
    #: What is counted, with its leading space: " tonnes".
    noun: str = ""


def plain(units: int, places: int) -> str:
    if not places:
        return str(units)
    digits = str(abs(units)).zfill(places + 1)
    return f"{'-' if units < 0 else ''}{digits[:-places]}.{digits[-places:]}"


def grouped(units: int, places: int) -> str:
    """The size of a quantity, with thousands separators and no sign."""
    if not places:
        return f"{abs(units):,}"
    whole, part = divmod(abs(units), 10**places)
    return f"{whole:,}.{str(part).zfill(places)}"


def number(units: int, places: int) -> Mention:
    return Mention(plain(units, places), units)


def rounded(top: int, bottom: int) -> int:
    """top / bottom to the nearest integer. A half is unfit, as the two usual rules could round it apart."""
    units, remainder = divmod(top, bottom)
    if 2 * remainder == bottom:
        raise Unfit
    return units + (2 * remainder > bottom)


def stated(draw: Draw, actual: int, *slips: int, ceiling: int = 0) -> int:
    """The value for a claim to state: the actual one, or a false one such as people write.

    `slips` are what a wrong base or a wrong year would give. A false value keeps the actual one's trailing zeros
    and stays within `ceiling`, so that the claim alone does not give it away.
    """
    if not actual:
        raise Unfit
    if draw.truth:
        return actual
    rng, size, step = draw.rng, abs(actual), 1
    while size % (10 * step) == 0 and size > 100 * step:
        step *= 10
    for _ in range(8):
        kind = rng.random()
        if kind < 0.22 and slips:
            wrong = pick(rng, slips) // step * step
        else:
            wrong = _miss(rng, size // step, kind) * step * (1 if actual > 0 else -1)
        if wrong and wrong != actual and (not ceiling or 0 < wrong <= ceiling):
            return wrong
    raise Unfit


def _miss(rng: Random, size: int, kind: float) -> int:
    sign = 1 if rng.random() < 0.5 else -1
    if kind < 0.6:
        return abs(size + sign * between(rng, 1, max(2, size // 100)))
    if kind < 0.73 and size >= 100:
        digits, at = str(size), between(rng, 1, len(str(size)) - 2)
        return int(digits[:at] + digits[at + 1] + digits[at] + digits[at + 2 :])
    if kind < 0.77:
        return size * 10 + between(rng, 1, 9) if sign > 0 else size // 10
    return round(size * (1.05 + 0.4 * rng.random()) ** sign)
