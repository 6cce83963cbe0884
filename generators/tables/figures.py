"""What one cell says: a figure, or the unit of other cells."""

import re
from decimal import Decimal

from msgspec import Struct

from ...source.text.numbers import read_numbers
from ..page import Fact
from .grid import Cell, Grid, Unreadable

FOOTNOTE = r"(?:\((?:[1-9]|[a-h])(?:, ?\w)*\)|\[\w{1,2}\]|[*†‡§¹²³⁴-⁹]+)"
MAX_PLACES = 6
_SYMBOLS = "$€£¥₹₩"
_CODES = "USD|EUR|GBP|JPY|CHF|SEK|NOK|DKK|CAD|AUD|NZD|HKD|SGD|CNY|RMB|INR|KRW|BRL|MXN|ZAR|PLN"
_FIGURE = re.compile(
    rf"""(?P<figure>
        (?:[-−–]?(?:[{_SYMBOLS}]\s*)?|[{_SYMBOLS}]\s*[-−–]|\+|(?P<open>\(\s?[{_SYMBOLS}]?\s?|[{_SYMBOLS}]\s*\(\s?))
        (?=\.?[0-9])(?:0|[1-9][0-9]{{0,2}}(?:,[0-9]{{2,3}})*,[0-9]{{3}}|[1-9][0-9]{{0,17}})?(?:\.[0-9]+)?
        (?:\ ?%)?(?(open)\s?\))(?:\ ?%|\ (?:thousand|million|billion)|(?P<letter>(?i:k|m|bn)|B))?
    )(?:\s?[{_SYMBOLS}])?(?:\s?{FOOTNOTE})*""",
    re.VERBOSE,
)
_NIL = re.compile(rf"[{_SYMBOLS}]?\s*(?:[-–—−]{{1,2}}|nil)(?=\s?%?$)", re.IGNORECASE)
_BARE = re.compile(rf"[\s{_SYMBOLS}()%+−–-]*([0-9](?:[0-9.,'’\s]*[0-9])?)[\s{_SYMBOLS}()%-]*")
_DECIMAL_COMMA = re.compile(
    r"[0-9.\s]+,(?:[0-9]{1,2}|[0-9]{4,})|(?:0|[0-9]{4,}|.*\.[0-9]{3}),[0-9]{3}"
)
_OTHER_GROUPS = re.compile(r"[0-9]{1,3}(?:(?:['’\s][0-9]{3})+(?:\.[0-9]+)?|(?:\.[0-9]{3}){2,})")
_EITHER = re.compile(r"[1-9][0-9]{0,2}[.,][0-9]{3}")

_CURRENCY = re.compile(
    rf"(?:\b(?:US|NT|HK|[ACSR]))?[{_SYMBOLS}]|(?<![A-JLN-Z])(?:{_CODES})(?![A-JLN-Z])"
)
_SCALE = re.compile(
    rf"""(?<![0-9])(?<![0-9]\ )\b(?i:thousand|million|billion)s?\b
      | (?:[{_SYMBOLS}]|\b(?:{_CODES}))\ ?['’‘]?(?i:000s?|k|mm|mn|m|bn|b)\b
      | \b(?i:k|m)(?:{_CODES})\b
      | (?<![0-9.,])000s?\b(?!,000)
      | (?<=\()(?i:k|mn|bn)(?=\))""",
    re.VERBOSE,
)
_UNKNOWN_SCALE = re.compile(
    r"\b(?i:hundreds|trillions?|lakhs?|crores?|mio|mrd|tsd|mln|mil|bln|thous)\b|\bT(?:EUR|USD|CHF)\b|\bT€|000[,'’]000"
)
_EXCEPTIONS = re.compile(
    r"\b(?:except|unless)\b[^)]*|[,;] (?:and )?(?:number of )?shares in \w+", re.IGNORECASE
)
_FILLER = re.compile(
    r"\b(?:all|amounts?|figures|values|expressed|stated|are|in|of|US|NT|dollars|euros|pounds)\b|U\.S\.|[\W_]",
    re.IGNORECASE,
)


class Figure(Struct, frozen=True):
    cell: Cell
    #: As a call spells it.
    plain: str
    start: int
    end: int
    symbol: str = ""
    percent: bool = False
    scale: int = 1

    @property
    def value(self) -> Decimal:
        return Decimal(self.plain)

    @property
    def places(self) -> int:
        return len(self.plain.partition(".")[2])


class Stated(Struct, frozen=True):
    """What some words say of the unit. Each part is empty where they say nothing."""

    currency: str = ""
    scale: int = 0
    #: The words that give the scale.
    note: Fact | None = None

    def __or__(self, wider: "Stated") -> "Stated":
        return Stated(
            self.currency or wider.currency, self.scale or wider.scale, self.note or wider.note
        )


def read_figure(cell: Cell) -> Figure | None:
    if nil := _NIL.match(cell.text):
        return Figure(cell, "0", cell.start, cell.start + nil.end())
    found = _FIGURE.fullmatch(cell.text)
    numbers = read_numbers(found["figure"]) if found else []
    if not found or len(numbers) != 1:
        return None
    number, symbol = numbers[0], next((mark for mark in cell.text if mark in _SYMBOLS), "")
    negative = re.search(r"[-−–(]", found["figure"]) is not None
    # "5m" may be metres, and a sign that the validators would not see must not be lost.
    if (found["letter"] and not symbol) or negative != (number.printed[0] == "-"):
        return None
    end = cell.start + found.end("figure")
    return Figure(
        cell, number.printed, cell.start + number.start, end, symbol, number.percent, number.scale
    )


def check_number_format(cells: list[Cell], grid: Grid) -> None:
    """Refuse figures unless the point is their decimal mark and the comma groups their thousands."""
    numbers = [(cell, bare[1]) for cell in cells if (bare := _BARE.fullmatch(cell.text))]
    advice = "write figures like 1,234.5 or 1234.5"
    for cell, digits in numbers:
        if _DECIMAL_COMMA.fullmatch(digits):
            raise Unreadable(f"{cell.place}, {cell.text!r}, has a decimal comma; {advice}")
        if _OTHER_GROUPS.fullmatch(digits):
            raise Unreadable(
                f"{cell.place}, {cell.text!r}, groups its digits in another way; {advice}"
            )
    if any(
        ("." in digits or digits.count(",") > 1) and not _EITHER.fullmatch(digits)
        for _, digits in numbers
    ):
        return
    for cell, digits in numbers:
        if _EITHER.fullmatch(digits) and ("." in digits or grid.semicolons):
            raise Unreadable(
                f"{cell.place}, {cell.text!r}, may be thousands or a decimal, and no other figure settles it; "
                "leave out thousands separators, or give a decimal one more digit"
            )


def stated_unit(cells: list[Cell]) -> Stated:
    """The one unit that these cells state between them."""
    notes: dict[int, Fact] = {}
    currencies: list[str] = []
    for cell in cells:
        text = _EXCEPTIONS.sub(lambda clause: " " * len(clause[0]), cell.text)
        if unknown := _UNKNOWN_SCALE.search(text):
            raise Unreadable(
                f"{cell.place} states a scale, {unknown[0]!r}, other than thousands, millions or billions"
            )
        for words in _SCALE.finditer(text):
            note = Fact(words[0], 0, cell.start + words.start(), cell.start + words.end())
            notes.setdefault(_scale_of(words[0]), note)
        if len(notes) > 1:
            first, second = [note.text for note in notes.values()][:2]
            raise Unreadable(
                f"{cell.place}: both {first!r} and {second!r} are given as the scale of the same figures"
            )
        # "Includes a gain of $5 million" states an amount, not a unit.
        currencies += [
            c[0] for c in _CURRENCY.finditer(text) if not re.match(r" ?[1-9]", text[c.end() :])
        ]
    scale, note = next(iter(notes.items()), (0, None))
    return Stated(currencies[0] if len(set(currencies)) == 1 else "", scale, note)


def without_unit(text: str) -> str:
    """The words that are left when a unit is taken out of a heading."""

    def only_unit(words: str) -> bool:
        rest, found = re.subn(
            f"{_SCALE.pattern}|{_CURRENCY.pattern}", " ", _EXCEPTIONS.sub("", words), flags=re.X
        )
        return bool(found) and not _FILLER.sub("", rest)

    text = re.sub(r"\([^()]*\)", lambda aside: "" if only_unit(aside[0]) else aside[0], text)
    starts = [word.start() for word in re.finditer(r"\S+", text)]
    cut = next((start for start in starts[-12:] if only_unit(text[start:])), len(text))
    return " ".join(text[:cut].split()).strip(" ,")


def _scale_of(words: str) -> int:
    mark = re.sub(rf"{_CODES}|[\W]", "", words).lower()
    return 10**3 if mark[0] in "tk0" else 10**6 if mark[0] == "m" else 10**9
