"""Canonical JSON out, strict JSON in."""

import json
from collections.abc import Iterable
from typing import Any, NoReturn

import msgspec

from .trajectory import Trajectory

MAX_JSON_CHARACTERS = 4_000_000
MAX_JSON_DEPTH = 64

_ENCODER = msgspec.json.Encoder()
_ROW_DECODER = msgspec.json.Decoder(Trajectory)


def canonical_json(value: object) -> str:
    """Unescaped UTF-8, no spaces, keys in the order given."""
    return _ENCODER.encode(value).decode()


def encode_rows(rows: Iterable[Trajectory]) -> bytes:
    """The rows as canonical JSONL, which is how a release stores them."""
    return _ENCODER.encode_lines(rows)


def decode_row(line: bytes | str) -> Trajectory:
    """One trajectory in any JSON spelling. Raises ValueError, which names the field at fault."""
    try:
        return _ROW_DECODER.decode(line)
    except msgspec.DecodeError as error:
        raise ValueError(str(error)) from None
    except RecursionError:
        raise ValueError("JSON is nested too deeply") from None


def strict_json(text: str) -> Any:
    """One JSON value.

    Raises ValueError also for duplicate keys, NaN, lone surrogates, and input past the limits.
    """
    if len(text) > MAX_JSON_CHARACTERS:
        raise ValueError(f"JSON is longer than {MAX_JSON_CHARACTERS:,} characters")
    too_deep = ValueError(f"JSON is nested more than {MAX_JSON_DEPTH} levels deep")
    try:
        value = json.loads(text, object_pairs_hook=_unique_keys, parse_constant=_refuse_constant)
    except RecursionError:
        raise too_deep from None
    except json.JSONDecodeError as error:
        raise ValueError(f"not valid JSON: {error.msg} at character {error.pos + 1}") from None
    if _nested_too_deeply(value):
        raise too_deep
    try:
        _ENCODER.encode(value)
    except UnicodeEncodeError:
        raise ValueError("JSON holds a lone surrogate, which is not text") from None
    return value


def _unique_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    members: dict[str, Any] = {}
    for key, value in pairs:
        if key in members:
            raise ValueError(f"JSON repeats the key {key[:40]!a}")
        members[key] = value
    return members


def _refuse_constant(name: str) -> NoReturn:
    raise ValueError(f"{name} is not JSON")


def _nested_too_deeply(value: object) -> bool:
    level = [value]
    for _ in range(MAX_JSON_DEPTH + 1):
        containers = [item for item in level if isinstance(item, dict | list)]
        if not containers:
            return False
        level = []
        for container in containers:
            level += container.values() if isinstance(container, dict) else container
    return True
