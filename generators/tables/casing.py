"""Headings and labels as they stand inside a sentence.

A capital may be a name's or only the heading's, so it stays unless the word is known to be common.
"""

import re

from .words import COUNTED, MEASURE_NOUNS, MEMBERS

_SMALL_WORDS = "a|an|and|as|at|by|for|from|in|of|on|or|per|the|to|with"
_COMMON_WORDS = (
    r"net|gross|other|annual|monthly|weekly|daily|current|basic|free|fixed|public|private|domestic"
    r"|foreign|general|direct|indirect|male|female|adults?|children|capita|units?|items?|goods"
    r"|services?|trade|retail|wholesale|accounts?|rent|stock|land|buildings?|research|software"
    r"|hardware|licen[cs]es?|materials?|supplies|travel|property|fuels?|gas|oil|coal|solid|liquid"
    r"|wind|solar|nuclear|hydro|energy|electricity|water|food|health|life|labou?r|freight|power"
    r"|raw|legal|audit|finance|financial|lease(?:hold)?|subscriptions?|hours|days|points|time"
    r"|(?:non|pre)-[a-z]+|[a-z]{2,}(?:tion|sion|ment|ness|ance|ence|able)s?|[a-z]{5,}(?:ing|ed)"
    r"|flaring|closing|opening|selling"
)
_COMMON = re.compile(
    rf"{_SMALL_WORDS}|{_COMMON_WORDS}|{MEASURE_NOUNS}|{COUNTED.pattern}|{MEMBERS.pattern}",
    re.IGNORECASE,
)
_NAMES = frozenset(("France", "Florence", "Provence", "Lawrence", "United", "Nanjing"))
_ACRONYMS = re.compile(r"GDP|EBIT(?:DA)?|COGS|CAPEX|OPEX|NPS|PH")
_WORD = re.compile(r"[^\W\d_]+(?:['’][^\W\d_]+)?")
_LONGEST_ACRONYM = 3
_LONGEST_CODE = 6


def is_common(word: str) -> bool:
    """Whether a word is known to be plain English, and so no name and no code."""
    return _COMMON.fullmatch(word) is not None and word.title() not in _NAMES


def is_plain_english(text: str) -> bool:
    """Whether all of its words are common."""
    return all(map(is_common, _WORD.findall(text)))


def in_sentence(heading: str) -> str:
    """A heading without the capitals of its common words: "Iowa Net Sales" is "Iowa net sales"."""
    text, bracket, aside = heading.partition(" (")
    is_shouted = text.isupper()

    def lowered(found: re.Match[str]) -> str:
        word = found[0]
        is_acronym = word.isupper() and len(word) <= _LONGEST_ACRONYM and not is_shouted
        if _ACRONYMS.fullmatch(word) or is_acronym or len(word) == 1:
            return word
        return word.lower() if is_common(word) else word

    return _WORD.sub(lowered, text) + bracket + aside


def are_shouted(labels: list[str]) -> bool:
    """Whether a column is typed in capitals, and is not one of codes such as "NYSE"."""
    shouted = [label for label in labels if label.isupper()]
    wordy = [label for label in shouted if len(label) > _LONGEST_CODE and not _has_digit(label)]
    return 5 * len(shouted) >= 4 * len(labels) and 2 * len(wordy) >= len(shouted)


def unshouted(label: str) -> str:
    """A label in capitals as a title: "IT AND DATA SCIENCE" is "IT and Data Science"."""

    def titled(found: re.Match[str]) -> str:
        word = found[0]
        if found.start() and re.fullmatch(_SMALL_WORDS, word.lower()) and len(word) > 1:
            return word.lower()
        is_word = is_common(word) or word in ("NEW", "SAN", "LOS", "LAS", "ST", "AIR", "ART", "LAW")
        return word.capitalize() if len(word) > _LONGEST_ACRONYM or is_word else word

    return _WORD.sub(titled, label) if label.isupper() else label


def as_common_noun(label: str) -> str:
    """A label that is known to be no name, in lower case but for its acronyms."""
    return _WORD.sub(lambda word: word[0].lower() if word[0][1:].islower() else word[0], label)


def _has_digit(text: str) -> bool:
    return any(map(str.isdigit, text))
