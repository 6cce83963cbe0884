"""The confidence below which a selector's calls fall back."""

from collections.abc import Sequence
from itertools import groupby

from msgspec import Struct

from ...source.trajectory import Trajectory
from ...validators.contract import Contract
from ..decision import NEVER, decide
from ..models import Reply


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


def calibrate(
    rows: Sequence[Trajectory], replies: Sequence[Reply], contract: Contract, precision: float
) -> Calibration:
    by_label: dict[str, list[tuple[float, bool]]] = {"0": [], "1": []}
    for row, reply in zip(rows, replies, strict=True):
        decision = decide(reply, row.grounding, row.claim, contract)
        if decision.reason is None and decision.result:
            # A wrong call on a false claim gets the label by luck, so the computed value must be right too.
            found = decision.result["actual"], decision.result["label"]
            right = bool(row.result and found == (row.result.actual, row.label))
            by_label[decision.result["label"]].append((reply.confidence or 0.0, right))
    # Wrong operands seldom give the claimed value, so a call that supports its claim can be trusted sooner.
    support = lowest_threshold(by_label["1"], precision)
    supports = [(NEVER if confidence >= support else confidence, right) for confidence, right in by_label["1"]]
    verdicts = by_label["0"] + supports
    threshold = lowest_threshold(verdicts, precision)
    kept = [right for confidence, right in verdicts if confidence >= threshold]
    return Calibration(
        precision=precision,
        threshold=threshold,
        rows=len(rows),
        tool_rows=sum(row.route == "tool" for row in rows),
        verdicts=len(verdicts),
        right=sum(right for _, right in verdicts),
        kept=len(kept),
        kept_right=sum(kept),
        support_threshold=min(support, threshold),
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
