from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from tooldefer.source import read_numbers
from tooldefer.source.text.direction import has_direction_word, words_a_fall
from tooldefer.source.text.qualifiers import qualifier_before


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("Rent was $1,234.50.", ["1234.5"]),
        ("| Hire | $ (821) | (4.5)% | ($30) |", ["-821", "-4.5", "-30"]),
        ("from -3 to −7, then minus 2", ["-3", "-7", "-2"]),
        ("pages 10-12 in 2021–22", ["10", "12", "2021", "22"]),
        ("£4.9 million, €3bn, $12k and 7.5m", ["4900000", "3000000000", "12000", "7500000"]),
        ("a 5 km walk", ["5"]),
        ("₹12,34,567", ["1234567"]),
        ("sizes 1,2,30", ["1", "2", "30"]),
        ("about .75 of it", ["0.75"]),
        ("(see note 4) and (12 in all)", ["4", "12"]),
        ("twenty-one goats and a hundred and six hens", ["21", "106"]),
        ("two million three hundred thousand", ["2300000"]),
        ("one point five billion", ["1500000000"]),
        ("someone often attends", []),
    ],
)
def test_numbers_are_read_as_people_write_them(text, values):
    assert [number.value for number in read_numbers(text)] == [Decimal(value) for value in values]


def test_a_number_keeps_its_place_decimals_and_scale():
    text = "It rose 12.50 per cent to $4.90 million."
    rise, level = read_numbers(text)
    assert (text[rise.start : rise.end], rise.places, rise.percent) == ("12.50 per cent", 2, True)
    assert (text[level.start : level.end], level.printed, level.scale) == (
        "$4.90 million",
        "4.90",
        10**6,
    )


@settings(derandomize=True, max_examples=200, deadline=None)
@given(
    st.decimals(1, 10**12, places=2),
    st.sampled_from(["{:,}", "$ {:,}", "-{}", "({:,})", "$({:,})", "{}%"]),
)
def test_a_printed_number_reads_back(value, form):
    [number] = read_numbers(f"| Item | {form.format(value)} |")
    assert number.value == (-value if "-" in form or "(" in form else value)


@settings(derandomize=True, max_examples=300, deadline=None)
@given(
    st.lists(
        st.sampled_from([*"(-$.,% )19٣", "one", " million", "minus ", " point ", "a hundred"])
    ).map("".join)
)
def test_any_text_gives_plain_decimals_in_order(text):
    numbers = read_numbers(text)
    assert numbers == sorted(numbers)
    assert all(
        n.printed.isascii() and n.value.is_finite() and 0 <= n.start < n.end <= len(text)
        for n in numbers
    )


@pytest.mark.parametrize(
    ("piece", "count"),
    [("9", 1), ("1,", 50_000), (",111", 1), ("(", 0), ("$ ", 0), ("-", 0), ("one ", 50_000)],
)
def test_long_runs_of_one_piece_are_read_whole(piece, count):
    # A pattern that backtracked over the run would need hours here.
    text = piece * 50_000
    numbers = read_numbers(text)
    assert len(numbers) == count
    assert not any(qualifier_before(text, number.start) for number in numbers)


@pytest.mark.parametrize(
    ("claim", "fall"),
    [
        ("Sales fell by 5%.", True),
        ("Sales plunged 5%.", True),
        ("Sales saw a 5% drop.", True),
        ("Sales were 5% lower than a year ago.", True),
        ("Sales were lower than a year ago by 5%.", True),
        ("Sales were lower than 2020 by 5%.", True),
        ("Sales fell by more than 5%.", True),
        ("The decrease in Higher Education fees was 5%.", True),
        ("What was the change in sales? Down 5%", True),
        ("What was the percentage Decrease in sales? 5%", True),
        ("Costs fell, while sales rose by 5%.", False),
        ("The increase in debts due in less than one year was 5%.", False),
        ("The rise in visits to Lower Saxony was 5%.", False),
        ("What was the increase/(decrease) in sales? 5%", False),
        ("What was the change in the net decrease in cash? 5%", False),
    ],
)
def test_a_fall_is_told_from_its_wording(claim, fall):
    number = read_numbers(claim)[-1]
    assert words_a_fall(claim, number.start, number.end) == fall


def test_a_name_may_hold_a_direction_word():
    assert has_direction_word("Net decrease in cash")
    assert not has_direction_word("Follow-on upgrades")


@pytest.mark.parametrize(
    ("text", "qualifier"),
    [
        ("It was 5", ""),
        ("The turnover 5", ""),
        ("They add up to 5", ""),
        ("It may be up to 5", "at_most"),
        ("Not more than 5", "at_most"),
        ("no fewer than five", "at_least"),
        ("over $5", "above"),
        ("over US$5", "above"),
        ("over EUR 5", "above"),
        ("more than a 5% rise", "above"),
        ("under 5", "below"),
        ("Approximately 5", "about"),
    ],
)
def test_hedges_and_bounds_are_told_apart(text, qualifier):
    assert qualifier_before(text, read_numbers(text)[-1].start) == qualifier
