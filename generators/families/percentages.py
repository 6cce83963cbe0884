"""The three families of `arithmetic_relation_v1`, and the openings that their deferred twins share."""

from ..claim import Claim, begin
from ..family import Draft, Draw
from ..page import Mention
from ..scenes.sheet import Change, Pair, Share, Spot


def about_change(change: Change, draw: Draw, form: str = "change_percent", **kind: bool) -> Claim:
    sheet, item = change.scene, change.old
    old, new = sheet.periods[item.period], sheet.periods[change.new.period]
    slots = {"item": item.name, "was": item.was, "old": old.name, "new": new.name}
    if (
        form in ("change_percent", "change_amount")
        and sheet.has_one_change
        and draw.rng.random() < 0.12
    ):
        form += "_implied"
    claim = begin(draw, sheet, form, slots | {"old_long": old.long, "new_long": new.long}, **kind)
    claim.signed = True
    return claim


def about_share(share: Share, draw: Draw, form: str = "", **kind: bool) -> Claim:
    sheet, part = share.scene, share.part
    slots = {
        "part": part.name,
        "was": part.was,
        "whole": share.whole.name,
        "when": sheet.when(draw.rng, part.period),
    }
    return begin(
        draw, sheet, form or ("share_percent" if share.nested else "percent_of"), slots, **kind
    )


def about_pair(pair: Pair, draw: Draw, form: str = "more_percent", **kind: bool) -> Claim:
    sheet, first = pair.scene, pair.first
    slots = {"first": first.name, "was": first.was, "second": pair.second.name}
    return begin(draw, sheet, form, slots | {"when": sheet.when(draw.rng, first.period)}, **kind)


def a_period_off(spot: Spot) -> int:
    """What a reader who took the neighbouring period's column would get."""
    return spot.line.cells[spot.period - 1][spot.part].units


def _call(
    claim: Claim,
    operation: str,
    first: str,
    one: Mention,
    second: str,
    other: Mention,
    swap: bool = True,
) -> Draft:
    arguments = {"operation": operation, first: one.text, second: other.text}
    arguments |= {"claimed": claim.claimed, "decimal_places": claim.places}
    slip = {first: other.text, second: one.text} if swap else {}
    return claim.call("arithmetic_relation_v1", arguments, [one.at(first), other.at(second)], slip)


def percent_change(change: Change, draw: Draw) -> Draft:
    old, new, other = change.old.fact.units, change.new.fact.units, a_period_off(change.old)
    claim = about_change(change, draw)
    claim.percentage(new - old, old, (new - old, new), (new - other, other), (old - new, old))
    return _call(claim, "percent_change", "old", change.old.fact, "new", change.new.fact)


def ratio_percent(share: Share, draw: Draw) -> Draft:
    part, whole = share.part.fact.units, share.whole.fact.units
    claim = about_share(share, draw)
    other_period = a_period_off(share.part), a_period_off(share.whole)
    claim.percentage(part, whole, other_period, (part, other_period[1]), capped=share.nested)
    swap = abs(part - whole) * 50 > whole
    return _call(
        claim, "ratio_percent", "numerator", share.part.fact, "denominator", share.whole.fact, swap
    )


def relative_percent(pair: Pair, draw: Draw) -> Draft:
    larger, base = pair.first.fact.units, pair.second.fact.units
    claim = about_pair(pair, draw)
    claim.percentage(larger - base, base, (larger - base, larger), (larger, base))
    return _call(claim, "relative_percent", "larger", pair.first.fact, "base", pair.second.fact)
