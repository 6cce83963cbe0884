"""`tooldefer validate`."""

import json
from typing import TYPE_CHECKING

import click

from ..source.errors import CheckError
from ..source.terminal import note
from .options import json_option, toolset_option
from .printing import say

if TYPE_CHECKING:
    from ..validators.files import CheckedLine


@click.command()
@click.argument("files", metavar="FILE...", nargs=-1, required=True)
@toolset_option("The toolset of the rows.", default="v1")
@json_option("Print {place, id, fault} for each failing row.")
def validate(files: tuple[str, ...], toolset: str, as_json: bool) -> None:
    """Run the row checks on trajectory files, and name each failure."""
    from ..manifest.toolsets import load_toolset
    from ..validators.files import check_row_files

    rows = failed = confirmed = 0
    for line in check_row_files(files, load_toolset(toolset).contract):
        rows += 1
        confirmed += line.confirmed
        if line.fault:
            failed += 1
            fields = {"place": line.place, "id": line.id, "fault": line.fault}
            say(json.dumps(fields) if as_json else _describe(line))
    passed = f"{confirmed:,} confirmed, {rows - failed - confirmed:,} unread"
    if failed:
        raise CheckError(f"{failed:,} of {rows:,} rows fail; of the others, {passed}")
    tell = note if as_json else say
    tell(f"all {rows:,} rows pass: {passed}")


def _describe(line: "CheckedLine") -> str:
    if line.id and line.id.isprintable():
        return f"{line.place} (row {line.id[:40]}): {line.fault}"
    return f"{line.place}: {line.fault}"
