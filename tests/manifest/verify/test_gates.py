"""Each gate finds its shortcut once that is planted, and scores only what a release answers for."""

import re
from functools import cache

import pytest
from generated import generate, sample
from msgspec.structs import replace
from tooldefer.generators.plan import Mix
from tooldefer.generators.v1 import ROUTES
from tooldefer.manifest.record import FORMAT_VERSION, read_manifest
from tooldefer.manifest.toolsets import LoadedToolset
from tooldefer.manifest.verify.gates import find_shortcuts, measure_gates
from tooldefer.manifest.verify.shards import summarise
from tooldefer.source.trajectory import Call
from tooldefer.validators.v1 import V1

FIRST_GATES = ["route_from_grounding", "label_from_claim"]


@cache
def rows_of(tool, reason, count=400):
    weights = dict.fromkeys(ROUTES, 0) | {tool: 1, reason: 1}
    return generate(count, mix=Mix(weights, group_rows=2))


def measured(rows, format_version=FORMAT_VERSION, ancestors=()):
    shard = summarise("train", "train-00000", {}, rows, V1)
    return measure_gates([shard], format_version, ancestors)


def failing(rows, **options):
    return [gate.name for gate in measured(rows, **options) if list(find_shortcuts([gate]))]


def in_claims(rows, pattern, text, where):
    return [
        replace(row, claim=re.sub(pattern, text, row.claim)) if where(row) else row for row in rows
    ]


def is_deferred(row):
    return row.route == "defer"


def always_a_hundred(rows):
    return in_claims(rows, r"[0-9.]+(?=%| percent\b)", "100", is_deferred)


def always_postage(rows):
    def renamed(row):
        absent = next(span for span in row.evidence if span.argument == "absent")
        return replace(row, claim=f"{row.claim[: absent.start]}postage{row.claim[absent.end :]}")

    return [renamed(row) if row.origin.relation == "absent" else row for row in rows]


def true_ones_end_in_eight(rows):
    return in_claims(rows, r"[0-9](?=°)", "8", lambda row: row.label == "1")


def deferrals_never_rejected(rows):
    def slipped(row):
        return Call(row.call.name, row.call.arguments | {"larger": row.call.arguments["base"]})

    return [
        replace(row, rejected=slipped(row)) if row.rejected.route != "tool" else row for row in rows
    ]


def larger_below_base(rows):
    def swapped(call):
        larger, base = call.arguments["larger"], call.arguments["base"]
        return Call(call.name, call.arguments | {"larger": base, "base": larger})

    return [
        replace(row, rejected=swapped(row.rejected)) if row.rejected.route == "tool" else row
        for row in rows
    ]


PLANTED = [
    ("undefined_from_claim", "percent_change", "undefined_result", always_a_hundred),
    ("missing_from_claim", "ratio_percent", "missing_evidence", always_postage),
    ("temperature_from_claim", "percent_change", "affine_conversion", true_ones_end_in_eight),
    ("chosen_from_reply", "relative_percent", "other_relation", deferrals_never_rejected),
    ("chosen_from_reply", "relative_percent", "other_relation", larger_below_base),
]


@pytest.mark.parametrize(("gate", "tool", "reason", "plant"), PLANTED)
def test_a_planted_shortcut_fails_its_gate_and_the_honest_rows_pass(gate, tool, reason, plant):
    rows = rows_of(tool, reason)
    assert gate in [record.name for record in measured(rows)]
    assert failing(rows) == []
    assert failing(plant(rows)) == [gate]


def test_every_gate_is_near_chance_on_generated_rows():
    gates = measured(sample())
    assert len(gates) == 6
    assert all(gate.accuracy < gate.bound for gate in gates)
    assert gates[-1].accuracy < 0.53


@pytest.mark.parametrize("size", [2, 8, 24, 60, 144])
def test_small_fair_sets_pass(size):
    for _, tool, reason, _ in PLANTED[:4]:
        rows = rows_of(tool, reason)
        for start in range(0, len(rows) - size, 50):
            assert failing(rows[start : start + size]) == []


def test_a_gate_without_rows_is_not_listed():
    names = [gate.name for gate in measured(rows_of("relative_percent", "other_relation"))]
    assert names == [*FIRST_GATES, "chosen_from_reply"]


def test_rows_of_format_1_are_held_only_to_its_gates(format_1, small_release):
    rows = always_a_hundred(rows_of("percent_change", "undefined_result"))
    assert [gate.name for gate in measured(rows, format_version=1)] == FIRST_GATES
    assert failing(rows, ancestors=[read_manifest(format_1 / "v1")]) == []
    assert failing(rows, ancestors=[read_manifest(small_release)]) == ["undefined_from_claim"]


def test_the_names_on_a_users_table_cannot_fail_a_gate():
    rows = always_postage(rows_of("ratio_percent", "missing_evidence"))
    on_tables = [replace(row, origin=replace(row.origin, generator="table")) for row in rows]
    assert failing(on_tables) == []


def test_a_build_whose_rejected_replies_give_themselves_away_fails(run, monkeypatch, tmp_path):
    def opposed_alike(row):
        arguments = {"value": "1", "coefficient": "2", "multiplier": "1"}
        return replace(row, rejected=Call("scaled_number_v1", arguments))

    honest = LoadedToolset.make_shard
    monkeypatch.setattr(
        LoadedToolset, "make_shard", lambda *args: list(map(opposed_alike, honest(*args)))
    )
    recipe = tmp_path / "recipe.toml"
    recipe.write_text("train = 200\nvalidation = 0\ngroup_rows = 2\n[audit]\nfrozen = true\n")
    result = run("release", recipe, "--out", tmp_path / "out")
    assert result.exit_code == 1
    assert "the bound of chosen_from_reply" in result.stderr
    assert not (tmp_path / "out").exists()
