"""The number that a claim states for an author's value, and how many decimals it has."""

from fractions import Fraction

from ...source.deterministic_tools import MAX_PLACES
from ..family import Draw, Unfit
from ..quantity import rounded, stated

# Two ways of computing in floats, or two machines, agree far more closely than this.
_FLOAT_ERROR = Fraction(1, 10**11)


def places_to_show(actual: Fraction, places: int) -> int:
    """So many decimals, or for a value below one as many as show two of its digits."""
    while actual and abs(actual) * 10**places < 10 and places < MAX_PLACES:
        places += 1
    return places


def avoid_near_tie(units: Fraction) -> None:
    """Raise Unfit where the error of a float could decide which way a value is rounded."""
    if abs(units % 1 - Fraction(1, 2)) <= _FLOAT_ERROR * max(abs(units), 1000):
        raise Unfit


def true_or_false(
    draw: Draw,
    actual: Fraction,
    wrong: list[Fraction],
    places: int,
    *,
    is_exact: bool,
    hedged: bool,
) -> int:
    """The value to state, in units of the last of so many decimal places."""
    scale = 10**places
    units = rounded(actual.numerator * scale, actual.denominator)
    # An exact mean of two ends in .5, so a false one must keep those decimals or give itself away.
    step = scale if is_exact and abs(units) > 2 * scale else 1
    leading, kept = divmod(abs(units), step)
    slips = [int(value * scale / step) for value in wrong]
    leading = stated(draw, leading if units > 0 else -leading, *slips, hedged=hedged)
    return leading * step + (kept if leading > 0 else -kept)
