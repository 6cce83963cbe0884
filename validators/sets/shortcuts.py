"""Shortcut gates: a classifier that sees too little of a row must do no better than chance.

The classifier is naive Bayes on hashed words and word pairs. Groups fall into two halves by their id, and each half
is scored by the classifier fitted on the other. Verifying recomputes the figures, so a gate never changes under its
name: a better classifier is a new gate.
"""

from collections.abc import Iterator, Sequence
from math import sqrt
from typing import NamedTuple

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from ...source.trajectory import Trajectory

_BUCKETS = 1 << 16
# Each weight loses this many of its standard errors, so that a text's many idle words cannot drown one that tells.
_SHRINKAGE = 2
_STANDARD_ERRORS = 3.5
_MIX = np.uint64(0x9E3779B97F4A7C15)
_MASKS = np.array([(1 << 8 * length) - 1 for length in range(9)], np.uint64)
# A number counts by its shape, as its digits alone would be seen once.
_SHAPES = bytes(48 if chr(byte) in "0123456789" else byte for byte in range(256))
_SPACE, _MARK, _WORD = 0, 1, 2
_KINDS = bytes(
    _SPACE if byte <= 32 else _WORD if byte > 127 or chr(byte).isalnum() else _MARK
    for byte in range(256)
)


class Gate(NamedTuple):
    name: str
    sees: str
    predicts: str
    target: float


ROUTE_GATE = Gate("route_from_grounding", "grounding", "route", 0.53)
LABEL_GATE = Gate("label_from_claim", "claim", "label", 0.55)
GATES = (ROUTE_GATE, LABEL_GATE)


class Texts(Struct, frozen=True):
    """What one gate sees of one shard. The texts of many shards are simply listed together."""

    #: Each text's distinct features, as uint16, one text after another.
    features: bytes
    #: For each text, as four int32: how many features it has, its half, and its rows of class 0 and of class 1.
    table: bytes


class Score(NamedTuple):
    rows: int
    accuracy: float
    bound: float


def gate_texts(rows: Sequence[Trajectory]) -> list[Texts]:
    """What each of GATES sees of these rows. Model-labelled rows have no twins, so they are left out."""
    groups: dict[str, list[int]] = {}
    groundings: list[str] = []
    claims: list[str] = []
    labels: list[Sequence[int]] = []
    for row in rows:
        if row.origin.model:
            continue
        group = groups.get(row.group)
        if group is None:
            group = groups[row.group] = [int(row.group[-1], 16) & 1, 0, 0]
            groundings.append(row.grounding)
        if row.route == "tool":
            group[2] += 1
            claims.append(row.claim)
            labels.append((group[0], 0, 1) if row.label == "1" else (group[0], 1, 0))
        else:
            group[1] += 1
    return [
        _texts(groundings, list(groups.values()), closely=False),
        _texts(claims, labels, closely=True),
    ]


def score_gate(gate: Gate, shards: Sequence[Texts]) -> Score:
    """The accuracy on held-out groups, with both classes weighted equally, and the most that chance explains."""
    seen = np.zeros((2, 2 * _BUCKETS))
    rows = np.zeros((2, 2))
    for features, table in _arrays(shards):
        buckets = features + np.repeat(table[:, 1] * _BUCKETS, table[:, 0])
        for kind in (0, 1):
            seen[kind] += np.bincount(
                buckets, np.repeat(table[:, 2 + kind], table[:, 0]), 2 * _BUCKETS
            )
            rows[kind] += np.bincount(table[:, 1], table[:, 2 + kind], 2)
    weights, thresholds = _fit(seen.reshape(2, 2, _BUCKETS), rows[:, :, None])

    right = np.zeros(2)
    texts = 0
    for features, table in _arrays(shards):
        buckets = features + np.repeat((1 - table[:, 1]) * _BUCKETS, table[:, 0])
        sums = np.bincount(
            np.repeat(np.arange(len(table)), table[:, 0]), weights[buckets], len(table)
        )
        says_one = sums > thresholds[1 - table[:, 1]]
        right += table[~says_one, 2].sum(), table[says_one, 3].sum()
        texts += len(table)
    totals = rows.sum(axis=1)
    accuracy = float((right / totals).mean()) if totals.all() else 0.5
    bound = min(gate.target + _STANDARD_ERRORS * 0.5 / sqrt(max(texts, 1)), 1.0)
    return Score(int(totals.sum()), round(accuracy, 4), round(bound, 4))


def _fit(
    seen: NDArray[np.float64], rows: NDArray[np.float64]
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Each half's weights, joined, and its threshold. Both arguments count rows, by class and then by half."""
    present, absent = seen + 1, rows - seen + 1
    odds = np.log(present[1] * absent[0] / (present[0] * absent[1]))
    error = np.sqrt((1 / present + 1 / absent).sum(axis=0))
    shrunk = (
        np.sign(odds) * (np.abs(odds) - _SHRINKAGE * error).clip(min=0) * (seen.sum(axis=0) > 0)
    )
    # Whole numbers add up exactly, so that every machine gets the same figure.
    weights = np.rint(1024 * shrunk)
    return weights.ravel(), ((seen * weights).sum(axis=2) / rows[:, :, 0].clip(min=1)).mean(axis=0)


def _arrays(shards: Sequence[Texts]) -> Iterator[tuple[NDArray[np.uint16], NDArray[np.int32]]]:
    for shard in shards:
        yield np.frombuffer(shard.features, "<u2"), np.frombuffer(shard.table, "<i4").reshape(-1, 4)


def _texts(texts: list[str], classes: Sequence[Sequence[int]], *, closely: bool) -> Texts:
    """Hash every word and mark of all the texts at once; `closely` adds word pairs and each number's last digit."""
    if not texts:
        return Texts(b"", b"")
    encoded = [text.encode() for text in texts]
    joined = b" ".join((b"", *encoded, bytes(8))).lower()
    kinds = np.frombuffer(joined.translate(_KINDS), np.uint8)
    edges = np.flatnonzero((kinds[1:] != kinds[:-1]) | (kinds[1:] == _MARK)) + 1
    filled = np.flatnonzero(kinds[edges] != _SPACE)
    starts, ends = edges[filled], edges[filled + 1]
    # A token is known by its first eight bytes and its length.
    eights = np.ndarray((len(joined) - 7,), "<u8", joined.translate(_SHAPES), strides=(1,))
    tokens = (
        (eights[starts] & _MASKS[(ends - starts).clip(max=8)]) + (ends - starts).astype(np.uint64)
    ) * _MIX
    limits = np.searchsorted(starts, np.cumsum([0, *(len(text) + 1 for text in encoded)]))
    owners = np.repeat(np.arange(len(texts), dtype=np.uint64), np.diff(limits))
    if closely:
        inside = owners[1:] == owners[:-1]
        last = np.frombuffer(joined, np.uint8)[ends - 1]
        digit = (last >= 48) & (last <= 57)
        pairs = ((tokens[:-1] >> np.uint64(7)) ^ tokens[1:])[inside] * _MIX
        tokens = np.concatenate(
            (tokens, pairs, ((tokens[digit] >> np.uint64(7)) + last[digit]) * _MIX)
        )
        owners = np.concatenate((owners, owners[1:][inside], owners[digit]))
    keys = np.sort(owners << np.uint64(16) | tokens >> np.uint64(48))
    keys = np.concatenate((keys[:1], keys[1:][keys[1:] != keys[:-1]]))
    counts = np.bincount((keys >> np.uint64(16)).astype(np.int64), minlength=len(texts))
    return Texts(
        keys.astype("<u2").tobytes(), np.column_stack((counts, classes)).astype("<i4").tobytes()
    )
