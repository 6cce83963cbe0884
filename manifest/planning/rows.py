"""The plans of the shards that a recipe generates."""

from collections.abc import Collection, Mapping

from msgspec.structs import replace

from ...generators.family import Catalog
from ...generators.pairing import twins_of
from ...generators.plan import DIFFICULTY, Mix, ShardPlan, can_be_met, plan_split
from ...source.errors import InputError
from ...source.trajectory import Split
from ...validators.sets.balance import Counts
from ..recipe import unknown_name
from ..record import Recipe
from ..toolsets import LoadedToolset

#: A shard's name has five digits.
MAX_SHARDS = 100_000


def rows_asked(recipe: Recipe, split: Split) -> int:
    """How many rows a recipe generates for a split. A frozen audit is not generated."""
    sizes = {"train": recipe.train, "validation": recipe.validation, "audit": recipe.audit.rows}
    return sizes[split] or 0


def plan_rows(
    recipe: Recipe, catalog: Catalog, split: Split, kept: Counts | None = None, kept_shards: int = 0
) -> list[ShardPlan]:
    """The shards that a recipe adds to a split, which in an overlay holds the `kept` rows."""
    rows = rows_asked(recipe, split)
    if kept_shards + rows / recipe.shard_rows > MAX_SHARDS:
        raise InputError(
            f"shard_rows: {split} would have more than {MAX_SHARDS:,} shards; make them larger"
        )
    seed = (recipe.audit.seed or 0) if split == "audit" else recipe.seed
    held: Mapping = {(family, label): count for (_, family, label), count in (kept or {}).items()}
    mix = _mix_of(recipe, catalog)
    return plan_split(
        catalog, split, rows, seed, mix, recipe.shard_rows, held=held, first_index=kept_shards
    )


def only_families(recipe: Recipe, catalog: Catalog, chosen: Collection[str]) -> Recipe:
    """The recipe with these families alone. One with no twin among them brings all its twins."""
    known = [family.name for family in catalog.families]
    unknown = [name for name in chosen if name not in known]
    if unknown:
        hint = unknown_name(unknown[0], known)
        raise InputError(f"--family {unknown[0]}: no such family; {hint}")

    given = recipe.weights.families
    wanted = set(chosen)
    for name in chosen:
        twins = set(twins_of(catalog, name))
        if twins.isdisjoint(chosen):
            wanted.update(twin for twin in twins if given.get(twin, 1))
    weights = dict.fromkeys(sorted(known), 0.0)
    weights.update({name: given.get(name) or 1.0 for name in wanted})
    if not can_be_met(catalog, weights):
        # The recipe's weights were made to pair up among all the families.
        weights.update(dict.fromkeys(wanted, 1.0))
    return replace(recipe, weights=replace(recipe.weights, families=weights))


def twins_by_family(toolset: LoadedToolset) -> dict[str, list[str]]:
    """Each family of a toolset, with those of the other route that can stand beside it."""
    catalog = toolset.catalog()
    return {family.name: twins_of(catalog, family.name) for family in catalog.families}


def _mix_of(recipe: Recipe, catalog: Catalog) -> Mix:
    weights = recipe.weights
    families = [family.name for family in catalog.families]
    _check_weights("families", weights.families, families, recipe.toolset)
    _check_weights("domains", weights.domains, list(catalog.domains), recipe.toolset)
    _check_weights("difficulty", weights.difficulty, list(DIFFICULTY), recipe.toolset)
    return Mix(
        families=weights.families,
        domains=weights.domains,
        difficulty=DIFFICULTY | weights.difficulty,
        group_rows=recipe.group_rows,
        of_added_rows=weights.of_added_rows,
    )


def _check_weights(key: str, given: Mapping[str, float], known: list[str], toolset: str) -> None:
    unknown = [name for name in given if name not in known]
    if unknown:
        hint = unknown_name(unknown[0], known)
        raise InputError(f"weights.{key}.{unknown[0]}: not known to toolset {toolset}; {hint}")
    if known and not any(given.get(name, 1) for name in known):
        raise InputError(f"weights.{key}: every weight is 0, which leaves nothing to choose")
