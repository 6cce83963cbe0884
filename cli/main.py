"""The `tooldefer` command. Each command's module is light, and imports its work only when it runs."""

from importlib import import_module
from typing import Any

import click

from ..source.errors import CheckError, InputError

# Each is the name of a module in this package, and of the command in it.
COMMANDS = (
    *("release", "verify", "validate", "preview", "call", "push", "diff", "init"),
    *("check", "contract", "label", "train", "eval"),
)
# After Ctrl-C the other commands end with click's status 1, which scripts may rely on.
_EXIT_130 = ("release", "verify", "validate", "preview")


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return (
            getattr(import_module(f".{cmd_name}", __package__), cmd_name)
            if cmd_name in COMMANDS
            else None
        )

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except (InputError, CheckError) as error:
            click.echo(f"error: {error}", err=True)
            ctx.exit(2 if isinstance(error, InputError) else 1)
        except KeyboardInterrupt as interrupt:
            if ctx.invoked_subcommand not in _EXIT_130:
                raise
            click.echo(f"interrupted. {interrupt}".strip(), err=True)
            ctx.exit(130)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="tooldefer")
def main() -> None:
    """Generate, prove and release training data for a tool selector."""
