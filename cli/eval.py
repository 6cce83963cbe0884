from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from ..source.errors import InputError
from .model_options import ModelOptions, model_options

if TYPE_CHECKING:
    from ..runtime.checking.selector import Selector
    from ..runtime.evaluation.cases import Answer, Case
    from ..source.trajectory import Split

_OUTPUT = click.Path(dir_okay=False, writable=True, path_type=Path)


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
@click.option(
    "--limit", type=click.IntRange(min=1), help="Score only the first N cases.", metavar="N"
)
@click.option(
    "--replies", metavar="FILE", help="Recorded {id, reply, confidence?, fallback_label?} lines."
)
@click.option("--baseline", is_flag=True, help="Score a keyword rule in place of a model.")
@model_options
@click.option(
    "--save", type=_OUTPUT, help="Write the replies and the verifier's labels, for --replies."
)
@click.option("--details", type=_OUTPUT, help="Write each case's outcome as JSONL.")
@click.option("--plot", type=_OUTPUT, help="Write coverage against wrong verdicts as SVG.")
@click.option("--json", "as_json", is_flag=True, help="Print the report as JSON.")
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
    as_json: bool,
    **given: Any,
) -> None:
    """Score a selector, or its recorded replies, on a release's split or a file of cases."""
    from ..runtime.evaluation import report as evaluation
    from ..runtime.evaluation.cases import Answer, encode_answers, read_answers
    from ..runtime.evaluation.keyword_rule import keyword_reply
    from ..runtime.evaluation.plot import coverage_plot
    from ..runtime.evaluation.summary import render_summary
    from ..source.canonical import canonical_json

    options = ModelOptions(**given)
    if baseline and options.model:
        raise click.UsageError("--baseline takes the place of --model")
    if options.verifier_endpoint and not options.verifier:
        raise click.UsageError(
            "--verifier-endpoint needs --verifier, the name under which the server knows the model"
        )
    _check_outputs([save, details, plot], [source, options.journal])
    _check_outputs([details, plot], [replies])
    selector, cases, answers, split = _open_cases(source, split, final, limit, options)
    for id, given_answer in read_answers(replies).items() if replies else ():
        known = answers.get(id, Answer())
        labelled = given_answer if given_answer.verified else known
        answers[id] = Answer(
            given_answer.reply or known.reply, labelled.fallback_label, labelled.verified
        )
    for case in cases if baseline else ():
        answers.setdefault(case.id, Answer()).reply = keyword_reply(case.grounding, case.claim)

    journal, verifier = options.open_journal(), options.open_verifier()
    evaluation.ask_selector(cases, answers, selector, journal)
    try:
        if verifier:
            evaluation.ask_verifier(cases, answers, verifier, journal)
    finally:
        _write(save, encode_answers(answers.items()))

    scores = evaluation.score_answers(cases, answers, selector)
    setup = _setup(
        source, split, "keyword rule" if baseline else options.model or replies, selector, options
    )
    report = evaluation.make_report(scores, any(answers[case.id].verified for case in cases), setup)
    click.echo(canonical_json(report) if as_json else render_summary(report))
    if details:
        _write(
            details,
            "".join(f"{canonical_json(evaluation.describe(score))}\n" for score in scores).encode(),
        )
    _write(plot, coverage_plot(report.curve, len(cases), selector.threshold).encode())


def _open_cases(
    source: str, split: "Split | None", final: bool, limit: int | None, options: ModelOptions
) -> "tuple[Selector, list[Case], dict[str, Answer], Split | None]":
    from itertools import islice

    from ..manifest.hub.fetch import open_release
    from ..manifest.record import read_manifest
    from ..manifest.stored import read_prompt, read_split
    from ..runtime.evaluation.cases import case_from_row, read_cases

    if "://" in source or Path(source).is_dir():
        split = split or ("audit" if final else "validation")
        if split == "audit" and not final:
            raise InputError(
                "the audit is scored once, when all choices are made: add --final if this is that run"
            )
        with open_release(source) as folder:
            selector = options.open_selector(
                (read_manifest(folder).registry_sha256, read_prompt(folder))
            )
            cases, answers = (
                [case_from_row(row) for row in islice(read_split(folder, split), limit)],
                {},
            )
    elif split:
        raise InputError(f"{source}: --split is for a release, and this is not a folder")
    else:
        selector = options.open_selector()
        cases, answers = read_cases(source, selector.contract, final)
    if not cases:
        raise InputError(f"{source}: there are no cases to score")
    return selector, cases[:limit], answers, split


def _setup(
    source: str, split: str | None, name: str | None, selector: "Selector", options: ModelOptions
) -> dict[str, str | float | None]:
    from ..runtime.checking.verifier import PROMPT_SHA256

    return {
        "source": source,
        "split": split,
        "selector": name,
        "toolset": selector.contract.name,
        "registry_sha256": selector.contract.registry_sha256,
        "prompt_sha256": selector.prompt.sha256 if selector.model else None,
        "threshold": selector.threshold,
        "support_threshold": selector.support_threshold,
        "unrivalled_threshold": selector.unrivalled_threshold,
        "verifier": options.verifier,
        "verifier_prompt_sha256": PROMPT_SHA256 if options.verifier else None,
    }


def _check_outputs(outputs: list[Path | None], inputs: list[str | None]) -> None:
    """Refuse before the long run what would fail after it, or would destroy an input."""
    taken = {Path(name).resolve() for name in inputs if name}
    for path in filter(None, outputs):
        if path.resolve() in taken:
            raise InputError(f"{path}: this run reads or writes that file already; name another")
        if not path.parent.is_dir():
            raise InputError(f"{path}: its folder does not exist")
        taken.add(path.resolve())


def _write(path: Path | None, content: bytes) -> None:
    try:
        if path:
            path.write_bytes(content)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
