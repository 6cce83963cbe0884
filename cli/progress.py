"""Progress on standard error: bars on a terminal, and a line for each stage elsewhere."""

import sys
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager

import click


def stages() -> AbstractContextManager[Callable[[str, int, int], None]]:
    """Yields a function of (stage, rows done, rows in all)."""
    return _bars() if sys.stderr.isatty() else _lines()


@contextmanager
def _lines() -> Iterator[Callable[[str, int, int], None]]:
    shown: tuple[str, int] | None = None

    def progress(stage: str, done: int, total: int) -> None:
        nonlocal shown
        if shown != (shown := (stage, 10 * done // (total or 1))):
            click.echo(f"{stage}: {100 * done // total}%" if total else stage, err=True)

    yield progress


@contextmanager
def _bars() -> Iterator[Callable[[str, int, int], None]]:
    from rich.console import Console
    from rich.progress import Progress, Task, TaskID

    tasks: dict[str, TaskID] = {}
    with Progress(console=Console(stderr=True), redirect_stdout=False) as bars:

        def progress(stage: str, done: int, total: int) -> None:
            if stage not in tasks:
                tasks[stage] = bars.add_task(stage, total=total or None)
            bars.update(tasks[stage], completed=done)
            # A counted stage ends by its count, and may go on after a wait.
            finish([task for task in bars.tasks if task.total is None and task.id != tasks[stage]])

        def finish(ended: list[Task]) -> None:
            for task in ended:
                bars.update(task.id, total=task.total or 1, completed=task.total or 1)

        yield progress
        finish(bars.tasks)
