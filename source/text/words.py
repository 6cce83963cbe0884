"""Cutting text into words, and reducing each to a stem by which names are compared."""

import re
from functools import lru_cache
from typing import NamedTuple

from .lexicon import ABBREVIATIONS, JOINING, ORDINALS, SAME, UNITS
from .number_words import SMALL_WORDS

Span = tuple[int, int]

_WORD = re.compile(
    r"""
    # The first form only saves time.
      [A-MO-Za-mo-z][a-z]{3,}(?=[ ,])
    | (?:[A-Za-z]\.){2,}
    | [A-Z]+&[A-Z]\b
    | (?i:per\ cent)\b
    | (?i:non[-‑ ]+)?[^\W\d_]+(?:['’][A-Za-z]{1,2}\b)?
    | \d+(?:[.,]\d+)*(?:st|nd|rd|th)?
    # Signs that can change what is said are words too. Punctuation is not.
    | [^\w\s.,;:!?'’‘"“”()\[\]{}/\\|*`&#$£€\-‑–—•]
    """,
    re.VERBOSE,
)
_DIGITS = {word: str(value) for value, word in enumerate(SMALL_WORDS)}
_DIGITS |= {word: str(value) for value, word in enumerate(ORDINALS, start=1)}
_ENDING = re.compile(r"(?<=...)(?:ies|ied|ing|ed|(?<![su])s)$")
_SPACES = str.maketrans("\u00a0\u202f\u2009\u2007\ufeff", "     ")


class Word(NamedTuple):
    """A word where it stands."""

    start: int
    end: int
    #: In lower case, without a possessive. Every "n't" is "not".
    text: str
    #: Empty for a word that names nothing, such as "the".
    stem: str


def plain_spaces(text: str) -> str:
    """The text with no-break and thin spaces as plain ones, so that every offset holds."""
    return text if text.isascii() else text.translate(_SPACES)


def read_words(text: str, start: int = 0, end: int | None = None) -> list[Word]:
    """The words of `text[start:end]`, in order."""
    words: list[Word] = []
    for found in _WORD.finditer(text, start, len(text) if end is None else end):
        written, (first, last) = found[0], found.span()
        spelling, stem = _forms(written)
        # The letter in "Unit A" is a name, and no article.
        if written == "A" and words and first == words[-1].end + 1:
            spelling, stem = "A", "a"
        if spelling in ABBREVIATIONS:
            words += [Word(first, last, *_forms(word)) for word in ABBREVIATIONS[spelling]]
        else:
            words.append(Word(first, last, spelling, stem))
    return words


@lru_cache(maxsize=1024)
def stems_of(text: str) -> frozenset[str]:
    """The stems of the words in a text that can name something."""
    return frozenset(word.stem for word in read_words(text)) - {""}


@lru_cache(maxsize=65_536)
def _forms(written: str) -> tuple[str, str]:
    word = written.lower().replace("’", "'")
    if word.endswith("n't"):
        return "not", "not"
    if word[0].isdigit():
        return word, word.replace(",", "").rstrip("stndrh")
    word = re.sub(r"'.*|[-‑ .]", "", word) or word
    return word, "" if word in JOINING else _stem(word)


def _stem(word: str) -> str:
    if word in _DIGITS:
        return _DIGITS[word]
    word = SAME.get(word) or UNITS.get(word, word)
    stem = _ENDING.sub(lambda ending: "y" if ending[0] in ("ies", "ied") else "", word)
    stem = stem.replace("iz", "is").removesuffix("ing" if len(stem) > 6 else "")
    return stem.removesuffix("e") if len(stem) > 3 else stem
