"""The word lists of `lexicon.toml`, as sets and tables."""

import re
import tomllib
from collections.abc import Iterable
from pathlib import Path

_LISTS = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))


def _entries(text: str) -> list[str]:
    return [entry.replace("_", " ") for entry in text.split()]


def _sets(section: str) -> dict[str, frozenset[str]]:
    return {name: frozenset(_entries(text)) for name, text in _LISTS[section].items()}


def _by_spelling(section: str) -> dict[str, str]:
    return {entry: name for name, entries in _sets(section).items() for entry in entries}


def any_of(entries: Iterable[str]) -> str:
    """A pattern that matches any of the entries, and prefers the longest."""
    longest_first = sorted(entries, key=lambda entry: (-len(entry), entry))
    return f"(?:{'|'.join(map(re.escape, longest_first))})"


GRAMMAR = _sets("grammar")
DIRECTION = _sets("direction")
QUALIFIERS = _sets("qualifiers")
RELATIONS = _sets("relations")
DOUBTS = _sets("doubts")
SURROUNDINGS = _sets("surroundings")
MARGINS = _sets("margins")
ROW_NOUNS = _by_spelling("row_nouns")
ROW_HEADINGS = _sets("row_headings")

JOINING = GRAMMAR["joining"]
NEUTRAL = GRAMMAR["neutral"]
FALLS = DIRECTION["falls"] | DIRECTION["rarer_falls"]
RISES = DIRECTION["rises"] | DIRECTION["rarer_rises"]
MOVES = FALLS | RISES | DIRECTION["changes"]

NUMBER_WORDS = {name: tuple(_entries(text)) for name, text in _LISTS["number_words"].items()}
MONTHS = _entries(_LISTS["periods"]["months"])
ORDINALS = _entries(_LISTS["periods"]["ordinals"])

SCALES: dict[str, int] = _LISTS["scales"]
SCALE_LETTERS: dict[str, int] = _LISTS["scale_letters"]
RARER_SCALES: dict[str, int] = _LISTS["rarer_scales"]

CURRENCY_CODES = frozenset(code for code in _LISTS["currencies"] if code.isupper())
CURRENCIES = _by_spelling("currencies") | {code.lower(): code for code in CURRENCY_CODES}
UNITS = _by_spelling("units")
ABBREVIATIONS: dict[str, list[str]] = {
    short: words.split() for short, words in _LISTS["abbreviations"].items()
}
SAME = {spelling: name.lower() for spelling, name in _by_spelling("same").items()}
