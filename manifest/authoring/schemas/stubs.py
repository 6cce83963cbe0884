"""Giving each tool and argument of a file a name that Python and a toolset allow."""

import builtins
import keyword
import re
import unicodedata
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from ....prompt.writing import REASONS
from ....source.arguments import TAKEN_NAMES
from ....source.registry import reserved_names
from ....source.schema import family_of
from .listing import ListedTool, quoted
from .parameters import Parameter, read_parameters

# A name has 64 characters at most, with what is added to tell it from others.
_LONGEST_NAME = 54
_OF_THE_FILE = ("toolset", "Argument", "Claim", "Fact", "Toolset", "Unfit", "TODO", "math")
_OF_THE_DECORATOR = ("self", "oracle", "cue", "floats", "include", "claimed", "decimal_places")
_NOT_FOR_ARGUMENTS = frozenset((*keyword.kwlist, *TAKEN_NAMES, *_OF_THE_DECORATOR, "TODO"))
_NOT_FROM_THE_CLAIM = frozenset(("value", "bare", "number"))


@dataclass
class Stub:
    """A tool that is yet to be finished, with the names of its three functions."""

    name: str
    scene: str
    claims: str
    description: str
    arguments: list[Parameter]
    #: The schema's own `claimed` and `decimal_places`, where it has them.
    stated: dict[str, Parameter]
    notes: list[str]


def stubs_of(tools: Sequence[ListedTool]) -> list[Stub]:
    """The tools under names that clash with nothing. Every name that changes gets a note."""
    taken = {*keyword.kwlist, *dir(builtins), *reserved_names(), *_OF_THE_FILE, *REASONS, "defer"}
    names: list[str] = []
    for tool in tools:
        name = _identifier(tool.name, "tool")
        if {name, family_of(name)} & taken:
            name = _unused(f"{name}_tool", taken)
        taken |= {name, family_of(name)}
        names.append(name)

    stubs: list[Stub] = []
    for name, tool in zip(names, tools, strict=True):
        scene = _unused(f"{name}_scene", taken)
        claims = _unused(f"{name}_claim", taken)
        taken |= {scene, claims}
        parameters, notes = read_parameters(tool.schema)
        if name != tool.name:
            notes.insert(0, f"is called {quoted(tool.name)} in the schema")
        stated = {given.name: given for given in parameters if _is_stated(given)}
        arguments = [given for given in parameters if not _is_stated(given)]
        _rename(arguments)
        if not arguments:
            notes.append("has no arguments, and a tool needs one that stands in the grounding")
        stubs.append(Stub(name, scene, claims, tool.description, arguments, stated, notes))
    return stubs


def _is_stated(parameter: Parameter) -> bool:
    if parameter.name == "decimal_places":
        return parameter.kind == "number"
    return parameter.name == "claimed" and parameter.kind in ("number", "date", "text")


def _rename(arguments: list[Parameter]) -> None:
    """Those whose names will do keep them, and the others get unused ones."""
    taken: set[str] = set(_NOT_FOR_ARGUMENTS)
    misnamed: list[Parameter] = []
    for argument in arguments:
        name = argument.name
        is_slot = argument.is_from_claim and name in _NOT_FROM_THE_CLAIM
        if name in taken or is_slot or name != _identifier(name, "argument"):
            misnamed.append(argument)
        taken.add(name)
    for argument in misnamed:
        argument.notes.insert(0, f"is called {quoted(argument.name)} in the schema")
        name = _identifier(argument.name, "argument")
        argument.name = _unused(f"{name}_" if name in taken else name, taken)
        taken.add(argument.name)


def _identifier(name: str, noun: str) -> str:
    """The name in ASCII letters, digits and underscores, after `noun` if no letter opens it."""
    letters = unicodedata.normalize("NFKD", name)
    unaccented = "".join(letter for letter in letters if not unicodedata.combining(letter))
    plain = re.sub(r"[^A-Za-z0-9_]+", " ", unaccented).strip().replace(" ", "_").lstrip("_")
    if not plain[:1].isalpha():
        plain = f"{noun}_{plain}".rstrip("_")
    return plain[:_LONGEST_NAME]


def _unused(name: str, taken: Collection[str]) -> str:
    numbered, number = name, 1
    while numbered in taken:
        number += 1
        numbered = f"{name}{number}"
    return numbered
