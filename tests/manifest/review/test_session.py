import shutil
from collections import Counter

import pytest
from tooldefer.manifest.review.decisions import Decision, Draw, SampleRate, encode_decisions
from tooldefer.manifest.review.file import ReviewFile
from tooldefer.manifest.review.index import RowIndex
from tooldefer.manifest.review.opening import open_session
from tooldefer.manifest.review.page import Page
from tooldefer.manifest.review.session import Filters
from tooldefer.manifest.review.standing import describe_rate
from tooldefer.manifest.stored import read_split
from tooldefer.source.errors import CheckError, InputError


@pytest.fixture
def out(tmp_path):
    return tmp_path / "review.jsonl"


@pytest.fixture
def start(small_release, out):
    def open_one(release=small_release, splits=(), sample=10, seed=0, reviewer="ana"):
        session = open_session(release, ReviewFile(out), splits=splits, sample=sample, seed=seed)
        session.sign(reviewer)
        return session

    return open_one


def judge(session, verdict="accept", rows=1):
    ids = []
    while len(ids) < rows and (position := session.next_row()) is not None:
        ids.append(session.index.ids[position])
        session.decide(ids[-1], verdict)
    return ids


def queued(session):
    return [session.index.ids[position] for position in session.queue.positions]


def test_the_draw_is_fixed_by_the_seed_and_a_larger_sample_extends_a_smaller(start):
    assert start().queue.positions[:4] == [285, 188, 24, 165]
    assert queued(start(sample=20))[:10] == queued(start()) != queued(start(seed=1))
    assert len(set(queued(start(sample=1000)))) == 288


def test_every_part_of_a_release_is_drawn_about_as_often(start):
    index = start().index
    parts = Counter(at // 48 for seed in range(200) for at in index.shuffled(seed)[:30])
    assert len(parts) == 6 and all(880 < drawn < 1120 for drawn in parts.values())


def test_the_audit_is_neither_read_nor_found_unless_it_is_named(start, small_release, tmp_path):
    audit = [row.id for row in read_split(small_release, "audit")]
    ignored = shutil.ignore_patterns("audit-*")
    session = start(shutil.copytree(small_release, tmp_path / "copy", ignore=ignored), sample=None)
    for filters in (Filters(split="audit"), Filters(text=audit[0], status="any")):
        session.pick(filters)
        assert session.next_row() is None
    assert queued(start(splits=["audit"], sample=None)) == audit


@pytest.mark.parametrize(
    "options",
    [{"splits": ["train"]}, {"splits": ["train", "validation", "audit"]}, {"sample": None}],
)
def test_only_a_draw_from_train_and_validation_counts_toward_the_bound(start, options):
    assert len(judge(start(**options), rows=3)) == 3
    assert start().standing().rate().rows == 0


def test_a_picked_row_counts_only_once_it_is_drawn_and_judged_again(start):
    session = start()
    first = queued(session)[0]
    session.pick(Filters(text=first.upper()))
    assert judge(session, rows=5) == [first]
    assert session.standing().rate().rows == 0
    session.pick(Filters())
    assert judge(session) == [first]
    assert session.standing().rate().rows == 1


def test_filters_combine_over_the_whole_release(start, small_release):
    rows = list(read_split(small_release, "train"))
    family, label = rows[0].family, rows[0].label
    session = start()
    session.pick(Filters("train", family, "supported" if label == "1" else "unsupported"))
    fitting = {row.id for row in rows if (row.family, row.label) == (family, label)}
    assert set(queued(session)) == fitting


def test_joined_files_merge_and_a_disagreement_can_be_settled(start, out):
    first, second = judge(start(), rows=2)
    with out.open("ab") as stream:
        stream.write(encode_decisions([Decision(second, "reject", "ben")]))
    session = start(reviewer="ben")
    assert (session.standing().disputed, len(session.settled())) == ({second}, 2)
    session.pick(Filters(status="disputed"))
    assert judge(session, rows=5) == [second]
    assert session.standing().disputed == set()
    session.undo()
    assert session.standing().rejected == {second} and first in session.standing().decided


def test_all_shows_what_no_person_has_decided_and_keeps_lines_on_rows_that_are_gone(start, out):
    ids = queued(start(sample=None))
    earlier = [Decision(id, "accept", "ana") for id in ids[2:]]
    earlier += [Decision(ids[0], "accept", "bot", model="m"), Decision("gone", "reject", "ana")]
    out.write_bytes(encode_decisions(earlier))
    session = start(sample=None)
    assert judge(session, rows=5) == ids[:2]
    assert session.standing().elsewhere == 1
    assert out.read_bytes().startswith(encode_decisions(earlier))


def test_after_a_rebuild_a_removed_rejection_still_counts_and_another_releases_rows_do_not(
    start, out
):
    gone = Decision("gone", "reject", "ana", draw=Draw(0, 1, 288))
    foreign = Decision("foreign", "accept", "ana", draw=Draw(5, 1, 288))
    out.write_bytes(encode_decisions([gone, foreign]))
    session = start()
    assert len(judge(session, rows=99)) == 10
    rate = session.standing().rate()
    assert (rate.rows, rate.rejected, rate.skipped) == (10, 1, 0)


def test_only_the_row_that_is_shown_can_be_judged_and_only_once(start, out):
    session = start()
    [first] = judge(session)
    session.next_row()
    with pytest.raises(InputError, match="moved on"):
        session.decide(first, "reject")
    assert len(out.read_bytes().splitlines()) == 1


def test_a_row_comes_first_and_then_its_twin(start, small_release):
    rows, index = list(read_split(small_release, "train")), start().index
    for position in (0, 1, 2, 3, 191):
        assert index.with_twin(position) == [rows[position], rows[position ^ 1]]


def test_no_row_is_shown_from_a_file_that_is_not_the_pinned_one(small_release, tmp_path):
    copy = shutil.copytree(small_release, tmp_path / "copy")
    file = copy / "trajectories/train-00000.jsonl"
    file.write_bytes(file.read_bytes().replace(b'"label":"0"', b'"label":"1"', 1))
    with pytest.raises(CheckError, match=r"train-00000.jsonl: changed"):
        RowIndex(copy, ["train"]).with_twin(0)


@pytest.mark.parametrize("name", ["v1", "extended", "overlay", "own", "tables"])
def test_releases_of_format_1_can_be_reviewed(start, format_1, name):
    session = start(format_1 / name, sample=None)
    assert f'data-id="{session.index.ids[0]}"' in Page(session, name).whole()
    for position, id in enumerate(session.index.ids):
        row, *twin = session.index.with_twin(position)
        assert row.id == id and len(twin) == (0 if row.origin.model else 1)


def test_the_bound_is_rounded_up_when_it_is_put_in_words():
    assert "at most 1.01%" in describe_rate(SampleRate(298, 0, 0, 0.010003))
    assert "at most 0.997%" in describe_rate(SampleRate(299, 0, 0, 0.00997))
