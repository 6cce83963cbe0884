"""Finding the texts that nearly repeat one of some originals.

    index = Index([fingerprint(originals)])
    for copy in index.find(fingerprint(texts)):
        print(texts[copy.text], "repeats", originals[copy.original])

Time and memory grow with the texts plus the originals, never with their product.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .fingerprints import FIGURE, PHRASE, Fingerprints, Numbers


class _Bar(NamedTuple):
    """What two texts must share, of one kind of mark that is not stock."""

    kind: int
    #: Fewer marks than this can be chance, among millions of pairs.
    least: int
    #: The share of the marks of the text that has fewer, so that a part or a whole counts.
    share: float
    #: Whether the share is of the text that has more, so that both must be much the same.
    mutual: bool = False


# Reordering a table's rows can lose half of its figure marks.
_FIGURES = _Bar(FIGURE, least=8, share=0.3)
_PHRASES = _Bar(PHRASE, least=10, share=0.8)
# One edit loses four phrases. Filler alone can reach this bar, so the figures must agree too.
_EDITED_PHRASES = _Bar(PHRASE, least=10, share=0.35, mutual=True)
# Generated texts come from the originals' own templates, so they may share more.
_GENERATED_FIGURES = _Bar(FIGURE, least=8, share=0.5)
_GENERATED_PHRASES = _Bar(PHRASE, least=16, share=0.8)

# A mark is stock when this many texts of the background have it, and this share of them.
_STOCK_TEXTS = 4
_STOCK_SHARE = 0.002
# A mark leads to no more originals than this, which keeps a search linear.
_MOST_ORIGINALS = 32
_BATCH_TEXTS = 256

Marks = NDArray[np.uint32]


class Copy(NamedTuple):
    """A text that nearly repeats an original. Both are counted from 0, in the order given."""

    text: int
    original: int


class _Pairs(NamedTuple):
    """Pairs of a text and an original that share a mark. Counts have a column for each kind."""

    texts: Numbers
    originals: Numbers
    #: The shared marks that are not stock.
    shared: Numbers
    #: How many marks that are not stock each of the two has.
    text_sizes: Numbers
    original_sizes: Numbers
    #: The shared phrases, stock ones included.
    all_phrases: Numbers

    def reach(self, bar: _Bar) -> NDArray[np.bool_]:
        """Which pairs share as much as the bar asks."""
        choose = np.maximum if bar.mutual else np.minimum
        possible = choose(self.text_sizes, self.original_sizes)[:, bar.kind]
        shared = self.shared[:, bar.kind]
        return (shared >= bar.least) & (shared >= bar.share * possible)


class Index:
    """Originals, arranged so that their near copies can be found.

    `background` holds generated texts. What many of them have is *stock*: a template's words or
    figures, whose presence in two texts says nothing. Never put in it the texts that users bring,
    or enough copies of an original would make it stock.
    """

    def __init__(
        self, originals: Sequence[Fingerprints], background: Sequence[Fingerprints] = ()
    ) -> None:
        marks, owners = _joined(originals)
        count = sum(map(len, originals))
        self._all_phrases = _count_kinds(owners, marks, count)[:, PHRASE]

        order = np.argsort(marks, kind="stable")
        marks, self._owners = marks[order], owners[order]
        #: The originals that have `_marks[i]` are listed in `_owners`, from `_starts[i]` on.
        self._marks, self._starts, holders = np.unique(marks, return_index=True, return_counts=True)
        self._holders = holders.clip(max=_MOST_ORIGINALS)
        self._stock = self._find_stock(background)

        own = ~np.repeat(self._stock, holders)
        self._sizes = _count_kinds(self._owners[own], marks[own], count)

    def find(self, texts: Fingerprints, *, generated: bool = False) -> Iterator[Copy]:
        """Each text that nearly repeats an original, in order, with the original most like it.

        A text does so if it shares many of its figures, or most of its phrases, with one original,
        or that original with it; or if it holds every phrase of an original, however short.
        `generated` texts come from the originals' own templates, and so need to share more.
        """
        for first, marks, sizes in _batches(texts):
            pairs = self._pairs(marks, sizes, with_stock=not generated)
            copied = _generated_copies(pairs) if generated else self._copies(pairs)
            found = np.flatnonzero(copied)
            best_first = found[np.argsort(-pairs.shared[found].sum(axis=1), kind="stable")]
            _, best = np.unique(pairs.texts[best_first], return_index=True)
            for pair in best_first[best]:
                yield Copy(text=first + int(pairs.texts[pair]), original=int(pairs.originals[pair]))

    def _copies(self, pairs: _Pairs) -> NDArray[np.bool_]:
        whole = pairs.all_phrases == self._all_phrases[pairs.originals].clip(min=1)
        edited = pairs.reach(_EDITED_PHRASES) & pairs.reach(_FIGURES._replace(least=0))
        return whole | edited | pairs.reach(_FIGURES) | pairs.reach(_PHRASES)

    def _look_up(self, marks: Marks) -> tuple[Numbers, Numbers]:
        """Which of the marks some original has, and where each of those is in `_marks`."""
        # Searching for marks in order is several times as fast, as it keeps to the cache.
        order = np.argsort(marks)
        places = np.searchsorted(self._marks, marks[order])
        inside = places < len(self._marks)
        order, places = order[inside], places[inside]
        known = self._marks[places] == marks[order]
        return order[known], places[known]

    def _find_stock(self, background: Sequence[Fingerprints]) -> NDArray[np.bool_]:
        holders = np.zeros(len(self._marks), np.int64)
        # Brief fingerprints may lack phrases, so a share is of the texts that have the mark's kind.
        texts_with_kind = np.zeros(2, np.int64)
        for texts in background:
            for _, marks, sizes in _batches(texts):
                _, places = self._look_up(marks)
                np.add.at(holders, places, 1)
                owners = np.repeat(np.arange(len(sizes)), sizes)
                texts_with_kind += np.count_nonzero(_count_kinds(owners, marks, len(sizes)), axis=0)
        least = np.maximum(_STOCK_TEXTS, _STOCK_SHARE * texts_with_kind)
        return holders >= least[self._marks & 1]

    def _pairs(self, marks: Marks, sizes: Marks, *, with_stock: bool) -> _Pairs:
        owners = np.repeat(np.arange(len(sizes)), sizes)
        known, places = self._look_up(marks)
        is_stock = self._stock[places]
        own = np.ones(len(marks), np.bool_)
        own[known[is_stock]] = False
        own_sizes = _count_kinds(owners[own], marks[own], len(sizes))
        if not with_stock:
            known, places = known[~is_stock], places[~is_stock]

        # One hit for each of a text's marks and each original that has it.
        holders = self._holders[places]
        hits = np.repeat(known, holders)
        hits_before = np.cumsum(holders) - holders
        listed_at = np.repeat(self._starts[places] - hits_before, holders) + np.arange(len(hits))
        keys = owners[hits] * len(self._sizes) + self._owners[listed_at]

        keys, pair_of_hit = np.unique(keys, return_inverse=True)
        texts, originals = np.divmod(keys, len(self._sizes))
        own_hits = own[hits]
        return _Pairs(
            texts=texts,
            originals=originals,
            shared=_count_kinds(pair_of_hit[own_hits], marks[hits[own_hits]], len(keys)),
            text_sizes=own_sizes[texts],
            original_sizes=self._sizes[originals],
            all_phrases=_count_kinds(pair_of_hit, marks[hits], len(keys))[:, PHRASE],
        )


def _generated_copies(pairs: _Pairs) -> NDArray[np.bool_]:
    """The same passage around other figures is no copy here: it is what a template makes."""
    figures_agree = pairs.reach(_GENERATED_FIGURES._replace(least=0))
    return pairs.reach(_GENERATED_FIGURES) | (pairs.reach(_GENERATED_PHRASES) & figures_agree)


def _count_kinds(owners: NDArray[np.integer], marks: Marks, count: int) -> Numbers:
    """How many marks of each kind belong to each of `count` owners."""
    return np.bincount(2 * owners + (marks & 1), minlength=2 * count).reshape(count, 2)


def _joined(parts: Sequence[Fingerprints]) -> tuple[Marks, NDArray[np.int32]]:
    """The marks of all the parts' texts, and the number of the text that each belongs to."""
    marks = np.frombuffer(b"".join(part.marks for part in parts), "<u4")
    sizes = np.frombuffer(b"".join(part.sizes for part in parts), "<u4")
    return marks, np.repeat(np.arange(len(sizes), dtype=np.int32), sizes)


def _batches(texts: Fingerprints) -> Iterator[tuple[int, Marks, Marks]]:
    """A few texts at a time: the number of the first, their marks and their sizes."""
    marks, sizes = texts.arrays()
    start = 0
    for first in range(0, len(sizes), _BATCH_TEXTS):
        batch = sizes[first : first + _BATCH_TEXTS]
        end = start + int(batch.sum())
        yield first, marks[start:end], batch
        start = end
