"""Writing a toolset's prompts from its schemas. Releases pin them: what is written for given schemas never changes."""

import json
import re
import tomllib
from collections.abc import Collection, Mapping, Sequence
from typing import Any

from ..source.schema import Argument, Tool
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
- other_relation: anything else, such as plain comparisons, superlatives and bounds ("more than 12").
4. missing_evidence: a tool would check it, but an operand is not in the grounding.
5. undefined_result: a tool would check it, but the operands visibly have no result, as with a base of zero."""
# By the kind of argument: how the rule opens, which tells whether a prompt has it already, and how it goes on.
_RULES = {
    "number": (
        "Numbers are strings of plain decimals",
        ', as printed but without separators or symbols: $1,234.50 is "1234.50" and (1,234) is "-1234".',
    ),
    "date": (
        "Dates are strings",
        ' in the form YYYY-MM-DD, however they are printed: 3 May 2021 is "2021-05-03".',
    ),
    "text": ("Names are strings", ", exactly as printed."),
    "places": ("decimal_places is an integer", ": how many decimals the claim writes."),
    "mask": (
        "holds Booleans",
        ". For named items, list only those, in the order named, all true. For a condition, list every row in order.",
    ),
}


def write_prompt(
    title: str,
    size: str,
    base: Prompt | None,
    tools: Sequence[Tool],
    rules: Sequence[str],
    added: Mapping[str, str],
    dropped: Collection[str],
) -> Prompt:
    """The "full" or "compact" prompt of `base` with more tools and rules, and with reasons added or dropped."""
    model = base or packaged_prompt("v1" if size == "full" else "v1-compact")
    system = model.system
    if size == "full":
        system = system if base else system.partition("TOOLS\n")[0] + _SECTIONS
        system = _full_text(system, tools, rules, added, dropped)
    *schemas, defer = json.loads(json.dumps(model.tools))
    reason = defer["function"]["parameters"]["properties"]["reason"]
    reasons = [name for name in (reason["enum"] if base else REASONS) if name not in dropped]
    at = reasons.index("other_relation")
    reason["enum"] = [*reasons[:at], *added, *reasons[at:]]
    schemas = [*(schemas if base else ()), *map(_schema, tools), defer]
    fields = {
        "system": system + "\n",
        "user": tomllib.loads(model.content.decode())["user"],
        "tools": "[\n"
        + ",\n".join(f"  {json.dumps(schema, ensure_ascii=False)}" for schema in schemas)
        + "\n]\n",
    }
    header = f"# The {size} selector contract of the toolset {title}. Releases pin this file's SHA-256.\n"
    return parse_prompt(
        (header + "".join(f"\n{key} = {_toml(text)}\n" for key, text in fields.items())).encode()
    )


def _full_text(
    system: str,
    tools: Sequence[Tool],
    rules: Sequence[str],
    added: Mapping[str, str],
    dropped: Collection[str],
) -> str:
    listing = ""
    for tool in tools:
        listing += f"\n{tool.name}\n- {', '.join(tool.arguments)}: {tool.description}"
        listing += "".join(
            f"\n  {name}: {argument.description}" for name, argument in tool.arguments.items()
        )
    system = system.replace("\n\nARGUMENTS\n", f"{listing}\n\nARGUMENTS\n", 1)
    kinds = {kind: name for tool in tools for name, kind in tool.kinds.items()}
    general = [
        f"{kinds[kind] + ' ' if kind == 'mask' else ''}{opening}{rest}"
        for kind, (opening, rest) in _RULES.items()
        if (kind in kinds or f"{kind}s" in kinds) and opening not in system
    ]
    system = system.replace(
        "\n\nDEFERRING\n", "".join(f"\n- {r}" for r in (*general, *rules)) + "\n\nDEFERRING\n", 1
    )
    for name in dropped:
        system = re.sub(rf"\n- {name}: .*", "", system)
    own = "".join(f"\n- {name}: {meaning}" for name, meaning in added.items())
    return system.replace("\n- other_relation: ", f"{own}\n- other_relation: ", 1)


def _schema(tool: Tool) -> dict[str, Any]:
    properties = {name: _property(argument) for name, argument in tool.arguments.items()}
    parameters = {
        "type": "object",
        "properties": properties,
        "required": [*properties],
        "additionalProperties": False,
    }
    return {
        "type": "function",
        "function": {"name": tool.name, "description": tool.description, "parameters": parameters},
    }


def _property(argument: Argument) -> dict[str, Any]:
    item = {"type": {"places": "integer", "mask": "boolean"}.get(argument.kind, "string")}
    if argument.kind in ("date", "dates"):
        item["format"] = "date"
    many = argument.kind in ("numbers", "dates", "texts", "mask")
    return {
        **({"type": "array", "items": item} if many else item),
        "description": argument.description,
    }


def _toml(text: str) -> str:
    literal = "'''" not in text and text.replace("\n", "").isprintable()
    return (
        f"'''\n{text}'''"
        if literal
        else json.dumps(text, ensure_ascii=False).replace("\x7f", "\\u007f")
    )
