"""Proving that what a claim lacks is not in its grounding, under that name or a close one."""

from ...source.text.lexicon import GRAMMAR, NEUTRAL
from ...source.text.words import read_words, stems_of
from ..reading import Fault, Reading
from .grounding import Grounding
from .periods import period_named

_IDLE = NEUTRAL | GRAMMAR["totals"]


def check_absent(reading: Reading, grounding: Grounding) -> None:
    """Raises Fault if a figure has the period, or a label all the words, said to be absent."""
    name = reading.text("absent", "claim")
    figures = grounding.document.figures
    if year := period_named(name).year:
        found = [f for f in figures if f.period.year == year and f.position is not None]
        if found or str(year) in grounding.text:
            raise Fault(f"{name} is said to be absent, but the grounding has that year")
        return
    # By word and not by stem, since "stated" says nothing and "state" names something.
    said = {word.stem for word in read_words(name) if word.stem and word.text not in _IDLE}
    for figure in figures if said else ():
        labels = [label.words for label in (figure.item, figure.column) if label.words]
        is_named = any(words <= stems_of(name) for words in labels)
        if is_named and said <= figure.names | figure.context:
            raise Fault(f"{name!a} is said to be absent, but the grounding has {figure.place!a}")
