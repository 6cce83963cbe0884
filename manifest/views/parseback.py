"""Stored views, read back: every row of every config must say what its trajectory says."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from typing import Literal

import msgspec
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from msgspec import Struct

from ...prompt.selector import Prompt
from ...source.errors import CheckError
from ...source.trajectory import Call
from .parquet import (
    BATCH_ROWS,
    COLUMNS,
    Batch,
    rows_of,
    schema_of,
    strings,
    tools_column,
    view_path,
)


class _Request(Struct, forbid_unknown_fields=True, gc=False):
    role: Literal["user"]
    content: str


class _TextReply(Struct, forbid_unknown_fields=True, gc=False):
    role: Literal["assistant"]
    content: str


class _ToolCall(Struct, forbid_unknown_fields=True, gc=False):
    id: str
    type: Literal["function"]
    function: Call


class _NativeReply(Struct, forbid_unknown_fields=True, gc=False):
    role: Literal["assistant"]
    content: Literal[""]
    tool_calls: tuple[_ToolCall]


class _Differs(Exception):
    def __init__(self, index: int, what: str) -> None:
        self.index, self.what = index, what


# What each list column's messages must be, in order.
_TURNS = {
    "messages": ("prompt", "call"),
    "prompt": ("prompt",),
    "completion": ("call",),
    "chosen": ("call",),
    "rejected": ("rejected reply",),
}
_MAX_UNPACKED_BYTES = 1 << 30
_encode = msgspec.json.Encoder().encode
_request = msgspec.json.Decoder(_Request).decode
_text = msgspec.json.Decoder(_TextReply).decode
_native = msgspec.json.Decoder(_NativeReply).decode


def check_views(
    shard: str, files: Mapping[str, bytes], batches: Sequence[Batch], prompt: Prompt, canary: str
) -> None:
    """`files` holds each config's parquet. Raises CheckError at the first row that differs from its trajectory."""
    rows = [row for batch in batches for row in batch.rows]
    config, start, kept = "", 0, {config: rows_of(config, rows) for config in files}
    try:
        readers: dict[str, Iterator[pa.RecordBatch]] = {}
        for config, content in files.items():
            readers[config] = _open(config, content, len(kept[config]))
        for batch in batches:
            whole = _Parser(batch, prompt, canary)
            for config, reader in readers.items():
                if len(kept[config]) == len(rows):
                    whole.check(config, next(reader))
                elif some := kept[config][start : start + BATCH_ROWS]:
                    _Parser(Batch(some), prompt, canary).check(config, next(reader))
            start += BATCH_ROWS
    except _Differs as fault:
        place = f"{view_path(config, shard)}: row {start + fault.index + 1} ({kept[config][start + fault.index].id})"
        raise CheckError(f"{place}: {fault.what} differs from its trajectory") from None
    except (pa.ArrowException, OSError, ValueError, StopIteration) as error:
        raise CheckError(
            f"{view_path(config, shard)}: not a view of trajectories/{shard}.jsonl: {error}"
        ) from None


def _open(config: str, content: bytes, rows: int) -> Iterator[pa.RecordBatch]:
    file = pq.ParquetFile(pa.BufferReader(content), pre_buffer=False)
    groups = [file.metadata.row_group(index) for index in range(file.num_row_groups)]
    if not file.schema_arrow.equals(schema_of(config)):
        raise ValueError(f"its columns are not those of the {config} config")
    if {file.metadata.num_rows, sum(group.num_rows for group in groups)} != {rows}:
        raise ValueError(f"it has {file.metadata.num_rows} rows, not {rows}")
    if any(group.total_byte_size > _MAX_UNPACKED_BYTES for group in groups):
        raise ValueError(f"a row group unpacks to more than {_MAX_UNPACKED_BYTES:,} bytes")
    return file.iter_batches(BATCH_ROWS, use_threads=False)


class _Parser:
    """Some trajectories, and the stored messages that have been parsed back to them so far."""

    def __init__(self, batch: Batch, prompt: Prompt, canary: str) -> None:
        self.rows, self.columns, self.prompt, self.canary = (
            batch.rows,
            batch.columns,
            prompt,
            canary,
        )
        self.proven: dict[str, pa.Array] = {}

    def check(self, config: str, stored: pa.RecordBatch) -> None:
        if stored.num_rows != len(self.rows):
            raise ValueError("its rows are not in step with the trajectories")
        for name, kind in COLUMNS[config].items():
            if kind == "list" and name != "tools":
                turns = ("prompt", "native call") if config == "tool_calls" else _TURNS[name]
                for turn, messages in zip(
                    turns, _turns(stored[name], len(turns), name), strict=True
                ):
                    self._parse(turn, messages)
            elif not stored[name].equals(expected := self._column(name)):
                index = next(
                    at
                    for at in range(len(expected))
                    if not stored[name][at : at + 1].equals(expected[at : at + 1])
                )
                raise _Differs(index, f"its {name} column")

    def _column(self, name: str) -> pa.Array:
        if name == "tools":
            return tools_column(self.prompt, len(self.rows))
        if name == "canary":
            return strings([self.canary.encode()] * len(self.rows))
        return self.columns[name]

    def _parse(self, turn: str, stored: pa.Array) -> None:
        # The configs share most of their messages, and equal bytes parse alike.
        if turn in self.proven and self.proven[turn].equals(stored):
            return
        calls = [row.rejected if turn == "rejected reply" else row.call for row in self.rows]
        # Calls are compared as canonical JSON, since Python holds True equal to 1 and ignores the order of keys.
        if turn == "prompt":
            before, between, after = self.prompt.frame
            # The prompt is most of each message. Where all begin with its very bytes, it is not unescaped again.
            opening = _encode(_Request("user", before)).removesuffix(b'"}')
            if not pc.all(pc.starts_with(stored, opening)).as_py():  # pyright: ignore[reportAttributeAccessIssue]
                opening = b""
            before, resumed = (
                ("", _encode(_Request("user", "")).removesuffix(b'"}'))
                if opening
                else (before, b"")
            )
            texts = [resumed + text for text in _texts(stored, len(opening))]
            expected = [f"{before}{row.grounding}{between}{row.claim}{after}" for row in self.rows]
            found = (_request(text).content for text in texts)
        elif turn == "native call":
            expected = map(_encode, calls)
            found = (_encode(_native(text).tool_calls[0].function) for text in _texts(stored))
        else:
            expected = map(_encode, calls)
            found = (_text(text).content.encode() for text in _texts(stored))
        for index, wanted in enumerate(expected):
            try:
                if next(found) != wanted:
                    raise _Differs(index, f"its {turn}")
            except (msgspec.DecodeError, ValueError, RecursionError) as error:
                raise _Differs(index, f"its {turn} ({error})") from None
        self.proven[turn] = stored


def _turns(column: pa.ListArray, each: int, name: str) -> list[pa.Array]:
    """The first message of every row, then the second, of a column that has `each` of them a row."""
    offsets = np.frombuffer(column.buffers()[1], np.int32, len(column) + 1, 4 * column.offset)
    if (odd := np.diff(offsets) != each).any():
        raise _Differs(int(odd.argmax()), f"the number of turns in {name}")
    items = column.values.storage
    if each == 1:
        return [items[offsets[0] : offsets[-1]]]
    indices = (pa.py_buffer(offsets[:-1] + np.int32(turn)) for turn in range(each))
    return [
        items.take(pa.Array.from_buffers(pa.int32(), len(column), [None, at])) for at in indices
    ]


def _texts(stored: pa.Array, skip: int = 0) -> list[memoryview]:
    _, offsets, content = stored.buffers()
    view = memoryview(content or b"")
    limits = np.frombuffer(offsets, np.int32, len(stored) + 1, 4 * stored.offset).tolist()
    return [view[start + skip : end] for start, end in pairwise(limits)]
