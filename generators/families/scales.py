"""The family of `scaled_number_v1`: a figure restated exactly in another scale."""

from ...source.trajectory import Evidence
from ..chance import pick
from ..claim import Aside, ClaimWriter, begin
from ..family import ClaimKind, Draft, Draw, Need, Unfit
from ..quantity import SCALE_NAMES, Unit, exact_places, stated
from ..scenes.sheet import Figure, Sheet, Spot
from ..wording import Style


def about_figure(
    sheet: Sheet, spot: Spot, draw: Draw, form: str = "figure", style: Style = "any"
) -> ClaimWriter:
    """Start a claim on one cell."""
    slots = {"item": spot.name, "was": spot.was, "when": sheet.when(draw.rng, spot.period)}
    return begin(draw, sheet, form, slots, style)


def figure_aside(sheet: Sheet, spot: Spot, draw: Draw, *, dated: bool = True) -> Aside:
    """A closing clause that repeats a cell. Unless `dated`, its period is the first clause's."""
    clause = about_figure(sheet, spot, draw, "tail_figure")
    clause.slots["then"] = " " + clause.slots["when"] if dated else ""
    clause.state(stated(draw, spot.fact.units), sheet.unit)
    return clause.as_aside(spot.fact.at("actual"))


def in_full(units: int, unit: Unit) -> int:
    """A quantity with its scale multiplied in, if that is whole and large enough to rescale."""
    full, fraction = divmod(units * unit.scale, 10**unit.places)
    if fraction or full < 10_000:
        raise Unfit
    return full


def rescaled(full: int, unit: Unit, draw: Draw) -> tuple[int, Unit]:
    """The same value, exactly, in a scale other than the printed one that a writer might choose."""
    choices: list[tuple[int, Unit]] = []
    for scale in SCALE_NAMES:
        # Nobody restates a figure as "$0.083 million" or "$6,000 thousand".
        readable = scale == 1 or scale <= 2 * full < 2000 * scale
        if scale == unit.scale or not readable:
            continue
        places = exact_places(full, scale, most=1 if scale == 1000 else 4)
        if places is not None:
            units = full * 10**places // scale
            choices.append((units, Unit(places, unit.symbol, scale, unit.noun)))
    if not choices:
        raise Unfit
    return pick(draw.rng, choices)


def scale_evidence(sheet: Sheet) -> list[Evidence]:
    """Where the grounding states its scale, unless each figure carries its own."""
    return [sheet.scale_note.at("unit")] if sheet.scale_note else []


def scaled_number(figure: Figure, draw: Draw) -> Draft:
    """As in "Sales were $1.2 billion in 2019", of a table in millions."""
    sheet, fact, rng = figure.scene, figure.spot.fact, draw.rng
    printed = sheet.unit
    full = in_full(fact.units, printed)
    units, unit = rescaled(full, printed, draw)

    wrong_scale = unit.scale * pick(rng, (1000, 0.001))
    errs_in_scale = not draw.truth and rng.random() < 0.12
    if errs_in_scale and unit.scale > 1 and wrong_scale in SCALE_NAMES:
        unit.scale = int(wrong_scale)
        if unit.scale in (1, printed.scale):
            raise Unfit
    else:
        # The zeros that the printed scale implies stay zeros.
        step = max(printed.scale // 10**printed.places, 1) if unit.scale == 1 else 1
        units = stated(draw, units // step) * step
        if unit.places and units % 10 == 0:
            raise Unfit

    claim = about_figure(sheet, figure.spot, draw)
    claim.state(units, unit)
    arguments = {"value": str(full), "coefficient": claim.claimed, "multiplier": str(unit.scale)}
    evidence = [fact.at("value"), *scale_evidence(sheet)]
    return claim.call("scaled_number_v1", arguments, evidence)


KINDS = (ClaimKind("scaled_number", Figure, scaled_number, needs=[Need.LARGE_FIGURES]),)
