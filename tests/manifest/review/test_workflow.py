"""docs/workflow.md, command by command, with a scripted review and the stand-in Hub."""

import re
import shlex
from pathlib import Path

from hub_client import published, tooldefer
from hub_standin import StandInHub
from reviewing import ReviewPage, serving
from tooldefer.manifest.record import read_manifest

PAGE = (Path(__file__).parents[3] / "docs/workflow.md").read_text()


def review_with_a_kill(browser, release, out, options):
    """Returns the id of the one row that was rejected."""
    options = [*options, "--reviewer", "scripted"]
    with serving(release, out, *options) as server:
        ReviewPage(browser, server.address).accept(3)
        server.kill()
    with serving(release, out, *options) as server:
        page = ReviewPage(browser, server.address)
        assert page.text("#progress") == "3 of 6 rows drawn at random"
        rejected = page.reject("reads badly")
        page.accept(2)
    return rejected


def test_a_release_is_reviewed_published_scored_and_built_upon(browser, tmp_path):
    commands = [shlex.split(line) for line in re.findall(r"^tooldefer (.*)", PAGE, re.MULTILINE)]
    assert {command[0] for command in commands} >= {"release", "review", "verify", "eval"}
    with StandInHub() as hub:
        for command in commands:
            if command[0] == "review":
                _, release, _, out, *options = command
                rejected = review_with_a_kill(browser, tmp_path / release, tmp_path / out, options)
            else:
                done = tooldefer(hub, tmp_path, *command)
                assert done.returncode == 0, done.stderr
        versions = {tag: published(hub, tag) for tag in ("v1", "v1.1")}

    drafted = b"".join(file.read_bytes() for file in (tmp_path / "draft/trajectories").iterdir())
    assert rejected.encode() in drafted
    for tag, files in versions.items():
        rows = b"".join(files[path] for path in files if path.startswith("trajectories/"))
        assert rejected.encode() not in rows
        card = files["README.md"].decode()
        assert f"# Tool-selector data, {tag}\n" in card
        assert 'load_dataset("acme/selector")' in card
        assert "Reviewed by scripted" in card and "Rejected rows left out: 1." in card
    assert b"Rejected: 1 of 6 train and validation rows" in versions["v1"]["README.md"]
    assert read_manifest(tmp_path / "v1.1").splits["train"].rows > 192 + 500
