"""Deferred because one call is not enough: `multi_call` and `partial_claim`. Both reuse the tools' own wordings."""

from collections.abc import Callable
from typing import Any

from ...source.trajectory import Evidence
from ..chance import pick, two
from ..claim import Claim, begin
from ..family import Draft, Draw, Unfit
from ..page import Mention, each_at
from ..quantity import stated
from ..scenes.basket import Lot
from ..scenes.roster import Rows
from ..scenes.sheet import Addends, Change, Figure, Share, Sheet, Spot
from .aggregates import about_addends, about_rows, included, rows_evidence, unit_of
from .currencies import about_lot, entries_evidence, item_name, state_worth
from .percentages import about_change, about_share
from .scales import about_figure, in_full, rescaled, scale_evidence

_TOGETHER = (
    ("{} and {} combined", "were"),
    ("{} and {} together", "were"),
    ("the sum of {} and {}", "was"),
)


def joined(draw: Draw, one: Spot, other: Spot, *, bare: bool = False) -> Spot:
    """Two items under one name, which if `bare` does not say that they are added."""
    pattern, was = ("{} and {}", "were") if bare else pick(draw.rng, _TOGETHER)
    return Spot(one.fact, pattern.format(one.name, other.name), was, one.line, one.period, one.part)


def _unprinted_sum(sheet: Sheet, facts: list[Mention]) -> int:
    """A sum that takes a call of its own. Where a total prints it, one call would check the whole claim."""
    units = sum([fact.units for fact in facts])
    if any(cell.units == units for line in sheet.lines for cells in line.cells for cell in cells):
        raise Unfit
    return units


def change_of_sum(change: Change, draw: Draw) -> Draft:
    sheet = change.scene
    other = sheet.sibling(draw.rng, change.old)
    olds, news = (
        [change.old.fact, other.fact],
        [change.new.fact, sheet.moved(other, change.new.period).fact],
    )
    old, new = _unprinted_sum(sheet, olds), _unprinted_sum(sheet, news)
    if old <= 0:
        raise Unfit
    claim = about_change(Change(sheet, joined(draw, change.old, other), change.new), draw)
    claim.percentage(new - old, old, (news[0].units - olds[0].units, olds[0].units))
    return claim.defer("change_of_sum", each_at("old", olds) + each_at("new", news))


def share_of_sum(share: Share, draw: Draw) -> Draft:
    sheet, whole = share.scene, share.whole
    other = sheet.sibling(draw.rng, share.part)
    parts = [share.part.fact, other.fact]
    units = _unprinted_sum(sheet, parts)
    if whole.line not in other.line.within or not 0 < units < whole.fact.units:
        raise Unfit
    # People seldom say that two parts of a share are added. A change of "A and B" could be that of each.
    bare = draw.rng.random() < 0.6 and " and " not in share.part.name + other.name
    claim = about_share(Share(sheet, joined(draw, share.part, other, bare=bare), whole, True), draw)
    claim.percentage(units, whole.fact.units, (parts[0].units, whole.fact.units), capped=True)
    return claim.defer("share_of_sum", [*each_at("part", parts), whole.fact.at("whole")])


def sum_across_scales(addends: Addends, draw: Draw) -> Draft:
    sheet, facts = addends.scene, [spot.fact for spot in addends.spots]
    units, unit = rescaled(in_full(_unprinted_sum(sheet, facts), sheet.unit), sheet.unit, draw)
    claim = about_addends(addends, draw)
    claim.state(stated(draw, units), unit)
    return claim.defer("rescaled_sum", each_at("values", facts) + scale_evidence(sheet))


def two_figures_rescaled(figure: Figure, draw: Draw) -> Draft:
    sheet = figure.scene
    return sum_across_scales(
        Addends(sheet, [figure.spot, sheet.sibling(draw.rng, figure.spot)], "items"), draw
    )


def share_of_lot(lot: Lot, draw: Draw) -> Draft:
    lot = lot.convertible()
    basket, entry = lot.scene, pick(draw.rng, lot.entries)
    slots = {"part": item_name(basket, entry), "was": "was", "whole": f"the total of {lot.phrase}"}
    claim = begin(
        draw, basket, "share_percent", slots | {"when": f"in {basket.currency_name(draw.rng)}"}
    )
    claim.percentage(entry.worth, sum([other.worth for other in lot.entries]), capped=True)
    ordered = [entry, *(other for other in lot.entries if other is not entry)]
    return claim.defer("converted_share", entries_evidence(basket, ordered))


def _partial(
    head: Callable[[Any, Draw], tuple[Claim, str, list[Evidence]]],
) -> Callable[[Any, Draw], Draft]:
    """A claim that a tool could check, with a clause that it could not. A false one is false in just one of them."""

    def claim_both(topic: Any, draw: Draw) -> Draft:
        wrong = -1 if draw.truth else pick(draw.rng, (0, 1))
        claim, relation, evidence = head(topic, Draw(draw.rng, draw.split, wrong != 0))
        tail, actual = _tail(topic, Draw(draw.rng, draw.split, wrong != 1))
        claim.tail = tail.marked().replace("\0claimed\0", "\0also\0")
        draft = claim.defer(f"{relation}_and_fact", [*evidence, actual])
        draft.unseen_wording |= tail.wording.owner != "train"
        return draft

    return claim_both


def _tail(topic: Any, draw: Draw) -> tuple[Claim, Evidence]:
    scene, rng = topic.scene, draw.rng
    if isinstance(scene, Sheet) and not scene.notes.owners:
        level = isinstance(topic, Change) and rng.random() < 0.7
        spot = topic.new if level else scene.topic(Figure, rng).spot
        tail = about_figure(scene, spot, draw, "tail_level" if level else "tail_figure")
        tail.slots["new"] = scene.periods[spot.period].name
        tail.state(stated(draw, spot.fact.units), scene.unit)
        return tail, spot.fact.at("actual")
    form = "tail_manager" if scene.notes.managers else "tail_owner"
    if not scene.notes.owners:
        raise Unfit
    holding, other = two(rng, scene.notes.managers or scene.notes.owners)
    tail = begin(draw, scene, form, {"site": holding.site})
    tail.name((holding if draw.truth else other).holder.text)
    return tail, holding.holder.at("actual")


@_partial
def change_and_fact(change: Change, draw: Draw) -> tuple[Claim, str, list[Evidence]]:
    old, new = change.old.fact, change.new.fact
    claim = about_change(change, draw, statement=True)
    claim.percentage(new.units - old.units, old.units)
    return claim, "change", [old.at("old"), new.at("new")]


@_partial
def share_and_fact(share: Share, draw: Draw) -> tuple[Claim, str, list[Evidence]]:
    claim = about_share(share, draw, statement=True)
    claim.percentage(share.part.fact.units, share.whole.fact.units, capped=share.nested)
    return claim, "share", [share.part.fact.at("part"), share.whole.fact.at("whole")]


@_partial
def sum_and_fact(addends: Addends, draw: Draw) -> tuple[Claim, str, list[Evidence]]:
    facts, claim = (
        [spot.fact for spot in addends.spots],
        about_addends(addends, draw, statement=True),
    )
    claim.state(stated(draw, sum([fact.units for fact in facts])), addends.scene.unit)
    return claim, "sum", each_at("values", facts)


@_partial
def rows_and_fact(rows: Rows, draw: Draw) -> tuple[Claim, str, list[Evidence]]:
    claim = about_rows(rows, draw, "sum_rows", statement=True)
    claim.state(stated(draw, sum(included(rows))), unit_of(rows))
    return claim, "sum", rows_evidence(rows)


@_partial
def total_and_fact(lot: Lot, draw: Draw) -> tuple[Claim, str, list[Evidence]]:
    lot = lot.convertible()
    claim = about_lot(lot, draw, "converted_total", statement=True)
    state_worth(claim, lot.scene, sum([entry.worth for entry in lot.entries]))
    return claim, "total", entries_evidence(lot.scene, lot.entries)
