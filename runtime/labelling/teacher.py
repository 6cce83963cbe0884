"""A teacher model turns a user's claims into training rows."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

from msgspec import Struct

from ...source.progress import Progress, quiet
from ...source.trajectory import Origin, Trajectory
from ...validators.contract import Contract
from ..models import Journal, Model, Reply, ask
from ..models.interface import Request
from ..repair import Shape, repair_proposals
from .claims import Reject, Unlabelled
from .proposals import (
    Rejected,
    proposal_request,
    proposal_shape,
    proposed_row,
    raw_input,
    read_proposal,
)

MAX_PROPOSAL_TOKENS = 768


class Labelling(Struct):
    """What became of the claims, and how many calls it took."""

    rows: list[Trajectory]
    rejects: list[Reject]
    primary_calls: int
    repair_calls: int
    #: The rows that were accepted after a repair.
    repaired: int


@dataclass
class _Attempt:
    """One claim on its way to a row. It ends with either `row` or `reason` set."""

    claim: Unlabelled
    row: Trajectory | None = None
    reason: str = ""
    detail: str | None = None
    #: The teacher's first reply, the JSON object in it, and its reply to the repair call.
    said: str | None = None
    proposal: str = ""
    repair: str | None = None

    def reject(self, reason: str, detail: str | None) -> None:
        self.row = None
        self.reason = reason
        self.detail = detail

    def as_reject(self) -> Reject:
        return Reject.of(
            self.claim, self.reason, self.detail, proposal=self.said, repair=self.repair
        )


def label_claims(
    claims: Sequence[Unlabelled],
    teacher: Model,
    contract: Contract,
    journal: Journal | None = None,
    max_tokens: int = MAX_PROPOSAL_TOKENS,
    progress: Progress = quiet,
) -> Labelling:
    """Make each claim a row or a reject, in order, with one primary and at most one repair call."""
    ask_teacher = partial(ask, teacher, max_tokens=max_tokens, journal=journal, progress=progress)
    shape = proposal_shape(contract)
    attempts = [_Attempt(claim) for claim in claims]
    distinct = _reject_duplicates(attempts)

    requests = [proposal_request(attempt.claim, contract, shape) for attempt in distinct]
    replies = ask_teacher(requests, role="teacher")
    # The payload is judged first, since no repair could save a bad one.
    for attempt, reply in zip(distinct, replies, strict=True):
        _judge_payload(attempt, reply, teacher.name, contract)
    sound = [attempt for attempt in distinct if attempt.row]
    _settle_declarations(sound, shape, contract, partial(ask_teacher, role="repair"))

    repairs = [attempt for attempt in sound if attempt.repair is not None]
    return Labelling(
        rows=[attempt.row for attempt in attempts if attempt.row],
        rejects=[attempt.as_reject() for attempt in attempts if not attempt.row],
        primary_calls=len(requests),
        repair_calls=len(repairs),
        repaired=sum(attempt.row is not None for attempt in repairs),
    )


def _reject_duplicates(attempts: Sequence[_Attempt]) -> list[_Attempt]:
    """Returns the others: the first attempt at each grounding and claim."""
    first: dict[tuple[str, str], _Attempt] = {}
    for attempt in attempts:
        pair = (attempt.claim.grounding, attempt.claim.claim)
        if pair in first:
            attempt.reject("duplicate", "an earlier record has the same grounding and claim")
        else:
            first[pair] = attempt
    return list(first.values())


def _judge_payload(attempt: _Attempt, reply: Reply, teacher: str, contract: Contract) -> None:
    if reply.error is None:
        attempt.said = reply.content
    try:
        attempt.proposal = read_proposal(reply, contract)
        attempt.row = proposed_row(attempt.claim, attempt.proposal, Origin(model=teacher), contract)
    except Rejected as rejected:
        attempt.reject(rejected.reason, rejected.detail)


def _settle_declarations(
    attempts: Sequence[_Attempt],
    shape: Shape,
    contract: Contract,
    ask_repair: Callable[[list[Request]], Sequence[Reply]],
) -> None:
    proposals = [(raw_input(attempt.claim, contract), attempt.proposal) for attempt in attempts]
    outcomes = repair_proposals(shape, proposals, ask_repair)
    for attempt, settled in zip(attempts, outcomes, strict=True):
        if settled.repair:
            attempt.repair = settled.repair.content
        if settled.fault:
            attempt.reject(settled.fault, settled.detail)
