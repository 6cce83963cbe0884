"""A run of periods of one length, and what claims call each of them."""

import re
from itertools import pairwise

from msgspec import Struct

from ...source.text.dates import MONTHS
from ..scenes.sheet import Period
from .periods import Stamp, day_number

_ISO_DATE = re.compile(r"[0-9]{4}[-/.][0-9]{1,2}[-/.][0-9]{1,2}(?:[ T][0:.Z+]+)?")
_IN_A_YEAR = {"half-year": 2, "quarter": 4, "month": 12}
# A fiscal year of 52 weeks is a little short of a calendar year.
_LEAST_YEAR_DAYS = 350


class Timeline(Struct, frozen=True):
    """Periods, oldest first."""

    stamps: list[Stamp]
    periods: list[Period]
    #: What one of them is: "year", "month", "day" or, failing all such, "period".
    noun: str = "period"
    #: Numbers that differ by one for periods that follow each other; empty if that is not known.
    ticks: tuple[int, ...] = ()


#: For a table that gives no period.
TIMELESS = Timeline([], [Period("", "")])


def make_timeline(stamps: list[Stamp]) -> Timeline | None:
    """From distinct stamps in the file's order. None if they are not one run of periods."""
    ordered = sorted(stamps, key=lambda stamp: stamp.order)
    years = [stamp.order[0] for stamp in ordered]
    if len({stamp.length for stamp in stamps}) != 1:
        return None
    if len({stamp.order for stamp in stamps}) < len(stamps):
        return None
    # Periods without a year may run over a year's end, so only the calendar's order is trusted.
    if 0 in years and (any(years) or ordered != stamps):
        return None

    form, span = stamps[0].length
    if span:
        span = re.sub(r"^(quarter|month)s", r"\1", span)
        return _named(ordered, [f"the {span} {_date_name(stamp)}" for stamp in ordered])
    if form in _IN_A_YEAR:
        return _parts_of_years(ordered, form)
    if form == "split":
        return _named(ordered, [stamp.printed for stamp in ordered], ticks=years)
    if form == "time":
        return _named(ordered, [f"the {stamp.printed} period" for stamp in ordered])
    if form == "day" or not _is_yearly(ordered):
        return _dates(ordered)
    return Timeline(ordered, [_year(stamp) for stamp in ordered], "year", tuple(years))


def _named(
    stamps: list[Stamp], names: list[str], noun: str = "period", ticks: list[int] | None = None
) -> Timeline:
    return Timeline(stamps, [Period(name, name) for name in names], noun, tuple(ticks or ()))


def _month_name(stamp: Stamp) -> str:
    return f"{MONTHS[stamp.order[1] - 1]} {stamp.order[0]}"


def _date_name(stamp: Stamp) -> str:
    """As it is printed, but for an ISO date, which nobody says."""
    if stamp.form != "date" or not _ISO_DATE.fullmatch(stamp.printed):
        return stamp.printed
    return f"{stamp.order[2]} {_month_name(stamp)}"


def _parts_of_years(stamps: list[Stamp], form: str) -> Timeline | None:
    if not all(1 <= stamp.order[1] <= _IN_A_YEAR[form] for stamp in stamps):
        return None
    names = [
        _month_name(stamp) if form == "month" and stamp.printed[0].isdigit() else stamp.printed
        for stamp in stamps
    ]
    ticks = [stamp.order[0] * _IN_A_YEAR[form] + stamp.order[1] for stamp in stamps]
    # Dec-22, Dec-23 and Dec-24 may be years or days.
    one_month = len(stamps) > 1 and len({stamp.order[1] for stamp in stamps}) == 1
    return _named(stamps, names, "period" if one_month else form, ticks)


def _is_yearly(stamps: list[Stamp]) -> bool:
    if len({stamp.order[0] for stamp in stamps}) < len(stamps):
        return False
    days = [day_number(stamp) for stamp in stamps if stamp.form == "date"]
    return all(later - earlier >= _LEAST_YEAR_DAYS for earlier, later in pairwise(days))


def _year(stamp: Stamp) -> Period:
    if stamp.form == "year":
        return Period(stamp.printed, stamp.printed)
    # A date may print its year in two digits.
    year = str(stamp.order[0]) if str(stamp.order[0]) in stamp.printed else stamp.printed
    return Period(year, f"the year ended {_date_name(stamp)}" if stamp.span else year)


def _dates(stamps: list[Stamp]) -> Timeline | None:
    if any(stamp.form == "year" or not 1 <= stamp.order[1] <= 12 for stamp in stamps):
        return None
    months = [12 * stamp.order[0] + stamp.order[1] for stamp in stamps]
    days = [day_number(stamp) for stamp in stamps]
    firsts = all(stamp.form == "date" and stamp.order[2] == 1 for stamp in stamps)
    if firsts and _has_neighbours(months):
        return _named(stamps, list(map(_month_name, stamps)), "month", months)
    if _has_neighbours(days):
        return _named(stamps, list(map(_date_name, stamps)), "day", days)
    names = map(_date_name, stamps)
    periods = [Period(f"the {name} period", f"the period dated {name}") for name in names]
    return Timeline(stamps, periods)


def _has_neighbours(ticks: list[int]) -> bool:
    return any(later - earlier == 1 for earlier, later in pairwise(ticks))
