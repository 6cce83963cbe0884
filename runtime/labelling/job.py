"""`tooldefer label`: from a file of claims to files of rows and rejects."""

from collections import Counter
from pathlib import Path
from typing import NamedTuple

import msgspec

from ...manifest.toolsets import load_toolset
from ...source.canonical import encode_rows
from ...source.errors import CheckError, InputError
from ...source.outputs import check_outputs, is_stream, whole_file
from ...source.progress import Progress, quiet
from ..checking.model_choice import ModelChoice
from ..models import Journal
from .claims import read_claims
from .gold import take_gold_calls
from .teacher import Labelling, label_claims


class LabelFiles(NamedTuple):
    """The three files that a run writes."""

    out: Path
    rejects: Path
    journal: Path


class LabelCounts(msgspec.Struct, frozen=True):
    """What `label --json` prints."""

    claims: int
    accepted: int
    repaired: int
    rejected: int
    reasons: dict[str, int]
    primary_calls: int
    repair_calls: int

    def require_replies(self) -> None:
        """Raise CheckError if some call got no reply, so that the run is not yet complete."""
        failed = self.reasons.get("model_error", 0) + self.reasons.get("repair_error", 0)
        if failed:
            raise CheckError(
                f"{failed:,} of the calls got no reply; the same command asks for only those again"
            )


def name_files(out: Path, rejects: Path | None, journal: Path | None) -> LabelFiles:
    """The files as given, and beside `out` those that are not."""
    if not out.name:
        raise InputError("--out needs the name of a file")
    if is_stream(out) and not (rejects and journal):
        raise InputError(f"{out}: no file can be put beside this, so name --rejects and --journal")
    return LabelFiles(
        out=out,
        rejects=rejects or out.with_suffix(".rejects.jsonl"),
        journal=journal or out.with_suffix(".journal.jsonl"),
    )


def label_file(
    path: str, files: LabelFiles, models: ModelChoice, progress: Progress = quiet
) -> LabelCounts:
    """Have `models.model` label the claims in `path` or, without one, take their own calls.

    If that gives nothing, no file is replaced.
    """
    check_outputs(files, [path, *models.inputs()])
    contract = load_toolset(models.toolset or "v1").contract
    claims = read_claims(path)
    if models.model:
        teacher = models.open_model(models.model)
        files.journal.parent.mkdir(parents=True, exist_ok=True)
        journal = Journal(files.journal)
        labelling = label_claims(claims, teacher, contract, journal, models.max_tokens, progress)
    elif any(claim.call for claim in claims) and not models.endpoint:
        labelling = take_gold_calls(claims, contract)
    else:
        raise InputError("name a teacher with --model, or give the claims a call of your own")

    reasons = Counter(reject.reason for reject in labelling.rejects)
    if models.model and reasons["model_error"] == labelling.primary_calls:
        cause = labelling.rejects[0].detail
        raise CheckError(f"the teacher gave no reply, so nothing was written: {cause}")
    _write(files, labelling)
    return LabelCounts(
        claims=len(claims),
        accepted=len(labelling.rows),
        repaired=labelling.repaired,
        rejected=len(labelling.rejects),
        reasons=dict(reasons),
        primary_calls=labelling.primary_calls,
        repair_calls=labelling.repair_calls,
    )


def _write(files: LabelFiles, labelling: Labelling) -> None:
    # Nested, so that a full disk does not leave one run's rows beside another's rejects.
    with whole_file(files.out) as rows:
        rows.write(encode_rows(labelling.rows))
        rows.flush()
        with whole_file(files.rejects) as rejects:
            rejects.write(msgspec.json.Encoder().encode_lines(labelling.rejects))
