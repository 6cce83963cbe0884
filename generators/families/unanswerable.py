"""Deferred although a tool's wording is used: an operand is missing, or the base is not positive."""

from random import Random

from ..chance import between, pick
from ..claim import Claim
from ..family import Draft, Draw, Unfit
from ..page import mark
from ..quantity import Unit
from ..scenes.basket import RATE_PLACES, Lot
from ..scenes.roster import Rows
from ..scenes.sheet import Addends, Change, Pair, Share, Sheet, Spot
from .aggregates import about_addends, about_rows
from .currencies import about_lot, item_name, state_worth
from .percentages import about_change, about_pair, about_share


def _absent(claim: Claim, name: str) -> Draft:
    if name.lower() in claim.scene.grounding.lower():
        raise Unfit
    draft = claim.defer("absent", [])
    if not any(evidence.argument == "absent" for evidence in draft.evidence):
        raise Unfit
    return draft


def _unlisted(sheet: Sheet, rng: Random, like: Spot) -> tuple[Spot, str]:
    """A spot named for an item that the grounding lacks. Its value only makes the claimed one plausible."""
    if not sheet.absent:
        raise Unfit
    name = pick(rng, sheet.absent)
    marked = mark("absent", name.text) + sheet.parts[like.part]
    return Spot(like.fact, marked, name.was, like.line, like.period, like.part), name.text


def _guess(claim: Claim, top: int, base: int) -> None:
    claim.draw = Draw(claim.draw.rng, claim.draw.split, True)
    claim.percentage(round(top * 1000 * (0.6 + 0.4 * claim.draw.rng.random())), 1000 * base)


def missing_in_change(change: Change, draw: Draw) -> Draft:
    sheet, rng = change.scene, draw.rng
    year = sheet.periods[0].name[-4:]
    if sheet.period_noun == "year" and year.isdigit() and rng.random() < 0.5:
        name = str(int(year) - between(rng, 1, 2))
        claim = about_change(Change(sheet, sheet.moved(change.old, 0), change.new), draw)
        for slot in ("old", "old_long"):
            claim.slots[slot] = claim.slots[slot].replace(year, mark("absent", name))
    else:
        old, name = _unlisted(sheet, rng, change.old)
        claim = about_change(Change(sheet, old, change.new), draw)
    _guess(claim, change.new.fact.units - change.old.fact.units, change.old.fact.units)
    return _absent(claim, name)


def missing_in_share(share: Share, draw: Draw) -> Draft:
    part, name = _unlisted(share.scene, draw.rng, share.part)
    claim = about_share(Share(share.scene, part, share.whole, share.nested), draw)
    _guess(claim, part.fact.units, share.whole.fact.units)
    return _absent(claim, name)


def missing_in_pair(pair: Pair, draw: Draw) -> Draft:
    spots, at = [pair.first, pair.second], between(draw.rng, 0, 1)
    spots[at], name = _unlisted(pair.scene, draw.rng, spots[at])
    claim = about_pair(Pair(pair.scene, *spots), draw)
    _guess(claim, pair.first.fact.units - pair.second.fact.units, pair.second.fact.units)
    return _absent(claim, name)


def missing_addend(addends: Addends, draw: Draw) -> Draft:
    spots, rng = addends.spots.copy(), draw.rng
    at = between(rng, 0, len(spots) - 1) if addends.over == "items" else 0
    spots[at], name = _unlisted(addends.scene, rng, spots[at])
    claim = about_addends(Addends(addends.scene, spots, addends.over), draw)
    claim.state(
        round(sum([spot.fact.units for spot in spots]) * (0.8 + 0.4 * rng.random())),
        addends.scene.unit,
    )
    return _absent(claim, name)


def missing_column(rows: Rows, draw: Draw) -> Draft:
    if not rows.scene.absent:
        raise Unfit
    measure = pick(draw.rng, rows.scene.absent)
    claim, unit = about_rows(rows, draw, "sum_rows"), mark("absent", measure.unit)
    claim.slots |= {"verb": measure.verb, "unit": unit}
    total = round(draw.rng.uniform(*measure.range) * sum(rows.mask) * 10**measure.places) + 2
    claim.state(total, Unit(measure.places, noun=" " + unit))
    return _absent(claim, measure.unit)


def missing_rate(lot: Lot, draw: Draw) -> Draft:
    basket, rng = lot.scene, draw.rng
    lot, unrated = next(
        (batch, entry) for batch in basket.batches for entry in batch.entries if not entry.rate
    )
    claim = about_lot(
        lot, Draw(rng, draw.split, True), pick(rng, ("converted_total", "largest", "smallest"))
    )
    if claim.wording.id.startswith("converted_total"):
        known = [entry.worth for entry in lot.entries if entry.rate]
        state_worth(
            claim, basket, sum(known) + known[0] * between(rng, 700, 1300) // 1000 + 10**RATE_PLACES
        )
    else:
        claim.slots["value"] = item_name(basket, pick(rng, lot.entries))
    return claim.defer("unrated", [unrated.currency.at("currency")])


def _not_positive(sheet: Sheet, rng: Random, part: int, periods: int) -> Spot:
    """A cell that is negative or nil, in one of the first `periods` periods."""
    cells = [
        (line, period)
        for line in sheet.of_kind("item", "net")
        for period in range(periods)
        if line.cells[period][part].units <= 0
    ]
    if not cells:
        raise Unfit
    return sheet.spot(rng, *pick(rng, cells), part, nil=True)


def _undefined(claim: Claim, top: int, base: Spot) -> Draft:
    # The claim states what a writer gets by ignoring the base's sign, or a flat 100% for a base of nil.
    claim.draw = Draw(claim.draw.rng, claim.draw.split, True)
    claim.percentage(top, abs(base.fact.units) or abs(top) or 1)
    return claim.defer("base_not_positive", [base.fact.at("base")])


def change_from_a_loss(change: Change, draw: Draw) -> Draft:
    sheet = change.scene
    old = _not_positive(sheet, draw.rng, change.old.part, len(sheet.periods) - 1)
    new = sheet.moved(old, old.period + 1)
    return _undefined(
        about_change(Change(sheet, old, new), draw), new.fact.units - old.fact.units, old
    )


def share_of_a_loss(share: Share, draw: Draw) -> Draft:
    sheet = share.scene
    whole = _not_positive(sheet, draw.rng, share.part.part, len(sheet.periods))
    part = sheet.moved(share.part, whole.period)
    if part.line is whole.line:
        raise Unfit
    return _undefined(about_share(Share(sheet, part, whole, False), draw), part.fact.units, whole)


def more_than_a_loss(pair: Pair, draw: Draw) -> Draft:
    sheet = pair.scene
    base = _not_positive(sheet, draw.rng, pair.first.part, len(sheet.periods))
    first = sheet.moved(pair.first, base.period)
    if first.line is base.line:
        raise Unfit
    return _undefined(
        about_pair(Pair(sheet, first, base), draw), first.fact.units - base.fact.units, base
    )
