"""Reading a document: each of its numbers with an address, and each table with its data rows."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from functools import cached_property, lru_cache
from itertools import pairwise

from ..lexicon import GRAMMAR, any_of
from ..periods import Period, read_periods
from ..quantities import Quantity, Units, read_currencies, read_quantities, read_units
from ..words import Span, plain_spaces, read_words, stems_of
from .figures import Figure, Label, Row, Table, read_label
from .grids import find_grids
from .prose import Setting, read_sentence
from .tables import Caption, read_table

__all__ = ["Document", "Figure", "Row", "Table", "join_chunks", "read_document"]

_LINE = re.compile(r"[^\r\n]+")
_SENTENCE_END = re.compile(
    # The look-ahead only saves time.
    r"(?=[.!?]| \.)(?:"
    r"(?<![A-Z]\.[A-Z])(?<!\bInc)(?<!\bRs)(?<!\bNo)(?<!\bvs)(?<!\b[A-Z][a-z][cnbgptvr])(?<!\bu\.s)"
    r"[.!?] +(?=[A-Z“\"(0-9])|[.!?] +(?=[A-Z][a-z]+ )| \. |(?<=[a-z]{3})\. )"
)
_BULLET = re.compile(r"\s*(?:[-*•]|#+|[0-9]{1,2}[.)]) +")
_INTRODUCES = re.compile(rf"\b{any_of(GRAMMAR['introducing'])}\b", re.IGNORECASE)
_STATES_UNITS = re.compile(
    r"\([^()]*\)|\bin (?:[$€£] ?)?(?:thousand|million|billion)s\b.{0,20}", re.IGNORECASE
)
_AMOUNT = re.compile(
    r"[0-9][,.][0-9]|[$€£] ?(?!000)[0-9]|[0-9] ?%|: .*[0-9]"
    r"|\b(?:was|were|is|are|had|has|sold)\b.*[0-9]"
)
_YEAR = re.compile(r"(?<![0-9,.$])(?:19|20)[0-9]{2}(?![0-9])")
_GIVES_A_SCALE = re.compile(r"\b(?:[Ff]igures|[Aa]mounts)\b.* in \S* ?(?:thousand|[mb]illion)s\b")
_LONGEST_HEADING = 120
_LONGEST_CAPTION = 12


@dataclass(eq=False)
class Document:
    """A text, read once for any number of claims. Spans count its code points."""

    text: str
    figures: list[Figure] = field(default_factory=list[Figure])
    tables: list[Table] = field(default_factory=list[Table])
    #: All that is not in a table.
    sentences: list[Span] = field(default_factory=list[Span])
    #: The sentences that are titles or that introduce a table.
    headings: list[Span] = field(default_factory=list[Span])

    @cached_property
    def words(self) -> frozenset[str]:
        """The stems of all its words."""
        return stems_of(self.text)

    @cached_property
    def neighbours(self) -> frozenset[tuple[str, str]]:
        """Each two stems that follow one another, with at most a word such as "and" between."""
        return frozenset(pairwise(word.stem for word in read_words(self.text) if word.stem))

    @cached_property
    def years(self) -> set[int]:
        """The years that it names."""
        return {int(year) for year in _YEAR.findall(self.text)}

    @cached_property
    def currencies(self) -> frozenset[str]:
        """The currencies that it names."""
        return frozenset(read_currencies(self.text))

    @cached_property
    def units(self) -> Units:
        """The units that it states, wherever it does so."""
        return read_units(self.text)

    @cached_property
    def has_headed_figures(self) -> bool:
        """Whether a heading gives any figure its scale."""
        return any(figure.headed for figure in self.figures)

    @cached_property
    def _by_number(self) -> dict[Decimal, list[Figure]]:
        places: dict[Decimal, list[Figure]] = {}
        for figure in self.figures:
            places.setdefault(figure.quantity.number, []).append(figure)
            if figure.quantity.bracketed and figure.quantity.number:
                places.setdefault(figure.quantity.number.copy_abs(), []).append(figure)
        return places

    @cached_property
    def quantities(self) -> list[Quantity]:
        """Every number, with those that have no address: years, and numbers within names."""
        return read_quantities(self.text)

    def figures_of(self, number: Decimal) -> list[Figure]:
        """The figures that print this number."""
        return self._by_number.get(number, [])


def join_chunks(grounding: str | Sequence[str]) -> str:
    """A grounding as one text, with an empty line between its chunks."""
    return grounding if isinstance(grounding, str) else "\n\n".join(grounding)


# The claims about one grounding are neighbours.
@lru_cache(maxsize=4)
def read_document(grounding: str) -> Document:
    """Read a text, in time that is linear in its length. The result is shared: do not change it."""
    document = Document(plain_spaces(grounding))
    caption = Caption(frozenset(), Units(), Period())
    at = 0
    for grid in find_grids(document.text):
        headings = _read_prose(document, at, grid.span[0])
        caption = _caption(document.text, headings, before=caption)
        table = read_table(grid, caption._replace(words=caption.words | _title(document)))
        document.tables.append(table)
        document.figures += [figure for row in table.rows for figure in row.figures.values()]
        at = grid.span[1]
    _read_prose(document, at, len(document.text))
    return document


def _sentences(text: str, start: int, end: int) -> list[Span]:
    bullet = _BULLET.match(text, start, end)
    at = bullet.end() if bullet else start
    spans: list[Span] = []
    for stop in _SENTENCE_END.finditer(text, at, end):
        spans.append((at, stop.start() + 1))
        at = stop.end()
    return [*spans, (at, end)] if text[at:end].strip() else spans


def _is_title(line: str) -> bool:
    short = len(line) <= _LONGEST_HEADING and not line.rstrip().endswith(".")
    return short and not _AMOUNT.search(re.sub(r"\([^()]*\)", "", line))


def _read_prose(document: Document, start: int, end: int) -> list[Span]:
    """Add the figures of the lines between two tables, and return the headings among them."""
    text = document.text
    headings: list[Span] = []
    caption = Caption(_title(document), Units(), Period())
    section, block, last_end = Label(), start, start
    for line in _LINE.finditer(text, start, end):
        sentences = _sentences(text, *line.span())
        document.sentences += sentences
        listed = line[0].lstrip().startswith(("- ", "* ", "• "))
        if text.count("\n", last_end, line.start()) > 1:
            block = line.start()
            section = section if listed else Label()
        last_end = line.end()
        if sentences and not listed and _is_title(line[0]) and not _has_count(line[0]):
            headings += sentences
            section, block = read_label(text[sentences[0][0] : line.end()]), line.start()
            caption = _caption(text, headings, before=caption)
            continue
        previous = None
        for span in sentences:
            if _introduces(text[span[0] : span[1]]):
                headings.append(span)
                caption = _caption(text, headings, before=caption)
            own = caption if listed else caption._replace(units=Units())
            figures = read_sentence(text, span, Setting(own, section, block, previous))
            document.figures += figures
            previous = figures[-1] if figures else None
    document.headings += headings
    return headings


def _introduces(sentence: str) -> bool:
    """A sentence with amounts of its own speaks of those, unless it ends on a colon."""
    has_amounts = re.search(r"[$€£] ?[1-9]|[0-9],[0-9]{3}", sentence) is not None
    tells = _INTRODUCES.search(sentence) or _GIVES_A_SCALE.search(sentence)
    return sentence.endswith(":") or (not has_amounts and tells is not None)


def _title(document: Document) -> frozenset[str]:
    """The stems of the first heading, which is said of the whole document."""
    start, end = document.headings[0] if document.headings else (0, 0)
    return stems_of(document.text[start:end][:_LONGEST_HEADING])


def _has_count(line: str) -> bool:
    """Whether a short line states a figure, as "Tickets 400" does and "Note 13" does not."""
    return re.search(r"(?<![0-9'’])(?!(?:1[89]|20)[0-9]{2}|000)[0-9]{3}", line) is not None


def _caption(text: str, headings: list[Span], *, before: Caption) -> Caption:
    """What the nearest headings say. A table right after another is under the same."""
    if not headings:
        return before
    words: set[str] = set()
    units, period = Units(), Period()
    for start, end in headings[-_LONGEST_CAPTION:]:
        words |= stems_of(text[start:end])
        stated, periods = _read_heading(text[start:end])
        units = stated._replace(percent=False) if any(stated) else units
        if len(periods) == 1:
            [period] = periods
        elif periods:
            shared = {found._replace(year=0) for found in periods}
            period = shared.pop() if len(shared) == 1 else Period()
    return Caption(frozenset(words), units, period)


# Each new heading makes a caption with those before it.
@lru_cache(maxsize=4 * _LONGEST_CAPTION)
def _read_heading(heading: str) -> tuple[Units, frozenset[Period]]:
    stated = read_units(" ".join(_STATES_UNITS.findall(heading)))
    if len(heading) <= _LONGEST_HEADING and read_units(heading).scale:
        stated = read_units(heading)
    return stated, frozenset(found.period for found in read_periods(heading))
