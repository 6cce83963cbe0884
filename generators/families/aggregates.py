"""The two families of `masked_aggregate_v1`, and the openings that their deferred twins share."""

from ...source.trajectory import Evidence
from ..chance import between, pick
from ..claim import Claim, begin
from ..family import Draft, Draw, Unfit
from ..page import each_at, mark
from ..quantity import SCALE_NAMES, Unit, grouped, stated
from ..scenes.roster import Rows
from ..scenes.sheet import Addends, Threshold

_TOOL = "masked_aggregate_v1"


def about_addends(addends: Addends, draw: Draw, verb: str = "sum", **kind: bool) -> Claim:
    sheet, form = addends.scene, f"{verb}_{addends.over}"
    slots = sheet.named(draw.rng, addends.spots, addends.over)
    if addends.over != "items" and draw.rng.random() < 0.5:
        first = addends.spots[0]
        terse = sheet.prefixed("total" if verb == "sum" else verb, first.name, first.line)
        if terse:
            form += "_terse"
            slots |= {"terse": terse, "is": "is" if slots["was"] == "was" else "are"}
    return begin(draw, sheet, form, slots, **kind)


def about_rows(rows: Rows, draw: Draw, form: str, **kind: bool) -> Claim:
    roster, measure = rows.scene, rows.measure
    which = f" that {rows.predicate.replace('{was}', 'were')}" if rows.predicate else ""
    slots = {
        "rows": f"the {roster.nouns}{which}",
        "verb": measure.verb,
        "unit": measure.unit,
        "title": roster.title,
    }
    return begin(draw, roster, form, slots | {"noun": roster.noun, "nouns": roster.nouns}, **kind)


def unit_of(rows: Rows, places: int = 0) -> Unit:
    return Unit(rows.measure.places + places, noun=f" {rows.measure.unit}")


def included(rows: Rows) -> list[int]:
    """The values to add up: two or more, or the claim would be a look-up."""
    values = [fact.units for fact, on in zip(rows.values, rows.mask, strict=True) if on]
    if len(values) < 2:
        raise Unfit
    return values


def rows_evidence(rows: Rows) -> list[Evidence]:
    return each_at("values", rows.values) + (
        each_at("include", rows.tested) if rows.predicate else []
    )


def _flipped(draw: Draw, mask: list[bool], allowed: list[int]) -> dict[str, list[bool]]:
    at = pick(draw.rng, allowed)
    return {"include": [on != (index == at) for index, on in enumerate(mask)]}


def sum_addends(addends: Addends, draw: Draw) -> Draft:
    facts = [spot.fact for spot in addends.spots]
    claim, total = about_addends(addends, draw), sum([fact.units for fact in facts])
    claim.state(stated(draw, total, total - facts[-1].units + facts[0].units), addends.scene.unit)
    mask = [True] * len(facts)
    arguments = {
        "operation": "sum",
        "values": [fact.text for fact in facts],
        "include": mask,
        "claimed": claim.claimed,
    }
    return claim.call(
        _TOOL, arguments, each_at("values", facts), _flipped(draw, mask, [len(mask) - 1])
    )


def sum_rows(rows: Rows, draw: Draw) -> Draft:
    values, claim = included(rows), about_rows(rows, draw, "sum_rows")
    total = sum(values)
    if total < 3:
        raise Unfit
    claim.state(
        max(stated(draw, total, total - values[-1], total + rows.values[0].units), 2), unit_of(rows)
    )
    arguments = {
        "operation": "sum",
        "values": [fact.text for fact in rows.values],
        "include": rows.mask,
    }
    slip = _flipped(draw, rows.mask, [at for at, fact in enumerate(rows.values) if fact.units])
    return claim.call(_TOOL, arguments | {"claimed": claim.claimed}, rows_evidence(rows), slip)


def _count(claim: Claim, draw: Draw, mask: list[bool], evidence: list[Evidence]) -> Draft:
    arguments = {"operation": "count", "include": mask, "claimed": claim.claimed}
    return claim.call(_TOOL, arguments, evidence, _flipped(draw, mask, list(range(len(mask)))))


def state_count(claim: Claim, rows: Rows, value: int, qualifier: str = "") -> None:
    claim.count(value, rows.scene.noun, rows.scene.nouns, qualifier)
    if value == 1 and "{was}" in rows.predicate and not claim.wording.question:
        # Whether the verb agrees with "one" or with the plural noun depends on the wording.
        raise Unfit
    claim.slots["was"] = "was" if value == 1 and not claim.wording.question else "were"
    claim.slots["predicate"] = rows.predicate.replace("{was}", "were")


def count_rows(rows: Rows, draw: Draw) -> Draft:
    claim, actual = (
        about_rows(rows, draw, "count_rows" if rows.predicate else "count_all"),
        sum(rows.mask),
    )
    value = actual if draw.truth else actual + pick(draw.rng, (-2, -1, -1, -1, 1, 1, 1, 2))
    if value < 1:
        raise Unfit
    state_count(claim, rows, value)
    return _count(claim, draw, rows.mask, each_at("include", rows.tested))


def count_beyond(threshold: Threshold, draw: Draw) -> Draft:
    sheet, spots, rng = threshold.scene, threshold.spots, draw.rng
    mask = [(spot.fact.units > threshold.limit) == threshold.above for spot in spots]
    # Any other count is as likely as the true one, which was drawn evenly too.
    value = (
        sum(mask) if draw.truth else (sum(mask) + between(rng, 0, len(mask) - 2)) % len(mask) + 1
    )
    unit, noun = sheet.unit, sheet.period_noun if threshold.over == "periods" else "item"
    limit = (
        unit.symbol
        + grouped(threshold.limit, unit.places).removesuffix(".0")
        + SCALE_NAMES[unit.scale]
    )
    slots = {
        "item": spots[0].name,
        "was": spots[0].was,
        "periods": noun + "s",
        "limit": mark("filter", limit) + unit.noun,
    }
    claim = begin(draw, sheet, f"count_{threshold.over}", slots)
    if threshold.over == "items":
        slots["title"], slots["when"] = (
            sheet.title.lower() + sheet.parts[spots[0].part],
            sheet.when(rng, spots[0].period),
        )
        slots["was"] = "was" if value == 1 and not claim.wording.question else "were"
    claim.rise = threshold.above
    claim.count(value, noun, noun + "s")
    return _count(claim, draw, mask, each_at("include", [spot.fact for spot in spots]))
