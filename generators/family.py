"""The parts that every toolset's rows are made of: scenes, kinds of claim, and families.

A kind of claim says what it means and what it needs. Balance, ids and seeding are the work of
`plan.py` and `shard.py`.
"""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from enum import StrEnum, auto
from random import Random
from typing import Any, Protocol

from msgspec import Struct

from ..source.trajectory import Call, Evidence, Route, Split

#: The topic of a claim that is about a scene's notes, and so can stand beside any call.
ANY_TOPIC = object


class Unfit(Exception):
    """This scene or topic cannot carry the claim, so the engine draws another."""


class Need(StrEnum):
    """Something that a family asks of the scenes that it makes claims on.

    A scene meets the needs that apply to it. It also meets most of them now and then unasked, so
    that what a grounding holds does not give its claims away.
    """

    #: A note on who owns two sites.
    OWNERS = auto()
    #: Where the scene has sites, a note on who manages two.
    MANAGERS = auto()
    #: A note on a permit and its dates.
    PERMIT = auto()
    #: A note on a rule and its limit.
    RULE = auto()
    #: A note on a temperature.
    TEMPERATURE = auto()
    #: Figures that are large enough to have another scale.
    LARGE_FIGURES = auto()
    #: A figure that is negative or nil.
    LOSS = auto()
    #: More often than otherwise, a line of percentages.
    PERCENTAGES = auto()
    #: Two periods or more.
    PERIODS = auto()
    #: A batch with every exchange rate, and a batch that lacks one.
    MISSING_RATE = auto()
    #: A measure that the roster leaves out.
    MISSING_COLUMN = auto()


class Setting(Struct):
    """What a scene is made for."""

    rng: Random
    split: Split
    #: Those of all the families that will make claims on it.
    needs: frozenset[Need]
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
    """A way to make scenes, and what they offer."""

    name: str
    make: Callable[[Setting], Scene]
    #: The kinds of topic that its scenes offer, each with how often to use it.
    topics: Mapping[type, float]
    #: Needs that it can never meet. A family that has one is not given its scenes.
    lacks: frozenset[Need] = frozenset()
    #: Whether its scenes carry the notes that claims on ANY_TOPIC are about.
    has_notes: bool = True


class Draw(Struct):
    """What one claim is made for."""

    rng: Random
    split: Split
    #: Whether the claim must be true.
    truth: bool
    #: For a deferred claim, the form of its twin's wording.
    twins_form: str = ""

    def with_truth(self, truth: bool) -> "Draw":
        """The same draw, for a claim or a clause that must be true or false as given."""
        return Draw(self.rng, self.split, truth, self.twins_form)

    def in_two(self) -> tuple["Draw", "Draw"]:
        """A draw for each of a claim's two clauses. A false claim is false in just one."""
        if self.truth:
            return self, self
        first_is_false = self.rng.random() < 0.5
        return self.with_truth(not first_is_false), self.with_truth(first_is_false)


class Draft(Struct):
    """One claim, as a family makes it."""

    claim: str
    evidence: list[Evidence]
    wording: str = ""
    unseen_wording: bool = False
    #: A tool family's call.
    call: Call | None = None
    #: Arguments that, put in place of the call's, are a plausible mistake with another result.
    #: The call must still look like a right one. Without them, an operand is misread.
    slip: dict[str, Any] | None = None
    #: What a deferred claim asserts, by the name under which the contract recomputes it.
    relation: str = ""
    #: The number in a deferred claim, as a selector would wrongly pass it to the twin's tool.
    claimed: str = ""

    @property
    def form(self) -> str:
        """The name of the form that its wording belongs to."""
        return self.wording.rpartition(".")[0]


#: Makes one claim on a topic. May raise Unfit.
Make = Callable[[Any, Draw], Draft]


@dataclass(frozen=True)
class ClaimKind:
    """One kind of claim: its family, the kind of topic that it is about, and how to make one."""

    family: str
    topic: type
    make: Make
    #: Tool families with claims on its topic that it cannot be made to look like.
    unlike: Collection[str] = field(default=(), kw_only=True)
    needs: Collection[Need] = ()
    #: How often it is drawn, beside the other kinds of its family and topic.
    weight: float = 1


@dataclass(frozen=True)
class Family:
    """All the kinds of claim for one tool operation, or for one reason to defer."""

    name: str
    route: Route
    #: By kind of topic. A tool family and a reason that share a kind are twins.
    claims: Mapping[type, Make]
    #: Its claims can never be supported, so its rows are exempt from label balance.
    always_false: bool = False
    needs: frozenset[Need] = frozenset()
    #: Twins that it stands beside only if the weights leave no other way.
    unlike: frozenset[str] = frozenset()


@dataclass(frozen=True)
class Catalog:
    """A toolset's generating half."""

    families: tuple[Family, ...]
    scenes: tuple[SceneKind, ...]
    #: The domain names that a recipe may weight.
    domains: tuple[str, ...] = ()
