"""The configs: each is a view of the trajectories, stored as parquet."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Literal

import msgspec
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from ..prompt.chat import native_reply, request_messages, text_reply
from ..prompt.selector import Prompt
from ..source.trajectory import Split, Trajectory

Kind = Literal["string", "json", "list"]

_TAGS: dict[str, Kind] = {"id": "string", "family": "string", "route": "string"}
_CANONICAL: dict[str, Kind] = {
    name: "json" if name in ("call", "result", "rejected", "evidence", "origin") else "string"
    for name in Trajectory.__struct_fields__
}
#: Each config's columns. A "list" holds one JSON text for each message or tool.
COLUMNS: dict[str, dict[str, Kind]] = {
    "sft": {"messages": "list", **_TAGS},
    "prompt_completion": {"prompt": "list", "completion": "list", **_TAGS},
    "tool_calls": {"messages": "list", "tools": "list", **_TAGS},
    "preference": {"prompt": "list", "chosen": "list", "rejected": "list", **_TAGS},
    "trajectories": _CANONICAL,
    "audit": {**_CANONICAL, "messages": "list", "canary": "string"},
}
#: Views are made, written and read this many rows at a time, since each row repeats the prompt.
BATCH_ROWS = 512

_TYPES = {"string": pa.string(), "json": pa.json_(), "list": pa.list_(pa.field("element", pa.json_()))}
_REPEATING = ["family", "route", "split", "label", "canary", "tools.list.element"]
_encode = msgspec.json.Encoder().encode


def configs_of(split: Split) -> list[str]:
    return [config for config in COLUMNS if (config == "audit") == (split == "audit")]


def rows_of(config: str, rows: Sequence[Trajectory]) -> Sequence[Trajectory]:
    """Model-labelled rows have no rejected reply, so they make no preference."""
    return [row for row in rows if row.rejected] if config == "preference" else rows


def view_path(config: str, shard: str) -> str:
    return f"data/{config}/{shard}.parquet"


def view_pattern(config: str, split: Split) -> str:
    return view_path(config, f"{split}-*")


def schema_of(config: str) -> pa.Schema:
    return pa.schema({name: _TYPES[kind] for name, kind in COLUMNS[config].items()})


def batches(rows: Sequence[Trajectory]) -> Iterator[Sequence[Trajectory]]:
    return (rows[start : start + BATCH_ROWS] for start in range(0, len(rows), BATCH_ROWS))


def encode_views(rows: Sequence[Trajectory], split: Split, prompt: Prompt, canary: str) -> dict[str, bytes]:
    """The parquet file of each config that has any of these rows."""
    sinks = {config: pa.BufferOutputStream() for config in configs_of(split) if rows_of(config, rows)}
    writers = {
        config: pq.ParquetWriter(
            sink,
            schema_of(config),
            compression="zstd",
            compression_level=1,
            use_dictionary=_REPEATING,  # pyright: ignore[reportArgumentType]
            write_statistics=list(_TAGS),  # pyright: ignore[reportArgumentType]
            write_page_index=True,
        )
        for config, sink in sinks.items()
    }
    for batch in batches(rows):
        for config, columns in _columns(batch, split, prompt, canary):
            writers[config].write_table(pa.Table.from_arrays(columns, schema=schema_of(config)))
    for writer in writers.values():
        writer.close()
    return {config: sink.getvalue().to_pybytes() for config, sink in sinks.items()}


def canonical_column(rows: Sequence[Trajectory], name: str) -> pa.Array:
    values = [getattr(row, name) for row in rows]
    if _CANONICAL[name] == "string":
        return strings([value.encode() for value in values])
    present = np.packbits([value is not None for value in values], bitorder="little")
    texts = strings([b"" if value is None else _encode(value) for value in values], pa.py_buffer(present))
    return pa.ExtensionArray.from_storage(pa.json_(), texts)


def tools_column(prompt: Prompt, rows: int) -> pa.Array:
    return _repeated(tuple(map(_encode, prompt.tools)), rows)


def strings(values: Sequence[bytes], present: pa.Buffer | None = None) -> pa.Array:
    # From buffers, since `pa.array` is slower and imports pandas.
    offsets = np.cumsum([0, *map(len, values)])
    if offsets[-1] >= 1 << 31:
        raise OverflowError("a batch of rows holds more than 2 GB of text")
    buffers = [present, pa.py_buffer(offsets.astype(np.int32)), pa.py_buffer(b"".join(values))]
    return pa.Array.from_buffers(pa.string(), len(values), buffers)


def _columns(
    rows: Sequence[Trajectory], split: Split, prompt: Prompt, canary: str
) -> Iterator[tuple[str, list[pa.Array]]]:
    asked = [_encode(request_messages(prompt, row.grounding, row.claim)[0]) for row in rows]
    answered = [_encode(text_reply(row.call)) for row in rows]
    canonical = {name: canonical_column(rows, name) for name in _CANONICAL}
    if split == "audit":
        yield "audit", [*canonical.values(), _lists(asked, answered), strings([canary.encode()] * len(rows))]
        return
    tags = [canonical[name] for name in _TAGS]
    yield "trajectories", list(canonical.values())
    yield "sft", [_lists(asked, answered), *tags]
    native = [_encode(native_reply(row.call)) for row in rows]
    yield "tool_calls", [_lists(asked, native), tools_column(prompt, len(rows)), *tags]
    pair = [_lists(asked), _lists(answered)]
    yield "prompt_completion", [*pair, *tags]
    rejected = [_encode(text_reply(row.rejected)) for row in rows if row.rejected]
    if 0 < len(rejected) < len(rows):
        kept = [index for index, row in enumerate(rows) if row.rejected]
        pair, tags = [column.take(kept) for column in pair], [column.take(kept) for column in tags]
    if rejected:
        yield "preference", [*pair, _lists(rejected), *tags]


def _lists(*columns: Sequence[bytes]) -> pa.Array:
    """Row N is the list of each column's Nth JSON text."""
    texts = strings([text for row in zip(*columns, strict=True) for text in row])
    offsets = pa.py_buffer(np.arange(0, len(texts) + 1, len(columns), dtype=np.int32))
    items = pa.ExtensionArray.from_storage(pa.json_(), texts)
    return pa.Array.from_buffers(_TYPES["list"], len(columns[0]), [None, offsets], children=[items])


@lru_cache(maxsize=2)
def _repeated(texts: tuple[bytes, ...], rows: int) -> pa.Array:
    return _lists(*([text] * rows for text in texts))
