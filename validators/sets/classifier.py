"""The classifier of the shortcut gates: naive Bayes on hashed words and word pairs.

Groups fall into two halves by their id, and each half is scored by the classifier fitted on the
other. Verifying recomputes the figures, so none of this may change: a better one makes new gates.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from .features import FEATURE_BITS, features_of

_FEATURES = 2**FEATURE_BITS
# Each weight loses this many of its standard errors, so that a text's many idle words cannot drown
# one that tells.
_SHRINKAGE = 2
# Weights are whole multiples of 1/1024. Those add up exactly, so every machine gets one figure.
_WEIGHT_STEPS = 1024
#: One text: how many features it has, its half, and how many rows of each class have that text.
_TEXT = np.dtype([("size", "<i4"), ("half", "<i4"), ("rows", "<i4", 2)])

Floats = NDArray[np.float64]


class Texts(Struct, frozen=True):
    """What one gate sees of one shard. The texts of many shards are simply listed together."""

    #: Each text's distinct features, as uint16, one text after another.
    features: bytes
    #: One _TEXT for each text.
    table: bytes
    #: How many independent draws they are.
    samples: int


class Example(NamedTuple):
    """A text, and how many rows of class 0 and of class 1 have it."""

    text: str
    half: int
    rows: list[int]


class Outcome(NamedTuple):
    """How well the classifier did."""

    rows: int
    #: On held-out groups, with both classes weighted equally.
    accuracy: float
    #: Whether both halves had rows of both classes. If not, the accuracy says nothing.
    is_fitted: bool


class _Classifiers(NamedTuple):
    """One classifier for each half, fitted on that half."""

    #: By half and feature.
    weights: Floats
    #: By half: the sum of weights above which a text is of class 1.
    thresholds: Floats


def half_of(group: str) -> int:
    """The half, 0 or 1, that a group's rows are in."""
    return int(group, 16) % 2


def pack(examples: Sequence[Example], *, samples: int, closely: bool = True) -> Texts:
    """The examples as features. `closely` is as for `features_of`."""
    if not examples:
        return Texts(features=b"", table=b"", samples=0)
    features, sizes = features_of([example.text for example in examples], closely=closely)
    table = np.empty(len(examples), _TEXT)
    table["size"] = sizes
    table["half"] = [example.half for example in examples]
    table["rows"] = [example.rows for example in examples]
    return Texts(features=features.tobytes(), table=table.tobytes(), samples=samples)


def cross_validate(shards: Sequence[Texts]) -> Outcome:
    """Fit a classifier on each half of the shards' texts, and score it on the other."""
    seen, rows = _count(shards)
    classifiers = _fit(seen, rows)

    right = np.zeros(2)
    for shard in shards:
        features, table = _arrays(shard)
        says_one = _predict(classifiers, features, table)
        right[0] += table["rows"][~says_one, 0].sum()
        right[1] += table["rows"][says_one, 1].sum()

    totals = rows.sum(axis=1)
    accuracy = float((right / totals).mean()) if totals.all() else 0.5
    return Outcome(rows=int(totals.sum()), accuracy=accuracy, is_fitted=bool(rows.all()))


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


def _arrays(shard: Texts) -> tuple[NDArray[np.uint16], NDArray[np.void]]:
    return np.frombuffer(shard.features, "<u2"), np.frombuffer(shard.table, _TEXT)
