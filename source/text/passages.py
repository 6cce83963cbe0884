"""The passages of a long document that a claim may mean, verbatim and with their headings."""

import math
import re
from bisect import bisect_left
from collections import Counter
from functools import lru_cache
from typing import NamedTuple

from ..deterministic_tools import MAX_ITEMS
from .documents import Document, Row, Table, read_document
from .words import Span, stems_of

#: A grounding of at most this many characters is sent whole.
LONG = 6_000
#: How many characters of a longer one are sent.
BUDGET = 4_000
#: A list of records that the claim may count is sent whole up to this size, or its mask is short.
LONGEST_LIST = 12_000

_RULE = re.compile(r"\r?\n([|: ]*-{3}[-|: ]*)")
_HEADINGS = 3
_LONGEST_HEADING = 400


class _Passage(NamedTuple):
    words: frozenset[str]
    #: The stems of its headings, which count for less.
    context: frozenset[str]
    #: Itself, and what it cannot be read without.
    spans: tuple[Span, ...]
    table: Table | None = None


def passages_for(grounding: str, claim: str) -> str:
    """What a selector is shown: the grounding, or of a long one the parts most like the claim."""
    if len(grounding) <= LONG:
        return grounding
    passages, rarity = _passages(read_document(grounding))
    said = stems_of(claim)

    def likeness(passage: _Passage) -> float:
        own = sum(rarity[stem] for stem in said & passage.words)
        headed = sum(rarity[stem] for stem in (said - passage.words) & passage.context)
        return own + headed / 2 - 0.01 * len(passage.words)

    chosen: set[Span] = set()
    size = 0
    for passage in sorted(passages, key=likeness, reverse=True):
        for spans in _extents(passage, first=not chosen):
            more = sum(end - start + 2 for start, end in set(spans) - chosen)
            is_first_list = not chosen and passage.table and _is_countable(passage.table)
            if size + more <= (LONGEST_LIST if is_first_list else BUDGET):
                chosen.update(spans)
                size += more
                break
        if size > BUDGET - 80:
            break
    return _joined(grounding, sorted(chosen)) or grounding[:BUDGET]


def _extents(passage: _Passage, *, first: bool) -> list[tuple[Span, ...]]:
    """A row's whole table if that is small, and else the row."""
    table = passage.table
    if table is None:
        return [passage.spans]
    is_small = table.span[1] - table.span[0] <= BUDGET / 2
    if not is_small and not (first and _is_countable(table)):
        return [passage.spans]
    above = [span for span in passage.spans if span[1] <= table.span[0]]
    return [(*above, table.span), passage.spans]


def _is_countable(table: Table) -> bool:
    by_period = any(column.period for column in table.columns)
    return not by_period and len(table.rows) <= MAX_ITEMS


@lru_cache(maxsize=2)
def _passages(document: Document) -> tuple[list[_Passage], dict[str, float]]:
    """Each sentence and row, and for each stem how well it tells them apart."""
    text = document.text
    headings = [span for span in document.headings if span[1] - span[0] <= _LONGEST_HEADING]

    def above(start: int, count: int) -> list[Span]:
        at = bisect_left(headings, (start, start))
        return headings[max(at - count, 0) : at]

    passages: list[_Passage] = []
    for start, end in document.sentences:
        heading = above(start, 1)
        context = stems_of(" ".join(text[first:last] for first, last in heading))
        passages.append(_Passage(stems_of(text[start:end]), context, (*heading, (start, end))))
    for table in document.tables:
        caption = above(table.span[0], _HEADINGS)
        context = table.context.union(*(stems_of(column.text) for column in table.columns))
        total: tuple[Span, ...] = ()
        for row in reversed(table.rows):
            total = (row.span,) if row.total else total
            words = stems_of(f"{row.section.text} {text[row.span[0] : row.span[1]]}")
            spans = (*caption, *_headings(text, row), row.span, *total)
            passages.append(_Passage(words, context, spans, table))
    counts = Counter(stem for found in passages for stem in found.words)
    stems = counts.keys() | set[str]().union(*{found.context for found in passages})
    return passages, {stem: math.log(1 + len(passages) / (1 + counts[stem])) for stem in stems}


def _headings(text: str, row: Row) -> list[Span]:
    """A row's headings, with the rule that Markdown draws under the first."""
    spans = list(row.headings)
    for _, end in row.headings[:1]:
        rule = _RULE.match(text, end)
        spans += [rule.span(1)] if rule else []
    return spans


def _joined(text: str, spans: list[Span]) -> str:
    pieces: list[str] = []
    at = 0
    for start, end in spans:
        if end <= max(at, start):
            continue
        gap = text[at:start]
        if pieces and start >= at:
            pieces.append(gap if len(gap) < 8 and not gap.strip(" \r\n,-*") else "\n")
        pieces.append(text[max(start, at) : end])
        at = end
    return "".join(pieces)
