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


def reason_to_defer(proposal: Proposal, contract: Contract) -> str | None:
    """The toolset's own reason for deferring a claim that is read so, if it has one."""
    reason = "entity_field" if proposal.is_a_look_up else _REASONS.get(proposal.family)
    return reason if reason in contract.reasons else None


def _call(proposal: Proposal, contract: Contract) -> Call:
    for operation in () if proposal.is_a_look_up else contract.operations:
        if (
            operation.family == proposal.family
            and operation.roles.keys() <= proposal.arguments.keys()
        ):
            arguments = {name: proposal.arguments[name] for name in operation.roles}
            call = Call(operation.tool, arguments)
            if kind_of(call, operation.roles):
                return call
    return deferral(reason_to_defer(proposal, contract) or "other_relation")
