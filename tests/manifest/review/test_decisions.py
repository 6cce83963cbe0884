from fractions import Fraction
from math import comb

import pytest
from tooldefer.manifest.review.decisions import (
    Decision,
    Draw,
    SampleRate,
    encode_decisions,
    latest,
    parse_decisions,
    read_decisions,
    sample_rate,
    upper_bound,
)
from tooldefer.source.errors import InputError

FIRST = Decision("a-1", "accept", "ana")
SECOND = Decision("b-2", "reject", "Zoë", note='not {"id":"x"} \\ é\n\x01', draw=Draw(-3, 12, 90))


def drawn(places, verdict="accept", seed=0, among=1000, prefix="row", **fields):
    return [
        Decision(f"{prefix}-{place}", verdict, "ana", draw=Draw(seed, place, among), **fields)
        for place in places
    ]


def test_a_plain_decision_is_written_with_three_fields_and_every_one_reads_back():
    assert encode_decisions([FIRST]) == b'{"id":"a-1","verdict":"accept","reviewer":"ana"}\n'
    assert parse_decisions(encode_decisions([FIRST, SECOND]), "f") == [FIRST, SECOND]


@pytest.mark.parametrize("start", [b"", b"\xef\xbb\xbf"])
@pytest.mark.parametrize("end", [b"", b"\n", b"\r\n", b"\r", b" \n\n"])
def test_files_read_the_same_however_they_were_saved_and_joined(start, end):
    files = [start + encode_decisions([one]).rstrip() + end for one in (FIRST, SECOND, FIRST)]
    assert parse_decisions(b"".join(files), "f") == [FIRST, SECOND, FIRST]


def test_a_typed_line_may_have_capitals_spaces_nulls_and_fields_of_its_own():
    line = b'{"Verdict": " Accept", "ID": "A-1 ", "reviewer": " ana", "note": null, "at": 5}'
    assert parse_decisions(line, "f") == [FIRST]


def test_a_line_torn_at_any_byte_loses_nothing_else(capsys):
    first, second = encode_decisions([FIRST]), encode_decisions([SECOND])
    for cut in range(1, len(second) - 1):
        assert parse_decisions(first + second[:cut], "f") == [FIRST]
        assert parse_decisions(first + second[:cut] + first, "f") == [FIRST, FIRST]
        assert capsys.readouterr().err.count("f:2: a decision was cut short") == 2


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (b'{"id":"a","verdict":"skip","reviewer":"ana"}', "'skip'"),
        (b'{"id":"a","verdict":"reject"}', "reviewer"),
        (b'{"id":"a","verdict":"reject","reviewer":" "}', "reviewer"),
        (b'{"id":"a","verdict":"reject","reviewer":"ana"\n', "not valid JSON"),
        (b'{"id":"a","verdict":"reject" "reviewer":"ana"}', "not valid JSON"),
        (b'{"id":"a","verdict":"reject","verdict":"accept","reviewer":"ana"}', "repeats"),
        (b'{"id":"a","verdict":"accept","reviewer":"ana","model":true}', "model"),
        (b'{"id":"a","verdict":"reject","reviewer":"Zo\xeb"}', "UTF-8"),
        (b"[1]", "object"),
        (b" " * 2_000_000, "longer"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_line_is_refused_with_its_place_and_cause(tmp_path, line, cause):
    file = tmp_path / "review.jsonl"
    file.write_bytes(encode_decisions([FIRST]) + line)
    with pytest.raises(InputError, match=rf"review.jsonl:2: .*{cause}"):
        read_decisions(file)


def test_a_rows_last_line_counts():
    changed = Decision(FIRST.id, "reject", "ben")
    assert latest([FIRST, SECOND, changed]) == {FIRST.id: changed, SECOND.id: SECOND}


def test_299_clean_rows_put_the_rate_under_one_percent_and_298_do_not():
    assert sample_rate(drawn(range(1, 300))) == SampleRate(299, 0, 0, 0.00997)
    assert sample_rate(drawn(range(1, 299))).bound > 0.01
    assert sample_rate([]) == SampleRate(0, 0, 0, 1.0)


@pytest.mark.parametrize(("wrong", "rows"), [(0, 1), (1, 20), (3, 300), (49, 50), (40, 400)])
def test_the_bound_is_the_first_millionth_at_which_so_few_errors_are_unlikely(wrong, rows):
    def chance(millionths):
        rate = Fraction(millionths, 10**6)
        return sum(comb(rows, k) * rate**k * (1 - rate) ** (rows - k) for k in range(wrong + 1))

    millionths = round(upper_bound(wrong, rows) * 10**6)
    assert chance(millionths) <= Fraction(1, 20) < chance(millionths - 1)


def test_picked_rows_models_lines_and_repeats_add_nothing_to_the_sample():
    sample = drawn(range(1, 21))
    others = [FIRST, *drawn(range(21, 40), model="m"), *sample, *drawn(range(1, 21), seed=7)]
    assert sample_rate(sample + others) == sample_rate(sample)


def test_another_seed_adds_its_new_rows_and_another_release_none():
    assert sample_rate(drawn([1, 2]) + drawn([1], seed=7, prefix="other")).rows == 3
    both = drawn([1, 2]) + drawn([1], among=50, prefix="other")
    assert (sample_rate(both).rows, sample_rate(both, among=1000).rows) == (1, 2)


def test_a_skipped_row_counts_as_wrong_until_it_is_judged():
    assert sample_rate(drawn([1, 2, 4, 5])) == SampleRate(4, 0, 1, upper_bound(1, 5))
    assert sample_rate(drawn([1, 2, 4, 5, 3])) == SampleRate(5, 0, 0, upper_bound(0, 5))


def test_a_rejection_outlasts_its_replacement_and_a_models_word_but_not_a_persons():
    sample = drawn([1]) + drawn([2], "reject")
    later = [*drawn([2], prefix="new"), Decision("row-2", "accept", "bot", model="m")]
    assert sample_rate(sample + later) == SampleRate(2, 1, 0, upper_bound(1, 2))
    assert sample_rate([*sample, Decision("row-2", "accept", "ben")]).rejected == 0
