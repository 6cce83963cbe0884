"""Gathering kinds of claim into a catalog's families, for v1 and for users' toolsets alike."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

from ..source.trajectory import Route
from .family import Catalog, ClaimKind, Draft, Draw, Family, Make

# A claim that cannot be worked out is never supported.
_ALWAYS_FALSE = ("missing_evidence", "undefined_result")


def gather_families(
    routes: Mapping[str, Route], kinds: Sequence[ClaimKind], base: Catalog | None = None
) -> tuple[Family, ...]:
    """The families named in `routes`, in that order, less those that have no claims.

    Kinds that share a family and a topic are drawn by their weights. With a `base`, they are added
    to its families, whose own claims keep half of the rows on such a topic.
    """
    unknown = sorted({kind.family for kind in kinds}.difference(routes))
    if unknown:
        raise ValueError(f"no family is called {unknown[0]}; there are: {', '.join(routes)}")

    inherited = {family.name: family for family in base.families} if base else {}
    families: list[Family] = []
    for name, route in routes.items():
        before = inherited.get(name, Family(name, route, {}))
        own = [kind for kind in kinds if kind.family == name]
        claims = dict(before.claims)
        for topic, alike in _by_topic(own).items():
            if base is None and len(alike) == 1:
                claims[topic] = alike[0].make
            else:
                claims[topic] = partial(_make_one, before.claims.get(topic), alike)
        if claims:
            needs = before.needs.union(*(kind.needs for kind in own))
            always_false = name in _ALWAYS_FALSE
            unlike = before.unlike.union(*(kind.unlike for kind in own))
            families.append(
                Family(name, route, claims, always_false=always_false, needs=needs, unlike=unlike)
            )
    return tuple(families)


def _by_topic(kinds: Sequence[ClaimKind]) -> dict[type, list[ClaimKind]]:
    alike: dict[type, list[ClaimKind]] = defaultdict(list)
    for kind in kinds:
        alike[kind.topic].append(kind)
    return alike


def _make_one(inherited: Make | None, added: list[ClaimKind], topic: Any, draw: Draw) -> Draft:
    if inherited and draw.rng.random() < 0.5:
        return inherited(topic, draw)
    [kind] = draw.rng.choices(added, [kind.weight for kind in added])
    return kind.make(topic, draw)
