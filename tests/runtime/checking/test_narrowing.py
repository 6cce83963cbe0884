"""Which replies a claim's schema allows, as another implementation of JSON Schema reads it."""

import re
from itertools import product
from pathlib import Path

import pytest
from jsonschema import Draft202012Validator
from msgspec.structs import replace
from tooldefer.manifest.planning.rows import plan_rows
from tooldefer.manifest.recipe import checked, default_recipe
from tooldefer.manifest.toolsets import load_toolset
from tooldefer.runtime.checking.decision import decide
from tooldefer.runtime.checking.narrowing import reply_schema
from tooldefer.runtime.models import Reply
from tooldefer.source import canonical_json
from tooldefer.source.text.passages import passages_for
from tooldefer.validators.v1 import V1

ROOT = Path(__file__).parents[3]
OWN = {
    name: (ROOT / f"tests/manifest/authoring/toolsets/{name}.py").read_text()
    for name in ("cagr", "days", "dose", "trips")
}
MANUAL = (ROOT / "docs/toolsets.md").read_text("utf-8")
OWN["trails"] = "".join(re.findall(r"```python\n(.*?)```", MANUAL, re.DOTALL)[:2])

FRUIT = """| | 2021 | 2020 |
|---|---|---|
| Apples | 150 | 120 |
| Pears | 90 | 60 |
| Plums | 30 | 45 |
| Total | 270 | 225 |"""


def allowed(grounding, claim, contract=V1):
    schema = reply_schema(grounding, passages_for(grounding, claim), claim, contract)
    Draft202012Validator.check_schema(schema)
    return Draft202012Validator(schema).is_valid


def change(old, new, claimed, places=0):
    arguments = {"operation": "percent_change", "old": old, "new": new, "claimed": claimed}
    return {"name": "arithmetic_relation_v1", "arguments": arguments | {"decimal_places": places}}


def masked(operation, claimed, include, **values):
    arguments = {"operation": operation, **values, "include": include, "claimed": claimed}
    return {"name": "masked_aggregate_v1", "arguments": arguments}


def defer(reason):
    return {"name": "defer", "arguments": {"reason": reason}}


@pytest.mark.parametrize("name", ["v1", "extended", *OWN])
def test_the_target_of_a_generated_row_can_be_written(name, tmp_path):
    path = name
    if name in OWN:
        path = str(tmp_path / f"{name}.py")
        Path(path).write_text(OWN[name], "utf-8")
    toolset = load_toolset(path)
    recipe = checked(replace(default_recipe(path), train=96 if name in OWN else 256))
    [plan] = plan_rows(recipe, toolset.catalog(), "train")
    shut_out = []
    for row in toolset.make_shard(plan):
        schema = reply_schema(row.grounding, row.grounding, row.claim, toolset.contract)
        if not Draft202012Validator(schema).is_valid(row.call.as_dict()):
            shut_out.append((row.claim, row.call))
    # Of a built-in family, the reader may take another of two right calls.
    assert len(shut_out) <= (0 if name in OWN else 2), shut_out


def test_a_claim_that_the_reader_reads_has_one_call_and_can_be_deferred():
    allows = allowed(FRUIT, "Plums fell by 33.3% in 2021.")
    cells = ["150", "120", "90", "60", "30", "45"]
    calls = [change(*given, 1) for given in product(cells, cells, ["33.3", "-33.3"])]
    assert list(filter(allows, calls)) == [change("45", "30", "-33.3", 1)]
    assert not allows(change("45", "30", "-33.3", 0))
    assert not allows(masked("sum", "33.3", [True, True], values=["30", "45"]))
    assert all(allows(defer(reason)) for reason in V1.reasons)
    assert not allows(defer("no idea"))


def test_a_claim_that_is_read_whole_asserts_none_of_its_other_numbers():
    teams = "| Team | Wins |\n|---|---|\n| Ash | 3 |\n| Elm | 0 |\n| Oak | 5 |"
    allows = allowed(teams, "Two teams had more than 1 win.")
    masks = [list(mask) for mask in product([True, False], repeat=3)]
    calls = [masked("count", claimed, mask) for claimed, mask in product("12", masks)]
    assert list(filter(allows, calls)) == [masked("count", "2", [True, False, True])]
    allows = allowed(teams, "Two teams had 3 wins.")
    assert not any(allows(masked("count", "3", mask)) for mask in masks)


def test_the_cells_on_offer_for_an_unread_claim_are_just_those_that_the_guard_lets_by():
    grounding = FRUIT + "\n\nThe barn cost $4 million, and the van $35 thousand."
    claim = "The stone fruit fell by 33%."
    allows = allowed(grounding, claim)
    numbers = ["150", "120", "90", "45", "30", "270", "4", "35", "46"]
    outcomes = set()
    for given in product(numbers, numbers, ["-33", "33", "-34"]):
        call = change(*given)
        reason = decide(Reply(canonical_json(call)), grounding, claim, V1).reason
        assert allows(call) == (reason == "low_confidence"), call
        outcomes.add(reason)
    assert outcomes == {"low_confidence", "guarded"}


def test_a_list_is_from_one_row_or_column_and_a_mask_has_its_length():
    allows = allowed(FRUIT, "Pome fruit came to 240 in all.")
    assert allows(masked("sum", "240", [True, True], values=["90", "150"]))
    assert allows(masked("sum", "240", [True, True, False], values=["150", "90", "30"]))
    assert not allows(masked("sum", "240", [True, True], values=["150", "60"]))
    assert not allows(masked("sum", "240", [True, False], values=["150", "90"]))
    assert not allows(masked("sum", "240", [True] * 3, values=["150", "90"]))
    assert not allows(masked("sum", "240", [True, True, False], values=["150", "30", "90"]))


def test_a_count_has_an_entry_for_each_data_row():
    teams = "| Team | Wins |\n|---|---|\n| Ash | 3 |\n| Elm | 0 |\n| Oak | 5 |\n| Total | 8 |"
    allows = allowed(teams, "Two teams tasted victory.")
    assert [n for n in range(8) if allows(masked("count", "2", [True] * n))] == [3]
    assert allows(masked("count", "2", [True, False, True]))
    assert not allows(masked("count", "3", [True, False, True]))


@pytest.mark.parametrize(
    "grounding",
    [
        "- Ash: open\n- Elm: closed\n- Oak: open",
        "Ash won 3 games, Elm won 0 games and Oak won 5 games.",
        "| | Ash | Elm | Oak |\n|---|---|---|---|\n| Sales | 50 | 5 | 70 |",
    ],
)
def test_what_is_not_a_table_of_records_can_be_counted_too(grounding):
    assert allowed(grounding, "Two of them thrived.")(masked("count", "2", [True, False, True]))


@pytest.mark.parametrize(
    ("claim", "reasons"),
    [
        ("Apples are tasty.", V1.reasons),
        ("Apples rose by more than 25%.", V1.reasons),
        ("Apples rose by 25%. " * 300, V1.reasons),
        ("Apples rose by 30 in 2021.", ("absolute_difference",)),
    ],
    ids=["no number", "a bound", "too long", "a difference"],
)
def test_a_claim_that_no_call_can_check_is_deferred(claim, reasons):
    [only] = reply_schema(FRUIT, FRUIT, claim, V1)["anyOf"]
    assert only["properties"]["name"] == {"const": "defer"}
    assert tuple(r for r in V1.reasons if allowed(FRUIT, claim)(defer(r))) == reasons


def test_of_a_long_grounding_only_the_passages_are_on_offer():
    lines = [f"Shed {n} of the farm holds {1000 + n} crates." for n in range(2000)]
    grounding = "\n".join([*lines[:1000], "", FRUIT, "", *lines[1000:]])
    claim = "Plums slumped mightily, by 33%."
    shown, allows = passages_for(grounding, claim), allowed(grounding, claim)
    assert allows(change("45", "30", "-33"))
    assert "2750" not in shown and not allows(change("2750", "30", "-33"))


def test_an_option_is_what_the_text_says_and_is_left_open_where_it_says_none(tmp_path):
    (tmp_path / "days.py").write_text(OWN["days"], "utf-8")
    contract = load_toolset(str(tmp_path / "days.py")).contract
    [tool] = [op.tool for op in contract.operations if op.family == "business_days"]
    grounding = "The order came on 3 May 2021, and the delivery on 7 May 2021."

    def allows(words, inclusive, end="2021-05-07"):
        arguments = {"start": "2021-05-03", "end": end, "inclusive": inclusive, "claimed": "5"}
        claim = f"The delivery came 5 business days after the order, {words}."
        return allowed(grounding, claim, contract)({"name": tool, "arguments": arguments})

    assert allows("inclusive", True) and not allows("inclusive", True, end="2021-05-10")
    assert allows("with both ends", True) and allows("with both ends", False)
