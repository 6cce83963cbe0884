"""What a sum or a mean means where it names its addends: items, periods, or a whole group."""

import re
from itertools import takewhile

from ..claims import Statement
from ..documents import Document, Figure
from ..lexicon import GRAMMAR, RELATIONS
from .findings import Choice, Unread
from .naming import TIE, Mention, candidates, fit, mention, of_period, ranked, series, unsaid_name

SAYS = RELATIONS["sum"] | RELATIONS["span"] | RELATIONS["mean"]

RANGE = re.compile(
    r"\b(?:from|between|starting with) (?:the )?(?:years? )?@+ "
    r"(?:to|and|through|and ending with) (?:the )?@"
    r"|@ ?(?:to|through|[-–]) ?@"
)
_JOINT = re.compile(r",? (?:and|plus|&) |, ")
_IN_EACH = re.compile(r"#+ (?:(?:in|for|during) (?:both|each of) @|per (?:item|line|entry)\b)")
_BAND = re.compile(
    r"(?:less than |up to |within |under |< ?|[0-9] ?(?:[-–]|to) ?)([0-9]{1,2}) years?\b", re.I
)
_MOST_PIECES = 12


def periods_meant(
    statement: Statement, document: Document, figures: list[Figure]
) -> list[Figure] | None:
    """The figures of one series for the claim's periods, or None unless each has exactly one."""
    periods = list(dict.fromkeys(found.period for found in statement.periods))
    matches = [of_period(document, figures, period) for period in periods]
    if any(len({figure.quantity.value for figure in found}) != 1 for found in matches):
        return None
    chosen = [found[0] for found in matches]
    if len(chosen) != 2 or not RANGE.search(statement.outline):
        return chosen
    first, last = sorted(figure.period for figure in chosen)
    between = {
        figure.period: figure
        for figure in figures
        if first <= figure.period <= last and figure.period.is_short == first.is_short
    }
    has_gap = last.year - first.year + 1 > len({period.year for period in between})
    return None if has_gap else [between[period] for period in sorted(between)]


def over_periods(statement: Statement, document: Document) -> list[Choice]:
    """One item in several periods."""
    named = mention(statement, SAYS)
    if len(named.periods) == 1 or not (named.periods or "both" in statement.said):
        raise Unread("the claim names no periods to add up")
    if not statement.claim.answer and _IN_EACH.search(statement.outline):
        raise Unread("the claim may give a figure for each period")
    # In "the total of fees in 2018 and 2019" the word is the sum's, and names no total row.
    return _over_periods(statement, document, named._replace(total=named.total and not named.words))


def _over_periods(statement: Statement, document: Document, named: Mention) -> list[Choice]:
    choices: list[Choice] = []
    for figures in series(candidates(document, named)):
        both = figures if len({figure.period for figure in figures}) == len(figures) == 2 else None
        chosen = periods_meant(statement, document, figures) if named.periods else both
        if chosen and len(set(chosen)) == len(chosen):
            choices.append(Choice(fit(chosen[0], named), tuple(chosen)))
    return choices


def over_items(statement: Statement, document: Document) -> list[Choice]:
    """Several items. A name may hold "and" or a comma, so each way to cut the list is scored."""
    outline = statement.outline
    whole = mention(statement, SAYS)
    joints = [joint for joint in _JOINT.finditer(outline) if not _joins_periods(outline, joint)]
    cuts = [0, *(joint.end() for joint in joints), len(outline)]
    if not 2 < len(cuts) <= _MOST_PIECES:
        raise Unread("the claim lists no items")
    best: dict[int, list[Choice]] = {0: [Choice(0, ())]}
    for end in cuts[1:]:
        longer: list[Choice] = []
        for start in [start for start in best if start < end]:
            named = mention(statement, SAYS, [(start, end)])
            items = _items(statement, document, named, whole) if named.words else []
            longer += [
                Choice(before.score + item.score + _in_line(before, item), before[1] + item.figures)
                for before in best[start]
                for item in items
                if not set(before.figures) & set(item.figures)
            ]
        best[end] = sorted(longer, key=lambda choice: -choice.score)[:8]
    choices = best[len(outline)]
    if not choices or len(series(choices[0].figures)) < 2:
        raise Unread("the claim names one item")
    return [choice for choice in choices if len(choice.figures) > 1]


def _joins_periods(outline: str, joint: re.Match[str]) -> bool:
    return outline.endswith("@", 0, joint.start()) and outline.startswith("@", joint.end())


def _items(
    statement: Statement, document: Document, named: Mention, whole: Mention
) -> list[Choice]:
    named = named._replace(total=False).beside(whole)
    if len(named.periods) < 2:
        scored = ranked(document, named, named.periods[0] if named.periods else None)[:6]
        return [Choice(score - 0.5, (figure,)) for score, figure in scored]
    choices = _over_periods(statement, document, named)
    best = sorted(choices, key=lambda choice: -choice.score)[:6]
    return [choice._replace(score=choice.score - 0.5) for choice in best]


def _in_line(before: Choice, item: Choice) -> float:
    """Addends stand in one row or one column."""
    if not before.figures:
        return 0
    last, figure = before.figures[-1], item.figures[-1]
    in_line = last.row == figure.row or last.position == figure.position
    return 0 if last.block == figure.block and in_line else -0.75


def over_bands(statement: Statement, document: Document) -> list[Choice]:
    """One item "within 5 years", in a table whose columns are bands such as "1-3 years"."""
    limits = [other for other in statement.others if other.unit == "year"]
    if len(limits) != 1 or not statement.outline.endswith(" within ", 0, limits[0].start):
        raise Unread("the claim names no span of years")
    [limit] = limits
    named = mention(statement, SAYS, [(0, limit.start), (limit.end, len(statement.outline))])
    named = named._replace(total=named.total and not named.words)
    choices: list[Choice] = []
    for row in (row for table in document.tables for row in table.rows):
        bands = list(takewhile(_band_end, (f for f in row.figures.values() if not f.column.total)))
        ends = [_band_end(figure) for figure in bands]
        if limit.number not in ends[1:] or ends[0] != 1 or ends != sorted(set(ends)):
            continue
        chosen = tuple(bands[: ends.index(int(limit.number)) + 1])
        first = chosen[0]
        is_named = not unsaid_name(first, statement.stems | first.column.words)
        if is_named and all(period.means(first.period) for period in named.periods):
            choices.append(Choice(fit(first, named), chosen, explained=(limit[:2],), group=True))
    return choices


def _band_end(figure: Figure) -> int:
    """The year with which a figure's column ends, or 0 if it is no band or is open-ended."""
    band = _BAND.search(figure.column.text)
    return int(band[1]) if band else 0


def over_group(statement: Statement, document: Document) -> list[Choice]:
    """All the items of a section, a list or a sentence, in one period."""
    named = mention(statement, SAYS)
    best = sorted(groups(document, named), key=lambda choice: -choice.score)[:_MOST_PIECES]
    # "Total income" may be printed, and is then not the sum of one section of it.
    printed = ranked(document, named, named.periods[0] if named.periods else None)[:1]
    totals = {figure.quantity.number for _, figure in printed if figure.total}
    return [
        choice
        for choice in best
        if choice.score > best[0].score - TIE
        and totals <= {sum(figure.quantity.number for figure in choice.figures)}
        and _agrees_with_total(statement, document, choice.figures)
        and not _names_one(choice.figures, named)
    ]


def groups(document: Document, named: Mention) -> list[Choice]:
    """Each run of like figures that the mention may mean as a whole."""
    if len(named.periods) > 1:
        raise Unread("the claim names several periods")
    figures = [figure for figure in document.figures if not (figure.total or figure.movement)]
    if named.periods:
        figures = of_period(document, figures, named.periods[0])
    found: dict[tuple[object, ...], list[Figure]] = {}
    for figure in figures:
        line = (figure.block, figure.position, figure.period, figure.quantity.percent)
        found.setdefault(line, []).append(figure)
        if figure.section.words:
            found.setdefault((*line, figure.section), []).append(figure)
    choices: list[Choice] = []
    for group in found.values():
        common = frozenset[str].intersection(*(figure.names for figure in group))
        score = len(named.words & common) + 0.5 * len((named.words - common) & group[0].context)
        narrower = (group[0].section.words & common) | group[0].column.words
        score -= 0.2 * len(narrower - named.words - named.idle)
        if len(group) > 1:
            choices.append(Choice(score, tuple(group), group=True))
    return choices


def _names_one(figures: tuple[Figure, ...], named: Mention) -> bool:
    """Whether the claim has a word that tells the group's items apart."""
    common = frozenset[str].intersection(*(figure.names for figure in figures))
    own = frozenset[str]().union(*(figure.names for figure in figures)) - common
    said = named.words & own
    singled_out = any(figure.item.words and figure.item.words <= named.words for figure in figures)
    return bool(said - figures[0].context) or bool(said and singled_out)


def _agrees_with_total(
    statement: Statement, document: Document, figures: tuple[Figure, ...]
) -> bool:
    """Rows that do not add up to the total under them are not all addends, or not all of them."""
    last = figures[-1]
    below = (
        figure
        for figure in document.figures
        if (figure.block, figure.position) == (last.block, last.position)
        and figure.total
        and figure.row > last.row
    )
    total = next(below, None)
    values = [figure.quantity.number for figure in figures]
    if total:
        return sum(values) == total.quantity.number
    # Nothing shows that the rows of a table are parts of one whole, unless the claim adds them.
    is_added = last.position is None or bool(statement.said & SAYS - GRAMMAR["totals"])
    items = {figure.item for figure in figures}
    place = last.block, last.position, last.section
    beside = (
        found for found in document.figures if (found.block, found.position, found.section) == place
    )
    is_whole = last.position is None or all(found.item in items or found.total for found in beside)
    return is_added and is_whole and (len(values) < 3 or sum(values[:-1]) != values[-1])
