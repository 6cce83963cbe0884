"""Where a toolset's own code is, and where it failed, for messages that show none of our frames."""

import traceback
from collections.abc import Callable
from pathlib import Path
from sysconfig import get_path
from typing import Any

_OURS = tuple(
    str(Path(__file__).parent.parent / layer)
    for layer in ("source", "generators", "validators", "manifest")
)


def place_of(function: Callable[..., Any]) -> str:
    code = getattr(getattr(function, "__wrapped__", function), "__code__", None)
    return f"{code.co_filename}:{code.co_firstlineno}" if code else repr(function)


def describe(error: BaseException) -> str:
    """The exception, at the last line of the author's code that it passed through."""
    if isinstance(error, SyntaxError) and error.filename and error.lineno:
        return f"{error.filename}:{error.lineno}: SyntaxError: {error.msg}"
    frames = traceback.extract_tb(error.__traceback__)
    theirs = [
        f
        for f in frames
        if not f.filename.startswith((*_OURS, "<")) and not _is_standard(f.filename)
    ]
    place = f"{theirs[-1].filename}:{theirs[-1].lineno}: " if theirs else ""
    return f"{place}{type(error).__name__}: {error}"


def _is_standard(path: str) -> bool:
    return path.startswith(get_path("stdlib")) and "site-packages" not in path
