"""What any pool of ours must survive. Each case is a program of its own, with real workers."""

import os
import signal
import subprocess
import sys
from contextlib import contextmanager, suppress

import pytest

PROGRAM = """
import os, signal, sys, time
from concurrent.futures import BrokenExecutor
from multiprocessing.connection import Connection
from tooldefer.manifest.executors.pool import Pool

def large_result(task):
    time.sleep(0.05)
    return bytes(2_000_000)

def die_in_a_large_result():
    send = Connection._send
    def send_a_part(self, content):
        if len(content) > 1_000_000:
            send(self, content[:500_000])
            os.kill(os.getpid(), signal.SIGKILL)
        send(self, content)
    Connection._send = send_a_part
    return bytes(2_000_000)

class DiesOnArrival:
    def __call__(self):
        pass
    def __reduce__(self):
        return signal.raise_signal, (signal.SIGKILL,)

die_in_reading_a_task = DiesOnArrival()

def work_for_ever():
    print("working", flush=True)
    time.sleep(600)

def fail():
    raise ValueError("no such row")

if __name__ == "__main__":
    signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with Pool(2) as pool:
            if sys.argv[1] == "die_in_reading_a_task":
                pool.submit(time.sleep, 600)
            first = pool.submit(globals().get(sys.argv[1], work_for_ever))
            # A build has many more tasks than workers.
            for _ in range(100):
                pool.submit(large_result, bytes(10_000))
            first.result()
    except (BrokenExecutor, KeyboardInterrupt) as error:
        print(type(error).__name__)
elif sys.argv[1] == "start_slowly":
    work_for_ever()
elif sys.argv[1] == "die_at_once":
    os.kill(os.getpid(), signal.SIGKILL)
"""


@contextmanager
def running(tmp_path, task):
    program = tmp_path / "program.py"
    program.write_text(PROGRAM)
    with subprocess.Popen(
        [sys.executable, program, task],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
    ) as process:
        try:
            yield process
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)


def output_of(process):
    """Workers share the pipes, so this returns only when none of them is left."""
    return process.communicate(timeout=60)


@pytest.mark.parametrize("case", ["die_at_once", "die_in_reading_a_task", "die_in_a_large_result"])
def test_a_worker_that_dies_at_any_moment_breaks_the_pool_and_nothing_hangs(tmp_path, case):
    with running(tmp_path, case) as process:
        assert output_of(process) == ("BrokenExecutor\n", "")


def test_a_busy_worker_ends_silently_when_its_parent_is_killed(tmp_path):
    with running(tmp_path, "work_for_ever") as process:
        assert process.stdout.readline() == "working\n"
        process.kill()
        assert output_of(process) == ("", "")


def test_ctrl_c_while_workers_start_reaches_only_the_parent(tmp_path):
    with running(tmp_path, "start_slowly") as process:
        assert process.stdout.readline().startswith("working")
        os.killpg(process.pid, signal.SIGINT)
        output, errors = output_of(process)
    assert output.endswith("KeyboardInterrupt\n") and not errors


def test_a_tasks_error_arrives_with_the_workers_traceback(tmp_path):
    with running(tmp_path, "fail") as process:
        _, errors = output_of(process)
    assert "ValueError: no such row" in errors and "in fail" in errors
