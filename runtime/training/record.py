"""training.json: what a run is bound to, and what it measured."""

from pathlib import Path

import msgspec
from msgspec import Struct

from ...source.errors import InputError

RECORD = "training.json"
CHECKPOINTS = "checkpoints"


class Settings(Struct, frozen=True, kw_only=True):
    """All that the weights depend on, besides the release. Each field is the option of that name."""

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
    attention_only: bool = False
    guide_attention: bool = False
    keep_deferrals: float = 1.0


class Outcome(Struct, frozen=True, kw_only=True):
    steps: int
    #: The step whose weights were kept, and the loss per reply token at each step that was a candidate.
    best_step: int
    validation_loss: dict[int, float]
    packed: bool
    device: str
    #: Of the steps since the last resumption, without validation and saving. Shared tokens count once.
    tokens_per_second: int


class Run(Struct, kw_only=True):
    manifest_sha256: str
    #: Changes when a base folder's weights are written again.
    base_digest: str
    settings: Settings
    #: Null until the weights are saved.
    outcome: Outcome | None = None


def open_run(out: Path, wanted: Run) -> Run:
    """The run in `out` if it is the wanted one, or a new one if the folder is free."""
    file = out / RECORD
    if not file.exists():
        if out.exists() and (not out.is_dir() or any(out.iterdir())):
            raise InputError(
                f"{out}: is in use and holds no training run; give a new or empty folder as --out"
            )
        return wanted
    try:
        found = msgspec.json.decode(file.read_bytes(), type=Run)
    except msgspec.DecodeError as error:
        raise InputError(f"{file}: {error}; give another --out") from None
    before, now = msgspec.structs.asdict(found.settings), msgspec.structs.asdict(wanted.settings)
    changes = [_as_option(name, value) for name, value in before.items() if value != now[name]]
    if found.manifest_sha256 != wanted.manifest_sha256:
        changes.append("another release")
    if found.settings.base == wanted.settings.base and found.base_digest != wanted.base_digest:
        changes.append("other base weights")
    if changes:
        raise InputError(
            f"{out}: its run was begun with {', '.join(changes)}; repeat that, or give another --out"
        )
    return found


def _as_option(name: str, value: object) -> str:
    option = f"--{name.replace('_', '-')}"
    return (
        f"no {option}"
        if value is None or value is False
        else option
        if value is True
        else f"{option} {value}"
    )


def write_run(out: Path, run: Run) -> None:
    out.mkdir(parents=True, exist_ok=True)
    draft = out / f"{RECORD}.part"
    draft.write_bytes(msgspec.json.format(msgspec.json.encode(run)) + b"\n")
    draft.replace(out / RECORD)
