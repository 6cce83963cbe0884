"""Leaving rows out of a generated shard, and filling their places with rows like them.

A stand-in depends only on the row that it replaces, so leaving out one more row changes no other.
"""

from collections.abc import Callable, Iterator, Sequence
from hashlib import blake2b
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from ...generators.plan import ShardPlan
from ...source.errors import CheckError
from ...source.trajectory import Trajectory
from ...validators.sets.overlap import CaseIndex
from ..record import LeftOut
from ..toolsets import LoadedToolset

_MOST_TRIES = 50

#: A tool row and its deferred twin.
Pair = Sequence[Trajectory]
Generate = Callable[[ShardPlan], list[Trajectory]]


class Unwanted(Struct, frozen=True):
    """The rows that a release must not have."""

    #: By id, the rows that a reviewer rejected.
    rejected: frozenset[str] = frozenset()
    #: By id, those and the rows that were rejected and later accepted, which had stand-ins too.
    ever_rejected: frozenset[str] = frozenset()
    #: The cases that no row may repeat.
    cases: CaseIndex | None = None
    #: By id, rows known to be unfit: repeats of a case, or unconfirmed. A rebuild has only these.
    avoided: frozenset[str] = frozenset()

    def repeats(self, rows: Sequence[Trajectory]) -> set[str]:
        """The ids of those rows that repeat a case or are known to be unfit."""
        ids = {row.id for row in rows} & self.avoided
        if self.cases:
            ids.update(repeat.row.id for repeat in self.cases.find(rows))
        return ids


class Refilled(NamedTuple):
    """A shard's rows, and what is not among them."""

    rows: list[Trajectory]
    left_out: LeftOut


def make_without(toolset: LoadedToolset, plan: ShardPlan, unwanted: Unwanted) -> Refilled:
    """Generate a shard, with a new row of the same family and label for each unwanted one.

    The audit is never changed.
    """
    rows = toolset.make_shard(plan)
    refill = _Refill(toolset.make_shard, plan, unwanted)
    if plan.split == "audit":
        return Refilled(rows, refill.left_out)

    repeats = unwanted.repeats(rows)
    refill.left_out.avoided.extend(sorted(repeats))
    for start in range(0, len(rows), 2):
        pair = rows[start : start + 2]
        # First the rows as a reviewer saw them, with the cases already avoided.
        if any(row.id in repeats for row in pair):
            refill.give_up(pair)
            pair = next(refill.spare_pairs(pair))
        rows[start : start + 2] = [refill.unless_rejected(pair, side) for side in (0, 1)]
    return Refilled(rows, refill.left_out)


class _Refill:
    """Makes the stand-ins of one shard, and keeps account of them."""

    def __init__(self, generate: Generate, plan: ShardPlan, unwanted: Unwanted) -> None:
        self._generate = generate
        self._plan = plan
        self._unwanted = unwanted
        self.left_out = LeftOut()

    def unless_rejected(self, pair: Pair, side: int) -> Trajectory:
        """One row of a pair or, if it was rejected, the first stand-in for it that was not."""
        rows = self._succession(pair, side)
        self._record_rejected(rows)
        row = next(row for row in rows if row.id not in self._unwanted.rejected)
        if row is not pair[side]:
            self.left_out.replaced[pair[side].id] = row.id
        return row

    def give_up(self, pair: Pair) -> None:
        """A pair goes for another reason. What a reviewer rejected in its place still counts."""
        for side in (0, 1):
            self._record_rejected(self._succession(pair, side))

    def _succession(self, pair: Pair, side: int) -> list[Trajectory]:
        """A row and its stand-ins, up to the first that nobody has ever rejected."""
        rows = [pair[side]]
        spares = self.spare_pairs(pair)
        unwanted = self._unwanted
        while rows[-1].id in unwanted.rejected or rows[-1].id in unwanted.ever_rejected:
            rows.append(next(spares)[side])
        return rows

    def _record_rejected(self, rows: Sequence[Trajectory]) -> None:
        self.left_out.rejected.extend(row.id for row in rows if row.id in self._unwanted.rejected)

    def spare_pairs(self, pair: Pair) -> Iterator[Pair]:
        """Pairs of the same families and labels, on new groundings, that repeat no case."""
        tool, twin = pair
        for attempt in range(_MOST_TRIES):
            seed = blake2b(f"{tool.id}/{attempt}".encode(), digest_size=7).digest()
            plan = replace(
                self._plan,
                seed=int.from_bytes(seed),
                pairs=[(tool.family, twin.family, 1)],
                supported={row.family: int(row.label) for row in pair},
                given=[],
            )
            spare = self._generate(plan)
            repeats = self._unwanted.repeats(spare)
            self.left_out.avoided.extend(sorted(repeats))
            if repeats:
                self._record_rejected(spare)
            else:
                yield spare
        raise CheckError(
            f"family {tool.family}, beside {twin.family}: {_MOST_TRIES} rows in the place of "
            f"{tool.id} were all rejected or repeat a case. Give the family the weight 0"
        )
