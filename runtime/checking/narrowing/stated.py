"""The arguments that a claim's own number fixes: its value and sign, its decimals and its scale."""

from contextlib import suppress
from decimal import Decimal
from typing import Any

from ....source.roles import Role
from ....source.text.calls import values
from ....source.text.calls.findings import Unread
from ....source.text.calls.kinds import Kind
from ....source.text.claims import Assertion, Statement
from ....source.text.documents import Document
from ....validators.contract import Operation

#: The roles that `stated_arguments` fills.
STATED = (Role.CLAIMED, Role.CLAIMED_CHANGE, Role.CLAIMED_SCALE, Role.PRECISION)
_MOST_VALUES = 8


def statements_for(operation: Operation, claim: Assertion) -> list[Statement]:
    """The claim as asserting each of its numbers, or as asserting none if the tool takes none."""
    if {Role.CLAIMED, Role.CLAIMED_CHANGE}.isdisjoint(operation.roles.values()):
        return [Statement(claim, None)]
    return [Statement(claim, value) for value in claim.values[-_MOST_VALUES:]]


def stated_arguments(
    operation: Operation, kind: Kind | None, statement: Statement, document: Document
) -> list[dict[str, Any]]:
    """One set of them, or one for each sign where the reader cannot tell which is meant.

    Raises Contradicted if the operation wants a change, and the number is none.
    """
    value = statement.value
    if value is None:
        return [{}]
    if Role.CLAIMED_CHANGE in operation.roles.values():
        numbers = _changes(kind, statement, document)
    else:
        numbers = [values.plain_value(statement)]

    stated: list[dict[str, Any]] = []
    for number in numbers:
        by_role = {Role.PRECISION: value.places, Role.CLAIMED_SCALE: str(value.scale)}
        named = [(name, role) for name, role in operation.roles.items() if role in STATED]
        stated.append({name: by_role.get(role, format(number, "f")) for name, role in named})
    return stated


def _changes(kind: Kind | None, statement: Statement, document: Document) -> list[Decimal]:
    read_change = values.signed_change if kind else values.signed_result
    if values.has_plain_direction(statement, document.figures):
        with suppress(Unread):
            return [read_change(statement, ())]
    number = values.plain_value(statement)
    return [number, -number] if number else [number]
