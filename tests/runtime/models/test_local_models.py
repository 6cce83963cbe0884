import json
import os
import socket
import subprocess
import sys
import time
from pathlib import Path

import httpx2
import pytest
from tooldefer.runtime.checking.verifier import verify_claims
from tooldefer.runtime.models import Endpoint, LocalModel, ask
from tooldefer.runtime.models.nli import NliModel
from tooldefer.source import InputError

torch = pytest.importorskip("torch")
transformers = pytest.importorskip("transformers")

SMOL = "HuggingFaceTB/SmolLM2-135M-Instruct"
NLI = "cross-encoder/nli-MiniLM2-L6-H768"
SHARED = "Anna has a red bicycle, a blue kite and an old wooden boat. "
TEXTS = [
    "Hi",
    SHARED + "What colour is the kite?",
    "Write a long story.",
    SHARED + "Who has a boat?",
]
REQUESTS = [[{"role": "user", "content": text}] for text in TEXTS]


@pytest.fixture(scope="module")
def tokenizer():
    return transformers.AutoTokenizer.from_pretrained(SMOL)


@pytest.fixture(scope="module")
def smol():
    # In fp32, since bf16 rounds differently in batches of different shapes.
    return transformers.AutoModelForCausalLM.from_pretrained(SMOL, dtype=torch.float32).eval()


def tiny_model(tokenizer, window):
    torch.manual_seed(0)
    sizes = {
        "hidden_size": 16,
        "intermediate_size": 16,
        "num_hidden_layers": 2,
        "max_position_embeddings": 128,
    }
    heads = {
        "num_attention_heads": 2,
        "num_key_value_heads": 1,
        "sliding_window": window,
        "initializer_range": 1.0,
    }
    return transformers.MistralForCausalLM(
        transformers.MistralConfig(vocab_size=len(tokenizer), **sizes, **heads)
    ).eval()


@pytest.fixture
def windowed(tokenizer):
    return tiny_model(tokenizer, 8)


@pytest.mark.parametrize("name", ["smol", "windowed"])
def test_batched_replies_and_confidences_equal_those_of_generate(
    name, tokenizer, request, monkeypatch
):
    # So that a reply outgrows the cache's room.
    monkeypatch.setattr("tooldefer.runtime.models.cache._ROOM", 3)
    model = request.getfixturevalue(name)
    replies = ask(LocalModel(name, 3, (model, tokenizer)), REQUESTS, 11)
    for messages, reply in zip(REQUESTS, replies, strict=True):
        inputs = tokenizer.apply_chat_template(
            messages, add_generation_prompt=True, return_tensors="pt"
        )
        made = model.generate(
            **inputs, max_new_tokens=11, return_dict_in_generate=True, output_logits=True
        )
        tokens = made.sequences[0, inputs["input_ids"].shape[1] :]
        assert reply.content == tokenizer.decode(tokens, skip_special_tokens=True)
        assert reply.truncated == (tokens[-1].item() != tokenizer.eos_token_id)
        assert reply.confidence == pytest.approx(
            torch.cat(made.logits).softmax(-1).amax(-1).prod().item(), rel=0.01
        )
    assert name != "smol" or {reply.truncated for reply in replies} == {True, False}


def test_a_prompt_past_the_context_fails_alone(windowed, tokenizer):
    long = [{"role": "user", "content": "word " * 200}]
    too_long, short = ask(LocalModel("tiny", loaded=(windowed, tokenizer)), [long, REQUESTS[0]], 2)
    assert "the model reads 128" in too_long.error
    assert short.error is None


@pytest.mark.parametrize("window", [None, 8])
def test_a_prompt_near_the_context_does_not_shorten_its_neighbours_reply(window, tokenizer):
    model = LocalModel("tiny", loaded=(tiny_model(tokenizer, window), tokenizer))
    requests = [[{"role": "user", "content": "word " * 94}], REQUESTS[0]]
    long, short = ask(model, requests, 20)
    assert [long.content, short.content] == [
        ask(model, [request], 20)[0].content for request in requests
    ]
    assert long.truncated
    assert len(long.content) < len(short.content) / 3


def test_a_folder_without_a_model_is_an_input_error(tmp_path):
    with pytest.raises(InputError, match="cannot load the model"):
        ask(LocalModel(str(tmp_path)), REQUESTS, 2)


def test_new_weights_in_a_folder_are_another_model(tmp_path):
    model = LocalModel(str(tmp_path))
    (tmp_path / "model.safetensors").write_bytes(b"old")
    before = model.identity
    (tmp_path / "model.safetensors").write_bytes(b"newer")
    assert model.identity != before


def test_check_runs_a_real_selector_and_a_real_nli_verifier(run):
    grounding = "The museum opens at nine. It is closed on Mondays."
    claims = ["The museum is closed on Mondays.", "The museum is open every day."]
    lines = "".join(json.dumps({"grounding": grounding, "claim": claim}) + "\n" for claim in claims)
    done = run(
        "check",
        "-",
        "--model",
        SMOL,
        "--prompt",
        "compact",
        "--verifier",
        NLI,
        input=lines,
    )
    verdicts = [json.loads(line) for line in done.stdout.splitlines()]
    assert [(verdict["reason"], verdict["label"]) for verdict in verdicts] == [
        ("deferred", "1"),
        ("deferred", "0"),
    ]
    assert all(0 < verdict["confidence"] < 1 for verdict in verdicts)


def test_an_nli_verifier_reads_a_long_grounding_to_its_end():
    verifier = NliModel(NLI)
    verifier._parts[1].model_max_length = 48
    grounding = "The weather was mild that week. " * 10 + "The museum is closed on Mondays."
    said = verify_claims(
        verifier, [(grounding, "The museum is closed on Mondays."), ("Text.", "long " * 50)]
    )
    assert said[0].value == "1"
    assert said[1].value is None
    assert "claim is longer" in said[1].fault


def test_the_model_answers_behind_transformers_serve(tmp_path):
    for module in ("fastapi", "uvicorn", "openai"):
        pytest.importorskip(module)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [
        Path(sys.executable).with_name("transformers"),
        "serve",
        SMOL,
        "--host",
        "127.0.0.1",
        "--port",
        str(port),
    ]
    log = tmp_path / "log"
    environment = os.environ | {"HF_HUB_DISABLE_UPDATE_CHECK": "1", "HF_HUB_DISABLE_TELEMETRY": "1"}
    with (
        log.open("wb") as stream,
        subprocess.Popen(command, stdout=stream, stderr=stream, env=environment) as server,
    ):
        try:
            for _ in range(600):
                assert server.poll() is None, log.read_text()
                try:
                    httpx2.get(f"http://127.0.0.1:{port}/health")
                    break
                except httpx2.TransportError:
                    time.sleep(0.3)
            kite, story = ask(Endpoint(SMOL, f"http://127.0.0.1:{port}/v1"), REQUESTS[1:3], 12)
        finally:
            server.kill()
    assert "blue" in kite.content
    assert story.truncated


def with_template(template):
    tokenizer = transformers.AutoTokenizer.from_pretrained(SMOL, chat_template=template)
    return tiny_model(tokenizer, None), tokenizer


def test_tools_reach_a_local_template_and_one_that_drops_them_is_refused():
    tools = [{"type": "function", "function": {"name": "abacus " * 200}}]
    showing = with_template("{{ tools }} {{ messages[0].content }}")
    [plain] = ask(LocalModel("m", loaded=showing), REQUESTS[:1], 1)
    [native] = ask(LocalModel("m", loaded=showing, tools=tools), REQUESTS[:1], 1)
    assert (plain.error, "the model reads 128" in native.error) == (None, True)
    dropping = with_template("{{ messages[0].content }}")
    with pytest.raises(InputError, match="drops tools"):
        ask(LocalModel("m", loaded=dropping, tools=tools), REQUESTS[:1], 1)


def test_reasoning_that_a_local_template_opens_is_known_as_reasoning():
    thinking = with_template("{{ messages[0].content }}<think>\n")
    [reply] = ask(LocalModel("m", loaded=thinking), REQUESTS[:1], 2)
    with pytest.raises(ValueError, match="reasoning"):
        reply.answer()
