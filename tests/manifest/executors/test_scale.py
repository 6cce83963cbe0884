"""Kills, full disks, pools and clusters, with real processes."""

import json
import os
import resource
import shutil
import signal
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import pytest
from tampering import copy_of, snapshot
from tooldefer.manifest import executors, sources
from tooldefer.manifest.build import build_release, staging
from tooldefer.manifest.recipe import read_recipe

# A shell's background jobs inherit an ignored SIGINT, and a test run can be one.
AS_IN_A_TERMINAL = "import signal; signal.signal(signal.SIGINT, signal.default_int_handler)"
MAIN = [sys.executable, "-c", f"{AS_IN_A_TERMINAL}; from tooldefer.cli.main import main; main()"]
ROOT = Path(__file__).parents[3]


@pytest.fixture(scope="module")
def recipe(tmp_path_factory):
    path = tmp_path_factory.mktemp("scale") / "recipe.toml"
    path.write_text("train = 2600\nvalidation = 0\nshard_rows = 100\n[audit]\nfrozen = true\n")
    return path


@pytest.fixture(scope="module")
def whole(recipe):
    build_release(read_recipe(recipe), recipe.parent / "whole")
    return snapshot(recipe.parent / "whole")


@contextmanager
def started(command, **options):
    """A process in a group of its own, all of which has ended after the block."""
    options = {
        "stdout": subprocess.PIPE,
        "stderr": subprocess.PIPE,
        "text": True,
        "cwd": ROOT.parent,
    } | options
    with subprocess.Popen(list(map(str, command)), start_new_session=True, **options) as process:
        try:
            yield process
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)


def until(condition):
    deadline = time.monotonic() + 60
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.005)
    return found


def receipts(out):
    return sorted(out.parent.glob(f".{out.name}.partial/*/receipts/*"))


@contextmanager
def part_way(recipe, out, *options):
    with started([*MAIN, "release", recipe, "--out", out, *options]) as process:
        until(lambda: len(receipts(out)) >= 3 or process.poll() is not None)
        yield process


def errors_of(process):
    """Workers share the pipe, so this returns only when none of them is left."""
    return process.communicate(timeout=60)[1]


def interrupted(recipe, out):
    def progress(stage, done, total):
        if done >= 300:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        build_release(read_recipe(recipe), out, progress=progress)


def test_a_kill_leaves_the_earlier_release_and_the_next_run_resumes(
    run, recipe, whole, small_release, tmp_path
):
    out = copy_of(small_release, tmp_path)
    with part_way(recipe, out, "--workers", 2) as process:
        process.kill()
        errors_of(process)
    assert snapshot(out) == snapshot(small_release)
    done = len(receipts(out))
    result = run("release", recipe, "--out", out)
    assert f"resuming: {done} of 27 shards are done" in result.stderr
    assert snapshot(out) == whole
    assert os.listdir(tmp_path) == [out.name]


def test_a_shard_whose_bytes_or_receipt_changed_is_made_again(run, recipe, whole, tmp_path):
    interrupted(recipe, tmp_path / "out")
    first, _, _ = receipts(tmp_path / "out")
    first.write_bytes(first.read_bytes()[:-1] + b"?")
    (first.parent.parent / "release/data/sft/train-00001.parquet").write_bytes(b"")
    assert "resuming: 1 of 27" in run("release", recipe, "--out", tmp_path / "out").stderr
    assert snapshot(tmp_path / "out") == whole


def test_a_resumed_build_counts_the_finished_shards_in_its_progress(recipe, tmp_path):
    interrupted(recipe, tmp_path / "out")
    told = []
    manifest = build_release(
        read_recipe(recipe), tmp_path / "out", progress=lambda *step: told.append(step)
    )
    counts = [(done, total) for stage, done, total in told if stage == "generating and checking"]
    rows = sum(split.rows for split in manifest.splits.values())
    assert (counts[0], counts[1], counts[-1]) == ((300, rows), (400, rows), (rows, rows))


def test_a_resumed_build_leaves_out_all_that_is_not_its_own(run, recipe, whole, tmp_path):
    interrupted(recipe, tmp_path / "out")
    folder = receipts(tmp_path / "out")[0].parent.parent / "release"
    for path in (
        ".DS_Store",
        "tables/old.csv",
        "trajectories/train-00001.jsonl.bak",
        "data/sft/train-00099.parquet",
    ):
        (folder / path).parent.mkdir(exist_ok=True)
        (folder / path).write_text("left")
    (tmp_path / "mine").mkdir()
    (tmp_path / "mine/notes").write_text("mine")
    (folder / "linked").symlink_to(tmp_path / "mine")
    (folder / "README.md").hardlink_to(tmp_path / "mine/notes")
    assert "resuming: 3 of 27" in run("release", recipe, "--out", tmp_path / "out").stderr
    assert snapshot(tmp_path / "out") == whole
    assert {path.name for path in (tmp_path / "out").iterdir()}.isdisjoint({"tables", "linked"})
    assert (tmp_path / "mine/notes").read_text() == "mine"


def test_ctrl_c_just_after_the_swap_leaks_nothing_of_the_earlier_release(
    run, recipe, whole, monkeypatch, tmp_path
):
    (tmp_path / "costs.csv").write_text(
        "Item,2022,2023\nRent,1204,1310\nFuel,984,917\nWages,5120,5433\n"
    )
    out, remove = tmp_path / "out", shutil.rmtree
    assert (
        run("release", "--out", out, "--train", 64, "--tables", tmp_path / "costs.csv").exit_code
        == 0
    )
    assert (out / "tables").is_dir()

    def interrupt(path, *arguments, **options):
        if path == tmp_path / ".out.partial":
            raise KeyboardInterrupt
        remove(path, *arguments, **options)

    with monkeypatch.context() as patch:
        patch.setattr(shutil, "rmtree", interrupt)
        result = run("release", recipe, "--out", out)
    assert (result.exit_code, "is the new release" in result.stderr) == (130, True)
    assert snapshot(out) == whole
    assert run("release", recipe, "--out", out).exit_code == 0
    assert snapshot(out) == whole


@pytest.mark.parametrize("changed", ["nothing", "recipe", "source"])
def test_a_changed_recipe_or_source_never_reuses_a_shard(recipe, monkeypatch, tmp_path, changed):
    interrupted(recipe, tmp_path / "out")
    (tmp_path / "r.toml").write_text(
        ("group_rows = 4\n" if changed == "recipe" else "") + recipe.read_text()
    )
    if changed == "source":
        monkeypatch.setitem(sources._package("generators"), "generators/new.toml", b"")

    def stop(stage, done, total):
        raise KeyboardInterrupt

    notes = []
    with pytest.raises(KeyboardInterrupt):
        build_release(
            read_recipe(tmp_path / "r.toml"), tmp_path / "out", progress=stop, notify=notes.append
        )
    assert ["discarding" in note for note in notes] == ([] if changed == "nothing" else [True])
    assert len(receipts(tmp_path / "out")) == (3 if changed == "nothing" else 0)


def test_ctrl_c_ends_every_process_with_one_clear_line(recipe, tmp_path):
    with part_way(recipe, tmp_path / "out", "--workers", 2) as process:
        os.killpg(process.pid, signal.SIGINT)
        errors = errors_of(process)
    assert process.returncode == 130
    assert "The same command resumes" in errors.splitlines()[-1]
    assert "Traceback" not in errors


def test_ctrl_c_before_the_work_begins_has_the_same_status(run, monkeypatch, tmp_path):
    def interrupt(location):
        raise KeyboardInterrupt

    monkeypatch.setattr("tooldefer.manifest.hub.fetch.open_release", interrupt)
    result = run("verify", tmp_path)
    assert (result.exit_code, result.stderr) == (130, "interrupted.\n")


def test_a_dead_worker_ends_the_build_with_a_message(recipe, tmp_path):
    psutil = pytest.importorskip("psutil")
    with part_way(recipe, tmp_path / "out", "--workers", 2) as process:
        children = psutil.Process(process.pid).children()
        next(child for child in children if "--multiprocessing-fork" in child.cmdline()).kill()
        errors = errors_of(process)
    assert process.returncode == 1
    assert "a worker process died" in errors
    assert "Traceback" not in errors
    assert receipts(tmp_path / "out")


def test_a_disk_that_takes_no_more_leaves_the_earlier_release(recipe, small_release, tmp_path):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))

    out = copy_of(small_release, tmp_path)
    with started([*MAIN, "release", recipe, "--out", out], preexec_fn=limit) as process:
        errors = errors_of(process)
    assert process.returncode == 1
    assert "error: cannot write the release" in errors
    assert snapshot(out) == snapshot(small_release)


def test_a_failed_write_names_its_file(tmp_path):
    with (
        pytest.raises(executors.Stopped) as stop,
        staging.work_folder(tmp_path / "out", "key") as work,
    ):
        (work / "release").write_bytes(b"")
    assert str(stop.value).startswith(
        f"cannot write the release: {work / 'release'}: Is a directory"
    )


def test_two_builds_cannot_share_one_folder(run, tmp_path):
    with staging.work_folder(tmp_path / "out", "key"):
        result = run("release", "--out", tmp_path / "out")
    assert (result.exit_code, "another release is being built" in result.stderr) == (2, True)


def test_without_an_atomic_swap_a_release_that_was_moved_aside_comes_back(
    monkeypatch, small_release, tmp_path
):
    monkeypatch.setattr(staging, "_exchange", lambda *paths: False)
    shutil.copytree(small_release, tmp_path / ".out.partial/previous")
    with staging.work_folder(tmp_path / "out", "key") as work:
        assert snapshot(tmp_path / "out") == snapshot(small_release)
        (work / "release/new").write_text("")
    assert os.listdir(tmp_path / "out") == ["new"]


def test_a_small_release_starts_no_pool(run, monkeypatch, tmp_path):
    monkeypatch.setattr("tooldefer.manifest.executors.runner.Pool", None)
    assert run("release", "--out", tmp_path / "out", "--train", 24).exit_code == 0


@pytest.fixture
def cluster(tmp_path):
    """A scheduler's address, a function that starts a worker for it, and its process."""
    distributed = pytest.importorskip("distributed")
    dask = [sys.executable, "-m", "dask"]
    local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    silent = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL, "cwd": tmp_path}
    file = tmp_path / "scheduler.json"
    with ExitStack() as stack:
        command = [*dask, "scheduler", *local, "--port", 0, "--scheduler-file", file]
        scheduler = stack.enter_context(started(command, **silent))
        until(lambda: file.exists() and file.read_text().endswith("}"))
        address = json.loads(file.read_text())["address"]
        client = stack.enter_context(distributed.Client(address, set_as_default=False))

        def worker(**environment):
            before = set(client.nthreads())
            command = [
                *dask,
                "worker",
                address,
                *local,
                "--no-nanny",
                "--nthreads",
                1,
                "--local-directory",
                tmp_path,
            ]
            process = stack.enter_context(started(command, env=os.environ | environment, **silent))
            until(lambda: set(client.nthreads()) - before)
            return process

        yield address, worker, scheduler


def test_a_cluster_outlives_a_worker_gives_the_same_bytes_and_refuses_other_source(
    run, cluster, recipe, whole, tmp_path
):
    address, worker, _ = cluster
    _, doomed, out = worker(), worker(), tmp_path / "out"
    with part_way(recipe, out, "--scheduler", address) as process:
        doomed.kill()
        errors = errors_of(process)
    assert process.returncode == 0, errors
    assert snapshot(out) == whole

    assert run("verify", out, "--scheduler", address).exit_code == 0
    shutil.copy(out / "data/sft/train-00000.parquet", out / "data/sft/train-00002.parquet")
    assert "train-00002.parquet: changed" in run("verify", out, "--scheduler", address).stderr

    for package in ("source", "prompt", "generators", "validators", "manifest"):
        shutil.copytree(ROOT / package, tmp_path / "other/tooldefer" / package)
    (tmp_path / "other/tooldefer/generators/more.toml").write_text("")
    worker(PYTHONPATH=str(tmp_path / "other"))
    result = run("release", recipe, "--out", tmp_path / "refused", "--scheduler", address)
    assert result.exit_code == 1
    assert "is refused: it has source digest" in result.stderr


def test_a_cluster_builds_and_verifies_with_a_toolset_named_by_a_relative_path(
    run, cluster, tmp_path, monkeypatch
):
    address, worker, _ = cluster
    worker()
    home = tmp_path / "elsewhere"
    home.mkdir()
    monkeypatch.chdir(home)
    assert run("init", "tools").exit_code == 0
    release = ("release", "tools/recipe.toml", "--train", 64, "--validation", 16, "--out")
    for out in (["here"], ["there", "--scheduler", address]):
        result = run(*release, *out)
        assert result.exit_code == 0, result.output
    assert snapshot(home / "there") == snapshot(home / "here")
    verified = run("verify", "there", "--toolset", "tools", "--scheduler", address)
    assert verified.exit_code == 0, verified.output

    with (home / "tools/toolset.py").open("a") as file:
        file.write("# Edited while the worker runs.\n")
    result = run(*release, "edited", "--scheduler", address)
    assert result.exit_code == 0, result.output
    assert (home / "edited/source/toolset/toolset.py").read_bytes() == (
        home / "tools/toolset.py"
    ).read_bytes()


def test_a_build_says_that_it_waits_for_a_worker_and_that_its_scheduler_is_lost(
    cluster, recipe, tmp_path
):
    address, worker, scheduler = cluster
    with started(
        [*MAIN, "release", recipe, "--out", tmp_path / "out", "--scheduler", address]
    ) as process:
        assert "waiting up to 60 seconds for a worker\n" in process.stderr
        worker()
        until(lambda: receipts(tmp_path / "out"))
        scheduler.kill()
        errors = errors_of(process)
    assert process.returncode == 1
    *progress, cause, advice = errors.splitlines()
    assert [
        line for line in progress if not line.startswith(("generating and checking", "waiting"))
    ] == []
    assert cause == f"error: the scheduler at {address} was lost"
    assert "The same command resumes" in advice


@pytest.mark.parametrize("address", ["tcp://127.0.0.1:abc", "tcp://127.0.0.1", "foo://127.0.0.1:1"])
def test_a_malformed_scheduler_address_is_refused_in_one_line(small_release, address):
    pytest.importorskip("distributed")
    with started([*MAIN, "verify", small_release, "--scheduler", address]) as process:
        errors = errors_of(process)
    assert process.returncode == 2
    assert errors.splitlines()[-1].startswith(f"error: --scheduler {address}: ")
    assert "Traceback" not in errors
