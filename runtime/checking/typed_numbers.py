"""One number in a field of its own, as people and spreadsheets write it."""

import re
import unicodedata
from collections.abc import Iterable
from decimal import Decimal
from typing import Literal

DecimalMark = Literal[".", ","]

_MAX_CHARACTERS = 200
_NUMBER = re.compile(
    r"""
    (?P<before> \+ | - | \( | )
    (?P<digits> [0-9.,']* [0-9] \.? )
    (?P<exponent> (?: [eE] [-+]? [0-9]{1,3} )? )
    (?P<after> - | \) | )
    """,
    re.VERBOSE,
)
_SIGNS = {("", ""): "", ("+", ""): "", ("-", ""): "-", ("", "-"): "-", ("(", ")"): "-"}
_UNIT = re.compile(r"%|\b(?:USD|EUR|GBP|JPY|CHF|SEK|NOK|DKK|CAD|AUD|CNY|INR)\b")
_GROUPING_SPACE = re.compile(r"(?<=[0-9]) (?=[0-9])")
#: In thousands, or in lakhs and crores.
_GROUPED = re.compile(r"[1-9][0-9]{0,2}(?:'[0-9]{3})+|[1-9][0-9]?(?:'[0-9]{2})+'[0-9]{3}")


def read_typed_number(text: str, prefer: DecimalMark = ".") -> Decimal | None:
    """The number that `text` spells, less any currency or percent sign. None for other text.

    "−20", "(20)", "20-", "1,234.5", "1.234,5" and "1 234,5 €" are all read. `prefer` is the decimal
    mark to assume where both give a number, as in "1,234".
    """
    readings = _readings(text)
    return readings.get(prefer, next(iter(readings.values()), None))


def is_ambiguous(text: str) -> bool:
    """Whether the number depends on which of point and comma is the decimal mark."""
    return len(set(_readings(text).values())) > 1


def decimal_marks(texts: Iterable[str]) -> set[DecimalMark]:
    """The decimal marks of those texts that can be read in only one way."""
    marks: set[DecimalMark] = set()
    for text in texts:
        readings = _readings(text)
        if len(readings) == 1:
            marks.update(readings)
    return marks


def _readings(text: str) -> dict[DecimalMark, Decimal]:
    found = _NUMBER.fullmatch(_bare(text)) if len(text) <= _MAX_CHARACTERS else None
    if not found:
        return {}
    sign = _SIGNS.get((found["before"], found["after"]))
    if sign is None:
        return {}
    readings: dict[DecimalMark, Decimal] = {}
    for mark in (".", ","):
        if digits := _plain_digits(found["digits"], mark):
            readings[mark] = Decimal(sign + digits + found["exponent"])
    return readings


def _bare(text: str) -> str:
    """Only the sign, the digits and their marks, with one spelling for each."""
    kept: list[str] = []
    for character in text:
        category = unicodedata.category(character)
        if category == "Pd" or character == "−":
            kept.append("-")
        elif category == "No":
            # Normalising would turn a footnote's "²" into one more digit.
            kept.append("?")
        elif category not in ("Sc", "Cf"):
            kept.append(character)
    plain = unicodedata.normalize("NFKC", "".join(kept)).replace("’", "'")
    # A leading apostrophe is how a spreadsheet is told to keep a cell as text.
    plain = _UNIT.sub("", plain).strip().removeprefix("'")
    return _GROUPING_SPACE.sub("'", plain).replace(" ", "")


def _plain_digits(digits: str, mark: DecimalMark) -> str | None:
    whole, _, fraction = digits.partition(mark)
    whole = re.sub("[.,]", "'", whole)
    if "'" in whole and not _GROUPED.fullmatch(whole):
        return None
    if fraction and not fraction.isdigit():
        return None
    return whole.replace("'", "") + "." + fraction
