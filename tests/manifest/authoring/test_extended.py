import ast
import json
from decimal import ROUND_HALF_EVEN, Decimal
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from tooldefer.manifest import authoring
from tooldefer.manifest.authoring import extended
from tooldefer.manifest.record import read_manifest
from tooldefer.manifest.stored import read_split
from tooldefer.manifest.toolsets import load_toolset
from tooldefer.source import Call
from tooldefer.validators.guard import guard
from tooldefer.validators.rows import check_row

CONTRACT = load_toolset("extended").contract
TABLE = """| | 2019 | 2018 |
|---|---|---|
| Sales | $1,273 | $1,000 |
| Costs | 400 | 500 |"""
RATES = """| | 2019 | 2018 |
|---|---|---|
| Federal rate | 21.0% | 35.0% |
| State rate | 3.7 | 1.6 |"""


def difference(base, value, claimed, places=0):
    return Call(
        "difference_v1",
        {"base": base, "value": value, "claimed": claimed, "decimal_places": places},
    )


def mean(values, claimed, places=0, include=None):
    mask = include or [True] * len(values)
    return Call(
        "mean_v1", {"values": values, "include": mask, "claimed": claimed, "decimal_places": places}
    )


def test_the_registry_and_prompts_never_change():
    assert (
        CONTRACT.registry_sha256
        == "a704bcd62888a71b3146698629d8456685257352b0bf885006c5eb26ddc9032c"
    )
    assert (
        CONTRACT.prompts["full"].sha256
        == "409d411409d77ae2fbbbb61072906ca58b9d9f2950e9e5f82f42dcdfd10d97d4"
    )
    assert (
        CONTRACT.prompts["compact"].sha256
        == "64360695320edc5bff126eaca4f90bd95e9d9a873355335d2b147a22e97b8219"
    )


def test_it_uses_only_the_public_interface_and_the_formulas():
    imports = [
        node
        for node in ast.walk(ast.parse(Path(extended.__file__).read_bytes()))
        if hasattr(node, "level")
    ]
    ours = [node for node in imports if node.level or node.module.startswith("tooldefer")]
    names = {alias.name for node in ours for alias in node.names}
    assert names - set(authoring.__all__) == {"formulas", "extended_tools"}


@settings(derandomize=True, max_examples=50, deadline=None)
@given(st.lists(st.integers(-(10**9), 10**9), min_size=1, max_size=8), st.integers(0, 4))
def test_a_mean_is_rounded_once_half_to_even(cents, places):
    values = [Decimal(cent).scaleb(-2) for cent in cents]
    expected = (sum(values) / len(values)).quantize(Decimal(1).scaleb(-places), ROUND_HALF_EVEN)
    call = mean([*map(str, values), "7"], str(expected), places, [True] * len(values) + [False])
    assert CONTRACT.execute(call.as_dict())["label"] == "1"


def test_a_mean_of_nothing_or_with_a_short_mask_fails():
    assert (
        CONTRACT.execute(mean(["1"], "1", include=[False]).as_dict())["code"] == "undefined_result"
    )
    assert (
        CONTRACT.execute(mean(["1", "2"], "1", include=[True]).as_dict())["code"]
        == "length_mismatch"
    )


@pytest.mark.parametrize(
    ("grounding", "claim", "call", "decides"),
    [
        (TABLE, "Costs fell by 100.", difference("500", "400", "-100"), True),
        (TABLE, "Costs fell by 100.", difference("500", "400", "100"), False),
        (TABLE, "Costs fell by more than 90.", difference("500", "400", "-90"), False),
        (TABLE, "Costs fell by 20%.", difference("500", "400", "-20"), False),
        (
            RATES,
            "What was the change in the state rate? 2.1%",
            difference("1.6", "3.7", "2.1", 1),
            True,
        ),
        (
            RATES,
            "What was the percentage change in the federal rate? -40%",
            difference("35.0", "21.0", "-40"),
            False,
        ),
        (TABLE, "What were average costs in 2018 and 2019? 450", mean(["500", "400"], "450"), True),
        (
            TABLE,
            "The mean of the 2 sales figures is about 1999.",
            mean(["1000", "1273"], "1999"),
            True,
        ),
        (TABLE, "What were total costs in 2018 and 2019? 900", mean(["500", "400"], "900"), False),
    ],
)
def test_the_guard_lets_only_fitting_calls_decide(grounding, claim, call, decides):
    assert (
        guard(call, CONTRACT.execute(call.as_dict()), grounding, claim, CONTRACT) is None
    ) == decides


def test_it_releases_and_verifies_without_being_named(run, tmp_path):
    made = run(
        "release",
        "--toolset",
        "extended",
        "--train",
        64,
        "--validation",
        16,
        "--out",
        tmp_path / "x",
    )
    assert made.exit_code == 0, made.output
    assert run("verify", tmp_path / "x", "--rebuild").exit_code == 0
    families = read_manifest(tmp_path / "x").splits["audit"].families.keys()
    assert families >= {"difference", "mean"} and families.isdisjoint(
        {"absolute_difference", "average"}
    )
    for row in read_split(tmp_path / "x", "audit"):
        row.label = "10"[int(row.label)]
        assert "label is" in check_row(row, CONTRACT)


def test_eval_counts_only_the_dropped_reasons_as_tool_claims(run, tmp_path):
    def case(claim, label, reason, reply=None):
        target = {"name": "defer", "arguments": {"reason": reason}}
        return {
            "grounding": TABLE,
            "claim": claim,
            "label": label,
            "call": target,
            "reply": reply or target,
        }

    cases = [
        case(
            "Sales rose by $273.",
            "1",
            "absolute_difference",
            difference("1000", "1273", "273").as_dict(),
        ),
        case("Costs averaged 460.", "0", "average", mean(["500", "400"], "460").as_dict()),
        case("Costs averaged 450.", "1", "average"),
        case("Costs were 400 in 2019.", "1", "entity_field"),
    ]
    (tmp_path / "cases.jsonl").write_text("\n".join(map(json.dumps, cases)))
    overall = json.loads(
        run("eval", tmp_path / "cases.jsonl", "--toolset", "extended", "--json").stdout
    )["overall"]
    solved, routed = overall["after_guard"]["solved"], overall["route_accuracy"]
    assert (solved["count"], solved["total"], routed["count"]) == (2, 3, 3)
