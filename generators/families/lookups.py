"""Deferred because nothing is computed: fields, owners, states at a date, and a rule's scope."""

from typing import Any

from ...source.trajectory import Evidence
from ..chance import between, pick, two
from ..claim import ClaimWriter, begin, unit_words
from ..dates import write_date
from ..family import ANY_TOPIC, ClaimKind, Draft, Draw, Need, Unfit
from ..page import mark, phrase_for
from ..quantity import Unit, stated
from ..scenes.basket import Lot
from ..scenes.document import Document, Holding
from ..scenes.roster import Rows
from ..scenes.sheet import Change, Figure, Share, Sheet, Spot
from .aggregates import about_rows
from .currencies import about_entry
from .scales import about_figure


def _name_holder(
    scene: Document, holdings: list[Holding], draw: Draw, form: str
) -> tuple[ClaimWriter, Evidence]:
    """A claim that names a site's holder or, falsely, another's; and where the true one stands."""
    holding, other = two(draw.rng, holdings)
    named = holding if draw.truth else other
    claim = begin(draw, scene, form, {"site": phrase_for(holding.site)})
    claim.name(named.holder.text)
    return claim, holding.holder.at("actual")


def owner(topic: Any, draw: Draw) -> Draft:
    """As in "The Leeds depot is owned by Harker Ltd"."""
    claim, actual = _name_holder(topic.scene, topic.scene.notes.owners, draw, "owner")
    return claim.defer("owner", [actual])


def _manager(scene: Document, draw: Draw) -> Draft:
    claim, actual = _name_holder(scene, scene.notes.managers, draw, "manager")
    return claim.defer("manager", [actual])


def status(topic: Any, draw: Draw) -> Draft:
    """As in "The licence was in force on 3 May 2021"."""
    permit, rng = topic.scene.notes.permit, draw.rng
    first, last = permit.start.units, permit.end.units
    inside = rng.random() < 0.55
    before = first - between(rng, 2, 400)
    after = last + between(rng, 2, 400)
    outside = pick(rng, (before, after))

    slots = {"permit": phrase_for(permit.name), "site": phrase_for(permit.site)}
    claim = begin(draw, topic.scene, "status", slots)
    claim.rise = inside == draw.truth
    day = between(rng, first + 1, last - 1) if inside else outside
    claim.name(write_date(day, style=between(rng, 0, 1)))
    relation = "in_force" if claim.rise else "not_in_force"
    return claim.defer(relation, [permit.start.at("start"), permit.end.at("end")])


def rule(topic: Any, draw: Draw) -> Draft:
    """As in "An order of $900 needs approval", of a rule for orders above $500."""
    note, rng = topic.scene.notes.limit, draw.rng
    limit = note.limit.units
    if draw.truth:
        value = between(rng, limit + 1, 2 * limit)
    else:
        value = between(rng, max(limit // 2, 2), limit - 1)
    slots = {
        "case": phrase_for(note.rule.case, note.cases),
        "cases": phrase_for(note.rule.cases),
        "outcome": phrase_for(note.rule.outcome, note.outcomes),
    }
    claim = begin(draw, topic.scene, "rule", slots)
    claim.slots["value"] = mark("claimed", f"{note.unit.symbol}{value:,}") + unit_words(
        note.unit.noun
    )
    claim.claimed = str(value)
    return claim.defer("within_rule", [note.limit.at("limit")])


def _figure(sheet: Sheet, spot: Spot, draw: Draw) -> Draft:
    """Look up this cell or, where the sheet has them, often a manager or a rate."""
    rng = draw.rng
    if sheet.notes.managers and rng.random() < 0.6:
        return _manager(sheet, draw)
    unit = sheet.unit
    of_a_rate = sheet.has_rates and rng.random() < 0.6
    if of_a_rate:
        spot = sheet.rate(rng, spot.period)
        unit = Unit(spot.fact.places)
    claim = about_figure(sheet, spot, draw)
    claim.state(stated(draw, spot.fact.units, spot.a_period_off()), unit, percent=of_a_rate)
    return claim.defer("figure", [spot.fact.at("actual")])


def figure(topic: Figure, draw: Draw) -> Draft:
    """As in "Sales were $450 in 2019", in the scale in which it is printed."""
    return _figure(topic.scene, topic.spot, draw)


def figure_of_change(change: Change, draw: Draw) -> Draft:
    """The new figure of a change."""
    return _figure(change.scene, change.new, draw)


def figure_of_share(share: Share, draw: Draw) -> Draft:
    """The part or the whole of a share."""
    return _figure(share.scene, pick(draw.rng, (share.part, share.whole)), draw)


def row_field(rows: Rows, draw: Draw) -> Draft:
    """One row's category or figure."""
    roster, rng = rows.scene, draw.rng
    at = between(rng, 0, len(roster.names) - 1)
    if roster.categories and rng.random() < 0.4:
        category, cells = pick(rng, roster.categories)
        relation, actual = "field", cells[at]
        value = actual.text if draw.truth else pick(rng, cells).text
        if (value == actual.text) != draw.truth:
            raise Unfit
        claim = about_rows(rows, draw, "row_field")
        claim.slots["predicate"] = roster.has_value(category, mark("claimed", value)).format(
            was="was"
        )
    else:
        relation, actual = "figure", rows.values[at]
        row_above = rows.values[at - 1]
        claim = about_rows(rows, draw, "row_figure")
        claim.state(stated(draw, actual.units, row_above.units), rows.unit)
    claim.slots["name"] = phrase_for(roster.names[at].text, roster.names[at])
    return claim.defer(relation, [actual.at("actual")])


def entry_amount(lot: Lot, draw: Draw) -> Draft:
    """As in "The Oslo invoice is for 1,200 NOK"."""
    entry = pick(draw.rng, lot.entries)
    claim = about_entry(lot.scene, entry, draw, "entry_amount")
    return claim.defer("figure", [entry.amount.at("actual")])


KINDS = (
    ClaimKind("policy_membership", ANY_TOPIC, rule, needs=[Need.RULE]),
    ClaimKind("temporal_status", ANY_TOPIC, status, needs=[Need.PERMIT]),
    ClaimKind("ownership", ANY_TOPIC, owner, needs=[Need.OWNERS]),
    ClaimKind("entity_field", Figure, figure, needs=[Need.MANAGERS]),
    ClaimKind("entity_field", Change, figure_of_change, needs=[Need.MANAGERS]),
    ClaimKind("entity_field", Share, figure_of_share, needs=[Need.MANAGERS]),
    ClaimKind("entity_field", Rows, row_field),
    ClaimKind("entity_field", Lot, entry_amount),
)
