"""The files that decide a release's rows. It ships them under source/, pinned by one digest."""

from collections.abc import Iterable, Mapping
from functools import cache
from hashlib import sha256
from importlib.metadata import distributions, version
from pathlib import Path

from ..source.errors import CheckError
from .record import FileRecord, SourceRecord
from .toolsets import LoadedToolset

REGISTRY = "source/deterministic_tools.py"
#: The files of tooldefer's own licence.
LEGAL = ("LICENSE", "NOTICE")

_ROOT = Path(__file__).parent.parent
_DECIDING = ("source", "prompt", "generators", "validators")
_SUFFIXES = (".py", ".toml", ".json", ".jsonl", ".txt", ".csv")


def record_of(content: bytes) -> FileRecord:
    """The pin of a file with this content."""
    return FileRecord(sha256(content).hexdigest(), len(content))


def source_files(toolset: LoadedToolset) -> dict[str, bytes]:
    """The registry, tooldefer's deciding files and the toolset's, by their paths in a release."""
    files = {REGISTRY: toolset.contract.registry}
    files |= {f"source/tooldefer/{name}": legal_text(name) for name in LEGAL}
    for name in _DECIDING:
        files |= {f"source/tooldefer/{path}": content for path, content in _package(name).items()}
    return files | {f"source/toolset/{path}": content for path, content in toolset.sources.items()}


def source_digest(files: Mapping[str, FileRecord]) -> str:
    """The SHA-256 of what `sha256sum` prints for the files under source/, in path order."""
    paths = sorted(path for path in files if path.startswith("source/"))
    listing = "".join(f"{files[path].sha256}  {path}\n" for path in paths)
    return sha256(listing.encode()).hexdigest()


def tables_digest(files: Iterable[FileRecord]) -> str:
    """The pin of some table files, whatever their names."""
    return hashes_digest(record.sha256 for record in files)


def hashes_digest(hashes: Iterable[str]) -> str:
    """The SHA-256 of these hashes, sorted and one a line, or "" for none."""
    listing = "".join(sorted(f"{digest}\n" for digest in hashes))
    return sha256(listing.encode()).hexdigest() if listing else ""


def installed_source(toolset: LoadedToolset) -> SourceRecord:
    """What a release built here and now would record of its source."""
    files = {path: record_of(content) for path, content in source_files(toolset).items()}
    return SourceRecord(version("tooldefer"), source_digest(files))


def fingerprint(toolset: LoadedToolset) -> str:
    """Equal wherever a shard's files come out the same: by source, storing code and packages."""
    modules = [content for path, content in _package("manifest").items() if path.endswith(".py")]
    storing = sha256(b"".join(modules)).hexdigest()[:12]
    source = installed_source(toolset).digest
    packages = {"pyarrow": version("pyarrow"), **toolset.packages}
    versions = ", ".join(f"{name} {number}" for name, number in packages.items())
    return f"source digest {source}, build {storing}, {versions}"


def legal_text(name: str) -> bytes:
    """LICENSE or NOTICE: from the top of a checkout, or from the installed wheel's metadata."""
    if (_ROOT / "pyproject.toml").is_file():
        return (_ROOT / name).read_bytes()
    for distribution in distributions(name="tooldefer"):
        if text := distribution.read_text(f"licenses/{name}"):
            return text.encode()
    raise CheckError(f"this installation of tooldefer has lost its {name}; install it again")


# Read once, so that a long-lived worker answers for the code that it loaded, not for later edits.
@cache
def _package(name: str) -> dict[str, bytes]:
    files = {
        path.relative_to(_ROOT).as_posix(): path.read_bytes()
        for path in (_ROOT / name).rglob("[!.]*")
        if path.suffix in _SUFFIXES and path.is_file()
    }
    return dict(sorted(files.items()))
