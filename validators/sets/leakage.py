"""No row twice, and nothing shared between splits."""

from collections.abc import Iterator, Mapping
from itertools import combinations

import numpy as np

from ...source.trajectory import Split
from .digests import SplitDigests

_MOST = 10


def find_duplicates(split: SplitDigests) -> Iterator[str]:
    order = np.lexsort((split.rows["claim"], split.rows["group"]))
    groups, claims = split.rows["group"][order], split.rows["claim"][order]
    for at in np.flatnonzero((groups[1:] == groups[:-1]) & (claims[1:] == claims[:-1]))[:_MOST]:
        first, again = order[at : at + 2].tolist()
        yield f"{split.name(again)}: repeats the grounding and claim of {split.name(first)}"


def find_leaks(splits: Mapping[Split, SplitDigests]) -> Iterator[str]:
    """Rows whose grounding or set of operands is in another split, or whose grounding is nearly an audit row's."""
    for (_, first), (other, second) in combinations(splits.items(), 2):
        kinds = {"group": "its grounding", "operands": "its set of operands"}
        if other == "audit":
            kinds["words"] = "its grounding, but for case, spacing and layout,"
        named: set[int] = set()
        for column, what in kinds.items():
            ours, theirs = first.rows[column], second.rows[column]
            known = np.sort(theirs[theirs != 0])
            if not len(known):
                continue
            shared = known[np.searchsorted(known, ours).clip(max=len(known) - 1)] == ours
            for index in np.flatnonzero(shared)[:_MOST].tolist():
                if index not in named:
                    named.add(index)
                    twin = second.name(int(np.argmax(theirs == ours[index])))
                    yield f"{first.name(index)}: leaks: {what} is also in the {other} split, at {twin}"
