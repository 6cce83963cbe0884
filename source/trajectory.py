"""The canonical row. Fields are declared in the order in which they are written."""

from hashlib import blake2b
from typing import Any, Literal

from msgspec import Struct

Split = Literal["train", "validation", "audit"]
Route = Literal["tool", "defer"]
Label = Literal["0", "1"]

SPLITS: tuple[Split, ...] = ("train", "validation", "audit")
DEFER = "defer"


class Call(Struct, forbid_unknown_fields=True, gc=False):
    """A selector's reply: a call to a tool, or to `defer`."""

    name: str
    arguments: dict[str, Any]

    @property
    def route(self) -> Route:
        """Whether this goes to a tool or to the verifier."""
        return "defer" if self.name == DEFER else "tool"

    def as_dict(self) -> dict[str, Any]:
        """The form that a registry executes."""
        return {"name": self.name, "arguments": self.arguments}


class Result(Struct, forbid_unknown_fields=True, gc=False):
    """What the registry returns for a call that it can decide."""

    tool: str
    status: Literal["ok"]
    label: Label
    actual: str
    claimed: str


class Evidence(Struct, forbid_unknown_fields=True, gc=False):
    """Where an argument stands: `field[start:end]`, counted in code points."""

    argument: str
    field: Literal["grounding", "claim"]
    start: int
    end: int


class Origin(Struct, omit_defaults=True, gc=False):
    """What made a row: a generator, or else the model that labelled it."""

    generator: str = ""
    wording: str = ""
    domain: str = ""
    rendering: str = ""
    # What a deferred claim asserts, by the name under which the validators recompute it.
    relation: str = ""
    # Which of "wording", "domain" and "names" never occur in the train split.
    unseen: tuple[str, ...] = ()
    model: str = ""
    # "user" where the call came with the claim, from no model.
    given_by: str = ""

    @property
    def is_labelled(self) -> bool:
        """Whether a model or a user chose the call. Such a row has no twin and no evidence."""
        return bool(self.model or self.given_by)


class Trajectory(Struct, forbid_unknown_fields=True, gc=False):
    """One row: a grounding and a claim, the right call, and what proves it right."""

    id: str
    split: Split
    group: str
    family: str
    route: Route
    grounding: str
    claim: str
    call: Call
    result: Result | None
    label: Label
    # Null only in model-labelled rows.
    rejected: Call | None
    evidence: list[Evidence]
    origin: Origin


def deferral(reason: str) -> Call:
    """The call that leaves a claim to the verifier."""
    return Call(DEFER, {"reason": reason})


def group_id(grounding: str) -> str:
    """A digest of the grounding, so equal ids mean equal text and no edit goes unnoticed."""
    return blake2b(grounding.encode(), digest_size=8).hexdigest()


def row_id(group: str, claim: str) -> str:
    """The group's id, and a digest of the claim."""
    return f"{group}-{blake2b(claim.encode(), digest_size=4).hexdigest()}"
