import json
import shutil
import statistics
from importlib.util import find_spec
from pathlib import Path

import pyarrow.parquet as pq
import pytest
from tooldefer.manifest.stored import read_prompt, read_split
from tooldefer.manifest.templates import check_tokenizer
from tooldefer.source.canonical import canonical_json
from tooldefer.source.errors import InputError

transformers = pytest.importorskip("transformers")
tokenizers = pytest.importorskip("tokenizers")
ROWS = 24
TEXT_CONFIGS = ["sft", "prompt_completion", "preference"]
PLAIN = "{% for m in messages %}{{ m.role }}: {{ m.content }}\n{% endfor %}"


def bundled(name):
    trl = find_spec("trl") or pytest.skip("needs TRL's chat templates")
    return (Path(trl.origin).with_name("chat_templates") / f"{name}.jinja").read_text(
        encoding="utf-8"
    )


@pytest.fixture(scope="module")
def release(small_release, tmp_path_factory):
    """Only the first rows of each view, which keeps twenty renderings quick."""
    folder = shutil.copytree(small_release, tmp_path_factory.mktemp("templates") / "release")
    for file in folder.glob("data/*/*.parquet"):
        pq.write_table(pq.read_table(file).slice(0, ROWS), file)
    return folder


@pytest.fixture
def save(tmp_path):
    """Saves a real tokenizer with this template. Its tokens are bytes, which are easy to count."""

    def save_tokenizer(template, normalizer=None):
        alphabet = sorted(tokenizers.pre_tokenizers.ByteLevel.alphabet())
        backend = tokenizers.Tokenizer(
            tokenizers.models.BPE({byte: index for index, byte in enumerate(alphabet)}, [])
        )
        backend.pre_tokenizer = tokenizers.pre_tokenizers.ByteLevel(
            add_prefix_space=False, use_regex=False
        )
        backend.decoder, backend.normalizer = tokenizers.decoders.ByteLevel(), normalizer
        transformers.PreTrainedTokenizerFast(
            tokenizer_object=backend, chat_template=template, bos_token="<s>", eos_token="</s>"
        ).save_pretrained(tmp_path / "model")
        return str(tmp_path / "model")

    return save_tokenizer


def faults(report, config):
    return {fault.what for fault in report.configs[config].faults}


@pytest.mark.parametrize("name", ["gemma4", "qwen2_5", "qwen3", "qwen3_6", "llama3_1", "llama3_2"])
def test_every_config_survives_a_template_that_knows_tools(release, save, name):
    report = check_tokenizer(release, save(bundled(name)), 20_000)
    assert sorted(report.usable) == sorted([*TEXT_CONFIGS, "tool_calls"]), str(report)
    assert all(config.rows == 2 * ROWS for config in report.configs.values())
    reorders = any("reorders" in note.what for note in report.configs["tool_calls"].notes)
    assert reorders == (name == "gemma4")


@pytest.mark.parametrize("name", ["gemma", "gemma3", "llama3", "smollm2"])
def test_a_template_that_silently_drops_native_calls_is_reported_and_keeps_the_text_configs(
    release, save, name
):
    report = check_tokenizer(release, save(bundled(name)), 20_000)
    assert report.usable == TEXT_CONFIGS
    assert "the template silently drops the call" in faults(report, "tool_calls")
    assert "DO NOT USE" in next(
        line for line in str(report).splitlines() if line.startswith("  tool_calls")
    )


@pytest.mark.parametrize(
    ("spelling", "fault"),
    [
        ("{{ value | tojson }}", None),
        (
            "{{ value if key == 'operation' }}",
            "the template silently drops or alters the call's values",
        ),
        (
            "{{ value | tojson | replace('.', '') }}",
            "the template silently drops or alters the call's values",
        ),
        ("{{ raise_exception('no tools here') }}", "the template fails: no tools here"),
    ],
)
def test_values_must_stand_in_the_reply_and_not_merely_in_the_grounding(
    release, save, spelling, fault
):
    template = (
        "{{ tools }}{% for m in messages %}{{ m.content }}"
        "{% for call in m.tool_calls %} {{ call.function.name }}"
        "{% for key, value in call.function.arguments.items() %} {{ key }}="
        + spelling
        + "{% endfor %}" * 3
    )
    assert faults(check_tokenizer(release, save(template)), "tool_calls") == (
        {fault} if fault else set()
    )


def test_a_tokenizer_that_loses_characters_is_reported(release, save):
    report = check_tokenizer(release, save(PLAIN, tokenizers.normalizers.Replace("7", "")))
    assert faults(report, "sft") == {"the tokenizer alters or drops the reply"}


def test_lengths_and_the_rows_that_a_limit_cuts_off_are_exact(release, save):
    prompt, model = read_prompt(release), save(PLAIN)
    lengths = {
        row.id: len(
            f"user: {prompt.user_turn(row.grounding, row.claim)}\n"
            f"assistant: {canonical_json(row.call)}\n".encode()
        )
        for split in ("train", "validation")
        for row in list(read_split(release, split))[:ROWS]
    }
    limit = sorted(lengths.values())[-6]
    report = check_tokenizer(release, model, limit)
    sft = report.configs["sft"]
    assert (sft.median_tokens, sft.max_tokens) == (
        statistics.median_low(lengths.values()),
        max(lengths.values()),
    )
    assert sft.cut_off_ids == [id for id, length in lengths.items() if length > limit]
    assert sft.cut_off == len(sft.cut_off_ids) > 0 and "sft" not in report.usable


def test_verify_prints_the_report_and_fails_when_no_config_survives(run, small_release, save):
    result = run(
        "verify", small_release, "--tokenizer", save("nothing"), "--max-length", 5, "--json"
    )
    report = json.loads(result.stdout)["tokenizer"]
    assert result.exit_code == 1 and report["usable"] == []
    assert (
        report["configs"]["sft"]["faults"][0]["rows"]
        == report["configs"]["sft"]["cut_off"]
        == 192 + 96
    )


def test_a_folder_without_a_tokenizer_or_without_a_template_is_a_usage_error(
    release, save, tmp_path
):
    with pytest.raises(InputError, match="no tokenizer could be loaded"):
        check_tokenizer(release, str(tmp_path))
    with pytest.raises(InputError, match="no chat template"):
        check_tokenizer(release, save(None))
