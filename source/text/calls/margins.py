"""What a margin means: a profit as a share of revenue, though the claim names neither."""

import re

from ..claims import Statement
from ..documents import Document, Figure
from ..lexicon import MARGINS
from ..words import stems_of
from .findings import Choice, Unread
from .naming import of_period

_MARGIN = re.compile(r"\b(gross|operating|net)(?: profit| income)? margin\b")
_LABELS = {name: {stems_of(label) for label in labels} for name, labels in MARGINS.items()}
_MOST_REVENUES = 24


def margins(statement: Statement, document: Document) -> list[Choice]:
    """Each profit of the claim's kind and period, with the revenue above it in its column."""
    named = _MARGIN.search(statement.outline)
    if not named or len(statement.periods) != 1 or "% of" in statement.claim.text:
        raise Unread("the claim names no margin of one period")
    figures = of_period(document, document.figures, statement.periods[0].period)
    cells = [found for found in figures if found.position and not found.movement]
    revenues = [found for found in cells if found.item.words in _LABELS["revenue"]]
    if len(revenues) > _MOST_REVENUES:
        raise Unread("the grounding has too many rows of revenue to tell which is meant")
    bare_totals = [found for found in cells if found.total and not found.item.words]
    choices: list[Choice] = []
    for profit in cells:
        if profit.item.words not in _LABELS[named[1]] or profit.quantity.percent:
            continue
        above = [revenue for revenue in revenues if _is_above(revenue, profit)]
        totals = [revenue for revenue in above if revenue.total]
        # Above a bare "Total", a row "Sales" may be just one part of the revenue.
        if not totals and any(_is_above(found, profit) for found in bare_totals):
            continue
        choices += [
            Choice(0, (profit, revenue), explained=(named.span(),), group=True)
            for revenue in totals or above
            if profit.column.words | profit.section.words <= statement.stems
        ]
    return choices


def _is_above(revenue: Figure, profit: Figure) -> bool:
    in_line = (revenue.block, revenue.position) == (profit.block, profit.position)
    is_revenue = revenue.section.words in (profit.section.words, *_LABELS["revenue"])
    return in_line and is_revenue and revenue.row < profit.row
