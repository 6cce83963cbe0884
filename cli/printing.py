"""Standard output. All that a command prints goes through here, so users' text is escaped."""

import sys

import click

from ..source.canonical import canonical_json
from ..source.errors import CheckError
from ..source.terminal import escaped


def say(text: str, *, bold: bool = False, colour: str | None = None) -> None:
    """Print `text` and a newline, in UTF-8 whatever the locale. Raises CheckError if that fails."""
    if sys.stdout is None:
        raise CheckError("standard output is closed")
    shown = escaped(text)
    if (bold or colour) and sys.stdout.isatty():
        line = click.style(shown, bold=bold, fg=colour)
    else:
        line = shown.encode()
    try:
        click.echo(line)
    except OSError as error:
        raise CheckError(f"standard output could not be written: {error.strerror}") from None


def say_json(value: object) -> None:
    """Print `value` as one line of JSON."""
    say(canonical_json(value))
