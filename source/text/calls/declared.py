"""Reading a call to a user's own tool, whose roles say what is copied but not what it means."""

import re
from typing import NamedTuple

from ...roles import Role
from ..claims import Statement, outside
from ..dates import read_dates
from ..documents import Document
from ..lexicon import GRAMMAR, NEUTRAL, QUALIFIERS
from ..words import Span, stems_of
from .arguments import Arguments, Roles, exact, in_roles
from .findings import Contradicted, Operand, Unread
from .naming import of_period

_LIMIT = re.compile(r"\b(?:before|after|than|by|until|prior to|around) \Z", re.IGNORECASE)
_IDLE = NEUTRAL | QUALIFIERS["about"]


class _Place(NamedTuple):
    """Where a value stands, and the stems that name it there."""

    value: object
    names: frozenset[str]
    context: frozenset[str] = frozenset()
    operand: Operand | None = None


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
) -> tuple[Operand, ...]:
    """Each operand must be named, and no figure or date that the call leaves out named better."""
    claimed = check_texts(arguments, roles, document, statement.claim.text)
    words = outside(statement.words, claimed)
    said = frozenset(word.stem for word in words if word.stem and word.text not in _IDLE)
    mask = [met for _, met in in_roles(arguments, roles, Role.MASK)]
    if not all(mask):
        raise Unread("which rows a mask should mark is not known for this tool")
    places = _places(statement, document, claimed)
    chosen: list[tuple[str, _Place]] = []
    for name, value in in_roles(arguments, roles, Role.OPERAND, Role.TEXT):
        own = [place for place in places if place.value in (value, exact(value))]
        own = own or [
            _Place(value, _sentence_stems(document, span)) for span in _spans(value, document.text)
        ]
        if not own:
            raise Unread(f"{name} {value} is of no period that the claim names")
        chosen.append((name, max(own, key=lambda place: len(place.names & said))))
    _check_named(chosen, places, said)
    known = vocabulary.union(*(place.names | place.context for _, place in chosen))
    for word in words:
        is_weighty = word.text in GRAMMAR["denials"] | GRAMMAR["unreal"]
        if word.stem in said and word.stem not in (vocabulary if is_weighty else known):
            raise Unread(f"nothing accounts for {word.text!a} in the claim")
    return tuple(Operand(name, place.operand.figure) for name, place in chosen if place.operand)


def _places(statement: Statement, document: Document, claimed: list[Span]) -> list[_Place]:
    periods = [
        found.period
        for found in statement.periods
        if not any(start < found.end and found.start < end for start, end in claimed)
    ]
    dated = {
        figure for period in periods for figure in of_period(document, document.figures, period)
    }
    places = [
        _Place(
            value=figure.quantity.number,
            names=figure.names
            | (_sentence_stems(document, figure.span) if figure.position is None else set()),
            context=figure.context,
            operand=Operand("", figure),
        )
        for figure in document.figures
        if not periods or not figure.period or figure in dated
    ]
    dates = read_dates(document.text)
    return places + [
        _Place(found.value.isoformat(), _sentence_stems(document, found[:2])) for found in dates
    ]


def _sentence_stems(document: Document, span: Span) -> frozenset[str]:
    """The stems of the sentence, or else the line, that a span is in."""
    text = document.text
    start, end = max(span[0] - 200, 0), span[1] + 200
    before = re.split(r"\n|[.;] ", text[start : span[0]])[-1]
    after = re.split(r"\n|[.;] ", text[span[1] : end])[0]
    return stems_of(f"{before} {after}")


def _check_named(
    chosen: list[tuple[str, _Place]], places: list[_Place], said: frozenset[str]
) -> None:
    """A word that tells the places apart must name an operand, and each operand be named by one."""
    used = frozenset[str]().union(*(place.names for _, place in chosen))
    values = {place.value for _, place in chosen}
    rivals = [place for place in places if place.value not in values]
    for name, place in chosen:
        # "The reply is due 30 days after the survey" names the survey for a claim about the reply.
        linked = said.union(
            *(
                other.names
                for _, other in chosen
                if other.value != place.value and type(other.value) is not type(place.value)
            )
        )
        alike = [rival for rival in rivals if type(rival.value) is type(place.value)]
        for rival in alike:
            ours, theirs = place.names - rival.names, rival.names - place.names
            if not ours & linked:
                better = (theirs & said) - used
                fault = Contradicted if better and rival.names <= said else Unread
                raise fault(
                    f"the claim does not name {name} {place.value} rather than {rival.value}"
                )
