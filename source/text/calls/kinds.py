"""The kinds of claim that the reader knows, by the tool family that checks each."""

from collections.abc import Callable
from typing import Literal, NamedTuple

from ..claims import Statement
from ..documents import Document
from ..lexicon import RELATIONS
from . import addends, changes, counts, currencies, filters, margins, pairs
from .findings import Choice, Unread
from .naming import mention, ranked

Way = Callable[[Statement, Document], list[Choice]]


class Kind(NamedTuple):
    """How claims of one kind are read."""

    #: The arguments that hold the figures, in the order in which a choice has them.
    operands: tuple[str, ...]
    #: Each way in which such a claim names its figures.
    ways: tuple[Way, ...]
    #: The words that it may use besides names.
    says: frozenset[str]
    #: What its value is.
    result: Literal["percent", "amount", "scaled", "count", "converted", "item", "none"]
    #: It must have one of these words, if there are any.
    needs: frozenset[str] = frozenset()


def _figures(statement: Statement, document: Document) -> list[Choice]:
    named = mention(statement, frozenset())
    if len(named.periods) > 1:
        raise Unread("the claim names several periods")
    scored = ranked(document, named, named.periods[0] if named.periods else None)
    return [Choice(score, (figure,)) for score, figure in scored]


_SUM, _MEAN, _SPAN = RELATIONS["sum"], RELATIONS["mean"], RELATIONS["span"]
_ADDENDS = (addends.over_periods, addends.over_items, filters.summed_rows, addends.over_group)
_CONVERTING = RELATIONS["converting"]
_LARGEST, _SMALLEST = RELATIONS["largest"], RELATIONS["smallest"]
_BASIS = _CONVERTING | RELATIONS["basis"]
_RATES = frozenset(word for word in _CONVERTING if word.startswith(("conver", "rate", "transl")))
_AMOUNTS = ("amounts",), (currencies.baskets,)

KINDS = {
    "percent_change": Kind(("old", "new"), (changes.changes,), changes.SAYS, "percent"),
    "ratio_percent": Kind(
        ("numerator", "denominator"), (pairs.shares, margins.margins), pairs.SHARE_SAYS, "percent"
    ),
    "relative_percent": Kind(
        ("larger", "base"), (pairs.comparisons,), pairs.COMPARISON_SAYS, "percent"
    ),
    "difference": Kind(
        ("base", "value"),
        (changes.changes, pairs.gaps),
        (changes.SAYS | pairs.COMPARISON_SAYS) - RELATIONS["percent"],
        "amount",
    ),
    "sum": Kind(("values",), (*_ADDENDS, addends.over_bands), _SUM | _SPAN, "amount", needs=_SUM),
    "mean": Kind(
        ("values",),
        _ADDENDS,
        _MEAN | _SPAN | RELATIONS["each"] | {"all", "together"},
        "amount",
        _MEAN,
    ),
    "count": Kind((), (counts.over_limit, filters.counted_rows), counts.SAYS, "count"),
    "scaled_number": Kind(("value",), (_figures,), frozenset(("totaled", "totalled")), "scaled"),
    "total": Kind(*_AMOUNTS, _CONVERTING | _SUM, "converted"),
    "largest": Kind(*_AMOUNTS, _CONVERTING | _LARGEST, "item", needs=_LARGEST),
    "smallest": Kind(*_AMOUNTS, _CONVERTING | _SMALLEST, "item", needs=_SMALLEST),
    "basis_present": Kind(*_AMOUNTS, _BASIS, "none", needs=_RATES),
    "basis_absent": Kind(*_AMOUNTS, _BASIS | RELATIONS["missing"], "none", RELATIONS["missing"]),
}
