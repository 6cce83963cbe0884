"""Assembling a self-contained registry file from the tools in a toolset's source.

Only the tools and the definitions that they use are copied, so that no other edit changes the
registry's hash. Releases pin those bytes: what this module writes for given tools never changes.
"""

import builtins
import inspect
import json
import sys
from collections.abc import Callable, Collection, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from .definitions import Definition, needed_for, read_definitions
from .errors import InputError
from .packages import package_of, provides
from .schema import Tool
from .usercode import describe, place_of

_HEADER = (
    "# The registry of the toolset {name}. "
    "It needs {needs}: call execute_tool_call(call).\n"
    "# It was assembled from that toolset's source, and its identity is the SHA-256 of its bytes."
)
_UNSTEADY_MODULES = frozenset(
    ("random", "secrets", "time", "uuid", "os", "socket", "subprocess", "urllib", "http")
)
_UNSTEADY_NAMES = frozenset(("today", "now", "utcnow", "hash", "id", "open", "input"))


class Registry(NamedTuple):
    """A registry file, and its `execute_tool_call`."""

    content: bytes
    execute: Callable[[object], dict[str, Any]]
    #: By tool, what it uses that can differ from one run to the next.
    unsteady: dict[str, str]


def assemble_registry(
    name: str, base: bytes, tools: Sequence[Tool], packages: Collection[str] = ()
) -> Registry:
    """The registry of `base`, if that is not empty, with these tools, which may use `packages`."""
    flexible = [tool.name for tool in tools if packages or not tool.is_basic]
    frame, borrowed = _frame(is_flexible=bool(flexible))
    core = read_definitions(base, "tooldefer") if base else _bare_core(borrowed)
    own: list[Definition] = []
    unsteady: dict[str, str] = {}
    for tool in tools:
        definitions = _definitions_of(tool, packages)
        own += [definition for definition in definitions if definition not in own]
        if doubt := _first_doubt(definitions):
            unsteady[tool.name] = doubt
    _check_names([*core, *frame], own)

    core_texts = [definition.text for definition in core]
    distinct = dict.fromkeys(definition.text for definition in [*frame, *own])
    added = [text for text in distinct if text not in core_texts]
    for tool in tools:
        added.append(_flexible_entry(tool) if tool.name in flexible else _basic_entry(tool))
    if base:
        parts = [base.decode().rstrip(), *added]
    else:
        parts = sorted(core_texts + added, key=lambda text: not _is_import(text))
    needs = ", ".join(packages) or "only the standard library"
    text = _join(_HEADER.format(name=name, needs=needs), parts)
    return Registry(text.encode(), _load(name, text), unsteady)


def reserved_names() -> set[str]:
    """The names that a registry may define besides its tools, unless it extends v1's."""
    frame, borrowed = _frame(is_flexible=True)
    return {name for definition in [*frame, *_bare_core(borrowed)] for name in definition.names}


def _basic_entry(tool: Tool) -> str:
    return f'register_tool("{tool.name}", {tool.name}, {json.dumps(tool.kinds)})'


def _flexible_entry(tool: Tool) -> str:
    kinds: dict[str, object] = dict(tool.kinds)
    for name, given in tool.arguments.items():
        if given.kind == "choice":
            kinds[name] = list(given.words)
    optional = [name for name, given in tool.arguments.items() if given.optional]
    # Which characters repr() escapes depends on Python's version, and which ascii() does not.
    settings = f"{kinds!a}, optional={optional!a}, floats={tool.floats}"
    return f"register_flexible_tool({tool.name!a}, {tool.name}, {settings})"


def _our_definitions(file: str) -> list[Definition]:
    return read_definitions(Path(__file__).with_name(file).read_bytes(), "tooldefer")


def _frame(*, is_flexible: bool) -> tuple[list[Definition], list[str]]:
    """What turns plain functions into tools, and the names that it borrows from v1's registry."""
    definitions = needed_for(["register_tool"], _our_definitions("declared_tools.py"))
    if is_flexible:
        definitions += needed_for(["register_flexible_tool"], _our_definitions("flexible_tools.py"))
    frame: list[Definition] = []
    borrowed: list[str] = []
    for definition in definitions:
        if definition.text.startswith("from .deterministic_tools"):
            borrowed += definition.names
        elif not definition.text.startswith("from ."):
            frame.append(definition)
    return frame, borrowed


def _bare_core(borrowed: list[str]) -> list[Definition]:
    """As much of v1's registry as runs a call, without any of its tools."""
    core = _our_definitions("deterministic_tools.py")
    for at, definition in enumerate(core):
        if "TOOL_FUNCTIONS" in definition.names:
            core[at] = definition._replace(text="TOOL_FUNCTIONS = {}")
    return needed_for([*borrowed, "execute_tool_call"], core)


def _definitions_of(tool: Tool, packages: Collection[str]) -> list[Definition]:
    """A tool's function, and all in its file that it uses."""
    function = inspect.unwrap(tool.function)
    path = Path(function.__code__.co_filename)
    if function.__qualname__ != tool.name or not path.is_file():
        raise InputError(
            f"{place_of(function)}: tool {tool.name} must be a def at the top level of a file"
        )
    definitions = needed_for([tool.name], read_definitions(path.read_bytes(), str(path)))
    for definition in definitions:
        for module in definition.modules():
            if module not in sys.stdlib_module_names and not provides(packages, module):
                raise InputError(f"{definition.place}: tool {tool.name} {_foreign(module)}")
    return definitions


def _foreign(module: str) -> str:
    advice = "define what the tool needs in its own file"
    if not module.startswith((".", "tooldefer")):
        advice += f', or give the Toolset packages=["{package_of(module)}"]'
    return f"depends on {module}, but a registry runs on the standard library alone: {advice}"


def _first_doubt(definitions: list[Definition]) -> str | None:
    """Something that they use which can differ from one run to the next."""
    for definition in definitions:
        modules = _UNSTEADY_MODULES.intersection(definition.modules())
        names = _UNSTEADY_NAMES.intersection([*definition.methods(), *definition.uses()])
        if modules or names:
            return f"it uses {min(modules | names)} at {definition.place}"
    return None


def _check_names(ours: list[Definition], own: list[Definition]) -> None:
    """All definitions share one namespace, so none may take the place of another."""
    used = {name for definition in ours for name in definition.uses()}
    used_builtins = used.intersection(dir(builtins))
    for definition in own:
        taken = set(used_builtins)
        from_other_files = [other for other in own if other.file != definition.file]
        for other in [*ours, *from_other_files]:
            if other.text != definition.text:
                taken |= other.names
        clashes = definition.names & taken
        if clashes:
            raise InputError(
                f"{definition.place}: the registry already uses the name {min(clashes)}, "
                "so give yours another"
            )


def _is_import(text: str) -> bool:
    return text.startswith(("import ", "from "))


def _join(header: str, parts: list[str]) -> str:
    """The file, with two empty lines between its parts but none between imports."""
    text = header
    previous = ""
    for part in parts:
        text += "\n" if _is_import(previous) and _is_import(part) else "\n\n\n"
        text += part
        previous = part
    return text + "\n"


def _load(name: str, text: str) -> Callable[[object], dict[str, Any]]:
    """Run the file, so that what runs here is what a release ships and not the author's module."""
    namespace: dict[str, Any] = {"__name__": "builtins"}
    try:
        exec(compile(text, "<registry>", "exec"), namespace)
    except Exception as error:
        raise InputError(
            f"the tools of {name} do not run apart from their file: {describe(error)}"
        ) from None
    return namespace["execute_tool_call"]
