"""Running tasks on a Dask cluster. Dask is optional, and is imported only when one is named."""

import logging
import time
from collections.abc import Iterator
from concurrent.futures import CancelledError, Executor
from contextlib import contextmanager
from typing import TYPE_CHECKING, cast

from ...source.errors import InputError
from ...source.progress import Progress
from .stopped import Stopped
from .worker import WorkerSetup, refusal

if TYPE_CHECKING:
    from distributed import Client

CONNECT_SECONDS = 10
NO_WORKERS_SECONDS = 60


class Cluster:
    """A connection to a scheduler: an executor for its workers, and a check that it has any."""

    def __init__(self, client: "Client", address: str, progress: Progress) -> None:
        self.executor: Executor = client.get_executor(pure=False)
        self._client = client
        self._address = address
        self._progress = progress
        self._worker_last_seen = time.monotonic()

    def check(self) -> None:
        """Raise Stopped if the scheduler is lost, or has long had no worker."""
        if self._client.status != "running":
            raise _lost(self._address)
        if self._client.nthreads():
            self._worker_last_seen = time.monotonic()
            return
        if time.monotonic() - self._worker_last_seen > NO_WORKERS_SECONDS:
            raise Stopped(
                f"the scheduler at {self._address} has had no worker "
                f"for {NO_WORKERS_SECONDS} seconds"
            )
        self._progress(f"waiting up to {NO_WORKERS_SECONDS} seconds for a worker", 0, 0)


@contextmanager
def open_cluster(address: str, setup: WorkerSetup, progress: Progress) -> Iterator[Cluster]:
    """Connect to a scheduler whose workers fit `setup`. In the block, Dask's errors are Stopped."""
    client = _connect(address)
    from distributed import KilledWorker
    from distributed.comm.core import CommClosedError

    with _without_client_log(), client:
        try:
            _check_workers(client, setup)
            yield Cluster(client, address, progress)
        except KilledWorker:
            raise Stopped(
                "several workers died on the same shard; give them more memory, or lower shard_rows"
            ) from None
        except (CancelledError, ConnectionError, CommClosedError):
            raise _lost(address) from None


def _connect(address: str) -> "Client":
    try:
        from distributed import Client
        from distributed.comm.addressing import resolve_address
    except ImportError:
        raise InputError("--scheduler needs Dask: pip install 'tooldefer[cluster]'") from None
    try:
        # A Client that fails on a malformed address takes 20 seconds to close.
        resolve_address(address)
        return Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(
            f"--scheduler {address}: no Dask scheduler answers there: {error}"
        ) from None


def _check_workers(client: "Client", setup: WorkerSetup) -> None:
    # Each task checks again, for the workers that join later.
    answers = cast("dict[str, object]", client.run(refusal, setup, on_error="return"))
    for worker, answer in answers.items():
        has_just_left = isinstance(answer, OSError)
        if answer and not has_just_left:
            raise Stopped(f"the worker at {worker} is refused: {answer}")


def _lost(address: str) -> Stopped:
    return Stopped(f"the scheduler at {address} was lost")


@contextmanager
def _without_client_log() -> Iterator[None]:
    """Dask's client logs tracebacks when it loses its scheduler. Stopped says that in one line."""

    def drop(record: logging.LogRecord) -> bool:
        return False

    logs = [logging.getLogger("distributed.client"), logging.getLogger("tornado.application")]
    for log in logs:
        log.addFilter(drop)
    try:
        yield
    finally:
        for log in logs:
            log.removeFilter(drop)
