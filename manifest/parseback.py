"""Stored views, read back: every row of every config must say what its trajectory says."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import pairwise
from typing import Literal

import msgspec
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from msgspec import Struct

from ..prompt.selector import Prompt
from ..source.errors import CheckError
from ..source.trajectory import Call, Trajectory
from .views import BATCH_ROWS, COLUMNS, batches, canonical_column, rows_of, schema_of, strings, tools_column, view_path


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
_call = msgspec.json.Decoder(Call).decode


def check_views(
    shard: str, files: Mapping[str, bytes], rows: Sequence[Trajectory], prompt: Prompt, canary: str
) -> None:
    """`files` holds each config's parquet. Raises CheckError at the first row that differs from its trajectory."""
    config, done = "", dict.fromkeys(files, 0)
    wanted = rows
    try:
        readers: dict[str, Iterator[pa.RecordBatch]] = {}
        for config, content in files.items():
            readers[config] = _open(config, content, len(rows_of(config, rows)))
        pending = {config: batches(rows_of(config, rows)) for config in files}
        for batch in batches(rows):
            whole = _Batch(batch, prompt, canary)
            for config, reader in readers.items():
                if wanted := next(pending[config], ()):
                    (whole if wanted == batch else _Batch(wanted, prompt, canary)).check(config, next(reader))
                    done[config] += len(wanted)
    except _Differs as fault:
        place = f"{view_path(config, shard)}: row {done[config] + fault.index + 1} ({wanted[fault.index].id})"
        raise CheckError(f"{place}: {fault.what} differs from its trajectory") from None
    except (pa.ArrowException, OSError, ValueError, StopIteration) as error:
        raise CheckError(f"{view_path(config, shard)}: not a view of trajectories/{shard}.jsonl: {error}") from None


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


class _Batch:
    """Some trajectories, and the stored messages that have been parsed back to them so far."""

    def __init__(self, rows: Sequence[Trajectory], prompt: Prompt, canary: str) -> None:
        self.rows, self.prompt, self.canary = rows, prompt, canary
        self.proven: dict[str, list[bytes]] = {}
        self.columns: dict[str, pa.Array] = {}

    def check(self, config: str, stored: pa.RecordBatch) -> None:
        if stored.num_rows != len(self.rows):
            raise ValueError("its rows are not in step with the trajectories")
        for name, kind in COLUMNS[config].items():
            if kind == "list" and name != "tools":
                turns = ("prompt", "native call") if config == "tool_calls" else _TURNS[name]
                texts = _texts(stored[name], len(turns), name)
                for position, turn in enumerate(turns):
                    self._parse(turn, texts[position :: len(turns)])
            elif not stored[name].equals(expected := self._column(name)):
                index = next(
                    at for at in range(len(expected)) if not stored[name][at : at + 1].equals(expected[at : at + 1])
                )
                raise _Differs(index, f"its {name} column")

    def _column(self, name: str) -> pa.Array:
        if name == "tools":
            return tools_column(self.prompt, len(self.rows))
        if name == "canary":
            return strings([self.canary.encode()] * len(self.rows))
        if name not in self.columns:
            self.columns[name] = canonical_column(self.rows, name)
        return self.columns[name]

    def _parse(self, turn: str, texts: list[bytes]) -> None:
        # The configs share most of their messages, and equal bytes parse alike.
        if self.proven.get(turn) == texts:
            return
        user_turn = self.prompt.user_turn
        agrees: dict[str, Callable[[bytes, Trajectory], bool]] = {
            "prompt": lambda text, row: _request(text).content == user_turn(row.grounding, row.claim),
            "call": lambda text, row: _says(text, row.call),
            "rejected reply": lambda text, row: _says(text, row.rejected),
            # Compared as JSON, since Python holds True equal to 1 and ignores the order of keys.
            "native call": lambda text, row: _encode(_native(text).tool_calls[0].function) == _encode(row.call),
        }
        same = agrees[turn]
        for index, (text, row) in enumerate(zip(texts, self.rows, strict=True)):
            try:
                if not same(text, row):
                    raise _Differs(index, f"its {turn}")
            except (msgspec.DecodeError, ValueError, RecursionError) as error:
                raise _Differs(index, f"its {turn} ({error})") from None
        self.proven[turn] = texts


def _says(message: bytes, call: Call | None) -> bool:
    content = _text(message).content.encode()
    return _call(content) == call and content == _encode(call)


def _texts(column: pa.ListArray, each: int, name: str) -> list[bytes]:
    """All the messages of a column that has `each` of them a row."""
    lengths = np.diff(np.frombuffer(column.buffers()[1], np.int32, len(column) + 1, 4 * column.offset))
    if (lengths != each).any():
        raise _Differs(int(np.argmax(lengths != each)), f"the number of turns in {name}")
    items = column.values.storage.slice(column.offsets[0].as_py(), each * len(column))
    _, offsets, content = items.buffers()
    view = memoryview(content or b"")
    limits = np.frombuffer(offsets, np.int32, len(items) + 1, 4 * items.offset).tolist()
    return [view[start:end].tobytes() for start, end in pairwise(limits)]
