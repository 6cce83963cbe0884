"""Rows straight from the generators, without a release around them."""

from functools import cache

from tooldefer.generators.plan import Mix, plan_split
from tooldefer.manifest.toolsets import load_toolset


def generate(rows, split="train", seed=1, mix=None, shard_rows=4096):
    toolset = load_toolset()
    plans = plan_split(toolset.catalog(), split, rows, seed, mix or Mix(), shard_rows)
    return [row for plan in plans for row in toolset.make_shard(plan)]


@cache
def sample(split="train"):
    """Shared between tests: copy a row before changing it."""
    return generate(6000 if split == "train" else 1500, split)
