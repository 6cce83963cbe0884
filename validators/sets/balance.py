"""Routes, labels and families are as even as a split's size allows. Model-labelled rows are left out of all three."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from fractions import Fraction

import numpy as np

from ...source.trajectory import Label, Route
from .digests import SplitDigests

#: Generated rows, by route, family and label.
Counts = Counter[tuple[Route, str, Label]]

_MOST = 10


def find_uneven_groups(split: SplitDigests) -> Iterator[str]:
    """Groundings with more rows on one route than on the other."""
    _, first, group = np.unique(split.rows["group"], return_index=True, return_inverse=True)
    lead = np.bincount(group, split.rows["side"], len(first)).astype(int)
    for at in np.flatnonzero(lead)[:_MOST].tolist():
        more, fewer = ("tool", "defer") if lead[at] > 0 else ("defer", "tool")
        yield f"{split.name(int(first[at]))}: its group has {abs(lead[at])} more {more} than {fewer} rows"


def find_uneven_counts(split: str, counts: Counts, always_false: Collection[str]) -> Iterator[str]:
    tool = sum(rows for (route, _, _), rows in counts.items() if route == "tool")
    if 2 * tool != counts.total():
        yield f"{split}: {tool} tool rows and {counts.total() - tool} defer rows, but a split is half and half"
    for route, family in sorted({key[:2] for key in counts}):
        supported, unsupported = counts[route, family, "1"], counts[route, family, "0"]
        if supported if family in always_false else abs(supported - unsupported) > 1:
            yield f"{split}: family {family} has {supported} supported rows and {unsupported} unsupported ones"


def find_uneven_families(
    split: str,
    counts: Counts,
    kept: Counts,
    weights: Mapping[str, float],
    families: Mapping[str, Route],
) -> Iterator[str]:
    """Families that were given a row, beyond the `kept` ones, which the Sainte-Laguë rule owed to another."""

    def rows(of: Counts, name: str) -> int:
        return of[families[name], name, "0"] + of[families[name], name, "1"]

    weight = {name: Fraction(weights.get(name, 1)) for name in families}
    for name, route in families.items():
        if rows(counts, name) == rows(kept, name):
            continue
        if not weight[name]:
            yield f"{split}: family {name} has weight 0, but was given rows"
            continue
        rivals = [other for other in families if families[other] == route and weight[other]]
        owed = min(rivals, key=lambda other: (2 * rows(counts, other) + 1) / weight[other])
        if (2 * rows(counts, name) - 1) / weight[name] > (2 * rows(counts, owed) + 1) / weight[
            owed
        ]:
            yield (
                f"{split}: family {name} has {rows(counts, name)} rows and {owed} has {rows(counts, owed)}, "
                f"which is not as even as their weights ({float(weight[name]):g} and {float(weight[owed]):g}) allow"
            )
