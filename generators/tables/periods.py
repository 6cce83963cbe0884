"""The periods that headings name. A row or a column of them is read as a whole."""

import re
from datetime import date
from itertools import pairwise
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from ...source.text.dates import MONTHS
from .grid import Unreadable

_MONTH = "(?:" + "|".join(f"{name[:3]}(?:{name[3:]})?" for name in MONTHS) + r"|Sept)\b\.?"
YEAR = r"(?:1[5-9]|20)[0-9]{2}"
_DAY = rf"(?:{_MONTH}[ -][0-3]?[0-9](?:st|nd|rd|th)?|[0-3]?[0-9](?:st|nd|rd|th)?[ -]{_MONTH})"
_ISO = rf"{YEAR}[-/.][01]?[0-9][-/.][0-3]?[0-9]"
_MIDNIGHT = r"(?:[\ T]0?0:00(?::00(?:\.0+)?)?(?:Z|\+00:00)?)?"
_SPAN = re.compile(
    r"\b(?:(?:\w+|\w+-\w+)[ -](?:months?|weeks?)(?: period)?|quarters?|half[ -]year|months?)"
    r"[ -]end(?:ed|ing)\b",
    re.IGNORECASE,
)
_STAMP = re.compile(
    rf"""(?<![\w/-])(?<![0-9][.,])(?:
        (?P<iso>{_ISO}){_MIDNIGHT}(?![\ T][0-9])
      | (?P<time>{_ISO}[\ T][0-9]{{1,2}}:[0-9]{{2}}[0-9:.+Z-]*)
      | (?P<date>{_DAY},?[\ -]{YEAR}|[0-3]?[0-9]-{_MONTH}-[0-9]{{2}})
      | (?P<numeric>[0-3]?[0-9][/.-][0-3]?[0-9][/.-](?:{YEAR}|[0-9]{{2}})){_MIDNIGHT}
      | (?P<month_or_day>{_MONTH}-[0-9]{{2}})
      | (?P<day>{_DAY})
      | (?P<month>{_MONTH}(?:,?[\ -]{YEAR}|\ '[0-9]{{2}})?|[01]?[0-9]/{YEAR}|{YEAR}M[01][0-9])
      | (?P<part>(?:[QH][1-4]|[1-4][QH])(?:[\ -]?(?:FY\ ?)?(?:{YEAR}|'?[0-9]{{2}}))?
                 | (?:FY\ ?)?{YEAR}[\ -]?[QH][1-4])
      | (?P<split>(?:FY\ ?)?{YEAR}[/–-](?:{YEAR}|[0-9]{{2}}))
      | (?P<year>(?:FY\ ?)?{YEAR}|FY\ ?'?[0-9]{{2}})(?-i:[AEFP])?
    )(?![\w/-])(?![.,][0-9])""",
    re.VERBOSE | re.IGNORECASE,
)
# Words around a date that do not make its column another series.
_NEUTRAL = re.compile(
    r"\b(?:as (?:of|at)|at|and|for|the|fiscal|financial|calendar|years?|periods?|quarter|month"
    r"|amounts?|end(?:ed|ing)?|(?:as )?restated|(?:un)?audited|(?:see )?note \w+)\b|[\W_]",
    re.IGNORECASE,
)
_STATUS = re.compile(
    r"\(?(?:provisional|prelim\w*|est|estimated?|forecast|projected|projection|actuals?|revised"
    r"|plan|budget|[aefpr])\.?\)?",
    re.IGNORECASE,
)

Form = Literal["year", "split", "half-year", "quarter", "month", "date", "day", "time", "open"]


class Stamp(Struct, frozen=True):
    """A period, as a heading gives it."""

    #: A "split" year is 2023/24, and a "day" has no year. "open" is not yet settled.
    form: Form
    printed: str
    #: The year, or 0, and then the place within it.
    order: tuple[int, ...]
    #: Such as "three months ended"; "year ended" if the heading says so; else "".
    span: str = ""
    #: What else the heading says.
    rest: str = ""

    @property
    def length(self) -> tuple[str, str]:
        """Equal for periods of one length, which alone can be compared."""
        form = "" if self.form in ("year", "date") else self.form
        return form, self.span.removeprefix("year ended")


def is_lead_in(text: str) -> bool:
    """Whether a heading only introduces the years under it: "Six months ended June 30,"."""
    rest = re.sub(rf"{_DAY}\b", "", _SPAN.sub("", text), flags=re.IGNORECASE)
    return bool(text) and not _NEUTRAL.sub("", rest)


def read_stamp(text: str) -> Stamp | None:
    """The one period that a text names. Only `read_stamps` settles a form that is "open"."""
    found = list(_STAMP.finditer(text))
    if len(found) != 1:
        return None
    (match,) = found
    group = match.lastgroup or ""
    rest = _SPAN.sub("", f"{text[: match.start()]} {text[match.end() :]}")
    rest = (
        " ".join(re.sub(r"\(\s*\)", "", rest).split()).strip(" ,-–")
        if _NEUTRAL.sub("", rest)
        else ""
    )
    printed = match[0] if group == "year" else match[group]
    form, order = _place(group, match[group])
    if not order[0] and rest:
        return None
    span = ""
    if words := _SPAN.search(text):
        span = words[0].lower()
    elif re.search(r"years?[ -]end", text, re.IGNORECASE):
        span = "year ended"
    return Stamp(form, printed, order, span=span, rest=rest)


def read_stamps(texts: list[str]) -> list[Stamp | None]:
    """The period of each heading in one row or column. Raises Unreadable if they read two ways."""
    stamps = {text: stamp for text in dict.fromkeys(texts) if (stamp := read_stamp(text))}
    opened = list(dict.fromkeys(s.printed for s in stamps.values() if s.form == "open"))
    settled = {
        **_settle_years([text for text in opened if re.match(YEAR, text)]),
        **_settle_months([text for text in opened if text[0].isalpha()]),
        **_settle_dates([text for text in opened if re.match(r"[0-9]{1,2}\D", text)]),
    }
    for text, stamp in stamps.items():
        if stamp.form == "open":
            form, order = settled[stamp.printed]
            stamps[text] = replace(stamp, form=form, order=order)
    # "2024 (provisional)" continues the years, unless it stands beside another 2024.
    if len({stamp.order for stamp in stamps.values()}) == len(stamps):
        for text, stamp in stamps.items():
            if _STATUS.fullmatch(stamp.rest):
                stamps[text] = replace(stamp, printed=_with_status(text, stamp), rest="")
    return [stamps.get(text) for text in texts]


def _with_status(text: str, stamp: Stamp) -> str:
    if text == f"{stamp.printed} {stamp.rest}":
        return f"{stamp.printed} ({stamp.rest.strip('()')})"
    return text


def day_number(stamp: Stamp) -> int:
    """A date's count of days, so that two can be subtracted."""
    year, month, day = stamp.order[:3]
    return date(year or 2000, min(max(month, 1), 12), 1).toordinal() + day - 1


Placed = tuple[Form, tuple[int, ...]]


def _numbers(text: str) -> list[int]:
    return [int(digits) for digits in re.findall("[0-9]+", text)]


def _full_year(year: int) -> int:
    if year >= 100:
        return year
    return year + (1900 if year > 69 else 2000)


def _month_in(text: str) -> int:
    lower = text.lower()
    return next((at for at, name in enumerate(MONTHS, 1) if name[:3].lower() in lower), 0)


def _place(group: str, printed: str) -> Placed:
    """The form and the order of what a group of `_STAMP` matched."""
    numbers, month = _numbers(printed), _month_in(printed)
    match group:
        case "iso":
            return "date", tuple(numbers)
        case "time":
            return "time", tuple(numbers)
        case "date":
            return "date", (_full_year(numbers[1]), month, numbers[0])
        case "day":
            return "day", (0, month, numbers[0])
        case "month" if month:
            return "month", (_full_year(numbers[0]) if numbers else 0, month)
        case "month":
            return "month", (max(numbers), min(numbers))
        case "part":
            return _place_part(printed.upper())
        case "year":
            return "year", (_full_year(numbers[0]),)
        case "split" if not re.fullmatch(rf"{YEAR}[-/](?:0[1-9]|1[0-2])", printed):
            return "split", (numbers[0],)
        case _:
            return "open", (1,)


def _place_part(printed: str) -> Placed:
    part = re.search(r"^[1-4][QH]|[QH][1-4]", printed)
    assert part, "the pattern of a part has one"
    years = _numbers(printed.replace(part[0], " ", 1))
    order = (_full_year(years[0]) if years else 0, *_numbers(part[0]))
    return "quarter" if "Q" in part[0] else "half-year", order


def _settle_years(texts: list[str]) -> dict[str, Placed]:
    """2010-11 is a fiscal year if all like it end in the next year, and else a month."""
    numbers = {text: _numbers(text) for text in texts}
    if all((year + 1) % 100 == last for year, last in numbers.values()):
        return {text: ("split", (year,)) for text, (year, _) in numbers.items()}
    return {text: ("month", (year, month)) for text, (year, month) in numbers.items()}


def _settle_months(texts: list[str]) -> dict[str, Placed]:
    """Dec-24 is a month or a day, whichever makes the headings a close run."""
    parts = {text: (_month_in(text), _numbers(text)[0]) for text in texts}
    ticks = sorted(12 * _full_year(number) + month for month, number in parts.values())
    if all(later - earlier <= 12 for earlier, later in pairwise(ticks)):
        return {text: ("month", (_full_year(n), month)) for text, (month, n) in parts.items()}
    days = [31 * month + number for month, number in parts.values()]
    for sign in (1, -1):
        steps = [sign * (later - earlier) % (12 * 31) for earlier, later in pairwise(days)]
        if all(0 < step <= 31 for step in steps):
            return _in_turn(parts if sign == 1 else dict(reversed(parts.items())))
    if any(number > 31 or number == 0 for _, number in parts.values()):
        return {text: ("month", (_full_year(n), month)) for text, (month, n) in parts.items()}
    raise Unreadable(
        f"{texts[0]!r} may be a month of a year or a day of a month; "
        "write it as 2024-12 or 2024-12-24"
    )


def _in_turn(days: dict[str, tuple[int, int]]) -> dict[str, Placed]:
    """Days in the order given, which may run over a year's end."""
    placed: dict[str, Placed] = {}
    year, last = 1, (0, 0)
    for text, day in days.items():
        year += day < last
        placed[text] = "day", (year, *day)
        last = day
    return placed


def _settle_dates(texts: list[str]) -> dict[str, Placed]:
    """Among dates such as 31/01/2024, one must show whether the day comes first."""
    parts = {text: _numbers(text) for text in texts}
    months_at = [at for at in (1, 0) if all(found[at] <= 12 for found in parts.values())]
    years = {found[2] for found in parts.values()}
    # Points are used only with the day first, and with one date a year it does not matter.
    settled = len(months_at) == 1 or all("." in text for text in texts) or len(years) == len(parts)
    if not months_at or not settled:
        raise Unreadable(
            f"{texts[0]!r} may have its day or its month first; write dates as 2024-01-31"
        )
    at = months_at[0]
    return {
        text: ("date", (_full_year(found[2]), found[at], found[1 - at]))
        for text, found in parts.items()
    }
