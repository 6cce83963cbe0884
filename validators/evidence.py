"""Each argument of a tool call, held to the text by its role."""

from typing import Any

from ..source.roles import Role
from .contract import Contract, Operation
from .options import check_options
from .oracle import exact
from .reading import Fault, Reading


def check_arguments(
    arguments: dict[str, Any], operation: Operation, reading: Reading, contract: Contract
) -> None:
    """Raise Fault unless every argument is what the row's evidence reads."""
    # The claimed value comes before its precision in every call.
    claimed = ""
    scales: set[int] = set()
    for name, role in operation.roles.items():
        value = arguments[name]
        match role:
            case Role.OPERAND:
                scales |= _check_operands(name, value, reading)
            case Role.CLAIMED | Role.CLAIMED_CHANGE:
                claimed = _check_claimed(name, value, reading, operation)
            case Role.PRECISION:
                _check_precision(name, value, claimed)
            case Role.MASK:
                _check_mask(name, value, reading, operation)
            case Role.RATES:
                _check_rates(name, value, reading)
            case Role.CLAIMED_INDEX:
                _check_index(name, value, reading)
            case Role.EXPANDED:
                _check_expanded(name, value, reading)
            case Role.CLAIMED_SCALE:
                _check_scale(name, value, reading, operation)
            case Role.TEXT:
                _check_texts(name, value, reading, contract, field="grounding")
            case Role.CLAIMED_TEXT:
                _check_texts(name, value, reading, contract, field="claim")
            case _:
                pass
    check_options(arguments, operation.declared, reading)
    if len(scales - {1}) > 1:
        raise Fault("the operands are printed in different scales, which takes more than one call")
    if operation.cue and not operation.cue(reading.claim):
        raise Fault(f"the claim is not worded as one about {operation.family}")


def _items(name: str, value: Any) -> list[tuple[str, Any]]:
    """An argument's value, or each item of its list, under the name of its evidence."""
    if isinstance(value, list):
        return [(f"{name}[{at}]", item) for at, item in enumerate(value)]
    return [(name, value)]


def _check_operands(name: str, value: Any, reading: Reading) -> set[int]:
    """Returns the scales in which they are printed."""
    scales: set[int] = set()
    for item, given in _items(name, value):
        printed = reading.printed(item)
        if str(given) != printed.plain:
            raise _misread(item, given, reading, evidence=item, read=printed.plain)
        scales.add(printed.scale)
    return scales


def _check_claimed(name: str, value: Any, reading: Reading, operation: Operation) -> str:
    """Returns the claim's number."""
    if operation.roles[name] is Role.CLAIMED_CHANGE:
        claimed = reading.change()
    else:
        claimed = reading.printed("claimed", "claim").plain
    if str(value) != claimed:
        raise _misread(name, value, reading, evidence="claimed", read=claimed)

    qualifier = reading.qualifier("claimed")
    is_rounding = qualifier == "about" and Role.PRECISION in operation.roles.values()
    if qualifier and not is_rounding:
        raise Fault("the claim states a bound or a hedge, which this call cannot decide")
    return claimed


def _misread(name: str, given: Any, reading: Reading, *, evidence: str, read: str) -> Fault:
    span = reading.spans[evidence]
    shown = getattr(reading, span.field)[span.start : span.end]
    sign = f", which is {read}" if read.startswith("-") else ""
    return Fault(f"{name} is {given}, but its evidence reads {shown}{sign}")


def _check_precision(name: str, places: int, claimed: str) -> None:
    _, _, decimals = claimed.partition(".")
    if places != len(decimals):
        raise Fault(f"{name} is {places}, but the claim writes {claimed}")


def _check_mask(name: str, mask: list[bool], reading: Reading, operation: Operation) -> None:
    expected = reading.mask(len(mask), name)
    # A count has no operands, so only the mask's own evidence shows how many rows there are.
    if Role.OPERAND not in operation.roles.values():
        cells = reading.items(name)
        if len(cells) != len(mask):
            raise Fault(f"{name} has {len(mask)} items, but its evidence has {len(cells)}")
    if mask != expected:
        at = next(at for at, included in enumerate(mask) if included != expected[at])
        verb = "includes" if expected[at] else "excludes"
        raise Fault(f"{name}[{at}] is {str(mask[at]).lower()}, but the claim {verb} it")


def _check_rates(name: str, given: list[str], reading: Reading) -> None:
    rates = reading.rates(len(given), name)
    if given != rates:
        raise Fault(f"{name} is {given}, but the grounding gives {rates}")


def _check_index(name: str, index: int, reading: Reading) -> None:
    named = reading.text(name, "claim").casefold()
    names = [reading.text(item).casefold() for item in reading.items("names")]
    positions = [at for at, other in enumerate(names) if other == named]
    if positions != [index]:
        raise Fault(f"{name} is {index}, but the claim names the item at {positions}")


def _check_expanded(name: str, value: str, reading: Reading) -> None:
    if exact(value) != reading.value(name) * reading.scale(name):
        raise Fault(
            f"{name} is {value}, but its evidence reads "
            f"{reading.text(name)} x {reading.scale(name)}"
        )


def _check_scale(name: str, multiplier: str, reading: Reading, operation: Operation) -> None:
    scale = reading.printed("claimed", "claim").scale
    if multiplier != str(scale):
        raise Fault(f"{name} is {multiplier}, but the claim's scale is {scale}")
    expanded = [other for other, role in operation.roles.items() if role is Role.EXPANDED]
    if any(reading.scale(other) == scale for other in expanded):
        raise Fault("the claim keeps the grounding's scale, so it is a look-up")


def _check_texts(
    name: str, value: Any, reading: Reading, contract: Contract, *, field: str
) -> None:
    for item, given in _items(name, value):
        shown = reading.text(item, field)
        if given == shown:
            continue
        other_readings = contract.read_text(shown) if contract.read_text else []
        if given not in other_readings:
            raise Fault(f"{item} is {given!r}, but its evidence reads {shown!r}")
