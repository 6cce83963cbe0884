"""Choices, Booleans, years, optional arguments, floats and packages, from a row to a live call."""

import json
import re
import shutil
from collections import Counter
from decimal import Decimal
from hashlib import sha256
from importlib.metadata import version
from pathlib import Path

import pytest
from msgspec.structs import replace
from tooldefer.manifest.authoring import Fact, check_toolset
from tooldefer.manifest.planning.rows import plan_rows
from tooldefer.manifest.recipe import checked, default_recipe
from tooldefer.manifest.record import read_manifest
from tooldefer.manifest.toolsets import load_toolset
from tooldefer.source import Call, CheckError, InputError, flexible_tools
from tooldefer.source.text.documents import read_document
from tooldefer.validators.guard import read_live_call
from tooldefer.validators.rows import check_row

HERE = Path(__file__).parent
MANUAL = (HERE.parents[2] / "docs/toolsets.md").read_text("utf-8")
TRAILS, ROUND_TRIP, *_ = re.findall(r"```python\n(.*?)```", MANUAL, re.DOTALL)
SOURCES = {name: (HERE / f"toolsets/{name}.py").read_text() for name in ("cagr", "days", "dose")}
SOURCES["trails"] = TRAILS + ROUND_TRIP


@pytest.fixture
def toolset(tmp_path):
    def write(name, *edits):
        text = SOURCES[name]
        for old, new in edits:
            assert old in text
            text = text.replace(old, new)
        (tmp_path / f"{name}.py").write_text(text, "utf-8")
        return str(tmp_path / f"{name}.py")

    return write


def rows_of(path, size=96):
    loaded = load_toolset(path)
    recipe = checked(replace(default_recipe(path), train=size))
    [plan] = plan_rows(recipe, loaded.catalog(), "train")
    return loaded.make_shard(plan)


@pytest.mark.filterwarnings("error:family")
@pytest.mark.parametrize("name", SOURCES)
def test_four_ordinary_tools_conform(toolset, name):
    check_toolset(toolset(name), rows=128)


def test_no_hedge_or_bound_follows_an_article(toolset):
    path = toolset("dose", ("needs {value} mg of", "needs a {value} mg dose of"))
    claims = [row.claim for row in rows_of(path, 256) if " needs " in row.claim]
    assert len(claims) > 10
    assert all(re.search(r" needs an? [0-9]", claim) for claim in claims)


def test_a_hedged_false_value_is_not_about_the_true_one(toolset):
    path = toolset("dose")
    contract = load_toolset(path).contract
    refuted = [row for row in rows_of(path, 1024) if row.result and row.result.label == "0"]
    hedged = [row for row in refuted if re.search("about|around|roughly|approx", row.claim)]
    assert len(hedged) > 20
    for row in hedged:
        result = contract.execute(row.call.as_dict())
        document = read_document(row.grounding)
        finding = read_live_call(row.call, result, document, row.claim, contract)
        assert finding.outcome == "confirmed", (row.claim, finding.detail)


def test_facts_that_share_a_name_are_not_looked_up(toolset):
    path = toolset("days", ("Fact(day - timedelta(back))", 'Fact(day - timedelta(back), "a rest")'))
    asked = [row for row in rows_of(path, 512) if "a rest" in row.claim.lower()]
    assert {row.grounding.count("public holiday") for row in asked} == {1}


def test_conformance_warns_where_many_calls_would_not_decide(toolset):
    # Nothing tells the guard which of two like figures is the weight.
    path = toolset("dose", ("weighs {weight}.", "weighs {weight} or 99 kg."))
    with pytest.warns(UserWarning, match=r"would not let \d+ of its \d+ calls decide \(unread\)"):
        check_toolset(path, rows=128)


def test_the_manual_works_as_written(run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("tools.json").write_text(re.search(r"<<'EOF'\n(.*?)EOF", MANUAL, re.DOTALL)[1])
    init, *others = re.findall(r"^tooldefer (.*?\b(?:trails|own)\b.*?)(?: +#.*)?$", MANUAL, re.M)
    assert run(*init.split()).exit_code == 0
    declared = re.findall(r"^def \w+|^ +\w+=Argument", Path("trails/toolset.py").read_text(), re.M)
    assert declared == re.findall(r"^def \w+|^ +\w+=Argument", TRAILS, re.M)

    Path("trails/toolset.py").write_text(TRAILS)
    Path("trails/recipe.toml").write_text('toolset = "."\ntrain = 96\nvalidation = 16')
    assert [command.split()[0] for command in others] == ["preview", "release", "verify"]
    for command in others:
        result = run(*command.split())
        assert result.exit_code == 0, result.output


def test_the_frame_for_such_tools_never_changes():
    assert (
        sha256(Path(flexible_tools.__file__).read_bytes()).hexdigest()
        == "c2c2f6fd325be0218ddb90bba211b810357a7a7672b1f627534944a311d1a34e"
    )


@pytest.mark.parametrize(
    ("path", "registry", "prompt"),
    [
        # As the version before choices and floats wrote them.
        (
            "toolsets/trips.py",
            "58b4710ec911f540a830b1a0231f90202a242385efaab3d23c7a3d79049d2d6e",
            "9b01cea5b67371a13349b135ee8b290c0c85d7697cdd2e4fb1f6b1eccbafed88",
        ),
        (
            "toolsets/days.py",
            "24d0032a544fe3d24f0262c3636847f849452785c91c7401a8aa1450a703a701",
            "70a1b4d201474dffa664eec5f67e984c992d3812cc68e2ebaad0702cd05bf7be",
        ),
    ],
)
def test_a_toolset_keeps_its_registry_and_prompt_hashes(path, registry, prompt):
    contract = load_toolset(str(HERE / path)).contract
    assert (contract.registry_sha256, contract.prompts["full"].sha256) == (registry, prompt)


@pytest.mark.parametrize(
    ("fact", "shown"),
    [
        (Fact(2006), "2006"),
        (Fact(2006, shown="({})"), "(2006)"),
        (Fact(2006, shown="${}"), "$2,006"),
        (Fact(2006, shown="{} km"), "2,006 km"),
        (Fact(Decimal(2006)), "2,006"),
        (Fact(3006), "3,006"),
        (Fact(1234.5), "1,234.5"),
    ],
)
def test_a_year_is_printed_without_a_comma(fact, shown):
    assert re.sub("\0[0-9]+\0(.*)\0", r"\1", str(fact)) == shown


@pytest.mark.parametrize(
    ("name", "argument"),
    [("dose", "max_mg"), ("days", "holidays"), ("days", "inclusive")],
)
def test_rows_teach_both_sides_and_hold_no_null(toolset, name, argument):
    rows = rows_of(toolset(name))
    given = Counter(bool(row.call.arguments.get(argument)) for row in rows if row.result)
    assert len(given) == 2 and min(given.values()) >= 8
    for row in rows:
        assert None not in [*row.call.arguments.values(), *row.rejected.arguments.values()]


def test_an_optional_argument_of_the_claim_gets_the_wordings_that_fit(toolset):
    path = toolset(
        "dose",
        ("optional=True", 'optional=True, where="claim"'),
        (' + (f", up to {cap}." if cap else ".")', ' + "."'),
        ("{child} needs {value} mg", "With a cap of {max_mg} mg, {child} needs {value} mg"),
    )
    calls = [row for row in rows_of(path) if row.result]
    seen = {("max_mg" in row.call.arguments, "With a cap" in row.claim) for row in calls}
    assert seen == {(True, True), (False, False)}
    assert not any(check_row(row, load_toolset(path).contract) for row in calls)


@pytest.mark.parametrize(
    ("name", "argument", "change"),
    [
        ("trails", "to_unit", {"km": "mi", "mi": "ft", "ft": "km"}.get),
        ("trails", "from_unit", {"km": "mi", "mi": "ft", "ft": "km"}.get),
        ("days", "inclusive", lambda value: not value),
        ("cagr", "start_year", lambda year: str(int(year) - 1)),
        ("dose", "max_mg", lambda cap: None),
    ],
)
def test_a_row_fails_if_an_argument_is_not_what_its_text_says(toolset, name, argument, change):
    path = toolset(name)
    contract = load_toolset(path).contract
    rows = [row for row in rows_of(path, 32) if argument in row.call.arguments]
    assert rows
    for row in rows:
        arguments = row.call.arguments | {argument: change(row.call.arguments[argument])}
        wrong = replace(row, call=Call(row.call.name, arguments))
        assert check_row(wrong, contract).startswith(f"{argument} is ")


WALKS = "The Alder trail is 12.5 km long. The Birch trail is 7 miles long."
IN_MILES = {"length": "12.5", "from_unit": "km", "to_unit": "mi", "claimed": "7.8"}
CHART = "Ada weighs 40 kg. Give ibuprofen at 12 mg/kg, up to 400 mg. Give cefalexin at 25 mg/kg."
CAPPED = {"weight_kg": "40", "mg_per_kg": "12", "max_mg": "400", "claimed": "400"}
UNCAPPED = {"weight_kg": "40", "mg_per_kg": "25", "claimed": "1000"}
DIARY = (
    "On 3 May 2021, the order took place. 5 May 2021 was a public holiday. "
    "On 10 May 2021, the audit took place."
)
WEEK = {
    "start": "2021-05-03",
    "end": "2021-05-10",
    "inclusive": False,
    "holidays": ["2021-05-05"],
    "claimed": "4",
}
TABLE = "| Item | 2006 | 2008 | 2012 |\n|---|---|---|---|\n| Rent | 100 | 121 | 300 |"
GROWTH = {
    "start_value": "100",
    "end_value": "121",
    "start_year": "2006",
    "end_year": "2008",
    "claimed": "10",
}
TEXTS = {"trails": WALKS, "dose": CHART, "days": DIARY, "cagr": TABLE}
LONG = "The Alder trail is 7.8 miles long."
GAP = "The audit came 4 business days after the order"
RATE = "Rent had a CAGR of 10% between 2006 and 2008."


@pytest.mark.parametrize(
    ("name", "claim", "arguments", "outcome"),
    [
        ("trails", LONG, IN_MILES, "1"),
        ("trails", LONG.replace("7.8", "8.8"), IN_MILES | {"claimed": "8.8"}, "0"),
        ("trails", "How long is the Alder trail in Miles? 7.8", IN_MILES, "1"),
        ("trails", LONG, IN_MILES | {"to_unit": "ft"}, "guarded"),
        ("trails", LONG, IN_MILES | {"from_unit": "mi"}, "guarded"),
        ("trails", LONG, IN_MILES | {"from_unit": "mi", "to_unit": "km"}, "guarded"),
        ("trails", LONG, IN_MILES | {"to_unit": "miles"}, "tool_failure"),
        ("trails", LONG.replace("miles", "leagues"), IN_MILES, "low_confidence"),
        ("dose", "Ada needs 400 mg of ibuprofen.", CAPPED, "1"),
        ("dose", "Ada needs 400 mg of ibuprofen.", CAPPED | {"max_mg": None}, "low_confidence"),
        ("dose", "Ada needs 1,000 mg of cefalexin.", UNCAPPED, "1"),
        ("dose", "Ada needs 1,000 mg of cefalexin.", UNCAPPED | {"max_mg": None}, "1"),
        ("dose", "Ada needs 1,000 mg of cefalexin.", UNCAPPED | {"max_mg": "400"}, None),
        ("days", f"{GAP}.", WEEK, "1"),
        ("days", f"{GAP}, inclusive.", WEEK | {"inclusive": True}, "0"),
        ("days", f"{GAP}, inclusive.", WEEK, "guarded"),
        ("days", f"{GAP}, not inclusive.", WEEK | {"inclusive": True}, None),
        ("days", f"{GAP}.", WEEK | {"inclusive": True}, "low_confidence"),
        ("days", f"{GAP}.", WEEK | {"inclusive": 0}, "tool_failure"),
        ("days", f"{GAP}.", WEEK | {"holidays": []}, "low_confidence"),
        ("days", f"{GAP}.", WEEK | {"holidays": ["2021-05-06"]}, None),
        ("days", f"{GAP}, and the order was on 1 May 2021.", WEEK, "low_confidence"),
        ("cagr", RATE, GROWTH, "1"),
        ("cagr", RATE, GROWTH | {"end_year": "2012"}, "guarded"),
        ("cagr", RATE, GROWTH | {"end_value": "300"}, None),
        ("cagr", RATE, GROWTH | {"start_value": "121", "end_value": "100"}, "low_confidence"),
    ],
)
def test_only_the_right_call_decides(run, toolset, name, claim, arguments, outcome):
    """The outcome is a label, a reason to fall back, or None for any such reason."""
    path = toolset(name)
    [operation] = load_toolset(path).contract.operations
    if "decimal_places" in operation.roles:
        arguments = arguments | {"decimal_places": len(arguments["claimed"].partition(".")[2])}
    reply = {"name": operation.tool, "arguments": arguments}
    record = json.dumps({"grounding": TEXTS[name], "claim": claim, "reply": reply})
    verdict = json.loads(
        run("check", "-", "--mode", "active", "--toolset", path, input=record).stdout
    )
    if outcome in ("0", "1"):
        assert (verdict["decided_by"], verdict["label"]) == ("tool", outcome), verdict
    else:
        assert verdict["decided_by"] == "fallback", verdict
        assert outcome in (None, verdict["reason"]), verdict


@pytest.mark.parametrize(
    ("claim", "claimed", "outcome"),
    [
        ("Rent fell at a compound annual rate of 10% from 2006 to 2008.", "-10", "confirmed"),
        ("Rent fell at a compound annual rate of 10% from 2006 to 2008.", "10", "contradicted"),
        ("What was the CAGR of rent from 2006 to 2008? -10%", "-10", "confirmed"),
    ],
)
def test_a_rate_that_falls_is_negative(toolset, claim, claimed, outcome):
    path = toolset(
        "cagr",
        ('claimed=Argument("number"', 'claimed=Argument("change"'),
        ("} grew at", "} [grew|fell] at"),
    )
    arguments = GROWTH | {"end_value": "81", "claimed": claimed, "decimal_places": 0}
    assert read(path, TABLE.replace("121", "81"), claim, arguments) == outcome


@pytest.mark.parametrize(("weight", "outcome"), [("40", "confirmed"), ("11", "unread")])
def test_an_operand_is_told_from_its_neighbour_by_the_unit_in_its_description(
    toolset, weight, outcome
):
    arguments = CAPPED | {"weight_kg": weight, "decimal_places": 0}
    chart = CHART.replace("Ada", "Ada, aged 11,")
    assert read(toolset("dose"), chart, "Ada needs 400 mg of ibuprofen.", arguments) == outcome


def test_an_age_is_not_tried_as_a_cap_that_the_call_leaves_out(toolset):
    chart = "Ada, aged 11, weighs 40 kg. Give cefalexin at 25 mg/kg."
    arguments = UNCAPPED | {"decimal_places": 0}
    claim = "Ada needs 1,000 mg of cefalexin."
    assert read(toolset("dose"), chart, claim, arguments) == "confirmed"


def read(path, grounding, claim, arguments):
    contract = load_toolset(path).contract
    call = Call(contract.operations[0].tool, arguments)
    result = contract.execute(call.as_dict())
    return read_live_call(call, result, read_document(grounding), claim, contract).outcome


def test_the_prompt_s_schema_has_the_choices_and_requires_no_optional_argument(toolset):
    def parameters(name):
        prompt = load_toolset(toolset(name)).contract.prompts["compact"]
        return prompt.tools[0]["function"]["parameters"]

    assert parameters("trails")["properties"]["to_unit"]["enum"] == ["km", "mi", "ft"]
    assert parameters("days")["properties"]["inclusive"]["type"] == "boolean"
    assert parameters("days")["required"] == ["start", "end", "inclusive", "claimed"]


def test_verify_says_where_a_package_has_another_version(run, toolset, tmp_path, monkeypatch):
    path, out = toolset("days"), tmp_path / "out"
    assert (
        run("release", "--toolset", path, "--train", 32, "--validation", 8, "--out", out).exit_code
        == 0
    )
    assert read_manifest(out).packages == {"numpy": version("numpy")}
    assert "numpy" not in run("verify", out, "--toolset", path).stderr

    monkeypatch.setattr("tooldefer.source.packages.version", lambda package: "99.0")
    result = run("verify", out, "--toolset", shutil.copy(path, tmp_path / "elsewhere.py"))
    assert f"built with numpy {version('numpy')}, and is replayed with numpy 99.0" in result.stderr
    assert result.exit_code == 0


@pytest.mark.parametrize(
    ("name", "edit", "message"),
    [
        ("days", (', packages=["numpy"]', ""), r'give the Toolset packages=\["numpy"\]'),
        ("days", ('["numpy"]', '["numpy", "no-such-package"]'), "which is not installed"),
        ("days", ('["numpy"]', '["numpy>=2"]'), "names without versions"),
        ("days", ('unit="other"', "floats=True"), "needs decimal_places"),
        ("days", ('{True: ["inclusive", "counting the last day"]}', "[]"), "the words that say"),
        ("trails", ('"mi": ["miles"]', '"mi": "miles"'), "a list of words for each choice"),
        ("trails", ('"mi": ["miles"]', '"mi": ["km"]'), "among the words of two choices"),
        ("trails", ("measures {value} {to_unit}", "measures {value}"), "needs {to_unit}"),
        ("trails", ("to_unit=target", 'to_unit="yd"'), "its choices are"),
        ("trails", ("rng.choice(WORDS[unit])", '"leagues"'), "the grounding does not say"),
    ],
)
def test_a_mistake_is_told_with_its_way_out(toolset, name, edit, message):
    with pytest.raises((InputError, CheckError), match=message):
        rows_of(toolset(name, edit), 16)
