"""Each fault is planted with the row's result and ids made consistent again, as a wrong generator
would leave them.
"""

import copy
import re
from dataclasses import replace

import pytest
from generated import sample
from tooldefer.source import execute_tool_call
from tooldefer.source.canonical import decode_row, encode_rows
from tooldefer.source.trajectory import Origin, Result, deferral, group_id, row_id
from tooldefer.validators.rows import check_row
from tooldefer.validators.v1 import V1


def rows(wanted, most=12):
    found = [copy.deepcopy(row) for row in [row for row in sample() if wanted(row)][:most]]
    assert found
    return found


def of(family):
    return rows(lambda row: row.family == family)


def span(row, argument):
    return next((evidence for evidence in row.evidence if evidence.argument == argument), None)


def problem(row):
    if row.route == "tool" and (result := execute_tool_call(row.call.as_dict()))["status"] == "ok":
        row.result, row.label = Result(**result), result["label"]
    row.group = group_id(row.grounding)
    row.id = row_id(row.group, row.claim)
    return check_row(row, V1) or ""


def test_a_flipped_label_is_caught_in_every_family_and_relation():
    for row in {
        (row.family, row.origin.relation, row.label): copy.deepcopy(row) for row in sample()
    }.values():
        row.label = "1" if row.label == "0" else "0"
        assert check_row(row, V1).startswith("label is")


def test_the_oracle_catches_a_registry_that_agrees_with_a_wrong_label():
    lenient = replace(V1, execute=lambda call: execute_tool_call(call) | {"label": "1"})
    for row in rows(lambda row: row.route == "tool" and row.label == "0", 50):
        row.label = row.result.label = "1"
        assert "oracle disagrees" in check_row(row, lenient)


def test_a_stored_result_that_replay_does_not_give_is_caught():
    for row in of("sum"):
        row.result.actual += "1"
        assert "replay gives" in check_row(row, V1)


@pytest.mark.parametrize(
    ("family", "argument"),
    [
        ("percent_change", "old"),
        ("ratio_percent", "denominator"),
        ("scaled_number", "value"),
        ("count", "claimed"),
    ],
)
def test_an_argument_that_the_text_does_not_give_is_caught(family, argument):
    for row in of(family):
        row.call.arguments[argument] += "1"
        assert problem(row).startswith(f"{argument} is")


def test_an_operand_that_is_only_part_of_a_printed_number_is_caught():
    for row in rows(
        lambda row: row.family == "percent_change" and len(row.call.arguments["old"]) > 4
    ):
        old = span(row, "old")
        if row.grounding[old.end - 2 : old.end].isdigit():
            old.end -= 1
            row.call.arguments["old"] = row.call.arguments["old"][:-1]
            assert "not one whole number" in problem(row)


def test_a_fall_that_is_called_a_rise_is_caught():
    for row in rows(
        lambda row: (
            row.family == "percent_change" and row.result.claimed[0] == "-" and "-" not in row.claim
        )
    ):
        row.call.arguments["claimed"] = row.call.arguments["claimed"][1:]
        assert "which is -" in problem(row)


def test_a_precision_other_than_the_claims_is_caught():
    for row in of("ratio_percent"):
        row.call.arguments["decimal_places"] += 1
        assert problem(row).startswith("decimal_places is")


@pytest.mark.parametrize("family", ["count", "sum"])
def test_a_wrong_mask_is_caught(family):
    for row in rows(lambda row: row.family == family, 80):
        row.call.arguments["include"][-1] ^= True
        assert problem(row).startswith("include[")


def test_a_mask_with_a_row_too_many_is_caught():
    for row in of("count"):
        row.call.arguments["include"].append(True)
        assert "include" in problem(row)


def test_a_wrong_rate_index_scale_or_operation_is_caught():
    for row in of("total"):
        row.call.arguments["multipliers"][0] = "7.77"
        assert problem(row).startswith("multipliers is")
    for row in of("largest"):
        row.call.arguments["claimed_index"] = int(row.call.arguments["claimed_index"] == 0)
        assert problem(row).startswith("claimed_index is")
    for row in of("scaled_number"):
        row.call.arguments["multiplier"] += "0"
        assert problem(row).startswith("multiplier is")
    for family, other in (
        ("largest", "smallest"),
        ("basis_present", "basis_absent"),
        ("basis_absent", "basis_present"),
    ):
        for row in of(family):
            row.family = row.call.arguments["operation"] = other
            assert re.search("does not say|is unread|denies|denial", problem(row))


@pytest.mark.parametrize("reason", V1.reasons)
def test_a_wrong_reason_is_caught(reason):
    for row in of(reason):
        row.call = deferral("average" if reason != "average" else "ownership")
        assert "not one of family" in problem(row)
        row.family = row.call.arguments["reason"]
        assert f"is deferred as {reason}" in problem(row)


def test_missing_evidence_that_is_in_the_grounding_is_caught():
    for row in rows(lambda row: row.origin.relation == "absent"):
        absent = span(row, "absent")
        row.grounding += f" {row.claim[absent.start : absent.end]}: 12."
        assert "does mention" in problem(row)


def test_changed_text_is_caught():
    for row in of("relative_percent"):
        row.grounding += " "
        assert "grounding has changed" in check_row(row, V1)
        row.grounding = " " + row.grounding
        assert "evidence" in problem(row)
    for row in of("ownership"):
        row.claim += " "
        assert "claim has changed" in check_row(row, V1)


def test_evidence_that_is_absent_or_out_of_range_is_caught():
    first, second = of("percent_change")[:2]
    first.evidence = []
    second.evidence[0].end = 10**9
    assert "has no evidence" in problem(first) and "not a span" in problem(second)


def test_a_rejected_reply_that_is_not_wrong_is_caught():
    for row in of("sum"):
        row.rejected = copy.deepcopy(row.call)
        assert "is the target" in problem(row)
        row.rejected.arguments["values"].append("5")
        row.rejected.arguments["include"].append(False)
        assert "not proven wrong" in problem(row)
        row.rejected = None
        assert "no rejected reply" in problem(row)


def test_a_model_labelled_row_is_held_to_the_guard_and_to_the_train_split():
    row = of("percent_change")[0]
    row.origin, row.evidence, row.rejected = Origin(model="teacher"), [], None
    assert problem(row) == ""
    row.split = "audit"
    assert "cannot be in the audit" in problem(row)
    row.split, row.call.arguments["old"] = "train", "987654321"
    assert "not in the grounding" in problem(row)


def test_a_row_is_written_in_field_order_and_a_wrong_field_is_named():
    line = encode_rows(of("percent_change")[:1]).decode()
    assert line.startswith('{"id":') and line.index('"operation"') < line.index(
        '"old"'
    ) < line.index('"claimed"')
    with pytest.raises(ValueError, match="route"):
        decode_row(line.replace('"route":"tool"', '"route":"other"'))
