"""Headings that name a period."""

import re

from msgspec import Struct
from msgspec.structs import replace

from ..scenes.document import MONTHS
from ..scenes.sheet import Period
from .grid import Unreadable

_MONTH = r"(?:" + "|".join(f"{name[:3]}(?:{name[3:]})?" for name in MONTHS) + r"|Sept)\b\.?"
_YEAR = r"(?:19|20)[0-9]{2}"
_DAY = rf"(?:{_MONTH} [0-3]?[0-9]|[0-3]?[0-9](?:st|nd|rd|th)?[ -]{_MONTH})"
_SPAN = re.compile(
    r"\b(?:(?:\w+|\w+-\w+)[ -](?:months?|weeks?)(?: period)?|quarters?|half[ -]year|months?)[ -]end(?:ed|ing)\b",
    re.I,
)
_STAMP = re.compile(
    rf"""(?<![\w/-])(?:
        (?P<iso>{_YEAR}[-/][01][0-9][-/][0-3][0-9])(?:[\ T]00:00(?::00)?Z?)?
      | (?P<date>{_DAY.replace(" ", "[ ]").replace("[[ ]-]", "[ -]")}),?[\ -]{_YEAR}
      | (?P<numeric>[0-3]?[0-9][/.-][0-3]?[0-9][/.-]{_YEAR})
      | (?P<month>{_MONTH}(?:[\ -]{_YEAR}|(?:-|\ ')[0-9]{{2}}(?!,?\ {_YEAR}))?|{_YEAR}-(?:0[1-9]|1[0-2]))
      | (?P<part>(?:[QH][1-4]|[1-4][QH])(?:[\ -]?(?:FY\ ?)?(?:{_YEAR}|'?[0-9]{{2}}))?|(?:FY\ ?)?{_YEAR}[\ -]?[QH][1-4])
      | (?P<split>(?:FY\ ?)?{_YEAR}[/–-](?:{_YEAR}|[0-9]{{2}}))
      | (?P<year>(?:FY\ ?)?{_YEAR}|FY\ ?'?[0-9]{{2}})
    )(?![\w/-])""",
    re.VERBOSE | re.IGNORECASE,
)
# Words around a date that do not make its column another series.
_NEUTRAL = re.compile(
    r"\b(?:as (?:of|at)|at|and|for|the|fiscal|financial|calendar|years?|periods?|quarter|month|amounts?|end(?:ed|ing)?"
    r"|(?:as )?restated|(?:un)?audited|(?:see )?note \w+)\b|[\W_]",
    re.IGNORECASE,
)


class Stamp(Struct, frozen=True):
    """A period, as a heading gives it."""

    kind: str
    printed: str
    #: The year, or 0, and then the place within it.
    order: tuple[int, ...]
    #: Such as "three months ended"; "year ended" if the heading says so; else "".
    span: str
    #: What else the heading says.
    rest: str


def is_lead_in(text: str) -> bool:
    """Whether a heading only introduces the years under it, as "Six months ended June 30," does."""
    return bool(text) and not _NEUTRAL.sub(
        "", re.sub(_DAY + r"\b", "", _SPAN.sub("", text), flags=re.IGNORECASE)
    )


def read_stamp(text: str) -> Stamp | None:
    """The one period that a heading names."""
    stamps = list(_STAMP.finditer(text))
    if len(stamps) != 1:
        return None
    kind, printed = stamps[0].lastgroup or "", stamps[0][0]
    rest = _SPAN.sub("", f"{text[: stamps[0].start()]} {text[stamps[0].end() :]}")
    rest = " ".join(rest.split()) if _NEUTRAL.sub("", rest) else ""
    full, short = re.search(_YEAR, printed), re.search(r"[0-9]{2}$", printed)
    year = int(full[0]) if full else 2000 + int(short[0]) - 100 * (short[0] > "69") if short else 0
    if not year and rest:
        return None
    others = re.sub(_YEAR, " ", printed)
    within = [at for at, name in enumerate(MONTHS, 1) if name[:3].lower() in printed.lower()]
    if kind == "part":
        within = [
            int(
                re.findall(r"[QH]([1-4])", printed.upper())[0]
                if printed[1] not in "QqHh"
                else printed[0]
            )
        ]
    elif kind in ("iso", "date", "month"):
        within += map(int, re.findall("[0-9]+", others)[:2])
    span = _SPAN.search(text)
    yearly = "year ended" if re.search(r"years?[ -]end", text, re.IGNORECASE) else ""
    printed = (
        printed[:10]
        if kind == "iso"
        else re.sub(rf"(?<=[0-9]) (?={_YEAR})", ", " if kind == "date" else " ", printed)
    )
    return Stamp(kind, printed, (year, *within), span[0].lower() if span else yearly, rest)


def settle_dates(stamps: list[Stamp]) -> dict[Stamp, Stamp]:
    """Dates such as 31/01/2024, placed within their years. One of them must show whether the day comes first."""
    parts = {
        s: [int(part) for part in re.findall("[0-9]+", s.printed)]
        for s in stamps
        if s.kind == "numeric"
    }
    if len({stamp.order for stamp in parts}) == len({stamp.printed for stamp in parts}):
        return {}
    months = [at for at in (0, 1) if all(numbers[at] <= 12 for numbers in parts.values())]
    if len(months) != 1:
        raise Unreadable(
            f"{next(iter(parts)).printed!r} may have its day or its month first; write dates as 2024-01-31"
        )
    return {
        s: replace(s, kind="date", order=(n[2], n[months[0]], n[1 - months[0]]))
        for s, n in parts.items()
    }


def series_of(stamp: Stamp) -> tuple[str, str]:
    """Periods can be compared only if they are of one length."""
    if stamp.kind == "part":
        return "quarter" if "Q" in stamp.printed.upper() else "half-year", ""
    return "month" if stamp.kind == "month" else "", stamp.span.removeprefix("year ended")


def name_periods(stamps: list[Stamp]) -> tuple[list[Period], str, bool] | None:
    """For one series, oldest first: what claims call each period, their noun, and whether none is skipped.

    None if the headings do not tell the periods apart.
    """
    orders, (noun, span) = [stamp.order for stamp in stamps], series_of(stamps[0])
    years = [order[0] for order in orders]
    if len(set(orders)) < len(orders) or (0 in years and any(years)):
        return None
    steps = {"quarter": 4, "half-year": 2, "month": 12}.get(noun)
    ticks = [order[0] * steps + order[1] for order in orders] if steps else years
    unbroken = ticks == list(range(ticks[0], ticks[0] + len(ticks)))
    if span:
        span = re.sub(r"^(quarter|month)s", r"\1", span)
        names = [f"the {span} {stamp.printed}" for stamp in stamps]
        return [Period(name, name) for name in names], "period", False
    if steps:
        names = [
            re.sub(rf"^({_YEAR})-(..)$", lambda m: f"{MONTHS[int(m[2]) - 1]} {m[1]}", s.printed)
            for s in stamps
        ]
        return [Period(name, name) for name in names], noun, unbroken
    if len(set(years)) < len(years):
        if any(stamp.kind not in ("iso", "date") for stamp in stamps):
            return None
        return (
            [Period(f"the {s.printed} period", f"the period dated {s.printed}") for s in stamps],
            "period",
            False,
        )
    periods: list[Period] = []
    for stamp in stamps:
        name = stamp.printed if stamp.kind in ("year", "split") else str(stamp.order[0])
        dated = stamp.span and stamp.kind == "date"
        periods.append(Period(name, f"the year ended {stamp.printed}" if dated else name))
    return periods, "period" if stamps[0].kind == "split" else "year", unbroken
