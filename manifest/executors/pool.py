"""An Executor of local processes that can be stopped at any moment.

Each worker has a pipe of its own, so its death, whenever it comes, is an end of file. In the
libraries' pools workers share a pipe, and a death at the wrong moment hangs the pool. That happens
to ProcessPoolExecutor and loky 3.7 in the middle of a large result, and to pebble 5.2 while a
worker reads its task. A replacement must pass tests/manifest/executors/test_pool.py.
"""

import gc
import os
import signal
import threading
import traceback
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from functools import partial
from multiprocessing import get_context, parent_process, resource_tracker
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from queue import SimpleQueue
from typing import Any

# A shard makes many objects and no cycles, so frequent collection only costs time.
_OBJECTS_PER_COLLECTION = 100_000


class Pool(ThreadPoolExecutor):
    """Each thread hands its task to an idle process, and waits for the result."""

    def __init__(self, workers: int) -> None:
        super().__init__(workers)
        self._idle_pipes: SimpleQueue[Connection] = SimpleQueue()
        self._processes: list[BaseProcess] = []
        with _ctrl_c_blocked():
            for _ in range(workers):
                self._start_worker()

    def submit(self, fn: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Future[Any]:
        """Run a picklable call in a worker. Its future raises BrokenExecutor if the worker dies."""
        return super().submit(self._run_in_worker, partial(fn, *args, **kwargs))

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = True) -> None:
        """End the workers at once, whatever they are doing."""
        super().shutdown(wait=False, cancel_futures=cancel_futures)
        for process in self._processes:
            process.kill()
        for process in self._processes:
            process.join()
        super().shutdown(wait=wait)

    def _start_worker(self) -> None:
        context = get_context("spawn")
        our_end, their_end = context.Pipe()
        process = context.Process(target=_serve, args=(their_end,), daemon=True)
        process.start()
        their_end.close()
        self._processes.append(process)
        self._idle_pipes.put(our_end)

    def _run_in_worker(self, call: Callable[[], Any]) -> Any:
        pipe = self._idle_pipes.get()
        try:
            pipe.send(call)
            result, error = pipe.recv()
        except (EOFError, OSError):
            raise BrokenExecutor from None
        finally:
            self._idle_pipes.put(pipe)
        if error:
            raise error
        return result


@contextmanager
def _ctrl_c_blocked() -> Iterator[None]:
    """Processes started here inherit the block, so Ctrl-C reaches only the one that reports it."""
    # Starting the tracker later would lift the block.
    resource_tracker.ensure_running()
    before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _serve(pipe: Connection) -> None:
    """The life of a worker: answer calls until the pipe closes."""
    threading.Thread(target=_end_with_parent, daemon=True).start()
    gc.set_threshold(_OBJECTS_PER_COLLECTION)
    with suppress(EOFError, OSError):
        while True:
            call = pipe.recv()
            pipe.send(_result_or_error(call))


def _result_or_error(call: Callable[[], Any]) -> tuple[Any, Exception | None]:
    try:
        return call(), None
    except Exception as error:
        # A traceback does not survive pickling, but a note does.
        error.add_note(f"In a worker:\n{traceback.format_exc()}")
        return None, error


def _end_with_parent() -> None:
    if parent := parent_process():
        parent.join()
        os._exit(1)
