"""The configs: each is a view of the trajectories, stored as parquet."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import chain
from operator import attrgetter
from typing import Literal

import msgspec
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from ...prompt.chat import native_reply, request_messages, text_reply
from ...prompt.selector import Prompt
from ...source.errors import CheckError
from ...source.trajectory import Split, Trajectory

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

_TYPES = {
    "string": pa.string(),
    "json": pa.json_(),
    "list": pa.list_(pa.field("element", pa.json_())),
}
_REPEATING = ["family", "route", "split", "label", "canary", "tools.list.element"]
# Unicode reserves these for a program's own use, so no prompt holds them.
_GAP = "\ufdd0\ufdd1"
# One text for each row, as columns of pieces to be joined.
_Pieces = Sequence[Sequence[bytes]]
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


class Batch:
    """Up to BATCH_ROWS trajectories, and their fields as columns."""

    def __init__(self, rows: Sequence[Trajectory]) -> None:
        self.rows = rows
        self.columns = {name: _column(rows, name) for name in _CANONICAL}


def batches_of(rows: Sequence[Trajectory]) -> list[Batch]:
    return [Batch(rows[start : start + BATCH_ROWS]) for start in range(0, len(rows), BATCH_ROWS)]


def encode_views(
    batches: Sequence[Batch], split: Split, prompt: Prompt, canary: str
) -> dict[str, bytes]:
    """The parquet file of each config that has any of these rows."""
    rows = [row for batch in batches for row in batch.rows]
    sinks = {
        config: pa.BufferOutputStream() for config in configs_of(split) if rows_of(config, rows)
    }
    writers = {
        config: pq.ParquetWriter(
            sink,
            schema_of(config),
            compression="zstd",
            compression_level=1,
            use_dictionary=_REPEATING,  # pyright: ignore[reportArgumentType]
            # Stores what a value shares with the one before only once: here the prompt, and mostly the grounding.
            column_encoding={
                "prompt.list.element": "DELTA_BYTE_ARRAY",
                "grounding": "DELTA_BYTE_ARRAY",
            },
            write_statistics=list(_TAGS),  # pyright: ignore[reportArgumentType]
            write_page_index=True,
        )
        for config, sink in sinks.items()
    }
    for batch in batches:
        for config, columns in _views(batch, split, prompt, canary):
            writers[config].write_table(pa.Table.from_arrays(columns, schema=schema_of(config)))
    for writer in writers.values():
        writer.close()
    return {config: sink.getvalue().to_pybytes() for config, sink in sinks.items()}


def tools_column(prompt: Prompt, rows: int) -> pa.Array:
    return _repeated(tuple(map(_encode, prompt.tools)), rows)


def strings(
    pieces: Sequence[bytes], present: pa.Buffer | None = None, joins: Sequence[int] = (1,)
) -> pa.Array:
    """A string of each piece or, in turn, of as many pieces as each of `joins` says."""
    # From buffers, since `pa.array` is slower and imports pandas.
    ends = np.fromiter(map(len, pieces), np.int64, len(pieces)).cumsum()
    if ends[-1] >= 1 << 31:
        raise CheckError(f"{BATCH_ROWS} rows in a row hold more than 2 GB of text")
    offsets = np.append(0, ends.reshape(-1, sum(joins))[:, np.cumsum(joins) - 1]).astype(np.int32)
    buffers = [present, pa.py_buffer(offsets), pa.py_buffer(b"".join(pieces))]
    return pa.Array.from_buffers(pa.string(), len(offsets) - 1, buffers)


def _column(rows: Sequence[Trajectory], name: str) -> pa.Array:
    values = list(map(attrgetter(name), rows))
    if _CANONICAL[name] == "string":
        return strings(list(map(str.encode, values)))
    present = pa.py_buffer(np.packbits([value is not None for value in values], bitorder="little"))
    return pa.ExtensionArray.from_storage(pa.json_(), strings(list(map(_encode, values)), present))


def _views(
    batch: Batch, split: Split, prompt: Prompt, canary: str
) -> Iterator[tuple[str, list[pa.Array]]]:
    rows, canonical = batch.rows, batch.columns
    asked = _requests(rows, prompt)
    answered = [[_encode(text_reply(row.call)) for row in rows]]
    if split == "audit":
        yield (
            "audit",
            [*canonical.values(), _lists(asked, answered), strings([canary.encode()] * len(rows))],
        )
        return
    tags = [canonical[name] for name in _TAGS]
    yield "trajectories", list(canonical.values())
    yield "sft", [_lists(asked, answered), *tags]
    native = [[_encode(native_reply(row.call)) for row in rows]]
    yield "tool_calls", [_lists(asked, native), tools_column(prompt, len(rows)), *tags]
    pair = [_lists(asked), _lists(answered)]
    yield "prompt_completion", [*pair, *tags]
    rejected = [_encode(text_reply(row.rejected)) for row in rows if row.rejected]
    if 0 < len(rejected) < len(rows):
        kept = [index for index, row in enumerate(rows) if row.rejected]
        pair, tags = [column.take(kept) for column in pair], [column.take(kept) for column in tags]
    if rejected:
        yield "preference", [*pair, _lists([rejected]), *tags]


def _requests(rows: Sequence[Trajectory], prompt: Prompt) -> _Pieces:
    """Each row's user message as JSON, in pieces, so that the prompt and each grounding are escaped only once."""
    [message] = request_messages(prompt, _GAP, _GAP)
    before, between, after = _encode(message).split(_GAP.encode())
    groundings = {text: _encode(text)[1:-1] + between for text in {row.grounding for row in rows}}
    claims = [_encode(row.claim)[1:-1] + after for row in rows]
    return [[before] * len(rows), [groundings[row.grounding] for row in rows], claims]


def _lists(*turns: _Pieces) -> pa.Array:
    """Row N is the list of each turn's Nth JSON text."""
    columns = [column for turn in turns for column in turn]
    texts = strings(
        list(chain.from_iterable(zip(*columns, strict=True))), joins=[len(turn) for turn in turns]
    )
    offsets = pa.py_buffer(np.arange(0, len(texts) + 1, len(turns), dtype=np.int32))
    items = pa.ExtensionArray.from_storage(pa.json_(), texts)
    return pa.Array.from_buffers(_TYPES["list"], len(columns[0]), [None, offsets], children=[items])


@lru_cache(maxsize=2)
def _repeated(texts: tuple[bytes, ...], rows: int) -> pa.Array:
    return _lists(*([[text] * rows] for text in texts))
