"""A grounding as the reader has it, and the figures that a claim's names and periods mean."""

from bisect import bisect_right
from functools import cached_property, lru_cache

from ...source.text.calls.findings import Unread
from ...source.text.documents import Figure, Row, Table, read_document
from ...source.text.quantities import read_currencies
from ...source.text.words import Span, stems_of
from ...source.trajectory import Evidence
from ..reading import Fault, Reading
from .naming import Address, address_of, fit, is_named_better, words_of
from .parts import Phrase


class Grounding:
    """Read once for all the rows of a group. Its methods raise Unread where they cannot tell."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.document = read_document(text)
        self._figures = sorted(self.document.figures, key=lambda figure: figure.quantity.start)
        self._starts = [figure.quantity.start for figure in self._figures]
        self._named: dict[Phrase, list[Figure]] = {}

    @cached_property
    def lowered(self) -> str:
        """The text without capitals."""
        return self.text.casefold()

    def figure(self, reading: Reading, argument: str) -> Figure:
        """The figure at a piece of evidence."""
        _, span = reading.locate(argument)
        figure = self.figure_at(span)
        if figure is None:
            shown = self.text[span.start : span.end]
            raise Unread(f"the reader finds no address for {argument}, {shown!a}")
        return figure

    def figure_at(self, span: Evidence) -> Figure | None:
        """The figure that a span overlaps, if any."""
        at = bisect_right(self._starts, span.end - 1) - 1
        return (
            self._figures[at] if at >= 0 and self._figures[at].quantity.end > span.start else None
        )

    def figures(self, reading: Reading, argument: str) -> list[Figure]:
        """The figures at a list of evidence, or at a single piece."""
        names = [argument] if argument in reading.spans else reading.items(argument)
        return [self.figure(reading, name) for name in names]

    def table_at(self, at: int) -> Table | None:
        """The table that a position lies in."""
        for table in self.document.tables:
            if table.span[0] <= at < table.span[1]:
                return table
        return None

    def row_at(self, at: int) -> Row | None:
        """The row in one of whose cells a position lies."""
        table = self.table_at(at)
        for row in table.rows if table else ():
            if row.span[0] <= at < row.span[1]:
                return row if any(cell.start <= at < cell.end for cell in row.cells) else None
        return None

    def column_at(self, heading: Span) -> tuple[Table, int] | None:
        """The table and the position of the column that has this heading."""
        table = self.table_at(heading[0])
        if table is None or self.row_at(heading[0]):
            return None
        wanted = self.text[heading[0] : heading[1]].replace("_", " ")
        texts = [column.text for column in table.columns]
        if wanted in texts:
            return table, texts.index(wanted)
        # A column's text takes in the banner above its heading, and the unit below.
        holding = [text for text in texts[1:] if f" {wanted} " in f" {text} "]
        if not holding:
            raise Unread(f"the reader finds no column {wanted!a}")
        return table, texts.index(min(holding, key=len))

    def sentence_at(self, at: int) -> Span:
        """The sentence, or the line of a list, that a position lies in."""
        for start, end in self.document.sentences:
            if start <= at < end:
                return start, end
        raise Unread(f"the reader finds no sentence at {self.text[at : at + 30]!a}")

    def named(self, name: Phrase) -> list[Figure]:
        """The figures, of any period, that a name means. Raises Fault if it fits others better."""
        if name not in self._named:
            self._named[name] = self._cited(name, name.label) if name.label else self._quoted(name)
        return self._named[name]

    def _cited(self, name: Phrase, label: Span) -> list[Figure]:
        if column := self.column_at(label):
            figures = _in_column(*column)
        else:
            figures = self._line(label)
            if name.column:
                figures = self._under(figures, name.column)
        if not figures:
            raise Unread(f"the reader finds no figures for {self.text[label[0] : label[1]]!a}")
        printed = self.text[label[0] : label[1]]
        self._check_rivals(name, figures, printed)
        if name.scope:
            self._check_rivals(Phrase(f"{name.text} {name.scope}"), figures, printed)
        return figures

    def _under(self, figures: list[Figure], heading: Span) -> list[Figure]:
        column = self.column_at(heading)
        if column is None:
            raise Fault(f"{self.text[heading[0] : heading[1]]!a} heads no column")
        return [figure for figure in figures if figure.position == column[1]]

    def _line(self, label: Span) -> list[Figure]:
        """A line's figures. A table or a list may print the line again for each period."""
        if row := self.row_at(label[0]):
            table = self.table_at(label[0])
            rows = [other for other in table.rows if _is_same_line(row, other)] if table else []
            return [figure for other in rows for figure in other.figures.values()]
        start, _ = self.sentence_at(label[0])
        opening = self.text[start : label[1]] + ":"
        is_listed = self.text.startswith(opening, start)
        figures: list[Figure] = []
        for figure in self._figures:
            in_line = (
                self.text.startswith(opening, figure.row) if is_listed else figure.row == start
            )
            is_in_label = label[0] - start <= figure.quantity.start - figure.row < label[1] - start
            # In "rose by 5, or 4%, to 130", only the last is one of the line's figures.
            if in_line and not is_in_label and not figure.movement:
                figures.append(figure)
        return figures

    def _check_rivals(self, name: Phrase, figures: list[Figure], label: str) -> None:
        """A paraphrase cannot be proven, but it must not be another line's own name."""
        own = figures[0]
        if self._labels_only_another_row(name.text, own, label):
            raise Fault(f"{name.text!a} is another row's label, and not that of {own.place!a}")
        if stems_of(name.text) <= own.names:
            return
        for rival in self._addresses:
            if is_named_better(name.text, rival, own, label) and rival not in figures:
                raise Fault(f"{name.text!a} names {rival.place!a} better than {own.place!a}")

    def _labels_only_another_row(self, name: str, own: Figure, label: str) -> bool:
        """Whether a name is the label of some row, and has no word of its own row's labels."""
        if name.casefold() not in self._row_labels or name.casefold() == label.casefold():
            return False
        return stems_of(name).isdisjoint(stems_of(f"{label} {own.item.text} {own.section.text}"))

    @cached_property
    def _row_labels(self) -> set[str]:
        rows = [row for table in self.document.tables for row in table.rows]
        return {row.cells[0].text.casefold() for row in rows if row.figures}

    @cached_property
    def _addresses(self) -> list[Figure]:
        """One figure for each set of words that names any."""
        return list({figure.names: figure for figure in self._figures}.values())

    def _quoted(self, name: Phrase) -> list[Figure]:
        """The figures of a table whose labels a name repeats best."""
        fits = {figure: fit(name.text, address) for figure, address in self._cells.items()}
        best = max(fits.values(), default=(0, 0, 0))
        if not best[0]:
            raise Unread(f"no label of the grounding has a word of {name.text!a}")
        return [figure for figure, found in fits.items() if found == best]

    @cached_property
    def _cells(self) -> dict[Figure, Address]:
        rows = [row for table in self.document.tables for row in table.rows]
        return {
            figure: address_of(figure, row)
            for row in rows
            for figure in row.figures.values()
            if figure.item_span != figure.span
        }

    def check_column(self, name: Phrase, table: Table, position: int) -> None:
        """Words for one column of a list must not be the heading of another."""
        own, numeric = table.columns[position], table.rows[0].figures
        for at, rival in enumerate(table.columns):
            is_alike = at != position and at in numeric and position in numeric
            if is_alike and name.text.casefold() == rival.text.casefold():
                raise Fault(f"{name.text!a} names the column {rival.text!a}, not {own.text!a}")

    def alike(self, first: Figure) -> list[Figure]:
        """The figures that are printed as this one is: in its table, list or paragraph."""
        figures = [f for f in self._figures if f.block == first.block and not f.movement]
        if first.position is not None and first.column.total:
            return [figure for figure in figures if figure.column.total]
        return [figure for figure in figures if not figure.column.total]

    def check_quote(self, quote: str) -> None:
        """The grounding must have a quote's words, or the currency that it names."""
        if quote.casefold() in self.lowered:
            return
        codes = read_currencies(quote)
        is_currency = codes and all(code in self.text for code in codes)
        if not is_currency and not words_of(quote) <= self.document.words:
            raise Unread(f"the grounding does not say {quote!a}")


def _in_column(table: Table, position: int) -> list[Figure]:
    return [row.figures[position] for row in table.rows if position in row.figures]


def _is_same_line(row: Row, other: Row) -> bool:
    if row is other:
        return True
    if row.cells[0].text != other.cells[0].text or row.section.words != other.section.words:
        return False
    periods = {figure.period for figure in row.figures.values()}
    return not any(figure.period in periods for figure in other.figures.values())


# A group's rows are neighbours.
read_grounding = lru_cache(maxsize=2)(Grounding)
