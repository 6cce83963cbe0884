"""What a build leaves out: the rows that a review rejects, and those that repeat a team's cases."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

from ...source.errors import CheckError, InputError
from ...source.terminal import escaped
from ...source.trajectory import Trajectory
from ...validators.sets.overlap import CaseIndex
from ..overlap import overlap_with
from ..overlap.cases import read_cases
from ..planning.refill import Unwanted
from ..planning.tables import Notify
from ..record import AVOIDED, REVIEW, AvoidRecord, LeftOut, Recipe, ReviewRecord
from ..review.decisions import Decision, encode_decisions, latest, read_decisions
from ..review.record import describe_review
from ..verify.exclusions import locate_rows, shipped_avoided, shipped_decisions
from ..verify.proof import Proof
from ..verify.shards import Shard

_MOST_NAMED = 5


@dataclass(frozen=True, kw_only=True)
class Exclusions:
    """A build's review and cases, with those of its parent's review."""

    #: The parent's decisions, and then the new ones.
    decisions: list[Decision]
    #: Those of the first review file, which is all that a reviewed release's recipe names.
    first_round: list[Decision]
    unwanted: Unwanted
    #: Of the files of cases, sorted.
    hashes: list[str]
    #: Hears of the decisions that turn out to be on no row of this build.
    notify: Notify


class Account(NamedTuple):
    """What a release records of the rows that it left out."""

    review: ReviewRecord | None
    avoid: AvoidRecord | None
    redrawn: list[str]
    #: The files that go with these, by their paths in the release.
    files: dict[str, bytes]


def read_exclusions(recipe: Recipe, parent: Proof | None, notify: Notify) -> Exclusions:
    """Read the recipe's review and cases. Raises an error if they rule out a row of the parent."""
    inherited = shipped_decisions(parent.folder, parent.manifest) if parent else []
    rounds = [_read_review(path) for path in recipe.review_files]
    decisions = _joined([inherited, *rounds])
    rejected = _rejected_by(decisions)
    overruled = _rejected_by(decision for decision in decisions if decision.by_person) - rejected
    if overruled:
        notify(f"a model's later line keeps rows that a person rejected: {_name_some(overruled)}")

    cases = read_cases(recipe.avoid or ())
    index = CaseIndex(cases.cases) if recipe.avoid else None
    if parent:
        _check_none_rejected(parent, rejected)
    if parent and index:
        _check_none_repeated(parent, index)
    if parent and parent.manifest.avoid and not index:
        notify("the parent avoided some cases; to keep them out of the new rows too, give --avoid")
    ever_rejected = frozenset(decision.id for decision in decisions if decision.verdict == "reject")
    return Exclusions(
        decisions=decisions,
        first_round=rounds[0] if rounds else [],
        unwanted=Unwanted(rejected=rejected, ever_rejected=ever_rejected, cases=index),
        hashes=cases.hashes,
        notify=notify,
    )


def drop_unwanted(
    rows: Sequence[Trajectory], unwanted: Unwanted
) -> tuple[list[Trajectory], LeftOut]:
    """Model-labelled rows without the unwanted ones. No generator could fill their places."""
    avoided = unwanted.repeats(rows)
    rejected = {row.id for row in rows} & unwanted.rejected
    kept = [row for row in rows if row.id not in avoided and row.id not in rejected]
    return kept, LeftOut(rejected=sorted(rejected), avoided=sorted(avoided))


def as_earlier_builds_kept(
    rows: Sequence[Trajectory], exclusions: Exclusions, dropped: LeftOut
) -> Iterator[list[Trajectory]]:
    """The labelled rows as a recipe may pin them: before or after its review, and its cases."""
    for rejected in (frozenset[str](), _rejected_by(exclusions.first_round)):
        for gone in (rejected, rejected.union(dropped.avoided)):
            yield [row for row in rows if row.id not in gone]


def account_for(
    exclusions: Exclusions, shards: Sequence[Shard], dropped: LeftOut, parent: Proof | None
) -> Account:
    """The records of a finished set of shards. `dropped` names model-labelled rows."""
    total = LeftOut()
    for part in (_left_out_by(parent), dropped, *(shard.left_out for shard in shards)):
        total.rejected.extend(part.rejected)
        total.replaced.update(part.replaced)
        total.avoided.extend(part.avoided)
        total.redrawn.extend(part.redrawn)

    files: dict[str, bytes] = {}
    review = avoid = None
    if exclusions.decisions:
        review, files[REVIEW] = _review_of(exclusions, shards, total)
    earlier = parent.manifest.avoid if parent else None
    if exclusions.hashes or earlier:
        avoided = sorted(set(total.avoided))
        avoid = AvoidRecord(files=exclusions.hashes, rows=len(avoided))
        files[AVOIDED] = "".join(f"{id}\n" for id in avoided).encode()
    return Account(review, avoid, sorted(total.redrawn), files)


def _read_review(path: str) -> list[Decision]:
    decisions = read_decisions(path)
    if not decisions:
        raise InputError(f"{path}: holds no decisions")
    return decisions


def _joined(rounds: Iterable[list[Decision]]) -> list[Decision]:
    """One round after another. The lines that a later file repeats count once."""
    decisions: list[Decision] = []
    for new in rounds:
        repeated = set(new)
        decisions = [decision for decision in decisions if decision not in repeated] + new
    return decisions


def _rejected_by(decisions: Iterable[Decision]) -> frozenset[str]:
    return frozenset(id for id, last in latest(decisions).items() if last.verdict == "reject")


def _name_some(ids: Collection[str]) -> str:
    named = ", ".join(escaped(id[:40]) for id in sorted(ids)[:_MOST_NAMED])
    return f"{named} and {len(ids) - _MOST_NAMED:,} more" if len(ids) > _MOST_NAMED else named


def _left_out_by(parent: Proof | None) -> LeftOut:
    if not parent:
        return LeftOut()
    review = parent.manifest.review
    return LeftOut(
        rejected=review.left_out if review else [],
        replaced=review.replaced if review else {},
        avoided=list(shipped_avoided(parent.folder, parent.manifest)),
        redrawn=parent.manifest.redrawn,
    )


def _review_of(
    exclusions: Exclusions, shards: Sequence[Shard], total: LeftOut
) -> tuple[ReviewRecord, bytes]:
    decided = {decision.id for decision in exclusions.decisions}
    split_of = locate_rows(shards, decided)
    known = split_of.keys() | total.rejected
    absent = decided - known
    # A rejected row that this build never made may be wrong in another form, under another id.
    strays = (absent & exclusions.unwanted.rejected) - set(total.avoided)
    # Many releases have one audit, so its rows do not show which of them was reviewed.
    is_of_others = absent and all(split_of.get(id) == "audit" for id in decided & known)
    if strays or is_of_others:
        raise InputError(
            f"--review: it is of other rows than this recipe gives ({_name_some(strays or absent)})"
            ". Build from the recipe.toml of the release that was reviewed, with the tooldefer "
            "that made it"
        )
    if absent:
        exclusions.notify(f"the review is also of rows that are not here: {_name_some(absent)}")
    decisions = [decision for decision in exclusions.decisions if decision.id in known]
    record = describe_review(
        decisions,
        split_of,
        drawn_among=sum(shard.rows for shard in shards if shard.split != "audit"),
        left_out=total.rejected,
        replaced=total.replaced,
    )
    return record, encode_decisions(decisions)


def _check_none_rejected(parent: Proof, rejected: frozenset[str]) -> None:
    split_of = locate_rows(parent.shards, rejected)
    ids = [id for id, split in split_of.items() if split != "audit"]
    if ids:
        raise InputError(
            f"--review: it rejects rows of the parent, which an overlay keeps: "
            f"{_name_some(ids)}. Build the parent again with this review first"
        )


def _check_none_repeated(parent: Proof, index: CaseIndex) -> None:
    found = list(islice(overlap_with(index, parent.folder, ["train", "validation"]), _MOST_NAMED))
    if found:
        heading = (
            "avoid: an overlay keeps its parent's rows, so build the parent again with --avoid"
        )
        raise CheckError("\n".join([heading, *map(str, found)]))
