"""Where a row's CPU time goes: one shard, stage by stage, in this process."""

import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from msgspec.structs import replace
from tooldefer.manifest.planning.rows import plan_rows
from tooldefer.manifest.recipe import default_recipe, read_recipe
from tooldefer.manifest.record import FORMAT_VERSION
from tooldefer.manifest.sources import record_of
from tooldefer.manifest.toolsets import load_toolset
from tooldefer.manifest.verify.gates import measure_gates
from tooldefer.manifest.verify.shards import summarise
from tooldefer.manifest.verify.wholeset import check_whole_set
from tooldefer.manifest.views.columns import Shared
from tooldefer.manifest.views.configs import choose_configs, configs_named
from tooldefer.manifest.views.parquet import views_of
from tooldefer.source.canonical import decode_row, encode_rows
from tooldefer.validators.rows import check_row

T = TypeVar("T")


def stage_costs(recipe_file: Path | None = None) -> dict[str, float]:
    """CPU microseconds a row, in the second of two shards: the first pays for imports."""
    recipe = read_recipe(recipe_file) if recipe_file else default_recipe()
    toolset = load_toolset(recipe.toolset)
    contract, catalog = toolset.contract, toolset.catalog()
    shared = Shared(contract.prompts[recipe.prompt], canary="")
    configs = configs_named(choose_configs(recipe.configs), FORMAT_VERSION)
    always_false = [family.name for family in catalog.families if family.always_false]
    costs: dict[str, float] = {}

    def timed(stage: str, work: Callable[[], T]) -> T:
        start = time.process_time()
        result = work()
        costs[stage] = 1e6 * (time.process_time() - start) / recipe.shard_rows
        return result

    def shard(seed: int) -> None:
        [plan] = plan_rows(replace(recipe, seed=seed, train=recipe.shard_rows), catalog, "train")
        made = timed("generate", lambda: toolset.make_shard(plan))
        content = timed("write JSONL", lambda: encode_rows(made))
        rows = timed("read it back", lambda: [decode_row(line) for line in content.splitlines()])
        timed("check rows", lambda: [check_row(row, contract, new=True) for row in rows])
        views = timed("make messages", lambda: views_of(configs, "train-00000", rows, shared))
        files = timed("write and read views", lambda: [view.write() for view in views])
        timed("hash files", lambda: [record_of(stored) for stored in (content, *files)])
        summary = timed(
            "digests and features", lambda: summarise("train", "train-00000", {}, rows, contract)
        )
        gates = timed("gates", lambda: measure_gates([summary], FORMAT_VERSION, ancestors=[]))
        timed(
            "whole-set checks",
            lambda: check_whole_set([summary], recipe, (), always_false, {}, gates=gates),
        )

    shard(0)
    shard(1)
    return costs


def print_stages(recipe_file: Path | None = None) -> None:
    """Print each stage's cost and its share."""
    costs = stage_costs(recipe_file)
    total = sum(costs.values())
    print(f"{'stage':<24}{'CPU µs a row':>14}")
    for stage, cost in (costs | {"all": total}).items():
        print(f"{stage:<24}{cost:>14.1f}{cost / total:>7.0%}")


if __name__ == "__main__":
    print_stages(Path(sys.argv[1]) if sys.argv[1:] else None)
