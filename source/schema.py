"""What a toolset's author declares of its tools and claims, and what follows from that."""

import inspect
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, get_args

from .arguments import NAME, Argument, argument_faults
from .errors import InputError
from .roles import ResultUnit, Role
from .usercode import place_of

Function = Callable[..., Any]


def family_of(name: str) -> str:
    """The family of a tool of this name."""
    return re.sub(r"_v[0-9]+$", "", name)


@dataclass(frozen=True)
class Tool:
    """A function under `@toolset.tool`, with what its author said of it."""

    function: Function
    arguments: Mapping[str, Argument]
    oracle: Function
    cue: Callable[[str], bool] | None = None
    unit: ResultUnit | None = None
    #: Its function and its oracle take numbers as floats, and may return one.
    floats: bool = False

    @property
    def name(self) -> str:
        """What a call names it by."""
        return self.function.__name__

    @property
    def family(self) -> str:
        """Its name without a version."""
        return family_of(self.name)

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
        """The arguments that its function takes."""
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
        return {name: given.role(name) for name, given in self.arguments.items()}

    @property
    def is_basic(self) -> bool:
        """Whether the frame in `declared_tools.py` can run it."""
        return not self.floats and all(given.is_basic for given in self.arguments.values())


@dataclass(frozen=True)
class Twin:
    """A kind of deferred claim that the author wrote."""

    reason: str
    oracle: Function
    signed: bool
    #: Its oracle's operands that are a tool's choices, or optional, or taken from the claim.
    arguments: Mapping[str, Argument] = field(default_factory=dict[str, Argument])

    @property
    def kinds(self) -> dict[str, str]:
        """Each operand's kind, or "" where its value has to tell."""
        names = inspect.signature(self.oracle).parameters
        return {name: self.arguments[name].kind if name in self.arguments else "" for name in names}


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
    #: The installed version of each third-party package that its tools may import.
    packages: Mapping[str, str] = field(default_factory=dict[str, str])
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
        yield from argument_faults(name, given)

    claimed = tool.kinds.get("claimed")
    if claimed not in ("number", "date", "year", "text") or not tool.operands:
        yield (
            "needs an operand, and the argument claimed: "
            "the number, change, date, year or text that the claim states"
        )
    operands = [tool.arguments[name] for name in tool.operands]
    if not any(given.where == "grounding" and not given.is_option for given in operands):
        yield "needs a number, date or text of the grounding among its operands"
    names = list(tool.arguments)
    if "decimal_places" in names:
        comes_first = names.index("decimal_places") < names.index("claimed")
        if comes_first or claimed != "number":
            yield "can have decimal_places only after a claimed number"
    elif tool.floats and claimed == "number":
        yield "needs decimal_places, as a result in floats is not exact; or remove floats=True"

    for what, function in (("function", tool.function), ("oracle", tool.oracle)):
        if not _takes(function, tool.operands):
            listed = ", ".join(tool.operands)
            yield f"needs its {what} to take exactly the operands ({listed}) and return the value"
    code = getattr(tool.oracle, "__code__", None)
    if tool.oracle is tool.function or (code and tool.name in code.co_names):
        yield "has an oracle that calls it, which proves nothing: work the value out another way"


def _takes(function: object, names: list[str]) -> bool:
    return callable(function) and set(inspect.signature(function).parameters) == set(names)
