"""Moving some of a split's planned rows onto a user's tables. Each keeps its family and label, and so the balance."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace as changed
from typing import Any

from msgspec.structs import replace

from ...source.operands import operand_key
from ...source.trajectory import Trajectory, group_id
from ..family import Catalog, Draft, Draw, Family, SceneKind, Setting, Unfit
from ..pairing import shared_topics, twins_of
from ..plan import ShardPlan
from ..shard import Tools, Twins, draw_truths, make_twins, owner, stream
from .table import NOBODY, TOPICS, Table

#: How many claims of one family and label may be about the same cells.
MOST_ALIKE = 2
# After this many failures, a table is no longer asked for a pair of families.
_PATIENCE = 2
# A wording's "the figure for" before a name that says so itself.
_STUTTER = re.compile(r'\b(?:figure|amount|value)s? (?:for|of) the "[^"]*" figure')


def _no_scene(setting: Setting) -> Table:
    raise Unfit


TABLE = SceneKind("table", _no_scene, TOPICS)


def carried(catalog: Catalog) -> list[str]:
    """The families that a table can carry: those with a claim on a sheet's topics, and a twin that has one too."""
    families = [_on_tables(family, lambda draft, draw: None) for family in catalog.families]
    narrowed = Catalog(tuple(families), (TABLE,))
    return [family.name for family in families if twins_of(narrowed, family.name)]


def _on_tables(family: Family, vet: Callable[[Draft, Draw], None]) -> Family:
    """The family without its claims on anything but a sheet's topics; those on any topic need notes."""

    def vetted(make: Callable[[Any, Draw], Draft]) -> Callable[[Any, Draw], Draft]:
        def claim(topic: Any, draw: Draw) -> Draft:
            for _ in range(4):
                draft = make(topic, draw)
                ranks_part = draft.relation in ("highest", "lowest") and not topic.scene.complete
                if (
                    NOBODY not in draft.claim
                    and not _STUTTER.search(draft.claim)
                    and not ranks_part
                ):
                    vet(draft, draw)
                    return draft
            raise Unfit

        return claim

    return changed(
        family,
        claims={kind: vetted(make) for kind, make in family.claims.items() if kind in TOPICS},
    )


class Grounder:
    """Makes all of one split's table rows in one process, so that no claim is made twice."""

    def __init__(
        self,
        catalog: Catalog,
        tools: Tools,
        tables: Sequence[Table],
        proven: Callable[[Trajectory], bool],
    ) -> None:
        self._catalog, self._tools, self._tables, self._proven = catalog, tools, tables, proven
        self._families = {
            family.name: _on_tables(family, self._vet(family)) for family in catalog.families
        }
        self._carried = set(carried(catalog))
        self._twins = {
            family.name: set(twins_of(catalog, family.name)) for family in catalog.families
        }
        self._groups = {table: group_id(table.grounding) for table in tables}
        self._open: dict[tuple[str, bool, str, bool], list[Table]] = {}
        self._taken: set[str] = set()
        self._alike: Counter[object] = Counter()
        self._table: Table | None = None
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

    def _ground(self, plan: ShardPlan, wanted: int) -> ShardPlan:
        rng = stream(plan, "tables")
        truths = draw_truths(self._catalog, plan, rng)
        waiting = [
            (tool, next(truths[tool]), reason, next(truths[reason]))
            for tool, reason, count in plan.pairs
            for _ in range(count)
        ]
        rng.shuffle(waiting)
        setting = Setting(rng, plan.split, frozenset(), {}, {})
        groups: dict[str, list[Trajectory]] = {}

        def give(pair: tuple[str, bool, str, bool]) -> bool:
            nonlocal wanted
            rows = self._make(pair, setting) if wanted > 0 else []
            if rows:
                groups.setdefault(rows[0].group, []).extend(rows)
                wanted -= 1
            return bool(rows)

        left = [pair for pair in waiting if not give(pair)]
        # Two pairs that each have one half that no table carries can swap reasons, and then one of them fits.
        spare = [
            at
            for at, pair in enumerate(left)
            if pair[0] not in self._carried and pair[2] in self._carried
        ]
        gone: set[int] = set()
        for at, (tool, truth, reason, reason_truth) in enumerate(left):
            if tool in self._carried and wanted > 0:
                for other in [
                    other for other in spare[-64:] if reason in self._twins[left[other][0]]
                ][::-1]:
                    if give((tool, truth, *left[other][2:])):
                        left[other] = (*left[other][:2], reason, reason_truth)
                        spare.remove(other)
                        gone.add(at)
                        break
        left = [pair for at, pair in enumerate(left) if at not in gone]
        pairs = Counter((tool, reason) for tool, _, reason, _ in left)
        supported = Counter(name for pair in left for name, truth in (pair[:2], pair[2:]) if truth)
        counts = [(tool, reason, count) for (tool, reason), count in sorted(pairs.items())]
        return replace(plan, pairs=counts, supported=dict(supported), given=list(groups.values()))

    def _make(self, pair: tuple[str, bool, str, bool], setting: Setting) -> list[Trajectory]:
        twins = Twins(self._families[pair[0]], pair[1], self._families[pair[2]], pair[3])
        if pair not in self._open:
            fits = bool(shared_topics(twins.tool, twins.reason, TABLE))
            self._open[pair] = list(self._tables) * _PATIENCE * fits
        tables, rng = self._open[pair], setting.rng
        while tables:
            # The less used of two, so that every table gets its turn.
            at = min(
                (rng.randrange(len(tables)) for _ in range(2)), key=lambda at: self.used[tables[at]]
            )
            table = self._table = tables[at]
            try:
                rows = make_twins(
                    TABLE, table, self._groups[table], twins, self._tools, setting, self._taken, {}
                )
            except Unfit:
                rows = {}
            # A user's label can make a sentence read otherwise than it was meant: "Loans over 5 years".
            if rows and all(map(self._proven, rows.values())):
                self._taken.update(rows)
                self._alike.update(
                    self._about(row.family, row.label == "1", row) for row in rows.values()
                )
                self.used[table] += 1
                return list(rows.values())
            tables[at] = tables[-1]
            tables.pop()
        return []

    def _about(self, family: str, truth: bool, claim: Draft | Trajectory) -> object:
        cells = sorted(span.start for span in claim.evidence if span.field == "grounding")
        return self._table, family, truth, *cells

    def _vet(self, family: Family) -> Callable[[Draft, Draw], None]:
        def vet(draft: Draft, draw: Draw) -> None:
            if any(span.start == span.end for span in draft.evidence):
                raise Unfit
            if self._alike[self._about(family.name, draw.truth, draft)] >= MOST_ALIKE:
                raise Unfit
            # Two real tables often share figures, so even long sets of operands belong to one split.
            operands = draft.call and operand_key(
                draft.call.arguments, self._tools.roles[family.name]
            )
            if operands and owner(operands) != draw.split:
                raise Unfit

        return vet
