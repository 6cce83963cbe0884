"""Reading a Python file as top-level definitions, and finding those that a name depends on."""

import ast
import symtable
from collections.abc import Iterable, Iterator
from importlib.util import decode_source
from typing import NamedTuple


class Definition(NamedTuple):
    """A top-level statement, or one name of an import."""

    text: str
    #: The global names that it binds or changes.
    names: frozenset[str]
    file: str
    line: int

    @property
    def place(self) -> str:
        """Where it stands, for a message."""
        return f"{self.file}:{self.line}"

    def uses(self) -> set[str]:
        """The global names that it reads."""
        names: set[str] = set()
        scopes = [symtable.symtable(self.text, self.place, "exec")]
        while scopes:
            scope = scopes.pop()
            scopes += scope.get_children()
            for symbol in scope.get_symbols():
                if symbol.is_global() and symbol.is_referenced():
                    names.add(symbol.get_name())
        return names

    def modules(self) -> Iterator[str]:
        """The top-level packages that it imports. A relative import keeps its dots."""
        for node in ast.walk(ast.parse(self.text)):
            if isinstance(node, ast.Import):
                yield from (alias.name.partition(".")[0] for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                package = (node.module or "").partition(".")[0]
                yield "." * node.level + package

    def methods(self) -> Iterator[str]:
        """The attributes that it calls, such as `today` in `date.today()`."""
        for node in ast.walk(ast.parse(self.text)):
            if isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute):
                yield node.func.attr


def read_definitions(content: bytes, file: str) -> list[Definition]:
    """A file's definitions in order, each with its own text but for a `@toolset.tool(...)`."""
    source = decode_source(content)
    lines = source.split("\n")
    definitions: list[Definition] = []
    for node in ast.parse(source).body:
        text = "\n".join(lines[node.lineno - 1 : node.end_lineno])
        if isinstance(node, ast.Import | ast.ImportFrom):
            definitions += [_import(node, alias, file) for alias in node.names]
        elif isinstance(node, ast.FunctionDef | ast.ClassDef):
            decorators = [
                f"@{ast.get_source_segment(source, decorator)}"
                for decorator in node.decorator_list
                if not _declares_tool(decorator)
            ]
            decorated = "\n".join([*decorators, text])
            definitions.append(Definition(decorated, frozenset([node.name]), file, node.lineno))
        else:
            definitions.append(Definition(text, frozenset(_changed(node)), file, node.lineno))
    return definitions


def needed_for(names: Iterable[str], definitions: list[Definition]) -> list[Definition]:
    """The definitions of these names and of all that those use, in their own order."""
    wanted = set(names)
    kept: set[Definition] = set()
    while more := [each for each in definitions if each not in kept and each.names & wanted]:
        for definition in more:
            kept.add(definition)
            wanted |= definition.uses()
    return [definition for definition in definitions if definition in kept]


def _import(node: ast.Import | ast.ImportFrom, alias: ast.alias, file: str) -> Definition:
    text = f"import {alias.name}"
    if isinstance(node, ast.ImportFrom):
        module = "." * node.level + (node.module or "")
        text = f"from {module} {text}"
    if alias.asname:
        text += f" as {alias.asname}"
    name = alias.asname or alias.name.partition(".")[0]
    return Definition(text, frozenset([name]), file, node.lineno)


def _declares_tool(decorator: ast.expr) -> bool:
    if not isinstance(decorator, ast.Call):
        return False
    return isinstance(decorator.func, ast.Attribute) and decorator.func.attr == "tool"


def _changed(statement: ast.stmt) -> Iterator[str]:
    """The names that a statement binds, or changes as `TABLE[key] = 1` and `DAYS.add(day)` do."""
    loop_variables: set[ast.AST] = set()
    for node in ast.walk(statement):
        if isinstance(node, ast.comprehension):
            loop_variables.update(ast.walk(node.target))

    for node in ast.walk(statement):
        if isinstance(node, ast.Expr) and isinstance(node.value, ast.Call):
            target = getattr(node.value.func, "value", None)
        elif isinstance(getattr(node, "ctx", None), ast.Store):
            target = node
        else:
            continue
        while isinstance(target, ast.Attribute | ast.Subscript):
            target = target.value
        if isinstance(target, ast.Name) and target not in loop_variables:
            yield target.id
