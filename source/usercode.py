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
    """The file and line at which a function is defined."""
    undecorated = getattr(function, "__wrapped__", function)
    code = getattr(undecorated, "__code__", None)
    return f"{code.co_filename}:{code.co_firstlineno}" if code else repr(function)


def describe(error: BaseException) -> str:
    """The exception, at the last line of the author's code that it passed through."""
    if isinstance(error, SyntaxError) and error.filename and error.lineno:
        return f"{error.filename}:{error.lineno}: SyntaxError: {error.msg}"
    message = f"{type(error).__name__}: {error}"
    for frame in reversed(traceback.extract_tb(error.__traceback__)):
        if _is_authors(frame.filename):
            return f"{frame.filename}:{frame.lineno}: {message}"
    return message


def _is_authors(path: str) -> bool:
    is_standard = path.startswith(get_path("stdlib")) and "site-packages" not in path
    return not is_standard and not path.startswith((*_OURS, "<"))
