"""What one cell says: a figure, that none is given, or neither."""

import re
from decimal import Decimal

from msgspec import Struct

from ...source.text.numbers import read_numbers
from .grid import Cell

FOOTNOTE = r"(?:\((?:[1-9]|[a-h])(?:, ?\w)*\)|\[\w{1,2}\]|[*†‡§¹²³⁴-⁹]+)"
SYMBOLS = "$€£¥₹₩"
_SYMBOL = f"[{SYMBOLS}]"
_SCALE = r"\ (?:thousand|million|billion)"
_LETTER = r"(?i:k|m|bn)|B"
_PLAIN = re.compile(r"-?(?:0|[1-9][0-9]{0,17})(?:\.[0-9]+)?")
_FIGURE = re.compile(
    rf"""
    (?P<figure>
        (?: [-−–]?(?:{_SYMBOL}\s*)?
          | {_SYMBOL}\s*[-−–]
          | \+
          | (?P<open>\(\s?{_SYMBOL}?\s?|{_SYMBOL}\s*\(\s?)
        )
        (?=\.?[0-9])
        (?:0|[1-9][0-9]{{0,2}}(?:,[0-9]{{2,3}})*,[0-9]{{3}}|[1-9][0-9]{{0,17}})?
        (?:\.[0-9]+)?
        (?:\ ?%)?
        (?(open)\s?\))
        (?:\ ?%|{_SCALE}|(?P<letter>{_LETTER}))?
    )
    (?:\s?{_SYMBOL})?
    (?:\s?{FOOTNOTE})*
    """,
    re.VERBOSE,
)
#: A number in any country's notation, with its signs and marks.
NUMBER = re.compile(
    rf"""
    (?P<before>[\s{SYMBOLS}(+−–-]{{0,8}})
    (?!000)
    (?P<digits>[.,]?[0-9](?:[0-9.,'’\s]{{0,40}}[0-9])?(?:[eE][-+]?[0-9]{{1,3}})?)
    (?P<after>[\s{SYMBOLS}%)-]{{0,8}}(?:{_SCALE}|{_LETTER})?(?:\s?{FOOTNOTE})*)
    """,
    re.VERBOSE,
)
_NIL = re.compile(rf"{_SYMBOL}?\s*(?:[-–—−]{{1,2}}|nil)(?=\s?%?$)", re.IGNORECASE)
_NOT_GIVEN = re.compile(
    r"n\.?/?[am]\.?|tb[acd]|none|null|nan|unknown|missing|not \w+|x|[\W_]*|#.*", re.IGNORECASE
)


class Figure(Struct, frozen=True, gc=False):
    """The number in a cell."""

    cell: Cell
    #: As a call spells it.
    plain: str
    #: Its span in the cell's text.
    start: int
    end: int
    symbol: str = ""
    percent: bool = False
    scale: int = 1
    #: It is a dash, which among amounts stands for 0.
    nil: bool = False

    @property
    def value(self) -> Decimal:
        """Its value, without its scale."""
        return Decimal(self.plain)

    @property
    def places(self) -> int:
        """How many decimals it has."""
        return len(self.plain.partition(".")[2])


def is_number(text: str) -> bool:
    """Whether a cell holds a number, although perhaps in a notation that is not yet known."""
    return NUMBER.fullmatch(text) is not None


def is_blank(text: str) -> bool:
    """Whether a cell is empty, or only says that there is no figure."""
    return bool(_NOT_GIVEN.fullmatch(text) or _NIL.match(text))


def read_figure(cell: Cell) -> Figure | None:
    """The figure of a cell whose decimal mark is the point, if it holds just one."""
    text = cell.text
    if _PLAIN.fullmatch(text):
        return Figure(cell, text, start=0, end=len(text))
    if nil := _NIL.match(text):
        return Figure(cell, "0", start=0, end=nil.end(), nil=True)
    found = _FIGURE.fullmatch(text)
    if not found:
        return None
    numbers = read_numbers(found["figure"])
    symbol = next((mark for mark in text if mark in SYMBOLS), "")
    # "5m" may be metres.
    if len(numbers) != 1 or (found["letter"] and not symbol):
        return None
    number = numbers[0]
    # A sign that the validators would not see must not be lost.
    negative = re.search(r"[-−–(]", found["figure"]) is not None
    if negative != number.printed.startswith("-"):
        return None
    return Figure(
        cell,
        number.printed,
        start=number.start,
        end=found.end("figure"),
        symbol=symbol,
        percent=number.percent,
        scale=number.scale,
    )
