"""A model's first pass in a process must be like every later one.

Only Intel's processors have shown otherwise.
"""

import subprocess
import sys

import pytest

pytest.importorskip("trl")

from tooldefer.runtime.models import pretrained
from tooldefer.runtime.training import weights
from tooldefer.runtime.training.hardware import find_hardware

SMOL = "HuggingFaceTB/SmolLM2-135M-Instruct"
# The fault is a race that each process runs once, so every trial is a fork.
# OpenMP's threads do not survive a fork.
TRIALS = """
import os, torch
from tooldefer.runtime.models.pretrained import settle_cpu_math
torch.set_num_threads(1)
settle_cpu_math()
angles = torch.arange(150_000.0) / 128
differing = 0
for _ in range(150):
    if not (child := os.fork()):
        torch.set_num_threads(2)
        torch.ones(300, 300) @ torch.ones(300, 300)
        os._exit(not torch.equal(angles.cos(), angles.cos()))
    differing += os.waitpid(child, 0)[1] != 0
print(differing)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="forks a process that has loaded PyTorch")
def test_the_first_cosines_after_settling_equal_the_next():
    command = [sys.executable, "-c", TRIALS]
    done = subprocess.run(command, capture_output=True, text=True, timeout=600)
    assert done.stdout.split() == ["0"], done.stderr


def test_the_math_is_settled_when_a_model_is_loaded_to_run_or_to_train(monkeypatch):
    settled = []
    monkeypatch.setattr(pretrained, "settle_cpu_math", lambda: settled.append("run"))
    monkeypatch.setattr(weights, "settle_cpu_math", lambda: settled.append("train"))
    pretrained.load_pretrained(SMOL, "AutoModel")
    weights.load_base(SMOL, find_hardware())
    assert settled == ["run", "train"]
