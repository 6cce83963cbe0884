"""`tooldefer check`."""

from typing import Any, Literal

import click

from .options import model_options
from .printing import say, say_json
from .progress import show_progress


@click.command()
@click.argument("file")
@click.option(
    "--mode",
    type=click.Choice(["shadow", "active"]),
    help="In shadow mode a tool's result is only recorded; in active mode it decides. "
    "[default: shadow, or active with --baseline]",
)
@click.option("--baseline", is_flag=True, help="Make the calls with the reader, and no model.")
@click.option(
    "--show", is_flag=True, help="Print each claim, its verdict and its cells for a person."
)
@model_options
@click.option(
    "--decoding",
    type=click.Choice(["narrowed", "free"]),
    help="Hold the selector to the replies that could be right, or not. [default: narrowed]",
)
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
@click.option("--json", is_flag=True, expose_value=False, help="Print JSONL, which is the default.")
def check(
    file: str,
    mode: Literal["shadow", "active"] | None,
    baseline: bool,
    show: bool,
    extractor: str | None,
    judge: str | None,
    **models: Any,
) -> None:
    """Check claims or whole responses, and print one verdict a line.

    FILE is JSONL or CSV. A record has a grounding, and a claim or a response. A recorded reply or
    fallback_label stands in for that model. --extractor and --judge run at --verifier-endpoint, or
    here if there is none.
    """
    from ..runtime.checking.display import show_verdict
    from ..runtime.checking.job import check_file
    from ..runtime.checking.model_choice import ModelChoice

    choice = ModelChoice(**models)
    with show_progress() as progress:
        verdicts = check_file(
            file,
            choice,
            mode=mode or ("active" if baseline else "shadow"),
            baseline=baseline,
            extractor=extractor,
            judge=judge,
            progress=progress,
        )
    for verdict in verdicts:
        if show:
            say("\n".join(show_verdict(verdict)))
        else:
            say_json(verdict)
    choice.replies.require_replies()
