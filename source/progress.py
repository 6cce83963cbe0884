"""How long work tells its caller how far it is. The command line draws it; a library is quiet."""

from collections.abc import Callable

#: Called with a stage's name, the units done and the units in all, which is 0 if none are counted.
Progress = Callable[[str, int, int], None]


def quiet(stage: str, done: int, total: int) -> None:
    """The Progress that shows nothing."""
