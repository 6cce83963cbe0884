"""From a selector's reply to a tool's verdict, or to the reason why there is none."""

import math
from typing import Any, Literal

from msgspec import Struct

from ...prompt.reply import parse_reply
from ...source.roles import Role
from ...source.trajectory import DEFER, Call, Label
from ...validators.contract import Contract
from ...validators.guard import guard
from ...validators.replies import verify_reply
from ..models import Reply
from .rivals import is_unrivalled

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
    call: Call | None = None
    #: What the registry returned, a failure too.
    result: dict[str, Any] | None = None
    #: None where the tool may decide.
    reason: Reason | None = None
    detail: str | None = None
    #: The verdict is of a kind with a threshold of its own and reaches that, so it decides at any threshold.
    exempt: bool = False

    @property
    def tool_label(self) -> Label | None:
        """What the tool says, whether or not it may decide."""
        return self.result.get("label") if self.result else None


def decide(
    reply: Reply,
    grounding: str,
    claim: str,
    contract: Contract,
    threshold: float | None = None,
    support_threshold: float | None = None,
    unrivalled_threshold: float | None = None,
) -> Decision:
    """Parse, run and guard one reply. Whatever the reply holds, a failure is returned and never raised."""
    if reply.error is not None:
        return Decision(reason="model_error", detail=reply.error)
    form = verify_reply("tool_args" if reply.tool_calls else "json_format", [], reply.message)
    if reply.truncated or form.status != "passed":
        return Decision(
            reason="parse_failure",
            detail="cut off at the token limit" if reply.truncated else form.reason,
        )
    try:
        call = parse_reply(reply.message)
    except ValueError as error:
        return Decision(reason="parse_failure", detail=str(error))
    if call.name == DEFER:
        if reason := contract.family_of(call):
            return Decision(call, None, "deferred", reason)
        return Decision(
            reason="parse_failure", detail="a deferral has one argument, a reason of this toolset"
        )
    result = contract.execute(call.as_dict())
    if result["status"] != "ok":
        return Decision(call, result, "tool_failure", f"{result['code']}: {result['message']}")
    if refusal := guard(call, result, grounding, claim, contract):
        return Decision(call, result, "guarded", refusal)
    own = support_threshold if result["label"] == "1" else unrivalled_threshold
    if own is not None and has_own_threshold(call, result["label"], grounding, contract):
        if (reply.confidence or 0.0) >= own:
            return Decision(call, result, exempt=True)
        threshold = threshold and min(threshold, own)
    if threshold and (reply.confidence is None or not reply.confidence >= threshold):
        confidence = "unknown" if reply.confidence is None else f"{reply.confidence:.4g}"
        return Decision(
            call,
            result,
            "low_confidence",
            f"the confidence is {confidence}, and {threshold:.4g} is needed",
        )
    return Decision(call, result)


def has_own_threshold(call: Call, label: Label, grounding: str, contract: Contract) -> bool:
    """Whether the grounding itself speaks for this verdict, so that less confidence will do."""
    if label == "0":
        return is_unrivalled(call, grounding, contract)
    operation = contract.operation_of(call)
    roles = operation.roles.values() if operation else ()
    # A count copies no number, and a model that has read the claim can write a mask to match it.
    return Role.MASK not in roles or Role.OPERAND in roles
