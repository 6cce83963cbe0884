"""From a file of OpenAI function schemas or MCP tools to a toolset that its author finishes.

`listing.py` finds the tools in the file, `parameters.py` reads their JSON schemas, `stubs.py`
gives everything a Python name, and `writing.py` writes the source.
"""

from pathlib import Path
from typing import NamedTuple

from .listing import read_listing
from .stubs import stubs_of
from .writing import toolset_source


class Draft(NamedTuple):
    """An unfinished toolset."""

    source: str
    #: What was renamed, and what the schemas say that a toolset cannot.
    notes: list[str]


def draft_toolset(name: str, file: Path) -> Draft:
    """A toolset of this name with the file's tools. Raises InputError if it has none."""
    listing = read_listing(file)
    stubs = stubs_of(listing.tools)
    notes = list(listing.notes)
    for stub in stubs:
        notes += [f"{stub.name}: {note}" for note in stub.notes]
        for argument in stub.arguments:
            notes += [f"{stub.name}, {argument.name}: {note}" for note in argument.notes]
    return Draft(toolset_source(name, stubs), notes)
