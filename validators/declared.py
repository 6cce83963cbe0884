"""The contract of a declared toolset. Its author's oracles work on values that are re-read here."""

import re
from collections.abc import Callable, Mapping
from datetime import date
from decimal import Context, Decimal
from fractions import Fraction
from functools import partial
from typing import Any

from ..prompt.selector import Prompt
from ..prompt.writing import REASONS, write_prompt
from ..source.arguments import Argument
from ..source.flexible_tools import call_with_operands, fractions_as_floats, plain_tool_result
from ..source.registry import Registry
from ..source.roles import Role
from ..source.schema import Declaration, Function, Tool, Twin
from ..source.text.dates import read_date
from ..source.text.numbers import read_numbers
from ..source.text.words import stems_of
from ..source.usercode import describe, place_of
from .contract import Contract, Operation, Relation
from .options import has_evidence, read_option
from .oracle import exact, rounds_to
from .reading import Fault, Reading
from .relations import RELATIONS, Test, bounds, states
from .v1 import V1

ReadOperands = Callable[[Reading], dict[str, Any]]

_A_FACT = Argument("text", "An operand of a twin that stands in the grounding.")
_DECODERS: dict[str, Callable[[Any], Any]] = {
    "number": exact,
    "date": date.fromisoformat,
    "year": int,
}


def prompts_of(declaration: Declaration) -> dict[str, Prompt]:
    """The full and the compact prompt, written from what the author declared."""
    return {size: write_prompt(declaration, size) for size in V1.prompts}


def contract_of(
    declaration: Declaration, registry: Registry, prompts: Mapping[str, Prompt]
) -> Contract:
    """The contract of a declared toolset, with all of v1's that it keeps."""
    inherited = V1.operations if declaration.extends_v1 else ()
    kinds = {kind for tool in declaration.tools for kind in tool.kinds.values()}
    return Contract(
        name=declaration.name,
        registry=registry.content,
        execute=registry.execute,
        prompts=prompts,
        operations=(*inherited, *(_operation(tool, declaration) for tool in declaration.tools)),
        reasons=reasons_of(declaration),
        relations=_relations(declaration),
        read_text=_read_text if kinds & {"date", "dates"} else None,
        dropped=declaration.dropped,
    )


def reasons_of(declaration: Declaration) -> tuple[str, ...]:
    """All of a toolset's reasons to defer: those that it keeps, and then its own."""
    given = V1.reasons if declaration.extends_v1 else REASONS
    kept = [reason for reason in given if reason not in declaration.dropped]
    return (*kept, *declaration.reasons)


def _relations(declaration: Declaration) -> dict[str, Relation]:
    relations: dict[str, Relation] = {}
    if declaration.extends_v1:
        for name, relation in V1.relations.items():
            if relation.reason not in declaration.dropped:
                relations[name] = relation
    relations["absent"] = RELATIONS["absent"]
    relations["stated"] = Relation("entity_field", _agrees("claimed"))
    for tool in declaration.tools:
        relations |= _derived_relations(tool)
    for declared in declaration.claims:
        if isinstance(declared.target, Twin):
            relations[declared.relation] = _twin_relation(declared.target)
    return relations


def _read_text(text: str) -> list[str]:
    day = read_date(text)
    return [day.isoformat()] if day else []


def _vocabulary(tool: Tool, declaration: Declaration) -> frozenset[str]:
    """The stems of all that the author wrote of a tool: its descriptions and its wordings."""
    texts = [tool.description, *(given.description for given in tool.arguments.values())]
    for given in tool.arguments.values():
        for value, words in given.words.items():
            texts += [str(value), *words]
    for claims in declaration.claims:
        if claims.target is tool and not isinstance(claims.wordings, str):
            texts += claims.wordings
    return stems_of(re.sub(r"\{[^{}]*\}", " ", " ".join(texts)))


def _operation(tool: Tool, declaration: Declaration) -> Operation:
    kinds = tool.kinds

    def oracle(call: Mapping[str, Any]) -> bool:
        given = [name for name in tool.operands if call.get(name) not in (None, [])]
        operands = {name: _decode(call[name], kinds[name]) for name in given}
        actual = _ask(tool.oracle, _as_taken(tool, operands))
        if kinds["claimed"] != "number":
            return str(actual).casefold() == call["claimed"].casefold()
        number = _number(actual, tool.oracle)
        if "decimal_places" in call:
            return rounds_to(number, exact(call["claimed"]), call["decimal_places"])
        return number == exact(call["claimed"])

    return Operation(
        family=tool.family,
        tool=tool.name,
        roles=tool.roles,
        oracle=oracle,
        cue=tool.cue,
        unit=tool.unit,
        vocabulary=_vocabulary(tool, declaration),
        declared=tool.arguments,
    )


def _decode(value: Any, kind: str) -> Any:
    """An argument of a call, as an oracle takes it."""
    decode = _DECODERS.get(kind.removesuffix("s"))
    if decode is None:
        return value
    return [decode(item) for item in value] if isinstance(value, list) else decode(value)


def _derived_relations(tool: Tool) -> dict[str, Relation]:
    """What the twins of a tool's own claims assert: a bound on its value, or that and a fact."""
    operands = partial(_tool_operands, tool)
    states_value = _gives(tool.oracle, operands, tool.signed)
    repeats_fact = _agrees("also")
    explain = partial(_explain, tool.oracle, operands)

    def formula(reading: Reading) -> Fraction:
        return _number(_ask(tool.oracle, operands(reading)), tool.oracle)

    def both_hold(reading: Reading) -> bool:
        # The second clause is read even where the first is false, so its evidence is checked.
        verdicts = [states_value(reading), repeats_fact(reading)]
        return all(verdicts)

    is_bounded = bounds(formula, change=tool.signed)
    return {
        tool.bound_relation: Relation("other_relation", is_bounded, explain),
        tool.aside_relation: Relation("partial_claim", both_hold, explain),
    }


def _twin_relation(twin: Twin) -> Relation:
    kinds = twin.kinds
    if "include" in kinds:
        kinds["include"] = "mask"
    operands = partial(_all_operands, kinds=kinds, declared=twin.arguments)

    def undefined(reading: Reading) -> bool:
        result = _ask(twin.oracle, operands(reading), undefined=(ValueError, ArithmeticError))
        if result is not None:
            raise Fault("the claim is deferred as undefined, but its oracle gives a result")
        return False

    if twin.reason == "undefined_result":
        return Relation(twin.reason, undefined)
    holds = _gives(twin.oracle, operands, twin.signed)
    return Relation(twin.reason, holds, explain=partial(_explain, twin.oracle, operands))


def _explain(oracle: Function, read: ReadOperands, reading: Reading) -> str:
    operands = read(reading)
    given = ", ".join(f"{name}={_shown(value)}" for name, value in operands.items())
    found = f"the oracle at {place_of(oracle)} gives {_shown(_ask(oracle, operands))} for {given}"
    return f"{found}. It and the value of the Claim behind this row must be one calculation"


def _shown(value: object) -> str:
    if isinstance(value, list):
        return f"[{', '.join(map(_shown, value))}]"
    if isinstance(value, Fraction):
        return str(Context(prec=12).divide(value.numerator, value.denominator))
    return str(value)


def _gives(oracle: Function, operands: ReadOperands, signed: bool) -> Test:
    """The claim states what the oracle makes of its evidence."""

    def holds(reading: Reading) -> bool:
        actual = _ask(oracle, operands(reading))
        if isinstance(actual, date):
            return read_date(reading.text("claimed", "claim")) == actual
        if isinstance(actual, str):
            return reading.text("claimed", "claim").casefold() == actual.casefold()
        return states(lambda _: _number(actual, oracle), change=signed)(reading)

    return holds


def _agrees(name: str) -> Test:
    """The claim repeats a fact of the grounding."""

    def holds(reading: Reading) -> bool:
        stated = _read(reading, name, kind="", field="claim")
        actual = _read(reading, "actual", kind="")
        if isinstance(stated, Fraction) and reading.qualifier(name):
            raise Fault("the claim does not restate the figure plainly")
        return str(stated).casefold() == str(actual).casefold()

    return holds


def _tool_operands(tool: Tool, reading: Reading) -> dict[str, Any]:
    """The operands of a twin that is derived from a tool's claim, as its oracle takes them."""
    kinds = {name: tool.kinds[name] for name in tool.operands}
    return _as_taken(tool, _all_operands(reading, kinds, tool.arguments))


def _all_operands(
    reading: Reading, kinds: Mapping[str, str], declared: Mapping[str, Argument]
) -> dict[str, Any]:
    """A deferred claim's facts and choices, without the optional ones that it lacks."""
    declared = dict.fromkeys(kinds, _A_FACT) | dict(declared)
    plain: dict[str, Any] = {}
    facts: dict[str, str] = {}
    for name, kind in kinds.items():
        if declared[name].role(name) in (Role.OPTION, Role.FROM_CLAIM):
            value = read_option(name, declared, reading)
            if value is not None:
                plain[name] = _decode(value, kind)
        elif has_evidence(name, reading) or not declared[name].optional:
            facts[name] = kind
    return _operands(reading, facts) | plain


def _as_taken(tool: Tool, operands: dict[str, Any]) -> dict[str, Any]:
    if not tool.floats:
        return operands
    return {name: fractions_as_floats(value) for name, value in operands.items()}


def _operands(reading: Reading, kinds: Mapping[str, str]) -> dict[str, Any]:
    """The values of a deferred claim's evidence, by the oracle's names for them."""
    operands: dict[str, Any] = {}
    for name, kind in kinds.items():
        if kind == "mask":
            continue
        if f"{name}[0]" in reading.spans:
            operands[name] = [_read(reading, item, kind) for item in reading.items(name)]
        else:
            operands[name] = _read(reading, name, kind)
    if "include" in kinds:
        rows = next((value for value in operands.values() if isinstance(value, list)), None)
        operands["include"] = reading.mask(len(rows or reading.items("include")))
    return operands


def _read(
    reading: Reading, name: str, kind: str, field: str = "grounding"
) -> Fraction | date | int | str:
    """A piece of evidence as its kind of value; without a kind, as what it looks like."""
    text, span = reading.locate(name, field)
    shown = text[span.start : span.end]
    if kind == "year":
        return int(reading.value(name, field))
    if kind.startswith("number") or (not kind and _is_number(shown)):
        return reading.value(name, field)
    if not kind.startswith("text") and (day := read_date(shown)):
        return day
    return reading.text(name, field)


def _is_number(shown: str) -> bool:
    """Whether it is one number in digits, with nothing but signs around it."""
    found = read_numbers(shown)
    rest = shown[: found[0].start] + shown[found[0].end :] if len(found) == 1 else shown
    return not any(map(str.isalnum, rest)) and not shown.isalpha()


def _ask(
    oracle: Function, operands: Mapping[str, Any], undefined: tuple[type[Exception], ...] = ()
) -> Any:
    """What an author's oracle gives; None where it raises one of `undefined`."""
    try:
        return plain_tool_result(call_with_operands(oracle, dict(operands)), floats=True)
    except undefined:
        return None
    except Exception as error:
        raise Fault(f"the oracle fails: {describe(error)}") from None


def _number(value: object, oracle: Function) -> Fraction:
    if isinstance(value, int | Fraction) or (isinstance(value, Decimal) and value.is_finite()):
        return Fraction(value)
    raise Fault(f"{place_of(oracle)}: the oracle returns {value!r}, which is no finite number")
