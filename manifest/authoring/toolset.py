"""The decorators with which a toolset's file declares its tools and claims. They only record."""

import inspect
import re
from collections.abc import Callable, Mapping, Sequence
from typing import Literal, TypeVar

from ...source.arguments import NAME, Argument
from ...source.errors import InputError
from ...source.packages import installed_versions
from ...source.roles import ResultUnit
from ...source.schema import (
    Declaration,
    DeclaredClaim,
    Function,
    Tool,
    Twin,
    check_tool,
)
from ...source.unfinished import lacks_of
from ...source.usercode import place_of
from ...validators.declared import reasons_of
from ...validators.v1 import V1

F = TypeVar("F", bound=Function)

_DROPPABLE = ("absolute_difference", "average", "converted_difference", "affine_conversion")
_DERIVED_ONLY = ("partial_claim", "missing_evidence")


class Toolset:
    """Tools and their claims. A toolset's file binds one to the name `toolset`.

    With `base="v1"` it has v1's tools and families too, less the reasons in `drop`. `reasons` adds
    reasons to defer, each with its meaning, and `rules` adds lines to the full prompt. `files` are
    data files beside this one, and `packages` the third-party packages that its tools import.
    """

    def __init__(
        self,
        name: str,
        *,
        base: Literal["v1"] | None = None,
        drop: Sequence[str] = (),
        reasons: Mapping[str, str] | None = None,
        rules: Sequence[str] = (),
        files: Sequence[str] = (),
        packages: Sequence[str] = (),
    ) -> None:
        if not re.fullmatch(r"[a-z][a-z0-9_-]{0,63}", name):
            raise InputError(
                f"a toolset's name has lower-case letters, digits, - and _, unlike {name!r}"
            )
        if base not in (None, "v1"):
            raise InputError(f'toolset {name}: base is "v1" or nothing, not {base!r}')
        if any(isinstance(given, str) for given in (drop, rules, files, packages)):
            raise InputError(f"toolset {name}: drop, rules, files and packages are lists")
        if drop and not (base and set(drop) <= set(_DROPPABLE)):
            raise InputError(
                f'toolset {name}: drop needs base="v1", and takes only: {", ".join(_DROPPABLE)}'
            )

        #: All that has been declared so far, for tooldefer to load.
        self.declaration = Declaration(
            name=name,
            extends_v1=bool(base),
            dropped=tuple(drop),
            reasons={},
            rules=tuple(_one_line(rule) for rule in rules),
            files=tuple(files),
            packages=installed_versions(name, packages),
        )
        meanings: dict[str, str] = {}
        for reason, meaning in (reasons or {}).items():
            if not NAME.fullmatch(reason) or reason in self._taken_names():
                raise InputError(
                    f"toolset {name}: the reason {reason!r} needs a new name, "
                    "of letters, digits and _"
                )
            meanings[reason] = _one_line(meaning)
        self.declaration.reasons = meanings

    def tool(
        self,
        *,
        oracle: Function,
        cue: Callable[[str], bool] | None = None,
        unit: ResultUnit | None = None,
        floats: bool = False,
        **arguments: Argument,
    ) -> Callable[[F], F]:
        """Declare a function from operands to the actual value.

        `oracle` works that value out another way. `cue` says whether a claim is worded as one for
        this tool; the guard refuses calls on any other. `unit` is what the value is measured in,
        and is "percent" by default where the function has that in its name. With `floats`, the
        function and the oracle get numbers as floats, and may return one.
        """

        def declare(function: F) -> F:
            default_unit = "percent" if "percent" in function.__name__ else None
            tool = Tool(
                function, arguments, oracle, cue=cue, unit=unit or default_unit, floats=bool(floats)
            )
            # What an unfinished tool lacks is told for all tools at once, when the file has run.
            if not any(lacks_of(tool)):
                check_tool(tool)
            if {tool.name, tool.family} & self._taken_names():
                raise InputError(
                    f"{place_of(function)}: the toolset already has something called {tool.family}"
                )
            self.declaration.tools.append(tool)
            return function

        return declare

    def claims(
        self, tool: Function, *, on: Function | str, wordings: Sequence[str] | str
    ) -> Callable[[F], F]:
        """Declare a function from a scene's facts and a `Random` to a Claim for the tool."""
        for declared in self.declaration.tools:
            if declared.function is tool:
                return self._declarer(declared, on, wordings)
        raise InputError(
            f"{place_of(tool)}: claims are for a function that stands under @toolset.tool"
        )

    def twins(
        self,
        reason: str,
        *,
        on: Function | str,
        wordings: Sequence[str] | str,
        oracle: Function,
        change: bool = False,
    ) -> Callable[[F], F]:
        """Declare the same for deferred claims. With `change`, a word like "fell" is the sign."""
        known = [name for name in reasons_of(self.declaration) if name not in _DERIVED_ONLY]
        if reason not in known:
            raise InputError(
                f"{place_of(oracle)}: a twin's reason is one of {', '.join(known)}; not {reason!r}"
            )
        operands = inspect.signature(oracle).parameters
        shared = {
            name: given
            for tool in self.declaration.tools
            for name, given in tool.arguments.items()
            if name in operands and not given.is_basic
        }
        return self._declarer(Twin(reason, oracle, signed=change, arguments=shared), on, wordings)

    def _declarer(
        self, target: Tool | Twin, on: Function | str, wordings: Sequence[str] | str
    ) -> Callable[[F], F]:
        def declare(function: F) -> F:
            kept = wordings if isinstance(wordings, str) else tuple(wordings)
            declared = DeclaredClaim(function, target, on=on, wordings=kept)
            for other in self.declaration.claims:
                if other.relation == declared.relation and other.target != target:
                    raise InputError(
                        f"{place_of(function)}: "
                        "twins with another oracle need a function of another name"
                    )
            self.declaration.claims.append(declared)
            return function

        return declare

    def _taken_names(self) -> set[str]:
        declaration = self.declaration
        names = {*reasons_of(declaration), *declaration.dropped}
        for tool in declaration.tools:
            names |= {tool.name, tool.family}
        if declaration.extends_v1:
            for operation in V1.operations:
                names |= {operation.tool, operation.family}
        return names


def _one_line(text: object) -> str:
    return " ".join(str(text).split())
