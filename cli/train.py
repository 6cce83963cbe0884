"""`tooldefer train`."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from ..source.terminal import note
from .options import POSITIVE, json_option, toolset_option
from .printing import say, say_json
from .progress import show_progress

if TYPE_CHECKING:
    from ..runtime.training.calibration import Calibration
    from ..runtime.training.record import Outcome

_ABOVE_ZERO = click.FloatRange(0, 1000, min_open=True)


@click.command(context_settings={"show_default": True})
@click.argument("release")
@click.option(
    "--out",
    required=True,
    type=click.Path(file_okay=False, path_type=Path),
    help="The selector's folder.",
)
@click.option(
    "--base",
    help="A chat model, or an earlier selector.  [default: HuggingFaceTB/SmolLM2-135M-Instruct]",
)
@click.option(
    "--lora",
    type=POSITIVE,
    is_flag=False,
    flag_value=16,
    metavar="[RANK]",
    help="Train adapters, of rank 16 unless given, and save them merged.",
)
@click.option("--epochs", type=_ABOVE_ZERO, help="Passes over the train split.  [default: 1]")
@click.option("--max-steps", type=POSITIVE, help="Train for this many steps, in place of --epochs.")
@click.option(
    "--minutes",
    type=click.FloatRange(0, min_open=True),
    help="End sooner if the steps take this long.  [CPU: 50, unless a length is given]",
)
@click.option(
    "--learning-rate",
    type=_ABOVE_ZERO,
    help="The peak, after warm-up; it then falls to zero.  [CPU: 3.5e-4; GPU: 3e-4]",
)
@click.option(
    "--groups-per-step", type=POSITIVE, help="A group is the rows of one grounding.  [default: 1]"
)
@click.option(
    "--freeze-layers",
    type=click.IntRange(min=0),
    help="Leave the lowest N layers as they are.  [CPU: 7/16 of them, unless weights are chosen]",
)
@click.option(
    "--attention-only",
    is_flag=True,
    default=None,
    help="Leave every feed-forward block as it is.  [CPU: on, unless the weights are chosen]",
)
@click.option(
    "--train-embeddings",
    is_flag=True,
    default=None,
    help="Train the embeddings and the output layer too.",
)
@click.option(
    "--guide-attention/--no-guide-attention",
    default=None,
    help="Teach a few heads where each argument's evidence stands.  [CPU: if the base allows it]",
)
@click.option(
    "--keep-deferrals",
    type=click.FloatRange(0, 1),
    help="Train on this share of the deferred rows.  [CPU: 0.35; GPU: 1]",
)
@click.option(
    "--seed", type=click.IntRange(0, 2**32 - 1), help="For the order of the groups.  [default: 42]"
)
@click.option(
    "--max-length",
    type=POSITIVE,
    help="Refuse a row of more tokens.  [default: the model's context]",
)
@click.option(
    "--evaluations",
    type=POSITIVE,
    help="How many checkpoints are compared on validation.  [CPU: 1; GPU: 3]",
)
@click.option(
    "--validation-rows",
    type=POSITIVE,
    help="The most rows that they are compared on.  [CPU: 64; GPU: 128]",
)
@click.option(
    "--precision",
    type=click.FloatRange(0, 1),
    default=0.97,
    help="The share of unread calls' verdicts to get right.",
)
@click.option(
    "--calibration-rows",
    type=click.IntRange(min=0),
    default=192,
    help="The most rows to calibrate on; 0 skips it.",
)
@click.option(
    "--calibrate-only",
    is_flag=True,
    help="Only set the threshold of the selector that is in --out.",
)
@toolset_option("The release's toolset, if it is your own.")
@json_option("Print the report as JSON.")
def train(
    release: str,
    out: Path,
    max_length: int | None,
    precision: float,
    calibration_rows: int,
    calibrate_only: bool,
    toolset: str | None,
    as_json: bool,
    **options: Any,
) -> None:
    """Fine-tune a selector on a release, and calibrate its threshold.

    The same command goes on with a run that was stopped.
    """
    from ..runtime.training.job import train_selector

    with show_progress() as progress:
        trained = train_selector(
            release,
            out,
            options,
            precision=precision,
            calibration_rows=calibration_rows,
            calibrate_only=calibrate_only,
            max_length=max_length,
            toolset=toolset,
            progress=progress,
        )
    if trained.calibration and not trained.calibration.kept:
        note(
            "warning: the tool decided none of the calibration's rows. "
            "Train for longer, or lower --precision with --calibrate-only"
        )
    if as_json:
        say_json(trained)
        return
    say(f"selector: {out}")
    if trained.training:
        _say_training(trained.training)
    if trained.calibration:
        _say_calibration(trained.calibration)


def _say_training(outcome: "Outcome") -> None:
    loss = outcome.validation_loss[outcome.best_step]
    say(f"kept step {outcome.best_step} of {outcome.steps}, with a validation loss of {loss:.4f}")
    say(f"{outcome.tokens_per_second} tokens a second ({outcome.device})")


def _say_calibration(found: "Calibration") -> None:
    say(f"on {found.rows} validation rows, of which {found.tool_rows} call a tool:")
    say(f"  at a threshold of 0, {found.right} of {found.verdicts} tool verdicts are right")
    if found.threshold > 1:
        say(f"  only confirmed calls will decide, and {found.kept_right} of {found.kept} are")
    else:
        say(f"  at the threshold of {found.threshold:.4g}, {found.kept_right} of {found.kept} are")
