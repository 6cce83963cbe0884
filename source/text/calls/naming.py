"""How well the words of a claim name a figure."""

import re
from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import NamedTuple

from ..claims import Statement
from ..documents import Document, Figure
from ..documents.figures import NARROWING
from ..lexicon import GRAMMAR, NEUTRAL, QUALIFIERS, RELATIONS
from ..periods import Period
from ..words import Span, Word, read_words, stems_of

#: Scores that differ by less are a tie.
TIE = 0.04

_IDLE = NEUTRAL | QUALIFIERS["about"] | GRAMMAR["asking"] | GRAMMAR["totals"]
_GENERIC = stems_of(" ".join(GRAMMAR["generic"]))
_DISTINGUISHING = stems_of(" ".join(GRAMMAR["distinguishing"]))
_AFTER_THE_NAME = re.compile(r"[,:;(]| (?:[-–—&]|and|of|on|in|to|from|for|by|at|with|under) ", re.I)
_WHOSE = stems_of("group company consolidated reported actual %")


class Mention(NamedTuple):
    """The words with which a claim names one thing."""

    #: The stems that are meant as a name.
    words: frozenset[str]
    #: The stems that are there for another reason, and may be part of the name too.
    idle: frozenset[str]
    total: bool
    periods: tuple[Period, ...]
    #: The stems right after "total", which say what a row "Total" is the total of.
    totalled: frozenset[str]
    #: The whole claim in lower case.
    text: str
    #: The stems that name the claim's other things, and may hold for this one too.
    shared: frozenset[str] = frozenset()

    def beside(self, other: "Mention") -> "Mention":
        """This mention, with what it leaves unsaid taken from another."""
        return self._replace(
            periods=self.periods or other.periods,
            idle=self.idle | other.idle,
            shared=other.words - self.words,
        )


def mention(statement: Statement, says: frozenset[str], spans: Sequence[Span] = ()) -> Mention:
    """What these spans of a claim name, or all of it. `says` holds the words of its relation."""

    def is_inside(start: int) -> bool:
        return not spans or any(first <= start < last for first, last in spans)

    words = [word for word in statement.words if word.stem and is_inside(word.start)]
    # In "they sold 300 units" the last word is the value's, and singles out no item.
    unit = statement.value.end + 1 if statement.value and "together" in says else -1
    idle = {word for word in words if word.text in says or word.text in _IDLE or word.start == unit}
    periods = (found.period for found in statement.periods if is_inside(found.start))
    return Mention(
        words=_stems(word for word in words if word not in idle),
        # The word for the result names no row "Percentage of sales".
        idle=_stems(word for word in idle if word.text not in RELATIONS["percent"]),
        total=any(word.text in GRAMMAR["totals"] or word.text == "all" for word in words),
        periods=tuple(dict.fromkeys(periods)),
        totalled=next(iter(totalled(words)), frozenset()),
        text=statement.outline,
    )


def totalled(words: list[Word]) -> list[frozenset[str]]:
    """For each word such as "total", the stems that follow it without a break."""
    runs: list[list[Word]] = []
    for word in words:
        if runs and word.stem and word.start <= runs[-1][-1].end + 1:
            runs[-1].append(word)
        elif word.text in GRAMMAR["totals"]:
            runs.append([word])
    return [_stems(run[1:]) for run in runs]


def _stems(words: Iterable[Word]) -> frozenset[str]:
    return frozenset(word.stem for word in words)


def fit(figure: Figure, named: Mention) -> float:
    """A point for each word of the claim in the figure's address, less for its other words."""
    item, column, names = figure.item.words, figure.column.words, figure.names
    said = named.words | named.idle
    score = len(named.words & names) + 0.5 * min(len((named.words - names) & figure.context), 3)
    score += 0.1 * len((named.idle | named.shared) & names)
    unsaid = item - said
    score -= 0.6 * min(len(unsaid), 3 if figure.position is not None else 5) - 0.3 * min(
        len(unsaid & named.shared), 3
    )
    # Columns of which the claim says nothing are all alike, however long their names.
    unsaid_column = column - said - named.shared
    if column - figure.context - unsaid_column:
        score -= 0.2 * min(len(unsaid_column), 2)
    elif unsaid_column:
        score -= 0.45
    score -= 0.1 * bool(figure.section.words - said - named.shared)
    if not unsaid and item & named.words:
        # Only their small words tell "owed to" from "owed by", and "audit" from "audit-related".
        score += 0.75 + 0.05 * (figure.item.text.lower() in named.text)
        score -= 0.05 * any(stem.isalpha() for stem in figure.item.asides - said)
    if figure.item.total and not item:
        score += 0.5 * len((named.totalled & named.words & figure.context) - names)
    if figure.total:
        score += 0.3 if named.total else -0.05
    if figure.column.total and not column:
        score += 0.1 * named.total
    # A report's prose rounds what its table prints.
    return score if figure.position is not None else score - 0.15


def candidates(document: Document, named: Mention) -> list[Figure]:
    """The figures that a mention has any word of, and totals. All, if it has no word."""
    figures = [figure for figure in document.figures if not figure.movement]
    if not named.words:
        return figures
    return [
        figure
        for figure in figures
        if not named.words.isdisjoint(figure.names)
        or figure.total
        or (not figure.item.words and not named.words.isdisjoint(figure.context))
    ]


def ranked(
    document: Document, named: Mention, period: Period | None = None
) -> list[tuple[float, Figure]]:
    """The candidates of a period, or of any, with their scores and the best first."""
    figures = candidates(document, named)
    if period is not None:
        figures = of_period(document, figures, period)
    scored = [(fit(figure, named), figure) for figure in figures]
    return sorted(scored, key=lambda pair: -pair[0])


def of_period(document: Document, figures: Sequence[Figure], period: Period) -> list[Figure]:
    """The figures of a period. One without a year is of the only year that its document names."""
    undated = Period(period.year) if document.years == {period.year} else Period()
    printed = {figure.period for figure in figures}
    meant = {found for found in printed if period.means(found.within(undated))}
    return [figure for figure in figures if figure.period in meant]


def unsaid_name(figure: Figure, said: frozenset[str]) -> str | None:
    """The figure's label, if a claim with these stems says too little of it to mean it."""
    for label in (figure.item, figure.column):
        unsaid = label.words - said
        if unsaid & NARROWING or any(stem.startswith("non") for stem in unsaid):
            return label.text
    item = figure.item
    if (item.words - said) & _DISTINGUISHING and figure.position is not None:
        return item.text
    named = item.words & said
    if item.words and not named:
        # A row of records is named by any of its cells, and a total by its caption.
        is_total = item.total and figure.position is not None and "total" in said
        is_record = figure.fields & said and "total" not in said
        return None if is_total or is_record else item.text
    unsaid = item.words - said - item.minor
    if " and " not in item.text:
        unsaid -= _GENERIC
    if figure.position is not None and " and " not in item.text:
        unsaid -= figure.context
    if figure.position is not None and _cuts_the_name(figure, said):
        return item.text
    # Two words and more pick out a long label, where one is easily another thing's.
    is_picked_out = len(named - _GENERIC) > 1 and len(unsaid) <= len(named)
    return item.text if unsaid and not is_picked_out else None


def _cuts_the_name(figure: Figure, said: frozenset[str]) -> bool:
    """Whether a word of the label's first phrase is left out: "tax" is not "Sales tax"."""
    phrase = _AFTER_THE_NAME.split(figure.item.text, maxsplit=1)[0]
    stems = [word.stem for word in read_words(phrase) if word.stem in figure.item.words]
    # "Net sales" are sales, but net debt is less than debt.
    idle = _GENERIC.intersection(stems[-1:]) | ({"net"} if "debt" not in stems else set())
    return bool(set(stems) - said - idle - figure.context)


def series(figures: Iterable[Figure]) -> list[list[Figure]]:
    """The figures in groups that differ only in their period."""
    groups: dict[object, list[Figure]] = {}
    for figure in figures:
        in_table = figure.position is not None
        key = (
            (figure.item.words, figure.item.asides if in_table else None, figure.total),
            (figure.section.words, figure.column.words, figure.column.total, figure.fields),
            (figure.column.asides & _WHOSE, figure.quantity.percent and not in_table),
            (in_table, None if figure.item.period.year else figure.item.period),
        )
        groups.setdefault(key, []).append(figure)
    return [part for group in groups.values() for part in _by_row(group)]


def _by_row(figures: list[Figure]) -> list[list[Figure]]:
    """Rows of a table that have one label and the same periods are each a series."""
    has_repeats = len({figure.period for figure in figures}) < len(figures)
    if not has_repeats or not figures[0].column.period:
        return [figures]
    return [list(row) for _, row in groupby(figures, key=lambda figure: figure.row)]
