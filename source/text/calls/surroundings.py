"""What a document says around a call's figures, and the claim does not.

The whitelist holds for the document too: a word in a figure's sentence, brackets, column heading
or notes that is neither in the claim nor known to be harmless may make it another thing. A title
or a section may be called anything, so those alone are held to lists of harmful words.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence

from ..documents import Document, Figure, Table
from ..lexicon import (
    CURRENCIES,
    GRAMMAR,
    MOVES,
    NEUTRAL,
    QUALIFIERS,
    SCALE_LETTERS,
    SCALES,
    SURROUNDINGS,
    UNITS,
    any_of,
)
from ..periods import read_periods
from ..quantities import read_currencies, read_quantities
from ..words import Span, Word, read_words, stems_of
from .naming import unsaid_name

#: How many sentences after a figure's table or sentence may be a remark on it, or a footnote.
_REMARKS, _FOOTNOTES = 3, 30
_LONGEST_SENTENCE, _LONGEST_TITLE = 2_000, 120

_PLAIN = NEUTRAL | QUALIFIERS["about"] | SURROUNDINGS["plain"] | GRAMMAR["introducing"]
_UNITS = stems_of(" ".join([*SCALES, *SCALE_LETTERS, *CURRENCIES, *UNITS]))
_EXPLAINING = re.compile(rf"\b{any_of(SURROUNDINGS['explaining'])}\b(?! tax)|, as (?!of|at)", re.I)
_HAVING = re.compile(rf"\b{any_of(SURROUNDINGS['having'])}\b")
_DETAILING = re.compile(
    rf"(?!.*\bonly\b)(?:\w+ ){{0,2}}{any_of(SURROUNDINGS['detailing'])}\b", re.IGNORECASE
)
_SOURCING = re.compile(rf"\b{any_of(SURROUNDINGS['sourcing'])}\b")
_UNREAL = re.compile(rf"\b{any_of(SURROUNDINGS['unreal'])}\b", re.IGNORECASE)
_DERIVED = re.compile(
    rf"\W*(?:amounts |the )?({any_of(SURROUNDINGS['derived'])})\b(?! to reconcile)", re.IGNORECASE
)
_UNFINISHED = re.compile(r"(\w+) (?:on|in|of|for):?\Z")
_PARTY = re.compile(r"\b(?:from|with|to) [A-Z][\w&.'’-]*(?: (?:and |& |of )?[A-Z][\w&.'’-]*)*")
_MOVED = re.compile(r" (up|down) (?:in|for|during)\b")
_KEY = re.compile(r"([^:()]+): ")
_INNER_CLAUSE = re.compile(r"\b(?!(?:of|in|at|for|and|to)\b)[A-Za-z]+ (?:the|an?|our|its|we) ")
_AFTER_THE_NAME = re.compile(r", | [-–—] | (?:of|on|in|to|from|for|by|at|with|under) ")
_NET_OF = re.compile(r"\b(?:net of|less|including|at cost|at fair value)\b")
_ANNOTATING = stems_of("remark note comment")
_QUALIFYING = stems_of("status basis")
_LENGTH = re.compile(r"\b(?!5[23] )[0-9]+[ -](?:week|month|day)s?\b")
_ESTIMATE_LETTER = re.compile(r"[0-9]{2} ?(\([EFPB]\)|[EFPBefp]\b)")
_NOTE_ROW = re.compile(r"^\W*(notes?: [^|\n]*|\.\.\.|…)", re.IGNORECASE | re.MULTILINE)
_BRACKETS = re.compile(r"\([^()]*\)|\[[^\]]*\]")
_ACRONYM = re.compile(r"\([“\"]?[A-Z&]{3,}s?[”\"]?\)")
_NO_WORD = re.compile(r"[a-z]|[ivx]+|inthousands|[*†‡§¹²³⁴+=~≈]")
_MARK = r"\((?:[0-9]|[a-z])\)|\[(?:[0-9]|[a-z])\]|\*+|[†‡§¹²³⁴]"
_MARKS = re.compile(_MARK)
_DIGIT_MARK = re.compile(r"(?<=[a-z]{3})[0-9]\b")
_FOOTNOTE = re.compile(rf"\s*({_MARK}|[0-9]\.(?= )) ?")
_REMARK = re.compile(
    r"""\(?(?:
        (?:note|nb|n\.b\.|caution|warning|correction|erratum|update)\b\ ?[:.]
      | (?:however,\ )?(?:(?:the|all|both|these|those|this|that|neither)\ )*(?:above\ |[0-9]{4}\ )?
        (?:figures?|numbers|amounts|values|data|table\ above|total\ is|two\ years)\b
      | (?:these|those|both|neither|the\ following|(?:(?:\w+\ ){1,3}for\ )?(?:fy\ ?)?[0-9]{4})
        (?:\ (?:is|are|was|were|covers?|excludes?)\b|:\ [a-z])
      | (?:that\ (?:is|was|\w+ed)|this\ (?:excludes|covers|assumes)|the\ latter|the\ former)\b
      | (?:imagine|suppose|assume|showing)\b
      | \*[0-9]{4}
      | .{0,200}\b(?:not\ comparable|[0-9]{4}\ (?:has|covers)\ \w+\ (?:months|weeks))
    )""",
    re.IGNORECASE | re.VERBOSE,
)
# These are made of words that are harmless one by one.
_UNDOING = re.compile(
    r"\b(?:all (?:but|except)|to be|(?:almost|nearly)(?= [a-z]+ed\b))\b", re.IGNORECASE
)
_CORRECTS = re.compile(r"(?:correction|erratum|update)\b", re.IGNORECASE)
_A_PART = re.compile(r"\b(?:months|weeks)\b(?! end)|\b[0-9]+ of [0-9]+\b", re.IGNORECASE)


def unread_surroundings(document: Document, claim: str, figures: Sequence[Figure]) -> str | None:
    """Why the text around the figures may make them another thing than the claim's, if it may."""
    around = _Surroundings(document, stems_of(claim), figures)
    places = [(figure.place[:100], around.of_figure(figure)) for figure in figures]
    # A count of rows has no figures.
    if not figures and len(document.tables) == 1:
        places = [("the table", around.of_table(document.tables[0]))]
    for name, parts in places:
        for part, words in parts:
            if words:
                shown = ", ".join(map(ascii, list(dict.fromkeys(words))[:6]))
                return f"nothing accounts for {shown} in the {part} of {name}"
    return None


class _Surroundings:
    """The words around a call's figures that its claim lacks."""

    def __init__(self, document: Document, said: frozenset[str], figures: Sequence[Figure]) -> None:
        self.document = document
        self.text = document.text
        self.said = said
        self.operands = figures
        self.seen: set[Span] = set()

    def of_figure(self, figure: Figure) -> Iterator[tuple[str, list[str]]]:
        """Each part of the text around a figure, with the words that nothing accounts for."""
        yield "section", self._in_title(figure.section.text)
        if figure.position is None:
            at = bisect_right(self.document.sentences, (figure.row, len(self.text)))
            span = self.document.sentences[at - 1]
            yield "sentence", self._in_sentence(span)
            yield "footnote", self._in_footnotes(span, set(_MARKS.findall(self.text, *span)))
            yield from self._of_passage(span)
            return
        table = next(found for found in self.document.tables if found.span[0] == figure.block)
        yield "label", self._in_label(figure)
        yield "row", self._in_row(figure, table)
        yield "heading", self._in_column(figure, table)
        yield "footnote", self._in_footnotes(table.span, self._marks(figure, table))
        if table.span not in self.seen:
            self.seen.add(table.span)
            yield from self.of_table(table)

    def of_table(self, table: Table) -> Iterator[tuple[str, list[str]]]:
        """The same for what is said of a whole table."""
        yield "caption", self._in_title(table.columns[0].text if table.columns else "")
        for found in _NOTE_ROW.finditer(self.text, *table.span):
            yield "notes", self._in_note(found[1]) if ":" in found[1] else [found[1]]
        yield from self._of_passage(table.span)

    def _of_passage(self, span: Span) -> Iterator[tuple[str, list[str]]]:
        yield "caption", self._in_titles_above(span)
        yield "notes", self._in_remarks(span)

    def _foreign(self, text: str) -> list[Word]:
        """The words of a text that are not in the claim, not harmless, and no number or period."""
        periods = read_periods(text)
        pieces = (*periods, *read_quantities(text, periods=periods))
        taken = {at for piece in pieces for at in range(piece.start, piece.end)}
        return [
            word
            for word in read_words(text)
            if word.stem
            and word.start not in taken
            and word.stem not in self.said
            and word.stem not in _UNITS
            and word.text not in _PLAIN
            and not (word.text[0].isdigit() or _NO_WORD.fullmatch(word.text))
        ]

    def _unsaid(self, phrases: Sequence[str]) -> list[str]:
        return [phrase for phrase in phrases if not stems_of(phrase) <= self.said]

    def _in_title(self, title: str) -> list[str]:
        phrases = _UNREAL.findall(title)
        if derived := _DERIVED.match(title):
            phrases.append(derived[1])
        return self._unsaid(phrases)

    def _in_titles_above(self, span: Span) -> list[str]:
        headings = self.document.headings
        at = bisect_left(headings, span)
        above = headings[max(at - 2, 0) : at]
        if len(above) == 2 and self._figures_in(above[0][1], above[1][0]):
            above = above[1:]
        titles = [self.text[start:end] for start, end in above]
        # A long sentence may have "below" or "following" and still introduce nothing.
        titles = [title for title in titles if len(title) < _LONGEST_TITLE or title.endswith(":")]
        return [word for title in titles for word in self._in_title(title)]

    def _in_brackets(self, label: str) -> list[str]:
        """As in "Sales (Ohio only)". Three capitals or more abbreviate the label."""
        asides = [aside for aside in _BRACKETS.findall(label) if not _ACRONYM.fullmatch(aside)]
        words = [word.text for aside in asides for word in self._foreign(aside)]
        return [word for word in words if word not in SURROUNDINGS["signs"]]

    def _in_label(self, figure: Figure) -> list[str]:
        """Loans are not "Loans in arrears", nor sales the "Sales" under "Taxes on:"."""
        label = figure.item.text
        bare = _NET_OF.split(_BRACKETS.sub("", label), maxsplit=1)[0]
        name, *rest = _AFTER_THE_NAME.split(bare, maxsplit=1)
        is_named = bool(stems_of(name)) and stems_of(name) <= self.said
        unsaid = (rest if is_named else []) + _UNFINISHED.findall(figure.section.text)
        return self._in_brackets(label) + [word.text for word in self._foreign(" ".join(unsaid))]

    def _in_row(self, figure: Figure, table: Table) -> list[str]:
        """What a column such as "Remarks" or "Status" says of a figure."""
        row = table.rows[bisect_left(table.rows, figure.row, key=lambda row: row.span[0])]
        words: list[str] = []
        for column, cell in zip(table.columns, row.cells, strict=False):
            if column.words & _ANNOTATING:
                words += [word.text for word in self._foreign(cell.text)]
            elif column.words & _QUALIFYING:
                words += self._in_title(cell.text)
        return words

    def _in_column(self, figure: Figure, table: Table) -> list[str]:
        """A period's heading may say no more than those of the other periods do."""
        heading = figure.column.text
        words = self._unsaid(_UNREAL.findall(heading))
        if not figure.column.period:
            return words + self._in_brackets(heading) + self._beside_a_name(heading)
        others = [column.text for column in table.columns[1:] if column.period]
        words += [
            word.text
            for word in self._foreign(heading)
            if not all(word.stem in stems_of(other) for other in others)
        ]
        lengths = [] if figure.period.is_short else _LENGTH.findall(heading)
        words += [length for length in lengths if not all(length in other for other in others)]
        return words + _ESTIMATE_LETTER.findall(heading)

    def _beside_a_name(self, heading: str) -> list[str]:
        """As "unpaid" is in "Unpaid fees", where the claim says "fees"."""
        named = [word for word in read_words(heading) if word.stem and word.stem in self.said]
        return [
            word.text
            for word in self._foreign(heading)
            if any(word.end + 1 == name.start or name.end + 1 == word.start for name in named)
        ]

    def _marks(self, figure: Figure, table: Table) -> set[str]:
        texts = (figure.item.text, figure.column.text, self.text[slice(*figure.span)])
        marks = set(_MARKS.findall(" ".join(texts)))
        # A cell's text is without its asterisks.
        if any(self.text.find(f" {text}*", *table.span) >= 0 for text in texts if text):
            marks.add("*")
        return marks | {f"{digit}." for digit in _DIGIT_MARK.findall(figure.item.text)}

    def _in_footnotes(self, span: Span, marks: set[str]) -> list[str]:
        words: list[str] = []
        for start, end in self._sentences_after(span, _FOOTNOTES if marks else 0):
            # A note's asterisk is taken for a bullet, and is no part of its sentence.
            line_start = self.text.rfind("\n", 0, start) + 1
            found = _FOOTNOTE.match(self.text, line_start, end)
            if found and found[1] in marks and not _DETAILING.match(self.text, found.end(), end):
                words += self._in_note(self.text[found.end() : end])
        return words

    def _in_remarks(self, span: Span) -> list[str]:
        """As in "Both figures are targets", just before or after the figures."""
        at = bisect_left(self.document.sentences, span)
        before = self.document.sentences[max(at - 1, 0) : at]
        words: list[str] = []
        for start, end in before + self._sentences_after(span, _REMARKS):
            sentence = self.text[start:end]
            introduces = end <= span[0] and sentence.endswith(":")
            if introduces or not _REMARK.match(sentence):
                continue
            has_amounts = any(found.quantity.currency for found in self._figures_in(start, end))
            if _CORRECTS.match(sentence) or not has_amounts:
                words += self._in_note(sentence)
        return words

    def _in_note(self, note: str) -> list[str]:
        """A note that gives one year a length or a unit of its own is not harmless either."""
        if _SOURCING.search(note):
            return self._in_title(note)
        note = _EXPLAINING.split(note[:_LONGEST_SENTENCE], maxsplit=1)[0]
        words = [word.text for word in self._foreign(note)] + _A_PART.findall(note)
        units = [word.text for word in read_words(note) if word.text.rstrip("s") in SCALES]
        currencies = set(read_currencies(note))
        known = {figure.quantity.currency for figure in self.operands}
        if read_periods(note) or len(set(units)) > 1:
            words += units + sorted(currencies)
        elif not _REMARK.match(note):
            words += sorted(currencies - known)
        return words

    def _in_sentence(self, span: Span) -> list[str]:
        start, end = span
        sentence = self.text[start:end]
        if len(sentence) > _LONGEST_SENTENCE or sentence.endswith("?"):
            return [sentence[-1] if sentence.endswith("?") else sentence[:40]]
        figures = self._figures_in(start, end)
        operands = [figure for figure in self.operands if figure.row == start]
        first = min(figure.quantity.start for figure in figures) - start
        last = max(figure.quantity.end for figure in operands) - start
        if cause := _EXPLAINING.search(sentence, last):
            sentence = sentence[: cause.start()]
        own = {stem for figure in operands for stem in figure.item.words}
        others = {stem for figure in figures for stem in figure.item.words} - own
        # The reader takes figures that a claim does not name only as members of a group.
        members = [figure for figure in operands if unsaid_name(figure, self.said)]
        others.update(stem for figure in members for stem in stems_of(figure.item.text))
        head = sentence[:first]
        owner_end = self._owner_end(head)
        foreign = [
            word.text
            for word in self._foreign(sentence)
            if word.stem not in others
            and word.start >= owner_end
            and not (word.text in MOVES and self._is_a_move(sentence, word))
            and word.text not in SURROUNDINGS["having"]
        ]
        denials = [word.text for word in read_words(head) if word.text in GRAMMAR["denials"]]
        foreign += _UNDOING.findall(sentence)
        moved = (_MOVED.match(self.text, figure.quantity.end) for figure in operands)
        foreign += [found[1] for found in moved if found]
        return foreign + self._unsaid(denials) + self._in_title(head[:owner_end])

    def _owner_end(self, head: str) -> int:
        """Where the words end that say whose a figure is: "the museum had", "the bid from Ash"."""
        key = _KEY.fullmatch(head)
        if key and (not stems_of(key[1]) & self.said or key[1].replace(" and ", " ").istitle()):
            return key.end()
        verb = _HAVING.search(head)
        if verb and not _INNER_CLAUSE.search(_without_periods(head[: verb.start()])):
            return verb.end()
        # Amounts in several currencies are claimed as a list, whoever each is from.
        party = _PARTY.search(head)
        is_a_list = len({figure.quantity.currency for figure in self.operands}) > 1
        return party.end() if party and is_a_list else 0

    def _is_a_move(self, sentence: str, word: Word) -> bool:
        """In "lost sales" the word is part of a name."""
        following = read_words(sentence, word.end)[:1]
        is_adjacent = bool(following) and following[0].start == word.end + 1
        names = is_adjacent and following[0].stem in self.said and following[0].text.isalpha()
        return not (names and following[0].stem)

    def _sentences_after(self, span: Span, count: int) -> list[Span]:
        at = bisect_left(self.document.sentences, (span[1], 0))
        return self.document.sentences[at : at + count]

    def _figures_in(self, start: int, end: int) -> list[Figure]:
        figures = self.document.figures
        first = bisect_left(figures, start, key=lambda figure: figure.row)
        return figures[first : bisect_left(figures, end, key=lambda figure: figure.row)]


def _without_periods(text: str) -> str:
    for found in reversed(read_periods(text)):
        text = f"{text[: found.start]},{text[found.end :]}"
    return text
