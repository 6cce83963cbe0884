"""A teacher's proposal: how it is asked for, what it must declare, and the row that it gives."""

import tomllib
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from string import Template
from typing import Any

import msgspec

from ...prompt.native import native_form
from ...prompt.reply import parse_reply, strip_fence
from ...source.canonical import canonical_json
from ...source.trajectory import Label, Origin, Result, Trajectory, group_id, row_id
from ...validators.contract import Contract
from ...validators.rows import check_row
from ..checking.decision import decide, read_call
from ..checking.records import TypedLabel, as_label
from ..models import Reply
from ..models.interface import Request
from ..repair import Shape, spelled_fields
from .claims import Unlabelled

_TEACHER = tomllib.loads(Path(__file__).with_name("teacher.toml").read_text(encoding="utf-8"))
_NEVER_SUPPORTED = ("missing_evidence", "undefined_result")


class Rejected(Exception):
    """Why a proposal gives no row."""

    def __init__(self, reason: str, detail: str | None) -> None:
        super().__init__(reason, detail)
        self.reason = reason
        self.detail = detail


def proposal_shape(contract: Contract) -> Shape:
    """A call, and four declarations that check the teacher's understanding of it."""
    families = [*(operation.family for operation in contract.operations), *contract.reasons]
    schemas = {
        "meaning": {"type": "string", "pattern": r"\S"},
        "family": {"enum": families},
        "tool_required": {"type": "boolean"},
        "covers_whole_claim": {"type": "boolean"},
    }
    declarations = {
        name: {"description": _TEACHER["declarations"][name], **schema}
        for name, schema in schemas.items()
    }
    return Shape(
        frozen=("call",),
        declarations=declarations,
        contradiction=partial(_contradiction, contract),
    )


def raw_input(claim: Unlabelled, contract: Contract) -> str:
    """The grounding and the claim as a selector sees them, without the rules."""
    prompt = contract.prompts["full"]
    return prompt.user_turn(claim.grounding, claim.claim).removeprefix(prompt.system).lstrip()


def proposal_request(claim: Unlabelled, contract: Contract, shape: Shape) -> Request:
    """What the teacher is sent. The user's label is not in it."""
    lines = [_declaration_line(name, schema) for name, schema in shape.declarations.items()]
    content = Template(_TEACHER["request"]).substitute(
        rules=contract.prompts["full"].system,
        row=raw_input(claim, contract),
        declarations="\n".join(lines),
    )
    return [{"role": "user", "content": content}]


def read_proposal(reply: Reply, contract: Contract) -> str:
    """The JSON object in the teacher's reply, as written. Raises Rejected if there is none."""
    if reply.error is not None:
        raise Rejected("model_error", reply.error)
    try:
        if reply.tool_calls or native_form(reply.answer()):
            text = canonical_json(read_call(reply, contract))
        else:
            text = strip_fence(reply.answer())
    except ValueError as error:
        raise Rejected("invalid_proposal", str(error)) from None
    # A teacher that answers as the selector would has given a payload and no declaration.
    if _fields(text).keys() == {"name", "arguments"}:
        return f'{{"call":{text}}}'
    return text


def proposed_row(
    claim: Unlabelled, proposal: str, origin: Origin, contract: Contract
) -> Trajectory:
    """The row that the proposal's call gives. Raises Rejected unless it passes every check."""
    fields = _fields(proposal)
    payload = Reply(bytes(fields.get("call", b"null")).decode())
    decision = decide(payload, claim.grounding, claim.claim, contract)
    if decision.reason in ("tool_failure", "guarded"):
        raise Rejected(decision.reason, decision.detail)
    call = decision.call
    family = contract.family_of(call) if call else None
    if not call or not family:
        raise Rejected("invalid_proposal", f"call: {decision.detail}")

    known = as_label(claim.label)
    result = Result(**decision.result) if decision.result else None
    label = result.label if result else _deferral_label(family, known, fields)
    if known not in (None, label):
        conflict = f"the input's label is {known}, and {canonical_json(call)} gives {label}"
        raise Rejected("label_conflict", conflict)

    group = group_id(claim.grounding)
    row = Trajectory(
        id=row_id(group, claim.claim),
        split="train",
        group=group,
        family=family,
        route=call.route,
        grounding=claim.grounding,
        claim=claim.claim,
        call=call,
        result=result,
        label=label,
        rejected=None,
        evidence=[],
        origin=origin,
    )
    if fault := check_row(row, contract):
        raise Rejected("invalid_row", fault)
    return row


def _declaration_line(name: str, schema: Mapping[str, Any]) -> str:
    line = f'- "{name}": {schema["description"]}'
    if "enum" in schema:
        line += " " + ", ".join(schema["enum"])
    return line


def _contradiction(contract: Contract, fields: Mapping[str, Any]) -> str | None:
    call = parse_reply(canonical_json(fields["call"]))
    family = contract.family_of(call)
    is_tool = call.route == "tool"
    if is_tool and fields.get("tool_required") is False:
        return "no tool is required, beside a call"
    if not is_tool and fields.get("tool_required") is True:
        return "a tool is required, beside a deferral"
    if fields.get("family") not in (None, family):
        return f"the family is declared as {fields['family']}, and the call is {family}"
    if is_tool and fields.get("covers_whole_claim") is False:
        return "a call that does not cover the whole claim must be a deferral"
    if family == "partial_claim" and fields.get("covers_whole_claim"):
        return "the whole claim is covered, beside a deferral for partial_claim"
    return None


def _fields(text: str) -> dict[str, msgspec.Raw]:
    try:
        return spelled_fields(text)
    except ValueError as error:
        raise Rejected("invalid_proposal", str(error)) from None


def _deferral_label(reason: str, known: Label | None, fields: Mapping[str, msgspec.Raw]) -> Label:
    if reason in _NEVER_SUPPORTED:
        return "0"
    label = known or _teacher_label(fields)
    if label is None:
        raise Rejected(
            "no_label", 'a deferral needs a label, "1" or "0", from the input or the teacher'
        )
    return label


def _teacher_label(fields: Mapping[str, msgspec.Raw]) -> Label | None:
    try:
        typed = msgspec.json.decode(fields.get("label", b"null"), type=TypedLabel | None)
    except msgspec.DecodeError:
        return None
    return as_label(typed)
