"""Putting a claim into words. Hedges, signs, false values and spans are handled here, once."""

import re
from abc import ABC, abstractmethod
from typing import Any, NamedTuple, Protocol

from msgspec import Struct

from ..source.text.direction import words_a_fall
from ..source.text.number_words import SMALL_WORDS
from ..source.trajectory import Call, Evidence
from .chance import pick
from .family import Draft, Draw, Unfit
from .grammar import fits, is_said, possessive, verbs_for
from .page import capital, claim_evidence, mark, quote, unmark
from .quantity import PRINTED_SCALES, Unit, grouped, plain, rounded, stated, to_figures
from .wording import Style, Wording, forms

POINTS = " percentage points"

_VOWEL_SOUND = re.compile(r"\b([Aa]) (?=\0claimed\0[$€£]?(?:8|1[18](?![0-9])))")
_HEDGES = (*["approximately "] * 5, "about ", "about ", "around ", "roughly ")
_LOWER_BOUNDS = ("more than ", "over ", "at least ")
_UPPER_BOUNDS = ("less than ", "less than ", "under ")
_ANSWER_IN_WORDS = re.compile(r"(?<=\? )(?:\0phrase|approximately|about|around|roughly).*")
_WORDING_TRIES = 6


class Voice(Protocol):
    """What a scene tells the claims on it about how to write."""

    grounding: str
    org: str
    lowercase: bool
    bare_labels: frozenset[str]


class OwnWords(ABC):
    """A scene that chooses its claims' wordings itself. Their answers keep their units."""

    @abstractmethod
    def wording(self, form: str, slots: dict[str, str], draw: Draw, style: Style) -> Wording:
        """A wording with the meaning of this form. It may add to the slots, or change them."""


class Aside(NamedTuple):
    """A closing clause that repeats a fact of the grounding, truly or falsely."""

    #: Its text, in which the repeated value is marked as "also".
    marked: str
    #: Where the grounding has that fact.
    evidence: Evidence
    unseen_wording: bool = False


class ClaimWriter(Struct):
    """A claim in the making.

    Get one from `begin`. Give it its value with `state`, `estimate`, `percentage`, `bound`,
    `count` or `name`. Then finish it with `call` or `defer`.
    """

    draw: Draw
    scene: Voice
    wording: Wording
    #: What fills the wording. Any text in them that is `mark`ed becomes evidence.
    slots: dict[str, str]
    #: Which side of each "[rose|fell]" to print.
    rise: bool = True
    #: The stated number, as a call spells it.
    claimed: str = ""
    places: int = 0
    qualifier: str = ""
    #: The number is a change, so the words around it must read as its sign.
    signed: bool = False

    def state(self, units: int, unit: Unit, *, percent: bool = False, qualifier: str = "") -> None:
        """State this quantity, after a hedge or a bound if `qualifier` is one."""
        rng, wording = self.draw.rng, self.wording
        self.claimed = plain(units, unit.places)
        self.places = unit.places
        self.qualifier = qualifier
        if self.signed:
            self.rise = units > 0
        if "{rose}" in wording.rise and "{fell}" in wording.fall:
            self.slots |= verbs_for(rng, abs(units) / 10**unit.places if percent else None)

        sign = "-" if units < 0 and not (self.signed and wording.directed) else ""
        digits = grouped(units, unit.places)
        if self.scene.lowercase and rng.random() < 0.7:
            digits = digits.replace(",", "")
        symbol, suffix, noun = unit.symbol, PRINTED_SCALES[unit.scale], unit.noun
        if percent:
            symbol = noun = ""
            suffix = "%" if wording.question or rng.random() < 0.9 else " percent"
        elif wording.question and rng.random() < 0.55 and not isinstance(self.scene, OwnWords):
            # Answers often leave out what the question has already made plain.
            symbol = ""
            if noun.startswith(" ") and "point" not in noun:
                noun = ""

        if noun.startswith(" ") and digits + suffix == "1":
            # The noun is a plural.
            raise Unfit
        number = qualifier + mark("claimed", f"{sign}{symbol}{digits}{suffix}")
        self.slots["number"] = number
        self.slots["value"] = number + self._counted(noun)

    def amount(self, argument: str, units: int, unit: Unit) -> str:
        """A further amount for a slot, which is evidence for this argument."""
        sign = "-" if units < 0 else ""
        shown = sign + unit.symbol + grouped(units, unit.places) + PRINTED_SCALES[unit.scale]
        return mark(argument, shown) + self._counted(unit.noun)

    def _counted(self, noun: str) -> str:
        """A unit's noun, unless the claim's names have it: not "ticket sales of 40 tickets"."""
        return "" if noun != POINTS and is_said(noun, self.slots) else unit_words(noun)

    def estimate(
        self, actual: int, unit: Unit, *slips: int, percent: bool = False, ceiling: int = 0
    ) -> None:
        """State a rounded quantity, truly or falsely, and now and then with a hedge."""
        hedge = self.hedge()
        units = stated(self.draw, actual, *slips, ceiling=ceiling, hedged=bool(hedge))
        self.state(units, unit, percent=percent, qualifier=hedge)

    def hedge(self) -> str:
        """Now and then a word such as "about ", where the wording has room for one; else ""."""
        share = 0.06 if self.wording.question else 0.3
        if self.wording.qualifiable and self.draw.rng.random() < share:
            return pick(self.draw.rng, _HEDGES)
        return ""

    def percentage(
        self, top: int, base: int, *slips: tuple[int, int], capped: bool = False
    ) -> None:
        """State top / base as a percentage, truly or falsely.

        Each slip is the (top, base) of a likely mistake. A `capped` one never passes 100%.
        """
        precisions = (2, 2, 2, 2, 1, 1, 0) if self.wording.question else (2, 1, 1, 0)
        places = pick(self.draw.rng, precisions)
        whole = 100 * 10**places
        actual = rounded(whole * top, base)
        wrong = [round(whole * above / below) for above, below in slips if below > 0]
        self.estimate(actual, Unit(places), *wrong, percent=True, ceiling=whole if capped else 0)
        if not self.signed and self.claimed.startswith("-"):
            raise Unfit

    def bound(self, top: int, base: int, unit: Unit, *, percent: bool = False) -> None:
        """State a round limit that the size of top / base lies beyond, or falsely does."""
        rng, truth = self.draw.rng, self.draw.truth
        is_lower = rng.random() < 0.6
        margin = 1.06 + 0.3 * rng.random()
        direction = -1 if is_lower == truth else 1
        limit = to_figures(abs(top) / base * margin**direction, 2)
        if limit < 2 or limit * base == abs(top):
            raise Unfit
        holds = (limit * base < abs(top)) == is_lower
        if holds != truth:
            raise Unfit
        # A bound on a signed number has two readings, so words must give a change's direction.
        if (top < 0 or self.signed) and not (self.signed and self.wording.directed):
            raise Unfit

        words = _LOWER_BOUNDS if is_lower else _UPPER_BOUNDS
        if self.signed:
            # Not "down under 5%".
            words = words[:1]
        elif " at {" in self.wording.rise:
            # Not "stood at at least".
            words = words[:2]
        if limit % 10**unit.places == 0:
            limit, unit = limit // 10**unit.places, unit.finer(-unit.places)
        units = limit if top > 0 else -limit
        self.state(units, unit, percent=percent, qualifier=pick(rng, words))

    def count(self, value: int, noun: str, nouns: str, qualifier: str = "") -> None:
        """State a count, in digits or in words, and fill {counted} with the noun that agrees."""
        question = self.wording.question
        self.claimed = shown = str(value)
        opens_the_claim = self.wording.rise.startswith("{value}")
        in_words = opens_the_claim or self.draw.rng.random() < (0.3 if question else 0.75)
        if value < len(SMALL_WORDS) and in_words:
            shown = SMALL_WORDS[value].title() if question else SMALL_WORDS[value]
        self.slots["value"] = qualifier + mark("claimed", shown)
        self.slots["counted"] = noun if value == 1 and not question else nouns

    def name(self, text: str) -> None:
        """State a name or a date."""
        self.slots["value"] = mark("claimed", text)

    def marked(self) -> str:
        """The filled wording, with its marks still in it."""
        template = self.wording.rise if self.rise else self.wording.fall
        marked = template.format_map(self.slots)
        marked = _ANSWER_IN_WORDS.sub(lambda answer: capital(answer[0]), marked)
        if self.wording.qualifiable or "a \0claimed" not in marked.lower():
            return marked
        return _VOWEL_SOUND.sub(r"\1n ", marked)

    def call(
        self,
        tool: str,
        arguments: dict[str, Any],
        evidence: list[Evidence],
        slip: dict[str, Any] | None = None,
    ) -> Draft:
        """Finish as a call. `slip` holds arguments that would make it a plausible mistake."""
        draft = self._finish(self.marked(), evidence, relation="")
        draft.call = Call(tool, arguments)
        draft.slip = slip
        return draft

    def defer(self, relation: str, evidence: list[Evidence]) -> Draft:
        """Finish as a deferral. The validators recompute its label by this relation's name."""
        return self._finish(self.marked(), evidence, relation)

    def defer_with(self, aside: Aside, relation: str, evidence: list[Evidence]) -> Draft:
        """Finish as a deferral that closes with a second clause."""
        marked = self.marked().removesuffix(".") + aside.marked
        draft = self._finish(marked, [*evidence, aside.evidence], relation)
        draft.unseen_wording |= aside.unseen_wording
        return draft

    def defer_absent(self, name: str, relation: str = "absent") -> Draft:
        """Finish as a deferral about a name, marked as "absent", that the grounding lacks."""
        if name.casefold() in self.scene.grounding.casefold():
            raise Unfit
        draft = self.defer(relation, [])
        if not any(evidence.argument == "absent" for evidence in draft.evidence):
            raise Unfit
        return draft

    def as_aside(self, evidence: Evidence) -> Aside:
        """Finish as the second clause of another claim."""
        marked = self.marked().replace("\0claimed\0", "\0also\0")
        return Aside(marked, evidence, unseen_wording=self.wording.owner != "train")

    def _finish(self, marked: str, evidence: list[Evidence], relation: str) -> Draft:
        text, spans = unmark(marked)
        if "the the " in text.lower():
            raise Unfit
        text = _as_scraped(text) if self.scene.lowercase else capital(text)
        for argument, start, end in spans:
            if self.signed and argument == "claimed":
                # A name such as "loans due in less than a year" can turn a sentence around.
                meant_as_fall = self.wording.directed and not self.rise
                if words_a_fall(text, start - len(self.qualifier), end) != meant_as_fall:
                    raise Unfit
        return Draft(
            text,
            evidence + claim_evidence(spans),
            wording=self.wording.id,
            unseen_wording=self.wording.owner != "train",
            relation=relation,
            claimed=self.claimed,
        )


def unit_words(noun: str) -> str:
    """A unit's noun, marked as a quote of the grounding unless it is marked or says a relation."""
    is_quoted = noun.startswith(" ") and "\0" not in noun and noun != POINTS
    return " " + quote(noun[1:]) if is_quoted else noun


def _as_scraped(text: str) -> str:
    """As table corpora have their claims: in lower case, with a space before the full stop."""
    if text.endswith("."):
        return text[:-1].lower() + " ."
    return text.lower()


def quotes_bare_label(scene: Voice, slots: dict[str, str]) -> bool:
    """Whether a slot holds a label such as "Europe", which only a question can quote."""
    marked = (slot.split("\0")[2] for slot in slots.values() if slot.startswith("\0"))
    return not scene.bare_labels.isdisjoint(marked)


def begin(
    draw: Draw, scene: Voice, form: str, slots: dict[str, str], style: Style = "any"
) -> ClaimWriter:
    """Start a claim in one of the wordings that `data/wordings/` has for a form."""
    questions_only = quotes_bare_label(scene, slots)
    if questions_only and style != "any":
        raise Unfit
    slots |= {"org": quote(scene.org), "orgs": possessive(scene.org), "rose": "", "fell": ""}
    if isinstance(scene, OwnWords):
        return ClaimWriter(draw, scene, scene.wording(form, slots, draw, style), slots)
    for _ in range(_WORDING_TRIES):
        wording = forms()[form].choose(draw, style, questions_only)
        if fits(wording.rise, slots):
            return ClaimWriter(draw, scene, wording, slots)
    raise Unfit
