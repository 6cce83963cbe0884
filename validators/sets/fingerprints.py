"""Texts reduced to marks: small hashes that survive a change of order, layout or surroundings.

A *figure mark* stands for a few consecutive digits of a text, whatever lies between them. A
*phrase mark* stands for four consecutive words. `copies` finds the texts that share many marks.
"""

import re
import unicodedata
from collections.abc import Sequence
from itertools import groupby
from operator import itemgetter
from zlib import crc32

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

#: The two kinds of mark. A mark's lowest bit is its kind.
FIGURE, PHRASE = 0, 1

_PHRASE_WORDS = 4
_RUN_DIGITS = 4
# A text with this many figure marks is known by them alone.
_MANY_FIGURES = 16
# A text that holds more than this share of all runs of some length would match others by chance.
_CROWDED = 0.02
_PASSAGE_CHARACTERS = 3000
_MIX = np.uint64(0x9E3779B97F4A7C15)
_CELL_BORDER = re.compile(r"[|;\t]")
_TYPOGRAPHY = re.compile("[\x80-\xbf\u2000-\u2bff\u3000\ufeff]")
_WORDS_ONLY = bytes(byte if byte > 127 or chr(byte).isalnum() else 32 for byte in range(256))

Numbers = NDArray[np.int64]
Hashes = NDArray[np.uint64]


class Fingerprints(Struct, frozen=True):
    """The distinct marks of some texts, in a form that msgspec can send between processes."""

    #: Every text's marks as uint32, one text after another. Decoding a view copies nothing.
    marks: memoryview
    #: How many marks each text has, as uint32.
    sizes: memoryview

    def __len__(self) -> int:
        return len(self.sizes) // 4

    def arrays(self) -> tuple[NDArray[np.uint32], NDArray[np.uint32]]:
        """`marks` and `sizes` as arrays, without a copy."""
        return np.frombuffer(self.marks, "<u4"), np.frombuffer(self.sizes, "<u4")


def fingerprint(texts: Sequence[str], *, brief: bool = False) -> Fingerprints:
    """The marks of each text, at about four bytes a word.

    `brief` leaves out the phrases of a text that has many figures. It is for generated texts,
    which are numerous, and whose phrases come from templates.
    """
    texts = [unicodedata.normalize("NFKC", text) for text in texts]
    owners, runs = _figure_runs(texts)
    figures = _keys(owners, runs, FIGURE)

    worded = np.arange(len(texts))
    if brief:
        worded = worded[_sizes(figures, len(texts)) < _MANY_FIGURES]
    owners, phrases = _phrases([texts[index] for index in worded])

    keys = np.concatenate((figures, _keys(worded[owners], phrases, PHRASE)))
    return _packed(np.sort(keys), len(texts))


def fingerprint_columns(texts: Sequence[str]) -> Fingerprints:
    """The figure marks of each text's tables, read down the columns and not along the rows.

    Index these beside the originals' own fingerprints, and their transposed tables are found too.
    """
    owners, runs = _figure_runs([_down_the_columns(text) for text in texts])
    return _packed(_keys(owners, runs, FIGURE), len(texts))


def passages(text: str) -> list[str]:
    """The text itself and, if it is long, its pages, which overlap by half.

    Small numbers prove nothing in a text that has thousands, but they do on one page of it.
    """
    if len(text) <= 2 * _PASSAGE_CHARACTERS:
        return [text]
    step = _PASSAGE_CHARACTERS // 2
    starts = range(0, len(text) - step, step)
    return [text, *(text[start : start + _PASSAGE_CHARACTERS] for start in starts)]


def words_of(text: str) -> list[bytes]:
    """A text's words and numbers in lower case, without whatever stands between them."""
    if not text.isascii():
        text = _TYPOGRAPHY.sub(" ", text)
    return text.lower().encode().translate(_WORDS_ONLY).split()


def distinct(keys: Hashes) -> Hashes:
    """The keys in order, each once. `np.unique` takes several times as long."""
    keys = np.sort(keys)
    return np.concatenate((keys[:1], keys[1:][keys[1:] != keys[:-1]]))


def _keys(owners: Numbers, hashes: Hashes, kind: int) -> Hashes:
    """Each text's distinct marks, with the text's number in the upper half of a key."""
    marks = (hashes * _MIX) >> 33 << 1 | kind
    keys = owners.astype(np.uint64) << 32 | marks
    return distinct(keys.astype(np.uint64))


def _packed(keys: Hashes, texts: int) -> Fingerprints:
    marks = keys.astype("<u4")
    sizes = _sizes(keys, texts).astype("<u4")
    return Fingerprints(marks=memoryview(marks.tobytes()), sizes=memoryview(sizes.tobytes()))


def _sizes(keys: Hashes, texts: int) -> Numbers:
    return np.bincount((keys >> 32).astype(np.int64), minlength=texts)


def _down_the_columns(text: str) -> str:
    """The cells of a text's tables, one column after another."""
    cells: list[str] = []
    lines = [_CELL_BORDER.split(line) for line in text.splitlines()]
    for is_table, rows in groupby(lines, key=lambda line: len(line) > 1):
        if is_table:
            # A cell at a time, as padding short rows to the longest could take quadratic memory.
            placed = [(column, cell) for row in rows for column, cell in enumerate(row)]
            cells += [cell for _, cell in sorted(placed, key=itemgetter(0))]
    return " ".join(cells)


def _phrases(texts: Sequence[str]) -> tuple[Numbers, Hashes]:
    """For every four consecutive words: the number of their text, and their hash."""
    hashed = [np.fromiter(map(crc32, words_of(text)), np.uint64) for text in texts]
    words = np.concatenate([np.empty(0, np.uint64), *hashed])
    owners = np.repeat(np.arange(len(texts)), [len(text) for text in hashed])

    last = _PHRASE_WORDS - 1
    starts = np.flatnonzero(owners[:-last] == owners[last:])
    hashes = np.zeros(len(starts), np.uint64)
    for offset in range(_PHRASE_WORDS):
        hashes = hashes * _MIX + words[starts + offset]
    return owners[starts], hashes


def _figure_runs(texts: Sequence[str]) -> tuple[Numbers, Hashes]:
    """From each group of digits, the shortest run of groups that has four digits or more.

    Returns the number of each run's text, and its groups as one number.
    """
    owners, groups = _digit_groups(texts)
    widths = 1 + (groups >= 10) + (groups >= 100)
    digits_before = np.concatenate(([0], np.cumsum(widths)))
    ends = np.searchsorted(digits_before, digits_before[:-1] + _RUN_DIGITS)

    starts = np.flatnonzero(ends <= len(groups))
    starts = starts[owners[starts] == owners[ends[starts] - 1]]
    ends, owners = ends[starts], owners[starts]

    runs = groups[starts]
    for offset in range(1, _RUN_DIGITS):
        longer = np.flatnonzero(starts + offset < ends)
        runs[longer] = runs[longer] * 1000 + groups[starts[longer] + offset]

    # A run has four, five or six digits.
    spare_digits = digits_before[ends] - digits_before[starts] - _RUN_DIGITS
    text_and_length = 3 * owners + spare_digits
    alike = np.bincount(text_and_length)[text_and_length]
    telling = alike <= _CROWDED * 10**_RUN_DIGITS * 10**spare_digits
    return owners[telling], runs[telling].astype(np.uint64)


def _digit_groups(texts: Sequence[str]) -> tuple[Numbers, Numbers]:
    """All numbers, cut into threes from the right: the number of each group's text, and its value.

    So 194274, "194,274" and "194 274" read alike, and no separator has to be understood. Years are
    left out, as one layout prints them once and another beside every cell. So are zeros.
    """
    encoded = [text.encode() for text in texts]
    joined = np.frombuffer(b" ".join([b"  ", *encoded, b""]), np.uint8)
    text_ends = 2 + np.cumsum([len(text) + 1 for text in encoded], dtype=np.int64)

    is_digit = (joined >= ord("0")) & (joined <= ord("9"))
    edges = np.flatnonzero(is_digit[1:] != is_digit[:-1]) + 1
    starts, ends = edges[::2], edges[1::2]

    def digit(places: Numbers) -> Numbers:
        return joined[places].astype(np.int64) - ord("0")

    century = 10 * digit(starts) + digit(starts + 1)
    is_year = (ends - starts == 4) & ((century == 19) | (century == 20))
    starts, ends = starts[~is_year], ends[~is_year]

    counts = (ends - starts + 2) // 3
    groups_after = np.repeat(np.cumsum(counts), counts) - np.arange(counts.sum()) - 1
    units = np.repeat(ends, counts) - 3 * groups_after - 1
    first_digit = np.repeat(starts, counts)
    groups = digit(units)
    groups += np.where(units - 1 >= first_digit, 10 * digit(units - 1), 0)
    groups += np.where(units - 2 >= first_digit, 100 * digit(units - 2), 0)

    kept = groups > 0
    return np.searchsorted(text_ends, units[kept]), groups[kept]
