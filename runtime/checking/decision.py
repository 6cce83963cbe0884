"""From a selector's reply to a tool's verdict, or to the reason why there is none."""

import math
from typing import Any, Literal

from msgspec import Struct

from ...prompt.reply import parse_reply
from ...source.text.calls import Finding
from ...source.text.documents import read_document
from ...source.trajectory import DEFER, Call, Label
from ...validators.contract import Contract
from ...validators.guard import read_live_call
from ..models import Reply

#: Why a claim falls back, in the order of the steps that can stop it.
Reason = Literal[
    "model_error",
    "parse_failure",
    "deferred",
    "tool_failure",
    "guarded",
    "low_confidence",
    "shadow",
]
#: A threshold that no probability reaches.
NEVER = math.nextafter(1.0, 2.0)


class Decision(Struct, frozen=True):
    """What became of one reply."""

    call: Call | None = None
    #: What the registry returned, a failure too.
    result: dict[str, Any] | None = None
    #: None where the tool may decide.
    reason: Reason | None = None
    detail: str | None = None
    #: What the guard found. None where no call reached it.
    finding: Finding | None = None

    @property
    def confirmed(self) -> bool:
        """Whether the reader confirms the call, which then decides at any threshold."""
        return self.finding is not None and self.finding.outcome == "confirmed"

    @property
    def addresses(self) -> list[dict[str, Any]]:
        """Each operand's argument, span and address, as JSON has them."""
        operands = self.finding.operands if self.finding else ()
        return [{"argument": name, **figure.as_dict()} for name, figure in operands]

    @property
    def tool_label(self) -> Label | None:
        """What the tool says, whether or not it may decide."""
        return self.result.get("label") if self.result else None


def decide(
    reply: Reply, grounding: str, claim: str, contract: Contract, threshold: float | None = None
) -> Decision:
    """Parse, run and guard one reply. Whatever it holds, a failure is returned and never raised.

    An unread call decides only if there is a threshold and the reply's confidence reaches it.
    """
    if reply.error is not None:
        return Decision(reason="model_error", detail=reply.error)
    try:
        call = read_call(reply, contract)
    except ValueError as error:
        return Decision(reason="parse_failure", detail=str(error))
    if call.name == DEFER:
        if reason := contract.family_of(call):
            return Decision(call, reason="deferred", detail=reason)
        detail = "a deferral has one argument, a reason of this toolset"
        return Decision(reason="parse_failure", detail=detail)

    result = contract.execute(call.as_dict())
    if result["status"] != "ok":
        return Decision(call, result, "tool_failure", f"{result['code']}: {result['message']}")

    finding = read_live_call(call, result, read_document(grounding), claim, contract)
    if finding.outcome == "contradicted":
        return Decision(call, result, "guarded", finding.detail, finding)
    if finding.outcome == "unread" and (lack := _lack_of_confidence(reply, threshold)):
        return Decision(call, result, "low_confidence", f"{finding.detail}; {lack}", finding)
    return Decision(call, result, finding=finding)


def read_call(reply: Reply, contract: Contract) -> Call:
    """The one call in a reply. Raises ValueError, which says why, if there is none."""
    reply.require_whole()
    return parse_reply(reply.message, contract.prompts["full"].tools)


def _lack_of_confidence(reply: Reply, threshold: float | None) -> str | None:
    if threshold is None:
        return "without a threshold only confirmed calls decide"
    if threshold >= NEVER:
        return "this selector's calibration lets only confirmed calls decide"
    if threshold == 0 or (reply.confidence is not None and reply.confidence >= threshold):
        return None
    confidence = "unknown" if reply.confidence is None else f"{reply.confidence:.4g}"
    return f"the confidence is {confidence}, and {threshold:.4g} is needed"
