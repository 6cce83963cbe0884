"""`tooldefer review`: a page on loopback for reading and judging rows."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from ..source.terminal import note
from .options import OUTPUT_FILE, POSITIVE
from .printing import say
from .progress import show_progress

if TYPE_CHECKING:
    from ..manifest.review.session import Session
    from ..source.trajectory import Split

#: With no rejection among this many random rows, the error rate is under 1%.
SAMPLE_ROWS = 300


@click.command()
@click.argument("release")
@click.option(
    "--out",
    type=OUTPUT_FILE,
    required=True,
    metavar="FILE",
    help="The decisions, as JSONL. A file that exists is resumed.",
)
@click.option(
    "--reviewer",
    metavar="NAME",
    help="Your name, as a release will ship it.  [default: the page asks]",
)
@click.option(
    "--sample",
    type=POSITIVE,
    metavar="N",
    help=f"How many rows to draw at random.  [default: {SAMPLE_ROWS}]",
)
@click.option("--all", "every_row", is_flag=True, help="Take every undecided row, in order.")
@click.option(
    "--seed",
    type=click.IntRange(0, 2**32 - 1),
    default=0,
    metavar="N",
    help="Of the draw. Give each reviewer another.  [default: 0]",
)
@click.option(
    "--split",
    "splits",
    type=click.Choice(["train", "validation", "audit"], case_sensitive=False),
    multiple=True,
    help="Show this split; repeat for more.  [default: train and validation]",
)
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    default=0,
    metavar="N",
    help="On 127.0.0.1.  [default: any that is free]",
)
@click.option("--no-open", is_flag=True, help="Print the page's address, and start no browser.")
def review(
    release: str,
    out: Path,
    reviewer: str | None,
    sample: int | None,
    every_row: bool,
    seed: int,
    splits: tuple["Split", ...],
    port: int,
    no_open: bool,
) -> None:
    """Read rows in a browser, and accept or reject each.

    RELEASE is a folder or hf://datasets/NS/NAME[@REV]. `release --review FILE` then leaves out
    what was rejected.
    """
    from ..manifest.hub.fetch import open_release
    from ..manifest.review.opening import open_review_file, open_session

    if every_row and sample:
        raise click.UsageError("--sample draws some rows and --all takes every one: give one")
    size = None if every_row else sample or SAMPLE_ROWS
    file = open_review_file(out, release)
    with open_release(release) as folder:
        with show_progress() as progress:
            session = open_session(
                folder, file, splits=splits, sample=size, seed=seed, progress=progress
            )
        if reviewer is not None:
            session.sign(reviewer)
        _serve(session, title=release, port=port, start_browser=not no_open)


def _serve(session: "Session", title: str, port: int, start_browser: bool) -> None:
    import webbrowser
    from threading import Thread

    from ..manifest.review.page import Page
    from ..manifest.review.server import PageServer

    with PageServer(Page(session, title), port) as server:
        note("The page is at this address, which is secret. End with its Finish button, or Ctrl-C.")
        say(server.address)
        if start_browser:
            # Some browsers return only when they are closed.
            Thread(target=webbrowser.open, args=[server.one_use_address], daemon=True).start()
        try:
            server.serve_forever()
        finally:
            with server.lock:
                _summarise(session)


def _summarise(session: "Session") -> None:
    from ..manifest.review.standing import describe_rate

    standing = session.standing()
    rejected = len(standing.rejected)
    accepted = len(standing.decided) - rejected
    say(
        f"{session.file.path}: {accepted:,} accepted and {rejected:,} rejected, "
        f"of {len(session.index):,} rows in {' and '.join(session.index.splits)}"
    )
    if rate := standing.rate():
        say(describe_rate(rate))
