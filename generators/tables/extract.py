"""What is taken from a user's file for one table. It is all that a release holds of the file."""

from typing import Literal

from msgspec import Struct

#: What a column is. An amount adds up and a level does not; the others get no claims.
Kind = Literal["amount", "level", "id", "period", "category"]


class Correction(Struct, frozen=True, omit_defaults=True):
    """What a recipe says of the column with this heading. What it leaves out stays as read."""

    heading: str
    kind: Kind | None = None
    name: str = ""
    unit: str = ""


class Extract(Struct, frozen=True, omit_defaults=True):
    """A table's visible cells, and whatever else is needed to read it again without its file."""

    cells: list[list[str]]
    #: The paragraphs that stand before and after it in a document.
    before: tuple[str, ...] = ()
    after: tuple[str, ...] = ()
    #: The decimal mark of a figure such as 1.204 or 1,204, where the kind of file settles it.
    decimal_mark: Literal["", "."] = ""
    #: Spreadsheets separate with semicolons where the comma is the decimal mark.
    semicolons: bool = False
    corrections: tuple[Correction, ...] = ()
