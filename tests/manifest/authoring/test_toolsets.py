import json
import re
import shutil
import sys
from pathlib import Path

import pytest
from tooldefer.manifest.authoring import check_toolset
from tooldefer.manifest.record import read_manifest
from tooldefer.manifest.stored import read_split
from tooldefer.manifest.toolsets import load_toolset
from tooldefer.source import Call, CheckError, InputError
from tooldefer.validators.guard import guard
from tooldefer.validators.rows import check_row

TRIPS = (Path(__file__).parent / "toolsets/trips.py").read_text("utf-8")
TWIN = """
@toolset.twins(
    "multi_call",
    on=logbook,
    wordings=["The drives to {first} and {second} together averaged {value} km/h."],
    oracle=lambda distances, times: sum(distances) / sum(times),
)
def joint_speed(trips, rng):
    (first, d1, t1), (second, d2, t2) = rng.sample(trips, 2)
    speed = (d1.value + d2.value) / (t1.value + t2.value)
    return Claim(speed, distances=[d1, d2], times=[t1, t2], first=first, second=second)
"""
SMALL = ("--train", 64, "--validation", 16)


def write(folder, text, *edits):
    for old, new in edits:
        assert old in text
        text = text.replace(old, new)
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "toolset.py").write_text(text, "utf-8")
    return folder


def ok(result):
    assert result.exit_code == 0, result.output
    return result


@pytest.fixture(scope="module")
def scaffold(run, tmp_path_factory):
    folder = tmp_path_factory.mktemp("scaffold") / "my tools"
    ok(run("init", folder))
    return folder


@pytest.fixture(scope="module")
def own(run, scaffold):
    ok(
        run(
            "release",
            scaffold / "recipe.toml",
            "--out",
            scaffold / "own",
            "--train",
            160,
            "--validation",
            64,
        )
    )
    return scaffold / "own"


def test_the_scaffold_releases_ships_its_source_and_rebuilds_in_workers(run, scaffold, own):
    manifest = read_manifest(own)
    assert [path for path in manifest.files if path.startswith("source/toolset/")] == [
        "source/toolset/toolset.py"
    ]
    assert (own / "source/toolset/toolset.py").read_bytes() == (
        scaffold / "toolset.py"
    ).read_bytes()
    assert set(manifest.splits["train"].families) == {
        *("days_between", "deadline"),
        *("partial_claim", "multi_call", "entity_field", "other_relation", "missing_evidence"),
    }
    ok(run("verify", own, "--toolset", scaffold, "--rebuild", "--workers", 2))


def test_init_overwrites_nothing(run, scaffold):
    result = run("init", scaffold)
    assert result.exit_code == 2 and "exists already" in result.stderr


def test_train_never_sees_the_held_out_wordings(own):
    def seen(split):
        return {
            row.origin.wording for row in read_split(own, split) if row.family == "days_between"
        }

    assert seen("train") == {f"gap.{number}" for number in range(1, 7)}
    assert "gap.8" in seen("audit") and "gap.7" not in seen("audit")


def test_a_flipped_label_is_caught_in_every_family(scaffold, own):
    contract = load_toolset(str(scaffold)).contract
    for row in read_split(own, "train"):
        row.label = "10"[int(row.label)]
        assert "label is" in check_row(row, contract)


def test_nothing_in_a_release_is_run(run, own, tmp_path):
    release, witness = Path(shutil.copytree(own, tmp_path / "release")), tmp_path / "ran"
    for path in ("source/toolset/toolset.py", "source/deterministic_tools.py"):
        (release / path).write_text(f"open({str(witness)!r}, 'w')")
    (tmp_path / "link").symlink_to(release / "source/toolset")
    for named in (
        release / "source/toolset",
        release / "source/deterministic_tools.py",
        tmp_path / "link",
    ):
        assert "inside a release" in run("preview", "--toolset", named).stderr
    assert run("verify", release).exit_code and not witness.exists()
    assert "name its toolset with --toolset" in run("verify", own).stderr


def test_editing_wordings_keeps_the_contract_and_editing_a_tool_does_not(
    run, scaffold, own, tmp_path
):
    text = (scaffold / "toolset.py").read_text("utf-8")
    reworded = write(tmp_path / "a", text.replace("\n", "\r\n"), ("{end} came", "{end} followed"))
    ok(
        run(
            "release",
            "--parent",
            own,
            "--toolset",
            reworded,
            "--train",
            32,
            "--out",
            tmp_path / "overlay",
        )
    )
    assert read_manifest(tmp_path / "overlay").splits["train"].rows == 192
    changed = write(tmp_path / "b", text, ("end < start", "end <= start"))
    assert "differs" in run("verify", own, "--toolset", changed).stderr


def test_validate_call_check_and_eval_take_the_toolset(run, scaffold, own):
    rows, named = list(read_split(own, "validation")), ("--toolset", scaffold)
    ok(run("validate", own / "trajectories/validation-00000.jsonl", *named))
    calls = [row for row in rows if row.result]
    results = ok(
        run("call", *named, input="\n".join(json.dumps(row.call.as_dict()) for row in calls))
    ).stdout
    assert [json.loads(line)["label"] for line in results.splitlines()] == [
        row.label for row in calls
    ]

    records = [
        {"id": r.id, "grounding": r.grounding, "claim": r.claim, "reply": r.call.as_dict()}
        for r in rows
    ]
    lines = "\n".join(map(json.dumps, records))
    checked = ok(run("check", "-", "--mode", "active", *named, input=lines)).stdout.splitlines()
    assert [json.loads(line)["label"] for line in checked] == [
        row.label if row.result else None for row in rows
    ]
    report = json.loads(
        ok(run("eval", own, "--replies", "-", "--json", *named, input=lines)).stdout
    )
    assert report["overall"]["after_guard"]["solved"]["count"] == len(calls) == 32


@pytest.mark.parametrize(
    ("start", "days", "code"),
    [
        ("2021-02-30", "3", "invalid_value"),
        ("2021-05-03", 3.0, "invalid_value"),
        ("2021-05-03", "1.5", "undefined_result"),
        ("2021-05-03", "9" * 40, "undefined_result"),
    ],
)
def test_a_declared_tool_fails_closed(scaffold, start, days, code):
    call = {
        "name": "deadline_v1",
        "arguments": {"start": start, "days": days, "claimed": "2021-05-06"},
    }
    assert load_toolset(str(scaffold)).contract.execute(call)["code"] == code


@pytest.mark.parametrize(
    ("words", "decides"), [("is due on", True), ("is due before", False), ("is not due on", False)]
)
def test_the_guard_refuses_a_date_that_is_bounded_or_denied(scaffold, words, decides):
    contract = load_toolset(str(scaffold)).contract
    call = Call("deadline_v1", {"start": "2021-05-03", "days": "30", "claimed": "2021-06-02"})
    texts = (
        "Filed on 3 May 2021. The reply is due 30 days later.",
        f"The reply {words} June 2, 2021.",
    )
    assert (guard(call, contract.execute(call.as_dict()), *texts, contract) is None) == decides


def test_an_installed_toolset_is_found_by_name_and_by_hash(run, tmp_path, monkeypatch):
    site = tmp_path / "site"
    (write(site / "road_tools", TRIPS, ('"trips"', '"roads"')) / "__init__.py").touch()
    (info := site / "road_tools-1.0.dist-info").mkdir()
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: road-tools\nVersion: 1.0\n")
    (info / "entry_points.txt").write_text(
        "[tooldefer.toolsets]\nbroken = absent:toolset\nroads = road_tools.toolset:toolset\n"
    )
    monkeypatch.syspath_prepend(site)
    ok(run("release", "--toolset", "roads", *SMALL, "--out", tmp_path / "out"))
    assert "source/toolset/toolset.py" in read_manifest(tmp_path / "out").files
    ok(run("verify", tmp_path / "out", "--rebuild"))
    assert "No module named 'absent'" in run("preview", "--toolset", "broken").stderr


RETURN = "    return distance / hours\n"
MISTAKES = {
    "but the tool gives 0": [
        ("Claim(distance.value / hours.value", "Claim(distance.value * hours.value")
    ],
    "the oracle disagrees": [("1 / (hours / distance)", "hours / distance")],
    "operand distance .* is missing from the grounding": [
        ("covered {distance}", "covered {distance.value}")
    ],
    "not deterministic: it uses random": [
        (RETURN, "    import random\n    return distance / hours + 0 * random.randint(1, 2)\n")
    ],
    "not deterministic: it gave": [
        ("toolset = ", "CALLS = []\ntoolset = "),
        (RETURN, "    CALLS.append(1)\n    return len(CALLS)\n"),
    ],
    "operand hours is the float": [
        ("Decimal(rng.randint(40, 120))", "rng.uniform(40, 120)"),
    ],
    "value is the str": [("Claim(distance.value / hours.value", 'Claim("70"')],
    "returned a float, so it needs floats=True": [(RETURN, "    return float(distance / hours)\n")],
    "too narrow": [
        ("rng.randint(200, 900)", "rng.randint(200, 203)"),
        ("rng.randint(40, 120)", "rng.randint(40, 47)"),
        ('["Bergen", "Cork", "Delft", "Graz", "Lyon", "Porto", "Riga", "Turin"], 3', '["Cork"], 1'),
    ],
    "a wording cannot be filled": [("speed to {town}", "speed to {city}")],
    "needs decimal_places": [
        ('    decimal_places=Argument("places", "How many decimals the claim writes."),\n', "")
    ],
}


@pytest.mark.parametrize("message", MISTAKES)
def test_a_mistake_names_the_family_and_shows_the_row(run, tmp_path, message):
    folder = write(tmp_path / "trips", TRIPS, *MISTAKES[message])
    result = run(
        "release",
        "--toolset",
        folder,
        "--train",
        512,
        "--validation",
        16,
        "--out",
        tmp_path / "out",
    )
    assert result.exit_code == 1 and re.search(message, result.stderr), result.stderr
    assert (
        "family speed" in result.stderr
        and "km/h" in result.stderr
        and not (tmp_path / "out").exists()
    )


@pytest.mark.parametrize(
    ("message", "edit"),
    [
        (r"toolset.py:\d+: SyntaxError", ("def logbook(rng):", "def logbook(rng)")),
        (r"toolset.py:\d+: NameError", ("trips, lines = [], []", "trips, lines = [], nothing")),
        ("floats are not exact", ('hours=Argument("number"', 'hours=Argument("float"')),
        ("oracle that calls it", ("1 / (hours / distance)", "speed_v1(distance, hours)")),
        ("standard library alone", (RETURN, "    import numpy\n" + RETURN)),
        ("needs the slot", ("averaged {value} km/h", "was fast")),
        ("the name v1 is taken", ('"trips"', '"v1"')),
        ("not in or below", ('"trips"', '"trips", files=["../secret"]')),
    ],
)
def test_a_faulty_file_gets_a_message(run, tmp_path, message, edit):
    result = run("preview", "--toolset", write(tmp_path / "trips", TRIPS, edit))
    assert result.exit_code and re.search(message, result.stderr), result.stderr


def test_a_twin_that_its_oracle_contradicts_gets_the_oracle_s_line_and_value(run, tmp_path):
    assert (
        run("preview", "--rows", 60, "--toolset", write(tmp_path / "right", TRIPS + TWIN)).exit_code
        == 0
    )
    wrong = write(tmp_path / "wrong", TRIPS + TWIN, ("/ sum(times)", "/ times[0]"))
    errors = run("preview", "--rows", 60, "--toolset", wrong).stderr
    assert re.search(
        r"oracle at \S*toolset.py:\d+ gives [\d.]+ for distances=\[\d+, \d+\], times=", errors
    ), errors


def test_a_derived_claim_without_evidence_is_about_one_absent_thing(run, tmp_path):
    options = "--family", "missing_evidence", "--rows", 60, "--json"
    lines = run(
        "preview", "--toolset", write(tmp_path / "trips", TRIPS), *options
    ).stdout.splitlines()
    rows = [row for row in map(json.loads, lines) if row["route"] == "defer"]
    assert any("averaged" in row["claim"] for row in rows)
    for row in rows:
        (town,) = set(re.findall(r"\bto ([A-Z]\w+)", row["claim"]))
        assert town not in row["grounding"]


def test_a_family_that_repeats_only_across_shards_is_named_too(run, tmp_path):
    folder = write(
        tmp_path / "trips", TRIPS, *MISTAKES["too narrow"][1:], ("(200, 900)", "(200, 260)")
    )
    (folder / "recipe.toml").write_text(
        "train = 1200\nvalidation = 0\nshard_rows = 8\nconfigs = ['sft']\n[audit]\nrows = 2"
    )
    result = run("release", "--toolset", folder, "--out", tmp_path / "out")
    assert "repeats the grounding" in result.stderr
    assert re.search(
        r"family \w+, on logbook scenes, is too narrow .*\n +grounding: .The drive", result.stderr
    )


RACE = """
from itertools import compress
from tooldefer.manifest.authoring import Argument, Claim, Mask, Toolset, Unfit
from .scenes import race

toolset = Toolset("race", base="v1", reasons={"ranking": "a place other than first."},
                  files=["names.txt"])

@toolset.tool(names=Argument("texts", "Teams."), fees=Argument("numbers", "Fees."),
              claimed=Argument("text", "Team."),
              oracle=lambda names, fees: sorted(zip(fees, names))[0][1])
def cheapest_v1(names, fees):
    "Check who paid least."
    return names[fees.index(min(fees))]

@toolset.tool(fees=Argument("numbers", "Fees."), include=Argument("mask", "Rows."),
              claimed=Argument("number", "Span."),
              oracle=lambda fees, include: (kept := sorted(compress(fees, include)))[-1] - kept[0])
def spread_v1(fees, include):
    "Check a spread."
    return max(compress(fees, include)) - min(compress(fees, include))

def at_place(rows, place):
    names, _, fees = map(list, zip(*rows))
    actual = sorted(rows, key=lambda row: row[2].value)[place][0].value
    return Claim(actual, names=names, fees=fees, wrong=[name.value for name in names])

@toolset.claims(cheapest_v1, on=race,
                wordings=["{value} paid least.", "Who paid least? {value}", "Cheapest: {value}."])
def cheapest(rows, rng):
    return at_place(rows, 0)

@toolset.claims(spread_v1, on=race, wordings=["Fees in the {include} league spanned ${value}."])
def spread(rows, rng):
    mask = Mask([row[1] for row in rows], rng.choice(["north", "south", "east"]))
    kept = [row[2].value for row in compress(rows, mask)]
    if len(kept) < 2:
        raise Unfit
    return Claim(max(kept) - min(kept), fees=[row[2] for row in rows], include=mask)

@toolset.twins("ranking", on=race,
               wordings=["{value} paid second least.", "Second cheapest: {value}."],
               oracle=lambda names, fees: sorted(zip(fees, names))[1][1])
def second(rows, rng):
    return at_place(rows, 1)
"""
RACE_SCENES = """
from decimal import Decimal
from pathlib import Path
from tooldefer.manifest.authoring import Fact

NAMES = Path(__file__).with_name("names.txt").read_text().split()

def race(rng):
    fees = [Decimal(cents).scaleb(-2) for cents in rng.sample(range(900, 400000), 6)]
    rows = [(Fact(name), Fact(rng.choice(["north", "south", "east"])),
             Fact(fee, f"the fee of {name}", "${}"))
            for name, fee in zip(rng.sample(NAMES, 6), fees)]
    return "\\n".join(f"| {name} | {league} | {fee} |" for name, league, fee in rows), rows
"""


def test_texts_masks_money_and_an_own_reason_conform_beside_v1(tmp_path):
    folder = write(tmp_path / "race", RACE)
    (folder / "scenes.py").write_text(RACE_SCENES)
    (folder / "names.txt").write_text(
        "otters herons foxes wolves hares owls stags bears crows seals"
    )
    (folder / "notes.txt").write_text("private")
    check_toolset(folder, rows=600)
    toolset = load_toolset(str(folder))
    assert (
        list(toolset.sources) == ["names.txt", "scenes.py", "toolset.py"]
        and str(folder) not in sys.path
    )
    assert "- ranking: a place other than first." in toolset.contract.prompts["full"].system


def test_the_built_in_toolsets_and_the_scaffold_conform(scaffold):
    for toolset in ("v1", "extended", scaffold):
        check_toolset(toolset, rows=260)


@pytest.mark.parametrize(
    ("message", "edits"),
    [
        (
            "the same seed gives another row",
            [("rng.randint(200, 900)", "__import__('random').randint(200, 900)")],
        ),
        ("the guard would not let", [('unit="other",', ""), ("speed_v1", "speed_percent_v1")]),
        (
            "in another process",
            [
                (
                    RETURN,
                    "    import sys\n    return distance / hours + ('click' not in sys.modules)\n",
                )
            ],
        ),
    ],
)
def test_the_conformance_test_finds_what_a_release_cannot(tmp_path, message, edits):
    with pytest.raises(CheckError, match=f"family \\w+: .*{message}"):
        check_toolset(write(tmp_path / "trips", TRIPS, *edits), rows=32)


def test_an_unknown_toolset_lists_the_known_ones():
    with pytest.raises(InputError, match="v1, extended"):
        load_toolset("extnded")


OVER_PERIODS = """
from tooldefer.manifest.authoring import Argument, Claim, Toolset

toolset = Toolset("both", base="v1")

@toolset.tool(firsts=Argument("numbers", "One item."), seconds=Argument("numbers", "Another."),
              claimed=Argument("number", "Their sum."),
              oracle=lambda firsts, seconds: sum(seconds, sum(firsts)))
def both_v1(firsts, seconds):
    "Check the sum of two items over some periods."
    return sum(firsts + seconds)

@toolset.claims(both_v1, on="addends",
                wordings=["Over {periods}, {item} and {other} came to {value}."])
def both(figures, rng):
    total = sum(fact.value for fact in figures.values + figures.others)
    return Claim(total, firsts=figures.values, seconds=figures.others)
"""


def test_a_family_that_needs_several_periods_is_never_given_a_table_of_one(run, tmp_path):
    out = tmp_path / "out"
    ok(
        run(
            "release",
            "--toolset",
            write(tmp_path / "both", OVER_PERIODS),
            "--out",
            out,
            "--train",
            720,
        )
    )
    rows = list(read_split(out, "train"))
    scenes = {row.origin.generator for row in rows if row.family == "both"}
    assert "statement" in scenes and "breakdown" not in scenes
    assert any(row.origin.generator == "breakdown" for row in rows)


def test_a_nul_in_a_wording_fails_the_row_with_a_message(run, tmp_path):
    assert run("init", tmp_path / "tools").exit_code == 0
    file = tmp_path / "tools/toolset.py"
    file.write_text(file.read_text().replace("{value} days after", r"\0{value} days after"))
    result = run(
        "release", tmp_path / "tools/recipe.toml", "--train", 64, "--out", tmp_path / "out"
    )
    assert (result.exit_code, "claimed has no evidence" in result.stderr) == (1, True)


@pytest.mark.parametrize(
    ("edits", "unit"),
    [
        ([], "other"),
        ([("speed_v1", "speed_percent_v1")], "other"),
        ([('unit="other",', "")], None),
        ([('unit="other",', ""), ("speed_v1", "speed_percent_v1")], "percent"),
    ],
)
def test_a_tool_has_the_unit_that_it_declares_or_that_its_name_gives(tmp_path, edits, unit):
    folder = write(tmp_path / "trips", TRIPS, *edits)
    [operation] = load_toolset(str(folder)).contract.operations
    assert operation.unit == unit


def test_an_unknown_unit_is_refused_with_the_known_ones(tmp_path):
    folder = write(tmp_path / "trips", TRIPS, ('unit="other"', 'unit="km"'))
    with pytest.raises(InputError, match=r"toolset.py:\d+: .*operands, percent, other"):
        load_toolset(str(folder))
