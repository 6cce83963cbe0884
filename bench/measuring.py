"""Timing one whole process, with the memory of all that it starts."""

import os
import subprocess
import time
from contextlib import suppress
from tempfile import TemporaryFile
from typing import NamedTuple

import click
import psutil

_SAMPLE_SECONDS = 0.2


class Run(NamedTuple):
    """What a process cost, in seconds and megabytes, and what it printed."""

    wall: float
    cpu: float
    megabytes: float
    output: str


def measure(*command: object, memory: bool = True) -> Run:
    """Run a command to its end. Without `memory` the wall time is exact, as nothing is polled."""
    words = list(map(str, command))
    with TemporaryFile("w+") as output, TemporaryFile("w+") as errors:
        cpu_before, start = _children_cpu(), time.perf_counter()
        process = subprocess.Popen(words, stdin=subprocess.DEVNULL, stdout=output, stderr=errors)
        peak = _peak_bytes(process) if memory else 0
        process.wait()
        wall, cpu = time.perf_counter() - start, _children_cpu() - cpu_before
        output.seek(0)
        errors.seek(0)
        if process.returncode:
            raise click.ClickException(f"{' '.join(words)} failed:\n{errors.read()}")
        return Run(wall, cpu, peak / 1e6, output.read())


def _children_cpu() -> float:
    times = os.times()
    return times.children_user + times.children_system


def _peak_bytes(process: subprocess.Popen[bytes]) -> int:
    peak = 0
    while True:
        with suppress(subprocess.TimeoutExpired):
            process.wait(_SAMPLE_SECONDS)
            return peak
        with suppress(psutil.Error):
            root = psutil.Process(process.pid)
            family = [root, *root.children(recursive=True)]
            peak = max(peak, sum(member.memory_info().rss for member in family))
