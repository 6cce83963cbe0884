"""What a recipe's [card] sets, and what a publisher's own text changes."""

import re
from xml.etree import ElementTree

import pytest
import yaml
from hub_client import REPO, python, tooldefer
from hub_standin import StandInHub
from markdown_it import MarkdownIt
from tooldefer.manifest.documents.licences import hub_licence
from tooldefer.manifest.record import read_manifest

SMALL = 'train = 48\nvalidation = 0\nconfigs = ["sft", "preference"]\n[audit]\nrows = 24\n'
CARD = f'''
[card]
name = "Ledger *checks* ---"
version = "v2"
repo = "{REPO}"
description = """# No heading <script>

1. No list [link](x)"""
license = "CC-BY-4.0"
authors = ["Acme Research", "<i>Acme Labs</i>"]
citation = "@misc{{ledger, note = {{```}}}}"
'''
RUN = """import datasets; datasets.config.USE_PARQUET_EXPORT = False
{}
print(len(rows["train"]), len(train))"""


def card_of(release):
    _, header, body = re.split(r"(?m)^---\n", (release / "README.md").read_text(), maxsplit=2)
    return yaml.safe_load(header), body


def loading_code(release):
    return RUN.format(re.search(r"```python\n(.*?)```", card_of(release)[1], re.DOTALL)[1])


@pytest.fixture(scope="module")
def own(run, tmp_path_factory):
    folder = tmp_path_factory.mktemp("own")
    (folder / "r.toml").write_text(SMALL + CARD)
    assert run("release", folder / "r.toml", "--out", folder / "release").exit_code == 0
    return folder / "release"


@pytest.fixture(scope="module")
def on_tables(run, format_1, tmp_path_factory):
    out = tmp_path_factory.mktemp("tables") / "release"
    assert (
        run("release", "--parent", format_1 / "tables", "--train", 16, "--out", out).exit_code == 0
    )
    return out


def test_the_card_says_what_the_recipe_does_and_as_text(own):
    header, body = card_of(own)
    assert (header["pretty_name"], header["license"]) == ("Ledger *checks* ---", "cc-by-4.0")
    page = MarkdownIt().render(body)
    for shown in (
        "<h1>Ledger *checks* ---, v2</h1>",
        "By Acme Research, &lt;i&gt;Acme Labs&lt;/i&gt;.",
        "<p># No heading &lt;script&gt;</p>\n<p>1. No list [link](x)</p>",
        "@misc{ledger, note = {```}}\n</code>",
    ):
        assert shown in page
    assert not (own / "LICENSE").exists()
    assert "Apache License" in (own / "source/tooldefer/LICENSE").read_text()


def test_blank_values_are_none_and_control_characters_are_spelled_out(run, tmp_path):
    card = r"""
        name = " "
        authors = ["", "Acme\nLabs\u001b"]
        license = "Proprietary"
        citation = "a\u0000b"
    """
    (tmp_path / "r.toml").write_text(f"{SMALL}[card]{card}")
    assert run("release", tmp_path / "r.toml", "--out", tmp_path / "out").exit_code == 0
    header, body = card_of(tmp_path / "out")
    assert (header["pretty_name"], header["license"]) == ("Tool-selector data", "other")
    page = MarkdownIt().render(body)
    for shown in (r"By Acme Labs\u001b.", r"a\u0000b", "The data: Proprietary."):
        assert shown in page


@pytest.mark.parametrize(
    ("name", "identifier"),
    [("MIT", "mit"), ("CC BY 4.0", "cc-by-4.0"), ("internal", "other"), ("cc-by", "other")],
)
def test_the_header_has_only_a_licence_that_the_hub_knows(name, identifier):
    assert hub_licence(name) == identifier


def test_the_picture_has_every_family(own):
    assert "](mix.svg)" in card_of(own)[1]
    words = set(ElementTree.parse(own / "mix.svg").getroot().itertext())
    assert words >= read_manifest(own).splits["train"].families.keys()


def test_an_overlay_keeps_the_card_and_counts_the_version_up(run, own, on_tables, tmp_path):
    assert "# Tool-selector data, v1.1\n" in card_of(on_tables)[1]
    for parent, version in ((own, "v2.1"), (tmp_path / "out", "v2.2")):
        assert (
            run("release", "--parent", parent, "--train", 16, "--out", tmp_path / "out").exit_code
            == 0
        )
        header, body = card_of(tmp_path / "out")
        assert (header["license"], f"---, {version}\n" in body) == ("cc-by-4.0", True)


def test_the_cards_code_runs_as_written_on_the_hub_and_in_a_folder(own, small_release, tmp_path):
    with StandInHub() as hub:
        assert f"{REPO}@v2" in tooldefer(hub, tmp_path, "push", own, REPO).stdout
        assert python(hub, tmp_path, loading_code(own)).stdout == "48 48\n"
        in_folder = f"import os; os.chdir({str(small_release)!r})\n{loading_code(small_release)}"
        assert python(hub, tmp_path, in_folder).stdout == "192 192\n"


def test_a_release_with_a_publishers_own_text_declares_no_licence(on_tables, format_1):
    header, body = card_of(on_tables)
    assert "license" not in header and not (on_tables / "LICENSE").exists()
    assert "has declared no licence" in body
    assert read_manifest(format_1 / "overlay").holds_users_text


def test_it_goes_to_a_public_repository_only_when_its_publisher_says_so(on_tables, tmp_path):
    with StandInHub() as hub:
        assert tooldefer(hub, tmp_path, "push", on_tables, "acme/closed").returncode == 0
        assert hub.repos["acme/closed"].private
        assert tooldefer(hub, tmp_path, "push", on_tables, REPO, "--public").returncode == 0
        assert not hub.repos[REPO].private
        refused = tooldefer(hub, tmp_path, "push", on_tables, REPO, "--tag", "v9")
        assert (refused.returncode, "--public" in refused.stderr) == (1, True)
