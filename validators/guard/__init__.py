"""The guard: a call decides only if it is about this grounding and this claim. It knows tools by their roles alone."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import suppress
from decimal import Decimal, InvalidOperation
from fractions import Fraction
from functools import cached_property
from typing import Any

from ...source.deterministic_tools import MAX_DIGITS
from ...source.roles import Role
from ...source.text import stated
from ...source.text.numbers import Number, read_numbers
from ...source.text.qualifiers import qualifier_before
from ...source.trajectory import Call
from ..contract import Contract, Operation

_NIL_CELL = re.compile(
    r"(?:[|\t:]|  ) ?[$€£¥]? {0,3}(?:[-–—−]{1,2}|nil) ?%? ?(?=[|\t\r\n;,]|  |$)", re.IGNORECASE
)
_WORD = re.compile(r"\w+")
_SPACES = str.maketrans("\u00a0\u202f\u2009", "   ")
_LONGEST_READING = 6
MAX_CLAIM_CHARACTERS = 5_000


class _Refusal(Exception):
    pass


def guard(
    call: Call,
    result: Mapping[str, Any],
    grounding: str,
    claim: str,
    contract: Contract,
    *,
    stored: bool = False,
) -> str | None:
    """Why the call may not decide the claim, or None if it may. `result` is what the registry returned for it.

    Stored rows must verify for good, so a new rule applies only where `stored` is false.
    """
    operation = contract.operation_of(call)
    if (
        operation is None
        or result.get("status") != "ok"
        or call.arguments.keys() != operation.roles.keys()
    ):
        return "the call is not a successful one to a tool of this toolset"
    if len(claim) > MAX_CLAIM_CHARACTERS:
        return f"the claim is longer than {MAX_CLAIM_CHARACTERS:,} characters, which is more than one call decides"
    try:
        _Guard(call, result, grounding, claim, contract, operation, stored).check()
    except _Refusal as refusal:
        return str(refusal)
    return None


class _Guard:
    def __init__(
        self,
        call: Call,
        result: Mapping[str, Any],
        grounding: str,
        claim: str,
        contract: Contract,
        operation: Operation,
        stored: bool,
    ) -> None:
        self.stored = stored
        self.call, self.result, self.contract, self.operation = call, result, contract, operation
        # Text from web pages has no-break spaces just where numbers meet their units.
        grounding, claim = grounding.translate(_SPACES), claim.translate(_SPACES)
        self.grounding, self.claim = grounding, claim
        numbers = _quantities(grounding)
        self.units, self.percent_unit = stated.stated_units(grounding, numbers)
        self.printed: dict[Fraction, list[Number]] = {}
        for number in numbers:
            value = Fraction(number.printed)
            self.printed.setdefault(value, []).append(number)
            # Outside a table, parentheses may hold an aside.
            if number.bracketed and value and not stated.in_table(grounding, number):
                self.printed.setdefault(-value, []).append(number)

    def check(self) -> None:
        self._check_operands()
        self._check_rates()
        self._check_texts()
        if self.operation.cue and not self.operation.cue(self.claim):
            raise _Refusal(f"the claim is not worded as one about {self.operation.family}")
        for name, index in self._arguments(Role.CLAIMED_INDEX):
            self._check_index(name, index)
        for name, value in self._arguments(Role.CLAIMED, Role.CLAIMED_CHANGE):
            self._check_claimed(name, value)
        if not self.stored:
            self._check_points()

    def _check_points(self) -> None:
        """People say of a rate that went from 20% to 25% that it rose 5%, and a relative change cannot refute that."""
        values = [_exact(value) or 0 for _, value in self._arguments(Role.OPERAND)]
        if (
            self.result["label"] == "1"
            or len(values) != 2
            or not all(map(self._are_percentages, self._operands))
        ):
            return
        for name, text in self._arguments(Role.CLAIMED_CHANGE):
            if (
                _exact(text) in (values[0] - values[1], values[1] - values[0])
                and not self._keeps_unit
            ):
                raise _Refusal(
                    f"{name} {text} is the difference between two percentages, so it may be in points"
                )

    def _arguments(self, *roles: Role) -> Iterator[tuple[str, Any]]:
        """Each argument in these roles with its value, or with each item of its list."""
        for name, role in self.operation.roles.items():
            if role in roles:
                value = self.call.arguments[name]
                yield from (
                    (name, item) for item in (value if isinstance(value, list) else [value])
                )

    def _rerun(self, changes: Mapping[str, Any]) -> Mapping[str, Any]:
        return self.contract.execute(
            {"name": self.call.name, "arguments": {**self.call.arguments, **changes}}
        )

    @cached_property
    def _operands(self) -> list[list[Number]]:
        """For each operand that counts and is not zero, the places where it may stand."""
        values = [_exact(value) for _, value in self._arguments(Role.OPERAND)]
        mask = [included for _, included in self._arguments(Role.MASK)]
        counted = mask if len(mask) == len(values) else [True] * len(values)
        distinct = {
            value for value, included in zip(values, counted, strict=True) if included and value
        }
        return [self.printed[value] for value in distinct]

    def _scales_of(self, number: Number) -> set[int]:
        if number.scale != 1 or number.percent:
            return {number.scale}
        return (
            self.units
            if self.units and stated.in_table(self.grounding, number)
            else {1, *self.units}
        )

    @cached_property
    def _shared_scales(self) -> set[int]:
        """The scales in which all the operands may be printed."""
        scales = [
            {scale for number in places for scale in self._scales_of(number)}
            for places in self._operands
        ]
        return set.intersection(*scales) if scales else {1, *self.units}

    def _check_operands(self) -> None:
        used: Counter[Fraction | None] = Counter()
        nil_cells = len(_NIL_CELL.findall(self.grounding))
        for name, text in self._arguments(Role.OPERAND):
            value = _exact(text)
            places = (
                0
                if value is None
                else len(self.printed.get(value, ())) + (nil_cells if value == 0 else 0)
            )
            used[value] += 1
            if not places:
                raise _Refusal(f"{name} {text} is not in the grounding")
            if used[value] > places:
                raise _Refusal(f"{name} {text} is used more often than the grounding prints it")
        if not self._shared_scales:
            raise _Refusal("the operands are printed in different scales")
        for name, text in self._arguments(Role.EXPANDED):
            value = _exact(text)
            if not any(
                printed * scale == value
                for printed, places in self.printed.items()
                for number in places
                for scale in self._scales_of(number)
            ):
                raise _Refusal(
                    f"{name} {text} is not a number of the grounding with its unit multiplied in"
                )

    def _check_rates(self) -> None:
        rates = list(self._arguments(Role.RATES))
        for name, text in rates:
            if text != "" and _exact(text) != 1 and _exact(text) not in self.printed:
                raise _Refusal(f"{name} {text} is not in the grounding")
        if rates and all(_exact(text) == 1 for _, text in rates):
            raise _Refusal(f"{rates[0][0]} holds no rate of the grounding")

    def _check_texts(self) -> None:
        for role, field, text in (
            (Role.TEXT, "grounding", self.grounding),
            (Role.CLAIMED_TEXT, "claim", self.claim),
        ):
            for name, value in self._arguments(role):
                literal = value != "" and re.search(
                    rf"(?<!\w){re.escape(str(value))}(?!\w)", text, re.IGNORECASE
                )
                if not literal and value not in self._readings(text):
                    raise _Refusal(f"{name} {value!a} is not in the {field}")
                if field == "claim" and stated.only_bounds_date(text, value):
                    raise _Refusal(
                        f"{name} {value} is a bound or is denied, which an equality cannot decide"
                    )

    def _readings(self, text: str) -> Iterator[str]:
        """What the toolset reads in each short run of words, since a call does not say where its arguments stand."""
        if self.contract.read_text:
            words = list(_WORD.finditer(text))
            for index, first in enumerate(words):
                for last in words[index : index + _LONGEST_READING]:
                    with suppress(ValueError):
                        yield from self.contract.read_text(text[first.start() : last.end()])

    def _check_index(self, name: str, index: int) -> None:
        """Where each item has a line to itself, the claim must not name another's line and pass over this one's."""
        items = [
            self.printed.get(_exact(value) or Fraction(0), [])
            for _, value in self._arguments(Role.OPERAND)
        ]
        if not 0 <= index < len(items) or any(len(places) != 1 for places in items):
            return
        starts = [self.grounding.rfind("\n", 0, places[0].start) + 1 for places in items]
        if len(set(starts)) < len(starts):
            return
        lines = [
            set(_WORD.findall(self.grounding[start : places[0].start].lower()))
            for start, places in zip(starts, items, strict=True)
        ]
        own = [line.difference(*lines[:at], *lines[at + 1 :]) for at, line in enumerate(lines)]
        words = set(_WORD.findall(self.claim.lower()))
        if (
            own[index]
            and not own[index] & words
            and any(len(line & words) >= min(len(line), 2) for line in own if line)
        ):
            raise _Refusal(f"{name} {index} is not the item that the claim names")

    def _check_claimed(self, name: str, text: Any) -> None:
        numbers, value = _quantities(self.claim), _exact(text)
        same_size = [
            number
            for number in numbers
            if value is not None and abs(Fraction(number.printed)) == abs(value)
        ]
        if not same_size:
            raise _Refusal(f"{name} {text} is not in the claim")
        # In a question with its answer, the question's numbers only say what is asked.
        answer = self.claim.rfind("?") + 1
        asserted = [number for number in numbers if number.start >= answer] or numbers
        asserted = [
            number for number in asserted if not stated.is_label(self.claim, number)
        ] or asserted
        faults = [self._fault(name, number) for number in set(same_size).intersection(asserted)]
        if None not in faults:
            raise _Refusal(
                f"{name} {text} {min(filter(None, faults), default='is not the value that the claim states')}"
            )

    def _fault(self, name: str, number: Number) -> str | None:
        """Why this number of the claim is not what the argument says it is."""
        change = self.operation.roles[name] is Role.CLAIMED_CHANGE
        value = Fraction(stated.signed(self.claim, number, change))
        readings = [value]
        if change and stated.is_rarer_fall(self.claim, number):
            # A stored row may have been labelled by a release that knew the verb, or by one that did not.
            readings = [-abs(value), value] if self.stored else [-abs(value)]
        if _exact(self.call.arguments[name]) not in readings:
            return "has another sign in the claim"
        idiom = None if self.stored else stated.not_flat_by_idiom(self.claim, number)
        if how := stated.not_flat(self.claim, number) or idiom:
            return f"{how} in the claim, which an equality cannot decide"
        if number.percent and not change and value > 0 and stated.is_shortfall(self.claim, number):
            return "is a shortfall in the claim"
        return self._unit_fault(number) or self._precision_fault(number)

    @cached_property
    def _keeps_unit(self) -> bool:
        """Whether the result is in the operands' unit, as a sum is and a ratio is not: it grows when they all do."""
        changes: dict[str, Any] = {}
        for name, role in self.operation.roles.items():
            if role is Role.OPERAND:
                value = self.call.arguments[name]
                changes[name] = (
                    [_tenfold(item) for item in value]
                    if isinstance(value, list)
                    else _tenfold(value)
                )
        actual, grown = _exact(self.result["actual"]), _exact(self._rerun(changes).get("actual"))
        if actual == 0:
            return bool(changes) and "percent" not in self.operation.family
        return actual is not None and grown is not None and 5 < grown / actual < 20

    def _unit_fault(self, number: Number) -> str | None:
        roles = self.operation.roles.values()
        for name, multiplier in self._arguments(Role.CLAIMED_SCALE):
            if _exact(multiplier) != number.scale:
                return f"has the scale {number.scale} in the claim, but {name} is {multiplier}"
        if Role.OPERAND not in roles:
            if number.percent and (Role.MASK in roles or Role.EXPANDED in roles):
                return "is a percentage in the claim, and the result is not"
            return (
                "has a scale word in the claim"
                if number.scale != 1 and Role.CLAIMED_SCALE not in roles
                else None
            )
        if self._keeps_unit:
            if (
                number.percent
                and not self.percent_unit
                and not all(map(self._are_percentages, self._operands))
            ):
                return "is a percentage in the claim, and the operands are not"
            if (
                number.scale != 1
                and number.scale not in self._shared_scales
                and Role.CLAIMED_SCALE not in roles
            ):
                return "has a scale word in the claim that the operands do not have"
            if number.scale == 1 and any(
                self._is_near(number, scale) for scale in self._shared_scales - {1}
            ):
                return "is written in full in the claim, and the operands are in a larger unit"
        elif "percent" in self.operation.family and not number.percent:
            bare = number.scale == 1 and not re.search(
                "[$€£¥₹₩]", self.claim[number.start : number.end]
            )
            asked = re.search(r"percent|per cent|%", self.claim, re.IGNORECASE)
            if (
                not (bare and asked)
                or stated.is_points_or_times(self.claim, number)
                or self._is_near(number, 0.01)
            ):
                return "is not a percentage in the claim, and the result is"
        return None

    def _are_percentages(self, places: list[Number]) -> bool:
        return any(
            number.percent or stated.under_percent(self.grounding, number) for number in places
        )

    def _is_near(self, number: Number, factor: float) -> bool:
        """Whether the claim's number is of the size of the result times this factor."""
        actual = _exact(self.result["actual"])
        return bool(actual) and 0.2 < abs(Fraction(number.printed) / actual) / factor < 5

    def _precision_fault(self, number: Number) -> str | None:
        precisions = dict(self._arguments(Role.PRECISION))
        if any(places != number.places for places in precisions.values()):
            as_written = self._rerun(dict.fromkeys(precisions, number.places))
            if as_written.get("label") != self.result["label"]:
                return f"is written with {number.places} decimals, and the verdict at that precision is another"
        actual, claimed = _exact(self.result["actual"]), _exact(self.result["claimed"])
        if precisions or self.result["label"] == "1" or actual is None or not claimed:
            return None
        # An exact comparison would call "4.9 million" false of 4,940,000, and "about 300" false of 298.
        digits = Decimal(number.printed)
        hedged = qualifier_before(self.claim, number.start) == "about"
        last_place = digits.normalize().as_tuple().exponent if hedged else -number.places
        step = abs(claimed / Fraction(digits)) * Fraction(10) ** int(last_place)
        return (
            "is the result rounded, and the tool compares exactly"
            if abs(actual - claimed) <= step / 2
            else None
        )


def _quantities(text: str) -> list[Number]:
    return [number for number in read_numbers(text) if len(number.printed) <= MAX_DIGITS + 2]


def _exact(value: object) -> Fraction | None:
    plain = isinstance(value, str | int) and re.fullmatch(
        r"-?[0-9]{1,200}(?:\.[0-9]{1,200})?", str(value)
    )
    return Fraction(plain[0]) if plain else None


def _tenfold(value: object) -> object:
    try:
        return value * 10 if isinstance(value, int) else format(Decimal(f"{value}e1"), "f")
    except InvalidOperation:
        return value
