"""How running work tells its caller how far it is, or that it was cut short."""

from collections.abc import Callable

from ...source.errors import CheckError

#: Told the stage's name, how many rows of it are done, and how many there are.
Progress = Callable[[str, int, int], None]


class Stopped(CheckError):
    """The work was cut short, through no fault of the rows."""


def quiet(stage: str, done: int, total: int) -> None:
    """The Progress that shows nothing."""
