import json
import math
import shutil
from types import SimpleNamespace

import pytest
from tooldefer.manifest.record import manifest_sha256, read_manifest
from tooldefer.manifest.stored import read_prompt, read_split
from tooldefer.prompt import request_messages
from tooldefer.runtime.training.examples import Encoder
from tooldefer.runtime.training.packed.packs import pack
from tooldefer.source.canonical import canonical_json

pytest.importorskip("trl")

import torch
from safetensors.torch import load_file
from tooldefer.runtime.training.defaults import choose_settings
from tooldefer.runtime.training.hardware import Hardware
from tooldefer.runtime.training.packed.loss import enable_packing, token_losses
from tooldefer.runtime.training.packed.trainer import PackTrainer
from tooldefer.runtime.training.trainer import SelectorTrainer
from transformers import (
    AutoModelForCausalLM,
    AutoTokenizer,
    LlamaConfig,
    LlamaForCausalLM,
    MistralConfig,
    OPTConfig,
)

SMOL = "HuggingFaceTB/SmolLM2-135M-Instruct"
QUICK = ("--max-steps", 4, "--evaluations", 2, "--validation-rows", 10, "--calibration-rows", 0)
FAST_LEARNING = ("--learning-rate", 0.01)
# As on a GPU: all layers learn from all rows.
PLAIN = ("--freeze-layers", 0, "--no-guide-attention", "--keep-deferrals", 1)
GUIDED = ("--guide-attention", "--keep-deferrals", 0.5)
RECIPE = """
prompt = "compact"
train = 48
validation = 24
audit = { rows = 8, seed = 7 }
"""


@pytest.fixture(scope="module")
def release(run, tmp_path_factory):
    folder = tmp_path_factory.mktemp("compact")
    (folder / "recipe.toml").write_text(RECIPE)
    result = run("release", folder / "recipe.toml", "--out", folder / "release")
    assert result.exit_code == 0, result.output
    # Whatever opens the audit now fails.
    for file in (folder / "release").rglob("audit-*"):
        file.write_bytes(b"\xff" * file.stat().st_size)
    return folder / "release"


@pytest.fixture(scope="module")
def base(release, tmp_path_factory):
    """An untrained model with the real one's chat template, and a small vocabulary."""
    folder = tmp_path_factory.mktemp("base")
    texts = [
        row.grounding + row.claim + canonical_json(row.call) for row in read_split(release, "train")
    ]
    tokenizer = AutoTokenizer.from_pretrained(SMOL).train_new_from_iterator(
        texts, 1500, show_progress=False
    )
    tokenizer.save_pretrained(folder)
    torch.manual_seed(0)
    sizes = {
        "hidden_size": 32,
        "intermediate_size": 64,
        "num_hidden_layers": 2,
        "num_attention_heads": 2,
    }
    LlamaForCausalLM(
        LlamaConfig(vocab_size=len(tokenizer), max_position_embeddings=8192, **sizes)
    ).save_pretrained(folder)
    return folder


@pytest.fixture(scope="module")
def train(run, release, base):
    return lambda out, *more: run(
        "train", release, "--out", out, "--base", base, *QUICK, *FAST_LEARNING, *PLAIN, *more
    )


@pytest.fixture(scope="module")
def selector(train, tmp_path_factory):
    out = tmp_path_factory.mktemp("selector")
    result = train(out)
    assert result.exit_code == 0, result.output
    return out


def outcome(folder):
    return json.loads((folder / "training.json").read_text())["outcome"]


def changed(before, after):
    old, new = (load_file(folder / "model.safetensors") for folder in (before, after))
    assert old.keys() == new.keys()
    return {name for name in old if not torch.equal(old[name], new[name])}


def validation_loss(folder, release):
    """By the library's own loss, on one plain row at a time."""
    model = AutoModelForCausalLM.from_pretrained(folder)
    rows = sorted(read_split(release, "validation"), key=lambda row: row.id)[:10]
    total = count = 0
    for tokens, start in Encoder(
        AutoTokenizer.from_pretrained(folder), read_prompt(release), 8192
    ).encode(rows):
        loss = model(
            torch.tensor([tokens]), labels=torch.tensor([[-100] * start + tokens[start:]])
        ).loss
        total, count = total + loss.item() * (len(tokens) - start), count + len(tokens) - start
    return total / count


def test_training_lowers_the_loss_and_pins_the_release(selector, base, release):
    reported = outcome(selector)
    assert reported["packed"] and list(reported["validation_loss"]) == ["2", "4"]
    loss = validation_loss(selector, release)
    assert loss == pytest.approx(min(reported["validation_loss"].values()), abs=0.01)
    assert loss < validation_loss(base, release) - 0.1
    record, manifest = (
        json.loads(f.read_text()) for f in (selector / "selector.json", release / "manifest.json")
    )
    assert record["manifest_sha256"] == manifest_sha256(release)
    assert all(record[pin] == manifest[pin] for pin in ("prompt_sha256", "registry_sha256"))
    assert not (selector / "checkpoints").exists()


def test_plain_training_has_the_losses_of_packed_training(train, tmp_path, monkeypatch):
    options = ("--groups-per-step", 2)
    # In float32, since bfloat16 rounds differently in batches of different shapes.
    monkeypatch.setattr("tooldefer.runtime.training.hardware.has_fast_bfloat16", lambda _: False)
    log, step_losses = SelectorTrainer.log, []

    def listen(trainer, logs, *arguments):
        if "loss" in logs:
            step_losses.append(logs["loss"])
        log(trainer, logs, *arguments)

    monkeypatch.setattr(SelectorTrainer, "log", listen)
    train(tmp_path / "packed", *options)
    monkeypatch.setattr("tooldefer.runtime.training.fit.try_packing", lambda *_: None)
    train(tmp_path / "plain", *options)
    packed, plain = outcome(tmp_path / "packed"), outcome(tmp_path / "plain")
    assert (packed["packed"], plain["packed"]) == (True, False)
    assert step_losses[4:] == pytest.approx(step_losses[:4], abs=1e-3)
    assert plain["validation_loss"] == pytest.approx(packed["validation_loss"], abs=1e-3)


def test_a_base_with_a_short_window_is_trained_plainly_and_cannot_be_guided(
    train, base, release, tmp_path
):
    windowed = shutil.copytree(base, tmp_path / "windowed")
    config = json.loads((windowed / "config.json").read_text())
    config |= {"model_type": "mistral", "architectures": None, "sliding_window": 16}
    (windowed / "config.json").write_text(json.dumps(config))
    guided = train(tmp_path / "guided", "--base", windowed, "--guide-attention")
    assert guided.exit_code == 2 and "these cannot" in guided.stderr

    result = train(tmp_path / "out", "--base", windowed, "--lora")
    assert result.exit_code == 0 and "so they run apart" in result.stderr
    reported = outcome(tmp_path / "out")
    assert not reported["packed"]
    best = min(reported["validation_loss"].values())
    assert validation_loss(tmp_path / "out", release) == pytest.approx(best, abs=0.01)


def contents(folder):
    return {file: file.read_bytes() for file in folder.rglob("*") if file.is_file()}


def test_no_selector_base_release_or_users_folder_is_written_over(
    train, selector, base, release, tmp_path
):
    (tmp_path / "notes").mkdir()
    (tmp_path / "notes" / "config.json").write_text("mine")
    (tmp_path / "other").mkdir()
    (tmp_path / "other" / "training.json").write_text('{"of": "another program"}')
    folders = (selector, base, release, tmp_path)
    before = [contents(folder) for folder in folders]
    for out, *options in [
        (selector, "--base", selector),
        (selector, "--max-steps", 5),
        (base,),
        (release,),
        (release / "selector",),
        (tmp_path / "notes",),
        (tmp_path / "other",),
    ]:
        assert train(out, *options).exit_code == 2, out
    assert [contents(folder) for folder in folders] == before


def test_a_finished_run_leaves_checkpoints_that_came_later(train, selector, tmp_path):
    out = shutil.copytree(selector, tmp_path / "selector")
    (out / "checkpoints" / "checkpoint-500").mkdir(parents=True)
    (out / "checkpoints" / "checkpoint-500" / "model.safetensors").write_text("my own training")
    before = contents(out)
    assert train(out).exit_code == 0
    assert contents(out) == before


def test_the_best_checkpoint_is_kept_though_the_last_is_worse(
    train, release, tmp_path, monkeypatch
):
    step = PackTrainer.training_step

    def ruin_the_last_step(trainer, *arguments):
        if trainer.state.global_step == 3:
            trainer.model.model.norm.weight.data.neg_()
        return step(trainer, *arguments)

    monkeypatch.setattr(PackTrainer, "training_step", ruin_the_last_step)
    train(tmp_path)
    assert outcome(tmp_path)["best_step"] == 2
    assert validation_loss(tmp_path, release) == pytest.approx(
        outcome(tmp_path)["validation_loss"]["2"], abs=0.01
    )


@pytest.mark.parametrize("options", [(), ("--lora", 4, "--groups-per-step", 2), GUIDED])
def test_a_stopped_run_goes_on_to_the_same_weights(train, tmp_path, monkeypatch, options):
    whole, stopped, step = tmp_path / "whole", tmp_path / "stopped", PackTrainer.training_step
    train(whole, *options)

    def stop_after_three(trainer, *arguments):
        if trainer.state.global_step == 3:
            raise KeyboardInterrupt
        return step(trainer, *arguments)

    with monkeypatch.context() as patch:
        patch.setattr(PackTrainer, "training_step", stop_after_three)
        assert train(stopped, *options).exit_code == 130
    half_written = stopped / "checkpoints" / "checkpoint-3"
    half_written.mkdir()
    (half_written / "model.safetensors").write_bytes(b"half")
    notes = stopped / "checkpoints" / "checkpoint-notes" / "why.txt"
    notes.parent.mkdir()
    notes.write_text("mine")
    assert "resuming after step 2" in train(stopped, *options).stderr
    assert not changed(whole, stopped)
    assert contents(stopped / "checkpoints") == {notes: b"mine"}


def test_a_run_fits_its_schedule_to_its_minutes_and_remembers_them_when_stopped(
    train, tmp_path, monkeypatch
):
    step, rates, clock = PackTrainer.training_step, [], [0]

    def take_a_minute(trainer, *arguments):
        rates.append(trainer.optimizer.param_groups[0]["lr"])
        if len(rates) == 4:
            raise KeyboardInterrupt
        clock[0] += 60
        return step(trainer, *arguments)

    monkeypatch.setattr(
        "tooldefer.runtime.training.schedule.time", SimpleNamespace(monotonic=lambda: clock[0])
    )
    monkeypatch.setattr(PackTrainer, "training_step", take_a_minute)
    options = ("--max-steps", 30, "--minutes", 6)
    assert train(tmp_path, *options).exit_code == 130
    assert "resuming after step 3" in train(tmp_path, *options).stderr
    assert list(outcome(tmp_path)["validation_loss"]) == ["3", "6"]
    assert rates[-1] < rates[0] / 2


def test_a_run_is_bound_to_its_release_and_settings(run, train, selector, base, small_release):
    result = train(selector, "--seed", 1)
    assert result.exit_code == 2 and "--seed 42" in result.stderr
    result = run("train", small_release, "--out", selector, "--base", base, *QUICK, *FAST_LEARNING)
    assert result.exit_code == 2 and "another release" in result.stderr


@pytest.mark.parametrize("options", [(), ("--lora",)])
def test_an_earlier_selector_can_be_the_base_and_frozen_weights_stay(
    train, selector, tmp_path, options
):
    assert train(tmp_path, "--base", selector, "--freeze-layers", 1, *options).exit_code == 0
    names = changed(selector, tmp_path)
    assert "model.layers.1.mlp.up_proj.weight" in names
    assert not any(part in name for name in names for part in ("layers.0", "embed", "lm_head"))


@pytest.mark.parametrize("options", [(), ("--lora",)])
def test_attention_can_learn_alone(train, base, tmp_path, options):
    assert train(tmp_path, "--attention-only", *options).exit_code == 0
    names = changed(base, tmp_path)
    assert "model.layers.1.self_attn.q_proj.weight" in names and not any(
        ".mlp." in name for name in names
    )


def test_guidance_changes_the_weights_but_is_no_part_of_the_validation_loss(
    train, selector, release, tmp_path
):
    assert train(tmp_path, "--guide-attention").exit_code == 0
    assert "model.layers.1.self_attn.q_proj.weight" in changed(selector, tmp_path)
    reported = min(outcome(tmp_path)["validation_loss"].values())
    assert validation_loss(tmp_path, release) == pytest.approx(reported, abs=0.01)


def test_only_deferrals_are_left_out_and_only_of_training(train, tmp_path, monkeypatch):
    loss, replies = PackTrainer.compute_loss, {True: "", False: ""}

    def listen(trainer, model, inputs, **arguments):
        replies[model.training] += trainer.processing_class.decode(inputs["pack"].targets)
        return loss(trainer, model, inputs, **arguments)

    monkeypatch.setattr(PackTrainer, "compute_loss", listen)
    assert train(tmp_path, "--keep-deferrals", 0).exit_code == 0
    assert (
        '"operation"' in replies[True]
        and '"defer"' not in replies[True]
        and '"defer"' in replies[False]
    )


def test_a_cpu_has_defaults_of_its_own_and_an_option_replaces_those_of_its_kind(monkeypatch):
    def on(device, **options):
        found = Hardware(device, bfloat16=False)
        monkeypatch.setattr("tooldefer.runtime.training.hardware.find_hardware", lambda: found)
        chosen = choose_settings({"seed": None, **options})
        return chosen.minutes, chosen.freeze_layers, chosen.attention_only, chosen.keep_deferrals

    assert on("cpu") == (50, 13, None, 0.35)
    assert on("cpu", epochs=2) == (None, 13, None, 0.35)
    assert on("cpu", train_embeddings=True) == on("cpu", lora=4) == (50, 0, False, 0.35)
    assert on("cuda") == (None, 0, False, 1)
    begun_on_a_gpu = choose_settings({})
    assert on("cpu")[0] == 50 and choose_settings({}, begun_on_a_gpu) == begun_on_a_gpu
    assert choose_settings({"seed": 1}, begun_on_a_gpu).minutes == 50


def test_the_short_command_trains_attention_alone_and_calibrates(run, release, base, tmp_path):
    done = run("train", release, "--out", tmp_path, "--base", base)
    assert done.exit_code == 0, done.output
    names = changed(base, tmp_path)
    assert "model.layers.1.self_attn.q_proj.weight" in names
    assert not any(".mlp." in name for name in names)
    assert json.loads((tmp_path / "calibration.json").read_text())["rows"] == 24


def test_the_defaults_leave_out_what_a_base_does_not_allow(run, release, base, tmp_path):
    tokenizer = AutoTokenizer.from_pretrained(base)
    sizes = {"hidden_size": 16, "ffn_dim": 16, "num_hidden_layers": 2, "num_attention_heads": 2}
    config = OPTConfig(vocab_size=len(tokenizer), max_position_embeddings=8192, **sizes)
    AutoModelForCausalLM.from_config(config).save_pretrained(tmp_path / "base")
    tokenizer.save_pretrained(tmp_path / "base")
    command = "train", release, "--base", tmp_path / "base", *QUICK
    assert run(*command, "--out", tmp_path / "one").exit_code == 0
    assert run(*command, "--out", tmp_path / "two", "--attention-only").exit_code == 2


def test_an_epoch_is_one_pass_over_the_groups(run, release, base, tmp_path):
    groups = len({row.group for row in read_split(release, "train")})
    run(
        "train",
        release,
        "--out",
        tmp_path,
        "--base",
        base,
        *QUICK[2:],
        "--epochs",
        2,
        "--groups-per-step",
        4,
    )
    assert outcome(tmp_path)["steps"] == 2 * math.ceil(groups / 4)


def test_a_row_that_would_be_cut_off_is_refused(train, tmp_path):
    result = train(tmp_path / "out", "--max-length", 50)
    assert (
        result.exit_code == 2
        and "would cut off its target" in result.stderr
        and not (tmp_path / "out").exists()
    )


def test_a_changed_release_and_a_folder_in_use_are_refused(run, train, release, tmp_path):
    shutil.copytree(release, tmp_path / "copy")
    rows = tmp_path / "copy" / "trajectories" / "train-00000.jsonl"
    rows.write_bytes(rows.read_bytes().replace(b'"label":"0"', b'"label":"1"', 1))
    assert run("train", tmp_path / "copy", "--out", tmp_path / "out").exit_code == 1
    assert "is in use" in train(tmp_path).stderr


def test_a_selector_is_calibrated_again_without_training_or_asking(
    run, selector, release, tmp_path
):
    out = shutil.copytree(selector, tmp_path / "selector")
    command = (
        "train",
        release,
        "--out",
        out,
        "--calibrate-only",
        "--calibration-rows",
        2,
        "--json",
    )
    first = run(*command)
    assert json.loads(first.stdout)["calibration"]["rows"] == 2
    assert json.loads((out / "selector.json").read_text())["threshold"] > 1
    second = run(*command, "--precision", 0.5)
    assert (
        "0 to ask" in second.stderr and json.loads(second.stdout)["calibration"]["precision"] == 0.5
    )
    assert not changed(selector, out)


def test_a_selector_for_an_own_toolset_is_trained_and_used_only_with_that_toolset(
    run, base, tmp_path
):
    tools, own, out = tmp_path / "tools", tmp_path / "own", tmp_path / "selector"
    run("init", tools)
    (tools / "recipe.toml").write_text(f'toolset = "."{RECIPE}')
    assert run("release", tools / "recipe.toml", "--out", own).exit_code == 0
    train = ("train", own, "--out", out, "--base", base, *QUICK, *GUIDED)
    scoring = ("eval", own, "--model", out, "--limit", 2, "--max-tokens", 4, "--json")
    for command in (train, scoring):
        unnamed, named = run(*command), run(*command, "--toolset", tools)
        assert (unnamed.exit_code, "--toolset" in unnamed.stderr) == (2, True)
        assert named.exit_code == 0, named.output
    assert changed(base, out)
    pins = json.loads((out / "selector.json").read_text())
    assert pins["registry_sha256"] == read_manifest(own).registry_sha256
    claim = json.dumps(
        {"id": "a", "grounding": "It opened on 3 May 2021.", "claim": "It opened in May."}
    )
    refused = run("check", "-", "--model", out, "--toolset", "v1", input=claim)
    assert (refused.exit_code != 0, "registry" in refused.stderr) == (True, True)


def test_the_real_model_learns_the_reply_and_its_stop_token_and_can_be_packed(release):
    tokenizer, prompt = AutoTokenizer.from_pretrained(SMOL), read_prompt(release)
    rows = list(read_split(release, "train"))[:2]
    for row in rows:
        row.grounding = rows[0].grounding[:80]
    examples = Encoder(tokenizer, prompt, 8192).encode(rows)
    for row, (tokens, start) in zip(rows, examples, strict=True):
        messages = request_messages(prompt, row.grounding, row.claim)
        assert (
            tokens[:start]
            == tokenizer.apply_chat_template(messages, add_generation_prompt=True)["input_ids"]
        )
        assert tokenizer.decode(tokens[start:]) == canonical_json(row.call) + "<|im_end|>"
    model = AutoModelForCausalLM.from_pretrained(SMOL, dtype=torch.float32)
    assert enable_packing(model, examples)
    with torch.no_grad():
        assert len(token_losses(model, pack(examples))) == sum(
            len(tokens) - start for tokens, start in examples
        )


@pytest.mark.parametrize("window", [None, 8])
def test_a_bfloat16_model_is_tried_for_packing_in_float32_and_left_as_it_was(base, release, window):
    tokenizer = AutoTokenizer.from_pretrained(base)
    rows = list(read_split(release, "train"))[:3]
    examples = Encoder(tokenizer, read_prompt(release), 8192).encode(rows)
    torch.manual_seed(0)
    config = MistralConfig(
        vocab_size=len(tokenizer),
        hidden_size=32,
        intermediate_size=64,
        num_hidden_layers=2,
        num_attention_heads=2,
        num_key_value_heads=2,
        tie_word_embeddings=True,
        sliding_window=window,
    )
    model = AutoModelForCausalLM.from_config(config, dtype=torch.bfloat16)
    before = dict(model.named_parameters())
    computed = set()
    model.lm_head.register_forward_hook(lambda _, __, logits: computed.add(logits.dtype))
    assert bool(enable_packing(model, examples)) == (window is None)
    assert computed == {torch.float32}
    after = dict(model.named_parameters())
    assert after.keys() == before.keys()
    assert all(after[name] is weight for name, weight in before.items())
    assert {weight.dtype for weight in after.values()} == {torch.bfloat16}


def test_a_run_keeps_the_base_s_processor_and_packs_without_cudnn(train, base, tmp_path):
    multimodal = shutil.copytree(base, tmp_path / "base")
    names = ("processor_config.json", "preprocessor_config.json")
    for name in names:
        (multimodal / name).write_text(json.dumps({"file": name}))
    torch.backends.cuda.enable_cudnn_sdp(True)
    result = train(tmp_path / "out", "--base", multimodal, "--max-steps", 1)
    assert result.exit_code == 0, result.output
    for name in names:
        assert (tmp_path / "out" / name).read_bytes() == (multimodal / name).read_bytes()
    assert not torch.backends.cuda.cudnn_sdp_enabled()
