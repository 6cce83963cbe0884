"""Rejected replies are wrong, and look like chosen ones."""

from collections import Counter
from decimal import Decimal

import pytest
from generated import sample
from msgspec.structs import replace
from tooldefer.source.trajectory import deferral
from tooldefer.validators.rows import check_row
from tooldefer.validators.v1 import V1


def test_each_tool_and_reason_is_rejected_as_often_as_it_is_chosen():
    def kinds(replies):
        return Counter(reply.arguments.get("reason", reply.name) for reply in replies)

    assert kinds(row.rejected for row in sample()) == kinds(row.call for row in sample())


def test_both_routes_are_opposed_by_both():
    routes = Counter((row.route, row.rejected.route) for row in sample())
    assert len(routes) == 4 and min(routes.values()) > 0.12 * len(sample())


def test_no_rejected_call_has_what_no_chosen_call_has():
    calls = [row.rejected.arguments for row in sample()]
    compared = [call for call in calls if "larger" in call]
    assert compared and all(Decimal(call["larger"]) > Decimal(call["base"]) for call in compared)
    converted = [call["multipliers"] for call in calls if "multipliers" in call]
    assert converted and all(set(rates) != {"1"} for rates in converted)


def test_a_slip_mostly_takes_another_figure_of_the_grounding():
    slipped = [
        row for row in sample() if row.family == "percent_change" and row.rejected.route == "tool"
    ]
    printed = [
        row
        for row in slipped
        if all(
            row.rejected.arguments[name].lstrip("-") in row.grounding.replace(",", "")
            for name in ("old", "new")
        )
    ]
    assert len(printed) > 0.8 * len(slipped) > 0


@pytest.mark.parametrize(
    ("family", "arguable", "wrong"),
    [
        ("partial_claim", "multi_call", "undefined_result"),
        ("ownership", "entity_field", "average"),
        ("undefined_result", "missing_evidence", "multi_call"),
    ],
)
def test_a_rejected_reason_that_could_apply_too_fails_the_row(family, arguable, wrong):
    row = next(row for row in sample() if row.family == family)
    assert check_row(replace(row, rejected=deferral(wrong)), V1) is None
    assert "not proven wrong" in check_row(replace(row, rejected=deferral(arguable)), V1)
