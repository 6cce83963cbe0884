"""Importing a toolset's file, by path or by entry point, and reading the source that a release ships of it."""

import sys
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache
from hashlib import sha256
from importlib.metadata import EntryPoint, entry_points
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING

from ...source.errors import InputError
from ...source.usercode import describe

if TYPE_CHECKING:
    from ...source.schema import Declaration

GROUP = "tooldefer.toolsets"
MAIN_FILE = "toolset.py"
MAX_SOURCE_BYTES = 20_000_000

_EXTENDED = EntryPoint("extended", f"{__package__}.extended:toolset", GROUP)


@dataclass(frozen=True, eq=False)
class Imported:
    declared: "Declaration"
    sources: dict[str, bytes]


def installed_names() -> list[str]:
    return sorted(entry_points(group=GROUP).names)


def import_installed(name: str) -> Imported:
    """Its source is its module or, in a package of another's, every module in or below that module's folder."""
    entry = _EXTENDED if name == _EXTENDED.name else entry_points(group=GROUP)[name]
    found = _guarded(f"toolset {name}", entry.load)
    module = sys.modules[entry.module]
    file = Path(module.__file__ or "")
    files = file.parent.rglob("*.py") if module.__package__ and entry is not _EXTENDED else [file]
    return _imported(getattr(found, "toolset", found), file, files)


def import_path(path: Path) -> Imported:
    """Its source is its file, and the modules that it imports from beside it, as in `from . import scenes`."""
    file = (path / MAIN_FILE if path.is_dir() else path).resolve()
    for folder in file.parents:
        if (folder / "manifest.json").is_file() and (
            folder / "source" / "deterministic_tools.py"
        ).is_file():
            raise InputError(
                f"{path}: is inside a release, whose files are never run. "
                "If you have read its source/toolset and trust it, copy that out and name the copy"
            )
    if file.suffix != ".py" or not file.is_file():
        raise InputError(
            f"{path}: a toolset is a Python file, or a folder with a {MAIN_FILE}; see `tooldefer init`"
        )
    return _import_file(file, _read(file))


@cache
def _import_file(file: Path, content: bytes) -> Imported:
    # The file runs as a package, so that it can import its neighbours without their folder being on sys.path.
    module = ModuleType(f"_toolset_{sha256(bytes(file) + content).hexdigest()[:16]}")
    module.__file__, module.__path__, module.__package__ = (
        str(file),
        [str(file.parent)],
        module.__name__,
    )
    sys.modules[module.__name__] = module
    _guarded(str(file), lambda: exec(compile(content, file, "exec"), vars(module)))
    inner = [
        other.__file__
        for name, other in list(sys.modules.items())
        if name.startswith(f"{module.__name__}.")
    ]
    return _imported(
        getattr(module, "toolset", None), file, [file, *(Path(name) for name in inner if name)]
    )


def _guarded(what: str, load: Callable[[], object]) -> object:
    try:
        return load()
    except InputError:
        raise
    except (Exception, SystemExit) as error:
        hint = "; a file beside it is imported as in `from . import scenes`" * isinstance(
            error, ModuleNotFoundError
        )
        raise InputError(f"{what} cannot be loaded: {describe(error)}{hint}") from None


def _imported(toolset: object, file: Path, modules: Iterable[Path]) -> Imported:
    from ..authoring import Toolset

    if not isinstance(toolset, Toolset):
        raise InputError(f'{file}: must define toolset = Toolset("name"); see `tooldefer init`')
    for name in (
        name for name in toolset._files if Path(name).is_absolute() or ".." in Path(name).parts
    ):
        raise InputError(
            f"{file}: files names {name}, which is not in or below the toolset's folder"
        )
    paths = sorted({*modules, *(file.parent / name for name in toolset._files)})
    return Imported(
        toolset._declared, {path.relative_to(file.parent).as_posix(): _read(path) for path in paths}
    )


def _read(path: Path) -> bytes:
    try:
        if path.stat().st_size > MAX_SOURCE_BYTES:
            raise InputError(f"{path}: a file of a toolset has at most {MAX_SOURCE_BYTES:,} bytes")
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
