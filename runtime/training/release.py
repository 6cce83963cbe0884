"""Training and calibrating on a release. Its audit is never opened."""

from hashlib import sha256
from pathlib import Path

import msgspec

from ...manifest.record import manifest_sha256
from ...manifest.stored import read_prompt, read_split
from ...manifest.verify import verify_release
from ...source.errors import InputError
from ...source.progress import Progress, quiet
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
from .checkpoints import remove_checkpoints
from .record import Outcome, Run, Settings, open_run, write_report, write_run

CALIBRATION = "calibration.json"
_REPLIES = "calibration-replies.jsonl"


class TrainingRelease:
    """A verified release, less its audit, from which selectors are trained and calibrated."""

    def __init__(self, folder: Path, toolset: str | None = None) -> None:
        """Verify the release in `folder`. `toolset` names its toolset, if that is a user's own."""
        self._folder = folder
        self._toolset = toolset
        self._manifest = verify_release(folder, toolset=toolset, skip_audit=True)
        self._prompt = read_prompt(folder)
        # Ids are digests, so the first rows in their order are a fair sample of whole groups, and
        # a larger sample extends a smaller one.
        self._validation = sorted(read_split(folder, "validation"), key=lambda row: row.id)
        if not self._validation:
            raise InputError(
                f"{folder}: has no validation rows to choose a checkpoint and a threshold on"
            )

    def train(
        self,
        out: Path,
        settings: Settings,
        max_length: int | None = None,
        *,
        progress: Progress = quiet,
    ) -> Outcome:
        """Make the folder `out` a selector, as yet without a threshold.

        The same run goes on if it was begun there, and is left as it is if it has finished.
        A row of more than `max_length` tokens is refused.
        """
        base_identity = pretrained_identity(settings.base)
        wanted = Run(
            manifest_sha256=manifest_sha256(self._folder),
            base_digest=sha256(base_identity.encode()).hexdigest(),
            settings=settings,
        )
        run = open_run(out, wanted)
        if run.outcome is not None:
            return run.outcome

        run.outcome = self._fit(run, out, max_length, progress)
        record = SelectorRecord(
            manifest_sha256=run.manifest_sha256,
            prompt_sha256=self._prompt.sha256,
            registry_sha256=self._manifest.registry_sha256,
            base_model=settings.base,
        )
        # In this order, a run that is stopped anywhere is either whole or can go on.
        write_selector(out, record, self._prompt)
        write_run(out, run)
        remove_checkpoints(out)
        return run.outcome

    def calibrate(
        self, out: Path, rows: int, precision: float, *, progress: Progress = quiet
    ) -> Calibration:
        """Set the threshold of the selector in `out`, on at most `rows` validation rows.

        Its replies are kept in that folder, so doing it again asks the model nothing.
        """
        if not (out / RECORD_FILE).is_file():
            raise InputError(f"{out}: holds no trained selector to calibrate")
        pins = (self._manifest.registry_sha256, self._prompt)
        selector = open_selector(LocalModel(str(out)), self._toolset, pins=pins)

        sample = self._validation[:rows]
        pairs = [(row.grounding, row.claim) for row in sample]
        replies = selector.replies(pairs, Journal(out / _REPLIES), progress=progress)
        calibration = calibrate(sample, replies, selector.contract, precision)

        record, prompt = read_selector(out)
        calibrated = msgspec.structs.replace(record, threshold=calibration.threshold)
        write_selector(out, calibrated, prompt)
        write_report(out / CALIBRATION, calibration)
        return calibration

    def _fit(self, run: Run, out: Path, max_length: int | None, progress: Progress) -> Outcome:
        rows = list(read_split(self._folder, "train"))
        if not rows:
            raise InputError(f"{self._folder}: has no train rows")
        from .fit import fit

        return fit(
            run,
            prompt=self._prompt,
            train=rows,
            validation=self._validation[: run.settings.validation_rows],
            out=out,
            max_length=max_length,
            progress=progress,
        )
