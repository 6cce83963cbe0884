"""`tooldefer overlap`."""

import click

from ..source.errors import CheckError
from ..source.terminal import note
from .options import json_option
from .printing import say, say_json


@click.command()
@click.argument("location", metavar="RELEASE")
@click.argument("files", metavar="FILE...", nargs=-1, required=True)
@click.option("--audit", is_flag=True, help="Also search the audit, which nothing is trained on.")
@json_option("Print {id, split, family, how, case} for each row.")
def overlap(location: str, files: tuple[str, ...], audit: bool, as_json: bool) -> None:
    """Find the rows that repeat your own test cases.

    Each FILE is JSONL, JSON, CSV or parquet with any fields, or another release. The exit status
    is 1 if a train or validation row repeats or nearly repeats one of its cases.
    """
    from ..manifest.hub.fetch import open_release
    from ..manifest.overlap import find_overlap

    rows = 0
    with open_release(location) as folder:
        for found in find_overlap(folder, files, audit=audit):
            rows += 1
            if as_json:
                say_json(found)
            else:
                say(str(found))
    if rows:
        raise CheckError(f"rows that repeat a case: {rows:,}. `release --avoid` keeps them out")
    note("no row repeats a case")
