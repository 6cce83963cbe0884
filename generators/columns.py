"""Naming several cells of a sheet without saying their column twice."""

from .scenes.sheet import Sheet, Spot


def without_column(sheet: Sheet, spot: Spot) -> str:
    """A cell's marked name, where another name of the claim says its column."""
    words = sheet.parts[spot.part]
    if not words:
        return spot.name
    # The name of an item that the sheet lacks has its column's words in a mark of their own.
    name = spot.name.removesuffix(sheet.part_words(spot.part))
    return name.replace(words + "\0", "\0")


def names_in_a_list(sheet: Sheet, spots: list[Spot]) -> list[str]:
    """Names for a list such as "wages and rent in Europe"."""
    if any(spot.part != spots[0].part for spot in spots):
        return [spot.name for spot in spots]
    return [*(without_column(sheet, spot) for spot in spots[:-1]), spots[-1].name]
