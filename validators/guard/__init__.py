"""The guard: a call decides only if it is the one that the claim means, and would not mislead."""

from collections.abc import Mapping
from typing import Any

from ...source.text.calls import Finding, kind_of
from ...source.text.calls.kinds import KINDS
from ...source.text.calls.proposing import propose
from ...source.text.calls.surroundings import unread_surroundings
from ...source.text.documents import Document, read_document
from ...source.trajectory import Call
from ..contract import Contract, Operation
from .omissions import omits
from .options import DeclaredCall, read_declared_call
from .verdicts import Trial, misleads, misstates, rests_on_order


def read_live_call(
    call: Call, result: Mapping[str, Any], document: Document, claim: str, contract: Contract
) -> Finding:
    """The reader's finding, where a right call whose verdict would mislead is contradicted too.

    `result` is what the registry returned for the call.
    """
    finding = read_stored_call(call, result, document, claim, contract)
    operation = contract.operation_of(call)
    if finding.outcome == "contradicted" or operation is None:
        return finding
    trial = Trial(call, result, operation, contract, claim, finding)
    if why := misleads(trial):
        return finding._replace(outcome="contradicted", detail=why)
    if finding.outcome == "unread":
        why = _other_family(call, operation, document, claim)
        return finding._replace(outcome="contradicted", detail=why) if why else finding
    if kind_of(call, operation.roles) is None and (why := rests_on_order(trial)):
        return finding._replace(outcome="unread", detail=why)
    if why := omits(DeclaredCall(call, operation, document, claim), trial):
        return finding._replace(outcome="unread", detail=why)
    if why := _rests_on_rounding(trial, document):
        return finding._replace(outcome="unread", detail=why)
    figures = [operand.figure for operand in finding.operands]
    if kind_of(call, operation.roles) and (why := unread_surroundings(document, claim, figures)):
        return finding._replace(outcome="unread", detail=why)
    return finding


def read_stored_call(
    call: Call, result: Mapping[str, Any], document: Document, claim: str, contract: Contract
) -> Finding:
    """The reader's finding on a row's call. A row stands even where its verdict might mislead."""
    operation = contract.operation_of(call)
    is_ok = result.get("status") == "ok"
    if operation is None or not is_ok or call.arguments.keys() != operation.roles.keys():
        return Finding("contradicted", "the call is not a successful one to a tool of this toolset")
    finding = read_declared_call(DeclaredCall(call, operation, document, claim))
    if finding.outcome == "contradicted":
        return finding
    if operation.cue and not operation.cue(claim):
        why = f"the claim is not worded as one about {operation.family}"
    else:
        why = misstates(Trial(call, result, operation, contract, claim, finding))
    return finding._replace(outcome="contradicted", detail=why) if why else finding


def guard(
    call: Call, result: Mapping[str, Any], grounding: str, claim: str, contract: Contract
) -> str | None:
    """Why the call is contradicted, or None if it is confirmed or unread."""
    finding = read_live_call(call, result, read_document(grounding), claim, contract)
    return finding.detail if finding.outcome == "contradicted" else None


def _rests_on_rounding(trial: Trial, document: Document) -> str | None:
    """Figures that are rounded to millions may refute what the same in thousands support."""
    kind = kind_of(trial.call, trial.operation.roles)
    if not (kind and kind.result == "percent" and trial.refutes):
        return None
    if len({figure.quantity.scale for figure in document.figures}) < 2:
        return None
    proposal = propose(document, trial.claim)
    if not proposal or KINDS[proposal.family] is not kind:
        return None
    exact = {name: proposal.arguments[name] for name in kind.operands}
    if trial.rerun(exact).get("label") != "1":
        return None
    return f"the claim holds with {' and '.join(exact.values())}, which the call has rounded"


def _other_family(call: Call, operation: Operation, document: Document, claim: str) -> str | None:
    """A claim that is read whole as one of another family is not this call's."""
    kind = kind_of(call, operation.roles)
    proposal = propose(document, claim) if kind and kind.result != "scaled" else None
    # A sum may be printed too, and is then a figure that can be looked up.
    if not proposal or proposal.family == "scaled_number" or KINDS[proposal.family] is kind:
        return None
    return f"the claim is about {proposal.family}, and the call is for {operation.family}"
