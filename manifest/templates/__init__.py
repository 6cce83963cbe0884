"""A release's chat configs as a trainer sees them: through one model's template and tokenizer."""

from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import pyarrow.parquet as pq

from ...source.errors import InputError
from ..record import Manifest, read_manifest
from ..stored import plain_file
from ..views.columns import Kind
from ..views.configs import Config, configs_of
from .outcome import ConfigReport, Fault, TokenizerReport
from .rendering import Chat, first_line, render_chat

#: TRL's SFTConfig cuts rows at this length unless it is told otherwise.
DEFAULT_MAX_LENGTH = 1024
_NAMED_ROWS = 20
_BATCH_ROWS = 256
_LISTS = (Kind.MESSAGES, Kind.JSON_LIST)
_REPLY_COLUMNS = ("completion", "chosen", "rejected")


def check_tokenizer(folder: Path, name: str, max_length: int | None = None) -> TokenizerReport:
    """Render every train and validation row of a verified release through a model's template.

    `name` is a model on the Hub, or its folder.
    """
    tokenizer = _load_tokenizer(name)
    manifest = read_manifest(folder)
    limit = max_length or DEFAULT_MAX_LENGTH
    reports = {
        config.name: _check_config(tokenizer, _chats(folder, manifest, config), limit)
        for config in configs_of(manifest)
        if _is_for_training_chats(config)
    }
    if not reports:
        raise InputError("--tokenizer renders chats, and this release has no config of them")
    usable = [config for config, report in reports.items() if not (report.faults or report.cut_off)]
    return TokenizerReport(name, limit, reports, usable)


def _is_for_training_chats(config: Config) -> bool:
    lists = {name for name, column in config.columns.items() if column.kind in _LISTS}
    has_reply = "messages" in lists or ("prompt" in lists and not lists.isdisjoint(_REPLY_COLUMNS))
    return has_reply and "audit" not in config.splits


def _load_tokenizer(name: str) -> Any:
    try:
        from transformers import AutoTokenizer
    except ImportError:
        raise InputError("--tokenizer needs transformers: pip install transformers") from None
    try:
        tokenizer = AutoTokenizer.from_pretrained(name, trust_remote_code=False)
    except Exception as error:  # The loaders raise anything, the Rust one a bare Exception.
        raise InputError(
            f"{name}: no tokenizer could be loaded from a folder or a Hub model of that name: "
            f"{first_line(error)}"
        ) from None
    if not tokenizer.chat_template:
        raise InputError(
            f"{name}: the tokenizer has no chat template; name the model's instruct version"
        )
    return tokenizer


def _chats(folder: Path, manifest: Manifest, config: Config) -> Iterator[Chat]:
    for path in manifest.view_files(config.name):
        with pq.ParquetFile(plain_file(folder, path)) as file:
            for batch in file.iter_batches(_BATCH_ROWS):
                yield from (_as_chat(config.decode(row)) for row in batch.to_pylist())


def _as_chat(row: dict[str, Any]) -> Chat:
    if "prompt" in row:
        request = row["prompt"]
        replies = [reply for column in _REPLY_COLUMNS for reply in row.get(column, [])]
    else:
        request, replies = row["messages"][:-1], row["messages"][-1:]
    return Chat(row.get("id", ""), request, replies, row.get("tools"))


def _check_config(tokenizer: Any, chats: Iterable[Chat], limit: int) -> ConfigReport:
    rows = 0
    lengths = Counter[int]()
    cut_off: list[str] = []
    faults: dict[str, Fault] = {}
    notes: dict[str, Fault] = {}
    for chat in chats:
        rows += 1
        rendered = render_chat(tokenizer, chat)
        _count(faults, rendered.faults, chat.id)
        _count(notes, rendered.notes, chat.id)
        if rendered.tokens is not None:
            lengths[rendered.tokens] += 1
            if rendered.tokens > limit and len(cut_off) < _NAMED_ROWS:
                cut_off.append(chat.id)
    return ConfigReport(
        rows=rows,
        faults=list(faults.values())[:_NAMED_ROWS],
        notes=list(notes.values()),
        median_tokens=_percentile(lengths, 50),
        p99_tokens=_percentile(lengths, 99),
        max_tokens=_percentile(lengths, 100),
        cut_off=sum(count for length, count in lengths.items() if length > limit),
        cut_off_ids=cut_off,
    )


def _count(tally: dict[str, Fault], findings: set[str], row_id: str) -> None:
    for what in sorted(findings):
        earlier = tally.get(what, Fault(what, rows=0, first=row_id))
        tally[what] = Fault(what, rows=earlier.rows + 1, first=earlier.first)


def _percentile(lengths: Counter[int], percent: int) -> int | None:
    wanted = percent * lengths.total() / 100
    passed = 0
    for length in sorted(lengths):
        passed += lengths[length]
        if passed >= wanted:
            return length
    return None
