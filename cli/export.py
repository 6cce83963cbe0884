"""`tooldefer export`: a release as JSONL files for other trainers."""

from pathlib import Path

import click

from .printing import say


@click.command()
@click.argument("release")
@click.option(
    "--format",
    "format_name",
    type=click.Choice(["openai", "sharegpt"], case_sensitive=False),
    required=True,
    help="OpenAI's fine-tuning messages, or ShareGPT conversations as LLaMA-Factory reads them.",
)
@click.option(
    "--out",
    type=click.Path(path_type=Path),
    required=True,
    metavar="DIR",
    help="The folder to write in. Only an earlier, unchanged export is replaced.",
)
@click.option(
    "--native-calls",
    is_flag=True,
    help="Write each reply as the format's own tool call, beside the tool schemas. "
    "[default: as strict JSON text, which `check` asks for]",
)
def export(release: str, format_name: str, out: Path, native_calls: bool) -> None:
    """Write train.jsonl and validation.jsonl for another trainer.

    RELEASE is a folder or hf://datasets/NS/NAME[@REV]. Its audit is never exported.
    """
    from ..manifest.hub.fetch import open_release
    from ..manifest.views.export import export_release

    with open_release(release) as folder:
        written = export_release(folder, out, format=format_name, native_calls=native_calls)
    for file, rows in written.items():
        say(f"wrote {rows:,} rows to {file}")
