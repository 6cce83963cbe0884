"""The row checks, run over a user's JSONL files."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ..source.canonical import decode_row, strict_json
from ..source.errors import InputError
from ..source.lines import read_lines
from .contract import Contract
from .rows import prove_row


class CheckedLine(NamedTuple):
    """One line of a file of trajectories."""

    place: str
    id: str | None
    #: None where the row passes.
    fault: str | None
    #: A row that passes is confirmed, or else unread.
    confirmed: bool = False


def check_row_files(paths: Iterable[str], contract: Contract) -> Iterator[CheckedLine]:
    """Run the row checks on each line. A line that is no row fails; no lines at all raise."""
    paths = list(paths)
    is_empty = True
    for path in paths:
        for place, line in read_lines(path):
            is_empty = False
            yield _check_line(place, line, contract)
    if is_empty:
        raise InputError(f"{', '.join(paths)}: no rows to check")


def _check_line(place: str, line: str, contract: Contract) -> CheckedLine:
    value = None
    try:
        value = strict_json(line)
        row = decode_row(line)
    except ValueError as error:
        return CheckedLine(place, _id_in(value), str(error))
    proof = prove_row(row, contract)
    return CheckedLine(place, row.id, proof.fault, proof.confirmed)


def _id_in(value: object) -> str | None:
    found = value.get("id") if isinstance(value, dict) else None
    return found if isinstance(found, str) else None
