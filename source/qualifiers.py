"""The words just before a number, which make it a hedge or a bound."""

import re
from typing import Literal, cast

Qualifier = Literal["", "about", "above", "below", "at_least", "at_most"]

_QUALIFIER = re.compile(
    r"""
    \b(?:
        (?P<at_least>at\ least|no\ (?:less|fewer)\ than)
      | (?P<at_most>at\ most|no\ more\ than|up\ to)
      | (?P<above>(?:more|greater|higher)\ than|over|above|exceed(?:s|ed|ing)?|in\ excess\ of|top(?:s|ped)?)
      | (?P<below>(?:less|fewer|lower)\ than|under|below)
      | (?P<about>approximately|about|around|roughly|nearly|almost|some|close\ to)
    )\ $
    """,
    re.VERBOSE | re.IGNORECASE,
)
_LAST_WORDS = frozenset(
    "least than most to over above exceed exceeds exceeded exceeding of top tops topped under below "  # noqa: SIM905
    "approximately about around roughly nearly almost some".split()
)


def qualifier_before(text: str, start: int) -> Qualifier:
    """How the number that begins at `start` is qualified; "" if it is stated flatly."""
    # Most numbers are flat, and one look at the last word settles those.
    if text[text.rfind(" ", 0, max(start - 1, 0)) + 1 : start].strip().lower() not in _LAST_WORDS:
        return ""
    found = _QUALIFIER.search(text, max(start - 16, 0), start)
    return cast(Qualifier, found.lastgroup) if found else ""
