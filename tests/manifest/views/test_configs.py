"""Choosing configs, and adding one."""

import pyarrow.parquet as pq
import pytest
from tooldefer.manifest.record import read_manifest
from tooldefer.manifest.stored import read_split
from tooldefer.manifest.views import configs
from tooldefer.manifest.views.columns import Column, Kind

SMALL = "train = 48\nvalidation = 0\n[audit]\nfrozen = true\n"


def build(run, tmp_path, recipe, *options):
    (tmp_path / "r.toml").write_text(recipe)
    result = run("release", tmp_path / "r.toml", "--out", tmp_path / "out", *options)
    assert result.exit_code == 0, result.output
    verified = run("verify", tmp_path / "out", "--rebuild")
    assert verified.exit_code == 0, verified.output
    return tmp_path / "out"


def test_a_recipe_chooses_the_configs_and_the_first_that_is_not_the_audit_is_the_default(
    run, tmp_path
):
    from datasets import load_dataset

    out = build(run, tmp_path, f'configs = ["audit", "preference", "sft"]\n{SMALL}')
    assert {path.name for path in (out / "data").iterdir()} == {"audit", "preference", "sft"}
    assert "chosen" in load_dataset(str(out), cache_dir=str(tmp_path / "cache"))["train"][0]
    assert "tool_calls" not in (out / "README.md").read_text()


def test_an_overlay_keeps_its_parents_configs_unless_its_recipe_names_others(run, tmp_path):
    out = build(run, tmp_path, f'configs = ["sft"]\n{SMALL}')
    assert len(list(read_split(out, "audit"))) == 256
    assert run("release", "--parent", out, "--train", 8, "--out", out).exit_code == 0
    assert read_manifest(out).configs == {"sft": ["train"]}

    build(run, tmp_path, f'configs = ["preference", "audit"]\n{SMALL}', "--parent", out)
    assert read_manifest(out).configs == {"preference": ["train"], "audit": ["audit"]}
    assert pq.read_table(out / "data/preference").num_rows == 48 + 8 + 48


@pytest.fixture
def one_more_config(monkeypatch):
    config = configs.Config(
        "verdicts",
        {"text": Column(Kind.TEXT, lambda example: f"{example.row.claim} {example.row.label}")},
        holds="`text`",
        suits="Classifiers",
        takes=lambda row: row.route == "tool",
    )
    monkeypatch.setattr(configs, "CONFIGS", (*configs.CONFIGS, config))


def test_a_new_config_is_one_record_and_leaves_earlier_releases_verifying(
    run, small_release, format_1, one_more_config, tmp_path
):
    out = build(run, tmp_path, SMALL)
    expected = [f"{r.claim} {r.label}" for r in read_split(out, "train") if r.route == "tool"]
    assert pq.read_table(out / "data/verdicts")["text"].to_pylist() == expected
    assert "| `verdicts` | `text` | Classifiers | 3.6 or later |" in (out / "README.md").read_text()
    for earlier in (small_release, format_1 / "v1"):
        assert run("verify", earlier).exit_code == 0


def test_an_overlay_on_format_1_has_plain_messages_in_every_file(run, format_1, tmp_path):
    out = build(run, tmp_path, SMALL, "--parent", format_1 / "v1")
    messages = pq.read_table(out / "data/sft")["messages"].to_pylist()
    assert len(messages) == 96 + 48 + 48
    assert {(asked["role"], answer["role"]) for asked, answer in messages} == {
        ("user", "assistant")
    }
