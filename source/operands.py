"""The identity of a call's operands, which no two splits may share."""

from collections.abc import Mapping
from typing import Any

from .roles import Role

_FROM_GROUNDING = frozenset((Role.OPERAND, Role.EXPANDED, Role.TEXT))


def operand_key(arguments: Mapping[str, Any], roles: Mapping[str, Role]) -> str:
    """The call's operands as a set, whatever their order or use. Empty if it has none."""
    operands: set[str] = set()
    for name, role in roles.items():
        value = arguments.get(name)
        if role in _FROM_GROUNDING and value is not None:
            operands.update(value if isinstance(value, list) else (value,))
    return " ".join(sorted(operands))
