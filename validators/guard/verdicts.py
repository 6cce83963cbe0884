"""Verdicts that a tool computes rightly and that would still be wrong of the claim."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from functools import cached_property
from itertools import combinations
from typing import Any

from ...source.deterministic_tools import MAX_PLACES
from ...source.roles import Role
from ...source.text.calls import Finding
from ...source.text.calls.arguments import exact, in_roles
from ...source.text.claims import Assertion, read_claim
from ...source.text.lexicon import FALLS, RISES
from ...source.text.quantities import Quantity, read_units
from ...source.trajectory import Call
from ..contract import Contract, Operation

_NAMES_A_SCALE = re.compile(r"(?:thousand|illion)s\b", re.IGNORECASE)


@dataclass(frozen=True)
class Trial:
    """A call that ran and that the reader does not contradict."""

    call: Call
    result: Mapping[str, Any]
    operation: Operation
    contract: Contract
    claim: str
    finding: Finding

    @cached_property
    def assertion(self) -> Assertion:
        """The claim as it is read."""
        return read_claim(self.claim)

    @cached_property
    def value(self) -> Quantity | None:
        """The claim's number that the call takes as claimed."""
        sizes = [abs(number) for number in self.numbers(Role.CLAIMED, Role.CLAIMED_CHANGE)]
        values = reversed(self.assertion.values)
        return next((value for value in values if abs(Fraction(value.printed)) in sizes), None)

    @property
    def refutes(self) -> bool:
        """Whether the tool calls the claim unsupported."""
        return self.result["label"] == "0"

    @property
    def precisions(self) -> list[str]:
        """The arguments that say to how many decimals the result is rounded."""
        return [name for name, role in self.operation.roles.items() if role is Role.PRECISION]

    def numbers(self, *roles: Role) -> list[Fraction]:
        """The call's numbers in these roles."""
        given = in_roles(self.call.arguments, self.operation.roles, *roles)
        return [_fraction(text) or Fraction(0) for _, text in given]

    def rerun(self, changes: Mapping[str, Any]) -> Mapping[str, Any]:
        """The result with some arguments changed."""
        arguments = {**self.call.arguments, **changes}
        return self.contract.execute({"name": self.call.name, "arguments": arguments})

    def unrounded(self) -> Fraction | None:
        """The result before it is rounded, in the unit of the claim's number."""
        result = self.rerun(dict.fromkeys(self.precisions, MAX_PLACES))
        actual = _fraction(result.get("actual"))
        scales = self.numbers(Role.CLAIMED_SCALE)
        return actual / scales[0] if actual is not None and scales else actual


def misstates(trial: Trial) -> str | None:
    """Why the call's precision or unit is not the claim's, if it is not."""
    value = trial.value
    if value is None:
        return None
    if any(trial.call.arguments[name] != value.places for name in trial.precisions):
        as_written = trial.rerun(dict.fromkeys(trial.precisions, value.places))
        if as_written.get("label") != trial.result["label"]:
            return f"at the claim's precision of {value.places} decimals the verdict is another"
    if not trial.refutes or value.scale != 1:
        return None
    if (
        trial.operation.unit == "percent"
        and not value.percent
        and _is_near(trial, Fraction(1, 100))
    ):
        return f"{value.printed} is not a percentage in the claim, and the result is"
    scales = {operand.figure.quantity.scale for operand in trial.finding.operands} - {1}
    is_summed = trial.operation.unit in ("operands", None) and not trial.numbers(Role.EXPANDED)
    if is_summed and any(_is_near(trial, Fraction(scale)) for scale in scales):
        return f"{value.printed} is written in full, and the operands are in a larger unit"
    return None


def misleads(trial: Trial) -> str | None:
    """Why people could rightly read the claim the other way than the tool does, if they could."""
    value, actual = trial.value, trial.unrounded()
    if value is None or actual is None:
        return None
    [claimed, *_] = trial.numbers(Role.CLAIMED, Role.CLAIMED_CHANGE)
    miss, last_place = abs(actual - claimed), Fraction(1, 10**value.places)
    shown = f"{float(actual):.6g}"
    if trial.precisions and miss == last_place / 2:
        rounds_up_to_it = abs(claimed) > abs(actual)
        if rounds_up_to_it == trial.refutes:
            return f"the result is exactly {shown}, which half-up and half-even round apart"
    if abs(abs(actual) - abs(claimed)) <= last_place / 2 and (why := _sign_is_open(trial)):
        return why
    if not trial.refutes:
        return _lacks_its_scale(trial, value)
    if trial.assertion.is_hedged(value) and miss <= _leeway(value):
        return f"the claim says about {value.printed}, which {shown} may be"
    if not trial.precisions and miss <= last_place / 2:
        return f"{value.printed} is the result rounded, and the tool compares exactly"
    if _may_be_points(trial, claimed, last_place):
        return f"{value.printed} is the difference of two percentages, so it may be in points"
    if value.percent and _may_be_relative(trial, claimed, last_place):
        return f"{value.printed} is the relative change of a percentage, so it may not be in points"
    printed = [operand.figure.quantity for operand in trial.finding.operands]
    has_points = printed and all(quantity.places == 3 for quantity in printed)
    if has_points and trial.operation.unit == "operands" and _is_near(trial, Fraction(1000)):
        return f"the point in {printed[0].printed} may part the thousands"
    return None


def _sign_is_open(trial: Trial) -> str | None:
    """Why a claim that has the result's size may be right or wrong, whichever sign it has."""
    said = {word.text for word in trial.assertion.words}
    is_change = bool(trial.numbers(Role.CLAIMED_CHANGE))
    figures = [operand.figure for operand in trial.finding.operands]
    is_in_words = is_change and bool(said & (RISES | FALLS))
    are_negative = bool(figures) and all(number < 0 for number in trial.numbers(Role.OPERAND))
    if are_negative and (trial.refutes or is_in_words) and not trial.numbers(Role.EXPANDED):
        return "the figures are negative, and the claim may speak of their size"
    # By convention "the change" has a sign, and "changed by" or "the gap" has none.
    is_unsigned = trial.value and trial.value.number > 0 and not said & {"change", "percentage"}
    if trial.refutes and is_change and is_unsigned and not is_in_words:
        return "the claim gives the size of the change, and no direction"
    return None


def _lacks_its_scale(trial: Trial, value: Quantity) -> str | None:
    """Of a table in millions, "$150" may be a slip or a shorthand."""
    if value.scale != 1 or _NAMES_A_SCALE.search(trial.claim) or trial.numbers(Role.EXPANDED):
        return None
    headed = [operand.figure for operand in trial.finding.operands if operand.figure.headed]
    is_in_label = any(read_units(figure.item.text).scale for figure in headed)
    is_missed = value.currency or (is_in_label and not trial.assertion.answer)
    if headed and is_missed and trial.operation.unit == "operands":
        return f"{value.printed} has no scale in the claim, and the figures have one"
    return None


def rests_on_order(trial: Trial) -> str | None:
    """Roles do not say which operand of a user's tool is which, so a swap must not matter."""
    arguments, roles = trial.call.arguments, trial.operation.roles
    swappable = {Role.OPERAND, Role.TEXT, Role.OPTION, Role.FROM_CLAIM}
    if Role.FROM_CLAIM in roles.values():
        swappable.add(Role.CLAIMED)
    names = [name for name, role in roles.items() if role in swappable]
    if not trial.refutes:
        return None
    kinds = {name: argument.kind for name, argument in trial.operation.declared.items()}
    for first, second in combinations(names, 2):
        if first in kinds and kinds[first] != kinds[second]:
            continue
        swapped = trial.rerun({first: arguments[second], second: arguments[first]})
        if swapped.get("label") == "1":
            return f"the claim holds with {first} and {second} the other way round"
    return None


def _fraction(value: object) -> Fraction | None:
    number = exact(value)
    return None if number is None else Fraction(number)


def _is_near(trial: Trial, factor: Fraction) -> bool:
    """Whether the claim's number is of the size of the result times this factor."""
    actual = trial.unrounded()
    if not actual or trial.value is None:
        return False
    return 0.2 < abs(Fraction(trial.value.printed) / actual) / factor < 5


def _leeway(value: Quantity) -> Fraction:
    """How far off a hedged number may be: "about 30" is 25 to 35, and "about 4.3" 4.2 to 4.4."""
    _, digits, exponent = Decimal(value.printed).normalize().as_tuple()
    step = Fraction(10) ** int(exponent)
    # "About 25" and "about 150" are rounded to fives.
    if len(digits) == 2 and digits[-1] == 5 and not value.places:
        step *= 5
    rounding = min(step / 2, abs(Fraction(value.printed)) / 4)
    return max(rounding, Fraction(1, 10**value.places))


def _may_be_relative(trial: Trial, claimed: Fraction, last_place: Fraction) -> bool:
    """And they say of the same rate that it rose 25%."""
    operands = trial.numbers(Role.OPERAND)
    if trial.operation.unit != "operands" or len(operands) != 2 or not operands[0]:
        return False
    base, value = operands
    return abs(claimed - 100 * (value - base) / base) <= last_place / 2


def _may_be_points(trial: Trial, claimed: Fraction, last_place: Fraction) -> bool:
    """People say of a rate that went from 20% to 25% that it rose 5%."""
    operands = trial.numbers(Role.OPERAND)
    if trial.operation.unit == "operands" or len(operands) != 2:
        return False
    figures = [operand.figure for operand in trial.finding.operands]
    in_percent = all(figure.quantity.percent or figure.under_percent for figure in figures)
    return in_percent and abs(abs(claimed) - abs(operands[0] - operands[1])) <= last_place / 2
