import os
from threading import Thread

import pytest
from tooldefer.source.errors import InputError
from tooldefer.source.outputs import check_outputs, whole_file, write_whole


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("in.csv", "model/weights", "r/manifest.json", "r/trajectories/a"):
        write_whole(name, b"old")
    for name in ("s/selector.json", "s/prompt.toml"):
        write_whole(name, b"old")
    os.symlink("in.csv", "soft")
    os.symlink("model", "door")
    os.symlink("circle", "circle")
    os.link("in.csv", "hard")
    os.link("model/weights", "twin")
    return tmp_path


@pytest.mark.parametrize(
    ("output", "cause"),
    [
        ("in.csv", "reads that already"),
        ("model/../in.csv", "reads that already"),
        ("absent/../in.csv", "reads that already"),
        ("soft", "reads that already"),
        ("hard", "reads that already"),
        ("model/new/file", "is inside model"),
        ("door/new", "is inside model"),
        ("twin", "is inside model"),
        ("r/trajectories/new", "inside the release"),
        ("s/new", "inside the selector"),
        ("./first", "writes first already"),
        ("first/below", "writes first already"),
        ("circle", "in a circle"),
    ],
)
def test_an_output_that_would_do_harm_is_refused_by_any_name(folder, output, cause):
    with pytest.raises(InputError, match=cause):
        check_outputs(["first", output], ["in.csv", "model", "some/hub-name", None])


def test_a_file_appears_whole_or_not_at_all(folder):
    before = sorted(os.listdir())
    with pytest.raises(KeyboardInterrupt), whole_file("in.csv") as stream:
        stream.write(b"half")
        raise KeyboardInterrupt
    assert (folder / "in.csv").read_bytes() == b"old"
    assert sorted(os.listdir()) == before


def test_a_link_and_the_permissions_outlive_a_write(folder):
    os.chmod("in.csv", 0o600)
    write_whole("soft", b"new")
    assert os.path.islink("soft")
    assert (folder / "in.csv").read_bytes() == b"new"
    assert os.stat("in.csv").st_mode & 0o777 == 0o600


def test_pipes_and_standard_output_are_written_in_place(folder, capfd):
    os.mkfifo("pipe")
    check_outputs(["pipe", os.devnull, os.devnull, "/dev/stdout", "/dev/stdout"], ["in.csv"])
    received = []
    reader = Thread(target=lambda: received.append((folder / "pipe").read_bytes()))
    reader.start()
    write_whole("pipe", b"piped")
    reader.join()
    os.write(1, b"one ")
    write_whole("/dev/stdout", b"two")
    assert received == [b"piped"]
    assert capfd.readouterr().out == "one two"
