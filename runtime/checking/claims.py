"""Checking claims: selector, parse, guard and tool, or else the fixed verifier."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from msgspec import Struct

from ...source.errors import InputError
from ...source.trajectory import Call, Label
from ..models import Journal, Model, Reply
from .decision import Decision, Reason
from .records import Recorded, Text, as_label, read_records
from .selector import Selector
from .verifier import Said, extract_claims, judge_responses, read_count, verify_claims

Mode = Literal["shadow", "active"]


class Claim(Recorded, kw_only=True):
    claim: Text


class CheckRecord(Recorded, kw_only=True):
    """One claim, or a whole response."""

    id: str | int | None = None
    grounding: Text
    claim: Text | None = None
    response: Text | None = None
    #: These two stand in for the extractor and the judge.
    claims: list[Text | Claim] | None = None
    judge_reply: str | int | None = None


class Verdict(Struct):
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


class ResponseVerdict(Struct):
    id: str | int | None
    #: How many of its claims have the label "0", and how many have none. Null where none could be extracted.
    unsupported: int | None
    undecided: int | None
    #: The direct judge's count of unsupported claims.
    judge_unsupported: int | None
    detail: str | None
    claims: list[Verdict]


@dataclass(frozen=True)
class Checker:
    selector: Selector
    mode: Mode = "shadow"
    verifier: Model | None = None
    extractor: Model | None = None
    judge: Model | None = None
    journal: Journal | None = None

    def read(self, path: str | Path) -> list[CheckRecord]:
        """All of a file's records, so that a mistake in the last is found before any model is called."""
        records: list[CheckRecord] = []
        for place, record in read_records(path, CheckRecord):
            if record.claim is None and record.response is None and record.claims is None:
                raise InputError(f"{place}: a record needs a claim, or a whole response")
            if record.claim is None and record.claims is None and not self.extractor:
                raise InputError(
                    f"{place}: a response needs a chat model to extract its claims; name --extractor"
                )
            answered = self.selector.model or self.verifier or record.fallback_label is not None
            if record.claim is not None and not answered and record.recorded_reply() is None:
                raise InputError(
                    f"{place}: the claim has no recorded reply; name a selector with --model"
                )
            if record.id is None:
                record.id = int(place.rpartition(":")[2])
            records.append(record)
        return records

    def check(self, records: Sequence[CheckRecord]) -> list[Verdict | ResponseVerdict]:
        """One verdict for each record, in order."""
        claims = self._claims(records)
        flat = [
            (record, claim)
            for record, said in zip(records, claims, strict=True)
            for claim in said.value or ()
        ]
        verdicts = iter(self._check_claims(flat))
        checked: list[Verdict | ResponseVerdict] = []
        for record, (found, fault), judged in zip(
            records, claims, self._judge(records), strict=True
        ):
            own = [next(verdicts) for _ in found or ()]
            if record.claim is not None:
                checked += own
                continue
            for number, verdict in enumerate(own, 1):
                verdict.id = f"{record.id}/{number}"
            labels = [verdict.label for verdict in own]
            counts = (None, None) if found is None else (labels.count("0"), labels.count(None))
            checked.append(
                ResponseVerdict(record.id, *counts, judged.value, _joined(fault, judged.fault), own)
            )
        return checked

    def _claims(self, records: Sequence[CheckRecord]) -> list[Said[list[Claim]]]:
        responses = [
            record.response or ""
            for record in records
            if record.claim is None and record.claims is None
        ]
        extracted = iter(
            extract_claims(self.extractor, responses, self.journal) if self.extractor else ()
        )
        claims: list[Said[list[Claim]]] = []
        for record in records:
            if record.claim is not None:
                recorded = {name: getattr(record, name) for name in Recorded.__struct_fields__}
                claims.append(Said([Claim(claim=record.claim, **recorded)]))
                continue
            found, fault = (
                next(extracted, Said(None, "no extractor is named"))
                if record.claims is None
                else (record.claims, None)
            )
            listed = (
                None
                if found is None
                else [Claim(claim=c) if isinstance(c, str) else c for c in found]
            )
            claims.append(Said(listed, fault))
        return claims

    def _judge(self, records: Sequence[CheckRecord]) -> list[Said[int]]:
        counts: dict[int, Said[int]] = {}
        waiting: dict[int, tuple[str, str]] = {}
        for at, record in enumerate(records):
            if record.judge_reply is not None:
                counts[at] = read_count(Reply(str(record.judge_reply)))
            elif record.claim is None and record.response is not None:
                waiting[at] = record.grounding, record.response
        if self.judge:
            counts.update(
                zip(
                    waiting,
                    judge_responses(self.judge, list(waiting.values()), self.journal),
                    strict=True,
                )
            )
        return [counts.get(at, Said(None)) for at in range(len(records))]

    def _check_claims(self, claims: Sequence[tuple[CheckRecord, Claim]]) -> list[Verdict]:
        pairs = [(record.grounding, claim.claim) for record, claim in claims]
        recorded = [claim.recorded_reply() for _, claim in claims]
        unanswered = [pair for pair, reply in zip(pairs, recorded, strict=True) if reply is None]
        fresh = iter(self.selector.replies(unanswered, self.journal))
        verdicts: list[Verdict] = []
        for (record, claim), reply in zip(claims, recorded, strict=True):
            reply = reply or next(fresh)
            made = self.selector.decide(reply, record.grounding, claim.claim)
            if made.reason is None and self.mode != "active":
                made = Decision(
                    made.call, made.result, "shadow", "in active mode the tool would decide"
                )
            by, label = (
                ("fallback", as_label(claim.fallback_label))
                if made.reason
                else ("tool", made.tool_label)
            )
            verdicts.append(
                Verdict(
                    record.id,
                    by,
                    label,
                    made.reason,
                    made.call,
                    made.result,
                    made.detail,
                    reply.confidence,
                    claim.claim,
                )
            )
        if self.verifier:
            waiting = [at for at, verdict in enumerate(verdicts) if verdict.label is None]
            labels = verify_claims(self.verifier, [pairs[at] for at in waiting], self.journal)
            for at, (label, fault) in zip(waiting, labels, strict=True):
                verdicts[at].label, verdicts[at].detail = label, _joined(verdicts[at].detail, fault)
        return verdicts


def _joined(*details: str | None) -> str | None:
    return "; ".join(filter(None, details)) or None
