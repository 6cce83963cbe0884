"""An evaluation's report as text."""

from collections.abc import Mapping, Sequence

from .report import Report
from .scoring import Figures, Rate


def render_summary(report: Report) -> str:
    overall = report.overall
    steps = (overall.raw, overall.after_guard, overall.after_threshold)
    blocks = [
        [[name, str(value)] for name, value in report.setup.items() if value is not None],
        [
            ["parse rate", _long(overall.parse_rate)],
            ["route accuracy", _long(overall.route_accuracy)],
            ["exact call", _long(overall.exact_call)],
            [
                "fallbacks",
                ", ".join(f"{name} {count}" for name, count in overall.fallbacks.items()) or "none",
            ],
        ],
        [
            ["", "raw", "after guard", "after guard and threshold"],
            ["tool claims solved", *(_long(step.solved) for step in steps)],
            ["tool verdicts right", *(_long(step.verdicts_right) for step in steps)],
            ["coverage of all cases", *(_long(step.coverage) for step in steps)],
        ],
    ]
    if hybrid := overall.hybrid:
        blocks.append(
            [
                ["verifier alone", _long(hybrid.verifier_accuracy)],
                ["hybrid", _long(hybrid.hybrid_accuracy)],
                ["repairs", str(hybrid.repairs)],
                ["regressions", str(hybrid.regressions)],
                ["verifier gave no label", str(hybrid.unlabelled)],
            ]
        )
    groups = {
        "tool family": report.families["tool"],
        "defer family": report.families["defer"],
        "": report.novelty,
    }
    blocks += [_breakdown(title, parts) for title, parts in groups.items() if parts]
    legend = "In brackets: 95% Wilson intervals. *After guard and threshold, as `check --mode active` decides."
    return "\n\n".join([*map(_table, blocks), legend])


def _breakdown(title: str, parts: Mapping[str, Figures]) -> list[list[str]]:
    rows = [
        [title, "cases", "parsed", "route", "exact", "solved, raw", "solved*", "verdicts right*"]
    ]
    for name, part in parts.items():
        final = part.after_threshold
        rates = (
            part.parse_rate,
            part.route_accuracy,
            part.exact_call,
            part.raw.solved,
            final.solved,
        )
        printable = name if name.isprintable() else ascii(name)
        rows.append([printable, str(part.cases), *map(_short, (*rates, final.verdicts_right))])
        if hybrid := part.hybrid:
            rows[0][8:] = ["verifier", "hybrid", "repairs", "regressions"]
            rows[-1] += [_short(hybrid.verifier_accuracy), _short(hybrid.hybrid_accuracy)]
            rows[-1] += [str(hybrid.repairs), str(hybrid.regressions)]
    return rows


def _short(rate: Rate, places: int = 0) -> str:
    if rate.rate is None or rate.low is None or rate.high is None:
        return "-"
    return f"{rate.rate:.{places}%} [{100 * rate.low:.0f}-{100 * rate.high:.0f}]"


def _long(rate: Rate) -> str:
    return f"{_short(rate, 1)} {rate.count}/{rate.total}"


def _table(rows: Sequence[Sequence[str]]) -> str:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)
