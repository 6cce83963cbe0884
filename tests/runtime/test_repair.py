import json

import pytest
from tooldefer.runtime.models import Reply
from tooldefer.runtime.repair import Shape, repair_proposals


def graph_contradiction(fields):
    changes = fields["addedNodes"] or fields["addedEdges"]
    return (
        "no action, beside changes"
        if changes and fields.get("structuralActionRequired") is False
        else None
    )


GRAPH = Shape(
    ("addedNodes", "addedEdges", "selectedQuestion"),
    {"answerMeaning": {"type": "string"}, "structuralActionRequired": {"type": "boolean"}},
    graph_contradiction,
)
PAYLOAD = {"addedNodes": [{"id": 1, "name": "Café"}], "addedEdges": [], "selectedQuestion": None}
NULLS = PAYLOAD | {"answerMeaning": None, "structuralActionRequired": None}
FILLED = {"answerMeaning": "There is a café.", "structuralActionRequired": True}


def settle(proposal, repair):
    """What becomes of the proposal, and the repair requests that were made."""
    requests = []

    def ask(batch):
        requests.extend(request[0]["content"] for request in batch)
        return [repair if isinstance(repair, Reply) else Reply(json.dumps(repair, indent=1))] * len(
            batch
        )

    return repair_proposals(GRAPH, [("We run a café.", json.dumps(proposal))], ask)[0], requests


@pytest.mark.parametrize("repair", [FILLED, PAYLOAD | FILLED])
@pytest.mark.parametrize("proposal", [NULLS, PAYLOAD])
def test_one_call_with_the_input_and_the_proposal_fills_the_declarations(proposal, repair):
    settled, (request,) = settle(proposal, repair)
    assert json.dumps(settled.fields) == json.dumps(PAYLOAD | FILLED)
    assert "We run a café." in request and json.dumps(proposal) in request


def test_only_the_missing_declarations_are_asked_for():
    settled, (request,) = settle(
        NULLS | {"answerMeaning": "Given."}, {"structuralActionRequired": True}
    )
    assert settled.fields["answerMeaning"] == "Given." and request.endswith(
        "null: structuralActionRequired."
    )


@pytest.mark.parametrize(
    ("proposal", "fault"),
    [
        (PAYLOAD | FILLED, None),
        (PAYLOAD | FILLED | {"addedNodes": [], "structuralActionRequired": False}, None),
        (NULLS | {"structuralActionRequired": False}, "contradiction"),
        (NULLS | {"structuralActionRequired": "yes"}, "invalid_declaration"),
        ({"addedNodes": []}, "invalid_proposal"),
        ([NULLS], "invalid_proposal"),
    ],
)
def test_a_complete_or_a_hopeless_proposal_gets_no_repair_call(proposal, fault):
    settled, requests = settle(proposal, FILLED)
    assert (settled.fault, settled.fields, requests) == (fault, None if fault else proposal, [])


@pytest.mark.parametrize(
    "change",
    [
        {"addedNodes": [{"id": 1.0, "name": "Café"}]},
        {"addedNodes": [{"id": True, "name": "Café"}]},
        {"addedNodes": [{"name": "Café", "id": 1}]},
        {"addedEdges": None},
        {"selectedQuestion": "Where is it?"},
        {"answerMeaning": "Given. "},
        {"note": "new"},
    ],
)
def test_a_repair_that_touches_anything_else_is_rejected(change):
    settled, _ = settle(
        NULLS | {"answerMeaning": "Given."}, {"structuralActionRequired": True} | change
    )
    assert (settled.fault, settled.fields) == ("repair_overreach", None) and next(
        iter(change)
    ) in settled.detail


@pytest.mark.parametrize(
    ("repair", "fault"),
    [
        (FILLED | {"answerMeaning": None}, "repair_incomplete"),
        (FILLED | {"structuralActionRequired": False}, "contradiction"),
        (FILLED | {"structuralActionRequired": 1}, "invalid_declaration"),
        (Reply(""), "repair_unparsable"),
        (Reply("[" * 100_000), "repair_unparsable"),
        (
            Reply('{"answerMeaning":"a","answerMeaning":"b","structuralActionRequired":true}'),
            "repair_unparsable",
        ),
        (Reply(json.dumps(FILLED), truncated=True), "repair_unparsable"),
        (Reply(error="HTTP 500"), "repair_error"),
    ],
)
def test_a_failed_repair_is_not_tried_again(repair, fault):
    settled, requests = settle(NULLS, repair)
    assert (settled.fault, settled.fields, len(requests)) == (fault, None, 1)
