"""`tooldefer diff`."""

import click

from .options import json_option
from .printing import say, say_json


@click.command()
@click.argument("a")
@click.argument("b")
@click.option(
    "--limit",
    type=click.IntRange(min=0),
    default=5,
    show_default=True,
    metavar="N",
    help="How many added, removed and changed rows to name.",
)
@json_option("Print the comparison as JSON.")
def diff(a: str, b: str, limit: int, as_json: bool) -> None:
    """Show what moved from release A to release B.

    Each is a folder or hf://datasets/NS/NAME[@REV].
    """
    from ..manifest.diff import diff_releases
    from ..manifest.hub.fetch import open_release

    with open_release(a) as old, open_release(b) as new:
        found = diff_releases(old, new, limit)
    if as_json:
        say_json(found)
    else:
        say(str(found))
