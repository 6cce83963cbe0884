"""From a recipe to a release."""

from pathlib import Path

from ...source.progress import Progress, quiet
from ..executors import Runner
from ..planning.tables import Notify, silent
from ..recipe import checked
from ..record import Manifest, Recipe
from ..toolsets import load_toolset
from ..views.loading import check_loading
from .finishing import check_and_describe, write_the_rest
from .inputs import check_sizes, gather_inputs
from .replacing import check_keeps_cases, check_replaceable
from .shards import make_shards, plan_shards
from .staging import work_folder


def build_release(
    recipe: Recipe,
    out: Path,
    *,
    parent: Path | None = None,
    labelled: Path | None = None,
    workers: int | None = 1,
    scheduler: str | None = None,
    progress: Progress = quiet,
    notify: Notify = silent,
) -> Manifest:
    """Generate, prove and pin a release, and put it at `out` whole, in place of an earlier one.

    With a `parent` it is an overlay: the recipe's sizes count the new rows, and `labelled` may
    name a file of model-labelled trajectories to add. `workers=None` chooses a number by the size.
    `notify` is told which of the recipe's tables are skipped and why, how many rows the others
    ground, and when an unfinished build is discarded. Raises InputError or CheckError.
    """
    recipe = checked(recipe)
    out = out.resolve()
    check_sizes(recipe, parent, labelled)
    check_replaceable(out)
    check_keeps_cases(out, recipe.avoid or ())
    toolset = load_toolset(recipe.toolset)
    runner = Runner(toolset.contract.registry_sha256, recipe.toolset, workers, scheduler, progress)
    inputs = gather_inputs(
        recipe, toolset, parent=parent, labelled=labelled, runner=runner, notify=notify
    )
    plan = plan_shards(inputs, notify)

    with work_folder(out, inputs.key, notify) as work:
        folder = work / "release"
        shards = make_shards(work, plan, inputs, runner)
        progress("checking the whole set", 0, 0)
        manifest = check_and_describe(folder, inputs, shards, plan.canary)
        manifest = write_the_rest(folder, inputs, manifest)
        progress("loading every config", 0, 0)
        check_loading(folder, manifest)
    return manifest
