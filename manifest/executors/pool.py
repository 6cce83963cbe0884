"""An Executor of local processes that can be stopped at any moment.

ProcessPoolExecutor's workers share one pipe, and it hangs for ever when one dies in the middle of a large result.
Here each has a pipe of its own, so a death is an end of file.
"""

import gc
import os
import signal
import threading
import traceback
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, Future, ThreadPoolExecutor
from multiprocessing import get_context, parent_process, resource_tracker
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from queue import SimpleQueue
from typing import Any


class Pool(ThreadPoolExecutor):
    """Each thread hands its task to an idle process and waits. Shutting down ends the processes at once."""

    def __init__(self, workers: int) -> None:
        super().__init__(workers)
        self._idle: SimpleQueue[Connection] = SimpleQueue()
        self._processes: list[BaseProcess] = []
        context = get_context("spawn")
        # Starting the tracker would undo the mask below.
        resource_tracker.ensure_running()
        # The workers inherit the mask, so Ctrl-C reaches only the process that reports it.
        before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
        try:
            for _ in range(workers):
                ours, theirs = context.Pipe()
                self._processes.append(context.Process(target=_serve, args=(theirs,), daemon=True))
                self._processes[-1].start()
                theirs.close()
                self._idle.put(ours)
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, before)

    def submit(self, fn: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Future[Any]:
        return super().submit(self._call, (fn, args, kwargs))

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = True) -> None:
        super().shutdown(False, cancel_futures=cancel_futures)
        for process in self._processes:
            process.kill()
        for process in self._processes:
            process.join()
        super().shutdown(wait)

    def _call(self, task: object) -> Any:
        pipe = self._idle.get()
        try:
            pipe.send(task)
            result, error = pipe.recv()
        except (EOFError, OSError):
            raise BrokenExecutor from None
        finally:
            self._idle.put(pipe)
        if error:
            raise error
        return result


def _serve(pipe: Connection) -> None:
    threading.Thread(target=_end_with_parent, daemon=True).start()
    # A shard makes many objects and no cycles, so frequent collection only costs time.
    gc.set_threshold(100_000)
    try:
        while True:
            function, args, kwargs = pipe.recv()
            try:
                outcome = function(*args, **kwargs), None
            except Exception as error:
                error.add_note(f"In a worker:\n{traceback.format_exc()}")
                outcome = None, error
            pipe.send(outcome)
    except (EOFError, OSError):
        return


def _end_with_parent() -> None:
    if parent := parent_process():
        parent.join()
        os._exit(1)
