"""`floor.py BUILT OUT OPTIONS...` makes the release BUILT again, as if its rows cost nothing.

It takes each shard's JSONL from BUILT, leaves its rows unchecked, and does all else that `release`
does. Its time is the limit of what faster generators and validators could give.
"""

import sys
from pathlib import Path
from unittest.mock import patch

from tooldefer.cli.main import main
from tooldefer.manifest.build import task
from tooldefer.manifest.record import LeftOut
from tooldefer.manifest.verify.shards import trajectory_path

built, out, *options = sys.argv[1:]


def stored(shard: task.MakeShard, *_: object) -> tuple[bytes, LeftOut]:
    """The shard's trajectories, ready-made."""
    return Path(built, trajectory_path(shard.name)).read_bytes(), LeftOut()


# Outside the guard below, since each worker imports this file.
patch.object(task.MakeShard, "_trajectories", stored).start()
patch.object(task, "check_rows", lambda *_, new: 0).start()

if __name__ == "__main__":
    main(["release", "--out", out, *options])
