"""Importing a toolset's file, by path or by entry point, and reading the source to ship."""

import sys
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache
from hashlib import sha256
from importlib.metadata import EntryPoint, entry_points
from pathlib import Path
from types import ModuleType

from ...source.errors import InputError
from ...source.schema import Declaration
from ...source.usercode import describe

GROUP = "tooldefer.toolsets"
MAIN_FILE = "toolset.py"
MAX_SOURCE_BYTES = 20_000_000

_EXTENDED = EntryPoint("extended", "tooldefer.manifest.authoring.extended:toolset", GROUP)


@dataclass(frozen=True, eq=False)
class Imported:
    """What a toolset's file declared, and its source files by name."""

    declaration: Declaration
    sources: dict[str, bytes]


def installed_names() -> list[str]:
    """The names of the toolsets that other packages have installed."""
    return sorted(entry_points(group=GROUP).names)


def import_installed(name: str) -> Imported:
    """Import a toolset by its entry point.

    Its source is its module or, in a package, every module in or below that module's folder.
    """
    entry = _EXTENDED if name == _EXTENDED.name else entry_points(group=GROUP)[name]
    found = _guarded(f"toolset {name}", entry.load)
    module = sys.modules[entry.module]
    file = Path(module.__file__ or "")
    in_own_package = module.__package__ and entry is not _EXTENDED
    files = file.parent.rglob("*.py") if in_own_package else [file]
    return _imported(getattr(found, "toolset", found), file, files)


def import_path(path: Path) -> Imported:
    """Import a toolset from its file or folder.

    Its source is that file, and the modules that it imports from beside it, as in `from . import
    scenes`.
    """
    file = (path / MAIN_FILE if path.is_dir() else path).resolve()
    if any(_is_release(folder) for folder in file.parents):
        raise InputError(
            f"{path}: is inside a release, whose files are never run. "
            "If you have read its source/toolset and trust it, copy that out and name the copy"
        )
    if file.suffix != ".py" or not file.is_file():
        raise InputError(
            f"{path}: a toolset is a Python file, or a folder with a {MAIN_FILE}; "
            "see `tooldefer init`"
        )
    return _import_file(file, _read(file))


def _is_release(folder: Path) -> bool:
    registry = folder / "source" / "deterministic_tools.py"
    return (folder / "manifest.json").is_file() and registry.is_file()


@cache
def _import_file(file: Path, content: bytes) -> Imported:
    # It runs as a package, so that it can import its neighbours with their folder off sys.path.
    package = f"_toolset_{sha256(bytes(file) + content).hexdigest()[:16]}"
    module = ModuleType(package)
    module.__file__ = str(file)
    module.__path__ = [str(file.parent)]
    module.__package__ = package
    sys.modules[package] = module
    _guarded(str(file), lambda: exec(compile(content, file, "exec"), vars(module)))

    files = [file]
    for name, neighbour in list(sys.modules.items()):
        if name.startswith(f"{package}.") and neighbour.__file__:
            files.append(Path(neighbour.__file__))
    return _imported(getattr(module, "toolset", None), file, files)


def _guarded(what: str, load: Callable[[], object]) -> object:
    """Run an author's code. Its failure becomes an InputError at the author's own line."""
    try:
        return load()
    except InputError:
        raise
    except (Exception, SystemExit) as error:
        message = f"{what} cannot be loaded: {describe(error)}"
        if isinstance(error, ModuleNotFoundError):
            message += "; a file beside it is imported as in `from . import scenes`"
        raise InputError(message) from None


def _imported(toolset: object, file: Path, modules: Iterable[Path]) -> Imported:
    declaration = getattr(toolset, "declaration", None)
    if not isinstance(declaration, Declaration):
        raise InputError(f'{file}: must define toolset = Toolset("name"); see `tooldefer init`')
    paths = set(modules)
    for name in declaration.files:
        if Path(name).is_absolute() or ".." in Path(name).parts:
            raise InputError(
                f"{file}: files names {name}, which is not in or below the toolset's folder"
            )
        paths.add(file.parent / name)
    sources = {path.relative_to(file.parent).as_posix(): _read(path) for path in sorted(paths)}
    return Imported(declaration, sources)


def _read(path: Path) -> bytes:
    try:
        if path.stat().st_size > MAX_SOURCE_BYTES:
            raise InputError(f"{path}: a file of a toolset has at most {MAX_SOURCE_BYTES:,} bytes")
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
