"""A teacher model turns a user's claims into training rows."""

import tomllib
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from string import Template
from typing import Any

import msgspec
from msgspec import Struct

from ...prompt.reply import strip_fence
from ...source.canonical import canonical_json
from ...source.errors import InputError
from ...source.trajectory import Call, Label, Origin, Result, Trajectory, group_id, row_id
from ...validators.contract import Contract
from ...validators.rows import check_row
from ..checking.decision import decide
from ..checking.records import Text, TypedLabel, as_label, read_records
from ..models import Journal, Model, Reply, ask
from ..models.interface import Request
from ..repair import Shape, repair_proposals, spelled_fields

MAX_PROPOSAL_TOKENS = 768
_TEACHER = tomllib.loads(Path(__file__).with_name("teacher.toml").read_text(encoding="utf-8"))
_NEVER_SUPPORTED = ("missing_evidence", "undefined_result")


class Unlabelled(Struct, kw_only=True):
    id: str | int | None = None
    grounding: Text
    claim: Text
    #: Whether the claim is supported, where the user knows.
    label: TypedLabel | None = None


class Reject(Unlabelled, kw_only=True):
    """A claim that gave no row. It holds its input, so a file of rejects can be labelled again."""

    reason: str
    detail: str | None
    #: The teacher's two replies, as it wrote them.
    proposal: str | None
    repair: str | None


class Labelling(Struct):
    rows: list[Trajectory]
    rejects: list[Reject]
    primary_calls: int
    repair_calls: int = 0
    #: The rows that were accepted after a repair.
    repaired: int = 0


class _Rejected(Exception):
    """Carries a reason and a detail."""


class _Record(Unlabelled, kw_only=True):
    split: str | None = None


def read_claims(path: str | Path) -> list[Unlabelled]:
    claims: list[Unlabelled] = []
    for place, record in read_records(path, _Record):
        if record.split == "audit":
            raise InputError(
                f"{place}: this row is of an audit, which must never become training data"
            )
        claims.append(
            Unlabelled(
                id=record.id, grounding=record.grounding, claim=record.claim, label=record.label
            )
        )
    if not claims:
        raise InputError(f"{path}: holds no claims")
    return claims


def label_claims(
    claims: Sequence[Unlabelled],
    teacher: Model,
    contract: Contract,
    journal: Journal | None = None,
    max_tokens: int = MAX_PROPOSAL_TOKENS,
) -> Labelling:
    """Every claim becomes a row or a reject, in order, after one primary call and at most one repair call."""
    first: dict[tuple[str, str], int] = {}
    for index, claim in enumerate(claims):
        first.setdefault((claim.grounding, claim.claim), index)
    shape = _shape(contract)
    requests = [_request(claims[index], contract, shape) for index in first.values()]
    replies = dict(
        zip(first.values(), ask(teacher, requests, max_tokens, journal, "teacher"), strict=True)
    )

    faults: dict[int, tuple[str, str | None]] = {}
    drafts: dict[int, Trajectory] = {}
    proposals: list[tuple[str, str]] = []
    # The payload is judged first, since no repair could save a bad one.
    for index, reply in replies.items():
        try:
            proposal = _proposal(reply)
            drafts[index] = _row(claims[index], proposal, teacher.name, contract)
            proposals.append((_raw_input(claims[index], contract), proposal))
        except _Rejected as rejected:
            faults[index] = rejected.args
    repair = partial(ask, teacher, max_tokens=max_tokens, journal=journal, role="repair")
    settled = dict(zip(drafts, repair_proposals(shape, proposals, repair), strict=True))
    faults |= {
        index: (outcome.fault, outcome.detail)
        for index, outcome in settled.items()
        if outcome.fault
    }

    repairs = {
        index: outcome.repair.content for index, outcome in settled.items() if outcome.repair
    }
    labelling = Labelling([], [], len(requests), len(repairs), len(repairs.keys() - faults.keys()))
    for index, claim in enumerate(claims):
        if index in drafts and index not in faults:
            labelling.rows.append(drafts[index])
            continue
        reason, detail = faults.get(
            index, ("duplicate", "an earlier record has the same grounding and claim")
        )
        said = replies[index].content if index in replies and replies[index].error is None else None
        given = msgspec.structs.asdict(claim)
        labelling.rejects.append(
            Reject(**given, reason=reason, detail=detail, proposal=said, repair=repairs.get(index))
        )
    return labelling


def _shape(contract: Contract) -> Shape:
    families = [*(operation.family for operation in contract.operations), *contract.reasons]
    schemas = {
        "meaning": {"type": "string", "pattern": r"\S"},
        "family": {"enum": families},
        "tool_required": {"type": "boolean"},
        "covers_whole_claim": {"type": "boolean"},
    }
    described = {
        name: {"description": _TEACHER["declarations"][name], **schema}
        for name, schema in schemas.items()
    }
    return Shape(("call",), described, partial(_contradiction, contract))


def _contradiction(contract: Contract, fields: Mapping[str, Any]) -> str | None:
    call = Call(**fields["call"])
    family, is_tool = contract.family_of(call), call.route == "tool"
    if fields.get("tool_required") is (not is_tool):
        return (
            "no tool is required, beside a call"
            if is_tool
            else "a tool is required, beside a deferral"
        )
    if fields.get("family") not in (None, family):
        return f"the family is declared as {fields['family']}, and the call is {family}"
    if is_tool and fields.get("covers_whole_claim") is False:
        return "a call that does not cover the whole claim must be a deferral"
    if family == "partial_claim" and fields.get("covers_whole_claim"):
        return "the whole claim is covered, beside a deferral for partial_claim"
    return None


def _raw_input(claim: Unlabelled, contract: Contract) -> str:
    prompt = contract.prompts["full"]
    return prompt.user_turn(claim.grounding, claim.claim).removeprefix(prompt.system).lstrip()


def _request(claim: Unlabelled, contract: Contract, shape: Shape) -> Request:
    declarations = "\n".join(
        " ".join(
            [
                f'- "{name}":',
                schema["description"],
                *([", ".join(schema["enum"])] if "enum" in schema else []),
            ]
        )
        for name, schema in shape.declarations.items()
    )
    rules, row = contract.prompts["full"].system, _raw_input(claim, contract)
    content = Template(_TEACHER["request"]).substitute(
        rules=rules, row=row, declarations=declarations
    )
    return [{"role": "user", "content": content}]


def _proposal(reply: Reply) -> str:
    if reply.error is not None:
        raise _Rejected("model_error", reply.error)
    if reply.truncated:
        raise _Rejected("invalid_proposal", "cut off at the token limit")
    try:
        names = spelled_fields(reply.content).keys()
    except ValueError as error:
        raise _Rejected("invalid_proposal", str(error)) from None
    text = strip_fence(reply.content)
    # A teacher that answers as the selector would has given a payload and no declaration.
    return f'{{"call":{text}}}' if names == {"name", "arguments"} else text


def _row(claim: Unlabelled, proposal: str, teacher: str, contract: Contract) -> Trajectory:
    try:
        fields = spelled_fields(proposal)
    except ValueError as error:
        raise _Rejected("invalid_proposal", str(error)) from None
    decision = decide(
        Reply(bytes(fields.get("call", b"null")).decode()), claim.grounding, claim.claim, contract
    )
    call = decision.call
    family = call and contract.family_of(call)
    if decision.reason in ("tool_failure", "guarded"):
        raise _Rejected(decision.reason, decision.detail)
    if not call or not family:
        raise _Rejected("invalid_proposal", f"call: {decision.detail}")
    known, result = as_label(claim.label), Result(**decision.result) if decision.result else None
    label = (
        result.label
        if result
        else "0"
        if family in _NEVER_SUPPORTED
        else known or _teacher_label(fields)
    )
    if known not in (None, label):
        raise _Rejected(
            "label_conflict",
            f"the input's label is {known}, and {canonical_json(call)} gives {label}",
        )
    group = group_id(claim.grounding)
    row = Trajectory(
        *(
            row_id(group, claim.claim),
            "train",
            group,
            family,
            call.route,
            claim.grounding,
            claim.claim,
        ),
        *(call, result, label, None, [], Origin(model=teacher)),
    )
    if problem := check_row(row, contract):
        raise _Rejected("invalid_row", problem)
    return row


def _teacher_label(fields: Mapping[str, msgspec.Raw]) -> Label:
    with suppress(msgspec.DecodeError):
        if label := as_label(
            msgspec.json.decode(fields.get("label", b"null"), type=TypedLabel | None)
        ):
            return label
    raise _Rejected(
        "no_label", 'a deferral needs a label, "1" or "0", from the input or the teacher'
    )
