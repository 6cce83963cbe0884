"""What stands at the head of a row or a column, put into words."""

import re
from textwrap import shorten

from msgspec import Struct

from .extract import Kind
from .figures import FOOTNOTE
from .grid import Cell
from .periods import Stamp, read_stamp
from .units import CURRENCY_CODES, QUANTITIES, Stated, stated_unit, without_unit

_MARKS = re.compile(rf"\s*(?:{FOOTNOTE}|\((?i:see )?(?i:notes?) (?:[^()]|\(\w+\))*\))(?![\w>)])")
_CAMEL = re.compile(r"(?<=[a-z]{3})(?=[A-Z][a-z]{2})|(?<=[a-z]{2})(?=I[Dd]$)")
_SCALES = r"(?:thousand|million|billion|trillion)s?"
_UNIT_WORD = rf"(?:{CURRENCY_CODES}|{_SCALES}|{QUANTITIES}|ms|mm|cm|ft|mph|ppm)"
_TRAILING_UNIT = re.compile(rf" (?:in )?({_UNIT_WORD}(?: {_UNIT_WORD})?)$", re.IGNORECASE)
_ACRONYMS = re.compile(rf"\b(?:{CURRENCY_CODES}|gdp|gni|co2|nps|cpi|ebitda|cogs)\b", re.IGNORECASE)


class Head(Struct, frozen=True, gc=False):
    """The heading of a column, or the label of a row."""

    #: Such as "row 7".
    place: str
    #: Without footnote marks and units.
    text: str
    printed: str
    unit: Stated = Stated()
    stamp: Stamp | None = None
    section: "Head | None" = None
    #: What the table's columns of units say of a row, if it has any.
    measured: str | None = None
    #: For a row, the text of each column that names it.
    labels: tuple[str, ...] = ()
    #: What the recipe says that a column is, and whether it gave the column its name.
    kind: Kind | None = None
    renamed: bool = False

    def __str__(self) -> str:
        if not self.printed:
            return self.place
        return f"{self.place} ({shorten(self.printed, 48, placeholder='…')})"


def unmarked(text: str) -> str:
    """The text without its footnote marks and references to notes."""
    return _MARKS.sub("", text)


def bare_text(cells: list[Cell]) -> str:
    """What these cells call something, without marks, units and repeats."""
    texts = [without_unit(unmarked(cell.text)) for cell in cells]
    # Text extracted from a report sometimes has a heading twice over.
    texts = [re.sub(r"^(.{8,200}) \1$", r"\1", text) for text in texts if text]
    return " ".join(dict.fromkeys(texts)).replace("\\|", "|").strip(" :—–-")


def make_head(place: str, cells: list[Cell]) -> Head:
    """The head that these cells make when read one after another."""
    printed = " ".join(" ".join(cell.text for cell in cells).split())
    return Head(place, bare_text(cells), printed, unit=stated_unit(cells))


def is_period(text: str) -> bool:
    """Whether a cell names a period and holds no other number."""
    if not text or text[0] in "($€£-":
        return False
    stamp = read_stamp(unmarked(text))
    return stamp is not None and not re.search(r"[0-9]", stamp.rest)


def in_words(heading: str) -> str:
    """A heading as a person writes it: `net_generation_gwh` gives "net generation (gwh)"."""
    is_code = "_" in heading or (" " not in heading and _CAMEL.search(heading))
    if not is_code or not heading.strip("_"):
        return heading
    text = re.sub(r"(?<![0-9])([0-9]{2})_([0-9]{2})$", r"\1-\2", heading)
    text = " ".join(_CAMEL.sub(" ", text).replace("_", " ").split())
    if text.isupper() and max(map(len, text.split())) > 5:
        text = text.lower()
    text = _ACRONYMS.sub(lambda word: word[0].upper(), text)
    if re.search(rf"\bper {_UNIT_WORD}$", text, re.IGNORECASE):
        return text
    return _TRAILING_UNIT.sub(r" (\1)", text)
