"""Releases that earlier versions wrote keep opening."""

import json

import pytest
from tampering import snapshot
from tooldefer.manifest.recipe import read_recipe
from tooldefer.manifest.record import manifest_sha256, read_manifest
from tooldefer.manifest.stored import read_split

MANIFESTS = {
    "v1": "b56d89ef9e23651588fe5823a8a06bda166311b7c15847252a4dc54cc0937db6",
    "extended": "167b9b2eaed25092aada2b61058b6469b44ec24c800cd326fe0bee37099e3570",
    "overlay": "1830bca5f9d6efd5d4c5dedb50effdd10f457363abb1d6877fab0f318cdb0896",
    "tables": "fdc4b79772d479b162b9368a884a3f377e54879a3c3f2085cefaf7343e6acbee",
    "own": "5020aa0fac2c658b5da8f47e0faec6333b1400c45311547577aef615afabbfb3",
}


@pytest.fixture(params=MANIFESTS)
def release(request, format_1):
    return format_1 / request.param


def toolset_of(release):
    return ("--toolset", release.parent / "toolset") if release.name == "own" else ()


def test_it_verifies(run, release):
    result = run("verify", release, "--expect", MANIFESTS[release.name], *toolset_of(release))
    assert result.exit_code == 0, result.output


def test_its_rows_and_recipe_are_read_whole(release):
    manifest = read_manifest(release)
    for split, record in manifest.splits.items():
        assert len(list(read_split(release, split))) == record.rows
    assert read_recipe(release / "recipe.toml").pins == manifest.recipe.pins


def test_it_serves_as_a_parent_and_diffs_against_its_overlay(run, release, tmp_path):
    out = tmp_path / "out"
    made = run("release", "--parent", release, "--train", 24, "--out", out, *toolset_of(release))
    assert made.exit_code == 0, made.output
    assert read_manifest(out).parent == manifest_sha256(release)
    rows = snapshot(release / "trajectories")
    assert rows.items() < snapshot(out / "trajectories").items()

    verified = run("verify", out, "--rebuild", *toolset_of(release))
    assert verified.exit_code == 0, verified.output

    diff = json.loads(run("diff", release, out, "--json").stdout)
    moved = [diff[kind]["count"] for kind in ("added", "removed", "changed")]
    assert (diff["relation"], moved) == ("descendant", [24, 0, 0])


def test_a_stored_overlay_descends_from_its_stored_parent(run, format_1):
    diff = json.loads(run("diff", format_1 / "v1", format_1 / "overlay", "--json").stdout)
    assert (diff["relation"], diff["added"]["count"], diff["unchanged"]) == ("descendant", 33, 400)
