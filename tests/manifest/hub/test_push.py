import json
import shutil
from functools import partial

import pytest
from hub_client import ADDRESS, REPO, files_of, plant, published, python, tooldefer
from hub_repo import Repo
from hub_standin import READ_TOKEN, TOKEN, WRITES, Fault, StandInHub
from tooldefer.manifest.record import manifest_sha256, read_manifest


@pytest.fixture
def hub():
    with StandInHub() as hub:
        yield hub


@pytest.fixture
def cli(hub, tmp_path):
    return partial(tooldefer, hub, tmp_path)


@pytest.fixture(scope="module")
def overlay(run, small_release, tmp_path_factory):
    folder = tmp_path_factory.mktemp("overlay") / "release"
    result = run("release", "--parent", small_release, "--train", 32, "--out", folder)
    assert result.exit_code == 0, result.output
    return folder


LOAD = """
import datasets, json, sys
datasets.config.USE_PARQUET_EXPORT = False
repo, configs, loaded = sys.argv[1], sys.argv[2:], {}
for tag in ("v1", "v1.1"):
    for config in configs:
        for split, rows in datasets.load_dataset(repo, config, revision=tag).items():
            loaded[f"{tag} {config} {split}"] = [row["id"] for row in rows]
    streamed = datasets.load_dataset(repo, revision=tag, split="train", streaming=True)
    loaded[f"{tag} streamed"] = [json.loads(row["messages"][-1]["content"]) for row in streamed]
print(json.dumps(loaded))
"""


def test_a_release_and_its_overlay_are_two_commits_and_two_tags_that_load_and_verify(
    hub, cli, tmp_path, small_release, overlay
):
    releases = {"v1": small_release, "v1.1": overlay}
    for tag, folder in releases.items():
        result = cli("push", folder, REPO, HF_DEBUG="1", HF_HUB_VERBOSITY="debug")
        assert (
            f"tooldefer verify {ADDRESS}@{tag} --expect {manifest_sha256(folder)}" in result.stdout
        ), result.stderr
    repo = hub.repos[REPO]
    _created, *commits = repo.commits
    assert repo.tags == dict(zip(releases, commits, strict=True))
    assert ".gitattributes" in repo.files() and not repo.private

    configs = read_manifest(overlay).configs
    loaded = json.loads(python(hub, tmp_path, LOAD, REPO, *configs).stdout)
    for tag, folder in releases.items():
        files = files_of(folder)
        assert published(hub, tag) == files
        for config, splits in configs.items():
            for split in splits:
                lines = b"".join(
                    files[path] for path in read_manifest(folder).trajectory_files(split)
                ).splitlines()
                rows = [json.loads(line) for line in lines]
                assert loaded.pop(f"{tag} {config} {split}") == [row["id"] for row in rows]
                if (config, split) == ("sft", "train"):
                    assert loaded.pop(f"{tag} streamed") == [row["call"] for row in rows]
        assert (
            cli("verify", f"{ADDRESS}@{tag}", "--expect", manifest_sha256(folder)).returncode == 0
        )
    assert not loaded

    moved = json.loads(cli("diff", f"{ADDRESS}@v1", ADDRESS, "--json").stdout)
    assert (moved["relation"], moved["added"]["splits"]) == ("descendant", {"train": 32})


def test_pushing_a_published_release_again_writes_nothing_even_after_main_has_moved(
    hub, cli, small_release, overlay
):
    repo = plant(hub, small_release)
    repo.edit(files_of(overlay))
    outcome = json.loads(cli("push", small_release, REPO, "--json").stdout)
    assert (outcome["status"], outcome["commit"]) == ("unchanged", repo.tags["v1"])
    assert not WRITES & set(hub.requests)


def test_a_tag_is_never_moved(hub, cli, small_release, overlay):
    plant(hub, small_release)
    result = cli("push", overlay, REPO, "--tag", "v1", "--overwrite", "--replace-audit")
    assert result.returncode == 1 and "a tag is never moved" in result.stderr
    assert not WRITES & set(hub.requests)


def test_files_that_left_the_release_go_in_the_same_commit_as_a_dry_run_lists(
    hub, cli, small_release, overlay
):
    repo = plant(hub, overlay, tag="later")
    gone = sorted(files_of(overlay).keys() - files_of(small_release).keys())
    lines = cli("push", small_release, REPO, "--dry-run").stdout.splitlines()
    assert gone and [line[2:] for line in lines if line.startswith("- ")] == gone
    assert "~ manifest.json" in lines and "~ LICENSE" not in lines
    assert not WRITES & set(hub.requests)

    assert cli("push", small_release, REPO).returncode == 0
    assert published(hub) == files_of(small_release) and len(repo.commits) == 3


def test_a_dry_run_creates_no_repository(hub, cli, small_release):
    outcome = json.loads(cli("push", small_release, REPO, "--dry-run", "--json").stdout)
    assert outcome["files"]["added"] == sorted(files_of(small_release))
    assert not hub.repos


def test_a_damaged_release_is_refused_before_any_request(hub, cli, small_release, tmp_path):
    copy = shutil.copytree(small_release, tmp_path / "copy")
    (copy / "NOTICE").write_text("edited")
    result = cli("push", copy, REPO)
    assert result.returncode == 1 and "NOTICE" in result.stderr
    assert not hub.requests


def test_private_makes_a_private_repository(hub, cli, small_release):
    assert "(private)" in cli("push", small_release, REPO, "--private").stdout
    assert hub.repos[REPO].private and published(hub) == files_of(small_release)


@pytest.mark.parametrize("appears_meanwhile", [False, True])
def test_private_never_uploads_into_a_public_repository(hub, cli, small_release, appears_meanwhile):
    hub.faults.append(
        Fault(
            "create" if appears_meanwhile else "info",
            meanwhile=lambda: hub.repos.update({REPO: Repo()}),
        )
    )
    result = cli("push", small_release, REPO, "--private")
    assert result.returncode == 1 and "is public" in result.stderr
    assert not published(hub) and not hub.storage


@pytest.mark.parametrize(
    ("keep_release", "files", "flag", "other_flag"),
    [
        (True, {"trajectories/audit-00000.jsonl": b"{}\n"}, "--replace-audit", "--overwrite"),
        (True, {"notes.md": b"mine"}, "--overwrite", "--replace-audit"),
        (
            False,
            {"manifest.json": b'{"files": {"a.csv": 1}}', "a.csv": b"1"},
            "--overwrite",
            "--replace-audit",
        ),
    ],
)
def test_a_published_audit_and_other_files_go_only_with_their_own_override(
    hub, cli, small_release, overlay, keep_release, files, flag, other_flag
):
    repo = plant(hub, small_release) if keep_release else hub.repos.setdefault(REPO, Repo())
    repo.edit(files)
    result = cli("push", overlay, REPO, other_flag)
    assert result.returncode == 1 and flag in result.stderr
    assert not WRITES & set(hub.requests)
    assert cli("push", overlay, REPO, flag).returncode == 0
    assert published(hub) == files_of(overlay)


def test_a_gitignore_on_the_hub_drops_no_file(hub, cli, small_release):
    hub.repos.setdefault(REPO, Repo()).edit({".gitignore": b"*.parquet\n*.html\n"})
    assert cli("push", small_release, REPO).returncode == 0
    assert published(hub) == files_of(small_release)


@pytest.mark.parametrize(
    ("token", "status", "message"),
    [
        ("", 2, "no Hub token"),
        (f"{TOKEN} é", 2, "copy it again"),
        ("hf_expired", 1, "refused the login (401)"),
        (READ_TOKEN, 1, "denied access (403)"),
    ],
    ids=["missing", "mistyped", "expired", "read-only"],
)
def test_a_token_that_cannot_write_is_named_as_the_cause(
    hub, cli, small_release, overlay, token, status, message
):
    repo = plant(hub, small_release)
    result = cli("push", overlay, REPO, HF_TOKEN=token)
    assert result.returncode == status and message in result.stderr
    assert repo.head == repo.tags["v1"]


FAULTS = {
    "401": (Fault("commit", 401), "refused the login (401)", "Nothing was committed"),
    "403 from storage": (Fault("store", 403), "(403)", "Nothing was committed"),
    "429": (Fault("commit", 429), "rate limit", "Nothing was committed"),
    "500": (Fault("commit", 500), "the Hub failed (500)", "Main is still at"),
    "502 as a page": (
        Fault("validate", 502, b"<html>", skip=1),
        "not the Hub's JSON",
        "Main is still at",
    ),
    "a refused card": (
        Fault("validate", 400, {"errors": [{"message": "no such licence"}]}),
        "card",
        "no such licence",
    ),
    "a hang while reading": (Fault("info", hang=True), "could not read", "no answer within 2 s"),
    "a hang while committing": (
        Fault("commit", hang=True),
        "no answer within 2 s",
        "Main is still at",
    ),
}


@pytest.mark.parametrize("name", FAULTS)
def test_after_a_fault_the_old_release_is_whole_and_a_retry_publishes(
    hub, cli, small_release, overlay, name
):
    fault, cause, state = FAULTS[name]
    repo = plant(hub, small_release)
    hub.faults.append(fault)
    result = cli("push", overlay, REPO, TOOLDEFER_HUB_TIMEOUT="2")
    assert result.returncode == 1 and cause in result.stderr and state in result.stderr, (
        result.stderr
    )
    assert published(hub) == files_of(small_release) and list(repo.tags) == ["v1"]
    assert name != "a refused card" or not hub.storage

    assert cli("push", overlay, REPO).returncode == 0
    assert published(hub, "v1.1") == files_of(overlay) and len(repo.commits) == 3


def test_a_commit_by_someone_else_is_not_written_over(hub, cli, small_release, overlay):
    repo = plant(hub, small_release)
    hub.faults.append(Fault("preupload", meanwhile=lambda: repo.edit({"README.md": b"theirs"})))
    result = cli("push", overlay, REPO)
    assert (
        result.returncode == 1
        and "(412)" in result.stderr
        and f"Main has moved to {repo.head}" in result.stderr
    )
    assert published(hub) == files_of(small_release) | {"README.md": b"theirs"}
    assert hub.requests.count("commit") == 1

    assert cli("push", overlay, REPO).returncode == 0
    assert published(hub, "v1.1") == files_of(overlay)


@pytest.mark.parametrize(
    "fault",
    [
        Fault("commit", 500, lands=True),
        Fault("commit", hang=True, lands=True),
        Fault("tag", 502, lands=True),
        Fault("preupload", 429),
    ],
    ids=lambda fault: f"{fault.route} {fault.status or 'hangs'}",
)
def test_a_request_that_fails_but_lands_or_passes_next_time_publishes_once(
    hub, cli, small_release, fault
):
    hub.faults.append(fault)
    result = cli("push", small_release, REPO, TOOLDEFER_HUB_TIMEOUT="2")
    assert result.returncode == 0 and not fault.times, result.stderr
    assert published(hub, "v1") == files_of(small_release) and len(hub.repos[REPO].commits) == 2


@pytest.mark.parametrize(
    ("faults", "message"),
    [
        (
            [Fault("commit", 500, lands=True), Fault("info", 503, skip=1)],
            "whether the commit landed is not known",
        ),
        ([Fault("tag", 500)], "still needs its tag"),
    ],
    ids=["unreadable", "untagged"],
)
def test_a_retry_tags_a_commit_that_landed_without_making_another(
    hub, cli, small_release, overlay, faults, message
):
    repo = plant(hub, small_release)
    hub.faults += faults
    result = cli("push", overlay, REPO)
    assert result.returncode == 1 and message in result.stderr
    assert published(hub) == files_of(overlay) and list(repo.tags) == ["v1"]

    assert cli("push", overlay, REPO).stdout.startswith("Tagged")
    assert repo.tags["v1.1"] == repo.head and len(repo.commits) == 3


def test_a_tag_that_someone_takes_meanwhile_is_left_alone(hub, cli, small_release, overlay):
    repo = plant(hub, small_release)
    hub.faults.append(Fault("tag", meanwhile=lambda: repo.tags.update({"v1.1": repo.tags["v1"]})))
    result = cli("push", overlay, REPO)
    assert result.returncode == 1 and "never moved" in result.stderr and repo.head in result.stderr
    assert repo.tags["v1.1"] == repo.tags["v1"]


def test_a_commit_that_differs_from_the_manifest_is_not_tagged(hub, cli, small_release):
    paths = ["NOTICE", "data/sft/train-00000.parquet"]

    def reverse_bytes(answer):
        files = hub.repos[REPO].files()
        for path in paths:
            stored_as = type(files[path])
            files[path] = stored_as(files[path][::-1])
        return answer

    hub.faults.append(Fault("commit", garble=reverse_bytes))
    result = cli("push", small_release, REPO)
    assert result.returncode == 1 and result.stderr.splitlines()[-2:] == [
        f"~ {path}" for path in paths
    ]
    assert not hub.repos[REPO].tags

    assert cli("push", small_release, REPO).returncode == 0
    assert published(hub, "v1") == files_of(small_release)


def test_an_endless_conflict_over_creating_the_repository_ends(hub, cli, small_release):
    conflict = {"error": "Cannot create repo: another conflicting operation is in progress"}
    hub.faults.append(Fault("create", 409, conflict, times=1000))
    result = cli("push", small_release, REPO)
    assert result.returncode == 1 and "conflicting operation" in result.stderr
    assert hub.requests.count("create") == 4


@pytest.mark.parametrize(
    "args", [["selector"], [REPO, "--tag", "main"], [REPO, "--tag", "v1 final"]]
)
def test_a_bad_name_is_a_usage_error(hub, cli, small_release, args):
    result = cli("push", small_release, *args)
    assert result.returncode == 2 and repr(args[-1]) in result.stderr
    assert not hub.requests


def test_release_builds_on_a_published_parent_and_pushes(hub, cli, small_release, tmp_path):
    plant(hub, small_release)
    result = cli(
        "release", "--parent", f"{ADDRESS}@v1", "--train", 16, "--out", "next", "--push", REPO
    )
    assert result.returncode == 0, result.stderr
    assert published(hub, "v1.1") == files_of(tmp_path / "next")


def test_a_release_of_an_own_toolset_is_pushed_and_verified_only_with_that_toolset(
    hub, cli, run, tmp_path
):
    tools, own = tmp_path / "tools", tmp_path / "own"
    run("init", tools)
    assert (
        run(
            "release", tools / "recipe.toml", "--out", own, "--train", 64, "--validation", 16
        ).exit_code
        == 0
    )
    for command in (("push", own, REPO), ("verify", ADDRESS)):
        unnamed, named = cli(*command), cli(*command, "--toolset", tools)
        assert (unnamed.returncode, "--toolset" in unnamed.stderr) == (2, True)
        assert named.returncode == 0, named.stderr
