"""The report of an evaluation, and each case's line of detail."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any, get_args

from msgspec import Struct

from ...source.trajectory import Route
from .cases import Case
from .figures import CurvePoint, Figures, coverage_curve, summarize
from .scoring import Score

#: The models, pins and thresholds that a report's figures are of.
Setup = dict[str, str | float | None]


class Decoder(Struct, frozen=True):
    """The figures of one way of replying to the cases."""

    overall: Figures
    #: Of the tool claims, by family.
    families: dict[str, Figures]


class Report(Struct, frozen=True):
    """What `eval --json` prints."""

    setup: Setup
    overall: Figures
    #: By the cases' right route, and then by family.
    families: dict[Route, dict[str, Figures]]
    #: "seen", "unseen" and "unseen wording" and so on. Empty unless some case is unseen.
    novelty: dict[str, Figures]
    curve: list[CurvePoint]
    #: "free", "narrowed" and "baseline", as far as there are such replies. One is `overall` again.
    decoders: dict[str, Decoder]


def make_report(
    scores: Sequence[Score], decoders: Mapping[str, Sequence[Score]], verified: bool, setup: Setup
) -> Report:
    """The figures overall, by family, novelty and decoder. `verified` adds the verifier's."""
    novelty: dict[str, list[Score]] = defaultdict(list)
    for score in scores:
        for name in _novelty_groups(score.case):
            novelty[name].append(score)
    return Report(
        setup=setup,
        overall=summarize(scores, verified),
        families={route: _by_family(scores, route, verified) for route in get_args(Route)},
        novelty=_summarize_each(novelty, verified) if "unseen" in novelty else {},
        curve=coverage_curve(scores),
        decoders={
            name: Decoder(summarize(own, verified), _by_family(own, "tool", verified))
            for name, own in decoders.items()
        },
    )


def _by_family(scores: Sequence[Score], route: Route, verified: bool) -> dict[str, Figures]:
    families: dict[str, list[Score]] = defaultdict(list)
    for score in scores:
        if score.case.route == route:
            families[score.case.family].append(score)
    return _summarize_each(families, verified)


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
