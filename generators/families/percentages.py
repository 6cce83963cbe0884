"""The three families of `arithmetic_relation_v1`, and the openings that their twins share."""

from ..claim import ClaimWriter, begin
from ..columns import column_apart, column_last
from ..family import ClaimKind, Draft, Draw
from ..page import Mention
from ..scenes.sheet import Change, Pair, Share
from ..wording import Style

# How often each of these forms gives way to its variant that leaves the earlier year unsaid.
_IMPLIES_YEARS = {"change_percent": 0.12, "change_amount": 0.12, "change_to_level": 0.5}


def about_change(
    change: Change, draw: Draw, form: str = "change_percent", style: Style = "any"
) -> ClaimWriter:
    """Start a claim on one item at two times. Its value is signed."""
    sheet, item = change.scene, change.old
    old = sheet.periods[item.period]
    new = sheet.periods[change.new.period]
    slots = {
        "item": item.name,
        "was": item.was,
        "old": old.marked,
        "new": new.marked,
        "old_long": old.marked_long,
        "new_long": new.marked_long,
    }
    if sheet.has_one_change and draw.rng.random() < _IMPLIES_YEARS.get(form, 0):
        form += "_implied"
    claim = begin(draw, sheet, form, slots, style)
    claim.signed = True
    return claim


def about_share(share: Share, draw: Draw, form: str = "", style: Style = "any") -> ClaimWriter:
    """Start a claim on a part and a whole, by default as a percentage."""
    sheet, part = share.scene, share.part
    spots, when = [part, share.whole], sheet.when(draw.rng, part.period)
    if share.nested:
        # A part lies within its whole, so the whole's column is its own.
        part_name, whole_name = column_last(sheet, spots)
    else:
        part_name, whole_name, when = column_apart(sheet, spots, when)
    slots = {"part": part_name, "was": part.was, "whole": whole_name, "when": when}
    default = "share_percent" if share.nested else "percent_of"
    return begin(draw, sheet, form or default, slots, style)


def about_pair(pair: Pair, draw: Draw, form: str = "more_percent") -> ClaimWriter:
    """Start a claim on two items at one time."""
    sheet, first = pair.scene, pair.first
    when = sheet.when(draw.rng, first.period)
    first_name, second_name, when = column_apart(sheet, [first, pair.second], when)
    slots = {"first": first_name, "was": first.was, "second": second_name, "when": when}
    return begin(draw, sheet, form, slots)


def _call(claim: ClaimWriter, operation: str, **operands: Mention) -> Draft:
    """The call on two operands."""
    (first, one), (second, other) = operands.items()
    arguments = {
        "operation": operation,
        first: one.text,
        second: other.text,
        "claimed": claim.claimed,
        "decimal_places": claim.places,
    }
    return claim.call("arithmetic_relation_v1", arguments, [one.at(first), other.at(second)])


def percent_change(change: Change, draw: Draw) -> Draft:
    """As in "Sales rose 12.5% from 2018 to 2019"."""
    old, new = change.old.fact.units, change.new.fact.units
    other = change.old.a_period_off()
    wrong_base = (new - old, new)
    wrong_period = (new - other, other)
    wrong_sign = (old - new, old)
    claim = about_change(change, draw)
    claim.percentage(new - old, old, wrong_base, wrong_period, wrong_sign)
    return _call(claim, "percent_change", old=change.old.fact, new=change.new.fact)


def ratio_percent(share: Share, draw: Draw) -> Draft:
    """As in "Wages were 40% of costs in 2019"."""
    part, whole = share.part.fact, share.whole.fact
    wrong_period = (share.part.a_period_off(), share.whole.a_period_off())
    wrong_base = (part.units, share.whole.a_period_off())
    claim = about_share(share, draw)
    claim.percentage(part.units, whole.units, wrong_period, wrong_base, capped=share.nested)
    return _call(claim, "ratio_percent", numerator=part, denominator=whole)


def relative_percent(pair: Pair, draw: Draw) -> Draft:
    """As in "Wages were 25% more than rent in 2019"."""
    larger, base = pair.first.fact.units, pair.second.fact.units
    wrong_base = (larger - base, larger)
    plain_ratio = (larger, base)
    claim = about_pair(pair, draw)
    claim.percentage(larger - base, base, wrong_base, plain_ratio)
    return _call(claim, "relative_percent", larger=pair.first.fact, base=pair.second.fact)


KINDS = (
    ClaimKind("ratio_percent", Share, ratio_percent),
    ClaimKind("percent_change", Change, percent_change),
    ClaimKind("relative_percent", Pair, relative_percent),
)
