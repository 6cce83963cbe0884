"""A selector that needs no model: it makes the call that the reader finds, and else defers."""

from ...source.canonical import canonical_json
from ...source.text.calls import kind_of
from ...source.text.calls.proposing import Proposal, propose
from ...source.text.documents import read_document
from ...source.trajectory import Call, deferral
from ...validators.contract import Contract
from ..models import Reply

#: Why a claim of a family is deferred by a toolset that has no tool for it.
_REASONS = {"difference": "absolute_difference", "mean": "average"}


def baseline_reply(grounding: str, claim: str, contract: Contract) -> Reply:
    """The reply of the reader alone. It knows the families of `v1` and `extended`."""
    proposal = propose(read_document(grounding), claim)
    call = _call(proposal, contract) if proposal else deferral("other_relation")
    return Reply(canonical_json(call))


def _call(proposal: Proposal, contract: Contract) -> Call:
    if proposal.family == "scaled_number" and _is_a_look_up(proposal):
        return deferral("entity_field")
    for operation in contract.operations:
        if (
            operation.family == proposal.family
            and operation.roles.keys() <= proposal.arguments.keys()
        ):
            arguments = {name: proposal.arguments[name] for name in operation.roles}
            call = Call(operation.tool, arguments)
            if kind_of(call, operation.roles):
                return call
    reason = _REASONS.get(proposal.family)
    return deferral(reason if reason and reason in contract.reasons else "other_relation")


def _is_a_look_up(proposal: Proposal) -> bool:
    """Whether the claim gives its figure in the scale in which that is printed."""
    value, figure = proposal.statement.value, proposal.choice.figures[0]
    if value is None or value.scale == figure.quantity.scale:
        return True
    # A bare number of the size of the cell is in the table's unit.
    is_in_full = abs(value.number) > 50 * abs(figure.quantity.number)
    return value.scale == 1 and not is_in_full
