"""Scoring one reply against its case, and many scores as rates with their intervals."""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from decimal import Decimal, InvalidOperation
from itertools import groupby

import msgspec
from msgspec import Struct

from ...source.trajectory import Call, Label
from ...validators.contract import Contract
from ..checking.decision import NEVER, Decision, decide
from ..models import Reply
from .cases import Case

_Z_95 = 1.959964


class Score(Struct, frozen=True):
    case: Case
    decision: Decision
    confidence: float | None = None
    fallback_label: Label | None = None

    @property
    def parsed(self) -> bool:
        return self.decision.call is not None

    @property
    def route_right(self) -> bool:
        return self.decision.call is not None and self.decision.call.route == self.case.route

    @property
    def exact(self) -> bool:
        return self.parsed and _spelled(self.decision.call) == _spelled(self.case.call)

    @property
    def verdict_right(self) -> bool:
        """The tool gave the case's label, whether or not it may decide."""
        return self.decision.tool_label == self.case.label

    @property
    def solved(self) -> bool:
        """A tool claim whose call gave the right `actual` and label, whether or not it may decide."""
        if self.case.route != "tool" or self.decision.result is None or not self.verdict_right:
            return False
        return self.case.actual is None or _same_value(
            self.decision.result["actual"], self.case.actual
        )

    @property
    def passed_guard(self) -> bool:
        return self.decision.reason in (None, "low_confidence")

    @property
    def decided(self) -> bool:
        """The call passed the guard and the threshold, so active mode takes its verdict."""
        return self.decision.reason is None

    @property
    def hybrid_right(self) -> bool:
        return self.verdict_right if self.decided else self.verifier_right

    @property
    def verifier_right(self) -> bool:
        return self.fallback_label == self.case.label


def score_reply(
    case: Case,
    reply: Reply,
    contract: Contract,
    threshold: float | None = None,
    fallback_label: Label | None = None,
) -> Score:
    return Score(
        case,
        decide(reply, case.grounding, case.claim, contract, threshold),
        reply.confidence,
        fallback_label,
    )


def _spelled(call: Call | None) -> bytes:
    # As JSON, since Python holds true equal to 1.
    return msgspec.json.encode(call, order="sorted")


def _same_value(first: str, second: str) -> bool:
    try:
        return first == second or Decimal(first) == Decimal(second)
    except InvalidOperation:
        return False


class Rate(Struct, frozen=True):
    """`count` of `total`, with its 95% Wilson interval. The last three are null where `total` is 0."""

    count: int
    total: int
    rate: float | None = None
    low: float | None = None
    high: float | None = None


def rate_of(outcomes: Iterable[bool]) -> Rate:
    tally = Counter(outcomes)
    count, total = tally[True], tally.total()
    if not total:
        return Rate(0, 0)
    centre, weight = count + _Z_95**2 / 2, total + _Z_95**2
    spread = _Z_95 * math.sqrt(count * (total - count) / total + _Z_95**2 / 4)
    return Rate(
        count,
        total,
        *(
            round(abs(x), 6)
            for x in (count / total, (centre - spread) / weight, (centre + spread) / weight)
        ),
    )


class Verdicts(Struct, frozen=True):
    """The tool's verdicts that are left at one step."""

    #: Of all cases, those that have such a verdict.
    coverage: Rate
    #: Of the tool claims, those with such a verdict and the right `actual` and label.
    solved: Rate
    #: Of these verdicts, the right ones. A call on a claim that should have been deferred counts too.
    verdicts_right: Rate


class Hybrid(Struct, frozen=True):
    verifier_accuracy: Rate
    hybrid_accuracy: Rate
    #: Cases that the verifier alone gets wrong and active mode right, and the reverse.
    repairs: int
    regressions: int
    #: Cases for which the verifier gave no label. They count as wrong.
    unlabelled: int


class Figures(Struct, frozen=True):
    cases: int
    parse_rate: Rate
    route_accuracy: Rate
    #: Of the cases that have a target call.
    exact_call: Rate
    #: Every successful call; those that pass the guard; those that also reach the threshold, and so decide.
    raw: Verdicts
    after_guard: Verdicts
    after_threshold: Verdicts
    #: Cases by the reason for which they fall back.
    fallbacks: dict[str, int]
    hybrid: Hybrid | None


def summarize(scores: Sequence[Score], verified: bool = False) -> Figures:
    def verdicts(kept: Callable[[Score], bool]) -> Verdicts:
        return Verdicts(
            rate_of(map(kept, scores)),
            rate_of(kept(score) and score.solved for score in scores if score.case.route == "tool"),
            rate_of(score.verdict_right for score in scores if kept(score)),
        )

    hybrid = Hybrid(
        rate_of(score.verifier_right for score in scores),
        rate_of(score.hybrid_right for score in scores),
        sum(score.hybrid_right and not score.verifier_right for score in scores),
        sum(score.verifier_right and not score.hybrid_right for score in scores),
        sum(score.fallback_label is None for score in scores),
    )
    return Figures(
        len(scores),
        rate_of(score.parsed for score in scores),
        rate_of(score.route_right for score in scores),
        rate_of(score.exact for score in scores if score.case.call),
        verdicts(lambda score: score.decision.tool_label is not None),
        verdicts(lambda score: score.passed_guard),
        verdicts(lambda score: score.decided),
        dict(
            Counter(
                score.decision.reason for score in scores if score.decision.reason
            ).most_common()
        ),
        hybrid if verified else None,
    )


class CurvePoint(Struct, frozen=True):
    """At this threshold: how many cases the tool decides, how many of them wrongly, and how many it solves."""

    threshold: float
    decided: int
    wrong: int
    solved: int


def coverage_curve(scores: Iterable[Score]) -> list[CurvePoint]:
    """One point for each confidence of a call that passed the guard, from the highest down."""

    def highest_threshold(score: Score) -> float:
        return NEVER if score.decision.exempt else score.confidence or 0.0

    passed = sorted(
        (score for score in scores if score.passed_guard), key=highest_threshold, reverse=True
    )
    points: list[CurvePoint] = []
    decided = wrong = solved = 0
    for threshold, tied in groupby(passed, highest_threshold):
        for score in tied:
            decided, wrong, solved = (
                decided + 1,
                wrong + (not score.verdict_right),
                solved + score.solved,
            )
        points.append(CurvePoint(threshold, decided, wrong, solved))
    return points
