"""Releases that are too large for one request, with the Hub's limits and ours scaled down."""

import json

import pytest
from hub_client import ADDRESS, REPO, files_of, plant, published, python, tooldefer
from hub_repo import ATTRIBUTES, Lfs, Repo, Rules
from hub_standin import WRITES, Fault, StandInHub
from tooldefer.manifest.hub import limits
from tooldefer.manifest.record import read_manifest
from tooldefer.source.errors import CheckError

# Enough for the source and the documents, which are inline in every release.
REQUEST_BYTES = 2_500_000
PUSH = """
import json, sys
from tooldefer.cli.main import main
from tooldefer.manifest.hub import limits
vars(limits).update(json.loads(sys.argv.pop(1)))
main()
"""
LOAD = """
import datasets, sys
print(datasets.load_dataset(sys.argv[1], revision="large", split="train").num_rows)
"""
EITHER_HUB = pytest.mark.parametrize("reads_attributes", [True, False], ids=["rules", "size alone"])


@pytest.fixture
def hub():
    with StandInHub() as hub:
        yield hub


@pytest.fixture
def push(hub, tmp_path):
    def push(folder, *flags, **changed_limits):
        scaled = {"SMALL_REQUEST_BYTES": 100_000, "REQUEST_BYTES": REQUEST_BYTES} | changed_limits
        command = ["push", folder, REPO, "--tag", "large", "--replace-audit", *flags]
        return python(hub, tmp_path, PUSH, json.dumps(scaled), *command)

    return push


@pytest.fixture(scope="module")
def large(run, tmp_path_factory):
    """Several requests' worth of trajectories, in shards that each fit one."""
    folder = tmp_path_factory.mktemp("large")
    recipe = folder / "recipe.toml"
    recipe.write_text(
        "train = 1280\nvalidation = 0\nshard_rows = 256\n[audit]\nrows = 64\nseed = 7\n"
    )
    result = run("release", recipe, "--out", folder / "release")
    assert result.exit_code == 0, result.output
    return folder / "release"


def scale_down(hub, reads_attributes):
    hub.rules = Rules(request_bytes=REQUEST_BYTES + 10_000, reads_attributes=reads_attributes)


def main_only_ever_held(hub, *folders):
    whole = [{}, *map(files_of, folders)]
    return all(published(hub, commit) in whole for commit in hub.repos[REPO].history)


def test_the_stand_in_refuses_a_large_release_that_is_sent_in_one_request(hub, push, large):
    scale_down(hub, reads_attributes=True)
    result = push(large, SMALL_REQUEST_BYTES=10**9, REQUEST_BYTES=10**9)
    assert result.returncode == 1 and "(413)" in result.stderr


@EITHER_HUB
def test_a_large_release_replaces_another_in_one_step_and_verifies_and_loads(
    hub, push, large, small_release, tmp_path, reads_attributes
):
    scale_down(hub, reads_attributes)
    repo = plant(hub, small_release)
    result = push(large)
    assert result.returncode == 0, result.stderr
    assert published(hub) == published(hub, "large") == files_of(large)
    assert main_only_ever_held(hub, small_release, large)
    assert isinstance(repo.files()["trajectories/train-00000.jsonl"], Lfs) == reads_attributes
    assert [pull.status for pull in repo.pulls.values()] == ([] if reads_attributes else ["merged"])

    assert tooldefer(hub, tmp_path, "verify", f"{ADDRESS}@large").returncode == 0
    assert python(hub, tmp_path, LOAD, REPO).stdout == "1280\n"


@EITHER_HUB
def test_a_stored_release_of_format_1_is_pushed_byte_for_byte(
    hub, push, format_1, reads_attributes
):
    folder = format_1 / "v1"
    sizes = {path: file.bytes for path, file in read_manifest(folder).files.items()}
    inline = {path: size for path, size in sizes.items() if not path.endswith(".parquet")}
    too_few = limits.request_bytes(inline) - 100_000
    hub.rules = Rules(request_bytes=too_few + 10_000, reads_attributes=reads_attributes)
    result = push(folder, REQUEST_BYTES=too_few)
    assert result.returncode == 0, result.stderr
    assert published(hub, "large") == files_of(folder)
    assert main_only_ever_held(hub, folder)


def test_lfs_rules_keep_the_owners_lines_and_are_not_added_twice(hub, push, large):
    scale_down(hub, reads_attributes=True)
    repo = hub.repos[REPO] = Repo()
    theirs = b"# caf\xc3\xa9\r\n*.bin filter=lfs"
    repo.edit({ATTRIBUTES: theirs})
    hub.faults.append(Fault("store", 403))
    assert push(large).returncode == 1 and not published(hub)
    rules = repo.files()[ATTRIBUTES]
    assert rules.startswith(theirs + b"\n")

    assert push(large).returncode == 0
    assert repo.files()[ATTRIBUTES] == rules
    assert not isinstance(repo.files()["README.md"], Lfs)


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        (Fault("commit", 500, lands=True), "could not add LFS rules"),
        (Fault("propose", 403), "allow pull requests"),
        (Fault("commit", 500, skip=2), "Nothing was committed to main"),
        (Fault("merge", 500), "Main is still at"),
    ],
    ids=["rules", "no pull requests", "halfway", "merge"],
)
def test_after_a_fault_in_a_push_of_many_commits_main_is_whole_and_a_retry_publishes(
    hub, push, large, small_release, fault, message
):
    scale_down(hub, reads_attributes=False)
    repo = plant(hub, small_release)
    hub.faults.append(fault)
    result = push(large)
    assert result.returncode == 1 and message in result.stderr, result.stderr
    assert published(hub) == files_of(small_release)
    assert all(pull.status == "closed" for pull in repo.pulls.values())

    assert push(large).returncode == 0
    assert published(hub, "large") == files_of(large)
    assert main_only_ever_held(hub, small_release, large)


def test_a_merge_that_fails_but_lands_is_tagged(hub, push, large):
    scale_down(hub, reads_attributes=False)
    hub.faults.append(Fault("merge", 502, lands=True))
    assert push(large).returncode == 0
    assert published(hub, "large") == files_of(large)


def test_a_pull_request_is_not_merged_over_someone_elses_commit(hub, push, large, small_release):
    scale_down(hub, reads_attributes=False)
    repo = plant(hub, small_release)
    hub.faults.append(Fault("commit", skip=2, meanwhile=lambda: repo.edit({"notes.md": b"mine"})))
    result = push(large)
    assert result.returncode == 1 and f"Main has moved to {repo.head}" in result.stderr
    assert published(hub) == files_of(small_release) | {"notes.md": b"mine"}


def test_a_pull_request_that_differs_from_the_manifest_is_not_merged(hub, push, large):
    def spoil():
        hub.repos[REPO].files("refs/pr/1")["extra"] = b"x"

    scale_down(hub, reads_attributes=False)
    hub.faults.append(Fault("commit", skip=2, meanwhile=spoil))
    result = push(large)
    assert result.returncode == 1 and "differs from the manifest" in result.stderr
    assert not published(hub)


@pytest.mark.parametrize(
    ("limit", "message"),
    [
        ("FOLDER_ENTRIES", "and a folder takes 2"),
        ("REPOSITORY_FILES", "and a repository takes 2"),
        ("COMMIT_LFS_FILES", "and a commit takes 2"),
    ],
)
def test_too_many_files_are_refused_before_anything_is_written(hub, push, large, limit, message):
    result = push(large, **{limit: 2})
    assert result.returncode == 1 and message in result.stderr and "shard_rows" in result.stderr
    assert not WRITES & set(hub.requests)


def test_too_many_inline_bytes_are_refused_before_any_upload(hub, push, large):
    scale_down(hub, reads_attributes=False)
    result = push(large, PUSH_COMMITS=2)
    assert result.returncode == 1 and "inline" in result.stderr and "shard_rows" in result.stderr
    assert not hub.storage and not hub.repos[REPO].pulls and not published(hub)


@pytest.mark.parametrize(
    ("folder", "advice"), [("trajectories", "shard_rows"), ("tables", "table")]
)
def test_a_folder_takes_ten_thousand_entries_and_a_subfolder_is_one(folder, advice):
    paths = [f"{folder}/{number}" for number in range(10_000)]
    limits.check_layout(paths)
    with pytest.raises(CheckError, match=f"{folder}/ has 10,001 entries.*\n.*{advice}"):
        limits.check_layout([*paths, f"{folder}/more/a", f"{folder}/more/b"])
