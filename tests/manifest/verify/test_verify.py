import json
import os
import subprocess
import sys

import pytest
from msgspec.structs import replace
from tampering import copy_of, edit_manifest, model_labelled, repin, reworded, rows_in, store
from tooldefer.manifest.record import read_manifest
from tooldefer.manifest.sources import source_digest
from tooldefer.manifest.verify import verify_release
from tooldefer.source.canonical import encode_rows
from tooldefer.source.errors import CheckError

TRAIN = "train-00000"


@pytest.fixture
def release(small_release, tmp_path):
    return copy_of(small_release, tmp_path)


def fails(release, message, **options):
    with pytest.raises(CheckError, match=message):
        verify_release(release, **options)


def first_group(rows):
    return [row for row in rows if row.group == rows[0].group]


@pytest.mark.parametrize(
    "path",
    [
        "README.md",
        "prompt/full.toml",
        f"trajectories/{TRAIN}.jsonl",
        "data/audit/audit-00000.parquet",
    ],
)
def test_a_changed_or_missing_file_is_named(run, release, path):
    content = (release / path).read_bytes()
    (release / path).write_bytes(content[:99] + bytes([content[99] ^ 1]) + content[100:])
    result = run("verify", release)
    assert result.exit_code == 1
    assert f"{path}: changed" in result.stderr
    (release / path).unlink()
    fails(release, f"{path}: missing")


def test_an_extra_file_is_reported_unless_git_the_hub_client_or_python_left_it(release):
    for path in (".gitattributes", ".git/HEAD", ".cache/huggingface/x", "source/__pycache__/x.pyc"):
        (release / path).parent.mkdir(parents=True, exist_ok=True)
        (release / path).write_text("")
    verify_release(release)
    (release / "data/sft/train-more.parquet").write_text("")
    fails(release, "train-more.parquet: an extra file")
    repin(release, "data/sft/train-more.parquet", b"")
    fails(release, "train-more.parquet: would change what readers load")


@pytest.mark.parametrize(
    "path", ["../secret", "/etc/hostname", "data/../../secret", "a\\..\\b", "C:/x", "", "a//b"]
)
def test_a_manifest_path_that_leaves_the_folder_is_refused(release, path):
    edit_manifest(
        release, lambda manifest: manifest["files"].update({path: {"sha256": "0" * 64, "bytes": 0}})
    )
    fails(release, "does not name a file inside the release")


@pytest.mark.parametrize(
    "path", ["LICENSE", "trajectories", "data/sft/train-00000.parquet", "manifest.json"]
)
def test_a_link_is_refused_even_where_it_leads_to_the_right_bytes(release, tmp_path, path):
    (release / path).rename(tmp_path / "outside")
    (release / path).symlink_to(tmp_path / "outside")
    fails(release, "link")


def test_a_pipe_or_a_loop_of_links_in_a_files_place_is_not_opened(release):
    (release / "NOTICE").unlink()
    os.mkfifo(release / "NOTICE")
    fails(release, "NOTICE: missing")
    (release / "NOTICE").unlink()
    (release / "NOTICE").symlink_to("NOTICE")
    fails(release, "NOTICE: .*link")


@pytest.mark.parametrize(
    "content", [b"", b"[]", b"\xff", b"[" * 100_000, b'{"format_version": 1}'], ids=range(5)
)
def test_a_malformed_manifest_is_a_failed_check(release, content):
    (release / "manifest.json").write_bytes(content)
    fails(release, "not a tooldefer manifest")


def test_a_later_format_asks_for_an_upgrade_but_a_later_field_is_ignored(release):
    edit_manifest(release, lambda manifest: manifest.update(added_later=1))
    verify_release(release)
    edit_manifest(release, lambda manifest: manifest.update(format_version=3))
    fails(release, "upgrade")


def test_a_changed_row_is_caught_although_its_hash_and_views_are_repinned(release):
    rows = rows_in(release, TRAIN)
    at = next(at for at, row in enumerate(rows) if row.route == "tool" and at > 4)
    rows[at] = replace(rows[at], label="10"[int(rows[at].label)])
    store(release, TRAIN, rows)
    fails(release, f"{TRAIN}.jsonl:{at + 1} .row {rows[at].id}")


def test_trajectories_that_change_without_their_views_are_caught(release):
    repin(release, f"trajectories/{TRAIN}.jsonl", encode_rows(rows_in(release, TRAIN)[::-1]))
    fails(release, "row 1 .* differs from its trajectory")


@pytest.mark.parametrize("source", ["validation", "audit"])
def test_a_group_that_leaks_into_train_is_caught(release, source):
    leaked = [
        replace(row, split="train") for row in first_group(rows_in(release, f"{source}-00000"))
    ]
    store(release, TRAIN, rows_in(release, TRAIN) + leaked)
    fails(
        release,
        f"{TRAIN}.jsonl:193 .*its grounding is also in the {source} split, "
        f"at trajectories/{source}-00000",
    )


def test_operands_that_leak_under_another_grounding_are_caught(release):
    row = next(
        row for row in rows_in(release, "validation-00000") if row.family == "percent_change"
    )
    store(
        release,
        TRAIN,
        [*rows_in(release, TRAIN), reworded(row, f"{row.grounding} Restated.", split="train")],
    )
    fails(release, "its set of operands is also in the validation split")


def test_an_audit_grounding_in_another_case_and_layout_is_caught(release):
    row = next(
        row
        for row in rows_in(release, "audit-00000")
        if row.route == "defer" and "|" in row.grounding
    )
    disguised = row.grounding.upper().replace("|", "\u2502").replace("\n", " \r\n")
    store(release, TRAIN, [*rows_in(release, TRAIN), model_labelled(reworded(row, disguised))])
    fails(release, "but for case, spacing and layout, is also in the audit split")


def test_repeated_rows_and_lost_twins_are_caught(release):
    rows = rows_in(release, TRAIN)
    store(release, TRAIN, rows + rows[:2])
    fails(release, "jsonl:193 .* repeats the grounding and claim of .*jsonl:1 ")
    store(release, TRAIN, rows[1:])
    fails(release, "its group has 1 more defer than tool rows")


@pytest.mark.parametrize(
    ("path", "message"),
    [
        ("prompt/full.toml", "prompt_sha256 has drifted"),
        ("source/deterministic_tools.py", "registry_sha256 has drifted"),
        ("trajectories/audit-00000.jsonl", "audit_sha256 has drifted"),
        ("source/tooldefer/generators/plan.py", "source.digest is not"),
    ],
)
def test_a_repinned_file_still_breaks_its_own_pin(release, path, message):
    repin(release, path, (release / path).read_bytes() + b"\n")
    fails(release, message)


def test_a_card_that_puts_the_audit_into_train_is_caught(release):
    card = (release / "README.md").read_bytes()
    repin(release, "README.md", card.replace(b"data/trajectories/train-*", b"data/audit/audit-*"))
    fails(release, "README.md: its configs")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda m: m["splits"]["train"].update(rows=1_000_000), "splits.train does not describe"),
        (lambda m: m["splits"].pop("audit"), "splits.audit is missing"),
        (lambda m: m["gates"][1].update(accuracy=0.0), "the gate label_from_claim measures"),
        (lambda m: m["gates"].pop(1), "the gate label_from_claim is missing"),
        (lambda m: m["gates"].pop(), "the gate chosen_from_reply is missing"),
        (lambda m: m["gates"].append(m["gates"][0] | {"name": "bias"}), "lists the gate 'bias'"),
        (lambda m: m["checks"].update(experts="Experts agree."), "lists the check 'experts'"),
        (lambda m: m.update(human_review_complete=True), "holds no review"),
        (lambda m: m.update(toolset="extended"), "that of the toolset v1"),
        (lambda m: m["configs"].update(later=["train"]), "knows no config 'later'; upgrade"),
        (lambda m: m["configs"].pop("preference"), "asks for other configs"),
        (lambda m: m["recipe"].update(seed=1), "recipe.toml: differs"),
        (lambda m: m.update(parent="0" * 64), "parent and lineage"),
    ],
)
def test_a_manifest_that_misstates_the_release_is_caught(release, change, message):
    edit_manifest(release, change)
    fails(release, message)


def test_push_refuses_a_review_that_was_only_typed_in(run, release, monkeypatch):
    monkeypatch.setenv("HF_TOKEN", "hf_dummy")
    monkeypatch.setattr("socket.socket.connect", lambda *_: pytest.fail("a request was sent"))
    monkeypatch.setattr("socket.getaddrinfo", lambda *_, **__: pytest.fail("a host was looked up"))
    edit_manifest(release, lambda manifest: manifest.update(human_review_complete=True))
    result = run("push", release, "acme/selector")
    assert (result.exit_code, "holds no review" in result.stderr) == (1, True)


def test_expect_ties_a_release_to_a_hash(run, small_release):
    digest = json.loads(run("verify", small_release, "--json").stdout)["manifest_sha256"]
    assert run("verify", small_release, "--expect", digest.upper()).exit_code == 0
    assert run("verify", small_release, "--expect", "0" * 64).exit_code == 1
    assert run("verify", small_release, "--expect", "").exit_code == 2


def test_only_a_rebuild_notices_valid_rows_that_the_recipe_does_not_give(release):
    rows = rows_in(release, TRAIN)
    store(release, TRAIN, rows[2:4] + rows[:2] + rows[4:])
    verify_release(release)
    fails(release, f"{TRAIN}.jsonl: differs from what the recipe generates", rebuild=True)


def test_a_release_from_other_source_verifies_but_says_what_a_rebuild_needs(release):
    repin(release, "source/tooldefer/generators/plan.py", b"raise SystemExit('never run')")
    source = {"version": "0.0.7", "digest": source_digest(read_manifest(release).files)}
    edit_manifest(release, lambda manifest: manifest.update(source=source))
    verify_release(release)
    fails(release, "made by tooldefer '0.0.7'.*Install that version", rebuild=True)


def test_skip_audit_opens_no_audit_file_and_no_generator_card_or_report_is_imported(small_release):
    script = """
import sys
from pathlib import Path
from tooldefer.manifest.verify import verify_release
sys.addaudithook(lambda event, args: event == "open" and print(args[0]))
verify_release(Path(sys.argv[1]), skip_audit=True)
print(*sys.modules)
"""
    seen = subprocess.run(
        [sys.executable, "-c", script, small_release], capture_output=True, text=True, check=True
    )
    assert f"{TRAIN}.jsonl" in seen.stdout
    for unwanted in (
        "audit-0",
        "tooldefer.generators",
        "tooldefer.manifest.documents.card",
        "tooldefer.manifest.documents.report",
    ):
        assert unwanted not in seen.stdout


def test_a_manifest_may_understate_its_confirmed_rows_but_not_overstate_them(release):
    built = verify_release(release).splits
    assert built["train"].confirmed == built["train"].rows
    assert 0 < built["audit"].confirmed < built["audit"].rows

    edit_manifest(release, lambda m: m["splits"]["audit"].update(confirmed=1))
    assert verify_release(release).splits == built
    edit_manifest(release, lambda m: m["splits"]["audit"].update(confirmed=built["audit"].rows))
    fails(release, "rows are confirmed, but only")
