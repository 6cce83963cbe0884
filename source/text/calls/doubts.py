"""Figures that have all the words of a claim, and may still be another thing than it means.

Each check returns why, or None. `doubt` runs them all.
"""

import re
from collections.abc import Callable
from itertools import pairwise

from ..claims import Statement
from ..documents import Document, Figure
from ..lexicon import DOUBTS, MOVES, RELATIONS, SCALES, any_of
from ..qualifiers import qualifier_before
from ..quantities import read_currencies, read_units
from ..words import Word, read_words, stems_of
from .findings import Choice
from .naming import totalled

_REACH = 400
_SIDES = ("to", "from", "by")
_PAYING, _EARNING, _COUNTED, _OUTLOOK = (
    stems_of(" ".join(DOUBTS[name])) for name in ("paying", "earning", "counted", "outlook")
)
_SCALES = stems_of(" ".join(SCALES))
_QUALIFIED = re.compile(
    rf"\((per|excl\w*)\b|\b({any_of(DOUBTS['outlook'] | DOUBTS['unfinished'])})\b", re.IGNORECASE
)
_PART_OF_A_YEAR = re.compile(r"\b(?:[1-9]|1[01]|three|six|nine)[- ]months\b", re.IGNORECASE)
_SUPPOSING = re.compile(rf"\b{any_of(DOUBTS['supposing'])}\b", re.IGNORECASE)
_CLAUSE_END = re.compile(rf"[;\n]|\.(?: |\Z)|\b{any_of(DOUBTS['explaining'])}\b")
_OF_A_CHANGE = re.compile(
    rf"\b({any_of(DOUBTS['change_nouns'])})\b(?:[^,;0-9]|(?:19|20)[0-9]{{2}})*"
    r"(?:\b(?:was|were|is|are|totall?ed|amounted to)|:) (?:[a-z]+ )?[$€£]? ?[0-9]",
    re.IGNORECASE,
)
_RANGE_BEFORE = re.compile(r"(?:[$€£][0-9.,]+|[0-9] [mb]illion|[0-9]%) to \Z")
_FROM = re.compile(rf"\b(?:from|by|{any_of(MOVES)})\b", re.IGNORECASE)
_OPEN_ENDED = re.compile(r" or (?:more|less|fewer|higher|lower)\b| at (?:least|most)\b")
_REVISED = re.compile(r"\b(?:restated|revised|corrected) (?:\w+ )?to [$€£]?[0-9]")
_PER_TIME = re.compile(
    r"(?: (?:an?|per|each) | ?/ ?)(hour|day|week|month|quarter|year)\b(?! [aeb])"
)
_BEFORE_A_PERIOD = re.compile(r"\b(?:prior to|previous to|earlier than|year preceding) @")
_PEOPLE = re.compile(r"(?:average |total )?(?:headcount|(?:number of )?employees)\b(?! \w)", re.I)
_SOME_ARE = re.compile(r"# of .* (?:are|were) ")
_NEW_CLAUSE = re.compile(r"[,;] (?:and|but|while|whereas) |; ")
_NOUN_AND = re.compile(r"(?: [a-z-]+){1,2},? and ")
_DECIMAL_COMMA = re.compile(r"[0-9]\.[0-9]{3},[0-9]|(?<![0-9,])[0-9]{1,3},[0-9]{1,2}(?![0-9,])")


def doubt(statement: Statement, document: Document, choice: Choice) -> str | None:
    """Why the chosen figures may not be what the claim is about, if there is a reason."""
    if _BEFORE_A_PERIOD.search(statement.outline):
        return "the claim is about the time before the period that it names"
    if "~~" in statement.outline:
        return "a part of the claim is struck out"
    for figure in choice.included:
        for check in _IN_PROSE if figure.position is None else _IN_TABLES:
            if why := check(statement, document, figure):
                return f"{figure.place[:100]} {why}"
    figures = choice.included
    if not figures:
        return None
    return (
        _for_other_times(document, figures)
        or _in_other_dollars(statement, document, figures[0])
        or _are_side_by_side(statement, document, figures)
        or _has_points_for_commas(document, figures)
        or _has_a_second_clause(statement, figures)
        or _under_a_sibling(statement, document, figures[0])
    )


def _on_the_other_side(statement: Statement, document: Document, figure: Figure) -> str | None:
    """Interest paid is not interest earned, nor are loans to banks loans from banks."""
    said, names = statement.stems, figure.item.words | figure.item.asides
    for ours, theirs in ((_PAYING, _EARNING), (_EARNING, _PAYING)):
        if said & ours and names & theirs and not (said & theirs or names & ours):
            return "goes the other way than the claim says"
    if not any(f" {side} " in figure.item.text for side in _SIDES):
        return None
    printed, claimed = _sides(read_words(figure.item.text)), _sides(statement.words)
    if {stem for _, stem in printed - claimed} & {stem for _, stem in claimed - printed}:
        return "goes the other way than the claim says"
    return None


def _sides(words: list[Word]) -> set[tuple[str, str]]:
    named = [word for word in words if word.stem or word.text in _SIDES]
    return {(side.text, word.stem) for side, word in pairwise(named) if side.text in _SIDES}


def _of_another_measure(statement: Statement, document: Document, figure: Figure) -> str | None:
    """The number of loans is not their value."""
    is_counted = figure.item.text.lower().startswith("number of")
    if is_counted and "number" not in statement.said and statement.said & DOUBTS["measures"]:
        return "is a number of things, and the claim is about their size"
    is_money = figure.quantity.currency and not figure.names & _COUNTED
    if is_money and re.search(r"\bnumber of (?!\w*(?:year|period|quarter))", statement.outline):
        named = statement.outline.partition("number of ")[2].split()[:1]
        if stems_of(" ".join(named)) & figure.item.words:
            return "is money, and the claim is about a number of things"
    return None


def _is_outside_the_unit(statement: Statement, document: Document, figure: Figure) -> str | None:
    """Under "£ million", neither "Headcount" nor "Parcels (millions)" is in pounds."""
    value = statement.value
    if not value or not figure.headed:
        return None
    own = read_units(figure.item.text)
    if _PEOPLE.match(figure.item.text) and not own.scale and (value.currency or value.scale != 1):
        return "counts people, whatever its table's unit is"
    has_own_unit = own.scale and not own.currency and figure.context & _SCALES
    if has_own_unit and value.currency and not read_currencies(document.text[slice(*figure.span)]):
        return "has a unit of its own, and no currency"
    return None


def _is_qualified(statement: Statement, document: Document, figure: Figure) -> str | None:
    """As by "(per share)", "(forecast)" or "9 months", of which the claim says nothing."""
    for label in (figure.item, figure.column):
        for found in _QUALIFIED.finditer(label.text):
            if not stems_of(found[0]) <= statement.stems:
                return f"is marked {found[found.lastindex or 0]!a}, which the claim does not say"
    is_cut_short = figure.column.period and not figure.period.is_short
    if is_cut_short and _PART_OF_A_YEAR.search(figure.column.text):
        return "is of a part of the year"
    if figure.context & _OUTLOOK - statement.stems and statement.said & DOUBTS["past"]:
        return "may be a forecast"
    is_rate = figure.quantity.percent or (figure.under_percent and not figure.headed)
    if is_rate and "growth" in figure.context and statement.said & MOVES - {"growth"}:
        return "may be a rate of growth, and no level"
    return None


def _totals_too_much(statement: Statement, document: Document, figure: Figure) -> str | None:
    """Where outpatients are one section, "total outpatient visits" are not the total of all."""
    runs = [stems - figure.names for stems in totalled(statement.words)] if figure.total else []
    if not runs or not all(runs):
        return None
    rows = [other for other in document.figures if other.block == figure.block]
    parts: set[str] = set()
    for other in rows:
        is_named_whole = any(other.item.words <= run for run in runs)
        parts |= other.section.words
        parts |= other.item.words if other.total or is_named_whole else set()
    # A word that is true of every row says what the whole table is about.
    shared = [other.names for other in rows if not other.total]
    parts -= frozenset[str].intersection(*shared) if shared else set()
    return "totals more than the claim names" if all(run & parts for run in runs) else None


def _is_not_stated(statement: Statement, document: Document, figure: Figure) -> str | None:
    """A sentence may give its number as a forecast, a bound, or the size of a change."""
    text, (start, end) = document.text, figure.span
    before = text[max(figure.row, start - _REACH) : start]
    after = _CLAUSE_END.split(text[end : end + _REACH], maxsplit=1)[0]
    for found in _SUPPOSING.finditer(f"{before.rpartition(';')[2]} {after}"):
        if not stems_of(found[0]) <= statement.stems:
            return f"is given with {found[0]!a}, which the claim does not say"
    is_range = _RANGE_BEFORE.search(before) and not _FROM.search(before)
    if is_range or qualifier_before(text, start) == "at_most" or _OPEN_ENDED.match(after):
        return "is given as a bound"
    change = _OF_A_CHANGE.search(before + text[start:end])
    if change and not re.search(r"[$€£%]", before[: change.start()]):
        return f"is the {change[1].lower()}, and no level"
    if _REVISED.search(text, end, end + _REACH):
        return "may have been revised"
    return None


def _for_other_times(document: Document, figures: tuple[Figure, ...]) -> str | None:
    """As in "$2,000 a month" and "$30,000 a year"."""
    found = (_PER_TIME.match(document.text, figure.quantity.end) for figure in figures)
    times = sorted({time[1] for time in found if time})
    return f"one figure is per {times[0]}, and one per {times[1]}" if len(times) > 1 else None


def _in_other_dollars(statement: Statement, document: Document, figure: Figure) -> str | None:
    """A bare "$" is taken for US dollars, and for others only where the document names them."""
    claimed = statement.value.currency if statement.value else ""
    if figure.quantity.currency != "$" or claimed in ("", "$", "USD"):
        return None
    is_named = claimed in document.currencies
    return None if is_named else f"the grounding does not say that its dollars are {claimed}"


def _are_side_by_side(
    statement: Statement, document: Document, figures: tuple[Figure, ...]
) -> str | None:
    """Of "200 cars and 50 vans", none of the cars are vans."""
    if len(figures) != 2 or not _SOME_ARE.search(statement.outline):
        return None
    first, second = sorted(figure.span for figure in figures)
    is_listed = _NOUN_AND.fullmatch(document.text, first[1], second[0])
    return "the grounding does not make one figure a part of the other" if is_listed else None


def _has_points_for_commas(document: Document, figures: tuple[Figure, ...]) -> str | None:
    """Beside 880 or 987,6, the number 1.100 may be eleven hundred."""
    quantities = [figure.quantity for figure in figures]
    pointed = [found for found in quantities if found.places == 3 and 1 <= abs(found.number) < 1000]
    if not pointed:
        return None
    has_whole = any(not found.places and abs(found.number) >= 100 for found in quantities)
    start = pointed[0].start
    if has_whole or _DECIMAL_COMMA.search(document.text, max(start - _REACH, 0), start + _REACH):
        return f"the point in {pointed[0].printed} may part the thousands"
    return None


def _has_a_second_clause(statement: Statement, figures: tuple[Figure, ...]) -> str | None:
    """In "A and B came to 90, and C was 20", C is no addend."""
    claim, value = statement.claim, statement.value
    joint = _NEW_CLAUSE.search(statement.outline, value.end) if value else None
    if not value or not joint:
        return None
    before = {word.stem for word in statement.words if word.start < value.start}
    stated = [
        found.number
        for found in statement.others
        if found.start > joint.start() and claim.follows_a_verb(found)
    ]
    named = [figure for figure in figures if figure.item.words <= before]
    for figure in figures:
        if named and figure not in named and figure.quantity.number in stated:
            return f"the claim gives {figure.place[:100]} in a clause of its own"
    return None


def _under_a_sibling(statement: Statement, document: Document, figure: Figure) -> str | None:
    """A claim about Acme means nothing under "Bolt results", if there is "Acme results" too."""
    above = [span for span in document.headings if span[0] < figure.quantity.start]
    if not above or len(document.headings) < 2:
        return None
    said = statement.stems - stems_of(" ".join(RELATIONS["time"]))
    own = stems_of(document.text[slice(*above[-1])])
    for start, end in document.headings:
        other = stems_of(document.text[start:end])
        is_sibling = own & other and len(own - other) == len(other - own) == 1
        if is_sibling and other - own <= said - figure.names and not own - other <= said:
            return f"the claim is about what stands under {document.text[start:end][:80]!a}"
    return None


_Check = Callable[[Statement, Document, Figure], str | None]
_IN_TABLES: tuple[_Check, ...] = (
    _on_the_other_side,
    _of_another_measure,
    _is_outside_the_unit,
    _is_qualified,
    _totals_too_much,
)
_IN_PROSE: tuple[_Check, ...] = (_on_the_other_side, _of_another_measure, _is_not_stated)
