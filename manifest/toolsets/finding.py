"""Finding a toolset by its name, its path, or its registry's hash."""

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path

from ...source.errors import InputError
from .assembling import assemble_declared, assemble_extended, assemble_v1
from .importing import import_installed, import_path, installed_names
from .loaded import LoadedToolset

#: The toolsets that come with tooldefer, by name.
BUILT_IN = {"v1": assemble_v1, "extended": assemble_extended}


def is_installed(name: str) -> bool:
    """Whether this names a built-in or installed toolset. Anything else is taken as a path."""
    return name in BUILT_IN or bool(re.fullmatch(r"[\w-]+", name) and name in installed_names())


def load_toolset(name: str = "v1") -> LoadedToolset:
    """A toolset by its name or path. A built-in or installed one comes before a folder so named."""
    if is_installed(name):
        return _named(name)
    path = Path(name).expanduser()
    if not name or not path.exists():
        known = ", ".join((*BUILT_IN, *installed_names()))
        raise InputError(
            f"no toolset is called {name!r}, and there is no such path; "
            f"give a path or one of: {known}"
        )
    toolset = assemble_declared(import_path(path))
    if toolset.contract.name in BUILT_IN:
        raise InputError(
            f"{name}: the name {toolset.contract.name} is taken, so give this toolset another"
        )
    return toolset


def toolset_for(registry_sha256: str, named: str | None = None) -> LoadedToolset:
    """The installed toolset whose registry has this hash, or the one that the user names."""
    candidates = [load_toolset(named)] if named else _installed()
    for toolset in candidates:
        if toolset.contract.registry_sha256 == registry_sha256:
            return toolset
    advice = "name its toolset"
    if named:
        advice = f"that of {named} differs, so name the toolset whose tools are unchanged"
    raise InputError(
        f"no installed registry has the hash {registry_sha256}; {advice} with --toolset"
    )


def _installed() -> Iterator[LoadedToolset]:
    yield from map(_named, BUILT_IN)
    for name in installed_names():
        # Another package's broken toolset must not hide this one.
        with suppress(InputError):
            yield _named(name)


@cache
def _named(name: str) -> LoadedToolset:
    if name in BUILT_IN:
        return BUILT_IN[name]()
    toolset = assemble_declared(import_installed(name))
    if toolset.contract.name != name:
        raise InputError(
            f"the entry point {name} must have its toolset's name, which is {toolset.contract.name}"
        )
    return toolset
