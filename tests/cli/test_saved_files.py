"""Recipes, claims and trajectories as other programs save them."""

import json

import pytest
from tampering import model_labelled
from tooldefer.manifest.build.overlay import read_labelled
from tooldefer.manifest.stored import read_split
from tooldefer.manifest.toolsets import load_toolset
from tooldefer.source.canonical import canonical_json, encode_rows
from tooldefer.source.errors import InputError


def test_labelled_rows_with_sorted_keys_are_stored_in_the_contracts_order(small_release, tmp_path):
    rows = [model_labelled(row) for row in read_split(small_release, "train")]
    lines = [json.dumps(json.loads(canonical_json(row)), sort_keys=True) for row in rows]
    (tmp_path / "rows.jsonl").write_text("\r\n".join(lines))
    labelled = read_labelled(tmp_path / "rows.jsonl", load_toolset().contract)
    assert encode_rows(labelled) == encode_rows(rows)

    (tmp_path / "rows.jsonl").write_text('{"label": "0", ' + lines[0][1:])
    with pytest.raises(InputError, match=r"rows\.jsonl:1: .* repeats the key 'label'"):
        read_labelled(tmp_path / "rows.jsonl", load_toolset().contract)


@pytest.mark.parametrize(
    ("command", "name", "text", "message"),
    [
        ("check", "claims.jsonl", "", "holds no records"),
        ("check", "claims.csv", "grounding,claim,reply\n", "holds no records"),
        ("release", "recipe.toml", "\n", "the file is empty"),
    ],
)
def test_a_file_with_nothing_in_it_is_refused(
    run, monkeypatch, tmp_path, command, name, text, message
):
    monkeypatch.chdir(tmp_path)
    (tmp_path / name).write_text(text)
    result = run(command, name)
    assert result.exit_code == 2
    assert message in result.stderr
