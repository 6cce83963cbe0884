"""Shortcut gates: a classifier that sees too little of a row must do no better than chance.

Verifying recomputes the figures, so a gate never changes under its name. The gates since format 2
score only what tooldefer itself words, so that no user's weights, tables or tools can fail them.
"""

from collections.abc import Callable, Iterator, Sequence
from decimal import Decimal
from functools import partial
from math import sqrt
from typing import NamedTuple

from ...source.canonical import canonical_json
from ...source.roles import Role
from ...source.trajectory import Call, Trajectory
from ..contract import Contract, Operation
from ..v1 import V1
from .classifier import Example, Texts, cross_validate, half_of, pack

# How far above its target a gate may measure by chance.
_STANDARD_ERRORS = 3.5
# A reply counts by its words and the shapes of its numbers, so that a shard has few distinct ones.
_OUTLINE = str.maketrans('123456789"{}:,', "000000000     ")
# Groups come in no order, so a shard's first rows are a sample, and keep a large release cheap.
_MOST_REPLIES = 1024
_V1_OPERATIONS = {operation.family: operation for operation in V1.operations}

Rows = Sequence[Trajectory]


class Gate(NamedTuple):
    """A part of a row that must not give away another."""

    name: str
    sees: str
    predicts: str
    #: The highest true accuracy that is allowed.
    target: float
    #: What it sees of a shard's generated rows.
    texts: Callable[[Rows, Contract], Texts]
    #: The first format whose releases have it.
    since: int = 2


class Score(NamedTuple):
    """How well a gate's classifier did."""

    rows: int
    #: On held-out groups, with both classes weighted equally.
    accuracy: float
    #: The most that the gate's target and chance explain.
    bound: float


def gate_texts(rows: Rows, contract: Contract) -> dict[str, Texts]:
    """What each gate sees of a shard, by its name. Labelled rows have no twins, so are left out."""
    generated = [row for row in rows if not row.origin.is_labelled]
    return {gate.name: gate.texts(generated, contract) for gate in GATES}


def score_gate(gate: Gate, shards: Sequence[Texts]) -> Score | None:
    """The gate's figures on these shards; None if they have too few rows to fit it."""
    outcome = cross_validate(shards)
    # Every manifest lists the gates of format 1, and every release has rows for them.
    if not outcome.is_fitted and gate.since > 1:
        return None
    samples = sum(shard.samples for shard in shards)
    chance = _STANDARD_ERRORS * 0.5 / sqrt(max(samples, 1))
    bound = min(gate.target + chance, 1.0)
    return Score(rows=outcome.rows, accuracy=round(outcome.accuracy, 4), bound=round(bound, 4))


def _groundings(rows: Rows, contract: Contract) -> Texts:
    groundings: dict[str, Example] = {}
    for row in rows:
        if row.group not in groundings:
            groundings[row.group] = Example(row.grounding, half_of(row.group), [0, 0])
        groundings[row.group].rows[row.route == "tool"] += 1
    return pack(list(groundings.values()), samples=len(groundings), closely=False)


def _claims_of_calls(rows: Rows, contract: Contract) -> Texts:
    claims = [_claim(row, row.label == "1") for row in rows if row.route == "tool"]
    return pack(claims, samples=len(claims))


def _temperatures(rows: Rows, contract: Contract) -> Texts:
    chosen = [row for row in rows if row.origin.relation == "temperature"]
    claims = [_claim(row, row.label == "1") for row in chosen]
    # A degree sign would join the number's word, and so hide its last digit.
    spaced = [claim._replace(text=claim.text.replace("°", " °")) for claim in claims]
    return pack(spaced, samples=_groups(chosen))


def _beside_calls(reason: str, rows: Rows, contract: Contract) -> Texts:
    """The claims of a reason, each with that of its twin, if the two have one form of wording."""
    chosen: list[Trajectory] = []
    for call, twin in zip(rows[::2], rows[1::2], strict=False):
        if twin.family != reason or _is_on_a_table(call) or _form(call) != _form(twin):
            continue
        if twin.origin.relation in V1.relations and _v1_operation(call.call, contract):
            chosen += call, twin
    claims = [_claim(row, row.route == "defer") for row in chosen]
    return pack(claims, samples=_groups(chosen))


def _replies(rows: Rows, contract: Contract) -> Texts:
    replies: dict[tuple[str, int], Example] = {}
    sample = rows[:_MOST_REPLIES]
    for row in sample:
        half = half_of(row.group)
        for is_chosen, reply in _both_replies(row):
            text = _outline(reply, row, contract)
            example = replies.setdefault((text, half), Example(text, half, [0, 0]))
            example.rows[is_chosen] += 1
    return pack(list(replies.values()), samples=_groups(sample))


def _both_replies(row: Trajectory) -> Iterator[tuple[bool, Call]]:
    if row.rejected:
        yield True, row.call
        yield False, row.rejected


def _outline(reply: Call, row: Trajectory, contract: Contract) -> str:
    """A reply's words and shapes; only its name, where a user's data or tool gives the rest."""
    if reply.route == "defer":
        return str(reply.arguments.get("reason"))
    operation = _v1_operation(reply, contract)
    if not operation or _is_on_a_table(row):
        return reply.name
    return f"{_order(reply, operation)} {canonical_json(reply).translate(_OUTLINE)}"


def _order(call: Call, operation: Operation) -> str:
    """One word for a call's family, which of its two operands is larger, and its claim's sign."""
    names = [name for name, role in operation.roles.items() if role is Role.OPERAND]
    try:
        first, second = (Decimal(str(call.arguments[name])) for name in names)
        rises = first < second
    except (ArithmeticError, KeyError, ValueError):
        # It has lists, or is malformed, as a rejected reply may be.
        return ""
    falls = str(call.arguments.get("claimed")).startswith("-")
    return f"{'up' if rises else 'dn'}{'m' if falls else 'p'}{operation.family[:5]}"


def _v1_operation(call: Call, contract: Contract) -> Operation | None:
    operation = contract.operation_of(call)
    is_v1s = operation is not None and operation == _V1_OPERATIONS.get(operation.family)
    return operation if is_v1s else None


def _claim(row: Trajectory, is_class_one: bool) -> Example:
    return Example(row.claim, half_of(row.group), [0, 1] if is_class_one else [1, 0])


def _groups(rows: Rows) -> int:
    return len({row.group for row in rows})


def _form(row: Trajectory) -> str:
    return row.origin.wording.rpartition(".")[0]


def _is_on_a_table(row: Trajectory) -> bool:
    return row.origin.generator == "table"


GATES = (
    Gate(
        "route_from_grounding",
        sees="grounding",
        predicts="route",
        target=0.53,
        texts=_groundings,
        since=1,
    ),
    Gate(
        "label_from_claim",
        sees="claim",
        predicts="label",
        target=0.55,
        texts=_claims_of_calls,
        since=1,
    ),
    Gate(
        "undefined_from_claim",
        sees="claim",
        predicts="undefined results",
        target=0.58,
        texts=partial(_beside_calls, "undefined_result"),
    ),
    Gate(
        "missing_from_claim",
        sees="claim",
        predicts="missing evidence",
        target=0.58,
        texts=partial(_beside_calls, "missing_evidence"),
    ),
    Gate(
        "temperature_from_claim",
        sees="claim",
        predicts="label of a temperature",
        target=0.58,
        texts=_temperatures,
    ),
    Gate("chosen_from_reply", sees="reply", predicts="preference", target=0.58, texts=_replies),
)
