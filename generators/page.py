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


def phrase_for(text: str, label: Mention | None = None, column: Mention | None = None) -> str:
    """Words of a claim that name a line or a column, whose label the grounding has at `label`.

    Without a label, the words must be the grounding's own. `column` narrows a line to one cell.
    """
    cited = [f"{found.start}-{found.end}" for found in (label, column) if found]
    return mark(" ".join(["phrase", *cited]), text)


def period_words(text: str) -> str:
    """Words of a claim that name a period."""
    return mark("period", text)


def quote(text: str) -> str:
    """Words of a claim that the grounding says of all its figures: its title, source or unit."""
    return mark("quote", text)


def claim_evidence(spans: list[tuple[str, int, int]]) -> list[Evidence]:
    """The evidence for a claim's marks. Its phrases, periods and quotes are numbered in order."""
    evidence: list[Evidence] = []
    counts = {"phrase": 0, "period": 0, "quote": 0}
    for key, start, end in spans:
        kind, *cited = key.split(" ")
        if kind not in counts:
            evidence.append(Evidence(key, "claim", start, end))
            continue
        index = counts[kind]
        counts[kind] += 1
        evidence.append(Evidence(f"{kind}[{index}]", "claim", start, end))
        for name, span in zip(("label", "column"), cited, strict=False):
            first, last = span.split("-")
            evidence.append(Evidence(f"{name}[{index}]", "grounding", int(first), int(last)))
    return evidence


def unmark(marked: str) -> tuple[str, list[tuple[str, int, int]]]:
    """The plain text, and the key, start and end of each marked piece."""
    pieces = marked.split("\0")
    # The pieces run: plain text, key, marked text, plain text, and so on.
    keys = pieces[1::3]
    del pieces[1::3]
    ends = accumulate(map(len, pieces))
    return "".join(pieces), list(zip(keys, ends, ends, strict=False))


def capital(text: str) -> str:
    """The text with its first letter in upper case, also where that is in a mark."""
    at = text.index("\0", 1) + 1 if text.startswith("\0") else 0
    return text[:at] + text[at : at + 1].upper() + text[at + 1 :]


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
