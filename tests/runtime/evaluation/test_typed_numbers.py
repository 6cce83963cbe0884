"""Numbers in users' fields, as people and spreadsheets write them."""

import csv
import json

import pytest

CALL = {
    "name": "arithmetic_relation_v1",
    "arguments": {
        "operation": "percent_change",
        "old": "200",
        "new": "-2269",
        "claimed": "-1234.5",
        "decimal_places": 1,
    },
}
CASE = {"grounding": "From 200 to -2269.", "claim": "It moved by -1234.5%.", "route": "tool"}


@pytest.fixture
def score(run, tmp_path):
    def scored(cases, separator=None):
        rows = [CASE | {"label": "1", "reply": json.dumps(CALL)} | case for case in cases]
        file = tmp_path / ("cases.csv" if separator else "cases.jsonl")
        with file.open("w", encoding="utf-8", newline="") as stream:
            if separator:
                writer = csv.DictWriter(stream, rows[0], delimiter=separator)
                writer.writeheader()
                writer.writerows(rows)
            else:
                stream.writelines(json.dumps(row) + "\n" for row in rows)
        done = run("eval", file, "--details", tmp_path / "details")
        if done.exit_code:
            return done.stderr
        return [json.loads(line) for line in (tmp_path / "details").read_bytes().splitlines()]

    return scored


@pytest.mark.parametrize("separator", [None, ",", ";"])
def test_every_spelling_of_the_right_value_is_solved_and_no_other(score, separator):
    right = ["−1234.5", "–1234.50", "‑1234.5", "－１２３４．５", "- 1234.5", "1234.5-", "(1,234.5)"]
    right += ["-1.234,5", "-1234,5", "-1\u202f234,5", "-1'234.5", "'-1234.5", "\u200e-1234.5"]
    right += ["-1234.5 %", "(1234.5%)", "(1234.5)%", "-$1,234.50", "$(1,234.50)", "-1.234,50 €"]
    right += ["-1.2345E+03", "USD -1234.5", "minus 1234.5", " -1234.5 "]
    wrong = ["1234.5", "+1234.5", "−12345", "-12,34,5", "-1234.5 or 7", "--1234.5", "sNaN"]
    outcomes = score([{"actual": actual} for actual in right + wrong], separator)
    solved = [a for a, outcome in zip(right + wrong, outcomes, strict=True) if outcome["solved"]]
    assert solved == right


def test_a_mark_that_may_be_either_kind_is_settled_by_its_column_or_refused(score):
    assert "cases.csv:2: actual is '1.234'" in score([{"actual": "1.234"}], ";")
    assert score([{"actual": "1.234"}, {"actual": "2,5"}], ";")[0]["actual"] == "1234"
    assert score([{"actual": "1,234"}, {"actual": "2,5"}], ",")[0]["actual"] == "1.234"
    assert score([{"actual": "1,234"}], ",")[0]["actual"] == "1234"


def test_confidences_and_labels_are_read_as_a_spreadsheet_saves_them(score):
    cells = [("0,875", "1,00"), ("87.5%", "TRUE"), ("8.75E-01", "1.0"), (".875", "+1")]
    outcomes = score([{"confidence": sure, "label": label} for sure, label in cells], ";")
    assert [(each["confidence"], each["label"]) for each in outcomes] == [(0.875, "1")] * 4


def test_a_label_may_be_a_whole_float_and_a_route_in_capitals(score):
    assert [each["label"] for each in score([{"label": 1.0}, {"label": 0.0}])] == ["1", "0"]
    assert "$.label" in score([{"label": 0.5}])
    assert score([{"route": "Tool"}], ",")[0]["route"] == "tool"


@pytest.mark.parametrize("actual", ["n/a", "NaN", "#DIV/0!", "#VALUE!", "-inf"])
def test_a_placeholder_for_a_value_is_refused_and_not_counted_as_unsolved(score, actual):
    assert f"cases.csv:2: actual is '{actual}'" in score([{"actual": actual}], ",")
