"""Writing a toolset's prompts from its declaration.

Releases pin them, so what is written for a given declaration never changes.
"""

import json
import re
import tomllib
from collections.abc import Sequence
from copy import deepcopy
from typing import Any

from ..source.arguments import LIST_KINDS, Argument
from ..source.roles import Role
from ..source.schema import Declaration, Tool
from .selector import Prompt, packaged_prompt, parse_prompt

#: The reasons to defer that every toolset has, in the order in which they apply.
REASONS = (
    "partial_claim",
    "multi_call",
    "entity_field",
    "other_relation",
    "missing_evidence",
    "undefined_result",
)

_SECTIONS = """\
TOOLS

ARGUMENTS
- Make the call even if the grounding also prints the result, as long as the operands are there.

DEFERRING
Reply {"name":"defer","arguments":{"reason":REASON}} with the first reason that applies:
1. partial_claim: the claim says several things, and a tool checks only one.
2. multi_call: it needs two or more calls.
3. It is of a kind that no tool checks:
- entity_field: a field of an entity, or any plain look-up.
- other_relation: anything else, such as plain comparisons, superlatives \
and bounds ("more than 12").
4. missing_evidence: a tool would check it, but an operand is not in the grounding.
5. undefined_result: a tool would check it, but the operands visibly have no result, \
as with a base of zero."""
# By the kind of argument: how a rule opens, which tells whether a prompt has it, and its rest.
_RULES = {
    "number": (
        "Numbers are strings of plain decimals",
        ", as printed but without separators or symbols: "
        '$1,234.50 is "1234.50" and (1,234) is "-1234".',
    ),
    "date": (
        "Dates are strings",
        ' in the form YYYY-MM-DD, however they are printed: 3 May 2021 is "2021-05-03".',
    ),
    "year": ("Years are strings", ' of four digits: "2021".'),
    "text": ("Names are strings", ", exactly as printed."),
    "places": ("decimal_places is an integer", ": how many decimals the claim writes."),
    "mask": (
        "holds Booleans",
        ". For named items, list only those, in the order named, all true. "
        "For a condition, list every row in order.",
    ),
}
_JSON_TYPES = {"places": "integer", "mask": "boolean", "boolean": "boolean"}


def write_prompt(declaration: Declaration, size: str) -> Prompt:
    """A toolset's "full" or "compact" prompt, modelled on v1's."""
    model = packaged_prompt("v1" if size == "full" else "v1-compact")
    system = _full_system(model.system, declaration) if size == "full" else model.system
    schemas = [json.dumps(schema, ensure_ascii=False) for schema in _schemas(model, declaration)]
    fields = {
        "system": system + "\n",
        "user": tomllib.loads(model.content.decode())["user"],
        "tools": "[\n  " + ",\n  ".join(schemas) + "\n]\n",
    }
    content = (
        f"# The {size} selector contract of the toolset {declaration.name}. "
        "Releases pin this file's SHA-256.\n"
    )
    for key, text in fields.items():
        content += f"\n{key} = {_toml_string(text)}\n"
    return parse_prompt(content.encode())


def _full_system(system: str, declaration: Declaration) -> str:
    """v1's system message, or just its opening, with the toolset's tools, rules and reasons."""
    if not declaration.extends_v1:
        system = system.partition("TOOLS\n")[0] + _SECTIONS

    listing = [line for tool in declaration.tools for line in _listing(tool)]
    system = _insert_before("\n\nARGUMENTS\n", listing, system)
    rules = [*_general_rules(declaration.tools, system), *declaration.rules]
    system = _insert_before("\n\nDEFERRING\n", [f"- {rule}" for rule in rules], system)
    for name in declaration.dropped:
        system = re.sub(rf"\n- {name}: .*", "", system)
    reasons = [f"- {name}: {meaning}" for name, meaning in declaration.reasons.items()]
    return _insert_before("\n- other_relation: ", reasons, system)


def _insert_before(anchor: str, lines: list[str], text: str) -> str:
    inserted = "".join(f"\n{line}" for line in lines)
    return text.replace(anchor, inserted + anchor, 1)


def _listing(tool: Tool) -> list[str]:
    lines = [tool.name, f"- {', '.join(tool.arguments)}: {tool.description}"]
    for name, argument in tool.arguments.items():
        lines.append(f"  {name}: {_described(name, argument)}")
    return lines


def _described(name: str, argument: Argument) -> str:
    """An argument's description, with its values, its place and whether it may be left out."""
    notes: list[str] = []
    if argument.is_option:
        values = [_choice(value, words) for value, words in argument.words.items()]
        notes.append(f"One of: {', '.join(values)}.")
    if argument.role(name) in (Role.OPTION, Role.FROM_CLAIM):
        notes.append(f"Take it from the {argument.where}.")
    if argument.optional:
        notes.append(f"Leave it out if the {argument.where} gives none.")
    description = argument.description
    if notes and description[-1:].isalnum():
        description += "."
    return " ".join([description, *notes])


def _choice(value: object, words: tuple[str, ...]) -> str:
    """A value as a call writes it, and the words for it that are not the value itself."""
    spelled = json.dumps(value, ensure_ascii=False)
    if not words:
        return f"{spelled} (if nothing else is said)"
    others = [word for word in words if word != str(value).replace("_", " ")]
    return f"{spelled} ({'; '.join(others)})" if others else spelled


def _general_rules(tools: Sequence[Tool], system: str) -> list[str]:
    """The rule for each kind of argument that the tools have, unless the message has it."""
    kinds = {kind.removesuffix("s") for tool in tools for kind in tool.kinds.values()}
    rules: list[str] = []
    for kind, (opening, rest) in _RULES.items():
        if kind.removesuffix("s") in kinds and opening not in system:
            subject = "include " if kind == "mask" else ""
            rules.append(subject + opening + rest)
    return rules


def _schemas(model: Prompt, declaration: Declaration) -> list[dict[str, Any]]:
    """The JSON schema of each tool, and last that of `defer`."""
    *inherited, defer = deepcopy(list(model.tools))
    reason = defer["function"]["parameters"]["properties"]["reason"]
    given = reason["enum"] if declaration.extends_v1 else REASONS
    kept = [name for name in given if name not in declaration.dropped]
    at = kept.index("other_relation")
    reason["enum"] = [*kept[:at], *declaration.reasons, *kept[at:]]
    own = [_schema(tool) for tool in declaration.tools]
    return [*inherited, *own, defer] if declaration.extends_v1 else [*own, defer]


def _schema(tool: Tool) -> dict[str, Any]:
    properties = {name: _property(name, given) for name, given in tool.arguments.items()}
    parameters = {
        "type": "object",
        "properties": properties,
        "required": [name for name, given in tool.arguments.items() if not given.optional],
        "additionalProperties": False,
    }
    return {
        "type": "function",
        "function": {"name": tool.name, "description": tool.description, "parameters": parameters},
    }


def _property(name: str, argument: Argument) -> dict[str, Any]:
    item: dict[str, Any] = {"type": _JSON_TYPES.get(argument.kind, "string")}
    if argument.kind in ("date", "dates"):
        item["format"] = "date"
    if argument.kind == "choice":
        item = _enum(list(argument.words))
    description = _described(name, argument)
    if argument.kind in LIST_KINDS:
        return {"type": "array", "items": item, "description": description}
    return {**item, "description": description}


def _enum(values: list[str | int]) -> dict[str, Any]:
    types = sorted({"string" if isinstance(value, str) else "integer" for value in values})
    return {"type": types[0] if len(types) == 1 else types, "enum": values}


def _toml_string(text: str) -> str:
    """By hand, as a library's next version could spell it otherwise and so change a pinned hash."""
    if "'''" not in text and text.replace("\n", "").isprintable():
        return f"'''\n{text}'''"
    return json.dumps(text, ensure_ascii=False).replace("\x7f", "\\u007f")
