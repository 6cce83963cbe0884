"""How precisely a claim states a mean of a table's figures."""

from fractions import Fraction

from msgspec.structs import replace

from ..claim import ClaimWriter
from ..family import Unfit
from ..quantity import Unit, exact_places, rounded, stated

_USUAL_PLACES = 2
_MOST_PLACES = 3
# Below this, two decimals would leave a single digit.
_SMALL = Fraction(1, 10)


def state_mean(claim: ClaimWriter, values: list[int], unit: Unit) -> None:
    """To the decimals that a person would give, which are fewer the larger it is."""
    mean = Fraction(sum(values), len(values) * 10**unit.places)
    places = _places(mean, unit.places)
    units = rounded(mean.numerator * 10**places, mean.denominator)
    if places == _MOST_PLACES and abs(units) < 10:
        raise Unfit
    miscounted = units * len(values) // (len(values) + 1)
    claim.state(stated(claim.draw, units, miscounted), replace(unit, places=places))


def _places(mean: Fraction, printed: int) -> int:
    size = abs(mean)
    if size < _SMALL:
        most = _MOST_PLACES
    elif size < 10 or (size < 1000 and printed >= _USUAL_PLACES):
        most = _USUAL_PLACES
    else:
        most = 1 if size < 10_000 else 0
    exact = exact_places(mean.numerator, mean.denominator, most=max(most, 1))
    return most if exact is None else exact
