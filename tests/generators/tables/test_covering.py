"""Rows that include other rows, and figures that include earlier ones, are not added to them."""

import pytest
from read_tables import read, sheets


def apart(text):
    """The labels of the rows that are never added to others."""
    lines = [line for sheet in sheets(read(text)) for line in sheet.lines]
    return {line.label for line in lines if line.kind != "item"}


def listing(**figures):
    return "area,population\n" + "".join(f"{name},{n}\n" for name, n in figures.items())


def test_a_row_that_its_neighbours_add_up_to_is_found_before_or_after_them():
    assert apart(listing(Ash=4120, Elm=2315, Vale=6435, Oak=980, Yew=7702)) == {"Vale"}
    assert apart(listing(Oak=980, Vale=6435, Ash=4120, Elm=2315, Yew=7702)) == {"Vale"}


def test_a_total_may_follow_subtotals_that_lead_their_parts():
    text = listing(Vale=6435, Ash=4120, Elm=2315, Moor=8682, Oak=980, Yew=7702, Shire=15117)
    assert apart(text) == {"Vale", "Moor", "Shire"}


def test_a_row_that_is_about_the_sum_of_all_others_is_found_wherever_it_stands():
    text = listing(Ash=4120, Elm=2315, Shire=16000, Oak=980, Yew=7702, Fir=310)
    assert apart(text) == {"Shire"}


def test_a_row_that_is_only_large_is_an_item():
    assert apart(listing(Ash=4120, Elm=2315, Port=46000, Oak=980, Yew=7702)) == set()


def test_small_numbers_and_numbered_records_add_up_by_chance():
    assert apart(listing(Ash=4, Elm=3, Oak=7, Yew=20)) == set()
    assert apart("order no,sales\nA1,4120\nA2,2315\nA3,6435\nA4,77\n") == set()


def test_a_row_that_covers_others_in_one_column_does_so_in_all():
    text = "area,voters,stores\nAsh,4120,4\nElm,2315,3\nVale,6435,7\nOak,980,2\n"
    kinds = [sheet.lines[2].kind for sheet in sheets(read(text))]
    assert kinds == ["total", "total"]


def test_a_range_that_holds_another_covers_it():
    text = "age,population\n0-17,310\n18-29,205\n18-64,977\n65+,420\n85+,61\n"
    assert apart(text) == {"18-64", "65+"}


@pytest.mark.parametrize(
    ("label", "covers"),
    [
        ("EU-28", True),
        ("Euro area (19)", True),
        ("Southern Africa", True),
        ("East Asia & Pacific", True),
        ("Least developed countries", True),
        ("G7", True),
        ("South Africa", False),
        ("American Samoa", False),
        ("Central African Republic", False),
    ],
)
def test_a_group_of_countries_is_known_by_its_name(label, covers):
    text = f"country,exports\nChile,811\n{label},5230\nPeru,497\n"
    assert bool(apart(text)) == covers


def test_a_total_in_the_second_label_of_a_long_table_is_a_total():
    text = "town,sex,voters\nAsh,Men,41\nAsh,All,95\nElm,Men,23\nElm,All,50\n"
    assert apart(text) == {"Ash All", "Elm All"}


@pytest.mark.parametrize(("deaths", "accumulates"), [((4, 9, 15), False), ((4, 9, 6), True)])
def test_a_total_that_never_falls_may_be_a_running_one(deaths, accumulates):
    rows = "".join(f"{2020 + at},{count}\n" for at, count in enumerate(deaths))
    (sheet,) = sheets(read(f"year,total_deaths\n{rows}"))
    assert [nature.accumulates for nature in sheet.natures.values()] == [accumulates]
