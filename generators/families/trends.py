"""Percentages over time that are no `percent_change`: growth rates a year, and forecasts."""

from decimal import Decimal

from ..chance import pick
from ..family import ClaimKind, Draft, Draw, Unfit
from ..page import mark
from ..quantity import Unit
from ..scenes.sheet import Change, Sheet
from .percentages import about_change

# A root is not exact, so a rate that lies this near to a half could be rounded either way.
_NEAR_A_HALF = Decimal("1e-9")


def _year(sheet: Sheet, period: int) -> int:
    """The year of a period that is a whole one."""
    year = sheet.periods[period].name[-4:]
    if sheet.period_noun != "year" or not (len(year) == 4 and year.isdigit()):
        raise Unfit
    return int(year)


def annual_growth(change: Change, draw: Draw) -> Draft:
    """As in "Sales grew at a compound annual rate of 5.2% from 2016 to 2019"."""
    sheet = change.scene
    last = len(sheet.periods) - 1
    years = _year(sheet, last) - _year(sheet, 0)
    first, latest = sheet.moved(change.old, 0), sheet.moved(change.old, last)
    old, new = first.fact, latest.fact
    if years < 2 or min(old.units, new.units) < 0:
        raise Unfit

    places = pick(draw.rng, (1, 1, 2))
    whole = 100 * 10**places
    multiple = Decimal(new.units) / old.units
    rate = (multiple ** (Decimal(1) / years) - 1) * whole
    if abs(abs(rate) % 1 - Decimal("0.5")) < _NEAR_A_HALF:
        raise Unfit
    over_all_years = (multiple - 1) * whole
    slips = round(over_all_years), round(over_all_years / (years + 1))
    claim = about_change(Change(sheet, first, latest), draw, "annual_growth")
    claim.estimate(round(rate), Unit(places), *slips, percent=True)
    return claim.defer("annual_growth", [old.at("old"), new.at("new")])


def forecast(change: Change, draw: Draw) -> Draft:
    """As in "Sales are expected to rise 5% from 2019 to 2020", where the figures end in 2019.

    `percent_change` would check it if the later figure were given, so evidence is what is missing.
    """
    sheet = change.scene
    last = len(sheet.periods) - 1
    year = _year(sheet, last)
    latest = sheet.moved(change.old, last)
    if latest.fact.units < 0:
        raise Unfit

    coming = str(year + 1)
    claim = about_change(Change(sheet, latest, latest), draw.with_truth(True), "forecast")
    claim.slots["new"] = mark("absent", sheet.periods[last].name.replace(str(year), coming))
    claim.slots["is"] = "is" if latest.was == "was" else "are"
    # The past change is as likely a forecast as any.
    old, new = change.old.fact.units, change.new.fact.units
    claim.percentage(new - old, old)
    return claim.defer_absent(coming, "forecast")


KINDS = (
    # Many sheets span too few years.
    ClaimKind("other_relation", Change, annual_growth, weight=0.8),
    ClaimKind("missing_evidence", Change, forecast, weight=0.25),
)
