"""A sheet's periods, and the headers under which a report prints them."""

from random import Random

from msgspec import Struct

from ..chance import between, pick
from ..dates import MONTHS
from .sheet import Period

_YEAR_ENDS = ((12, 31), (12, 31), (12, 31), (6, 30), (3, 31), (9, 30), (1, 31))
_QUARTER_ENDS = ((3, 31), (6, 30), (9, 30), (12, 31))
_QUARTERS = ("first", "second", "third", "fourth")
_LENGTHS = ("three", "six", "nine")


class Timeline(Struct, kw_only=True):
    """Periods, oldest first. Where a year to date stands beside a quarter, its two come last."""

    periods: list[Period]
    #: One for each period.
    headers: list[str]
    #: A heading over all the periods, or one over each pair.
    banners: list[str]
    noun: str = "year"
    #: The length of the first period, in years.
    length: float = 1
    #: Each period starts where the one before it ends.
    is_unbroken: bool = True
    #: The day on which its years end, which the headers or the banner may print.
    year_end: str = ""
    #: How many quarters the year to date has, if that stands beside the quarter.
    quarters_to_date: int = 0

    @property
    def count(self) -> int:
        """How many periods have figures that are drawn freely."""
        return 2 if self.quarters_to_date else len(self.periods)

    def with_year_to_date(self, rng: Random, values: list[float]) -> list[float]:
        """One value for each period, from the `count` free ones. A year includes its quarter."""
        if not self.quarters_to_date:
            return values
        earlier = self.quarters_to_date - 1
        return values + [value * (1 + earlier * (0.8 + 0.3 * rng.random())) for value in values]


def draw_timeline(rng: Random, year: int, count: int, *, balances: bool) -> Timeline:
    """Mostly years, and otherwise the periods of an interim report, quarters or months."""
    choice = rng.random()
    if choice < 0.36:
        return _interim_dates(rng, year) if balances else _interim(rng, year)
    if choice < 0.45 and not balances:
        return _parts_of_years(rng, year, count, "quarter" if choice < 0.42 else "month")
    return draw_years(rng, year, count, balances=balances)


def draw_years(rng: Random, year: int, count: int, *, balances: bool) -> Timeline:
    """So many years up to this one or, for balances, their last days."""
    end = _day(pick(rng, _YEAR_ENDS), month_first=rng.random() < 0.7)
    years = range(year - count + 1, year + 1)
    prefix = "fiscal " if rng.random() < 0.15 else ""
    ended = "" if balances else "the year ended "
    opening, banner = _date_headings(rng, end) if balances else _year_headings(rng, end)
    return Timeline(
        periods=[Period(f"{prefix}{year}", f"{ended}{end} {year}") for year in years],
        headers=[f"{opening}{year}" for year in years],
        banners=[banner] if banner else [],
        year_end=end,
    )


def _day(month_and_day: tuple[int, int], *, month_first: bool) -> str:
    """A day as it stands before its year."""
    month, day = month_and_day
    return f"{MONTHS[month - 1]} {day}," if month_first else f"{day} {MONTHS[month - 1]}"


def _year_headings(rng: Random, end: str) -> tuple[str, str]:
    """What each column's header has before its year, and the banner over them all."""
    style = rng.random()
    if style < 0.14:
        return f"{end} ", pick(rng, ("Year ended", "Fiscal years ended"))
    if style < 0.24:
        return pick(rng, ("FY", "FY ", "Fiscal ")), ""
    banners = (f"Year ended {end}", f"Years Ended {end}", f"For the year ended {end}")
    return "", pick(rng, ("", "", "Fiscal year", *banners))


def _date_headings(rng: Random, end: str) -> tuple[str, str]:
    if rng.random() < 0.3:
        return f"{end} ", pick(rng, ("", "As of", "As at"))
    return "", pick(rng, ("", end, f"As of {end}", f"At {end}"))


def _interim(rng: Random, year: int) -> Timeline:
    """Three, six or nine months and the same a year before; or a quarter beside its year so far."""
    quarters = between(rng, 1, 3)
    end = _day(_QUARTER_ENDS[quarters - 1], month_first=rng.random() < 0.85)
    is_paired = quarters > 1 and rng.random() < 0.55
    lengths = [1, quarters] if is_paired else [pick(rng, (1, quarters, quarters))]
    spans = [f"{_LENGTHS[length - 1]} months ended {end}" for length in lengths]
    names = [f"the {span} {each}" for span in spans for each in (year - 1, year)]
    case = str.title if rng.random() < 0.6 else _sentence_case
    return Timeline(
        periods=[Period(name, name) for name in names],
        headers=[name[-4:] for name in names],
        banners=[case(span) for span in spans],
        noun="period",
        length=lengths[0] / 4,
        is_unbroken=False,
        quarters_to_date=quarters if is_paired else 0,
    )


def _sentence_case(text: str) -> str:
    return text[0].upper() + text[1:]


def _interim_dates(rng: Random, year: int) -> Timeline:
    """The end of a quarter, and the end of the year before."""
    month_first = rng.random() < 0.85
    ends = ((_QUARTER_ENDS[3], year - 1), (pick(rng, _QUARTER_ENDS[:3]), year))
    periods = [
        Period(f"{MONTHS[day[0] - 1]} {each}", f"{_day(day, month_first=month_first)} {each}")
        for day, each in ends
    ]
    return Timeline(
        periods=periods,
        headers=[period.long for period in periods],
        banners=pick(rng, ([], [], ["As of"])),
        noun="period",
        is_unbroken=False,
    )


def _parts_of_years(rng: Random, year: int, count: int, noun: str) -> Timeline:
    per_year = 4 if noun == "quarter" else 12
    last = year * per_year + between(rng, 0, per_year - 1)
    periods: list[Period] = []
    for stamp in range(last - count + 1, last + 1):
        each, at = divmod(stamp, per_year)
        if noun == "quarter":
            periods.append(Period(f"Q{at + 1} {each}", f"the {_QUARTERS[at]} quarter of {each}"))
        else:
            periods.append(Period(f"{MONTHS[at]} {each}", f"{MONTHS[at]} {each}"))
    return Timeline(
        periods=periods,
        headers=[period.name for period in periods],
        banners=pick(rng, ([], [noun.title()])),
        noun=noun,
        length=1 / per_year,
    )
