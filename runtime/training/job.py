"""`tooldefer train`: from a release to a calibrated selector."""

import math
from pathlib import Path

import msgspec

from ...manifest.hub.fetch import open_release
from ...manifest.toolset_files import toolset_files
from ...source.errors import InputError
from ...source.outputs import check_outputs
from ...source.progress import Progress, quiet
from .calibration import Calibration
from .record import Outcome, Settings
from .release import TrainingRelease


class Trained(msgspec.Struct):
    """What `train --json` prints. A step that was left out is null."""

    selector: str
    training: Outcome | None = None
    calibration: Calibration | None = None


def train_selector(
    release: str,
    out: Path,
    settings: Settings,
    *,
    precision: float,
    calibration_rows: int,
    calibrate_only: bool = False,
    max_length: int | None = None,
    toolset: str | None = None,
    progress: Progress = quiet,
) -> Trained:
    """Train the selector in `out`, or go on with its run, and calibrate it on some rows."""
    _check_settings(settings, precision)
    if calibrate_only and not calibration_rows:
        raise InputError("--calibrate-only needs --calibration-rows above 0")
    base = None if calibrate_only else settings.base
    check_outputs([out], [release, base, *toolset_files(toolset)])

    trained = Trained(selector=str(out))
    with open_release(release) as folder:
        source = TrainingRelease(folder, toolset)
        if not calibrate_only:
            trained.training = source.train(out, settings, max_length, progress=progress)
        if calibration_rows:
            trained.calibration = source.calibrate(
                out, calibration_rows, precision, progress=progress
            )
    return trained


def _check_settings(settings: Settings, precision: float) -> None:
    values = {"precision": precision, **msgspec.structs.asdict(settings)}
    for name, value in values.items():
        if isinstance(value, float) and math.isnan(value):
            raise InputError(f"--{name.replace('_', '-')} must be a number")
    if settings.train_embeddings and (settings.lora or settings.freeze_layers):
        raise InputError(
            "--train-embeddings is for a full fine-tune, without --lora or --freeze-layers"
        )
