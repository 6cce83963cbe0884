"""Deferred although in a tool's wording: an operand is missing, or the base is not positive.

No such claim is supported. Most are made by the tool family's own function, on the twin's topic
with one name or period changed, so that only the grounding tells them from a call.
"""

import re
from copy import copy
from random import Random

from msgspec.structs import asdict, replace

from ...source.text.lexicon import GRAMMAR, NEUTRAL
from ...source.text.words import read_words
from ..chance import between, pick
from ..family import ClaimKind, Draft, Draw, Make, Need, Unfit
from ..page import mark
from ..quantity import Unit, stated
from ..scenes.basket import RATE_PLACES, Lot
from ..scenes.roster import Rows
from ..scenes.sheet import Addends, Change, Pair, Period, Share, Sheet, Spot
from .aggregates import about_rows, sum_addends
from .currencies import about_lot, state_worth
from .percentages import percent_change, ratio_percent, relative_percent

#: How often a claim on an item lacks that item, and not a period.
_ABSENT_ITEMS = 0.6
_IDLE = NEUTRAL | GRAMMAR["totals"]
_YEAR = re.compile(r"[0-9]{4}$")
# Beside these too, an undefined result would be about a change far more often than a call is.
_OF_EXTENDED = ("difference", "mean")
_LOT_FORMS = ("converted_total", "largest", "smallest")


class _AbsentPeriod(Period, gc=False):
    """A period that the grounding lacks."""

    @property
    def marked(self) -> str:
        return mark("absent", self.name)

    @property
    def marked_long(self) -> str:
        return mark("absent", self.long)


def unlisted(sheet: Sheet, rng: Random, like: Spot) -> tuple[Spot, str]:
    """A spot that is renamed for an item that the grounding lacks, and that item's name."""
    if not sheet.absent:
        raise Unfit
    name = pick(rng, sheet.absent)
    said = {word.stem for word in read_words(name.text) if word.stem and word.text not in _IDLE}
    if said <= {word.stem for word in read_words(sheet.grounding)}:
        # A title, a heading and a label could together be taken to name it.
        raise Unfit
    marked = mark("absent", name.text) + sheet.part_words(like.part)
    return replace(like, name=marked, text=name.text, was=name.was), name.text


def _as_a_call(make: Make, topic: object, draw: Draw, relation: str) -> Draft:
    """A tool family's claim as a deferral, without the evidence for its operands."""
    draft = make(topic, _either_way(draw))
    assert draft.call
    evidence = [
        span
        for span in draft.evidence
        if span.field == "claim" or span.argument.partition("[")[0] not in draft.call.arguments
    ]
    return replace(draft, evidence=evidence, relation=relation, call=None, slip=None)


def _either_way(draw: Draw) -> Draw:
    """Half of the calls state a false value, so half of their look-alikes do."""
    return draw.with_truth(draw.rng.random() < 0.5)


def _lacking(sheet: Sheet, spots: list[Spot], at: int, rng: Random) -> tuple[Sheet, list[Spot]]:
    """The sheet and spots, with the spot `at` renamed for an absent item or all in other years."""
    # A total is never left out, so for one it is the period that must be missing.
    if spots[at].line.kind == "item" and sheet.absent and rng.random() < _ABSENT_ITEMS:
        renamed = spots.copy()
        renamed[at], _ = unlisted(sheet, rng, spots[at])
        return sheet, renamed
    return _in_other_years(sheet, [spot.period for spot in spots], rng), spots


def _in_other_years(sheet: Sheet, named: list[int], rng: Random) -> Sheet:
    """The sheet as if dated so that the first or last named period lies just outside the real."""
    endings = [_YEAR.search(period.name) for period in sheet.periods]
    years = [int(ending[0]) for ending in endings if ending]
    if len(years) < len(endings) or sheet.period_noun == "day":
        raise Unfit
    if rng.random() < 0.5:
        absent, year = min(named), min(years) - 1
    else:
        absent, year = max(named), max(years) + 1
    if str(year) in sheet.grounding:
        raise Unfit

    shift = year - years[absent]
    dated = copy(sheet)
    dated.periods = [_shifted(period, shift) for period in sheet.periods]
    dated.periods[absent] = _AbsentPeriod(**asdict(dated.periods[absent]))
    return dated


def _shifted(period: Period, years: int) -> Period:
    def moved(text: str) -> str:
        return _YEAR.sub(lambda year: str(int(year[0]) + years), text)

    return replace(period, name=moved(period.name), long=moved(period.long))


def _missing(make: Make, topic: Change | Share | Pair | Addends, draw: Draw) -> Draft:
    draft = _as_a_call(make, topic, draw, "absent")
    absent = [span for span in draft.evidence if span.argument == "absent"]
    if len(absent) != 1:
        raise Unfit
    name = draft.claim[absent[0].start : absent[0].end]
    if name.casefold() in topic.scene.grounding.casefold():
        raise Unfit
    return draft


def missing_in_change(change: Change, draw: Draw) -> Draft:
    """A change in a year, or of an item, that the sheet lacks."""
    sheet, spots = _lacking(change.scene, [change.old, change.new], 0, draw.rng)
    return _missing(percent_change, Change(sheet, *spots), draw)


def missing_in_share(share: Share, draw: Draw) -> Draft:
    """A share in a year, or of an item, that the sheet lacks."""
    sheet, (part, whole) = _lacking(share.scene, [share.part, share.whole], 0, draw.rng)
    return _missing(ratio_percent, replace(share, scene=sheet, part=part, whole=whole), draw)


def missing_in_pair(pair: Pair, draw: Draw) -> Draft:
    """A comparison in a year, or with an item, that the sheet lacks."""
    at = between(draw.rng, 0, 1)
    sheet, spots = _lacking(pair.scene, [pair.first, pair.second], at, draw.rng)
    return _missing(relative_percent, Pair(sheet, *spots), draw)


def missing_addend(addends: Addends, draw: Draw) -> Draft:
    """A sum with a year, or an item, that the sheet lacks."""
    at = between(draw.rng, 0, len(addends.spots) - 1) if addends.over == "items" else 0
    sheet, spots = _lacking(addends.scene, addends.spots, at, draw.rng)
    return _missing(sum_addends, replace(addends, scene=sheet, spots=spots), draw)


def missing_column(rows: Rows, draw: Draw) -> Draft:
    """The sum of a measure that the roster lacks."""
    if not rows.scene.absent:
        raise Unfit
    measure = pick(draw.rng, rows.scene.absent)
    unit = mark("absent", measure.unit)
    claim = about_rows(rows, draw, "sum_rows")
    claim.slots |= {"verb": rows.scene.about_rows(measure.verb), "unit": unit}
    typical = sum(draw.rng.uniform(*measure.range) for _ in rows.included())
    total = stated(_either_way(draw), round(typical * 10**measure.places))
    claim.state(max(total, 2), Unit(measure.places, noun=" " + unit))
    return claim.defer_absent(measure.unit)


def missing_rate(lot: Lot, draw: Draw) -> Draft:
    """The total, largest or smallest of the batch that lacks a rate."""
    basket, rng = lot.scene, draw.rng
    if not lot.batch:
        # Its twin would be the only one to name its entries.
        raise Unfit
    lot = next(batch for batch in basket.batches if not batch.has_all_rates)
    unrated = next(entry for entry in lot.entries if not entry.rate)
    form = draw.twins_form if draw.twins_form in _LOT_FORMS else pick(rng, _LOT_FORMS)
    claim = about_lot(lot, _either_way(draw), form)
    if form == "converted_total":
        known = [entry.worth for entry in lot.entries if entry.rate]
        guessed = known[0] * between(rng, 700, 1300) // 1000 + 10**RATE_PLACES
        state_worth(claim, basket, sum(known) + guessed)
    else:
        claim.slots["value"] = basket.item(pick(rng, lot.entries).named)
    return claim.defer("unrated", [unrated.currency.at("currency")])


def _period_of_a_loss(base: Spot, periods: range, rng: Random) -> int:
    """One of the periods in which the base's line is negative or nil."""
    losing = [period for period in periods if base.line.cells[period][base.part].units <= 0]
    if not losing:
        raise Unfit
    return pick(rng, losing)


def _undefined(make: Make, topic: object, base: Spot, draw: Draw) -> Draft:
    """The topic's spots keep the twin's figures, so the value is one that a call could state."""
    draft = _as_a_call(make, topic, draw, "base_not_positive")
    cell = base.line.cells[base.period][base.part]
    draft.evidence.append(cell.at("base"))
    return draft


def change_from_a_loss(change: Change, draw: Draw) -> Draft:
    """A percentage change from a figure that is negative or nil."""
    sheet = change.scene
    period = _period_of_a_loss(change.old, range(len(sheet.periods) - 1), draw.rng)
    old = replace(change.old, period=period)
    new = replace(change.new, period=period + 1)
    return _undefined(percent_change, Change(sheet, old, new), old, draw)


def _beside_a_loss(sheet: Sheet, spot: Spot, base: Spot, rng: Random) -> tuple[Spot, Spot]:
    """The two spots, moved to a period or a column in which the base is negative or nil."""
    if len(sheet.periods) > 1:
        period = _period_of_a_loss(base, range(len(sheet.periods)), rng)
        return replace(spot, period=period), replace(base, period=period)

    losing = [part for part, cell in enumerate(base.line.cells[0]) if cell.units <= 0]
    if not losing or spot.part != base.part:
        raise Unfit
    part = pick(rng, losing)
    moved = [sheet.spot(rng, one.line, 0, part, nil=True) for one in (spot, base)]
    return replace(moved[0], fact=spot.fact), replace(moved[1], fact=base.fact)


def share_of_a_loss(share: Share, draw: Draw) -> Draft:
    """A percentage of a figure that is negative or nil."""
    part, whole = _beside_a_loss(share.scene, share.part, share.whole, draw.rng)
    return _undefined(ratio_percent, replace(share, part=part, whole=whole), whole, draw)


def more_than_a_loss(pair: Pair, draw: Draw) -> Draft:
    """So many percent more than a figure that is negative or nil."""
    first, base = _beside_a_loss(pair.scene, pair.first, pair.second, draw.rng)
    return _undefined(relative_percent, Pair(pair.scene, first, base), base, draw)


KINDS = (
    ClaimKind("missing_evidence", Change, missing_in_change),
    ClaimKind("missing_evidence", Share, missing_in_share),
    ClaimKind("missing_evidence", Pair, missing_in_pair),
    ClaimKind("missing_evidence", Addends, missing_addend),
    ClaimKind(
        "missing_evidence", Rows, missing_column, needs=[Need.MISSING_COLUMN], unlike=["count"]
    ),
    ClaimKind(
        "missing_evidence",
        Lot,
        missing_rate,
        needs=[Need.MISSING_RATE],
        unlike=["basis_present", "basis_absent"],
    ),
    ClaimKind(
        "undefined_result", Change, change_from_a_loss, needs=[Need.LOSS], unlike=_OF_EXTENDED
    ),
    ClaimKind("undefined_result", Share, share_of_a_loss, needs=[Need.LOSS]),
    ClaimKind("undefined_result", Pair, more_than_a_loss, needs=[Need.LOSS]),
)
