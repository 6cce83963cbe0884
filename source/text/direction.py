"""Whether a claim words a change as a fall, which most writers do without a minus."""

import re

from .lexicon import DIRECTION, any_of

_EITHER = any_of(DIRECTION["either"])
_DIRECTION = re.compile(
    rf"""
    # The look-ahead only saves time: it spares trying every word at a word's end or at a number.
    \b(?=[a-z]{{2}})(?:
        (?P<either>{_EITHER}\ ?(?:/\ ?\(?|\(|or\ ){_EITHER})
      | (?P<fall>{any_of(DIRECTION["falls"])})
      | (?P<rise>{any_of(DIRECTION["rises"])})
      | (?P<change>chang(?:e|es|ed)|difference)
    )\b(?!-)
    """,
    re.VERBOSE | re.IGNORECASE,
)
_BOUND = re.compile(
    r" than (?:[$€£¥]?(?![12][0-9]{3}\b)[0-9]"
    r"|(?:a|one|two|three|five|ten) (?!years? (?:ago|earlier|before)))",
    re.IGNORECASE,
)
_AFTER = re.compile(r"(?: percentage points?| points?| year-o(?:n|ver)-year| annual)?[ -]")


def words_a_fall(claim: str, start: int, end: int) -> bool:
    """Whether the number at claim[start:end] is worded as a fall.

    A direction word right after the number decides ("a 5% drop"). In a question with its answer,
    the answer's word comes next, then the question's first, since an item's name may hold another
    ("the change in net decrease in cash"). In a statement, the nearest word before it decides.
    """
    gap = _AFTER.match(claim, end)
    after = _DIRECTION.match(claim, gap.end()) if gap else None
    if after and after.lastgroup != "change":
        return after.lastgroup == "fall"
    answer = claim.rfind("?", 0, start) + 1
    words = [*_direction_words(claim, answer, start)[::-1], *_direction_words(claim, 0, answer)]
    # A capital within a sentence marks a name, such as "Lower Saxony", which comes last.
    words.sort(
        key=lambda word: (
            word[0].istitle() and word.start() > 0 and word.start() - answer not in (0, 1)
        )
    )
    return bool(words) and words[0].lastgroup == "fall"


def _direction_words(claim: str, start: int, end: int) -> list[re.Match[str]]:
    # "Fell by more than 5%" and "debts due in less than a year" hold a bound, not a direction.
    return [
        word
        for word in _DIRECTION.finditer(claim, start, end)
        if not _BOUND.match(claim, word.end())
    ]


def has_direction_word(name: str) -> bool:
    """Whether an item's name could be mistaken for the direction of a change."""
    return _DIRECTION.search(name) is not None
