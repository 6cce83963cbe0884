import json

import pytest
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st
from tooldefer.cli.main import main
from tooldefer.prompt import request_messages
from tooldefer.validators.replies import KINDS, detect_contract, verify_reply
from tooldefer.validators.v1 import V1


def asked(text):
    return [{"role": "user", "content": text}]


def completion(content=None, **message):
    return {"choices": [{"message": {"role": "assistant", "content": content, **message}}]}


@pytest.mark.parametrize(
    ("prompt", "kind"),
    [
        ("List three fruits. Respond in JSON.", "json_format"),
        ("Return a JSON object whose mood is one of: good, bad.", "json_format"),
        ("What is 173 * 2? Reply with only the integer.", "exact_integer"),
        ("What is 173 * 2? Answer with a single integer.", "exact_integer"),
        ("What is 173 * 2? Just the number.", "exact_integer"),
        ('Reply with exactly "OK".', "exact_string"),
        ("Say only the word 'ready'", "exact_string"),
        ('Reply with "pong" and nothing else.', "exact_string"),
        ("Classify it as one of: spam, ham or unsure.", "enum"),
        ("Answer with one of yes or no.", "enum"),
        ("Reply  with only\xa0the integer.", "exact_integer"),
        ("What is JSON?", None),
        ("Do not reply in JSON.", None),
        ("Name one of the planets, and say why it has a number of moons.", None),
        ('Who wrote "Emma"?', None),
    ],
)
def test_a_prompt_declares_its_contract(prompt, kind):
    assert detect_contract({"messages": asked(prompt)}) == kind


def test_request_fields_come_before_the_prompt():
    request = {"messages": asked("Reply with only the integer."), "tools": [{"type": "function"}]}
    assert detect_contract(request) == "tool_args"
    assert detect_contract(request | {"response_format": {"type": "json_schema"}}) == "json_object"
    assert (
        detect_contract(request | {"tool_choice": "none", "response_format": {"type": "text"}})
        == "exact_integer"
    )


def test_a_system_turn_binds_every_reply_and_a_user_turn_only_the_next():
    later = [
        {"role": "assistant", "content": "{}"},
        *asked([{"type": "text", "text": "Thanks. Why?"}]),
    ]
    assert detect_contract({"messages": asked("Reply in JSON.") + later}) is None
    assert (
        detect_contract({"messages": [{"role": "system", "content": "Reply in JSON."}, *later]})
        == "json_format"
    )


@pytest.mark.parametrize("prompt", V1.prompts)
def test_the_selector_prompts_declare_json(prompt):
    assert (
        detect_contract({"messages": request_messages(V1.prompts[prompt], "g", "c")})
        == "json_format"
    )


@pytest.mark.parametrize(
    ("kind", "prompt", "good", "bad"),
    [
        (
            "json_object",
            "",
            ['{"a":1}', '```json\n{"a":1}\n```'],
            ["", "{'a':1}", '{"a":1,"a":2}', "NaN", "[" * 9999],
        ),
        ("json_format", "", ["[1]"], ['Sure: {"a":1}', "```\n```json\n{}\n```\n```", "{}{}"]),
        (
            "exact_integer",
            "173 * 2?",
            ["346", " -7\n", "999"],
            ["346 because", "346.0", "3,460", "٣٤٦", "1_0"],
        ),
        (
            "exact_string",
            "Don't chat. Say 'it's on' or \"off\".",
            ["it's on", "off\n"],
            ["OFF", '"off"', "t chat"],
        ),
        (
            "enum",
            "One of: Red, dark blue, or green and grey. Why?",
            ["RED", "Dark Blue", "grey"],
            ["blue", "red."],
        ),
        (
            "enum",
            'one of: "up and down", 2.5 or orange, and nothing else',
            ["up and down", "2.5"],
            ["nothing else"],
        ),
        ("enum", "Pick one of the following:\n- up\n- down\nText: left", ["up", "down"], ["left"]),
        ("enum", "Reply with one of: yes or no.\nThe size is one of: S, M.", ["yes"], ["M"]),
    ],
)
def test_a_reply_passes_only_in_the_declared_form(kind, prompt, good, bad):
    statuses = {
        text: verify_reply(kind, asked(prompt), completion(text)).status for text in good + bad
    }
    assert statuses == dict.fromkeys(good, "passed") | dict.fromkeys(bad, "failed")


def test_every_tool_call_needs_strict_json_arguments():
    good, bad = ({"function": {"name": "f", "arguments": text}} for text in ('{"a":1}', '{"a":1,}'))
    assert verify_reply("tool_args", [], completion(tool_calls=[good, good])).status == "passed"
    assert (
        "tool_calls[1]" in verify_reply("tool_args", [], completion(tool_calls=[good, bad])).reason
    )
    assert verify_reply("tool_args", [], completion("No call.")).status == "failed"


@pytest.mark.parametrize("kind", [None, "enum", "exact_string"])
def test_without_a_contract_or_its_reference_nothing_applies(kind):
    outcome = verify_reply(kind, asked("Don't tell me what's next."), completion("yes"))
    assert (outcome.status, outcome.kind) == ("not_applicable", kind)


KEYS = st.sampled_from(
    ["choices", "message", "content", "tool_calls", "function", "arguments", "text"]
)
JUNK = st.recursive(
    st.none() | st.booleans() | st.just("?"), lambda v: st.lists(v) | st.dictionaries(KEYS, v)
)


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.sampled_from([kind for kind in KINDS if kind != "tool_args"]), JUNK)
def test_a_malformed_response_fails_without_raising(kind, response):
    assert verify_reply(kind, asked('one of: "a" or "b"'), response).status == "failed"


def test_the_command_prints_one_outcome_a_line_and_names_a_bad_line():
    exchanges = [
        {"messages": asked("Reply with only the integer."), "response": completion("346 because")},
        {"messages": asked("Hello"), "response": completion("7"), "kind": "exact_integer"},
        {"messages": asked("Hello"), "response": completion("Hi")},
    ]
    lines = "\ufeff" + "\r\n".join(map(json.dumps, exchanges))
    result = CliRunner().invoke(main, ["contract", "-"], input=lines)
    statuses = [json.loads(line)["status"] for line in result.stdout.splitlines()]
    assert (result.exit_code, statuses) == (0, ["failed", "passed", "not_applicable"])
    assert CliRunner().invoke(main, ["contract", "--strict"], input=lines).exit_code == 1
    assert CliRunner().invoke(main, ["contract", "--strict"], input="").exit_code == 2
    result = CliRunner().invoke(main, ["contract"], input=lines + '\n{"messages": []}')
    assert result.exit_code == 2 and "<stdin>:4" in result.stderr and "response" in result.stderr
    result = CliRunner().invoke(main, ["contract"], input=lines.replace('"user"', '"User"'))
    assert result.exit_code == 2 and "role" in result.stderr


def contract_status(response, prompt="Hello", **request):
    line = json.dumps({"messages": asked(prompt), "response": response, **request})
    return json.loads(CliRunner().invoke(main, ["contract"], input=line).stdout)["status"]


def calling(arguments):
    return {"tool_calls": [{"function": {"name": "weather", "arguments": arguments}}]}


def ended(message, finish_reason):
    return {"choices": [{"message": message, "finish_reason": finish_reason}]}


TOOLS = {"tools": [{"type": "function", "function": {"name": "weather"}}]}
NAMED = {"tool_choice": {"type": "function", "function": {"name": "weather"}}}
AS_JSON = {"response_format": {"type": "json_object"}}
INTEGER = {"prompt": "Reply with only the integer."}


@pytest.mark.parametrize(
    ("response", "request_fields", "status"),
    [
        (calling('{"city":"Oslo"}'), TOOLS, "passed"),
        (calling('{"city":"Oslo"}'), TOOLS | AS_JSON, "passed"),
        (calling(json.dumps('{"city":"Oslo"}')), TOOLS, "failed"),
        (calling("[1]"), TOOLS, "failed"),
        (calling("null"), TOOLS, "failed"),
        (json.dumps('{"city":"Oslo"}'), AS_JSON, "failed"),
        (ended(calling("{}"), "length"), TOOLS, "failed"),
        (ended({"content": "12"}, "length"), INTEGER, "failed"),
        (ended({"content": "12"}, "content_filter"), INTEGER, "failed"),
        (ended({"content": "It is"}, "length"), TOOLS, "failed"),
        ("Sunny.", TOOLS | {"tool_choice": "auto"}, "not_applicable"),
        ("Sunny.", TOOLS, "not_applicable"),
        ("plot(x=1)", TOOLS, "not_applicable"),
        ("Sunny.", TOOLS | {"tool_choice": "required"}, "failed"),
        ("Sunny.", TOOLS | NAMED, "failed"),
        ("Sunny.", TOOLS | {"kind": "tool_args"}, "failed"),
        ("Sunny.", TOOLS | INTEGER, "failed"),
        ("12", TOOLS | INTEGER, "passed"),
        ("", TOOLS, "failed"),
        ('<tool_call>{"name":"weather","arguments":{}}</tool_call>', TOOLS, "failed"),
        ("<think>Not 11.</think>12", INTEGER, "passed"),
        ("<think>12", INTEGER, "failed"),
        ({"content": None, "reasoning_content": "12"}, INTEGER, "failed"),
    ],
)
def test_a_reply_is_held_to_what_its_request_allows(response, request_fields, status):
    assert contract_status(response, **request_fields) == status
