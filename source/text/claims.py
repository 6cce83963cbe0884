"""Reading a claim: its words, its numbers and periods, and how it stands to a number."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import pairwise
from typing import NamedTuple

from .lexicon import GRAMMAR, QUALIFIERS, any_of
from .periods import Period, PrintedPeriod, read_periods
from .qualifiers import qualifier_before
from .quantities import Quantity, read_quantities
from .words import Span, Word, plain_spaces, read_words

MAX_CLAIM_CHARACTERS = 5_000

_DETERMINERS = ("the", "a", "our", "its", "this", "financial")
_GIVES_A_VALUE = re.compile(
    r"(?:\b(?:total(?: of|s|l?ed)?|(?:average|mean) of|averaged|was|were|is|are|gives|"
    r"(?:came|comes?|up|amounted|summed|sum) to)|[?:=]) "
    rf"(?:{any_of(QUALIFIERS['about'])} )?\Z",
    re.IGNORECASE,
)
_BOUNDS = frozenset[str]().union(
    *(QUALIFIERS[name] for name in ("at_least", "at_most", "above", "below", "other_bounds"))
)
_BOUND_BEFORE = re.compile(
    rf"(?:\b{any_of(_BOUNDS - {'up to', 'between'})} |[<>≤≥]=? ?|[0-9]%? ?[-–]"
    r"|\bbetween (?:[$€£]?(?![12][0-9]{3} )[0-9.,]+ ?%? and )?)"
    rf"(?:{any_of(QUALIFIERS['about'])} )?(?:an? |the )?\Z",
    re.IGNORECASE,
)
_BOUND_AFTER = re.compile(
    r"\+|-plus| or (?:more|less|fewer|so|better|worse)\b| at (?:least|most)\b"
    r"|(?: ?[-–] ?| to )[0-9.]+ ?%"
    r"| (?:or|and) (?:more|less|higher|lower|above|below|over|under|greater|up)\b(?! [\w$€£])",
    re.IGNORECASE,
)
_IDIOMS = re.compile(
    r"\b(?:the (net) change\b|(?:took|takes?|taken) (place|part)\b|(?:gold|silver|bronze) (medal)"
    r"|(?:same|corresponding) (quarter) (?:of|in) the (?:prior|previous) year)",
    re.IGNORECASE,
)


class Paraphrase(NamedTuple):
    """Words of a claim that stand for a label of the document."""

    claim: Span
    label: Span


@dataclass(eq=False)
class Assertion:
    """A claim, cut into what the reader can weigh."""

    text: str
    #: All its words, those of its numbers and periods too.
    words: list[Word]
    #: Its numbers, without those of its periods.
    quantities: list[Quantity]
    periods: list[PrintedPeriod]
    #: Where the answer begins if the claim is a question with its answer, and else 0.
    answer: int
    #: The spans that are known to be names.
    names: list[Span]

    @property
    def values(self) -> list[Quantity]:
        """The numbers that it may assert. Those of a question only say what is asked."""
        if self.answer and self.text[self.answer :].strip(" .!").lower() in ("yes", "true"):
            return self.quantities
        return [quantity for quantity in self.quantities if quantity.start >= self.answer]

    def is_hedged(self, quantity: Quantity) -> bool:
        """As in "about 30%" and "~300"."""
        before = self.text[max(quantity.start - 2, 0) : quantity.start]
        return "~" in before or "≈" in before or self.qualifier(quantity) == "about"

    def qualifier(self, quantity: Quantity) -> str:
        """The hedge or bound before a number, as `qualifier_before` names it."""
        return qualifier_before(self.text, quantity.start)

    def is_bound(self, quantity: Quantity) -> bool:
        """As in "over 20%", "20% or more" and "20-30%"."""
        return bool(
            self.qualifier(quantity) not in ("", "about")
            or _BOUND_BEFORE.search(self.text, max(quantity.start - 48, 0), quantity.start)
            or _BOUND_AFTER.match(self.text, quantity.end)
            or (quantity.percent and self.text.endswith("% to ", 0, quantity.start))
        )

    def follows_a_verb(self, quantity: Quantity) -> bool:
        """Whether the number is what something is said to be, as after "was" or "came to"."""
        return _gives_a_value(self.text, quantity.start)


@dataclass(eq=False)
class Statement:
    """A claim, read as asserting one of its numbers, or none."""

    claim: Assertion
    value: Quantity | None

    @cached_property
    def all_words(self) -> list[Word]:
        """The claim's words without those of its value."""
        start, end = self.value[:2] if self.value else (0, 0)
        return [word for word in self.claim.words if not start <= word.start < end]

    @cached_property
    def words(self) -> list[Word]:
        """The same, without those of its periods either."""
        return outside(self.all_words, [period[:2] for period in self.claim.periods])

    @cached_property
    def said(self) -> frozenset[str]:
        """The spellings of `words`."""
        return frozenset(word.text for word in self.words)

    @cached_property
    def stems(self) -> frozenset[str]:
        """The stems of `words`."""
        return frozenset(word.stem for word in self.words)

    @cached_property
    def others(self) -> list[Quantity]:
        """The claim's numbers other than its value."""
        return [quantity for quantity in self.claim.quantities if quantity != self.value]

    @cached_property
    def outline(self) -> str:
        """The claim in lower case, with "#" over its value, "@" over periods and "_" over names."""
        letters = [letter.lower()[0] for letter in self.claim.text]
        covered = [("@", period[:2]) for period in self.claim.periods]
        covered += [("_", span) for span in self.claim.names]
        covered += [("#", self.value[:2])] if self.value else []
        for sign, (start, end) in covered:
            letters[start:end] = sign * (end - start)
        return "".join(letters)

    @cached_property
    def periods(self) -> list[PrintedPeriod]:
        """Its periods, where a year that stands apart is that of the quarters or days named."""
        periods = self.claim.periods
        years = {found.period for found in periods if found.period.year}
        undated = [found for found in periods if not found.period.year]
        if not undated or not years or any(year != Period(year.year) for year in years):
            return periods
        if len(years) == 1:
            year = years.pop()
            return [found._replace(period=found.period.within(year)) for found in undated]
        if len({found.period for found in undated}) == 1:
            dated = [found for found in periods if found.period.year]
            shared = undated[0].period
            return [found._replace(period=found.period.within(shared)) for found in dated]
        return periods


def outside(words: Sequence[Word], spans: Sequence[Span]) -> list[Word]:
    """The words that start in none of the spans."""
    covered = {at for start, end in spans for at in range(start, end)}
    return [word for word in words if word.start not in covered]


# The baseline and each step of the guard read the same claim in turn.
@lru_cache(maxsize=4)
def read_claim(text: str, names: tuple[tuple[Span, str], ...] = ()) -> Assertion:
    """Read a claim. `names` holds spans of it that stand for a label, with the label's text."""
    text = plain_spaces(text)
    spans = [span for span, _ in names]

    def is_free(start: int) -> bool:
        return not any(first <= start < last for first, last in spans)

    periods = [
        found for found in read_periods(text) if is_free(found.start) and not _is_value(text, found)
    ]
    words = outside(_without_idioms(text, _without_particles(read_words(text))), spans)
    for (start, end), label in names:
        # A name has no spelling, so none of its words is taken for a denial or a direction.
        dated = read_periods(label)
        for word in outside(read_words(label), [found[:2] for found in dated]):
            spelling = "total" if word.text in GRAMMAR["totals"] else ""
            words.append(Word(start, end, spelling, word.stem))
    quantities = read_quantities(text, periods=periods)
    return Assertion(
        text=text,
        words=sorted(words, key=lambda word: word.start),
        quantities=[quantity for quantity in quantities if is_free(quantity.start)],
        periods=periods,
        answer=text.rfind("?") + 1,
        names=spans,
    )


def _gives_a_value(text: str, start: int) -> bool:
    return _GIVES_A_VALUE.search(text, max(start - 32, 0), start) is not None


def _is_value(text: str, found: PrintedPeriod) -> bool:
    """As in "they came to 2021", which ends on an amount."""
    ends = not text[found.end :].strip(" .")
    return ends and text[found.start : found.end].isdigit() and _gives_a_value(text, found.start)


def _without_idioms(text: str, words: list[Word]) -> list[Word]:
    """Blank the words that name nothing where they stand, as in "net change" and "took place"."""
    idle = {found.start(found.lastindex or 0) for found in _IDIOMS.finditer(text)}
    return [word._replace(text="the", stem="") if word.start in idle else word for word in words]


def _without_particles(words: list[Word]) -> list[Word]:
    """Blank the "up" of "made up" and the "one" of "the total one", and see to "the company"."""
    kept = words[:1]
    for before, word in pairwise(words):
        is_particle = word.text == "up" and before.text in GRAMMAR["before_up"]
        is_pronoun = word.text == "one" and before.text in ("total", "every", "which")
        if is_particle or is_pronoun:
            word = word._replace(text="to", stem="")
        elif word.text in GRAMMAR["owners"] and before.text in _DETERMINERS:
            word = word._replace(text="entity")
        elif word.text == "provided" and before.text in ("data", "figures", "information", "text"):
            word = word._replace(text="given")
        kept.append(word)
    return kept
