"""`floor.py BUILT OUT OPTIONS...` makes the release BUILT again, as if generating and checking rows cost nothing.

It takes each shard's JSONL from BUILT, leaves its rows unchecked, and does all else that `release` does. Its time is
the limit of what faster generators and validators could give.
"""

import sys
from pathlib import Path
from unittest.mock import patch

from tooldefer.cli.main import main
from tooldefer.generators.plan import ShardPlan
from tooldefer.manifest.toolsets import LoadedToolset
from tooldefer.manifest.verify import shards

built, out, *options = sys.argv[1:]


def stored(_: LoadedToolset, plan: ShardPlan) -> bytes:
    return Path(
        built, shards.trajectory_path(shards.shard_name(plan.split, plan.index))
    ).read_bytes()


# Outside the guard below, since each worker imports this file.
patch.object(LoadedToolset, "make_shard", stored).start()
patch.object(shards, "_encode", lambda name, content, contract: content).start()
patch.object(shards, "_check_rows", lambda *_: None).start()

if __name__ == "__main__":
    main(["release", "--out", out, *options])
