"""The progress display, on standard error: bars on a terminal, and plain lines elsewhere."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

from ..source.progress import Progress
from ..source.terminal import escaped, note


@contextmanager
def show_progress() -> Iterator[Progress]:
    """A Progress that is drawn until the block ends. Print results after the block."""
    if not sys.stderr.isatty():
        yield _Lines().update
        return
    bars = _Bars()
    try:
        yield bars.update
        bars.finish()
    finally:
        bars.close()


class _Lines:
    """A line for each tenth of a stage."""

    def __init__(self) -> None:
        self._shown: tuple[str, int] | None = None

    def update(self, stage: str, done: int, total: int) -> None:
        tenth = 10 * done // total if total else 0
        if (stage, tenth) == self._shown:
            return
        self._shown = (stage, tenth)
        note(f"{stage}: {100 * done // total}%" if total else stage)


class _Bars:
    """A bar for each stage. Nothing is drawn before the first."""

    def __init__(self) -> None:
        from rich import progress
        from rich.console import Console

        self._display = progress.Progress(
            progress.TextColumn("{task.description}", markup=False),
            progress.BarColumn(),
            progress.TaskProgressColumn(),
            progress.TimeRemainingColumn(),
            console=Console(stderr=True),
            redirect_stdout=False,
        )
        self._tasks: dict[str, progress.TaskID] = {}

    def update(self, stage: str, done: int, total: int) -> None:
        if stage not in self._tasks:
            self._display.start()
            self._tasks[stage] = self._display.add_task(escaped(stage), total=total or None)
        self._display.update(self._tasks[stage], completed=done, total=total or None)
        # An uncounted stage ends when another speaks. A counted one may go on after a wait.
        for task in self._display.tasks:
            if task.total is None and task.id != self._tasks[stage]:
                self._display.update(task.id, total=1, completed=1)

    def finish(self) -> None:
        for task in self._display.tasks:
            total = task.total or 1
            self._display.update(task.id, total=total, completed=total)

    def close(self) -> None:
        if self._tasks:
            self._display.stop()
