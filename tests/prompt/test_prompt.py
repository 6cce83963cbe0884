import jsonschema
import pytest
from generated import sample
from tooldefer.prompt import parse_reply, request_messages
from tooldefer.prompt.chat import native_reply, text_reply
from tooldefer.validators.v1 import V1

FULL, COMPACT = V1.prompts["full"], V1.prompts["compact"]
DEFER = '{"name":"defer","arguments":{"reason":"average"}}'


def test_the_released_prompts_never_change():
    assert FULL.sha256 == "f249cbd690a8f3cef72293bef6723d8c24a29e1acd76b3cdaa4d2be9d039bd12"
    assert COMPACT.sha256 == "e4bbc9ce57f3ee67ceb814698c5d25c5e116ceb9b5098429ddfde363086f7f93"


def test_the_full_prompt_names_every_tool_argument_and_reason():
    names = {
        *V1.reasons,
        *(name for op in V1.operations for name in (op.tool, op.family, *op.roles)),
    }
    assert [name for name in names if name not in FULL.system] == []
    assert "4940000" not in FULL.content.decode().replace(",", "")


def test_the_compact_prompt_is_under_a_hundred_tokens():
    transformers = pytest.importorskip("transformers")
    tokenizer = transformers.AutoTokenizer.from_pretrained("HuggingFaceTB/SmolLM2-135M-Instruct")
    assert len(tokenizer.encode(COMPACT.user_turn("", ""))) < 100


def test_the_tool_schemas_accept_every_generated_call():
    assert FULL.tools == COMPACT.tools
    schemas = {
        t["function"]["name"]: jsonschema.Draft202012Validator(t["function"]["parameters"])
        for t in FULL.tools
    }
    for row in sample()[:1000]:
        schemas[row.call.name].validate(row.call.arguments)


def test_braces_in_a_row_stay_text():
    [message] = request_messages(COMPACT, "{claim} {0}", "{grounding}")
    assert message["content"].endswith("Grounding:\n{claim} {0}\n\nClaim: {grounding}")


def test_both_forms_of_a_reply_parse_back_to_the_call():
    for row in sample()[:100]:
        assert parse_reply(text_reply(row.call)) == parse_reply(native_reply(row.call)) == row.call
    assert parse_reply(f"```json\n{DEFER}\n```").arguments == {"reason": "average"}


@pytest.mark.parametrize(
    "reply",
    [
        *("", "Sure! " + DEFER, DEFER + DEFER, f"[{DEFER}]", '{"name":"defer"}', "[" * 50_000),
        '{"name":"defer","name":"defer","arguments":{}}',
        '{"name":"defer","arguments":{"reason":NaN}}',
        {"content": None},
        {"tool_calls": [{"function": {"name": "defer", "arguments": {}}}] * 2},
    ],
    ids=lambda reply: str(reply)[:30],
)
def test_anything_but_one_strict_call_is_refused(reply):
    with pytest.raises(ValueError):
        parse_reply(reply)
