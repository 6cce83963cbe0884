"""No command loses a file, ends in a traceback on a full disk, or lets text steer the terminal."""

import json
import os
import shutil
import subprocess
import sys

import pytest
from chat_server import chat_server

MAIN = [sys.executable, "-c", "from tooldefer.cli.main import main; main()"]
CONTROLS = "\x1b]0;x\x07\x9b2J\u202e\u2066"
CASE = {
    "grounding": "The choir has 40 singers.",
    "claim": "The choir is loud.",
    "label": "0",
    "route": "defer",
    "reply": "no call " * 50,
}


@pytest.fixture
def folder(tmp_path, monkeypatch, small_release, run):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(small_release, "release")
    run("init", "own")
    os.mkdir("selector")
    for name in ("selector/selector.json", "selector/prompt.toml", "old"):
        (tmp_path / name).write_text("old")
    (tmp_path / "cases").write_text(json.dumps(CASE))
    (tmp_path / "replies").write_text('{"id": 1, "reply": "", "remark": "mine"}')
    os.link("cases", "twin")
    os.symlink("release", "door")
    return tmp_path


def contents(folder):
    files = [path for path in folder.rglob("*") if path.is_file() and path.suffix != ".pyc"]
    return {path: path.read_bytes() for path in files}


@pytest.mark.parametrize(
    "command",
    [
        "eval release --baseline --details release/manifest.json",
        "eval release --baseline --plot door/new.svg",
        "eval cases --save release/README.md",
        "eval cases --details twin",
        "eval cases --details selector/selector.json",
        "eval cases --replies replies --save replies",
        "eval cases --toolset own --details own/toolset.py",
        "eval cases --toolset own/toolset.py --plot own/recipe.toml",
        "eval release --baseline --journal release/journal",
        "check cases --journal door/journal",
        "label cases --model ./own --out twin",
        "label cases --model ./own --out release/rows.jsonl",
        "label cases --model ./own --out rows --rejects own/toolset.py",
        "train release --base ./own --out own/next",
        "init release/tools",
        "release --train 32 --validation 32 --out selector/inner",
    ],
)
def test_an_output_that_would_harm_another_file_is_refused_before_the_work(run, folder, command):
    before = contents(folder)
    done = run(*command.split())
    assert (done.exit_code, "name another" in done.stderr) == (2, True), done.output
    assert contents(folder) == before


@pytest.mark.parametrize("flag", ["--save", "--details", "--plot"])
def test_a_write_that_fails_leaves_the_old_file(folder, flag):
    resource = pytest.importorskip("resource")
    before = contents(folder)
    done = subprocess.run(
        [*MAIN, "eval", "cases", flag, "old"],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100)),
        env=os.environ | {"PYTHONDONTWRITEBYTECODE": "1"},
        capture_output=True,
        text=True,
    )
    assert contents(folder) == before
    assert (done.returncode, done.stderr) == (
        1,
        "error: old: could not be written: File too large\n",
    )


def test_outputs_may_be_devices(run, folder):
    assert run("eval", "cases", "--save", os.devnull, "--details", os.devnull).exit_code == 0


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs a device that is always full")
@pytest.mark.parametrize("command", ["call -", "check -", "--help"])
@pytest.mark.parametrize("cause", ["No space left on device", "Broken pipe"])
def test_output_that_cannot_be_written_ends_in_one_line(command, cause):
    unread, pipe = os.pipe()
    os.close(unread)
    with open("/dev/full", "wb") as full, open(pipe, "wb") as closed:
        done = subprocess.run(
            [*MAIN, *command.split()],
            input=json.dumps(CASE),
            stdout=closed if cause == "Broken pipe" else full,
            stderr=subprocess.PIPE,
            text=True,
        )
    [line] = done.stderr.splitlines()
    assert (done.returncode, line.startswith("error: "), line.endswith(cause)) == (1, True, True)


@pytest.mark.parametrize(
    "command",
    [
        ["preview", "--tables", "table.csv"],
        ["preview", "--tables", "table.csv", "--json"],
        ["check", "claims"],
        ["check", f"absent{CONTROLS}"],
        ["check", "claims", f"extra{CONTROLS}"],
        ["eval", f"cases{CONTROLS}"],
        ["validate", f"cases{CONTROLS}"],
        ["init", f"tools{CONTROLS}"],
    ],
    ids=ascii,
)
def test_control_characters_are_shown_escaped(run, tmp_path, monkeypatch, command):
    monkeypatch.chdir(tmp_path)
    table = f"Stall,2022,2023\nFish,120,135\nBread,98,91\nFruit,77,64\nNote: {CONTROLS},,\n"
    (tmp_path / "table.csv").write_text(table, encoding="utf-8")
    (tmp_path / "claims").write_text(json.dumps(CASE | {"claim": CONTROLS}))
    (tmp_path / f"cases{CONTROLS}").write_text(json.dumps(CASE))
    shown = run(*command).output
    assert set(shown).isdisjoint("\x1b\x07\x9b\u202e\u2066")
    assert r"\u202e" in shown


def test_escaped_json_parses_to_the_same_text(run):
    claim = f"\\{CONTROLS}\x7f\u2028é"
    shown = run("check", "-", input=json.dumps(CASE | {"claim": claim})).stdout
    assert shown.strip().isprintable()
    assert json.loads(shown)["claim"] == claim


def test_ctrl_c_gives_130_in_every_command(run, monkeypatch):
    def interrupt(path):
        raise KeyboardInterrupt

    monkeypatch.setattr("tooldefer.runtime.calls.read_lines", interrupt)
    assert run("call").exit_code == 130


def test_the_help_groups_the_commands_and_cuts_no_summary(run):
    shown = run("--help").stdout
    assert shown.index("Build a release:") < shown.index("\n  release ") < shown.index("\n  eval ")
    assert not [line for line in shown.splitlines()[1:] if line.endswith("...")]


def test_a_run_that_stops_at_the_verifier_saves_its_replies_but_not_over_an_old_file(
    run, folder, monkeypatch
):
    def interrupt(*arguments):
        raise KeyboardInterrupt

    monkeypatch.setattr("tooldefer.runtime.evaluation.trial.verify_claims", interrupt)
    with chat_server(lambda body: "1") as server:
        verifier = ["--verifier", "v", "--verifier-endpoint", server.url]
        for name in ("old", "new"):
            assert run("eval", "cases", *verifier, "--save", name).exit_code == 130
    assert (folder / "old").read_text() == "old"
    assert json.loads((folder / "new").read_text())["reply"] == CASE["reply"]
