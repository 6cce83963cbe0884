"""Finding the tools in a JSON file, in the forms that OpenAI's APIs and MCP servers use."""

import json
from pathlib import Path
from typing import Any, NamedTuple

from ....source.canonical import MAX_JSON_CHARACTERS, strict_json
from ....source.errors import InputError

MAX_TOOLS = 512
_MAX_BYTES = 4 * MAX_JSON_CHARACTERS
_LONGEST_QUOTE = 60


class ListedTool(NamedTuple):
    """A tool as the file has it."""

    name: str
    description: str
    #: The JSON schema of its arguments.
    schema: dict[str, Any]


class Listing(NamedTuple):
    """A file's tools, and what else it holds."""

    tools: list[ListedTool]
    notes: list[str]


def read_listing(file: Path) -> Listing:
    """Raises InputError unless the file has at least one function tool, and none is malformed."""
    found = _read_json(file)
    if isinstance(found, dict) and "result" in found:
        found = found["result"]
    notes: list[str] = []
    if isinstance(found, dict):
        if found.get("nextCursor"):
            notes.append("the file is one page of a longer list, as it has a nextCursor")
        is_one_tool = "name" in found or "function" in found
        found = found.get("tools", found.get("functions", [found] if is_one_tool else None))
    if not isinstance(found, list):
        raise InputError(
            f"{file}: must be a list of OpenAI function schemas or of MCP tools, "
            'alone or under "tools"'
        )
    if len(found) > MAX_TOOLS:
        raise InputError(f"{file}: has {len(found):,} tools, and the most is {MAX_TOOLS}")

    tools: list[ListedTool] = []
    for number, entry in enumerate(found, start=1):
        if isinstance(entry, dict) and entry.get("type", "function") != "function":
            notes.append(f"tool {number} is left out, as its type is {quoted(entry['type'])}")
        else:
            tools.append(_tool(entry, f"{file}: tool {number}"))
    if not tools:
        raise InputError(f"{file}: has no function tool")
    return Listing(tools, notes)


def quoted(value: object) -> str:
    """A value of the file on one short line of printable ASCII, for a message or a comment."""
    text = json.dumps(value).replace("\x7f", "\\u007f")
    return text if len(text) <= _LONGEST_QUOTE else text[:_LONGEST_QUOTE] + "..."


def _read_json(file: Path) -> Any:
    try:
        with file.open("rb") as stream:
            content = stream.read(_MAX_BYTES + 1)
        if len(content) > _MAX_BYTES:
            raise InputError(f"{file}: is longer than {MAX_JSON_CHARACTERS:,} characters")
        return strict_json(content.decode("utf-8-sig"))
    except OSError as error:
        raise InputError(f"{file}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise InputError(f"{file}: is not UTF-8 text; save it as that") from None
    except ValueError as error:
        cause = error.__context__
        line = f":{cause.lineno}" if isinstance(cause, json.JSONDecodeError) else ""
        raise InputError(f"{file}{line}: {error}") from None


def _tool(entry: object, place: str) -> ListedTool:
    function = entry.get("function", entry) if isinstance(entry, dict) else None
    if not isinstance(function, dict) or not isinstance(function.get("name"), str):
        raise InputError(f"{place} must be an object with a name")
    description = function.get("description") or ""
    if not isinstance(description, str):
        raise InputError(f"{place} has a description that is not text")
    keys = [key for key in ("parameters", "inputSchema", "input_schema") if function.get(key)]
    schema = function[keys[0]] if keys else {}
    if not isinstance(schema, dict):
        raise InputError(f"{place} has {keys[0]} that are not a JSON schema")
    return ListedTool(function["name"], description, schema)
