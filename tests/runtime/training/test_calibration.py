import pytest
from msgspec.structs import replace
from tooldefer.runtime.checking.decision import decide
from tooldefer.runtime.models import Reply
from tooldefer.runtime.training.calibration import NEVER, calibrate, lowest_threshold
from tooldefer.source.canonical import canonical_json
from tooldefer.source.trajectory import Call, Origin, Result, Trajectory, deferral
from tooldefer.validators.v1 import V1


@pytest.mark.parametrize(
    ("verdicts", "threshold"),
    [
        ([(0.9, True), (0.8, True), (0.3, False)], 0.8),
        ([(0.9, False), (0.8, True), (0.7, True), (0.6, True), (0.5, False)], 0.6),
        ([(0.9, True), (0.5, True), (0.5, False)], 0.9),
        ([(0.9, True), (0.1, True)], 0.0),
        ([(1.0, False)], NEVER),
        ([], NEVER),
    ],
)
def test_the_threshold_is_the_lowest_that_reaches_the_precision(verdicts, threshold):
    assert lowest_threshold(verdicts, 0.75) == threshold


def change(old):
    arguments = {
        "operation": "percent_change",
        "old": old,
        "new": "300",
        "claimed": "18",
        "decimal_places": 0,
    }
    return Call("arithmetic_relation_v1", arguments)


def test_a_wrong_call_that_gets_the_label_by_luck_is_wrong_and_a_guarded_one_is_no_verdict():
    text = (
        "Sales were 150 in 2019, 200 in 2020, 300 in 2021 and 354 in 2022.",
        "Sales rose by 18% from 2020 to 2021.",
    )
    result = Result(**V1.execute(change("200").as_dict()))
    row = Trajectory(
        "i", "validation", "g", "f", "tool", *text, change("200"), result, "0", None, [], Origin()
    )
    said = [
        (change("777"), 0.99),
        (change("200"), 0.9),
        (change("150"), 0.6),
        (deferral("average"), 0.5),
    ]
    found = calibrate(
        [row] * 4, [Reply(canonical_json(call), confidence=p) for call, p in said], V1, 0.95
    )
    assert (found.verdicts, found.right, found.threshold, found.kept, found.kept_right) == (
        2,
        1,
        0.9,
        1,
        1,
    )


def test_calls_that_support_their_claims_are_kept_at_a_confidence_where_others_are_wrong():
    text = (
        "Sales were 150 in 2019, 254 in 2020 and 300 in 2021.",
        "Sales rose by 18% from 2020 to 2021.",
    )
    result = Result(**V1.execute(change("254").as_dict()))
    row = Trajectory(
        "i", "validation", "g", "f", "tool", *text, change("254"), result, "1", None, [], Origin()
    )
    said = [(change("254"), 0.9), (change("150"), 0.6), (change("254"), 0.2)]
    found = calibrate(
        [row] * 3, [Reply(canonical_json(call), confidence=p) for call, p in said], V1, 0.95
    )
    assert (found.support_threshold, found.threshold, found.kept, found.kept_right) == (
        0.0,
        NEVER,
        2,
        2,
    )


@pytest.mark.parametrize(("label", "threshold", "kept"), [("0", 0.0, 3), ("1", 0.4, 2)])
def test_an_unrivalled_refutation_is_right_if_its_label_is_whatever_the_route(
    label, threshold, kept
):
    text = (
        "Sales were 150 in 2019, 200 in 2020 and 300 in 2021.",
        "Sales rose by 18% from 2020 to 2021.",
    )
    result = Result(**V1.execute(change("200").as_dict()))
    row = Trajectory(
        "i", "validation", "g", "f", "tool", *text, change("200"), result, "0", None, [], Origin()
    )
    deferred = replace(
        row, route="defer", call=deferral("other_relation"), result=None, label=label
    )
    replies = [Reply(canonical_json(change("150")), confidence=p) for p in (0.6, 0.4, 0.2)]
    found = calibrate([row, row, deferred], replies, V1, 0.95)
    assert (found.unrivalled_threshold, found.threshold, found.kept, found.kept_right) == (
        threshold,
        NEVER,
        kept,
        kept,
    )


def test_the_threshold_lets_no_kind_of_verdict_fall_below_the_precision():
    grounding = "Sales were 200 in 2020, 300 in 2021 and 354 in 2022."
    result = Result(**V1.execute(change("200").as_dict()))
    text = grounding, "Sales rose by 18% from 2020 to 2021."
    rivalled = Trajectory(
        "i", "validation", "g", "f", "tool", *text, change("200"), result, "0", None, [], Origin()
    )
    unrivalled = replace(rivalled, grounding=grounding.replace("354", "355"))
    replies = [Reply(canonical_json(change("200")), confidence=p) for p in (0.3, 0.7, 0.9)]
    found = calibrate([rivalled, replace(unrivalled, label="1"), unrivalled], replies, V1, 0.95)
    assert (found.threshold, found.unrivalled_threshold, found.kept, found.kept_right) == (
        0.9,
        0.9,
        1,
        1,
    )


def test_a_count_that_matches_its_claim_needs_the_highest_threshold():
    text = (
        "| Crew | Jobs |\n|---|---|\n| Ash | 5 |\n| Elm | 9 |\n| Oak | 12 |",
        "Two crews did more than 10 jobs.",
    )
    right, fitted = (
        Call(
            "masked_aggregate_v1",
            {"operation": "count", "include": [False, second, True], "claimed": "2"},
        )
        for second in (False, True)
    )
    result = Result(**V1.execute(right.as_dict()))
    row = Trajectory(
        "i", "validation", "g", "f", "tool", *text, right, result, "0", None, [], Origin()
    )
    replies = [
        Reply(canonical_json(call), confidence=p) for call, p in ((right, 0.9), (fitted, 0.4))
    ]
    found = calibrate([row, row], replies, V1, 0.95)
    assert (found.verdicts, found.threshold, found.kept) == (2, 0.9, 1)
    decision = decide(replies[1], *text, V1, threshold=0.9, support_threshold=0.0)
    assert (decision.tool_label, decision.reason) == ("1", "low_confidence")
