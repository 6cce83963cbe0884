"""Where a user's own toolset is kept, so that no output replaces it."""

from pathlib import Path

from .toolsets import BUILT_IN, load_toolset


def toolset_files(name: str | None) -> list[Path]:
    """The source files and the recipe of a toolset that is named by its path. Others have none.

    Its folder is not among them, since that is often the one in which the user works.
    """
    if not name or name in BUILT_IN:
        return []
    path = Path(name).expanduser()
    if not path.exists():
        return []
    folder = path if path.is_dir() else path.resolve().parent
    beside = [folder / file for file in (*load_toolset(name).sources, "recipe.toml")]
    return beside if path.is_dir() else [path, *beside]
