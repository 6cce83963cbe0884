"""`tooldefer release`."""

import json
from contextlib import nullcontext
from pathlib import Path
from typing import Any

import click
from msgspec import to_builtins

from ..source.outputs import check_outputs
from ..source.terminal import note
from .options import (
    json_option,
    public_option,
    refuse_both,
    shard_options,
    tables_option,
    toolset_option,
)
from .printing import say
from .progress import show_progress
from .summary import summary_fields, summary_text


@click.command()
@click.argument("recipe_file", metavar="[RECIPE]", required=False)
@click.option(
    "--out", default="release", show_default=True, metavar="DIR", help="Where the release goes."
)
@click.option("--seed", type=int, help="The seed of train and validation. The audit has its own.")
@click.option("--train", type=int, metavar="N", help="Train rows; with --parent, how many more.")
@click.option(
    "--validation", type=int, metavar="N", help="Validation rows; with --parent, how many more."
)
@toolset_option("The toolset. Without a RECIPE, its own recipe is used.")
@tables_option("Ground rows in this file of tables, or folder. They are published.")
@click.option(
    "--tables-share",
    type=float,
    metavar="FRACTION",
    help="The share of rows on tables.  [default: 0.25]",
)
@click.option(
    "--parent",
    metavar="RELEASE",
    help="Build an overlay, which keeps this release's rows and audit.",
)
@click.option(
    "--family",
    "families",
    multiple=True,
    metavar="NAME",
    help="Add only this family and its twins; repeatable.",
)
@click.option(
    "--labelled",
    metavar="FILE",
    help="Model-labelled trajectories to add to an overlay's train split.",
)
@click.option(
    "--review",
    multiple=True,
    metavar="FILE",
    help="Record this review, and replace what it rejects; repeatable.",
)
@click.option(
    "--avoid",
    multiple=True,
    metavar="FILE",
    help="Keep out the rows that repeat a case of this file or release; repeatable.",
)
@shard_options
@click.option(
    "--push", "repo", metavar="REPO", help="Then publish the release to the Hub as NS/NAME."
)
@public_option
@json_option("Print the summary as JSON.")
def release(
    recipe_file: str | None,
    out: str,
    parent: str | None,
    labelled: str | None,
    workers: int | None,
    scheduler: str | None,
    repo: str | None,
    public: bool,
    as_json: bool,
    **overrides: Any,
) -> None:
    """Build, prove and pin a release.

    RECIPE is a TOML file. Without one, the default recipe is used.
    """
    from ..manifest.build import build_release
    from ..manifest.build.choosing import recipe_for
    from ..manifest.hub.fetch import open_release
    from ..manifest.record import manifest_sha256

    refuse_both(workers, scheduler)
    check_outputs([out], [recipe_file, labelled])
    if repo:
        from ..manifest.hub.push import check_destination

        check_destination(repo)
    with open_release(parent) if parent else nullcontext() as base, show_progress() as progress:
        file = Path(recipe_file) if recipe_file else None
        recipe = recipe_for(file, parent=base, repo=repo, **overrides)
        manifest = build_release(
            recipe,
            Path(out),
            parent=base,
            labelled=Path(labelled) if labelled else None,
            workers=workers,
            scheduler=scheduler,
            progress=progress,
            notify=note,
        )
    digest = manifest_sha256(Path(out))
    if not as_json:
        say(summary_text(f"released {out}", manifest, digest))
    pushed = None
    if repo:
        from ..manifest.hub.push import push_release

        pushed = push_release(
            Path(out), repo, public=public, toolset=recipe.toolset, workers=workers
        )
    if as_json:
        say(json.dumps(summary_fields(out, manifest, digest) | {"pushed": to_builtins(pushed)}))
    elif pushed:
        say(str(pushed))
