"""Many scores as rates with their intervals, and as a curve over the thresholds."""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from itertools import groupby

from msgspec import Struct

from ..checking.decision import NEVER
from .scoring import Score

_Z_95 = 1.959964
_PLACES = 6


class Rate(Struct, frozen=True):
    """`count` of `total`, with its 95% Wilson interval. The rest is null where `total` is 0."""

    count: int
    total: int
    rate: float | None = None
    low: float | None = None
    high: float | None = None


def rate_of(outcomes: Iterable[bool]) -> Rate:
    """The share of the outcomes that are true."""
    tally = Counter(outcomes)
    count = tally[True]
    total = tally.total()
    if not total:
        return Rate(count=0, total=0)
    centre = count + _Z_95**2 / 2
    weight = total + _Z_95**2
    spread = _Z_95 * math.sqrt(count * (total - count) / total + _Z_95**2 / 4)
    return Rate(
        count=count,
        total=total,
        rate=round(count / total, _PLACES),
        # Rounding can leave a bound of zero just below it, which would print as -0.0.
        low=round(abs(centre - spread) / weight, _PLACES),
        high=round((centre + spread) / weight, _PLACES),
    )


class Verdicts(Struct, frozen=True):
    """The tool's verdicts that are left at one step."""

    #: Of all cases, those that have such a verdict.
    coverage: Rate
    #: Of the tool claims, those with such a verdict and the right `actual` and label.
    solved: Rate
    #: Of these verdicts, the right ones, also on claims that should have been deferred.
    verdicts_right: Rate


class Hybrid(Struct, frozen=True):
    """The verifier alone, against active mode with that verifier as its fallback."""

    verifier_accuracy: Rate
    hybrid_accuracy: Rate
    #: Cases that the verifier alone gets wrong and active mode right, and the reverse.
    repairs: int
    regressions: int
    #: Cases for which the verifier gave no label. They count as wrong.
    unlabelled: int


class Figures(Struct, frozen=True):
    """All that is reported of one set of cases."""

    cases: int
    parse_rate: Rate
    route_accuracy: Rate
    #: Of the cases that have a target call.
    exact_call: Rate
    #: Every successful call; those that pass the guard; those that also reach the threshold.
    raw: Verdicts
    after_guard: Verdicts
    after_threshold: Verdicts
    #: Cases by the reason for which they fall back.
    fallbacks: dict[str, int]
    hybrid: Hybrid | None


def summarize(scores: Sequence[Score], verified: bool = False) -> Figures:
    """The figures of these scores. `verified` says that a verifier has labelled them too."""
    reasons = Counter(score.decision.reason for score in scores if score.decision.reason)
    return Figures(
        cases=len(scores),
        parse_rate=rate_of(score.parsed for score in scores),
        route_accuracy=rate_of(score.route_right for score in scores),
        exact_call=rate_of(score.exact for score in scores if score.case.call),
        raw=_verdicts(scores, lambda score: score.decision.tool_label is not None),
        after_guard=_verdicts(scores, lambda score: score.passed_guard),
        after_threshold=_verdicts(scores, lambda score: score.decided),
        fallbacks=dict(reasons.most_common()),
        hybrid=_hybrid(scores) if verified else None,
    )


def _verdicts(scores: Sequence[Score], is_kept: Callable[[Score], bool]) -> Verdicts:
    tool_claims = [score for score in scores if score.case.route == "tool"]
    return Verdicts(
        coverage=rate_of(is_kept(score) for score in scores),
        solved=rate_of(is_kept(score) and score.solved for score in tool_claims),
        verdicts_right=rate_of(score.verdict_right for score in scores if is_kept(score)),
    )


def _hybrid(scores: Sequence[Score]) -> Hybrid:
    return Hybrid(
        verifier_accuracy=rate_of(score.verifier_right for score in scores),
        hybrid_accuracy=rate_of(score.hybrid_right for score in scores),
        repairs=sum(score.hybrid_right and not score.verifier_right for score in scores),
        regressions=sum(score.verifier_right and not score.hybrid_right for score in scores),
        unlabelled=sum(score.fallback_label is None for score in scores),
    )


class CurvePoint(Struct, frozen=True):
    """How many cases the tool decides at one threshold, how many wrongly, and how many solved."""

    threshold: float
    decided: int
    wrong: int
    solved: int


def coverage_curve(scores: Iterable[Score]) -> list[CurvePoint]:
    """One point for each confidence of a call that passed the guard, from the highest down."""
    passed = [score for score in scores if score.passed_guard]
    passed.sort(key=_highest_threshold, reverse=True)
    points: list[CurvePoint] = []
    decided = wrong = solved = 0
    for threshold, tied in groupby(passed, _highest_threshold):
        for score in tied:
            decided += 1
            wrong += not score.verdict_right
            solved += score.solved
        points.append(CurvePoint(threshold, decided, wrong, solved))
    return points


def _highest_threshold(score: Score) -> float:
    """The highest threshold at which the call still decides."""
    if score.decision.confirmed:
        return NEVER
    return score.confidence or 0.0
