"""`tooldefer verify`."""

import json

import click
from msgspec import to_builtins

from ..source.errors import CheckError
from .options import json_option, refuse_both, shard_options, toolset_option
from .printing import say
from .progress import show_progress
from .summary import summary_fields, summary_text


@click.command()
@click.argument("location", metavar="RELEASE")
@click.option(
    "--expect", metavar="MANIFEST_SHA256", help="Fail unless manifest.json has this hash."
)
@click.option(
    "--rebuild", is_flag=True, help="Also generate the rows again from the recipe, and compare."
)
@toolset_option("The toolset to replay with, if it is not an installed one.")
@click.option(
    "--tokenizer",
    metavar="NAME",
    help="Also render the chat configs through this model's template.",
)
@click.option(
    "--max-length",
    type=click.IntRange(1),
    metavar="N",
    help="With --tokenizer: the trainer's token limit.",
)
@shard_options
@json_option("Print the summary as JSON.")
def verify(
    location: str,
    expect: str | None,
    rebuild: bool,
    toolset: str | None,
    tokenizer: str | None,
    max_length: int | None,
    workers: int | None,
    scheduler: str | None,
    as_json: bool,
) -> None:
    """Check a release's hashes, pins, rows and views.

    RELEASE is a folder or hf://datasets/NS/NAME[@REV].
    """
    from ..manifest.hub.fetch import open_release
    from ..manifest.record import manifest_sha256
    from ..manifest.verify import verify_release

    if max_length and not tokenizer:
        raise click.UsageError("--max-length counts tokens, so it needs --tokenizer")
    refuse_both(workers, scheduler)
    report = None
    with open_release(location) as folder, show_progress() as progress:
        manifest = verify_release(
            folder,
            toolset=toolset,
            expect=expect,
            rebuild=rebuild,
            workers=workers,
            scheduler=scheduler,
            progress=progress,
        )
        digest = manifest_sha256(folder)
        if tokenizer:
            from ..manifest.templates import check_tokenizer

            progress("rendering the chat template", 0, 0)
            report = check_tokenizer(folder, tokenizer, max_length)

    if as_json:
        fields = summary_fields(location, manifest, digest)
        say(json.dumps(fields | {"rebuilt": rebuild, "tokenizer": to_builtins(report)}))
    else:
        say(summary_text(f"verified {location}", manifest, digest))
        if rebuild:
            say("The recipe gives these rows again, byte for byte.")
        if rebuild and manifest.lineage:
            say("An ancestor made from other source is not rebuilt; its rows are proven unchanged.")
        if report:
            say(str(report))
    if report and all(config.faults for config in report.configs.values()):
        raise CheckError(f"no config's calls survive the chat template of {tokenizer}")
