import random

import pytest
from tooldefer.runtime.checking import check_claims
from tooldefer.source import Call
from tooldefer.source.text.calls import Paraphrase, read_call
from tooldefer.source.text.documents import read_document
from tooldefer.source.text.passages import BUDGET, passages_for
from tooldefer.source.text.periods import read_periods
from tooldefer.validators.v1 import V1

REPORT = """Costs of the pool (€ in thousands)

| | Year ended June 30, | | |
|---|---|---|---|
| | 2022 | 2021 | Change |
| Staff: | | | |
| Lifeguards | 120 | 100 | 20 |
| Refunds | (5) | — | (5) |
| Total | 115 | 100 | 15 |

Heating was €40 thousand in 2022 (2021: €32 thousand), an increase of 25%."""


def test_each_number_has_its_span_and_its_address():
    found = [
        (REPORT[slice(*figure.span)], figure.item.text, figure.section.text, str(figure.period))
        for figure in read_document(REPORT).figures
        if not figure.movement
    ]
    assert found == [
        ("120", "Lifeguards", "Staff:", "30 June 2022"),
        ("100", "Lifeguards", "Staff:", "30 June 2021"),
        ("(5)", "Refunds", "Staff:", "30 June 2022"),
        ("—", "Refunds", "Staff:", "30 June 2021"),
        ("115", "Total", "Staff:", "30 June 2022"),
        ("100", "Total", "Staff:", "30 June 2021"),
        ("€40 thousand", "Heating", "", "2022"),
        ("€32 thousand", "Heating", "", "2021"),
    ]


def test_a_table_has_the_units_of_its_caption_and_data_rows_without_totals():
    [table] = read_document(REPORT).tables
    refund = table.data_rows[-1].figures[1].quantity
    assert (len(table.data_rows), refund.value, refund.currency) == (2, -5000, "EUR")


@pytest.mark.parametrize(
    ("text", "periods"),
    [
        ("FY19 and 2019/20", ["2019", "2020"]),
        ("Q4 2019 and 2018", ["Q4 2019", "Q4 2018"]),
        ("the first and third quarters of 2020", ["Q1 2020", "Q3 2020"]),
        (
            "the six months ended June 30, 2021 and 2020",
            ["6 months to 30 June 2021", "6 months to 30 June 2020"],
        ),
        ("it may cost $2019, or 2,019", []),
    ],
)
def test_listed_periods_share_what_only_one_says(text, periods):
    assert [str(found.period) for found in read_periods(text)] == periods


def rise(claim, **known):
    arguments = {"operation": "percent_change", "old": "100", "new": "120"}
    call = Call("arithmetic_relation_v1", {**arguments, "claimed": "20", "decimal_places": 0})
    return read_call(call, V1.operation_of(call).roles, read_document(REPORT), claim, **known)


def span(text, part, start=0):
    at = text.index(part, start)
    return at, at + len(part)


def test_a_paraphrase_is_unread_until_its_label_is_given():
    claim = "Pay for those not swimming rose 20% in 2022."
    paraphrase = Paraphrase(span(claim, "Pay for those not swimming"), span(REPORT, "Lifeguards"))
    assert rise(claim).outcome == "unread"
    assert rise(claim, paraphrases=[paraphrase]).outcome == "confirmed"


def test_evidence_must_point_at_the_cell_that_is_meant_although_another_has_its_number():
    new, old = span(REPORT, "120"), span(REPORT, "100")
    assert rise("Lifeguards rose 20%.", at=[old, new]).outcome == "confirmed"
    other = span(REPORT, "100", old[1])
    assert rise("Lifeguards rose 20%.", at=[other, new]).outcome == "contradicted"


def test_a_row_of_a_long_table_is_sent_verbatim_with_its_headings():
    head = "Rents (in thousands)\n| Site | 2021 | 2022 |\n|---|---|---|\n"
    rows = [f"| Shed {number} | {number}00 | {number}25 |" for number in range(1, 600)]
    grounding = head + "\n".join([*rows[:300], "| Boathouse | 400 | 500 |", *rows[300:]])
    claim = "The boathouse rose 25% in 2022."
    sent = passages_for(grounding, claim)
    assert sent.startswith(head)
    assert len(sent) <= BUDGET
    assert set(sent.split("\n")) <= set(grounding.split("\n"))
    assert check_claims(sent, claim)[0].label == "1"


def test_a_short_grounding_is_sent_whole():
    assert passages_for(REPORT, "Heating rose.") == REPORT


def test_no_damage_to_a_document_or_a_claim_raises_or_moves_a_span():
    rng = random.Random(7)
    claims = [
        "Lifeguards rose 20% from 2021 to 2022.",
        "Heating was 33% of lifeguards in Q1 2022? Yes",
        "The sum of refunds and lifeguards in 2022 was €115 thousand.",
        "Two lines were over 50 in 2021, or the largest in USD.",
    ]
    bits = [*'|\n\t,;:()%$"{}-–.İß٣', "  ", "2021", " and ", " 0 ", "total", "1 EUR = 2 USD"]

    def damaged(text):
        for _ in range(rng.randrange(8)):
            at = rng.randrange(len(text))
            text = text[:at] + rng.choice(bits) + text[at + rng.randrange(6) :]
        return text

    for _ in range(150):
        grounding = damaged(REPORT).replace("|", rng.choice(["|", "|", "\t", ",", "  "]))
        check_claims(grounding, [damaged(claim) for claim in claims], toolset="extended")
        for figure in read_document(grounding).figures:
            assert grounding[slice(*figure.span)].strip()
