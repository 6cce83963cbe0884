import subprocess
import sys
from functools import partial

import pytest
from hub_client import ADDRESS, REPO, files_of, plant, tooldefer
from hub_repo import Repo
from hub_standin import READ_TOKEN, Fault, StandInHub
from tooldefer.manifest.hub.fetch import open_release
from tooldefer.source.errors import InputError


@pytest.fixture
def hub():
    with StandInHub() as hub:
        yield hub


@pytest.fixture
def verify(hub, tmp_path):
    """As a stranger runs it, with no token."""
    return partial(tooldefer, hub, tmp_path, "verify", HF_TOKEN="")


def test_a_local_folder_is_used_as_it_is_without_importing_the_hub_client(tmp_path):
    code = (
        "import sys; from tooldefer.manifest.hub.fetch import open_release\n"
        "with open_release(sys.argv[1]) as folder: print(folder, 'huggingface_hub' in sys.modules)"
    )
    assert (
        subprocess.check_output([sys.executable, "-c", code, tmp_path], text=True)
        == f"{tmp_path} False\n"
    )


@pytest.mark.parametrize(
    "location", ["no/such/folder", "hf://acme/selector", "hf://datasets/a", "hf://datasets/a/b@"]
)
def test_a_malformed_location_is_told_the_right_form(location):
    with pytest.raises(InputError, match="hf://datasets/NS/NAME"), open_release(location):
        pass


def test_one_commit_is_read_although_main_moves_and_no_copy_is_left(
    hub, verify, small_release, tmp_path
):
    repo = plant(hub, small_release)
    hub.faults.append(Fault("tree", meanwhile=lambda: repo.edit({"NOTICE": b"edited"})))
    result = verify(ADDRESS)
    assert result.returncode == 0 and repo.tags["v1"] in result.stderr
    assert not files_of(tmp_path / "tmp")
    assert verify(ADDRESS).returncode == 1


@pytest.mark.parametrize("path", ["data/sft/train-00000.parquet", "trajectories/audit-00000.jsonl"])
def test_corrupted_bytes_of_the_right_length_fail(hub, verify, small_release, path):
    repo = plant(hub, small_release)
    content = bytearray(repo.files()[path])
    content[len(content) // 2] ^= 1
    repo.edit({path: bytes(content)})
    result = verify(ADDRESS)
    assert result.returncode == 1 and f"{path}: changed" in result.stderr


def test_bytes_corrupted_on_the_way_fail_although_the_listing_is_right(hub, verify, small_release):
    plant(hub, small_release)
    hub.faults.append(Fault("download", garble=lambda content: content[::-1], skip=1))
    assert verify(ADDRESS).returncode == 1


def test_extra_and_missing_files_are_reported_and_extra_ones_never_downloaded(
    hub, verify, small_release
):
    repo = plant(hub, small_release)
    kept = {path: content for path, content in files_of(small_release).items() if path != "NOTICE"}
    repo.commit(kept | {"data/sft/train-99999.parquet": b"more rows"})
    result = verify(ADDRESS)
    assert (
        result.returncode == 1
        and "train-99999.parquet" in result.stderr
        and "NOTICE" in result.stderr
    )
    # The manifest is read once more, beforehand.
    assert hub.requests.count("download") == len(kept) + 1


@pytest.mark.parametrize(
    "path", ["../../escaped", "{scratch}/escaped", "..\\escaped", "NOTICE/escaped"]
)
def test_a_listed_path_cannot_leave_the_folder(hub, verify, small_release, tmp_path, path):
    plant(hub, small_release).edit({path.format(scratch=tmp_path): b"x"})
    result = verify(ADDRESS)
    assert result.returncode == 1 and "lists a path" in result.stderr
    assert not list(tmp_path.rglob("*escaped"))


def test_a_download_stops_at_the_listed_size(hub, verify, small_release):
    plant(hub, small_release)
    hub.faults.append(Fault("download", garble=lambda content: content + b" "))
    result = verify(ADDRESS)
    assert result.returncode == 1 and "sent more than" in result.stderr


def test_a_dropped_download_is_repeated(hub, verify, small_release):
    plant(hub, small_release)
    hub.faults.append(Fault("download", cut=True))
    assert verify(ADDRESS).returncode == 0


def test_a_private_release_needs_a_login(hub, verify, small_release):
    plant(hub, small_release, private=True)
    result = verify(ADDRESS)
    assert result.returncode == 2 and "hf auth login" in result.stderr
    assert verify(ADDRESS, HF_TOKEN=READ_TOKEN).returncode == 0


@pytest.mark.parametrize(
    ("revision", "message"), [("v9", "with a revision v9"), ("main", "no manifest.json")]
)
def test_what_is_not_a_release_is_a_usage_error(hub, verify, revision, message):
    hub.repos[REPO] = Repo()
    result = verify(f"{ADDRESS}@{revision}")
    assert result.returncode == 2 and message in result.stderr
