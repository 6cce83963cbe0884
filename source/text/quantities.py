"""Numbers with what stands around them: a currency, a unit, a scale, or a notation not known."""

import re
from collections.abc import Sequence
from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple

from ..deterministic_tools import MAX_DIGITS, multiply
from .lexicon import (
    CURRENCIES,
    CURRENCY_CODES,
    RARER_SCALES,
    SCALE_LETTERS,
    SCALES,
    UNITS,
    any_of,
)
from .numbers import Number, read_numbers
from .periods import PrintedPeriod


class Quantity(NamedTuple):
    """A number as printed, with its units. The span takes in the currency, scale and unit."""

    start: int
    end: int
    #: A plain decimal, as a call spells it.
    printed: str
    scale: int = 1
    percent: bool = False
    #: A code such as "EUR", or "$" where it is not said whose dollar.
    currency: str = ""
    #: A unit of the lexicon, such as "kg".
    unit: str = ""
    #: Negative by parentheses alone, which in prose may be a mere aside.
    bracketed: bool = False
    #: Only a piece of a number such as "10 900", "2,5" or "12½".
    partial: bool = False

    @property
    def number(self) -> Decimal:
        """The number as printed, without its scale."""
        return Decimal(self.printed)

    @property
    def value(self) -> Decimal:
        """The number with its scale multiplied in."""
        return multiply(self.number, Decimal(self.scale))

    @property
    def places(self) -> int:
        """How many decimals it is written with."""
        return len(self.printed.partition(".")[2])


class Units(NamedTuple):
    """What a heading such as "(in thousands of euros)" says of the numbers under it."""

    scale: int = 0
    percent: bool = False
    currency: str = ""
    unit: str = ""


_ALL_SCALES = SCALES | SCALE_LETTERS | RARER_SCALES
_CODE = any_of(CURRENCY_CODES)
_NAME = any_of(CURRENCIES.keys() - {code.lower() for code in CURRENCY_CODES})
_CURRENCY = rf"(?:(?<![A-Za-z])(?:{_CODE}|(?i:{_NAME}))|[$€£¥₹₩])"
_SIGN = re.compile(r"[$€£¥₹₩]")
_BEFORE = re.compile(rf"(?P<minus>(?<![\w)])[-−–])?(?P<currency>{_CURRENCY}) ?\Z")
_AFTER = re.compile(
    rf"""
    (?:\ ?(?P<scale>(?i:{any_of(RARER_SCALES)}))s?\b)?
    (?:
        \ ?(?P<currency>{_CODE}|(?i:{_NAME}))(?![A-Za-z]|\ ?\(?[0-9])
      | [ -]?(?P<unit>(?i:{any_of(UNITS)}))(?![\w&'’]|\.\w|-[a-z]|\ end(?:ed|ing))
    )?
    """,
    re.VERBOSE,
)
_GOES_ON = re.compile(
    r"[-–.,'’·/:][0-9]| [0-9]{3}(?![0-9])| ?[¼-¾⅐-⅞]| [0-9]/[0-9]|[eE^][-+]?[0-9]"
)
_TRAILING_SIGN = re.compile(r"[-−](?![\w$€£(]| ?[0-9$€£])| ?(?:CR|DR)\b| ?[×x] ?10\b")
_GOES_BACK = re.compile(r"[0-9][-–.,'’·/:eE^]\Z")
_HEADING = re.compile(
    rf"""
      \b(?P<word>thousand|million|billion|trillion|lakh|crore)s?\b
      # "(b)" after a label is its second footnote.
    | (?!(?-i:\(b\)))(?:[$€£¥₹₩(]|\b(?-i:{_CODE})|\bin\ )\ ?['’]?(?P<letter>k|mm|mn|mio|m|bn|b)\b
    | \b(?P<prefix>k|m|bn)(?:[$€£]|(?-i:{_CODE})\b)
    | (?<![0-9,.])(?P<zeros>000(?:,000)?)(?![0-9])
    """,
    re.VERBOSE | re.IGNORECASE,
)
_PERCENT = re.compile(r"(?<![0-9])(?<![0-9] )(?:%|\bper ?cent(?!age (?!of|change)))", re.IGNORECASE)
_ANY_CURRENCY = re.compile(rf"{_CURRENCY}(?:(?<![A-Za-z])|(?![a-ln-z]))")
_UNIT_ASIDE = re.compile(rf"(?:\(|\bin )({any_of(UNITS)})(?:\)|$)", re.IGNORECASE)


def read_quantities(
    text: str, start: int = 0, end: int | None = None, periods: Sequence[PrintedPeriod] = ()
) -> list[Quantity]:
    """The numbers of `text[start:end]` that are no part of the given periods, in order."""
    piece = text[start:end]
    dated = {at - start for period in periods for at in range(period.start, period.end)}
    quantities: list[Quantity] = []
    for number in read_numbers(piece):
        in_period = number.end - 1 in dated or (number.bracketed and number.end - 2 in dated)
        if in_period or len(number.printed) > MAX_DIGITS + 2:
            continue
        quantity = _with_units(piece, number, start)
        if quantities and _is_next_group(text, quantities[-1], quantity):
            quantity = quantity._replace(partial=True)
        quantities.append(quantity)
    return quantities


def _is_next_group(text: str, before: Quantity, quantity: Quantity) -> bool:
    return before.partial and text[before.end : quantity.start] == " "


def _with_units(text: str, number: Number, offset: int) -> Quantity:
    start, end, printed = number.start, number.end, number.printed
    sign = _SIGN.search(text, start, end)
    reach = sign.end() if sign else start
    before = _BEFORE.search(text, max(reach - 6, 0), reach)
    after = _AFTER.match(text, end)
    assert after, "every part of the pattern is optional"
    unit = UNITS.get((after["unit"] or "").lower(), "")
    # "5% year over year" has no unit.
    is_marked = not number.percent or unit == "point"
    currency = (after["currency"] or "") if is_marked else ""
    if before:
        start = min(start, before.start())
        currency = currency if before["currency"] == "$" and currency else before["currency"]
        if before["minus"] and not printed.startswith("-"):
            printed = f"-{printed}"
    ends_in_digit = text[end - 1].isdigit()
    goes_on = ends_in_digit and (_GOES_ON.match(text, end) or _TRAILING_SIGN.match(text, end))
    goes_back = _GOES_BACK.search(text, max(number.start - 2, 0), number.start)
    return Quantity(
        start=offset + start,
        end=offset + (after.end() if is_marked else end),
        printed=printed,
        scale=number.scale * _ALL_SCALES.get((after["scale"] or "").lower(), 1),
        percent=number.percent,
        currency=CURRENCIES.get(currency.lower(), ""),
        unit=unit if is_marked else "",
        bracketed=number.bracketed,
        partial=bool(goes_on or goes_back),
    )


@lru_cache(maxsize=8192)
def read_units(heading: str) -> Units:
    """The units that a heading states apart from any number. Of two scales, the first counts."""
    scale = 0
    for found in _HEADING.finditer(heading):
        if not heading[: found.start()].rstrip()[-1:].isdigit() or not found["word"]:
            name = found[found.lastgroup or 0].lower()
            scale = _ALL_SCALES.get(name) or 10 ** name.count("0")
            break
    currencies = set(read_currencies(heading))
    if len(currencies) > 1:
        currencies.discard("$")
    unit = _UNIT_ASIDE.search(heading)
    return Units(
        scale=scale,
        percent=_PERCENT.search(heading) is not None,
        currency=currencies.pop() if len(currencies) == 1 else "",
        unit=UNITS.get(unit[1].lower(), "") if unit else "",
    )


def read_currencies(text: str) -> dict[str, list[tuple[int, int]]]:
    """Each currency that a text names, with the spans at which it does."""
    spans: dict[str, list[tuple[int, int]]] = {}
    for found in _ANY_CURRENCY.finditer(text):
        if currency := CURRENCIES.get(found[0].lower()):
            spans.setdefault(currency, []).append(found.span())
    return spans


def same_currency(first: str, second: str) -> bool:
    """Whether two currencies can be one: "$" is any dollar, and "" is any currency."""
    if not first or not second or first == second:
        return True
    pair = {first, second}
    dollars = "$" in pair and any(code.endswith("D") and code != "AED" for code in pair)
    crowns = "kr" in pair and any(code.endswith("K") for code in pair)
    return dollars or crowns
