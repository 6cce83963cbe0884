"""`partial_claim`: a statement that a tool could check, with a second part that it could not."""

from ..chance import pick
from ..claim import Aside, begin
from ..family import ClaimKind, Draft, Draw, Unfit
from ..page import each_at, phrase_for
from ..quantity import stated
from ..scenes.basket import Lot
from ..scenes.roster import Rows
from ..scenes.sheet import Addends, Change, Line, Share, Sheet, Spot
from .aggregates import about_addends, about_rows
from .currencies import about_entry, about_lot, entries_evidence, state_worth
from .percentages import about_change, about_share
from .scales import figure_aside

# An item's part in its total's change, from which it is plainly the main cause, or plainly not.
_MAIN_CAUSE = 0.6
_NO_MAIN_CAUSE = 0.2


def change_to_level(change: Change, draw: Draw) -> Draft:
    """As in "Sales rose 25% to $300 million in 2019"."""
    head, tail = draw.in_two()
    old, new = change.old.fact, change.new.fact
    if new.units < 0:
        raise Unfit
    claim = about_change(change, head, "change_to_level")
    claim.percentage(new.units - old.units, old.units)
    claim.slots["level"] = claim.amount("also", stated(tail, new.units), change.scene.unit)
    return claim.defer("change_to_level", [old.at("old"), new.at("new"), new.at("actual")])


def change_and_cause(change: Change, draw: Draw) -> Draft:
    """As in "Total costs rose 8% from 2018 to 2019, mainly due to an increase in wages"."""
    head, tail = draw.in_two()
    sheet, rng = change.scene, draw.rng
    line = change.old.line if change.old.line.kind != "item" else _total_of(change.old.line)
    if "total" not in line.label.lower():
        raise Unfit
    old = sheet.spot(rng, line, change.old.period, change.old.part)
    new = sheet.moved(old, change.new.period)
    if old.fact.units < 0 or old.fact.units == new.fact.units:
        raise Unfit
    cause = sheet.spot(rng, _cause(sheet, old, new, tail), old.period, old.part)

    claim = about_change(Change(sheet, old, new), head, style="opening")
    claim.percentage(new.fact.units - old.fact.units, old.fact.units)
    clause = begin(tail, sheet, "tail_cause", {"cause": cause.name})
    clause.rise = claim.rise
    evidence = [
        old.fact.at("old"),
        new.fact.at("new"),
        sheet.moved(cause, new.period).fact.at("cause_new"),
    ]
    aside = clause.as_aside(cause.fact.at("cause_old"))
    return claim.defer_with(aside, "change_and_cause", evidence)


def _total_of(item: Line) -> Line:
    if not item.within:
        raise Unfit
    return item.within[0]


def _cause(sheet: Sheet, old: Spot, new: Spot, draw: Draw) -> Line:
    """The item that made most of a total's change or, falsely, one that made little of it."""
    parts: dict[Line, float] = {}
    for line in sheet.of_kind("item"):
        if old.line in line.within:
            moved = line.cells[new.period][new.part].units - line.cells[old.period][old.part].units
            parts[line] = moved / (new.fact.units - old.fact.units)
    main = [line for line, part in parts.items() if part >= _MAIN_CAUSE]
    slight = [line for line, part in parts.items() if part <= _NO_MAIN_CAUSE]
    # Asking for both keeps the choice of totals from telling the label.
    if len(main) != 1 or not slight:
        raise Unfit
    return main[0] if draw.truth else pick(draw.rng, slight)


def _another_item(sheet: Sheet, spots: list[Spot], draw: Draw) -> Aside:
    """A clause on an item that the claim has not named, in the period that it names last."""
    last = spots[-1]
    named = [spot.line for spot in spots]
    others = [line for line in sheet.of_kind("item") if line not in named]
    others = [line for line in others if line.is_like(last.line)] or others
    if not others:
        raise Unfit
    spot = sheet.spot(draw.rng, pick(draw.rng, others), last.period, last.part)
    is_one_period = len({spot.period for spot in spots}) == 1
    return figure_aside(sheet, spot, draw, dated=not is_one_period)


def change_and_item(change: Change, draw: Draw) -> Draft:
    """As in "Wages rose 12.5% from 2018 to 2019, while rent was $450 in 2019"."""
    head, tail = draw.in_two()
    old, new = change.old.fact, change.new.fact
    claim = about_change(change, head, style="opening")
    claim.percentage(new.units - old.units, old.units)
    aside = _another_item(change.scene, [change.old, change.new], tail)
    return claim.defer_with(aside, "change_and_fact", [old.at("old"), new.at("new")])


def amount_and_share(share: Share, draw: Draw) -> Draft:
    """As in "Wages were $400 in 2019, or 40% of costs"."""
    head, tail = draw.in_two()
    part, whole = share.part.fact, share.whole.fact
    if not share.nested:
        raise Unfit
    claim = about_share(share, head, "amount_and_share")
    # The amount comes before the whole, so the part must say its own column.
    claim.slots["part"] = share.part.name
    claim.percentage(part.units, whole.units, capped=True)
    claim.slots["level"] = claim.amount("also", stated(tail, part.units), share.scene.unit)
    return claim.defer("amount_and_share", [part.at("part"), whole.at("whole"), part.at("actual")])


def share_and_item(share: Share, draw: Draw) -> Draft:
    """A share, and another item's figure."""
    head, tail = draw.in_two()
    part, whole = share.part.fact, share.whole.fact
    claim = about_share(share, head, style="opening")
    claim.percentage(part.units, whole.units, capped=share.nested)
    aside = _another_item(share.scene, [share.whole, share.part], tail)
    return claim.defer_with(aside, "share_and_fact", [part.at("part"), whole.at("whole")])


def sum_and_item(addends: Addends, draw: Draw) -> Draft:
    """A sum of named figures, and another item's figure."""
    head, tail = draw.in_two()
    facts = addends.facts
    total = sum([fact.units for fact in facts])
    claim = about_addends(addends, head, style="opening")
    claim.state(stated(head, total), addends.scene.unit)
    aside = _another_item(addends.scene, addends.spots, tail)
    return claim.defer_with(aside, "sum_and_fact", each_at("values", facts))


def sum_and_row(rows: Rows, draw: Draw) -> Draft:
    """As in "The wards have 120 beds in all, and Ward 4 alone has 30 beds"."""
    head, tail = draw.in_two()
    claim = about_rows(rows, head, "sum_rows", style="opening")
    total = stated(head, sum(rows.included()))
    claim.state(total, rows.unit)

    at = pick(draw.rng, [at for at, included in enumerate(rows.mask) if included])
    name, cell = rows.scene.names[at], rows.values[at]
    if not 0 < cell.units < total:
        raise Unfit
    clause = about_rows(rows, tail, "tail_row")
    clause.slots["name"] = phrase_for(name.text, name)
    clause.state(stated(tail, cell.units, ceiling=total), rows.unit)
    return claim.defer_with(clause.as_aside(cell.at("actual")), "sum_and_fact", rows.evidence())


def total_and_entry(lot: Lot, draw: Draw) -> Draft:
    """As in "The invoices come to 5,200 EUR, including the Oslo invoice at 9,000 NOK"."""
    head, tail = draw.in_two()
    lot = lot.convertible()
    claim = about_lot(lot, head, "converted_total", style="opening")
    state_worth(claim, lot.scene, sum(lot.worths()))
    entry = pick(draw.rng, lot.entries)
    aside = about_entry(lot.scene, entry, tail, "tail_entry").as_aside(entry.amount.at("actual"))
    return claim.defer_with(aside, "total_and_fact", entries_evidence(lot.scene, lot.entries))


KINDS = (
    ClaimKind("partial_claim", Change, change_to_level, weight=3),
    # Few totals have one main cause.
    ClaimKind("partial_claim", Change, change_and_cause, weight=9),
    ClaimKind("partial_claim", Change, change_and_item),
    ClaimKind("partial_claim", Share, amount_and_share, weight=3),
    ClaimKind("partial_claim", Share, share_and_item),
    ClaimKind("partial_claim", Addends, sum_and_item),
    ClaimKind("partial_claim", Rows, sum_and_row),
    ClaimKind("partial_claim", Lot, total_and_entry),
)
