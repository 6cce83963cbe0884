"""`tooldefer eval`."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from .options import OUTPUT_FILE, POSITIVE, json_option, model_options
from .printing import say, say_json
from .progress import show_progress

if TYPE_CHECKING:
    from ..source.trajectory import Split


@click.command()
@click.argument("source", metavar="RELEASE|FILE")
@click.option(
    "--split",
    type=click.Choice(["train", "validation", "audit"]),
    help="[default: validation; with --final, audit]",
)
@click.option(
    "--final", is_flag=True, help="Score the audit. Do so once, when all choices are made."
)
@click.option("--limit", type=POSITIVE, help="Score only the first N cases.", metavar="N")
@click.option(
    "--replies", metavar="FILE", help="Recorded {id, reply, confidence?, fallback_label?} lines."
)
@click.option("--baseline", is_flag=True, help="Score the reader alone, in place of a model.")
@model_options
@click.option(
    "--decoding",
    type=click.Choice(["narrowed", "free", "both"]),
    help="Hold the selector to the replies that could be right, or not, or compare the two. "
    "[default: both; for a server, narrowed]",
)
@click.option(
    "--save", type=OUTPUT_FILE, help="Write the replies and the verifier's labels, for --replies."
)
@click.option("--details", type=OUTPUT_FILE, help="Write each case's outcome as JSONL.")
@click.option("--plot", type=OUTPUT_FILE, help="Write coverage against wrong verdicts as SVG.")
@click.option(
    "--recipe-out", type=OUTPUT_FILE, help="Write the recipe of an overlay aimed at the errors."
)
@json_option("Print the report as JSON.")
def eval(
    source: str,
    split: "Split | None",
    final: bool,
    limit: int | None,
    replies: str | None,
    baseline: bool,
    save: Path | None,
    details: Path | None,
    plot: Path | None,
    recipe_out: Path | None,
    as_json: bool,
    **models: Any,
) -> None:
    """Score a selector on a release's split or a file of cases."""
    from ..runtime.checking.model_choice import ModelChoice
    from ..runtime.evaluation.job import Evaluation, evaluate, write_findings
    from ..runtime.evaluation.summary import render_summary
    from ..runtime.evaluation.trial import NARROWED_ROLE

    job = Evaluation(
        source=source,
        split=split,
        final=final,
        limit=limit,
        replies=replies,
        baseline=baseline,
        save=save,
        details=details,
        plot=plot,
        recipe_out=recipe_out,
    )
    choice = ModelChoice(**models)
    with show_progress() as progress:
        evaluated = evaluate(job, choice, progress)
    if as_json:
        say_json(evaluated.report)
    else:
        say(render_summary(evaluated.report))
    write_findings(job, choice, evaluated)
    choice.replies.require_replies("selector")
    choice.replies.require_replies(NARROWED_ROLE)
