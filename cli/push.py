import click


@click.command()
@click.argument("folder", metavar="DIR")
@click.argument("repo")
@click.option(
    "--tag",
    help="The version's name, which is never moved.  [default: v1, and v1.N for the Nth overlay]",
)
@click.option(
    "--private",
    is_flag=True,
    help="Create the repository as private, and refuse one that is public.",
)
@click.option("--dry-run", is_flag=True, help="List what would change, and change nothing.")
@click.option(
    "--replace-audit",
    is_flag=True,
    help="Allow an audit whose bytes differ from the published one.",
)
@click.option(
    "--overwrite",
    is_flag=True,
    help="Allow replacing and removing files that belong to no release.",
)
@click.option(
    "--toolset",
    metavar="NAME|PATH",
    help="The toolset to verify with, if it is not an installed one.",
)
@click.option("--json", "as_json", is_flag=True, help="Print the outcome as JSON.")
def push(
    folder: str,
    repo: str,
    tag: str | None,
    private: bool,
    dry_run: bool,
    replace_audit: bool,
    overwrite: bool,
    toolset: str | None,
    as_json: bool,
) -> None:
    """Verify a release and publish it to the Hub as the dataset NS/NAME."""
    from pathlib import Path

    from ..manifest.hub.push import push_release
    from ..source.canonical import canonical_json

    pushed = push_release(
        Path(folder),
        repo,
        tag=tag,
        private=private,
        dry_run=dry_run,
        replace_audit=replace_audit,
        overwrite=overwrite,
        toolset=toolset,
        workers=None,
    )
    click.echo(canonical_json(pushed) if as_json else str(pushed))
