"""`tooldefer push`."""

from pathlib import Path

import click

from .options import json_option, public_option, toolset_option
from .printing import say, say_json


@click.command()
@click.argument("folder", metavar="DIR")
@click.argument("repo")
@click.option(
    "--tag",
    help="The version's name, which is never moved.  [default: the card's version]",
)
@click.option(
    "--private",
    is_flag=True,
    help="Create the repository as private, and refuse one that is public.",
)
@public_option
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
@toolset_option("The toolset to verify with, if it is not an installed one.")
@json_option("Print the outcome as JSON.")
def push(
    folder: str,
    repo: str,
    tag: str | None,
    private: bool,
    public: bool,
    dry_run: bool,
    replace_audit: bool,
    overwrite: bool,
    toolset: str | None,
    as_json: bool,
) -> None:
    """Verify a release, and publish it to the Hugging Face Hub.

    REPO is the dataset's name there, NS/NAME.
    """
    from ..manifest.hub.push import push_release

    pushed = push_release(
        Path(folder),
        repo,
        tag=tag,
        private=private,
        public=public,
        dry_run=dry_run,
        replace_audit=replace_audit,
        overwrite=overwrite,
        toolset=toolset,
        workers=None,
    )
    if as_json:
        say_json(pushed)
    else:
        say(str(pushed))
