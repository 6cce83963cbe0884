"""The files that decide a release's rows, which it ships under source/ and pins with one digest."""

from collections.abc import Iterable, Mapping
from functools import cache
from hashlib import sha256
from importlib.metadata import distributions, version
from pathlib import Path

from ..source.errors import CheckError
from .record import FileRecord, SourceRecord
from .toolsets import LoadedToolset

REGISTRY = "source/deterministic_tools.py"

_ROOT = Path(__file__).parent.parent
_DECIDING = ("source", "prompt", "generators", "validators")
_SUFFIXES = (".py", ".toml", ".json", ".jsonl", ".txt", ".csv")


def record_of(content: bytes) -> FileRecord:
    return FileRecord(sha256(content).hexdigest(), len(content))


def source_files(toolset: LoadedToolset) -> dict[str, bytes]:
    """By their paths in a release."""
    ours = {
        f"source/tooldefer/{path}": content
        for name in _DECIDING
        for path, content in _package(name).items()
    }
    theirs = {f"source/toolset/{path}": content for path, content in toolset.sources.items()}
    return {REGISTRY: toolset.contract.registry, **ours, **theirs}


def source_digest(files: Mapping[str, FileRecord]) -> str:
    """The SHA-256 of what `sha256sum` prints for the files under source/, in path order."""
    listing = "".join(
        f"{files[path].sha256}  {path}\n" for path in sorted(files) if path.startswith("source/")
    )
    return sha256(listing.encode()).hexdigest()


def tables_digest(files: Iterable[FileRecord]) -> str:
    """The SHA-256 of the files' hashes, sorted and one a line, so that their names do not matter. "" for no files."""
    listing = "".join(sorted(f"{record.sha256}\n" for record in files))
    return sha256(listing.encode()).hexdigest() if listing else ""


def installed_source(toolset: LoadedToolset) -> SourceRecord:
    files = {path: record_of(content) for path, content in source_files(toolset).items()}
    return SourceRecord(version("tooldefer"), source_digest(files))


def fingerprint(toolset: LoadedToolset) -> str:
    """Equal wherever a shard's files come out the same: the source digest, the code that stores rows, and pyarrow."""
    storing = sha256(
        b"".join(content for path, content in _package("manifest").items() if path.endswith(".py"))
    )
    source = installed_source(toolset).digest
    return f"source digest {source}, build {storing.hexdigest()[:12]}, pyarrow {version('pyarrow')}"


def legal_text(name: str) -> bytes:
    """LICENSE or NOTICE: at the top of a checkout, and otherwise in the installed wheel's metadata."""
    if (_ROOT / "pyproject.toml").is_file():
        return (_ROOT / name).read_bytes()
    for distribution in distributions(name="tooldefer"):
        if text := distribution.read_text(f"licenses/{name}"):
            return text.encode()
    raise CheckError(f"this installation of tooldefer has lost its {name}; install it again")


# Read once, so that a long-lived worker answers for the code that it loaded and not for later edits.
@cache
def _package(name: str) -> dict[str, bytes]:
    paths = (
        path
        for path in (_ROOT / name).rglob("[!.]*")
        if path.suffix in _SUFFIXES and path.is_file()
    )
    return dict(sorted((path.relative_to(_ROOT).as_posix(), path.read_bytes()) for path in paths))
