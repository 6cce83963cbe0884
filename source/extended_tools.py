# The registry of the toolset extended. It needs only the standard library: call execute_tool_call(call).
# It was assembled from that toolset's source, and its identity is the SHA-256 of its bytes.


"""The v1 registry: four deterministic tools that check one numeric claim each.

This file needs only the standard library, so the copy inside a release runs as it is:

    >>> execute_tool_call({"name": "masked_aggregate_v1", "arguments":
    ...     {"operation": "count", "include": [True, False, True], "claimed": "2"}})
    {'tool': 'masked_aggregate_v1', 'status': 'ok', 'label': '1', 'actual': '2', 'claimed': '2'}

Its identity is the SHA-256 of its bytes. It is never edited: a change is a new file.

Quantities are strings of plain ASCII decimals with at most 40 digits. Arithmetic is exact. Where a
call has `decimal_places`, the result is rounded once, half to even, and then compared by value.
Label "1" means that the claim is supported and "0" that it is not.

A call that cannot be decided gives {"tool", "status": "error", "code", "message"} and no label:

    invalid_call        not an object with exactly `name` (a string) and `arguments` (an object)
    unknown_tool        no tool has that name
    unknown_operation   `operation` is absent, or not one of the tool's
    wrong_arguments     an argument of the operation is absent, or another is present
    invalid_value       an argument has the wrong type, spelling, range or length
    length_mismatch     two vectors differ in length
    non_positive_base   `denominator`, `old` or `base` is zero or negative
    larger_below_base   `larger` is less than `base`
    missing_multiplier  a multiplier is "" outside the two basis operations
    tie                 more than one item is the extreme
"""

import re
from collections.abc import Callable
from decimal import ROUND_HALF_EVEN, Context, Decimal
from typing import Any

MAX_DIGITS = 40
MAX_PLACES = 12
MAX_ITEMS = 256

Arguments = dict[str, Any]
# Whether the claim is supported, the actual value, and the claimed value.
Verdict = tuple[bool, str, str]

_PLAIN_DECIMAL = re.compile(r"-?[0-9]+(?:\.[0-9]+)?")
# Sums of products of 40-digit quantities need under 200 digits, so this context never rounds.
# Every field is given, so that neither the caller's context nor the default one has any effect.
_EXACT = Context(prec=400, rounding=ROUND_HALF_EVEN, Emin=-999, Emax=999, capitals=1, clamp=0, flags=[], traps=[])
_ZERO, _ONE, _HUNDRED = Decimal(0), Decimal(1), Decimal(100)


class ToolError(Exception):
    """A call that cannot be decided. `execute_tool_call` returns it as data."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(code, message)
        self.code = code
        self.message = message


def expect_keys(arguments: Arguments, *keys: str) -> None:
    if len(arguments) != len(keys) or not all(key in arguments for key in keys):
        raise ToolError("wrong_arguments", f"the arguments must be exactly: {', '.join(keys)}")


def read_operation(arguments: Arguments, *operations: str) -> str:
    operation = arguments.get("operation")
    if not isinstance(operation, str) or operation not in operations:
        raise ToolError("unknown_operation", f"operation must be one of: {', '.join(operations)}")
    return operation


def read_quantity(value: object, name: str) -> Decimal:
    if (
        not isinstance(value, str)
        or (len(value) > MAX_DIGITS and len(value) - ("-" in value) - ("." in value) > MAX_DIGITS)
        or not _PLAIN_DECIMAL.fullmatch(value)
    ):
        raise ToolError("invalid_value", f'{name} must be a string like "-1234.50", of at most {MAX_DIGITS} digits')
    return Decimal(value)


def read_integer(value: object, name: str, highest: int) -> int:
    if type(value) is not int or not 0 <= value <= highest:
        raise ToolError("invalid_value", f"{name} must be an integer from 0 to {highest}")
    return value


def read_vector(value: object, name: str) -> list[Any]:
    if not isinstance(value, list) or not 1 <= len(value) <= MAX_ITEMS:
        raise ToolError("invalid_value", f"{name} must be a list of 1 to {MAX_ITEMS} items")
    return value


def read_quantities(value: object, name: str) -> list[Decimal]:
    return [read_quantity(item, f"each item of {name}") for item in read_vector(value, name)]


def read_mask(value: object) -> list[bool]:
    mask = read_vector(value, "include")
    if not all(type(item) is bool for item in mask):
        raise ToolError("invalid_value", "each item of include must be true or false")
    return mask


def read_included(arguments: Arguments) -> list[Decimal]:
    """The items of `values` that `include` marks."""
    values, mask = read_quantities(arguments["values"], "values"), read_mask(arguments["include"])
    if len(values) != len(mask):
        raise ToolError("length_mismatch", "values and include must have the same length")
    return [value for value, included in zip(values, mask, strict=True) if included]


def read_multiplier(value: object) -> Decimal | None:
    """A positive quantity, or None for "", which says that the grounding gives no rate."""
    if value == "":
        return None
    multiplier = read_quantity(value, "a multiplier")
    if multiplier <= 0:
        raise ToolError("invalid_value", "a multiplier must be positive")
    return multiplier


def multiply(amount: Decimal, multiplier: Decimal | None) -> Decimal:
    if multiplier is None:
        raise ToolError("missing_multiplier", "every amount needs a multiplier")
    return _EXACT.multiply(amount, multiplier)


def subtract(left: Decimal, right: Decimal) -> Decimal:
    return _EXACT.subtract(left, right)


def add_up(values: list[Decimal]) -> Decimal:
    total = _ZERO
    for value in values:
        total = _EXACT.add(total, value)
    return total


def divide(top: Decimal, bottom: Decimal, places: int) -> Decimal:
    """top / bottom for a positive bottom, rounded once, half to even."""
    top_units, top_scale = top.as_integer_ratio()
    bottom_units, bottom_scale = bottom.as_integer_ratio()
    divisor = top_scale * bottom_units
    units, remainder = divmod(top_units * bottom_scale * 10**places, divisor)
    if 2 * remainder > divisor or (2 * remainder == divisor and units % 2):
        units += 1
    return _EXACT.scaleb(Decimal(units), -places)


def spell(value: Decimal) -> str:
    """The value without an exponent, trailing zeros or a negative zero."""
    if not value:
        return "0"
    text = format(value, "f")
    return text.rstrip("0").rstrip(".") if "." in text else text


def compare(actual: Decimal, claimed: Decimal) -> Verdict:
    return actual == claimed, spell(actual), spell(claimed)


_PERCENTAGES = {
    "ratio_percent": ("numerator", "denominator"),
    "percent_change": ("new", "old"),
    "relative_percent": ("larger", "base"),
}


def arithmetic_relation_v1(arguments: Arguments) -> Verdict:
    """One quantity as a percentage of another, or by how many percent it differs from it."""
    operation = read_operation(arguments, *_PERCENTAGES)
    top_name, base_name = _PERCENTAGES[operation]
    expect_keys(arguments, "operation", top_name, base_name, "claimed", "decimal_places")
    top = read_quantity(arguments[top_name], top_name)
    base = read_quantity(arguments[base_name], base_name)
    claimed = read_quantity(arguments["claimed"], "claimed")
    places = read_integer(arguments["decimal_places"], "decimal_places", MAX_PLACES)
    # Sources disagree on the sign of a change from a negative base, so no answer is given.
    if base <= 0:
        raise ToolError("non_positive_base", f"{base_name} must be positive")
    if operation == "relative_percent" and top < base:
        raise ToolError("larger_below_base", "larger must not be less than base")
    if operation != "ratio_percent":
        top = subtract(top, base)
    return compare(divide(multiply(top, _HUNDRED), base, places), claimed)


def masked_aggregate_v1(arguments: Arguments) -> Verdict:
    """How many items a mask includes, or the sum of those that it includes."""
    if read_operation(arguments, "count", "sum") == "count":
        expect_keys(arguments, "operation", "include", "claimed")
        actual = Decimal(sum(read_mask(arguments["include"])))
    else:
        expect_keys(arguments, "operation", "values", "include", "claimed")
        actual = add_up(read_included(arguments))
    return compare(actual, read_quantity(arguments["claimed"], "claimed"))


_CURRENCY_CLAIMS = {
    "largest": ("claimed_index",),
    "smallest": ("claimed_index",),
    "total": ("claimed", "decimal_places"),
    "basis_present": (),
    "basis_absent": (),
}


def currency_relation_v1(arguments: Arguments) -> Verdict:
    """Amounts in several currencies: their extreme, their total, or whether each has a rate."""
    operation = read_operation(arguments, *_CURRENCY_CLAIMS)
    expect_keys(arguments, "operation", "amounts", "multipliers", *_CURRENCY_CLAIMS[operation])
    amounts = read_quantities(arguments["amounts"], "amounts")
    multipliers = [read_multiplier(item) for item in read_vector(arguments["multipliers"], "multipliers")]
    if len(amounts) != len(multipliers):
        raise ToolError("length_mismatch", "amounts and multipliers must have the same length")

    if operation in ("basis_present", "basis_absent"):
        actual = "absent" if any(multiplier is None for multiplier in multipliers) else "present"
        claimed = operation.removeprefix("basis_")
        return actual == claimed, actual, claimed

    converted = [multiply(amount, multiplier) for amount, multiplier in zip(amounts, multipliers, strict=True)]
    if operation == "total":
        places = read_integer(arguments["decimal_places"], "decimal_places", MAX_PLACES)
        return compare(divide(add_up(converted), _ONE, places), read_quantity(arguments["claimed"], "claimed"))

    claimed_index = read_integer(arguments["claimed_index"], "claimed_index", len(amounts) - 1)
    extreme = max(converted) if operation == "largest" else min(converted)
    if converted.count(extreme) > 1:
        raise ToolError("tie", f"more than one amount is the {operation}")
    index = converted.index(extreme)
    return index == claimed_index, str(index), str(claimed_index)


def scaled_number_v1(arguments: Arguments) -> Verdict:
    """Whether coefficient x multiplier, as in "4.94 million", is exactly the value."""
    expect_keys(arguments, "value", "coefficient", "multiplier")
    value = read_quantity(arguments["value"], "value")
    coefficient = read_quantity(arguments["coefficient"], "coefficient")
    return compare(value, multiply(coefficient, read_multiplier(arguments["multiplier"])))


TOOL_FUNCTIONS: dict[str, Callable[[Arguments], Verdict]] = {
    "arithmetic_relation_v1": arithmetic_relation_v1,
    "masked_aggregate_v1": masked_aggregate_v1,
    "currency_relation_v1": currency_relation_v1,
    "scaled_number_v1": scaled_number_v1,
}


def execute_tool_call(call: object) -> dict[str, Any]:
    """Run one call, given as any decoded JSON value. A failure is returned, never raised."""
    name = call.get("name") if isinstance(call, dict) else None
    tool = name if isinstance(name, str) else None
    try:
        if not isinstance(call, dict) or tool is None or len(call) != 2 or not isinstance(call.get("arguments"), dict):
            raise ToolError("invalid_call", "a call has exactly the keys name (a string) and arguments (an object)")
        if tool not in TOOL_FUNCTIONS:
            raise ToolError("unknown_tool", f"name must be one of: {', '.join(TOOL_FUNCTIONS)}")
        supported, actual, claimed = TOOL_FUNCTIONS[tool](call["arguments"])
    except ToolError as error:
        return {"tool": tool, "status": "error", "code": error.code, "message": error.message}
    return {"tool": tool, "status": "ok", "label": "1" if supported else "0", "actual": actual, "claimed": claimed}


from datetime import date
from fractions import Fraction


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


def difference_v1(base: Fraction, value: Fraction) -> Fraction:
    """Check value minus base, in one unit and one currency, or in percentage points."""
    return value - base


def mean_v1(values: list[Fraction], include: list[bool]) -> Fraction:
    """Check the plain average of the included values."""
    included = [value for value, counts in zip(values, include, strict=True) if counts]
    if not included:
        raise ValueError("no value is included")
    return sum(included, Fraction(0)) / len(included)


register_tool("difference_v1", difference_v1, {"base": "number", "value": "number", "claimed": "number", "decimal_places": "places"})


register_tool("mean_v1", mean_v1, {"values": "numbers", "include": "mask", "claimed": "number", "decimal_places": "places"})
