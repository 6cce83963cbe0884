"""Scoring one reply against its case."""

from decimal import Decimal

import msgspec
from msgspec import Struct

from ...source import read_numbers
from ...source.trajectory import Call, Label
from ...validators.contract import Contract
from ..checking.decision import Decision, decide
from ..checking.typed_numbers import read_typed_number
from ..models import Reply
from .cases import Case


class Score(Struct, frozen=True):
    """A case, and what became of the selector's reply to it."""

    case: Case
    decision: Decision
    confidence: float | None = None
    fallback_label: Label | None = None

    @property
    def parsed(self) -> bool:
        """The reply is one well-formed call or deferral."""
        return self.decision.call is not None

    @property
    def route_right(self) -> bool:
        """The reply calls a tool, or defers, as the case should."""
        return self.decision.call is not None and self.decision.call.route == self.case.route

    @property
    def exact(self) -> bool:
        """The reply is the target call, in any key order."""
        return self.parsed and _spelled(self.decision.call) == _spelled(self.case.call)

    @property
    def verdict_right(self) -> bool:
        """The tool gave the case's label, whether or not it may decide."""
        return self.decision.tool_label == self.case.label

    @property
    def solved(self) -> bool:
        """A tool claim whose call gave the right `actual` and label, even if it may not decide."""
        if self.case.route != "tool" or self.decision.result is None or not self.verdict_right:
            return False
        if self.case.actual is None:
            return True
        return _same_value(self.decision.result["actual"], self.case.actual)

    @property
    def passed_guard(self) -> bool:
        """The call ran and the guard let it through, whatever its confidence."""
        return self.decision.reason in (None, "low_confidence")

    @property
    def decided(self) -> bool:
        """The call passed the guard and the threshold, so active mode takes its verdict."""
        return self.decision.reason is None

    @property
    def hybrid_right(self) -> bool:
        """Active mode gives the case's label, by the tool or else by the verifier."""
        return self.verdict_right if self.decided else self.verifier_right

    @property
    def verifier_right(self) -> bool:
        """The verifier alone gives the case's label."""
        return self.fallback_label == self.case.label


def score_reply(
    case: Case,
    reply: Reply,
    contract: Contract,
    threshold: float | None = None,
    fallback_label: Label | None = None,
) -> Score:
    """Parse, run and guard a reply as `check` would, and set the outcome beside its case."""
    decision = decide(reply, case.grounding, case.claim, contract, threshold)
    return Score(case, decision, reply.confidence, fallback_label)


def _spelled(call: Call | None) -> bytes:
    # As JSON, since Python holds true equal to 1.
    return msgspec.json.encode(call, order="sorted")


def _same_value(computed: str, expected: str) -> bool:
    """Whether a tool's `actual` is the one that a user wrote down."""
    if computed.casefold() == expected.strip().casefold():
        return True
    value = read_typed_number(computed)
    if value is None:
        return False
    typed = read_typed_number(expected)
    if typed is not None:
        return value == typed
    return value in _values_in_words(expected.strip())


def _values_in_words(text: str) -> list[Decimal]:
    """What "minus 20" or "4.9 million" may stand for: only some tools expand a scale."""
    numbers = read_numbers(text)
    if len(numbers) != 1:
        return []
    [number] = numbers
    if (number.start, number.end) != (0, len(text)):
        return []
    return [Decimal(number.printed), number.value]
