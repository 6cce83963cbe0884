"""training.json: what a run is bound to, and what it measured."""

from pathlib import Path

import msgspec
from msgspec import Struct

from ...source.errors import InputError
from ...source.outputs import write_whole

RECORD = "training.json"


class Settings(Struct, frozen=True, kw_only=True):
    """All that the weights depend on, besides the release.

    Each field is the option of that name in `tooldefer train --help`.
    """

    base: str
    lora: int | None
    epochs: float
    max_steps: int | None
    minutes: float | None
    learning_rate: float
    groups_per_step: int
    freeze_layers: int
    train_embeddings: bool
    evaluations: int
    validation_rows: int
    seed: int
    #: For these two, null means "if the base allows it".
    attention_only: bool | None
    guide_attention: bool | None
    keep_deferrals: float


class Outcome(Struct, frozen=True, kw_only=True):
    """What a finished run measured."""

    steps: int
    #: The step whose weights were kept.
    best_step: int
    #: The loss per reply token, at each step that was a candidate.
    validation_loss: dict[int, float]
    #: Whether the rows of a group ran as one sequence.
    packed: bool
    device: str
    #: Of the steps since the last resumption, without validation and saving. Shared tokens count
    #: once.
    tokens_per_second: int


class Run(Struct, kw_only=True):
    """One training run: its release, base and settings, and at the end its outcome."""

    manifest_sha256: str
    #: Changes when a base folder's weights are written again.
    base_digest: str
    settings: Settings
    #: Null until the selector is saved.
    outcome: Outcome | None = None


def open_run(out: Path, wanted: Run) -> Run:
    """The run in `out` if it is the wanted one, or `wanted` itself if the folder is new or empty.

    Anything else raises InputError, so that training never writes over a selector or other files.
    """
    found = read_run(out)
    if found is None:
        if _is_in_use(out):
            raise InputError(
                f"{out}: is in use and holds no training run; give a new or empty folder as --out"
            )
        return wanted

    differences = _differences(found, wanted)
    if differences:
        raise InputError(
            f"{out}: its run was begun with {', '.join(differences)}; "
            "repeat that, or give another --out"
        )
    return found


def read_run(out: Path) -> Run | None:
    """The run that is recorded in the folder `out`, if there is one."""
    file = out / RECORD
    if not file.exists():
        return None
    try:
        return msgspec.json.decode(file.read_bytes(), type=Run)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise InputError(f"{file}: {error}; give another --out") from None


def write_run(out: Path, run: Run) -> None:
    """Record the run in the folder `out`, which is made if it is missing."""
    write_report(out / RECORD, run)


def write_report(file: Path, report: Struct) -> None:
    """Write a record as indented JSON. A failure leaves the old file as it is."""
    indented = msgspec.json.format(msgspec.json.encode(report))
    write_whole(file, indented + b"\n")


def _is_in_use(folder: Path) -> bool:
    if folder.is_dir():
        return any(folder.iterdir())
    return folder.exists()


def _differences(found: Run, wanted: Run) -> list[str]:
    """What the found run has that the wanted one has not, in the user's words."""
    differences: list[str] = []
    for name, value in msgspec.structs.asdict(found.settings).items():
        if value != getattr(wanted.settings, name):
            differences.append(_as_option(name, value))
    if found.manifest_sha256 != wanted.manifest_sha256:
        differences.append("another release")
    if found.settings.base == wanted.settings.base and found.base_digest != wanted.base_digest:
        differences.append("other base weights")
    return differences


def _as_option(name: str, value: object) -> str:
    option = "--" + name.replace("_", "-")
    if value is False and name == "guide_attention":
        return "--no-guide-attention"
    if value is None or value is False:
        return f"no {option}"
    if value is True:
        return option
    return f"{option} {value}"
