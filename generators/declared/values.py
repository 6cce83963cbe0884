"""The values that a toolset's author writes scenes and claims with."""

from collections.abc import Iterable, Iterator
from datetime import date
from decimal import Decimal
from itertools import count
from typing import Any, TypeGuard

from ..page import listed, mark

# Keys only tell facts apart until their spans are known, so no row depends on them.
_KEYS = count()


class Fact:
    """A number, date or text of a scene. In an f-string, it prints itself and records where.

    `name` is what a claim calls it, and `shown` what is printed around it, as in "${}" or "{} kg".
    """

    def __init__(self, value: Any, name: str = "", shown: str = "{}") -> None:
        self.value = value
        self.name = name
        self.shown = shown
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
    """What a claim is about: its true value, its operands by name, and its wordings' other slots.

    `wrong` holds false values that a reader could arrive at. A claim of a text needs some.
    """

    def __init__(self, actual: Any, /, *, wrong: Iterable[Any] = (), **slots: Any) -> None:
        self.actual = actual
        self.wrong = list(wrong)
        self.slots = slots


def _is_quantity(value: object) -> TypeGuard[int | Decimal]:
    return type(value) is int or (isinstance(value, Decimal) and value.is_finite())


def printed(value: object) -> str:
    """A value as a grounding prints it."""
    return f"{Decimal(value):,f}" if _is_quantity(value) else str(value)


def spelled(value: object) -> str:
    """A value as a call writes it."""
    return f"{Decimal(value):f}" if _is_quantity(value) else str(value)


def kind_of(value: object) -> str:
    """The kind of argument that a fact's value can be; "" if none."""
    if _is_quantity(value):
        return "number"
    return {date: "date", str: "text"}.get(type(value), "")


def items_of(value: object) -> Iterable[object]:
    """What a slot of a Claim holds: a mask's cells, a list's items, or the one value."""
    if isinstance(value, Mask):
        return value.cells
    return value if isinstance(value, list | tuple) else [value]


def facts_in(value: object) -> list[Fact]:
    """The facts that a slot of a Claim holds."""
    return [item for item in items_of(value) if isinstance(item, Fact)]


def slots_of(claim: Claim) -> dict[str, str]:
    """The text for each slot of a Claim. A fact stands by its name, and has no slot without one."""
    slots: dict[str, str] = {}
    for slot, value in claim.slots.items():
        names = [value.name] if isinstance(value, Mask) else [fact.name for fact in facts_in(value)]
        if not names:
            slots[slot] = printed(value)
        elif all(names):
            slots[slot] = listed(names)
    return slots
