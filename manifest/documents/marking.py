"""Rows as a page shows them: twins side by side, tables as tables, and the evidence marked."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise
from typing import NamedTuple

from ...source.trajectory import Evidence, Route, Trajectory

_RULE = re.compile(r"[|:\- ]+")

_Spans = list[tuple[Route, Evidence]]


class Piece(NamedTuple):
    """A run of text that the same evidence covers from end to end."""

    text: str
    #: That evidence, each as the route of its row and its argument.
    marks: list[tuple[str, str]]


class Block(NamedTuple):
    """A Markdown table as rows of cells, or other text as one row of one cell."""

    table: bool
    rows: list[list[list[Piece]]]


def pair_twins(rows: Sequence[Trajectory]) -> list[list[Trajectory]]:
    """Each tool row with the defer row that follows it on its grounding; any other row alone.

    Each grounding comes once before any comes again, so that the first screen is varied.
    """
    cards: list[list[Trajectory]] = []
    for row in rows:
        if cards and _completes(cards[-1], row):
            cards[-1].append(row)
        else:
            cards.append([row])

    seen = Counter[str]()
    turns: list[int] = []
    for card in cards:
        turns.append(seen[card[0].group])
        seen[card[0].group] += 1
    return [cards[index] for index in sorted(range(len(cards)), key=turns.__getitem__)]


def mark_claim(row: Trajectory) -> list[Piece]:
    """A row's claim, cut where its evidence starts and ends."""
    return _pieces(row.claim, 0, len(row.claim), _spans([row], "claim"))


def mark_grounding(twins: Sequence[Trajectory]) -> list[Block]:
    """The grounding that these rows share, with the evidence of them all."""
    text = twins[0].grounding
    spans = _spans(twins, "grounding")
    blocks: list[Block] = []
    for is_table, run in groupby(re.finditer(r".+", text), _is_table_row):
        lines = list(run)
        if is_table:
            cells = [_cells(line) for line in _without_rule(lines)]
        else:
            cells = [[(lines[0].start(), lines[-1].end())]]
        rows = [[_pieces(text, start, end, spans) for start, end in row] for row in cells]
        blocks.append(Block(is_table, rows))
    return blocks


def _completes(card: list[Trajectory], row: Trajectory) -> bool:
    is_lone_tool_row = len(card) == 1 and card[0].route == "tool"
    return is_lone_tool_row and row.route == "defer" and row.grounding == card[0].grounding


def _spans(rows: Sequence[Trajectory], field: str) -> _Spans:
    return [(row.route, span) for row in rows for span in row.evidence if span.field == field]


def _pieces(text: str, start: int, end: int, spans: _Spans) -> list[Piece]:
    inner_cuts = {at for _, span in spans for at in (span.start, span.end) if start < at < end}
    pieces: list[Piece] = []
    for left, right in pairwise(sorted({start, *inner_cuts, end})):
        marks = [(route, span.argument) for route, span in spans if span.start <= left < span.end]
        pieces.append(Piece(text[left:right], marks))
    return pieces


def _is_table_row(line: re.Match[str]) -> bool:
    return line[0].startswith("|") and line[0].endswith("|")


def _without_rule(lines: list[re.Match[str]]) -> list[re.Match[str]]:
    """The first row of dashes is Markdown's rule. Further down, dashes are nil values."""
    rule = next((line for line in lines if "--" in line[0] and _RULE.fullmatch(line[0])), None)
    return [line for line in lines if line is not rule]


def _cells(line: re.Match[str]) -> Iterator[tuple[int, int]]:
    bars = [line.start() + bar.start() for bar in re.finditer(r"(?<!\\)\|", line[0])]
    return ((left + 1, right) for left, right in pairwise(bars))
