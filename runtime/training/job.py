"""`tooldefer train`: from a release to a calibrated selector."""

import math
from pathlib import Path
from typing import Any

import msgspec

from ...manifest.hub.fetch import open_release
from ...manifest.toolset_files import toolset_files
from ...source.errors import InputError
from ...source.outputs import check_outputs
from ...source.progress import Progress, quiet
from .calibration import Calibration
from .defaults import choose_settings
from .record import Outcome, read_run
from .release import TrainingRelease


class Trained(msgspec.Struct):
    """What `train --json` prints. A step that was left out is null."""

    selector: str
    training: Outcome | None = None
    calibration: Calibration | None = None


def train_selector(
    release: str,
    out: Path,
    options: dict[str, Any],
    *,
    precision: float,
    calibration_rows: int,
    calibrate_only: bool = False,
    max_length: int | None = None,
    toolset: str | None = None,
    progress: Progress = quiet,
) -> Trained:
    """Train the selector in `out`, or go on with its run, and calibrate it on some rows.

    `options` holds the fields of `Settings` that the user gave.
    """
    if math.isnan(precision):
        raise InputError("--precision must be a number")
    if calibrate_only and not calibration_rows:
        raise InputError("--calibrate-only needs --calibration-rows above 0")
    base = None if calibrate_only else options.get("base")
    check_outputs([out], [release, base, *toolset_files(toolset)])
    settings = None
    if not calibrate_only:
        begun = read_run(out)
        settings = choose_settings(options, begun.settings if begun else None)

    trained = Trained(selector=str(out))
    with open_release(release) as folder:
        source = TrainingRelease(folder, toolset)
        if settings:
            trained.training = source.train(out, settings, max_length, progress=progress)
        if calibration_rows:
            trained.calibration = source.calibrate(
                out, calibration_rows, precision, progress=progress
            )
    return trained
