"""Each argument of a tool call, held to the text by its role."""

from typing import Any

from ..source.roles import Role
from .contract import Contract, Operation
from .oracle import exact
from .reading import Fault, Reading


def check_arguments(
    arguments: dict[str, Any], operation: Operation, reading: Reading, contract: Contract
) -> None:
    claimed, scales = "", set[int]()
    for name, role in operation.roles.items():
        value = arguments[name]
        if role is Role.OPERAND:
            for item, given in _items(name, value):
                printed = reading.printed(item)
                _agree(item, given, printed.plain, reading)
                scales.add(printed.scale)
        elif role is Role.CLAIMED or role is Role.CLAIMED_CHANGE:
            claimed = (
                reading.change()
                if role is Role.CLAIMED_CHANGE
                else reading.printed("claimed", "claim").plain
            )
            _agree(name, value, claimed, reading, "claimed")
            _check_flat(reading, operation)
        elif role is Role.PRECISION and value != len(claimed.partition(".")[2]):
            raise Fault(f"{name} is {value}, but the claim writes {claimed}")
        elif role is Role.MASK:
            _check_mask(name, value, reading, counted=Role.OPERAND not in operation.roles.values())
        elif role is Role.RATES and value != (rates := reading.rates(len(value), name)):
            raise Fault(f"{name} is {value}, but the grounding gives {rates}")
        elif role is Role.CLAIMED_INDEX:
            _check_index(name, value, reading)
        elif role is Role.EXPANDED and exact(value) != reading.value(name) * reading.scale(name):
            raise Fault(
                f"{name} is {value}, but its evidence reads {reading.text(name)} x {reading.scale(name)}"
            )
        elif role is Role.CLAIMED_SCALE:
            _check_scale(name, value, reading, operation)
        elif role is Role.TEXT or role is Role.CLAIMED_TEXT:
            for item, given in _items(name, value):
                shown = reading.text(item, "grounding" if role is Role.TEXT else "claim")
                if given != shown and not (
                    contract.read_text and given in contract.read_text(shown)
                ):
                    raise Fault(f"{item} is {given!r}, but its evidence reads {shown!r}")
    if len(scales - {1}) > 1:
        raise Fault("the operands are printed in different scales, which takes more than one call")
    if operation.cue and not operation.cue(reading.claim):
        raise Fault(f"the claim is not worded as one about {operation.family}")


def _items(name: str, value: Any) -> list[tuple[str, Any]]:
    return (
        [(f"{name}[{at}]", item) for at, item in enumerate(value)]
        if isinstance(value, list)
        else [(name, value)]
    )


def _agree(name: str, given: Any, read: str, reading: Reading, evidence: str = "") -> None:
    if str(given) != read:
        span = reading.spans[evidence or name]
        shown = getattr(reading, span.field)[span.start : span.end]
        sign = f", which is {read}" if read[0] == "-" else ""
        raise Fault(f"{name} is {given}, but its evidence reads {shown}{sign}")


def _check_flat(reading: Reading, operation: Operation) -> None:
    qualifier = reading.qualifier("claimed")
    if qualifier and (qualifier != "about" or Role.PRECISION not in operation.roles.values()):
        raise Fault("the claim states a bound or a hedge, which this call cannot decide")


def _check_mask(name: str, mask: list[bool], reading: Reading, *, counted: bool) -> None:
    expected = reading.mask(len(mask), name)
    if counted and len(reading.items(name)) != len(mask):
        raise Fault(
            f"{name} has {len(mask)} items, but its evidence has {len(reading.items(name))}"
        )
    if mask != expected:
        at = next(at for at, included in enumerate(mask) if included != expected[at])
        raise Fault(
            f"{name}[{at}] is {str(mask[at]).lower()}, but the claim {'in' if expected[at] else 'ex'}cludes it"
        )


def _check_index(name: str, index: int, reading: Reading) -> None:
    named = reading.text(name, "claim").casefold()
    positions = [
        at
        for at, item in enumerate(reading.items("names"))
        if reading.text(item).casefold() == named
    ]
    if positions != [index]:
        raise Fault(f"{name} is {index}, but the claim names the item at {positions}")


def _check_scale(name: str, multiplier: str, reading: Reading, operation: Operation) -> None:
    scale = reading.printed("claimed", "claim").scale
    if multiplier != str(scale):
        raise Fault(f"{name} is {multiplier}, but the claim's scale is {scale}")
    if any(
        role is Role.EXPANDED and reading.scale(other) == scale
        for other, role in operation.roles.items()
    ):
        raise Fault("the claim keeps the grounding's scale, so it is a look-up")
