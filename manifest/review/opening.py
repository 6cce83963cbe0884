"""Starting a review: from a release and a file's name to a session."""

from collections.abc import Collection
from pathlib import Path

from ...source.errors import InputError
from ...source.outputs import check_outputs, is_stream
from ...source.progress import Progress, quiet
from ...source.trajectory import Split
from .file import ReviewFile
from .index import RowIndex
from .session import Session
from .standing import SAMPLED


def open_review_file(out: Path, release: str) -> ReviewFile:
    """The file to resume or to begin. Raises InputError if it cannot be used, or has a bad line."""
    if str(out) == "-" or is_stream(out):
        raise InputError(f"{out}: a review is kept in a file, which is read again to resume it")
    check_outputs([out], inputs=[release])
    file = ReviewFile(out)
    file.decisions()
    return file


def open_session(
    folder: Path,
    file: ReviewFile,
    *,
    splits: Collection[Split],
    sample: int | None,
    seed: int,
    progress: Progress = quiet,
) -> Session:
    """A session on these splits of a release, or with none named on train and validation."""
    index = RowIndex(folder, splits or SAMPLED, progress)
    if not len(index):
        raise InputError(f"the release has no rows in {' or '.join(index.splits)}")
    return Session(index, file, sample=sample, seed=seed)
