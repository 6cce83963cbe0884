"""`tooldefer call`."""

import click

from .options import toolset_option
from .printing import say_json


@click.command()
@click.argument("file", default="-")
@toolset_option("The toolset of the calls.", default="v1")
def call(file: str, toolset: str) -> None:
    """Run a JSONL file of tool calls, and print one result a line."""
    from ..runtime.calls import run_calls

    for result in run_calls(file, toolset):
        say_json(result)
