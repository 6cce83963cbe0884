"""How well the words of a name fit a figure's labels."""

from functools import lru_cache
from typing import NamedTuple

from ...source.text.documents import Figure, Row
from ...source.text.documents.figures import read_label
from ...source.text.lexicon import GRAMMAR, NEUTRAL
from ...source.text.words import stems_of

_TOTALS = stems_of(" ".join(GRAMMAR["totals"]))
_IDLE = stems_of(" ".join(NEUTRAL | GRAMMAR["generic"] | {"row"})) | _TOTALS


class Address(NamedTuple):
    """What a cell of a table can be called by."""

    stems: frozenset[str]
    #: Each of its labels in lower case, with the stems that name it in full.
    labels: tuple[tuple[str, frozenset[str]], ...]


@lru_cache(maxsize=8192)
def words_of(name: str) -> frozenset[str]:
    """The stems of a name that tell one item from another."""
    return stems_of(name) - _IDLE


def address_of(figure: Figure, row: Row) -> Address:
    """A cell's labels: its row's, its column's, and its row's first cell."""
    labels = [figure.item, figure.column]
    if figure.position and row.cells[0].text != figure.item.text:
        labels.append(read_label(row.cells[0].text))
    stems = figure.names.union(*(stems_of(label.text) for label in labels))
    naming = [label for label in labels if not _is_period(label.text, label.period.year)]
    return Address(
        stems=stems | _TOTALS if figure.total else stems,
        labels=tuple((label.text.casefold(), label.words - _IDLE) for label in naming),
    )


def _is_period(text: str, year: int) -> bool:
    return bool(year) or (len(text) == 4 and text.isdigit())


def fit(name: str, address: Address) -> tuple[int, int, int]:
    """The words said, then the fewest labels left unsaid, then the letters of those quoted."""
    said, text = stems_of(name), name.casefold()
    unsaid = sum(not words <= said for _, words in address.labels)
    unsaid += any(stems_of(label) & _TOTALS - said for label, _ in address.labels)
    quoted = sum(len(label) for label, _ in address.labels if label in text)
    return len(said & address.stems), -unsaid, quoted


def is_named_better(name: str, rival: Figure, own: Figure, label: str) -> bool:
    """Whether a name is wholly the rival's words, and has none that only its own `label` has."""
    said, stems = words_of(name), stems_of(name)
    ours = (own.names | stems_of(label)) - _TOTALS
    theirs = rival.item.words or rival.column.words
    is_its_label = rival.position is not None and name.casefold() == rival.item.text.casefold()
    if is_its_label and theirs - ours and not stems_of(label) & stems:
        return True
    if not said & theirs - ours or said - rival.names - rival.context:
        return False
    is_narrative = rival.position is None and rival.block != own.block
    if is_narrative or stems & ours - rival.names or rival.column.words - ours - said - theirs:
        return False
    if rival.total:
        return rival.item.text.casefold() in name.casefold() and theirs <= said
    is_a_total = own.total or bool(stems_of(label) & _TOTALS)
    if (is_a_total or own.column.total) and stems & _TOTALS:
        return False
    return theirs <= said or not is_a_total
