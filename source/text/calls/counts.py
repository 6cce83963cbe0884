"""What a count of figures beyond a limit means: an item's periods, or a period's items."""

import operator
from collections.abc import Callable, Sequence
from decimal import Decimal

from ..claims import Statement
from ..documents import Document, Figure
from ..lexicon import RELATIONS
from ..qualifiers import qualifier_before
from ..quantities import Quantity, same_currency
from ..words import Span
from .addends import groups, periods_meant
from .findings import Choice, Unread
from .naming import Mention, candidates, fit, mention, series

SAYS = RELATIONS["count"] | RELATIONS["sum"]

TESTS: dict[str, Callable[[Decimal, Decimal], bool]] = {
    "": operator.eq,
    "above": operator.gt,
    "below": operator.lt,
    "at_least": operator.ge,
    "at_most": operator.le,
}
_TIMES = frozenset(("year", "years", "period", "periods", "quarter", "quarters", "month", "months"))


def over_limit(statement: Statement, document: Document) -> list[Choice]:
    """As in "sales topped 500 in two years" and "three lines were under 40 in 2021"."""
    limits = [other for other in statement.others if statement.claim.qualifier(other) in TESTS]
    limits = [limit for limit in limits if statement.claim.qualifier(limit)]
    if not limits:
        raise Unread("the claim has no limit")
    limit = limits[-1]
    test = statement.claim.qualifier(limit)
    span = bound_span(statement, limit)
    named = mention(statement, SAYS | _TIMES, [(0, span[0]), (span[1], len(statement.outline))])
    times = (statement.said | {statement.value.unit if statement.value else ""}) & _TIMES
    if times and len(named.periods) != 1:
        choices = _periods(statement, document, named, times)
    elif named.periods or statement.said & {"item", "items", "line", "lines"}:
        choices = groups(document, named)
    else:
        raise Unread("the claim counts neither periods nor line items")
    counted = tuple(word[:2] for word in statement.words if word.text in _TIMES)
    best = max((choice.score for choice in choices), default=0)
    return [
        choice._replace(mask=beyond(choice.figures, test, limit), explained=(span, *counted))
        for choice in choices
        if choice.score > best - 1
        if all(_is_like(figure.quantity, limit) for figure in choice.figures)
    ]


def bound_span(statement: Statement, limit: Quantity) -> Span:
    """The span of a limit with the words that make it one, such as "no more than"."""
    text = statement.claim.text
    before = [word for word in statement.words if word.end <= limit.start][-4:]
    test = statement.claim.qualifier(limit)
    for word in reversed(before):
        found = qualifier_before(text[word.start : limit.end], limit.start - word.start)
        if test and found == test:
            return word.start, limit.end
    return limit.start, limit.end


def beyond(figures: Sequence[Figure], test: str, limit: Quantity) -> tuple[bool, ...]:
    """Which figures pass the test. A bare limit of the size of a table's cells is in their unit."""
    largest = max(abs(figure.quantity.number) for figure in figures)
    is_unscaled = all(figure.quantity.scale == 1 for figure in figures)
    if is_unscaled and limit.scale > 1 and abs(limit.value) > 100 * largest:
        raise Unread("the grounding does not say in what scale its figures are")
    as_printed = limit.scale == 1 and abs(limit.number) < 20 * largest
    return tuple(
        TESTS[test](
            figure.quantity.number if as_printed and figure.headed else figure.quantity.value,
            limit.value,
        )
        for figure in figures
    )


def _is_like(quantity: Quantity, limit: Quantity) -> bool:
    units = {quantity.unit, limit.unit} - {""}
    comparable = len(units) < 2 and same_currency(quantity.currency, limit.currency)
    return comparable and (quantity.percent == limit.percent or not quantity.number)


def _periods(
    statement: Statement, document: Document, named: Mention, times: frozenset[str]
) -> list[Choice]:
    short = bool(times & {"quarter", "quarters", "month", "months"})
    either = bool(times & {"period", "periods"})
    choices: list[Choice] = []
    for figures in series(candidates(document, named)):
        chosen = periods_meant(statement, document, figures) if named.periods else figures
        periods = {figure.period for figure in chosen or ()}
        alike = all(period and (either or period.is_short == short) for period in periods)
        if chosen and alike and len(periods) == len(chosen) > 1:
            choices.append(Choice(fit(chosen[0], named), tuple(chosen)))
    return choices
