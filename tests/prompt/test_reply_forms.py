import json
from importlib.resources import files

import pytest
from generated import sample
from tooldefer.prompt import parse_reply
from tooldefer.prompt.chat import native_reply
from tooldefer.source import Call
from tooldefer.validators.v1 import V1

TOOLS = V1.prompts["full"].tools
CALL = Call("defer", {"reason": "average"})
FINAL = json.dumps(CALL.as_dict())
DRAFT = FINAL.replace("average", "ranking")
MUSING = f"Perhaps\n<tool_call>\n{DRAFT}\n</tool_call>"


@pytest.mark.parametrize(
    "reasoning",
    [
        "",
        "<think>\n\n</think>\n\n",
        f"<think>{MUSING}</think>",
        f"{MUSING}\n</think>\n",
        f"{DRAFT}</think>",
        f"<think>First.</think><think>{MUSING}</think>",
        f"<think>I end with </think>, after {MUSING}</think>",
        f"<Thinking>{MUSING}</Thinking>",
        f"[THINK]{MUSING}[/THINK]",
        f"◁think▷{MUSING}◁/think▷",
        f"<seed:think>{MUSING}</seed:think>",
        f"<|channel>thought\n{MUSING}<channel|>",
        f"<|channel|>analysis<|message|>{MUSING}<|end|>"
        "<|start|>assistant<|channel|>final<|message|>",
    ],
    ids=range(13),
)
@pytest.mark.parametrize(
    "answer",
    [
        FINAL,
        f"```json\n{FINAL}\n```",
        f"<tool_call>{FINAL}</tool_call>",
        f"I will defer.\n<tool_call>\n{FINAL}\n</tool_call>\n",
    ],
    ids=["bare", "fenced", "tagged", "announced"],
)
def test_the_call_is_the_one_after_the_reasoning(reasoning, answer):
    assert parse_reply(reasoning + answer) == CALL


@pytest.mark.parametrize(
    "message",
    [
        {"content": FINAL, "reasoning_content": DRAFT},
        {"content": [{"type": "reasoning", "text": DRAFT}, {"type": "text", "text": FINAL}]},
        native_reply(CALL) | {"content": f"<think>{MUSING}</think>"},
    ],
)
def test_reasoning_that_a_server_set_apart_is_passed_over(message):
    assert parse_reply(message) == CALL


@pytest.mark.parametrize("reasoning", ["", "<think>Hm.</think>"])
@pytest.mark.parametrize("marker", ["</think>", "<think>", "<tool_call>", "[TOOL_CALLS]"])
def test_a_marker_inside_a_string_is_text(reasoning, marker):
    call = Call("lookup", {"entity": f"the {marker} tag"})
    assert parse_reply(reasoning + json.dumps(call.as_dict())) == call


@pytest.mark.parametrize(
    ("reply", "named"),
    [
        (f"<think>{MUSING}", "<think> is never closed"),
        (f"[THINK]\n{DRAFT}", "[THINK] is never closed"),
        (f"<think>First.</think>\n<think>{MUSING}", "never closed"),
        (f"<think>{MUSING}</think>", "no answer"),
        (f"{DRAFT}</think>", "no answer"),
        ({"content": None, "reasoning": DRAFT}, "no answer"),
        (native_reply(CALL) | {"content": "<think>Perhaps"}, "never closed"),
        (f"{MUSING} but no,", "other text around"),
        (f"Perhaps <tool_call>{DRAFT}</tool_call>", "other text around"),
        (f"{MUSING}\n<tool_call>{FINAL}</tool_call>", "several <tool_call>"),
        (f"<tool_call>{FINAL}", "never closed"),
        (json.dumps(FINAL), "doubly encoded"),
        (json.dumps({"name": "defer", "arguments": "{}"}), "doubly encoded"),
        (f"[{FINAL}]", "JSON array"),
        (f"[TOOL_CALLS][{FINAL},{DRAFT}]", "Mistral"),
        (json.dumps(native_reply(CALL)["tool_calls"][0]), "OpenAI"),
        ('[defer(reason="average")]', "Python call"),
        ("<｜tool▁calls▁begin｜>defer", "DeepSeek"),
        ("<tool_call>defer<arg_key>reason</arg_key></tool_call>", "GLM"),
        (" to=functions.defer<|channel|>commentary json<|message|>{}", "harmony"),
        ("<|tool_call>call:defer{reason:average}<tool_call|>", "Gemma"),
        (f"<|unheard_of|>{FINAL}", "<|unheard_of|>"),
    ],
    ids=lambda value: ascii(value)[:24],
)
def test_what_is_not_read_is_named(reply, named):
    with pytest.raises(ValueError) as raised:
        parse_reply(reply, TOOLS)
    assert named in str(raised.value)


@pytest.mark.parametrize(
    ("template", "start", "stop"),
    [
        ("qwen3", "<|im_start|>assistant", "<|im_end|>"),
        ("qwen3_6", "<|im_start|>assistant", "<|im_end|>"),
        ("llama3_1", "<|end_header_id|>", "<|eot_id|>"),
        ("gemma4", "<|turn>model", "<turn|>"),
        ("mistral_medium_3_5", "[/INST]", "</s>"),
    ],
)
def test_a_call_is_read_as_each_real_template_writes_it(template, start, stop):
    pytest.importorskip("trl")
    from transformers.utils.chat_template_utils import render_jinja_template

    text = (files("trl") / "chat_templates" / f"{template}.jinja").read_text(encoding="utf-8")
    for call in {row.family: row.call for row in sample()}.values():
        chat = [{"role": "user", "content": "?"}, native_reply(call) | {"reasoning_content": DRAFT}]
        [rendered], _ = render_jinja_template(
            [chat], tools=TOOLS, chat_template=text, bos_token="", eos_token="</s>"
        )
        written = rendered.rpartition(start)[2].partition(stop)[0]
        assert parse_reply(written, TOOLS) == call
