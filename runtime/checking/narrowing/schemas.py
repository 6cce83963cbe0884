"""The few forms of JSON Schema that narrowing uses. Each allows only so long a text."""

from collections.abc import Collection, Iterable
from typing import Any

from ....source.canonical import canonical_json

Schema = dict[str, Any]

BOOLEAN: Schema = {"type": "boolean"}
# A longer list of values is written once, and referred to.
_MOST_VALUES_IN_PLACE = 3


def one_of(values: Iterable[Any]) -> Schema:
    """Any of these values. With none it is the empty dict, for the caller to leave out."""
    distinct = list({canonical_json(value): value for value in values}.values())
    return {"enum": distinct} if distinct else {}


def any_of(schemas: Iterable[Schema]) -> Schema:
    """What any of these allows. With none it is the empty dict, as for `one_of`."""
    distinct = list({canonical_json(schema): schema for schema in schemas if schema}.values())
    if len(distinct) > 1:
        return {"anyOf": distinct}
    return distinct[0] if distinct else {}


def list_of(item: Schema, fewest: int, most: int) -> Schema:
    """A list of so many items, or the empty dict if there is no item."""
    return {"type": "array", "items": item, "minItems": fewest, "maxItems": most} if item else {}


def call_schema(tool: str, arguments: dict[str, Schema], optional: Collection[str] = ()) -> Schema:
    """A call to the tool, with its arguments in this order."""
    return _object({"name": {"const": tool}, "arguments": _object(arguments, optional)})


def union(calls: list[Schema]) -> Schema:
    """The whole schema of a reply that is one of these calls."""
    names: dict[str, str] = {}
    definitions: dict[str, Schema] = {}

    def shortened(part: Any) -> Any:
        if isinstance(part, list):
            return [shortened(item) for item in part]
        if not isinstance(part, dict):
            return part
        values = part.get("enum")
        if isinstance(values, list) and len(values) > _MOST_VALUES_IN_PLACE:
            name = names.setdefault(canonical_json(values), f"values{len(names)}")
            definitions[name] = part
            return {"$ref": f"#/$defs/{name}"}
        return {key: shortened(value) for key, value in part.items()}

    return {"anyOf": shortened(calls), "$defs": definitions}


def _object(properties: dict[str, Schema], optional: Collection[str] = ()) -> Schema:
    return {
        "type": "object",
        "properties": properties,
        "required": [name for name in properties if name not in optional],
        "additionalProperties": False,
    }
