"""The checks and counts that need all the shards at once."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence

import numpy as np

from ...source.errors import CheckError
from ...source.trajectory import SPLITS, Route, Split
from ...validators.sets.balance import (
    Counts,
    Twins,
    find_uneven_counts,
    find_uneven_families,
    find_uneven_groups,
)
from ...validators.sets.digests import SplitDigests
from ...validators.sets.leakage import find_duplicates, find_leaks
from ..record import FamilyCount, GateRecord, Recipe, ReviewRecord, SplitRecord
from .gates import find_shortcuts
from .shards import Shard

MOST_PROBLEMS = 20
#: What each check of a build proves. The manifest lists them, and the card shows them.
CHECKS = {
    "rows": "Every row has the schema, replays against the registry, agrees with an independent "
    "oracle, has each argument re-read from its text, is not contradicted by a second reading of "
    "its claim, and has a rejected reply that is wrong.",
    "views": "Every row of every config, read back from its parquet, gives its trajectory's prompt "
    "and call.",
    "balance": "Every group and split is half tool and half defer; labels and families are as even "
    "as sizes allow.",
    "duplicates": "No grounding and claim occur twice.",
    "leakage": "No grounding, group or set of operands is in two splits, and no grounding of train "
    "or validation nearly repeats one of the audit.",
    "shortcuts": "A simple classifier that sees too little of a row does no better than chance, in "
    "each gate that is listed.",
    "loading": "Every config loads through the datasets library.",
}


def fail_on(problems: Iterable[str]) -> None:
    """Raises CheckError with the first of these problems, if there is any."""
    found = list(problems)
    shown = found[:MOST_PROBLEMS]
    if len(found) > MOST_PROBLEMS:
        shown.append(f"and {len(found) - MOST_PROBLEMS} more")
    if shown:
        raise CheckError("\n".join(shown))


def generated_counts(shards: Iterable[Shard]) -> Counts:
    """The rows of these shards that a generator made, by route, family and label."""
    counts = Counts()
    for shard in shards:
        for route, family, label, is_labelled, rows in shard.counts:
            if not is_labelled:
                counts[route, family, label] += rows
    return counts


def check_whole_set(
    shards: Sequence[Shard],
    recipe: Recipe,
    kept: Collection[str],
    always_false: Collection[str],
    families: Mapping[str, Route],
    *,
    gates: Sequence[GateRecord],
    review: ReviewRecord | None = None,
    twins: Collection[Twins] = (),
) -> dict[Split, SplitRecord]:
    """Raises CheckError, or returns the figures for the manifest.

    The shards named in `kept` come from a parent or a frozen audit, so this recipe's weights do
    not bind them. `families` names those that should have rows, besides the ones that do,
    and `twins` those that can stand together, besides the ones that do.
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
        routes: dict[str, Route] = {family: route for route, family, _ in counts}
        weights = recipe.weights.families
        problems += find_duplicates(digests[split])
        problems += find_uneven_groups(digests[split], review.replaced if review else {})
        problems += find_uneven_counts(split, counts, always_false)
        if recipe.weights.of_added_rows:
            counts, before = counts - before, Counts()
        added = [shard for shard in splits[split] if shard.name not in kept]
        added_twins = {pair for shard in added for pair in shard.twins}
        problems += find_uneven_families(
            split,
            counts,
            before,
            weights,
            families={**families, **routes},
            added_twins=added_twins,
            known_twins=added_twins.union(twins),
        )

    problems += find_shortcuts(gates)
    fail_on(problems)
    return {split: _describe(splits[split], digests[split]) for split in SPLITS}


def _describe(shards: Sequence[Shard], digests: SplitDigests) -> SplitRecord:
    counts = Counts()
    for shard in shards:
        for route, family, label, _, rows in shard.counts:
            counts[route, family, label] += rows
    tools_first = sorted(counts, key=lambda key: (key[0] != "tool", key[1]))
    families = {
        family: FamilyCount(route, counts[route, family, "1"], counts[route, family, "0"])
        for route, family, _ in tools_first
    }
    tool = sum(count.rows for count in families.values() if count.route == "tool")
    labelled = counts.total() - generated_counts(shards).total()
    user_given = sum(_tally(shards, "given_by").values())
    return SplitRecord(
        rows=counts.total(),
        tool=tool,
        defer=counts.total() - tool,
        groups=len(np.unique(digests.rows["group"])),
        model_labelled=labelled - user_given,
        user_given=user_given,
        confirmed=sum(shard.confirmed for shard in shards),
        families=families,
        domains=_tally(shards, "domains"),
        renderings=_tally(shards, "renderings"),
        unseen=_tally(shards, "unseen"),
        grounding_lengths=_histogram(shards, "grounding_lengths"),
        claim_lengths=_histogram(shards, "claim_lengths"),
    )


def _tally(shards: Iterable[Shard], field: str) -> dict[str, int]:
    total = Counter[str]()
    for shard in shards:
        total.update(shard.tallies[field])
    return dict(sorted(total.items()))


def _histogram(shards: Iterable[Shard], field: str) -> dict[int, int]:
    return dict(sorted((int(start), rows) for start, rows in _tally(shards, field).items()))
