"""Texts as the hashed words that the shortcut gates' classifier sees.

All of a shard's texts are joined and cut into tokens at once, in numpy. Releases store the gates'
figures and `verify` recomputes them, so no feature may ever change.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from .fingerprints import Hashes, Numbers, distinct

FEATURE_BITS = 16

_MIX = np.uint64(0x9E3779B97F4A7C15)
_TOKEN_BYTES = 8
#: By a length, the mask that keeps so many of a uint64's bytes.
_FIRST_BYTES = np.array([256**length - 1 for length in range(_TOKEN_BYTES + 1)], np.uint64)
# A number counts by its shape, as its digits alone would be seen once.
_SHAPES = bytes.maketrans(b"123456789", b"000000000")
_SPACE, _PUNCTUATION, _WORD = 0, 1, 2


def _kind_of(byte: int) -> int:
    if byte <= ord(" "):
        return _SPACE
    if byte > 127 or chr(byte).isalnum():
        return _WORD
    return _PUNCTUATION


_KINDS = bytes(map(_kind_of, range(256)))


def features_of(texts: Sequence[str], *, closely: bool) -> tuple[NDArray[np.uint16], Numbers]:
    """Each text's distinct features, one text after another, and how many each text has.

    A feature is a word or a punctuation mark. `closely` adds each pair of neighbours, and each
    number with its last digit.
    """
    encoded = [text.encode() for text in texts]
    # The padding lets eight bytes be read from the start of the last token.
    joined = b" ".join([b"", *encoded, bytes(_TOKEN_BYTES)]).lower()
    starts, ends = _token_spans(joined)
    tokens = _hash_tokens(joined, starts, ends)

    text_starts = np.cumsum([0, *(len(text) + 1 for text in encoded)])
    tokens_in_text = np.diff(np.searchsorted(starts, text_starts))
    owners = np.repeat(np.arange(len(texts), dtype=np.uint64), tokens_in_text)

    if closely:
        same_text = owners[1:] == owners[:-1]
        pairs = ((tokens[:-1] >> 7) ^ tokens[1:])[same_text] * _MIX
        last_bytes = np.frombuffer(joined, np.uint8)[ends - 1]
        is_number = (last_bytes >= ord("0")) & (last_bytes <= ord("9"))
        endings = ((tokens[is_number] >> 7) + last_bytes[is_number]) * _MIX
        tokens = np.concatenate((tokens, pairs, endings))
        owners = np.concatenate((owners, owners[1:][same_text], owners[is_number]))

    features = tokens >> (64 - FEATURE_BITS)
    # A key is a text's number, followed by one of its features.
    keys = distinct((owners << FEATURE_BITS | features).astype(np.uint64))
    sizes = np.bincount((keys >> FEATURE_BITS).astype(np.int64), minlength=len(texts))
    return keys.astype("<u2"), sizes


def _token_spans(joined: bytes) -> tuple[Numbers, Numbers]:
    """Where each word and each punctuation mark starts and ends."""
    kinds = np.frombuffer(joined.translate(_KINDS), np.uint8)
    is_edge = (kinds[1:] != kinds[:-1]) | (kinds[1:] == _PUNCTUATION)
    edges = np.flatnonzero(is_edge) + 1
    opening = np.flatnonzero(kinds[edges] != _SPACE)
    return edges[opening], edges[opening + 1]


def _hash_tokens(joined: bytes, starts: Numbers, ends: Numbers) -> Hashes:
    """A token is known by its first eight bytes and its length."""
    eight_bytes_from = np.ndarray(
        shape=(len(joined) - _TOKEN_BYTES + 1,),
        dtype="<u8",
        buffer=joined.translate(_SHAPES),
        strides=(1,),
    )
    lengths = ends - starts
    heads = eight_bytes_from[starts] & _FIRST_BYTES[lengths.clip(max=_TOKEN_BYTES)]
    return (heads + lengths.astype(np.uint64)) * _MIX
