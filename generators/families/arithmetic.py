"""Deferred for arithmetic that v1 lacks: differences, averages and conversions with an offset."""

from typing import Any

from ..chance import pick, two
from ..claim import Claim, begin
from ..family import Draft, Draw, Unfit
from ..page import each_at
from ..quantity import Unit, rounded, stated
from ..scenes.basket import Lot
from ..scenes.roster import Rows
from ..scenes.sheet import Addends, Change, Pair, Share, Threshold
from .aggregates import about_addends, about_rows, included, rows_evidence, unit_of
from .currencies import about_lot, entries_evidence, item_name, state_worth
from .percentages import a_period_off, about_change, about_pair


def change_in_units(change: Change, draw: Draw) -> Draft:
    sheet, rng = change.scene, draw.rng
    rates = [line for line in sheet.lines if line.kind == "rate"]
    points = bool(rates) and rng.random() < 0.6
    if points:
        old = sheet.spot(rng, pick(rng, rates), change.old.period, 0)
        change = Change(sheet, old, sheet.moved(old, change.new.period))
    form = pick(rng, ("change_points", "change_of_rate")) if points else "change_amount"
    claim, old, new = about_change(change, draw, form), change.old.fact, change.new.fact
    units = stated(
        draw, new.units - old.units, old.units - new.units, new.units - a_period_off(change.old)
    )
    unit = (
        Unit(len(old.text.partition(".")[2]), noun=" percentage points") if points else sheet.unit
    )
    claim.state(units, unit, percent=form == "change_of_rate")
    return claim.defer("difference", [old.at("old"), new.at("new")])


def gap(pair: Pair, draw: Draw) -> Draft:
    first, second = pair.first.fact, pair.second.fact
    claim = about_pair(pair, draw, "gap_amount")
    claim.state(stated(draw, first.units - second.units), pair.scene.unit)
    return claim.defer("gap", [first.at("first"), second.at("second")])


def remainder(share: Share, draw: Draw) -> Draft:
    first, second = sorted((share.part, share.whole), key=lambda spot: -spot.fact.units)
    return gap(Pair(share.scene, first, second), draw)


def state_mean(claim: Claim, values: list[int], unit: Unit) -> None:
    """To as many extra decimals as make it exact, or else to one or two."""
    total, count = sum(values), len(values)
    extra = next(
        (extra for extra in (0, 1) if total * 10**extra % count == 0), pick(claim.draw.rng, (1, 2))
    )
    units = stated(claim.draw, rounded(total * 10**extra, count), total * 10**extra // (count + 1))
    claim.state(
        units,
        Unit(unit.places + extra, unit.symbol, unit.scale, unit.noun),
        qualifier=claim.hedge(),
    )


def mean_of_addends(addends: Addends, draw: Draw) -> Draft:
    facts, claim = [spot.fact for spot in addends.spots], about_addends(addends, draw, "average")
    state_mean(claim, [fact.units for fact in facts], addends.scene.unit)
    return claim.defer("mean", each_at("values", facts))


def mean_of_change(change: Change, draw: Draw) -> Draft:
    return mean_of_addends(Addends(change.scene, [change.old, change.new], "periods"), draw)


def mean_of_series(threshold: Threshold, draw: Draw) -> Draft:
    if threshold.over != "periods":
        raise Unfit
    return mean_of_addends(Addends(threshold.scene, threshold.spots, "periods"), draw)


def mean_of_rows(rows: Rows, draw: Draw) -> Draft:
    claim = about_rows(rows, draw, "average_rows")
    state_mean(claim, included(rows), unit_of(rows))
    return claim.defer("mean", rows_evidence(rows))


def converted_gap(lot: Lot, draw: Draw) -> Draft:
    basket = lot.scene
    rated = [entry for entry in lot.entries if entry.rate]
    first, second = sorted(two(draw.rng, rated), key=lambda entry: -entry.worth)
    if first.rate is second.rate:
        raise Unfit
    claim = about_lot(lot, draw, "converted_gap")
    claim.slots |= {"first": item_name(basket, first), "second": item_name(basket, second)}
    state_worth(claim, basket, first.worth - second.worth)
    return claim.defer("converted_gap", entries_evidence(basket, [first, second]))


def temperature(topic: Any, draw: Draw) -> Draft:
    reading = topic.scene.notes.reading
    degrees = reading.degrees.units
    claim = begin(
        draw,
        topic.scene,
        "to_fahrenheit" if reading.celsius else "to_celsius",
        {"subject": reading.subject},
    )
    # The slips leave out the offset, or use the rule of thumb that doubles and adds thirty.
    if reading.celsius:
        tenths = stated(draw, degrees * 18 + 320, degrees * 18, degrees * 20 + 300)
    else:
        tenths = stated(
            draw, rounded((degrees - 32) * 50, 9), degrees * 50 // 9, (degrees - 30) * 5
        )
    claim.state(tenths, Unit(1, noun="°F" if reading.celsius else "°C"), qualifier=claim.hedge())
    return claim.defer("temperature", [reading.degrees.at("degrees")])
