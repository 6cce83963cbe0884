"""A shard: one file of trajectories with its views, and what the whole-set checks need of it."""

from collections import Counter
from collections.abc import Mapping, Sequence

from msgspec import Struct, field

from ...source.trajectory import Label, Route, Split, Trajectory
from ...validators.contract import Contract
from ...validators.sets.balance import Twins, twins_in
from ...validators.sets.classifier import Texts
from ...validators.sets.digests import digest_rows
from ...validators.sets.shortcuts import gate_texts
from ..record import CLAIM_BIN, GROUNDING_BIN, FileRecord, LeftOut


class Shard(Struct, frozen=True):
    """A shard whose rows and views have passed. It is small enough to keep one of each."""

    split: Split
    #: Such as "train-00000".
    name: str
    files: dict[str, FileRecord]
    #: Rows by route, family, label, and whether a model or a user labelled them.
    counts: list[tuple[Route, str, Label, bool, int]]
    #: Rows by each of the other counts in a SplitRecord, under its field's name.
    tallies: dict[str, dict[str, int]]
    digests: bytes
    #: By the name of the gate that sees them.
    texts: dict[str, Texts]
    twins: list[Twins]
    #: The rows whose numbers are shown to be the ones that their claims mean.
    confirmed: int = 0
    left_out: LeftOut = field(default_factory=LeftOut)

    @property
    def path(self) -> str:
        """Its trajectory file."""
        return trajectory_path(self.name)

    @property
    def rows(self) -> int:
        """How many trajectories it has."""
        return sum(rows for *_, rows in self.counts)

    @property
    def is_labelled(self) -> bool:
        """Whether a model or a user labelled any of them."""
        return any(labelled for *_, labelled, _ in self.counts)


def shard_name(split: Split, index: int) -> str:
    """Such as "train-00000"."""
    return f"{split}-{index:05}"


def trajectory_path(shard: str) -> str:
    """Where a release keeps the trajectories of the shard of that name."""
    return f"trajectories/{shard}.jsonl"


def summarise(
    split: Split,
    name: str,
    files: Mapping[str, FileRecord],
    rows: Sequence[Trajectory],
    contract: Contract,
    confirmed: int = 0,
) -> Shard:
    """Reduce rows that have passed their own checks to a Shard."""
    counts = Counter([(row.route, row.family, row.label, row.origin.is_labelled) for row in rows])
    tallied = {
        "domains": [row.origin.domain for row in rows],
        "renderings": [row.origin.rendering for row in rows],
        "given_by": [row.origin.given_by for row in rows if not row.origin.model],
        "unseen": [what for row in rows for what in row.origin.unseen],
        "grounding_lengths": [_bin(row.grounding, GROUNDING_BIN) for row in rows],
        "claim_lengths": [_bin(row.claim, CLAIM_BIN) for row in rows],
    }
    return Shard(
        split=split,
        name=name,
        files=dict(files),
        counts=[(*key, count) for key, count in counts.items()],  # pyright: ignore[reportArgumentType]
        tallies={key: dict(Counter(filter(None, values))) for key, values in tallied.items()},
        digests=digest_rows(rows, contract),
        # Nothing is ever fitted to the audit, not even these classifiers.
        texts=gate_texts([] if split == "audit" else rows, contract),
        twins=twins_in(rows),
        confirmed=confirmed,
    )


def _bin(text: str, width: int) -> str:
    return str(len(text) // width * width)
