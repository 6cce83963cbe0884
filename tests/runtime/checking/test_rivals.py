import pytest
from tooldefer.runtime.checking.decision import NEVER, decide
from tooldefer.runtime.checking.rivals import is_unrivalled
from tooldefer.runtime.models import Reply
from tooldefer.source import Call, canonical_json
from tooldefer.validators.v1 import V1

TABLE = "| | 2020 | 2019 |\n|---|---|---|\n| Sales | 300 | 200 |\n| Fees | 59 | 50 |\n| Costs | (77) | 70 |"


def change(claimed):
    arguments = {
        "operation": "percent_change",
        "old": "200",
        "new": "300",
        "claimed": claimed,
        "decimal_places": 0,
    }
    return Call("arithmetic_relation_v1", arguments)


def total(claimed, values=("300", "200"), include=(True, True)):
    arguments = {
        "operation": "sum",
        "values": list(values),
        "include": list(include),
        "claimed": claimed,
    }
    return Call("masked_aggregate_v1", arguments)


@pytest.mark.parametrize(
    ("claimed", "unrivalled"),
    [("43", True), ("18", False), ("-33", False), ("10", False), ("-210", False), ("-100", False)],
    ids=["no choice", "another row", "swapped years", "sign left out", "sign kept", "to nil"],
)
def test_a_refutation_has_a_rival_if_other_operands_give_the_claimed_value(claimed, unrivalled):
    assert is_unrivalled(change(claimed), TABLE, V1) is unrivalled


@pytest.mark.parametrize(
    ("claimed", "unrivalled"),
    [("510", True), ("109", False), ("147", False), ("118", False), ("59", False), ("570", False)],
    ids=[
        "no choice",
        "another row",
        "sign left out",
        "a number twice",
        "fewer terms",
        "a term forgotten",
    ],
)
def test_a_refuted_sum_has_a_rival_if_other_terms_give_the_claimed_value(claimed, unrivalled):
    assert is_unrivalled(total(claimed), TABLE, V1) is unrivalled


def test_a_filtered_sum_has_a_rival_under_another_mask():
    rows = {"values": ["300", "59", "70"], "include": [True, False, False]}
    assert not is_unrivalled(total("129", **rows), TABLE, V1)
    assert is_unrivalled(total("128", **rows), "300, 59 and 70", V1)


def test_choices_that_cannot_all_be_tried_may_hold_a_rival():
    count = {"operation": "count", "include": [True, False], "claimed": "7"}
    assert not is_unrivalled(Call("masked_aggregate_v1", count), TABLE, V1)
    few, many = (" and ".join(map(str, range(1000, 1000 + size))) for size in (20, 200))
    assert is_unrivalled(change("900"), few, V1)
    assert not is_unrivalled(change("900"), many, V1)
    assert is_unrivalled(total("7"), few, V1)
    assert not is_unrivalled(total("7"), many, V1)


@pytest.mark.parametrize(
    ("claimed", "confidence", "reason"),
    [
        ("43", 0.3, None),
        ("43", 0.1, "low_confidence"),
        ("18", 0.9, "low_confidence"),
        ("50", 0.9, "low_confidence"),
    ],
)
def test_only_an_unrivalled_refutation_decides_at_its_threshold(claimed, confidence, reason):
    reply = Reply(canonical_json(change(claimed)), confidence=confidence)
    assert decide(reply, TABLE, f"Fees rose by {claimed}%.", V1, NEVER, NEVER, 0.2).reason == reason
