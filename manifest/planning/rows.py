"""From a recipe to the plans of its shards."""

from collections.abc import Collection, Mapping

from msgspec.structs import replace

from ...generators.family import Catalog
from ...generators.pairing import twins_of
from ...generators.plan import DIFFICULTY, Mix, ShardPlan, plan_split
from ...source.errors import InputError
from ...source.trajectory import Split
from ...validators.sets.balance import Counts
from ..recipe import unknown_name
from ..record import Recipe

MAX_SHARDS = 100_000


def mix_of(recipe: Recipe, catalog: Catalog) -> Mix:
    weights = recipe.weights
    for key, given, known in (
        ("families", weights.families, [family.name for family in catalog.families]),
        ("domains", weights.domains, list(catalog.domains)),
        ("difficulty", weights.difficulty, list(DIFFICULTY)),
    ):
        for name in (name for name in given if name not in known):
            raise InputError(
                f"weights.{key}.{name}: not known to toolset {recipe.toolset}; {unknown_name(name, known)}"
            )
        if known and not any(given.get(name, 1) for name in known):
            raise InputError(f"weights.{key}: every weight is 0, which leaves nothing to choose")
    return Mix(
        weights.families, weights.domains, DIFFICULTY | weights.difficulty, recipe.group_rows
    )


def plan_rows(
    recipe: Recipe, catalog: Catalog, split: Split, kept: Counts | None = None, kept_shards: int = 0
) -> list[ShardPlan]:
    """The shards that a recipe adds to a split. In an overlay, that already holds the `kept` rows."""
    rows = {
        "train": recipe.train,
        "validation": recipe.validation,
        "audit": recipe.audit.rows or 0,
    }[split]
    seed = (recipe.audit.seed or 0) if split == "audit" else recipe.seed
    if kept_shards + rows / recipe.shard_rows > MAX_SHARDS:
        raise InputError(
            f"shard_rows: {split} would have more than {MAX_SHARDS:,} shards; make them larger"
        )
    held: Mapping = {(family, label): count for (_, family, label), count in (kept or {}).items()}
    mix = mix_of(recipe, catalog)
    return plan_split(
        catalog, split, rows, seed, mix, recipe.shard_rows, held=held, first_index=kept_shards
    )


def only_families(recipe: Recipe, catalog: Catalog, chosen: Collection[str]) -> Recipe:
    """The recipe with these families alone, and for each that has no twin among them, all of its twins."""
    known = [family.name for family in catalog.families]
    for name in (name for name in chosen if name not in known):
        raise InputError(f"--family {name}: no such family; {unknown_name(name, known)}")
    wanted = set(chosen)
    for name in chosen:
        if set(twins := twins_of(catalog, name)).isdisjoint(chosen):
            wanted.update(twin for twin in twins if recipe.weights.families.get(twin, 1))
    weights = {
        name: (recipe.weights.families.get(name) or 1.0) if name in wanted else 0.0
        for name in sorted(known)
    }
    return replace(recipe, weights=replace(recipe.weights, families=weights))
