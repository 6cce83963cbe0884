"""The frame for tools with choices, years, optional arguments, floats or packages.

These definitions are copied into the registry of every toolset that has such a tool, and so are
part of its hash. They are never edited.
"""

import inspect
from collections.abc import Callable
from decimal import Decimal
from fractions import Fraction
from typing import Any

from .declared_tools import judge_result, read_argument
from .deterministic_tools import TOOL_FUNCTIONS, Arguments, ToolError, Verdict


def read_flexible_argument(value: object, name: str, kind: str | list[Any]) -> Any:
    """An argument as its tool takes it. The kind of a choice is the list of its values."""
    if isinstance(kind, list):
        if not any(type(value) is type(choice) and value == choice for choice in kind):
            raise ToolError("invalid_value", f"{name} must be one of: {', '.join(map(str, kind))}")
        return value
    if kind == "boolean":
        if not isinstance(value, bool):
            raise ToolError("invalid_value", f"{name} must be true or false")
        return value
    if kind == "year":
        if not (isinstance(value, str) and len(value) == 4 and value.isascii() and value.isdigit()):
            raise ToolError("invalid_value", f'{name} must be a year like "2021"')
        return int(value)
    return read_argument(value, name, kind)


def fractions_as_floats(value: Any) -> Any:
    """An operand for a tool that computes in floats."""
    if isinstance(value, list):
        return [fractions_as_floats(item) for item in value]
    return float(value) if isinstance(value, Fraction) else value


def plain_tool_result(value: Any, floats: bool) -> Any:
    """A result in Python's own types. A float keeps 14 digits, as those after them are noise."""
    if callable(getattr(value, "item", None)):
        value = value.item()
    if isinstance(value, complex):
        raise ValueError("the result is not a real number")
    return Decimal(f"{value:.14g}") if floats and isinstance(value, float) else value


def call_with_operands(function: Callable[..., Any], operands: dict[str, Any]) -> Any:
    """An operand that is left out is the parameter's default, or else None."""
    left_out = {
        name: None
        for name, parameter in inspect.signature(function).parameters.items()
        if name not in operands and parameter.default is parameter.empty
    }
    return function(**operands, **left_out)


def register_flexible_tool(
    name: str,
    function: Callable[..., Any],
    kinds: dict[str, Any],
    optional: list[str],
    floats: bool,
) -> None:
    """Add a tool whose function works out the actual value. Its errors are `register_tool`'s.

    An optional argument may be left out, null or an empty list, which all mean the same.
    """

    def run(arguments: Arguments) -> Verdict:
        given = {
            key: value
            for key, value in arguments.items()
            if key not in optional or value not in (None, [])
        }
        if not kinds.keys() - set(optional) <= given.keys() <= kinds.keys():
            listed = ", ".join(f"{key} (optional)" if key in optional else key for key in kinds)
            raise ToolError("wrong_arguments", f"the arguments must be exactly: {listed}")
        operands = {
            key: read_flexible_argument(given[key], key, kind)
            for key, kind in kinds.items()
            if key in given
        }
        lengths = {len(operand) for operand in operands.values() if isinstance(operand, list)}
        if "mask" in kinds.values() and len(lengths) > 1:
            raise ToolError("length_mismatch", "the mask and the lists must have the same length")
        claimed, places = operands.pop("claimed"), operands.pop("decimal_places", None)
        if floats:
            operands = {key: fractions_as_floats(value) for key, value in operands.items()}
        try:
            actual = plain_tool_result(call_with_operands(function, operands), floats)
            return judge_result(actual, claimed, places)
        except (ValueError, ArithmeticError) as error:
            raise ToolError("undefined_result", f"{type(error).__name__}: {error}") from None
        except (Exception, SystemExit) as error:
            raise ToolError("tool_failed", f"{type(error).__name__}: {error}") from None

    TOOL_FUNCTIONS[name] = run
