"""Coverage against wrong verdicts, as the confidence threshold falls."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from ..checking.decision import NEVER
from .figures import CurvePoint

_LEFT, _RIGHT, _TOP, _BOTTOM = 70, 610, 50, 340
_GRID_STEPS = 5
#: Round ends for an axis, so that its equal steps have round labels.
_AXIS_ENDS = (5, 10, 25, 50, 75, 100)
_OPENING = (
    '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 640 400" '
    'font-family="sans-serif" font-size="13" text-anchor="middle">',
    '<rect width="640" height="400" fill="white"/>',
    '<text x="340" y="26" font-size="16">Coverage against wrong verdicts, after the guard</text>',
    '<text x="340" y="385">Cases that the tool decides, as the threshold falls</text>',
    '<text transform="translate(20 195) rotate(-90)">Tool verdicts that are wrong</text>',
)


class _Axes(NamedTuple):
    """The percentages at which the two axes end."""

    covered_end: int
    wrong_end: int

    def position(self, covered: float, wrong: float) -> tuple[float, float]:
        x = _LEFT + (_RIGHT - _LEFT) * covered / self.covered_end
        y = _BOTTOM - (_BOTTOM - _TOP) * wrong / self.wrong_end
        return round(x, 1), round(y, 1)


def coverage_plot(curve: Sequence[CurvePoint], cases: int, threshold: float | None) -> str:
    """A self-contained SVG, with a mark where `threshold` puts the selector."""
    covered = [100 * point.decided / cases for point in curve]
    wrong = [100 * point.wrong / point.decided for point in curve]
    axes = _Axes(_axis_end(covered), _axis_end(wrong))
    positions = [axes.position(*shares) for shares in zip(covered, wrong, strict=True)]

    parts = [*_OPENING, *_grid(axes), _line(positions)]
    # Without a threshold only the confirmed calls decide, and they are the first point.
    needed = NEVER if threshold is None else threshold
    reached = sum(point.threshold >= needed for point in curve)
    if reached:
        parts += _mark(curve[reached - 1], positions[reached - 1], threshold)
    else:
        parts.append('<text x="340" y="190">The tool decides no case.</text>')
    return "\n".join([*parts, "</svg>\n"])


def _axis_end(percentages: Iterable[float]) -> int:
    highest = max(percentages, default=0)
    return next(end for end in _AXIS_ENDS if end >= highest)


def _grid(axes: _Axes) -> Iterator[str]:
    for step in range(_GRID_STEPS + 1):
        covered = axes.covered_end * step / _GRID_STEPS
        wrong = axes.wrong_end * step / _GRID_STEPS
        x, y = axes.position(covered, wrong)
        yield f'<path d="M{x} {_TOP}V{_BOTTOM}M{_LEFT} {y}H{_RIGHT}" stroke="#ddd"/>'
        yield f'<text x="{x}" y="{_BOTTOM + 20}">{covered:g}%</text>'
        yield f'<text x="{_LEFT - 8}" y="{y + 4}" text-anchor="end">{wrong:g}%</text>'


def _line(positions: Iterable[tuple[float, float]]) -> str:
    points = " ".join(f"{x},{y}" for x, y in dict.fromkeys(positions))
    return f'<polyline points="{points}" fill="none" stroke="#1f66b0" stroke-width="2"/>'


def _mark(point: CurvePoint, position: tuple[float, float], threshold: float | None) -> list[str]:
    x, y = position
    label = f"threshold {threshold:.3g}" if threshold is not None else "no threshold"
    anchor = "end" if x > (_LEFT + _RIGHT) / 2 else "start"
    style = 'fill="#c2410c" stroke="white" stroke-width="4" paint-order="stroke"'
    caption = f"{label}: {point.wrong} wrong of {point.decided}"
    return [
        f'<circle cx="{x}" cy="{y}" r="5" fill="#c2410c"/>',
        f'<text x="{x}" y="{y - 12}" text-anchor="{anchor}" {style}>{caption}</text>',
    ]
