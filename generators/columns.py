"""Naming several cells of a sheet without saying their column, or their item, twice.

A column that is said once is marked as the claim's *scope*, which holds for each of its names.
"""

from .page import listed, mark, phrase_for
from .scenes.sheet import Sheet, Spot

# Words that say where can stand beside the period. "Handled by telephone" needs its noun.
_PLACES = (" in the ", " at the ", " on the ")


def _scope(sheet: Sheet, part: int) -> str:
    return mark("scope", sheet.parts[part].strip())


def _bare_names(sheet: Sheet, spots: list[Spot]) -> list[str]:
    """The names without their column's words, if all have the same; or else none."""
    part = spots[0].part
    words = sheet.parts[part]
    if not words or any(spot.part != part for spot in spots):
        return []
    names: list[str] = []
    for spot in spots:
        # An item that the sheet lacks, or a sum of two, has these words in a mark of their own.
        name = spot.name.removesuffix(sheet.part_words(part))
        name = name.replace(" " + _scope(sheet, part), "").replace(words + "\0", "\0")
        if name == spot.name:
            return []
        names.append(name)
    return names


def column_last(sheet: Sheet, spots: list[Spot]) -> list[str]:
    """Names for "wages and rent in Europe", or for a part of "total costs in Europe"."""
    names = _bare_names(sheet, spots)
    if not names:
        return [spot.name for spot in spots]
    return [*names[:-1], f"{names[-1]} {_scope(sheet, spots[0].part)}"]


def column_apart(sheet: Sheet, spots: list[Spot], when: str) -> list[str]:
    """The names and then `when`, as in "wages exceeded rent in the north in 2019"."""
    part = spots[0].part
    names = _bare_names(sheet, spots)
    if not names or not sheet.parts[part].startswith(_PLACES):
        return [*(spot.name for spot in spots), when]
    return [*names, f"{_scope(sheet, part)} {when}"]


def listed_names(sheet: Sheet, spots: list[Spot]) -> str:
    """As in "wages and rent in Europe", or "wages in Europe and in Asia"."""
    first = spots[0]
    columns = [sheet.parts[spot.part] for spot in spots]
    is_one_item = all(
        spot.line is first.line and words and spot.text.endswith(words)
        for spot, words in zip(spots, columns, strict=True)
    )
    if not is_one_item:
        return listed(column_last(sheet, spots))
    item = phrase_for(first.text.removesuffix(columns[0]), first.line.printed)
    return f"{item} {listed([sheet.part_words(spot.part).strip() for spot in spots])}"
