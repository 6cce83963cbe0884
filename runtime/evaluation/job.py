"""`tooldefer eval`: from a release or a file of cases to a report, and the files asked for."""

from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from ...manifest.hub.fetch import open_release
from ...manifest.record import read_manifest
from ...manifest.stored import read_prompt, read_split
from ...source.canonical import canonical_json
from ...source.errors import InputError
from ...source.outputs import check_outputs, write_whole
from ...source.progress import Progress, quiet
from ...source.terminal import note
from ...source.trajectory import Split
from ..checking.model_choice import ModelChoice, unnamed_model
from ..checking.roles import PROMPT_SHA256
from ..checking.selector import Selector
from .answers import Answer, encode_answers, read_answers
from .cases import case_from_row, read_cases
from .next_recipe import AUDIT_REFUSAL, check_not_the_audit, next_recipe
from .plot import coverage_plot
from .report import Report, Setup, describe, make_report
from .scoring import Score
from .trial import Trial


@dataclass(frozen=True, kw_only=True)
class Evaluation:
    """What to score and what to write, under the names of the command's options."""

    #: A release's folder or address, or a file of cases.
    source: str
    split: Split | None = None
    final: bool = False
    limit: int | None = None
    replies: str | None = None
    baseline: bool = False
    save: Path | None = None
    details: Path | None = None
    plot: Path | None = None
    recipe_out: Path | None = None


@dataclass(frozen=True)
class Evaluated:
    """A report, and the scores behind it."""

    report: Report
    scores: list[Score]
    selector: Selector


def evaluate(job: Evaluation, models: ModelChoice, progress: Progress = quiet) -> Evaluated:
    """Score the selector, asking the models only for what is not recorded, and write `job.save`."""
    _check_job(job, models)
    trial = _open_trial(job, models)
    # A release's own check has kept its train and validation apart from its audit.
    if job.recipe_out and not trial.split:
        check_not_the_audit(trial.cases, trial.selector.contract)
    if job.replies:
        trial.take(read_answers(job.replies))
    if models.decoding == "free":
        trial.drop_narrowed()
    if job.baseline:
        trial.ask_baseline()
    _ask_models(trial, models, job.save, progress)
    scores = trial.scores()
    decoders = {"baseline": scores} if job.baseline else trial.by_decoder(scores)
    report = make_report(scores, decoders, trial.verified, _setup(job, models, trial))
    return Evaluated(report, scores, trial.selector)


def write_findings(job: Evaluation, models: ModelChoice, evaluated: Evaluated) -> None:
    """Write the details, plot and recipe. This is apart, so that a report can be shown first."""
    selector = evaluated.selector
    if job.details:
        lines = [canonical_json(describe(score)) + "\n" for score in evaluated.scores]
        write_whole(job.details, "".join(lines).encode())
    if job.plot:
        plot = coverage_plot(evaluated.report.curve, len(evaluated.scores), selector.threshold)
        write_whole(job.plot, plot.encode())
    if job.recipe_out:
        toolset = models.toolset or selector.contract.name
        recipe = next_recipe(evaluated.scores, selector, toolset, job.recipe_out)
        if recipe is None:
            note(f"no family of the toolset failed, so {job.recipe_out} was not written")
        else:
            write_whole(job.recipe_out, recipe.encode())


def _check_job(job: Evaluation, models: ModelChoice) -> None:
    if job.baseline and models.model:
        raise InputError("--baseline takes the place of --model")
    if models.verifier_endpoint and not models.verifier:
        raise unnamed_model("--verifier-endpoint", "--verifier")
    if job.recipe_out and (job.final or job.split == "audit"):
        raise InputError(AUDIT_REFUSAL)
    outputs = [job.save, job.details, job.plot, job.recipe_out]
    check_outputs([*outputs, models.journal], [job.source, job.replies, *models.inputs()])
    astray = [path for path in outputs if path and not path.parent.is_dir()]
    if astray:
        raise InputError(f"{astray[0]}: its folder does not exist")


def _open_trial(job: Evaluation, models: ModelChoice) -> Trial:
    is_release = "://" in job.source or Path(job.source).is_dir()
    trial = _trial_on_release(job, models) if is_release else _trial_on_file(job, models)
    if not trial.cases:
        raise InputError(f"{job.source}: there are no cases to score")
    return trial


def _trial_on_release(job: Evaluation, models: ModelChoice) -> Trial:
    split = job.split or ("audit" if job.final else "validation")
    if split == "audit" and not job.final:
        raise InputError(
            "the audit is scored once, when all choices are made: add --final if this is that run"
        )
    with open_release(job.source) as folder:
        pins = (read_manifest(folder).registry_sha256, read_prompt(folder))
        selector = models.open_selector(pins)
        rows = islice(read_split(folder, split), job.limit)
        cases = [case_from_row(row) for row in rows]
    return Trial(selector, cases, {case.id: Answer() for case in cases}, split)


def _trial_on_file(job: Evaluation, models: ModelChoice) -> Trial:
    if job.split:
        raise InputError(f"{job.source}: --split is for a release, and this is not a folder")
    selector = models.open_selector()
    cases, answers = read_cases(job.source, selector.contract, job.final)
    return Trial(selector, cases[: job.limit], answers)


def _ask_models(trial: Trial, models: ModelChoice, save: Path | None, progress: Progress) -> None:
    journal = models.replies
    verifier = models.open_verifier()
    trial.ask_selector(journal, progress, free_too=models.compares_decoders)
    try:
        if verifier:
            trial.ask_verifier(verifier, journal, progress)
    except BaseException:
        # The selector's replies were costly, but half a run is no reason to lose a whole one.
        if save and not save.is_file():
            write_whole(save, encode_answers(trial.answers))
        raise
    if save:
        write_whole(save, encode_answers(trial.answers))


def _setup(job: Evaluation, models: ModelChoice, trial: Trial) -> Setup:
    selector = trial.selector
    return {
        "source": job.source,
        "split": trial.split,
        "selector": "reader" if job.baseline else models.model or job.replies,
        "decoding": None if job.baseline else trial.decoding,
        "toolset": selector.contract.name,
        "registry_sha256": selector.contract.registry_sha256,
        "prompt_sha256": selector.prompt.sha256 if selector.model else None,
        "threshold": selector.threshold,
        "verifier": models.verifier,
        "verifier_prompt_sha256": PROMPT_SHA256 if models.verifier else None,
    }
