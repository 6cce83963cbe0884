"""Figures with the right name and period, of which the document says something more."""

import pytest
from tooldefer.runtime.checking import check_claims
from tooldefer.source.text.documents import read_document

BOTH_YEARS = "$80 million in 2021 and $100 million in 2022"
FEES_ROSE = "Fees rose 25% in 2022."
SHOPS = "| Shop | City |\n|---|---|\n| Ash | Leeds |\n| Elm | York |\n| Oak | Leeds |"


def table(*, title="", year="2022", section="", label="Fees", cell="100", note=""):
    rows = [f"| | 2021 | {year} |", "|---|---|---|"]
    rows += [f"| {section} | | |"] if section else []
    rows += [f"| {label} | 80 | {cell} |", "| Wages | 30 | 20 |"]
    return "\n\n".join(filter(None, [title, "\n".join(rows), note]))


def label_of(grounding, claim):
    [verdict] = check_claims(grounding, claim, toolset="extended")
    return verdict.label


@pytest.mark.parametrize(
    "grounding",
    [
        f"Fees were {BOTH_YEARS}, counting only exports.",
        f"Fees were {BOTH_YEARS} (Ohio only).",
        f"Were fees {BOTH_YEARS}?",
        f"Lost fees were {BOTH_YEARS}.",
        f"Fees were {BOTH_YEARS}. Both figures are invented.",
        f"Fees were {BOTH_YEARS}. The latter covers eighteen months.",
        f"Imagine a small firm. Fees were {BOTH_YEARS}.",
        f"Fees were {BOTH_YEARS} [1].\n\n[1] Projection by the seller.",
        "Fees were $80 million in 2021 and are set to be $100 million in 2022.",
        table(label="Fees1", note="1. Joint ventures only."),
        table(title="Downside scenario"),
        table(title="Effect of the strike"),
        table(year="2022 stretch"),
        table(year="2022 (26 weeks)"),
        table(year="2022 (E)"),
        table(section="Taxes on:"),
        table(section="Eliminations:"),
        table(label="Fees [disputed]"),
        table(year="2022*", note="* Nine months only."),
        table(cell="100 (1)", note="(1) In yen."),
        table(note="The 2021 figures are in thousands and the 2022 figures in millions."),
        table(note="Correction: fees in 2022 should read 90."),
        "| Year | Unpaid fees |\n|---|---|\n| 2021 | 80 |\n| 2022 | 100 |",
    ],
)
def test_a_word_around_the_figures_that_the_claim_lacks_leaves_it_undecided(grounding):
    assert label_of(grounding, FEES_ROSE) is None


@pytest.mark.parametrize(
    "grounding",
    [
        f"Fees were {BOTH_YEARS}, driven by card payments.",
        f"Fees were {BOTH_YEARS}. These amounts are included in other income.",
        table(title="Results of operations", year="2022 (unaudited)"),
        table(label="Fees (1)", note="(1) Includes card fees."),
        table(label="Fees (Note 4)", note="All amounts are in thousands of dollars."),
    ],
)
def test_a_cause_a_unit_or_a_detail_leaves_the_verdict(grounding):
    assert label_of(grounding, FEES_ROSE) == "1"


@pytest.mark.parametrize(
    ("grounding", "other", "claim"),
    [
        (
            "The museum welcomed 80 visitors in 2021 and 100 visitors in 2022.",
            ("welcomed", "turned away"),
            "Visitors rose 25% in 2022.",
        ),
        (
            f"Operating profit was {BOTH_YEARS}.",
            ("Operating", "Tax on operating"),
            "Operating profit rose 25% in 2022.",
        ),
        (
            table(label="Bank loans"),
            ("loans", "loans in arrears"),
            "Bank loans rose 25% in 2022.",
        ),
        (
            "The grant was $3,000,000.",
            ("000.", "000 too small."),
            "The grant was $3 million.",
        ),
        (
            "Ann paid $200. Bob paid $300.",
            ("$300", "$300, which was returned"),
            "Ann and Bob paid $500 in total.",
        ),
        (f"Openings\n\n{SHOPS}", ("Openings", "Planned openings"), "2 shops are in Leeds."),
        (f"{SHOPS}\n\nThe end.", ("The end", "Showing 3 of 40 shops"), "2 shops are in Leeds."),
    ],
)
def test_a_few_more_words_in_the_document_take_a_verdict_away(grounding, other, claim):
    assert label_of(grounding, claim) == "1"
    assert label_of(grounding.replace(*other), claim) is None


@pytest.mark.parametrize(
    ("grounding", "claim"),
    [
        (f"Fees were {BOTH_YEARS}.", "Fees rose by A$20 million in 2022."),
        (f"Fees were {BOTH_YEARS}.", "Fees ~~rose 25%~~ in 2022."),
        ("The firm has 200 cars and 50 vans.", "25% of the cars are vans."),
    ],
)
def test_a_claim_that_adds_to_what_the_document_says_is_undecided(grounding, claim):
    assert label_of(grounding, claim) is None


def test_a_dump_of_numbers_gets_no_addresses_and_hides_no_other_figure():
    grounding = f"{'1,' * 5_000}\n\nFees were {BOTH_YEARS}."
    assert len(read_document(grounding).figures) == 2
    assert label_of(grounding, FEES_ROSE) == "1"


@pytest.mark.parametrize("total", ["", "Company", "Total marketing"])
def test_a_row_that_is_named_like_its_total_is_not_taken_for_the_whole(total):
    rows = f"| Marketing expense | 40 |\n| Events | 120 |\n| {total} | 160 |"
    grounding = f"| | 2022 |\n|---|---|\n{rows}"
    question = "What percentage of total marketing expense came from Marketing in 2022?"
    assert label_of(grounding, f"{question} 25%") != "0"
    assert label_of(grounding, f"{question} 400%") != "1"
