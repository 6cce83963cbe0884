"""The toolset and recipe that `tooldefer init` writes."""

from importlib.resources import files
from pathlib import Path

from ....source.errors import InputError


def write_scaffold(folder: Path) -> list[Path]:
    """Write both files into a folder, and return their paths. Nothing is overwritten."""
    paths = [folder / "toolset.py", folder / "recipe.toml"]
    try:
        existing = [path for path in paths if path.exists() or path.is_symlink()]
        if existing:
            raise InputError(f"{existing[0]}: exists already; name another folder")
        folder.mkdir(parents=True, exist_ok=True)
        for path in paths:
            path.write_bytes(files(__name__).joinpath(path.name).read_bytes())
    except OSError as error:
        raise InputError(f"{error.filename}: {error.strerror}") from None
    return paths
