"""Where shards run: in this process, in a pool of processes, or on a Dask cluster.

`runner` chooses the place, `pool` and `cluster` are the two places outside this process, and
`worker` is what runs in them.
"""

from ...source.progress import Progress, quiet
from .runner import Runner
from .stopped import Stopped

__all__ = ["Progress", "Runner", "Stopped", "quiet"]
