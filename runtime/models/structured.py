"""A server's structured output: asking for it, and telling whether it was given."""

import json
from typing import Any

from ...source.canonical import strict_json
from .interface import Reply

_REFUSING_STATUSES = (400, 413, 422, 501)


def response_format(schema: str) -> dict[str, Any]:
    """The parameter that asks for a reply within the schema."""
    named = {"name": "reply", "schema": json.loads(schema)}
    return {"response_format": {"type": "json_schema", "json_schema": named}}


def may_refuse_a_schema(status: int | None, body: str) -> bool:
    """Whether the same request is worth sending without one. Servers word this in many ways."""
    names_it = "schema" in body.lower() or "grammar" in body.lower()
    return status in _REFUSING_STATUSES or (status == 500 and names_it)


def keeps_to(reply: Reply, schema: str) -> bool:
    """Some servers take the parameter and ignore it. A reply that was cut off shows nothing."""
    # It is slow to import.
    from jsonschema import Draft202012Validator

    try:
        written = strict_json(reply.answer())
    except ValueError:
        return reply.truncated
    return Draft202012Validator(json.loads(schema)).is_valid(written)
