"""A row's evidence, re-read from its text."""

import re
from fractions import Fraction
from functools import lru_cache
from itertools import takewhile

from msgspec import Struct

from ..source.deterministic_tools import MAX_ITEMS
from ..source.text.direction import words_a_fall
from ..source.text.number_words import SCALE_WORDS
from ..source.text.numbers import read_numbers
from ..source.text.qualifiers import Qualifier, qualifier_before
from ..source.trajectory import Evidence, Trajectory
from .oracle import exact

# The usual spellings, read in place. Being greedy, it also shows where a span stops short of its number.
_USUAL = re.compile(
    r"(?<![0-9$€£(−-])(?<![0-9][.,])(-?)(?:[$€£] ?)?(\(?)([0-9]{1,3}(?:,[0-9]{3})+|[0-9]+)(\.[0-9]+)?(\)?)"
    r"(%| percent\b| thousand| million| billion|)(?![0-9]|[.,][0-9])"
)
_NIL = re.compile(r"[$€£]?\s*(?:[-–—−]{1,2}|nil)", re.IGNORECASE)
_UNIT = re.compile(r"(thousand|000|k$)|(million|m$|mn|mm)|(billion|bn|b$)", re.IGNORECASE)
_BOUND_WORDS = re.compile(
    r"(?:(?:no )?(?:more|less|fewer) than|at least|at most|up to|over|under|above|below) $"
)
_CONTEXT = 24


class Fault(Exception):
    """What is wrong with a row."""


class Printed(Struct, frozen=True, gc=False):
    plain: str
    scale: int
    percent: bool


@lru_cache(maxsize=1)
def _read_so_far(
    grounding: str,
) -> tuple[dict[tuple[int, int], str], dict[tuple[int, int], Printed]]:
    """The words and the numbers that have been read at spans of a grounding. A group's rows are neighbours."""
    return {}, {}


@lru_cache(maxsize=64)
def item_names(argument: str) -> list[str]:
    """The names that a list's evidence can have: "values[0]", "values[1]" and so on."""
    return [f"{argument}[{index}]" for index in range(MAX_ITEMS + 1)]


class Reading:
    def __init__(self, row: Trajectory) -> None:
        self.grounding, self.claim = row.grounding, row.claim
        self.spans = {evidence.argument: evidence for evidence in row.evidence}
        self._texts, self._numbers = _read_so_far(row.grounding)

    def locate(self, argument: str, field: str = "grounding") -> tuple[str, Evidence]:
        span = self.spans.get(argument)
        if span is None:
            raise Fault(f"{argument} has no evidence")
        text = self.claim if field == "claim" else self.grounding
        if span.field != field or not 0 <= span.start < span.end <= len(text):
            raise Fault(f"the evidence for {argument} is not a span of the {field}")
        return text, span

    def text(self, argument: str, field: str = "grounding") -> str:
        span = self.spans.get(argument)
        if span is None or field != "grounding" or span.field != field:
            return self._text(argument, field)
        place = span.start, span.end
        return self._texts.get(place) or self._texts.setdefault(place, self._text(argument, field))

    def printed(self, argument: str, field: str = "grounding") -> Printed:
        span = self.spans.get(argument)
        if span is None or field != "grounding" or span.field != field:
            return self._printed(argument, field)
        place = span.start, span.end
        return self._numbers.get(place) or self._numbers.setdefault(
            place, self._printed(argument, field)
        )

    def _text(self, argument: str, field: str) -> str:
        text, span = self.locate(argument, field)
        start, end = span.start, span.end
        if (text[start].isalnum() and text[start - 1 : start].isalnum()) or text[
            end : end + 1
        ].isalnum():
            raise Fault(f"the evidence for {argument} cuts a word: {text[start:end]!r}")
        return text[start:end]

    def _printed(self, argument: str, field: str) -> Printed:
        text, span = self.locate(argument, field)
        usual = _USUAL.match(text, span.start)
        if usual and usual.end() == span.end:
            minus, opened, whole, decimals, closed, suffix = usual.groups("")
            if len(opened) == len(closed):
                plain = ("-" if minus or opened else "") + whole.replace(",", "") + decimals
                scale = SCALE_WORDS.get(suffix[1:], 1)
                return Printed(plain, scale, bool(suffix) and scale == 1)
        return _read_slowly(argument, text, span.start, span.end)

    def value(self, argument: str, field: str = "grounding") -> Fraction:
        return exact(self.printed(argument, field).plain)

    def items(self, argument: str) -> list[str]:
        """The names of the evidence for a list."""
        names = list(takewhile(self.spans.__contains__, item_names(argument)))
        if not 0 < len(names) <= MAX_ITEMS:
            raise Fault(
                f"{argument} has " + (f"more than {MAX_ITEMS} items" if names else "no evidence")
            )
        return names

    def scale(self, argument: str) -> int:
        """The scale of a number in the grounding: its own scale word, or else the unit that its table states."""
        own = self.printed(argument).scale
        if own > 1 or "unit" not in self.spans:
            return own
        unit = _UNIT.search(self.text("unit"))
        if not unit or not unit.lastindex:
            raise Fault(f"the evidence for unit names no scale: {self.text('unit')!r}")
        return 1000**unit.lastindex

    def qualifier(self, argument: str, field: str = "claim") -> Qualifier:
        text, span = self.locate(argument, field)
        return qualifier_before(text, span.start)

    def change(self, argument: str = "claimed") -> str:
        """The claim's number for a change, negative also where only the words make it a fall."""
        plain, span = self.printed(argument, "claim").plain, self.spans[argument]
        bound = _BOUND_WORDS.search(self.claim, max(span.start - 16, 0), span.start)
        fall = words_a_fall(self.claim, bound.start() if bound else span.start, span.end)
        return "-" + plain if fall and plain[0] != "-" else plain

    def mask(self, length: int, argument: str = "include") -> list[bool]:
        """Which rows the claim's filter includes; all, where it has none."""
        if "filter" not in self.spans:
            return [True] * length
        cells = self.items(argument)
        starts = [self.spans[cell].start for cell in cells]
        if len(cells) != length or starts != sorted(set(starts)):
            raise Fault(
                f"the evidence for {argument} must be one cell for each of {length} rows, in order"
            )
        wanted, relation = self.text("filter", "claim"), self.qualifier("filter")
        if relation in ("", "about") or not re.match(r"[$€£]?[0-9]", wanted):
            wanted = wanted.casefold().replace(",", "")
            return [self.text(cell).casefold().replace(",", "") == wanted for cell in cells]
        limit = self.value("filter", "claim")
        return [beyond(self.value(cell), relation, limit) for cell in cells]

    def rates(self, length: int, argument: str = "multipliers") -> list[str]:
        """Each amount's rate: the one printed for its currency, "1" for the common currency, or ""."""
        currencies = list(map(self.text, item_names("currencies")[:length]))
        if len(set(currencies)) < 2:
            raise Fault("the amounts are all in one currency")
        rates: list[str] = []
        for currency, rated, rate in zip(
            currencies, item_names("rated"), item_names(argument), strict=False
        ):
            if rated not in self.spans:
                if self.grounding.count(currency) > currencies.count(currency):
                    raise Fault(f"{rate} is empty, but the grounding says more of {currency}")
                rates.append("")
            elif self.text(rated) != currency:
                raise Fault(f"{rate} is the rate of {self.text(rated)}, not of {currency}")
            else:
                rates.append(self.printed(rate).plain if rate in self.spans else "1")
        return rates


def beyond(value: Fraction, relation: Qualifier, limit: Fraction) -> bool:
    match relation:
        case "above":
            return value > limit
        case "below":
            return value < limit
        case "at_least":
            return value >= limit
        case "at_most":
            return value <= limit
        case _:
            raise Fault("the text states no bound")


def _read_slowly(argument: str, text: str, start: int, end: int) -> Printed:
    """Any spelling that the number reader knows. The number that overlaps the span must be what the span holds."""
    shown = text[start:end]
    if _NIL.fullmatch(shown):
        return Printed("0", 1, False)
    offset = max(start - _CONTEXT, 0)
    inside = read_numbers(shown)
    around = [
        n
        for n in read_numbers(text[offset : end + _CONTEXT])
        if n.start + offset < end and n.end + offset > start
    ]
    if len(inside) != 1 or [number[2:5] for number in around] != [inside[0][2:5]]:
        raise Fault(f"the evidence for {argument} is not one whole number: {shown!r}")
    return Printed(*inside[0][2:5])
