"""How claims on tables are worded."""

import re

import pytest
from msgspec.structs import replace
from read_tables import compared, figures, read, sheets
from tooldefer.generators.tables import rows as table_rows
from tooldefer.generators.tables.voice import own_forms, without_when
from tooldefer.manifest.planning.tables import sample_on_tables, silent
from tooldefer.manifest.recipe import default_recipe
from tooldefer.manifest.toolsets import load_toolset
from tooldefer.source.trajectory import group_id, row_id
from tooldefer.validators.rows import check_row
from tooldefer.validators.v1 import V1

TOWNS = """town,coast,population,fires_90_99,median_rent
Ashby,east,41200,14,710
Elm Cross,west,28650,9,655
Oakes,east,73100,31,890
Yewdale,west,19480,6,540
Firth,east,55900,22,775
"""
FARMS = """Production by farm
(in millions of dollars)
Farm,2020,2021,2022,2023
Ashby,412,437,455,490
Elm Cross,286,270,301,322
Oakes,731,765,742,810
Total,1429,1472,1498,1622
"""
UNSAID = "Region,2022,2023\nNorth,41200,43850\nEast,28650,27100\nWest,73100,76420\n"
UNSAID += "Total,142950,147370\n"
DAYS = "date,sales\n" + "".join(f"2024-03-0{day},{day * 37 % 50 + 120}\n" for day in range(1, 8))


def rows_on(folder, text, train=240):
    (folder / "t.csv").write_text(text, "utf-8")
    recipe = replace(default_recipe("v1"), train=train)
    return sample_on_tables(str(folder / "t.csv"), recipe, load_toolset("v1"), silent)


@pytest.fixture(scope="module")
def on_towns(tmp_path_factory):
    return rows_on(tmp_path_factory.mktemp("towns"), TOWNS, train=600)


def names(heading, *labels, measure="population"):
    body = "".join(f'"{label}",{410 + 37 * at}\n' for at, label in enumerate(labels))
    return list(figures(read(f"{heading},{measure}\n{body}")))


@pytest.mark.parametrize("text", [TOWNS, FARMS, UNSAID, DAYS])
def test_no_row_is_lost_to_its_wording(tmp_path, monkeypatch, text):
    dropped = []
    make = table_rows.Grounder.__init__

    def watched(self, catalog, tools, windows, proven):
        def watch(row):
            if not proven(row):
                dropped.append((row.claim, check_row(row, V1, new=True)))
            return True

        make(self, catalog, tools, windows, watch)

    monkeypatch.setattr(table_rows.Grounder, "__init__", watched)
    assert len(rows_on(tmp_path, text, train=600)) > 30
    assert dropped == []


def test_each_wording_for_a_list_says_the_measure_once():
    for name, form in own_forms().items():
        if name.endswith(("_measured", "_owned", "_counted")):
            for wording in form.wordings:
                assert len(re.findall(r"{(?:subject|measure|things)}", wording.rise)) == 1


def test_a_claim_on_several_rows_says_their_measure_once(on_towns):
    single = [row for row in on_towns if row.family != "partial_claim"]
    assert {"sum", "ratio_percent", "relative_percent"} <= {row.family for row in single}
    for row in single:
        assert len(re.findall("population|fires|rent", row.claim)) <= 1, row.claim


def test_a_claim_that_says_another_columns_measure_fails_the_row_checks(on_towns):
    row = next(r for r in on_towns if r.family == "relative_percent" and "population" in r.claim)
    assert not check_row(row, V1, new=True)
    # The two headings are as long as each other, so every span stays in its place.
    swapped = "fires 90-99 | population"
    grounding = row.grounding.replace("population | fires 90-99", swapped)
    assert grounding != row.grounding
    assert "the claim means" in check_row(with_grounding(row, grounding), V1, new=True)


def with_grounding(row, grounding):
    group = group_id(grounding)
    return replace(row, grounding=grounding, group=group, id=row_id(group, row.claim))


def test_nothing_stands_in_for_a_period_that_a_list_lacks(on_towns):
    for row in on_towns:
        assert not re.search(r"in the table|  |[ ;,][.,?](?![0-9])|^[ ,a-z]", row.claim), row.claim


def test_a_mean_is_of_three_rows_or_more_unless_a_category_picks_them(on_towns):
    means = [row for row in on_towns if row.family == "average" and "whose" not in row.claim]
    assert any("the towns listed" in row.claim.lower() for row in means)
    for row in means:
        assert sum(span.argument.startswith("values[") for span in row.evidence) >= 3


def test_a_mean_has_few_decimals(tmp_path):
    text = "year,depth\n2020,4.5172\n2021,3.9408\n2022,5.1133\n2023,4.7761\n"
    means = [row.claim for row in rows_on(tmp_path, text) if row.family == "average"]
    assert means
    assert not any(re.search(r"\.[0-9]{3}", claim) for claim in means)


def test_an_amount_keeps_its_currency_and_scale(tmp_path):
    text = "country,year,GDP (trillions of dollars)\n" + "".join(
        f"{name},{2020 + at},{size + at / 8}\n"
        for name, size in (("Ash", 2.5), ("Elm", 1.25))
        for at in range(3)
    )
    rows = rows_on(tmp_path, text)
    amounts = [row.claim for row in rows if row.family in ("sum", "entity_field", "average")]
    assert amounts
    assert all(re.search(r"\$[0-9.]+ trillion", claim) and "(" not in claim for claim in amounts)


@pytest.mark.parametrize("sign", ["¥", "₹", "A$", "R$"])
def test_a_rarer_currency_keeps_its_sign(tmp_path, sign):
    rows = rows_on(tmp_path, f"{sign} millions,2022,2023\nSales,410,455\nWages,170,195\n")
    amounts = [row.claim for row in rows if row.family in ("sum", "entity_field")]
    assert amounts
    assert all(sign in claim for claim in amounts)


def test_a_weight_in_pounds_is_no_money():
    assert compared(read("Catch (in pounds),2022,2023\nCod,410,455\n")) == {("Cod",): ("", 1)}


def test_a_total_row_that_says_the_measure_does_not_say_it_twice():
    table = read("Sales by shop\nShop,2022,2023\nQuay,410,455\nMill,170,195\nTotal sales,580,650\n")
    assert list(figures(table))[-1] == "total sales"


def test_a_second_clause_without_a_period_keeps_its_punctuation():
    assert without_when("; {when}, {item} {was} {value}.") == "; {item} {was} {value}."


def test_countries_take_their_articles():
    assert names("country", "Peru", "Netherlands", "United Kingdom", "Trinidad & Tobago") == [
        "Peru's population",
        "the population of the Netherlands",
        "the United Kingdom's population",
        "the population of Trinidad & Tobago",
    ]


def test_a_label_is_quoted_only_where_its_end_would_be_unclear():
    found = names("shop", "Rope", "Rope and Sail", "Hull and Keel (Leeds)", "Nets, Pots")
    assert [name.removeprefix("the population for ") for name in found] == [
        "Rope",
        '"Rope and Sail"',
        "Hull and Keel (Leeds)",
        '"Nets, Pots"',
    ]


def test_a_label_with_and_in_it_is_quoted_in_a_list_of_labels(tmp_path):
    rows = rows_on(tmp_path, "shop,sales\nHull and Keel,410\nMill,170\nQuay,265\n")
    sums = [row.claim for row in rows if row.family == "sum" and "Hull" in row.claim]
    assert sums
    assert all('"Hull and Keel"' in claim for claim in sums)


@pytest.mark.parametrize(
    ("heading", "labels", "expected"),
    [
        ("subject", ("MARINE BIOLOGY", "IT SECURITY"), ["marine biology", "IT security"]),
        ("shop", ("NEW QUAY STORES", "ISLE OF ASHBY"), ["New Quay Stores", "the Isle of Ashby"]),
        ("shop", ("NYSE", "TACO"), ["NYSE", "TACO"]),
    ],
)
def test_labels_are_not_shouted(heading, labels, expected):
    found = names(heading, *labels, measure="sales")
    assert [name.removeprefix("the sales for ") for name in found] == expected


@pytest.mark.parametrize(
    ("heading", "expected"),
    [
        ("Net Output", "the net output for Quay"),
        ("Norway Sales", "the Norway sales for Quay"),
        ("Percentage Female", "the percentage female for Quay"),
        ("depth_max", "the max depth for Quay"),
        ("fires_90_99", "the number of fires 90-99 for Quay"),
        ("QX", 'the "QX" figure for Quay'),
    ],
)
def test_a_heading_is_put_in_a_sentence_and_never_guessed_at(heading, expected):
    assert names("shop", "Quay", "Mill", measure=heading)[0] == expected


def test_a_column_with_a_plain_heading_is_preferred_to_a_cryptic_one(tmp_path):
    body = "".join(f"Shop {n}x,{n * 37 % 89 + 5},{n * 53 % 97 + 3}\n" for n in range(1, 121))
    text = f"shop,qx,rating\n{body}"
    claims = " ".join(row.claim for row in rows_on(tmp_path, text))
    assert claims.count("rating") > 2 * claims.count("qx")


@pytest.mark.parametrize(
    "title", ["Customers by revenue", "Sorted by region", "Sales by region\nPercent of all"]
)
def test_a_title_that_may_mean_something_else_names_no_measure(title):
    table = read(f"{title}\nRegion,2022,2023\nNorth,410,455\nWest,170,195\n")
    assert list(figures(table)) == ["North", "West"]


@pytest.mark.parametrize(
    ("heading", "nouns"),
    [("Major", "majors"), ("Agency or office", "agencies or offices"), ("Name", "rows")],
)
def test_rows_are_called_what_their_column_says_they_are(heading, nouns):
    (sheet,) = sheets(read(f"{heading},sales\nQuay,410\nMill,170\n"))
    assert sheet.row_nouns[1] == nouns
