"""Finding the rows that repeat someone's own cases, with the detector that protects the audit."""

from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from ...source.trajectory import Trajectory
from .copies import Index
from .digests import is_brought, words_digest
from .fingerprints import fingerprint, fingerprint_columns, passages, words_of

# A heading or a tag is shorter than these, and many unrelated rows may hold one.
_LEAST_WORDS_TO_EQUAL = 3
_LEAST_WORDS_TO_RESEMBLE = 8
_BATCH_TEXTS = 2048

How = Literal["same grounding", "near copy", "same claim"]


class Case(NamedTuple):
    """One record of a user's file."""

    #: Such as "cases.jsonl:7".
    place: str
    #: Its grounding or, in a record without that field, every text that it has.
    texts: tuple[str, ...]
    #: Whether a generator wrote it, so that it shares templates with other rows.
    generated: bool = False


class Repeat(NamedTuple):
    """A row that repeats a case, and in which way."""

    row: Trajectory
    case: str
    how: How


class CaseIndex:
    """Cases, arranged so that the rows which repeat them are found in linear time.

    What it finds of a row depends on the cases alone, and not on the other rows.
    """

    def __init__(self, cases: Sequence[Case]) -> None:
        self._by_words: dict[int, str] = {}
        for case in cases:
            for text in case.texts:
                if len(words_of(text)) >= _LEAST_WORDS_TO_EQUAL:
                    self._by_words.setdefault(words_digest(text), case.place)

        self._places: list[str] = []
        originals, background = [], []
        for generated in (False, True):
            alike = [case for case in cases if case.generated == generated]
            for start in range(0, len(alike), _BATCH_TEXTS):
                places, texts = _passages_of(alike[start : start + _BATCH_TEXTS])
                prints = fingerprint(texts)
                originals += [prints, fingerprint_columns(texts)]
                self._places += places + places
                if generated:
                    background.append(prints)
        self._index = Index(originals, background)

    def find(self, rows: Sequence[Trajectory]) -> Iterator[Repeat]:
        """Each of the rows that repeats a case, in order."""
        copied = self._near_copies(rows)
        groundings = {row.grounding for row in rows}
        equal = {text: self._by_words.get(words_digest(text)) for text in groundings}
        for row in rows:
            if case := equal[row.grounding]:
                yield Repeat(row, case, "same grounding")
            elif case := copied.get(row.grounding):
                yield Repeat(row, case, "near copy")
            elif case := self._by_words.get(words_digest(row.claim)):
                yield Repeat(row, case, "same claim")

    def _near_copies(self, rows: Sequence[Trajectory]) -> dict[str, str]:
        """The place of the case that each grounding nearly repeats, for those that do."""
        copied: dict[str, str] = {}
        for generated in (False, True):
            groundings = dict.fromkeys(
                row.grounding for row in rows if is_brought(row) != generated
            )
            parts = [(whole, part) for whole in groundings for part in passages(whole)]
            prints = fingerprint([part for _, part in parts], brief=generated)
            for copy in self._index.find(prints, generated=generated):
                copied.setdefault(parts[copy.text][0], self._places[copy.original])
        return copied


def _passages_of(cases: Sequence[Case]) -> tuple[list[str], list[str]]:
    """The texts to look for, each with the place of its case."""
    places: list[str] = []
    texts: list[str] = []
    for case in cases:
        text = "\n".join(case.texts)
        if len(words_of(text)) >= _LEAST_WORDS_TO_RESEMBLE:
            parts = passages(text)
            texts += parts
            places += [case.place] * len(parts)
    return places, texts
