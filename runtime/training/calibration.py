"""Choosing the confidence at which a call that the guard cannot read may decide."""

from collections.abc import Sequence
from itertools import groupby

from msgspec import Struct

from ...source.trajectory import Trajectory
from ...validators.contract import Contract
from ..checking.decision import NEVER, Decision, decide
from ..models import Reply


class Calibration(Struct, frozen=True, kw_only=True):
    """The threshold and the counts behind it, as calibration.json holds them."""

    #: The share of the unread calls' verdicts that was to be right.
    precision: float
    #: An unread call that reaches this decides. A confirmed one always does.
    threshold: float
    rows: int
    tool_rows: int
    #: The tool verdicts that the guard did not contradict, and how many of them were right.
    verdicts: int
    right: int
    #: The same for those that decide: the confirmed, and the unread that reach the threshold.
    kept: int
    kept_right: int
    confirmed: int


def calibrate(
    rows: Sequence[Trajectory], replies: Sequence[Reply], contract: Contract, precision: float
) -> Calibration:
    """Find the lowest threshold at which a share of `precision` of the unread calls is right.

    `replies` holds the selector's reply to each of `rows`.
    """
    confirmed: list[bool] = []
    unread: list[tuple[float, bool]] = []
    for row, reply in zip(rows, replies, strict=True):
        decision = decide(reply, row.grounding, row.claim, contract, threshold=0)
        if decision.confirmed:
            confirmed.append(decision.tool_label == row.label)
        elif decision.reason is None:
            unread.append((reply.confidence or 0.0, _is_right(decision, row)))

    threshold = lowest_threshold(unread, precision)
    kept = confirmed + [right for confidence, right in unread if confidence >= threshold]
    return Calibration(
        precision=precision,
        threshold=threshold,
        rows=len(rows),
        tool_rows=sum(row.route == "tool" for row in rows),
        verdicts=len(confirmed) + len(unread),
        right=sum(confirmed) + sum(right for _, right in unread),
        kept=len(kept),
        kept_right=sum(kept),
        confirmed=len(confirmed),
    )


def lowest_threshold(verdicts: Sequence[tuple[float, bool]], precision: float) -> float:
    """The lowest confidence at and above which a share of `precision` of the verdicts is right.

    A verdict is its confidence and whether it is right. The result is `NEVER` if none is enough.
    One more wrong verdict is counted in, so that a few lucky ones cannot open the way for all.
    """
    threshold = NEVER
    kept = 0
    right = 0
    surest_first = sorted(verdicts, reverse=True)
    for confidence, tied in groupby(surest_first, key=lambda verdict: verdict[0]):
        outcomes = [is_right for _, is_right in tied]
        kept += len(outcomes)
        right += sum(outcomes)
        if right / (kept + 1) >= precision:
            threshold = confidence
    return threshold


def _is_right(decision: Decision, row: Trajectory) -> bool:
    """A wrong call on a false claim gets the label by luck, so its value must be right too."""
    if decision.result is None or row.result is None:
        return False
    return decision.tool_label == row.label and decision.result["actual"] == row.result.actual
