"""A declared toolset's families: its author's claims, the twins derived from them, and v1's if it extends v1."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from random import Random
from typing import Any

from ...source.errors import InputError
from ...source.schema import Claims, Declaration, Function, Tool
from ...source.usercode import place_of
from ..chance import pick
from ..family import Catalog, Draft, Draw, Family, SceneKind, Unfit
from ..scenes.sheet import Addends, Change
from ..v1 import V1
from ..wording import compile_wordings, forms
from .borrowed import TOPICS, with_rates
from .maker import Execute, Maker
from .own import OwnScene, make_scene

Make = Callable[[Any, Draw], Draft]

_ALWAYS_FALSE = ("missing_evidence", "undefined_result")
_TRIALS = 48


def catalog_of(declared: Declaration, reasons: tuple[str, ...], execute: Execute) -> Catalog:
    for claims in declared.claims:
        _check(claims, declared)
    makers = [Maker(claims, execute) for claims in declared.claims]
    made: dict[str, dict[type, list[Make]]] = defaultdict(lambda: defaultdict(list))
    base = V1 if declared.extends_v1 else Catalog((), ())
    # These need the notes of v1's scenes.
    on_notes = frozenset(family.name for family in base.families if object in family.claims)
    on_rates = {claims.family for claims in declared.claims if claims.on in ("rate", "points")}
    # An author's claim on addends may need several periods, and a sheet that offers no change has one.
    on_periods = frozenset(claims.family for claims in declared.claims if claims.on == "addends")
    on_periods -= {family.name for family in base.families if Addends in family.claims}
    scenes = [with_rates(kind, on_rates) for kind in base.scenes]
    one_period = [kind for kind in scenes if Addends in kind.topics and Change not in kind.topics]
    scenes = [replace(kind, without=on_periods) if kind in one_period else kind for kind in scenes]
    for maker in makers:
        claims = maker.claims
        if isinstance(claims.on, str):
            for family, make in _borrowed_claims(maker):
                made[family][TOPICS[claims.on][0]].append(make)
        elif isinstance(claims.target, Tool):
            # A kind of scene for each, so that a group never waits for a scene that suits several families.
            kind, own = (
                type(claims.function.__name__, (), {}),
                _own_claims(maker, claims.on, makers),
            )
            for family, make in own:
                made[family][kind].append(make)
            scene, without = (
                partial(make_scene, claims.family, claims.on),
                on_notes.difference(dict(own)),
            )
            scenes.append(SceneKind(claims.on.__name__, scene, {kind: 1}, without))

    inherited = {family.name: family.claims for family in base.families}
    tools = [
        *(f.name for f in base.families if f.route == "tool"),
        *(tool.family for tool in declared.tools),
    ]
    families: list[Family] = []
    for name in (*tools, *reasons):
        before = inherited.get(name, {})
        mixed = {
            kind: partial(_either, before.get(kind), makes) for kind, makes in made[name].items()
        }
        if before or mixed:
            route = "tool" if name in tools else "defer"
            families.append(Family(name, route, {**before, **mixed}, name in _ALWAYS_FALSE))
        elif name in tools:
            raise InputError(
                f"family {name} has no claims: write a function for it under @toolset.claims"
            )
    return Catalog(tuple(families), tuple(scenes), base.domains)


def _either(inherited: Make | None, added: list[Make], topic: Any, draw: Draw) -> Draft:
    """v1's claims keep half of a family's rows on a topic."""
    return (inherited if inherited and draw.rng.random() < 0.5 else pick(draw.rng, added))(
        topic, draw
    )


def _borrowed_claims(maker: Maker) -> Iterator[tuple[str, Make]]:
    claims = maker.claims
    if not isinstance(claims.target, Tool):
        yield claims.family, maker.twin
        return
    yield from ((claims.family, maker.call), ("other_relation", maker.bound))
    if claims.on != "rows":
        yield from (("partial_claim", maker.partial), ("missing_evidence", maker.missing))


def _own_claims(maker: Maker, scene: Function, makers: list[Maker]) -> list[tuple[str, Make]]:
    """The call, the author's twins on its scene, and each derived twin that these scenes and wordings can carry."""
    claims = maker.claims
    derived = {
        "other_relation": maker.bound,
        "partial_claim": maker.partial,
        "entity_field": maker.lookup,
        "missing_evidence": maker.missing,
    }
    twins = [
        (reason, make)
        for reason, make in derived.items()
        if _often_fits(claims.family, scene, make)
    ]
    written = [
        other
        for other in makers
        if other.claims.on is scene and not isinstance(other.claims.target, Tool)
    ]
    twins += [(other.claims.family, other.twin) for other in written]
    if not twins:
        raise InputError(
            f"family {claims.family} ({place_of(claims.function)}) has no deferred twin: give its facts names, "
            "raise Unfit less often, or write a twin with @toolset.twins"
        )
    return [(claims.family, maker.call), *twins]


def _often_fits(family: str, scene: Function, make: Make) -> bool:
    rng, fitted = Random(0), {True: 0, False: 0}
    for truth in (True, False) * _TRIALS:
        with suppress(Unfit):
            make(OwnScene(family, scene, rng).topic(object, rng), Draw(rng, "train", truth))
            fitted[truth] += 1
    return min(fitted.values()) * 12 >= _TRIALS


def _check(claims: Claims, declared: Declaration) -> None:
    if fault := _fault(claims, declared):
        raise InputError(f"family {claims.family} ({place_of(claims.function)}): {fault}")


def _fault(claims: Claims, declared: Declaration) -> str | None:
    on, wordings = claims.on, claims.wordings
    if isinstance(on, str) and not (declared.extends_v1 and on in TOPICS):
        return (
            f'on must be a scene function or, with base="v1", one of the topics {", ".join(TOPICS)}'
        )
    if not isinstance(on, str) and not any(
        c.on is on and isinstance(c.target, Tool) for c in declared.claims
    ):
        return "no tool has claims on this twin's scene"
    if isinstance(wordings, str):
        known = isinstance(on, str) and any(
            f"{form}_".startswith(f"{wordings}_") for form in forms()
        )
        return (
            None
            if known
            else "wordings must be a list of sentences or, on a topic of v1, the name of its wordings"
        )
    try:
        compiled = compile_wordings(claims.function.__name__, list(wordings))
    except ValueError as error:
        return str(error)
    for wording, template in zip(compiled, wordings, strict=True):
        if "{value}" not in wording.rise and "{number}" not in wording.rise:
            return f"a wording needs the slot {{value}}, for what the claim states: {template}"
        if wording.directed and not claims.target.signed:
            return f'"[rose|fell]" is for a claimed value of the kind "change": {template}'
    return None if wordings else "it needs wordings"
