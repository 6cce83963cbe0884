"""All that a toolset's file needs. docs/toolsets.md is its manual."""

from pathlib import Path

from ...generators.declared.values import Claim, Fact, Mask
from ...generators.family import Unfit
from ...source.arguments import Argument
from ...source.unfinished import TODO
from .toolset import Toolset

__all__ = ["TODO", "Argument", "Claim", "Fact", "Mask", "Toolset", "Unfit", "check_toolset"]


def check_toolset(toolset: str | Path, *, rows: int = 1024, seed: int = 0) -> None:
    """The conformance test, for pytest. Its CheckError shows a row of each family at fault."""
    # Every toolset's file imports this package, and few need the whole-set checks' libraries.
    from .conformance import check_conformance

    check_conformance(str(toolset), rows, seed)
