"""The card's picture: a bar for each family."""

from collections import Counter
from pathlib import Path
from typing import NamedTuple

from jinja2 import Environment, StrictUndefined

from ...source.trajectory import Route
from ..record import Manifest

MIX = "mix.svg"


class _Bar(NamedTuple):
    name: str
    route: Route
    rows: int
    supported: int


def render_mix(manifest: Manifest) -> str:
    """An SVG of the train and validation rows, by family and label."""
    rows, supported = Counter[str](), Counter[str]()
    routes: dict[str, Route] = {}
    for split in ("train", "validation"):
        for name, count in manifest.splits[split].families.items():
            rows[name] += count.rows
            supported[name] += count.supported
            routes[name] = count.route
    bars = [_Bar(name, routes[name], size, supported[name]) for name, size in rows.most_common()]

    environment = Environment(
        autoescape=True, undefined=StrictUndefined, trim_blocks=True, keep_trailing_newline=True
    )
    template = environment.from_string(Path(__file__).with_name("mix.svg.j2").read_text("utf-8"))
    return template.render(bars=bars, longest=bars[0].rows)
