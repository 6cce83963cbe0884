"""Assembling a self-contained registry file from the tools in a toolset's source.

Only the tools and the definitions that they use are copied, so that no other edit changes the registry's hash.
Releases pin those bytes: what this module writes for given tools never changes.
"""

import ast
import builtins
import inspect
import json
import symtable
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from importlib.util import decode_source
from pathlib import Path
from typing import Any, NamedTuple

from .errors import InputError
from .schema import Tool
from .usercode import describe, place_of

_HEADER = """\
# The registry of the toolset {name}. It needs only the standard library: call execute_tool_call(call).
# It was assembled from that toolset's source, and its identity is the SHA-256 of its bytes."""
_UNSTEADY_MODULES = frozenset(
    ("random", "secrets", "time", "uuid", "os", "socket", "subprocess", "urllib", "http")
)
_UNSTEADY_NAMES = frozenset(("today", "now", "utcnow", "hash", "id", "open", "input"))


class Piece(NamedTuple):
    """A top-level statement, or one name of an import."""

    text: str
    names: frozenset[str]
    place: str


class Registry(NamedTuple):
    content: bytes
    execute: Callable[[object], dict[str, Any]]
    #: By tool, what it uses that can differ from one run to the next.
    unsteady: dict[str, str]


def assemble_registry(name: str, base: bytes, tools: Sequence[Tool]) -> Registry:
    """The registry of `base`, if there is one, with these tools added."""
    here = Path(__file__).parent
    frame = _needed(
        _pieces((here / "declared_tools.py").read_bytes(), "tooldefer"), ["register_tool"]
    )
    borrowed = [name for piece in frame if piece.text.startswith("from .") for name in piece.names]
    frame = [piece for piece in frame if not piece.text.startswith("from .")]
    core = _pieces(base or (here / "deterministic_tools.py").read_bytes(), "tooldefer")
    if not base:
        core = [
            p._replace(text="TOOL_FUNCTIONS = {}") if "TOOL_FUNCTIONS" in p.names else p
            for p in core
        ]
        core = _needed(core, [*borrowed, "execute_tool_call"])

    own: list[Piece] = []
    unsteady: dict[str, str] = {}
    for tool in tools:
        pieces = _of_tool(tool)
        own += [piece for piece in pieces if piece not in own]
        if doubts := [doubt for piece in pieces for doubt in _doubts(piece)]:
            unsteady[tool.name] = doubts[0]
    _check_names([*core, *frame], own)

    present = {piece.text for piece in core}
    added = list(dict.fromkeys(piece.text for piece in [*frame, *own] if piece.text not in present))
    for tool in tools:
        kinds = json.dumps(tool.kinds)
        added.append(f'register_tool("{tool.name}", {tool.name}, {kinds})')
    parts = [base.decode().rstrip(), *added] if base else [piece.text for piece in core] + added
    if not base:
        parts.sort(key=lambda text: not _is_import(text))
    text = _HEADER.format(name=name)
    for before, part in zip(["", *parts], parts, strict=False):
        text += ("\n" if _is_import(before) and _is_import(part) else "\n\n\n") + part
    # What runs here is what a release ships, not the functions of the author's module.
    namespace: dict[str, Any] = {"__name__": "builtins"}
    try:
        exec(compile(text + "\n", "<registry>", "exec"), namespace)
    except Exception as error:
        raise InputError(
            f"the tools of {name} do not run apart from their file: {describe(error)}"
        ) from None
    return Registry(f"{text}\n".encode(), namespace["execute_tool_call"], unsteady)


def _is_import(text: str) -> bool:
    return text.startswith(("import ", "from "))


def _of_tool(tool: Tool) -> list[Piece]:
    function = inspect.unwrap(tool.function)
    path = Path(function.__code__.co_filename)
    if function.__qualname__ != tool.name or not path.is_file():
        raise InputError(
            f"{place_of(function)}: tool {tool.name} must be a def at the top level of a file"
        )
    pieces = _needed(_pieces(path.read_bytes(), str(path)), [tool.name])
    for piece in pieces:
        for module in _modules(piece):
            if module not in sys.stdlib_module_names:
                raise InputError(
                    f"{piece.place}: tool {tool.name} depends on {module}, but a registry runs on the standard "
                    "library alone: define what the tool needs in its own file"
                )
    return pieces


def _pieces(content: bytes, path: str) -> list[Piece]:
    source = decode_source(content)
    lines, pieces = source.split("\n"), list[Piece]()
    for node in ast.parse(source).body:
        place = f"{path}:{node.lineno}"
        if isinstance(node, ast.Import | ast.ImportFrom):
            opening = (
                f"from {'.' * node.level}{node.module or ''} "
                if isinstance(node, ast.ImportFrom)
                else ""
            )
            for alias in node.names:
                text = f"{opening}import {alias.name}" + (
                    f" as {alias.asname}" if alias.asname else ""
                )
                pieces.append(
                    Piece(text, frozenset([alias.asname or alias.name.partition(".")[0]]), place)
                )
        elif isinstance(node, ast.FunctionDef | ast.ClassDef):
            kept = [
                d
                for d in node.decorator_list
                if getattr(getattr(d, "func", None), "attr", "") != "tool"
            ]
            decorators = [f"@{ast.get_source_segment(source, decorator)}" for decorator in kept]
            text = "\n".join([*decorators, *lines[node.lineno - 1 : node.end_lineno]])
            pieces.append(Piece(text, frozenset([node.name]), place))
        else:
            pieces.append(
                Piece(
                    "\n".join(lines[node.lineno - 1 : node.end_lineno]),
                    frozenset(_changed(node)),
                    place,
                )
            )
    return pieces


def _changed(statement: ast.stmt) -> Iterator[str]:
    """The names that a statement binds, or changes as `TABLE[key] = 1` and `DAYS.add(day)` do."""
    inner = {
        id(name)
        for n in ast.walk(statement)
        if isinstance(n, ast.comprehension)
        for name in ast.walk(n.target)
    }
    for node in ast.walk(statement):
        if isinstance(node, ast.Expr) and isinstance(node.value, ast.Call):
            target = getattr(node.value.func, "value", None)
        else:
            target = node if isinstance(getattr(node, "ctx", None), ast.Store) else None
        while isinstance(target, ast.Attribute | ast.Subscript):
            target = target.value
        if isinstance(target, ast.Name) and id(target) not in inner:
            yield target.id


def _globals(piece: Piece) -> set[str]:
    names, tables = set[str](), [symtable.symtable(piece.text, piece.place, "exec")]
    for table in tables:
        names.update(
            s.get_name() for s in table.get_symbols() if s.is_global() and s.is_referenced()
        )
        tables += table.get_children()
    return names


def _needed(pieces: list[Piece], names: Iterable[str]) -> list[Piece]:
    wanted, kept = set(names), set[Piece]()
    while more := [piece for piece in pieces if piece not in kept and piece.names & wanted]:
        kept.update(more)
        wanted.update(*map(_globals, more))
    return [piece for piece in pieces if piece in kept]


def _modules(piece: Piece) -> Iterator[str]:
    for node in ast.walk(ast.parse(piece.text)):
        if isinstance(node, ast.Import):
            yield from (alias.name.partition(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield "." * node.level + (node.module or "").partition(".")[0]


def _doubts(piece: Piece) -> list[str]:
    methods = [
        n.func.attr
        for n in ast.walk(ast.parse(piece.text))
        if isinstance(n, ast.Call) and isinstance(n.func, ast.Attribute)
    ]
    names = _UNSTEADY_MODULES.intersection(_modules(piece)) | _UNSTEADY_NAMES.intersection(
        [*methods, *_globals(piece)]
    )
    return [f"it uses {name} at {piece.place}" for name in sorted(names)]


def _check_names(ours: list[Piece], own: list[Piece]) -> None:
    """All definitions share one namespace, so none may take the place of another."""
    used = {name for piece in ours for name in _globals(piece) if hasattr(builtins, name)}
    for piece in own:
        file = piece.place.rpartition(":")[0]
        others = [*ours, *(other for other in own if not other.place.startswith(file))]
        taken = used.union(*(other.names for other in others if other.text != piece.text))
        for name in sorted(piece.names & taken):
            raise InputError(
                f"{piece.place}: the registry already uses the name {name}, so give yours another"
            )
