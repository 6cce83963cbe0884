"""The replies to a claim that could be right, as a JSON schema to hold a selector to.

Where the reader knows which figures a claim means, an operation has just that call. Where it does
not, `shapes.py` offers the grounding's own cells, rows and columns. A selector can always defer.
"""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from ....source.roles import Role
from ....source.text.calls import kind_of
from ....source.text.calls.findings import Contradicted, Unread
from ....source.text.calls.kinds import Kind
from ....source.text.calls.meaning import finest, read_meaning
from ....source.text.calls.proposing import operands_of, proposals_for
from ....source.text.calls.values import check_flat, check_form
from ....source.text.claims import MAX_CLAIM_CHARACTERS, Statement, read_claim
from ....source.text.documents import Document, read_document
from ....source.trajectory import DEFER, Call
from ....validators.contract import Contract, Operation
from ....validators.guard import read_stored_call
from ..baseline import reason_to_defer
from .schemas import Schema, call_schema, one_of, union
from .shapes import Offer, Shape
from .stated import stated_arguments, statements_for

_UNKNOWN_TO_THE_READER = {Role.TEXT, Role.CLAIMED_TEXT, Role.OPTION, Role.FROM_CLAIM}


def reply_schema(grounding: str, shown: str, claim: str, contract: Contract) -> Schema:
    """The schema of the replies. `shown` is what the selector sees of the grounding."""
    calls: list[Schema] = []
    reasons = contract.reasons
    if len(claim) <= MAX_CLAIM_CHARACTERS:
        narrowing = _Narrowing(read_document(grounding), read_document(shown), claim, contract)
        calls = list(narrowing.calls())
        if not calls:
            reasons = narrowing.known_reasons() or reasons
    return union([*calls, call_schema(DEFER, {"reason": one_of(reasons)})])


class _Narrowing:
    """One claim and its grounding."""

    def __init__(self, document: Document, shown: Document, claim: str, contract: Contract) -> None:
        self._document = document
        self._shown = shown
        self._claim = claim
        self._contract = contract
        #: The readings that account for every word of the claim.
        self._whole = proposals_for(document, claim)
        # A sum may be printed too, so a look-up does not rule out a calculation.
        self._calculations = [found for found in self._whole if not found.is_a_look_up]

    def calls(self) -> Iterator[Schema]:
        """A schema for each group of calls that the reader does not rule out."""
        for operation in self._contract.operations:
            kind = _kind(operation)
            if operation.cue and not operation.cue(self._claim):
                continue
            optional = [name for name, given in operation.declared.items() if given.optional]
            for statement in statements_for(operation, read_claim(self._claim)):
                if kind and self._is_ruled_out(operation, statement):
                    continue
                with suppress(Contradicted):
                    for shape in self._shapes(operation, kind, statement):
                        ordered = {name: shape[name] for name in operation.roles if name in shape}
                        yield call_schema(operation.tool, ordered, optional)

    def known_reasons(self) -> list[str]:
        """Why the claim is to be deferred, if the reader has read it whole."""
        reasons = (reason_to_defer(proposal, self._contract) for proposal in self._whole)
        return [reason for reason in reasons if reason]

    def _is_ruled_out(self, operation: Operation, statement: Statement) -> bool:
        """A claim that is read whole is of no other family, and asserts no other number."""
        if not self._calculations:
            return bool(self._whole) and operation.family == "scaled_number"
        read = [(found.family, found.statement.value) for found in self._calculations]
        return (operation.family, statement.value) not in read

    def _shapes(self, operation: Operation, kind: Kind | None, statement: Statement) -> list[Shape]:
        """Raises Contradicted if no call of the operation can check this statement."""
        meant = None
        with suppress(Unread):
            if kind:
                check_form(statement, self._document, kind)
                meaning = read_meaning(statement, self._document, kind)
                meant = finest(statement, self._document, kind, meaning)
            else:
                check_flat(statement, self._document)

        shapes: list[Shape] = []
        stated = stated_arguments(operation, kind, statement, self._document)
        if kind and meant:
            for claimed in stated:
                known = _chosen(operation) | operands_of(kind, meant) | claimed
                arguments = {name: known.get(name) for name in operation.roles}
                if self._stands(Call(operation.tool, arguments)):
                    shapes.append(_fixed(arguments))
            if self._calculations or not meant.doubtful:
                return shapes
        offer = Offer(operation, kind, statement, self._shown, self._contract)
        for operands in offer.shapes():
            shapes += [operands | _fixed(_chosen(operation) | claimed) for claimed in stated]
        return shapes

    def _stands(self, call: Call) -> bool:
        result = self._contract.execute(call.as_dict())
        finding = read_stored_call(call, result, self._document, self._claim, self._contract)
        return finding.outcome != "contradicted"


def _kind(operation: Operation) -> Kind | None:
    """The kind of claim that the reader can write the operation's whole call for, if any."""
    if not _UNKNOWN_TO_THE_READER.isdisjoint(operation.roles.values()):
        return None
    return kind_of(Call(operation.tool, _chosen(operation)), operation.roles)


def _chosen(operation: Operation) -> dict[str, Any]:
    return {name: operation.family for name, role in operation.roles.items() if role is Role.CHOICE}


def _fixed(arguments: dict[str, Any]) -> Shape:
    return {name: {"const": value} for name, value in arguments.items()}
