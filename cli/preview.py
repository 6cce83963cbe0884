"""`tooldefer preview`."""

from itertools import groupby
from typing import TYPE_CHECKING, Any

import click

from ..source.canonical import canonical_json
from ..source.errors import CheckError
from ..source.terminal import note
from .options import json_option, tables_option, toolset_option
from .printing import say, say_json

if TYPE_CHECKING:
    from ..source.trajectory import Trajectory


@click.command()
@click.argument("recipe_file", metavar="[RECIPE]", required=False)
@click.option("--family", metavar="NAME", help="Show this family, each row beside its twin.")
@click.option(
    "--rows",
    type=click.IntRange(1, 10_000),
    default=6,
    show_default=True,
    help="Rounded up to whole pairs.",
)
@click.option("--seed", type=int, help="Another seed gives other rows.")
@toolset_option("The toolset. Without a RECIPE, its own recipe is used.")
@tables_option("Show how this file of tables, or folder, is read, and rows on it.")
@json_option("Print trajectories, one a line.")
def preview(recipe_file: str | None, as_json: bool, **choices: Any) -> None:
    """Generate a few train rows, for a person to read."""
    from ..manifest.preview import preview_rows

    rows, faults = preview_rows(recipe_file, notify=note, **choices)
    if as_json:
        for row in rows:
            say_json(row)
    else:
        for _, group in groupby(rows, key=lambda row: row.group):
            _say_group(list(group))
    if faults:
        raise CheckError("\n".join(faults))


def _say_group(rows: list["Trajectory"]) -> None:
    first = rows[0]
    names = [first.origin.domain, first.origin.rendering, first.group]
    say("=== " + " / ".join(name for name in names if name), bold=True)
    say(f"{first.grounding}\n")
    for row in rows:
        verdict = "supported" if row.label == "1" else "unsupported"
        colour = "green" if row.route == "tool" else "yellow"
        say(f"{row.route}: {row.family}, {verdict}", colour=colour)
        say(f"  claim   {row.claim}")
        say(f"  call    {canonical_json(row.call)}")
        if row.result:
            say(f"  result  {canonical_json(row.result)}")
        say("")
