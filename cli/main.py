"""The `tooldefer` command. A command's module is light, and imports its work only when it runs."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib import import_module
from typing import Any, NoReturn

import click

from ..source.errors import CheckError, InputError
from ..source.terminal import escaped, note

#: The commands by task, as `--help` lists them. To add one, name it here: `cli/NAME.py` holds a
#: click command called NAME, and the first paragraph of its docstring is its summary.
COMMANDS = {
    "Build a release": ["preview", "release", "init", "label"],
    "Inspect a release": ["verify", "validate", "diff", "review", "overlap"],
    "Share a release": ["push", "export"],
    "Train and score a selector": ["train", "eval"],
    "Check claims and replies": ["check", "call", "contract"],
}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return [name for names in COMMANDS.values() for name in names]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return _load(cmd_name) if cmd_name in self.list_commands(ctx) else None

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(len(name) for name in self.list_commands(ctx))
        for task, names in COMMANDS.items():
            with formatter.section(task):
                formatter.write_dl([(name.ljust(width), _summary(name)) for name in names])

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        with _stopping_cleanly(ctx):
            return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        with _stopping_cleanly(ctx):
            return super().invoke(ctx)


def _load(name: str) -> click.Command:
    return getattr(import_module(f".{name}", __package__), name)


def _summary(name: str) -> str:
    return _load(name).get_short_help_str(limit=sys.maxsize)


@contextmanager
def _stopping_cleanly(ctx: click.Context) -> Iterator[None]:
    """Turn each expected failure into a message and an exit status."""
    try:
        yield
    except click.UsageError as error:
        message = error.format_message()
        if escaped(message) == message:
            raise
        raise click.UsageError(escaped(message), error.ctx) from None
    except InputError as error:
        _stop(ctx, f"error: {error}", status=2)
    except CheckError as error:
        _stop(ctx, f"error: {error}", status=1)
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        _stop(ctx, f"error: {place}{error.strerror or error}", status=1)
    except KeyboardInterrupt as interrupt:
        _stop(ctx, f"interrupted. {interrupt}".strip(), status=130)


def _stop(ctx: click.Context, message: str, status: int) -> NoReturn:
    with suppress(OSError):
        note(message)
    for stream in filter(None, (sys.stdout, sys.stderr)):
        try:
            stream.flush()
        except OSError:
            # Python flushes once more on its way out, and would report the same failure again.
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
    ctx.exit(status)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="tooldefer")
def main() -> None:
    """Generate, prove and release training data for a tool selector."""
