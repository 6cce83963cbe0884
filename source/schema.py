"""What a toolset's author declares of its tools and claims, and what follows from that."""

import inspect
import re
from collections.abc import Callable, Iterator, Mapping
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
    """A function under `@toolset.tool`, with what its author said of it."""

    function: Function
    arguments: Mapping[str, Argument]
    oracle: Function
    cue: Callable[[str], bool] | None = None
    unit: ResultUnit | None = None

    @property
    def name(self) -> str:
        """What a call names it by."""
        return self.function.__name__

    @property
    def family(self) -> str:
        """Its name without a version."""
        return re.sub(r"_v[0-9]+$", "", self.name)

    @property
    def bound_relation(self) -> str:
        """The name under which the validators know a bound on this tool's value."""
        return f"{self.name}.bound"

    @property
    def aside_relation(self) -> str:
        """The name under which they know its value together with a second clause."""
        return f"{self.name}.and_fact"

    @property
    def description(self) -> str:
        """Its docstring on one line, as the prompt has it."""
        return " ".join((self.function.__doc__ or "").split())

    @property
    def operands(self) -> list[str]:
        """The arguments that stand in the grounding."""
        return [name for name in self.arguments if name not in ("claimed", "decimal_places")]

    @property
    def signed(self) -> bool:
        """Whether words such as "fell by" make the claimed number negative."""
        return self.arguments["claimed"].kind == "change"

    @property
    def kinds(self) -> dict[str, str]:
        """Each argument's kind as a call has it, where a change is a number like any other."""
        return {
            name: "number" if given.kind == "change" else given.kind
            for name, given in self.arguments.items()
        }

    @property
    def roles(self) -> dict[str, Role]:
        """Each argument's role, which says where it must stand."""
        return {name: _role(name, given.kind) for name, given in self.arguments.items()}


def _role(name: str, kind: Kind) -> Role:
    if kind in _ROLES:
        return _ROLES[kind]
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
class DeclaredClaim:
    """A function that picks what a claim is about, with the scene and wordings that it is for."""

    function: Function
    target: Tool | Twin
    #: The author's scene, or the name of one of v1's topics.
    on: Function | str
    #: Templates, or the name of one of v1's forms.
    wordings: tuple[str, ...] | str

    @property
    def family(self) -> str:
        """Its tool's family, or the reason that it is deferred for."""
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
    #: Data files beside the toolset's own, which a release ships.
    files: tuple[str, ...] = ()
    tools: list[Tool] = field(default_factory=list)
    claims: list[DeclaredClaim] = field(default_factory=list)


def check_tool(tool: Tool) -> None:
    """Raise InputError, at the tool's line, for the first mistake in its declaration."""
    fault = next(_faults(tool), None)
    if fault:
        place = place_of(tool.function)
        raise InputError(f"{place}: tool {tool.name} of family {tool.family} {fault}")


def _faults(tool: Tool) -> Iterator[str]:
    """Each check takes those before it to have passed, so only the first fault may be read."""
    if not NAME.fullmatch(tool.name) or tool.name == "defer":
        yield "needs another name, of letters, digits and underscores"
    if not tool.description:
        yield "needs a docstring, which tells the model what the tool checks"
    if tool.unit not in (None, *get_args(ResultUnit)):
        yield f"has unit={tool.unit!r}, but the units are: {', '.join(get_args(ResultUnit))}"
    for name, given in tool.arguments.items():
        yield from _argument_faults(name, given)

    claimed = tool.kinds.get("claimed")
    if claimed not in ("number", "date", "text") or not tool.operands:
        yield (
            "needs an operand, and the argument claimed: "
            "the number, change, date or text that the claim states"
        )
    names = list(tool.arguments)
    if "decimal_places" in names:
        comes_first = names.index("decimal_places") < names.index("claimed")
        if comes_first or claimed != "number":
            yield "can have decimal_places only after a claimed number"

    for what, function in (("function", tool.function), ("oracle", tool.oracle)):
        if not _takes(function, tool.operands):
            operands = ", ".join(tool.operands)
            yield f"needs its {what} to take exactly the operands ({operands}) and return the value"
    code = getattr(tool.oracle, "__code__", None)
    if tool.oracle is tool.function or (code and tool.name in code.co_names):
        yield "has an oracle that calls it, which proves nothing: work the value out another way"


def _takes(function: object, names: list[str]) -> bool:
    return callable(function) and set(inspect.signature(function).parameters) == set(names)


def _argument_faults(name: str, given: object) -> Iterator[str]:
    if not isinstance(given, Argument):
        yield f'must describe {name} as in {name}=Argument("number", "What it is.")'
        return
    if given.kind not in get_args(Kind):
        kinds = ", ".join(get_args(Kind))
        yield (
            f"gives {name} the kind {given.kind!r}, but the kinds are: {kinds}. Every quantity "
            'is a "number", which a call writes as a string because floats are not exact'
        )
    if name in _TAKEN or not NAME.fullmatch(name):
        yield f"needs another name for {name}; these are taken: {', '.join(_TAKEN)}"
    for kind, owner in (("places", "decimal_places"), ("mask", "include")):
        if (name == owner) != (given.kind == kind):
            yield (
                f'gives {name} the kind "{given.kind}", '
                f'but {owner}, and only that, has the kind "{kind}"'
            )
    if given.kind == "change" and name != "claimed":
        yield 'can give the kind "change" only to claimed'
