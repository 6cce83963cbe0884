"""Evaluating a selector: gathering what it and the verifier say of each case, and the report on that."""

from collections.abc import Iterable, Sequence
from typing import Any

from msgspec import Struct

from ...source.errors import InputError
from ...source.trajectory import Route
from ..checking.selector import Selector
from ..checking.verifier import verify_claims
from ..models import Journal, Model
from .cases import Answer, Case
from .scoring import CurvePoint, Figures, Score, coverage_curve, summarize


class Report(Struct, frozen=True):
    #: The models, pins and threshold that the figures are of.
    setup: dict[str, str | float | None]
    overall: Figures
    #: By the cases' right route, and then by family.
    families: dict[Route, dict[str, Figures]]
    #: "seen", "unseen" and "unseen wording" and so on. Empty unless some case is unseen.
    novelty: dict[str, Figures]
    curve: list[CurvePoint]


def ask_selector(
    cases: Sequence[Case],
    answers: dict[str, Answer],
    selector: Selector,
    journal: Journal | None = None,
) -> None:
    """Fill in the replies that `answers` lacks."""
    replies = [(case, answers.setdefault(case.id, Answer()).reply) for case in cases]
    waiting = [case for case, reply in replies if reply is None or (reply.error and selector.model)]
    if waiting and selector.model is None:
        raise InputError(
            f"{len(waiting):,} of {len(cases):,} cases have no reply, such as {waiting[0].id!a}; "
            "name a selector with --model, or give its replies with --replies"
        )
    for case, reply in zip(waiting, selector.replies(_pairs(waiting), journal), strict=True):
        answers[case.id].reply = reply


def ask_verifier(
    cases: Sequence[Case],
    answers: dict[str, Answer],
    verifier: Model,
    journal: Journal | None = None,
) -> None:
    """Fill in the verifier's labels that `answers` lacks. It sees every case, since it is scored alone too."""
    waiting = [case for case in cases if answers[case.id].fallback_label is None]
    for case, said in zip(waiting, verify_claims(verifier, _pairs(waiting), journal), strict=True):
        answers[case.id].fallback_label, answers[case.id].verified = said.value, True


def _pairs(cases: Iterable[Case]) -> list[tuple[str, str]]:
    return [(case.grounding, case.claim) for case in cases]


def score_answers(
    cases: Sequence[Case], answers: dict[str, Answer], selector: Selector
) -> list[Score]:
    return [
        Score(
            case,
            selector.decide(answer.reply, case.grounding, case.claim),
            answer.reply.confidence,
            answer.fallback_label,
        )
        for case in cases
        if (answer := answers[case.id]).reply
    ]


def make_report(
    scores: Sequence[Score], verified: bool, setup: dict[str, str | float | None]
) -> Report:
    families: dict[Route, dict[str, list[Score]]] = {"tool": {}, "defer": {}}
    novelty: dict[str, list[Score]] = {}
    for score in sorted(scores, key=lambda score: score.case.family):
        case = score.case
        families[case.route].setdefault(case.family, []).append(score)
        if case.unseen is not None:
            for name in (
                ("unseen", *(f"unseen {what}" for what in case.unseen))
                if case.unseen
                else ("seen",)
            ):
                novelty.setdefault(name, []).append(score)
    return Report(
        setup,
        summarize(scores, verified),
        {
            route: {name: summarize(own, verified) for name, own in named.items()}
            for route, named in families.items()
        },
        {
            name: summarize(novelty[name], verified)
            for name in sorted(novelty)
            if "unseen" in novelty
        },
        coverage_curve(scores),
    )


def describe(score: Score) -> dict[str, Any]:
    """One case's outcome, for reading a selector's mistakes."""
    case, decision = score.case, score.decision
    return {
        **{
            "id": case.id,
            "family": case.family,
            "route": case.route,
            "claim": case.claim,
            "label": case.label,
        },
        **{
            "target": case.call,
            "actual": case.actual,
            "call": decision.call,
            "result": decision.result,
        },
        **{"reason": decision.reason, "detail": decision.detail, "confidence": score.confidence},
        **{"route_right": score.route_right, "exact": score.exact, "solved": score.solved},
        **{
            "wrong_verdict": score.decided and not score.verdict_right,
            "fallback_label": score.fallback_label,
        },
        "grounding": case.grounding,
    }
