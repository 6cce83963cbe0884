"""`tooldefer init`."""

from pathlib import Path
from shlex import quote

import click

from ..source.outputs import check_outputs
from .printing import say


@click.command()
@click.argument("folder", metavar="DIR")
def init(folder: str) -> None:
    """Write a working toolset and its recipe, to edit."""
    from ..manifest.authoring.scaffold import write_scaffold

    check_outputs([folder])
    toolset, recipe = write_scaffold(Path(folder))
    say(f"wrote {toolset} and {recipe}. Next:")
    say(f"  tooldefer preview {quote(str(recipe))}")
    say(f"  tooldefer release {quote(str(recipe))} --out own")
    say(f"  tooldefer verify own --toolset {quote(folder)} --rebuild")
