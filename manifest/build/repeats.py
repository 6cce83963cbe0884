"""Naming the family behind rows that repeat, of which the whole-set checks know only the places."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path

from ...source.canonical import decode_row
from ...source.errors import CheckError

_REPEAT = re.compile(
    r"^(?P<path>trajectories/[\w-]+\.jsonl):(?P<line>[0-9]+) \(row [\w-]+\): repeats the grounding",
    re.MULTILINE,
)


@contextmanager
def showing_repeats(folder: Path) -> Iterator[None]:
    """If the block fails on a generated row that repeats, show that row and say what to do."""
    try:
        yield
    except CheckError as error:
        repeat = _REPEAT.search(str(error))
        if not repeat:
            raise
        with (folder / repeat["path"]).open("rb") as lines:
            row = decode_row(next(islice(lines, int(repeat["line"]) - 1, None)))
        if row.origin.is_labelled:
            raise
        raise CheckError(
            f"{error}\nfamily {row.family}, on {row.origin.generator} scenes, is too narrow to "
            "fill its quota without repeats. Widen its facts or wordings, or ask for fewer; an "
            "overlay may need another --seed"
            f"\n    grounding: {row.grounding[:600]!r}\n    claim: {row.claim[:300]!r}"
        ) from None
