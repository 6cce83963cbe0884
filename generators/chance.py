"""Draws that are quicker than `random.Random`'s own, being built on `random()` alone."""

from collections.abc import Sequence
from random import Random
from typing import TypeVar

T = TypeVar("T")


def pick(rng: Random, items: Sequence[T]) -> T:
    """One of the items. An item that is listed twice is twice as likely."""
    return items[int(rng.random() * len(items))]


def between(rng: Random, low: int, high: int) -> int:
    """An integer from low to high, both included."""
    return low + int(rng.random() * (high - low + 1))


def magnitude(rng: Random, low: float, high: float) -> float:
    """A number from low to high, with each power of ten as likely as the next."""
    return low * (high / low) ** rng.random()


def some(rng: Random, items: Sequence[T], count: int) -> list[T]:
    """`count` of the items, or all if there are fewer, in their own order."""
    kept = list(items)
    while len(kept) > count:
        del kept[int(rng.random() * len(kept))]
    return kept


def two(rng: Random, items: Sequence[T]) -> tuple[T, T]:
    """Two different items, in either order."""
    first = int(rng.random() * len(items))
    steps_back = 1 + int(rng.random() * (len(items) - 1))
    return items[first], items[first - steps_back]
