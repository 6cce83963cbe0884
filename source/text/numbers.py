"""Reading numbers from English text, as reports and people write them."""

import re
from decimal import Decimal
from typing import NamedTuple

from ..deterministic_tools import multiply
from .lexicon import SCALE_LETTERS
from .number_words import SCALE_WORDS, read_number_words


class Number(NamedTuple):
    """A number where it stands."""

    start: int
    end: int
    # As a call spells it: "(1,234.50)" gives "-1234.50", and "4.9 million" gives "4.9".
    printed: str
    scale: int = 1
    percent: bool = False
    # Negative by parentheses alone, which in prose may be a mere aside.
    bracketed: bool = False

    @property
    def value(self) -> Decimal:
        """The number with its scale multiplied in."""
        return multiply(Decimal(self.printed), Decimal(self.scale))

    @property
    def places(self) -> int:
        """How many decimals it is written with."""
        return len(self.printed.partition(".")[2])


_SCALES = SCALE_WORDS | SCALE_LETTERS
_SYMBOL = r"[$€£¥₹₩]"
_CODE = r"(?:USD|EUR|GBP|JPY|CHF|SEK|NOK|DKK|CAD|AUD|CNY|RMB|INR)"
_NUMBER = re.compile(
    rf"""
    (?=[-−–(.0-9$€£¥₹₩mMnN])
    (?P<open>\(\s?)?
    # A hyphen after a word or a number is no sign, and a spaced one only where a cell begins.
    (?P<minus>(?<![\w%)\-])[-−–]|(?:^|(?<=\|\ ))[-−]\ (?=[0-9])|\b(?i:minus|negative)\ )?
    (?:{_SYMBOL}\ {{0,3}}(?P<inner>[-−–]|\(\s?)?)?
    (?P<digits>
        (?<![0-9])(?:
            [0-9]{{1,3}}(?:,[0-9]{{3}})+(?![0-9])
          | [0-9]{{1,2}}(?:,[0-9]{{2}})+,[0-9]{{3}}(?![0-9])
          | [0-9]+
        )
        (?:\.[0-9]+)?
      | (?<![\w.)])\.[0-9]+
    )
    (?P<early>\ ?%)?
    # A filing may give the closing bracket a cell of its own.
    (?P<close>(?(open)(?:\ \|)?\s?\)|(?(inner)\s?\)|(?!))))?
    (?:
        (?P<percent>\ ?%|\ (?i:per\ ?cent|pct)\b)
      | [\ \-]{{0,2}}(?P<word>(?i:{"|".join(SCALE_WORDS)}))s?\b
      | \ {{0,2}}(?P<letter>(?i:k|mm|mn|bn|tn))\b(?!-)
      | (?P<attached>[mMbB])\b
      | \ ?(?P<coded>[kKMB]){_CODE}\b
    )?
    """,
    re.VERBOSE,
)


def read_numbers(text: str) -> list[Number]:
    """Every number in the text, in digits or in words, in order."""
    numbers = [_from_match(match) for match in _NUMBER.finditer(text)]
    taken = {number.end for number in numbers}
    numbers += [Number(*found) for found in read_number_words(text) if found[1] not in taken]
    return sorted(numbers)


def _from_match(match: re.Match[str]) -> Number:
    opened, minus, inner, digits, early, close, percent, word, letter, attached, coded = (
        match.groups()
    )
    digits = digits.replace(",", "")
    if digits[0] == ".":
        digits = "0" + digits
    signed = bool(minus or (inner and inner[0] != "("))
    bracketed = bool(close) and not signed
    scale = word or letter or attached or coded
    return Number(
        match.end("open") if opened and not close else match.start(),
        match.end(),
        "-" + digits if signed or bracketed else digits,
        _SCALES[scale.lower()] if scale else 1,
        bool(early or percent),
        bracketed,
    )
