"""Where a review stands: what people have decided on the rows of one release."""

from collections import Counter
from collections.abc import Sequence
from decimal import ROUND_CEILING, Context, Decimal
from typing import NamedTuple

from .decisions import Decision, SampleRate, latest, sample_rate
from .index import RowIndex

#: The splits that the random sample is drawn from, and which its bound speaks of.
SAMPLED = ("train", "validation")


class FamilyTally(NamedTuple):
    """The rows of one family, and how many of them people have accepted and rejected."""

    family: str
    rows: int
    accepted: int
    rejected: int


class Standing:
    """A review file's decisions, set against a release. A model's lines decide nothing here."""

    def __init__(self, index: RowIndex, decisions: Sequence[Decision]) -> None:
        self._index = index
        self.decisions = decisions
        by_people = [decision for decision in decisions if decision.by_person]
        everywhere = latest(by_people)
        #: The decision that counts on each row of this release, by the row's id.
        self.decided = {id: last for id, last in everywhere.items() if id in index.positions}
        #: Rows that were rebuilt away, or are of a split that is not shown.
        self.elsewhere = len(everywhere) - len(self.decided)
        self.rejected = {id for id, last in self.decided.items() if last.verdict == "reject"}
        #: Rows on which two people's last words differ.
        self.disputed = _disputed(by_people) & self.decided.keys()
        self.draws = {(decision.id, decision.draw) for decision in by_people}
        # A rebuild removes rejected rows, and they still count. Any other absent row was
        # drawn from another release.
        self._counted = [
            decision
            for decision in by_people
            if decision.id in self.decided or everywhere[decision.id].verdict == "reject"
        ]

    def rate(self) -> SampleRate | None:
        """What the random sample shows, or None if its splits are not all open."""
        if not set(SAMPLED) <= set(self._index.splits):
            return None
        records = self._index.manifest.splits
        among = sum(records[split].rows for split in SAMPLED if split in records)
        return sample_rate(self._counted, among=among)

    def families(self) -> list[FamilyTally]:
        """Every family, those with the most rejections first."""
        index = self._index
        rows = Counter[str]()
        for split, record in index.manifest.splits.items():
            if split in index.splits:
                rows.update({name: family.rows for name, family in record.families.items()})
        verdicts = Counter(
            (index.traits[index.positions[id]].family, decision.verdict)
            for id, decision in self.decided.items()
        )
        tallies = [
            FamilyTally(name, count, verdicts[name, "accept"], verdicts[name, "reject"])
            for name, count in rows.items()
        ]
        return sorted(tallies, key=lambda tally: (-tally.rejected, tally.family))

    def said_of(self, id: str) -> list[Decision]:
        """Each reviewer's last word on a row, a model's too."""
        said = (decision for decision in self.decisions if decision.id == id)
        return list({(one.reviewer, one.model): one for one in said}.values())


def describe_bound(bound: float) -> str:
    """A bound as a percentage of three digits. It is rounded up, so it stays true."""
    percent = Context(prec=3, rounding=ROUND_CEILING).multiply(Decimal(str(bound)), 100)
    return f"{percent:f}%"


def describe_rate(rate: SampleRate) -> str:
    """The sample's result in a sentence or two."""
    if not rate.rows:
        return "No randomly drawn row has been judged, so there is no bound on the error rate."
    text = (
        f"{rate.rejected:,} of {rate.rows:,} random rows rejected "
        f"({rate.rejected / rate.rows:.2%}). With 95% confidence, "
        f"at most {describe_bound(rate.bound)} of train and validation is wrong."
    )
    if rate.skipped:
        text += f" That counts {rate.skipped:,} skipped as wrong, until judged."
    return text


def _disputed(decisions: Sequence[Decision]) -> set[str]:
    last_words = {(decision.id, decision.reviewer): decision.verdict for decision in decisions}
    accepted = {id for (id, _), verdict in last_words.items() if verdict == "accept"}
    return {id for (id, _), verdict in last_words.items() if verdict == "reject" and id in accepted}
