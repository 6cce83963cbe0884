from dataclasses import replace

import pytest
from tooldefer.manifest.stored import read_split
from tooldefer.source import Call
from tooldefer.source.roles import Role
from tooldefer.source.trajectory import Origin, Result, Trajectory, group_id, row_id
from tooldefer.validators.contract import Operation
from tooldefer.validators.guard import guard
from tooldefer.validators.rows import check_row
from tooldefer.validators.v1 import V1

TABLE = """Ferry takings (in thousands)

| | 2021 | 2020 |
|---|---|---|
| Tickets | $1,273 | $1,000 |
| Cafe | 400 | 500 |
| Parking | 748 | — |
| Refunds | (60) | (48) |

A grant ($75) came late. The new pier cost $2.5 million, and its lights $900 thousand."""
PLAIN = "The north barn holds 120 sheep, the south barn 178, and 40% of them are lambs, 15% rams."
RATES = """Oslo office: NOK 900
Leeds office: GBP 70
Cork office: EUR 80
1 NOK is 0.09 EUR, and 1 GBP is 1.2 EUR."""


def percentage(operation, claimed, places, **operands):
    arguments = {"operation": operation, **operands, "claimed": claimed, "decimal_places": places}
    return Call("arithmetic_relation_v1", arguments)


def change(claimed, places=0, old="1000", new="1273"):
    return percentage("percent_change", claimed, places, old=old, new=new)


def fall(claimed):
    return change(claimed, old="500", new="400")


def share(claimed, places=0):
    return percentage("ratio_percent", claimed, places, numerator="400", denominator="1273")


def total(claimed, *values, include=None):
    arguments = {
        "values": list(values),
        "include": include or [True] * len(values),
        "claimed": claimed,
    }
    return Call("masked_aggregate_v1", {"operation": "sum", **arguments})


def count(claimed, include=(True, True, False)):
    return Call(
        "masked_aggregate_v1",
        {"operation": "count", "include": list(include), "claimed": claimed},
    )


def scaled(value, coefficient, multiplier):
    return Call(
        "scaled_number_v1", {"value": value, "coefficient": coefficient, "multiplier": multiplier}
    )


def largest(index, multipliers=("0.09", "1.2", "1")):
    arguments = {
        "amounts": ["900", "70", "80"],
        "multipliers": list(multipliers),
        "claimed_index": index,
    }
    return Call("currency_relation_v1", {"operation": "largest", **arguments})


def refusal(grounding, claim, call, contract=V1):
    result = contract.execute(call.as_dict())
    assert result["status"] == "ok"
    return guard(call, result, grounding, claim, contract)


ALLOWED = [
    (TABLE, "Tickets rose by 27% in 2021.", change("27")),
    (TABLE, "Tickets rose by approximately 27.30 per cent.", change("27.3", 2)),
    (TABLE, "Tickets rose by 18%.", change("18", 2)),
    (TABLE, "Tickets rose by\u00a027\u202f%.", change("27")),
    (TABLE, "Tickets rose by $273 thousand (27%).", change("27")),
    (TABLE, "Tickets rose from $1,000 to $1,273, or 27%.", change("27")),
    (TABLE, "What was the percentage change in tickets? 27", change("27")),
    (TABLE, "The cafe saw a decrease of 20%.", fall("-20")),
    (TABLE, "The change in the cafe's takings was (20)%.", fall("-20")),
    (TABLE, "The cafe took 31% of what tickets did.", share("31")),
    (TABLE, "Tickets and the cafe add up to $1,673 thousand.", total("1673", "1273", "400")),
    (TABLE, "In 2021 tickets and parking came to 2021.", total("2021", "1273", "748")),
    (TABLE, "Parking over both years totals 748.", total("748", "748", "0")),
    (TABLE, "What were refunds in both years? -108", total("-108", "-60", "-48")),
    (TABLE, "Tickets took $1.273 million.", scaled("1273000", "1.273", "1000000")),
    (TABLE, "Tickets took $1.273 billion.", scaled("1273000", "1.273", "1000000000")),
    (TABLE, "The pier cost $2,500,000.", scaled("2500000", "2500000", "1")),
    (TABLE, "Two lines took over 500 in 2021.", count("2", [True, False, True, False])),
    (PLAIN, "Lambs and rams make 55% together.", total("55", "40", "15")),
    (PLAIN, "The barns hold 300 sheep.", total("300", "120", "178")),
    (RATES, "Converted, the Leeds office spent the most.", largest(1)),
]
REFUSED = [
    (TABLE, "Tickets rose by 27%.", change("27", new="1237"), "new 1237 is not in the grounding"),
    (TABLE, "Tickets rose by 27%.", change("27", new="273"), "not in the grounding"),
    (TABLE, "Tickets rose by 27%.", change("27", 0, "1000000", "1273000"), "not in the grounding"),
    (TABLE, "Refunds rose by 25%.", change("25", 0, "48", "60"), "not in the grounding"),
    (
        TABLE,
        "They total 1,273.",
        total("1273", "1273", "9", include=[True, False]),
        "not in the grounding",
    ),
    (PLAIN, "The barns hold 120 sheep.", total("120", "120", "0"), "not in the grounding"),
    (TABLE, "The cafe took 800 in all.", total("800", "400", "400"), "more often"),
    (TABLE, "Pier and lights cost $3.4 million.", total("3.4", "2.5", "900"), "different scales"),
    (TABLE, "Tickets rose by 18%.", change("27"), "not the value"),
    (TABLE, "Tickets fell by 27%.", change("27"), "means -27"),
    (TABLE, "The cafe rose by 20%.", fall("-20"), "means 20"),
    (TABLE, "Tickets rose by 27%.", change("27", 1), "precision"),
    (TABLE, "Tickets rose by 27.0%.", change("27.0", 0), "precision"),
    (TABLE, "Tickets rose by over 27%.", change("27"), "bound"),
    (TABLE, "The cafe fell by more than 15%.", fall("-15"), "bound"),
    (TABLE, "Tickets rose by 20% or more.", change("20"), "bound"),
    (TABLE, "Tickets rose by between 20% and 30%.", change("30"), "bound"),
    (TABLE, "Tickets rose by 20-30%.", change("30"), "cannot be read whole"),
    (TABLE, "Tickets did not rise by 27%.", change("27"), "denies"),
    (TABLE, "Tickets rose by $273.", change("273"), "not a percentage"),
    (TABLE, "Tickets rose by 27 percentage points.", change("27"), "not a percentage"),
    (TABLE, "What is the ratio of cafe to tickets? 0.31", share("0.31", 2), "not a percentage"),
    (TABLE, "What percentage of tickets is the cafe? 0.31", share("0.31", 2), "not a percentage"),
    (PLAIN, "The barns differ by 48%.", total("48", "120", "178"), "is a percentage"),
    (TABLE, "2% of the lines took over 500.", count("2"), "no count"),
    (
        TABLE,
        "Tickets and the cafe total $1,673 million.",
        total("1673", "1273", "400"),
        "scale is 1,000,000",
    ),
    (PLAIN, "The barns hold 298 thousand sheep.", total("298", "120", "178"), "scale is 1,000"),
    (TABLE, "Tickets and the cafe total $1,673,000.", total("1673000", "1273", "400"), "in full"),
    (
        TABLE,
        "In 2021 tickets and parking took 1,900.",
        total("2021", "1273", "748"),
        "not the value",
    ),
    (TABLE, "In Q2, three lines took money.", count("2"), "not the value"),
    (TABLE, "How many of the 2 years had parking? 1", count("2"), "not the value"),
    (PLAIN, "The barns hold about 300 sheep.", total("300", "120", "178"), "about 300"),
    (TABLE, "Tickets took $1.3 million.", scaled("1273000", "1.3", "1000000"), "rounded"),
    (TABLE, "Tickets took $1.273 thousand.", scaled("1273", "1.273", "1000"), "unit multiplied in"),
    (TABLE, "Tickets took $1.273 billion.", scaled("1273000", "1.273", "1000000"), "multiplier is"),
    (
        RATES,
        "Converted, the Leeds office spent the most.",
        largest(1, ["0.09", "1.3", "1"]),
        "not in the grounding",
    ),
    (RATES, "Converted, the Oslo office spent the most.", largest(0, ["1", "1", "1"]), "is 0.09"),
    (RATES, "Converted, the Oslo office spent the most.", largest(1), "singles out Oslo"),
    (TABLE, "Tickets rose by 27%.", change("27", 0, "500", "400"), "means 1000 at Tickets, 2020"),
    (TABLE, "Tickets rose by 27%.", change("27", 0, "1273", "1000"), "old is 1273"),
    (TABLE, "Two lines took over 500 in 2021.", count("2"), "should have 4 rows"),
    (
        TABLE,
        "The cafe was 31% of tickets in 2021.",
        change("31", 0, "1273", "400"),
        "ratio_percent",
    ),
    (TABLE, "The cafe's takings were lowered by 20%.", fall("20"), "means -20"),
    (TABLE, "It is false that the cafe fell 20%.", fall("-20"), "denies"),
    (TABLE, "The cafe failed to fall by 20%.", fall("-20"), "denies"),
    (TABLE, "The cafe will fall by 20%.", fall("-20"), "supposes"),
    (TABLE, "The cafe fell just shy of 20%.", fall("-20"), "bound"),
    (TABLE, "The cafe fell to 20%.", fall("-20"), "level"),
    (TABLE, "Tickets rose by about 30%.", change("30"), "about 30"),
    (TABLE, "Tickets and the cafe total €1,673.", total("1673", "1273", "400"), "is in EUR"),
    ("Pay was 8 in 2020 and 9 in 2021.", "Pay rose 13%.", change("13", 0, "8", "9"), "half-up"),
    ("Pay was 8 400 and is 9 100.", "Pay rose 12%.", change("12", 0, "8", "9"), "read whole"),
    (TABLE, "Tickets rose by 27%." * 300, change("27"), "longer than"),
]


@pytest.mark.parametrize(("grounding", "claim", "call"), ALLOWED, ids=[case[1] for case in ALLOWED])
def test_a_call_that_is_about_the_claim_decides(grounding, claim, call):
    assert refusal(grounding, claim, call) is None


@pytest.mark.parametrize(
    ("grounding", "claim", "call", "why"), REFUSED, ids=[case[1][:60] for case in REFUSED]
)
def test_a_call_that_strays_from_the_text_is_refused(grounding, claim, call, why):
    assert why in (refusal(grounding, claim, call) or "allowed")


def test_a_failed_call_never_decides():
    call = change("27", old="0")
    assert guard(call, V1.execute(call.as_dict()), TABLE, "Tickets rose by 27%.", V1)


def test_an_unknown_tool_is_guarded_by_its_roles_and_cue():
    roles = {"start": Role.TEXT, "due": Role.CLAIMED_TEXT}
    contract = replace(
        V1,
        operations=(
            Operation(
                "deadline", "calendar", roles, lambda _: True, cue=lambda claim: "due" in claim
            ),
        ),
        execute=lambda _: {"status": "ok", "label": "1", "actual": "", "claimed": ""},
    )

    def why(claim, start):
        return refusal(
            "Filed on 3 May 2021.",
            claim,
            Call("calendar", {"start": start, "due": "2021-06-02"}),
            contract,
        )

    assert why("It is due on 2 June 2021.", "2021-05-03") is None
    assert "not in the grounding" in why("It is due on 2 June 2021.", "2021-05-04")
    assert "not in the claim" in why("It is due on 12 June 2021.", "2021-05-03")
    assert "not worded" in why("It rained on 2 June 2021.", "2021-05-03")


@pytest.mark.parametrize(
    ("grounding", "claimed", "refused"),
    [
        ("The margin went from 20% to 25%.", "5", True),
        ("| | 2020 | 2021 |\n|---|---|---|\n| Tax | 9% | 8% |\n| Margin | 20 | 25 |", "5", True),
        ("The margin went from 20% to 25%.", "6", False),
        ("The margin went from 20% to 25%.", "25", False),
        ("The margin went from $20 to $25.", "5", False),
    ],
)
def test_a_change_that_may_be_in_points_is_not_refuted(grounding, claimed, refused):
    why = refusal(grounding, f"The margin rose by {claimed}%.", change(claimed, old="20", new="25"))
    assert why == (
        "5 is the difference of two percentages, so it may be in points" if refused else None
    )


def check_stored(grounding, claim, call, label):
    group, result = group_id(grounding), Result(**V1.execute(call.as_dict()))
    head = row_id(group, claim), "train", group, "percent_change", "tool", grounding, claim
    return check_row(Trajectory(*head, call, result, label, None, [], Origin(model="teacher")), V1)


def test_a_row_stands_although_its_verdict_would_not_decide():
    grounding, claim = "It went from 20% to 25%.", "It rose by 5%."
    call = change("5", old="20", new="25")
    assert refusal(grounding, claim, call)
    assert check_stored(grounding, claim, call, "0") is None


@pytest.mark.parametrize(
    ("claim", "claimed", "label", "stands"),
    [
        ("The cafe cratered by 20%.", "-20", "1", True),
        ("The cafe slumped by 20%.", "20", "0", False),
        ("It is not true that the cafe fell 20%.", "-20", "1", False),
    ],
)
def test_a_labelled_row_stands_if_unread_and_fails_if_contradicted(claim, claimed, label, stands):
    assert (check_stored(TABLE, claim, fall(claimed), label) is None) == stands


def test_no_generated_tool_row_is_contradicted(small_release):
    rows = [
        row
        for split in ("train", "validation")
        for row in read_split(small_release, split)
        if row.result
    ]
    refused = {row.claim: refusal(row.grounding, row.claim, row.call) for row in rows}
    assert (len(rows), {claim: why for claim, why in refused.items() if why}) == (144, {})
