"""A toolset's contract: all that the validators and the runtime know of its tools."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from hashlib import sha256
from typing import Any

from ..prompt.selector import Prompt
from ..source.arguments import Argument
from ..source.roles import ResultUnit, Role
from ..source.trajectory import DEFER, Call
from .reading import Reading


@dataclass(frozen=True)
class Operation:
    """One tool family: a tool, or one `operation` of it."""

    family: str
    tool: str
    #: Every argument, in a call's order. If `operation` is one, its value is the family.
    roles: Mapping[str, Role]
    #: Whether the claim is supported, worked out from the arguments without the registry.
    oracle: Callable[[Mapping[str, Any]], bool]
    #: Whether a claim is worded as one of this family, where no argument ties the two together.
    cue: Callable[[str], bool] | None = None
    #: None where a toolset's author has not said. The result is then no percentage, and may or may
    #: not be in its operands' unit.
    unit: ResultUnit | None = None
    #: For a user's tool, the stems that its claims may use besides the grounding's own.
    vocabulary: frozenset[str] = frozenset()
    #: For a user's tool, what its author said of each argument.
    declared: Mapping[str, Argument] = field(default_factory=dict[str, Argument])

    def as_called(self, arguments: Mapping[str, Any]) -> "Operation":
        """The same, without the roles of the optional arguments that a call leaves out."""
        left_out = [
            name
            for name, given in self.declared.items()
            if given.optional and arguments.get(name) in (None, [])
        ]
        if not left_out:
            return self
        roles = dict(self.roles)
        for name in left_out:
            if name in arguments:
                # A null stands nowhere in the text.
                roles[name] = Role.CHOICE
            else:
                del roles[name]
        return replace(self, roles=roles)


@dataclass(frozen=True)
class Relation:
    """What a deferred claim can assert: why it is deferred, and how to recompute its label."""

    reason: str
    holds: Callable[[Reading], bool]
    #: What to tell a toolset's author when the label is not the recomputed one.
    explain: Callable[[Reading], str] | None = None


@dataclass(frozen=True)
class Contract:
    """A toolset's registry and prompts, its tool families, and its reasons to defer."""

    name: str
    #: The bytes of the self-contained registry file.
    registry: bytes
    #: That file's `execute_tool_call`.
    execute: Callable[[object], dict[str, Any]]
    #: By the name that a recipe chooses them with: "full" and "compact".
    prompts: Mapping[str, Prompt]
    operations: tuple[Operation, ...]
    reasons: tuple[str, ...]
    #: By the name in a row's `origin.relation`.
    relations: Mapping[str, Relation] = field(default_factory=dict[str, Relation])
    #: For arguments in the TEXT roles, what a text can be read as: "3 May 2021" as "2021-05-03".
    read_text: Callable[[str], list[str]] | None = None
    #: Reasons of the toolset that it extends, whose claims its tools now decide.
    dropped: tuple[str, ...] = ()

    @cached_property
    def registry_sha256(self) -> str:
        """The hash by which a release names its registry."""
        return sha256(self.registry).hexdigest()

    @cached_property
    def _by_call(self) -> dict[tuple[str, str | None], Operation]:
        return {
            (op.tool, op.family if "operation" in op.roles else None): op for op in self.operations
        }

    def operation_of(self, call: Call) -> Operation | None:
        """The tool family that a call names, if it names one, with the roles that the call has."""
        operation = call.arguments.get("operation")
        found = self._by_call.get((call.name, operation if isinstance(operation, str) else None))
        return found.as_called(call.arguments) if found and found.declared else found

    def family_of(self, call: Call) -> str | None:
        """The tool family or the reason that a call names, if it names one."""
        if call.name == DEFER:
            reason = call.arguments.get("reason")
            return reason if len(call.arguments) == 1 and reason in self.reasons else None
        operation = self.operation_of(call)
        return operation.family if operation else None
