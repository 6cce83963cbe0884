"""Deferred although in a tool's wording: an operand is missing, or the base is not positive.

No such claim is supported. Each states a value that looks right, so that it is no give-away.
"""

from random import Random

from msgspec.structs import replace

from ..chance import between, pick
from ..claim import ClaimWriter
from ..family import ClaimKind, Draft, Draw, Need, Unfit
from ..page import mark
from ..quantity import Unit
from ..scenes.basket import RATE_PLACES, Lot
from ..scenes.roster import Rows
from ..scenes.sheet import Addends, Change, Pair, Share, Sheet, Spot
from .aggregates import about_addends, about_rows
from .currencies import about_lot, state_worth
from .percentages import about_change, about_pair, about_share


def unlisted(sheet: Sheet, rng: Random, like: Spot) -> tuple[Spot, str]:
    """A spot that is renamed for an item that the grounding lacks, and that item's name."""
    if not sheet.absent:
        raise Unfit
    name = pick(rng, sheet.absent)
    marked = mark("absent", name.text) + sheet.part_words(like.part)
    return replace(like, name=marked, text=name.text, was=name.was), name.text


def _guess(claim: ClaimWriter, top: int, base: int) -> None:
    """State a percentage somewhat below top / base."""
    factor = 0.6 + 0.4 * claim.draw.rng.random()
    claim.draw = claim.draw.with_truth(True)
    claim.percentage(round(top * 1000 * factor), 1000 * base)


def missing_in_change(change: Change, draw: Draw) -> Draft:
    """A change from a year, or of an item, that the sheet lacks."""
    sheet, rng = change.scene, draw.rng
    year = sheet.periods[0].name[-4:]
    if sheet.period_noun == "year" and year.isdigit() and rng.random() < 0.5:
        name = str(int(year) - between(rng, 1, 2))
        oldest = sheet.moved(change.old, 0)
        claim = about_change(Change(sheet, oldest, change.new), draw)
        claim.slots["old"] = mark("absent", sheet.periods[0].name.replace(year, name))
        claim.slots["old_long"] = mark("absent", sheet.periods[0].long.replace(year, name))
    else:
        spot, name = unlisted(sheet, rng, change.old)
        claim = about_change(Change(sheet, spot, change.new), draw)
        if "_implied" in claim.wording.id:
            # It would name nothing that the grounding has, so no reading could confirm it.
            raise Unfit
    old, new = change.old.fact.units, change.new.fact.units
    _guess(claim, new - old, old)
    return claim.defer_absent(name)


def missing_in_share(share: Share, draw: Draw) -> Draft:
    """The share of an item that the sheet lacks."""
    part, name = unlisted(share.scene, draw.rng, share.part)
    claim = about_share(replace(share, part=part), draw)
    _guess(claim, part.fact.units, share.whole.fact.units)
    return claim.defer_absent(name)


def missing_in_pair(pair: Pair, draw: Draw) -> Draft:
    """A comparison with an item that the sheet lacks."""
    spots = [pair.first, pair.second]
    at = between(draw.rng, 0, 1)
    spots[at], name = unlisted(pair.scene, draw.rng, spots[at])
    claim = about_pair(Pair(pair.scene, *spots), draw)
    larger, base = pair.first.fact.units, pair.second.fact.units
    _guess(claim, larger - base, base)
    return claim.defer_absent(name)


def missing_addend(addends: Addends, draw: Draw) -> Draft:
    """A sum with an item that the sheet lacks."""
    sheet, rng = addends.scene, draw.rng
    spots = addends.spots.copy()
    at = between(rng, 0, len(spots) - 1) if addends.over == "items" else 0
    spots[at], name = unlisted(sheet, rng, spots[at])
    claim = about_addends(Addends(sheet, spots, addends.over), draw)
    total = sum([spot.fact.units for spot in spots])
    claim.state(round(total * (0.8 + 0.4 * rng.random())), sheet.unit)
    return claim.defer_absent(name)


def missing_column(rows: Rows, draw: Draw) -> Draft:
    """The sum of a measure that the roster lacks."""
    if not rows.scene.absent:
        raise Unfit
    measure = pick(draw.rng, rows.scene.absent)
    unit = mark("absent", measure.unit)
    claim = about_rows(rows, draw, "sum_rows")
    claim.slots |= {"verb": rows.scene.about_rows(measure.verb), "unit": unit}
    typical = draw.rng.uniform(*measure.range)
    total = round(typical * sum(rows.mask) * 10**measure.places) + 2
    claim.state(total, Unit(measure.places, noun=" " + unit))
    return claim.defer_absent(measure.unit)


def missing_rate(lot: Lot, draw: Draw) -> Draft:
    """The total, largest or smallest of the batch that lacks a rate."""
    basket, rng = lot.scene, draw.rng
    lot = next(batch for batch in basket.batches if not batch.has_all_rates)
    unrated = next(entry for entry in lot.entries if not entry.rate)
    form = pick(rng, ("converted_total", "largest", "smallest"))
    claim = about_lot(lot, draw.with_truth(True), form)
    if form == "converted_total":
        known = [entry.worth for entry in lot.entries if entry.rate]
        guessed = known[0] * between(rng, 700, 1300) // 1000 + 10**RATE_PLACES
        state_worth(claim, basket, sum(known) + guessed)
    else:
        claim.slots["value"] = basket.item(pick(rng, lot.entries).named)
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
    line, period = pick(rng, cells)
    return sheet.spot(rng, line, period, part, nil=True)


def _undefined(claim: ClaimWriter, top: int, base: Spot) -> Draft:
    """State what a writer gets by ignoring the base's sign, or a flat 100% for a base of nil."""
    claim.draw = claim.draw.with_truth(True)
    claim.percentage(top, abs(base.fact.units) or abs(top) or 1)
    return claim.defer("base_not_positive", [base.fact.at("base")])


def change_from_a_loss(change: Change, draw: Draw) -> Draft:
    """A percentage change from a figure that is negative or nil."""
    sheet = change.scene
    old = _not_positive(sheet, draw.rng, change.old.part, len(sheet.periods) - 1)
    new = sheet.moved(old, old.period + 1)
    claim = about_change(Change(sheet, old, new), draw)
    return _undefined(claim, new.fact.units - old.fact.units, old)


def share_of_a_loss(share: Share, draw: Draw) -> Draft:
    """A percentage of a figure that is negative or nil."""
    sheet = share.scene
    whole = _not_positive(sheet, draw.rng, share.part.part, len(sheet.periods))
    part = sheet.moved(share.part, whole.period)
    if part.line is whole.line:
        raise Unfit
    claim = about_share(Share(sheet, part, whole, nested=False), draw)
    return _undefined(claim, part.fact.units, whole)


def more_than_a_loss(pair: Pair, draw: Draw) -> Draft:
    """So many percent more than a figure that is negative or nil."""
    sheet = pair.scene
    base = _not_positive(sheet, draw.rng, pair.first.part, len(sheet.periods))
    first = sheet.moved(pair.first, base.period)
    if first.line is base.line:
        raise Unfit
    claim = about_pair(Pair(sheet, first, base), draw)
    return _undefined(claim, first.fact.units - base.fact.units, base)


KINDS = (
    ClaimKind("missing_evidence", Change, missing_in_change),
    ClaimKind("missing_evidence", Share, missing_in_share),
    ClaimKind("missing_evidence", Pair, missing_in_pair),
    ClaimKind("missing_evidence", Addends, missing_addend),
    ClaimKind("missing_evidence", Rows, missing_column, needs=[Need.MISSING_COLUMN]),
    ClaimKind("missing_evidence", Lot, missing_rate, needs=[Need.MISSING_RATE]),
    ClaimKind("undefined_result", Change, change_from_a_loss, needs=[Need.LOSS]),
    ClaimKind("undefined_result", Share, share_of_a_loss, needs=[Need.LOSS]),
    ClaimKind("undefined_result", Pair, more_than_a_loss, needs=[Need.LOSS]),
)
