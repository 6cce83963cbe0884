"""The checkpoints that a run keeps in the selector's folder until it ends."""

import json
import re
import shutil
from contextlib import suppress
from pathlib import Path

CHECKPOINTS = "checkpoints"
# As transformers names them. A folder of another name is the user's.
_NAME = re.compile(r"checkpoint-[0-9]+")


def last_checkpoint(out: Path) -> tuple[int, Path] | None:
    """The step and the folder of the last whole checkpoint. Half-written ones are removed."""
    whole: list[tuple[int, Path]] = []
    for checkpoint in _checkpoints(out):
        try:
            # The state is written last, so a checkpoint that has one is whole.
            state = json.loads((checkpoint / "trainer_state.json").read_bytes())
        except (FileNotFoundError, ValueError):
            shutil.rmtree(checkpoint)
        else:
            whole.append((state["global_step"], checkpoint))
    return max(whole, default=None)


def remove_checkpoints(out: Path) -> None:
    """Remove a run's checkpoints, and their folder if nothing else is in it."""
    for checkpoint in _checkpoints(out):
        shutil.rmtree(checkpoint, ignore_errors=True)
    with suppress(OSError):
        # TRL writes a model card beside its checkpoints.
        (out / CHECKPOINTS / "README.md").unlink(missing_ok=True)
        (out / CHECKPOINTS).rmdir()


def _checkpoints(out: Path) -> list[Path]:
    entries = (out / CHECKPOINTS).glob("*")
    return [entry for entry in entries if _NAME.fullmatch(entry.name)]
