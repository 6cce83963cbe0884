"""`check`, `eval` and `label` with models behind a server."""

import json

import pytest
from chat_server import chat_server, completion, prompt_of, refusal
from jsonschema import Draft202012Validator
from tooldefer.runtime.checking.selector import SelectorRecord, write_selector
from tooldefer.validators.v1 import V1

GROUNDING = "Q1 revenue was $400. Q2 revenue was $500."
CLAIM = "Revenue rose by 25%."
ARGUMENTS = {
    "operation": "percent_change",
    "old": "400",
    "new": "500",
    "claimed": "25",
    "decimal_places": 0,
}
CALL = {"name": "arithmetic_relation_v1", "arguments": ARGUMENTS}
REPLY = json.dumps(CALL)
NATIVE = [{"function": {"name": CALL["name"], "arguments": json.dumps(ARGUMENTS)}}]
CASE = {"id": "a", "grounding": GROUNDING, "claim": CLAIM, "label": "1", "route": "tool"}
DECLARATIONS = {
    "meaning": "Revenue grew by a quarter.",
    "family": "percent_change",
    "tool_required": True,
    "covers_whole_claim": True,
}


@pytest.fixture
def served(run, tmp_path):
    """Runs a command on some records, with a selector or teacher that gives `answer`."""

    def served(command, answer, *options, records=(CASE,), model="m"):
        file = tmp_path / "cases.jsonl"
        file.write_text("".join(json.dumps(record) + "\n" for record in records))
        with chat_server(answer) as server:
            options = [server.url if option == "URL" else option for option in options]
            endpoint = ("--model", model, "--endpoint", server.url, "--retries", 0)
            return run(command, file, *endpoint, *options), server.seen

    return served


def thinker(style, answer, body):
    """A model that cannot stop reasoning, and needs 2,000 tokens for it."""
    has_room = body["max_tokens"] > 2000
    said = answer if has_room else ""
    finish_reason = "stop" if has_room else "length"
    if style == "field":
        return completion(said or None, finish_reason=finish_reason, reasoning_content="Maybe 7.")
    if style == "parts":
        parts = [{"type": "thinking", "thinking": []}, {"type": "text", "text": said}]
        return completion(parts, finish_reason=finish_reason)
    opening = "<think>" if style == "tags" else ""
    closing = "</think>" if has_room else ""
    return completion(f"{opening}Maybe 7.{closing}{said}", finish_reason=finish_reason)


@pytest.mark.parametrize("style", ["tags", "template", "field", "parts"])
def test_an_extractor_a_verifier_and_a_judge_may_reason(served, style):
    answers = {"e": json.dumps({"claims": [CLAIM]}), "v": "0", "j": "3"}

    def answer(body):
        return REPLY if body["model"] == "m" else thinker(style, answers[body["model"]], body)

    roles = "--extractor", "e", "--verifier", "v", "--judge", "j", "--verifier-endpoint", "URL"
    done, _ = served("check", answer, *roles, records=[{"grounding": GROUNDING, "response": CLAIM}])
    verdict = json.loads(done.stdout)
    assert (verdict["unsupported"], verdict["judge_unsupported"]) == (1, 3)


@pytest.mark.parametrize(
    "said",
    [
        completion(None, reasoning_content=REPLY),
        completion(None, finish_reason="length", reasoning=REPLY),
        completion(f"<think>\n<tool_call>{REPLY}</tool_call>"),
        completion("<think>Perhaps", tool_calls=NATIVE),
    ],
    ids=range(4),
)
def test_a_draft_decides_nothing_whether_served_or_recorded(served, said):
    recorded = CASE | {"reply": json.loads(said[1])}
    done, _ = served("check", lambda _: said, "--mode", "active", records=[CASE, recorded])
    verdicts = [json.loads(line) for line in done.stdout.splitlines()]
    assert [verdict["reason"] for verdict in verdicts] == ["parse_failure"] * 2
    assert all("reasoning" in verdict["detail"] for verdict in verdicts)


@pytest.mark.parametrize(
    "proposal",
    [
        f'<think>{{"call": null}}</think>{json.dumps({"call": CALL})}',
        f"Hm.</think><tool_call>{REPLY}</tool_call>",
        json.dumps({"call": {"name": CALL["name"], "parameters": ARGUMENTS}}),
        completion(None, tool_calls=NATIVE),
    ],
    ids=range(4),
)
def test_a_teacher_and_its_repair_are_read_after_their_reasoning(served, tmp_path, proposal):
    def answer(body):
        is_repair = "MISSING DECLARATIONS" in prompt_of(body)
        return f"<think>{{}}</think>{json.dumps(DECLARATIONS)}" if is_repair else proposal

    done, seen = served("label", answer, "--out", tmp_path / "rows.jsonl")
    assert (done.exit_code, len(seen)) == (0, 2)
    assert json.loads((tmp_path / "rows.jsonl").read_text())["call"] == CALL


@pytest.mark.parametrize("command", ["check", "eval"])
@pytest.mark.parametrize(("failing", "status"), [("Revenue", 1), ("Revenue fell", 0)])
def test_a_run_fails_only_if_every_call_did(served, command, failing, status):
    def answer(body):
        return refusal("wrong key", 401) if f"Claim: {failing}" in prompt_of(body) else REPLY

    other = CASE | {"id": "b", "claim": "Revenue fell by 25%.", "label": "0"}
    done, _ = served(command, answer, "--json", records=[CASE, other])
    assert (done.exit_code, bool(done.stdout)) == (status, True)
    assert "wrong key" in done.stderr


@pytest.mark.parametrize(("command", "status"), [("check", 0), ("eval", 1)])
def test_a_verifier_can_stand_in_for_a_dead_selector_but_not_be_scored_as_it(
    served, command, status
):
    def answer(body):
        return "1" if body["model"] == "v" else refusal("no such model", 404)

    done, _ = served(command, answer, "--verifier", "v", "--verifier-endpoint", "URL")
    assert done.exit_code == status


def test_a_model_of_native_calls_is_sent_the_tools_and_scored(served, tmp_path):
    def answer(body):
        return completion(None, tool_calls=NATIVE) if "tools" in body else "I have no tools."

    done, [sent] = served("check", answer, "--native-calls", "--mode", "active")
    assert (json.loads(done.stdout)["label"], sent.body["tools"]) == ("1", V1.prompts["full"].tools)
    served("eval", answer, "--native-calls", "--details", tmp_path / "details")
    assert json.loads((tmp_path / "details").read_text())["call"] == CALL


@pytest.fixture
def trained(tmp_path):
    folder = tmp_path / "selector"
    folder.mkdir()
    prompt = V1.prompts["compact"]
    write_selector(folder, SelectorRecord("0" * 64, prompt.sha256, V1.registry_sha256, "b"), prompt)
    (folder / "weights.gguf").touch()
    return folder


@pytest.mark.parametrize("named_by", ["alias", "file", "repository"])
def test_a_served_selector_gets_the_prompt_of_its_training(served, trained, named_by, monkeypatch):
    monkeypatch.setattr("huggingface_hub.hf_hub_download", lambda _, name: str(trained / name))
    model, options, name = {
        "alias": (trained, ("--served-name", "mine:latest"), "mine:latest"),
        "file": (trained / "weights.gguf", (), str(trained / "weights.gguf")),
        "repository": ("me/mine", (), "me/mine"),
    }[named_by]
    _, [sent] = served("check", lambda _: REPLY, *options, model=model)
    assert prompt_of(sent.body) == V1.prompts["compact"].user_turn(GROUNDING, CLAIM)
    assert sent.body["model"] == name


def test_a_served_name_needs_a_trained_selector(served):
    done, seen = served("check", lambda _: REPLY, "--served-name", "mine", model="misspelt")
    assert (done.exit_code, seen) == (2, [])
    assert "misspelt: is no folder" in done.stderr


def test_a_server_is_sent_the_schema_of_the_replies_that_could_be_right(served):
    _, [request] = served("check", lambda _: REPLY)
    form = request.body["response_format"]
    allows = Draft202012Validator(form["json_schema"]["schema"]).is_valid
    assert (form["type"], allows(CALL)) == ("json_schema", True)
    assert not allows(CALL | {"arguments": ARGUMENTS | {"old": "500", "new": "400"}})
    for options in (("--decoding", "free"), ("--native-calls",)):
        _, [request] = served("check", lambda _: REPLY, *options)
        assert "response_format" not in request.body
    done, seen = served("check", lambda _: REPLY, "--native-calls", "--decoding", "narrowed")
    assert (done.exit_code, seen) == (2, [])


@pytest.mark.parametrize(
    ("complaint", "status"),
    [
        ("Invalid schema for response_format: {'temperature': ...}", 400),
        ("Failed to parse grammar", 500),
        ("Extra inputs are not permitted", 422),
        ("Guided decoding is disabled", 400),
    ],
)
def test_a_server_without_structured_output_is_asked_freely(served, complaint, status):
    def answer(body):
        return refusal(complaint, status) if "response_format" in body else REPLY

    cases = [CASE, CASE | {"id": "b", "claim": "Revenue grew by 25%."}]
    done, seen = served("eval", answer, "--json", "--concurrency", 1, records=cases)
    report = json.loads(done.stdout)
    assert list(report["decoders"]) == ["free", "baseline"]
    assert report["overall"]["after_threshold"]["solved"]["count"] == 2
    assert ["response_format" in request.body for request in seen] == [True, False, False]
    assert seen[-1].body.keys() == seen[0].body.keys() - {"response_format"}
    assert "refuses a schema" in done.stderr


def test_a_server_that_refuses_another_parameter_still_gets_the_schema(served):
    def answer(body):
        return refusal("Unsupported: temperature") if "temperature" in body else REPLY

    done, seen = served("eval", answer, "--json")
    assert json.loads(done.stdout)["setup"]["decoding"] == "narrowed"
    assert "response_format" in seen[-1].body


def test_a_reply_that_breaks_the_schema_does_not_count_as_narrowed(served):
    done, _ = served("eval", lambda _: REPLY.replace("400", "410"), "--json")
    assert json.loads(done.stdout)["setup"]["decoding"] == "free"


def test_free_replies_do_not_hide_that_every_narrowed_call_failed(served):
    def answer(body):
        return refusal("busy", 503) if "response_format" in body else REPLY

    done, _ = served("eval", answer, "--json", "--decoding", "both")
    decoders = json.loads(done.stdout)["decoders"]
    parsed = {name: found["overall"]["parse_rate"]["count"] for name, found in decoders.items()}
    assert (done.exit_code, parsed) == (1, {"free": 1, "narrowed": 0, "baseline": 1})


@pytest.mark.parametrize(
    ("options", "reason"),
    [((), "low_confidence"), (("--threshold", 0), None), (("--decoding", "free"), None)],
)
def test_a_stored_threshold_of_zero_lets_no_pressed_call_decide(served, tmp_path, options, reason):
    prompt, folder = V1.prompts["compact"], tmp_path / "selector"
    write_selector(folder, SelectorRecord("", prompt.sha256, V1.registry_sha256, "b", 0), prompt)
    unread = [CASE | {"claim": "Revenue abroad rose by 25%."}]
    pressed = completion(REPLY, logprobs=[-20.0])
    options = "--mode", "active", *options
    done, _ = served("check", lambda _: pressed, *options, records=unread, model=folder)
    assert json.loads(done.stdout)["reason"] == reason


def test_a_server_is_asked_both_ways_only_on_request(served):
    def answer(body):
        return REPLY if "response_format" in body else "No idea."

    done, seen = served("eval", answer, "--json")
    assert (list(json.loads(done.stdout)["decoders"]), len(seen)) == (["narrowed", "baseline"], 1)
    done, seen = served("eval", answer, "--json", "--decoding", "both")
    decoders = json.loads(done.stdout)["decoders"]
    parsed = {name: found["overall"]["parse_rate"]["count"] for name, found in decoders.items()}
    assert (parsed, len(seen)) == ({"free": 0, "narrowed": 1, "baseline": 1}, 2)
