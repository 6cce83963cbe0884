"""An evaluation's report as text."""

from collections.abc import Mapping

from ...source.terminal import escaped
from .figures import Figures, Hybrid, Rate
from .report import Decoder, Report

_Rows = list[list[str]]

_LEGEND = (
    "In brackets: 95% Wilson intervals. "
    "*After guard and threshold, as `check --mode active` decides."
)


def render_summary(report: Report) -> str:
    """The report as aligned tables, for a person to read."""
    setup = [[name, str(value)] for name, value in report.setup.items() if value is not None]
    tables = [setup]
    if len(report.decoders) > 1:
        tables.append(_side_by_side(report.decoders))
    tables += [_replies(report.overall), _steps(report.overall)]
    if report.overall.hybrid:
        tables.append(_hybrid(report.overall.hybrid))
    groups = {
        "tool family": report.families["tool"],
        "defer family": report.families["defer"],
        "": report.novelty,
    }
    tables += [_breakdown(title, parts) for title, parts in groups.items() if parts]
    return "\n\n".join([*map(_aligned, tables), _LEGEND])


def _side_by_side(decoders: Mapping[str, Decoder]) -> _Rows:
    columns = [_compared(decoder) for decoder in decoders.values()]
    rows = [[name, *(_long(column[name]) for column in columns)] for name in columns[0]]
    return [["", *decoders], *rows]


def _compared(decoder: Decoder) -> dict[str, Rate]:
    figures = decoder.overall
    rates = {
        "parsed": figures.parse_rate,
        "route": figures.route_accuracy,
        "exact": figures.exact_call,
        "solved, raw": figures.raw.solved,
        "solved*": figures.after_threshold.solved,
    }
    for family, own in decoder.families.items():
        rates[f"  {escaped(family)}"] = own.after_threshold.solved
    rates["verdicts right*"] = figures.after_threshold.verdicts_right
    if figures.hybrid:
        rates["with the verifier"] = figures.hybrid.hybrid_accuracy
    return rates


def _replies(figures: Figures) -> _Rows:
    fallbacks = ", ".join(f"{name} {count}" for name, count in figures.fallbacks.items())
    return [
        ["parse rate", _long(figures.parse_rate)],
        ["route accuracy", _long(figures.route_accuracy)],
        ["exact call", _long(figures.exact_call)],
        ["fallbacks", fallbacks or "none"],
    ]


def _steps(figures: Figures) -> _Rows:
    steps = (figures.raw, figures.after_guard, figures.after_threshold)
    return [
        ["", "raw", "after guard", "after guard and threshold"],
        ["tool claims solved", *(_long(step.solved) for step in steps)],
        ["tool verdicts right", *(_long(step.verdicts_right) for step in steps)],
        ["coverage of all cases", *(_long(step.coverage) for step in steps)],
    ]


def _hybrid(hybrid: Hybrid) -> _Rows:
    return [
        ["verifier alone", _long(hybrid.verifier_accuracy)],
        ["hybrid", _long(hybrid.hybrid_accuracy)],
        ["repairs", str(hybrid.repairs)],
        ["regressions", str(hybrid.regressions)],
        ["verifier gave no label", str(hybrid.unlabelled)],
    ]


def _breakdown(title: str, parts: Mapping[str, Figures]) -> _Rows:
    columns = {name: _columns(figures) for name, figures in parts.items()}
    headings = next(iter(columns.values())).keys()
    rows = [[escaped(name), *cells.values()] for name, cells in columns.items()]
    return [[title, *headings], *rows]


def _columns(figures: Figures) -> dict[str, str]:
    cells = {
        "cases": str(figures.cases),
        "parsed": _short(figures.parse_rate),
        "route": _short(figures.route_accuracy),
        "exact": _short(figures.exact_call),
        "solved, raw": _short(figures.raw.solved),
        "solved*": _short(figures.after_threshold.solved),
        "verdicts right*": _short(figures.after_threshold.verdicts_right),
    }
    if hybrid := figures.hybrid:
        cells["verifier"] = _short(hybrid.verifier_accuracy)
        cells["hybrid"] = _short(hybrid.hybrid_accuracy)
        cells["repairs"] = str(hybrid.repairs)
        cells["regressions"] = str(hybrid.regressions)
    return cells


def _short(rate: Rate, places: int = 0) -> str:
    if rate.rate is None or rate.low is None or rate.high is None:
        return "-"
    return f"{rate.rate:.{places}%} [{100 * rate.low:.0f}-{100 * rate.high:.0f}]"


def _long(rate: Rate) -> str:
    return f"{_short(rate, places=1)} {rate.count}/{rate.total}"


def _aligned(rows: _Rows) -> str:
    widths = [max(len(cell) for cell in column) for column in zip(*rows, strict=True)]
    lines: list[str] = []
    for row in rows:
        padded = [cell.ljust(width) for cell, width in zip(row, widths, strict=True)]
        lines.append("  ".join(padded).rstrip())
    return "\n".join(lines)
