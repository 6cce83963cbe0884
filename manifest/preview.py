"""A few train rows of a recipe, for a person to read before building a release."""

from collections.abc import Callable
from os.path import expanduser
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from ..source.trajectory import Trajectory
from ..validators.rows import check_row
from .build.choosing import recipe_for
from .planning.rows import only_families, plan_rows
from .planning.tables import sample_on_tables
from .recipe import checked
from .toolsets import load_toolset

#: A plan for just a few rows would always take the first families.
_FEWEST_PAIRS_PLANNED = 48


class Preview(NamedTuple):
    """The rows, and a line for each that fails the row checks."""

    rows: list[Trajectory]
    faults: list[str]


def preview_rows(
    recipe_file: str | None,
    *,
    rows: int,
    family: str | None = None,
    seed: int | None = None,
    toolset: str | None = None,
    tables: str | None = None,
    notify: Callable[[str], None],
) -> Preview:
    """Generate `rows` rows, rounded up to whole pairs. `notify` hears of skipped tables."""
    recipe = recipe_for(
        Path(recipe_file) if recipe_file else None,
        toolset=toolset,
        seed=seed,
        train=2 * max(rows, _FEWEST_PAIRS_PLANNED),
    )
    recipe = checked(replace(recipe, group_rows=2))
    tools = load_toolset(recipe.toolset)
    if family:
        recipe = only_families(recipe, tools.catalog(), [family])
    if tables:
        made = sample_on_tables(expanduser(tables), recipe, tools, notify)
    else:
        plans = plan_rows(recipe, tools.catalog(), "train")
        made = [row for plan in plans for row in tools.make_shard(plan)]
    shown = made[: rows + rows % 2]

    faults: list[str] = []
    for row in shown:
        if fault := check_row(row, tools.contract, new=True):
            faults.append(f"row {row.id}, family {row.family}: {fault}")
    return Preview(shown, faults)
