"""Loading a toolset: its contract, and the families that generate rows for it.

Nothing here imports a generator until rows are asked for, so verifying a v1 release needs none.
"""

from .finding import BUILT_IN, is_installed, load_toolset, toolset_for
from .loaded import LoadedToolset

__all__ = ["BUILT_IN", "LoadedToolset", "is_installed", "load_toolset", "toolset_for"]
