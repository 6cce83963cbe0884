"""The confidence below which a selector's calls fall back."""

from collections.abc import Sequence
from itertools import groupby

from msgspec import Struct

from ...source.trajectory import Trajectory
from ...validators.contract import Contract
from ..checking.decision import NEVER, decide, has_own_threshold
from ..models import Reply

#: Each verdict's confidence, and whether it is right.
_Verdicts = list[tuple[float, bool]]


class Calibration(Struct, frozen=True, kw_only=True):
    precision: float
    threshold: float
    rows: int
    tool_rows: int
    #: The tool verdicts that the guard let through, and how many were right; then the same at the threshold.
    verdicts: int
    right: int
    kept: int
    kept_right: int
    support_threshold: float = NEVER
    unrivalled_threshold: float = NEVER


def calibrate(
    rows: Sequence[Trajectory], replies: Sequence[Reply], contract: Contract, precision: float
) -> Calibration:
    supports: _Verdicts = []
    unrivalled: _Verdicts = []
    others: _Verdicts = []
    for row, reply in zip(rows, replies, strict=True):
        decision = decide(reply, row.grounding, row.claim, contract)
        if decision.reason or not (decision.call and decision.result):
            continue
        confidence, label_right = reply.confidence or 0.0, decision.tool_label == row.label
        apart = has_own_threshold(decision.call, decision.result["label"], row.grounding, contract)
        if apart and decision.tool_label == "0":
            unrivalled.append((confidence, label_right))
        else:
            # A wrong call on a false claim gets the label by luck, so the computed value must be right too.
            right = bool(
                label_right and row.result and decision.result["actual"] == row.result.actual
            )
            (supports if apart else others).append((confidence, right))
    kinds = supports, unrivalled, others
    # Any call that reaches it decides, so it must do for every kind.
    threshold = max(lowest_threshold(kind, precision) for kind in (others, *filter(None, kinds)))
    lowest = [min(lowest_threshold(kind, precision), threshold) for kind in kinds]
    verdicts = [*supports, *unrivalled, *others]
    kept = [
        right
        for kind, own in zip(kinds, lowest, strict=True)
        for confidence, right in kind
        if confidence >= own
    ]
    return Calibration(
        precision=precision,
        threshold=threshold,
        rows=len(rows),
        tool_rows=sum(row.route == "tool" for row in rows),
        verdicts=len(verdicts),
        right=sum(right for _, right in verdicts),
        kept=len(kept),
        kept_right=sum(kept),
        support_threshold=lowest[0],
        unrivalled_threshold=lowest[1],
    )


def lowest_threshold(verdicts: Sequence[tuple[float, bool]], precision: float) -> float:
    """The lowest confidence at and above which that share of the (confidence, right) verdicts is right."""
    threshold, kept, right = NEVER, 0, 0
    for confidence, tied in groupby(sorted(verdicts, reverse=True), key=lambda verdict: verdict[0]):
        outcomes = [is_right for _, is_right in tied]
        kept, right = kept + len(outcomes), right + sum(outcomes)
        if right / kept >= precision:
            threshold = 0.0 if kept == len(verdicts) else confidence
    return threshold
