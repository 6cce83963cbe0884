"""The family of `scaled_number_v1`: a figure restated exactly in another scale."""

from ...source.trajectory import Evidence
from ..chance import pick
from ..claim import Claim, begin
from ..family import Draft, Draw, Unfit
from ..quantity import SCALE_NAMES, Unit, plain, stated
from ..scenes.sheet import Figure, Sheet, Spot


def about_figure(sheet: Sheet, spot: Spot, draw: Draw, form: str = "figure", **kind: bool) -> Claim:
    return begin(
        draw,
        sheet,
        form,
        {"item": spot.name, "was": spot.was, "when": sheet.when(draw.rng, spot.period)},
        **kind,
    )


def in_full(units: int, unit: Unit) -> int:
    full, fraction = divmod(units * unit.scale, 10**unit.places)
    if fraction or full < 10_000:
        raise Unfit
    return full


def rescaled(full: int, unit: Unit, draw: Draw) -> tuple[int, Unit]:
    """The same value, exactly, in a scale other than the printed one that a writer might choose."""
    choices: list[tuple[int, Unit]] = []
    for scale in SCALE_NAMES:
        places = next(
            (
                places
                for places in range(2 if scale == 1000 else 5)
                if full * 10**places % scale == 0
            ),
            None,
        )
        if (
            scale != unit.scale
            and places is not None
            and (scale == 1 or scale <= 10 * full < 10**5 * scale)
        ):
            choices.append(
                (full * 10**places // scale, Unit(places, unit.symbol, scale, unit.noun))
            )
    if not choices:
        raise Unfit
    return pick(draw.rng, choices)


def scale_evidence(sheet: Sheet) -> list[Evidence]:
    return [sheet.scale_note.at("unit")] if sheet.scale_note else []


def scaled_number(figure: Figure, draw: Draw) -> Draft:
    sheet, fact = figure.scene, figure.spot.fact
    full = in_full(fact.units, sheet.unit)
    units, unit = rescaled(full, sheet.unit, draw)
    wrong_scale = unit.scale * pick(draw.rng, (1000, 0.001))
    if (
        not draw.truth
        and draw.rng.random() < 0.12
        and unit.scale > 1
        and wrong_scale in SCALE_NAMES
    ):
        unit.scale = int(wrong_scale)
        if unit.scale in (1, sheet.unit.scale):
            raise Unfit
    else:
        # The zeros that the printed scale implies stay zeros.
        step = max(sheet.unit.scale // 10**sheet.unit.places, 1) if unit.scale == 1 else 1
        units = stated(draw, units // step) * step
        if unit.places and units % 10 == 0:
            raise Unfit
    claim = about_figure(sheet, figure.spot, draw)
    claim.state(units, unit)
    arguments = {"value": str(full), "coefficient": claim.claimed, "multiplier": str(unit.scale)}
    slip = (
        {"value": fact.text}
        if sheet.unit.scale > 1
        else {"multiplier": plain(unit.scale * 1000, 0)}
    )
    return claim.call(
        "scaled_number_v1", arguments, [fact.at("value"), *scale_evidence(sheet)], slip
    )
