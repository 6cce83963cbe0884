"""Measure what a release gives away without its groundings: python bench/shortcuts.py RELEASE

Each figure is the balanced accuracy of TF-IDF and logistic regression on train and validation, in
five folds that keep a group together. Chance is 50%. It needs scikit-learn.
"""

import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import balanced_accuracy_score
from sklearn.model_selection import GroupKFold, cross_val_predict
from tooldefer.manifest.stored import read_split
from tooldefer.source.canonical import canonical_json
from tooldefer.source.trajectory import Trajectory

PERCENTAGES = ("ratio_percent", "percent_change", "relative_percent")
FOLDS = 5
NGRAMS = {
    "words": {"ngram_range": (1, 2), "token_pattern": r"\w+|[^\w\s]"},
    "characters": {"ngram_range": (2, 5), "analyzer": "char_wb"},
}
#: Inverse strengths of regularisation. A rare class is found better with the first.
STRENGTHS = (1, 10)


class Example(NamedTuple):
    """What the classifier sees, and what it must tell."""

    text: str
    answer: bool
    group: str


def undefined_results(rows: list[Trajectory]) -> Iterator[Example]:
    """The claims of `undefined_result` and of every percentage call."""
    for row in rows:
        if row.family in ("undefined_result", *PERCENTAGES):
            yield Example(row.claim, row.route == "defer", row.group)


def missing_evidence(rows: list[Trajectory]) -> Iterator[Example]:
    """The claims of `missing_evidence`, each with the call that stands before it."""
    for call, twin in zip(rows[::2], rows[1::2], strict=True):
        if twin.family == "missing_evidence":
            yield Example(call.claim, False, call.group)
            yield Example(twin.claim, True, call.group)


def temperatures(rows: list[Trajectory]) -> Iterator[Example]:
    """The true and the false claims on a temperature."""
    for row in rows:
        if row.origin.relation == "temperature":
            yield Example(row.claim, row.label == "1", row.group)


def replies(rows: list[Trajectory]) -> Iterator[Example]:
    """Each row's chosen and rejected reply."""
    for row in rows:
        yield Example(canonical_json(row.call), True, row.group)
        yield Example(canonical_json(row.rejected), False, row.group)


SHORTCUTS: dict[str, Callable[[list[Trajectory]], Iterator[Example]]] = {
    "undefined_result from a percentage call": undefined_results,
    "missing_evidence from its twins": missing_evidence,
    "a temperature claim's label": temperatures,
    "the chosen reply from the rejected": replies,
}


def accuracy(examples: list[Example], ngrams: str) -> float:
    """The balanced accuracy on held-out groups, with one of NGRAMS and the better strength."""
    texts, answers, groups = zip(*examples, strict=True)
    features = TfidfVectorizer(min_df=2, **NGRAMS[ngrams]).fit_transform(texts)
    found: list[float] = []
    for strength in STRENGTHS:
        classifier = LogisticRegression(C=strength, class_weight="balanced", solver="liblinear")
        told = cross_val_predict(classifier, features, answers, groups=groups, cv=GroupKFold(FOLDS))
        found.append(float(balanced_accuracy_score(answers, told)))
    return max(found)


def main(release: Path) -> None:
    """Print a Markdown table with a row for each shortcut."""
    rows = [row for split in ("train", "validation") for row in read_split(release, split)]
    generated = [row for row in rows if not row.origin.is_labelled]
    print(f"| what is told | texts | {' | '.join(NGRAMS)} | stronger |")
    print("|---" * (len(NGRAMS) + 3) + "|")
    for name, examples_of in SHORTCUTS.items():
        examples = list(examples_of(generated))
        scarcer = min(
            len({example.group for example in examples if example.answer == answer})
            for answer in (False, True)
        )
        if scarcer < 2 * FOLDS:
            print(f"| {name} | {len(examples):,} | too few to measure |")
            continue
        found = [accuracy(examples, ngrams) for ngrams in NGRAMS]
        figures = " | ".join(f"{figure:.1%}" for figure in (*found, max(found)))
        print(f"| {name} | {len(examples):,} | {figures} |", flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
