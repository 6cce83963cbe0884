"""The contract of a declared toolset. Its author's oracles work on values that are re-read here."""

import inspect
from collections.abc import Callable, Mapping
from datetime import date
from decimal import Context, Decimal
from fractions import Fraction
from functools import partial
from typing import Any

from ..prompt.selector import Prompt
from ..prompt.writing import REASONS, write_prompt
from ..source.registry import Registry
from ..source.schema import Declaration, Function, Tool, Twin
from ..source.text.dates import read_date
from ..source.text.numbers import read_numbers
from ..source.usercode import describe, place_of
from .contract import Contract, Operation, Relation
from .oracle import exact, rounds_to
from .reading import Fault, Reading
from .relations import RELATIONS, Test, bounds, states
from .v1 import V1

_DECODERS: dict[str, Callable[[Any], Any]] = {
    "number": exact,
    "date": date.fromisoformat,
    "text": str,
    "mask": bool,
}


def prompts_of(declared: Declaration) -> dict[str, Prompt]:
    """The full and the compact prompt, written from what the author declared."""
    parts = declared.tools, declared.rules, declared.reasons, declared.dropped
    return {
        size: write_prompt(declared.name, size, base if declared.extends_v1 else None, *parts)
        for size, base in V1.prompts.items()
    }


def contract_of(
    declared: Declaration, registry: Registry, prompts: Mapping[str, Prompt]
) -> Contract:
    base, dropped = V1 if declared.extends_v1 else None, declared.dropped
    relations = {
        name: kept
        for name, kept in (base.relations if base else {}).items()
        if kept.reason not in dropped
    }
    relations |= {
        "absent": RELATIONS["absent"],
        "stated": Relation("entity_field", _agrees("claimed")),
    }
    for tool in declared.tools:
        relations |= _derived_relations(tool)
    relations |= {
        c.relation: _twin_relation(c.target) for c in declared.claims if isinstance(c.target, Twin)
    }
    has_dates = any(
        kind.startswith("date") for tool in declared.tools for kind in tool.kinds.values()
    )
    return Contract(
        declared.name,
        registry.content,
        registry.execute,
        prompts,
        (*(base.operations if base else ()), *map(_operation, declared.tools)),
        reasons_of(declared),
        relations,
        _read_text if has_dates else None,
        dropped,
    )


def reasons_of(declared: Declaration) -> tuple[str, ...]:
    given = V1.reasons if declared.extends_v1 else REASONS
    return (*(reason for reason in given if reason not in declared.dropped), *declared.reasons)


def _read_text(text: str) -> list[str]:
    day = read_date(text)
    return [day.isoformat()] if day else []


def _operation(tool: Tool) -> Operation:
    kinds = tool.kinds
    decoders = {name: _DECODERS[kinds[name].removesuffix("s")] for name in tool.operands}

    def oracle(call: Mapping[str, Any]) -> bool:
        operands = {
            name: [decode(item) for item in call[name]]
            if isinstance(call[name], list)
            else decode(call[name])
            for name, decode in decoders.items()
        }
        actual = _ask(tool.oracle, operands)
        if kinds["claimed"] != "number":
            return str(actual).casefold() == call["claimed"].casefold()
        if "decimal_places" in call:
            return rounds_to(
                _number(actual, tool.oracle), exact(call["claimed"]), call["decimal_places"]
            )
        return _number(actual, tool.oracle) == exact(call["claimed"])

    return Operation(tool.family, tool.name, tool.roles, oracle, tool.cue, tool.unit)


def _derived_relations(tool: Tool) -> dict[str, Relation]:
    """What the twins that are made from a tool's own claims assert: a bound on its value, or its value and a fact."""
    kinds = {name: tool.kinds[name] for name in tool.operands}
    head, tail = _gives(tool.oracle, kinds, tool.signed), _agrees("also")

    def formula(reading: Reading) -> Fraction:
        return _number(_ask(tool.oracle, _operands(reading, kinds)), tool.oracle)

    explain = partial(_explain, tool.oracle, kinds)
    return {
        tool.bound_relation: Relation(
            "other_relation", bounds(formula, change=tool.signed), explain
        ),
        tool.aside_relation: Relation(
            "partial_claim", lambda reading: head(reading) & tail(reading), explain
        ),
    }


def _twin_relation(twin: Twin) -> Relation:
    kinds = {
        name: "mask" if name == "include" else ""
        for name in inspect.signature(twin.oracle).parameters
    }

    def undefined(reading: Reading) -> bool:
        if (
            _ask(twin.oracle, _operands(reading, kinds), undefined=(ValueError, ArithmeticError))
            is not None
        ):
            raise Fault("the claim is deferred as undefined, but its oracle gives a result")
        return False

    if twin.reason == "undefined_result":
        return Relation(twin.reason, undefined)
    return Relation(
        twin.reason, _gives(twin.oracle, kinds, twin.signed), partial(_explain, twin.oracle, kinds)
    )


def _explain(oracle: Function, kinds: Mapping[str, str], reading: Reading) -> str:
    operands = _operands(reading, kinds)
    given = ", ".join(f"{name}={_shown(value)}" for name, value in operands.items())
    found = f"the oracle at {place_of(oracle)} gives {_shown(_ask(oracle, operands))} for {given}"
    return f"{found}. It and the value of the Claim behind this row must be one calculation"


def _shown(value: object) -> str:
    if isinstance(value, list):
        return f"[{', '.join(map(_shown, value))}]"
    return str(
        Context(prec=12).divide(value.numerator, value.denominator)
        if isinstance(value, Fraction)
        else value
    )


def _gives(oracle: Function, kinds: Mapping[str, str], signed: bool) -> Test:
    """The claim states what the oracle makes of its evidence."""

    def holds(reading: Reading) -> bool:
        actual = _ask(oracle, _operands(reading, kinds))
        if isinstance(actual, date):
            return read_date(reading.text("claimed", "claim")) == actual
        if isinstance(actual, str):
            return reading.text("claimed", "claim").casefold() == actual.casefold()
        return states(lambda _: _number(actual, oracle), change=signed)(reading)

    return holds


def _agrees(name: str) -> Test:
    """The claim repeats a fact of the grounding."""

    def holds(reading: Reading) -> bool:
        stated, actual = _read(reading, name, "", "claim"), _read(reading, "actual", "")
        if isinstance(stated, Fraction) and reading.qualifier(name):
            raise Fault("the claim does not restate the figure plainly")
        return str(stated).casefold() == str(actual).casefold()

    return holds


def _operands(reading: Reading, kinds: Mapping[str, str]) -> dict[str, Any]:
    operands: dict[str, Any] = {}
    for name, kind in kinds.items():
        if kind != "mask" and f"{name}[0]" in reading.spans:
            operands[name] = [_read(reading, item, kind) for item in reading.items(name)]
        elif kind != "mask":
            operands[name] = _read(reading, name, kind)
    if "include" in kinds:
        rows = next((value for value in operands.values() if isinstance(value, list)), None)
        operands["include"] = reading.mask(len(rows or reading.items("include")))
    return operands


def _read(
    reading: Reading, name: str, kind: str, field: str = "grounding"
) -> Fraction | date | str:
    """A piece of evidence as its kind of value; without a kind, as what it looks like."""
    text, span = reading.locate(name, field)
    shown = text[span.start : span.end]
    if kind.startswith("number") or (not kind and _is_number(shown)):
        return reading.value(name, field)
    return (None if kind.startswith("text") else read_date(shown)) or reading.text(name, field)


def _is_number(shown: str) -> bool:
    found = read_numbers(shown)
    rest = shown[: found[0].start] + shown[found[0].end :] if len(found) == 1 else shown
    return not any(map(str.isalnum, rest)) and not shown.isalpha()


def _ask(
    oracle: Function, operands: Mapping[str, Any], undefined: tuple[type[Exception], ...] = ()
) -> Any:
    try:
        return oracle(**operands)
    except undefined:
        return None
    except Exception as error:
        raise Fault(f"the oracle fails: {describe(error)}") from None


def _number(value: object, oracle: Function) -> Fraction:
    if not isinstance(value, int | Fraction | Decimal):
        raise Fault(
            f"{place_of(oracle)}: the oracle returns {value!r}, not an int, a Fraction or a Decimal"
        )
    return Fraction(value)
