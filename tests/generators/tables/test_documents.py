"""The tables of Markdown and HTML documents, and the prose that is kept with them."""

import pytest
from read_tables import compared, figures, grounding, read
from tooldefer.generators.tables.files import read_file

REPORT = """\
---
author: private
---
A preface that is private.

## Costs

Costs rose again. <!-- private --> Amounts are in thousands of €.

| Item | 2023 | 2024 |
|---|--:|--:|
| **Rent** | 1,200 | 1,350 |
| [Fuel](http://private.test) | 300 | ~~private~~ 410 |

Fuel was dear.

Visits held up:

| Shop | Visitors |
|---|---|
| Quay | 245 |
| Mill | 217 |

## Appendix

More that is private.
"""
FILING = """\
<html><head><title>private</title><style>td.raw, .key { display: none }</style></head><body>
<h2>Results</h2><div><span>(In millions)</span></div>
<table summary="private">
<tr><td></td><td colspan=6>Year ended June 30,</td></tr>
<tr><td></td><td colspan=3>2024</td><td colspan=3>2023</td></tr>
<tr><td>Revenue</td><td>$</td><td>1,452<sup>2</sup></td><td></td><td>$</td><td>1,146</td><td></td>
<tr><td>Costs</td><td colspan=2>(744</td><td>)</td><td colspan=2>(670%s</td><td>)</td></tr>
</table><p>A good year.</p></body></html>
"""


def test_each_table_of_a_document_keeps_the_prose_next_to_it():
    costs, visits = read_file("report.md", REPORT.encode())
    assert costs.name == "report.md [table 1]"
    assert grounding(costs.table) == (
        "Costs\n\nCosts rose again. Amounts are in thousands of €.\n\n| Item | 2023 | 2024 |\n"
        "|---|---|---|\n| Rent | 1,200 | 1,350 |\n| Fuel | 300 | 410 |\n\nFuel was dear."
    )
    assert compared(costs.table) == {("Rent", "Fuel"): ("€", 1000)}
    assert grounding(visits.table).startswith("Visits held up:\n\n| Shop |")
    assert compared(visits.table) == {("Quay", "Mill"): ("", 1)}
    for found in (costs, visits):
        assert b"private" not in found.content
        assert grounding(read(found.content, "copy" + found.suffix)) == grounding(found.table)


def test_a_scale_that_may_be_another_tables_is_not_taken_or_ignored():
    table = read(
        "Debt is given in millions.\n\nSales:\n\n| | 2023 | 2024 |\n|-|-|-|\n| Sales | $12 | $15 |",
        "a.md",
    )
    assert compared(table) == {("Sales",): ("", 1)}


@pytest.mark.parametrize(
    "hidden",
    [
        "<!-- private -->",
        "<script>private</script>",
        "<span hidden>private</span>",
        '<span style="DISPLAY: none">private</span>',
        '<span style="font-size:0px;">private</span>',
        '<span class="a key">private</span>',
        '<span class="sr-only">private</span>',
        '<img alt="private"><input value="private">',
        "<sup><b hidden>private</b></sup>",
        "<template>private</template>",
    ],
)
def test_a_page_is_read_as_a_browser_shows_it(hidden):
    (found,) = read_file("filing.html", (FILING % hidden).encode())
    assert figures(found.table) == {"revenue": ["1146", "1452"], "costs": ["-670", "-744"]}
    assert compared(found.table) == {("Revenue", "Costs"): ("$", 10**6)}
    assert "|  | Year ended June 30, 2024 | Year ended June 30, 2023 |" in grounding(found.table)
    assert b"private" not in found.content


def test_a_label_holds_for_the_rows_that_it_spans():
    table = read(
        "<table><tr><th>Town<th>Year<th>Sales<tr><td rowspan=2>Ash<td>2022<td>41<tr><td>2023<td>52"
        "<tr><td rowspan=2>Zürich<td>2022<td>14<tr><td>2023<td>17</table>",
        "a.htm",
    )
    assert figures(table) == {"Ash's sales": ["41", "52"], "Zürich's sales": ["14", "17"]}


def test_a_year_holds_for_the_rows_that_it_spans():
    table = read(
        "<table><tr><th>Year<th>Town<th>Sales<tr><td rowspan=2>2022<td>Ash<td>41<tr><td>Elm<td>14"
        "<tr><td rowspan=2>2023<td>Ash<td>52<tr><td>Elm<td>17</table>",
        "a.htm",
    )
    assert figures(table) == {"Ash's sales": ["41", "52"], "Elm's sales": ["14", "17"]}


def test_a_figure_that_spans_rows_belongs_to_none_of_them():
    table = read(
        "<table><tr><th>Town<th>Sales<tr><td>Ash<td rowspan=2>41<tr><td>Elm"
        "<tr><td>Oak<td>14<tr><td>Yew<td>17</table>",
        "a.htm",
    )
    assert "| Ash | 41 (across 2 rows) |" in grounding(table)
    assert figures(table) == {"Oak's sales": ["14"], "Yew's sales": ["17"]}


def test_an_invisible_cell_keeps_its_column():
    table = read(
        "<table><tr><th>Item<th>2022<th>2023<th>2024"
        '<tr><td>Sales<td style="visibility:hidden">77123<td>41<td hidden>77123<td>52</table>',
        "a.html",
    )
    assert grounding(table) == "| Item | 2023 | 2024 |\n|---|---|---|\n| Sales | 41 | 52 |"


def test_a_page_cannot_ask_for_a_huge_table_in_a_few_bytes():
    page = "<table>" + "<tr><td colspan=999 rowspan=9999>x" * 3000
    assert "it has more than" in str(read(page, "a.html"))
