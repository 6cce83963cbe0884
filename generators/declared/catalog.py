"""A declared toolset's catalog: its author's claims, the twins derived from them, and its base."""

from contextlib import suppress
from functools import partial
from random import Random

from ...source.errors import InputError
from ...source.schema import Declaration, DeclaredClaim, Function, Tool, Twin
from ...source.trajectory import Route
from ...source.usercode import place_of
from ..catalog import gather_families
from ..family import Catalog, ClaimKind, Draw, Make, Need, SceneKind, Unfit
from ..v1 import V1
from ..wording import Form, forms
from .borrowed import OFFERS, Offer
from .maker import Execute, Maker
from .own import OwnScene, make_scene

# A derived twin is used if it fits one draw in twelve, of so many true ones and so many false.
_TRIALS = 48
_FEWEST_FITS = _TRIALS // 12


def catalog_of(declaration: Declaration, reasons: tuple[str, ...], execute: Execute) -> Catalog:
    """The catalog of a toolset that defers for these reasons. Raises InputError for a mistake."""
    for declared in declaration.claims:
        fault = _scene_fault(declared, declaration) or _wordings_fault(declared)
        if fault:
            raise InputError(f"family {declared.family} ({place_of(declared.function)}): {fault}")

    base = V1 if declaration.extends_v1 else Catalog((), ())
    makers = [Maker(declared, execute) for declared in declaration.claims]
    scenes = list(base.scenes)
    kinds: list[ClaimKind] = []
    for maker in makers:
        declared = maker.declared
        if isinstance(declared.on, str):
            kinds += _borrowed_kinds(maker, OFFERS[declared.on])
        elif isinstance(declared.target, Tool):
            # A topic and a kind of scene for each, so that no scene has to suit several families.
            topic = type(declared.function.__name__, (), {})
            kinds += _own_kinds(maker, declared.on, topic, makers)
            make = partial(make_scene, declared.family, declared.on)
            scenes.append(SceneKind(declared.on.__name__, make, {topic: 1}, has_notes=False))

    claimed = {kind.family for kind in kinds}
    unclaimed = [tool.family for tool in declaration.tools if tool.family not in claimed]
    if unclaimed:
        raise InputError(
            f"family {unclaimed[0]} has no claims: write a function for it under @toolset.claims"
        )
    families = gather_families(_routes(declaration, base, reasons), kinds, base)
    return Catalog(families, tuple(scenes), base.domains)


def _routes(declaration: Declaration, base: Catalog, reasons: tuple[str, ...]) -> dict[str, Route]:
    tools = [family.name for family in base.families if family.route == "tool"]
    tools += [tool.family for tool in declaration.tools]
    return {name: "tool" if name in tools else "defer" for name in (*tools, *reasons)}


def _borrowed_kinds(maker: Maker, offer: Offer) -> list[ClaimKind]:
    """An author's claim on a topic of v1 and, if it is a call, the twins derived from it."""
    declared, topic = maker.declared, offer.topic
    needs = set(offer.needs)
    if any(family.name == declared.family and topic in family.claims for family in V1.families):
        # Where the sheet has one period, the family's claims in v1 take over.
        needs.discard(Need.PERIODS)
    if not isinstance(declared.target, Tool):
        return [ClaimKind(declared.family, topic, maker.twin, needs)]
    kinds = [
        ClaimKind(declared.family, topic, maker.call, needs),
        ClaimKind("other_relation", topic, maker.bound),
    ]
    if declared.on != "rows":
        kinds.append(ClaimKind("partial_claim", topic, maker.partial))
        kinds.append(ClaimKind("missing_evidence", topic, maker.missing))
    return kinds


def _own_kinds(maker: Maker, scene: Function, topic: type, makers: list[Maker]) -> list[ClaimKind]:
    """A call on the author's scene, each derived twin that fits it, and the author's own twins."""
    declared = maker.declared
    derived = [
        ClaimKind("other_relation", topic, maker.bound),
        ClaimKind("partial_claim", topic, maker.partial),
        ClaimKind("entity_field", topic, maker.lookup),
        ClaimKind("missing_evidence", topic, maker.missing),
    ]
    twins = [kind for kind in derived if _often_fits(declared.family, scene, kind.make)]
    for other in makers:
        if other.declared.on is scene and not isinstance(other.declared.target, Tool):
            twins.append(ClaimKind(other.declared.family, topic, other.twin))
    if not twins:
        raise InputError(
            f"family {declared.family} ({place_of(declared.function)}) has no deferred twin: give "
            "its facts names, raise Unfit less often, or write a twin with @toolset.twins"
        )
    return [ClaimKind(declared.family, topic, maker.call), *twins]


def _often_fits(family: str, scene: Function, make: Make) -> bool:
    rng = Random(0)
    fitted = {True: 0, False: 0}
    for truth in (True, False) * _TRIALS:
        with suppress(Unfit):
            topic = OwnScene(family, scene, rng).topic(object, rng)
            make(topic, Draw(rng, "train", truth))
            fitted[truth] += 1
    return min(fitted.values()) >= _FEWEST_FITS


def _scene_fault(declared: DeclaredClaim, declaration: Declaration) -> str | None:
    if isinstance(declared.on, str):
        if declaration.extends_v1 and declared.on in OFFERS:
            return None
        topics = ", ".join(OFFERS)
        return f'on must be a scene function or, with base="v1", one of the topics {topics}'
    called = [other.on for other in declaration.claims if isinstance(other.target, Tool)]
    return None if declared.on in called else "no tool has claims on this twin's scene"


def _wordings_fault(declared: DeclaredClaim) -> str | None:
    templates = declared.wordings
    if isinstance(templates, str):
        # "average" stands for "average_items", "average_rows" and the like.
        known = any(f"{form}_".startswith(f"{templates}_") for form in forms())
        if known and isinstance(declared.on, str):
            return None
        return "wordings must be a list of sentences or, on a topic of v1, the name of its wordings"
    if not templates:
        return "it needs wordings"
    try:
        form = Form(declared.function.__name__, templates)
    except ValueError as error:
        return str(error)
    for wording, template in zip(form.wordings, templates, strict=True):
        if "{value}" not in wording.rise and "{number}" not in wording.rise:
            return f"a wording needs the slot {{value}}, for what the claim states: {template}"
        if wording.directed and not declared.target.signed:
            return f'"[rose|fell]" is for a claimed value of the kind "change": {template}'
    return _claim_slots_fault(declared.target, templates)


def _claim_slots_fault(target: Tool | Twin, templates: tuple[str, ...]) -> str | None:
    """A wording must say what its call takes from the claim."""
    for name, argument in target.arguments.items():
        if argument.where != "claim" or name in ("claimed", "decimal_places"):
            continue
        slot = f"{{{name}}}"
        lacking = [template for template in templates if slot not in template]
        may_lack = argument.optional or argument.unsaid is not None
        if lacking and not may_lack:
            return f"{name} is taken from the claim, so a wording needs {slot}: {lacking[0]}"
        if len(lacking) == len(templates):
            return f"{name} is taken from the claim, so some wording needs {slot}"
    return None
