"""The report of an evaluation, and each case's line of detail."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

from msgspec import Struct

from ...source.trajectory import Route
from .cases import Case
from .figures import CurvePoint, Figures, coverage_curve, summarize
from .scoring import Score

#: The models, pins and thresholds that a report's figures are of.
Setup = dict[str, str | float | None]


class Report(Struct, frozen=True):
    """What `eval --json` prints."""

    setup: Setup
    overall: Figures
    #: By the cases' right route, and then by family.
    families: dict[Route, dict[str, Figures]]
    #: "seen", "unseen" and "unseen wording" and so on. Empty unless some case is unseen.
    novelty: dict[str, Figures]
    curve: list[CurvePoint]


def make_report(scores: Sequence[Score], verified: bool, setup: Setup) -> Report:
    """The figures overall, by family and by novelty. `verified` adds those of the verifier."""
    families: dict[Route, dict[str, list[Score]]] = {"tool": {}, "defer": {}}
    novelty: dict[str, list[Score]] = defaultdict(list)
    for score in sorted(scores, key=lambda score: score.case.family):
        families[score.case.route].setdefault(score.case.family, []).append(score)
        for name in _novelty_groups(score.case):
            novelty[name].append(score)
    return Report(
        setup=setup,
        overall=summarize(scores, verified),
        families={route: _summarize_each(named, verified) for route, named in families.items()},
        novelty=_summarize_each(novelty, verified) if "unseen" in novelty else {},
        curve=coverage_curve(scores),
    )


def _novelty_groups(case: Case) -> list[str]:
    if case.unseen is None:
        return []
    if not case.unseen:
        return ["seen"]
    return ["unseen", *(f"unseen {what}" for what in case.unseen)]


def _summarize_each(groups: Mapping[str, list[Score]], verified: bool) -> dict[str, Figures]:
    return {name: summarize(groups[name], verified) for name in sorted(groups)}


def describe(score: Score) -> dict[str, Any]:
    """One case's outcome, for reading a selector's mistakes."""
    case = score.case
    decision = score.decision
    return {
        "id": case.id,
        "family": case.family,
        "route": case.route,
        "claim": case.claim,
        "label": case.label,
        "target": case.call,
        "actual": case.actual,
        "call": decision.call,
        "result": decision.result,
        "reason": decision.reason,
        "detail": decision.detail,
        "confidence": score.confidence,
        "route_right": score.route_right,
        "exact": score.exact,
        "solved": score.solved,
        "wrong_verdict": score.decided and not score.verdict_right,
        "fallback_label": score.fallback_label,
        "grounding": case.grounding,
        "reading": decision.finding.outcome if decision.finding else None,
        "operands": decision.addresses,
    }
