"""The text that a number format shows for a cell's value (ECMA-376, 18.8.31)."""

import operator
import re
from datetime import date, datetime, time, timedelta
from decimal import ROUND_HALF_UP, Decimal, localcontext
from typing import NamedTuple

_TOKEN = re.compile(
    r"""
      "(?P<quoted>[^"]*)"
    | \\(?P<escaped>.)
    | \[\$(?P<currency>[^\]-]*)[^\]]*\]
    | [_*](?P<padding>.)
    | \[(?P<option>[^\]]*)\]
    | (?P<general>(?i:general)|@)
    | (?P<digits>\.?[\#0?][\#0?,.]*)
    | (?P<mark>.)
    """,
    re.DOTALL | re.VERBOSE,
)
_CONDITION = re.compile(r"(<=|>=|<>|<|>|=)\s*(-?[0-9]*\.?[0-9]+)")
_COMPARISONS = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "=": operator.eq,
    "<>": operator.ne,
}
_WHITE = ("white", "color2", "color 2")
_PRINTED = ("quoted", "escaped", "currency", "mark")


class Token(NamedTuple):
    """One piece of a format: `kind` is a group's name in `_TOKEN`."""

    kind: str
    text: str


Section = list[Token]


def shown(value: object, code: str) -> str:
    """The value as the format prints it, which may be nothing at all."""
    sections = _sections(code or "General")
    if isinstance(value, bool):
        return _text(str(value).upper(), sections)
    if isinstance(value, int | float):
        # A spreadsheet keeps fifteen digits, so 0.1 + 0.2 is 0.3.
        return _number(Decimal(f"{value:.15g}"), sections)
    if isinstance(value, date | time | timedelta):
        return _moment(value, sections)
    return _text(str(value), sections)


def may_hide(code: str) -> bool:
    """Whether the format shows nothing of some number other than zero, or of text."""
    sections = _sections(code)
    return not all(map(_shows_value, sections[:2] + sections[3:]))


def _sections(code: str) -> list[Section]:
    """A format has up to four: for positive numbers, negative ones, zero and text."""
    sections: list[Section] = [[]]
    for found in _TOKEN.finditer(code):
        kind = found.lastgroup or ""
        if found[0] == ";":
            sections.append([])
        else:
            sections[-1].append(Token(kind, found[kind]))
    return sections


def _texts(section: Section, *kinds: str) -> list[str]:
    return [token.text for token in section if token.kind in kinds]


def _is_white(section: Section) -> bool:
    return any(option.lower() in _WHITE for option in _texts(section, "option"))


def _shows_value(section: Section) -> bool:
    if _is_white(section):
        return False
    return bool(_texts(section, "digits", "general") or _time_parts(section))


def _literal(section: Section) -> str:
    """What a section shows in place of the value."""
    return "" if _is_white(section) else "".join(_texts(section, *_PRINTED)).strip()


def _time_parts(section: Section) -> set[str]:
    elapsed = [text for text in _texts(section, "option") if re.fullmatch("(?i)[hms]+", text)]
    return set("".join(_texts(section, "mark") + elapsed).lower()) & set("ymdhs")


def _text(value: str, sections: list[Section]) -> str:
    last = sections[-1]
    is_for_text = len(sections) >= 4 or "@" in _texts(last, "general")
    if is_for_text and not _shows_value(last):
        return _literal(last)
    return value


def _section_for(value: Decimal, sections: list[Section]) -> Section:
    sections = sections[:3]
    conditions = [_CONDITION.search(" ".join(_texts(section, "option"))) for section in sections]
    if not any(conditions):
        at = 1 if value < 0 else 2 if value == 0 else 0
        return sections[at] if at < len(sections) else sections[0]
    for at, (section, condition) in enumerate(zip(sections, conditions, strict=True)):
        if condition:
            applies = _COMPARISONS[condition[1]](value, Decimal(condition[2]))
        elif at == len(sections) - 1:
            applies = True
        else:
            applies = value > 0 if at == 0 else value < 0
        if applies:
            return section
    return []


def _number(value: Decimal, sections: list[Section]) -> str:
    """In a format of digits with text around them; in any other, the number is written in full."""
    section = _section_for(value, sections)
    patterns = _texts(section, "digits")
    if not _shows_value(section):
        return _literal(section)
    if value == 0 and patterns and "0" not in "".join(patterns):
        return _literal(section)
    if len(patterns) != 1 or not value.is_finite():
        return f"{value:f}"
    percents = _texts(section, "mark").count("%")
    digits = _digits(abs(value) * 100**percents, patterns[0])
    pieces = [
        digits if token.kind == "digits" else token.text
        for token in section
        if token.kind in (*_PRINTED, "digits")
    ]
    text = "".join(pieces).strip()
    # A format may mark a negative number by its colour alone, which text cannot keep.
    if value < 0 and not re.search(r"[-−(]", text):
        return f"-{text}"
    return text


def _digits(size: Decimal, pattern: str) -> str:
    """A size in a pattern such as `#,##0.0,`, where each comma at the end divides by 1,000."""
    bare = pattern.rstrip(",")
    whole, _, decimals = bare.partition(".")
    grouping = "," if "," in whole else ""
    with localcontext(prec=400, rounding=ROUND_HALF_UP):
        size /= 1000 ** (len(pattern) - len(bare))
        return f"{size:{grouping}.{len(decimals)}f}".zfill(whole.count("0"))


def _moment(value: date | time | timedelta, sections: list[Section]) -> str:
    """A date in ISO order, with only the parts that the format shows."""
    section = _section_for(Decimal(1), sections)
    if not _shows_value(section):
        return _literal(section)
    if isinstance(value, timedelta):
        minutes, seconds = divmod(abs(round(value.total_seconds())), 60)
        sign = "-" if value < timedelta() else ""
        return f"{sign}{minutes // 60}:{minutes % 60:02}:{seconds:02}"
    if isinstance(value, time):
        return value.isoformat("seconds")
    parts = _time_parts(section) or set("ymd")
    day = value.isoformat()[:10]
    if isinstance(value, datetime) and parts & set("hs"):
        clock = value.time().isoformat("seconds")
        return f"{day} {clock}" if parts & set("yd") else clock
    if "d" in parts or "y" not in parts:
        return day
    return day[:7] if "m" in parts else day[:4]
