"""What a toolset's author declares of its tools and claims, and what follows from that."""

import inspect
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, get_args

from .errors import InputError
from .roles import ResultUnit, Role
from .usercode import place_of

Kind = Literal["number", "numbers", "change", "date", "dates", "text", "texts", "mask", "places"]
Function = Callable[..., Any]
NAME = re.compile(r"[A-Za-z][A-Za-z0-9_]{0,63}")

_TAKEN = ("operation", "filter", "wrong", "actual", "also", "absent", "unit")
_ROLES = {"change": Role.CLAIMED_CHANGE, "mask": Role.MASK, "places": Role.PRECISION}


@dataclass(frozen=True)
class Argument:
    """One argument of a tool. Its description is shown to the model."""

    kind: Kind
    description: str


@dataclass(frozen=True)
class Tool:
    function: Function
    arguments: Mapping[str, Argument]
    oracle: Function
    cue: Callable[[str], bool] | None = None
    unit: ResultUnit | None = None

    @property
    def name(self) -> str:
        return self.function.__name__

    @property
    def family(self) -> str:
        return re.sub(r"_v[0-9]+$", "", self.name)

    @property
    def description(self) -> str:
        return " ".join((self.function.__doc__ or "").split())

    @property
    def operands(self) -> list[str]:
        return [name for name in self.arguments if name not in ("claimed", "decimal_places")]

    @property
    def signed(self) -> bool:
        """Whether words such as "fell by" make the claimed number negative."""
        return self.arguments["claimed"].kind == "change"

    @property
    def kinds(self) -> dict[str, str]:
        """As a call has them, where a change is a number like any other."""
        return {
            name: "number" if given.kind == "change" else given.kind
            for name, given in self.arguments.items()
        }

    @property
    def roles(self) -> dict[str, Role]:
        return {
            name: _ROLES.get(given.kind) or _role(name, given.kind)
            for name, given in self.arguments.items()
        }


def _role(name: str, kind: Kind) -> Role:
    if kind in ("number", "numbers"):
        return Role.CLAIMED if name == "claimed" else Role.OPERAND
    return Role.CLAIMED_TEXT if name == "claimed" else Role.TEXT


@dataclass(frozen=True)
class Twin:
    """A kind of deferred claim that the author wrote."""

    reason: str
    oracle: Function
    signed: bool


@dataclass(frozen=True)
class Claims:
    """A function that picks what a claim is about, with the scene and the wordings that it is for."""

    function: Function
    target: Tool | Twin
    #: The author's scene, or the name of one of v1's topics.
    on: Function | str
    #: Templates, or the name of one of v1's forms.
    wordings: tuple[str, ...] | str

    @property
    def family(self) -> str:
        return self.target.family if isinstance(self.target, Tool) else self.target.reason

    @property
    def relation(self) -> str:
        """The name under which the validators know what a twin's claim asserts."""
        return f"{self.family}.{self.function.__name__}"


@dataclass
class Declaration:
    """All that a toolset's file has declared."""

    name: str
    extends_v1: bool
    dropped: tuple[str, ...]
    #: The author's own reasons to defer, each with its meaning.
    reasons: Mapping[str, str]
    rules: tuple[str, ...]
    tools: list[Tool] = field(default_factory=list)
    claims: list[Claims] = field(default_factory=list)


def check_tool(tool: Tool) -> None:
    if fault := _fault(tool):
        raise InputError(
            f"{place_of(tool.function)}: tool {tool.name} of family {tool.family} {fault}"
        )


def _fault(tool: Tool) -> str | None:
    if not NAME.fullmatch(tool.name) or tool.name == "defer":
        return "needs another name, of letters, digits and underscores"
    if not tool.description:
        return "needs a docstring, which tells the model what the tool checks"
    if tool.unit not in (None, *get_args(ResultUnit)):
        return f"has unit={tool.unit!r}, but the units are: {', '.join(get_args(ResultUnit))}"
    for name, given in tool.arguments.items():
        if fault := _argument_fault(name, given):
            return fault
    names, claimed = list(tool.arguments), tool.kinds.get("claimed")
    if claimed not in ("number", "date", "text") or not tool.operands:
        return "needs an operand, and the argument claimed: the number, change, date or text that the claim states"
    if "decimal_places" in names and (
        claimed != "number" or names.index("decimal_places") < names.index("claimed")
    ):
        return "can have decimal_places only after a claimed number"
    for what, function in (("function", tool.function), ("oracle", tool.oracle)):
        if not callable(function) or set(inspect.signature(function).parameters) != set(
            tool.operands
        ):
            return f"needs its {what} to take exactly the operands ({', '.join(tool.operands)}) and return the value"
    if tool.oracle is tool.function or tool.name in getattr(
        getattr(tool.oracle, "__code__", None), "co_names", ()
    ):
        return "has an oracle that calls it, which proves nothing: work the value out another way"
    return None


def _argument_fault(name: str, given: object) -> str | None:
    if not isinstance(given, Argument):
        return f'must describe {name} as in {name}=Argument("number", "What it is.")'
    if given.kind not in get_args(Kind):
        return (
            f"gives {name} the kind {given.kind!r}, but the kinds are: {', '.join(get_args(Kind))}. "
            'Every quantity is a "number", which a call writes as a string because floats are not exact'
        )
    if name in _TAKEN or not NAME.fullmatch(name):
        return f"needs another name for {name}; these are taken: {', '.join(_TAKEN)}"
    for kind, owner in (("places", "decimal_places"), ("mask", "include")):
        if (name == owner) != (given.kind == kind):
            return f'gives {name} the kind "{given.kind}", but {owner}, and only that, has the kind "{kind}"'
    return (
        'can give the kind "change" only to claimed'
        if given.kind == "change" and name != "claimed"
        else None
    )
