"""Writing dates, and getting them wrong."""

from datetime import date, timedelta
from random import Random

from .chance import between, pick

MONTHS = (
    "January",
    "February",
    "March",
    "April",
    "May",
    "June",
    "July",
    "August",
    "September",
    "October",
    "November",
    "December",
)


def write_date(day: int, style: int) -> str:
    """A day, given by its ordinal, as "3 May 2021" (style 0), "May 3, 2021" (1) or "2021-05-03"."""
    when = date.fromordinal(day)
    month = MONTHS[when.month - 1]
    if style == 0:
        return f"{when.day} {month} {when.year}"
    if style == 1:
        return f"{month} {when.day}, {when.year}"
    return when.isoformat()


def any_date_style(rng: Random) -> int:
    """A style for `write_date`, mostly one that names the month."""
    return pick(rng, (0, 0, 1, 1, 2))


def false_date(rng: Random, actual: date) -> date:
    """A date that is off by a day, some days or about a month."""
    some_days = between(rng, 1, 14)
    a_month = between(rng, 28, 31)
    days = pick(rng, (1, 1, 2, 3, 7, some_days, a_month))
    return actual + timedelta(days * pick(rng, (1, -1)))
