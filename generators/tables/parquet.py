"""The cells of a parquet file, as text. Its metadata and nested or binary columns stay behind."""

import io
import math
from datetime import datetime, time
from decimal import Decimal

import pyarrow as pa
import pyarrow.parquet as pq

from .grid import Unreadable, check_size

#: A small file can repeat one long text in every row, so what is decoded is bounded too.
MAX_DECODED_BYTES = 200_000_000
_BATCH_ROWS = 4_096
_TOO_LARGE = f"it unpacks to more than {MAX_DECODED_BYTES:,} bytes"


def read_parquet(content: bytes) -> list[list[str]]:
    """The column names, then each row. Raises Unreadable."""
    try:
        return _rows(content)
    except (pa.ArrowException, OSError, ValueError, OverflowError) as error:
        raise Unreadable(f"not a parquet file that can be read ({str(error)[:100]})") from None


def _rows(content: bytes) -> list[list[str]]:
    file = pq.ParquetFile(io.BytesIO(content))
    names = [field.name for field in file.schema_arrow if _is_plain(field.type)]
    check_size(file.metadata.num_rows, len(names))
    groups = map(file.metadata.row_group, range(file.metadata.num_row_groups))
    if sum(group.total_byte_size for group in groups) > MAX_DECODED_BYTES:
        raise Unreadable(_TOO_LARGE)

    # pandas stores an index that has no name as a column.
    rows = [["" if name.startswith("__index_level_") else name for name in names]]
    file = pq.ParquetFile(io.BytesIO(content), read_dictionary=names)
    room = MAX_DECODED_BYTES
    for batch in file.iter_batches(_BATCH_ROWS, columns=names):
        columns = [_texts(column) for column in batch.columns]
        room -= sum(len(text) for column in columns for text in column)
        if room < 0:
            raise Unreadable(_TOO_LARGE)
        rows += map(list, zip(*columns, strict=True))
    return rows


def _is_plain(kind: pa.DataType) -> bool:
    binary = (pa.types.is_binary, pa.types.is_large_binary, pa.types.is_fixed_size_binary)
    return not pa.types.is_nested(kind) and not any(test(kind) for test in binary)


def _texts(column: pa.Array) -> list[str]:
    if pa.types.is_dictionary(column.type):
        words = _texts(column.dictionary)
        return ["" if at is None else words[at] for at in column.indices.to_pylist()]
    if pa.types.is_float32(column.type):
        # Widened to a double, 0.1 would be 0.10000000149.
        column = column.cast(pa.string()).cast(pa.float64())
    if pa.types.is_timestamp(column.type):
        column = column.cast(pa.timestamp("us", column.type.tz), safe=False)
    return [_text(value) for value in column.to_pylist()]


def _text(value: object) -> str:
    if value is None or (isinstance(value, float) and not math.isfinite(value)):
        return ""
    if isinstance(value, float):
        return f"{Decimal(f'{value:.15g}'):f}"
    if isinstance(value, Decimal):
        return f"{value:f}"
    if isinstance(value, datetime):
        day = value.date().isoformat()
        return day if value.time() == time() else f"{day} {value.time().isoformat('seconds')}"
    return str(value)
