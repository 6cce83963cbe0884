import math
from pathlib import Path
from typing import Any

import click

_COUNT, _POSITIVE = click.IntRange(min=1), click.FloatRange(0, 1000, min_open=True)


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
    default="HuggingFaceTB/SmolLM2-135M-Instruct",
    help="A chat model, or an earlier selector.",
)
@click.option(
    "--lora",
    type=_COUNT,
    is_flag=False,
    flag_value=16,
    metavar="[RANK]",
    help="Train adapters, of rank 16 unless given, and save them merged.",
)
@click.option("--epochs", type=_POSITIVE, default=1.0, help="Passes over the train split.")
@click.option("--max-steps", type=_COUNT, help="Train for this many steps, in place of --epochs.")
@click.option(
    "--minutes",
    type=click.FloatRange(0, min_open=True),
    help="End sooner if the steps take this long.",
)
@click.option(
    "--learning-rate",
    type=_POSITIVE,
    default=3e-4,
    help="The peak, after warm-up; it then falls to zero.",
)
@click.option(
    "--groups-per-step", type=_COUNT, default=1, help="A group is the rows of one grounding."
)
@click.option(
    "--freeze-layers",
    type=click.IntRange(min=0),
    default=0,
    help="Leave the lowest N layers as they are.",
)
@click.option(
    "--attention-only", is_flag=True, help="Leave every layer's feed-forward block as it is."
)
@click.option(
    "--train-embeddings", is_flag=True, help="Train the embeddings and the output layer too."
)
@click.option(
    "--guide-attention",
    is_flag=True,
    help="Also teach a few heads where each argument's evidence stands.",
)
@click.option(
    "--keep-deferrals",
    type=click.FloatRange(0, 1),
    default=1.0,
    help="Train on this share of the deferred rows.",
)
@click.option(
    "--seed", type=click.IntRange(0, 2**32 - 1), default=42, help="For the order of the groups."
)
@click.option(
    "--max-length", type=_COUNT, help="Refuse a row of more tokens.  [default: the model's context]"
)
@click.option(
    "--evaluations", type=_COUNT, default=3, help="How many checkpoints are compared on validation."
)
@click.option(
    "--validation-rows", type=_COUNT, default=128, help="The most rows that they are compared on."
)
@click.option(
    "--precision",
    type=click.FloatRange(0, 1),
    default=0.97,
    help="The share of tool verdicts to get right.",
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
@click.option("--toolset", metavar="NAME|PATH", help="The release's toolset, if it is your own.")
@click.option("--json", "as_json", is_flag=True, help="Print the report as JSON.")
def train(
    release: str,
    out: Path,
    max_length: int | None,
    precision: float,
    calibration_rows: int,
    calibrate_only: bool,
    toolset: str | None,
    as_json: bool,
    **settings: Any,
) -> None:
    """Fine-tune a selector on RELEASE, and calibrate its confidence threshold.

    The same command goes on with a run that was stopped.
    """
    from ..manifest.hub.fetch import open_release
    from ..runtime.training.record import Settings
    from ..runtime.training.release import TrainingRelease
    from ..source.canonical import canonical_json
    from ..source.errors import InputError

    for name, value in {"precision": precision, **settings}.items():
        if isinstance(value, float) and math.isnan(value):
            raise InputError(f"--{name.replace('_', '-')} must be a number")
    if calibrate_only and not calibration_rows:
        raise InputError("--calibrate-only needs --calibration-rows above 0")
    if settings["train_embeddings"] and (settings["lora"] or settings["freeze_layers"]):
        raise InputError(
            "--train-embeddings is for a full fine-tune, without --lora or --freeze-layers"
        )
    with open_release(release) as folder:
        if out.resolve().is_relative_to(folder.resolve()):
            raise InputError(
                f"{out}: is inside the release, which would then fail to verify; give another --out"
            )
        source = TrainingRelease(folder, toolset)
        try:
            outcome = (
                None if calibrate_only else source.train(out, Settings(**settings), max_length)
            )
            found = source.calibrate(out, calibration_rows, precision) if calibration_rows else None
        except OSError as error:
            raise InputError(f"{error.filename or out}: {error.strerror or error}") from None
    if found and not found.kept:
        click.echo(
            f"warning: no threshold gives a precision of {precision:g}, so every claim will fall back. "
            "Train for longer, or lower --precision with --calibrate-only",
            err=True,
        )
    if as_json:
        click.echo(
            canonical_json({"selector": str(out), "training": outcome, "calibration": found})
        )
        return
    click.echo(f"selector: {out}")
    if outcome:
        loss = outcome.validation_loss[outcome.best_step]
        click.echo(
            f"kept step {outcome.best_step} of {outcome.steps}, with a validation loss of {loss:.4f}"
        )
        click.echo(f"{outcome.tokens_per_second} tokens a second ({outcome.device})")
    if found:
        click.echo(f"on {found.rows} validation rows, of which {found.tool_rows} call a tool:")
        click.echo(
            f"  without a threshold, {found.right} of {found.verdicts} tool verdicts are right"
        )
        lower = f"{found.support_threshold:.4g} to support, {found.unrivalled_threshold:.4g} to refute with no rival"
        click.echo(
            f"  at the threshold of {found.threshold:.4g} ({lower}), {found.kept_right} of {found.kept} are"
        )
