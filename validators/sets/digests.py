"""Rows reduced to a few bytes each, which is all that the checks on a whole set need of them."""

import re
from collections.abc import Sequence
from hashlib import blake2b

import numpy as np
from numpy.typing import NDArray

from ...source.operands import operand_key
from ...source.trajectory import Trajectory
from ..contract import Contract

#: `group` and `claim` are the two halves of the id. `operands` is 0 where a row has none.
ROW = np.dtype(
    [("group", "<u8"), ("claim", "<u4"), ("words", "<u8"), ("operands", "<u8"), ("side", "i1")]
)
_ID = np.dtype([("group", ">u8"), ("claim", ">u4")])
_TYPOGRAPHY = re.compile("[\x80-\xbf\u2000-\u2bff\u3000\ufeff]")
_WORDS_ONLY = bytes(byte if byte > 127 or chr(byte).isalnum() else 32 for byte in range(256))


def digest_rows(rows: Sequence[Trajectory], contract: Contract) -> bytes:
    """One ROW for each row. The rows must have passed `check_row`, which proves their ids."""
    ids = np.frombuffer(bytes.fromhex("".join([row.id for row in rows]).replace("-", "")), _ID)
    words = {
        group: _words(text) for group, text in {row.group: row.grounding for row in rows}.items()
    }
    roles = {operation.family: operation.roles for operation in contract.operations}
    operands = [
        operand_key(row.call.arguments, roles[row.family]) if row.route == "tool" else ""
        for row in rows
    ]
    digests = np.empty(len(rows), ROW)
    digests["group"], digests["claim"] = ids["group"], ids["claim"]
    digests["words"] = np.frombuffer(b"".join([words[row.group] for row in rows]), "<u8")
    digests["operands"] = np.frombuffer(
        b"".join([_digest(key.encode()) if key else bytes(8) for key in operands]), "<u8"
    )
    digests["side"] = [0 if row.origin.model else 1 if row.route == "tool" else -1 for row in rows]
    return digests.tobytes()


class SplitDigests:
    """The digests of one split's files, joined."""

    def __init__(self, files: Sequence[tuple[str, bytes]]) -> None:
        self.rows: NDArray[np.void] = np.frombuffer(b"".join(digests for _, digests in files), ROW)
        self._names = [name for name, _ in files]
        self._starts = np.cumsum([0, *(len(digests) // ROW.itemsize for _, digests in files)])

    def name(self, index: int) -> str:
        """A row's file, line and id."""
        file, row = int(np.searchsorted(self._starts, index, "right")) - 1, self.rows[index]
        return f"{self._names[file]}:{index - self._starts[file] + 1} (row {row['group']:016x}-{row['claim']:08x})"


def _words(text: str) -> bytes:
    """A digest of the words and numbers in order, whatever their case and whatever stands between them."""
    if not text.isascii():
        text = _TYPOGRAPHY.sub(" ", text)
    return _digest(b" ".join(text.lower().encode().translate(_WORDS_ONLY).split()))


def _digest(content: bytes) -> bytes:
    return blake2b(content, digest_size=8).digest()
