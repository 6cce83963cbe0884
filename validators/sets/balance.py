"""Routes, labels and families are as even as a split's size allows.

Model-labelled rows are left out of all three.
"""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from fractions import Fraction

import numpy as np

from ...source.trajectory import Label, Route, Trajectory
from .digests import SplitDigests

#: Generated rows, by route, family and label.
Counts = Counter[tuple[Route, str, Label]]
#: A tool family, and a reason whose row can stand beside one of its rows.
Twins = tuple[str, str]

#: How many groups are named.
_MOST = 10


def twins_in(rows: Sequence[Trajectory]) -> list[Twins]:
    """The families that stand together among a shard's rows, where each call precedes its twin."""
    neighbours = zip(rows[::2], rows[1::2], strict=False)
    twins = {
        (call.family, twin.family)
        for call, twin in neighbours
        if (call.route, twin.route) == ("tool", "defer") and not call.origin.is_labelled
    }
    return sorted(twins)


def find_uneven_groups(split: SplitDigests, replaced: Mapping[str, str]) -> Iterator[str]:
    """A message for each grounding that has more rows on one route than on the other.

    `replaced` leads from a rejected row's id to that of its stand-in, which counts in its place.
    """
    groups = split.rows["group"].copy()
    if replaced:
        original_of = {stand_in: original for original, stand_in in replaced.items()}
        for position, id in enumerate(split.ids()):
            if id in original_of:
                groups[position] = int(original_of[id].partition("-")[0], 16)
    _, first_rows, group_of_row = np.unique(groups, return_index=True, return_inverse=True)
    tool_leads = np.bincount(group_of_row, weights=split.rows["side"], minlength=len(first_rows))
    for group in np.flatnonzero(tool_leads)[:_MOST].tolist():
        lead = int(tool_leads[group])
        more, fewer = ("tool", "defer") if lead > 0 else ("defer", "tool")
        row = split.name(int(first_rows[group]))
        yield f"{row}: its group has {abs(lead)} more {more} than {fewer} rows"


def find_uneven_counts(split: str, counts: Counts, always_false: Collection[str]) -> Iterator[str]:
    """A message if the routes are not half and half, and one for each family of uneven labels.

    The families in `always_false` must have no supported row at all.
    """
    tool = sum(rows for (route, _, _), rows in counts.items() if route == "tool")
    defer = counts.total() - tool
    if tool != defer:
        yield f"{split}: {tool} tool rows and {defer} defer rows, but a split is half and half"

    families: set[tuple[Route, str]] = {(route, family) for route, family, _ in counts}
    for route, family in sorted(families):
        supported = counts[route, family, "1"]
        unsupported = counts[route, family, "0"]
        is_even = supported == 0 if family in always_false else abs(supported - unsupported) <= 1
        if not is_even:
            yield (
                f"{split}: family {family} has {supported} supported rows "
                f"and {unsupported} unsupported ones"
            )


def find_uneven_families(
    split: str,
    counts: Counts,
    kept: Counts,
    weights: Mapping[str, float],
    families: Mapping[str, Route],
    added_twins: Collection[Twins] = (),
    known_twins: Collection[Twins] = (),
) -> Iterator[str]:
    """A message for each family that was given a row which was owed to another of its route.

    Rows are shared out by the Sainte-Laguë rule: the next goes to the family for which
    (2 * rows + 1) / weight is least. `kept` counts the rows that these weights did not share out.

    A reason is owed no row that it could not have taken. So its rivals are only the `known_twins`
    of the tool families that it stands beside in `added_twins`, the pairs that were shared out.
    """
    rows = _rows_by_family(counts, families)
    kept_rows = _rows_by_family(kept, families)
    weight = {name: Fraction(weights.get(name, 1)) for name in families}
    next_turn = {name: (2 * rows[name] + 1) / weight[name] for name in families if weight[name]}

    for name, route in families.items():
        if rows[name] == kept_rows[name]:
            continue
        if not weight[name]:
            yield f"{split}: family {name} has weight 0, but was given rows"
            continue
        last_turn = (2 * rows[name] - 1) / weight[name]
        rivals = [other for other in next_turn if families[other] == route]
        if beside := {tool for tool, reason in added_twins if reason == name}:
            able = {reason for tool, reason in known_twins if tool in beside}
            rivals = [other for other in rivals if other == name or other in able]
        owed = min(rivals, key=lambda other: next_turn[other])
        if last_turn > next_turn[owed]:
            yield (
                f"{split}: family {name} has {rows[name]} rows and {owed} has {rows[owed]}, "
                "which is not as even as their weights "
                f"({float(weight[name]):g} and {float(weight[owed]):g}) allow"
            )


def _rows_by_family(counts: Counts, families: Mapping[str, Route]) -> dict[str, int]:
    return {
        name: counts[route, name, "0"] + counts[route, name, "1"]
        for name, route in families.items()
    }
