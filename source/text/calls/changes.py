"""What a claim about one item's change over time means: the earlier figure, then the later."""

import re
from collections.abc import Iterator
from itertools import islice, product

from ..claims import Statement
from ..documents import Document, Figure
from ..lexicon import DIRECTION, GRAMMAR, MOVES, RELATIONS, any_of
from ..periods import Period
from ..words import stems_of
from .findings import Choice, Unread
from .naming import candidates, fit, mention, of_period, series

SAYS = MOVES | RELATIONS["time"] | RELATIONS["percent"]

_SINCE = re.compile(
    r"\b(?:from|since|than(?: in)?|(?:compared|relative) \w+|versus|vs\.?|against|(?<!year.)over) "
    r"(?:(?:the|that|in|of|same|period|fiscal|year) )*@"
    # "Above sales in 2022" and "down 5% on 2022"
    r"|\b(?:than|above|below|ahead of|exceed(?:s|ed)?) (?:(?!year|quarter|period)[^@,?#])*@"
    r"|\b(?:up|down) #+ on @"
)
_LIKEWISE = re.compile(r"\b(?:as(?: \w+ (?:did|had|was|were))?|also|too) (?:in|for|during) @")
_YEARLY = re.compile(
    r"\byoy\b|year[- ](?:o(?:n|ver)[- ]year|ago|earlier)|(?:prior|previous|last) year"
)
_YEAR_ON_YEAR = re.compile(r"\byoy\b|year[- ]o(?:n|ver)[- ]year")
_EACH_YEAR = re.compile(
    r"\b(?:a|per|each|every) (?:year|quarter|month)\b(?! (?:ago|earlier|before))"
)
_IN_BOTH = re.compile(r"(?<!between )\b(?:in|for|during) (?:both )?(?:the )?@+,? and (?:in )?@")
_YET_TO_COME = re.compile(
    rf"(?<!compared )(?<!calculated )(?<!computed )(?<!found )\bto (?:go|be|have|{any_of(MOVES)})\b"
)
_CHANGE_IN = re.compile(r"\b(?:change|difference|increase|decrease)\b.* (?:in|of) ")
_OF_A_SHARE = re.compile(
    r"(?:\b(?:in|of) (?:the )?|^the |\bas an? |'s )"
    r"(?:percent(?:age)?|%) of\b(?! (?:change|increase|decrease))"
)
_THAN_ANOTHER = re.compile(
    rf"(?:#+ \w+|percent {any_of(DIRECTION['comparatives'])}\b.*) than "
    r"(?![^,?]*(?:@|\b(?:year|quarter|period)\b))"
)
_MOVED = any_of(word for word in MOVES if word.endswith(("ed", "rose", "fell", "grew", "shrank")))
_OF_A_CHANGE = re.compile(rf"\b(?:change|gap|difference|variance|movement)\b[^,?#]* {_MOVED} ")
_OUTGOINGS = stems_of(" ".join(GRAMMAR["outgoings"]))
_INCOMINGS = stems_of(" ".join(GRAMMAR["incomings"]))
_MOST_PAIRS = 16


def changes(statement: Statement, document: Document) -> list[Choice]:
    """Each item's figures for the two periods that the claim names or implies."""
    named = mention(statement, SAYS)
    outline = statement.outline
    if not statement.said & MOVES:
        raise Unread("the claim has no known word for a change")
    if len(named.periods) > 2:
        raise Unread("the claim names more than two periods")
    in_both = _IN_BOTH.search(outline) and not _CHANGE_IN.search(outline)
    years = [period.year for period in named.periods if period.year]
    spans_years = _YEAR_ON_YEAR.search(outline) and years and max(years) - min(years) > 1
    if in_both or spans_years or _EACH_YEAR.search(outline) or _LIKEWISE.search(outline):
        raise Unread("the claim may give a change for each period")
    if _OF_A_SHARE.search(outline):
        raise Unread("the claim may be about the change of a share")
    if _OF_A_CHANGE.search(outline):
        raise Unread("the claim may be about the change of a change")
    if _THAN_ANOTHER.search(outline):
        raise Unread("the claim may set one item against another")
    if _YET_TO_COME.search(outline):
        raise Unread("the claim may be about a change that is yet to come")
    periods = _in_order(statement, named.periods)
    choices: list[Choice] = []
    for figures in series(candidates(document, named)):
        for old, new in islice(_pairs(document, figures, periods, outline), _MOST_PAIRS):
            if _is_a_level(statement, new):
                choices.append(Choice(fit(new, named), (old, new)))
    return choices


def are_outgoings(figures: tuple[Figure, ...]) -> bool:
    """Whether the figures are costs or losses that are printed as negative: "expense (212)"."""
    labels = [figure.item.words | figure.item.asides for figure in figures]
    are_named_so = all(stems & _OUTGOINGS and not stems & _INCOMINGS for stems in labels)
    return are_named_so and all(figure.quantity.number < 0 for figure in figures)


def _is_a_level(statement: Statement, figure: Figure) -> bool:
    """The change of a row "Increase in stock" takes a second word for a change."""
    own = _CHANGE_IN.match(figure.item.text.lower())
    return not own or sum(word.text in MOVES for word in statement.words) > 1


def _when(period: Period) -> tuple[int, int, int, str]:
    return period.year, period.month, period.day, period.part


def _in_order(statement: Statement, periods: tuple[Period, ...]) -> list[Period]:
    if len(periods) < 2:
        return list(periods)
    first, second = periods
    if first.year and not second.year:
        second = second.within(Period(first.year))
    elif second.year and not first.year:
        first = first.within(Period(second.year))
    bases = {found.end() - 1 for found in _SINCE.finditer(statement.outline)}
    based = [found.period for found in statement.periods if found.start in bases]
    if based and min(map(_when, based)) > min(_when(first), _when(second)):
        raise Unread("the claim goes from a later period to an earlier one")
    return sorted((first, second), key=_when)


def _pairs(
    document: Document, figures: list[Figure], periods: list[Period], outline: str
) -> Iterator[tuple[Figure, Figure]]:
    if len(periods) == 2:
        olds, news = (of_period(document, figures, period)[:_MOST_PAIRS] for period in periods)
        return (pair for pair in product(olds, news) if _are_comparable(*pair))
    if periods and _SINCE.search(outline):
        olds = of_period(document, figures, periods[0])
        return (pair for pair in _only_pairs(figures) if pair[0] in olds)
    if periods:
        news = of_period(document, figures, periods[0])[:_MOST_PAIRS]
        yearly = _YEARLY.search(outline) is not None
        return ((old, new) for new in news for old in figures if _precedes(old, new, yearly))
    return _only_pairs(figures)


def _are_comparable(old: Figure, new: Figure) -> bool:
    lengths = {old.period.months, new.period.months} - {0}
    return old is not new and len(lengths) < 2 and _when(old.period) != _when(new.period)


def _precedes(old: Figure, new: Figure, yearly: bool) -> bool:
    """Whether a claim that names only the later period can mean this earlier one."""
    if old.earlier and not old.period:
        return old.row == new.row and old is not new
    before, after = old.period, new.period
    if not _are_comparable(old, new):
        return False
    if before.year + 1 == after.year and before.part == after.part:
        return abs(before.month - after.month) <= (0 if after.is_short else 1) or not before.month
    if yearly or not after.is_short:
        return False
    if after.part and before.part:
        step = int(after.part[1]) - int(before.part[1])
        return step + 4 * (after.year - before.year) == 1
    return after.month - before.month + 12 * (after.year - before.year) == (after.months or 1)


def _only_pairs(figures: list[Figure]) -> Iterator[tuple[Figure, Figure]]:
    """A claim that names no period can only mean an item that has two."""
    times = sorted({_when(figure.period) for figure in figures})
    if len(figures) == 2 and figures[0].earlier != figures[1].earlier:
        old, new = sorted(figures, key=lambda figure: not figure.earlier)
        if not (old.period and new.period):
            return iter([(old, new)])
    if len(times) != 2 or not all(figure.period for figure in figures):
        return iter(())
    olds, news = ([found for found in figures if _when(found.period) == time] for time in times)
    return (pair for pair in product(olds[:_MOST_PAIRS], news) if _are_comparable(*pair))
