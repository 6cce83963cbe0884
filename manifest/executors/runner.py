"""Running the tasks of one stage, wherever suits their number and size."""

import os
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Executor, wait
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from ...source.progress import Progress, quiet
from ..sources import fingerprint
from ..toolsets import LoadedToolset, is_installed, toolset_for
from .cluster import open_cluster
from .pool import Pool
from .stopped import Stopped
from .worker import Task, WorkerSetup, run_task

T = TypeVar("T")

# Starting a process costs about as much as making this many rows.
ROWS_PER_WORKER = 6000
# A worker holds about 300 MB, so more than these must be asked for.
MOST_DEFAULT_WORKERS = 16
_IDLE_SECONDS = 1


@dataclass(frozen=True)
class Runner:
    """Runs tasks, each a picklable function of the toolset, which workers load for themselves."""

    registry_sha256: str
    #: The toolset's name or path, or None for an installed one.
    toolset: str | None
    #: How many processes to use, or None to go by the rows and the cores.
    workers: int | None = None
    #: The address of a Dask scheduler, whose workers are then used instead.
    scheduler: str | None = None
    progress: Progress = quiet

    def run(
        self,
        stage: str,
        tasks: Sequence[Task[T]],
        rows: Sequence[int],
        done: int = 0,
    ) -> list[T]:
        """Return the tasks' results, in the tasks' order.

        `rows` holds each task's size, and `done` counts the rows that an earlier run finished.
        """
        toolset = toolset_for(self.registry_sha256, self.toolset)
        total = done + sum(rows)
        self.progress(stage, done, total)

        results: dict[int, T] = {}
        # Closing ends the workers at once, when `progress` raises or Ctrl-C arrives.
        with closing(self._as_finished(tasks, toolset, rows=sum(rows))) as finished:
            for index, result in finished:
                results[index] = result
                done += rows[index]
                self.progress(stage, done, total)
        return [results[index] for index in range(len(tasks))]

    def _as_finished(
        self, tasks: Sequence[Task[T]], toolset: LoadedToolset, *, rows: int
    ) -> Generator[tuple[int, T], None, None]:
        """Each task's index and result, as soon as it has one."""
        workers = min(self.workers or _default_workers(rows), len(tasks))
        if self.scheduler:
            setup = self._worker_setup(toolset)
            with open_cluster(self.scheduler, setup, self.progress) as cluster:
                yield from _submit_all(cluster.executor, setup, tasks, when_idle=cluster.check)
        elif workers > 1:
            yield from _in_pool(workers, self._worker_setup(toolset), tasks)
        else:
            for index, task in enumerate(tasks):
                yield index, task(toolset)

    def _worker_setup(self, toolset: LoadedToolset) -> WorkerSetup:
        name = self.toolset
        # A worker may have another working directory.
        if name and not is_installed(name):
            name = str(Path(name).expanduser().resolve())
        return WorkerSetup(
            registry_sha256=self.registry_sha256,
            toolset=name,
            fingerprint=fingerprint(toolset),
        )


def _default_workers(rows: int) -> int:
    return min(_cores(), MOST_DEFAULT_WORKERS, rows // ROWS_PER_WORKER)


def _cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def _in_pool(workers: int, setup: WorkerSetup, tasks: Sequence[Task[T]]) -> Iterator[tuple[int, T]]:
    try:
        with Pool(workers) as pool:
            yield from _submit_all(pool, setup, tasks)
    except BrokenExecutor:
        raise Stopped(
            "a worker process died; if it ran out of memory, try fewer --workers"
        ) from None


def _submit_all(
    executor: Executor,
    setup: WorkerSetup,
    tasks: Sequence[Task[T]],
    *,
    when_idle: Callable[[], None] | None = None,
) -> Iterator[tuple[int, T]]:
    pending = {executor.submit(run_task, setup, task): index for index, task in enumerate(tasks)}
    while pending:
        ready = wait(pending, timeout=_IDLE_SECONDS, return_when=FIRST_COMPLETED).done
        if when_idle and not ready:
            when_idle()
        for future in sorted(ready, key=lambda future: pending[future]):
            yield pending.pop(future), future.result()
