"""The checks on one row. Its schema was checked when it was decoded."""

from functools import lru_cache, partial
from typing import Any, NamedTuple

from msgspec.structs import asdict

from ..source.canonical import canonical_json
from ..source.reasons import exclude_each_other
from ..source.text.documents import read_document
from ..source.trajectory import Trajectory, group_id, row_id
from .binding import bind
from .contract import Contract, Operation
from .evidence import check_arguments
from .guard import read_stored_call
from .reading import Fault, Reading, Unconfirmed

# A group's rows are neighbours, so their grounding is hashed once.
_group_id = lru_cache(maxsize=1)(group_id)


class Proof(NamedTuple):
    """What the row checks find."""

    #: The first thing that is wrong with the row; None if it passes.
    fault: str | None
    #: Its numbers are shown to be the ones that its claim means. A row may pass without that.
    confirmed: bool = False
    #: Its fault is the reader's finding, and not a wrong result, label or span.
    by_reader: bool = False


def prove_row(row: Trajectory, contract: Contract, *, new: bool = False) -> Proof:
    """Run the checks that docs/rows.md lists. A `new` row is one that was generated just now."""
    try:
        _check_kind(row, contract)
        check = _check_labelled if row.origin.is_labelled else partial(_check_generated, new=new)
        confirmed = check(row, contract)
        _check_rejected(row, contract)
        _check_ids(row)
    except Fault as fault:
        return Proof(str(fault), by_reader=isinstance(fault, Unconfirmed))
    return Proof(None, confirmed)


def check_row(row: Trajectory, contract: Contract, *, new: bool = False) -> str | None:
    """The first thing that is wrong with the row, or None."""
    return prove_row(row, contract, new=new).fault


def _check_generated(row: Trajectory, contract: Contract, *, new: bool) -> bool:
    reading = Reading(row)
    if row.route == "tool":
        operation, replayed = _replay(row, contract)
        check_arguments(row.call.arguments, operation, reading, contract)
        _check_result(row, operation, replayed)
    else:
        _check_no_result(row)
        _check_relation(row, reading, contract)
    confirmed = bind(row, reading, contract, new=new)
    reading.check_all_read()
    return confirmed


def _check_labelled(row: Trajectory, contract: Contract) -> bool:
    """A teacher gives no evidence, so its call is held to the text as a live one would be."""
    if row.route != "tool":
        _check_no_result(row)
        return False
    operation, replayed = _replay(row, contract)
    document = read_document(row.grounding)
    finding = read_stored_call(row.call, replayed, document, row.claim, contract)
    if finding.outcome == "contradicted":
        raise Fault(finding.detail)
    _check_result(row, operation, replayed)
    return finding.outcome == "confirmed"


def _check_kind(row: Trajectory, contract: Contract) -> None:
    """The row's family, route and split fit its call and its origin."""
    if contract.family_of(row.call) != row.family or row.call.route != row.route:
        raise Fault(
            f"the call is not one of family {row.family} and route {row.route}: "
            f"{canonical_json(row.call)}"
        )
    if row.origin.is_labelled and row.split != "train":
        raise Fault(f"a model-labelled row cannot be in the {row.split} split")


def _replay(row: Trajectory, contract: Contract) -> tuple[Operation, dict[str, Any]]:
    """The call's tool family, and what the registry returns for it."""
    call = row.call
    operation = contract.operation_of(call)
    replayed = contract.execute(call.as_dict())
    if replayed["status"] != "ok" or operation is None:
        raise Fault(f"the call fails on replay: {replayed.get('message')}")
    if call.arguments.keys() != operation.roles.keys():
        raise Fault(f"the arguments must be exactly: {', '.join(operation.roles)}")
    return operation, replayed


def _check_result(row: Trajectory, operation: Operation, replayed: dict[str, Any]) -> None:
    """Both the tool and the oracle give the label."""
    if row.result is None or asdict(row.result) != replayed:
        raise Fault(
            f"result is {canonical_json(row.result)}, but replay gives {canonical_json(replayed)}"
        )
    if replayed["label"] != row.label:
        found = f"it finds {replayed['actual']}, and the claim states {replayed['claimed']}"
        raise Fault(f"label is {row.label}, but the tool gives {replayed['label']}: {found}")
    if operation.oracle(row.call.arguments) != (row.label == "1"):
        raise Fault(f"label is {row.label}, and the oracle disagrees")


def _check_no_result(row: Trajectory) -> None:
    if row.result is not None:
        raise Fault("a deferral has no result")


def _check_relation(row: Trajectory, reading: Reading, contract: Contract) -> None:
    """The claim's relation belongs to the reason, and recomputing it gives the label."""
    name = row.origin.relation
    relation = contract.relations.get(name)
    if relation is None:
        raise Fault(
            f"the toolset knows no relation {name!r}, so the label cannot be recomputed; "
            "v1's are listed in validators/relations.py"
        )
    if relation.reason != row.family:
        raise Fault(
            f"the reason is {row.family}, but a claim of {name} is deferred as {relation.reason}"
        )

    if relation.holds(reading) != (row.label == "1"):
        found = f": {relation.explain(reading)}" if relation.explain else ""
        raise Fault(
            f"label is {row.label}, but recomputing {name} from the evidence disagrees{found}"
        )


def _check_rejected(row: Trajectory, contract: Contract) -> None:
    """The rejected reply takes another route, or a reason or a result that cannot be right."""
    rejected = row.rejected
    if rejected is None:
        if not row.origin.is_labelled:
            raise Fault("the row has no rejected reply")
        return

    if contract.family_of(rejected) is None:
        raise Fault(f"the rejected reply is not a plausible one: {canonical_json(rejected)}")
    if rejected == row.call:
        raise Fault("the rejected reply is the target")
    if row.route == rejected.route == "defer":
        reason = rejected.arguments["reason"]
        if not row.origin.is_labelled and not exclude_each_other(row.family, reason):
            raise Fault(f"the rejected reason {reason} could apply too, so is not proven wrong")
    if row.result is None or rejected.route != "tool":
        return
    if contract.execute(rejected.as_dict()) == asdict(row.result):
        raise Fault("the rejected reply gives the target's result, so it is not proven wrong")


def _check_ids(row: Trajectory) -> None:
    if row.group != _group_id(row.grounding):
        raise Fault("the grounding has changed: group is not its digest")
    if row.id != row_id(row.group, row.claim):
        raise Fault("the claim has changed: id is not its digest")
