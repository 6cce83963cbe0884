"""Figures and headings that look like something else: a footnote, an amount or a date."""

import pytest
from tooldefer.source.text.documents import read_document


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("| | 2021 |\n|---|---|\n| Rebates | € (3) |", [("-3", "Rebates, 2021")]),
        (
            "| | 1-30 days | 31-60 days |\n|---|---|---|\n| Loans | 40 | — |",
            [("40", "Loans, 1-30 days"), ("0", "Loans, 31-60 days")],
        ),
        (
            "| Year | Rent | Prior-year wages |\n|---|---|---|\n| 2021 | 40 | — |",
            [("40", "2021, Rent"), ("0", "2021, Prior-year wages")],
        ),
        (
            "Stock came to (3) cubic metres and 5 cubic metres in 2021 and 2020, respectively.",
            [("-3", "Stock, 2021"), ("5", "Stock, 2020")],
        ),
    ],
)
def test_each_figure_has_its_address(text, expected):
    figures = read_document(text).figures
    assert [(figure.quantity.printed, figure.place) for figure in figures] == expected


def test_a_sentence_before_a_table_may_give_its_scale():
    text = "Sales grew. Figures are in $ millions.\n\n| | 2021 |\n|---|---|\n| Sales | 40 |"
    assert [figure.quantity.scale for figure in read_document(text).figures] == [10**6]
