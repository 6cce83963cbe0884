"""What a worker does with a task: load the toolset, see that its code is the command's, and run."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

from ...source.errors import InputError
from ..sources import fingerprint
from ..toolsets import LoadedToolset, toolset_for
from .stopped import Stopped

T = TypeVar("T")
#: A picklable function of the toolset.
Task = Callable[[LoadedToolset], T]


@dataclass(frozen=True)
class WorkerSetup:
    """The toolset that a worker must load, and the fingerprint that its code must have."""

    registry_sha256: str
    toolset: str | None
    fingerprint: str


def run_task(setup: WorkerSetup, task: Task[T]) -> T:
    """Run one task here. Raises Stopped if this process could give other rows than the command."""
    if reason := refusal(setup):
        raise Stopped(f"a worker is refused: {reason}")
    return task(toolset_for(setup.registry_sha256, setup.toolset))


def refusal(setup: WorkerSetup) -> str | None:
    """Why this process cannot be a worker, or None if it can."""
    try:
        found = fingerprint(toolset_for(setup.registry_sha256, setup.toolset))
    except InputError as error:
        return str(error)
    if found == setup.fingerprint:
        return None
    return (
        f"it has {found}, but this command has {setup.fingerprint}. "
        "Both need the same tooldefer, pyarrow and toolset: "
        "after changing one, restart any Dask workers and run the command again"
    )
