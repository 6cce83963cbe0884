"""Checking claims: selector, parse, guard and tool, or else the fixed verifier."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Literal

from msgspec.structs import replace

from ...source.errors import InputError
from ...source.progress import Progress, quiet
from ..models import Journal, Model, Reply
from .baseline import baseline_reply
from .records import as_label, line_of, read_records
from .responses import extract_claims, judge_responses, read_count
from .roles import Said
from .selector import Selector
from .verdicts import CheckRecord, ListedClaim, ResponseVerdict, Verdict
from .verifier import verify_claims

#: In shadow mode a tool's result is only recorded; in active mode it decides.
Mode = Literal["shadow", "active"]


@dataclass(frozen=True)
class Checker:
    """A selector and the models beside it. Each may be left out where answers are recorded."""

    selector: Selector
    mode: Mode = "shadow"
    #: The reader makes the calls, in place of the model and of recorded replies.
    baseline: bool = False
    verifier: Model | None = None
    extractor: Model | None = None
    judge: Model | None = None
    journal: Journal | None = None
    progress: Progress = quiet

    def read(self, path: str | Path) -> list[CheckRecord]:
        """All of a file's records, so that a mistake in the last is found before any model call."""
        records: list[CheckRecord] = []
        for place, record in read_records(path, CheckRecord):
            if lack := self._lack(record):
                raise InputError(f"{place}: {lack}")
            if record.id is None:
                record.id = line_of(place)
            records.append(record)
        return records

    def check(self, records: Sequence[CheckRecord]) -> list[Verdict | ResponseVerdict]:
        """One verdict for each record, in order."""
        listings = self._list_claims(records)
        all_claims = [
            (record, claim)
            for record, listing in zip(records, listings, strict=True)
            for claim in listing.value or ()
        ]
        verdicts = iter(self._check_claims(all_claims))
        counts = self._judge(records)

        checked: list[Verdict | ResponseVerdict] = []
        for record, listing, count in zip(records, listings, counts, strict=True):
            own = list(islice(verdicts, len(listing.value or ())))
            if record.claim is None:
                checked.append(_response_verdict(record, listing, count, own))
            else:
                checked += own
        return checked

    def _lack(self, record: CheckRecord) -> str | None:
        """What is missing for this record to be checked."""
        if record.needs_extractor and record.response is None:
            return "a record needs a claim, or a whole response"
        if record.needs_extractor and not self.extractor:
            return "a response needs a chat model to extract its claims; name --extractor"
        if record.claim is None or self.baseline or self.selector.model or self.verifier:
            return None
        if record.fallback_label is None and record.recorded_reply() is None:
            return (
                "the claim has no recorded reply; name a selector with --model, or use --baseline"
            )
        return None

    def _list_claims(self, records: Sequence[CheckRecord]) -> list[Said[list[ListedClaim]]]:
        responses = [record.response or "" for record in records if record.needs_extractor]
        extracted = iter(())
        if self.extractor:
            extracted = iter(extract_claims(self.extractor, responses, self.journal, self.progress))

        listings: list[Said[list[ListedClaim]]] = []
        for record in records:
            if not record.needs_extractor:
                listings.append(Said(record.listed_claims()))
                continue
            texts, fault = next(extracted, Said(None, "no extractor is named"))
            if texts is None:
                listings.append(Said(None, fault))
            else:
                listings.append(Said([ListedClaim(claim=text) for text in texts]))
        return listings

    def _judge(self, records: Sequence[CheckRecord]) -> list[Said[int]]:
        counts: dict[int, Said[int]] = {}
        waiting: dict[int, tuple[str, str]] = {}
        for index, record in enumerate(records):
            if record.judge_reply is not None:
                counts[index] = read_count(Reply(str(record.judge_reply)))
            elif record.claim is None and record.response is not None:
                waiting[index] = (record.text, record.response)
        if self.judge:
            pairs = list(waiting.values())
            judged = judge_responses(self.judge, pairs, self.journal, self.progress)
            counts.update(zip(waiting, judged, strict=True))
        return [counts.get(index, Said(None)) for index in range(len(records))]

    def _check_claims(self, claims: Sequence[tuple[CheckRecord, ListedClaim]]) -> list[Verdict]:
        pairs = [(record.text, claim.claim) for record, claim in claims]
        replies = self._replies(pairs, [claim for _, claim in claims])
        verdicts = [
            self._verdict(record, claim, reply)
            for (record, claim), reply in zip(claims, replies, strict=True)
        ]
        if self.verifier:
            self._fall_back(self.verifier, verdicts, pairs)
        return verdicts

    def _replies(
        self, pairs: Sequence[tuple[str, str]], claims: Sequence[ListedClaim]
    ) -> Iterator[Reply]:
        if self.baseline:
            # One at a time, so that the guard finds each grounding still read.
            return (baseline_reply(*pair, self.selector.contract) for pair in pairs)
        recorded = [claim.recorded_reply() for claim in claims]
        unanswered = [pair for pair, reply in zip(pairs, recorded, strict=True) if reply is None]
        fresh = iter(self.selector.replies(unanswered, self.journal, self.progress))
        return (reply or next(fresh) for reply in recorded)

    def _verdict(self, record: CheckRecord, claim: ListedClaim, reply: Reply) -> Verdict:
        decision = self.selector.decide(reply, record.text, claim.claim)
        if decision.reason is None and self.mode != "active":
            decision = replace(
                decision, reason="shadow", detail="in active mode the tool would decide"
            )
        tool_decides = decision.reason is None
        return Verdict(
            id=record.id,
            decided_by="tool" if tool_decides else "fallback",
            label=decision.tool_label if tool_decides else as_label(claim.fallback_label),
            reason=decision.reason,
            call=decision.call,
            result=decision.result,
            detail=decision.detail,
            confidence=reply.confidence,
            claim=claim.claim,
            reading=decision.finding.outcome if decision.finding else None,
            operands=decision.addresses,
        )

    def _fall_back(
        self, verifier: Model, verdicts: Sequence[Verdict], pairs: Sequence[tuple[str, str]]
    ) -> None:
        """Give the verifier's label to each verdict that has none."""
        waiting = [index for index, verdict in enumerate(verdicts) if verdict.label is None]
        asked = [pairs[index] for index in waiting]
        labels = verify_claims(verifier, asked, self.journal, self.progress)
        for index, said in zip(waiting, labels, strict=True):
            verdict = verdicts[index]
            verdict.label = said.value
            verdict.detail = _joined(verdict.detail, said.fault)


def _response_verdict(
    record: CheckRecord,
    listing: Said[list[ListedClaim]],
    count: Said[int],
    verdicts: list[Verdict],
) -> ResponseVerdict:
    for number, verdict in enumerate(verdicts, 1):
        verdict.id = f"{record.id}/{number}"
    labels = [verdict.label for verdict in verdicts]
    is_listed = listing.value is not None
    return ResponseVerdict(
        id=record.id,
        unsupported=labels.count("0") if is_listed else None,
        undecided=labels.count(None) if is_listed else None,
        judge_unsupported=count.value,
        detail=_joined(listing.fault, count.fault),
        claims=verdicts,
    )


def _joined(*details: str | None) -> str | None:
    return "; ".join(detail for detail in details if detail) or None
