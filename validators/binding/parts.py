"""A claim cut at its evidence: its names, periods and quotes, and the outline that is left."""

from operator import attrgetter

from msgspec import Struct
from msgspec.structs import replace

from ...source.text.words import Span
from ..reading import Fault, Reading

_LETTERS = {
    "claimed": "V",
    "filter": "F",
    "claimed_index": "I",
    "also": "W",
    "absent": "X",
    "own_currency": "Q",
    "scope": "Q",
}


class Phrase(Struct, frozen=True, gc=False):
    """Words of a claim that name something of the grounding."""

    text: str
    #: Where the grounding has its label. None if the words are the grounding's own.
    label: Span | None = None
    #: Where it has the heading of the one column that is meant.
    column: Span | None = None
    #: Words for that column which the claim says once for all its names: "in Europe".
    scope: str = ""

    @property
    def key(self) -> tuple[object, ...]:
        """The same for a name that a claim says twice, once perhaps with a capital."""
        return self.text.casefold(), self.label, self.column


class Parts(Struct, gc=False):
    """A claim, or one of its clauses. `source.text.frames` describes the outline."""

    outline: str
    #: One for each N of the outline.
    names: list[Phrase]
    #: One for each P.
    periods: list[str]
    quotes: list[str]

    def clauses(self, cut: int) -> tuple["Parts", "Parts"]:
        """What comes before a position in the outline, and the rest."""
        names, periods = self.outline.count("N", 0, cut), self.outline.count("P", 0, cut)
        head = Parts(self.outline[:cut], self.names[:names], self.periods[:periods], self.quotes)
        # A further clause says its own column.
        later = [replace(name, scope="") for name in self.names[names:]]
        tail = Parts(self.outline[cut:], later, self.periods[periods:], self.quotes)
        return head, tail


def is_marked(reading: Reading) -> bool:
    """Whether the evidence marks the claim's names, as that of a newly generated row does."""
    return not reading.spans.keys().isdisjoint(("phrase[0]", "period[0]", "quote[0]"))


def cut_claim(reading: Reading) -> Parts:
    """Read every span of the claim. Raises Fault for one that is ill placed."""
    claim = reading.claim
    parts = Parts("", [], [], [])
    pieces: list[str] = []
    at = 0
    spans = [span for span in reading.evidence if span.field == "claim"]
    for span in sorted(spans, key=attrgetter("start")):
        if not at <= span.start < span.end <= len(claim):
            raise Fault(f"the evidence for {span.argument} overlaps another, or is no span")
        letter = _LETTERS.get(span.argument) or _add(parts, reading, span.argument)
        if span.argument in ("claimed", "filter"):
            # An unanswerable claim has these too, though no check needs their values.
            reading.unasked.discard(span.argument)
        pieces += (claim[at : span.start].lower(), letter)
        at = span.end
    parts.outline = "".join(pieces) + claim[at:].lower()
    return parts


def _add(parts: Parts, reading: Reading, argument: str) -> str:
    """Add a numbered span to the parts, and return its letter."""
    if argument == "measure":
        return "Q"
    kind, bracket, index = argument.partition("[")
    if not bracket or kind not in ("phrase", "period", "quote") or not index[:-1].isdigit():
        return "V"
    text = reading.text(argument, "claim")
    if kind == "period":
        parts.periods.append(text)
        return "P"
    if kind == "quote":
        parts.quotes.append(text)
        return "Q"
    label = _span(reading, "label[" + index)
    # Words for a title say what all the rows are, and so name none.
    if label and _is_title(reading.grounding, label):
        return "Q"
    # In "the population of Chad and Peru" the measure is said once, and is part of both names.
    if "measure" in reading.spans:
        text = f"{reading.text('measure', 'claim')} {text}"
    scope = reading.text("scope", "claim") if "scope" in reading.spans else ""
    parts.names.append(Phrase(text, label, _span(reading, "column[" + index), scope))
    return "N"


def _is_title(grounding: str, label: Span) -> bool:
    """It ends its paragraph, and is no figure that stands in for a line without a label."""
    start, end = label
    return grounding.startswith("\n\n", end) and any(map(str.isalpha, grounding[start:end]))


def _span(reading: Reading, argument: str) -> Span | None:
    if argument not in reading.spans:
        return None
    _, span = reading.locate(argument)
    return span.start, span.end
