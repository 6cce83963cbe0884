"""`tooldefer init`."""

from pathlib import Path
from shlex import quote

import click

from ..source.outputs import check_outputs
from ..source.terminal import note
from .printing import say


@click.command()
@click.argument("folder", metavar="DIR")
@click.option(
    "--from",
    "schemas",
    type=click.Path(path_type=Path),
    metavar="TOOLS.json",
    help="Start from these OpenAI function schemas or MCP tools, in place of the example.",
)
def init(folder: str, schemas: Path | None) -> None:
    """Write a toolset and its recipe, to edit."""
    from ..manifest.authoring.scaffold import write_scaffold

    check_outputs([folder], [schemas])
    toolset, recipe, notes = write_scaffold(Path(folder), schemas)
    for line in notes:
        note(line)
    step = "Replace each TODO in the toolset, and then:" if schemas else "Next:"
    say(f"wrote {toolset} and {recipe}. {step}")
    say(f"  tooldefer preview {quote(str(recipe))}")
    say(f"  tooldefer release {quote(str(recipe))} --out own")
    say(f"  tooldefer verify own --toolset {quote(folder)} --rebuild")
