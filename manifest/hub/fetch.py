"""A release by its location: a local folder, or one commit of a dataset on the Hub."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from ...source.errors import InputError

_ADDRESS = re.compile(r"hf://datasets/(?P<repo>[^/@]+/[^/@]+)(?:@(?P<revision>.+?))?/?")
_ADDRESS_FORM = "hf://datasets/NS/NAME[@REV]"


@contextmanager
def open_release(location: str) -> Iterator[Path]:
    """Give the folder at `location`, or a temporary copy of `hf://datasets/NS/NAME[@REV]`.

    Neither is verified here. A copy is deleted when the block ends.
    """
    if "://" not in location:
        if not Path(location).is_dir():
            raise InputError(
                f"{location}: no such folder; a release is a folder or {_ADDRESS_FORM}"
            )
        yield Path(location)
        return

    address = _ADDRESS.fullmatch(location)
    if not address:
        raise InputError(f"{location}: a release on the Hub is written {_ADDRESS_FORM}")
    # The Hub client is slow to import, and a local folder has no use for it.
    from .download import download_release

    with TemporaryDirectory(prefix="tooldefer-") as folder:
        download_release(address["repo"], address["revision"] or "main", Path(folder))
        yield Path(folder)
