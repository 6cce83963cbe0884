"""Which recipe a command builds: a file, a parent's or a toolset's, with the options applied."""

from collections.abc import Sequence
from os.path import expanduser
from pathlib import Path

from msgspec.structs import replace

from ..planning.rows import only_families
from ..recipe import default_recipe, read_recipe
from ..record import Recipe
from ..toolsets import load_toolset
from .overlay import overlay_recipe


def recipe_for(
    file: Path | None = None,
    *,
    parent: Path | None = None,
    toolset: str | None = None,
    seed: int | None = None,
    train: int | None = None,
    validation: int | None = None,
    tables: str | None = None,
    tables_share: float | None = None,
    families: Sequence[str] = (),
    review: Sequence[str] = (),
    avoid: Sequence[str] = (),
    repo: str | None = None,
) -> Recipe:
    """The recipe in `file`, or else the parent's, or else the toolset's own.

    Each other argument that is given overrides it, but `review` and `avoid` add to it. An entry of
    `families` may hold several names with commas between them.
    """
    if file:
        recipe = read_recipe(file)
    elif parent:
        recipe = overlay_recipe(parent, toolset)
    else:
        recipe = default_recipe(toolset or "v1")

    overrides = {"seed": seed, "train": train, "validation": validation, "toolset": toolset}
    given = {key: value for key, value in overrides.items() if value is not None}
    recipe = replace(recipe, **given)
    if tables:
        recipe = replace(recipe, tables=replace(recipe.tables, path=expanduser(tables)))
    if tables_share is not None:
        recipe = replace(recipe, tables=replace(recipe.tables, share=tables_share))
    if review:
        recipe = replace(recipe, review=(*recipe.review_files, *map(expanduser, review)))
    if avoid:
        recipe = replace(recipe, avoid=(*(recipe.avoid or ()), *map(expanduser, avoid)))
    if repo:
        recipe = replace(recipe, card=replace(recipe.card, repo=repo))
    if families:
        names = [name.strip() for entry in families for name in entry.split(",")]
        recipe = only_families(recipe, load_toolset(recipe.toolset).catalog(), names)
    return recipe
