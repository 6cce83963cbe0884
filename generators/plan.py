"""The seeded plan: how many rows of each family and label go into each shard of a split."""

from collections import Counter
from collections.abc import Mapping, Sequence
from fractions import Fraction
from itertools import product

from msgspec import Struct, field

from ..source.errors import InputError
from ..source.trajectory import Label, Split, Trajectory
from .family import Catalog, Family
from .pairing import pair_up, twins_of

DIFFICULTY = {"easy": 0.15, "medium": 0.45, "hard": 0.4}
#: So many pairs that no weight is lost to rounding.
_LARGE_SPLIT = 10**8

#: How many twin pairs, by (tool family, reason).
Pairs = dict[tuple[str, str], int]


class Mix(Struct, frozen=True):
    """A recipe's weights. A family or domain that is not named has weight 1; 0 leaves it out."""

    families: dict[str, float] = field(default_factory=dict)
    domains: dict[str, float] = field(default_factory=dict)
    difficulty: dict[str, float] = field(default_factory=DIFFICULTY.copy)
    #: The most rows that share one grounding; even.
    group_rows: int = 8
    #: Whether the families' weights leave out of account the rows that a split already holds.
    of_added_rows: bool = False


class ShardPlan(Struct, frozen=True):
    """All that a shard's rows depend on, besides the toolset."""

    split: Split
    seed: int
    index: int
    mix: Mix
    #: (tool family, reason, how many twin pairs)
    pairs: list[tuple[str, str, int]]
    #: How many of each family's rows are labelled "1".
    supported: dict[str, int]
    #: Groups that are already made, on a user's tables. The counts above leave them out.
    given: list[list[Trajectory]] = field(default_factory=list)

    @property
    def rows(self) -> int:
        """How many rows the shard will have."""
        return 2 * sum(count for _, _, count in self.pairs) + sum(map(len, self.given))


def plan_split(
    catalog: Catalog,
    split: Split,
    rows: int,
    seed: int,
    mix: Mix,
    shard_rows: int,
    *,
    held: Mapping[tuple[str, Label], int] | None = None,
    first_index: int = 0,
) -> list[ShardPlan]:
    """Plan `rows` more rows for a split that already holds `held` rows of each (family, label).

    Half go to each route. Within a route, the families' totals follow their weights by the
    Sainte-Laguë rule, so equal weights give counts at most one apart. Where the reasons that are
    due have no twins among the tool rows that are, the next that do take their place. Within a
    family, the labels even out.
    """
    if rows % 2:
        raise InputError(
            f"{split} has {rows} rows, but a split is half tool and half defer: give an even size"
        )
    held = held or {}
    weighed = {} if mix.of_added_rows else held
    pairs = _pair_families(catalog, rows // 2, mix, weighed) if rows else {}
    supported = _even_labels(catalog.families, _rows_by_family(pairs), held)
    plans: list[ShardPlan] = []
    while any(pairs.values()):
        left = _rows_by_family(pairs)
        dealt = _deal(pairs, shard_rows // 2)
        share = {
            name: supported[name] * count // left[name]
            for name, count in _rows_by_family(dealt).items()
        }
        supported.subtract(share)
        plan = ShardPlan(
            split=split,
            seed=seed,
            index=first_index + len(plans),
            mix=mix,
            pairs=[(tool, reason, count) for (tool, reason), count in dealt.items()],
            supported=share,
        )
        plans.append(plan)
    return plans


def can_be_met(catalog: Catalog, weights: Mapping[str, float]) -> bool:
    """Whether a large split could have each family at its weight, and each row beside a twin."""
    sharing = _Sharing(catalog, weights, held={})
    return sharing.exactly(_LARGE_SPLIT) is not None


def _pair_families(
    catalog: Catalog, count: int, mix: Mix, held: Mapping[tuple[str, Label], int]
) -> Pairs:
    sharing = _Sharing(catalog, mix.families, held)
    if not sharing.tools or not sharing.reasons:
        raise InputError(
            "the family weights leave no tool family, or no reason to defer: a split needs both"
        )
    pairs = sharing.exactly(count)
    if pairs is not None:
        return pairs
    if not can_be_met(catalog, mix.families):
        raise InputError(
            f"with these family weights, {2 * count} rows cannot each have a twin on the other "
            "route: give more weight to reasons that resemble the tool families"
        )
    return sharing.as_twins_allow(sharing.quotas(count, sharing.tools), sharing.reasons)


class _Sharing:
    """Shares out new pairs among the families that have a weight."""

    def __init__(
        self, catalog: Catalog, weights: Mapping[str, float], held: Mapping[tuple[str, Label], int]
    ) -> None:
        routes = {family.name: family.route for family in catalog.families}
        self.weights = {name: Fraction(weights.get(name, 1)) for name in routes}
        self.totals = {name: held.get((name, "0"), 0) + held.get((name, "1"), 0) for name in routes}
        weighted = [name for name in routes if self.weights[name]]
        self.tools = [name for name in weighted if routes[name] == "tool"]
        self.reasons = [name for name in weighted if routes[name] == "defer"]
        self.twins = {reason: twins_of(catalog, reason) for reason in self.reasons}
        self.unlike = {family.name: family.unlike for family in catalog.families}

    def quotas(self, count: int, names: Sequence[str]) -> dict[str, int]:
        return _apportion(count, names, self.weights, self.totals)

    def exactly(self, count: int) -> Pairs | None:
        """Pairs that meet the weights of both routes, if there are any."""
        # Which families get a split's last rows can be a tie, and some choices have no twins.
        tool_choices = [self.quotas(count, names) for names in _rotations(self.tools)]
        reason_choices = [self.quotas(count, names) for names in _rotations(self.reasons)]
        for tools, reasons in product(tool_choices, reason_choices):
            pairing = pair_up(self.twins, tools, reasons, self.unlike)
            if pairing.is_whole:
                return pairing.pairs
        return None

    def as_twins_allow(self, tools: Mapping[str, int], reasons: Sequence[str]) -> Pairs:
        """A twin for each of these tool rows, with the reasons as near their weights as can be."""
        count = sum(tools.values())
        if not count:
            return {}
        pairing = pair_up(self.twins, tools, self.quotas(count, reasons), self.unlike)
        if pairing.is_whole:
            return pairing.pairs
        # The crowded reasons get all the rows that they can stand beside, and the others the rest.
        wanted = {tool for reason in pairing.crowded for tool in self.twins[reason]}
        theirs = {tool: rows for tool, rows in tools.items() if tool in wanted}
        rest = {tool: rows for tool, rows in tools.items() if tool not in wanted}
        others = [reason for reason in reasons if reason not in pairing.crowded]
        return self.as_twins_allow(theirs, pairing.crowded) | self.as_twins_allow(rest, others)


def _rotations(names: list[str]) -> list[list[str]]:
    return [names[first:] + names[:first] for first in range(len(names))]


def _apportion(
    count: int, names: Sequence[str], weights: Mapping[str, Fraction], totals: Mapping[str, int]
) -> dict[str, int]:
    """Give each new row to the family that is furthest behind its weight; ties go to the first."""

    def filled(level: Fraction) -> dict[str, int]:
        return {
            name: max(int(level * weights[name] + Fraction(1, 2)) - totals[name], 0)
            for name in names
        }

    def next_level(name: str) -> Fraction:
        return (2 * (totals[name] + quotas[name]) + 1) / weights[name]

    # Bisection hands out nearly all rows at once, so the time does not grow with the split.
    lightest = min(weights[name] for name in names)
    heaviest = max(weights[name] for name in names)
    low = Fraction(0)
    high = (count + sum(totals.values()) + 1) / lightest
    while (high - low) * heaviest > 1:
        middle = (low + high) / 2
        if sum(filled(middle).values()) <= count:
            low = middle
        else:
            high = middle
    quotas = filled(low)
    for _ in range(count - sum(quotas.values())):
        furthest_behind = min(names, key=next_level)
        quotas[furthest_behind] += 1
    return quotas


def _deal(pairs: Pairs, most: int) -> Pairs:
    """Take up to `most` pairs out of `pairs`, in proportion to what is left of each."""
    left = sum(pairs.values())
    wanted = min(most, left)
    taken = {key: count * wanted // left for key, count in pairs.items()}
    by_remainder = sorted(pairs, key=lambda key: -(pairs[key] * wanted % left))
    short = wanted - sum(taken.values())
    for key in by_remainder[:short]:
        taken[key] += 1
    for key, count in taken.items():
        pairs[key] -= count
    return {key: count for key, count in taken.items() if count}


def _rows_by_family(pairs: Mapping[tuple[str, str], int]) -> Counter[str]:
    rows: Counter[str] = Counter()
    for names, count in pairs.items():
        rows.update(dict.fromkeys(names, count))
    return rows


def _even_labels(
    families: Sequence[Family], rows: Counter[str], held: Mapping[tuple[str, Label], int]
) -> Counter[str]:
    """How many new rows to support, to bring each family, and then each route, closest to even."""
    supported: Counter[str] = Counter()
    for route in ("tool", "defer"):
        # Supported rows less unsupported ones.
        lead: dict[str, int] = {}
        for family in families:
            if family.route != route or family.always_false:
                continue
            name = family.name
            before = held.get((name, "1"), 0) - held.get((name, "0"), 0)
            supported[name] = min(max((rows[name] - before) // 2, 0), rows[name])
            lead[name] = before + 2 * supported[name] - rows[name]
        for name in lead:
            if lead[name] == -1 and supported[name] < rows[name] and sum(lead.values()) < 0:
                supported[name] += 1
                lead[name] = 1
    return supported
