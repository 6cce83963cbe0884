"""What an author's claim function is asked about, whether the scene is the author's or v1's."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from random import Random
from typing import Any

from ...source.errors import CheckError
from ...source.schema import DeclaredClaim, Function
from ...source.usercode import describe, place_of
from ..claim import Aside
from ..family import Draw, Unfit
from ..quantity import Unit
from .values import Claim


@dataclass(kw_only=True)
class Subject(ABC):
    """A scene's facts as an author's function gets them, and how claims on them are written."""

    scene: Any
    rng: Random
    #: What the author's function is given.
    facts: Any = None
    #: Where each Fact stands in the grounding, by its key.
    spans: dict[str, tuple[int, int]] = field(default_factory=dict)
    #: The scene's own slots for the wordings.
    slots: dict[str, str] = field(default_factory=dict)
    unit: Unit = field(default_factory=Unit)
    percent: bool = False
    #: What its figures run over, which completes the name of a form such as "average".
    over: str = ""

    @abstractmethod
    def aside(self, claim: Claim, draw: Draw) -> Aside:
        """A closing clause that repeats a fact of the scene."""

    @abstractmethod
    def absent(
        self, declared: DeclaredClaim, claim: Claim, draw: Draw
    ) -> tuple[dict[str, str], str]:
        """Slots that make the claim name something that the grounding lacks, and that name."""

    def ask(self, declared: DeclaredClaim) -> Claim:
        """What the author's function claims of these facts."""
        claim = run(declared.family, declared.function, self.facts, self.rng)
        if not isinstance(claim, Claim):
            place = place_of(declared.function)
            raise CheckError(
                f"family {declared.family}: {place}: must return a Claim, not {claim!r}"
            )
        return claim


def run(family: str, function: Function, *arguments: Any) -> Any:
    """Call an author's function. Its failure becomes a CheckError at the author's own line."""
    try:
        return function(*arguments)
    except Unfit:
        raise
    except (Exception, SystemExit) as error:
        raise CheckError(f"family {family}: {function.__name__} fails: {describe(error)}") from None
