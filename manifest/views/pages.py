"""How much a parquet file would unpack to, found before any of it is decoded.

A few kilobytes can unpack to gigabytes: by compression, by a long string that every row refers to
or starts with, or by long lists. pyarrow has no limit on that, and obeys each page's own header
whatever the file's footer says. It does not show those headers, so they are read here.
"""

from collections import Counter
from io import BytesIO
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

# Versions of pyarrow cut the same values into pages a little differently.
_LEEWAY, _SPARE_BYTES = 1.1, 4096

# From parquet.thrift: the numbers of the fields of a page's header, and of its inner header.
_TYPE, _UNPACKED_BYTES, _PACKED_BYTES = 1, 2, 3
_VALUES = 1
# By a page's type: what it holds, its inner header's field, and the encoding's field in that.
_PAGE_TYPES = {0: ("data", 5, 2), 2: ("dictionary", 7, 2), 3: ("data", 8, 4)}
# The types of Thrift's compact protocol that a page's header uses.
_BOOLEANS, _INTEGERS, _BINARY, _STRUCT = (1, 2), (5, 6), 8, 12
_MOST_NESTING = 4

_ByKind = Counter[tuple[str, int]]


def check_no_larger(stored: bytes, ours: bytes) -> None:
    """Raises ValueError if `stored` could unpack to much more than `ours`, of the same schema."""
    stored_chunks, our_chunks = _chunks(stored), _chunks(ours)
    if len(stored_chunks) != len(our_chunks):
        raise ValueError("its rows are grouped otherwise than tooldefer groups them")
    for theirs, own in zip(stored_chunks, our_chunks, strict=True):
        values, unpacked = _measure(stored, theirs)
        most_values, most_unpacked = _measure(ours, own)
        column = own.path_in_schema
        if not values.keys() <= most_values.keys():
            raise ValueError(f"its column {column} is encoded otherwise than tooldefer encodes it")
        too_long = any(
            unpacked[key] > _LEEWAY * most_unpacked[key] + _SPARE_BYTES for key in values
        )
        if too_long or not values <= most_values:
            raise ValueError(f"its column {column} would unpack to more than these rows hold")


def _chunks(content: bytes) -> list[pq.ColumnChunkMetaData]:
    metadata = pq.read_metadata(pa.BufferReader(content))
    groups = [metadata.row_group(index) for index in range(metadata.num_row_groups)]
    return [group.column(index) for group in groups for index in range(group.num_columns)]


def _measure(content: bytes, chunk: pq.ColumnChunkMetaData) -> tuple[_ByKind, _ByKind]:
    """A column chunk's values, and its bytes once unpacked, each by kind of page and encoding."""
    start = chunk.data_page_offset
    if chunk.has_dictionary_page and 0 < chunk.dictionary_page_offset < start:
        start = chunk.dictionary_page_offset
    stream = BytesIO(content)
    stream.seek(start)
    values, unpacked = _ByKind(), _ByKind()
    try:
        while stream.tell() < start + chunk.total_compressed_size:
            header = _read_struct(stream)
            holds, inner_field, encoding_field = _PAGE_TYPES[header[_TYPE]]
            inner = header[inner_field]
            if min(inner[_VALUES], header[_UNPACKED_BYTES], header[_PACKED_BYTES]) < 0:
                raise ValueError("a page has a negative size")
            kind = holds, inner[encoding_field]
            values[kind] += inner[_VALUES]
            unpacked[kind] += header[_UNPACKED_BYTES]
            stream.seek(header[_PACKED_BYTES], 1)
    except (LookupError, TypeError, OverflowError):
        raise ValueError("it has a page of a kind that tooldefer does not write") from None
    return values, unpacked


def _read_struct(stream: BytesIO, depth: int = 0) -> dict[int, Any]:
    """The integers and structs of one Thrift struct, by the numbers of their fields."""
    fields: dict[int, Any] = {}
    number = 0
    while mark := stream.read(1)[0]:
        step, kind = divmod(mark, 16)
        number += step
        if step and kind in _INTEGERS:
            zigzag = _read_varint(stream)
            fields[number] = (zigzag >> 1) ^ -(zigzag & 1)
        elif step and kind == _STRUCT and depth < _MOST_NESTING:
            fields[number] = _read_struct(stream, depth + 1)
        elif step and kind == _BINARY:
            stream.seek(_read_varint(stream), 1)
        elif not step or kind not in _BOOLEANS:
            raise ValueError("a page's header is damaged")
    return fields


def _read_varint(stream: BytesIO) -> int:
    value = 0
    for shift in range(0, 70, 7):
        more, bits = divmod(stream.read(1)[0], 128)
        value |= bits << shift
        if not more:
            return value
    raise ValueError("a page's header is damaged")
