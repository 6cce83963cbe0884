"""What an author's claim function is asked about, whether the scene is the author's or one of v1's."""

from dataclasses import dataclass, field
from random import Random
from typing import Any, NamedTuple

from ...source.errors import CheckError
from ...source.schema import Claims, Function
from ...source.trajectory import Evidence
from ...source.usercode import describe, place_of
from ..family import Draw, Unfit
from ..quantity import Unit
from .facts import Claim, Fact, Mask


class Aside(NamedTuple):
    """A clause that repeats a fact of the grounding, truly or falsely."""

    marked: str
    evidence: Evidence
    unseen_wording: bool


@dataclass
class Subject:
    scene: Any
    #: What the author's function is given.
    facts: Any
    rng: Random
    #: By each fact's key.
    spans: dict[str, tuple[int, int]]
    #: The scene's own slots for the wordings.
    slots: dict[str, str] = field(default_factory=dict)
    unit: Unit = field(default_factory=Unit)
    percent: bool = False
    #: What its figures run over, which completes the name of a form such as "average".
    over: str = ""

    def aside(self, claim: Claim, draw: Draw) -> Aside:
        raise NotImplementedError

    def absent(self, claims: Claims, claim: Claim, draw: Draw) -> tuple[dict[str, str], str]:
        """Slots that make the claim name something that the grounding lacks, and that name."""
        raise NotImplementedError


def run(family: str, function: Function, *arguments: Any) -> Any:
    try:
        return function(*arguments)
    except Unfit:
        raise
    except (Exception, SystemExit) as error:
        raise CheckError(f"family {family}: {function.__name__} fails: {describe(error)}") from None


def claim_on(claims: Claims, subject: Subject) -> Claim:
    claim = run(claims.family, claims.function, subject.facts, subject.rng)
    if not isinstance(claim, Claim):
        raise CheckError(
            f"family {claims.family}: {place_of(claims.function)}: must return a Claim, not {claim!r}"
        )
    return claim


def facts_in(value: object) -> list[Fact]:
    items = (
        value.cells
        if isinstance(value, Mask)
        else value
        if isinstance(value, list | tuple)
        else [value]
    )
    return [item for item in items if isinstance(item, Fact)]


def mistake(claims: Claims, subject: Subject, claim: str, fault: str) -> CheckError:
    """An author's mistake, with the row that shows it."""
    row = f"\n    grounding: {subject.scene.grounding[:600]!r}\n    claim: {claim[:300]!r}"
    return CheckError(f"family {claims.family} ({place_of(claims.function)}): {fault}{row}")
