"""Arithmetic that v1 defers and `extended` decides, with the mistakes that readers make in it.

The validators work these values out with code of their own.
"""

from collections.abc import Sequence
from decimal import Decimal
from fractions import Fraction
from typing import TypeVar

Exact = TypeVar("Exact", int, Decimal)


def difference(base: Exact, value: Exact) -> tuple[Exact, Exact]:
    """How far a value lies above a base, and the mistake of subtracting the other way."""
    return value - base, base - value


def mean(values: Sequence[int] | Sequence[Fraction]) -> tuple[Fraction, Fraction]:
    """The mean, and the mistake of counting one value too many."""
    total = sum(values)
    return Fraction(total, len(values)), Fraction(total, len(values) + 1)
