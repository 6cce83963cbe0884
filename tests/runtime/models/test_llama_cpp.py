"""Against a real llama.cpp server. docs/models.md says how to start one."""

import json
import os

import pytest
from jsonschema import validate
from tooldefer.runtime.checking.selector import Selector
from tooldefer.runtime.models import Endpoint, ask
from tooldefer.validators.v1 import V1

URL = os.environ.get("TOOLDEFER_TEST_LLAMA_CPP", "")
pytestmark = pytest.mark.skipif(not URL, reason="TOOLDEFER_TEST_LLAMA_CPP names no server")


def reply_to(text, max_tokens, **settings):
    model = Endpoint("any", URL, retries=0, timeout=600, **settings)
    [reply] = ask(model, [[{"role": "user", "content": text}]], max_tokens)
    return reply


def test_a_reply_stops_by_itself_and_has_a_confidence():
    reply = reply_to("The kite is blue. What colour is the kite?", 40)
    assert ("blue" in reply.answer(), reply.truncated) == (True, False)
    assert 0 < reply.confidence < 1


def test_a_reply_at_the_limit_is_cut_off():
    assert reply_to("Tell a long story.", 4).truncated


def test_a_prompt_past_the_context_is_an_error():
    assert "context" in reply_to("crate " * 200_000, 4).error


def test_the_tool_schemas_are_accepted():
    assert reply_to("Hello.", 4, tools=V1.prompts["full"].tools).error is None


def test_a_claim_is_put_to_the_selector_and_the_verifier(run):
    record = {"grounding": "Q1 was 400. Q2 was 500.", "claim": "It rose by 25%."}
    selector = "--model", "any", "--endpoint", URL, "--prompt", "compact", "--max-tokens", 8
    verifier = "--verifier", "any", "--verifier-endpoint", URL
    done = run("check", "-", *selector, *verifier, "--timeout", 600, input=json.dumps(record))
    assert (done.exit_code, "calls failed" in done.stderr) == (0, False)
    # No call fits in eight tokens.
    assert json.loads(done.stdout)["reason"] == "parse_failure"


@pytest.mark.parametrize(
    "claim", ["Pears rose by 50%.", "Pome fruit came to 240 in all.", "Two kinds did well."]
)
def test_a_reply_keeps_to_the_schema_that_is_sent(claim):
    table = "| | 2021 | 2020 |\n|---|---|---|\n| Apples | 150 | 120 |\n| Pears | 90 | 60 |"
    selector = Selector(V1, V1.prompts["compact"], Endpoint("any", URL, retries=0, timeout=600))
    [reply] = selector.replies([(table, claim)])
    assert reply.narrowed
    validate(json.loads(reply.content), json.loads(selector.request(table, claim).schema))
