"""What a claim about two items means: a part and its whole, or one set against another."""

import re
from collections.abc import Iterator

from ..claims import Statement
from ..documents import Document, Figure
from ..lexicon import DIRECTION, RELATIONS, any_of
from ..words import Span
from .findings import Choice, Unread
from .naming import Mention, mention, ranked

SHARE_SAYS = RELATIONS["share"] | RELATIONS["share_nouns"] | RELATIONS["percent"] | {"out"}
COMPARISON_SAYS = (
    DIRECTION["comparatives"]
    | DIRECTION["changes"]
    | RELATIONS["compare"]
    | RELATIONS["subtracting"]
    | RELATIONS["percent"]
)

_SHARE = any_of(RELATIONS["percent"] | RELATIONS["share_nouns"] | {"per cent"})
_TO_THE_END = r"(?P<base>[^?#]+)"
# A comma within a quoted label, as in "Bus, express", ends nothing.
_TO_A_COMMA = r'(?P<base>(?:"[^"?#]*"|[^"?#])+?),(?! and)'
# In each of these the group `base` is the whole, and the rest of the claim names the part.
_WHOLES = [
    re.compile(pattern)
    for pattern in (
        rf"^(?:[^,]*, )?(?:expressed |taken )?as an? {_SHARE} of {_TO_A_COMMA}",
        rf"\bas (?:an? |the )?{_SHARE} of {_TO_THE_END}",
        rf"\b(?:dividing\b.*|divided) by {_TO_THE_END}",
        rf"\bcontribut\w+ (?:\w+ )?#+ to(?:wards?)? {_TO_THE_END}",
        r"[ -]to[ -](?P<base>[^?#]+?) ratio\b",
        rf"\b(?:in relation to|relative to|out of) {_TO_THE_END}",
    )
]
_WHOLE_FIRST = re.compile(
    rf"(?:#+|\bhow much|(?:#+|\bwhat|\bwhich|\bmuch) {_SHARE}) of "
    rf"|# {_SHARE} (?:to|in) |'s {_SHARE} of "
)
_EITHER_FIRST = re.compile(rf"(?<!\w){_SHARE}(?: \(in \w+\)| {_SHARE}| of {_SHARE})* of ")
_THEN_THE_PART = re.compile(
    r",|\b(?:is|was|were|are|did|does|do|that|which|came|comes|went|to|from|in|for|consist\w*|relat\w+)\b"
)
_THEN_THE_WHOLE = re.compile(r"\b(?:in|among|amongst|to|over|within|towards?|against)\b")
_COMPARATIVE = any_of(DIRECTION["comparatives"])
_BASES = [
    re.compile(pattern)
    for pattern in (
        r"^(?:[^,]*, )?(?:compared \w+|relative to|set against|against|taking) "
        rf"{_TO_A_COMMA}",
        r"\bhow far (?:above|below) (?P<base>[^?#]+?) (?:did|was|were|is|are)\b",
        r"\bsubtracting (?P<base>[^?#]+?) from\b",
        rf"\b{_COMPARATIVE}\b.*\bthan (?!\w+ years?\b){_TO_THE_END}",
        rf"\b(?:above|below|ahead of|exceed(?:s|ed)?|minus|compared? (?:with|to)) {_TO_THE_END}",
        rf"\bexcess of .* over {_TO_THE_END}",
    )
]
_WOULD_EQUAL = re.compile(r"\bwould have to be(?= (?:\w+ )?#+ \w+ to equal )")
_BETWEEN = re.compile(r"\b(?:difference|gap)\b.*\bbetween ")
_BEST = 6


def shares(statement: Statement, document: Document) -> list[Choice]:
    """A part and the whole that it is a percentage of."""
    choices: list[Choice] = []
    inverted: list[Choice] = []
    for span, sure in _wholes(statement.outline):
        for choice in _pairs(statement, document, SHARE_SAYS, span):
            part, whole = choice.figures
            is_total = whole.total > part.total or whole.column.total > part.column.total
            is_total = is_total and not (part.total > whole.total)
            if sure or is_total:
                choices.append(choice._replace(score=choice.score + 0.2 * is_total))
                if _is_larger_than_its_total(statement, span, part, whole):
                    inverted.append(choices[-1])
    if not choices:
        raise Unread("the claim names no part and whole that the grounding has")
    if max(choices, key=lambda choice: choice.score) in inverted:
        raise Unread("the part is named like its total, and the one that fits is the larger")
    return choices


def _is_larger_than_its_total(
    statement: Statement, span: Span, part: Figure, whole: Figure
) -> bool:
    """In "marketing's share of total marketing expense", words alone cannot tell the two apart."""
    if abs(part.quantity.value) <= abs(whole.quantity.value):
        return False
    rest = mention(statement, SHARE_SAYS, [(0, span[0]), (span[1], len(statement.outline))])
    total = mention(statement, SHARE_SAYS, [span])
    is_like = rest.words <= total.words and bool(rest.words or not part.item.words)
    return total.total and not rest.total and is_like and not whole.total


def comparisons(statement: Statement, document: Document) -> list[Choice]:
    """An item, and the one that it is said to be more or less than."""
    if found := _WOULD_EQUAL.search(statement.outline):
        choices = _pairs(statement, document, COMPARISON_SAYS, (0, found.start()))
        return [choice._replace(explained=(found.span(),)) for choice in choices]
    for pattern in _BASES:
        if found := pattern.search(statement.outline):
            return _pairs(statement, document, COMPARISON_SAYS, found.span("base"))
    raise Unread("the claim sets no item against another")


def gaps(statement: Statement, document: Document) -> list[Choice]:
    """As `comparisons`, with the base first. "The gap between A and B" is A less B."""
    outline = statement.outline
    if between := _BETWEEN.search(outline):
        joints = re.compile(" and ").finditer(outline, between.end())
        spans = [(joint.end(), len(outline)) for joint in joints]
        pairs = [
            choice
            for span in spans[:_BEST]
            for choice in _pairs(statement, document, COMPARISON_SAYS, span)
            if choice.figures[0].quantity.value >= choice.figures[1].quantity.value
        ]
    else:
        pairs = comparisons(statement, document)
    apart = [choice for choice in pairs if choice.figures[0].period == choice.figures[1].period]
    return [choice._replace(figures=choice.figures[::-1]) for choice in apart]


def _wholes(outline: str) -> Iterator[tuple[Span, bool]]:
    """Each span that may name the whole, and whether the wording says so without a total."""
    for pattern in _WHOLES:
        if found := pattern.search(outline):
            yield found.span("base"), True
            return
    question_ends = outline.find("?") % (len(outline) + 1)
    if opening := _WHOLE_FIRST.search(outline):
        start = opening.end()
        links = list(_THEN_THE_PART.finditer(outline, start))[:_BEST]
        # In "5% of the stores closed" no word links the two.
        links = links or list(re.compile(" ").finditer(outline, start))[:_BEST]
        for end in (*(link.start() for link in links), len(outline)):
            yield (start, end), True
    elif opening := _EITHER_FIRST.search(outline):
        start = opening.end()
        for link in list(_THEN_THE_WHOLE.finditer(outline, start, question_ends))[:_BEST]:
            yield (link.end(), question_ends), True
        for link in list(_THEN_THE_PART.finditer(outline, start, question_ends))[:_BEST]:
            yield (start, link.start()), False


def _pairs(
    statement: Statement, document: Document, says: frozenset[str], span: Span
) -> list[Choice]:
    """The best pairs of a figure that the rest of the claim names, and one that the span names."""
    first = mention(statement, says, [(0, span[0]), (span[1], len(statement.outline))])
    second = mention(statement, says, [span])
    if not (first.words or first.periods) or not (second.words or second.total or second.periods):
        return []
    is_undated = not second.periods
    first, second = first.beside(second), second.beside(first)
    if len(first.periods) > 1 or len(second.periods) > 1:
        return []
    tops = _best(document, first, second)
    bases = _best(document, second, first)
    if is_undated and second.periods and second.total:
        # Where the periods run down the side, their total has none.
        undated = _best(document, second._replace(periods=()), first)
        bases += [pair for pair in undated if pair[1].total and not pair[1].period.year]
    return [
        Choice(top_score + base_score + _closeness(top, base), (top, base))
        for top_score, top in tops
        for base_score, base in bases
        if top is not base and (first.periods or _are_of_one_period(top, base))
        # A period alone does not name the total of the other item.
        if first.words or first.total or base.total or not top.total
    ]


def _best(document: Document, named: Mention, other: Mention) -> list[tuple[float, Figure]]:
    if not named.words:
        # "Revenue in 2019 as a share of the total", or "of that in 2018", names the item once.
        named = named._replace(shared=frozenset(), idle=named.idle | other.words)
    scored = ranked(document, named, named.periods[0] if named.periods else None)
    return [pair for pair in scored[: 4 * _BEST] if pair[0] > scored[0][0] - 1.5]


def _are_of_one_period(first: Figure, second: Figure) -> bool:
    # In a list of records each row has a date of its own.
    are_records = first.position == second.position is not None and not first.column.period
    are_records = are_records and bool(first.fields) and first.item != second.item
    return first.period == second.period or are_records or not (first.period and second.period)


def _closeness(first: Figure, second: Figure) -> float:
    if first.block != second.block:
        return 0
    if first.row == second.row or first.position == second.position:
        return 1.1 if first.section == second.section and first.section.words else 1
    return 0.2
