"""The v1 tools a second time, in exact fractions.

It shares no code with the registry or the generators, so a mistake in one of them shows as a
disagreement. Each tool family has one function, which says whether a call's claim is supported.
"""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from functools import lru_cache
from math import lcm
from typing import Any

Arguments = Mapping[str, Any]


# A group's rows keep returning to the same cells and rates.
@lru_cache(maxsize=256)
def exact(text: str) -> Fraction:
    """The value of a plain decimal, such as "-1234.50"."""
    whole, _, decimals = text.partition(".")
    if not decimals:
        return Fraction(int(whole))
    return Fraction(int(whole + decimals), 10 ** len(decimals))


def total_of(values: Sequence[Fraction]) -> Fraction:
    """As `sum`, but reduced to lowest terms only once."""
    ratios = [value.as_integer_ratio() for value in values]
    common = lcm(*[bottom for _, bottom in ratios])
    tops = [top * (common // bottom) for top, bottom in ratios]
    return Fraction(sum(tops), common)


@lru_cache(maxsize=64)
def product(amount: str, rate: str) -> Fraction:
    """The product of two plain decimals."""
    return exact(amount) * exact(rate)


def rounds_to(actual: Fraction, claimed: Fraction, places: int) -> bool:
    """Whether `actual`, rounded half to even to so many decimal places, is `claimed`."""
    units_in_one = 10**places
    top, bottom = actual.as_integer_ratio()
    units, remainder = divmod(top * units_in_one, bottom)
    is_odd_tie = 2 * remainder == bottom and units % 2 == 1
    if 2 * remainder > bottom or is_odd_tie:
        units += 1
    claimed_top, claimed_bottom = claimed.as_integer_ratio()
    return units * claimed_bottom == claimed_top * units_in_one


def ratio_percent(call: Arguments) -> bool:
    """The numerator is the claimed percentage of the denominator."""
    ratio = exact(call["numerator"]) / exact(call["denominator"])
    return _rounds_to_claim(ratio * 100, call)


def percent_change(call: Arguments) -> bool:
    """From old to new, the change is the claimed percentage."""
    growth = exact(call["new"]) / exact(call["old"]) - 1
    return _rounds_to_claim(growth * 100, call)


def relative_percent(call: Arguments) -> bool:
    """The larger exceeds the base by the claimed percentage."""
    excess = exact(call["larger"]) / exact(call["base"]) - 1
    return _rounds_to_claim(excess * 100, call)


def count(call: Arguments) -> bool:
    """The mask includes the claimed number of rows."""
    return call["include"].count(True) == exact(call["claimed"])


def masked_sum(call: Arguments) -> bool:
    """The values that the mask includes add up to the claimed sum."""
    rows = zip(call["values"], call["include"], strict=True)
    addends = [exact(value) for value, included in rows if included]
    return total_of(addends) == exact(call["claimed"])


def largest(call: Arguments) -> bool:
    """Once converted, the claimed amount is above every other."""
    others = _converted(call)
    named = others.pop(call["claimed_index"])
    return all(named > other for other in others)


def smallest(call: Arguments) -> bool:
    """Once converted, the claimed amount is below every other."""
    others = _converted(call)
    named = others.pop(call["claimed_index"])
    return all(named < other for other in others)


def total(call: Arguments) -> bool:
    """Once converted, the amounts add up to the claimed total."""
    return _rounds_to_claim(total_of(_converted(call)), call)


def basis_present(call: Arguments) -> bool:
    """Every amount has a rate."""
    return "" not in call["multipliers"]


def basis_absent(call: Arguments) -> bool:
    """Some amount has no rate."""
    return "" in call["multipliers"]


def scaled_number(call: Arguments) -> bool:
    """The value is the claim's coefficient times its scale."""
    return exact(call["value"]) == exact(call["coefficient"]) * exact(call["multiplier"])


def _rounds_to_claim(actual: Fraction, call: Arguments) -> bool:
    return rounds_to(actual, exact(call["claimed"]), call["decimal_places"])


def _converted(call: Arguments) -> list[Fraction]:
    rated = zip(call["amounts"], call["multipliers"], strict=True)
    return [product(amount, rate) for amount, rate in rated]
