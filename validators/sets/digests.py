"""Rows reduced to a few bytes each, which is all that the checks on a whole set need of them."""

from collections.abc import Iterable, Iterator, Sequence
from hashlib import blake2b
from typing import NamedTuple

import msgspec
import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from ...source.operands import operand_key
from ...source.trajectory import Trajectory
from ..contract import Contract
from .fingerprints import Fingerprints, fingerprint, fingerprint_columns, passages, words_of

ROW = np.dtype(
    [
        # The two halves of the row's id.
        ("group", "<u8"),
        ("claim", "<u4"),
        # The grounding's words and numbers in order, whatever their case and layout.
        ("words", "<u8"),
        # The call's set of operands; 0 if it has none.
        ("operands", "<u8"),
        # 1 for a tool row, -1 for a defer row, and 0 for a model-labelled one.
        ("side", "i1"),
    ]
)
_ID = np.dtype([("group", ">u8"), ("claim", ">u4")])
#: The `origin.generator` of rows that are grounded in a user's table.
TABLE_GENERATOR = "table"


class _Groundings(Struct, frozen=True):
    """Some of a shard's distinct groundings."""

    prints: Fingerprints
    #: The position in the shard of each one's first row, as uint32.
    rows: bytes


class _ShardDigests(Struct, frozen=True):
    rows: memoryview
    generated: _Groundings
    brought: _Groundings
    columns: _Groundings


class Groundings(NamedTuple):
    """Some of a split's distinct groundings."""

    prints: Fingerprints
    #: The position in the split of each one's first row.
    rows: NDArray[np.int64]


def is_brought(row: Trajectory) -> bool:
    """Whether a row's grounding is a user's, and no generator's."""
    return row.origin.is_labelled or row.origin.generator == TABLE_GENERATOR


def words_digest(text: str) -> int:
    """Equal for texts with the same words and numbers in order, whatever their case and layout."""
    return _digest(b" ".join(words_of(text)))


def digest_rows(rows: Sequence[Trajectory], contract: Contract) -> bytes:
    """What `SplitDigests` needs of one shard's rows.

    The rows must have passed `check_row`, which proves their ids.
    """
    generated: dict[str, int] = {}
    brought: dict[str, int] = {}
    for position, row in enumerate(rows):
        first_rows = brought if is_brought(row) else generated
        first_rows.setdefault(row.grounding, position)

    # Users' texts are compared with the audit's phrases, so those are always kept.
    is_audit = any(row.split == "audit" for row in rows)
    audit = generated if is_audit else {}
    digests = _ShardDigests(
        rows=memoryview(_digest_each(rows, contract).tobytes()),
        generated=_groundings(generated.values(), fingerprint(list(generated), brief=not is_audit)),
        brought=_by_passage(brought),
        columns=_groundings(audit.values(), fingerprint_columns(list(audit))),
    )
    return msgspec.msgpack.encode(digests)


class SplitDigests:
    """The digests of one split, from each file's name and what `digest_rows` made of its rows."""

    def __init__(self, files: Sequence[tuple[str, bytes]]) -> None:
        shards = [msgspec.msgpack.decode(digests, type=_ShardDigests) for _, digests in files]
        self._names = [name for name, _ in files]
        self._starts = np.cumsum([0, *(len(shard.rows) // ROW.itemsize for shard in shards)])

        #: One ROW for each row.
        self.rows: NDArray[np.void] = np.frombuffer(b"".join(shard.rows for shard in shards), ROW)
        #: For each file, the groundings that a generator wrote.
        self.generated = self._placed([shard.generated for shard in shards])
        #: For each file, the groundings that a user brought: tables and model-labelled rows.
        self.brought = self._placed([shard.brought for shard in shards])
        #: For each file of the audit, its groundings' tables read down the columns.
        self.columns = self._placed([shard.columns for shard in shards])

    def ids(self) -> Iterator[str]:
        """Each row's id, in order."""
        halves = zip(self.rows["group"].tolist(), self.rows["claim"].tolist(), strict=True)
        return (f"{group:016x}-{claim:08x}" for group, claim in halves)

    def name(self, index: int) -> str:
        """The file, line and id of the row at this position in the split."""
        file = int(np.searchsorted(self._starts, index, "right")) - 1
        line = index - self._starts[file] + 1
        row = self.rows[index]
        return f"{self._names[file]}:{line} (row {row['group']:016x}-{row['claim']:08x})"

    def _placed(self, files: Sequence[_Groundings]) -> list[Groundings]:
        return [
            Groundings(prints=file.prints, rows=start + np.frombuffer(file.rows, "<u4"))
            for file, start in zip(files, self._starts[:-1], strict=True)
        ]


def _groundings(first_rows: Iterable[int], prints: Fingerprints) -> _Groundings:
    rows = np.array(list(first_rows), "<u4")
    return _Groundings(prints=prints, rows=rows.tobytes())


def _by_passage(first_rows: dict[str, int]) -> _Groundings:
    """A long grounding is listed whole, and again for each of its pages."""
    texts: list[str] = []
    rows: list[int] = []
    for grounding, row in first_rows.items():
        parts = passages(grounding)
        texts += parts
        rows += [row] * len(parts)
    return _groundings(rows, fingerprint(texts))


def _digest_each(rows: Sequence[Trajectory], contract: Contract) -> NDArray[np.void]:
    """One ROW for each row."""
    hex_ids = "".join([row.id for row in rows]).replace("-", "")
    ids = np.frombuffer(bytes.fromhex(hex_ids), _ID)

    groundings = {row.group: row.grounding for row in rows}
    words = {group: words_digest(text) for group, text in groundings.items()}

    roles = {operation.family: operation.roles for operation in contract.operations}
    operands = [
        operand_key(row.call.arguments, roles[row.family]) if row.route == "tool" else ""
        for row in rows
    ]

    digests = np.empty(len(rows), ROW)
    digests["group"] = ids["group"]
    digests["claim"] = ids["claim"]
    digests["words"] = [words[row.group] for row in rows]
    digests["operands"] = [_digest(key.encode()) if key else 0 for key in operands]
    digests["side"] = [_side(row) for row in rows]
    return digests


def _side(row: Trajectory) -> int:
    if row.origin.is_labelled:
        return 0
    return 1 if row.route == "tool" else -1


def _digest(content: bytes) -> int:
    return int.from_bytes(blake2b(content, digest_size=8).digest())
