"""The contract of the v1 toolset."""

from pathlib import Path

from ..prompt.selector import packaged_prompt
from ..source import deterministic_tools
from ..source.roles import Role
from . import oracle
from .contract import Contract, Operation
from .relations import RELATIONS

_COUNT = {"operation": Role.CHOICE, "include": Role.MASK, "claimed": Role.CLAIMED}
_SUM = {
    "operation": Role.CHOICE,
    "values": Role.OPERAND,
    "include": Role.MASK,
    "claimed": Role.CLAIMED,
}
_BASIS = {"operation": Role.CHOICE, "amounts": Role.OPERAND, "multipliers": Role.RATES}
_EXTREME = {**_BASIS, "claimed_index": Role.CLAIMED_INDEX}
_TOTAL = {**_BASIS, "claimed": Role.CLAIMED, "decimal_places": Role.PRECISION}
_SCALED = {"value": Role.EXPANDED, "coefficient": Role.CLAIMED, "multiplier": Role.CLAIMED_SCALE}

_ARITHMETIC = "arithmetic_relation_v1"
_MASKED = "masked_aggregate_v1"
_CURRENCY = "currency_relation_v1"


def _percentage(first: str, second: str, claimed: Role = Role.CLAIMED) -> dict[str, Role]:
    return {
        "operation": Role.CHOICE,
        first: Role.OPERAND,
        second: Role.OPERAND,
        "claimed": claimed,
        "decimal_places": Role.PRECISION,
    }


V1 = Contract(
    name="v1",
    registry=Path(deterministic_tools.__file__).read_bytes(),
    execute=deterministic_tools.execute_tool_call,
    prompts={"full": packaged_prompt("v1"), "compact": packaged_prompt("v1-compact")},
    operations=(
        Operation(
            "ratio_percent",
            _ARITHMETIC,
            _percentage("numerator", "denominator"),
            oracle.ratio_percent,
            unit="percent",
        ),
        Operation(
            "percent_change",
            _ARITHMETIC,
            _percentage("old", "new", Role.CLAIMED_CHANGE),
            oracle.percent_change,
            unit="percent",
        ),
        Operation(
            "relative_percent",
            _ARITHMETIC,
            _percentage("larger", "base"),
            oracle.relative_percent,
            unit="percent",
        ),
        Operation("count", _MASKED, _COUNT, oracle.count, unit="other"),
        Operation("sum", _MASKED, _SUM, oracle.masked_sum, unit="operands"),
        Operation("largest", _CURRENCY, _EXTREME, oracle.largest, unit="other"),
        Operation("smallest", _CURRENCY, _EXTREME, oracle.smallest, unit="other"),
        Operation("total", _CURRENCY, _TOTAL, oracle.total, unit="operands"),
        Operation("basis_present", _CURRENCY, _BASIS, oracle.basis_present, unit="other"),
        Operation("basis_absent", _CURRENCY, _BASIS, oracle.basis_absent, unit="other"),
        Operation(
            "scaled_number", "scaled_number_v1", _SCALED, oracle.scaled_number, unit="operands"
        ),
    ),
    reasons=(
        "policy_membership",
        "temporal_status",
        "ownership",
        "entity_field",
        "absolute_difference",
        "average",
        "converted_difference",
        "affine_conversion",
        "multi_call",
        "partial_claim",
        "missing_evidence",
        "undefined_result",
        "other_relation",
    ),
    relations=RELATIONS,
)
