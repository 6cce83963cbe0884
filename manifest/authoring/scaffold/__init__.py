"""The toolset and recipe that `tooldefer init` writes."""

import re
from importlib.resources import files
from pathlib import Path
from typing import NamedTuple

from ....source.errors import CheckError, InputError
from ....source.outputs import write_whole
from ...toolsets import BUILT_IN
from ..schemas import Draft, draft_toolset

_LONGEST_NAME = 58


class Scaffold(NamedTuple):
    """The files that were written, and what their author should know of them."""

    toolset: Path
    recipe: Path
    notes: list[str]


def write_scaffold(folder: Path, schemas: Path | None = None) -> Scaffold:
    """Write a toolset that is named after the folder, and its recipe. Nothing is overwritten.

    The toolset is a working example or, from a file of `schemas`, one for its author to finish.
    """
    toolset, recipe = folder / "toolset.py", folder / "recipe.toml"
    for path in (toolset, recipe):
        if path.exists() or path.is_symlink():
            raise InputError(f"{path}: exists already; name another folder")
    name = _name_of(folder)
    draft = draft_toolset(name, schemas) if schemas else _example(name)

    write_whole(recipe, files(__name__).joinpath(recipe.name).read_bytes())
    try:
        write_whole(toolset, draft.source.encode())
    except CheckError:
        # A recipe alone would make the next attempt fail too.
        recipe.unlink()
        raise
    return Scaffold(toolset, recipe, draft.notes)


def _example(name: str) -> Draft:
    source = files(__name__).joinpath("toolset.py").read_text("utf-8")
    return Draft(source.replace('Toolset("deadlines")', f'Toolset("{name}")'), notes=[])


def _name_of(folder: Path) -> str:
    words = re.findall(r"[a-z0-9_]+", folder.resolve().name.lower())
    name = "-".join(words)[:_LONGEST_NAME]
    if name[:1].isalpha() and name not in BUILT_IN:
        return name
    return f"tools-{name}".rstrip("-")
