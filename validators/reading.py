"""A row's evidence, re-read from its text.

A row's evidence gives each value a name and a span. A `Reading` turns a name into what is really
printed at that span, so that a check never takes a generator's word for a value.
"""

import re
from fractions import Fraction
from functools import lru_cache
from itertools import takewhile

from ..source.deterministic_tools import MAX_ITEMS
from ..source.text.direction import words_a_fall
from ..source.text.printed import Printed, number_at, scale_named, start_with_bound
from ..source.text.qualifiers import Qualifier, qualifier_before
from ..source.trajectory import Evidence, Trajectory
from .oracle import exact

_STARTS_AS_AMOUNT = re.compile(r"[$€£]?[0-9]")


class Fault(Exception):
    """What is wrong with a row."""


class Unconfirmed(Fault):
    """A new row that the reader does not confirm. Rarely, the fault is the reader's own."""


@lru_cache(maxsize=64)
def item_names(argument: str) -> list[str]:
    """The names that a list's evidence can have: "values[0]", "values[1]" and so on."""
    return [f"{argument}[{index}]" for index in range(MAX_ITEMS + 1)]


class Reading:
    """One row's evidence, by name.

    A method's `argument` is the name of a piece of evidence, and its `field` is the text that must
    hold it: "grounding" or "claim". Each raises Fault if the evidence is missing or ill placed.
    """

    def __init__(self, row: Trajectory) -> None:
        self.grounding = row.grounding
        self.claim = row.claim
        self.evidence = row.evidence
        self.spans = {evidence.argument: evidence for evidence in row.evidence}
        #: The names of the evidence that no check has asked for yet.
        self.unasked = set(self.spans)
        if len(self.spans) < len(row.evidence):
            self._check_repeats()

    def _check_repeats(self) -> None:
        """A name may come twice only where a claim says a thing twice, or lacks two."""
        for span in self.evidence:
            last = self.spans[span.argument]
            if span is last:
                continue
            is_earlier = span.field == last.field == "claim" and span.end <= last.start
            said = self.claim[span.start : span.end].casefold()
            is_same = said == self.claim[last.start : last.end].casefold()
            is_absent_too = span.argument == "absent" and said not in self.grounding.casefold()
            if not (is_earlier and (is_same or is_absent_too)):
                raise Fault(f"the evidence has {span.argument} twice: give each span its own name")

    def check_all_read(self) -> None:
        """Raise Fault for evidence that no check has asked for, since it proves nothing."""
        if self.unasked:
            raise Fault(
                f"no check reads the evidence {min(self.unasked)!a}: mend its name or drop it"
            )

    def locate(self, argument: str, field: str = "grounding") -> tuple[str, Evidence]:
        """The field's whole text, and the evidence's span in it."""
        span = self.spans.get(argument)
        if span is None:
            raise Fault(f"{argument} has no evidence")
        self.unasked.discard(argument)
        text = self.claim if field == "claim" else self.grounding
        if span.field != field or not 0 <= span.start < span.end <= len(text):
            raise Fault(f"the evidence for {argument} is not a span of the {field}")
        return text, span

    def text(self, argument: str, field: str = "grounding") -> str:
        """The words at the span, which must be whole ones."""
        text, span = self.locate(argument, field)
        start, end = span.start, span.end
        starts_in_a_word = text[start - 1 : start].isalnum() and text[start].isalnum()
        if starts_in_a_word or text[end : end + 1].isalnum():
            raise Fault(f"the evidence for {argument} cuts a word: {text[start:end]!r}")
        return text[start:end]

    def printed(self, argument: str, field: str = "grounding") -> Printed:
        """The number at the span, which must be one whole number."""
        text, span = self.locate(argument, field)
        number = number_at(text, span.start, span.end)
        if number is None:
            shown = text[span.start : span.end]
            raise Fault(f"the evidence for {argument} is not one whole number: {shown!r}")
        return number

    def value(self, argument: str, field: str = "grounding") -> Fraction:
        """The exact value of the number at the span, without its scale."""
        return exact(self.printed(argument, field).plain)

    def items(self, argument: str) -> list[str]:
        """The names of the evidence for a list."""
        names = list(takewhile(self.spans.__contains__, item_names(argument)))
        if not names:
            raise Fault(f"{argument} has no evidence")
        if len(names) > MAX_ITEMS:
            raise Fault(f"{argument} has more than {MAX_ITEMS} items")
        return names

    def scale(self, argument: str) -> int:
        """The scale of a number in the grounding: its own scale word, or else its table's unit."""
        own = self.printed(argument).scale
        if "unit" not in self.spans:
            return own
        unit = self.text("unit")
        scale = scale_named(unit)
        if scale is None:
            raise Fault(f"the evidence for unit names no scale: {unit!r}")
        return own if own > 1 else scale

    def qualifier(self, argument: str, field: str = "claim") -> Qualifier:
        """The hedge or bound that stands before the span; "" if there is none."""
        text, span = self.locate(argument, field)
        return qualifier_before(text, span.start)

    def change(self, argument: str = "claimed") -> str:
        """The claim's number for a change, negative also where only the words make it a fall."""
        plain = self.printed(argument, "claim").plain
        return "-" + plain if plain[0] != "-" and self.is_worded_as_fall(argument) else plain

    def is_worded_as_fall(self, argument: str = "claimed") -> bool:
        """Whether the words around the claim's number make it a fall or a shortfall."""
        _, span = self.locate(argument, "claim")
        return words_a_fall(self.claim, start_with_bound(self.claim, span.start), span.end)

    def mask(self, length: int, argument: str = "include") -> list[bool]:
        """Which of `length` rows the claim's filter includes; all, where it has none."""
        if "filter" not in self.spans and f"{argument}[0]" not in self.spans:
            return [True] * length
        cells = self.items(argument)
        starts = [self.locate(cell)[1].start for cell in cells]
        if len(cells) != length or starts != sorted(set(starts)):
            raise Fault(
                f"the evidence for {argument} must be one cell for each of {length} rows, in order"
            )
        if "filter" not in self.spans:
            return [True] * length

        wanted = self.text("filter", "claim")
        relation = self.qualifier("filter")
        if relation not in ("", "about") and _STARTS_AS_AMOUNT.match(wanted):
            limit = self.value("filter", "claim")
            return [beyond(self.value(cell), relation, limit) for cell in cells]
        category = wanted.casefold().replace(",", "")
        return [self.text(cell).casefold().replace(",", "") == category for cell in cells]

    def rates(self, length: int, argument: str = "multipliers") -> list[str]:
        """The rate of each of `length` amounts.

        It is the one printed for the amount's currency, "1" for the common currency, or "" if the
        grounding gives none.
        """
        currencies = [self.text(name) for name in item_names("currencies")[:length]]
        if len(set(currencies)) < 2:
            raise Fault("the amounts are all in one currency")

        rates: list[str] = []
        evidence = zip(currencies, item_names("rated"), item_names(argument), strict=False)
        for currency, rated, rate in evidence:
            if rated not in self.spans:
                if self.grounding.count(currency) > currencies.count(currency):
                    raise Fault(f"{rate} is empty, but the grounding says more of {currency}")
                rates.append("")
            elif self.text(rated) != currency:
                raise Fault(f"{rate} is the rate of {self.text(rated)}, not of {currency}")
            elif rate in self.spans:
                rates.append(self.printed(rate).plain)
            else:
                rates.append("1")
        return rates


def beyond(value: Fraction, relation: Qualifier, limit: Fraction) -> bool:
    """Whether the value meets a bound, such as "above" the limit. Raises Fault for no bound."""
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
