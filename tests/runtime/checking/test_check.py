import csv
import json

import pytest
from chat_server import chat_server, completion, prompt_of
from tooldefer.runtime.checking.roles import PROMPT_SHA256
from tooldefer.runtime.checking.selector import SelectorRecord, read_selector, write_selector
from tooldefer.validators.v1 import V1

GROUNDING = "Q1 revenue was $4,940,000.\nQ2 revenue was $6,273,800."
CLAIM = "Revenue rose by 18%."
ARGUMENTS = {
    "operation": "percent_change",
    "old": "4940000",
    "new": "6273800",
    "claimed": "18",
    "decimal_places": 2,
}
CALL = {"name": "arithmetic_relation_v1", "arguments": ARGUMENTS}
REPLY = json.dumps(CALL)
NATIVE = {
    "type": "function",
    "function": {"name": CALL["name"], "arguments": json.dumps(ARGUMENTS)},
}
RECORD = {"id": "a", "grounding": GROUNDING, "claim": CLAIM}


def defer(reason):
    return json.dumps({"name": "defer", "arguments": {"reason": reason}})


RECORDED = [
    {
        "claim": "Revenue rose by $1,343,800.",
        "reply": defer("absolute_difference"),
        "fallback_label": "0",
    },
    {
        "claim": "Q1 revenue was above Q2 revenue.",
        "reply": defer("other_relation"),
        "fallback_label": "0",
    },
    {"claim": CLAIM, "reply": REPLY, "fallback_label": "1"},
]
RESPONSE = {
    "id": "r",
    "grounding": GROUNDING,
    "response": " ".join(claim["claim"] for claim in RECORDED),
}


@pytest.fixture
def check(run):
    def check(records, *options, status=0):
        done = run(
            "check", "-", *options, input="".join(json.dumps(record) + "\n" for record in records)
        )
        assert done.exit_code == status, done.output
        return [json.loads(line) for line in done.stdout.splitlines()]

    return check


@pytest.mark.parametrize(("mode", "unsupported"), [((), 2), (("--mode", "active"), 3)])
def test_active_mode_finds_the_false_percentage_that_the_verifier_accepts(check, mode, unsupported):
    [verdict] = check([RESPONSE | {"claims": RECORDED, "judge_reply": "2"}], *mode)
    assert (verdict["unsupported"], verdict["undecided"], verdict["judge_unsupported"]) == (
        unsupported,
        0,
        2,
    )
    last = verdict["claims"][2]
    assert (last["decided_by"], last["reason"]) == (
        ("tool", None) if mode else ("fallback", "shadow")
    )
    assert (last["id"], last["call"], last["result"]["actual"]) == ("r/3", CALL, "27")


def models(body):
    """The recorded case, as served models would answer it."""
    prompt = prompt_of(body)
    if body["model"] == "judge":
        return "2"
    if prompt.startswith("List the"):
        return (
            "```json\n" + json.dumps({"claims": [claim["claim"] for claim in RECORDED]}) + "\n```"
        )
    [claim] = (claim for claim in RECORDED if f"Claim: {claim['claim']}" in prompt)
    return claim["reply" if body["model"] == "selector" else "fallback_label"]


def test_a_response_is_extracted_checked_and_judged_and_no_call_is_made_twice(check, tmp_path):
    with chat_server(models) as server:
        options = [
            "--model",
            "selector",
            "--endpoint",
            server.url,
            "--journal",
            tmp_path / "journal",
        ]
        options += ["--verifier", "verifier", "--verifier-endpoint", server.url, "--judge", "judge"]
        [active] = check([RESPONSE], *options, "--mode", "active")
        assert len(server.seen) == 1 + 3 + 2 + 1
        [shadow] = check([RESPONSE], *options)
        assert len(server.seen) == 8
    assert (active["unsupported"], shadow["unsupported"], shadow["judge_unsupported"]) == (3, 2, 2)


@pytest.mark.parametrize(
    "said", ["", "3 because", "-1", '{"claims": [1]}', "9" * 9000, (500, b"")], ids=range(6)
)
def test_replies_that_break_their_contract_give_no_label_and_no_count(check, said):
    with chat_server(lambda _: said) as server:
        options = [
            "--verifier",
            "v",
            "--judge",
            "j",
            "--verifier-endpoint",
            server.url,
            "--retries",
            0,
        ]
        records = [RECORD | {"reply": defer("average")}, RESPONSE]
        claim, response = check(records, *options, status=0 if isinstance(said, str) else 1)
    assert claim["label"] is None
    assert claim["detail"].startswith("average; verifier: ")
    assert (response["unsupported"], response["judge_unsupported"]) == (None, None)
    assert "extractor: " in response["detail"]


@pytest.mark.parametrize(
    "reply",
    [
        REPLY,
        f"```json\n{REPLY}\n```",
        CALL,
        {"content": REPLY},
        {"content": None, "tool_calls": [NATIVE]},
        {"choices": [{"message": {"content": REPLY}}]},
    ],
)
def test_a_recorded_reply_may_have_any_usual_shape(check, reply):
    [verdict] = check([RECORD | {"reply": reply}], "--mode", "active")
    assert (verdict["decided_by"], verdict["label"]) == ("tool", "0")


UNUSABLE = {
    "empty": ("", "parse_failure"),
    "huge": (REPLY + "x" * 1_000_000, "parse_failure"),
    "nested": ("[" * 100_000, "parse_failure"),
    "duplicate keys": (REPLY.replace('"old"', '"new": "1", "old"'), "parse_failure"),
    "two calls": (REPLY + REPLY, "parse_failure"),
    "two native calls": ({"tool_calls": [NATIVE, NATIVE]}, "parse_failure"),
    "no function": ({"tool_calls": [7]}, "parse_failure"),
    "a number": (7, "parse_failure"),
    "cut off": (
        {"choices": [{"message": {"content": REPLY}, "finish_reason": "length"}]},
        "parse_failure",
    ),
    "unknown reason": (defer("tired"), "parse_failure"),
    "listed reason": (defer(["average"]), "parse_failure"),
    "unknown tool": ({"name": "abacus", "arguments": {}}, "tool_failure"),
    "float": (REPLY.replace('"18"', "1e999"), "tool_failure"),
    "invented operand": (REPLY.replace("4940000", "5316780"), "guarded"),
}


@pytest.mark.parametrize(("reply", "reason"), UNUSABLE.values(), ids=UNUSABLE)
def test_an_unusable_reply_falls_back_with_its_reason(check, reply, reason):
    [verdict] = check([RECORD | {"reply": reply}], "--mode", "active")
    assert (verdict["decided_by"], verdict["label"], verdict["reason"]) == (
        "fallback",
        None,
        reason,
    )
    assert 0 < len(verdict["detail"]) < 300


def test_duplicate_keys_in_a_recorded_object_fail_that_reply_alone(run):
    line = json.dumps(RECORD | {"reply": CALL}).replace('"old"', '"new": "1", "old"')
    assert (
        json.loads(run("check", "-", "--mode", "active", input=line).stdout)["reason"]
        == "parse_failure"
    )


def test_a_selector_s_fault_falls_back(check):
    with chat_server(lambda _: (400, b"too long")) as server:
        [verdict] = check(
            [RECORD | {"fallback_label": 1}],
            "--model",
            "m",
            "--endpoint",
            server.url,
            "--mode",
            "active",
            status=1,
        )
    assert (verdict["decided_by"], verdict["label"], verdict["reason"]) == (
        "fallback",
        "1",
        "model_error",
    )


@pytest.fixture
def trained(tmp_path):
    prompt = V1.prompts["compact"]
    write_selector(
        tmp_path, SelectorRecord("0" * 64, prompt.sha256, V1.registry_sha256, "base", 0.8), prompt
    )
    return tmp_path


def test_a_trained_selector_refuses_another_prompt_or_registry(run, trained):
    def error(*options):
        done = run("check", "-", "--model", trained, *options, input=json.dumps(RECORD))
        assert done.exit_code == 2
        return done.stderr

    assert "was trained with the prompt" in error("--prompt", "full")
    record = trained / "selector.json"
    record.write_text(record.read_text().replace(V1.registry_sha256, "f" * 64))
    assert "was trained for the registry" in error("--toolset", "v1")
    assert "f" * 64 in error()
    (trained / "prompt.toml").write_bytes(V1.prompts["full"].content)
    assert "not the prompt that this selector was trained with" in error()
    record.write_text("{}")
    assert "selector.json: Object missing" in error()


def test_the_verifier_s_prompt_is_pinned():
    assert PROMPT_SHA256 == "72b2326c15e2c41e005b90ae1088e8c1a57fe80d6b2cff6b7d79cfaa4cc7fd52"


@pytest.mark.parametrize("delimiter", ",;\t")
def test_a_spreadsheet_gives_the_verdicts_of_its_jsonl(run, check, tmp_path, delimiter):
    records = [
        {"id": f"0{number}", "grounding": GROUNDING} | claim
        for number, claim in enumerate(RECORDED)
    ]
    rows = [
        [
            r["id"],
            GROUNDING.replace("\n", "\r\n"),
            r["claim"],
            r["reply"],
            r["fallback_label"] == "1",
        ]
        for r in records
    ]
    with (tmp_path / "claims.CSV").open("w", encoding="utf-8-sig", newline="") as stream:
        header = ["ID", " Grounding", "Claim ", "Reply", "Fallback label", "Notes", ""]
        csv.writer(stream, delimiter=delimiter).writerows(
            [["Claims, 2021"], [], header, *rows, [""] * 7]
        )
    done = run("check", tmp_path / "claims.CSV", "--mode", "active")
    assert [json.loads(line) for line in done.stdout.splitlines()] == check(
        records, "--mode", "active"
    )


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("c.jsonl", '\n{"claim": "c"}', "c.jsonl:2: Object missing required field `grounding`"),
        ("c.jsonl", '{"grounding": "g"}', "c.jsonl:1: a record needs a claim"),
        ("c.jsonl", '{"grounding": "g", "claim": " "}', "c.jsonl:1: Expected text"),
        ("c.jsonl", '{"grounding": "g", "claim": "c"}', "--model"),
        ("c.jsonl", '{"grounding": "g", "response": "r"}', "--extractor"),
        ("c.jsonl", '{"grounding": "g", "claim": "c", "fallback_label": "yes"}', "fallback_label"),
        ("c.jsonl", "grounding,claim", "one JSON object a line"),
        ("c.jsonl", "[{}]", "JSON array"),
        (
            "c.csv",
            "grounding,claim,fallback_label\ng,c,n/a",
            "c.csv:2: fallback_label is 'n/a'; write 1 or 0",
        ),
        ("c.csv", "text,statement\ng,c", "no header row"),
        ("c.csv", "grounding,claim,Claim\ng,c,d", "c.csv:1: two columns are called claim"),
        ("c.csv", "grounding,claim\nIt cost $1,200,c", "c.csv:2: more cells than the header"),
        ("c.csv", 'grounding,claim\n"g,c\ng,c', "c.csv:2: unexpected end of data"),
    ],
)
def test_a_bad_file_is_refused_with_its_place_and_cause(run, tmp_path, name, content, message):
    (tmp_path / name).write_text(content)
    done = run("check", tmp_path / name)
    assert (done.exit_code, done.stdout) == (2, "")
    assert message in done.stderr


UNREAD = RECORD | {"claim": "Revenue from abroad rose by 18%."}


@pytest.mark.parametrize(
    ("logprobs", "reason"),
    [([-0.1], None), ([-0.1, -0.2], "low_confidence"), (None, "low_confidence")],
)
def test_a_trained_selector_brings_its_prompt_and_threshold(check, trained, logprobs, reason):
    with chat_server(lambda _: completion(REPLY, logprobs)) as server:
        [verdict] = check(
            [UNREAD], "--model", trained, "--endpoint", server.url, "--mode", "active"
        )
    expected = read_selector(trained)[1].user_turn(GROUNDING, UNREAD["claim"])
    assert (prompt_of(server.seen[0].body), verdict["reason"]) == (expected, reason)


@pytest.mark.parametrize(
    ("claim", "confidence", "options", "reading", "reason"),
    [
        (CLAIM, 0.1, ("--threshold", 0.9), "confirmed", None),
        (UNREAD["claim"], 0.99, (), "unread", "low_confidence"),
        (UNREAD["claim"], 0.4, ("--threshold", 0.5), "unread", "low_confidence"),
        (UNREAD["claim"], 0.5, ("--threshold", 0.5), "unread", None),
        (UNREAD["claim"], None, ("--threshold", 0), "unread", None),
        ("Revenue did not rise by 18%.", 1, ("--threshold", 0), "contradicted", "guarded"),
    ],
)
def test_only_an_unread_call_needs_confidence(check, claim, confidence, options, reading, reason):
    record = RECORD | {"claim": claim, "reply": REPLY, "confidence": confidence}
    [verdict] = check([record], "--mode", "active", *options)
    assert (verdict["reading"], verdict["reason"]) == (reading, reason)


def test_a_selector_that_was_stored_with_three_thresholds_loads(trained):
    path = trained / "selector.json"
    more = {"support_threshold": 0.2, "unrivalled_threshold": 0.1}
    path.write_text(json.dumps(json.loads(path.read_text()) | more))
    assert read_selector(trained)[0].threshold == 0.8


def test_the_baseline_needs_no_model_and_gives_spans_in_the_joined_chunks(check):
    chunks = GROUNDING.split("\n")
    [verdict] = check([RECORD | {"grounding": chunks}], "--baseline", "--mode", "active")
    text = "\n\n".join(chunks)
    found = [
        (operand["argument"], text[operand["start"] : operand["end"]], operand["period"])
        for operand in verdict["operands"]
    ]
    assert (verdict["label"], verdict["result"]["actual"]) == ("0", "27")
    assert found == [("old", "$4,940,000", "Q1"), ("new", "$6,273,800", "Q2")]


def test_a_person_is_shown_the_claim_the_verdict_and_the_cells(run):
    done = run("check", "-", "--baseline", "--show", input=json.dumps(RECORD))
    assert done.stdout.splitlines() == [
        "[a] UNSUPPORTED: Revenue rose by 18%.",
        "  percent_change gives 27, and the claim says 18",
        "  old: $ 4940000  at revenue / Q1 [15:25]",
        "  new: $ 6273800  at revenue / Q2 [42:52]",
    ]


def test_a_selector_sees_passages_of_a_long_grounding_and_the_guard_all_of_it(check):
    filler = [f"Depot {name} is painted grey and has a yard." for name in range(2, 900)]
    grounding = "\n".join([*filler[:400], GROUNDING, *filler[400:]])
    with chat_server(lambda _: completion(REPLY)) as server:
        options = "--model", "m", "--endpoint", server.url, "--mode", "active"
        [verdict] = check([RECORD | {"grounding": grounding}], *options)
    prompt = prompt_of(server.seen[0].body)
    assert (GROUNDING in prompt, len(prompt) < len(grounding) / 4) == (True, True)
    assert verdict["operands"][0]["start"] == grounding.index("$4,940,000")
