"""Claims that have every word of some figures, and are about those figures or something else."""

# ruff: noqa: E501 (a document keeps its lines)

import json

import pytest
from tooldefer.runtime.checking import check_claims
from tooldefer.runtime.checking.decision import decide
from tooldefer.runtime.models import Reply
from tooldefer.validators.v1 import V1

BANK = """| £ million | 2023 | 2022 | 2021 |
|---|---|---|---|
| Sales | 160 | 200 | 128 |
| Interest earned | 50 | 40 | 30 |
| Loans to banks | 90 | 60 | 50 |
| Selling, general and administrative | 330 | 300 | 290 |
| Income tax payable | 26 | 20 | 10 |
| Profit (per share) | 5 | 4 | 3 |
| Increase in stock | 30 | 20 | 25 |
| Capital expenditure | (90) | (60) | (50) |
| Number of branches | 45 | 36 | 30 |
| Headcount | 550 | 500 | 400 |
| Letters (millions) | 84 | 70 | 60 |
| Sales tax | 11 | 10 | 9 |
| New customer orders | 26 | 20 | 19 |
| Total current assets | 840 | 700 | 600 |"""
FILING = """(in thousands)
| Three Months Ended June 30, | Six Months Ended June 30, |
| 2024 | 2023 | 2024 | 2023 |
| Revenues, net | $ | 2,000 | $ | 1,600 | $ | 3,900 | $ | 3,000 |
| Gross profit | 800 | 700 | 1,560 | 1,200 |
| Income from operations | 300 | 240 | 500 | 450 |
| Interest expense | (50 | ) | (40 | ) | (99 | ) | (90 | ) |"""
GAMES = """1998 island cup
| date | opponent | venue | result | crowd |
|---|---|---|---|---|
| 3 may | ashford | home | won | 1200 |
| 10 may | long island | away | lost | 800 |
| 17 may | corby | away | won | 1000 |
| 24 may | corby | home | lost | 1500 |"""
RACE = """| driver | team | laps | points |
|---|---|---|---|
| ana ruiz | falcon | 60 | 10 |
| ben cole | merlin | 60 | 8 |
| cy dunn | falcon | 59 | 6 |"""
SITES = "| | 2023 |\n|---|---|\n| Owned sites | 40 |\n| Leased sites | 10 |\n| Total sites | 50 |"
DUE = """| Payments due | Less than 1 year | 1-3 years | 3-5 years | More than 5 years |
|---|---|---|---|---|
| Leases | 10 | 20 | 35 | 40 |"""
TWO_FIRMS = "Acme results\n\n| | 2023 | 2022 |\n|---|---|---|\n| Rent | 250 | 200 |\n\nBolt results\n\n| | 2023 | 2022 |\n|---|---|---|\n| Fees | 110 | 100 |"


def under(heading):
    return f"| | {heading} | 2022 |\n|---|---|---|\n| Rent | 250 | 200 |"


OTHER_THINGS = [
    (BANK, "Interest paid rose 25% in 2023."),
    (BANK, "Loans from banks rose 50% in 2023."),
    (BANK, "The number of loans to banks rose 50% in 2023."),
    (BANK, "The size of branches rose 25% in 2023."),
    (BANK, "The number of large branches rose 25% in 2023."),
    (BANK, "General and administrative rose 10% in 2023."),
    (BANK, "Income tax rose 30% in 2023."),
    (BANK, "Tax rose 10% in 2023."),
    (BANK, "New customers rose 30% in 2023."),
    (BANK, "Total assets rose 20% in 2023."),
    (BANK, "Profit rose 25% in 2023."),
    (BANK, "The increase in stock was 50% in 2023."),
    (BANK, "Headcount rose by 50 million in 2023."),
    (BANK, "Letters rose by £14 million in 2023."),
    (BANK, "Letters rose by 14 in 2023."),
    (BANK, "Interest earned rose by £10 in 2023."),
    (BANK, "Interest earned gave up 25% in 2023."),
    (BANK, "Capital expenditure fell by £30 million in 2023."),
    (BANK, "Capital expenditure totalled £150 million in 2022 and 2023."),
    (BANK, "Sales changed by 20% in 2023."),
    (BANK, "The change in sales fell 20% in 2023."),
    (BANK, "Sales fell 20% in 2023, as they did in 2022."),
    (BANK, "Sales fell 20% in the year prior to 2023."),
    (BANK, "Sales in 2022 were 20% below 2023 sales."),
    (BANK, "Sales were down 20% on 2023."),
    (BANK, "Sales rose 25% year over year from 2021 to 2023."),
    (BANK, "Sales were £360 million in both 2022 and 2023."),
    (TWO_FIRMS, "Bolt's rent rose 25% in 2023."),
    (TWO_FIRMS, "Acme's fees rose 10% in 2023."),
    ("Rent was $200 in 2022 and $250 in 2023. Our rival Bolt did worse.", "Bolt's rent rose 25%."),
    (GAMES, "2 games were won in a row"),
    (GAMES, "ashford won 1 game"),
    (GAMES, "there were 4 players"),
    (RACE, "both falcon drivers scored 16 points"),
    (RACE, "2 teams completed 60 laps in total"),
]
NO_PLAIN_LEVELS = [
    "Rent would have been $200 in 2022 and $250 in 2023.",
    "Rent was $200 in 2022 and up to $250 in 2023.",
    "Rent was $200 in 2022 and $250 or more in 2023.",
    "Rent was $200 in 2022 and $240 to $250 in 2023.",
    "Rent was $200 in 2022 and $250 in 2023, excluding garages.",
    "Rent was $200 in 2022 and $250 in 2023. The first was later restated to $220.",
    "The increase in rent was $200 in 2022 and $250 in 2023.",
    "Rent was $200 a month in 2022 and $3,000 a year in 2023.",
    "| | 2023 | 2022 |\n|---|---|---|\n| Rent | 1.100 | 880 |",
    "Forecast\n\n" + under("2023"),
    under("2023 (forecast)"),
    under("2023 (9 months)"),
    under("YTD 2023"),
]
MEANT = [
    (BANK, "Loans to banks rose 50% in 2023.", "1"),
    (BANK, "Profit per share rose 25% in 2023.", "1"),
    (BANK, "Capital expenditure rose 50% in 2023.", "1"),
    (BANK, "Capital expenditure fell 50% in 2023.", "0"),
    (BANK, "Sales in 2023 were 20% below 2022 sales.", "1"),
    (BANK, "Sales changed by 30% in 2023.", "0"),
    (BANK, "Headcount rose by 50 in 2023.", "1"),
    (BANK, "The net change in interest earned in 2023 was £10 million.", "1"),
    (BANK, "Interest earned averaged £40 million over the three years from 2021 to 2023.", "1"),
    (FILING, "The gross margin for the six months ended June 30, 2024 was 40%.", "1"),
    (FILING, "The operating margin in Q2 2024 was 16%.", "0"),
    (FILING, "Operating income rose 25% in Q2 2024.", "1"),
    (FILING, "Interest expense rose 10% year over year in the first half of 2024.", "1"),
    (TWO_FIRMS, "Bolt's fees rose 10% in 2023.", "1"),
    (DUE, "What is the total of leases due within 5 years? 65", "1"),
    (DUE, "What is the total of leases due within 3 years? 65", "0"),
    (GAMES, "four games were played in the 1998 island cup", "1"),
    (SITES, "In 2023, what percentage of the sites was owned? 80%", "1"),
    (RACE, "two drivers completed 60 laps", "1"),
    (RACE, "the falcon team scored a total of 16 points", "1"),
    (RACE, "ana ruiz scored 4 more points than cy dunn", "1"),
    ("Rent was $250 in 2023, up from $200 the year before.", "Rent rose 25% in 2023.", "1"),
]


@pytest.mark.parametrize(("grounding", "claim"), OTHER_THINGS)
def test_a_claim_that_may_mean_something_else_is_left_undecided(grounding, claim):
    [verdict] = check_claims(grounding, claim, toolset="extended")
    assert verdict.label is None, verdict.call


@pytest.mark.parametrize("grounding", NO_PLAIN_LEVELS)
def test_a_figure_that_is_not_plainly_stated_decides_nothing(grounding):
    [verdict] = check_claims(grounding, "Rent rose 25% in 2023.")
    assert verdict.label is None, verdict.call


@pytest.mark.parametrize(("grounding", "claim", "label"), MEANT)
def test_the_claim_that_does_mean_the_figures_gets_its_label(grounding, claim, label):
    [verdict] = check_claims(grounding, claim, toolset="extended")
    assert verdict.label == label, verdict.detail


@pytest.mark.parametrize(("item", "decides"), [("Net loss", True), ("Net income (loss)", False)])
def test_a_call_may_drop_the_signs_only_of_what_goes_out(item, decides):
    grounding = f"| | 2023 | 2022 |\n|---|---|---|\n| {item} | (50) | (40) |"
    operands = {"old": "40", "new": "50", "claimed": "25", "decimal_places": 0}
    arguments = {"operation": "percent_change", **operands}
    reply = Reply(json.dumps({"name": "arithmetic_relation_v1", "arguments": arguments}))
    decision = decide(reply, grounding, f"{item} rose 25% in 2023.", V1)
    assert (decision.reason is None) == decides
