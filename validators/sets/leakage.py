"""No row twice, nothing shared between splits, and no near copy of the audit."""

from collections.abc import Iterator, Mapping
from itertools import combinations, islice
from typing import NamedTuple

import numpy as np

from ...source.trajectory import Split
from .copies import Index
from .digests import SplitDigests

#: How many rows are named for each kind of fault.
_MOST = 10


class _Leak(NamedTuple):
    """A row and its twin in another split, by their positions, and what the twin has of it."""

    row: int
    twin: int
    what: str


def find_duplicates(split: SplitDigests) -> Iterator[str]:
    """A message for each row that has the grounding and claim of an earlier one."""
    order = np.lexsort((split.rows["claim"], split.rows["group"]))
    groups = split.rows["group"][order]
    claims = split.rows["claim"][order]
    repeated = (groups[1:] == groups[:-1]) & (claims[1:] == claims[:-1])
    for at in np.flatnonzero(repeated)[:_MOST]:
        first, again = order[at : at + 2].tolist()
        yield f"{split.name(again)}: repeats the grounding and claim of {split.name(first)}"


def find_leaks(splits: Mapping[Split, SplitDigests]) -> Iterator[str]:
    """A message for each row that leaks. `splits` holds all three, with the audit last.

    A row leaks if its grounding or its set of operands is in another split, or if its grounding
    nearly repeats one of the audit's.
    """
    audit = _AuditIndex(splits)
    for (_, ours), (other, theirs) in combinations(splits.items(), 2):
        leaks = [
            *_shared(ours, theirs, "group", "its grounding"),
            *_shared(ours, theirs, "operands", "its set of operands"),
        ]
        if other == "audit":
            leaks += _shared(
                ours, theirs, "words", "its grounding, but for case, spacing and layout,"
            )
            leaks += islice(audit.near_copies(ours), _MOST)

        named: set[int] = set()
        for leak in leaks:
            if leak.row in named:
                continue
            named.add(leak.row)
            yield (
                f"{ours.name(leak.row)}: leaks: {leak.what} is also in the {other} split, "
                f"at {theirs.name(leak.twin)}"
            )


def _shared(ours: SplitDigests, theirs: SplitDigests, column: str, what: str) -> Iterator[_Leak]:
    """Our first rows whose digest in this column is also one of theirs."""
    our_digests, their_digests = ours.rows[column], theirs.rows[column]
    known = np.sort(their_digests[their_digests != 0])
    if not len(known):
        return
    nearest = np.searchsorted(known, our_digests).clip(max=len(known) - 1)
    for row in np.flatnonzero(known[nearest] == our_digests)[:_MOST].tolist():
        twin = int(np.argmax(their_digests == our_digests[row]))
        yield _Leak(row=row, twin=twin, what=what)


class _AuditIndex:
    """The audit's groundings, against the background of all generated ones."""

    def __init__(self, splits: Mapping[Split, SplitDigests]) -> None:
        originals = splits["audit"].generated + splits["audit"].columns
        self._rows = [row for file in originals for row in file.rows.tolist()]
        self._index = Index(
            originals=[file.prints for file in originals],
            background=[file.prints for split in splits.values() for file in split.generated],
        )

    def near_copies(self, split: SplitDigests) -> Iterator[_Leak]:
        """The first row of each of the split's groundings that nearly repeats the audit."""
        for files, generated in ((split.brought, False), (split.generated, True)):
            for file in files:
                # Several passages of one grounding may be found.
                twins = {
                    int(file.rows[copy.text]): self._rows[copy.original]
                    for copy in self._index.find(file.prints, generated=generated)
                }
                for row, twin in twins.items():
                    yield _Leak(row, twin, "a near copy of its grounding, or of a part of it,")
