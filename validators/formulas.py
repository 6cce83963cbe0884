"""The quantities that deferred claims speak of, worked out from a row's evidence.

Each formula reads evidence of fixed names, and gives an exact fraction or raises Fault.
"""

from collections.abc import Callable
from fractions import Fraction

from .oracle import product, total_of
from .reading import Fault, Reading

Formula = Callable[[Reading], Fraction]


def values(reading: Reading, name: str = "values", least: int = 2) -> list[Fraction]:
    """The numbers of a list of evidence. Those of "values" pass through the claim's filter."""
    numbers = [reading.value(item) for item in reading.items(name)]
    if name == "values":
        mask = reading.mask(len(numbers))
        numbers = [number for number, included in zip(numbers, mask, strict=True) if included]
    if len(numbers) < least:
        raise Fault(f"the evidence for {name} must hold at least {least} numbers")
    return numbers


def difference(reading: Reading) -> Fraction:
    """`new` less `old`."""
    return reading.value("new") - reading.value("old")


def gap(reading: Reading) -> Fraction:
    """`first` less `second`."""
    return reading.value("first") - reading.value("second")


def change(reading: Reading) -> Fraction:
    """The percentage change from `old` to `new`."""
    return _percent(reading.value("new"), reading.value("old")) - 100


def part_in_change(reading: Reading) -> Fraction:
    """The change from `cause_old` to `cause_new`, as a fraction of that from `old` to `new`."""
    whole = difference(reading)
    if not whole:
        raise Fault("nothing changed, so nothing is the cause")
    return (reading.value("cause_new") - reading.value("cause_old")) / whole


def percent_less(reading: Reading) -> Fraction:
    """By what percentage `smaller` is below `base`."""
    return 100 - _percent(reading.value("smaller"), reading.value("base"))


def share(reading: Reading) -> Fraction:
    """`part` as a percentage of `whole`."""
    return _percent(reading.value("part"), reading.value("whole"))


def ratio(reading: Reading) -> Fraction:
    """`part` as a multiple of `whole`."""
    return share(reading) / 100


def count(reading: Reading) -> Fraction:
    """How many of the rows in `include` pass the claim's filter."""
    rows = len(reading.items("include"))
    return Fraction(sum(reading.mask(rows)))


def total(reading: Reading) -> Fraction:
    """The sum of `values`."""
    return total_of(values(reading))


def mean(reading: Reading) -> Fraction:
    """The mean of `values`."""
    numbers = values(reading)
    return total_of(numbers) / len(numbers)


def change_of_sum(reading: Reading) -> Fraction:
    """The percentage change from the sum of `old` to the sum of `new`."""
    new = total_of(values(reading, "new"))
    old = total_of(values(reading, "old"))
    return _percent(new, old) - 100


def share_of_sum(reading: Reading) -> Fraction:
    """The sum of `part` as a percentage of `whole`."""
    part = total_of(values(reading, "part"))
    return _percent(part, reading.value("whole"))


def converted_total(reading: Reading) -> Fraction:
    """The sum of `amounts`, in their common currency."""
    return total_of(_worths(reading))


def converted_gap(reading: Reading) -> Fraction:
    """The first of `amounts` less the others, in their common currency."""
    first, *others = _worths(reading)
    return first - total_of(others)


def converted_share(reading: Reading) -> Fraction:
    """The first of `amounts` as a percentage of them all, in their common currency."""
    worths = _worths(reading)
    return _percent(worths[0], total_of(worths))


def in_claims_scale(reading: Reading) -> Fraction:
    """`actual`, in the scale in which the claim writes its number."""
    claims_scale = reading.printed("claimed", "claim").scale
    return reading.value("actual") * reading.scale("actual") / claims_scale


def temperature(reading: Reading) -> Fraction:
    """`degrees` on the other scale, which must be the claim's."""
    degrees = reading.value("degrees")
    given = _degree_sign(reading, "degrees", "grounding")
    claimed = _degree_sign(reading, "claimed", "claim")
    if {given, claimed} != {"°C", "°F"}:
        raise Fault("the claim does not turn one temperature scale into the other")
    if given == "°C":
        return degrees * Fraction(9, 5) + 32
    return (degrees - 32) * Fraction(5, 9)


def _degree_sign(reading: Reading, argument: str, field: str) -> str:
    text, span = reading.locate(argument, field)
    return text[span.end : span.end + 2].upper()


def _worths(reading: Reading) -> list[Fraction]:
    amounts = [reading.printed(item).plain for item in reading.items("amounts")]
    rates = reading.rates(len(amounts))
    if "" in rates:
        raise Fault("an amount has no rate")
    return [product(amount, rate) for amount, rate in zip(amounts, rates, strict=True)]


def _percent(top: Fraction, base: Fraction) -> Fraction:
    if base <= 0:
        raise Fault("the base is not positive")
    return top / base * 100
