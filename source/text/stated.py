"""What a number means where it stands: its unit in a grounding, and whether a claim asserts it flatly."""

import re
from itertools import takewhile

from .dates import read_dates
from .direction import has_direction_word, words_a_fall
from .number_words import SCALE_WORDS
from .numbers import Number
from .qualifiers import qualifier_before

_LETTERS = {"k": 10**3, "m": 10**6, "mm": 10**6, "mn": 10**6, "mio": 10**6, "b": 10**9, "bn": 10**9}
_CODE = r"(?-i:[A-Z]{3}|US\$|S\$|A\$)"
_UNIT = re.compile(
    rf"""
      (?P<word>thousand|million|billion|trillion)s?\b
    | (?:[$€£¥₹₩(]|\b{_CODE}|\bin)\ ?['’]?(?P<letter>k|mm|mn|mio|m|bn|b)\b
    | \b(?P<prefix>k|m|b|bn)(?:[$€£]|(?-i:USD|EUR|GBP|SEK|NOK|DKK|CHF)\b)
    | (?<![0-9,.])(?P<zeros>000(?:,000)?)(?![0-9])
    | (?P<percent>%|\bper\ ?cent)
    """,
    re.VERBOSE | re.IGNORECASE,
)
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)(?:uary|ruary|ch|il|e|y|ust|t|tember|ober|ember)?"
_AFTER_A_NAME = re.compile(rf"(?:\b(?!{_CODE})[a-z]{{1,9}}|\b{_MONTH}\.?\ )$", re.IGNORECASE)
_BEFORE_A_NAME = re.compile(rf"(?:st|nd|rd|th)\b|\ {_MONTH}\b", re.IGNORECASE)
_GIVES_A_VALUE = re.compile(
    r"(?:\b(?:total(?: of|s|l?ed)?|(?:average|mean) of|averaged|was|were|is|are|(?:came|comes?|up) to)|[?:=]) "
    r"(?:(?:about|approximately|around|roughly) )?$",
    re.IGNORECASE,
)
_BOUND_AFTER = re.compile(
    r"\+| (?:or|and) (?:more|less|fewer|higher|lower|above|below|over|under|greater)\b(?! [\w$€£])"
    r"| or (?:more|less|fewer)\b| at (?:least|most)\b|(?: ?[-–] ?| to )[$€£]?[0-9.]+ ?%",
    re.IGNORECASE,
)
_BOUND_BEFORE = re.compile(
    r"(?:[<>≤≥]=? ?|\bbetween |\bbetween [$€£]?(?![12][0-9]{3} )[0-9.,]+ ?%? and |[0-9]%? ?[-–]|[0-9]% to )$",
    re.I,
)
_NEGATED = re.compile(
    r"(?:\bnot|n['’]t|\bnever) (?:(?:rise|risen|fall|fallen|grow|grown|drop|increased?|decreased?|declined?|changed?"
    r"|total|equal|add|sum|amount|come|account|make|represent|reach|up|down|by|to|for|an?|of|exactly) ){0,4}$",
    re.IGNORECASE,
)
_FIGURE = re.compile(r"(?! *(?:19|20)[0-9]{2} *$)[-−($€£ ]*[0-9][0-9,.]*[ )%]*")
_BEFORE_A_LIMIT = re.compile(
    r"(?:\b(?:before|after|than|prior to|around)|(?:\bnot|n['’]t)(?: \w+){0,3}) $", re.I
)
_LESS_AFTER = re.compile(r" (?:less|lower|fewer|below|smaller|cheaper)\b", re.IGNORECASE)
_POINTS = re.compile(
    r" ?(?:(?:percentage|basis|%) )?(?:points?|pp|ppts?|pts|bps)\b|[ -]?(?:times|fold|x)\b", re.I
)
_RARER_FALL = (
    r"lower(?:ed|s)|slash(?:ed|es)|trimmed|trims|(?:narrow|weaken|soften|lessen|retreat)(?:ed|s)|shrinks|reduces|dips"
    r"|eroded|receded|subsided|sagged|dived|collapsed|crashed"
)
_ANY_RARER_FALL = re.compile(rf"\b(?:{_RARER_FALL})\b", re.IGNORECASE)
_FALLS_BY = re.compile(
    rf"\b(?:{_RARER_FALL}|lost|loses|sheds?|cuts) (?:by )?(?:(?:about|approximately|around|roughly|nearly|almost) )?$",
    re.IGNORECASE,
)
_IDIOM_OF_BOUND = re.compile(
    r"\b(?:(?:north|south|shy|short|upward) of|beyond|(?:better|worse) than) (?:an? )?$", re.I
)
_DENIES_THE_REST = re.compile(
    r"\b(?:not (?:true|correct|right|the case)|false|untrue|incorrect|wrong)(?: to (?:say|claim))? that\b"
    r"|n['’]t (?:true|correct|right|the case) that\b|\bfail(?:s|ed)? to (?:\w+ ){1,3}$",
    re.IGNORECASE,
)
_ANSWERS_NO = re.compile(r"\? *(?:no|false)\b[^0-9]*$", re.IGNORECASE)
_RISE = re.compile(
    r"\b(?:rose|grew|increased?|up|higher|rise|growth)\b(?! ?/| ?\(d)", re.IGNORECASE
)


def stated_units(text: str, numbers: list[Number]) -> tuple[set[int], bool]:
    """The scales that the text gives apart from any number, as "(in thousands)" does, and whether percent is one."""
    attached = {number.end for number in numbers if number.scale != 1 or number.percent}
    scales: set[int] = set()
    percent = False
    for unit in _UNIT.finditer(text):
        if unit.end() in attached:
            continue
        name = unit[unit.lastgroup or 0].lower()
        if unit["percent"]:
            percent = True
        else:
            scales.add(SCALE_WORDS.get(name) or _LETTERS.get(name) or 10 ** name.count("0"))
    return scales, percent


def in_table(text: str, number: Number) -> bool:
    """Whether the number fills a cell."""
    before, after = text[max(number.start - 8, 0) : number.start], text[number.end : number.end + 4]
    return before.rstrip(" $€£¥").endswith(("|", "\t")) or after.lstrip(" ").startswith(("|", "\t"))


def under_percent(text: str, number: Number) -> bool:
    """Whether the number is in a column whose first figure is a percentage: reports print the sign only there."""
    *above, line = text[: number.start].split("\n")
    column, first = line.count("|"), None
    for row in takewhile(lambda row: column and "|" in row, reversed(above)):
        cell = "".join(row.split("|")[column : column + 1])
        first = cell if _FIGURE.fullmatch(cell) else first
    return first is not None and "%" in first


def is_label(claim: str, number: Number) -> bool:
    """Whether the number reads as a year, a day or part of a name such as Q1, rather than as a quantity."""
    if number.percent or number.scale != 1:
        return False
    before, written = _before(claim, number), claim[number.start : number.end]
    if re.fullmatch(r"\(?(?:19|20)[0-9]{2}\)?", written):
        return not _GIVES_A_VALUE.search(before)
    return written.isdecimal() and bool(
        _AFTER_A_NAME.search(before) or _BEFORE_A_NAME.match(claim, number.end)
    )


def not_flat(claim: str, number: Number) -> str | None:
    """How the claim stops short of saying that something equals the number, if it does."""
    before = _before(claim, number)
    bounded = qualifier_before(claim, number.start) not in ("", "about")
    if bounded or _BOUND_AFTER.match(claim, number.end) or _BOUND_BEFORE.search(before):
        return "is a bound"
    return "is denied" if _NEGATED.search(before) else None


def not_flat_by_idiom(claim: str, number: Number) -> str | None:
    """As `not_flat`, for wordings that a stored row may have."""
    if _IDIOM_OF_BOUND.search(_before(claim, number)):
        return "is a bound"
    denied = _DENIES_THE_REST.search(claim, 0, number.start) or _ANSWERS_NO.search(
        claim, number.end
    )
    return "is denied" if denied else None


def is_rarer_fall(claim: str, number: Number) -> bool:
    """Whether a verb that `words_a_fall` lacks makes a change a fall. Names have them too, as "hours lost" does."""
    if _FALLS_BY.search(_before(claim, number)):
        return True
    return (
        not has_direction_word(claim) and _ANY_RARER_FALL.search(claim, 0, number.start) is not None
    )


def only_bounds_date(claim: str, iso: str) -> bool:
    """Whether the claim has this date only as a limit, or to deny it."""
    places = [found.start for found in read_dates(claim) if found.value.isoformat() == iso]
    return bool(places) and all(_BEFORE_A_LIMIT.search(claim, max(at - 48, 0), at) for at in places)


def is_shortfall(claim: str, number: Number) -> bool:
    """As in "20% less than"."""
    return _LESS_AFTER.match(claim, number.end) is not None


def is_points_or_times(claim: str, number: Number) -> bool:
    return _POINTS.match(claim, number.end) is not None


def signed(claim: str, number: Number, change: bool) -> str:
    """The number with the sign that the claim gives it. Only a change can be negative by its wording."""
    size = number.printed.removeprefix("-")
    if change and words_a_fall(claim, number.start, number.end):
        return f"-{size}"
    # "Sales rose by $5 (12%)" has an aside, and "the change was (12)%" an accountant's minus.
    if number.bracketed and not _GIVES_A_VALUE.search(_before(claim, number)):
        written = claim[number.start : number.end]
        return (
            size
            if _RISE.search(claim) or (not change and written.endswith("%)"))
            else number.printed
        )
    return number.printed


def _before(claim: str, number: Number) -> str:
    return claim[max(number.start - 48, 0) : number.start]
