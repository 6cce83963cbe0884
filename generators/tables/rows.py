"""Moving some of a split's planned rows onto a user's tables.

Each row keeps its family and its label, so the split keeps its balance.
"""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import NamedTuple

from msgspec.structs import replace

from ...source.operands import operand_key
from ...source.trajectory import Trajectory, group_id
from ..family import Catalog, Draft, Draw, SceneKind, Setting, Unfit
from ..pairing import shared_topics, twins_of
from ..plan import ShardPlan
from ..shard import Group, Tools, Twins, draw_truths, stream
from ..splits import owner
from .claims import on_tables
from .sheets import TOPICS
from .table import Table
from .windows import Window

#: How many claims of one family and label may be about the same cells.
MOST_ALIKE = 2
# A table is no longer asked for a pair of families after so many failures a window, or in all.
_PATIENCE, _MOST_PATIENCE = 2, 8
# How far back to look for a pair to swap reasons with.
_SWAP_REACH = 64


def _no_scene(setting: Setting) -> Window:
    raise Unfit


TABLE = SceneKind("table", _no_scene, TOPICS, has_notes=False)


class _Wanted(NamedTuple):
    """A planned call and its deferred twin."""

    tool: str
    tool_truth: bool
    reason: str
    reason_truth: bool

    def with_reason_of(self, other: "_Wanted") -> "_Wanted":
        return self._replace(reason=other.reason, reason_truth=other.reason_truth)


def carried(catalog: Catalog) -> list[str]:
    """The families that have a claim on a table, and a twin that has one too."""
    families = tuple(on_tables(family, lambda draft, draw: None) for family in catalog.families)
    narrowed = Catalog(families, (TABLE,))
    return [family.name for family in families if twins_of(narrowed, family.name)]


class Grounder:
    """Makes all of one split's table rows in one process, so that no claim is made twice."""

    def __init__(
        self,
        catalog: Catalog,
        tools: Tools,
        windows: Mapping[Table, Sequence[Window]],
        proven: Callable[[Trajectory], bool],
    ) -> None:
        """`windows` are those of each table that this split may use. Rows must be `proven`."""
        self._catalog, self._tools, self._windows, self._proven = catalog, tools, windows, proven
        self._families = {
            family.name: on_tables(family, partial(self._vet, family.name))
            for family in catalog.families
        }
        self._carried = set(carried(catalog))
        self._twins = {name: set(twins_of(catalog, name)) for name in self._families}
        self._tries_left: dict[_Wanted, list[Table]] = {}
        self._taken: set[str] = set()
        self._alike: Counter[object] = Counter()
        self._window: Window | None = None
        #: How many pairs of rows each table grounds.
        self.used: Counter[Table] = Counter()

    def ground(self, plans: Sequence[ShardPlan], share: float) -> list[ShardPlan]:
        """The plans, with up to `share` of their rows given."""
        grounded: list[ShardPlan] = []
        rows = 0
        for plan in plans:
            rows += plan.rows
            grounded.append(self._ground(plan, round(share * rows / 2) - self.used.total()))
        return grounded

    def _ground(self, plan: ShardPlan, most: int) -> ShardPlan:
        rng = stream(plan, "tables")
        truths = draw_truths(self._catalog, plan, rng)
        waiting = [
            _Wanted(tool, next(truths[tool]), reason, next(truths[reason]))
            for tool, reason, count in plan.pairs
            for _ in range(count)
        ]
        rng.shuffle(waiting)
        setting = Setting(rng, plan.split, needs=frozenset(), domains={}, difficulty={})
        made: list[list[Trajectory]] = []

        def give(wanted: _Wanted) -> bool:
            rows = self._make(wanted, setting) if len(made) < most else []
            if rows:
                made.append(rows)
            return bool(rows)

        left = [wanted for wanted in waiting if not give(wanted)]
        if len(made) < most:
            left = self._swap_reasons(left, give)
        return _replanned(plan, left, made)

    def _swap_reasons(self, left: list[_Wanted], give: Callable[[_Wanted], bool]) -> list[_Wanted]:
        """Of two pairs that each have a half that no table carries, one fits once they swap."""
        spare = [
            at
            for at, wanted in enumerate(left)
            if wanted.tool not in self._carried and wanted.reason in self._carried
        ]
        given: set[int] = set()
        for at, wanted in enumerate(left):
            if wanted.tool not in self._carried:
                continue
            for other in reversed(spare[-_SWAP_REACH:]):
                may_swap = wanted.reason in self._twins[left[other].tool]
                if may_swap and give(wanted.with_reason_of(left[other])):
                    left[other] = left[other].with_reason_of(wanted)
                    spare.remove(other)
                    given.add(at)
                    break
        return [wanted for at, wanted in enumerate(left) if at not in given]

    def _make(self, wanted: _Wanted, setting: Setting) -> list[Trajectory]:
        """The two rows, on whichever table carries them; none if no table does any longer."""
        twins = Twins(
            tool=self._families[wanted.tool],
            tool_truth=wanted.tool_truth,
            reason=self._families[wanted.reason],
            reason_truth=wanted.reason_truth,
        )
        if wanted not in self._tries_left:
            fits = shared_topics(twins.tool, twins.reason, TABLE)
            self._tries_left[wanted] = self._all_tries() if fits else []
        tries, rng = self._tries_left[wanted], setting.rng
        while tries:
            # The least used of a few, so that every table gets its turn.
            drawn = [rng.randrange(len(tries)) for _ in range(8)]
            at = min(drawn, key=lambda at: self.used[tries[at]])
            table = tries[at]
            if rows := self._on_window(rng.choice(self._windows[table]), twins, setting):
                self.used[table] += 1
                return rows
            tries[at] = tries[-1]
            tries.pop()
        return []

    def _all_tries(self) -> list[Table]:
        return [
            table
            for table, windows in self._windows.items()
            for _ in range(min(_PATIENCE * len(windows), _MOST_PATIENCE + len(windows) // 4))
        ]

    def _on_window(self, window: Window, twins: Twins, setting: Setting) -> list[Trajectory]:
        self._window = window
        group = Group(
            kind=TABLE,
            scene=window,
            id=group_id(window.grounding),
            setting=setting,
            tools=self._tools,
        )
        try:
            rows = list(group.make_twins(twins, self._taken).values())
        except Unfit:
            return []
        # A label can make a sentence read otherwise than it was meant: "Loans over 5 years".
        if not all(map(self._proven, rows)):
            return []
        for row in rows:
            self._taken.add(row.id)
            self._alike[self._about(row.family, row.label == "1", row)] += 1
        return rows

    def _about(self, family: str, truth: bool, claim: Draft | Trajectory) -> object:
        cells = sorted(span.start for span in claim.evidence if span.field == "grounding")
        return self._window, family, truth, *cells

    def _vet(self, family: str, draft: Draft, draw: Draw) -> None:
        if self._alike[self._about(family, draw.truth, draft)] >= MOST_ALIKE:
            raise Unfit
        if draft.call is None:
            return
        # Two real tables often share figures, so even long sets of operands belong to one split.
        operands = operand_key(draft.call.arguments, self._tools.roles[family])
        if operands and owner(operands) != draw.split:
            raise Unfit


def _replanned(plan: ShardPlan, left: list[_Wanted], made: list[list[Trajectory]]) -> ShardPlan:
    """The plan with the rows that were made as given groups, and counts for the rest."""
    groups: dict[str, list[Trajectory]] = {}
    for rows in made:
        groups.setdefault(rows[0].group, []).extend(rows)
    pairs = Counter((wanted.tool, wanted.reason) for wanted in left)
    supported = Counter(wanted.tool for wanted in left if wanted.tool_truth)
    supported.update(wanted.reason for wanted in left if wanted.reason_truth)
    return replace(
        plan,
        pairs=[(tool, reason, count) for (tool, reason), count in sorted(pairs.items())],
        supported=dict(supported),
        given=list(groups.values()),
    )
