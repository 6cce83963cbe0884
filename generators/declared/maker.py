"""From an author's Claim to a draft: a call, the author's own twin, or a derived twin."""

import math
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from fractions import Fraction
from typing import Any

from ...source.deterministic_tools import MAX_PLACES
from ...source.errors import CheckError
from ...source.flexible_tools import plain_tool_result
from ...source.operands import operand_key
from ...source.schema import DeclaredClaim, Tool
from ...source.trajectory import Evidence
from ...source.usercode import place_of
from ..chance import pick
from ..claim import ClaimWriter, begin, quotes_bare_label
from ..dates import any_date_style, false_date, write_date
from ..families.aggregates import flipped
from ..family import Draft, Draw, Unfit
from ..page import unmark
from ..quantity import exact_places
from ..splits import owner
from ..wording import Form, Style, Wording, forms
from .borrowed import OFFERS
from .numbers import avoid_near_tie, places_to_show, true_or_false
from .operands import as_argument, operand_evidence, operand_fault
from .options import Misfit, Options
from .own import OwnSubject, false_year, whole_numbers
from .subject import Subject
from .values import Claim, is_year, kind_of, slots_of

Execute = Callable[[object], dict[str, Any]]

_WORDING_TRIES = 8
_MONEY = re.compile(r"[$€£]\{value\}(?! (?:thousand|million|billion))")
# No hedge or bound fits into "a {value} mg dose" or "its {value}-day run".
_AS_AN_ADJECTIVE = re.compile(r"\b((?:[Aa]n?|[Tt]he|[Ii]ts|[Tt]heir) [$€£]?)\{value\}")
_BEFORE_A_PLURAL = re.compile(r"\{value\} (?:\w+ )?\w+s\b")


class _AuthorsWriter(ClaimWriter):
    """For an author's wording, which may print a sign or a scale word beside the value."""

    def marked(self) -> str:
        return whole_numbers(super().marked())


def _with_bare_values(templates: Sequence[str]) -> list[str]:
    """The templates with {bare} after an article, unless the author wrote that one too."""
    bare = [_AS_AN_ADJECTIVE.sub(r"\1{bare}", template) for template in templates]
    return [old if new in templates else new for old, new in zip(templates, bare, strict=True)]


@dataclass
class _Asked:
    """What an author's function was given, and what it answered."""

    subject: Subject
    claim: Claim
    #: The kind of each operand that the Claim gives as facts of the grounding.
    kinds: dict[str, str]

    @property
    def slots(self) -> dict[str, str]:
        """What the Claim and the scene give the wordings."""
        return slots_of(self.claim) | self.subject.slots


class Maker:
    """Makes the claims of one declared function. Each public method is a ClaimKind's `make`."""

    def __init__(self, declared: DeclaredClaim, execute: Execute) -> None:
        self.declared = declared
        self._execute = execute
        #: The author's own wordings, or the name of v1's.
        self._form: Form | str
        if isinstance(declared.wordings, str):
            self._form = declared.wordings
        else:
            self._form = Form(declared.function.__name__, _with_bare_values(declared.wordings))

        target = declared.target
        self._options = Options(target)
        not_facts = (*self._options.plain, "claimed", "decimal_places")
        self._operand_kinds = {
            name: kind for name, kind in target.kinds.items() if name not in not_facts
        }
        if isinstance(target, Tool):
            self._claimed_kind = target.kinds["claimed"]
            self._rounds = "decimal_places" in target.arguments
            self._has_floats = target.floats
        else:
            self._claimed_kind = ""
            self._rounds = True
            self._has_floats = False

    def call(self, topic: Any, draw: Draw) -> Draft:
        """The claim as a call to its tool."""
        tool = self._tool
        asked = self._ask(topic, draw)
        writer = self._stated(asked, draw)
        evidence = self._evidence(asked, writer)
        given = {name: as_argument(asked.claim.slots[name]) for name in asked.kinds}
        given |= self._options.values(asked.claim)
        given |= {"claimed": writer.claimed, "decimal_places": writer.places}
        arguments = {name: given[name] for name in tool.arguments if name in given}
        if isinstance(asked.subject, OwnSubject):
            # An author's operands may be few, so every set belongs to one split, however long.
            key = operand_key(arguments, tool.roles)
            if key and owner(key) != draw.split:
                raise Unfit

        draft = writer.call(tool.name, arguments, evidence, self._slip(asked, writer, arguments))
        if isinstance(self.declared.on, str) and tool.cue and not tool.cue(draft.claim):
            # The author cannot edit v1's wordings and names, so those that miss the cue go unused.
            raise Unfit
        if self._claimed_kind == "text":
            # It has a capital where it opens the sentence, and a call copies it as printed.
            span = next(span for span in draft.evidence if span.argument == "claimed")
            arguments["claimed"] = draft.claim[span.start : span.end]
        return draft

    def twin(self, topic: Any, draw: Draw) -> Draft:
        """A deferred claim that the author wrote."""
        asked = self._ask(topic, draw)
        writer = self._stated(asked, draw)
        return writer.defer(self.declared.relation, self._evidence(asked, writer))

    def bound(self, topic: Any, draw: Draw) -> Draft:
        """The call's claim, with a bound in place of its value."""
        asked = self._ask(topic, draw)
        if self._claimed_kind != "number":
            raise Unfit
        subject = asked.subject
        writer = self._begin(asked, draw, "bound")
        units = self._units(asked, asked.claim.actual, writer)
        writer.bound(units.numerator, units.denominator, subject.unit, percent=subject.percent)
        return writer.defer(self._tool.bound_relation, self._evidence(asked, writer))

    def partial(self, topic: Any, draw: Draw) -> Draft:
        """The call's claim, closed by a second clause."""
        asked = self._ask(topic, draw)
        head, tail = draw.in_two()
        writer = self._stated(asked, head, "statement")
        aside = asked.subject.aside(asked.claim, tail)
        return writer.defer_with(aside, self._tool.aside_relation, self._evidence(asked, writer))

    def missing(self, topic: Any, draw: Draw) -> Draft:
        """The call's claim, about something that the grounding lacks."""
        asked = self._ask(topic, draw)
        slots, name = asked.subject.absent(self.declared, asked.claim, draw)
        asked.subject.slots |= slots
        draft = self._stated(asked, draw).defer_absent(name)
        # No tool runs, so the claim's choices prove nothing.
        plain = self._options.plain
        draft.evidence = [span for span in draft.evidence if span.argument not in plain]
        return draft

    def lookup(self, topic: Any, draw: Draw) -> Draft:
        """A look-up of one of the call's operands, on the author's own scene."""
        subject = OwnSubject.of(topic)
        return subject.lookup(subject.ask(self.declared), draw)

    @property
    def _tool(self) -> Tool:
        assert isinstance(self.declared.target, Tool)
        return self.declared.target

    def _ask(self, topic: Any, draw: Draw) -> _Asked:
        on = self.declared.on
        subject = OFFERS[on].borrow(topic, draw) if isinstance(on, str) else OwnSubject.of(topic)
        claim = subject.ask(self.declared)
        left_out = self._options.left_out(claim)
        kinds = {name: kind for name, kind in self._operand_kinds.items() if name not in left_out}
        return _Asked(subject, claim, kinds)

    def _mistake(self, asked: _Asked, wording: str, fault: str) -> CheckError:
        """An author's mistake, with the row that shows it."""
        return CheckError(
            f"family {self.declared.family} ({place_of(self.declared.function)}): {fault}"
            f"\n    grounding: {asked.subject.scene.grounding[:600]!r}"
            f"\n    claim: {wording[:300]!r}"
        )

    def _begin(self, asked: _Asked, draw: Draw, style: Style) -> ClaimWriter:
        scene, form = asked.subject.scene, self._form
        try:
            said = self._options.slots(asked.claim, draw.rng)
        except Misfit as fault:
            raise self._mistake(asked, "", str(fault)) from None
        slots = slots_of(asked.claim) | said | asked.subject.slots
        if isinstance(form, Form):
            wording = self._choose(form, asked, said, draw, style)
            writer = _AuthorsWriter(draw, scene, wording, slots)
        else:
            name = form if form in forms() else f"{form}_{asked.subject.over}"
            if name not in forms():
                raise self._mistake(asked, "", f"v1 has no wordings {name}")
            writer = begin(draw, scene, name, slots, style)
        writer.signed = self.declared.target.signed

        both_ways = writer.wording.rise + writer.wording.fall
        try:
            both_ways.format_map({"value": "", "number": ""} | slots)
        except (LookupError, ValueError, AttributeError, TypeError) as error:
            fault = (
                f"a wording cannot be filled ({error!r}); its slots are value and: "
                f"{', '.join(slots)}. Pass the slot to Claim, and give a fact that fills one a name"
            )
            raise self._mistake(asked, writer.wording.rise, fault) from None
        return writer

    def _choose(
        self, form: Form, asked: _Asked, said: dict[str, str], draw: Draw, style: Style
    ) -> Wording:
        """One of the author's wordings that has a slot for just the arguments of this Claim."""
        questions_only = quotes_bare_label(asked.subject.scene, asked.slots)
        for _ in range(_WORDING_TRIES):
            wording = form.choose(draw, style, questions_only)
            if fitted := self._options.fitted(wording, asked.claim, said):
                return fitted
        raise Unfit

    def _stated(self, asked: _Asked, draw: Draw, style: Style = "any") -> ClaimWriter:
        """The claim, with its true value or a false one."""
        writer = self._begin(asked, draw, style)
        kind = self._claimed_kind or kind_of(asked.claim.actual) or "number"
        if kind == "number":
            self._state_number(asked, writer)
        else:
            self._state_date_or_text(asked, writer, kind)
        return writer

    def _state_date_or_text(self, asked: _Asked, writer: ClaimWriter, kind: str) -> None:
        claim, rng = asked.claim, writer.draw.rng
        actual = claim.actual
        wrong = [value for value in claim.wrong if str(value).casefold() != str(actual).casefold()]
        fits = is_year if kind == "year" else lambda value: kind_of(value) == kind
        mistyped = not all(map(fits, (actual, *wrong)))
        if mistyped or (kind == "text" and not claim.wrong):
            fault = (
                f"the Claim has {actual!r} and wrong={claim.wrong!r}, "
                f"but needs a {kind}, and for a text wrong ones"
            )
            raise self._mistake(asked, writer.wording.rise, fault)

        if writer.draw.truth:
            value = actual
        elif kind != "text" and not (wrong and rng.random() < 0.4):
            value = false_date(rng, actual) if kind == "date" else false_year(rng, actual)
        elif wrong:
            value = pick(rng, wrong)
        else:
            raise Unfit
        if isinstance(value, date):
            writer.name(write_date(value.toordinal(), any_date_style(rng)))
        else:
            writer.name(str(value))
        writer.claimed = str(value)

    def _state_number(self, asked: _Asked, writer: ClaimWriter) -> None:
        claim, unit, template = asked.claim, asked.subject.unit, writer.wording.rise
        actual = self._units(asked, claim.actual, writer)
        wrong = [self._units(asked, value, writer) for value in claim.wrong]
        most = 2 if self._rounds else MAX_PLACES
        exact = exact_places(actual.numerator, actual.denominator, most)
        if exact is None and not self._rounds:
            fault = (
                f"{claim.actual} has no short decimal form, "
                'so the tool needs decimal_places=Argument("places", ...)'
            )
            raise self._mistake(asked, template, fault)

        extra = pick(writer.draw.rng, (1, 2)) if exact is None else exact
        if extra == 1 and _MONEY.search(template):
            extra = 2
        if exact is None and isinstance(asked.subject, OwnSubject):
            extra = places_to_show(actual, extra)
        if isinstance(claim.actual, float) or self._has_floats:
            avoid_near_tie(actual * 10**extra)
        hedge = writer.hedge() if self._rounds else ""
        units = true_or_false(
            writer.draw, actual, wrong, extra, is_exact=exact is not None, hedged=bool(hedge)
        )
        written = unit.finer(extra)
        if abs(units) == 1 and not written.places and _BEFORE_A_PLURAL.search(template):
            raise Unfit
        writer.state(units, written, percent=asked.subject.percent, qualifier=hedge)

    def _units(self, asked: _Asked, value: object, writer: ClaimWriter) -> Fraction:
        """An author's number, counted in the last decimal place of the scene's figures."""
        if isinstance(value, float) and math.isfinite(value):
            value = plain_tool_result(value, floats=True)
        if not isinstance(value, int | Fraction | Decimal) or isinstance(value, bool):
            fault = (
                f"the Claim's value is the {type(value).__name__} {value!r}, but must be a number: "
                "an int, a Fraction, a Decimal or a finite float"
            )
            raise self._mistake(asked, writer.wording.rise, fault)
        return Fraction(value) * 10**asked.subject.unit.places

    def _evidence(self, asked: _Asked, writer: ClaimWriter) -> list[Evidence]:
        claim, subject = asked.claim, asked.subject
        try:
            for name, kind in asked.kinds.items():
                if fault := operand_fault(name, claim.slots.get(name), kind, subject):
                    raise Misfit(fault)
            operands = operand_evidence(claim, asked.kinds, subject)
            return operands + self._options.evidence(claim, subject.scene.grounding, operands)
        except Misfit as fault:
            text, _ = unmark(writer.marked())
            raise self._mistake(asked, text, str(fault)) from None

    def _slip(
        self, asked: _Asked, writer: ClaimWriter, arguments: dict[str, Any]
    ) -> dict[str, Any]:
        """The first plausible mistake that changes the tool's result, or none."""
        name = self._tool.name
        result = self._execute({"name": name, "arguments": arguments})
        if "returned a float" in result.get("message", ""):
            # The registry's own message is frozen, and names no way out.
            fault = "the tool returned a float, so it needs floats=True and decimal_places"
            text, _ = unmark(writer.marked())
            raise self._mistake(asked, text, fault)
        for slip in self._plausible_slips(arguments, writer.draw):
            if self._execute({"name": name, "arguments": arguments | slip}) != result:
                return slip
        return {}

    def _plausible_slips(self, arguments: dict[str, Any], draw: Draw) -> Iterator[dict[str, Any]]:
        """Another choice, an argument overlooked, or a row in or out of a filter's mask."""
        yield from self._options.slips(arguments, draw.rng)
        mask = arguments.get("include")
        if mask and not all(mask):
            yield flipped(draw, mask, range(len(mask)))
