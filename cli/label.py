"""`tooldefer label`."""

from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from .options import (
    OUTPUT_FILE,
    POSITIVE,
    endpoint_option,
    json_option,
    pace_options,
    toolset_option,
)
from .printing import say, say_json
from .progress import show_progress

if TYPE_CHECKING:
    from ..runtime.labelling.job import LabelCounts, LabelFiles


@click.command(context_settings={"show_default": True})
@click.argument("file")
@click.option(
    "--model",
    metavar="NAME",
    help="The teacher: a model, a folder, or a name at --endpoint.",
)
@endpoint_option
@click.option(
    "--out", required=True, type=OUTPUT_FILE, help="Where the accepted rows go, as trajectories."
)
@click.option(
    "--rejects",
    type=OUTPUT_FILE,
    help="Where the other claims go.  [default: --out, as *.rejects.jsonl]",
)
@click.option(
    "--journal",
    type=OUTPUT_FILE,
    help="Keeps every reply, to resume.  [default: --out, as *.journal.jsonl]",
)
@toolset_option("The tools on offer.", default="v1")
@click.option("--max-tokens", type=POSITIVE, default=768, help="The teacher's longest reply.")
@pace_options
@json_option("Print the counts as JSON.")
def label(
    file: str, out: Path, rejects: Path | None, journal: Path | None, as_json: bool, **models: Any
) -> None:
    """Turn your own claims into training rows.

    FILE is JSONL or CSV with grounding, claim and, where you know it, label. A teacher model
    chooses each call. Without --model, each record's own call is used.
    """
    from ..runtime.checking.model_choice import ModelChoice
    from ..runtime.labelling.job import label_file, name_files

    files = name_files(out, rejects, journal)
    with show_progress() as progress:
        counts = label_file(file, files, ModelChoice(**models), progress)
    if as_json:
        say_json(counts)
    else:
        _say_counts(counts, files)
    counts.require_replies()


def _say_counts(counts: "LabelCounts", files: "LabelFiles") -> None:
    accepted = f"accepted {counts.accepted:,} of {counts.claims:,} claims"
    say(f"{accepted}, {counts.repaired:,} after a repair: {files.out}")
    say(f"rejected {counts.rejected:,}: {files.rejects}")
    for reason, count in Counter(counts.reasons).most_common():
        say(f"  {reason}: {count:,}")
    say(f"primary calls: {counts.primary_calls:,}; repair calls: {counts.repair_calls:,}")
