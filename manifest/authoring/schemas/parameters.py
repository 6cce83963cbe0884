"""Reading a tool's JSON schema as arguments. What an argument cannot say becomes a note."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import unquote

from ....source.arguments import MAX_CHOICES, is_choice
from .listing import quoted

Schema = dict[str, Any]

MAX_ARGUMENTS = 64
MAX_NESTING = 4
#: How many references, unions and wrappers are followed for one property.
_MOST_STEPS = 16
_READ = frozenset(("type", "description", "enum", "const", "default", "items", "nullable"))
_IDLE = frozenset(("title", "examples", "$schema", "$defs", "definitions", "$comment", "strict"))
_OF_OBJECTS = frozenset(("properties", "required", "additionalProperties"))
_DATE_WORDS = re.compile(r"YYYY-MM-DD|\bISO(?:[ -]?8601)? date", re.IGNORECASE)
_TARGET_WORDS = frozenset(("to", "target", "output", "into"))


@dataclass
class Parameter:
    """An argument of a tool, as far as its schema says what it is."""

    name: str
    description: str = ""
    #: Empty where no kind can express it.
    kind: str = ""
    choices: list[str | int] = field(default_factory=list[str | int])
    optional: bool = False
    default: Any = None
    is_whole: bool = False
    notes: list[str] = field(default_factory=list[str])

    @property
    def words(self) -> list[str]:
        """The words of its name, in lower case."""
        return [word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", self.name)]

    @property
    def is_from_claim(self) -> bool:
        """A guess: a claim says which years and which unit it means, and how it counts."""
        is_target = self.kind == "choice" and not _TARGET_WORDS.isdisjoint(self.words)
        return is_target or self.kind in ("year", "boolean")


def read_parameters(root: Schema) -> tuple[list[Parameter], list[str]]:
    """A tool's arguments, with those of nested objects beside the others, and notes on it."""
    schema = _resolved(root, root)
    notes = _unread(schema, _OF_OBJECTS)
    properties = _properties(schema)
    if len(properties) == 1:
        # A function that takes one pydantic model has that model's fields as its arguments.
        [(name, only)] = properties.items()
        if _properties(inner := _resolved(only, root)):
            schema = inner
            notes += [
                f"its arguments are the fields of {quoted(name)}",
                *_unread(inner, _OF_OBJECTS),
            ]

    parameters: list[Parameter] = []
    for parameter in _fields(schema, root, path=(), optional=False):
        if len(parameters) == MAX_ARGUMENTS:
            rest = f"{quoted(parameter.name)} and any after it are left out"
            notes.append(f"it has more than {MAX_ARGUMENTS} arguments, so {rest}")
            break
        parameters.append(parameter)
    return parameters, notes


def _properties(schema: Schema) -> Schema:
    properties = schema.get("properties")
    return properties if isinstance(properties, dict) else {}


def _fields(
    schema: Schema, root: Schema, *, path: tuple[str, ...], optional: bool
) -> Iterator[Parameter]:
    required = schema.get("required")
    for name, given in _properties(schema).items():
        own = _resolved(given, root)
        is_required = isinstance(required, list) and name in required
        may_lack = optional or not is_required or own.get("nullable") is True
        if _properties(own) and len(path) < MAX_NESTING:
            yield from _fields(own, root, path=(*path, name), optional=may_lack)
            continue
        parameter = _parameter("_".join([*path, name]), own, root)
        parameter.optional = may_lack
        if path:
            parameter.notes.append(f"is the field {quoted(name)} of {quoted('.'.join(path))}")
        yield parameter


def _parameter(name: str, schema: Schema, root: Schema) -> Parameter:
    description = schema.get("description")
    parameter = Parameter(name, description if isinstance(description, str) else "")
    parameter.default = schema.get("default")
    is_list = schema.get("type") == "array"
    item = _resolved(schema.get("items"), root) if is_list else schema
    parameter.is_whole = item.get("type") == "integer"

    kind = _kind(parameter, item)
    if is_list and kind == "year":
        kind = "number"
    if not kind or (is_list and kind in ("choice", "boolean")):
        shown = {key: value for key, value in item.items() if key not in ("title", "description")}
        what = f"a list of {quoted(shown)}" if is_list else quoted(shown)
        parameter.notes.append(f"no kind of argument can be {what}")
        return parameter

    parameter.kind = kind + "s" if is_list else kind
    if kind == "choice":
        parameter.choices = _choices(item)
    read = {"format"} if item.get("format") == "date" else set[str]()
    parameter.notes += _unread(item, read) + (_unread(schema, read) if is_list else [])
    return parameter


def _kind(parameter: Parameter, schema: Schema) -> str:
    """The kind of one value of the schema; "" if there is none."""
    json_type = schema.get("type")
    if json_type == "boolean":
        return "boolean"
    if "enum" in schema or "const" in schema:
        return "choice" if 1 <= len(_choices(schema)) <= MAX_CHOICES else ""
    if json_type == "integer" and parameter.words[-1:] == ["year"] and "per" not in parameter.words:
        return "year"
    if json_type in ("number", "integer"):
        return "number"
    if json_type != "string":
        return ""
    is_date = schema.get("format") in ("date", "date-time") or parameter.words[-1:] == ["date"]
    return "date" if is_date or _DATE_WORDS.search(parameter.description) else "text"


def _choices(schema: Schema) -> list[str | int]:
    """The values of an enum; none if one of them cannot be a choice."""
    given = schema.get("enum", [schema.get("const")])
    values = [value for value in given if value is not None] if isinstance(given, list) else []
    # Readers of a release do not load floats exactly, so a call writes one as a string.
    values = [repr(value) if isinstance(value, float) else value for value in values]
    return list(dict.fromkeys(values)) if all(map(is_choice, values)) else []


def _unread(schema: Schema, read: set[str] | frozenset[str]) -> list[str]:
    known = _READ | _IDLE | read
    rules = [f"{quoted(key)}: {quoted(rule)}" for key, rule in schema.items() if key not in known]
    if not rules:
        return []
    return [f"not enforced unless the function raises ValueError: {', '.join(rules)}"]


def _resolved(given: object, root: Schema) -> Schema:
    """The schema without its references and wrappers, and with `nullable` where it allows null."""
    schema = dict(given) if isinstance(given, dict) else {}
    for _ in range(_MOST_STEPS):
        key = next((key for key in ("$ref", "allOf", "anyOf", "oneOf") if key in schema), None)
        inner = _unwrapped(key, schema[key], root) if key else None
        if key is None or inner is None:
            break
        del schema[key]
        schema = inner | schema

    if isinstance(types := schema.get("type"), list):
        merged = _merged([{"type": json_type} for json_type in types])
        schema |= merged or {}
    if isinstance(values := schema.get("enum"), list) and None in values:
        schema["nullable"] = True
    return schema


def _unwrapped(key: str, value: object, root: Schema) -> Schema | None:
    """The one schema that a reference or a union stands for, if there is one."""
    if key == "$ref":
        return _referred(value, root)
    if not isinstance(value, list) or not all(isinstance(member, dict) for member in value):
        return None
    if key == "allOf":
        return value[0] if len(value) == 1 else None
    return _merged([_referred(member.get("$ref"), root) or member for member in value])


def _referred(reference: object, root: Schema) -> Schema | None:
    """What a reference within the tool's own schema points at. No other is followed."""
    if not isinstance(reference, str) or not reference.startswith("#/"):
        return None
    found: object = root
    for step in unquote(reference).split("/")[1:]:
        key = step.replace("~1", "/").replace("~0", "~")
        found = found.get(key) if isinstance(found, dict) else None
    return found if isinstance(found, dict) else None


def _merged(members: list[Schema]) -> Schema | None:
    """A union as one schema, where its members are null, or are all numbers, or all constants."""
    real = [member for member in members if member.get("type") != "null"]
    nullable = {"nullable": True} if len(real) < len(members) else {}
    types = [member.get("type") for member in real]
    if len(real) == 1:
        return real[0] | nullable
    if real and all("const" in member or isinstance(member.get("enum"), list) for member in real):
        values = [value for member in real for value in member.get("enum", [member.get("const")])]
        return {"enum": values} | nullable
    # Pydantic writes a Decimal as a number or a string.
    if "number" in types and all(found in ("number", "integer", "string") for found in types):
        return real[types.index("number")] | nullable
    return None
