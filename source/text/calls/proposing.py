"""The call that a claim means, by the reader alone."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import product
from typing import Any, NamedTuple

from ..claims import MAX_CLAIM_CHARACTERS, Assertion, Statement, read_claim
from ..documents import Document
from . import values
from .changes import are_outgoings
from .findings import Choice, Contradicted, Unread
from .kinds import KINDS, Kind
from .meaning import check_value, finest, read_meaning

_MOST_VALUES = 4
_SECOND_CHOICES = ("scaled_number", "relative_percent")
_FIRST_CHOICES = tuple(family for family in KINDS if family not in _SECOND_CHOICES)


class Proposal(NamedTuple):
    """A family, and a value for each argument that a call of it may have."""

    family: str
    arguments: dict[str, Any]
    statement: Statement
    choice: Choice

    @property
    def is_a_look_up(self) -> bool:
        """Whether the claim only restates a figure, in the scale in which that is printed."""
        value = self.statement.value
        if self.family != "scaled_number" or value is None:
            return False
        printed = self.choice.figures[0].quantity
        # A bare number of the size of the cell is in the table's unit.
        is_in_full = abs(value.number) > 50 * abs(printed.number)
        return value.scale == printed.scale or (value.scale == 1 and not is_in_full)


def propose(document: Document, claim: str) -> Proposal | None:
    """The one reading that accounts for the whole claim, if there is just one."""
    proposals = proposals_for(document, claim)
    return proposals[0] if len(proposals) == 1 else None


def proposals_for(document: Document, claim: str) -> list[Proposal]:
    """Each reading that accounts for the whole claim."""
    if len(claim) > MAX_CLAIM_CHARACTERS:
        return []
    statements = list(_statements(read_claim(claim)))
    # "The total of the fees was 90" is a sum and a look-up, and "5% more than in 2020" is a change
    # and a comparison. Either gives the same verdict.
    proposals = _proposals(statements, document, _FIRST_CHOICES)
    return proposals or _proposals(statements, document, _SECOND_CHOICES)


def _proposals(
    statements: list[Statement], document: Document, families: tuple[str, ...]
) -> list[Proposal]:
    proposals: list[Proposal] = []
    for statement, family in product(statements, families):
        kind = KINDS[family]
        has_a_value = kind.result not in ("item", "none")
        is_worded = not kind.needs or not kind.needs.isdisjoint(statement.said)
        if is_worded and has_a_value == (statement.value is not None):
            with suppress(Unread, Contradicted):
                proposals.append(_proposal(statement, document, family, kind))
    return proposals


def _statements(claim: Assertion) -> Iterator[Statement]:
    for value in claim.values[-_MOST_VALUES:]:
        yield Statement(claim, value)
    if not any(value.places or value.percent for value in claim.values):
        yield Statement(claim, None)


def _proposal(statement: Statement, document: Document, family: str, kind: Kind) -> Proposal:
    values.check_form(statement, document, kind)
    choice = finest(statement, document, kind, read_meaning(statement, document, kind))
    check_value(statement, document, kind, choice)
    arguments: dict[str, Any] = {"operation": family, **operands_of(kind, choice)}
    if value := statement.value:
        is_change = family in ("percent_change", "difference")
        claimed = (
            values.signed_change(statement, choice.figures)
            if is_change
            else values.plain_value(statement)
        )
        arguments["claimed"] = arguments["coefficient"] = format(claimed, "f")
        arguments["decimal_places"] = value.places
        arguments["multiplier"] = str(value.scale)
    return Proposal(family, arguments, statement, choice)


def operands_of(kind: Kind, choice: Choice) -> dict[str, Any]:
    """A value for each argument that a call of the kind may take from the grounding."""
    printed = [figure.quantity.printed for figure in choice.figures]
    if kind.result == "scaled":
        return {"value": format(choice.figures[0].quantity.value.normalize(), "f")}
    if kind is KINDS["percent_change"] and are_outgoings(choice.figures):
        printed = [text.removeprefix("-") for text in printed]
    if len(kind.operands) == 2:
        return dict(zip(kind.operands, printed, strict=True))
    return {
        "values": printed,
        "amounts": printed,
        "include": list(choice.mask or [True] * len(printed)),
        "multipliers": list(choice.rates),
        "claimed_index": choice.singled_out,
    }
