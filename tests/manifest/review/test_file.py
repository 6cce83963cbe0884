import errno
import os
from concurrent.futures import ThreadPoolExecutor

import pytest
from tooldefer.manifest.review.decisions import Decision, encode_decisions, read_decisions
from tooldefer.manifest.review.file import ReviewFile
from tooldefer.source.errors import CheckError

ONE, TWO, THREE = (Decision(id, "accept", "ana") for id in "abc")


@pytest.fixture
def path(tmp_path):
    return tmp_path / "review.jsonl"


@pytest.mark.parametrize("end", [b"", b"\n", b'\n{"', b'\n{"id":"x","verdict":"rej'])
def test_a_decision_gets_a_line_of_its_own_and_a_torn_one_goes(path, end):
    path.write_bytes(encode_decisions([ONE]).rstrip() + end)
    ReviewFile(path).add(TWO)
    assert path.read_bytes() == encode_decisions([ONE, TWO])


def test_the_whole_line_is_synced_and_a_failed_sync_leaves_none_of_it(path, monkeypatch):
    file, synced = ReviewFile(path), []
    file.add(ONE)

    def fail(descriptor):
        synced.append(path.read_bytes())
        raise OSError(errno.EIO, "Input/output error")

    monkeypatch.setattr(os, "fsync", fail)
    with pytest.raises(CheckError, match="could not be written: Input/output error"):
        file.add(TWO)
    assert synced == [encode_decisions([ONE, TWO])]
    assert file.decisions() == read_decisions(path) == [ONE]


def test_taking_back_a_line_keeps_what_others_added_after_it(path):
    mine, theirs = ReviewFile(path), ReviewFile(path)
    mine.add(ONE)
    mine.add(TWO)
    theirs.add(THREE)
    mine.take_back(TWO)
    assert mine.decisions() == theirs.decisions() == [ONE, THREE]
    with pytest.raises(CheckError, match="no longer has that line"):
        mine.take_back(TWO)


def test_several_writers_of_one_file_lose_nothing(path):
    def work(name):
        file = ReviewFile(path)
        for number in range(10):
            file.add(decision := Decision(f"{name}{number}", "accept", name))
            if number % 2:
                file.take_back(decision)

    with ThreadPoolExecutor() as pool:
        list(pool.map(work, "abc"))
    kept = sorted(decision.id for decision in read_decisions(path))
    assert kept == [f"{name}{number}" for name in "abc" for number in range(0, 10, 2)]
