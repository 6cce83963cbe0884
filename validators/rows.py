"""The checks on one row. Its schema was checked when it was decoded."""

from functools import lru_cache

from msgspec.structs import asdict

from ..source.canonical import canonical_json
from ..source.trajectory import Call, Trajectory, group_id, row_id
from .contract import Contract
from .evidence import check_arguments
from .guard import guard
from .reading import Fault, Reading

# A group's rows are neighbours, so their grounding is hashed once.
_group_id = lru_cache(maxsize=1)(group_id)


def check_row(row: Trajectory, contract: Contract) -> str | None:
    """The first thing that is wrong with the row, or None."""
    try:
        if contract.family_of(row.call) != row.family or row.call.route != row.route:
            raise Fault(
                f"the call is not one of family {row.family} and route {row.route}: {canonical_json(row.call)}"
            )
        if row.origin.model and row.split != "train":
            raise Fault(f"a model-labelled row cannot be in the {row.split} split")
        if row.route == "tool":
            _check_call(row, contract)
        else:
            _check_deferral(row, contract)
        if row.rejected is not None:
            _check_rejected(row, row.rejected, contract)
        elif not row.origin.model:
            raise Fault("the row has no rejected reply")
        if row.group != _group_id(row.grounding):
            raise Fault("the grounding has changed: group is not its digest")
        if row.id != row_id(row.group, row.claim):
            raise Fault("the claim has changed: id is not its digest")
    except Fault as fault:
        return str(fault)
    return None


def _check_call(row: Trajectory, contract: Contract) -> None:
    call, operation = row.call, contract.operation_of(row.call)
    replayed = contract.execute(call.as_dict())
    if replayed["status"] != "ok" or operation is None:
        raise Fault(f"the call fails on replay: {replayed.get('message')}")
    if call.arguments.keys() != operation.roles.keys():
        raise Fault(f"the arguments must be exactly: {', '.join(operation.roles)}")
    if row.origin.model:
        if refusal := guard(call, replayed, row.grounding, row.claim, contract, stored=True):
            raise Fault(refusal)
    else:
        check_arguments(call.arguments, operation, Reading(row), contract)
    if row.result is None or asdict(row.result) != replayed:
        raise Fault(
            f"result is {canonical_json(row.result)}, but replay gives {canonical_json(replayed)}"
        )
    if replayed["label"] != row.label:
        found = f"it finds {replayed['actual']}, and the claim states {replayed['claimed']}"
        raise Fault(f"label is {row.label}, but the tool gives {replayed['label']}: {found}")
    if operation.oracle(call.arguments) != (row.label == "1"):
        raise Fault(f"label is {row.label}, and the oracle disagrees")


def _check_deferral(row: Trajectory, contract: Contract) -> None:
    if row.result is not None:
        raise Fault("a deferral has no result")
    if row.origin.model:
        return
    relation = contract.relations.get(row.origin.relation)
    if relation is None:
        raise Fault(
            f"the toolset knows no relation {row.origin.relation!r}, so the label cannot be recomputed"
        )
    if relation.reason != row.family:
        raise Fault(
            f"the reason is {row.family}, but a claim of {row.origin.relation} is deferred as {relation.reason}"
        )
    if relation.holds(reading := Reading(row)) != (row.label == "1"):
        found = f": {relation.explain(reading)}" if relation.explain else ""
        raise Fault(
            f"label is {row.label}, but recomputing {row.origin.relation} from the evidence disagrees{found}"
        )


def _check_rejected(row: Trajectory, rejected: Call, contract: Contract) -> None:
    """It takes another route or reason than the proven one, or its call fails or checks other values."""
    if contract.family_of(rejected) is None:
        raise Fault(f"the rejected reply is not a plausible one: {canonical_json(rejected)}")
    if rejected == row.call:
        raise Fault("the rejected reply is the target")
    if (
        row.result
        and rejected.route == "tool"
        and contract.execute(rejected.as_dict()) == asdict(row.result)
    ):
        raise Fault("the rejected reply gives the target's result, so it is not proven wrong")
