"""The words just before a number, which make it a hedge or a bound."""

import re
from typing import Literal, cast

from .lexicon import QUALIFIERS, any_of

Qualifier = Literal["", "about", "above", "below", "at_least", "at_most"]

_GROUPS = "|".join(
    f"(?P<{name}>{any_of(QUALIFIERS[name])})"
    for name in ("at_least", "at_most", "above", "below", "about")
)
_QUALIFIER = re.compile(
    rf"""
    # The look-ahead only saves time.
    \b(?=[a-z])(?:{any_of(QUALIFIERS["reaching"])}\ up\ to|{_GROUPS})
    # An article or a currency may stand between: "more than a 5% rise", "over USD 300".
    \s(?:an?\ |(?-i:[A-Z]{{3}}\ ?|[A-Z]{{1,2}}))?\Z
    """,
    re.VERBOSE | re.IGNORECASE,
)
_REACH = 24


def qualifier_before(text: str, start: int) -> Qualifier:
    """How the number that begins at `start` is qualified; "" if it is stated flatly."""
    found = _QUALIFIER.search(text, max(start - _REACH, 0), start)
    return cast(Qualifier, found.lastgroup or "") if found else ""
