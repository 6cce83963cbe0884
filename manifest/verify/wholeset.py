"""The checks and counts that need all the shards at once."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence

import numpy as np

from ...source.errors import CheckError
from ...source.trajectory import SPLITS, Route, Split
from ...validators.sets.balance import (
    Counts,
    find_uneven_counts,
    find_uneven_families,
    find_uneven_groups,
)
from ...validators.sets.digests import SplitDigests
from ...validators.sets.leakage import find_duplicates, find_leaks
from ...validators.sets.shortcuts import GATES, score_gate
from ..record import FamilyCount, GateRecord, Recipe, SplitRecord
from ..views.parquet import COLUMNS
from .shards import Shard

MOST_PROBLEMS = 20
CHECKS = {
    "rows": "Every row has the schema, replays against the registry, agrees with an independent oracle, has each "
    "argument re-read from its text, and has a rejected reply that is wrong.",
    "views": "Every row of every config, read back from its parquet, gives its trajectory's prompt and call.",
    "balance": "Every group and split is half tool and half defer; labels and families are as even as sizes allow.",
    "duplicates": "No grounding and claim occur twice.",
    "leakage": "No grounding, group or set of operands is in two splits, and no grounding nearly repeats "
    "an audit row's, or a part of it.",
    "shortcuts": "A simple classifier cannot tell the route from the grounding, or the label from the claim.",
    "loading": "Every config loads through the datasets library.",
}


def fail_on(problems: Iterable[str]) -> None:
    found = list(problems)
    if found:
        more = [f"and {len(found) - MOST_PROBLEMS} more"] if len(found) > MOST_PROBLEMS else []
        raise CheckError("\n".join(found[:MOST_PROBLEMS] + more))


def generated_counts(shards: Iterable[Shard]) -> Counts:
    counts = Counts()
    for shard in shards:
        counts.update(
            {
                (route, family, label): rows
                for route, family, label, model, rows in shard.counts
                if not model
            }
        )
    return counts


def check_whole_set(
    shards: Sequence[Shard],
    recipe: Recipe,
    kept: Collection[str],
    always_false: Collection[str],
    families: Mapping[str, Route],
) -> tuple[dict[Split, SplitRecord], list[GateRecord]]:
    """Raises CheckError, or returns the figures for the manifest.

    The shards named in `kept` come from a parent or a frozen audit, so this recipe's weights do not bind them.
    `families` names those that should have rows, besides the ones that do.
    """
    splits = {split: [shard for shard in shards if shard.split == split] for split in SPLITS}
    digests: dict[Split, SplitDigests] = {
        split: SplitDigests([(shard.path, shard.digests) for shard in splits[split]])
        for split in SPLITS
    }
    problems = list(find_leaks(digests))
    for split in SPLITS:
        counts = generated_counts(splits[split])
        before = generated_counts(shard for shard in splits[split] if shard.name in kept)
        routes = {**families, **{family: route for route, family, _ in counts}}
        problems += find_duplicates(digests[split])
        problems += find_uneven_groups(digests[split])
        problems += find_uneven_counts(split, counts, always_false)
        problems += find_uneven_families(split, counts, before, recipe.weights.families, routes)  # pyright: ignore

    gates: list[GateRecord] = []
    for index, gate in enumerate(GATES):
        rows, accuracy, bound = score_gate(gate, [shard.texts[index] for shard in shards])
        gates.append(
            GateRecord(gate.name, gate.sees, gate.predicts, rows, accuracy, gate.target, bound)
        )
        if accuracy > bound:
            problems.append(
                f"shortcut: a classifier that sees only the {gate.sees} tells the {gate.predicts} of {accuracy:.1%} "
                f"of {rows:,} held-out rows, and the bound is {bound:.1%}: word both kinds of row alike"
            )
    fail_on(problems)
    return {split: _record(splits[split], digests[split]) for split in SPLITS}, gates


def config_splits(files: Iterable[str]) -> dict[str, list[Split]]:
    """The splits of each config that has files."""
    stored = {path.rpartition("-")[0] for path in files}
    splits: dict[str, list[Split]] = {
        config: [split for split in SPLITS if f"data/{config}/{split}" in stored]
        for config in COLUMNS
    }
    return {config: found for config, found in splits.items() if found}


def _record(shards: Sequence[Shard], digests: SplitDigests) -> SplitRecord:
    counts, labelled = Counts(), 0
    for shard in shards:
        for route, family, label, model, rows in shard.counts:
            counts[route, family, label] += rows
            labelled += model * rows
    families = {
        family: FamilyCount(route, counts[route, family, "1"], counts[route, family, "0"])
        for route, family, _ in sorted(counts, key=lambda key: (key[0] != "tool", key[1]))
    }

    def tally(field: str) -> dict[str, int]:
        total: Counter[str] = Counter()
        for shard in shards:
            total.update(shard.tallies[field])
        return dict(sorted(total.items()))

    def histogram(field: str) -> dict[int, int]:
        return dict(sorted((int(start), rows) for start, rows in tally(field).items()))

    tool = sum(count.rows for count in families.values() if count.route == "tool")
    return SplitRecord(
        *(
            counts.total(),
            tool,
            counts.total() - tool,
            len(np.unique(digests.rows["group"])),
            labelled,
            families,
        ),
        *(tally("domains"), tally("renderings"), tally("unseen")),
        *(histogram("grounding_lengths"), histogram("claim_lengths")),
    )
