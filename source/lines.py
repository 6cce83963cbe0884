"""The lines of a user's JSONL file, each with its place for error messages."""

import sys
from collections.abc import Iterator
from contextlib import nullcontext
from functools import partial
from pathlib import Path

from .canonical import MAX_JSON_CHARACTERS
from .errors import InputError


def read_lines(path: str | Path) -> Iterator[tuple[str, str]]:
    """Yield ("FILE:LINE", text) for each line that is not blank. "-" is standard input."""
    piped = str(path) == "-"
    name = "<stdin>" if piped else str(path)
    try:
        with nullcontext(sys.stdin.buffer) if piped else open(path, "rb") as stream:
            read_line = partial(stream.readline, MAX_JSON_CHARACTERS + 1)
            for number, line in enumerate(iter(read_line, b""), 1):
                place = f"{name}:{number}"
                if text := _decode(place, line):
                    yield place, text
    except OSError as error:
        raise InputError(f"{name}: {error.strerror}") from None


def _decode(place: str, line: bytes) -> str:
    if len(line) > MAX_JSON_CHARACTERS:
        raise InputError(f"{place}: the line is longer than {MAX_JSON_CHARACTERS:,} bytes")
    try:
        return line.decode("utf-8-sig").strip()
    except UnicodeDecodeError:
        raise InputError(f"{place}: not UTF-8 text; save the file as UTF-8") from None
