"""report.html: one self-contained page that shows what a release holds."""

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from ...source.trajectory import Route, Trajectory
from ..record import CLAIM_BIN, GROUNDING_BIN, Manifest, SplitRecord
from .marking import pair_twins
from .pages import REPORT_PAGE, environment, policy_source, stylesheet

_MAX_BARS = 14
_MAX_BINS = 40


class _Bar(NamedTuple):
    name: str
    parts: tuple[int, ...]


class _Histogram(NamedTuple):
    width: int
    counts: list[int]


def render_report(manifest: Manifest, sample: list[Trajectory]) -> str:
    """The same arguments give the same page. Audit rows in the sample are left out."""
    script = (REPORT_PAGE / "filters.js").read_text(encoding="utf-8")
    rows = [row for row in sample if row.split != "audit"]
    plotted = [record for split, record in manifest.splits.items() if split != "audit"]
    grounding_lengths = [record.grounding_lengths for record in plotted]
    claim_lengths = [record.claim_lengths for record in plotted]
    return (
        environment()
        .get_template("page.html")
        .render(
            manifest=manifest,
            style=stylesheet(),
            script=script,
            script_source=policy_source(script),
            families={route: _family_bars(plotted, route) for route in ("tool", "defer")},
            domains=_bars(record.domains for record in plotted),
            renderings=_bars(record.renderings for record in plotted),
            grounding_lengths=_histogram(grounding_lengths, GROUNDING_BIN),
            claim_lengths=_histogram(claim_lengths, CLAIM_BIN),
            rows=rows,
            cards=pair_twins(rows),
        )
    )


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
    shown, rest = bars[: _MAX_BARS - 1], bars[_MAX_BARS - 1 :]
    others = _Bar(f"{len(rest):,} others", (sum(bar.parts[0] for bar in rest),))
    return [*shown, others]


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
