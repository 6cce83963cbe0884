"""report.html: one self-contained page that shows what a release holds."""

import json
import re
from base64 import b64encode
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from hashlib import sha256
from itertools import count, groupby, pairwise
from pathlib import Path
from typing import NamedTuple

from jinja2 import Environment, StrictUndefined

from ...source.trajectory import Evidence, Route, Trajectory
from ..record import CLAIM_BIN, GROUNDING_BIN, Manifest, SplitRecord

_MAX_BARS = 14
_MAX_BINS = 40
_RULE = re.compile(r"[|:\- ]+")


class _Piece(NamedTuple):
    text: str
    #: The evidence that covers this piece: (route of its row, argument).
    marks: list[tuple[Route, str]]


class _Block(NamedTuple):
    """A Markdown table as rows of cells, or other text as one row of one cell."""

    table: bool
    rows: list[list[list[_Piece]]]


class _Bar(NamedTuple):
    name: str
    parts: tuple[int, ...]


class _Histogram(NamedTuple):
    width: int
    counts: list[int]


def render_report(manifest: Manifest, sample: list[Trajectory]) -> str:
    """The same arguments give the same page. Audit rows in the sample are left out."""
    page = Path(__file__).with_name("report_page")
    script = (page / "filters.js").read_text(encoding="utf-8")
    environment = Environment(
        autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters |= {"count": "{:,}".format, "percent": "{:.1%}".format, "spelled": _spelled}
    rows = [row for row in sample if row.split != "audit"]
    plotted = [record for split, record in manifest.splits.items() if split != "audit"]
    return environment.from_string((page / "page.html").read_text(encoding="utf-8")).render(
        manifest=manifest,
        style=(page / "style.css").read_text(encoding="utf-8"),
        script=script,
        script_sha256=b64encode(sha256(script.encode()).digest()).decode(),
        families={route: _family_bars(plotted, route) for route in ("tool", "defer")},
        domains=_bars(record.domains for record in plotted),
        renderings=_bars(record.renderings for record in plotted),
        grounding_lengths=_histogram(
            (record.grounding_lengths for record in plotted), GROUNDING_BIN
        ),
        claim_lengths=_histogram((record.claim_lengths for record in plotted), CLAIM_BIN),
        rows=rows,
        cards=[(twins, _grounding(twins)) for twins in _twins(rows)],
        claim=lambda row: _pieces(row.claim, 0, len(row.claim), _spans([row], "claim")),
    )


def _spelled(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


def _family_bars(records: list[SplitRecord], route: Route) -> list[_Bar]:
    supported, unsupported = Counter[str](), Counter[str]()
    for record in records:
        for name, family in record.families.items():
            if family.route == route:
                supported[name] += family.supported
                unsupported[name] += family.unsupported
    return _longest_first(_Bar(name, (supported[name], unsupported[name])) for name in supported)


def _bars(counts: Iterable[Mapping[str, int]]) -> list[_Bar]:
    total = sum(map(Counter, counts), Counter[str]())
    bars = _longest_first(_Bar(name or "(none)", (rows,)) for name, rows in total.items())
    if len(bars) <= _MAX_BARS:
        return bars
    rest = bars[_MAX_BARS - 1 :]
    return [
        *bars[: _MAX_BARS - 1],
        _Bar(f"{len(rest):,} others", (sum(bar.parts[0] for bar in rest),)),
    ]


def _longest_first(bars: Iterable[_Bar]) -> list[_Bar]:
    return sorted(bars, key=lambda bar: (-sum(bar.parts), bar.name))


def _histogram(lengths: Iterable[Mapping[int, int]], width: int) -> _Histogram:
    total = sum(map(Counter, lengths), Counter[int]())
    longest = max(total, default=0)
    width *= longest // (width * _MAX_BINS) + 1
    counts = [0] * (longest // width + 1)
    for start, rows in total.items():
        counts[start // width] += rows
    return _Histogram(width, counts)


def _twins(rows: list[Trajectory]) -> list[list[Trajectory]]:
    """A tool row with the defer row that follows it on the same grounding. Any other row stands alone."""
    cards: list[list[Trajectory]] = []
    for row in rows:
        last = cards[-1] if cards else []
        if row.route == "defer" and [(twin.route, twin.grounding) for twin in last] == [
            ("tool", row.grounding)
        ]:
            last.append(row)
        else:
            cards.append([row])
    # Each grounding appears once before any appears again, so that the first screen is varied.
    turns: defaultdict[str, Iterator[int]] = defaultdict(count)
    return sorted(cards, key=lambda twins: next(turns[twins[0].group]))


def _spans(rows: list[Trajectory], field: str) -> list[tuple[Route, Evidence]]:
    return [(row.route, span) for row in rows for span in row.evidence if span.field == field]


def _pieces(text: str, start: int, end: int, spans: list[tuple[Route, Evidence]]) -> list[_Piece]:
    cuts = {start, end} | {
        at for _, span in spans for at in (span.start, span.end) if start < at < end
    }
    return [
        _Piece(
            text[left:right],
            [(route, span.argument) for route, span in spans if span.start <= left < span.end],
        )
        for left, right in pairwise(sorted(cuts))
    ]


def _grounding(twins: list[Trajectory]) -> list[_Block]:
    text, spans = twins[0].grounding, _spans(twins, "grounding")
    blocks: list[_Block] = []
    for table, run in groupby(
        re.finditer(r".+", text), lambda line: line[0][0] == line[0][-1] == "|"
    ):
        lines = list(run)
        if table:
            # A row of dashes below the header is Markdown's rule; further down, dashes are nil values.
            rule = next(
                (line for line in lines if "--" in line[0] and _RULE.fullmatch(line[0])), None
            )
            rows = [
                [_pieces(text, *cell, spans) for cell in _cells(line)]
                for line in lines
                if line is not rule
            ]
        else:
            rows = [[_pieces(text, lines[0].start(), lines[-1].end(), spans)]]
        blocks.append(_Block(table, rows))
    return blocks


def _cells(line: re.Match[str]) -> Iterator[tuple[int, int]]:
    bars = [line.start() + bar.start() for bar in re.finditer(r"(?<!\\)\|", line[0])]
    return ((left + 1, right) for left, right in pairwise(bars))
