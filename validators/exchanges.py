"""The reply contracts, run over a user's file of requests and their replies."""

from collections.abc import Iterator
from typing import Any

import msgspec

from ..source.errors import InputError
from ..source.lines import read_lines
from .replies import Kind, ReplyCheck, verify_exchange, verify_reply

_ROLES = ("system", "developer", "user", "assistant", "tool", "function")


class _Exchange(msgspec.Struct):
    messages: list[dict[str, Any]]
    response: Any
    kind: Kind | None = None
    tools: list[Any] | None = None
    tool_choice: Any = None
    response_format: dict[str, Any] | None = None


def check_exchanges(path: str) -> Iterator[ReplyCheck]:
    """Whether the reply on each line has the form that its request asked for."""
    for place, line in read_lines(path):
        exchange = _decode(place, line)
        if exchange.kind:
            yield verify_reply(exchange.kind, exchange.messages, exchange.response)
        else:
            yield verify_exchange(msgspec.structs.asdict(exchange), exchange.response)


def _decode(place: str, line: str) -> _Exchange:
    try:
        exchange = msgspec.json.decode(line, type=_Exchange)
    except (msgspec.DecodeError, RecursionError) as error:
        raise InputError(
            f"{place}: {error}; see `tooldefer contract --help` for what a line holds"
        ) from None
    # A misspelt role would hide its prompt, and the line would seem to have no contract.
    if any(message.get("role") not in _ROLES for message in exchange.messages):
        raise InputError(f"{place}: each message's role is one of {', '.join(_ROLES)}")
    return exchange
