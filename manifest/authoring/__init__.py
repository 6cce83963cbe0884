"""All that a toolset's file needs. docs/toolsets.md is its manual."""

import re
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, Literal, TypeVar

from ...generators.declared.facts import Claim, Fact, Mask
from ...generators.family import Unfit
from ...source.errors import InputError
from ...source.roles import ResultUnit
from ...source.schema import NAME, Argument, Claims, Declaration, Function, Tool, Twin, check_tool
from ...source.usercode import place_of
from ...validators.declared import reasons_of
from ...validators.v1 import V1

__all__ = ["Argument", "Claim", "Fact", "Mask", "Toolset", "Unfit", "check_toolset"]

F = TypeVar("F", bound=Function)

_DROPPABLE = ("absolute_difference", "average", "converted_difference", "affine_conversion")
_DERIVED_ONLY = ("partial_claim", "missing_evidence")


class Toolset:
    """Tools and their claims. A toolset's file binds one to the name `toolset`.

    With `base="v1"` it has v1's tools and families too, less the reasons in `drop`. `reasons` adds reasons to defer,
    each with its meaning, and `rules` adds lines to the full prompt. `files` are data files beside this one.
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
    ) -> None:
        if not re.fullmatch(r"[a-z][a-z0-9_-]{0,63}", name):
            raise InputError(
                f"a toolset's name has lower-case letters, digits, - and _, unlike {name!r}"
            )
        if base not in (None, "v1"):
            raise InputError(f'toolset {name}: base is "v1" or nothing, not {base!r}')
        if any(isinstance(given, str) for given in (drop, rules, files)):
            raise InputError(f"toolset {name}: drop, rules and files are lists")
        if drop and not (base and set(drop) <= set(_DROPPABLE)):
            raise InputError(
                f'toolset {name}: drop needs base="v1", and takes only: {", ".join(_DROPPABLE)}'
            )
        self._files = tuple(files)
        self._declared = Declaration(
            name, bool(base), tuple(drop), {}, tuple(map(_one_line, rules))
        )
        for reason in (
            reason for reason in reasons or () if not NAME.fullmatch(reason) or self._taken(reason)
        ):
            raise InputError(
                f"toolset {name}: the reason {reason!r} needs a new name, of letters, digits and _"
            )
        self._declared.reasons = {
            reason: _one_line(meaning) for reason, meaning in (reasons or {}).items()
        }

    def tool(
        self,
        *,
        oracle: Function,
        cue: Callable[[str], bool] | None = None,
        unit: ResultUnit | None = None,
        **arguments: Argument,
    ) -> Callable[[F], F]:
        """Declare a function from operands to the actual value. `oracle` works that value out another way.

        `cue` says whether a claim is worded as one for this tool; the guard refuses calls on any other.
        """

        def declare(function: F) -> F:
            default_unit = "percent" if "percent" in function.__name__ else None
            tool = Tool(function, arguments, oracle, cue=cue, unit=unit or default_unit)
            check_tool(tool)
            if self._taken(tool.name) or self._taken(tool.family):
                raise InputError(
                    f"{place_of(function)}: the toolset already has something called {tool.family}"
                )
            self._declared.tools.append(tool)
            return function

        return declare

    def claims(
        self, tool: Function, *, on: Function | str, wordings: Sequence[str] | str
    ) -> Callable[[F], F]:
        """Declare a function from a scene's facts and a `random.Random` to a Claim that the tool decides."""
        for declared in self._declared.tools:
            if declared.function is tool:
                return self._add(declared, on, wordings)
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
        """Declare the same for claims that are deferred. `change` lets words such as "fell" give the value's sign."""
        known = [name for name in reasons_of(self._declared) if name not in _DERIVED_ONLY]
        if reason not in known:
            raise InputError(
                f"{place_of(oracle)}: a twin's reason is one of {', '.join(known)}; not {reason!r}"
            )
        return self._add(Twin(reason, oracle, change), on, wordings)

    def _add(
        self, target: Tool | Twin, on: Function | str, wordings: Sequence[str] | str
    ) -> Callable[[F], F]:
        def declare(function: F) -> F:
            claims = Claims(
                function, target, on, wordings if isinstance(wordings, str) else tuple(wordings)
            )
            if any(
                other.relation == claims.relation and other.target != target
                for other in self._declared.claims
            ):
                raise InputError(
                    f"{place_of(function)}: twins with another oracle need a function of another name"
                )
            self._declared.claims.append(claims)
            return function

        return declare

    def _taken(self, name: str) -> bool:
        declared = self._declared
        inherited = [(op.tool, op.family) for op in V1.operations] if declared.extends_v1 else []
        tools = [*inherited, *((tool.name, tool.family) for tool in declared.tools)]
        return name in (*reasons_of(declared), *declared.dropped) or any(
            name in names for names in tools
        )


def _one_line(text: Any) -> str:
    return " ".join(str(text).split())


def check_toolset(toolset: str | Path, *, rows: int = 1024, seed: int = 0) -> None:
    """The conformance test, for pytest. Raises an exception that names each family at fault and shows its row."""
    from .conformance import check_conformance

    check_conformance(str(toolset), rows, seed)
