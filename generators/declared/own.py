"""An author's own scenes, and the look-ups and absent names that their facts allow."""

import re
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from random import Random
from typing import Any

from ...source.arguments import YEARS
from ...source.errors import CheckError
from ...source.schema import DeclaredClaim, Function
from ...source.trajectory import Evidence
from ...source.usercode import place_of
from ..chance import between, pick
from ..claim import Aside, ClaimWriter
from ..dates import any_date_style, false_date, write_date
from ..family import Draft, Draw, Setting, Unfit
from ..page import listed, mark, unmark
from ..quantity import stated
from ..splits import owner
from ..wording import Form
from .subject import Subject, run
from .values import Claim, Fact, Mask, facts_in, is_year, kind_of, printed, slots_of, spelled

_OWNER_TRIES = 64
_MARKED = re.compile(
    r"(?:(?P<symbol>[$€£])(?P<qualifier>[a-z ]*))?"
    r"\0(?P<key>[^\0]*)\0(?P<text>[^\0]*)\0"
    r"(?P<suffix>%| (?:percent|thousand|million|billion)\b)?"
)
_NUMBER = re.compile(r"-?[0-9][0-9,.]*")
_ISO_DATE = re.compile(r"(?<=\0)[0-9]{4}-[0-9]{2}-[0-9]{2}(?=\0)")
# {on} is "on " before a date, and {what} is then "when".
_LOOKUPS = Form(
    "stated",
    [
        "{name} was {on}{bare}.",
        "{what} was {name}? {bare}",
        "According to the text, {name} was {on}{bare}.",
        "The text gives {bare} for {name}.",
        "What is stated for {name}? {bare}",
        "{name}: {bare}.",
        "As reported, {name} was {on}{bare}.",
        "What does the text say of {name}? {bare}",
    ],
)
_ASIDES = (
    ", and {name} was {on}{value}.",
    ", while {name} was {on}{value}.",
    ", with {name} given as {value}.",
)


def whole_numbers(marked: str) -> str:
    """Move a currency sign, percent sign or scale word into its number's mark, as it is read."""
    return _MARKED.sub(_widen, marked)


def _widen(found: re.Match[str]) -> str:
    symbol, qualifier, key, text, suffix = found.groups("")
    if not _NUMBER.fullmatch(text):
        return found[0]
    sign = "-" if text.startswith("-") else ""
    return qualifier + mark(key, sign + symbol + text.removeprefix("-") + suffix)


class OwnScene:
    """One result of an author's scene function, with its facts located."""

    domain = ""
    rendering = ""
    org = ""
    unseen: tuple[str, ...] = ()
    lowercase = False
    bare_labels: frozenset[str] = frozenset()

    def __init__(self, family: str, function: Function, rng: Random) -> None:
        made = run(family, function, rng)
        if not _is_scene(made):
            raise CheckError(
                f"family {family}: {place_of(function)}: a scene returns its text and its facts, "
                "and may not cut the text once facts are in it"
            )
        marked, self.facts = made
        self.function = function
        self._date_style = any_date_style(rng)
        self.grounding, spans = unmark(self.finish(marked))
        # A fact that is printed twice stands where it first does.
        self.spans = {key: (start, end) for key, start, end in reversed(spans)}

    def finish(self, marked: str) -> str:
        """The text with whole numbers marked, and dates in this scene's style."""
        return _ISO_DATE.sub(self._restyle, whole_numbers(marked))

    def _restyle(self, found: re.Match[str]) -> str:
        return write_date(date.fromisoformat(found[0]).toordinal(), self._date_style)

    def topic(self, kind: type, rng: Random, /) -> "OwnTopic":
        """The author's function picks the facts, so a topic is just its randomness."""
        return OwnTopic(self, rng.getrandbits(64))


def _is_scene(made: object) -> bool:
    if not isinstance(made, tuple) or len(made) != 2 or not isinstance(made[0], str):
        return False
    # Each whole mark has three of these.
    return made[0].count("\0") % 3 == 0


@dataclass
class OwnTopic:
    """A topic on an author's scene."""

    scene: OwnScene
    #: Both twins start from it, so that they pick the same facts.
    seed: int


def make_scene(family: str, function: Function, setting: Setting) -> OwnScene:
    """Draw an author's scene. These may be few, so each belongs to one split, however long."""
    for _ in range(_OWNER_TRIES):
        scene = OwnScene(family, function, setting.rng)
        if owner(scene.grounding) == setting.split:
            return scene
    raise Unfit


class OwnSubject(Subject):
    """An author's scene. Its derived twins are made from the names of a Claim's facts."""

    @classmethod
    def of(cls, topic: OwnTopic) -> "OwnSubject":
        """The subject of a topic, which is alike each time that it is made."""
        scene = topic.scene
        return cls(scene=scene, rng=Random(topic.seed), facts=scene.facts, spans=scene.spans)

    def aside(self, claim: Claim, draw: Draw) -> Aside:
        """A clause on one of the claim's own facts."""
        slots, evidence = self._restate(claim, draw, "also")
        return Aside(pick(draw.rng, _ASIDES).format_map(slots), evidence)

    def lookup(self, claim: Claim, draw: Draw) -> Draft:
        """A whole claim that repeats one of the claim's facts."""
        slots, evidence = self._restate(claim, draw, "claimed")
        writer = ClaimWriter(draw, self.scene, _LOOKUPS.choose(draw), slots)
        return writer.defer("stated", [evidence])

    def absent(
        self, declared: DeclaredClaim, claim: Claim, draw: Draw
    ) -> tuple[dict[str, str], str]:
        """Borrow an operand's name from another scene, which prints words that this one lacks."""
        rng = draw.rng
        other = OwnScene(declared.family, self.scene.function, rng)
        theirs = OwnSubject.of(other.topic(object, rng)).ask(declared)
        candidates = [
            slot
            for slot, value in claim.slots.items()
            if facts_in(value) and not isinstance(value, Mask)
        ]
        if not candidates:
            raise Unfit
        slot = pick(rng, candidates)
        borrowed = facts_in(theirs.slots.get(slot))
        name = pick(rng, borrowed).name if borrowed else ""

        our_words = [_words(fact.name) for fact in self._named(claim)]
        telling = _words(name).difference(("a", "an", "the"), *our_words)
        if not telling & _words(other.grounding) or telling & _words(self.scene.grounding):
            raise Unfit
        names = [fact.name for fact in facts_in(claim.slots[slot])]
        names[between(rng, 0, len(names) - 1)] = mark("absent", name)
        following = self._following(theirs, telling) if len(names) == 1 else {}
        return following | {slot: listed(names)}, name

    def _following(self, theirs: Claim, telling: set[str]) -> dict[str, str]:
        """The other scene's slots for the same absent thing, so that the claim is about one."""
        grounding = self.scene.grounding.casefold()
        slots: dict[str, str] = {}
        for slot, text in slots_of(theirs).items():
            if "\0" not in text and telling & _words(text):
                slots[slot] = text if text.casefold() in grounding else mark("absent", text)
        years = {slot: text for slot, text in slots_of(theirs).items() if _is_a_year(text)}
        # One of their years beside one of ours could make a span that runs backwards.
        return years | slots if years.keys() & slots.keys() else slots

    def _named(self, claim: Claim) -> list[Fact]:
        """The claim's facts that have a name and stand in the grounding."""
        facts = [fact for value in claim.slots.values() for fact in facts_in(value)]
        return [
            fact for fact in facts if fact.name and fact.key in self.spans and kind_of(fact.value)
        ]

    def _restate(self, claim: Claim, draw: Draw, argument: str) -> tuple[dict[str, str], Evidence]:
        """Slots that repeat one of the claim's facts, truly or falsely, and where it stands."""
        named = self._named(claim)
        # Of two dates that are each "a holiday", the false value for one might be the other.
        alone = [fact for fact in named if not _has_namesake(fact, named)]
        if not alone:
            raise Unfit
        fact = pick(draw.rng, alone)
        value = fact.value if draw.truth else _other_value(fact, named, draw)
        is_date = isinstance(value, date)
        if is_year(value) and not fact.is_year:
            value = Decimal(value)
        slots = {
            "name": fact.name,
            "on": "on " if is_date else "",
            "what": "when" if is_date else "what",
            "value": self.scene.finish(fact.shown.format(mark(argument, printed(value)))),
        }
        return slots, Evidence("actual", "grounding", *self.spans[fact.key])


def _has_namesake(fact: Fact, facts: list[Fact]) -> bool:
    return any(other.name == fact.name and other.value != fact.value for other in facts)


def _other_value(fact: Fact, named: list[Fact], draw: Draw) -> Any:
    """A false value for a fact."""
    kind = kind_of(fact.value)
    if kind == "date":
        return false_date(draw.rng, fact.value)
    if fact.is_year:
        return false_year(draw.rng, fact.value)
    if kind == "number":
        number = spelled(fact.value)
        places = len(number.partition(".")[2])
        units = stated(draw, int(number.replace(".", "")))
        return Decimal(units).scaleb(-places)
    texts = [other.value for other in named if kind_of(other.value) == kind]
    others = [text for text in texts if text.casefold() != fact.value.casefold()]
    if not others:
        raise Unfit
    return pick(draw.rng, others)


def false_year(rng: Random, year: int) -> int:
    """A year near the true one."""
    near = [other for other in range(year - 4, year + 5) if other != year and other in YEARS]
    return pick(rng, near)


def _is_a_year(text: str) -> bool:
    return text.isdecimal() and int(text) in YEARS


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text.casefold()))
