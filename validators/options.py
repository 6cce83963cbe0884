"""A row's choices, Booleans and arguments from the claim, re-read from its evidence."""

from collections.abc import Mapping
from typing import Any

from ..source.arguments import Argument
from ..source.choices import said_of
from ..source.roles import Role
from ..source.text.dates import read_date
from .reading import Fault, Reading

Declared = Mapping[str, Argument]


def check_options(arguments: Mapping[str, Any], declared: Declared, reading: Reading) -> None:
    """Raise Fault unless each such argument, and each that is left out, is as the text has it."""
    for name, argument in declared.items():
        given = arguments.get(name)
        if argument.role(name) in (Role.OPTION, Role.FROM_CLAIM):
            read = read_option(name, declared, reading)
            if given != read:
                raise Fault(f"{name} is {given!r}, but the {argument.where} gives {read!r}")
        elif argument.optional and given is None and has_evidence(name, reading):
            raise Fault(f"{name} is left out, but the grounding gives it")


def has_evidence(name: str, reading: Reading) -> bool:
    """Whether the row says where an argument, or the first item of its list, stands."""
    return name in reading.spans or f"{name}[0]" in reading.spans


def read_option(name: str, declared: Declared, reading: Reading) -> Any:
    """The argument as a call must write it; None if it must be left out."""
    argument = declared[name]
    if argument.is_option:
        return _read_choice(name, declared, reading)
    if argument.optional and name not in reading.spans:
        return None
    if argument.kind == "number":
        return reading.printed(name, "claim").plain
    shown = reading.text(name, "claim")
    day = read_date(shown) if argument.kind == "date" else None
    return day.isoformat() if day else shown


def _read_choice(name: str, declared: Declared, reading: Reading) -> Any:
    argument = declared[name]
    text = reading.claim if argument.where == "claim" else reading.grounding
    said = said_of(name, declared, text, _figures(argument.where, declared, reading))
    if name in reading.spans:
        _, span = reading.locate(name, argument.where)
        for saying in said.sayings:
            if (saying.start, saying.end) == (span.start, span.end):
                return saying.value
        shown = text[span.start : span.end]
        raise Fault(f"the evidence for {name} is not what the text says of it there: {shown!r}")

    if argument.unsaid is None and not argument.optional:
        raise Fault(f"{name} has no evidence")
    # Far from the operands, a grounding may say it of something else.
    if said.sayings and (argument.where == "claim" or said.nearness != "text"):
        return said.sayings[0].value
    return argument.unsaid


def _figures(where: str, declared: Declared, reading: Reading) -> list[tuple[int, int]]:
    """Where the claimed value stands in the claim, or the operands in the grounding."""
    copied = {name for name, argument in declared.items() if not argument.is_option}
    wanted = {"claimed"} if where == "claim" else copied
    return [
        (span.start, span.end)
        for name, span in reading.spans.items()
        if span.field == where and name.partition("[")[0] in wanted
    ]
