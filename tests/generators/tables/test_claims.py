"""What is claimed of a table's figures, and what is not."""

import re

import pytest
from msgspec.structs import replace
from tooldefer.manifest.planning.tables import sample_on_tables, silent
from tooldefer.manifest.recipe import default_recipe
from tooldefer.manifest.toolsets import load_toolset

ADDING = ("sum", "sum_bound", "sum_and_fact", "rescaled_sum", "change_of_sum", "share_of_sum")
DIVIDING = ("percent_change", "ratio_percent", "relative_percent", "ratio", "percent_less")
FIGURES = (1210, 3480, 2150, 4730, 2960)


@pytest.fixture
def rows_on(tmp_path):
    def make(text, toolset="v1"):
        (tmp_path / "t.csv").write_text(text, "utf-8")
        recipe = replace(default_recipe(toolset), train=240)
        return sample_on_tables(str(tmp_path / "t.csv"), recipe, load_toolset(toolset), silent)

    return make


def arithmetic(rows):
    return {row.origin.relation or row.family for row in rows}


def column(labels, heading):
    names = range(2019, 2024) if labels == "year" else ("Ash", "Elm", "Oak", "Yew", "Fir")
    body = "".join(f"{name},{figure}\n" for name, figure in zip(names, FIGURES, strict=True))
    return f"{labels},{heading}\n{body}"


@pytest.mark.parametrize(
    ("labels", "heading", "adds", "divides"),
    [
        ("town", "population", True, True),
        ("year", "population", False, True),
        ("year", "sales", True, True),
        ("town", "rainfall", False, True),
        ("town", "sales_per_head", False, True),
        ("town", "median_price", False, True),
        ("town", "widgets", False, False),
        ("town", "floor_area", False, True),
        ("town", "Umsatz (EUR)", False, True),
        ("town", "cumulative sales", False, True),
        ("town", "furnace_temperature", False, False),
        ("year", "growth_rate", False, False),
    ],
)
def test_a_column_gets_only_the_arithmetic_that_suits_it(rows_on, labels, heading, adds, divides):
    rows = rows_on(column(labels, heading))
    assert arithmetic(rows).isdisjoint(ADDING) != adds
    assert arithmetic(rows).isdisjoint(DIVIDING) != divides
    assert not any("_" in row.claim + row.grounding for row in rows)


def test_a_total_is_not_added_to_its_parts(rows_on):
    rows = rows_on(column("country", "population") + "World,91000\n")
    sums = [row.claim for row in rows if (row.origin.relation or row.family) in ADDING[:2]]
    assert sums
    assert not any("World" in claim for claim in sums)


def test_a_count_of_rows_covers_each_row_once(rows_on):
    counts = [row for row in rows_on(column("country", "rating")) if row.family == "count"]
    assert counts
    for row in counts:
        side, limit = re.search(
            r"(above|more than|over|below|less than) ([0-9,]*[0-9])", row.claim
        ).groups()
        above = side in ("above", "more than", "over")
        expected = [(figure > int(limit.replace(",", ""))) == above for figure in FIGURES]
        assert row.call.arguments["include"] == expected


ORDERS = [
    (311, "paid", 120, 4),
    (312, "open", 85, 9),
    (315, "paid", 64, 7),
    (316, "void", 310, 3),
    (320, "open", 47, 12),
    (321, "Paid", 205, 5),
]


def orders(rows=ORDERS):
    body = "".join(",".join(map(str, row)) + "\n" for row in rows)
    return f"order_id,status,amount,unit_price\n{body}"


def by_status(rows):
    found = [(row, re.search(r'status (?:is )?"(\w+)"', row.claim)) for row in rows]
    return [(row, status[1].lower()) for row, status in found if status]


def test_records_are_counted_added_and_averaged_by_category(rows_on):
    rows = by_status(rows_on(orders()))
    assert {row.family for row, _ in rows} == {"count", "sum", "average"}
    for row, status in rows:
        amounts = [amount for _, own, amount, _ in ORDERS if own.lower() == status]
        if row.family != "average":
            right = len(amounts) if row.family == "count" else sum(amounts)
            assert (row.call.arguments["claimed"] == str(right)) == (row.label == "1")
        if row.family == "sum":
            assert "price" not in row.claim


def test_a_category_that_some_row_lacks_picks_no_rows(rows_on):
    assert not by_status(rows_on(orders([*ORDERS, (330, "", 18, 6)])))


def test_records_are_compared_by_their_numbers(rows_on):
    shares = [row.claim for row in rows_on(orders()) if row.family == "relative_percent"]
    assert shares
    assert all(len(re.findall(r"order 3[12][0-9]", claim)) == 2 for claim in shares)


def test_a_small_item_is_a_share_of_a_vast_one_but_is_not_taken_from_it(rows_on):
    rows = rows_on("year,fees,revenue\n2021,62,91300\n2022,75,98400\n2023,91,99750\n")
    assert "ratio_percent" in arithmetic(rows)
    assert "gap" not in arithmetic(rows)


def test_the_highest_year_may_be_a_provisional_one(rows_on):
    rows = rows_on(",2021,2022,2023 (provisional)\nSales,410,455,520\nWages,170,195,230\n")
    peaks = [row for row in rows if row.origin.relation == "highest"]
    assert peaks
    assert all(("2023" in row.claim) == (row.label == "1") for row in peaks)


def test_a_whole_number_is_not_claimed_with_another_columns_decimals(rows_on):
    rows = rows_on("year,calls,error_rate\n2021,62,0.031\n2022,75,0.04\n2023,91,0.0525\n")
    claims = [row.claim for row in rows if row.origin.relation in ("figure", "difference")]
    assert any("calls" in claim for claim in claims)
    assert not any(re.search(r"[0-9]\.[0-9]", claim) for claim in claims if "calls" in claim)


def test_days_take_on_and_percentages_keep_their_sign(rows_on):
    rows = rows_on("date,uptime\n2024-03-01,97.5%\n2024-03-02,91.2%\n2024-03-03,99.1%\n")
    assert not any(re.search(r"\bin 2024", row.claim, re.IGNORECASE) for row in rows)
    assert all("%" in row.claim for row in rows if row.family == "count")
    assert "count" in arithmetic(rows)


def test_a_long_series_gives_short_claims_in_the_extended_toolset_too(rows_on):
    text = "year,sales\n" + "".join(
        f"{year},{year * 37 % 900 + 100}\n" for year in range(1800, 2000)
    )
    rows = rows_on(text, "extended")
    assert {"difference", "mean"} <= {row.family for row in rows}
    assert max(len(row.claim) for row in rows) < 330
