import json
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import pytest
from tooldefer.manifest.stored import read_split

GROUNDING = "Acme sells anvils. Revenue was $4,940,000 in Q1 and $6,273,800 in Q2."
RISE, LOOKUP = "Revenue rose by 18% from Q1 to Q2.", "Acme sells anvils."
CHANGE = {
    "operation": "percent_change",
    "old": "4940000",
    "new": "6273800",
    "claimed": "18",
    "decimal_places": 0,
}
CALL = {"name": "arithmetic_relation_v1", "arguments": CHANGE}
DECLARED = {
    "meaning": "A rise of 18%.",
    "family": "percent_change",
    "tool_required": True,
    "covers_whole_claim": True,
}
NULLS = {"call": CALL} | dict.fromkeys(DECLARED)


def deferred(reason="entity_field", **more):
    call = {"name": "defer", "arguments": {"reason": reason}}
    return {
        "call": call,
        "meaning": "m",
        "family": reason,
        "tool_required": False,
        "covers_whole_claim": False,
    } | more


class Teacher(BaseHTTPRequestHandler):
    """Gives the server's scripted replies in turn; None is a fault."""

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(request["messages"][0]["content"])
        reply = self.server.script.pop(0)
        content = reply if isinstance(reply, str) else json.dumps(reply)
        self.send_response(500 if reply is None else 200)
        self.end_headers()
        self.wfile.write(json.dumps({"choices": [{"message": {"content": content}}]}).encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def teacher():
    with ThreadingHTTPServer(("127.0.0.1", 0), Teacher) as server:
        server.requests = []
        Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def label(run, teacher, tmp_path):
    """Labels claims with scripted replies. Returns the command's result, rows and rejects."""

    def label(claims, *script, options=()):
        teacher.script = list(script)
        text = "\n".join(json.dumps({"grounding": GROUNDING} | claim) for claim in claims)
        server = (
            "--endpoint",
            f"http://127.0.0.1:{teacher.server_port}/v1",
            "--retries",
            0,
            "--concurrency",
            1,
        )
        options = (*server, *options, "--out", tmp_path / "rows.jsonl", "--json")
        result = run("label", "-", "--model", "big", *options, input=text)
        assert not teacher.script
        files = (tmp_path / "rows.jsonl", tmp_path / "rows.rejects.jsonl")
        return result, *(
            [*map(json.loads, file.read_text().splitlines())] if file.exists() else None
            for file in files
        )

    return label


@pytest.mark.parametrize(
    "proposal", [NULLS | {"label": "1"}, CALL, f"```json\n{json.dumps(NULLS)}\n```"]
)
def test_a_repaired_call_becomes_a_model_labelled_row_with_the_tools_label(
    label, teacher, proposal
):
    result, (row,), rejects = label([{"claim": RISE}], proposal, DECLARED)
    assert json.dumps(row["call"]) == json.dumps(CALL) and (
        row["label"],
        row["result"]["actual"],
    ) == ("0", "27")
    assert (row["split"], row["origin"], row["rejected"], row["evidence"]) == (
        "train",
        {"model": "big"},
        None,
        [],
    )
    counts = json.loads(result.stdout)
    assert (counts["primary_calls"], counts["repair_calls"], counts["repaired"], rejects) == (
        1,
        1,
        1,
        [],
    )
    assert all(text in teacher.requests[1] for text in (GROUNDING, RISE, json.dumps(CALL)))


@pytest.mark.parametrize(
    ("given", "proposal", "expected"),
    [
        ({}, deferred(label="1"), "1"),
        ({"label": False}, deferred(label="1"), "0"),
        ({}, deferred("missing_evidence", label="1"), "0"),
    ],
)
def test_a_deferral_takes_its_label_from_the_input_or_else_the_teacher(
    label, given, proposal, expected
):
    _, (row,), _ = label([{"claim": LOOKUP} | given], proposal)
    assert (row["route"], row["label"], row["result"]) == ("defer", expected, None)


@pytest.mark.parametrize(
    ("given", "proposal", "reason"),
    [
        ({}, NULLS | {"tool_required": False}, "contradiction"),
        ({}, NULLS | {"covers_whole_claim": False}, "contradiction"),
        ({}, NULLS | {"family": "sum"}, "contradiction"),
        ({}, deferred(label="0", tool_required=True), "contradiction"),
        ({}, NULLS | {"family": ["sum"]}, "invalid_declaration"),
        ({}, NULLS | {"call": CALL | {"arguments": CHANGE | {"old": "5000000"}}}, "guarded"),
        ({}, NULLS | {"call": CALL | {"arguments": CHANGE | {"old": 4940000}}}, "tool_failure"),
        ({}, DECLARED | {"call": None}, "invalid_proposal"),
        ({}, DECLARED | {"call": [CALL, CALL]}, "invalid_proposal"),
        ({}, deferred("boredom"), "invalid_proposal"),
        ({}, "It is false.", "invalid_proposal"),
        ({}, deferred(label="maybe"), "no_label"),
        ({"label": "1"}, NULLS, "label_conflict"),
    ],
)
def test_a_proposal_that_no_declaration_could_save_is_rejected_without_a_repair(
    label, given, proposal, reason
):
    result, rows, (reject,) = label([{"id": "a", "claim": RISE} | given], proposal)
    assert (rows, reject["id"], reject["reason"], json.loads(result.stdout)["repair_calls"]) == (
        [],
        "a",
        reason,
        0,
    )


def test_a_repair_that_rewrites_the_call_leaves_the_original_in_the_rejects(label):
    repair = DECLARED | {"call": CALL | {"arguments": CHANGE | {"claimed": "18.0"}}}
    _, rows, (reject,) = label([{"claim": RISE}], NULLS, repair)
    assert (rows, reject["reason"]) == ([], "repair_overreach")
    assert (reject["proposal"], reject["repair"]) == (json.dumps(NULLS), json.dumps(repair))


def test_a_second_run_asks_only_for_what_got_no_reply(label, teacher):
    claims = [{"claim": RISE}, {"claim": LOOKUP}, {"claim": RISE}]
    result, rows, rejects = label(claims, NULLS, None, DECLARED)
    assert (result.exit_code, len(rows), [r["reason"] for r in rejects]) == (
        1,
        1,
        ["model_error", "duplicate"],
    )
    result, rows, _ = label(claims, deferred(label="1"))
    assert (result.exit_code, [row["claim"] for row in rows], len(teacher.requests)) == (
        0,
        [RISE, LOOKUP],
        4,
    )


def test_a_teacher_that_is_down_writes_nothing(label):
    result, rows, rejects = label([{"claim": RISE}], None)
    assert (result.exit_code, rows, rejects) == (1, None, None) and "HTTP 500" in result.stderr


def test_audit_rows_are_refused_before_any_call(label):
    result, rows, _ = label([{"claim": RISE}, {"claim": LOOKUP, "split": "audit"}])
    assert (result.exit_code, rows) == (2, None) and "<stdin>:2" in result.stderr


def test_the_input_is_never_written_over(run, tmp_path):
    file = tmp_path / "claims.csv"
    file.write_text("grounding,claim\na,b\n")
    assert run("label", file, "--model", "big", "--out", file).exit_code == 2
    assert file.read_text() == "grounding,claim\na,b\n"


def test_accepted_rows_join_the_train_split_of_an_overlay(run, label, small_release, tmp_path):
    label([{"claim": RISE}, {"claim": LOOKUP}], NULLS, deferred(label="1"), DECLARED)
    overlay = tmp_path / "overlay"
    result = run(
        "release",
        "--parent",
        small_release,
        "--labelled",
        tmp_path / "rows.jsonl",
        "--out",
        overlay,
    )
    assert result.exit_code == 0, result.output
    splits = json.loads((overlay / "manifest.json").read_text())["splits"]
    assert {name: split["model_labelled"] for name, split in splits.items()} == {
        "train": 2,
        "validation": 0,
        "audit": 0,
    }


def test_calls_to_an_own_tool_are_labelled_and_join_an_overlay(run, label, teacher, tmp_path):
    tools, own, overlay = tmp_path / "tools", tmp_path / "own", tmp_path / "overlay"
    run("init", tools)
    assert (
        run(
            "release", tools / "recipe.toml", "--out", own, "--train", 64, "--validation", 16
        ).exit_code
        == 0
    )
    known = next(row for row in read_split(own, "train") if row.result)
    given = {"grounding": f"A new note.\n{known.grounding}", "claim": known.claim}
    proposal = DECLARED | {"call": known.call.as_dict(), "family": known.family}
    _, [row], _ = label([given], proposal, options=("--toolset", tools))
    assert known.call.name in teacher.requests[0]
    assert (row["call"], row["label"]) == (known.call.as_dict(), known.label)
    result = run(
        "release",
        "--parent",
        own,
        "--toolset",
        tools,
        "--labelled",
        tmp_path / "rows.jsonl",
        "--out",
        overlay,
    )
    assert result.exit_code == 0, result.output
    assert [row.claim for row in read_split(overlay, "train") if row.origin.model] == [known.claim]
