"""`other_relation`: comparisons, superlatives, bounds, plain ratios and hedged restatements."""

from ..chance import between, pick
from ..claim import ClaimWriter, begin
from ..family import ClaimKind, Draft, Draw, Unfit
from ..page import Mention, each_at, phrase_for
from ..quantity import SCALE_NAMES, Unit, could_pass_for, rounded
from ..scenes.basket import Lot
from ..scenes.roster import Rows
from ..scenes.sheet import Addends, Change, Figure, Pair, Share, Sheet, Spot, Threshold
from .aggregates import about_addends, about_rows, state_count
from .currencies import about_lot, entries_evidence, worth_unit
from .percentages import about_change, about_pair, about_share
from .scales import about_figure, in_full, scale_evidence


def _higher(claim: ClaimWriter, first: Mention, second: Mention) -> Draft:
    """Say that the first is higher, or lower, than the second."""
    if first.units == second.units:
        raise Unfit
    claim.rise = (first.units > second.units) == claim.draw.truth
    relation = "higher" if claim.rise else "lower"
    return claim.defer(relation, [first.at("first"), second.at("second")])


def _extreme(claim: ClaimWriter, names: list[str], facts: list[Mention]) -> Draft:
    """Name the highest, or the lowest, of some figures."""
    rng, truth = claim.draw.rng, claim.draw.truth
    values = [fact.units for fact in facts]
    claim.rise = rng.random() < 0.65
    extreme = max(values) if claim.rise else min(values)
    if values.count(extreme) > 1:
        raise Unfit
    candidates = [at for at, value in enumerate(values) if (value == extreme) == truth]
    named = pick(rng, candidates)
    claim.slots["value"] = names[named]
    others = facts[:named] + facts[named + 1 :]
    evidence = [facts[named].at("named"), *each_at("others", others)]
    return claim.defer("highest" if claim.rise else "lowest", evidence)


def _peak(sheet: Sheet, spot: Spot, draw: Draw) -> Draft:
    """Name the period in which an item was highest, or lowest."""
    facts = [sheet.moved(spot, period).fact for period in range(len(sheet.periods))]
    if len(facts) < 2 or not sheet.complete:
        raise Unfit
    slots = {
        "item": spot.name,
        "was": spot.was,
        "period": sheet.period_noun,
        "periods": sheet.period_noun + "s",
    }
    claim = begin(draw, sheet, "peak_period", slots)
    return _extreme(claim, [period.marked for period in sheet.periods], facts)


def _ratio(share: Share, draw: Draw) -> Draft:
    """State a plain ratio, which is no percentage."""
    part, whole = share.part.fact, share.whole.fact
    places = pick(draw.rng, (1, 2, 2, 2))
    claim = about_share(share, draw, "share_ratio")
    actual = rounded(part.units * 10**places, whole.units)
    if actual < 10:
        # One digit says too little of a ratio.
        raise Unfit
    claim.estimate(actual, Unit(places))
    return claim.defer("ratio", [part.at("part"), whole.at("whole")])


def of_change(change: Change, draw: Draw) -> Draft:
    """A comparison of two periods, the peak period, or a bound on the percentage change."""
    old, new = change.old.fact, change.new.fact
    choice = draw.rng.random()
    if choice < 0.3:
        return _higher(about_change(change, draw, "higher_period"), new, old)
    if choice < 0.55:
        return _peak(change.scene, change.old, draw)
    claim = about_change(change, draw, style="bound")
    claim.bound(100 * (new.units - old.units), old.units, Unit(), percent=True)
    return claim.defer("change_bound", [old.at("old"), new.at("new")])


def of_share(share: Share, draw: Draw) -> Draft:
    """A plain ratio, or a bound on the percentage."""
    if draw.rng.random() < 0.7:
        return _ratio(share, draw)
    part, whole = share.part.fact, share.whole.fact
    claim = about_share(share, draw, style="bound")
    claim.bound(100 * part.units, whole.units, Unit(), percent=True)
    if share.nested and int(claim.claimed) >= 100:
        raise Unfit
    return claim.defer("share_bound", [part.at("part"), whole.at("whole")])


def of_pair(pair: Pair, draw: Draw) -> Draft:
    """A plain ratio, a comparison, or "x% less than", which no tool of v1 checks."""
    turned = Pair(pair.scene, pair.second, pair.first)
    choice = draw.rng.random()
    if choice < 0.25:
        return _ratio(Share(pair.scene, pair.first, pair.second, nested=False), draw)
    if choice < 0.55:
        pair = pick(draw.rng, (pair, turned))
        return _higher(about_pair(pair, draw, "higher_item"), pair.first.fact, pair.second.fact)
    larger, smaller = pair.first.fact, pair.second.fact
    gap = larger.units - smaller.units
    wrong_base = (gap, smaller.units)
    claim = about_pair(turned, draw, "less_percent")
    claim.percentage(gap, larger.units, wrong_base, capped=True)
    return claim.defer("percent_less", [smaller.at("smaller"), larger.at("base")])


def of_addends(addends: Addends, draw: Draw) -> Draft:
    """A bound on a sum."""
    facts = addends.facts
    claim = about_addends(addends, draw, style="bound")
    claim.bound(sum([fact.units for fact in facts]), 1, addends.scene.unit)
    return claim.defer("sum_bound", each_at("values", facts))


def of_threshold(threshold: Threshold, draw: Draw) -> Draft:
    """The peak period."""
    return _peak(threshold.scene, threshold.spots[0], draw)


def of_figure(figure: Figure, draw: Draw) -> Draft:
    """A hedged restatement in two or three digits. A false one is off by far more than rounding."""
    sheet, fact, rng = figure.scene, figure.spot.fact, draw.rng
    full = in_full(fact.units, sheet.unit)
    scale = max(scale for scale in SCALE_NAMES if scale <= full)
    places = 1 if full < 100 * scale else 0
    units = actual = rounded(full * 10**places, scale)
    if not draw.truth:
        factor = 1.15 + 0.4 * rng.random()
        units = round(actual * factor ** pick(rng, (1, -1)))
        if could_pass_for(units, actual, hedged=True):
            raise Unfit
    if places and units % 10 == 0:
        # Nobody writes "about 2.0 million".
        raise Unfit
    claim = about_figure(sheet, figure.spot, draw, style="bound")
    unit = Unit(places, sheet.unit.symbol, scale, sheet.unit.noun)
    claim.state(units, unit, qualifier=pick(rng, ("about ", "approximately ", "roughly ")))
    return claim.defer("hedged_figure", [fact.at("actual"), *scale_evidence(sheet)])


def of_rows(rows: Rows, draw: Draw) -> Draft:
    """The top or bottom row, or a lower bound on a count."""
    rng = draw.rng
    if not rows.predicate or rng.random() < 0.5:
        names = [phrase_for(name.text, name) for name in rows.scene.names]
        return _extreme(about_rows(rows, draw, "top_row"), names, rows.values)
    claim = about_rows(rows, draw, "count_rows", style="bound")
    actual = sum(rows.mask)
    value = actual - between(rng, 0, 1) if draw.truth else actual + between(rng, 1, 2)
    if value < 2:
        raise Unfit
    state_count(claim, rows, value, "at least ")
    return claim.defer("count_bound", each_at("include", rows.tested))


def of_lot(lot: Lot, draw: Draw) -> Draft:
    """A bound on a converted total."""
    lot = lot.convertible()
    basket = lot.scene
    claim = about_lot(lot, draw, "converted_total", style="bound")
    claim.bound(sum(lot.worths()), basket.worth_of_one, worth_unit(claim, basket))
    return claim.defer("total_bound", entries_evidence(basket, lot.entries))


KINDS = (
    ClaimKind("other_relation", Change, of_change),
    ClaimKind("other_relation", Share, of_share),
    ClaimKind("other_relation", Pair, of_pair),
    ClaimKind("other_relation", Addends, of_addends),
    ClaimKind("other_relation", Threshold, of_threshold),
    ClaimKind("other_relation", Figure, of_figure),
    ClaimKind("other_relation", Rows, of_rows),
    ClaimKind("other_relation", Lot, of_lot),
)
