"""The v1 tools a second time, in exact fractions. It shares no code with the registry or the generators."""

from collections.abc import Mapping
from fractions import Fraction
from typing import Any

Arguments = Mapping[str, Any]


def exact(text: str) -> Fraction:
    whole, _, decimals = text.partition(".")
    return Fraction(int(whole + decimals), 10 ** len(decimals)) if decimals else Fraction(int(whole))


def rounds_to(actual: Fraction, claimed: Fraction, places: int) -> bool:
    """Whether `actual`, rounded half to even, is `claimed`."""
    unit = 10**places
    return round(actual * unit) * claimed.denominator == claimed.numerator * unit


def _rounds_to_claim(actual: Fraction, call: Arguments) -> bool:
    return rounds_to(actual, exact(call["claimed"]), call["decimal_places"])


def _converted(call: Arguments) -> list[Fraction]:
    return [exact(amount) * exact(rate) for amount, rate in zip(call["amounts"], call["multipliers"], strict=True)]


def ratio_percent(call: Arguments) -> bool:
    return _rounds_to_claim(exact(call["numerator"]) / exact(call["denominator"]) * 100, call)


def percent_change(call: Arguments) -> bool:
    return _rounds_to_claim((exact(call["new"]) / exact(call["old"]) - 1) * 100, call)


def relative_percent(call: Arguments) -> bool:
    return _rounds_to_claim((exact(call["larger"]) / exact(call["base"]) - 1) * 100, call)


def count(call: Arguments) -> bool:
    return call["include"].count(True) == exact(call["claimed"])


def masked_sum(call: Arguments) -> bool:
    included = [exact(value) for value, on in zip(call["values"], call["include"], strict=True) if on]
    return sum(included) == exact(call["claimed"])


def largest(call: Arguments) -> bool:
    others = _converted(call)
    named = others.pop(call["claimed_index"])
    return all(named > other for other in others)


def smallest(call: Arguments) -> bool:
    others = _converted(call)
    named = others.pop(call["claimed_index"])
    return all(named < other for other in others)


def total(call: Arguments) -> bool:
    return _rounds_to_claim(sum(_converted(call), Fraction(0)), call)


def basis_present(call: Arguments) -> bool:
    return "" not in call["multipliers"]


def basis_absent(call: Arguments) -> bool:
    return "" in call["multipliers"]


def scaled_number(call: Arguments) -> bool:
    return exact(call["value"]) == exact(call["coefficient"]) * exact(call["multiplier"])
