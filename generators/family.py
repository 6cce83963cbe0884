"""What a toolset's claim families and scenes are made of. Balance, ids and seeding are the framework's work."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from random import Random
from typing import Any, Protocol

from msgspec import Struct

from ..source.trajectory import Call, Evidence, Route, Split


class Unfit(Exception):
    """This scene or topic cannot carry the claim, so the framework draws another."""


class Setting(Struct):
    """What a scene is made for."""

    rng: Random
    split: Split
    #: The families that will make claims on it.
    families: frozenset[str]
    #: The recipe's weights, by name.
    domains: Mapping[str, float]
    difficulty: Mapping[str, float]


class Scene(Protocol):
    """Typed facts and the text that renders them."""

    grounding: str
    domain: str
    rendering: str
    #: Which of "domain" and "names" never occur in the train split.
    unseen: tuple[str, ...]

    def topic(self, kind: type, rng: Random, /) -> Any:
        """Pick facts for a pair of twin claims to be about. May raise Unfit."""
        ...


@dataclass(frozen=True)
class SceneKind:
    name: str
    make: Callable[[Setting], Scene]
    #: The kinds of topic that its scenes offer, each with how often to use it.
    topics: Mapping[type, float]
    #: Families that its scenes cannot carry, although they share a topic.
    without: frozenset[str] = frozenset()


class Draw(Struct):
    """What one claim is made for."""

    rng: Random
    split: Split
    #: Whether the claim must be true.
    truth: bool


class Draft(Struct):
    """One claim, as a family makes it."""

    claim: str
    evidence: list[Evidence]
    wording: str = ""
    unseen_wording: bool = False
    #: A tool family's call.
    call: Call | None = None
    #: Arguments that, put in place of the call's, are a plausible mistake with another result.
    slip: dict[str, Any] | None = None
    #: What a deferred claim asserts, by the name under which the contract recomputes it.
    relation: str = ""
    #: The number in a deferred claim, as a selector would wrongly pass it to the twin's tool.
    claimed: str = ""


@dataclass(frozen=True)
class Family:
    #: A tool's operation, or a reason to defer.
    name: str
    route: Route
    #: For each kind of topic, the function that makes a claim on it. A tool family and a reason that share a kind
    #: are twins. A reason that is listed under `object` is a twin of every tool family.
    claims: Mapping[type, Callable[[Any, Draw], Draft]]
    #: Its claims can never be supported, so its rows are exempt from label balance.
    always_false: bool = False


@dataclass(frozen=True)
class Catalog:
    """A toolset's generating half."""

    families: tuple[Family, ...]
    scenes: tuple[SceneKind, ...]
    #: The domain names that a recipe may weight.
    domains: tuple[str, ...] = field(default=())
