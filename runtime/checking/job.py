"""`tooldefer check`: from a file of claims or responses to their verdicts."""

from ...source.errors import InputError
from ...source.outputs import check_outputs
from ...source.progress import Progress, quiet
from ..models import Model
from ..models.nli import NliModel
from .checker import Checker, Mode
from .model_choice import ModelChoice, unnamed_model
from .verdicts import ResponseVerdict, Verdict


def check_file(
    path: str,
    models: ModelChoice,
    *,
    mode: Mode = "shadow",
    baseline: bool = False,
    extractor: str | None = None,
    judge: str | None = None,
    progress: Progress = quiet,
) -> list[Verdict | ResponseVerdict]:
    """One verdict for each record of the file. The extractor is by default the verifier."""
    if baseline and models.model:
        raise InputError("--baseline takes the place of --model")
    if models.verifier_endpoint and not (models.verifier or extractor or judge):
        raise unnamed_model("--verifier-endpoint", "--verifier")
    check_outputs([models.journal], [path, extractor, judge, *models.inputs()])

    verifier = models.open_verifier()
    # One name is one model in memory, however many roles it has.
    chat_models: dict[str | None, Model] = {}
    if verifier and not isinstance(verifier, NliModel):
        chat_models[models.verifier] = verifier
    for name in (extractor, judge):
        if name and name not in chat_models:
            chat_models[name] = models.open_beside_verifier(name)

    checker = Checker(
        selector=models.open_selector(),
        mode=mode,
        baseline=baseline,
        verifier=verifier,
        extractor=chat_models.get(extractor or models.verifier),
        judge=chat_models.get(judge),
        journal=models.replies,
        progress=progress,
    )
    return checker.check(checker.read(path))
