"""Rows as a page shows them: twins side by side, tables as tables, and the evidence marked."""

import re
from bisect import bisect
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise
from typing import NamedTuple

from ...source.text.documents.grids import Line, find_grids
from ...source.trajectory import Evidence, Route, Trajectory

_RULE = re.compile(r"[|:\- ]+")
_ITEM = re.compile(r"(?P<name>.+)\[(?P<index>[0-9]{1,9})\]")

_Spans = list[tuple[Trajectory, Evidence]]


class Mark(NamedTuple):
    """One row's evidence for one argument."""

    route: Route
    argument: str
    #: A word or a sign that can stand beside the marked text, to say how the call uses it.
    role: str


class Piece(NamedTuple):
    """A run of text that the same evidence covers from end to end."""

    text: str
    marks: list[Mark]


class Block(NamedTuple):
    """A table as rows of cells, or other text as one row of one cell."""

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
    separated = _separated_lines(text)
    blank_lines = [found.start() for found in re.finditer(r"\n\r?\n", text)]

    def table_of(line: re.Match[str]) -> int | None:
        """A number that the rows of one table share, since a blank line ends it."""
        is_row = _is_fenced(line) or line.start() in separated
        return bisect(blank_lines, line.start()) if is_row else None

    blocks: list[Block] = []
    for table, run in groupby(re.finditer(r"[^\r\n]+", text), table_of):
        is_table = table is not None
        lines = list(run)
        if is_table:
            cells = [separated.get(line.start()) or _cells(line) for line in _without_rule(lines)]
        else:
            cells = [[(lines[0].start(), lines[-1].end())]]
        rows = [[_pieces(text, start, end, spans) for start, end in row] for row in cells]
        blocks.append(Block(is_table, rows))
    return blocks


def _completes(card: list[Trajectory], row: Trajectory) -> bool:
    if len(card) > 1 or card[0].origin.is_labelled or row.origin.is_labelled:
        return False
    return (card[0].route, row.route) == ("tool", "defer") and row.grounding == card[0].grounding


def _separated_lines(text: str) -> dict[int, list[tuple[int, int]]]:
    """The cells of each line of a table that has no Markdown bars, by where the line starts."""
    lines: dict[int, list[tuple[int, int]]] = {}
    for grid in find_grids(text):
        if not grid.keyed and all(_is_only_cells(text, line) for line in grid.lines):
            for line in grid.lines:
                lines[line.span[0]] = [(cell.start, cell.end) for cell in line.cells]
    return lines


def _is_only_cells(text: str, line: Line) -> bool:
    """Drawing a line as its cells must hide nothing but what separates them."""
    start, end = line.span
    edges = [start, *(at for cell in line.cells for at in (cell.start, cell.end)), end]
    gaps = "".join(text[left:right] for left, right in zip(edges[::2], edges[1::2], strict=True))
    return text[start] != "|" and not gaps.strip(' \t,;"')


def _spans(rows: Sequence[Trajectory], field: str) -> _Spans:
    return [(row, span) for row in rows for span in row.evidence if span.field == field]


def _pieces(text: str, start: int, end: int, spans: _Spans) -> list[Piece]:
    inner_cuts = {at for _, span in spans for at in (span.start, span.end) if start < at < end}
    pieces: list[Piece] = []
    for left, right in pairwise(sorted({start, *inner_cuts, end})):
        marks = [_mark(row, span) for row, span in spans if span.start <= left < span.end]
        pieces.append(Piece(text[left:right], marks))
    return pieces


def _mark(row: Trajectory, span: Evidence) -> Mark:
    item = _ITEM.fullmatch(span.argument)
    if not item:
        return Mark(row.route, span.argument, role=span.argument)
    # Of a list's items, only a mask's say more than the marked text does.
    values = row.call.arguments.get(item["name"])
    index = int(item["index"])
    value = values[index] if isinstance(values, list) and index < len(values) else None
    if not isinstance(value, bool):
        return Mark(row.route, span.argument, role="")
    return Mark(row.route, span.argument, role="✓" if value else "✗")


def _is_fenced(line: re.Match[str]) -> bool:
    return line[0].startswith("|") and line[0].endswith("|")


def _without_rule(lines: list[re.Match[str]]) -> list[re.Match[str]]:
    """The first row of dashes is Markdown's rule. Further down, dashes are nil values."""
    rule = next((line for line in lines if "--" in line[0] and _RULE.fullmatch(line[0])), None)
    return [line for line in lines if line is not rule]


def _cells(line: re.Match[str]) -> Iterator[tuple[int, int]]:
    bars = [line.start() + bar.start() for bar in re.finditer(r"(?<!\\)\|", line[0])]
    return ((left + 1, right) for left, right in pairwise(bars))
