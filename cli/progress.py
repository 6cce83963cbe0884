"""Progress on standard error: bars on a terminal, and a line for each stage elsewhere."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import click


@contextmanager
def stages() -> Iterator[Callable[[str, int, int], None]]:
    """Yields a function of (stage, rows done, rows in all). Ctrl-C inside the block ends in one line and status 130."""
    try:
        with _bars() if sys.stderr.isatty() else _lines() as progress:
            yield progress
    except KeyboardInterrupt as interrupt:
        click.echo(f"interrupted. {interrupt}".strip(), err=True)
        raise click.exceptions.Exit(130) from None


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
    from rich.progress import Progress, TaskID

    tasks: dict[str, TaskID] = {}
    with Progress(console=Console(stderr=True), redirect_stdout=False) as bars:

        def progress(stage: str, done: int, total: int) -> None:
            if stage not in tasks:
                finish()
                tasks[stage] = bars.add_task(stage, total=total or None)
            bars.update(tasks[stage], completed=done)

        def finish() -> None:
            for task in bars.tasks:
                bars.update(task.id, total=task.total or 1, completed=task.total or 1)

        yield progress
        finish()
