"""The lines of a user's JSONL file, each with its place for error messages."""

import sys
from collections.abc import Iterator
from contextlib import nullcontext
from pathlib import Path

from .canonical import MAX_JSON_CHARACTERS
from .errors import InputError


def read_lines(path: str | Path) -> Iterator[tuple[str, str]]:
    """Yield ("FILE:LINE", text) for each line that is not blank. The path "-" is standard input."""
    piped = str(path) == "-"
    name = "<stdin>" if piped else str(path)
    try:
        with nullcontext(sys.stdin.buffer) if piped else open(path, "rb") as stream:
            for number, raw in enumerate(
                iter(lambda: stream.readline(MAX_JSON_CHARACTERS + 1), b""), 1
            ):
                if len(raw) > MAX_JSON_CHARACTERS:
                    raise InputError(
                        f"{name}:{number}: the line is longer than {MAX_JSON_CHARACTERS:,} bytes"
                    )
                try:
                    text = raw.decode("utf-8-sig").strip()
                except UnicodeDecodeError:
                    raise InputError(
                        f"{name}:{number}: not UTF-8 text; save the file as UTF-8"
                    ) from None
                if text:
                    yield f"{name}:{number}", text
    except OSError as error:
        raise InputError(f"{name}: {error.strerror}") from None
