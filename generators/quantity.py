"""Exact quantities: integers that count units of their last decimal place."""

from random import Random

from msgspec import Struct

from .chance import between, pick
from .family import Draw, Unfit
from .page import Mention

SCALE_NAMES = {1: "", 10**3: " thousand", 10**6: " million", 10**9: " billion"}
#: With a scale that a user's table may have, but that no claim chooses for itself.
PRINTED_SCALES = SCALE_NAMES | {10**12: " trillion"}
# However many digits it has, a hedged number may be off by so much.
_HEDGE_PERCENT = 4


class Unit(Struct, gc=False):
    """How a scene's quantities are written."""

    places: int = 0
    symbol: str = ""
    scale: int = 1
    #: What is counted, with its leading space: " tonnes".
    noun: str = ""

    def finer(self, places: int) -> "Unit":
        """The same unit with so many more decimals."""
        return Unit(self.places + places, self.symbol, self.scale, self.noun)


def plain(units: int, places: int) -> str:
    """A quantity as a call spells it: "-1234.50"."""
    if not places:
        return str(units)
    digits = str(abs(units)).zfill(places + 1)
    sign = "-" if units < 0 else ""
    return f"{sign}{digits[:-places]}.{digits[-places:]}"


def grouped(units: int, places: int) -> str:
    """The size of a quantity, with thousands separators and no sign."""
    if not places:
        return f"{abs(units):,}"
    whole, part = divmod(abs(units), 10**places)
    return f"{whole:,}.{str(part).zfill(places)}"


def number(units: int, places: int) -> Mention:
    """A quantity that a grounding is to print."""
    return Mention(plain(units, places), units)


def rounded(top: int, bottom: int) -> int:
    """top / bottom to the nearest integer. A half is Unfit, as the two usual rules could differ."""
    units, remainder = divmod(top, bottom)
    if 2 * remainder == bottom:
        raise Unfit
    return units + 1 if 2 * remainder > bottom else units


def exact_places(top: int, bottom: int, most: int) -> int | None:
    """The fewest decimals, up to `most`, that write top / bottom exactly; None if none do."""
    for places in range(most + 1):
        if top * 10**places % bottom == 0:
            return places
    return None


def to_figures(size: float, figures: int) -> int:
    """The whole part of a size that is rounded to so many significant figures."""
    return int(float(f"{size:.{figures}g}"))


def roundest_between(low: int, high: int) -> int:
    """The number with the most trailing zeros that lies strictly between two others."""
    for digits in reversed(range(len(str(high)))):
        candidate = (high - 1) // 10**digits * 10**digits
        if candidate > low:
            return candidate
    raise Unfit


def stated(draw: Draw, actual: int, *slips: int, ceiling: int = 0, hedged: bool = False) -> int:
    """The value for a claim to state: the actual one, or a false one such as people write.

    `slips` are what a wrong base or a wrong year would give. A false value keeps the actual one's
    trailing zeros and stays within `ceiling`, so that the claim alone does not give it away. It is
    no rounding of the actual one and, if it is to be `hedged`, lies beyond what "about" allows.
    """
    if not actual:
        raise Unfit
    if draw.truth:
        return actual
    rng = draw.rng
    size = abs(actual)
    sign = 1 if actual > 0 else -1
    step = 1
    while size % (10 * step) == 0 and size > 100 * step:
        step *= 10
    for _ in range(12):
        kind = rng.random()
        if kind < 0.22 and slips:
            wrong = pick(rng, slips) // step * step
        else:
            wrong = sign * _miss(rng, size // step, kind, hedged) * step
        is_possible = 0 < wrong <= ceiling if ceiling else wrong != 0
        if is_possible and not could_pass_for(wrong, actual, hedged=hedged):
            return wrong
    raise Unfit


def could_pass_for(value: int, actual: int, *, hedged: bool) -> bool:
    """Whether a reader might take a stated value as right: 1,200 for 1,203, "about 25" for 27."""
    digits = str(abs(value))
    leading = digits.rstrip("0")
    step = 10 ** (len(digits) - len(leading))
    miss = abs(value - actual)
    if not hedged:
        return 2 * miss <= step
    if len(leading) == 2 and leading.endswith("5"):
        step *= 5
    # The actual value is itself rounded, by up to half a unit.
    is_within_a_step = 2 * miss <= max(step, 2) + 1
    return is_within_a_step or 100 * miss <= _HEDGE_PERCENT * abs(actual)


def _miss(rng: Random, size: int, kind: float, hedged: bool) -> int:
    """A wrong size. `kind`, from 0 to 1, chooses the sort of mistake."""
    direction = 1 if rng.random() < 0.5 else -1
    if kind < 0.6:
        least, most = (2 + size // 20, 3 + size // 6) if hedged else (1, max(2, size // 100))
        near_miss = between(rng, least, most)
        return abs(size + direction * near_miss)
    if kind < 0.73 and size >= 100:
        return _swap_two_digits(rng, size)
    if kind < 0.77:
        a_digit_more = direction > 0
        return size * 10 + between(rng, 1, 9) if a_digit_more else size // 10
    factor = 1.05 + 0.4 * rng.random()
    return round(size * factor**direction)


def _swap_two_digits(rng: Random, size: int) -> int:
    digits = list(str(size))
    at = between(rng, 1, len(digits) - 2)
    digits[at], digits[at + 1] = digits[at + 1], digits[at]
    return int("".join(digits))
