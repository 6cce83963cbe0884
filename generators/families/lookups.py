"""Deferred because nothing is computed: fields, owners, states at a date, and the scope of a rule."""

from typing import Any

from ..chance import between, pick, two
from ..claim import begin
from ..family import Draft, Draw, Unfit
from ..page import mark
from ..quantity import Unit, stated
from ..scenes.basket import Lot
from ..scenes.document import Document, Holding, write_date
from ..scenes.roster import Rows
from ..scenes.sheet import Change, Figure, Share, Sheet, Spot
from .aggregates import about_rows, unit_of
from .currencies import about_lot
from .percentages import a_period_off
from .scales import about_figure


def _holder(scene: Document, holdings: list[Holding], draw: Draw, form: str) -> Draft:
    holding, other = two(draw.rng, holdings)
    claim = begin(draw, scene, form, {"site": holding.site})
    claim.name((holding if draw.truth else other).holder.text)
    return claim.defer(form, [holding.holder.at("actual")])


def owner(topic: Any, draw: Draw) -> Draft:
    return _holder(topic.scene, topic.scene.notes.owners, draw, "owner")


def status(topic: Any, draw: Draw) -> Draft:
    permit, rng = topic.scene.notes.permit, draw.rng
    first, last, inside = permit.start.units, permit.end.units, rng.random() < 0.55
    outside = pick(rng, (first - between(rng, 2, 400), last + between(rng, 2, 400)))
    claim = begin(draw, topic.scene, "status", {"permit": permit.name, "site": permit.site})
    claim.rise = inside == draw.truth
    claim.name(
        write_date(between(rng, first + 1, last - 1) if inside else outside, between(rng, 0, 1))
    )
    return claim.defer(
        "in_force" if claim.rise else "not_in_force",
        [permit.start.at("start"), permit.end.at("end")],
    )


def rule(topic: Any, draw: Draw) -> Draft:
    note, rng = topic.scene.notes.limit, draw.rng
    limit = note.limit.units
    value = (
        between(rng, limit + 1, 2 * limit)
        if draw.truth
        else between(rng, max(limit // 2, 2), limit - 1)
    )
    slots = {"case": note.rule.case, "cases": note.rule.cases, "outcome": note.rule.outcome}
    claim = begin(draw, topic.scene, "rule", slots)
    claim.slots["value"] = mark("claimed", f"{note.unit.symbol}{value:,}") + note.unit.noun
    claim.claimed = str(value)
    return claim.defer("within_rule", [note.limit.at("limit")])


def _figure(sheet: Sheet, spot: Spot, draw: Draw) -> Draft:
    if sheet.notes.managers and draw.rng.random() < 0.6:
        return _holder(sheet, sheet.notes.managers, draw, "manager")
    claim = about_figure(sheet, spot, draw)
    rates = [line for line in sheet.lines if line.kind == "rate"]
    if rates and draw.rng.random() < 0.6:
        spot = sheet.spot(draw.rng, pick(draw.rng, rates), spot.period, 0)
        claim.slots |= {"item": spot.name, "was": spot.was}
        unit = Unit(len(spot.fact.text.partition(".")[2]))
        claim.state(stated(draw, spot.fact.units, a_period_off(spot)), unit, percent=True)
    else:
        claim.state(stated(draw, spot.fact.units, a_period_off(spot)), sheet.unit)
    return claim.defer("figure", [spot.fact.at("actual")])


def figure(topic: Figure, draw: Draw) -> Draft:
    return _figure(topic.scene, topic.spot, draw)


def figure_of_change(change: Change, draw: Draw) -> Draft:
    return _figure(change.scene, change.new, draw)


def figure_of_share(share: Share, draw: Draw) -> Draft:
    return _figure(share.scene, pick(draw.rng, (share.part, share.whole)), draw)


def row_field(rows: Rows, draw: Draw) -> Draft:
    roster, rng = rows.scene, draw.rng
    at = between(rng, 0, len(roster.names) - 1)
    if roster.categories and rng.random() < 0.4:
        category, cells = pick(rng, roster.categories)
        value = cells[at].text if draw.truth else pick(rng, cells).text
        if (value == cells[at].text) != draw.truth:
            raise Unfit
        claim, actual = about_rows(rows, draw, "row_field"), cells[at]
        claim.slots["predicate"] = category.phrase.format(was="was", value=mark("claimed", value))
    else:
        claim, actual = about_rows(rows, draw, "row_figure"), rows.values[at]
        units = stated(draw, actual.units, rows.values[at - 1].units)
        if units == 1:
            raise Unfit
        claim.state(units, unit_of(rows))
    claim.slots["name"] = roster.names[at].text
    return claim.defer("figure" if claim.claimed else "field", [actual.at("actual")])


def rate(lot: Lot, draw: Draw) -> Draft:
    basket, quoted = lot.scene, pick(draw.rng, lot.entries).rate
    if basket.notes.managers and draw.rng.random() < 0.6:
        return _holder(basket, basket.notes.managers, draw, "manager")
    if quoted is None or quoted is basket.home:
        raise Unfit
    whole, _, decimals = quoted.value.text.partition(".")
    claim = about_lot(lot, draw, "rate")
    claim.slots["foreign"] = quoted.currency.text
    claim.state(stated(draw, int(whole + decimals)), Unit(len(decimals)))
    return claim.defer("figure", [quoted.value.at("actual")])
