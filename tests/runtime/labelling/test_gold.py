"""Cases that come with their user's own calls."""

import csv
import json

import pytest
from tooldefer.manifest.record import read_manifest
from tooldefer.manifest.stored import read_split
from tooldefer.source.trajectory import Origin

GROUNDING = "| | 2021 | 2020 |\n|---|---|---|\n| Apples | 150 | 120 |\n| Pears | 90 | 60 |"


def case(claim, call, label=None):
    return {"grounding": GROUNDING, "claim": claim, "label": label, "call": call}


def change(old, new, claimed):
    arguments = {"old": old, "new": new, "claimed": claimed, "decimal_places": 0}
    return {
        "name": "arithmetic_relation_v1",
        "arguments": {"operation": "percent_change"} | arguments,
    }


DEFER = {"name": "defer", "arguments": {"reason": "absolute_difference"}}
CASES = [
    case("Apples rose 25% in 2021.", change("120", "150", "25")),
    case("Apples rose by 30 in 2021.", DEFER, "1"),
    case("Pears rose 25% in 2021.", change("120", "150", "25")),
    case("Pears rose 50% in 2021.", change("60", "90", "50"), "0"),
    case("Pears rose by 30 in 2021.", DEFER),
    case("Pears are green.", None, "0"),
    case("Apples rose 25% in 2021.", change("120", "150", "25")),
]


@pytest.mark.parametrize("name", ["cases.jsonl", "cases.csv"])
def test_gold_calls_are_checked_and_enter_an_overlay_as_the_users(
    run, small_release, tmp_path, name
):
    with (tmp_path / name).open("w", newline="") as stream:
        if name.endswith(".csv"):
            writer = csv.DictWriter(stream, list(CASES[0]))
            writer.writeheader()
            writer.writerows(
                one | {"call": one["call"] and json.dumps(one["call"])} for one in CASES
            )
        else:
            stream.write("\n".join(map(json.dumps, CASES)))
    assert run("label", tmp_path / name, "--out", tmp_path / "rows.jsonl").exit_code == 0
    rejects = map(json.loads, (tmp_path / "rows.rejects.jsonl").read_text().splitlines())
    reasons = [reject["reason"] for reject in rejects]
    assert reasons == ["guarded", "label_conflict", "no_label", "no_call", "duplicate"]

    out = tmp_path / "out"
    built = run(
        "release", "--parent", small_release, "--labelled", tmp_path / "rows.jsonl", "--out", out
    )
    assert built.exit_code == 0, built.output
    assert run("verify", out).exit_code == 0
    added = list(read_split(out, "train"))[192:]
    assert [(row.claim, row.origin) for row in added] == [
        (one["claim"], Origin(given_by="user")) for one in CASES[:2]
    ]
    train = read_manifest(out).splits["train"]
    assert (train.user_given, train.model_labelled, read_manifest(out).license) == (2, 0, "")
    card = (out / "README.md").read_text()
    assert (
        "2 train rows have calls that the publisher gave" in card and "model-labelled" not in card
    )


def test_a_later_record_may_correct_a_call_and_a_call_is_one_json_value(run, tmp_path):
    wrong = CASES[0] | {"call": change("150", "120", "25")}
    with_label = case("Pears rose by 30 in 2021.", json.dumps(DEFER) + ', "label": "1"')
    (tmp_path / "cases.jsonl").write_text("\n".join(map(json.dumps, [wrong, CASES[0], with_label])))
    result = run("label", tmp_path / "cases.jsonl", "--out", tmp_path / "rows.jsonl", "--json")
    counts = json.loads(result.stdout)
    assert (counts["accepted"], counts["reasons"]) == (1, {"guarded": 1, "invalid_proposal": 1})
