from typing import Any, Literal

import click

from .model_options import ModelOptions, model_options


@click.command()
@click.argument("file")
@click.option(
    "--mode",
    type=click.Choice(["shadow", "active"]),
    default="shadow",
    show_default=True,
    help="In shadow mode a tool's result is only recorded; in active mode it decides.",
)
@model_options
@click.option(
    "--extractor",
    metavar="NAME",
    help="The chat model that lists a response's claims. [default: --verifier]",
)
@click.option(
    "--judge",
    metavar="NAME",
    help="A chat model that counts a response's unsupported claims directly.",
)
@click.option(
    "--json", is_flag=True, expose_value=False, help="Changes nothing: the output is always JSONL."
)
def check(
    file: str,
    mode: Literal["shadow", "active"],
    extractor: str | None,
    judge: str | None,
    **given: Any,
) -> None:
    """Check the claims or whole responses in a JSONL or CSV file, and print one verdict a line.

    A record has a grounding, and a claim or a response. A recorded reply or fallback_label stands in for that model.
    --extractor and --judge run at --verifier-endpoint, or here if there is none.
    """
    from functools import cache

    from ..runtime.checking.claims import Checker
    from ..runtime.models.nli import NliModel
    from ..source.canonical import canonical_json

    options = ModelOptions(**given)
    if options.verifier_endpoint and not (options.verifier or extractor or judge):
        raise click.UsageError(
            "--verifier-endpoint needs --verifier, the name under which the server knows the model"
        )
    verifier = options.open_verifier()
    chat_verifier = None if isinstance(verifier, NliModel) else verifier
    # One name is one model in memory, however many roles it has.
    named = cache(
        lambda name: (
            chat_verifier
            if chat_verifier and name == options.verifier
            else options.beside_verifier(name)
        )
    )
    checker = Checker(
        options.open_selector(),
        mode,
        verifier,
        named(extractor) or chat_verifier,
        named(judge),
        options.open_journal(),
    )
    for verdict in checker.check(checker.read(file)):
        click.echo(canonical_json(verdict).encode())
