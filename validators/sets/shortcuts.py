"""Shortcut gates: a classifier that sees too little of a row must do no better than chance.

The classifier is naive Bayes on hashed words and word pairs. Groups fall into two halves by their
id, and each half is scored by the classifier fitted on the other. Verifying recomputes the figures,
so a gate never changes under its name: a better classifier is a new gate.
"""

from collections.abc import Sequence
from math import sqrt
from typing import NamedTuple

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from ...source.trajectory import Trajectory
from .features import FEATURE_BITS, features_of

_FEATURES = 2**FEATURE_BITS
# Each weight loses this many of its standard errors, so that a text's many idle words cannot drown
# one that tells.
_SHRINKAGE = 2
# How far above its target a gate may measure by chance.
_STANDARD_ERRORS = 3.5
# Weights are whole multiples of 1/1024. Those add up exactly, so every machine gets one figure.
_WEIGHT_STEPS = 1024
#: One text: how many features it has, its half, and how many rows of each class have that text.
_TEXT = np.dtype([("size", "<i4"), ("half", "<i4"), ("rows", "<i4", 2)])

Floats = NDArray[np.float64]


class Gate(NamedTuple):
    """A field of a row that must not give away another."""

    name: str
    sees: str
    predicts: str
    #: The highest true accuracy that is allowed.
    target: float


ROUTE_GATE = Gate("route_from_grounding", sees="grounding", predicts="route", target=0.53)
LABEL_GATE = Gate("label_from_claim", sees="claim", predicts="label", target=0.55)
GATES = (ROUTE_GATE, LABEL_GATE)


class Texts(Struct, frozen=True):
    """What one gate sees of one shard. The texts of many shards are simply listed together."""

    #: Each text's distinct features, as uint16, one text after another.
    features: bytes
    #: One _TEXT for each text.
    table: bytes


class Score(NamedTuple):
    """How well a gate's classifier did."""

    rows: int
    #: On held-out groups, with both classes weighted equally.
    accuracy: float
    #: The most that the gate's target and chance explain.
    bound: float


class _Example(NamedTuple):
    text: str
    half: int
    #: How many rows of class 0 and of class 1 have this text.
    rows: list[int]


class _Classifiers(NamedTuple):
    """One classifier for each half, fitted on that half."""

    #: By half and feature.
    weights: Floats
    #: By half: the sum of weights above which a text is of class 1.
    thresholds: Floats


def gate_texts(rows: Sequence[Trajectory]) -> list[Texts]:
    """What each of GATES sees of these rows. Model-labelled rows have no twins, so are left out."""
    groundings: dict[str, _Example] = {}
    claims: list[_Example] = []
    for row in rows:
        if row.origin.is_labelled:
            continue
        if row.group not in groundings:
            half = int(row.group, 16) % 2
            groundings[row.group] = _Example(row.grounding, half, [0, 0])
        grounding = groundings[row.group]
        if row.route == "defer":
            grounding.rows[0] += 1
        else:
            grounding.rows[1] += 1
            by_label = [0, 1] if row.label == "1" else [1, 0]
            claims.append(_Example(row.claim, grounding.half, by_label))
    return [_texts(list(groundings.values()), closely=False), _texts(claims, closely=True)]


def score_gate(gate: Gate, shards: Sequence[Texts]) -> Score:
    """Fit the gate's classifier on each half of the shards' texts, and score it on the other."""
    seen, rows = _count(shards)
    classifiers = _fit(seen, rows)

    right = np.zeros(2)
    texts = 0
    for shard in shards:
        features, table = _arrays(shard)
        says_one = _predict(classifiers, features, table)
        right[0] += table["rows"][~says_one, 0].sum()
        right[1] += table["rows"][says_one, 1].sum()
        texts += len(table)

    totals = rows.sum(axis=1)
    accuracy = float((right / totals).mean()) if totals.all() else 0.5
    chance = _STANDARD_ERRORS * 0.5 / sqrt(max(texts, 1))
    bound = min(gate.target + chance, 1.0)
    return Score(rows=int(totals.sum()), accuracy=round(accuracy, 4), bound=round(bound, 4))


def _count(shards: Sequence[Texts]) -> tuple[Floats, Floats]:
    """The rows by class, half and feature; and the rows by class and half."""
    seen = np.zeros((2, 2 * _FEATURES))
    rows = np.zeros((2, 2))
    for shard in shards:
        features, table = _arrays(shard)
        half_and_feature = np.repeat(table["half"] * _FEATURES, table["size"]) + features
        for kind in (0, 1):
            of_text = table["rows"][:, kind]
            of_feature = np.repeat(of_text, table["size"])
            seen[kind] += np.bincount(half_and_feature, weights=of_feature, minlength=2 * _FEATURES)
            rows[kind] += np.bincount(table["half"], weights=of_text, minlength=2)
    return seen.reshape(2, 2, _FEATURES), rows


def _fit(seen: Floats, rows: Floats) -> _Classifiers:
    """A feature's weight is its log odds ratio, shrunk toward 0. The arguments are `_count`'s."""
    present = seen + 1
    absent = rows[:, :, np.newaxis] - seen + 1
    log_odds = np.log(present[1] * absent[0] / (present[0] * absent[1]))
    standard_error = np.sqrt((1 / present + 1 / absent).sum(axis=0))
    strength = (np.abs(log_odds) - _SHRINKAGE * standard_error).clip(min=0)
    ever_seen = seen.sum(axis=0) > 0
    weights = np.rint(_WEIGHT_STEPS * np.sign(log_odds) * strength * ever_seen)

    # The threshold lies midway between the two classes' mean sums.
    mean_sums = (seen * weights).sum(axis=2) / rows.clip(min=1)
    return _Classifiers(weights=weights, thresholds=mean_sums.mean(axis=0))


def _predict(
    classifiers: _Classifiers, features: NDArray[np.uint16], table: NDArray[np.void]
) -> NDArray[np.bool_]:
    """Whether each text is of class 1, by the classifier that was fitted on the other half."""
    other_half = 1 - table["half"]
    owners = np.repeat(np.arange(len(table)), table["size"])
    weights = classifiers.weights[other_half[owners], features]
    sums = np.bincount(owners, weights=weights, minlength=len(table))
    return sums > classifiers.thresholds[other_half]


def _texts(examples: Sequence[_Example], *, closely: bool) -> Texts:
    if not examples:
        return Texts(features=b"", table=b"")
    features, sizes = features_of([example.text for example in examples], closely=closely)
    table = np.empty(len(examples), _TEXT)
    table["size"] = sizes
    table["half"] = [example.half for example in examples]
    table["rows"] = [example.rows for example in examples]
    return Texts(features=features.tobytes(), table=table.tobytes())


def _arrays(shard: Texts) -> tuple[NDArray[np.uint16], NDArray[np.void]]:
    return np.frombuffer(shard.features, "<u2"), np.frombuffer(shard.table, _TEXT)
