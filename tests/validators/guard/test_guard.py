from dataclasses import replace
from datetime import datetime

import pytest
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
RATES = "Oslo office: NOK 900\nLeeds office: GBP 70\nCork office: EUR 80\n1 NOK is 0.09 EUR, and 1 GBP is 1.2 EUR."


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


def count(claimed):
    return Call(
        "masked_aggregate_v1",
        {"operation": "count", "include": [True, True, False], "claimed": claimed},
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
    (TABLE, "The grant and the cafe total 475.", total("475", "75", "400")),
    (TABLE, "Tickets took $1.273 million.", scaled("1273000", "1.273", "1000000")),
    (TABLE, "Tickets took $1.273 billion.", scaled("1273000", "1.273", "1000000000")),
    (TABLE, "The pier cost $2,500,000.", scaled("2500000", "2500000", "1")),
    (TABLE, "Two lines took over 500 in 2021.", count("2")),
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
    (TABLE, "Tickets rose by 18%.", change("27"), "not in the claim"),
    (TABLE, "Tickets fell by 27%.", change("27"), "another sign"),
    (TABLE, "The cafe rose by 20%.", fall("-20"), "another sign"),
    (TABLE, "Tickets rose by 27%.", change("27", 1), "precision"),
    (TABLE, "Tickets rose by 27.0%.", change("27.0", 0), "precision"),
    (TABLE, "Tickets rose by over 27%.", change("27"), "bound"),
    (TABLE, "The cafe fell by more than 15%.", fall("-15"), "bound"),
    (TABLE, "Tickets rose by 20% or more.", change("20"), "bound"),
    (TABLE, "Tickets rose by between 20% and 30%.", change("30"), "bound"),
    (TABLE, "Tickets rose by 20-30%.", change("30"), "bound"),
    (TABLE, "Tickets did not rise by 27%.", change("27"), "denied"),
    (TABLE, "The cafe took 31% less than tickets.", share("31"), "shortfall"),
    (TABLE, "Tickets rose by $273.", change("273"), "not a percentage"),
    (TABLE, "Tickets rose by 27 percentage points.", change("27"), "not a percentage"),
    (TABLE, "What is the ratio of cafe to tickets? 0.31", share("0.31", 2), "not a percentage"),
    (TABLE, "What percentage of tickets is the cafe? 0.31", share("0.31", 2), "not a percentage"),
    (PLAIN, "The barns differ by 48%.", total("48", "120", "178"), "is a percentage"),
    (TABLE, "2% of the lines took over 500.", count("2"), "is a percentage"),
    (
        TABLE,
        "Tickets and the cafe total $1,673 million.",
        total("1673", "1273", "400"),
        "scale word",
    ),
    (PLAIN, "The barns hold 298 thousand sheep.", total("298", "120", "178"), "scale word"),
    (TABLE, "Tickets and the cafe total $1,673,000.", total("1673000", "1273", "400"), "in full"),
    (
        TABLE,
        "In 2021 tickets and parking took 1,900.",
        total("2021", "1273", "748"),
        "not the value",
    ),
    (TABLE, "In Q2, three lines took money.", count("2"), "not the value"),
    (TABLE, "How many of the 2 years had parking? 1", count("2"), "not the value"),
    (PLAIN, "The barns hold about 300 sheep.", total("300", "120", "178"), "rounded"),
    (TABLE, "Tickets took $1.3 million.", scaled("1273000", "1.3", "1000000"), "rounded"),
    (TABLE, "Tickets took $1.273 thousand.", scaled("1273", "1.273", "1000"), "unit multiplied in"),
    (TABLE, "Tickets took $1.273 billion.", scaled("1273000", "1.273", "1000000"), "has the scale"),
    (
        RATES,
        "Converted, the Leeds office spent the most.",
        largest(1, ["0.09", "1.3", "1"]),
        "not in the grounding",
    ),
    (RATES, "Converted, the Oslo office spent the most.", largest(0, ["1", "1", "1"]), "no rate"),
    (RATES, "Converted, the Oslo office (NOK) spent the most.", largest(1), "not the item"),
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
        read_text=lambda text: [datetime.strptime(text, "%d %B %Y").date().isoformat()],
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


def test_every_generated_tool_row_decides(small_release):
    from tooldefer.manifest.stored import read_split

    rows = [
        row
        for split in ("train", "validation")
        for row in read_split(small_release, split)
        if row.result
    ]
    assert len(rows) == 144
    assert {
        row.claim: why for row in rows if (why := refusal(row.grounding, row.claim, row.call))
    } == {}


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
        "claimed 5 is the difference between two percentages, so it may be in points"
        if refused
        else None
    )


@pytest.mark.parametrize(
    ("claim", "claimed", "wrong"),
    [
        ("Cafe takings were lowered by 20%.", "-20", "20"),
        ("The cafe lost about 20% of its takings.", "-20", "20"),
        ("Higher fares slashed the cafe's takings; they shed 20%.", "-20", "20"),
        ("The strike trimmed the cafe's takings by 20%.", "-20", "20"),
        ("How far have the cafe's takings weakened? 20%", "-20", "20"),
        ("Takings lost to theft advanced by 20%.", "20", "-20"),
        ("The increase in hedges trimmed was 20%.", "20", "-20"),
    ],
)
def test_a_rarer_verb_makes_a_fall_unless_it_is_part_of_a_name(claim, claimed, wrong):
    assert refusal(TABLE, claim, fall(claimed)) is None
    assert refusal(TABLE, claim, fall(wrong)) == f"claimed {wrong} has another sign in the claim"


@pytest.mark.parametrize(
    ("claim", "how"),
    [
        ("It is not true that cafe takings fell 20%.", "is denied"),
        ("It isn't the case that cafe takings fell 20%.", "is denied"),
        ("It would be wrong to say that cafe takings fell by 20%.", "is denied"),
        ("Cafe takings failed to fall by 20%.", "is denied"),
        ("Did cafe takings fall 20%? No, they did not.", "is denied"),
        ("Cafe takings fell north of 20%.", "is a bound"),
        ("Cafe takings fell just shy of 20%.", "is a bound"),
        ("It is true that cafe takings fell 20%.", None),
        ("Did cafe takings fall 20%? Yes.", None),
        ("Did cafe takings fall 10%? No, they fell 20%.", None),
    ],
)
def test_a_denial_or_a_bound_in_an_idiom_does_not_decide(claim, how):
    why = how and f"claimed -20 {how} in the claim, which an equality cannot decide"
    assert refusal(TABLE, claim, fall("-20")) == why


def check_stored(grounding, claim, call, label):
    group, result = group_id(grounding), Result(**V1.execute(call.as_dict()))
    head = row_id(group, claim), "train", group, "percent_change", "tool", grounding, claim
    return check_row(Trajectory(*head, call, result, label, None, [], Origin(model="teacher")), V1)


@pytest.mark.parametrize(
    ("grounding", "claim", "call", "label"),
    [
        ("It went from 20% to 25%.", "It rose by 5%.", change("5", old="20", new="25"), "0"),
        (TABLE, "Cafe takings were lowered by 20%.", fall("20"), "0"),
        (TABLE, "It is false that cafe takings fell 20%.", fall("-20"), "1"),
    ],
)
def test_a_stored_row_verifies_although_its_call_would_not_decide(grounding, claim, call, label):
    assert refusal(grounding, claim, call)
    assert check_stored(grounding, claim, call, label) is None


def test_a_call_that_decides_by_a_rarer_verb_can_be_stored():
    assert check_stored(TABLE, "Cafe takings were lowered by 20%.", fall("-20"), "1") is None
