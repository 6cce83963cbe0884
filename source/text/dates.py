"""Reading dates from English text. 03/05/2021 has two readings, so it is not read."""

import re
from contextlib import suppress
from datetime import date
from typing import NamedTuple

from . import lexicon

MONTHS = tuple(month.title() for month in lexicon.MONTHS)

_SHORT = [month[:3] for month in lexicon.MONTHS]
_MONTH = lexicon.any_of([*lexicon.MONTHS, "sept", *_SHORT])
_DAY = r"([0-9]{1,2})(?:st|nd|rd|th)?"
_ISO = r"([0-9]{4})-([0-9]{2})-([0-9]{2})"
_SPELLED = rf"(?:{_DAY} ({_MONTH})\.?|({_MONTH})\.? {_DAY}),? ([0-9]{{4}})"
_DATE = re.compile(rf"\b(?:{_ISO}|{_SPELLED})\b", re.IGNORECASE | re.ASCII)


class PrintedDate(NamedTuple):
    """A date where it stands."""

    start: int
    end: int
    value: date


def read_dates(text: str) -> list[PrintedDate]:
    """Every date that is written as 2021-05-03, 3 May 2021 or May 3, 2021, in order."""
    dates: list[PrintedDate] = []
    for found in _DATE.finditer(text):
        with suppress(ValueError):
            dates.append(PrintedDate(*found.span(), _date(found)))
    return dates


def read_date(text: str) -> date | None:
    """The date that the whole text is, if it is one."""
    return next((found.value for found in read_dates(text) if found[:2] == (0, len(text))), None)


def _date(found: re.Match[str]) -> date:
    iso_year, iso_month, iso_day, day, month, first_month, second_day, year = found.groups()
    if iso_year:
        return date(int(iso_year), int(iso_month), int(iso_day))
    number = _SHORT.index((month or first_month)[:3].lower()) + 1
    return date(int(year), number, int(day or second_day))
