"""Claims on the rows of a list that are in one category, such as orders whose status is paid."""

from ...source.trajectory import Evidence
from ..chance import pick
from ..claim import ClaimWriter, begin
from ..families.aggregates import flipped
from ..family import Draft, Draw, Make, Unfit
from ..page import Mention, each_at, mark, phrase_for, quote
from ..quantity import stated
from ..scenes.sheet import Figure
from .rounding import state_mean
from .sheets import Listing, Subset, TableSheet

_TOOL = "masked_aggregate_v1"


def count_subset(subset: Subset, draw: Draw) -> Draft:
    """As in 'The status is "paid" for three of the orders'."""
    mask = subset.mask
    value = sum(mask)
    if not draw.truth:
        value = pick(draw.rng, [n for n in range(value - 2, value + 3) if 0 < n != value])
    noun, nouns = map(quote, subset.listing.nouns)
    slots = {"category": _category(subset), "filter": _value(subset), "nouns": nouns}
    claim = begin(draw, subset.scene, "count_category", slots)
    claim.count(value, noun, nouns)
    return claim.call(
        _TOOL,
        arguments={"operation": "count", "include": mask, "claimed": claim.claimed},
        evidence=each_at("include", subset.category.cells),
        slip=flipped(draw, mask, range(len(mask))),
    )


def sum_subset(subset: Subset, draw: Draw) -> Draft:
    """As in 'The combined amount for the orders whose status is "paid" was 310'."""
    sheet = subset.scene
    if not sheet.can_add(sheet.lines):
        raise Unfit
    facts, included = _facts(subset), _included(subset)
    total = sum(included)
    a_row_less, unfiltered = total - included[-1], sum(fact.units for fact in facts)
    claim = _about(subset, draw, "sum")
    claim.state(stated(draw, total, a_row_less, unfiltered), sheet.unit)
    arguments = {
        "operation": "sum",
        "values": [fact.text for fact in facts],
        "include": subset.mask,
        "claimed": claim.claimed,
    }
    not_nil = [at for at, fact in enumerate(facts) if fact.units]
    return claim.call(_TOOL, arguments, _evidence(subset), flipped(draw, subset.mask, not_nil))


def mean_of_subset(subset: Subset, draw: Draw) -> Draft:
    """As in 'The average price for the orders whose status is "paid" was 31'."""
    claim = _about(subset, draw, "average")
    state_mean(claim, _included(subset), subset.scene.unit)
    return claim.defer("mean", _evidence(subset))


def look_up_in_subset(look_up: Make, subset: Subset, draw: Draw) -> Draft:
    """A twin that restates the figure of one row."""
    sheet = subset.scene
    spot = sheet.spot(draw.rng, pick(draw.rng, sheet.lines), period=0, part=0)
    return look_up(Figure(sheet, spot), draw)


def _category(subset: Subset) -> str:
    return phrase_for(subset.category.name, subset.category.heading)


def _value(subset: Subset) -> str:
    return f'"{mark("filter", subset.value)}"'


def _about(subset: Subset, draw: Draw, form: str) -> ClaimWriter:
    nouns = quote(subset.listing.nouns[1])
    rows = f"the {nouns} whose {_category(subset)} is {_value(subset)}"
    return about_list(subset.scene, subset.listing, rows, draw, form)


def about_list(
    sheet: TableSheet, listing: Listing, rows: str, draw: Draw, form: str
) -> ClaimWriter:
    """Start a claim on the "sum" or the "average" of a column, over the rows that are described."""
    measure = sheet.measure
    assert measure is not None, "a list has a measure"
    slots = {"rows": rows, "was": measure.was, "measure": phrase_for(measure.text, listing.heading)}
    if measure.counted and not sheet.unit.symbol + sheet.unit.noun:
        slots["things"] = phrase_for(measure.counted, listing.heading)
        return begin(draw, sheet, f"{form}_listed_counted", slots)
    return begin(draw, sheet, f"{form}_listed", slots)


def _facts(subset: Subset) -> list[Mention]:
    return [line.cells[0][0] for line in subset.scene.lines]


def _included(subset: Subset) -> list[int]:
    """Unfit unless two or more rows count, as the claim would be a look-up."""
    values = [fact.units for fact, on in zip(_facts(subset), subset.mask, strict=True) if on]
    if sum(map(bool, values)) < 2:
        raise Unfit
    return values


def _evidence(subset: Subset) -> list[Evidence]:
    return each_at("values", _facts(subset)) + each_at("include", subset.category.cells)
