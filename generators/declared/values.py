"""The values that a toolset's author writes scenes and claims with."""

import re
from collections.abc import Iterable, Iterator
from datetime import date
from decimal import Decimal
from itertools import count
from typing import Any

from ...source.arguments import YEARS
from ..page import listed, mark

# Keys only tell facts apart until their spans are known, so no row depends on them.
_KEYS = count()
_MOST_FLOAT_DIGITS = 12
_HAS_A_UNIT = re.compile(r"[$€£¥] ?\{\}|\{\} ?[\w%°]")


class Fact:
    """A number, date or text of a scene. In an f-string, it prints itself and records where.

    `name` is what a claim calls it, and `shown` what is printed around it, as in "${}" or "{} kg".
    An int from 1800 to 2099 that is shown without a unit is a year, and has no separator.
    """

    def __init__(self, value: Any, name: str = "", shown: str = "{}") -> None:
        self.value = plain_value(value)
        self.name = name
        self.shown = shown
        self.key = str(next(_KEYS))

    @property
    def is_year(self) -> bool:
        """Whether it is printed as a year."""
        return is_year(self.value) and not _HAS_A_UNIT.search(self.shown)

    def __str__(self) -> str:
        is_amount = is_year(self.value) and not self.is_year
        text = printed(Decimal(self.value) if is_amount else self.value)
        return self.shown.format(mark(self.key, text))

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
        self.actual = plain_value(actual)
        self.wrong = [plain_value(value) for value in wrong]
        self.slots = slots


def plain_value(value: Any) -> Any:
    """A scalar of a package such as numpy as Python's own; any other value as it is."""
    return value.item() if getattr(value, "ndim", None) == 0 else value


def is_year(value: object) -> bool:
    """Whether a value that stands alone is read as a year."""
    return type(value) is int and value in YEARS


def _as_quantity(value: object) -> Decimal | None:
    """A number that can be printed. A float is the decimal that its author rounded it to."""
    if type(value) is float:
        value = Decimal(repr(value)).normalize()
        if len(value.as_tuple().digits) > _MOST_FLOAT_DIGITS:
            return None
    if type(value) is int or (isinstance(value, Decimal) and value.is_finite()):
        return Decimal(value)
    return None


def printed(value: object) -> str:
    """A value as a grounding prints it."""
    quantity = _as_quantity(value)
    return str(value) if quantity is None or is_year(value) else f"{quantity:,f}"


def spelled(value: object) -> str:
    """A value as a call writes it."""
    quantity = _as_quantity(value)
    return str(value) if quantity is None else f"{quantity:f}"


def kind_of(value: object) -> str:
    """The kind of argument that a fact's value can be; "" if none."""
    if _as_quantity(value) is not None:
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


def _name_of(fact: Fact) -> str:
    return str(fact.value) if fact.is_year and not fact.name else fact.name


def slots_of(claim: Claim) -> dict[str, str]:
    """The text for each slot of a Claim. A fact stands by its name, or a year by its digits."""
    slots: dict[str, str] = {}
    for slot, value in claim.slots.items():
        if isinstance(value, Mask):
            names = [value.name]
        else:
            names = [_name_of(fact) for fact in facts_in(value)]
        if not names:
            slots[slot] = printed(value)
        elif all(names):
            slots[slot] = listed(names)
    return slots
