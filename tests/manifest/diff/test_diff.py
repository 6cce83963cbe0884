import json
import re
import shutil
from collections import Counter

import pytest
from tooldefer.manifest.stored import read_split

TRAIN, AUDIT = "trajectories/train-00000.jsonl", "trajectories/audit-00000.jsonl"


@pytest.fixture
def copy(small_release, tmp_path):
    return shutil.copytree(small_release, tmp_path / "copy")


@pytest.fixture(scope="module")
def diff(run):
    def compare(a, b, *flags):
        result = run("diff", a, b, "--json", *flags)
        assert result.exit_code == 0, result.output
        return json.loads(result.stdout)

    return compare


def rows_in(file):
    return [json.loads(line) for line in file.read_bytes().splitlines()]


def write(file, rows):
    file.write_text("".join(json.dumps(row) + "\n" for row in rows))


def test_another_json_spelling_of_the_same_rows_is_no_difference(diff, small_release, copy):
    write(copy / TRAIN, rows_in(copy / TRAIN))
    found = diff(small_release, copy)
    assert found["relation"] == "same" and found["unchanged"] == 192 + 96 + 256
    assert not (found["families"] or found["files"] or found["recipe"])


def test_an_overlay_adds_rows_and_keeps_the_pins(run, diff, small_release, tmp_path):
    overlay = tmp_path / "overlay"
    assert run("release", "--parent", small_release, "--train", 32, "--out", overlay).exit_code == 0
    old = {row.id for row in read_split(small_release, "train")}
    new = [row for row in read_split(overlay, "train") if row.id not in old]

    found = diff(small_release, overlay, "--limit", 100)
    assert found["relation"] == "descendant" and all(
        pin["a"] == pin["b"] for pin in found["pins"].values()
    )
    assert [row["id"] for row in found["added"]["examples"]] == [row.id for row in new] and len(
        new
    ) == 32
    assert {moved["family"]: moved["b"] - moved["a"] for moved in found["families"]} == Counter(
        r.family for r in new
    )
    assert found["removed"]["count"] == found["changed"]["count"] == 0
    assert found["files"]["README.md"] == "changed" and AUDIT not in found["files"]

    back = diff(overlay, small_release)
    assert (back["relation"], back["removed"]["count"], len(back["removed"]["examples"])) == (
        "ancestor",
        32,
        5,
    )
    assert "32 added (train 32)" in run("diff", small_release, overlay).stdout


def test_a_changed_row_names_its_fields_and_an_audit_row_shows_no_text(
    run, diff, small_release, copy
):
    train, audit = rows_in(copy / TRAIN), rows_in(copy / AUDIT)
    train[7] |= {"label": "10"[int(train[7]["label"])], "rejected": None}
    write(copy / TRAIN, train)
    write(copy / AUDIT, audit[1:])

    found = diff(small_release, copy)
    assert [(row["id"], row["fields"]) for row in found["changed"]["examples"]] == [
        (train[7]["id"], ["label", "rejected"])
    ]
    assert [(row["id"], row["claim"]) for row in found["removed"]["examples"]] == [
        (audit[0]["id"], None)
    ]
    text = run("diff", small_release, copy).stdout
    assert audit[0]["id"] in text and audit[0]["claim"][:20] not in text and "damaged" in text


def test_moved_pins_and_recipe_values_are_shown_as_plain_text(run, small_release, copy):
    manifest = json.loads((copy / "manifest.json").read_bytes())
    before = manifest["prompt_sha256"]
    manifest["prompt_sha256"] = "0" * 64
    manifest["recipe"]["weights"] = {"families": {"\x1b[2Jsum": 2.0}}
    write(copy / "manifest.json", [manifest])
    text = run("diff", small_release, copy).stdout
    assert f"{before} -> {'0' * 64}" in text and re.search(
        r"weights\.families\.\\u001b\[2Jsum +none -> 2\.0", text
    )
    assert "Neither descends" in text


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda file: file.write_bytes(file.read_bytes() * 2), "two rows have the id"),
        (lambda file: file.write_bytes(b"{}\n"), "train-00000.jsonl:1"),
        (lambda file: file.unlink(), "missing"),
    ],
)
def test_a_damaged_release_is_named(run, small_release, copy, damage, message):
    damage(copy / TRAIN)
    result = run("diff", small_release, copy)
    assert result.exit_code == 1 and message in result.stderr and str(copy) in result.stderr


def test_a_folder_that_is_no_release_is_a_usage_error(run, small_release, tmp_path):
    result = run("diff", small_release, tmp_path)
    assert result.exit_code == 2 and "manifest.json" in result.stderr
