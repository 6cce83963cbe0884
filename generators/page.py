"""Text with spans. Pieces are marked while a text is put together, and located once it is whole."""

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

    @property
    def places(self) -> int:
        """How many decimals a number is printed with."""
        return len(self.text.partition(".")[2])

    def at(self, argument: str) -> Evidence:
        """The evidence that an argument stands here."""
        return Evidence(argument, "grounding", self.start, self.end)


def each_at(argument: str, facts: list[Mention]) -> list[Evidence]:
    """The evidence for each item of a list argument."""
    return [
        Evidence(f"{argument}[{index}]", "grounding", fact.start, fact.end)
        for index, fact in enumerate(facts)
    ]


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
    """The plain text, and the key, start and end of each marked piece."""
    pieces = marked.split("\0")
    # The pieces run: plain text, key, marked text, plain text, and so on.
    keys = pieces[1::3]
    del pieces[1::3]
    ends = accumulate(map(len, pieces))
    return "".join(pieces), list(zip(keys, ends, ends, strict=False))


def capital(text: str) -> str:
    """The text with its first letter in upper case."""
    return text[:1].upper() + text[1:]


def listed(items: list[str]) -> str:
    """Items as a sentence lists them: "a, b and c"."""
    if len(items) == 1:
        return items[0]
    return f"{', '.join(items[:-1])} and {items[-1]}"


def markdown(rows: list[list[str]]) -> str:
    """A Markdown table whose first row is its header."""
    lines = [f"| {' | '.join(row)} |" for row in rows]
    lines.insert(1, "|" + "---|" * len(rows[0]))
    return "\n".join(lines)


def separated(rows: list[list[str]], separator: str) -> str:
    """A table as lines of separated cells."""
    return "\n".join([separator.join(row) for row in rows])
