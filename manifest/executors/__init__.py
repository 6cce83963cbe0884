"""Where shards run: in this process, in a pool of processes, or on a Dask cluster."""

import logging
import os
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, CancelledError, Executor, wait
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from ...source.errors import CheckError, InputError
from ..sources import fingerprint
from ..toolsets import LoadedToolset, toolset_for
from .pool import Pool

T = TypeVar("T")
#: Told the stage's name, how many rows of it are done, and how many there are.
Progress = Callable[[str, int, int], None]

# Starting a process costs about as much as making this many rows.
ROWS_PER_WORKER = 6000
# A worker holds about 300 MB, so more than these must be asked for.
MOST_DEFAULT_WORKERS = 16
CONNECT_SECONDS = 10
NO_WORKERS_SECONDS = 60


class Stopped(CheckError):
    """The work was cut short, through no fault of the rows."""


def quiet(stage: str, done: int, total: int) -> None:
    """The Progress that shows nothing."""


@dataclass(frozen=True)
class Runner:
    """Runs tasks, each a picklable function of the toolset, which workers load for themselves."""

    registry_sha256: str
    toolset: str | None
    workers: int | None = None
    scheduler: str | None = None
    progress: Progress = quiet

    def run(
        self,
        stage: str,
        tasks: Sequence[Callable[[LoadedToolset], T]],
        rows: Sequence[int],
        done: int = 0,
    ) -> list[T]:
        """The tasks' results, in the tasks' order. `rows` holds each task's size, and `done` an earlier run's rows."""
        toolset, total = toolset_for(self.registry_sha256, self.toolset), done + sum(rows)
        workers = min(
            self.workers or min(_cores(), MOST_DEFAULT_WORKERS, sum(rows) // ROWS_PER_WORKER),
            len(tasks),
        )
        results: dict[int, T] = {}
        self.progress(stage, done, total)
        if workers <= 1 and not self.scheduler:
            finished = ((index, task(toolset)) for index, task in enumerate(tasks))
        else:
            finished = self._elsewhere(tasks, toolset, workers)
        try:
            for index, results[index] in finished:
                done += rows[index]
                self.progress(stage, done, total)
        finally:
            finished.close()  # pyright: ignore[reportAttributeAccessIssue]
        return [results[index] for index in range(len(tasks))]

    def _elsewhere(
        self, tasks: Sequence[Callable[[LoadedToolset], T]], toolset: LoadedToolset, workers: int
    ) -> Iterator[tuple[int, T]]:
        name = self.toolset
        if name and Path(name).exists() and name != toolset.contract.name:
            name = str(Path(name).resolve())
        identity = (self.registry_sha256, name, fingerprint(toolset))
        place = (
            _cluster(self.scheduler, identity, self.progress) if self.scheduler else _pool(workers)
        )
        with place as (executor, watch):
            pending = {
                executor.submit(_run, identity, task): index for index, task in enumerate(tasks)
            }
            while pending:
                ready = wait(pending, 1, FIRST_COMPLETED).done
                if not ready:
                    watch()
                for future in sorted(ready, key=pending.__getitem__):
                    yield pending.pop(future), future.result()


_Identity = tuple[str, str | None, str]


def _run(identity: _Identity, task: Callable[[LoadedToolset], T]) -> T:
    if refusal := _refusal(identity):
        raise Stopped(f"a worker is refused: {refusal}")
    return task(toolset_for(*identity[:2]))


def _refusal(identity: _Identity) -> str | None:
    registry_sha256, name, ours = identity
    try:
        theirs = fingerprint(toolset_for(registry_sha256, name))
    except InputError as error:
        return str(error)
    if theirs == ours:
        return None
    return (
        f"it has {theirs}, but this command has {ours}. Both need the same tooldefer, pyarrow and toolset: "
        "after changing one, restart any Dask workers and run the command again"
    )


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@contextmanager
def _pool(workers: int) -> Iterator[tuple[Executor, Callable[[], None]]]:
    try:
        with Pool(workers) as pool:
            yield pool, lambda: None
    except BrokenExecutor:
        raise Stopped(
            "a worker process died; if it ran out of memory, try fewer --workers"
        ) from None


@contextmanager
def _cluster(
    address: str, identity: _Identity, progress: Progress
) -> Iterator[tuple[Executor, Callable[[], None]]]:
    try:
        from distributed import Client, KilledWorker
        from distributed.comm.addressing import resolve_address
        from distributed.comm.core import CommClosedError
    except ImportError:
        raise InputError("--scheduler needs Dask: pip install 'tooldefer[cluster]'") from None
    try:
        # A Client that fails on a malformed address takes 20 seconds to close.
        resolve_address(address)
        client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(
            f"--scheduler {address}: no Dask scheduler answers there: {error}"
        ) from None
    last_seen = time.monotonic()

    def watch() -> None:
        nonlocal last_seen
        if client.status != "running":
            raise Stopped(f"the scheduler at {address} was lost")
        if client.nthreads():
            last_seen = time.monotonic()
        elif time.monotonic() - last_seen > NO_WORKERS_SECONDS:
            raise Stopped(
                f"the scheduler at {address} has had no worker for {NO_WORKERS_SECONDS} seconds"
            )
        else:
            progress(f"waiting up to {NO_WORKERS_SECONDS} seconds for a worker", 0, 0)

    with _without_client_log(), client:
        try:
            # Each task checks again, for the workers that join later.
            for worker, refusal in client.run(_refusal, identity, on_error="return").items():  # pyright: ignore
                if refusal and not isinstance(refusal, OSError):
                    raise Stopped(f"the worker at {worker} is refused: {refusal}")
            yield client.get_executor(pure=False), watch
        except KilledWorker:
            raise Stopped(
                "several workers died on the same shard; give them more memory, or lower shard_rows"
            ) from None
        except (CancelledError, ConnectionError, CommClosedError):
            raise Stopped(f"the scheduler at {address} was lost") from None


@contextmanager
def _without_client_log() -> Iterator[None]:
    """Dask's client logs tracebacks when it loses its scheduler, which `Stopped` says in one line."""
    logs, nothing = (
        list(map(logging.getLogger, ("distributed.client", "tornado.application"))),
        lambda record: False,
    )
    for log in logs:
        log.addFilter(nothing)
    try:
        yield
    finally:
        for log in logs:
            log.removeFilter(nothing)
