import shutil

import pyarrow.parquet as pq
import pytest
from tampering import (
    copy_of,
    edit_manifest,
    model_labelled,
    repin,
    reworded,
    rows_in,
    snapshot,
    store,
)
from tooldefer.manifest import build
from tooldefer.manifest.record import manifest_sha256, read_manifest
from tooldefer.manifest.stored import read_split
from tooldefer.manifest.toolsets import load_toolset
from tooldefer.source import execute_tool_call
from tooldefer.source.canonical import decode_row, encode_rows
from tooldefer.source.trajectory import Call, Result


@pytest.fixture(scope="module")
def overlay(run, small_release, tmp_path_factory):
    out = tmp_path_factory.mktemp("overlay") / "out"
    result = run(
        "release",
        "--parent",
        small_release,
        "--train",
        40,
        "--family",
        "percent_change",
        "--out",
        out,
    )
    assert result.exit_code == 0, result.output
    return out


@pytest.fixture(scope="module")
def labelled(run):
    rows = map(
        decode_row, run("preview", "--seed", 99, "--rows", 10, "--json").stdout_bytes.splitlines()
    )
    return [model_labelled(row) for row in rows if row.route == "tool"]


def test_an_overlay_keeps_its_parents_bytes_and_adds_the_chosen_family_with_twins(
    run, small_release, overlay
):
    stored = {
        path: sha
        for path, sha in snapshot(small_release).items()
        if path.startswith(("data/", "trajectories/"))
    }
    assert stored.items() < snapshot(overlay).items()
    added = rows_in(overlay, "train-00001")
    assert [row.family for row in added if row.route == "tool"] == ["percent_change"] * 20
    manifest = read_manifest(overlay)
    assert (manifest.splits["train"].tool, manifest.splits["train"].defer) == (116, 116)
    assert manifest.parent == manifest_sha256(small_release)
    assert manifest.audit_canary == read_manifest(small_release).audit_canary
    assert manifest.parent in (overlay / "README.md").read_text()
    assert run("verify", overlay, "--rebuild").exit_code == 0


def test_an_overlays_recipe_gives_it_again_and_asks_for_its_parent(
    run, small_release, overlay, tmp_path
):
    again = ("release", overlay / "recipe.toml", "--out", tmp_path / "out")
    assert "needs --parent" in run(*again).stderr
    assert "the parent has drifted" in run(*again, "--parent", overlay).stderr
    assert run(*again, "--parent", small_release).exit_code == 0
    assert snapshot(tmp_path / "out") == snapshot(overlay)


def test_a_chain_grows_in_place_and_takes_model_labelled_rows_into_train(
    run, overlay, labelled, tmp_path
):
    out = copy_of(overlay, tmp_path)
    (tmp_path / "mine.jsonl").write_bytes(encode_rows(labelled))
    result = run(
        "release",
        "--parent",
        out,
        "--out",
        out,
        "--train",
        48,
        "--labelled",
        tmp_path / "mine.jsonl",
    )
    assert result.exit_code == 0, result.output
    manifest = read_manifest(out)
    assert [ancestor.train for ancestor in manifest.lineage] == [192, 232]
    assert len({row.family for row in rows_in(out, "train-00002") if row.route == "tool"}) > 1
    assert list(read_split(out, "train"))[-5:] == labelled
    train = manifest.splits["train"]
    assert (train.tool, train.defer, train.model_labelled) == (145, 140, 5)
    assert pq.read_metadata(out / "data/sft/train-00003.parquet").num_rows == 5
    assert not (out / "data/preference/train-00003.parquet").exists()
    assert "5 train rows are model-labelled" in (out / "README.md").read_text()
    assert run("verify", out, "--rebuild").exit_code == 0


def test_a_labelled_row_shorter_than_any_other_is_not_the_cards_example(run, format_1, tmp_path):
    grounding = "Rainfall was 80 mm in 2018 and 60 mm in 2019."
    arguments = {"old": "80", "new": "60", "claimed": "-25", "decimal_places": 0}
    call = Call("arithmetic_relation_v1", {"operation": "percent_change", **arguments})
    row = next(
        row for row in read_split(format_1 / "v1", "train") if row.family == "percent_change"
    )
    result = Result(**execute_tool_call(call.as_dict()))
    claim = "Rainfall fell by 25% from 2018 to 2019."
    row = model_labelled(reworded(row, grounding, claim, call=call, result=result, label="1"))
    (tmp_path / "mine.jsonl").write_bytes(encode_rows([row]))
    out = tmp_path / "out"
    options = ("--parent", format_1 / "v1", "--labelled", tmp_path / "mine.jsonl", "--out", out)
    assert run("release", *options).exit_code == 0
    assert list(read_split(out, "train"))[-1] == row
    assert grounding not in (out / "README.md").read_text()


def test_labelled_rows_that_repeat_the_audit_or_each_other_or_are_unmarked_are_refused(
    run, small_release, labelled, tmp_path
):
    audit = next(read_split(small_release, "audit"))
    for rows, status, message in (
        ([model_labelled(audit)], 1, "is also in the audit split"),
        ([labelled[0], labelled[0]], 1, "mine.jsonl:2: repeats"),
        ([audit], 2, "mine.jsonl:1: --labelled takes train rows with origin.model set"),
    ):
        (tmp_path / "mine.jsonl").write_bytes(encode_rows(rows))
        result = run(
            "release",
            "--parent",
            small_release,
            "--labelled",
            tmp_path / "mine.jsonl",
            "--out",
            tmp_path / "o",
        )
        assert (result.exit_code, (tmp_path / "o").exists()) == (status, False)
        assert message in result.stderr


def test_a_parent_that_has_another_contract_or_does_not_verify_is_refused(
    run, small_release, tmp_path
):
    parent = copy_of(small_release, tmp_path)
    options = ("--parent", parent, "--train", 8, "--out", tmp_path / "out")
    (tmp_path / "r.toml").write_text('prompt = "compact"')
    assert (
        "--parent: its prompt has the hash" in run("release", tmp_path / "r.toml", *options).stderr
    )
    shutil.copy(parent / "LICENSE", parent / "NOTICE")
    assert "the parent does not verify:\nNOTICE: changed" in run("release", *options).stderr
    edit_manifest(parent, lambda manifest: manifest.update(registry_sha256="0" * 64))
    assert (
        "--parent: its registry has the hash" in run("release", *options, "--toolset", "v1").stderr
    )


def test_a_release_cannot_name_code_to_run(run, monkeypatch, small_release, tmp_path):
    hostile, asked = copy_of(small_release, tmp_path), []
    edit_manifest(
        hostile, lambda manifest: manifest["recipe"].update(toolset=str(hostile / "source"))
    )
    recipe = (hostile / "recipe.toml").read_text().replace('"v1"', f'"{hostile / "source"}"')
    repin(hostile, "recipe.toml", recipe.encode())
    monkeypatch.setattr(build, "load_toolset", lambda name: asked.append(name) or load_toolset())
    result = run("release", "--parent", hostile, "--train", 8, "--out", tmp_path / "out")
    assert "that of the toolset v1, but it names another" in result.stderr
    assert (
        "may not point at code"
        in run("release", hostile / "recipe.toml", "--out", tmp_path / "out").stderr
    )
    assert asked == ["v1"]


def test_model_labelled_rows_that_the_recipe_does_not_pin_fail(
    run, small_release, labelled, tmp_path
):
    (tmp_path / "mine.jsonl").write_bytes(encode_rows(labelled))
    out = tmp_path / "out"
    assert (
        run(
            "release",
            "--parent",
            small_release,
            "--labelled",
            tmp_path / "mine.jsonl",
            "--out",
            out,
        ).exit_code
        == 0
    )
    store(out, "train-00001", labelled[::-1])
    assert "labelled_sha256 is not the hash" in run("verify", out).stderr


def test_an_overlay_that_adds_nothing_is_refused(run, small_release, tmp_path):
    result = run("release", "--parent", small_release, "--out", tmp_path / "out")
    assert (result.exit_code, "give --train N" in result.stderr) == (2, True)


def test_an_overlay_that_changed_its_parents_rows_fails_without_the_parent_at_hand(
    run, overlay, tmp_path
):
    forged = copy_of(overlay, tmp_path)
    store(forged, "train-00000", rows_in(forged, "train-00000")[::-1])
    assert "train-00000.jsonl: differs from the parent's" in run("verify", forged).stderr
