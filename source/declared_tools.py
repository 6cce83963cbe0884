"""What turns a toolset's plain functions into registry tools.

These definitions are copied into every such registry, and so are part of its hash. They are never edited.
"""

import re
from collections.abc import Callable
from datetime import date
from decimal import Decimal
from fractions import Fraction
from typing import Any

from .deterministic_tools import (
    MAX_PLACES,
    TOOL_FUNCTIONS,
    Arguments,
    ToolError,
    Verdict,
    compare,
    divide,
    expect_keys,
    read_integer,
    read_mask,
    read_quantity,
    read_vector,
)


def read_argument(value: object, name: str, kind: str) -> Any:
    if kind == "places":
        return read_integer(value, name, MAX_PLACES)
    if kind == "mask":
        return list(read_mask(value))
    if kind in ("numbers", "dates", "texts"):
        return [read_argument(item, f"each item of {name}", kind[:-1]) for item in read_vector(value, name)]
    if kind == "number":
        return Fraction(read_quantity(value, name))
    if kind == "text":
        if not isinstance(value, str) or not 1 <= len(value) <= 1000:
            raise ToolError("invalid_value", f"{name} must be a string of 1 to 1000 characters")
        return value
    try:
        if isinstance(value, str) and re.fullmatch(r"[0-9]{4}-[0-9]{2}-[0-9]{2}", value):
            return date.fromisoformat(value)
    except ValueError:
        pass
    raise ToolError("invalid_value", f'{name} must be a date like "2021-05-03"')


def judge_result(actual: Any, claimed: Any, places: int | None) -> Verdict:
    if not isinstance(claimed, Fraction):
        if type(actual) is not type(claimed):
            raise TypeError(f"the tool returned a {type(actual).__name__}, but claimed is a {type(claimed).__name__}")
        return str(actual).casefold() == str(claimed).casefold(), str(actual), str(claimed)
    if type(actual) not in (int, Fraction, Decimal):
        raise TypeError(f"the tool returned a {type(actual).__name__}, not an int, a Fraction or a Decimal")
    top, bottom = actual.as_integer_ratio()
    if places is None and top * 10**200 % bottom:
        raise ValueError("the result has no exact decimal form, so the tool needs decimal_places")
    rounded = divide(Decimal(top), Decimal(bottom), 200 if places is None else places)
    return compare(rounded, divide(Decimal(claimed.numerator), Decimal(claimed.denominator), 40))


def register_tool(name: str, function: Callable[..., Any], kinds: dict[str, str]) -> None:
    """Add a tool whose function works out the actual value from the operands. It has two more error codes:

    undefined_result    the function raised ValueError or ArithmeticError, as for a division by zero
    tool_failed         it raised anything else, or returned a value of the wrong type
    """

    def run(arguments: Arguments) -> Verdict:
        expect_keys(arguments, *kinds)
        operands = {key: read_argument(arguments[key], key, kind) for key, kind in kinds.items()}
        lengths = {len(operand) for operand in operands.values() if isinstance(operand, list)}
        if "mask" in kinds.values() and len(lengths) > 1:
            raise ToolError("length_mismatch", "the mask and the lists must have the same length")
        claimed, places = operands.pop("claimed"), operands.pop("decimal_places", None)
        try:
            return judge_result(function(**operands), claimed, places)
        except (ValueError, ArithmeticError) as error:
            raise ToolError("undefined_result", f"{type(error).__name__}: {error}") from None
        except (Exception, SystemExit) as error:
            raise ToolError("tool_failed", f"{type(error).__name__}: {error}") from None

    TOOL_FUNCTIONS[name] = run
