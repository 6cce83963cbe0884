import click


@click.command()
@click.argument("folder", metavar="DIR")
def init(folder: str) -> None:
    """Write a working toolset and its recipe, to edit."""
    from pathlib import Path
    from shlex import quote

    from ..manifest.authoring.scaffold import write_scaffold

    toolset, recipe = write_scaffold(Path(folder))
    click.echo(f"wrote {toolset} and {recipe}. Next:")
    click.echo(f"  tooldefer preview {quote(str(recipe))}")
    click.echo(f"  tooldefer release {quote(str(recipe))} --out own")
    click.echo(f"  tooldefer verify own --toolset {quote(folder)} --rebuild")
