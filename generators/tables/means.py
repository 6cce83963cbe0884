"""The means that a person takes of a table: of a whole list, a run of periods, or a few items."""

from ..chance import between, some
from ..families.aggregates import about_addends
from ..family import Draft, Draw, Unfit
from ..page import each_at, quote
from ..scenes.sheet import Addends, Change, Spot, Threshold
from .rounding import state_mean
from .sheets import Listing, TableSheet
from .subsets import about_list

#: Nobody averages two rows that happen to be in one table.
FEWEST_AVERAGED = 3
_MOST_NAMED = 4
_WHOLE_LIST_SHARE = 0.7


def mean_beside_addends(addends: Addends, draw: Draw) -> Draft:
    """The mean of the same periods or, of items, of these and more."""
    sheet, spots = addends.scene, addends.spots
    assert isinstance(sheet, TableSheet)
    if addends.over != "items":
        return _mean_of(addends, draw)
    if len(spots) >= FEWEST_AVERAGED:
        return _mean_of(addends, draw)
    if len(sheet.periods) > 1:
        return _over_a_run(sheet, spots[0], draw)
    return _over_items(sheet, spots, draw)


def mean_beside_change(change: Change, draw: Draw) -> Draft:
    """The mean of an item over periods that follow each other."""
    assert isinstance(change.scene, TableSheet)
    return _over_a_run(change.scene, change.new, draw)


def mean_beside_count(threshold: Threshold, draw: Draw) -> Draft:
    """The mean of some or all of the figures that were counted."""
    sheet = threshold.scene
    assert isinstance(sheet, TableSheet)
    spots = some(draw.rng, threshold.spots, 1)
    if threshold.over == "periods":
        return _over_a_run(sheet, spots[0], draw)
    return _over_items(sheet, spots, draw)


def _over_a_run(sheet: TableSheet, spot: Spot, draw: Draw) -> Draft:
    """Of neighbouring periods around a spot. Only a run without gaps is named by its ends."""
    count = len(sheet.periods)
    size = between(draw.rng, min(FEWEST_AVERAGED, count), count)
    first = between(draw.rng, max(spot.period - size + 1, 0), min(spot.period, count - size))
    periods = range(first, first + size)
    ticks = [sheet.ticks[period] for period in periods] if sheet.ticks else []
    is_span = size > 2 and bool(ticks) and ticks[-1] - ticks[0] == size - 1
    if not is_span:
        periods = periods[:_MOST_NAMED]
    spots = [sheet.moved(spot, period) for period in periods]
    return _mean_of(Addends(sheet, spots, "span" if is_span else "periods"), draw)


def _over_items(sheet: TableSheet, spots: list[Spot], draw: Draw) -> Draft:
    rng, first = draw.rng, spots[0]
    named = [spot.line for spot in spots]
    others = [
        line
        for line in sheet.of_kind("item")
        if line not in named and line.within == first.line.within
    ]
    wanted = FEWEST_AVERAGED - len(spots)
    if sheet.listing and (len(others) < wanted or rng.random() < _WHOLE_LIST_SHARE):
        return _mean_of_list(sheet, sheet.listing, draw)
    if len(others) < wanted:
        raise Unfit
    more = [sheet.spot(rng, line, first.period, part=0) for line in some(rng, others, wanted)]
    in_order = sorted([*spots, *more], key=lambda spot: spot.fact.start)
    return _mean_of(Addends(sheet, in_order, "items"), draw)


def _mean_of_list(sheet: TableSheet, listing: Listing, draw: Draw) -> Draft:
    facts = [line.cells[0][0] for line in sheet.lines]
    claim = about_list(sheet, listing, f"the {quote(listing.nouns[1])} listed", draw, "average")
    state_mean(claim, [fact.units for fact in facts], sheet.unit)
    return claim.defer("mean", each_at("values", facts))


def _mean_of(addends: Addends, draw: Draw) -> Draft:
    claim = about_addends(addends, draw, "average")
    state_mean(claim, [fact.units for fact in addends.facts], addends.scene.unit)
    return claim.defer("mean", each_at("values", addends.facts))
