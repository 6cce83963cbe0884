"""`eval --recipe-out`, and the overlay that it gives."""

import json
import shutil
import tomllib
from collections import Counter
from pathlib import Path

import pytest
from tooldefer.manifest.recipe import read_recipe
from tooldefer.manifest.stored import read_split
from tooldefer.runtime.evaluation.next_recipe import PAIRS
from tooldefer.source.canonical import canonical_json
from tooldefer.source.trajectory import deferral


def write_replies(release, file, wrong):
    """The targets, but for the families in `wrong`, which are all deferred as `ownership`."""
    with file.open("w") as stream:
        for row in read_split(release, "validation"):
            call = deferral("ownership") if row.family in wrong else row.call
            print(canonical_json({"id": row.id, "reply": call}), file=stream)
    return file


@pytest.mark.parametrize("wrong", [["count"], ["largest", "average"]])
def test_the_overlay_adds_rows_to_the_families_that_failed(run, small_release, tmp_path, wrong):
    replies = write_replies(small_release, tmp_path / "replies.jsonl", wrong)
    recipe = tmp_path / "next.toml"
    assert run("eval", small_release, "--replies", replies, "--recipe-out", recipe).exit_code == 0
    cases = sum(row.family == wrong[0] for row in read_split(small_release, "validation"))
    assert f"# {cases} of {cases} failed: deferred ({cases})\n" in recipe.read_text()

    out = tmp_path / "out"
    built = run("release", recipe, "--parent", small_release, "--out", out)
    assert built.exit_code == 0, built.output
    assert run("verify", out).exit_code == 0
    added = Counter(row.family for row in list(read_split(out, "train"))[192:])
    assert added == Counter(tomllib.loads(recipe.read_text())["weights"]["families"])
    failed = [row.family for row in read_split(small_release, "validation") if row.family in wrong]
    for family in wrong:
        assert added[family] >= PAIRS * failed.count(family) // len(failed) > 0


def test_a_selector_without_errors_gives_no_recipe(run, small_release, tmp_path):
    replies = write_replies(small_release, tmp_path / "replies.jsonl", [])
    result = run("eval", small_release, "--replies", replies, "--recipe-out", tmp_path / "r.toml")
    assert (result.exit_code, (tmp_path / "r.toml").exists()) == (0, False)
    assert "no family of the toolset failed" in result.stderr


def test_it_never_learns_from_the_audit(run, small_release, tmp_path):
    row = next(read_split(small_release, "audit"))
    case = {"grounding": row.grounding, "claim": row.claim, "label": row.label, "route": row.route}
    (tmp_path / "copied.jsonl").write_text(json.dumps(case))
    longest = max((row.grounding for row in read_split(small_release, "audit")), key=len)
    (tmp_path / "edited.jsonl").write_text(json.dumps(case | {"grounding": f"Extract. {longest}"}))
    audit_file = small_release / "trajectories/audit-00000.jsonl"
    for source in (
        [small_release, "--final"],
        [audit_file, "--final"],
        [tmp_path / "copied.jsonl"],
        [tmp_path / "edited.jsonl"],
    ):
        result = run("eval", *source, "--baseline", "--recipe-out", tmp_path / "r.toml")
        assert (result.exit_code, (tmp_path / "r.toml").exists()) == (2, False)
        assert "the audit must never choose rows" in result.stderr


def test_the_recipe_finds_an_own_toolset_from_its_own_folder(run, format_1, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(format_1 / "toolset", "deadlines")
    Path("plans").mkdir()
    replies = write_replies(format_1 / "own", tmp_path / "replies.jsonl", ["deadline"])
    options = ("--toolset", "deadlines", "--replies", replies, "--recipe-out", "plans/next.toml")
    assert run("eval", format_1 / "own", *options).exit_code == 0
    assert read_recipe(Path("plans/next.toml")).toolset == str(tmp_path / "deadlines")
