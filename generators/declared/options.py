"""An author's choices, Booleans, optional arguments and arguments from the claim."""

import re
from collections.abc import Iterator
from datetime import date
from random import Random
from typing import Any

from msgspec.structs import replace

from ...source.arguments import Argument
from ...source.choices import said_of, siblings_of
from ...source.roles import Role
from ...source.schema import Tool, Twin
from ...source.trajectory import Evidence
from ..chance import pick
from ..dates import any_date_style, write_date
from ..page import mark
from ..wording import Wording
from .values import Claim, Fact, is_year, kind_of, plain_value, printed, spelled


class Misfit(Exception):
    """What is wrong with one of these arguments of a Claim."""


class Options:
    """The arguments of a tool or a twin that are not facts which every grounding prints."""

    def __init__(self, target: Tool | Twin) -> None:
        self._declared = target.arguments
        #: Those that a Claim gives as plain values.
        self.plain = {
            name: argument
            for name, argument in self._declared.items()
            if argument.role(name) in (Role.OPTION, Role.FROM_CLAIM)
        }
        self._in_claim = [name for name, given in self.plain.items() if given.where == "claim"]

    def left_out(self, claim: Claim) -> list[str]:
        """The optional arguments for which the Claim has nothing."""
        return [
            name
            for name, argument in self._declared.items()
            if argument.optional and claim.slots.get(name) in (None, [], ())
        ]

    def values(self, claim: Claim) -> dict[str, Any]:
        """The plain arguments as a call writes them. Raises Misfit."""
        values: dict[str, Any] = {}
        for name, argument in self.plain.items():
            value = self._value(name, claim)
            if value is not None:
                values[name] = value if argument.is_option else spelled(value)
        return values

    def slots(self, claim: Claim, rng: Random) -> dict[str, str]:
        """The words for each plain argument that is said. Those of the claim are its evidence."""
        slots: dict[str, str] = {}
        for name, argument in self.plain.items():
            value = self._value(name, claim)
            if value is None:
                continue
            words = _words(value, argument, rng)
            slots[name] = mark(name, words) if words and argument.where == "claim" else words
        return slots

    def fitted(self, wording: Wording, claim: Claim, words: dict[str, str]) -> Wording | None:
        """The wording for this Claim; None if it says what is left out, or omits what is given."""
        has = {name for name in self._declared if f"{{{name}}}" in wording.rise}
        said = {name for name in self._in_claim if words.get(name)}
        if said - has or has.intersection(self.left_out(claim)) - self._droppable():
            return None
        unsaid = [name for name in has & self._droppable() if not words.get(name)]
        for name in unsaid:
            rise, fall = _without(name, wording.rise), _without(name, wording.fall)
            wording = replace(wording, rise=rise, fall=fall)
        return wording

    def _droppable(self) -> set[str]:
        return {name for name, argument in self.plain.items() if argument.unsaid is not None}

    def evidence(self, claim: Claim, grounding: str, operands: list[Evidence]) -> list[Evidence]:
        """Where the grounding says each choice, nearest to the operands. Raises Misfit."""
        figures = [(operand.start, operand.end) for operand in operands]
        evidence: list[Evidence] = []
        for name, argument in self.plain.items():
            value = self._value(name, claim)
            if argument.where == "claim" or value is None or value == argument.unsaid:
                continue
            sayings = said_of(name, self._declared, grounding, figures).sayings
            saying = next((saying for saying in sayings if saying.value == value), None)
            if saying is None:
                words = " or ".join(map(repr, argument.words[value]))
                raise Misfit(
                    f"{name} is {value!r}, but the grounding does not say {words} of the operands: "
                    'print that beside one, add your words to its choices, or set where="claim"'
                )
            evidence.append(Evidence(name, "grounding", saying.start, saying.end))
        return evidence

    def slips(self, arguments: dict[str, Any], rng: Random) -> Iterator[dict[str, Any]]:
        """Plausible mistakes, in any order: other choices, or None for what is overlooked."""
        slips: list[dict[str, Any]] = []
        for name, value in arguments.items():
            argument = self._declared[name]
            taken = [value, *(arguments.get(other) for other in siblings_of(name, self._declared))]
            others = [other for other in argument.words if other not in taken]
            if others:
                slips.append({name: pick(rng, others)})
            for other in siblings_of(name, self._declared):
                if other in arguments:
                    slips.append({name: arguments[other], other: value})
            if argument.optional:
                slips.append({name: None})
        rng.shuffle(slips)
        return iter(slips)

    def _value(self, name: str, claim: Claim) -> Any:
        argument, given = self.plain[name], claim.slots.get(name)
        value = given.value if isinstance(given, Fact) else plain_value(given)
        if value is None:
            if argument.optional or argument.unsaid is not None:
                return argument.unsaid
            raise Misfit(f"the Claim does not give the operand {name}")
        if argument.is_option:
            if not any(type(value) is type(own) and value == own for own in argument.words):
                raise Misfit(f"{name} is {value!r}, but its choices are {list(argument.words)}")
        elif not (is_year(value) if argument.kind == "year" else kind_of(value) == argument.kind):
            raise Misfit(f"operand {name} is {value!r}, but its kind is {argument.kind}")
        return value


def _words(value: Any, argument: Argument, rng: Random) -> str:
    if argument.is_option:
        words = argument.words[value]
        return pick(rng, words) if words else ""
    if isinstance(value, date):
        return write_date(value.toordinal(), any_date_style(rng))
    return printed(value)


def _without(name: str, template: str) -> str:
    """The template without a slot, and without the comma or the brackets that set it off."""
    slot = re.escape(f"{{{name}}}")
    return re.sub(rf"\A{slot},? ?|, {slot},| ?\({slot}\)|,? ?{slot}", "", template)
