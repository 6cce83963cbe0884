import click


@click.command()
@click.argument("location", metavar="RELEASE")
@click.option(
    "--expect", metavar="MANIFEST_SHA256", help="Fail unless manifest.json has this hash."
)
@click.option(
    "--rebuild", is_flag=True, help="Also generate the rows again from the recipe, and compare."
)
@click.option(
    "--toolset",
    metavar="NAME|PATH",
    help="The toolset to replay with, if it is not an installed one.",
)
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
@click.option(
    "--workers",
    type=click.IntRange(1, 1024),
    metavar="N",
    help="Processes.  [default: by size and cores]",
)
@click.option(
    "--scheduler", metavar="ADDRESS", help="Run the shards on this Dask scheduler's workers."
)
@click.option("--json", "as_json", is_flag=True, help="Print the summary as JSON.")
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
    """Check a release's hashes, pins, rows and views. RELEASE is a folder or hf://datasets/NS/NAME[@REV]."""
    from msgspec import to_builtins

    from ..manifest.hub.fetch import open_release
    from ..manifest.record import manifest_sha256
    from ..manifest.verify import verify_release
    from ..source.errors import CheckError
    from .progress import stages
    from .summary import print_summary

    if max_length and not tokenizer:
        raise click.UsageError("--max-length counts tokens, so it needs --tokenizer")
    if workers and scheduler:
        raise click.UsageError(
            "--workers starts processes here and --scheduler uses a cluster's: give one of them"
        )
    report = None
    with open_release(location) as folder, stages() as progress:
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

    notes = ["The recipe gives these rows again, byte for byte."] if rebuild else []
    if rebuild and manifest.lineage:
        notes.append(
            "An ancestor made from other source is not rebuilt; its rows are proven unchanged."
        )
    more = {"rebuilt": rebuild, "tokenizer": to_builtins(report)}
    print_summary(
        "verified",
        location,
        manifest,
        digest,
        as_json,
        more,
        [*notes, str(report)] if report else notes,
    )
    if report and all(config.faults for config in report.configs.values()):
        raise CheckError(f"no config's calls survive the chat template of {tokenizer}")
