"""Decoding within a schema. Models of random weights stand for the worst selector there can be."""

import json
import math
from pathlib import Path

import pytest
from generated import generate
from msgspec.structs import replace
from tooldefer.manifest.planning.rows import plan_rows
from tooldefer.manifest.recipe import checked, default_recipe
from tooldefer.manifest.toolsets import load_toolset
from tooldefer.runtime.checking.selector import Selector
from tooldefer.runtime.models import Journal, LocalModel, ask
from tooldefer.runtime.models.interface import NarrowedRequest
from tooldefer.validators.v1 import V1

torch = pytest.importorskip("torch")
transformers = pytest.importorskip("transformers")

SMOL = "HuggingFaceTB/SmolLM2-135M-Instruct"
MESSAGES = [{"role": "user", "content": "Anna has a red bicycle and a blue kite. Which is blue?"}]
THINGS = {"enum": ["the big old bicycle", "the small new kite"]}
SCHEMA = {
    "type": "object",
    "properties": {"the thing": THINGS, "is it really so": {"type": "boolean"}},
    "required": ["the thing", "is it really so"],
    "additionalProperties": False,
}
REQUEST = NarrowedRequest(MESSAGES, json.dumps(SCHEMA))
SALES = "Q1 revenue was $400. Q2 revenue was $500."


@pytest.fixture(scope="module")
def tokenizer():
    return transformers.AutoTokenizer.from_pretrained(SMOL)


def random_model(tokenizer, kind="plain", seed=0, context=16_384):
    torch.manual_seed(seed)
    sizes = {
        # Many models have more rows of embeddings than tokens.
        "vocab_size": len(tokenizer) + 40,
        "hidden_size": 16,
        "intermediate_size": 16,
        "num_hidden_layers": 2,
        "num_attention_heads": 2,
        "num_key_value_heads": 1,
        "max_position_embeddings": context,
        "initializer_range": 0.5,
    }
    if kind == "recurrent":
        config = transformers.Lfm2Config(**sizes, full_attn_idxs=[1], block_multiple_of=8)
    else:
        window = 8 if kind == "windowed" else None
        config = transformers.MistralConfig(**sizes, sliding_window=window)
    return transformers.AutoModelForCausalLM.from_config(config).eval()


def local(model, tokenizer):
    return LocalModel("tiny", loaded=(model, tokenizer))


def without_deferral(selector, grounding, claim):
    """A short request with the claim's schema, which leaves the model no way out."""
    schema = json.loads(selector.request(grounding, claim).schema)
    assert schema["anyOf"].pop()["properties"]["name"] == {"const": "defer"}
    return NarrowedRequest(MESSAGES, json.dumps(schema))


def passes_of(model):
    """The tokens of each pass that the model makes from now on."""
    passes = []
    model.get_input_embeddings().register_forward_hook(
        lambda _, inputs, __: passes.append(inputs[0][0].tolist())
    )
    return passes


def test_whatever_the_model_every_reply_parses_and_has_only_numbers_of_the_text(tokenizer):
    rows = generate(96, seed=5)
    decisions = []
    for seed in range(3):
        model = local(random_model(tokenizer, seed=seed), tokenizer)
        selector = Selector(V1, V1.prompts["compact"], model, max_tokens=1)
        pairs = [(row.grounding, row.claim) for row in rows[seed::3]]
        for pair, reply in zip(pairs, selector.replies(pairs), strict=True):
            assert reply.narrowed
            decisions.append(selector.decide(reply, *pair))
    assert all(decision.call for decision in decisions)
    assert {None, "deferred", "low_confidence"} <= {decision.reason for decision in decisions}
    details = [decision.detail for decision in decisions if decision.reason == "guarded"]
    assert not [said for said in details if "not in the grounding" in said or "not the val" in said]


@pytest.mark.parametrize("name", ["cagr", "days", "dose", "trips"])
def test_every_call_to_a_user_s_tool_parses(tokenizer, name):
    path = str(Path(__file__).parents[2] / f"manifest/authoring/toolsets/{name}.py")
    toolset = load_toolset(path)
    recipe = checked(replace(default_recipe(path), train=48))
    [plan] = plan_rows(recipe, toolset.catalog(), "train")
    rows = [row for row in toolset.make_shard(plan) if row.route == "tool"][:8]
    model = local(random_model(tokenizer), tokenizer)
    selector = Selector(toolset.contract, toolset.contract.prompts["compact"], model)
    for row in rows:
        [reply] = ask(model, [without_deferral(selector, row.grounding, row.claim)], 1)
        assert selector.decide(reply, row.grounding, row.claim).call.route == "tool"


@pytest.mark.parametrize("kind", ["plain", "windowed", "recurrent"])
def test_the_confidence_is_the_probability_of_the_whole_reply_forced_text_included(tokenizer, kind):
    model = random_model(tokenizer, kind)
    passes = passes_of(model)
    [reply] = ask(local(model, tokenizer), [REQUEST], 99)
    tokens = [token for read in passes for token in read]
    prompt = tokenizer.apply_chat_template(MESSAGES, add_generation_prompt=True)["input_ids"]
    assert tokenizer.decode(tokens[len(prompt) :]) == reply.content
    assert json.loads(reply.content)["the thing"] in THINGS["enum"]

    scores = model(torch.tensor([tokens])).logits[0, len(prompt) - 1 :].log_softmax(-1)
    written = [*tokens[len(prompt) :], tokenizer.eos_token_id]
    expected = scores[range(len(written)), written].sum().item()
    assert math.log(reply.confidence) == pytest.approx(expected, abs=0.01)


def test_the_model_takes_a_step_only_for_a_choice_and_none_without_one(tokenizer):
    model = random_model(tokenizer)
    passes = passes_of(model)
    [only] = ask(local(model, tokenizer), [NarrowedRequest(MESSAGES, '{"const": [1, 2]}')], 99)
    assert (only.content, only.confidence, passes) == ("[1,2]", None, [])
    [reply] = ask(local(model, tokenizer), [REQUEST], 99)
    # A choice may be spelled in more tokens than one, and the last pass is for the confidence.
    assert len(passes) <= 7 < 15 < len(tokenizer(reply.content)["input_ids"])


def test_a_real_model_chooses_by_what_it_knows(tokenizer):
    smol = transformers.AutoModelForCausalLM.from_pretrained(SMOL, dtype=torch.float32).eval()
    model = local(smol, tokenizer)
    asked = [{"role": "user", "content": "What colour is a ripe banana?"}]
    colours = {"enum": [f"A ripe banana is {colour}." for colour in ("blue", "yellow", "pink")]}
    [chosen] = ask(model, [NarrowedRequest(asked, json.dumps(colours))], 99)
    assert json.loads(chosen.content) == "A ripe banana is yellow."


def test_a_prompt_that_is_asked_both_ways_is_read_once_and_journalled_apart(tokenizer):
    model = random_model(tokenizer)
    [alone] = ask(local(model, tokenizer), [MESSAGES], 3)
    passes, journal = passes_of(model), Journal()
    narrowed, free = ask(local(model, tokenizer), [REQUEST, MESSAGES], 3, journal)
    assert (narrowed.narrowed, free.narrowed, len(journal.replies)) == (True, False, 2)
    assert (free.content, free.confidence) == (alone.content, pytest.approx(alone.confidence, 1e-3))
    kite = tokenizer(" kite. Which")["input_ids"]
    assert sum(tokenizer.decode(kite) in tokenizer.decode(read) for read in passes) == 1


def test_a_reply_that_the_context_has_no_room_for_is_an_error_and_never_cut_off(tokenizer):
    prompt = tokenizer.apply_chat_template(MESSAGES, add_generation_prompt=True)["input_ids"]
    model = random_model(tokenizer, context=len(prompt) + 6)
    [reply] = ask(local(model, tokenizer), [REQUEST], 99)
    assert (reply.content, "room for 6 tokens" in reply.error) == ("", True)


def test_the_longest_table_can_be_narrowed(tokenizer):
    rows = [f"| Shed {n} | {n + 11} | {3 * n + 500} | {7 * n + 2000} |" for n in range(256)]
    table = "\n".join(["| Shed | Hens | Eggs | Feed |", "|---|---|---|---|", *rows])
    claim = "The 3 best of the 40 coops laid 77 or so, by and large."
    selector = Selector(V1, V1.prompts["compact"], local(random_model(tokenizer), tokenizer))
    [reply] = ask(selector.model, [without_deferral(selector, table, claim)], 1)
    assert selector.decide(reply, table, claim).result["status"] == "ok"


def test_eval_sets_free_narrowed_and_baseline_side_by_side_and_saves_them(run, tokenizer, tmp_path):
    folder, cases, saved = tmp_path / "model", tmp_path / "cases.jsonl", tmp_path / "saved.jsonl"
    random_model(tokenizer).save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    case = {"grounding": SALES, "claim": "Revenue rose by 25%.", "label": "1", "route": "tool"}
    cases.write_text(json.dumps(case))
    command = "eval", cases, "--model", folder, "--prompt", "compact", "--max-tokens", 4

    def report(*arguments):
        return json.loads(run(*arguments, "--json").stdout)

    made = report(*command, "--save", saved)
    parsed = {
        name: found["overall"]["parse_rate"]["rate"] for name, found in made["decoders"].items()
    }
    assert parsed == {"free": 0, "narrowed": 1, "baseline": 1}
    assert made["overall"] == made["decoders"]["narrowed"]["overall"]
    assert made["decoders"]["baseline"]["overall"] == report("eval", cases, "--baseline")["overall"]
    assert report("eval", cases, "--replies", saved)["decoders"] == made["decoders"]
    free = report("eval", cases, "--replies", saved, "--decoding", "free")
    assert free["overall"] == made["decoders"]["free"]["overall"]
    shown = run("eval", cases, "--replies", saved).stdout
    assert ["free", "narrowed", "baseline"] in [line.split() for line in shown.splitlines()]
    for decoding in ("free", "narrowed"):
        assert list(report(*command, "--decoding", decoding)["decoders"]) == [decoding, "baseline"]
