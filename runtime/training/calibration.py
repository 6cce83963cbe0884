"""Choosing the confidence below which a selector's calls fall back to the verifier.

A selector's usual mistake is a number from the wrong row or year, which nearly always refutes the
claim. So its verdicts are sorted into kinds, and each kind gets a threshold of its own.
"""

from collections.abc import Sequence
from enum import Enum, auto
from itertools import groupby
from typing import NamedTuple

from msgspec import Struct

from ...source.trajectory import Trajectory
from ...validators.contract import Contract
from ..checking.decision import NEVER, decide, has_own_threshold
from ..models import Reply


class Calibration(Struct, frozen=True, kw_only=True):
    """The thresholds and the counts behind them, as calibration.json holds them."""

    #: The share of verdicts that was to be right.
    precision: float
    #: A call that reaches this decides, whatever its kind.
    threshold: float
    rows: int
    tool_rows: int
    #: The tool verdicts that the guard let through, and how many of them were right.
    verdicts: int
    right: int
    #: The same for those that also reach their threshold.
    kept: int
    kept_right: int
    #: Enough for a call that supports its claim.
    support_threshold: float
    #: Enough for a call that refutes a claim which no other choice of operands would support.
    unrivalled_threshold: float


class _Kind(Enum):
    SUPPORT = auto()
    UNRIVALLED = auto()
    OTHER = auto()


class _Verdict(NamedTuple):
    confidence: float
    right: bool


def calibrate(
    rows: Sequence[Trajectory], replies: Sequence[Reply], contract: Contract, precision: float
) -> Calibration:
    """Find the lowest thresholds at which a share of `precision` of the tool verdicts is right.

    `replies` holds the selector's reply to each of `rows`.
    """
    by_kind: dict[_Kind, list[_Verdict]] = {kind: [] for kind in _Kind}
    for row, reply in zip(rows, replies, strict=True):
        if judged := _judge(row, reply, contract):
            kind, verdict = judged
            by_kind[kind].append(verdict)

    thresholds = _thresholds(by_kind, precision)
    verdicts: list[_Verdict] = []
    kept: list[_Verdict] = []
    for kind, of_kind in by_kind.items():
        verdicts += of_kind
        kept += [verdict for verdict in of_kind if verdict.confidence >= thresholds[kind]]

    return Calibration(
        precision=precision,
        threshold=thresholds[_Kind.OTHER],
        support_threshold=thresholds[_Kind.SUPPORT],
        unrivalled_threshold=thresholds[_Kind.UNRIVALLED],
        rows=len(rows),
        tool_rows=sum(row.route == "tool" for row in rows),
        verdicts=len(verdicts),
        right=sum(verdict.right for verdict in verdicts),
        kept=len(kept),
        kept_right=sum(verdict.right for verdict in kept),
    )


def lowest_threshold(verdicts: Sequence[tuple[float, bool]], precision: float) -> float:
    """The lowest confidence at and above which a share of `precision` of the verdicts is right.

    A verdict is its confidence and whether it is right. The result is 0 if no threshold is needed,
    and `NEVER` if none is enough.
    """
    threshold = NEVER
    kept = 0
    right = 0
    surest_first = sorted(verdicts, reverse=True)
    for confidence, tied in groupby(surest_first, key=lambda verdict: verdict[0]):
        outcomes = [is_right for _, is_right in tied]
        kept += len(outcomes)
        right += sum(outcomes)
        if right / kept >= precision:
            threshold = 0.0 if kept == len(verdicts) else confidence
    return threshold


def _judge(row: Trajectory, reply: Reply, contract: Contract) -> tuple[_Kind, _Verdict] | None:
    """The reply's tool verdict and its kind, or None if it falls back at any confidence."""
    decision = decide(reply, row.grounding, row.claim, contract)
    call, result = decision.call, decision.result
    if decision.reason or not call or not result:
        return None

    confidence = reply.confidence or 0.0
    label_is_right = decision.tool_label == row.label
    stands_apart = has_own_threshold(call, result["label"], row.grounding, contract)
    if stands_apart and decision.tool_label == "0":
        return _Kind.UNRIVALLED, _Verdict(confidence, label_is_right)

    # A wrong call on a false claim gets the label by luck, so its value must be right too.
    value_is_right = row.result is not None and result["actual"] == row.result.actual
    kind = _Kind.SUPPORT if stands_apart else _Kind.OTHER
    return kind, _Verdict(confidence, label_is_right and value_is_right)


def _thresholds(by_kind: dict[_Kind, list[_Verdict]], precision: float) -> dict[_Kind, float]:
    """Each kind's threshold. That of the other verdicts is the general one, and the highest."""
    lowest = {kind: lowest_threshold(verdicts, precision) for kind, verdicts in by_kind.items()}
    # Any call that reaches the general threshold decides, so it must do for every kind that came.
    needed = [lowest[kind] for kind, verdicts in by_kind.items() if verdicts]
    general = max([lowest[_Kind.OTHER], *needed])
    return {
        _Kind.SUPPORT: min(lowest[_Kind.SUPPORT], general),
        _Kind.UNRIVALLED: min(lowest[_Kind.UNRIVALLED], general),
        _Kind.OTHER: general,
    }
