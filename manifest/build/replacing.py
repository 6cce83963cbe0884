"""Whether a build may replace what stands at its output's place."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from ...source.errors import CheckError, InputError
from ..record import MANIFEST, Manifest, read_manifest
from ..stored import list_files, pinned_bytes

_MOST_NAMED = 10
_COMPILED = re.compile(r"(?P<folder>.*/)__pycache__/(?P<module>\w+)\.[\w.-]+\.pyc")


def check_replaceable(out: Path) -> None:
    """Raises InputError unless `out` is absent, empty, or a release just as it was built."""
    if Path.cwd().is_relative_to(out):
        raise InputError(
            f"{out}: the output is replaced whole, so it cannot be or hold the current folder"
        )
    holders = [folder for folder in out.parents if _manifest_in(folder)]
    if holders:
        raise InputError(f"{out}: is inside the release {holders[0]}; choose another --out")
    try:
        if not out.exists() or (out.is_dir() and not any(out.iterdir())):
            return
        manifest = _manifest_in(out)
        if not manifest:
            raise InputError(
                f"{out}: exists and is not a release, so it is left alone; choose another --out"
            )
        losses = list(_find_losses(out, manifest))
    except OSError as error:
        raise InputError(f"{out}: {error.strerror}") from None
    if losses:
        lines = [f"{out}: replacing it would lose these files. Move them, or choose another --out"]
        lines += [f"  {loss}" for loss in losses[:_MOST_NAMED]]
        if len(losses) > _MOST_NAMED:
            lines.append(f"  and {len(losses) - _MOST_NAMED:,} more")
        raise InputError("\n".join(lines))


def check_keeps_cases(out: Path, avoid: Iterable[str]) -> None:
    """Raises InputError if the build would replace cases that it pins and does not ship."""
    inside = [path for path in avoid if Path(path).resolve().is_relative_to(out)]
    if inside:
        raise InputError(f"{out}: replacing it would lose {inside[0]}; choose another --out")


def _manifest_in(folder: Path) -> Manifest | None:
    try:
        return read_manifest(folder)
    except (InputError, CheckError):
        return None


def _find_losses(out: Path, manifest: Manifest) -> Iterator[str]:
    repositories: set[str] = set()
    for path in list_files(out):
        if path in manifest.files:
            try:
                pinned_bytes(out, path, manifest.files[path])
            except CheckError:
                yield f"{path}: changed since that release was built"
        elif path != MANIFEST and not _is_compiled_from(manifest, path):
            # A repository's many files would crowd out every other name.
            name = re.sub(r"(?<![^/])\.git/.*", ".git/", path)
            if name not in repositories:
                repositories.add(name)
                yield f"{name}: no part of that release"


def _is_compiled_from(manifest: Manifest, path: str) -> bool:
    """Whether Python left this file when someone imported the release's registry."""
    match = _COMPILED.fullmatch(path)
    return bool(match and f"{match['folder']}{match['module']}.py" in manifest.files)
