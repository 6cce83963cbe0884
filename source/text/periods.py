"""Reading periods: "2023", "FY19", "Q4 2019", "the six months ended June 30, 2021 and 2020"."""

import re
from typing import NamedTuple

from .lexicon import MONTHS, ORDINALS, any_of
from .number_words import SMALL_WORDS


class Period(NamedTuple):
    """A stretch or a point of time. Zero, or "", stands for what is not said."""

    year: int = 0
    month: int = 0
    day: int = 0
    #: "Q1" to "Q4", "H1" or "H2".
    part: str = ""
    #: The length in months, as in "the three months ended".
    months: int = 0

    def __bool__(self) -> bool:
        return any(self)

    def __str__(self) -> str:
        length = f"{self.months} months to" if self.months not in (0, 12) else ""
        month = MONTHS[self.month - 1].title() if self.month else ""
        pieces = (length, self.part, self.day, month, self.year)
        return " ".join(str(piece) for piece in pieces if piece)

    def within(self, outer: "Period") -> "Period":
        """This period, with what it leaves unsaid taken from a heading or a neighbour."""
        if not outer:
            return self
        return Period(
            year=self.year or outer.year,
            month=self.month or outer.month,
            day=self.day if self.month else outer.day,
            part=self.part or outer.part,
            months=self.months or outer.months,
        )

    @property
    def is_short(self) -> bool:
        """Whether it is less than a year, and so not what a bare year means."""
        if self.part or self.months:
            return bool(self.part) or self.months != 12
        return bool(self.month and not self.day)

    def means(self, printed: "Period") -> bool:
        """Whether a claim that names this period can mean a figure of the printed one."""
        if self.part and not printed.part and printed.month and self.months != 12:
            return self._replace(part="").within(_CALENDAR[self.part]).means(printed)
        if self.months and printed.part and not printed.months:
            return self.means(printed._replace(part="").within(_CALENDAR[printed.part]))
        for said, found in zip(self, printed, strict=True):
            if said and found and said != found:
                return False
        if self.year and not printed.year:
            return False
        if self.is_short and not printed.is_short:
            return bool(self.month and printed.month) and not self.months
        if self.part and not printed.part:
            return False
        if printed.is_short and not self.is_short:
            return bool(self.month) and self.months != 12
        return bool(printed) and bool(self.year or printed.month or printed.part or self.months)


_CALENDAR = {f"Q{number}": Period(month=3 * number, months=3) for number in range(1, 5)}
_CALENDAR |= {f"H{number}": Period(month=6 * number, months=6) for number in range(1, 3)}


class PrintedPeriod(NamedTuple):
    """A period where it stands."""

    start: int
    end: int
    period: Period


_SHORT_MONTHS = [month[:3] for month in MONTHS]
_MONTH = any_of([*MONTHS, *_SHORT_MONTHS, "sept"]) + r"\b\.?"
_YEAR = r"(?:1[89]|20)[0-9]{2}"
_DAY = r"[0-3]?[0-9](?:st|nd|rd|th)?(?![0-9%]|[.,][0-9]{1,3}\b)"
_ORDINAL = any_of([*ORDINALS, "1st", "2nd", "3rd", "4th"])
_PIECE = re.compile(
    rf"""
    (?<![^\W_])(?=[0-9adfhjmnoqsty])(?:
        (?P<iso>{_YEAR}-[01][0-9]-[0-3][0-9])
      | (?P<slashed>[0-3]?[0-9]/[0-3]?[0-9]/(?:{_YEAR}|[0-9]{{2}}))
      | (?:first\ )?(?P<length>three|six|nine|twelve|3|6|9|12)[- ]months?(?:\ periods?)?
        (?:\ end(?:ed|ing)|(?=\ of\ (?:fiscal\ )?{_YEAR}))
      | (?P<whole>(?:(?:fiscal|financial)\ )?(?:years?|quarters?|5[23]\ weeks))\ end(?:ed|ing)
      | (?P<nth>{_ORDINAL})[- ](?:fiscal\ )?(?P<of>quarter|half)s?
      | (?P<listed>{_ORDINAL})(?=(?:,\ {_ORDINAL})*,?\ (?:and|to)\ (?:the\ )?{_ORDINAL}\ quarter)
      | (?P<part>q[1-4]|h[12]|[1-4]q)(?:\ ?['’]?(?P<part_year>[0-9]{{2}})(?<![ ][0-9]{{2}}))?
      | (?P<day>{_DAY})\ (?:of\ )?(?P<month>{_MONTH})
      | (?P<first_month>{_MONTH})(?:\ (?P<second_day>{_DAY}))?
      | (?:fy|f(?=[0-9]))\ ?['’]?(?P<fiscal>{_YEAR}|[0-9]{{2}})
      | (?P<spaced>2\ 0\ [0-9]\ [0-9])
      | (?P<split>{_YEAR})(?:\ ?[-–/]\ ?[0-9]{{2}}|/{_YEAR})(?![0-9,%])
      | (?:(?:fiscal|financial|calendar)\ (?:years?\ )?)?(?<![$€£¥])(?<![$€£¥]\ )(?<![0-9][.,])
        (?P<year>{_YEAR})(?![.,][0-9]{{1,3}}\b|%|\ (?:thousand|million|billion))
    )(?![^\W_])
    """,
    re.VERBOSE | re.IGNORECASE,
)
_SAME_PERIOD = re.compile(r" ?,? ?(?:(?:of|in|on|for) )?(?:the )?", re.IGNORECASE)
_LISTED = re.compile(r" ?,? (?:(?:and|or|&|to|vs\.?|versus) )?(?:the )?", re.IGNORECASE)
_LIKEWISE = re.compile(r"(?:same|corresponding|comparable) (?:\S+ ){1,3}(?:in|of) \Z", re.I)


def read_periods(text: str, start: int = 0, end: int | None = None) -> list[PrintedPeriod]:
    """The periods of `text[start:end]` in order. Those of a list share what only one says."""
    periods: list[PrintedPeriod] = []
    for found in _PIECE.finditer(text, start, len(text) if end is None else end):
        piece = _piece(text, found)
        if not piece:
            continue
        last = periods[-1] if periods else None
        if last and _continues(last.period, piece, text[last.end : found.start()]):
            periods[-1] = PrintedPeriod(last.start, found.end(), last.period.within(piece))
        else:
            periods.append(PrintedPeriod(found.start(), found.end(), piece))
    return _share(text, periods) if len(periods) > 1 else periods


def are_listed(text: str, first: PrintedPeriod, second: PrintedPeriod) -> bool:
    """Whether only a comma or a word such as "and" stands between two periods."""
    return _LISTED.fullmatch(text, first.end, second.start) is not None


def _continues(period: Period, piece: Period, gap: str) -> bool:
    repeats = any(said and more for said, more in zip(period, piece, strict=True))
    if repeats or (period.year and "," in gap):
        return False
    return _SAME_PERIOD.fullmatch(gap) is not None


def _share(text: str, periods: list[PrintedPeriod]) -> list[PrintedPeriod]:
    for at in range(1, len(periods)):
        before, this = periods[at - 1 : at + 1]
        likewise = _LIKEWISE.search(text, before.end, this.start)
        if not (likewise or are_listed(text, before, this)):
            continue
        bare_year = not (this.period.month or this.period.part)
        shared = before.period._replace(year=0) if bare_year else Period(months=before[2].months)
        periods[at] = this._replace(period=this.period.within(shared))
    for at in reversed(range(len(periods) - 1)):
        this, after = periods[at : at + 2]
        if not this.period.year and are_listed(text, this, after):
            periods[at] = this._replace(period=this.period._replace(year=after.period.year))
        elif text[after.start : after.start + 4].isdigit() and are_listed(text, this, after):
            # "From 2022 to 2023 for the three months ended June 30"
            periods[at] = this._replace(period=this.period.within(after.period))
    return periods


def _piece(text: str, found: re.Match[str]) -> Period:
    if found["year"] or found["fiscal"]:
        return Period(_year(found["year"] or found["fiscal"]))
    if found["spaced"]:
        return Period(int(found["spaced"].replace(" ", "")))
    if month := found["month"] or found["first_month"]:
        day = found["day"] or found["second_day"] or "0"
        dated = day != "0" or re.match(rf",? {_YEAR}", text[found.end() : found.end() + 6])
        if month in ("may", "march", "mar") and not dated:
            return Period()
        return Period(
            0, _SHORT_MONTHS.index(month[:3].lower()) + 1, int(day.rstrip("stndrhSTNDRH"))
        )
    if found["whole"]:
        return Period(months=3 if "quarter" in found["whole"].lower() else 12)
    if length := found["length"]:
        return Period(months=int(length) if length.isdigit() else SMALL_WORDS.index(length.lower()))
    if nth := (found["nth"] or found["listed"] or "").lower():
        number = nth[0] if nth[0].isdigit() else ORDINALS.index(nth) + 1
        return Period(part=f"{(found['of'] or 'q')[0].upper()}{number}")
    if found["part"]:
        part = "".join(sorted(found["part"].upper(), reverse=True))
        return Period(year=_year(found["part_year"] or ""), part=part)
    if found["split"]:
        return _split_year(int(found["split"]), int(found[0][-2:]))
    if found["iso"]:
        year, month, day = map(int, found["iso"].split("-"))
        return Period(year, month, day) if month <= 12 else Period()
    return _slashed(found["slashed"])


def _year(digits: str) -> int:
    if len(digits) != 2:
        return int(digits or 0)
    return int(digits) + (2000 if int(digits) < 70 else 1900)


def _split_year(first: int, last: int) -> Period:
    """As in 2018/19, which is named after its end, or 2018-03, which is a month."""
    if (first + 1) % 100 == last:
        return Period(first + 1)
    return Period(first, last) if last <= 12 else Period()


def _slashed(written: str) -> Period:
    """Of 03/05/2021 only the year is sure."""
    first, second, year = written.split("/")
    month, day = sorted((int(first), int(second)))
    sure = month <= 12 < day or month == day <= 12
    return Period(_year(year), month, day) if sure else Period(_year(year))
