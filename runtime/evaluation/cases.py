"""The claims that a selector is scored on, each with its right answer."""

from collections.abc import Iterable
from pathlib import Path

import msgspec
from msgspec import Struct

from ...source.errors import InputError
from ...source.trajectory import Call, Label, Origin, Route, Trajectory
from ...validators.contract import Contract
from ..checking.records import Recorded, Text, TypedLabel, as_label, read_records
from ..models import Reply


class Case(Struct, frozen=True):
    id: str
    family: str
    route: Route
    grounding: str
    claim: str
    label: Label
    #: The target, where one is known.
    call: Call | None = None
    #: What the tool should compute. A tool claim without it is judged by its label alone.
    actual: str | None = None
    #: What the train split never shows of this case; None where that is not known.
    unseen: tuple[str, ...] | None = None


class Answer(Struct):
    """What the selector and the verifier said of a case, as far as that is known."""

    reply: Reply | None = None
    fallback_label: Label | None = None
    #: Whether the verifier has had its say, since it may have failed to give a label.
    verified: bool = False


def case_from_row(row: Trajectory) -> Case:
    actual = row.result.actual if row.result else None
    return Case(
        row.id,
        row.family,
        row.route,
        row.grounding,
        row.claim,
        row.label,
        row.call,
        actual,
        row.origin.unseen,
    )


class _Actual(Struct):
    actual: str | None = None


class _CaseRecord(Recorded, kw_only=True):
    id: str | int | None = None
    grounding: Text
    claim: Text
    label: TypedLabel
    family: str | None = None
    route: Route | None = None
    call: Call | str | None = None
    actual: str | int | float | None = None
    # A trajectory's fields.
    split: str | None = None
    result: _Actual | None = None
    origin: Origin | None = None


class _AnswerRecord(Recorded, kw_only=True):
    id: str | int
    verified: bool = False
    error: str | None = None


def read_cases(
    path: str | Path, contract: Contract, final: bool = False
) -> tuple[list[Case], dict[str, Answer]]:
    """The cases of a file, and by id the answers that are recorded beside them."""
    cases: list[Case] = []
    answers: dict[str, Answer] = {}
    for place, record in read_records(path, _CaseRecord):
        if record.split == "audit" and not final:
            raise InputError(
                f"{place}: this row is of the audit, which is scored once, at the end, with --final"
            )
        case = _case(place, record, contract)
        if case.id in answers:
            raise InputError(f"{place}: the id {case.id!a} is used twice")
        cases.append(case)
        answers[case.id] = _answer(record)
    return cases, answers


def _case(place: str, record: _CaseRecord, contract: Contract) -> Case:
    try:
        call = (
            msgspec.json.decode(record.call, type=Call)
            if isinstance(record.call, str)
            else record.call
        )
    except (msgspec.DecodeError, RecursionError) as error:
        raise InputError(f"{place}: call: {error}") from None
    route = record.route or (call and call.route)
    if not route or (call and call.route != route):
        raise InputError(
            f"{place}: give a route, tool or defer, or a call; where both are given they must agree"
        )
    family = record.family or (call and contract.family_of(call)) or route
    actual = record.result.actual if record.result else record.actual
    # A toolset drops a reason when it gains the tool for such claims, and the file has no call for that tool.
    if route == "defer" and (call.arguments.get("reason") if call else family) in contract.dropped:
        route, call, actual = "tool", None, None
    elif call and route == "tool" and actual is None:
        actual = contract.execute(call.as_dict()).get("actual")
    return Case(
        place.rpartition(":")[2] if record.id is None else str(record.id),
        *(family, route, record.grounding, record.claim),
        label=as_label(record.label) or "0",
        call=call,
        actual=None if actual is None else str(actual),
        unseen=record.origin.unseen if record.origin else None,
    )


def _answer(record: Recorded) -> Answer:
    return Answer(
        record.recorded_reply(), as_label(record.fallback_label), record.fallback_label is not None
    )


def read_answers(path: str | Path) -> dict[str, Answer]:
    answers: dict[str, Answer] = {}
    for place, record in read_records(path, _AnswerRecord):
        if str(record.id) in answers:
            raise InputError(f"{place}: the id {record.id!a} is used twice")
        answer = answers[str(record.id)] = _answer(record)
        answer.verified |= record.verified
        if answer.reply is None and record.error:
            answer.reply = Reply(error=record.error)
    return answers


def encode_answers(answers: Iterable[tuple[str, Answer]]) -> bytes:
    """The JSONL that `read_answers` reads."""
    records: list[dict[str, object]] = []
    for id, answer in answers:
        record: dict[str, object] = {"id": id}
        if reply := answer.reply:
            said = reply.message if reply.tool_calls else reply.content
            record |= (
                {"error": reply.error}
                if reply.error
                else {"reply": said, "confidence": reply.confidence}
            )
            record |= {"truncated": True} if reply.truncated else {}
        if answer.verified:
            record |= {"fallback_label": answer.fallback_label, "verified": True}
        if len(record) > 1:
            records.append(record)
    return msgspec.json.Encoder().encode_lines(records)
