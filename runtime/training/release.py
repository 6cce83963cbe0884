"""Training and calibrating on a release. Its audit is never opened."""

import shutil
from hashlib import sha256
from importlib.util import find_spec
from pathlib import Path

import msgspec

from ...manifest.record import manifest_sha256
from ...manifest.stored import read_prompt, read_split
from ...manifest.verify import verify_release
from ...source.errors import InputError
from ...source.trajectory import Trajectory
from ..checking.selector import (
    RECORD_FILE,
    SelectorRecord,
    open_selector,
    read_selector,
    write_selector,
)
from ..models import Journal, LocalModel
from ..models.pretrained import pretrained_identity
from .calibration import Calibration, calibrate
from .record import CHECKPOINTS, Outcome, Run, Settings, open_run, write_run

CALIBRATION = "calibration.json"
_REPLIES = "calibration-replies.jsonl"


class TrainingRelease:
    """A verified release, less its audit."""

    def __init__(self, folder: Path, toolset: str | None = None) -> None:
        self._folder, self._toolset = folder, toolset
        self._manifest = verify_release(folder, toolset=toolset, skip_audit=True)
        self._prompt = read_prompt(folder)
        # Ids are digests, so their order is a fair sample of whole groups, and a larger sample extends a smaller.
        self._validation: list[Trajectory] = sorted(
            read_split(folder, "validation"), key=lambda row: row.id
        )
        if not self._validation:
            raise InputError(
                f"{folder}: has no validation rows to choose a checkpoint and a threshold on"
            )

    def train(self, out: Path, settings: Settings, max_length: int | None = None) -> Outcome:
        """Make `out` a selector. A run that is begun there goes on, and a finished one is left as it is."""
        manifest, base = (
            manifest_sha256(self._folder),
            sha256(pretrained_identity(settings.base).encode()).hexdigest(),
        )
        run = open_run(out, Run(manifest_sha256=manifest, base_digest=base, settings=settings))
        if run.outcome is None:
            if not all(map(find_spec, ("torch", "trl", "peft"))):
                raise InputError("training needs `pip install 'tooldefer[train]'`")
            rows = list(read_split(self._folder, "train"))
            if not rows:
                raise InputError(f"{self._folder}: has no train rows")
            from .fit import fit

            run.outcome = fit(
                run,
                self._prompt,
                rows,
                self._validation[: settings.validation_rows],
                out,
                max_length,
            )
            record = SelectorRecord(
                manifest, self._prompt.sha256, self._manifest.registry_sha256, settings.base
            )
            write_selector(out, record, self._prompt)
            write_run(out, run)
        shutil.rmtree(out / CHECKPOINTS, ignore_errors=True)
        return run.outcome

    def calibrate(self, out: Path, rows: int, precision: float) -> Calibration:
        """Set the threshold of the selector in `out`. Its replies are kept there, so doing it again asks nothing."""
        if not (out / RECORD_FILE).is_file():
            raise InputError(f"{out}: holds no trained selector to calibrate")
        selector = open_selector(
            LocalModel(str(out)), self._toolset, pins=(self._manifest.registry_sha256, self._prompt)
        )
        sample = self._validation[:rows]
        replies = selector.replies(
            [(row.grounding, row.claim) for row in sample], Journal(out / _REPLIES)
        )
        calibration = calibrate(sample, replies, selector.contract, precision)
        record, prompt = read_selector(out)
        names = "threshold", "support_threshold", "unrivalled_threshold"
        thresholds = {name: getattr(calibration, name) for name in names}
        write_selector(out, msgspec.structs.replace(record, **thresholds), prompt)
        (out / CALIBRATION).write_bytes(
            msgspec.json.format(msgspec.json.encode(calibration)) + b"\n"
        )
        return calibration
