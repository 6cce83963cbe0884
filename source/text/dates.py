"""Reading dates from English text. Spellings such as 03/05/2021 have two readings, so they are not read."""

import re
from datetime import date
from typing import NamedTuple

MONTHS = (
    *("January", "February", "March", "April", "May", "June"),
    *("July", "August", "September", "October", "November", "December"),
)
_SHORT = [month[:3].lower() for month in MONTHS]
_MONTH = "|".join([*MONTHS, "sept", *_SHORT])
_DAY = r"([0-9]{1,2})(?:st|nd|rd|th)?"
_DATE = re.compile(
    rf"\b(?:([0-9]{{4}})-([0-9]{{2}})-([0-9]{{2}})|(?:{_DAY} ({_MONTH})\.?|({_MONTH})\.? {_DAY}),? ([0-9]{{4}}))\b",
    re.IGNORECASE | re.ASCII,
)


class PrintedDate(NamedTuple):
    start: int
    end: int
    value: date


def read_dates(text: str) -> list[PrintedDate]:
    """Every date that is written as 2021-05-03, 3 May 2021 or May 3, 2021, in order."""
    dates: list[PrintedDate] = []
    for found in _DATE.finditer(text):
        iso_year, iso_month, iso_day, day, month, first_month, second_day, year = found.groups()
        number = (
            int(iso_month) if iso_month else _SHORT.index((month or first_month)[:3].lower()) + 1
        )
        try:
            dates.append(
                PrintedDate(
                    *found.span(),
                    date(int(iso_year or year), number, int(iso_day or day or second_day)),
                )
            )
        except ValueError:
            continue
    return dates


def read_date(text: str) -> date | None:
    """The date that the whole text is, if it is one."""
    return next((found.value for found in read_dates(text) if found[:2] == (0, len(text))), None)
