"""Giving each number of a sentence its address: its subject, and the period that goes with it."""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from ..lexicon import GRAMMAR, MOVES, NEUTRAL, NUMBER_WORDS, QUALIFIERS, RELATIONS, any_of
from ..periods import Period, PrintedPeriod, are_listed, read_periods
from ..quantities import Quantity, read_quantities
from ..words import Span, Word, read_words
from .figures import Figure, Label
from .tables import Caption

_HAS_NUMBER = re.compile(rf"[0-9]|\b{any_of(NUMBER_WORDS['small'] + NUMBER_WORDS['tens'])}\b", re.I)
_HEDGE = rf"(?:{any_of(QUALIFIERS['about'])} )?"
_LISTED = re.compile(rf"((?: [a-z-]+){{0,2}}?)(?: ?,| ?,? and) {_HEDGE}")
_BOUND = re.compile(
    rf"\b{any_of(QUALIFIERS['above'] | QUALIFIERS['below'] | QUALIFIERS['at_least'])} \Z"
)
_COPULA = re.compile(rf"(?:\b(?:was|were|is|are|of|to|at|from|totall?ed|reached)|:),? {_HEDGE}\Z")
_CLAUSE = re.compile(
    r"[,;:(]|\b(?:and|but|while|whereas|compared|versus|vs|against|from|to|which|up|down|or)\b",
    re.IGNORECASE,
)
_OWN_PERIOD = re.compile(r"[^,;:]*|,? respectively,? \w+ (?:the )?")
_ASIDE = re.compile(r",? or [^,%]{1,24}%[^,]{0,40}, (?:in|for|during) (?:the )?")
_MOVEMENT = re.compile(
    rf"\b(?:{any_of(MOVES - QUALIFIERS['above'] - QUALIFIERS['below'])}(?: of| by)?|by|or),? "
    rf"{_HEDGE}\Z",
    re.IGNORECASE,
)
_MOVED = re.compile(rf" {any_of(MOVES - {'up', 'down'})}\b", re.IGNORECASE)
_EARLIER = re.compile(rf"\b(?:from|compared (?:to|with)|versus|vs\.?|against) {_HEDGE}\Z", re.I)
_YEAR_BEFORE = re.compile(
    r"\b(?:(?:prior|previous|preceding|last)[- ](?:fiscal )?year|year[- ](?:ago|earlier|before))\b"
)
_NO_NAME = re.compile(r"(?<=year )before\b(?! \w)|, which (?:is|are) \w+ as incurred,")
_OUT_OF = re.compile(r" (?:out )?of (?:the |its |our |their |a total of )?")
_ITEMS = re.compile(r",? and |, ")
_UNNAMING = (
    (MOVES - {"gain", "gains"})
    | RELATIONS["time"] - {"rate"}
    | QUALIFIERS["about"]
    | {
        "company",
        "only",
        "respectively",
        "while",
        "whereas",
        "but",
        "or",
        "totaled",
        "totalled",
        "totaling",
    }
)
_BEFORE_AN_AMOUNT = re.compile(r"(?:[:,]|\b(?i:was|were|and|to|at|of|with|from|against)) \Z")
_LONGEST_SUBJECT = 400
_DIGITS = re.compile(r"[0-9]+")
#: With more runs of digits a sentence is a dump of data, in which no number has a subject.
_MOST_NUMBERS = 2_000


class Setting(NamedTuple):
    """What the lines around a sentence say of it."""

    caption: Caption
    #: The heading that it stands under.
    section: Label
    block: int
    #: The last figure of the sentence before, for which "it" may stand.
    previous: Figure | None


def read_sentence(text: str, span: Span, setting: Setting) -> list[Figure]:
    """The figures of one sentence, or of one line of a list."""
    if not _HAS_NUMBER.search(text, *span):
        return []
    if len(_DIGITS.findall(text, *span)) > _MOST_NUMBERS:
        return []
    periods = read_periods(text, *span)
    found = read_quantities(text, *span, periods)
    quantities = [quantity for quantity in found if not _is_in_name(text, quantity, span[0])]
    if not quantities:
        return []
    taken = {at for piece in (*periods, *quantities) for at in range(piece.start, piece.end)}
    taken.update(at for found in _NO_NAME.finditer(text, *span) for at in range(*found.span()))
    words = [word for word in read_words(text, *span) if word.stem and word.start not in taken]
    named = {word.start: word for word in words if word.text not in _UNNAMING}
    runs = _runs(text, quantities)
    dates = _date(text, span, runs, periods)
    subjects = _subjects(text, span, runs, named, dates, setting.previous)
    figures: list[Figure] = []
    for run in runs:
        lead = max(run[0].start - 40, span[0]), run[0].start
        movement = bool(_MOVEMENT.search(text, *lead) or _MOVED.match(text, run[-1].end))
        if _BOUND.search(text, *lead):
            continue
        for quantity in run:
            item, item_span = subjects[quantity]
            period = dates.get(quantity, Period())
            figure = Figure(
                quantity=quantity,
                item=item,
                item_span=item_span,
                section=setting.section,
                column=Label(),
                period=period.within(setting.section.period),
                context=setting.caption.words,
                block=setting.block,
                row=span[0],
                total=item.total,
                movement=movement,
                earlier=bool(_EARLIER.search(text, *lead)),
            )
            _inherit_units(figure, setting.caption)
            figures.append(figure)
    _date_earlier(text, span, figures)
    return figures


def _is_in_name(text: str, quantity: Quantity, start: int) -> bool:
    """As the digits of "CO2", "Level 3" and "Salaries (1)" are."""
    written = text[quantity.start : quantity.end]
    if re.fullmatch(r"\([0-9]\)", written):
        return not _BEFORE_AN_AMOUNT.search(text, max(quantity.start - 9, 0), quantity.start)
    before = text[max(quantity.start - 20, start) : quantity.start]
    if not written.isdigit():
        return False
    return bool(re.search(r"[A-Za-z]-?\Z|(?i:\b(?:level|tier|note|scope|phase|no\.) )\Z", before))


def _inherit_units(figure: Figure, caption: Caption) -> None:
    """A list under "(in thousands)" is in thousands."""
    quantity = figure.quantity
    if caption.units.scale and quantity.scale == 1 and not quantity.percent:
        figure.quantity = quantity._replace(scale=caption.units.scale)
        figure.headed = True


def _runs(text: str, quantities: list[Quantity]) -> list[list[Quantity]]:
    """The quantities, with those of a list such as "4, 5 and 6" together."""
    runs = [[quantities[0]]]
    for before, quantity in pairwise(quantities):
        gap = _LISTED.fullmatch(text, before.end, quantity.start)
        # In "4 cars and 5 cars" the noun repeats, and in "40 stalls, 10 of them" it does not.
        is_listed = gap and text.startswith(gap[1] or "", quantity.end)
        if is_listed and before.percent == quantity.percent:
            runs[-1].append(quantity)
        else:
            runs.append([quantity])
    return runs


def _lists(text: str, periods: list[PrintedPeriod]) -> list[list[PrintedPeriod]]:
    lists: list[list[PrintedPeriod]] = []
    for period in periods:
        last = lists[-1][-1] if lists else None
        if last and are_listed(text, last, period):
            lists[-1].append(period)
        else:
            lists.append([period])
    return lists


def _date(
    text: str, span: Span, runs: list[list[Quantity]], periods: list[PrintedPeriod]
) -> dict[Quantity, Period]:
    """A run takes the periods that follow it in its clause, or else the last that no run took."""
    lists = _lists(text, periods)[::-1]
    dates: dict[Quantity, Period] = {}
    free: list[list[PrintedPeriod]] = []
    for at, run in enumerate(runs):
        limit = runs[at + 1][0].start if at + 1 < len(runs) else span[1]
        passed: list[list[PrintedPeriod]] = []
        while lists and lists[-1][0].start < run[0].start:
            passed.append(lists.pop())
        free = passed or free
        own = free[-1] if free else []
        # In "rose in 2023 compared with 2022 to 40", the figure is the first period's.
        if len(free) > 1 and re.search("compared|versus|from", text[free[0][0].end : own[0].start]):
            own = free[0]
        if lists and lists[-1][0].start < limit and _follows(text, run[-1], lists[-1]):
            own = lists.pop()
        elif aside := _period_after_aside(text, runs[at : at + 2], lists):
            own = aside
        elif _EARLIER.search(text, max(run[0].start - 40, 0), run[0].start):
            own = []
        if len(own) == len(run):
            dates.update(zip(run, (found.period for found in own), strict=True))
        elif len(own) == 1:
            dates.update(dict.fromkeys(run, own[0].period))
    return dates


def _period_after_aside(
    text: str, runs: list[list[Quantity]], lists: list[list[PrintedPeriod]]
) -> list[PrintedPeriod]:
    """The period of the first number in "was 6, or 40% of sales, in 2023"."""
    if len(runs) < 2 or not lists:
        return []
    aside = _ASIDE.match(text, runs[0][-1].end, lists[-1][0].start)
    return lists[-1] if aside and aside.end() == lists[-1][0].start else []


def _follows(text: str, quantity: Quantity, periods: list[PrintedPeriod]) -> bool:
    gap = text[quantity.end : periods[0].start]
    heads_the_next = text.startswith(":", periods[-1].end)
    if heads_the_next or not _OWN_PERIOD.fullmatch(gap):
        return False
    return not re.search(r"\b(?:and|but|while|compared|versus|than|from|since)\b", gap)


def _date_earlier(text: str, span: Span, figures: list[Figure]) -> None:
    """Date "up from 40 a year earlier", and give "(2018: 12.4)" the day of the figure before."""
    levels = [figure for figure in figures if not figure.movement]
    for at, (later, figure) in enumerate(pairwise(levels)):
        end = levels[at + 2].quantity.start if at + 2 < len(levels) else span[1]
        if later.item != figure.item:
            continue
        if not later.period and figure.period.year and text.startswith(" (", later.quantity.end):
            later.period = figure.period._replace(year=figure.period.year + 1)
        if not later.period.year:
            continue
        if not figure.period.year and _YEAR_BEFORE.search(text, later.quantity.end, end):
            figure.period = later.period._replace(year=later.period.year - 1)
        elif figure.period == Period(figure.period.year) and figure.period:
            figure.period = figure.period.within(later.period)


def _subjects(
    text: str,
    span: Span,
    runs: list[list[Quantity]],
    named: dict[int, Word],
    dates: dict[Quantity, Period],
    previous: Figure | None,
) -> dict[Quantity, tuple[Label, Span]]:
    """A run is named by the words before it and the noun after it, or else as the run before."""

    def between(start: int, end: int) -> list[Word]:
        return [named[at] for at in range(max(start, end - _LONGEST_SUBJECT), end) if at in named]

    subjects: dict[Quantity, tuple[Label, Span]] = {}
    head: list[Word] = []
    tail: list[Word] = []
    start, is_copular = span[0], None
    opening = text[span[0] : runs[0][0].start].lower().split()
    for at, run in enumerate(runs):
        limit = runs[at + 1][0].start if at + 1 < len(runs) else span[1]
        clause = _CLAUSE.search(text, run[-1].end, limit)
        # With no break before the next number, the words between may be that number's subject.
        end = clause.start() if clause else limit
        own_head, own_tail = between(start, run[0].start), between(run[-1].end, end)
        if at and run[0].percent and text.endswith(" or ", 0, run[0].start):
            # "Or 40% of sales" is an aside, after which the sentence goes on with its subject.
            subjects.update(dict.fromkeys(run, _label(text, head, own_tail)))
            start = end
            continue
        if _names(own_head):
            head, tail = own_head, own_tail
        else:
            head, tail = head or own_head, own_tail if _names(own_tail) else tail
        if own_head:
            is_copular = _COPULA.search(text, max(run[0].start - 32, span[0]), run[0].start)
        subject = _label(text, head, tail, minor=_minor(head, tail, is_copular=bool(is_copular)))
        if previous and not _names(head + tail) and GRAMMAR["pronouns"].intersection(opening):
            subject = previous.item, previous.item_span
        subjects.update(dict.fromkeys(run, subject))
        if len(run) > 1 and len({dates.get(quantity) for quantity in run}) == 1:
            subjects.update(_respectively(text, run, head))
        if at and _OUT_OF.fullmatch(text, runs[at - 1][-1].end, run[0].start):
            # In "3 of the 8 stores closed", 8 is the stores and 3 is those that closed.
            subjects[runs[at - 1][-1]] = subject
            subjects[run[0]] = _label(text, [], tail[:1])
        start = end
    return subjects


def _minor(head: list[Word], tail: list[Word], *, is_copular: bool) -> list[Word]:
    """The name is the head of "rent was 400 for sheds", and the tail of "the club has 40 sheds"."""
    if is_copular and _names(head):
        return tail
    return head if _names(tail) else []


def _names(words: list[Word]) -> bool:
    return any(word.text not in NEUTRAL for word in words)


def _respectively(
    text: str, run: list[Quantity], head: list[Word]
) -> dict[Quantity, tuple[Label, Span]]:
    """In "A and B were 4 and 5" each has its own subject. If they do not pair off, none has."""
    groups = [head[:1]]
    for before, word in pairwise(head):
        if _ITEMS.search(text, before.end, word.start):
            groups.append([])
        groups[-1].append(word)
    if len(groups) != len(run):
        return {}
    return {quantity: _label(text, group, []) for quantity, group in zip(run, groups, strict=True)}


def _label(
    text: str, head: list[Word], tail: list[Word], minor: Sequence[Word] = ()
) -> tuple[Label, Span]:
    words = [word for word in head + tail if word.text not in GRAMMAR["totals"]]
    main = frozenset(word.stem for word in words if word.text not in NEUTRAL)
    shown = [word for word in head if word.text not in NEUTRAL] or tail or head
    span = (shown[0].start, shown[-1].end) if shown else (0, 0)
    label = Label(
        text=text[span[0] : span[1]],
        words=main,
        asides=frozenset(word.stem for word in words) - main,
        minor=frozenset(word.stem for word in minor),
        total=len(words) < len(head) + len(tail),
    )
    return label, span
