"""The words just before a number, which make it a hedge or a bound."""

import re
from typing import Literal, cast

Qualifier = Literal["", "about", "above", "below", "at_least", "at_most"]

_QUALIFIER = re.compile(
    r"""
    # The look-ahead only saves time.
    \b(?=[a-z])(?:
        # Amounts that "add up to" a number equal it, and one that "went up to" it has reached it.
        (?:add(?:s|ed|ing)?|sum(?:s|med|ming)?|total(?:s|l?ed)?|went|go(?:es|ne)|c[ao]mes?)\ up\ to
      | (?P<at_least>at\ least|not?\ (?:less|fewer|lower)\ than|a\ minimum\ of)
      | (?P<at_most>at\ most|not?\ (?:more|greater|higher)\ than|up\ to|a\ maximum\ of)
      | (?P<above>(?:more|greater|higher)\ than|over|above|exceed(?:s|ed|ing)?|in\ excess\ of|upwards\ of|top(?:s|ped)?)
      | (?P<below>(?:less|fewer|lower)\ than|under|below)
      | (?P<about>approximately|approx\.?|circa|about|around|roughly|nearly|almost|some|close\ to)
    )
    # An article or a currency may stand between: "more than a 5% rise", "over USD 300".
    \s(?:an?\ |(?-i:[A-Z]{3}\ ?|[A-Z]{1,2}))?\Z
    """,
    re.VERBOSE | re.IGNORECASE,
)
_REACH = 24


def qualifier_before(text: str, start: int) -> Qualifier:
    """How the number that begins at `start` is qualified; "" if it is stated flatly."""
    found = _QUALIFIER.search(text, max(start - _REACH, 0), start)
    return cast(Qualifier, found.lastgroup or "") if found else ""
