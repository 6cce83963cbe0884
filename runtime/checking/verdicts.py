"""What `check` reads and what it answers. Fields are declared in the order of the output."""

from typing import Any, Literal

from msgspec import Struct

from ...source.text.calls import Outcome
from ...source.text.documents import join_chunks
from ...source.trajectory import Call, Label
from .decision import Reason
from .records import Grounding, Recorded, Text


class ListedClaim(Recorded, kw_only=True):
    """One claim of a record, with any answers that are recorded for it."""

    claim: Text


class CheckRecord(Recorded, kw_only=True):
    """One claim, or a whole response."""

    id: str | int | None = None
    grounding: Grounding
    claim: Text | None = None
    response: Text | None = None
    #: These two stand in for the extractor and the judge.
    claims: list[Text | ListedClaim] | None = None
    judge_reply: str | int | None = None

    @property
    def text(self) -> str:
        """The grounding as one text."""
        return join_chunks(self.grounding)

    @property
    def needs_extractor(self) -> bool:
        """Whether a model has yet to list its claims."""
        return self.claim is None and self.claims is None

    def listed_claims(self) -> list[ListedClaim]:
        """The claims that the record itself spells out."""
        if self.claim is not None:
            recorded = {name: getattr(self, name) for name in Recorded.__struct_fields__}
            return [ListedClaim(claim=self.claim, **recorded)]
        return [
            ListedClaim(claim=claim) if isinstance(claim, str) else claim
            for claim in self.claims or ()
        ]


class Verdict(Struct):
    """Whether one claim is supported, and who says so."""

    id: str | int | None
    decided_by: Literal["tool", "fallback"]
    #: Null where a claim falls back and no verifier gives a label.
    label: Label | None
    #: Why it fell back; null where the tool decided.
    reason: Reason | None
    call: Call | None
    result: dict[str, Any] | None
    detail: str | None
    confidence: float | None
    claim: str
    #: What the guard found of the call. Null where no call reached it.
    reading: Outcome | None = None
    #: The span and the address of each operand whose place is known.
    operands: list[dict[str, Any]] = []


class ResponseVerdict(Struct):
    """The verdicts on the claims of one response."""

    id: str | int | None
    #: How many claims have the label "0", and how many have none. Null where extracting failed.
    unsupported: int | None
    undecided: int | None
    #: The direct judge's count of unsupported claims.
    judge_unsupported: int | None
    detail: str | None
    claims: list[Verdict]
