"""Deferred for arithmetic that v1 lacks: differences and averages."""

from .. import formulas
from ..chance import pick, two
from ..claim import POINTS, ClaimWriter
from ..family import ClaimKind, Draft, Draw, Need, Unfit
from ..page import each_at
from ..quantity import Unit, exact_places, rounded, stated
from ..scenes.basket import Lot
from ..scenes.roster import Rows
from ..scenes.sheet import Addends, Change, Pair, Share, Threshold
from .aggregates import about_addends, about_rows
from .currencies import about_lot, entries_evidence, state_worth
from .percentages import about_change, about_pair


def change_in_units(change: Change, draw: Draw) -> Draft:
    """As in "Sales rose by $40 from 2018 to 2019", or "The margin rose 2 percentage points"."""
    sheet, rng = change.scene, draw.rng
    form, unit = "change_amount", sheet.unit
    if sheet.has_rates and rng.random() < 0.6:
        change = change.of_a_rate(rng)
        form = pick(rng, ("change_points", "change_of_rate"))
        unit = Unit(change.old.fact.places, noun=POINTS)

    old, new = change.old.fact, change.new.fact
    actual, wrong_sign = formulas.difference(old.units, new.units)
    wrong_period, _ = formulas.difference(change.old.a_period_off(), new.units)
    claim = about_change(change, draw, form)
    units = stated(draw, actual, wrong_sign, wrong_period)
    claim.state(units, unit, percent=form == "change_of_rate")
    return claim.defer("difference", [old.at("old"), new.at("new")])


def gap(pair: Pair, draw: Draw) -> Draft:
    """As in "Wages were $300 more than rent in 2019"."""
    first, second = pair.first.fact, pair.second.fact
    actual, _ = formulas.difference(second.units, first.units)
    claim = about_pair(pair, draw, "gap_amount")
    claim.state(stated(draw, actual), pair.scene.unit)
    return claim.defer("gap", [first.at("first"), second.at("second")])


def remainder(share: Share, draw: Draw) -> Draft:
    """The gap between a part and a whole."""
    larger, smaller = sorted((share.part, share.whole), key=lambda spot: -spot.fact.units)
    return gap(Pair(share.scene, larger, smaller), draw)


def state_mean(claim: ClaimWriter, values: list[int], unit: Unit) -> None:
    """To as many extra decimals as make it exact, or else to one or two."""
    actual, miscounted = formulas.mean(values)
    fallback = pick(claim.draw.rng, (1, 2))
    exact = exact_places(actual.numerator, actual.denominator, most=1)
    extra = fallback if exact is None else exact
    units = rounded(actual.numerator * 10**extra, actual.denominator)
    slip = miscounted.numerator * 10**extra // miscounted.denominator
    if exact != 1 or units < 20:
        claim.estimate(units, unit.finer(extra), slip)
        return

    # A mean of two ends in .5, so a false one must too or give itself away.
    hedge = claim.hedge()
    leading, last_digit = divmod(units, 10)
    units = 10 * stated(claim.draw, leading, slip // 10, hedged=bool(hedge)) + last_digit
    is_in_cents = bool(unit.symbol) and unit.scale == 1 and not unit.places
    if is_in_cents:
        units, extra = 10 * units, 2
    claim.state(units, unit.finer(extra), qualifier=hedge)


def mean_of_addends(addends: Addends, draw: Draw) -> Draft:
    """As in "Sales averaged $420 over 2018 and 2019"."""
    facts = addends.facts
    claim = about_addends(addends, draw, "average")
    state_mean(claim, [fact.units for fact in facts], addends.scene.unit)
    return claim.defer("mean", each_at("values", facts))


def mean_of_change(change: Change, draw: Draw) -> Draft:
    """The mean of an item's old and new figure."""
    return mean_of_addends(Addends(change.scene, [change.old, change.new], "periods"), draw)


def mean_of_series(threshold: Threshold, draw: Draw) -> Draft:
    """The mean of an item over all its periods."""
    if threshold.over != "periods":
        raise Unfit
    return mean_of_addends(Addends(threshold.scene, threshold.spots, "periods"), draw)


def mean_of_rows(rows: Rows, draw: Draw) -> Draft:
    """As in "The wards in the north have 24 beds on average"."""
    claim = about_rows(rows, draw, "average_rows")
    state_mean(claim, rows.included(), rows.unit)
    return claim.defer("mean", rows.evidence())


def converted_gap(lot: Lot, draw: Draw) -> Draft:
    """As in "The Oslo invoice is worth 310 EUR more than the Lima one"."""
    basket = lot.scene
    rated = [entry for entry in lot.entries if entry.rate]
    first, second = sorted(two(draw.rng, rated), key=lambda entry: -entry.worth)
    if first.rate is second.rate:
        raise Unfit
    claim = about_lot(lot, draw, "converted_gap")
    claim.slots["first"] = basket.item(first.named)
    claim.slots["second"] = basket.item(second.named)
    state_worth(claim, basket, first.worth - second.worth)
    return claim.defer("converted_gap", entries_evidence(basket, [first, second]))


KINDS = (
    ClaimKind("absolute_difference", Change, change_in_units, needs=[Need.PERCENTAGES]),
    ClaimKind("absolute_difference", Pair, gap),
    ClaimKind("absolute_difference", Share, remainder),
    ClaimKind("average", Addends, mean_of_addends),
    ClaimKind("average", Rows, mean_of_rows),
    ClaimKind("average", Change, mean_of_change),
    ClaimKind("average", Threshold, mean_of_series),
    ClaimKind("converted_difference", Lot, converted_gap),
)
