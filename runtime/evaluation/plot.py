"""Coverage against wrong verdicts, as the confidence threshold falls."""

from collections.abc import Sequence

from .scoring import CurvePoint

_LEFT, _RIGHT, _TOP, _BOTTOM = 70, 610, 50, 340


def coverage_plot(curve: Sequence[CurvePoint], cases: int, threshold: float | None) -> str:
    """A self-contained SVG, with a mark where `threshold` puts the selector."""
    shares = [(100 * point.decided / cases, 100 * point.wrong / point.decided) for point in curve]
    x_end, y_end = (_axis_end(max((share[axis] for share in shares), default=0)) for axis in (0, 1))

    def place(covered: float, wrong: float) -> tuple[float, float]:
        return round(_LEFT + (_RIGHT - _LEFT) * covered / x_end, 1), round(
            _BOTTOM - (_BOTTOM - _TOP) * wrong / y_end, 1
        )

    parts = [
        '<rect width="640" height="400" fill="white"/>',
        '<text x="340" y="26" font-size="16">Coverage against wrong verdicts, after the guard</text>',
        '<text x="340" y="385">Cases that the tool decides, as the threshold falls</text>',
        '<text transform="translate(20 195) rotate(-90)">Tool verdicts that are wrong</text>',
    ]
    for step in range(6):
        x, y = place(x_end * step / 5, y_end * step / 5)
        parts += [
            f'<path d="M{x} {_TOP}V{_BOTTOM}M{_LEFT} {y}H{_RIGHT}" stroke="#ddd"/>',
            f'<text x="{x}" y="{_BOTTOM + 20}">{x_end * step / 5:g}%</text>',
            f'<text x="{_LEFT - 8}" y="{y + 4}" text-anchor="end">{y_end * step / 5:g}%</text>',
        ]
    line = " ".join(dict.fromkeys("{},{}".format(*place(*share)) for share in shares))
    parts.append(f'<polyline points="{line}" fill="none" stroke="#1f66b0" stroke-width="2"/>')
    if reached := sum(point.threshold >= (threshold or 0) for point in curve):
        point, (x, y) = curve[reached - 1], place(*shares[reached - 1])
        label = f"threshold {threshold:.3g}" if threshold else "no threshold"
        anchor = "end" if x > (_LEFT + _RIGHT) / 2 else "start"
        parts += [
            f'<circle cx="{x}" cy="{y}" r="5" fill="#c2410c"/>',
            f'<text x="{x}" y="{y - 12}" text-anchor="{anchor}" fill="#c2410c" stroke="white" stroke-width="4" '
            f'paint-order="stroke">{label}: {point.wrong} wrong of {point.decided}</text>',
        ]
    else:
        parts.append('<text x="340" y="190">The tool decides no case.</text>')
    style = 'font-family="sans-serif" font-size="13" text-anchor="middle"'
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 640 400" {style}>',
            *parts,
            "</svg>\n",
        ]
    )


def _axis_end(highest: float) -> int:
    """A round end, so that five equal steps have round labels."""
    return next(end for end in (5, 10, 25, 50, 75, 100) if end >= highest)
