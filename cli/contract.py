"""`tooldefer contract`."""

import click

from ..source.errors import CheckError, InputError
from .printing import say_json


@click.command()
@click.argument("file", default="-")
@click.option("--strict", is_flag=True, help="Exit 1 if any reply fails its contract.")
@click.option(
    "--json", is_flag=True, expose_value=False, help="The output is JSON with or without this."
)
def contract(file: str, strict: bool) -> None:
    """Say whether each reply has the form that its request asked for.

    FILE is JSONL of {messages, response, kind?, tools?, tool_choice?, response_format?}. Without
    `kind`, the contract is detected. Prints one {status, kind, reason} a line.
    """
    from ..validators.exchanges import check_exchanges

    replies = failed = 0
    for outcome in check_exchanges(file):
        replies += 1
        failed += outcome.status == "failed"
        say_json(outcome)
    if strict and not replies:
        raise InputError(f"{file}: holds no replies to check")
    if strict and failed:
        raise CheckError(f"replies that failed their contract: {failed}")
