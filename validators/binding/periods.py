"""Which figures are of the period that a claim names, and which of two is the earlier."""

import re
from collections.abc import Sequence
from functools import lru_cache

from ...source.text.documents import Figure
from ...source.text.periods import Period, read_periods
from ...source.text.words import stems_of

_YEAR = re.compile(r"\b1[0-9]{3}\b")
_OF_A_PERIOD = stems_of("year month quarter fiscal period")


@lru_cache(maxsize=4096)
def period_named(text: str) -> Period:
    """The one period that these words are, or an empty one."""
    found = read_periods(text)
    if len(found) != 1:
        return Period()
    rest = stems_of(text[: found[0].start] + " " + text[found[0].end :])
    return found[0].period if rest <= _OF_A_PERIOD else Period()


def of_period(figures: Sequence[Figure], text: str) -> list[Figure]:
    """The figures of the period that these words name."""
    period = period_named(text)
    if not period:
        said = stems_of(text)
        return [f for f in figures if said <= stems_of(f.column.text) | stems_of(f.item.text)]
    found = [figure for figure in figures if _means(period, figure.period)]
    # A column such as "First quarter" is a part of its year, and the claim names it apart.
    if found or period.is_short:
        return found
    return [f for f in figures if f.period.year == period.year and f.column.period.is_short]


@lru_cache(maxsize=16_384)
def _means(said: Period, printed: Period) -> bool:
    return said.means(printed)


def in_time(figure: Figure) -> tuple[int, int, int, str]:
    """A key by which figures sort from the earliest."""
    period = figure.period
    if not period and (year := _YEAR.search(f"{figure.column.text} {figure.item.text}")):
        # The reader takes no year before 1800, which in prose is more often an amount.
        period = Period(int(year[0]))
    return period.year, period.month, period.day, period.part
