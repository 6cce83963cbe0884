import pytest
from tooldefer.runtime.checking.decision import decide
from tooldefer.runtime.models import Reply
from tooldefer.runtime.training.calibration import NEVER, calibrate, lowest_threshold
from tooldefer.source.canonical import canonical_json
from tooldefer.source.trajectory import Call, Origin, Result, Trajectory, deferral
from tooldefer.validators.v1 import V1


@pytest.mark.parametrize(
    ("verdicts", "threshold"),
    [
        ([(0.9, True), (0.8, True), (0.7, True), (0.3, False)], 0.7),
        ([(0.9, False), *[(0.8, True)] * 5, (0.6, True), (0.5, False)], 0.6),
        ([*[(0.9, True)] * 3, (0.5, True), (0.5, False)], 0.9),
        # No confidence is trusted that was not seen, and none on too few verdicts.
        ([(0.9, True), (0.8, True), (0.1, True)], 0.1),
        ([(0.9, True), (0.1, True)], NEVER),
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


def calibrated(claim, said):
    grounding = "Sales were 150 in 2019, 200 in 2020 and 300 in 2021."
    result = Result(**V1.execute(change("200").as_dict()))
    head = "i", "validation", "g", "f", "tool", grounding, claim
    row = Trajectory(*head, change("200"), result, "0", None, [], Origin())
    replies = [Reply(canonical_json(call), confidence=confidence) for call, confidence in said]
    found = calibrate([row] * len(said), replies, V1, 0.5)
    return found.verdicts, found.right, found.threshold, found.kept, found.confirmed


SAID = [
    (change("777"), 0.99),
    (change("200"), 0.9),
    (change("150"), 0.6),
    (deferral("average"), 0.5),
]


def test_an_unread_call_that_gets_the_label_by_luck_is_wrong_and_a_guarded_one_is_no_verdict():
    assert calibrated("Sales abroad rose by 18% from 2020 to 2021.", SAID) == (2, 1, 0.9, 1, 0)


def test_confirmed_calls_are_kept_and_say_nothing_for_the_unread():
    assert calibrated("Sales rose by 18% from 2020 to 2021.", SAID) == (1, 1, NEVER, 1, 1)


def test_where_no_threshold_was_enough_the_user_is_told_so():
    sure = Reply(canonical_json(change("200")), confidence=1.0)
    grounding, claim = "Sales were 200 in 2020 and 300 in 2021.", "Sales abroad rose by 18%."
    assert "lets only confirmed calls decide" in decide(sure, grounding, claim, V1, NEVER).detail
