"""What a review says of a release's rows. A build records it, and `verify` works it out again."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from ...source.trajectory import SPLITS, Split
from ..record import MANIFEST, REVIEW, Manifest, ReviewRecord
from .decisions import Decision, latest, sample_rate


def describe_review(
    decisions: Sequence[Decision],
    split_of: Mapping[str, Split],
    *,
    drawn_among: int,
    left_out: Sequence[str],
    replaced: Mapping[str, str],
) -> ReviewRecord:
    """`split_of` places each decided row that the release has, by its id.

    `drawn_among` counts the train and validation rows, from which a random sample is drawn.
    """
    verdicts = [last for id, last in latest(decisions).items() if id in split_of]
    accepted = [last for last in verdicts if last.verdict == "accept"]
    # A model that agrees later takes nothing from a person's word, and one that differs adds none.
    of_people = latest(decision for decision in decisions if decision.by_person)
    vouched = {id for id, last in of_people.items() if last.verdict == "accept"}
    by_people = Counter(split_of[last.id] for last in accepted if last.id in vouched)
    errata = [last.id for last in verdicts if last.verdict == "reject"]
    sample = sample_rate(decisions, among=drawn_among)
    return ReviewRecord(
        people=sorted({decision.reviewer for decision in decisions if decision.by_person}),
        models=sorted({decision.model for decision in decisions if not decision.by_person}),
        accepted={split: by_people[split] for split in SPLITS},
        accepted_by_models=len(accepted) - by_people.total(),
        left_out=sorted(set(left_out)),
        replaced=dict(sorted(replaced.items())),
        errata=sorted(errata),
        sample=sample if sample.rows else None,
    )


def is_complete(manifest: Manifest) -> bool:
    """Whether a person has accepted every row of every split."""
    rows = {split: record.rows for split, record in manifest.splits.items()}
    return manifest.review is not None and manifest.review.accepted == rows


def find_forged_review(
    manifest: Manifest, decisions: Sequence[Decision], split_of: Mapping[str, Split]
) -> Iterator[str]:
    """Where a manifest's review is not what its decisions give.

    `split_of` places each row of the release that the decisions or the record name.
    """
    stated = manifest.review
    if stated is None:
        return
    found = describe_review(
        decisions,
        split_of,
        drawn_among=manifest.splits["train"].rows + manifest.splits["validation"].rows,
        left_out=stated.left_out,
        replaced=stated.replaced,
    )
    for name in ReviewRecord.__struct_fields__:
        if getattr(stated, name) != getattr(found, name):
            yield f"{MANIFEST}: review.{name} is not what {REVIEW} gives"

    left_out = set(stated.left_out)
    ever_rejected = {decision.id for decision in decisions if decision.verdict == "reject"}
    for id in sorted(left_out & split_of.keys()):
        yield f"{MANIFEST}: review.left_out names {id}, but the release has that row"
    for id in sorted(left_out - ever_rejected):
        yield f"{MANIFEST}: review.left_out names {id[:40]!a}, which nobody rejected"
    for id in sorted({decision.id for decision in decisions} - split_of.keys() - left_out):
        yield f"{REVIEW}: decides on {id[:40]!a}, which the release neither has nor left out"
    for id in found.errata:
        if split_of[id] != "audit":
            yield f"{REVIEW}: rejects the {split_of[id]} row {id}, but the release has it"
    stand_ins = list(stated.replaced.values())
    is_one_to_one = len(set(stand_ins)) == len(stand_ins)
    if not (
        is_one_to_one and stated.replaced.keys() <= left_out and split_of.keys() >= {*stand_ins}
    ):
        yield f"{MANIFEST}: review.replaced does not lead from rows left out to rows of the release"
