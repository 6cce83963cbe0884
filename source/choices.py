"""Finding which value of a choice or a Boolean a text says, by the words that its author gave."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any, Literal, NamedTuple

from .arguments import Argument
from .text.lexicon import JOINING

Span = tuple[int, int]

_SENTENCE_END = re.compile(r"\n|[.;!?] ")
_SENTENCE_REACH = 400


class Saying(NamedTuple):
    """Words of a text that say one value."""

    start: int
    end: int
    value: Any


class Said(NamedTuple):
    """The sayings that stand nearest to some figures, and how near that is."""

    sayings: list[Saying]
    nearness: Literal["beside", "sentence", "text"]

    @property
    def values(self) -> set[Any]:
        """The values that they say."""
        return {saying.value for saying in self.sayings}


def said_of(
    name: str, declared: Mapping[str, Argument], text: str, figures: Sequence[Span]
) -> Said:
    """What the text says of an argument: right after a figure, in its sentence, or anywhere."""
    argument = declared[name]
    sayings = find_sayings(text, argument)
    # Where two arguments with the same words share a text, what follows a figure may be either.
    shares_text = any(
        declared[other].where == argument.where for other in siblings_of(name, declared)
    )
    # A figure's span may take in its unit, or end a space or a hyphen before it.
    reaches = [(start, end + text.startswith((" ", "-"), end)) for start, end in figures]
    beside = _starting_in(reaches, sayings)
    if beside and not shares_text:
        return Said(beside, "beside")
    sentences = [sentence_around(text, figure) for figure in figures]
    near = _starting_in(sentences, sayings)
    if near and argument.where == "grounding":
        return Said(near, "sentence")
    return Said(sayings, "text")


def _starting_in(spans: Sequence[Span], sayings: list[Saying]) -> list[Saying]:
    return [found for found in sayings if any(start <= found.start <= end for start, end in spans)]


def siblings_of(name: str, declared: Mapping[str, Argument]) -> list[str]:
    """The other choices that have some of this one's values, as two units have."""
    values = declared[name].words.keys()
    return [
        other
        for other, argument in declared.items()
        if other != name and argument.kind == "choice" and values & argument.words.keys()
    ]


def find_sayings(text: str, argument: Argument) -> list[Saying]:
    """All the words of a text that say a value of the argument, in order."""
    values = list(argument.words)
    pattern = _pattern(tuple(argument.words.items()))
    return [
        Saying(*found.span(), values[int(str(found.lastgroup).split("_")[1])])
        for found in pattern.finditer(text)
    ]


def sentence_around(text: str, span: Span) -> Span:
    """The sentence, or else the line, that a span is in."""
    start, end = max(span[0] - _SENTENCE_REACH, 0), min(span[1] + _SENTENCE_REACH, len(text))
    for found in _SENTENCE_END.finditer(text, start, span[0]):
        start = found.end()
    closing = _SENTENCE_END.search(text, span[1], end)
    return start, closing.start() if closing else end


@lru_cache(maxsize=256)
def _pattern(choices: tuple[tuple[Any, tuple[str, ...]], ...]) -> re.Pattern[str]:
    """One group for each phrase, named by its value's position. The longest phrase wins."""
    positions: dict[str, int] = {}
    for position, (value, _) in enumerate(choices):
        if isinstance(value, str):
            positions[value] = position
    for position, (_, words) in enumerate(choices):
        positions |= dict.fromkeys(words, position)

    meanings = Counter(folded for folded, _ in {(p.casefold(), at) for p, at in positions.items()})
    groups: list[str] = []
    for phrase in sorted(positions, key=len, reverse=True):
        spelled = _spelled(phrase, keep_case=meanings[phrase.casefold()] > 1)
        groups.append(f"(?P<of_{positions[phrase]}_{len(groups)}>{spelled})")
    # Neither unit of "mg/kg" stands alone, and nor does the "m" of "I'm" or of "m²".
    return re.compile(rf"(?<![^\W\d])(?<![/'’])(?:{'|'.join(groups)})(?![\w/])")


def _spelled(phrase: str, *, keep_case: bool) -> str:
    pattern = r"\s+".join(map(re.escape, phrase.split()))
    if len(phrase) > 2 and phrase[-1].isalpha():
        pattern += "s?"
    if phrase.casefold() in JOINING:
        # "In" is a unit only after a number, and not even there before another, as in "5 in 2020".
        pattern = rf"(?:(?<=[0-9])|(?<=[0-9] )){pattern}(?! [0-9])"
    elif phrase[0].isdigit():
        pattern = rf"(?<![0-9])(?<![0-9][.,]){pattern}(?![.,][0-9])"
    return pattern if keep_case else f"(?i:{pattern})"
