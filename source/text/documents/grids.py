"""Finding the tables of a text, in whatever layout, and cutting them into cells."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterator
from itertools import groupby
from typing import NamedTuple

from ..words import Span
from .figures import Cell


class Line(NamedTuple):
    """A row of cells, and where it stands."""

    span: Span
    cells: list[Cell]


class Grid(NamedTuple):
    """A table as rows of cells, before any is known to be a heading."""

    span: Span
    lines: list[Line]
    #: The first line is the keys of records, and every other line is data.
    keyed: bool = False


_LINE = re.compile(r"[^\r\n]+")
_RULE = re.compile(r"[\s|:+=-]*[-=]{3}[\s|:+=-]*|\|[\s|:]*-[\s|:-]*")
_SEPARATED = {
    separator: re.compile(rf'(?:^|(?<={separator}))(?: ?"([^"]*)"|([^{separator}]*))')
    for separator in ",;\t"
}
_ALIGNED = re.compile(r"\S+(?: \S+)*")
_COMMAS = re.compile(r"(?:[^0-9],|,[^0-9]|,[0-9]{4})")
_OBJECT = re.compile(r'(?:"(?P<name>[^"\n]*)"\s*:\s*)?\{(?P<body>[^{}]*)\}')
_MEMBER = re.compile(r'"([^"\n]*)"\s*:\s*(?:"((?:[^"\\\n]|\\.)*)"|([^\s,"\[\]]+))')
_BULLET = re.compile(r"\s*(?:[-*•]|[0-9]+[.)]) +(?P<name>[^:;]{1,200}?)(?: [—–-] |: (?=[^:;]+: ))")
_FIELD = re.compile(r" ?([^:;]+): ([^;]*);?")


def find_grids(text: str) -> list[Grid]:
    """The tables of a text, in order: Markdown, separated or aligned columns, and records."""
    grids = list(_json_records(text)) if '":' in text else []
    lines = [found.span() for found in _LINE.finditer(text)]
    newest = grids
    for layout in (_barred, _tabbed, _bulleted, _semicolons, _commas, _aligned):
        lines = _outside(lines, newest)
        newest = list(layout(text, lines))
        grids = grids + newest
    return sorted(grids)


def _outside(lines: list[Span], grids: list[Grid]) -> list[Span]:
    """The lines that none of these grids, which are in order, touches."""
    ends = [grid.span[1] for grid in grids]
    free: list[Span] = []
    for start, end in lines:
        at = bisect_right(ends, start)
        if at == len(grids) or grids[at].span[0] >= end:
            free.append((start, end))
    return free


def _runs(text: str, lines: list[Span], belongs: Callable[[str], object]) -> Iterator[list[Span]]:
    """Each run of two or more adjacent lines that all belong to a layout."""
    run: list[Span] = []
    for line in lines:
        if not belongs(text[line[0] : line[1]]):
            continue
        if run and text[run[-1][1] : line[0]] not in ("\n", "\r\n", "\r"):
            if len(run) > 1:
                yield run
            run = []
        run.append(line)
    if len(run) > 1:
        yield run


def _cell(text: str, start: int, end: int) -> Cell:
    written = text[start:end]
    bare = written.strip(" *")
    start += written.find(bare)
    return Cell(start, start + len(bare), bare)


def _grid(text: str, run: list[Span], cut: Callable[[Span], list[Cell]]) -> Grid:
    lines = [Line(span, cut(span)) for span in run if not _RULE.fullmatch(text, *span)]
    return Grid((run[0][0], run[-1][1]), lines)


def _barred(text: str, lines: list[Span]) -> Iterator[Grid]:
    def cut(span: Span) -> list[Cell]:
        at, cells = span[0], list[Cell]()
        for piece in text[span[0] : span[1]].split("|"):
            cells.append(_cell(text, at, at + len(piece)))
            at += len(piece) + 1
        if fenced and not cells[-1].text:
            cells.pop()
        return cells[1:] if fenced and cells and not cells[0].text else cells

    for run in _runs(text, lines, lambda line: "|" in line):
        fenced = all(text[start:end].lstrip().startswith("|") for start, end in run)
        yield _grid(text, run, cut)


def _separated(text: str, run: list[Span], separator: str) -> Grid:
    def cut(span: Span) -> list[Cell]:
        fields = _SEPARATED[separator].finditer(text[span[0] : span[1]])
        spans = [found.span(found.lastindex or 0) for found in fields]
        return [_cell(text, span[0] + start, span[0] + end) for start, end in spans]

    return _grid(text, run, cut)


def _tabbed(text: str, lines: list[Span]) -> Iterator[Grid]:
    for run in _runs(text, lines, lambda line: "\t" in line):
        yield _separated(text, run, "\t")


def _is_regular(text: str, grid: Grid) -> bool:
    """Prose has commas and semicolons too, but not as many in each line, and it ends sentences."""
    widths = {len(line.cells) for line in grid.lines}
    return len(widths) == 1 and widths != {1} and text[grid.lines[0].span[1] - 1] not in ".;,:"


def _semicolons(text: str, lines: list[Span]) -> Iterator[Grid]:
    grids = [_separated(text, run, ";") for run in _runs(text, lines, lambda line: ";" in line)]
    return (
        grid
        for grid in grids
        if _is_regular(text, grid) and ": " not in grid.lines[0].cells[0].text
    )


def _commas(text: str, lines: list[Span]) -> Iterator[Grid]:
    def belongs(line: str) -> bool:
        return "," in line and (", " not in line or '"' in line) and not line.endswith(".")

    for run in _runs(text, lines, belongs):
        grid = _separated(text, run, ",")
        if _COMMAS.search(text, *run[0]) and _is_regular(text, grid):
            yield grid


def _aligned(text: str, lines: list[Span]) -> Iterator[Grid]:
    def belongs(line: str) -> bool:
        return _RULE.fullmatch(line) is not None or ("  " in line.strip() and line[-1] != ".")

    def cut(span: Span) -> list[Cell]:
        return [_cell(text, *found.span()) for found in _ALIGNED.finditer(text, *span)]

    for run in _runs(text, lines, belongs):
        yield _grid(text, run, cut)


_Record = tuple[Span, dict[str, Cell]]


def _keyed(records: list[_Record]) -> Grid:
    keys = list(dict.fromkeys(key for _, record in records for key in record))
    start, end = records[0][0][0], records[-1][0][1]
    lines = [Line((start, start), [Cell(start, start, key.replace("_", " ")) for key in keys])]
    for span, record in records:
        lines.append(Line(span, [record.get(key, Cell(span[0], span[0], "")) for key in keys]))
    return Grid((start, end), lines, keyed=True)


def _json_records(text: str) -> Iterator[Grid]:
    runs: list[list[_Record]] = []
    for found in _OBJECT.finditer(text):
        record = {"": _cell(text, *found.span("name"))} if found["name"] else {}
        for member in _MEMBER.finditer(text, *found.span("body")):
            record[member[1]] = _cell(text, *member.span(member.lastindex or 0))
        if not record:
            continue
        last_span, last = runs[-1][-1] if runs else ((0, 0), {})
        adjacent = bool(last) and not text[last_span[1] : found.start()].strip(", \t\r\n")
        # Records with other keys start a table of their own, which keeps a table's size linear.
        if not (adjacent and record.keys() <= runs[-1][0][1].keys()):
            runs.append([])
        runs[-1].append((found.span(), record))
    return map(_keyed, runs)


def _bulleted(text: str, lines: list[Span]) -> Iterator[Grid]:
    for run in _runs(text, lines, lambda line: ": " in line and _BULLET.match(line)):
        records: list[_Record] = []
        for start, end in run:
            bullet = _BULLET.match(text, start, end)
            assert bullet, "the run holds only such lines"
            record = {"": _cell(text, *bullet.span("name"))}
            at = bullet.end()
            while member := _FIELD.match(text, at, end):
                record[member[1]], at = _cell(text, *member.span(2)), member.end()
            records.append(((start, end), record))
        for _, alike in groupby(records, key=lambda record: record[1].keys()):
            yield _keyed(list(alike))
