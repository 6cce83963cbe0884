"""The v1 tools a second time, in exact fractions. It shares no code with the registry or the generators."""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from functools import lru_cache
from math import lcm
from typing import Any

Arguments = Mapping[str, Any]


# A group's rows keep returning to the same cells and rates.
@lru_cache(maxsize=256)
def exact(text: str) -> Fraction:
    whole, _, decimals = text.partition(".")
    return (
        Fraction(int(whole + decimals), 10 ** len(decimals)) if decimals else Fraction(int(whole))
    )


def total_of(values: Sequence[Fraction]) -> Fraction:
    """As `sum`, but reduced to lowest terms only once."""
    ratios = [value.as_integer_ratio() for value in values]
    common = lcm(*[bottom for _, bottom in ratios])
    return Fraction(sum([top * (common // bottom) for top, bottom in ratios]), common)


@lru_cache(maxsize=64)
def product(amount: str, rate: str) -> Fraction:
    return exact(amount) * exact(rate)


def rounds_to(actual: Fraction, claimed: Fraction, places: int) -> bool:
    """Whether `actual`, rounded half to even, is `claimed`."""
    unit = 10**places
    (top, bottom), (wanted, per) = actual.as_integer_ratio(), claimed.as_integer_ratio()
    units, remainder = divmod(top * unit, bottom)
    units += 2 * remainder + units % 2 > bottom
    return units * per == wanted * unit


def _rounds_to_claim(actual: Fraction, call: Arguments) -> bool:
    return rounds_to(actual, exact(call["claimed"]), call["decimal_places"])


def _converted(call: Arguments) -> list[Fraction]:
    return [
        product(amount, rate)
        for amount, rate in zip(call["amounts"], call["multipliers"], strict=True)
    ]


def ratio_percent(call: Arguments) -> bool:
    return _rounds_to_claim(exact(call["numerator"]) / exact(call["denominator"]) * 100, call)


def percent_change(call: Arguments) -> bool:
    return _rounds_to_claim((exact(call["new"]) / exact(call["old"]) - 1) * 100, call)


def relative_percent(call: Arguments) -> bool:
    return _rounds_to_claim((exact(call["larger"]) / exact(call["base"]) - 1) * 100, call)


def count(call: Arguments) -> bool:
    return call["include"].count(True) == exact(call["claimed"])


def masked_sum(call: Arguments) -> bool:
    included = [
        exact(value) for value, on in zip(call["values"], call["include"], strict=True) if on
    ]
    return total_of(included) == exact(call["claimed"])


def largest(call: Arguments) -> bool:
    others = _converted(call)
    named = others.pop(call["claimed_index"])
    return all(named > other for other in others)


def smallest(call: Arguments) -> bool:
    others = _converted(call)
    named = others.pop(call["claimed_index"])
    return all(named < other for other in others)


def total(call: Arguments) -> bool:
    return _rounds_to_claim(total_of(_converted(call)), call)


def basis_present(call: Arguments) -> bool:
    return "" not in call["multipliers"]


def basis_absent(call: Arguments) -> bool:
    return "" in call["multipliers"]


def scaled_number(call: Arguments) -> bool:
    return exact(call["value"]) == exact(call["coefficient"]) * exact(call["multiplier"])
