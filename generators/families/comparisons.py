"""`other_relation`: comparisons, superlatives, bounds, plain ratios and hedged restatements."""

from ..chance import between, pick
from ..claim import Claim, begin
from ..family import Draft, Draw, Unfit
from ..page import Mention, each_at
from ..quantity import SCALE_NAMES, Unit, rounded, stated
from ..scenes.basket import Lot
from ..scenes.roster import Rows
from ..scenes.sheet import Addends, Change, Figure, Pair, Share, Sheet, Spot, Threshold
from .aggregates import about_addends, about_rows, state_count
from .currencies import about_lot, entries_evidence, home_unit, worth_unit
from .percentages import about_change, about_pair, about_share
from .scales import about_figure, in_full, scale_evidence


def _higher(claim: Claim, first: Mention, second: Mention) -> Draft:
    if first.units == second.units:
        raise Unfit
    claim.rise = (first.units > second.units) == claim.draw.truth
    return claim.defer(
        "higher" if claim.rise else "lower", [first.at("first"), second.at("second")]
    )


def _extreme(claim: Claim, names: list[str], facts: list[Mention]) -> Draft:
    rng, values = claim.draw.rng, [fact.units for fact in facts]
    claim.rise = rng.random() < 0.65
    extreme = max(values) if claim.rise else min(values)
    if values.count(extreme) > 1:
        raise Unfit
    named = pick(
        rng, [at for at, value in enumerate(values) if (value == extreme) == claim.draw.truth]
    )
    claim.slots["value"] = names[named]
    others = facts[:named] + facts[named + 1 :]
    return claim.defer(
        "highest" if claim.rise else "lowest",
        [facts[named].at("named"), *each_at("others", others)],
    )


def _peak(sheet: Sheet, spot: Spot, draw: Draw) -> Draft:
    slots = {
        "item": spot.name,
        "was": spot.was,
        "period": sheet.period_noun,
        "periods": sheet.period_noun + "s",
    }
    facts = [sheet.moved(spot, period).fact for period in range(len(sheet.periods))]
    if len(facts) < 2:
        raise Unfit
    return _extreme(
        begin(draw, sheet, "peak_period", slots), [period.name for period in sheet.periods], facts
    )


def _ratio(share: Share, draw: Draw) -> Draft:
    part, whole, places = share.part.fact, share.whole.fact, pick(draw.rng, (1, 2, 2, 2))
    claim = about_share(share, draw, "share_ratio")
    claim.state(
        stated(draw, rounded(part.units * 10**places, whole.units)),
        Unit(places),
        qualifier=claim.hedge(),
    )
    return claim.defer("ratio", [part.at("part"), whole.at("whole")])


def of_change(change: Change, draw: Draw) -> Draft:
    old, new, choice = change.old.fact, change.new.fact, draw.rng.random()
    if choice < 0.3:
        return _higher(about_change(change, draw, "higher_period"), new, old)
    if choice < 0.55:
        return _peak(change.scene, change.old, draw)
    claim = about_change(change, draw, bound=True)
    claim.bound(100 * (new.units - old.units), old.units, Unit(), percent=True)
    return claim.defer("change_bound", [old.at("old"), new.at("new")])


def of_share(share: Share, draw: Draw) -> Draft:
    if draw.rng.random() < 0.7:
        return _ratio(share, draw)
    claim = about_share(share, draw, bound=True)
    claim.bound(100 * share.part.fact.units, share.whole.fact.units, Unit(), percent=True)
    if share.nested and int(claim.claimed) >= 100:
        raise Unfit
    return claim.defer("share_bound", [share.part.fact.at("part"), share.whole.fact.at("whole")])


def of_pair(pair: Pair, draw: Draw) -> Draft:
    larger, smaller, choice = pair.first.fact, pair.second.fact, draw.rng.random()
    turned = Pair(pair.scene, pair.second, pair.first)
    if choice < 0.25:
        return _ratio(Share(pair.scene, pair.first, pair.second, False), draw)
    if choice < 0.55:
        pair = pick(draw.rng, (pair, turned))
        return _higher(about_pair(pair, draw, "higher_item"), pair.first.fact, pair.second.fact)
    claim, gap = about_pair(turned, draw, "less_percent"), larger.units - smaller.units
    claim.percentage(gap, larger.units, (gap, smaller.units), capped=True)
    return claim.defer("percent_less", [smaller.at("smaller"), larger.at("base")])


def of_addends(addends: Addends, draw: Draw) -> Draft:
    facts, claim = [spot.fact for spot in addends.spots], about_addends(addends, draw, bound=True)
    claim.bound(sum([fact.units for fact in facts]), 1, addends.scene.unit)
    return claim.defer("sum_bound", each_at("values", facts))


def of_threshold(threshold: Threshold, draw: Draw) -> Draft:
    return _peak(threshold.scene, threshold.spots[0], draw)


def of_figure(figure: Figure, draw: Draw) -> Draft:
    """A hedged restatement, rounded to two or three digits; a false one is off by far more than the rounding."""
    sheet, fact, rng = figure.scene, figure.spot.fact, draw.rng
    full = in_full(fact.units, sheet.unit)
    scale = max(scale for scale in SCALE_NAMES if scale <= full)
    places = int(full < 100 * scale)
    if not draw.truth:
        full = round(full * (1.15 + 0.4 * rng.random()) ** pick(rng, (1, -1)))
    claim = about_figure(sheet, figure.spot, draw, bound=True)
    unit = Unit(places, sheet.unit.symbol, scale, sheet.unit.noun)
    claim.state(
        rounded(full * 10**places, scale),
        unit,
        qualifier=pick(rng, ("about ", "approximately ", "roughly ")),
    )
    return claim.defer("hedged_figure", [fact.at("actual"), *scale_evidence(sheet)])


def of_rows(rows: Rows, draw: Draw) -> Draft:
    if not rows.predicate or draw.rng.random() < 0.5:
        return _extreme(
            about_rows(rows, draw, "top_row"), [name.text for name in rows.scene.names], rows.values
        )
    claim, actual = about_rows(rows, draw, "count_rows", bound=True), sum(rows.mask)
    value = actual - between(draw.rng, 0, 1) if draw.truth else actual + between(draw.rng, 1, 2)
    if value < 2:
        raise Unfit
    state_count(claim, rows, value, "at least ")
    return claim.defer("count_bound", each_at("include", rows.tested))


def of_lot(lot: Lot, draw: Draw) -> Draft:
    lot = lot.convertible()
    basket, claim = lot.scene, about_lot(lot, draw, "converted_total", bound=True)
    claim.bound(sum([entry.worth for entry in lot.entries]), worth_unit(basket), home_unit(basket))
    return claim.defer("total_bound", entries_evidence(basket, lot.entries))
