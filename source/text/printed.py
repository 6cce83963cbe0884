"""The number that is printed at a given span of a text."""

import re
from functools import lru_cache

from msgspec import Struct

from .lexicon import QUALIFIERS, any_of
from .number_words import SCALE_WORDS
from .numbers import Number, read_numbers

# The usual spellings, read in place, which is several times as fast as the number reader. Being
# greedy, it also shows where a span stops short of its number.
_USUAL = re.compile(
    r"""
    (?<![0-9$€£(−-]) (?<![0-9][.,])
    (?P<minus> -? )
    (?: [$€£] \ ? )?
    (?P<opened> \(? )
    (?P<whole> [0-9]{1,3} (?: ,[0-9]{3} )+ | [0-9]+ )
    (?P<decimals> \.[0-9]+ )?
    (?P<closed> \)? )
    (?P<suffix> % | \ percent\b | \ thousand | \ million | \ billion | )
    (?! [0-9] | [.,][0-9] )
    """,
    re.VERBOSE,
)
_NIL = re.compile(r"[$€£]?\s*(?:[-–—−]{1,2}|nil)", re.IGNORECASE)
_UNIT = re.compile(r"(thousand|000|k$)|(million|m$|mn|mm)|(billion|bn|b$)", re.IGNORECASE)
_BOUNDS = (QUALIFIERS[name] for name in ("at_least", "at_most", "above", "below"))
_BOUND_WORDS = re.compile(rf"\b{any_of(frozenset[str]().union(*_BOUNDS))} $")
_LONGEST_BOUND = 16
#: How many characters around a span may belong to its number.
_CONTEXT = 24


class Printed(Struct, frozen=True, gc=False):
    """A number as a text prints it."""

    #: As a call spells it: "(1,234.50)" gives "-1234.50", and "4.9 million" gives "4.9".
    plain: str
    #: What its scale word multiplies it by; 1 if it has none.
    scale: int
    percent: bool

    @property
    def places(self) -> int:
        """How many decimal places are written."""
        return len(self.plain.partition(".")[2])


# A group's rows are neighbours, and keep returning to the same cells and rates.
@lru_cache(maxsize=256)
def number_at(text: str, start: int, end: int) -> Printed | None:
    """The number that `text[start:end]` is, or None if that is more or less than one number."""
    usual = _USUAL.match(text, start)
    if not usual or usual.end() != end:
        return _any_spelling(text, start, end)
    minus, opened, whole, decimals, closed, suffix = usual.groups("")
    if len(opened) != len(closed):
        return _any_spelling(text, start, end)

    sign = "-" if minus or opened else ""
    scale = SCALE_WORDS.get(suffix[1:], 1)
    percent = suffix != "" and scale == 1
    return Printed(sign + whole.replace(",", "") + decimals, scale, percent)


def scale_named(unit: str) -> int | None:
    """The scale that a table's unit names, such as 1000 for "$000"; None if it names none."""
    found = _UNIT.search(unit)
    if not found or not found.lastindex:
        return None
    return 1000**found.lastindex


def start_with_bound(text: str, start: int) -> int:
    """Where the number at `start` begins, if a bound just before it ("more than") is part of it."""
    bound = _BOUND_WORDS.search(text, max(start - _LONGEST_BOUND, 0), start)
    return bound.start() if bound else start


def _any_spelling(text: str, start: int, end: int) -> Printed | None:
    """By the number reader, which must find the same number in the span alone and in its place."""
    shown = text[start:end]
    if _NIL.fullmatch(shown):
        return Printed(plain="0", scale=1, percent=False)

    offset = max(start - _CONTEXT, 0)
    nearby = read_numbers(text[offset : end + _CONTEXT])
    in_place = [
        _as_printed(number)
        for number in nearby
        if number.start + offset < end and number.end + offset > start
    ]
    alone = [_as_printed(number) for number in read_numbers(shown)]
    if len(alone) != 1 or in_place != alone:
        return None
    return alone[0]


def _as_printed(number: Number) -> Printed:
    return Printed(plain=number.printed, scale=number.scale, percent=number.percent)
