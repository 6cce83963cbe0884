import json
import os
import py_compile
import subprocess
import sys
from hashlib import sha256
from pathlib import Path

import pytest
from msgspec.structs import replace
from tampering import copy_of, reworded, snapshot
from tooldefer.manifest import build
from tooldefer.manifest.build import finishing
from tooldefer.manifest.documents.card import render_card
from tooldefer.manifest.recipe import default_recipe, frozen_audit
from tooldefer.manifest.record import read_manifest
from tooldefer.manifest.stored import read_prompt, read_split
from tooldefer.manifest.toolsets import LoadedToolset, load_toolset
from tooldefer.manifest.views import loading
from tooldefer.prompt import parse_reply, request_messages
from tooldefer.source import InputError
from tooldefer.source.canonical import canonical_json, decode_row

ROOT = Path(__file__).parents[3]
TINY = ("--train", 48, "--validation", 0)


def test_the_default_release_has_its_sizes_and_every_family_and_verifies(run, tmp_path):
    result = run("release", "--out", tmp_path / "out", "--json")
    assert result.exit_code == 0, result.output
    summary, manifest = json.loads(result.stdout), read_manifest(tmp_path / "out")
    assert summary["splits"] == {
        split: {"rows": rows, "tool": rows // 2, "defer": rows // 2}
        for split, rows in (("train", 1408), ("validation", 384), ("audit", 256))
    }
    contract = load_toolset().contract
    for split in manifest.splits.values():
        assert set(split.families) == {
            *contract.reasons,
            *(operation.family for operation in contract.operations),
        }
    assert manifest.human_review_complete is False
    assert os.listdir(tmp_path) == ["out"]
    verified = run("verify", tmp_path / "out", "--rebuild", "--expect", summary["manifest_sha256"])
    assert verified.exit_code == 0, verified.output


def test_a_release_holds_its_contract_licence_and_frozen_audit_and_pins_every_file(small_release):
    manifest, contract = read_manifest(small_release), load_toolset().contract
    pinned = {path: record.sha256 for path, record in manifest.files.items()}
    assert pinned == {
        path: digest for path, digest in snapshot(small_release).items() if path != "manifest.json"
    }
    assert (small_release / "source/deterministic_tools.py").read_bytes() == contract.registry
    assert read_prompt(small_release).content == contract.prompts["full"].content
    assert (small_release / "trajectories/audit-00000.jsonl").read_bytes() == frozen_audit("v1")
    assert manifest.audit_sha256 == sha256(frozen_audit("v1")).hexdigest()
    assert {
        "source/tooldefer/generators/shard.py",
        "source/tooldefer/validators/rows.py",
    } < pinned.keys()
    for name in ("LICENSE", "NOTICE"):
        assert (small_release / name).read_bytes() == (ROOT / name).read_bytes()
    assert str(small_release.parent) not in (small_release / "manifest.json").read_text()


def test_every_config_loads_and_gives_back_each_prompt_and_call(small_release, tmp_path):
    from datasets import load_dataset

    def load(config, split):
        return list(load_dataset(str(small_release), config, cache_dir=str(tmp_path))[split])

    rows, prompt = list(read_split(small_release, "validation")), read_prompt(small_release)
    configs = ("sft", "prompt_completion", "tool_calls", "preference", "trajectories")
    loaded = [load(config, "validation") for config in configs]
    for row, sft, completion, native, preference, trajectory in zip(rows, *loaded, strict=True):
        request = request_messages(prompt, row.grounding, row.claim)
        assert (
            sft["messages"][:-1]
            == native["messages"][:-1]
            == completion["prompt"]
            == preference["prompt"]
            == request
        )
        for reply in (
            sft["messages"][-1],
            native["messages"][-1],
            *completion["completion"],
            *preference["chosen"],
        ):
            assert canonical_json(parse_reply(reply)) == canonical_json(row.call)
        assert parse_reply(preference["rejected"][0]) == row.rejected != row.call
        assert native["tools"] == prompt.tools
        assert (sft["id"], sft["family"], sft["route"]) == (row.id, row.family, row.route)
        assert decode_row(json.dumps(trajectory)) == row

    assert list(load_dataset(str(small_release), cache_dir=str(tmp_path))) == [
        "train",
        "validation",
    ]
    audit, canary = load("audit", "audit"), read_manifest(small_release).audit_canary
    assert [row["id"] for row in audit] == [row.id for row in read_split(small_release, "audit")]
    assert {row["canary"] for row in audit} == {canary}
    assert canary in (small_release / "README.md").read_text()


def test_the_report_shows_no_audit_row(small_release):
    report = (small_release / "report.html").read_text()
    assert next(read_split(small_release, "train")).group in report
    assert not any(row.group in report for row in read_split(small_release, "audit"))


def test_workers_hash_seed_locale_and_time_zone_change_no_byte(small_release, tmp_path):
    settings = {
        "PYTHONHASHSEED": "7",
        "LC_ALL": "C",
        "PYTHONUTF8": "0",
        "PYTHONCOERCECLOCALE": "0",
        "TZ": "Asia/Tokyo",
    }
    out = tmp_path / "odd [name] *"
    command = ["release", small_release / "recipe.toml", "--out", out, "--workers", "2"]
    main = [sys.executable, "-c", "from tooldefer.cli.main import main; main()"]
    environment = os.environ | settings | {"HF_HOME": str(tmp_path / "hf")}
    done = subprocess.run(
        [*main, *command], env=environment, capture_output=True, text=True, cwd=tmp_path
    )
    assert done.returncode == 0, done.stderr
    assert snapshot(out) == snapshot(small_release)
    assert not list(tmp_path.glob("hf/datasets/**/*.arrow"))


def test_another_seed_shares_no_grounding_but_keeps_the_audit(run, small_release, tmp_path):
    assert (
        run(
            "release", "--out", tmp_path / "out", "--train", 192, "--validation", 96, "--seed", 43
        ).exit_code
        == 0
    )
    ours, theirs = (
        {row.grounding for split in ("train", "validation") for row in read_split(folder, split)}
        for folder in (small_release, tmp_path / "out")
    )
    assert ours.isdisjoint(theirs)
    assert read_manifest(tmp_path / "out").audit_sha256 == read_manifest(small_release).audit_sha256


def test_a_release_replaces_an_earlier_one_whole(run, small_release, tmp_path):
    out = copy_of(small_release, tmp_path)
    assert run("release", "--out", out, *TINY).exit_code == 0
    assert not list(out.rglob("validation-*"))
    assert run("verify", out).exit_code == 0


@pytest.mark.parametrize(
    ("path", "named"),
    [
        ("notes.txt", "notes.txt: no part"),
        ("data/mine.csv", "data/mine.csv: no part"),
        (".git/HEAD", ".git/: no part"),
        ("source/fork/.git/HEAD", "source/fork/.git/: no part"),
        (".github/workflows/ci.yml", ".github/workflows/ci.yml: no part"),
        (".gitignore", ".gitignore: no part"),
        (".cache/notes.txt", ".cache/notes.txt: no part"),
        ("source/__pycache__/notes.txt", "source/__pycache__/notes.txt: no part"),
        ("README.md", "README.md: changed"),
        ("trajectories/train-00000.jsonl", "trajectories/train-00000.jsonl: changed"),
    ],
)
def test_a_release_that_holds_someones_work_is_not_replaced(
    run, small_release, tmp_path, path, named
):
    out = copy_of(small_release, tmp_path)
    (out / path).parent.mkdir(parents=True, exist_ok=True)
    with (out / path).open("a") as file:
        file.write("mine")
    before = snapshot(out)
    result = run("release", "--out", out, *TINY)
    assert (result.exit_code, snapshot(out)) == (2, before)
    assert named in result.stderr


def test_an_edit_made_while_a_build_runs_is_not_lost(run, monkeypatch, small_release, tmp_path):
    out = copy_of(small_release, tmp_path)
    monkeypatch.setattr(build, "check_loading", lambda *_: (out / "README.md").write_text("mine"))
    assert run("release", "--out", out, *TINY).exit_code == 2
    assert (out / "README.md").read_text() == "mine"


def test_importing_a_releases_registry_does_not_keep_it_from_being_replaced(
    run, small_release, tmp_path
):
    out = copy_of(small_release, tmp_path)
    py_compile.compile(out / "source/deterministic_tools.py")
    assert run("release", "--out", out, *TINY).exit_code == 0


def test_a_release_is_not_built_inside_another(small_release, tmp_path):
    outer = copy_of(small_release, tmp_path)
    with pytest.raises(InputError, match="inside the release"):
        build.build_release(default_recipe(), outer / "data/next")


@pytest.mark.parametrize("name", ["thesis.tex", "manifest.json"])
def test_a_folder_that_is_not_a_release_is_never_overwritten(run, tmp_path, name):
    (tmp_path / name).write_text('{"name": "an app"}')
    for out in (tmp_path, tmp_path / name):
        result = run("release", "--out", out, *TINY)
        assert result.exit_code == 2
        assert "not a release" in result.stderr
    assert os.listdir(tmp_path) == [name]


@pytest.mark.parametrize("pin", ["prompt", "registry", "audit"])
def test_a_drifted_pin_stops_the_build(run, small_release, tmp_path, pin):
    recipe = (small_release / "recipe.toml").read_text()
    (tmp_path / "r.toml").write_text(
        recipe.replace(getattr(read_manifest(small_release), f"{pin}_sha256"), "0" * 64)
    )
    result = run("release", tmp_path / "r.toml", "--out", tmp_path / "out")
    assert result.exit_code == 1
    assert f"pins.{pin}_sha256: the {pin} has drifted" in result.stderr
    assert os.listdir(tmp_path) == ["r.toml"]


def test_a_generated_audit_follows_its_own_seed_and_is_pinned_for_the_next_build(run, tmp_path):
    (tmp_path / "r.toml").write_text(
        'prompt = "compact"\ntrain = 48\nvalidation = 0\n[audit]\nrows = 24\nseed = 5\n'
    )
    assert run("release", tmp_path / "r.toml", "--out", tmp_path / "a").exit_code == 0
    assert read_prompt(tmp_path / "a") == load_toolset().contract.prompts["compact"]
    assert run("verify", tmp_path / "a", "--rebuild").exit_code == 0
    assert (
        run("release", tmp_path / "a/recipe.toml", "--out", tmp_path / "b", "--seed", 9).exit_code
        == 0
    )
    assert read_manifest(tmp_path / "a").audit_sha256 == read_manifest(tmp_path / "b").audit_sha256

    (tmp_path / "r.toml").write_text(
        (tmp_path / "a/recipe.toml").read_text().replace("seed = 5", "seed = 6")
    )
    result = run("release", tmp_path / "r.toml", "--out", tmp_path / "c")
    assert result.exit_code == 1
    assert "the audit has drifted" in result.stderr


def planted(monkeypatch, change):
    honest = LoadedToolset.make_shard
    monkeypatch.setattr(LoadedToolset, "make_shard", lambda self, plan: change(honest(self, plan)))


def test_a_generator_that_mislabels_a_row_stops_the_release_and_the_row_is_named(
    run, monkeypatch, tmp_path
):
    planted(monkeypatch, lambda rows: [replace(rows[0], label="10"[int(rows[0].label)]), *rows[1:]])
    result = run("release", "--out", tmp_path / "out", *TINY)
    assert result.exit_code == 1
    assert "trajectories/train-00000.jsonl:1 (row " in result.stderr
    assert os.listdir(tmp_path) == []


def test_a_generator_that_words_false_claims_differently_fails_the_label_gate(
    run, monkeypatch, tmp_path
):
    def tell(row):
        return reworded(row, claim=f"{row.claim} So it was stated.") if row.label == "0" else row

    planted(monkeypatch, lambda rows: list(map(tell, rows)))
    result = run("release", "--out", tmp_path / "out", "--train", 400, "--validation", 0)
    assert result.exit_code == 1
    assert "a classifier that sees only the claim tells the label" in result.stderr


@pytest.mark.parametrize("cached_rows", [0, 5000])
@pytest.mark.parametrize(
    "wrong",
    [("data/preference/train-*", "data/nowhere-*"), ("num_examples: 48", "num_examples: 4")],
)
def test_a_card_that_datasets_cannot_follow_stops_the_release(
    run, monkeypatch, tmp_path, cached_rows, wrong
):
    monkeypatch.setattr(loading, "MOST_CACHED_ROWS", cached_rows)
    monkeypatch.setattr(finishing, "render_card", lambda *args: render_card(*args).replace(*wrong))
    result = run("release", "--out", tmp_path / "out", *TINY)
    assert result.exit_code == 1
    assert "does not load through datasets" in result.stderr
    assert os.listdir(tmp_path) == []


@pytest.mark.parametrize("cached_rows", [0, 5000])
def test_the_loading_gate_is_silent_and_uses_no_network(
    small_release, monkeypatch, capfd, cached_rows
):
    attempts = []
    monkeypatch.setattr(loading, "MOST_CACHED_ROWS", cached_rows)
    monkeypatch.setattr("socket.getaddrinfo", lambda *args, **options: attempts.append(args) or [])
    monkeypatch.setattr("socket.socket.connect", lambda *args: attempts.append(args))
    loading.check_loading(small_release, read_manifest(small_release))
    assert (attempts, *capfd.readouterr()) == ([], "", "")


def test_a_users_text_cannot_break_out_of_the_card(small_release):
    manifest = read_manifest(small_release)
    rows = [replace(row, grounding="```\n<script>") for row in read_split(small_release, "train")]
    card = render_card(
        small_release, replace(manifest, toolset="<b>|x"), read_prompt(small_release), rows
    )
    assert "````text\n```\n<script>\n````" in card
    assert r"\<b\>\|x" in card


def test_validate_names_each_failing_row(run, small_release):
    file = small_release / "trajectories/train-00000.jsonl"
    assert run("validate", file).stdout == "all 192 rows pass: 192 confirmed, 0 unread\n"
    good, bad = [json.loads(line) for line in file.read_bytes().splitlines()[:2]]
    lines = [json.dumps(good, sort_keys=True), json.dumps(bad | {"claim": "Another claim."}), "{"]
    result = run("validate", "-", "--json", input="\ufeff" + "\r\n".join(lines))
    assert result.exit_code == 1
    failures = [json.loads(line) for line in result.stdout.splitlines()]
    assert [(failure["place"], failure["id"]) for failure in failures] == [
        ("<stdin>:2", bad["id"]),
        ("<stdin>:3", None),
    ]


def test_preview_shows_a_family_beside_its_twins(run):
    rows = [
        decode_row(line)
        for line in run("preview", "--family", "average", "--json").stdout_bytes.splitlines()
    ]
    assert [row.family for row in rows if row.route == "defer"] == ["average"] * 3
    shown = run("preview", "--family", "average").stdout
    assert all(row.claim in shown and row.grounding in shown for row in rows)
    assert "did you mean average?" in run("preview", "--family", "averge").stderr
