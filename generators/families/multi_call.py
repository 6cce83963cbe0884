"""`multi_call`: claims in a tool's own wordings that would take two calls or more."""

from msgspec.structs import replace

from ..chance import pick
from ..columns import column_last
from ..family import ClaimKind, Draft, Draw, Unfit
from ..page import Mention, each_at
from ..quantity import stated
from ..scenes.basket import Lot
from ..scenes.sheet import Addends, Change, Figure, Share, Sheet, Spot
from .aggregates import about_addends
from .currencies import about_lot, entries_evidence
from .percentages import about_change, about_share
from .scales import in_full, rescaled, scale_evidence

_TOGETHER = (
    ("{} and {} combined", "were"),
    ("{} and {} together", "were"),
    ("the sum of {} and {}", "was"),
)


def _joined(sheet: Sheet, draw: Draw, one: Spot, other: Spot, *, bare: bool = False) -> Spot:
    """Two items under one name, which if `bare` does not say that they are added."""
    pattern, was = ("{} and {}", "were") if bare else pick(draw.rng, _TOGETHER)
    return replace(one, name=pattern.format(*column_last(sheet, [one, other])), was=was)


def _unprinted_sum(sheet: Sheet, facts: list[Mention]) -> int:
    """A sum that takes a call of its own. If a total printed it, one call would check the claim."""
    units = sum([fact.units for fact in facts])
    if sheet.prints(units):
        raise Unfit
    return units


def change_of_sum(change: Change, draw: Draw) -> Draft:
    """As in "Wages and rent combined rose 8% from 2018 to 2019"."""
    sheet = change.scene
    other = sheet.sibling(draw.rng, change.old)
    olds = [change.old.fact, other.fact]
    news = [change.new.fact, sheet.moved(other, change.new.period).fact]
    old = _unprinted_sum(sheet, olds)
    new = _unprinted_sum(sheet, news)
    if old <= 0:
        raise Unfit
    both = _joined(sheet, draw, change.old, other)
    first_alone = (news[0].units - olds[0].units, olds[0].units)
    claim = about_change(Change(sheet, both, change.new), draw)
    claim.percentage(new - old, old, first_alone)
    return claim.defer("change_of_sum", each_at("old", olds) + each_at("new", news))


def share_of_sum(share: Share, draw: Draw) -> Draft:
    """As in "Wages and rent were 70% of costs in 2019"."""
    sheet, whole = share.scene, share.whole
    other = sheet.sibling(draw.rng, share.part)
    parts = [share.part.fact, other.fact]
    units = _unprinted_sum(sheet, parts)
    if whole.line not in other.line.within or not 0 < units < whole.fact.units:
        raise Unfit
    # People seldom say that two parts of a share are added. A change of "A and B" could be each's.
    bare = draw.rng.random() < 0.6 and " and " not in share.part.text + other.text
    both = _joined(sheet, draw, share.part, other, bare=bare)
    first_alone = (parts[0].units, whole.fact.units)
    claim = about_share(Share(sheet, both, whole, nested=True), draw)
    claim.percentage(units, whole.fact.units, first_alone, capped=True)
    return claim.defer("share_of_sum", [*each_at("part", parts), whole.fact.at("whole")])


def sum_across_scales(addends: Addends, draw: Draw) -> Draft:
    """As in "Wages and rent came to $1.2 billion", of a table in millions."""
    sheet, facts = addends.scene, addends.facts
    full = in_full(_unprinted_sum(sheet, facts), sheet.unit)
    units, unit = rescaled(full, sheet.unit, draw)
    claim = about_addends(addends, draw)
    claim.state(stated(draw, units), unit)
    return claim.defer("rescaled_sum", each_at("values", facts) + scale_evidence(sheet))


def two_figures_rescaled(figure: Figure, draw: Draw) -> Draft:
    """The sum across scales of a figure and another of its column."""
    sheet = figure.scene
    spots = [figure.spot, sheet.sibling(draw.rng, figure.spot)]
    return sum_across_scales(Addends(sheet, spots, "items"), draw)


def share_of_lot(lot: Lot, draw: Draw) -> Draft:
    """As in "In euros, the Oslo invoice was 30% of the total"."""
    lot = lot.convertible()
    basket = lot.scene
    entry = pick(draw.rng, lot.entries)
    claim = about_lot(lot, draw, "converted_share")
    claim.slots["entry"] = basket.item(entry.named)
    claim.percentage(entry.worth, sum(lot.worths()), capped=True)
    others = [other for other in lot.entries if other is not entry]
    return claim.defer("converted_share", entries_evidence(basket, [entry, *others]))


KINDS = (
    ClaimKind("multi_call", Change, change_of_sum),
    ClaimKind("multi_call", Share, share_of_sum),
    ClaimKind("multi_call", Addends, sum_across_scales),
    ClaimKind("multi_call", Figure, two_figures_rescaled),
    ClaimKind("multi_call", Lot, share_of_lot),
)
