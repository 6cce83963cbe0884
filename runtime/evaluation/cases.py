"""The claims that a selector is scored on, each with its right answer."""

import re
from pathlib import Path

import msgspec
from msgspec import Struct

from ...source.errors import InputError
from ...source.text.documents import join_chunks
from ...source.trajectory import Call, Label, Origin, Route, Trajectory
from ...validators.contract import Contract
from ..checking.records import (
    Grounding,
    Recorded,
    Text,
    TypedLabel,
    as_label,
    line_of,
    read_records,
)
from .answers import Answer, recorded_answer

#: What spreadsheets and data frames leave where a value is missing or could not be computed.
_NO_VALUE = re.compile(r"#?n/a|nan|[-+]?inf(inity)?|#[a-z/0]+[!?]|#{3,}", re.IGNORECASE)


class Case(Struct, frozen=True):
    """A claim, and what a selector should make of it."""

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


class _Actual(Struct):
    actual: str | None = None


class _CaseRecord(Recorded, kw_only=True):
    id: str | int | None = None
    grounding: Grounding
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


def case_from_row(row: Trajectory) -> Case:
    """A release's row as a case."""
    return Case(
        id=row.id,
        family=row.family,
        route=row.route,
        grounding=row.grounding,
        claim=row.claim,
        label=row.label,
        call=row.call,
        actual=row.result.actual if row.result else None,
        unseen=row.origin.unseen,
    )


def read_cases(
    path: str | Path, contract: Contract, final: bool = False
) -> tuple[list[Case], dict[str, Answer]]:
    """The cases of a file, and by id the answers that are recorded beside them.

    Rows of an audit are refused unless the run is `final`.
    """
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
        answers[case.id] = recorded_answer(record)
    return cases, answers


def _case(place: str, record: _CaseRecord, contract: Contract) -> Case:
    call = _target(place, record)
    route = _route(place, record, call)
    call_family = contract.family_of(call) if call else None
    family = record.family or call_family or route
    actual = record.result.actual if record.result else record.actual
    if route == "tool" and _NO_VALUE.fullmatch(str(record.actual)):
        raise InputError(f"{place}: actual is {record.actual!a}; give the value, or leave it out")
    reason = call.arguments.get("reason") if call else family
    # A toolset drops a reason when it gains the tool for such claims, and the file has no call
    # for that tool.
    if route == "defer" and reason in contract.dropped:
        route, call, actual = "tool", None, None
    elif call and route == "tool" and actual is None:
        actual = contract.execute(call.as_dict()).get("actual")
    return Case(
        id=str(line_of(place) if record.id is None else record.id),
        family=family,
        route=route,
        grounding=join_chunks(record.grounding),
        claim=record.claim,
        label=as_label(record.label) or "0",
        call=call,
        actual=None if actual is None else str(actual),
        unseen=record.origin.unseen if record.origin else None,
    )


def _target(place: str, record: _CaseRecord) -> Call | None:
    if not isinstance(record.call, str):
        return record.call
    try:
        return msgspec.json.decode(record.call, type=Call)
    except (msgspec.DecodeError, RecursionError) as error:
        raise InputError(f"{place}: call: {error}") from None


def _route(place: str, record: _CaseRecord, call: Call | None) -> Route:
    route = call.route if call else record.route
    if route is None or record.route not in (None, route):
        raise InputError(
            f"{place}: give a route, tool or defer, or a call; where both are given they must agree"
        )
    return route
