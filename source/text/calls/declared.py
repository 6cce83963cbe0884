"""Reading a call to a user's own tool, whose roles say what is copied but not what it means."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from ...roles import Role
from ..claims import Statement, outside
from ..dates import read_dates
from ..documents import Document, Figure
from ..lexicon import GRAMMAR, NEUTRAL, QUALIFIERS
from ..periods import Period
from ..words import Span, stems_of
from .arguments import Arguments, Roles, exact, in_roles
from .findings import Contradicted, Operand, Unread
from .naming import of_period

_LIMIT = re.compile(r"\b(?:before|after|than|by|until|prior to|around) \Z", re.IGNORECASE)
_BREAK = re.compile(r"\n|[.;] ")
_IDLE = NEUTRAL | QUALIFIERS["about"]
_WEIGHTY = GRAMMAR["denials"] | GRAMMAR["unreal"]
_REACH = 200
_MOST_PLACES = 50

#: The stems of each argument's name and description.
Described = Mapping[str, frozenset[str]]


class _Place(NamedTuple):
    """Where a value stands, and the stems that name it there."""

    value: object
    names: frozenset[str]
    context: frozenset[str] = frozenset()
    figure: Figure | None = None


def check_texts(arguments: Arguments, roles: Roles, document: Document, claim: str) -> list[Span]:
    """Refuse a date or a name that is not where its role says. Returns the claimed ones' spans."""
    for name, value in in_roles(arguments, roles, Role.TEXT):
        if not _spans(value, document.text):
            raise Contradicted(f"{name} {value!a} is not in the grounding")
    claimed: list[Span] = []
    for name, value in in_roles(arguments, roles, Role.CLAIMED_TEXT):
        spans = _spans(value, claim)
        if not spans:
            raise Contradicted(f"{name} {value!a} is not in the claim")
        is_date = bool(read_dates(value))
        if is_date and all(_LIMIT.search(claim, max(start - 12, 0), start) for start, _ in spans):
            raise Contradicted(f"the claim gives {value} as a bound, not as the value")
        claimed += spans
    return claimed


def _spans(value: str, text: str) -> list[Span]:
    dates = [found[:2] for found in read_dates(text) if found.value.isoformat() == value]
    literal = re.finditer(rf"(?<!\w){re.escape(value)}(?!\w)", text, re.IGNORECASE)
    return dates or [found.span() for found in literal if value]


def check_declared(
    arguments: Arguments,
    roles: Roles,
    statement: Statement,
    document: Document,
    vocabulary: frozenset[str],
    described: Described,
) -> tuple[Operand, ...]:
    """Each operand must be named rather than any that the call leaves out, and no word be left."""
    claimed = check_texts(arguments, roles, document, statement.claim.text)
    if not all(met for _, met in in_roles(arguments, roles, Role.MASK)):
        raise Unread("which rows a mask should mark is not known for this tool")
    words = [word for word in outside(statement.words, claimed) if word.text not in _IDLE]
    said = frozenset(word.stem for word in words) - {""}
    periods = [
        found.period
        for found in statement.periods
        if not any(start < found.end and found.start < end for start, end in claimed)
    ]
    places = _places(document, periods)
    chosen = [
        (name, _best_place(name, value, places, document, said))
        for name, value in in_roles(arguments, roles, Role.OPERAND, Role.TEXT)
    ]
    _check_named(chosen, places, said, described)
    _check_dated([place for _, place in chosen], periods, document)

    known = vocabulary.union(*(place.names | place.context for _, place in chosen))
    value = statement.value
    if value and value.unit and not stems_of(value.unit) <= vocabulary:
        raise Unread(f"the claim is in the unit {value.unit}, which this tool does not speak of")
    for word in words:
        allowed = vocabulary if word.text in _WEIGHTY else known
        if word.stem and word.stem not in allowed:
            raise Unread(f"nothing accounts for {word.text!a} in the claim")
    return tuple(Operand(name, place.figure) for name, place in chosen if place.figure)


def _places(document: Document, periods: list[Period]) -> list[_Place]:
    """The document's dates, and its figures that are of these periods or of none."""
    figures = document.figures
    dated = {figure for period in periods for figure in of_period(document, figures, period)}
    places: list[_Place] = []
    for figure in figures:
        if periods and figure.period and figure not in dated:
            continue
        names = figure.names
        if figure.position is None:
            names |= _sentence_stems(document, figure.span)
        places.append(_Place(figure.quantity.number, names, figure.context, figure))
    for found in read_dates(document.text):
        places.append(_Place(found.value.isoformat(), _sentence_stems(document, found[:2])))
    return places


def _best_place(
    name: str, value: str, places: list[_Place], document: Document, said: frozenset[str]
) -> _Place:
    number = exact(value)
    own = [place for place in places if place.value in (value, number)]
    if not own and number is None:
        spans = _spans(value, document.text)[:_MOST_PLACES]
        own = [_Place(value, _sentence_stems(document, span) | stems_of(value)) for span in spans]
    if not own:
        raise Unread(f"{name} {value} is of no period that the claim names")
    return max(own, key=lambda place: len(place.names & said))


def _sentence_stems(document: Document, span: Span) -> frozenset[str]:
    """The other stems of the sentence, or else the line, that a span is in."""
    text = document.text
    before = _BREAK.split(text[max(span[0] - _REACH, 0) : span[0]])[-1]
    after = _BREAK.split(text[span[1] : span[1] + _REACH])[0]
    return stems_of(f"{before} {after}")


def _check_named(
    chosen: list[tuple[str, _Place]],
    places: list[_Place],
    said: frozenset[str],
    described: Described,
) -> None:
    """The claim must have a word that tells each operand from each place that is left out."""
    values = {place.value for _, place in chosen}
    for name, place in chosen:
        # "The reply is due 30 days after the survey" names the survey's date for the reply.
        unlike = [other for _, other in chosen if type(other.value) is not type(place.value)]
        linked = said.union(*(other.names for other in unlike))
        for rival in places:
            is_rival = type(rival.value) is type(place.value) and rival.value not in values
            if _differs_in_unit(place, rival, described.get(name, frozenset())):
                continue
            if is_rival and not (place.names - rival.names) & linked:
                detail = f"the claim does not name {name} {place.value} rather than {rival.value}"
                raise Unread(detail)


def _differs_in_unit(place: _Place, rival: _Place, described: frozenset[str]) -> bool:
    """The 7 of "Ada, aged 7, weighs 24 kg" is no rival for an argument that is described in kg."""
    if not (place.figure and rival.figure) or rival.figure.position is not None:
        return False
    unit = stems_of(place.figure.quantity.unit)
    rivals_unit = stems_of(rival.figure.quantity.unit)
    return bool(unit) and unit <= described and not rivals_unit & described


def _check_dated(chosen: list[_Place], periods: list[Period], document: Document) -> None:
    """Each period of the claim must be that of an operand."""
    figures = [place.figure for place in chosen if place.figure]
    years = {str(place.value)[:4] for place in chosen if not place.figure}
    for period in periods:
        if not of_period(document, figures, period) and str(period.year) not in years:
            raise Unread(f"no operand is of {period}")
