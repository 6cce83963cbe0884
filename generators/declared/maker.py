"""From an author's Claim to a row's draft: a call, a deferred twin of the author's, or a twin derived from a call."""

import inspect
import re
from collections.abc import Callable, Iterator
from datetime import date
from decimal import Decimal
from fractions import Fraction
from typing import Any

from ...source.operands import operand_key
from ...source.schema import Claims, Tool
from ...source.trajectory import Evidence
from .. import claim as phrasing
from ..chance import between, pick
from ..family import Draft, Draw, Unfit
from ..page import unmark
from ..quantity import Unit, rounded, stated
from ..scenes.document import write_date
from ..shard import owner
from ..wording import compile_wordings, forms
from .borrowed import TOPICS
from .facts import Claim, Fact, Mask, kind_of, spelled
from .own import OwnSubject, choose, false_date, slots_of, whole_numbers
from .subject import Subject, claim_on, facts_in, mistake

Execute = Callable[[object], dict[str, Any]]

_MOST_PLACES = 12
_MONEY = re.compile(r"[$€£]\{value\}(?! (?:thousand|million|billion))")
_BEFORE_A_PLURAL = re.compile(r"\{value\} (?:\w+ )?\w+s\b")


class _Phrase(phrasing.Claim):
    """In an author's wording, which may print a sign or a scale word beside the value."""

    def marked(self) -> str:
        return whole_numbers(super().marked())


class Maker:
    """Each public method makes one kind of claim on a topic."""

    def __init__(self, claims: Claims, execute: Execute) -> None:
        self.claims, self.execute, target = claims, execute, claims.target
        given = claims.wordings
        self.wordings = (
            []
            if isinstance(given, str)
            else compile_wordings(claims.function.__name__, list(given))
        )
        self.kinds = target.kinds if isinstance(target, Tool) else {}
        self.operands = (
            target.operands
            if isinstance(target, Tool)
            else [*inspect.signature(target.oracle).parameters]
        )
        self.rounds = not self.kinds or "decimal_places" in self.kinds

    def call(self, topic: Any, draw: Draw) -> Draft:
        tool, (subject, claim) = self._tool, self._open(topic, draw)
        phrase = self._stated(subject, claim, draw)
        evidence = self._evidence(subject, claim, phrase)
        given = {name: _argument(claim.slots[name]) for name in self.operands}
        given |= {"claimed": phrase.claimed, "decimal_places": phrase.places}
        arguments = {name: given[name] for name in tool.arguments}
        # An author's operands may be few, so every set belongs to one split, however long it is.
        key = operand_key(arguments, tool.roles) if isinstance(subject, OwnSubject) else ""
        if key and owner(key) != draw.split:
            raise Unfit
        result = self._run(arguments)
        slip = next(
            (
                slip
                for slip in self._slips(arguments, draw)
                if self._run(arguments | slip) != result
            ),
            {},
        )
        draft = phrase.call(tool.name, arguments, evidence, slip)
        # The author cannot edit v1's wordings and names, so those that miss the cue are passed over.
        if isinstance(self.claims.on, str) and tool.cue and not tool.cue(draft.claim):
            raise Unfit
        if self.kinds["claimed"] == "text":
            # It has a capital where it opens the sentence, and a call copies it as printed.
            span = next(span for span in draft.evidence if span.argument == "claimed")
            arguments["claimed"] = draft.claim[span.start : span.end]
        return draft

    def twin(self, topic: Any, draw: Draw) -> Draft:
        subject, claim = self._open(topic, draw)
        phrase = self._stated(subject, claim, draw)
        return phrase.defer(self.claims.relation, self._evidence(subject, claim, phrase))

    def bound(self, topic: Any, draw: Draw) -> Draft:
        subject, claim = self._open(topic, draw)
        if self.kinds["claimed"] != "number":
            raise Unfit
        phrase = self._begin(subject, claim, draw, bound=True)
        units = self._number(subject, claim.actual, phrase) * 10**subject.unit.places
        phrase.bound(units.numerator, units.denominator, subject.unit, percent=subject.percent)
        return phrase.defer(f"{self._tool.name}.bound", self._evidence(subject, claim, phrase))

    def partial(self, topic: Any, draw: Draw) -> Draft:
        """A false one is false in just one of its two parts."""
        subject, claim = self._open(topic, draw)
        wrong = -1 if draw.truth else between(draw.rng, 0, 1)
        phrase = self._stated(
            subject, claim, Draw(draw.rng, draw.split, wrong != 0), statement=True
        )
        aside = subject.aside(claim, Draw(draw.rng, draw.split, wrong != 1))
        phrase.tail = aside.marked
        draft = phrase.defer(
            f"{self._tool.name}.and_fact", [*self._evidence(subject, claim, phrase), aside.evidence]
        )
        draft.unseen_wording |= aside.unseen_wording
        return draft

    def missing(self, topic: Any, draw: Draw) -> Draft:
        subject, claim = self._open(topic, draw)
        slots, name = subject.absent(self.claims, claim, draw)
        subject.slots |= slots
        draft = self._stated(subject, claim, draw).defer("absent", [])
        if name.casefold() in subject.scene.grounding.casefold() or all(
            e.argument != "absent" for e in draft.evidence
        ):
            raise Unfit
        return draft

    def lookup(self, topic: Any, draw: Draw) -> Draft:
        subject = OwnSubject.of(topic)
        return subject.lookup(claim_on(self.claims, subject), draw)

    @property
    def _tool(self) -> Tool:
        assert isinstance(self.claims.target, Tool)
        return self.claims.target

    def _run(self, arguments: dict[str, Any]) -> dict[str, Any]:
        return self.execute({"name": self._tool.name, "arguments": arguments})

    def _open(self, topic: Any, draw: Draw) -> tuple[Subject, Claim]:
        on = self.claims.on
        subject = TOPICS[on][1](topic, draw) if isinstance(on, str) else OwnSubject.of(topic)
        return subject, claim_on(self.claims, subject)

    def _begin(
        self,
        subject: Subject,
        claim: Claim,
        draw: Draw,
        *,
        statement: bool = False,
        bound: bool = False,
    ) -> phrasing.Claim:
        scene, form, slots = subject.scene, self.claims.wordings, slots_of(claim) | subject.slots
        if isinstance(form, str):
            form = form if form in forms() else f"{form}_{subject.over}"
            if form not in forms():
                raise mistake(self.claims, subject, "", f"v1 has no wordings {form}")
            phrase = phrasing.begin(draw, scene, form, slots, statement=statement, bound=bound)
        else:
            questions_only = not scene.bare_labels.isdisjoint(slots.values())
            fit = [
                w
                for w in self.wordings
                if (not (statement or bound) if w.question else not questions_only)
            ]
            phrase = _Phrase(
                draw, scene, choose(draw, [w for w in fit if w.qualifiable or not bound]), slots
            )
        phrase.signed = self.claims.target.signed
        try:
            (phrase.wording.rise + phrase.wording.fall).format_map(
                {"value": "", "number": ""} | phrase.slots
            )
        except (LookupError, ValueError, AttributeError, TypeError) as error:
            fault = f"a wording cannot be filled ({error!r}); its slots are value and: {', '.join(phrase.slots)}"
            advice = "Pass the slot to Claim, and give a fact that fills one a name"
            raise mistake(self.claims, subject, phrase.wording.rise, f"{fault}. {advice}") from None
        return phrase

    def _stated(
        self, subject: Subject, claim: Claim, draw: Draw, *, statement: bool = False
    ) -> phrasing.Claim:
        """The claim, with its true value or a false one."""
        phrase, actual = self._begin(subject, claim, draw, statement=statement), claim.actual
        kind = self.kinds.get("claimed") or kind_of(actual) or "number"
        if kind == "number":
            self._state_number(subject, claim, phrase)
            return phrase
        wrong = [value for value in claim.wrong if str(value).casefold() != str(actual).casefold()]
        if any(kind_of(value) != kind for value in (actual, *wrong)) or (
            kind == "text" and not claim.wrong
        ):
            fault = f"the Claim has {actual!r} and wrong={claim.wrong!r}, but needs a {kind}, and for a text wrong ones"
            raise mistake(self.claims, subject, phrase.wording.rise, fault)
        value = actual
        if not draw.truth and kind == "date" and not (wrong and draw.rng.random() < 0.4):
            value = false_date(draw.rng, actual)
        elif not draw.truth:
            if not wrong:
                raise Unfit
            value = pick(draw.rng, wrong)
        phrase.name(
            write_date(value.toordinal(), pick(draw.rng, (0, 0, 1, 1, 2)))
            if isinstance(value, date)
            else value
        )
        phrase.claimed = str(value)
        return phrase

    def _state_number(self, subject: Subject, claim: Claim, phrase: phrasing.Claim) -> None:
        draw, unit = phrase.draw, subject.unit
        actual, *wrong = (
            self._number(subject, v, phrase) * 10**unit.places for v in (claim.actual, *claim.wrong)
        )
        exact = (
            n
            for n in range(3 if self.rounds else _MOST_PLACES + 1)
            if (actual * 10**n).denominator == 1
        )
        extra = next(exact, None)
        if extra is None and not self.rounds:
            fault = f'{claim.actual} has no short decimal form, so the tool needs decimal_places=Argument("places", ...)'
            raise mistake(self.claims, subject, phrase.wording.rise, fault)
        places = pick(draw.rng, (1, 2)) if extra is None else extra
        scale = 10 ** (2 if places == 1 and _MONEY.search(phrase.wording.rise) else places)
        units = rounded(actual.numerator * scale, actual.denominator)
        # An exact mean of two ends in .5, so a false one must keep those decimals or give itself away.
        step = scale if extra is not None and abs(units) > 2 * scale else 1
        sign, (whole, part) = 1 if units > 0 else -1, divmod(abs(units), step)
        whole = stated(draw, sign * whole, *(int(value * scale / step) for value in wrong))
        units = whole * step + (part if whole > 0 else -part)
        if (
            abs(units) == scale == 1
            and not unit.places
            and _BEFORE_A_PLURAL.search(phrase.wording.rise)
        ):
            raise Unfit
        written = Unit(unit.places + len(str(scale)) - 1, unit.symbol, unit.scale, unit.noun)
        phrase.state(
            units, written, percent=subject.percent, qualifier=phrase.hedge() if self.rounds else ""
        )

    def _number(self, subject: Subject, value: object, phrase: phrasing.Claim) -> Fraction:
        if not isinstance(value, int | Fraction | Decimal) or isinstance(value, bool):
            fault = f"the Claim's value is the {type(value).__name__} {value!r}, but must be exact"
            advice = "an int, a Fraction or a Decimal. Divide with Fraction(a) / Fraction(b), and put no float in a Fact"
            raise mistake(self.claims, subject, phrase.wording.rise, f"{fault}: {advice}")
        return Fraction(value)

    def _evidence(self, subject: Subject, claim: Claim, phrase: phrasing.Claim) -> list[Evidence]:
        evidence: list[Evidence] = []
        for name in self.operands:
            value = claim.slots.get(name)
            if fault := _operand_fault(name, value, self.kinds.get(name, ""), subject):
                raise mistake(self.claims, subject, unmark(phrase.marked())[0], fault)
            facts = facts_in(value)
            if name == "include" and not facts and "numbers" not in self.kinds.values():
                facts = next(
                    filter(None, (facts_in(claim.slots.get(other)) for other in self.operands)), []
                )
            names = (
                [name] if isinstance(value, Fact) else [f"{name}[{at}]" for at in range(len(facts))]
            )
            evidence += [
                Evidence(n, "grounding", *subject.spans[f.key])
                for n, f in zip(names, facts, strict=True)
            ]
        return evidence

    def _slips(self, arguments: dict[str, Any], draw: Draw) -> Iterator[dict[str, Any]]:
        """Plausible mistakes: a row in or out of the mask, or two operands swapped."""
        if mask := arguments.get("include"):
            at = between(draw.rng, 0, len(mask) - 1)
            yield {"include": [on != (index == at) for index, on in enumerate(mask)]}
        for first, second in zip(self.operands, self.operands[1:], strict=False):
            if self.kinds[first] == self.kinds[second]:
                yield {first: arguments[second], second: arguments[first]}


def _argument(value: Any) -> Any:
    if isinstance(value, Fact):
        return spelled(value.value)
    return [item if isinstance(item, bool) else spelled(item.value) for item in value]


def _operand_fault(name: str, value: Any, kind: str, subject: Subject) -> str | None:
    many = isinstance(value, list | tuple)
    if value is None:
        return f"the Claim does not give the operand {name}"
    if name == "include" and not isinstance(value, Mask):
        return (
            None
            if many and all(on is True for on in value)
            else "include must be a Mask, or a list of True alone"
        )
    if name != "include" and kind and many != kind.endswith("s"):
        return f"operand {name} is {value!r}, but its kind is {kind}"
    for fact in value.cells if isinstance(value, Mask) else value if many else [value]:
        given = fact.value if isinstance(fact, Fact) else fact
        if not kind_of(given) or kind not in ("", "mask", kind_of(given), kind_of(given) + "s"):
            wanted = (
                "an int or a Decimal, which are exact"
                if isinstance(given, float | Fraction)
                else kind or "simpler"
            )
            return f"operand {name} is the {type(given).__name__} {given!r}, but must be: {wanted}"
        if not isinstance(fact, Fact) or fact.key not in subject.spans:
            return f"operand {name} ({given}) is missing from the grounding: put the Fact itself into the scene's text"
    return None
