import json
import resource
import shutil
import subprocess
import sys

import pytest
from datasets import load_dataset
from hub_client import ADDRESS, files_of, plant, tooldefer
from hub_standin import StandInHub
from tampering import copy_of, edit_manifest, repin
from tooldefer.manifest.stored import read_prompt, read_split
from tooldefer.manifest.views.export import RECEIPT, export_release
from tooldefer.prompt.reply import parse_reply
from tooldefer.source.errors import InputError

VALIDATION = "trajectories/validation-00000.jsonl"


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


@pytest.fixture
def export(run, out):
    def export(release, format="openai", *flags, to=out):
        return run("export", release, "--format", format, "--out", to, *flags)

    return export


def examples(file):
    return [json.loads(line) for line in file.read_bytes().splitlines()]


def test_openai_files_hold_the_messages_of_the_sft_config(export, small_release, out, tmp_path):
    result = export(small_release)
    assert result.exit_code == 0
    assert result.stdout.splitlines() == [
        f"wrote 192 rows to {out / 'train.jsonl'}",
        f"wrote 96 rows to {out / 'validation.jsonl'}",
    ]
    assert set(files_of(out)) == {"train.jsonl", "validation.jsonl", RECEIPT}
    sft = load_dataset(str(small_release), "sft", cache_dir=str(tmp_path / "cache"))
    for split in ("train", "validation"):
        expected = [{"messages": row["messages"]} for row in sft[split]]
        assert examples(out / f"{split}.jsonl") == expected


@pytest.mark.parametrize("name", ["v1", "extended", "overlay", "tables", "own"])
def test_sharegpt_files_hold_each_row_of_a_stored_release(export, format_1, name, out):
    release = format_1 / name
    assert export(release, "sharegpt").exit_code == 0
    prompt = read_prompt(release)
    for split in ("train", "validation"):
        rows = read_split(release, split)
        for row, example in zip(rows, examples(out / f"{split}.jsonl"), strict=True):
            request, reply = example.pop("conversations")
            assert example == {"id": row.id}
            assert request == {"from": "human", "value": prompt.user_turn(row.grounding, row.claim)}
            assert reply["from"] == "gpt" and parse_reply(reply["value"]) == row.call


def test_native_openai_calls_have_string_arguments_and_fit_the_clients_types(
    export, small_release, out
):
    chat = pytest.importorskip("openai.types.chat")
    assert export(small_release, "openai", "--native-calls").exit_code == 0
    rows = read_split(small_release, "train")
    for row, example in zip(rows, examples(out / "train.jsonl"), strict=True):
        reply = chat.ChatCompletionMessage.model_validate(example["messages"][-1], extra="forbid")
        [call] = reply.tool_calls
        assert call.function.name == row.call.name
        assert json.loads(call.function.arguments) == row.call.arguments
        tools = [
            chat.ChatCompletionFunctionTool.model_validate(tool, extra="forbid")
            for tool in example["tools"]
        ]
        assert row.call.name in [tool.function.name for tool in tools]


def test_native_sharegpt_calls_are_function_call_turns_with_tools_as_text(
    export, small_release, out
):
    assert export(small_release, "ShareGPT", "--native-calls").exit_code == 0
    rows = read_split(small_release, "train")
    for row, example in zip(rows, examples(out / "train.jsonl"), strict=True):
        reply = example["conversations"][-1]
        assert reply["from"] == "function_call" and parse_reply(reply["value"]) == row.call
        assert row.call.name in [tool["name"] for tool in json.loads(example["tools"])]


def test_neither_the_audit_nor_any_config_is_read(export, small_release, out, tmp_path):
    release = copy_of(small_release, tmp_path)
    shutil.rmtree(release / "data")
    (release / "trajectories/audit-00000.jsonl").unlink()
    assert export(release).exit_code == 0
    assert len(examples(out / "train.jsonl")) == 192


def test_a_release_on_the_hub_exports_as_its_folder_does(export, small_release, out, tmp_path):
    export(small_release)
    with StandInHub() as hub:
        plant(hub, small_release)
        arguments = ["export", f"{ADDRESS}@v1", "--format", "openai", "--out", "fetched"]
        assert tooldefer(hub, tmp_path, *arguments).returncode == 0
    assert files_of(tmp_path / "fetched") == files_of(out)


def change_a_row(release):
    file = release / VALIDATION
    file.write_bytes(file.read_bytes().replace(b"1", b"2"))


def change_the_prompt(release):
    file = release / json.loads((release / "manifest.json").read_bytes())["prompt_file"]
    file.write_bytes(file.read_bytes() + b"# edited\n")


def pin_audit_rows_as_validation(release):
    repin(release, VALIDATION, (release / "trajectories/audit-00000.jsonl").read_bytes())


def unlist_a_shard(release):
    edit_manifest(release, lambda manifest: manifest["files"].pop(VALIDATION))


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (change_a_row, f"{VALIDATION}: changed"),
        (change_the_prompt, "prompt_sha256"),
        (pin_audit_rows_as_validation, f"{VALIDATION}:1: is a row of audit"),
        (unlist_a_shard, "validation has 0 rows, and the manifest says 96"),
    ],
)
def test_a_damaged_release_fails_and_leaves_both_earlier_files(
    export, small_release, out, tmp_path, damage, message
):
    export(small_release, "sharegpt")
    before = files_of(out)
    release = copy_of(small_release, tmp_path)
    damage(release)
    result = export(release)
    assert result.exit_code == 1 and message in result.stderr
    assert files_of(out) == before


def test_a_failed_write_leaves_the_earlier_export(export, small_release, out):
    export(small_release, "sharegpt")
    before = files_of(out)
    program = "from tooldefer.cli.main import main; main()"
    arguments = ["export", small_release, "--format", "openai", "--out", out]
    result = subprocess.run(
        [sys.executable, "-B", "-c", program, *arguments],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (50_000, 50_000)),
        capture_output=True,
        text=True,
    )
    assert result.returncode == 1 and "could not be written" in result.stderr
    assert files_of(out) == before


def test_an_earlier_export_is_replaced_with_no_stale_file_left(
    export, small_release, out, tmp_path
):
    export(small_release)
    (out / "dataset_info.json").write_text("{}")
    (out / "train.jsonl").chmod(0o600)
    release = copy_of(small_release, tmp_path)
    unlist_a_shard(release)
    edit_manifest(release, lambda manifest: manifest["splits"]["validation"].update(rows=0))
    assert export(release, "sharegpt").exit_code == 0
    assert set(files_of(out)) == {"train.jsonl", "dataset_info.json", RECEIPT}
    assert "conversations" in examples(out / "train.jsonl")[0]
    assert (out / "train.jsonl").stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize("name", ["train.jsonl", "validation.jsonl"])
@pytest.mark.parametrize("exported", [False, True])
def test_a_users_own_or_edited_file_is_kept(export, small_release, out, name, exported):
    out.mkdir()
    if exported:
        export(small_release)
    with (out / name).open("a") as stream:
        stream.write('{"messages": []}\n')
    before = files_of(out)
    result = export(small_release)
    assert result.exit_code == 2 and f"holds {name}," in result.stderr
    assert files_of(out) == before


def test_an_export_that_lost_its_receipt_can_be_repeated(export, small_release, out):
    export(small_release)
    before = files_of(out)
    (out / RECEIPT).unlink()
    assert export(small_release).exit_code == 0
    assert files_of(out) == before


@pytest.mark.parametrize("place", ["copy", "copy/new", "link", "file", "file/new"])
def test_the_release_itself_or_a_file_is_no_place_to_export_to(
    export, small_release, tmp_path, place
):
    release = copy_of(small_release, tmp_path)
    (tmp_path / "link").symlink_to(release / "trajectories")
    (tmp_path / "file").write_text("mine")
    before = files_of(tmp_path)
    assert export(release, to=tmp_path / place).exit_code == 2
    assert files_of(tmp_path) == before


def test_an_unknown_format_is_told_the_known_ones(small_release, out):
    with pytest.raises(InputError, match="openai, sharegpt"):
        export_release(small_release, out, format="alpaca")
