"""The unit that a title, a heading or a label states: a currency, a scale, or a measure like kg."""

import re

from msgspec import Struct

from .figures import SYMBOLS
from .grid import Cell, Unreadable

CURRENCY_CODES = (
    "USD|EUR|GBP|JPY|CHF|SEK|NOK|DKK|CAD|AUD|NZD|HKD|SGD|CNY|RMB|INR|KRW|BRL|MXN|ZAR|PLN"
)
#: Units of things that can be put together. "m" and "mm" are left out, as they are scales too.
QUANTITIES = (
    r"kg|mg|grams|tonnes|tons|lbs?|lit(?:re|er)s|ml|gallons|barrels|m3|m³|km|miles|km2|km²|m2|m²"
    r"|ha|hectares|acres|[kMGT]Wh|[kMG]W|[MGT]B|hours"
)
#: Units of readings, which are compared but not added.
READINGS = r"ms|seconds|minutes|days|years|cm|ft|mph|km/h|mpg|ppm|hPa|°C|°F"
_MEASURE = re.compile(rf"(?:\((?:in )?|, | in )({QUANTITIES}|{READINGS})\)?$", re.IGNORECASE)
_CURRENCY = re.compile(
    rf"(?:\b(?:US|NT|HK|[ACSR]))?[{SYMBOLS}]|(?<![A-JLN-Z])(?:{CURRENCY_CODES})(?![A-JLN-Z])"
)
_SIGNS = {"dollars": "$", "euros": "€"}
_CURRENCY_NAME = re.compile(
    r"(?:\(|\bin |\b(?:thousand|[mb]illion|trillion)s (?:of )?)(?:US |U\.S\. )?(dollars|euros)\b",
    re.IGNORECASE,
)
# Thousand Oaks is a town.
_NO_NAME = r"(?!\ (?-i:[A-Z][a-z]+)\b(?<!dollars)(?<!euros)(?<!pounds)(?<!tonnes)(?<!tons))"
_SCALE = re.compile(
    rf"""(?<![0-9])(?<![0-9]\ )(?<!per\ )\b(?i:thousand|[mb]illion|trillion)(?i:s\b|\b{_NO_NAME})
      | (?:[{SYMBOLS}]|\b(?:{CURRENCY_CODES}))\ ?['’‘]?(?i:000s?|k|mm|mn|m|bn|b)\b
      | \b(?i:k|m)(?:{CURRENCY_CODES})\b
      | (?<![0-9.,])(?<![0-9]\ )000s?\b(?!,000)
      | (?<=\()(?i:k|mn|bn)(?=\))""",
    re.VERBOSE,
)
_OTHER_SCALE = re.compile(
    r"\b(?i:hundreds|(?-i:tn)|lakhs?|crores?|mio|mrd|tsd|mln|mil|bln|thous|tausend"
    r"|millionen|milliarden|milliers|millones)\b|\bT(?:EUR|USD|CHF)\b|\bT€|000[,'’]000"
    r"|(?<!per )\b1[,. ]?000s?\b"
)
_EXCEPTIONS = re.compile(
    r"\b(?:except|unless)\b[^)]*|[,;] (?:and )?(?:number of )?shares in \w+", re.IGNORECASE
)
_FILLER = re.compile(
    r"\b(?:all|amounts?|figures|values|expressed|stated|are|in|of|US|NT|dollars|euros|pounds)\b"
    r"|U\.S\.|[\W_]",
    re.IGNORECASE,
)
_SCALE_OR_CURRENCY = re.compile(f"{_SCALE.pattern}|{_CURRENCY.pattern}", re.VERBOSE)
_ASIDE = re.compile(r"\([^()]*\)")
_MOST_UNIT_WORDS = 12


class Note(Struct, frozen=True):
    """The words that give a scale, and where in their cell they start."""

    cell: Cell
    words: str
    start: int


class Stated(Struct, frozen=True):
    """What some words say of the unit. Each part is empty where they say nothing."""

    currency: str = ""
    scale: int = 0
    note: Note | None = None
    #: Such as "kg".
    measure: str = ""
    #: They give a scale that claims cannot state, such as lakhs, so claims state no unit at all.
    opaque: bool = False

    def __or__(self, wider: "Stated") -> "Stated":
        """This unit, with what it leaves open taken from a wider one."""
        return Stated(
            currency=self.currency or wider.currency,
            scale=self.scale or wider.scale,
            note=self.note or wider.note,
            measure=self.measure or wider.measure,
            opaque=self.opaque or wider.opaque,
        )


def stated_unit(cells: list[Cell]) -> Stated:
    """The one unit that these cells state between them. Raises Unreadable for two scales."""
    notes: dict[int, Note] = {}
    currencies: set[str] = set()
    named: set[str] = set()
    measure = ""
    opaque = False
    for cell in cells:
        text = _EXCEPTIONS.sub(lambda clause: " " * len(clause[0]), cell.text)
        opaque = opaque or _OTHER_SCALE.search(text) is not None
        if found := _MEASURE.search(text):
            measure = found[1]
        for words in _SCALE.finditer(text):
            notes.setdefault(_scale_of(words[0]), Note(cell, words[0], words.start()))
        if len(notes) > 1:
            first, second, *_ = (note.words for note in notes.values())
            raise Unreadable(
                f"{cell.place}: both {first!r} and {second!r} are given as the scale of the same "
                "figures"
            )
        for currency in _CURRENCY.finditer(text):
            # "Includes a gain of $5 million" states an amount, not a unit.
            if not re.match(r" ?[1-9]", text[currency.end() :]):
                currencies.add(currency[0])
        named.update(_SIGNS[name.lower()] for name in _CURRENCY_NAME.findall(text))
    currencies = currencies or named
    scale, note = next(iter(notes.items()), (0, None))
    currency = currencies.pop() if len(currencies) == 1 else ""
    return Stated(currency=currency, scale=scale, note=note, measure=measure, opaque=opaque)


def names_scale(text: str) -> bool:
    """Whether a sentence says that figures are given in some scale."""
    scales = [*_SCALE.finditer(text), *_OTHER_SCALE.finditer(text)]
    lead = re.compile(r"(?:\bin (?:\S+ )?|\((?:\S+ )?)\S?$", re.IGNORECASE)
    return any(lead.search(text[: scale.start()][-24:]) for scale in scales)


def without_unit(text: str) -> str:
    """The words that are left when a unit is taken out of a heading."""
    text = _MEASURE.sub("", text)
    if _SCALE_OR_CURRENCY.search(text):
        text = _ASIDE.sub(lambda aside: "" if _is_unit(aside[0]) else aside[0], text)
        starts = [word.start() for word in re.finditer(r"\S+", text)][-_MOST_UNIT_WORDS:]
        cut = next((start for start in starts if _is_unit(text[start:])), len(text))
        if text.count("(", 0, cut) == text.count(")", 0, cut):
            text = text[:cut]
    return " ".join(text.split()).strip(" ,")


def _is_unit(words: str) -> bool:
    rest, found = _SCALE_OR_CURRENCY.subn(" ", _EXCEPTIONS.sub("", words))
    return bool(found) and not _FILLER.sub("", rest)


def _scale_of(words: str) -> int:
    if words.lower().startswith("trillion"):
        return 10**12
    initial = re.sub(rf"{CURRENCY_CODES}|\W", "", words).lower()[0]
    if initial in "tk0":
        return 10**3
    return 10**6 if initial == "m" else 10**9
