import pytest
from tooldefer.manifest import freeze, recipe
from tooldefer.manifest.recipe import default_recipe, encode_recipe, parse_recipe, read_recipe
from tooldefer.manifest.record import read_manifest
from tooldefer.manifest.toolsets import load_toolset


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("trian = 10", "trian: no such key; did you mean train?"),
        ("Seed = 1", "Seed: no such key; did you mean seed?"),
        ("train = 11", "train: 11 is odd"),
        ("train = 0", "train: a release needs at least 2"),
        ("train = 4.0", "train"),
        ('seed = "42"', "seed: '42' is not of type 'integer'"),
        ("seed = true", "seed: True is not of type 'integer'"),
        ('prompt = "short"', "prompt: 'short' is not one of"),
        ('configs = ["sfft"]', "configs: there is no config 'sfft'; did you mean sft?"),
        ('configs = ["audit"]', "configs: name a config to train on too"),
        ('configs = "sft"', "configs: 'sft' is not of type 'array'; give a list"),
        ("configs = []", "give a list of one or more names"),
        ('[card]\nrepo = "selector"', 'as "NS/NAME"'),
        ('[card]\nlicence = "mit"', "card.licence: no such key; did you mean license?"),
        ("shard_rows = 0", "shard_rows: 0 is less than"),
        ("train = 1_000_000\nshard_rows = 2", "shard_rows: train would have more than"),
        ("[audit]\nfrozen = true\nrows = 10", "audit.frozen: a frozen audit has no rows"),
        ("[audit]\ntrain = 10", "audit.train: no such key"),
        ('[pins]\naudit_sha256 = "abc"', "pins.audit_sha256:"),
        ("[weights.families]\nsum = -1", "weights.families.sum: -1 is less than"),
        ("[weights.families]\nsum = nan", "weights.families.sum: nan"),
        (
            "[weights.families]\nsums = 2",
            "weights.families.sums: not known to toolset v1; did you mean sum?",
        ),
        ("[weights.domains]\nzzz = 2", "weights.domains.zzz: not known"),
        ("[weights.difficulty]\nbrutal = 2", "weights.difficulty.brutal: not known"),
        (
            "[weights.difficulty]\neasy = 0\nmedium = 0\nhard = 0",
            "weights.difficulty: every weight is 0",
        ),
        ("seed = 1\ntrain = ", "not valid TOML"),
        pytest.param("a = " + "[" * 100_000, "not valid TOML", id="deep"),
    ],
)
def test_a_bad_recipe_is_refused_and_the_key_is_named(run, tmp_path, text, message):
    (tmp_path / "r.toml").write_text(text)
    result = run("release", tmp_path / "r.toml", "--out", tmp_path / "out")
    assert result.exit_code == 2
    assert message in result.stderr


def test_a_size_from_the_command_line_is_held_to_the_same_rules(run, tmp_path):
    result = run("release", "--validation", 3, "--out", tmp_path / "out")
    assert (result.exit_code, "validation: 3 is odd" in result.stderr) == (2, True)


def test_a_recipe_reads_the_same_from_windows_and_after_being_written():
    text = 'seed = 7\n[weights.domains]\n"crème & \\"co\\"" = 1e-7\nb = 2\n[audit]\nrows = 8\n'
    parsed = parse_recipe(text.encode(), "r")
    assert (parsed.audit.seed, parsed.weights.domains) == (7, {"b": 2, 'crème & "co"': 1e-7})
    assert parse_recipe(text.replace("\n", "\r\n").encode("utf-8-sig"), "r") == parsed
    assert parse_recipe(encode_recipe(parsed), "r") == parsed


def test_a_toolset_brings_the_recipe_beside_it_and_a_recipe_finds_its_toolset_from_its_own_folder(
    tmp_path,
):
    (tmp_path / "recipe.toml").write_text('toolset = "."\ntrain = 10')
    assert read_recipe(tmp_path / "recipe.toml").toolset == str(tmp_path.resolve())
    assert (default_recipe(str(tmp_path)).train, default_recipe(str(tmp_path)).toolset) == (
        10,
        str(tmp_path),
    )


def test_weights_shape_the_release(run, tmp_path):
    domain = load_toolset().catalog().domains[0]
    weights = f'[weights.families]\nsum = 3\ncount = 0\n[weights.domains]\n"{domain}" = 0'
    (tmp_path / "r.toml").write_text(
        f"train = 240\nvalidation = 0\ngroup_rows = 2\n[audit]\nfrozen = true\n{weights}"
    )
    assert run("release", tmp_path / "r.toml", "--out", tmp_path / "out").exit_code == 0
    train = read_manifest(tmp_path / "out").splits["train"]
    assert "count" not in train.families
    assert abs(train.families["sum"].rows - 3 * train.families["ratio_percent"].rows) <= 2
    assert domain not in train.domains
    assert train.groups == 120


def test_freezing_an_audit_rewrites_the_pins_so_that_the_default_recipe_builds(
    run, monkeypatch, tmp_path
):
    (tmp_path / "default.toml").write_text(
        "# Kept.\ntrain = 24\nvalidation = 0\n[audit]\nfrozen = true\n"
    )
    for module, name in ((recipe, "PACKAGED"), (recipe, "AUDITS"), (freeze, "AUDITS")):
        monkeypatch.setattr(module, name, tmp_path)
    for seed in (1, 2):
        monkeypatch.setattr(freeze, "AUDIT_SEED", seed)
        freeze.freeze("v1")
    assert (tmp_path / "default.toml").read_text().startswith("# Kept.")
    assert run("release", "--out", tmp_path / "out").exit_code == 0
    assert default_recipe().pins == read_manifest(tmp_path / "out").recipe.pins
