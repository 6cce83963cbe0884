"""The two families of `masked_aggregate_v1`, and the openings that their deferred twins share."""

from collections.abc import Sequence

from ...source.trajectory import Evidence
from ..chance import between, pick
from ..claim import ClaimWriter, begin, unit_words
from ..columns import listed_names
from ..family import ClaimKind, Draft, Draw, Unfit
from ..grammar import is_said
from ..page import Mention, each_at, mark, quote
from ..quantity import PRINTED_SCALES, grouped, stated
from ..scenes.roster import Rows
from ..scenes.sheet import Addends, Sheet, Spot, Threshold
from ..wording import Style

_TOOL = "masked_aggregate_v1"


def about_addends(
    addends: Addends, draw: Draw, verb: str = "sum", style: Style = "any"
) -> ClaimWriter:
    """Start a claim on figures that are named one by one. `verb` opens the name of its form."""
    sheet = addends.scene
    form = f"{verb}_{addends.over}"
    slots = sheet.named(draw.rng, addends.spots, addends.over)
    if addends.over == "items":
        slots["items"] = listed_names(sheet, addends.spots)
    elif verb in ("sum", "average") and draw.rng.random() < 0.5:
        first = addends.spots[0]
        terse = sheet.prefixed("total" if verb == "sum" else verb, first.text, first.line)
        if terse:
            form += "_terse"
            slots["terse"] = _terse(sheet, first, terse)
            slots["is"] = "is" if slots["was"] == "was" else "are"
    return begin(draw, sheet, form, slots, style)


def _terse(sheet: Sheet, spot: Spot, terse: str) -> str:
    """A name after "total" or "average". That word says the relation, and so is no part of it."""
    word, _, rest = terse.partition(" ")
    return f"{word} {sheet.phrase(rest, spot.line, spot.part)}"


def about_rows(rows: Rows, draw: Draw, form: str, style: Style = "any") -> ClaimWriter:
    """Start a claim on some or all rows of a roster."""
    roster = rows.scene
    which = f" that {rows.plural_predicate}" if rows.predicate else ""
    slots = {
        "rows": f"the {roster.nouns}{which}",
        "verb": roster.about(rows.measure, rows.measure.verb),
        "unit": roster.about(rows.measure, rows.measure.unit),
        "title": quote(roster.title),
        "noun": roster.noun,
        "nouns": roster.nouns,
    }
    return begin(draw, roster, form, slots, style)


def flipped(draw: Draw, mask: list[bool], allowed: Sequence[int]) -> dict[str, list[bool]]:
    """A slip: the mask with one of the allowed rows wrongly in or out."""
    at = pick(draw.rng, allowed)
    wrong = mask.copy()
    wrong[at] = not wrong[at]
    return {"include": wrong}


def _sum(
    claim: ClaimWriter,
    values: list[Mention],
    mask: list[bool],
    evidence: list[Evidence],
    flippable: list[int],
) -> Draft:
    arguments = {
        "operation": "sum",
        "values": [fact.text for fact in values],
        "include": mask,
        "claimed": claim.claimed,
    }
    slip = flipped(claim.draw, mask, flippable) if flippable else None
    return claim.call(_TOOL, arguments, evidence, slip)


def sum_addends(addends: Addends, draw: Draw) -> Draft:
    """As in "Wages and rent came to $900 in 2019"."""
    facts = addends.facts
    total = sum([fact.units for fact in facts])
    first_twice = total - facts[-1].units + facts[0].units
    claim = about_addends(addends, draw)
    claim.state(stated(draw, total, first_twice), addends.scene.unit)
    mask = [True] * len(facts)
    return _sum(claim, facts, mask, each_at("values", facts), flippable=[])


def sum_rows(rows: Rows, draw: Draw) -> Draft:
    """As in "The wards in the north have 120 beds in all"."""
    values = rows.included()
    claim = about_rows(rows, draw, "sum_rows")
    total = sum(values)
    if total < 3:
        raise Unfit
    a_row_less = total - values[-1]
    a_row_more = total + rows.values[0].units
    units = stated(draw, total, a_row_less, a_row_more)
    # The unit is a plural.
    claim.state(max(units, 2), rows.unit)
    not_nil = [at for at, fact in enumerate(rows.values) if fact.units]
    return _sum(claim, rows.values, rows.mask, rows.evidence(), flippable=not_nil)


def _count(claim: ClaimWriter, mask: list[bool], tested: list[Mention]) -> Draft:
    arguments = {"operation": "count", "include": mask, "claimed": claim.claimed}
    slip = flipped(claim.draw, mask, range(len(mask)))
    return claim.call(_TOOL, arguments, each_at("include", tested), slip)


def state_count(claim: ClaimWriter, rows: Rows, value: int, qualifier: str = "") -> None:
    """State how many rows meet the condition, with the verbs that agree."""
    claim.count(value, rows.scene.noun, rows.scene.nouns, qualifier)
    singular = value == 1 and not claim.wording.question
    if singular and "{was}" in rows.predicate:
        # Whether the verb agrees with "one" or with the plural noun depends on the wording.
        raise Unfit
    claim.slots["was"] = "was" if singular else "were"
    claim.slots["predicate"] = rows.plural_predicate


def count_rows(rows: Rows, draw: Draw) -> Draft:
    """As in "Three wards have more than 20 beds"."""
    claim = about_rows(rows, draw, "count_rows" if rows.predicate else "count_all")
    value = sum(rows.mask)
    if not draw.truth:
        value += pick(draw.rng, (-2, -1, -1, -1, 1, 1, 1, 2))
    if value < 1:
        raise Unfit
    state_count(claim, rows, value)
    return _count(claim, rows.mask, rows.tested)


def count_beyond(threshold: Threshold, draw: Draw) -> Draft:
    """As in "Sales were above $500 in two years"."""
    sheet, spots, rng = threshold.scene, threshold.spots, draw.rng
    if threshold.over == "periods" and not sheet.complete:
        raise Unfit
    mask = [(spot.fact.units > threshold.limit) == threshold.above for spot in spots]
    value = sum(mask)
    if not draw.truth:
        # Any other count is as likely as the true one, which was drawn evenly too.
        value = (value + between(rng, 0, len(mask) - 2)) % len(mask) + 1

    unit = sheet.unit
    noun = sheet.period_noun if threshold.over == "periods" else "item"
    digits = grouped(threshold.limit, unit.places).removesuffix(".0")
    limit = mark("filter", unit.symbol + digits + PRINTED_SCALES[unit.scale])
    slots = {"item": spots[0].name, "was": spots[0].was, "periods": noun + "s"}
    is_named = threshold.over == "periods" and is_said(unit.noun, slots)
    slots["limit"] = limit if is_named else limit + unit_words(unit.noun)
    claim = begin(draw, sheet, f"count_{threshold.over}", slots)
    if threshold.over == "items":
        claim.slots["title"] = quote(sheet.title.lower()) + sheet.part_words(spots[0].part)
        claim.slots["when"] = sheet.when(rng, spots[0].period)
        claim.slots["was"] = "was" if value == 1 and not claim.wording.question else "were"
    claim.rise = threshold.above
    claim.count(value, noun, noun + "s")
    return _count(claim, mask, [spot.fact for spot in spots])


KINDS = (
    ClaimKind("count", Rows, count_rows),
    ClaimKind("count", Threshold, count_beyond),
    ClaimKind("sum", Rows, sum_rows),
    ClaimKind("sum", Addends, sum_addends),
)
