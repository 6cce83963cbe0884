"""A model's first pass in a process must be like every later one.

Only Intel's processors have shown otherwise.
"""

import subprocess
import sys

import pytest

pytest.importorskip("trl")

SMOL = "HuggingFaceTB/SmolLM2-135M-Instruct"
LOADERS = {
    "check": """
from tooldefer.runtime.models.pretrained import load_pretrained
load_pretrained(name, "AutoModel")
""",
    "train": """
from tooldefer.runtime.training.hardware import find_hardware
from tooldefer.runtime.training.weights import load_base
load_base(name, find_hardware())
""",
}
# The fault is a race that each process runs once, so every trial is a fork.
# OpenMP's threads do not survive a fork.
TRIALS = """
import os, sys, torch
torch.set_num_threads(1)
name = sys.argv[1]
exec(sys.argv[2])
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
@pytest.mark.parametrize("loader", LOADERS.values(), ids=LOADERS)
def test_the_first_cosines_after_loading_a_model_equal_the_next(loader):
    done = subprocess.run(
        [sys.executable, "-c", TRIALS, SMOL, loader], capture_output=True, text=True, timeout=600
    )
    assert done.stdout.split() == ["0"], done.stderr
