"""A release's train and validation rows as the JSONL files that other trainers read."""

import shutil
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from hashlib import file_digest
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import msgspec

from ...prompt.chat import native_reply, request_messages, text_reply
from ...prompt.selector import Prompt
from ...source.canonical import canonical_json, decode_row
from ...source.errors import CheckError, InputError
from ...source.outputs import check_outputs, whole_file
from ...source.trajectory import Split, Trajectory
from ..record import Manifest, manifest_sha256, read_manifest
from ..stored import pinned_bytes, read_prompt

#: The file of each split that is exported. The audit has none.
FILES: dict[Split, str] = {"train": "train.jsonl", "validation": "validation.jsonl"}
#: Tells an earlier export from a user's own train.jsonl. It is hidden, so that loaders which
#: read a whole folder pass over it.
RECEIPT = ".tooldefer-export"

Example = dict[str, Any]


class _Receipt(msgspec.Struct):
    manifest_sha256: str
    #: The SHA-256 of each file that was written, by its name.
    files: dict[str, str]


def _openai(row: Trajectory, prompt: Prompt, native_calls: bool) -> Example:
    request = request_messages(prompt, row.grounding, row.claim)
    if not native_calls:
        return {"messages": [*request, text_reply(row.call)]}
    [tool_call] = native_reply(row.call)["tool_calls"]
    function = {"name": row.call.name, "arguments": canonical_json(row.call.arguments)}
    reply = {"role": "assistant", "tool_calls": [tool_call | {"function": function}]}
    return {"messages": [*request, reply], "tools": prompt.tools, "parallel_tool_calls": False}


def _sharegpt(row: Trajectory, prompt: Prompt, native_calls: bool) -> Example:
    speaker = "function_call" if native_calls else "gpt"
    turns = [
        {"from": "human", "value": prompt.user_turn(row.grounding, row.claim)},
        {"from": speaker, "value": canonical_json(row.call)},
    ]
    example: Example = {"id": row.id, "conversations": turns}
    if native_calls:
        example["tools"] = canonical_json([tool["function"] for tool in prompt.tools])
    return example


#: How each format writes one row.
FORMATS: dict[str, Callable[[Trajectory, Prompt, bool], Example]] = {
    "openai": _openai,
    "sharegpt": _sharegpt,
}


def export_release(
    folder: Path, out: Path, *, format: str, native_calls: bool = False
) -> dict[Path, int]:
    """Write train.jsonl and validation.jsonl in `out`, and return the rows of each file.

    `format` is "openai" or "sharegpt". The reply is the call as strict JSON text or, with
    `native_calls`, the format's own tool call beside the tool schemas. A split with no rows has
    no file.

    Only an earlier export is replaced, if it is unchanged, and not before both files are whole.
    Raises InputError if `out` cannot be used, and CheckError if a file that is read is not what
    the manifest says. Rows are not proven here: `verify_release` does that.
    """
    if format not in FORMATS:
        raise InputError(f"there is no export format {format!r}, only: {', '.join(FORMATS)}")
    render = FORMATS[format]
    manifest = read_manifest(folder)
    prompt = read_prompt(folder)
    check_outputs([out / name for name in FILES.values()], inputs=[folder])

    records = manifest.splits
    splits: list[Split] = [split for split in FILES if split in records and records[split].rows]
    if not splits:
        raise InputError(f"{folder}: has no train or validation rows to export")

    try:
        out.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(prefix=f"{RECEIPT}-", dir=out) as scratch:
            drafts = Path(scratch)
            for split in splits:
                rows = _pinned_rows(folder, manifest, split)
                examples = (render(row, prompt, native_calls) for row in rows)
                _write_lines(drafts / FILES[split], examples)
            _put_in_place(drafts, out, manifest_sha256(folder))
    except OSError as error:
        raise CheckError(f"cannot export to {out}: {error.strerror}") from None
    return {out / FILES[split]: records[split].rows for split in splits}


def _pinned_rows(folder: Path, manifest: Manifest, split: Split) -> Iterator[Trajectory]:
    """A split's rows, a shard at a time, decoded from the very bytes that were hashed."""
    found = 0
    for path in manifest.trajectory_files(split):
        lines = pinned_bytes(folder, path, manifest.files[path]).splitlines()
        for number, line in enumerate(lines, start=1):
            try:
                row = decode_row(line)
            except ValueError as error:
                raise CheckError(f"{path}:{number}: {error}") from None
            if row.split != split:
                raise CheckError(f"{path}:{number}: is a row of {row.split}, not of {split}")
            yield row
        found += len(lines)
    expected = manifest.splits[split].rows
    if found != expected:
        raise CheckError(f"{split} has {found:,} rows, and the manifest says {expected:,}")


def _write_lines(file: Path, examples: Iterable[Example]) -> None:
    with whole_file(file) as stream:
        for example in examples:
            stream.write(canonical_json(example).encode() + b"\n")


def _put_in_place(drafts: Path, out: Path, release_sha256: str) -> None:
    """Move the finished files to `out`, and remove what is left there of an earlier export."""
    written = {draft.name: _sha256(draft) for draft in sorted(drafts.iterdir())}
    _refuse_other_files(out, written)
    receipt = _Receipt(manifest_sha256=release_sha256, files=written)
    (drafts / RECEIPT).write_bytes(msgspec.json.encode(receipt) + b"\n")
    for name in FILES.values():
        if name in written:
            with suppress(FileNotFoundError):
                shutil.copymode(out / name, drafts / name)
            (drafts / name).replace(out / name)
        else:
            (out / name).unlink(missing_ok=True)
    (drafts / RECEIPT).replace(out / RECEIPT)


def _refuse_other_files(out: Path, written: dict[str, str]) -> None:
    """A file may go if the receipt lists it, or if the same bytes take its place."""
    earlier = _earlier_files(out)
    others = []
    for name in FILES.values():
        file = out / name
        if file.is_file() and not file.is_symlink():
            if _sha256(file) not in (earlier.get(name), written.get(name)):
                others.append(name)
        elif file.is_symlink() or file.exists():
            others.append(name)
    if others:
        raise InputError(
            f"{out}: holds {' and '.join(others)}, which no export wrote, or which changed since; "
            "nothing was replaced. Export to another folder"
        )


def _earlier_files(out: Path) -> dict[str, str]:
    try:
        return msgspec.json.decode((out / RECEIPT).read_bytes(), type=_Receipt).files
    except (FileNotFoundError, msgspec.DecodeError):
        return {}


def _sha256(file: Path) -> str:
    with file.open("rb") as stream:
        return file_digest(stream, "sha256").hexdigest()
