"""Putting a claim into words. Hedges, signs, false values and spans are handled here, once for all families."""

import re
from typing import Any

from msgspec import Struct

from ..source.text.direction import words_a_fall
from ..source.text.number_words import SMALL_WORDS
from ..source.trajectory import Call, Evidence
from .chance import pick
from .family import Draft, Draw, Unfit
from .page import capital, mark, unmark
from .quantity import SCALE_NAMES, Unit, grouped, plain, rounded, stated
from .scenes.document import Document
from .wording import Wording, choose_wording

_VOWEL_SOUND = re.compile(r"\b([Aa]) (?=\0claimed\0[$€£]?(?:8|1[18](?![0-9])))")
_HEDGES = ("approximately ", "approximately ", "about ", "about ", "around ", "roughly ")
_BOUNDS = {
    True: ("more than ", "over ", "at least "),
    False: ("less than ", "under ", "no more than "),
}


class Claim(Struct):
    """A claim in the making: choose a wording, state its value, then finish it as a call or as a deferral."""

    draw: Draw
    scene: Document
    wording: Wording
    slots: dict[str, str]
    rise: bool = True
    #: The stated number, as a call spells it.
    claimed: str = ""
    places: int = 0
    qualifier: str = ""
    #: The number is a change, so the words around it must read as its sign.
    signed: bool = False
    #: A clause to append, with its own marks.
    tail: str = ""

    def state(self, units: int, unit: Unit, *, percent: bool = False, qualifier: str = "") -> None:
        rng, wording = self.draw.rng, self.wording
        self.claimed, self.places, self.qualifier = (
            plain(units, unit.places),
            unit.places,
            qualifier,
        )
        if self.signed:
            self.rise = units > 0
        sign = "-" if units < 0 and not (self.signed and wording.directed) else ""
        digits = grouped(units, unit.places)
        if self.scene.lowercase and rng.random() < 0.7:
            digits = digits.replace(",", "")
        if percent:
            shown, noun = (
                sign + digits + ("%" if wording.question or rng.random() < 0.9 else " percent"),
                "",
            )
        else:
            # Answers often leave out what the question has already made plain.
            terse = wording.question and rng.random() < 0.55
            shown = sign + ("" if terse else unit.symbol) + digits + SCALE_NAMES[unit.scale]
            noun = "" if terse and unit.noun[:1] == " " and "point" not in unit.noun else unit.noun
        self.slots["number"] = qualifier + mark("claimed", shown)
        self.slots["value"] = self.slots["number"] + noun

    def hedge(self) -> str:
        rng, wording = self.draw.rng, self.wording
        return (
            pick(rng, _HEDGES)
            if wording.qualifiable and rng.random() < (0.06 if wording.question else 0.25)
            else ""
        )

    def percentage(
        self, top: int, base: int, *slips: tuple[int, int], capped: bool = False
    ) -> None:
        """State top / base as a percentage, truly or falsely. Each slip is the (top, base) of a likely mistake."""
        places = pick(
            self.draw.rng, (2, 2, 2, 2, 1, 1, 0) if self.wording.question else (2, 1, 1, 0)
        )
        unit = 100 * 10**places
        wrong = [
            round(unit * slip_top / slip_base) for slip_top, slip_base in slips if slip_base > 0
        ]
        units = stated(self.draw, rounded(unit * top, base), *wrong, ceiling=unit if capped else 0)
        if not self.signed and units < 0:
            raise Unfit
        self.state(units, Unit(places), percent=True, qualifier=self.hedge())

    def bound(self, top: int, base: int, unit: Unit, *, percent: bool = False) -> None:
        """State a round limit that the size of top / base lies beyond, or falsely does."""
        rng, size = self.draw.rng, abs(top) / base
        lower = rng.random() < 0.6
        limit = int(
            float(
                f"{size * (1.06 + 0.3 * rng.random()) ** (-1 if lower == self.draw.truth else 1):.2g}"
            )
        )
        if (
            limit < 2
            or limit * base == abs(top)
            or ((limit * base < abs(top)) == lower) != self.draw.truth
        ):
            raise Unfit
        # A bound on a signed number has two readings, so a bounded change always says its direction in words.
        if (top < 0 or self.signed) and not (self.signed and self.wording.directed):
            raise Unfit
        words = _BOUNDS[lower][:2] if " at {" in self.wording.rise else _BOUNDS[lower]
        self.state(limit if top > 0 else -limit, unit, percent=percent, qualifier=pick(rng, words))

    def count(self, value: int, noun: str, nouns: str, qualifier: str = "") -> None:
        spelled = value < len(SMALL_WORDS) and self.draw.rng.random() < (
            0.15 if self.wording.question else 0.7
        )
        self.claimed = str(value)
        self.slots["value"] = qualifier + mark(
            "claimed", SMALL_WORDS[value] if spelled else str(value)
        )
        self.slots["counted"] = noun if value == 1 and not self.wording.question else nouns

    def name(self, text: str, argument: str = "claimed") -> None:
        self.slots["value"] = mark(argument, text)

    def marked(self) -> str:
        marked = (self.wording.rise if self.rise else self.wording.fall).format_map(self.slots)
        if self.wording.qualifiable or "a \0claimed" not in marked.lower():
            return marked
        return _VOWEL_SOUND.sub(r"\1n ", marked)

    def reads_wrongly(self, text: str, start: int, end: int) -> bool:
        return words_a_fall(text, start, end) != (self.wording.directed and not self.rise)

    def call(
        self, tool: str, arguments: dict[str, Any], evidence: list[Evidence], slip: dict[str, Any]
    ) -> Draft:
        draft = self.defer("", evidence)
        draft.call, draft.slip = Call(tool, arguments), slip
        return draft

    def defer(self, relation: str, evidence: list[Evidence]) -> Draft:
        marked = self.marked()
        text, spans = unmark(marked.removesuffix(".") + self.tail if self.tail else marked)
        text = (
            text.lower().removesuffix(".") + " ." * text.endswith(".")
            if self.scene.lowercase
            else capital(text)
        )
        for argument, start, end in spans:
            # A name such as "loans due in less than a year" can make a sentence read the wrong way.
            if (
                argument == "claimed"
                and self.signed
                and self.reads_wrongly(text, start - len(self.qualifier), end)
            ):
                raise Unfit
            evidence.append(Evidence(argument, "claim", start, end))
        return Draft(
            text,
            evidence,
            self.wording.id,
            self.wording.owner != "train",
            None,
            None,
            relation,
            self.claimed,
        )


def begin(
    draw: Draw,
    scene: Document,
    form: str,
    slots: dict[str, str],
    *,
    statement: bool = False,
    bound: bool = False,
) -> Claim:
    """A claim in one of a form's wordings: a statement if asked, or one that can state a bound."""
    question = not scene.bare_labels.isdisjoint(slots.values())
    if question and (statement or bound):
        raise Unfit
    slots["org"] = scene.org
    style = "bound" if bound else "statement" if statement else "question" if question else "any"
    return Claim(draw, scene, choose_wording(draw, form, style), slots)
