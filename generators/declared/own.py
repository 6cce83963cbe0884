"""An author's own scenes, and the look-ups and absent names that their facts allow."""

import re
from dataclasses import dataclass
from datetime import date, timedelta
from decimal import Decimal
from random import Random
from typing import Any

from ...source.errors import CheckError
from ...source.schema import Claims, Function
from ...source.trajectory import Evidence
from ...source.usercode import place_of
from ..chance import between, pick
from ..family import Draft, Draw, Setting, Unfit
from ..page import capital, listed, mark, unmark
from ..quantity import stated
from ..scenes.document import write_date
from ..shard import owner
from ..wording import UNSEEN_SHARE, Wording, compile_wordings
from .facts import Claim, Fact, Mask, kind_of, printed
from .subject import Aside, Subject, claim_on, facts_in, run

_OWNER_TRIES = 64
_MARKED = re.compile(
    r"(?:([$€£])([a-z ]*))?\0([^\0]*)\0([^\0]*)\0(%| (?:percent|thousand|million|billion)\b)?"
)
_NUMBER = re.compile(r"-?[0-9][0-9,.]*")
_ISO_DATE = re.compile(r"(?<=\0)[0-9]{4}-[0-9]{2}-[0-9]{2}(?=\0)")
# {on} is "on " before a date, and {what} is then "when".
_LOOKUPS = compile_wordings(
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
_TAILS = (
    ", and {name} was {on}{value}.",
    ", while {name} was {on}{value}.",
    ", with {name} given as {value}.",
)


def whole_numbers(marked: str) -> str:
    """Move a currency sign, a percent sign or a scale word into its number's mark, as the validators read them."""

    def widen(found: re.Match[str]) -> str:
        symbol, qualifier, key, text, suffix = found.groups("")
        if not _NUMBER.fullmatch(text):
            return found[0]
        return qualifier + mark(
            key, "-" * (text[0] == "-") + symbol + text.removeprefix("-") + suffix
        )

    return _MARKED.sub(widen, marked)


def choose(draw: Draw, wordings: list[Wording]) -> Wording:
    """One of train's wordings or, now and then in another split, one that only that split has."""
    unseen = draw.split != "train" and draw.rng.random() < UNSEEN_SHARE
    pool = [w for w in wordings if unseen and w.owner == draw.split] or [
        w for w in wordings if w.owner == "train"
    ]
    if not pool:
        raise Unfit
    return pick(draw.rng, pool)


def false_date(rng: Random, actual: date) -> date:
    days = pick(rng, (1, 1, 2, 3, 7, between(rng, 1, 14), between(rng, 28, 31)))
    return actual + timedelta(days * pick(rng, (1, -1)))


def slots_of(claim: Claim) -> dict[str, str]:
    """A fact stands in a wording by its name."""
    slots: dict[str, str] = {}
    for slot, value in claim.slots.items():
        names = [value.name] if isinstance(value, Mask) else [fact.name for fact in facts_in(value)]
        if not names:
            slots[slot] = printed(value)
        elif all(names):
            slots[slot] = listed(names)
    return slots


class OwnScene:
    domain = rendering = org = ""
    unseen: tuple[str, ...] = ()
    lowercase = False
    bare_labels: frozenset[str] = frozenset()

    def __init__(self, family: str, function: Function, rng: Random) -> None:
        made = run(family, function, rng)
        if (
            not isinstance(made, tuple)
            or len(made) != 2
            or not isinstance(made[0], str)
            or made[0].count("\0") % 3
        ):
            raise CheckError(
                f"family {family}: {place_of(function)}: a scene returns its text and its facts, "
                "and may not cut the text once facts are in it"
            )
        self.function, self.facts, self._date_style = function, made[1], pick(rng, (0, 0, 1, 1, 2))
        self.grounding, spans = unmark(self.finish(made[0]))
        self.spans = {key: (start, end) for key, start, end in reversed(spans)}

    def finish(self, marked: str) -> str:
        """With whole numbers marked, and dates in this scene's style."""
        return _ISO_DATE.sub(
            lambda found: write_date(date.fromisoformat(found[0]).toordinal(), self._date_style),
            whole_numbers(marked),
        )

    def topic(self, kind: type, rng: Random, /) -> "OwnTopic":
        return OwnTopic(self, rng.getrandbits(64))


@dataclass
class OwnTopic:
    scene: OwnScene
    #: Both twins start from it, so that they pick the same facts.
    seed: int


def make_scene(family: str, function: Function, setting: Setting) -> OwnScene:
    """An author's scenes may be few, so every one belongs to one split, however long it is."""
    for _ in range(_OWNER_TRIES):
        scene = OwnScene(family, function, setting.rng)
        if owner(scene.grounding) == setting.split:
            return scene
    raise Unfit


class OwnSubject(Subject):
    @classmethod
    def of(cls, topic: OwnTopic) -> "OwnSubject":
        return cls(topic.scene, topic.scene.facts, Random(topic.seed), topic.scene.spans)

    def aside(self, claim: Claim, draw: Draw) -> Aside:
        slots, evidence = self._restate(claim, draw, "also")
        return Aside(pick(draw.rng, _TAILS).format_map(slots), evidence, False)

    def lookup(self, claim: Claim, draw: Draw) -> Draft:
        (slots, evidence), wording = self._restate(claim, draw, "claimed"), choose(draw, _LOOKUPS)
        text, spans = unmark(wording.rise.format_map(slots))
        found = [evidence, *(Evidence(key, "claim", start, end) for key, start, end in spans)]
        return Draft(capital(text), found, wording.id, wording.owner != "train", relation="stated")

    def absent(self, claims: Claims, claim: Claim, draw: Draw) -> tuple[dict[str, str], str]:
        """Borrow an operand's name from another scene, which prints words of it that this one does not."""
        other = OwnScene(claims.family, self.scene.function, draw.rng)
        theirs = claim_on(claims, OwnSubject.of(other.topic(object, draw.rng)))
        ours = {
            slot: value
            for slot, value in claim.slots.items()
            if facts_in(value) and not isinstance(value, Mask)
        }
        if not ours:
            raise Unfit
        slot = pick(draw.rng, list(ours))
        names, borrowed = (
            [fact.name for fact in facts_in(ours[slot])],
            facts_in(theirs.slots.get(slot)),
        )
        name = pick(draw.rng, borrowed).name if borrowed else ""
        telling = _words(name).difference(
            ("a", "an", "the"), *(_words(fact.name) for fact in self._named(claim))
        )
        if telling.isdisjoint(_words(other.grounding)) or not telling.isdisjoint(
            _words(self.scene.grounding)
        ):
            raise Unfit
        names[between(draw.rng, 0, len(names) - 1)] = mark("absent", name)
        slots = {slot: listed(names)}
        if len(names) == 1:
            # The claim's other slots follow, so that it is about one absent thing, as a call is about one present.
            for key, text in slots_of(theirs).items():
                if key != slot and "\0" not in text and not telling.isdisjoint(_words(text)):
                    slots[key] = (
                        text
                        if text.casefold() in self.scene.grounding.casefold()
                        else mark("absent", text)
                    )
        return slots, name

    def _named(self, claim: Claim) -> list[Fact]:
        facts = (fact for value in claim.slots.values() for fact in facts_in(value))
        return [
            fact for fact in facts if fact.name and fact.key in self.spans and kind_of(fact.value)
        ]

    def _restate(self, claim: Claim, draw: Draw, argument: str) -> tuple[dict[str, str], Evidence]:
        if not (named := self._named(claim)):
            raise Unfit
        fact = pick(draw.rng, named)
        value = fact.value if draw.truth else _other_value(fact, named, draw)
        dated = isinstance(value, date)
        slots = {"name": fact.name, "on": "on " * dated, "what": "when" if dated else "what"}
        slots["value"] = self.scene.finish(fact.shown.format(mark(argument, printed(value))))
        return slots, Evidence("actual", "grounding", *self.spans[fact.key])


def _other_value(fact: Fact, named: list[Fact], draw: Draw) -> Any:
    kind = kind_of(fact.value)
    if kind == "date":
        return false_date(draw.rng, fact.value)
    if kind == "number":
        places = len(printed(fact.value).partition(".")[2])
        return Decimal(stated(draw, int(fact.value * 10**places))).scaleb(-places)
    others = [
        o.value
        for o in named
        if kind_of(o.value) == kind and o.value.casefold() != fact.value.casefold()
    ]
    if not others:
        raise Unfit
    return pick(draw.rng, others)


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text.casefold()))
