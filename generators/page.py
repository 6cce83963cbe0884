"""Text with spans. Pieces are marked while a text is put together, and located once it is whole."""

from functools import lru_cache
from itertools import accumulate

from msgspec import Struct

from ..source.trajectory import Evidence


class Mention(Struct, gc=False):
    """Something that a grounding says, and where."""

    #: A name or date as printed; for a number, the plain decimal that a call spells.
    text: str
    #: A number's value, in units of the last decimal place of its scene.
    units: int = 0
    start: int = 0
    end: int = 0

    def at(self, argument: str) -> Evidence:
        return Evidence(argument, "grounding", self.start, self.end)


def each_at(argument: str, facts: list[Mention]) -> list[Evidence]:
    names = _item_names(argument, len(facts))
    return [
        Evidence(names[index], "grounding", fact.start, fact.end)
        for index, fact in enumerate(facts)
    ]


@lru_cache(maxsize=256)
def _item_names(argument: str, count: int) -> list[str]:
    return [f"{argument}[{index}]" for index in range(count)]


class Page:
    """A grounding in the making."""

    def __init__(self) -> None:
        self._facts: dict[str, Mention] = {}

    def mark(self, fact: Mention, shown: str = "") -> str:
        """The text that prints a fact. It can be joined to other text, but not measured or cut."""
        key = str(len(self._facts))
        self._facts[key] = fact
        return f"\0{key}\0{shown or fact.text}\0"

    def finish(self, marked: str) -> str:
        """The plain text. Each fact now knows its span."""
        text, spans = unmark(marked)
        for key, start, end in spans:
            fact = self._facts[key]
            fact.start, fact.end = start, end
        return text


def mark(argument: str, text: str) -> str:
    """Text of a claim that is evidence for an argument."""
    return f"\0{argument}\0{text}\0"


def unmark(marked: str) -> tuple[str, list[tuple[str, int, int]]]:
    pieces = marked.split("\0")
    keys = pieces[1::3]
    del pieces[1::3]
    ends = accumulate(map(len, pieces))
    return "".join(pieces), list(zip(keys, ends, ends, strict=False))


def capital(text: str) -> str:
    return text[:1].upper() + text[1:]


def listed(items: list[str]) -> str:
    return f"{', '.join(items[:-1])} and {items[-1]}" if len(items) > 1 else items[0]


def markdown(rows: list[list[str]]) -> str:
    lines = [f"| {' | '.join(row)} |" for row in rows]
    lines.insert(1, "|" + "---|" * len(rows[0]))
    return "\n".join(lines)


def separated(rows: list[list[str]], separator: str) -> str:
    return "\n".join([separator.join(row) for row in rows])


Fact = Mention
