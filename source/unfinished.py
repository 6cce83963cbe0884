"""The mark for what a toolset's author has yet to write, and finding where it is left."""

from collections.abc import Iterator, Mapping
from typing import Any

from .arguments import Argument
from .errors import InputError
from .schema import Declaration, DeclaredClaim, Tool
from .usercode import place_of


class _Todo:
    def __repr__(self) -> str:
        return "TODO"


#: Stands wherever `tooldefer init --from` leaves something to the author.
TODO: Any = _Todo()


def check_finished(declaration: Declaration) -> None:
    """Raise InputError, which says what each tool lacks, if a TODO is left."""
    lines: list[str] = []
    for tool in declaration.tools:
        lacking = list(lacks_of(tool))
        for declared in declaration.claims:
            if declared.target is tool:
                lacking += _lacks_of_claims(declared)
        if lacking:
            lines.append(f"{place_of(tool.function)}: {tool.name} lacks {'; '.join(lacking)}")
    if lines:
        heading = f"toolset {declaration.name} is unfinished: replace each TODO, or delete its tool"
        raise InputError("\n".join([heading, *lines]))


def lacks_of(tool: Tool) -> Iterator[str]:
    """What is yet to be written of a tool itself."""
    if tool.description == "TODO":
        yield "its docstring"
    for name, given in tool.arguments.items():
        if given is TODO:
            yield f"a kind for {name}"
        elif isinstance(given, Argument):
            if given.description is TODO:
                yield f"a description of {name}"
            if _holds_todo(given.choices):
                yield f"the words that say {name}"
    if tool.unit is TODO:
        yield "its unit"
    if _holds_todo(tool.oracle):
        yield "its oracle"
    if _holds_todo(tool.function):
        yield "its calculation"


def _lacks_of_claims(declared: DeclaredClaim) -> Iterator[str]:
    if _holds_todo(declared.on):
        yield f"its scene, in {getattr(declared.on, '__name__', 'on')}"
    if _holds_todo(declared.wordings):
        yield "its wordings"
    if _holds_todo(declared.function):
        yield f"its Claim, in {declared.function.__name__}"


def _holds_todo(value: object) -> bool:
    """Whether it is the mark, a collection with the mark in it, or a function that uses it."""
    if isinstance(value, Mapping):
        return any(map(_holds_todo, value.values()))
    if isinstance(value, list | tuple):
        return any(map(_holds_todo, value))
    code = getattr(value, "__code__", None)
    if code and "TODO" in code.co_names:
        return getattr(value, "__globals__", {}).get("TODO") is TODO
    return value is TODO
