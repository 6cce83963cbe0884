from pathlib import Path

import pytest
from tooldefer.manifest.authoring import scaffold
from tooldefer.manifest.toolsets import load_toolset
from tooldefer.source import Call
from tooldefer.source.text.documents import read_document
from tooldefer.validators.guard import read_live_call

FILE = """The survey took place on 3 May 2021. The hearing was on 13 May 2021.
The ruling was on 2 June 2021. The reply is due 30 days after the survey.
The refund is due 10 days after the ruling."""


def gap(start, end, claimed):
    return Call("days_between_v1", {"start": start, "end": end, "claimed": claimed})


def deadline(start, days):
    return Call("deadline_v1", {"start": start, "days": days, "claimed": "2021-06-02"})


SURVEY, HEARING, RULING = "2021-05-03", "2021-05-13", "2021-06-02"


@pytest.mark.parametrize(
    ("claim", "call", "outcome"),
    [
        ("The hearing came 10 days after the survey.", gap(SURVEY, HEARING, "10"), "confirmed"),
        ("The hearing came 10 days after the survey.", gap(SURVEY, RULING, "10"), "unread"),
        (
            "The hearing came 10 working days after the survey.",
            gap(SURVEY, HEARING, "10"),
            "unread",
        ),
        ("The hearing came 10 weeks after the survey.", gap(SURVEY, HEARING, "10"), "unread"),
        (
            "The hearing came over 9 days after the survey.",
            gap(SURVEY, HEARING, "9"),
            "contradicted",
        ),
        ("The reply is due on 2 June 2021.", deadline(SURVEY, "30"), "confirmed"),
        ("The reply is due on 2 June 2021.", deadline(HEARING, "30"), "unread"),
        ("The reply is due on 2 June 2021.", deadline(RULING, "10"), "unread"),
        ("The reply was sent on 2 June 2021.", deadline(SURVEY, "30"), "unread"),
        ("The reply is due on 2 June 2021.", deadline("2021-05-04", "30"), "contradicted"),
    ],
)
def test_a_call_to_a_user_s_tool_is_read_by_its_roles_and_its_wordings(claim, call, outcome):
    contract = load_toolset(str(Path(scaffold.__file__).with_name("toolset.py"))).contract
    result = contract.execute(call.as_dict())
    assert read_live_call(call, result, read_document(FILE), claim, contract).outcome == outcome
