"""The values that a toolset's author writes scenes and claims with."""

from collections.abc import Iterable, Iterator
from datetime import date
from decimal import Decimal
from itertools import count
from typing import Any

from ..page import mark

# Keys only tell facts apart until their spans are known, so no row depends on them.
_KEYS = count()


class Fact:
    """A number, date or text of a scene. Put into an f-string, it prints itself and records where it stands.

    `name` is what a claim calls it, and `shown` what is printed around it, as in "${}" or "{} kg".
    """

    def __init__(self, value: Any, name: str = "", shown: str = "{}") -> None:
        self.value, self.name, self.shown = value, name, shown
        self.key = str(next(_KEYS))

    def __str__(self) -> str:
        return self.shown.format(mark(self.key, printed(self.value)))

    def __format__(self, spec: str) -> str:
        if spec:
            raise ValueError(
                f'a Fact takes no format such as "{spec}": round its value, or give it `shown`'
            )
        return str(self)

    def __repr__(self) -> str:
        return f"Fact({self.value!r}, {self.name!r})"


class Mask:
    """The rows whose cell equals a value. Iterating over it gives one Boolean for each row."""

    def __init__(self, cells: Iterable[Fact], equal_to: object) -> None:
        self.cells = list(cells)
        self.included = [cell.value == equal_to for cell in self.cells]
        self.name = mark("filter", printed(equal_to))

    def __iter__(self) -> Iterator[bool]:
        return iter(self.included)


class Claim:
    """What a claim is about: its true value, its operands by name, and any other slots of its wordings.

    `wrong` holds false values that a reader could arrive at. A claim of a text needs some.
    """

    def __init__(self, actual: Any, /, *, wrong: Iterable[Any] = (), **slots: Any) -> None:
        self.actual, self.wrong, self.slots = actual, list(wrong), slots


def is_quantity(value: object) -> bool:
    return type(value) is int or (isinstance(value, Decimal) and value.is_finite())


def printed(value: object) -> str:
    return f"{Decimal(value):,f}" if is_quantity(value) else str(value)  # pyright: ignore[reportArgumentType]


def spelled(value: object) -> str:
    """As a call writes it."""
    return printed(value).replace(",", "") if is_quantity(value) else str(value)


def kind_of(value: object) -> str:
    """The kind of argument that a fact's value can be; "" if none."""
    return "number" if is_quantity(value) else {date: "date", str: "text"}.get(type(value), "")
