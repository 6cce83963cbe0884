"""The renderings of a statement: tables as reports print them, prose, a list or JSON."""

import json

from msgspec import Struct, field

from ..chance import between, pick
from ..page import Mention, capital, listed, markdown, separated
from ..quantity import SCALE_NAMES, grouped, plain
from .sheet import Line, Sheet
from .writer import Writer

# Each is a method of _Text, with how often it is drawn.
_WEIGHTS = {
    "table": 14,
    "table_and_prose": 4,
    "periods_in_rows": 2,
    "prose": 2,
    "tabbed": 1,
    "bullets": 1,
    "records": 1,
}
_RENDERINGS = [name for name, weight in _WEIGHTS.items() for _ in range(weight)]


class Outline(Struct):
    """What a statement prints besides its lines."""

    #: One for each period, oldest first.
    headers: list[str]
    #: A heading over all the periods.
    banner: str
    #: One for each part, if there are several.
    columns: list[str]
    #: The day on which its years end, which the headers or the banner may print.
    year_end: str = ""
    #: Section headings, by the index of their first line.
    headings: dict[int, str] = field(default_factory=dict)


def render_statement(sheet: Sheet, outline: Outline, writer: Writer) -> None:
    """Choose a rendering for a sheet, and write its grounding."""
    rendering = sheet.rendering = _choose_rendering(sheet, outline, writer)
    text = _Text(sheet, outline, writer)
    body = getattr(text, rendering)()
    if outline.year_end not in body:
        # A claim must not give a date that its grounding lacks.
        for period in sheet.periods:
            opening = "the year" if period.name.isdigit() else "fiscal year"
            period.long = f"{opening} {period.name[-4:]}"

    title = sheet.title
    opens_with_acronym = title[1:2].isupper()
    heading = writer.sentence(
        "prose_heading" if rendering in ("prose", "bullets") else "heading",
        org=sheet.org,
        title=title,
        lower=title if opens_with_acronym else title[0].lower() + title[1:],
        upper=title.upper(),
        note=str(between(writer.rng, 2, 24)),
        unit=f" {text.unit_note()}" if text.unit_pending else "",
    )
    writer.finish(heading, body)


def _choose_rendering(sheet: Sheet, outline: Outline, writer: Writer) -> str:
    if outline.columns:
        return "breakdown"
    if writer.difficulty == "easy":
        # A small model learns to read a table's rows and columns far sooner from plain ones.
        return "table"
    rendering = pick(writer.rng, _RENDERINGS)
    if rendering == "periods_in_rows" and (len(sheet.lines) > 7 or len(outline.headings) > 1):
        return "table"
    if rendering == "prose" and len(sheet.lines) > 9:
        return "table"
    return rendering


class _Text:
    """One report's habits of printing, and the renderings that follow them."""

    def __init__(self, sheet: Sheet, outline: Outline, writer: Writer) -> None:
        rng = self.rng = writer.rng
        self.sheet = sheet
        self.outline = outline
        self.writer = writer
        self.mark = writer.page.mark
        #: The periods as printed. Reports put the newest first, so position tells nothing of age.
        self.order = list(range(len(sheet.periods)))
        if rng.random() < 0.9:
            self.order.reverse()
        self.brackets = rng.random() < 0.75
        self.symbol_throughout = rng.random() < 0.2
        self.footnotes = 0
        self.nil = pick(rng, "——–-")
        symbol = sheet.unit.symbol
        self.symbol = pick(rng, (symbol, symbol, symbol + " ", "")) if symbol else ""
        #: The cells do not show the unit, and nothing else has yet.
        self.unit_pending = sheet.unit.scale > 1 or not self.symbol

    def unit_note(self) -> str:
        """The words that give the table's unit: evidence for a number restated in another scale."""
        self.unit_pending = False
        unit = self.sheet.unit
        measure = unit.noun.strip() or unit.symbol
        if unit.scale == 1:
            return f"({measure})"
        note = self.sheet.scale_note = Mention(SCALE_NAMES[unit.scale].strip() + "s")
        scale = self.mark(note)
        if unit.noun:
            notes = [f"{scale} of {measure}", f"{measure}, in {scale}"]
        elif self.symbol:
            notes = [f"in {scale}", f"In {scale}", f"amounts in {scale}", f"{measure} in {scale}"]
        else:
            notes = [f"{measure} in {scale}", f"in {scale} of {measure}"]
        return f"({pick(self.rng, notes)})"

    def cell(self, line: Line, fact: Mention, symbol: str = "", scale: str = "") -> str:
        if line.kind == "rate":
            return self.mark(fact, fact.text + "%")
        if not fact.units:
            return self.mark(fact, self.nil)
        digits = grouped(fact.units, self.sheet.unit.places)
        if fact.units > 0:
            return self.mark(fact, symbol + digits + scale)
        if self.brackets:
            return self.mark(fact, f"{symbol}({digits}){scale}")
        return self.mark(fact, f"-{symbol.strip()}{digits}{scale}")

    def worded(self, line: Line, period: int) -> str:
        """A figure as a sentence has it, with its whole unit."""
        unit, fact = self.sheet.unit, line.cells[period][0]
        if line.kind == "rate":
            return self.cell(line, fact)
        if not fact.units:
            return self.mark(fact, f"{unit.symbol}0") + unit.noun
        return self.cell(line, fact, unit.symbol, SCALE_NAMES[unit.scale]) + unit.noun

    def symbol_for(self, index: int, line: Line) -> str:
        return self.symbol if index == 0 or line.kind == "total" or self.symbol_throughout else ""

    def label(self, line: Line) -> str:
        """A row's first cell."""
        label = line.label
        choice = self.rng.random()
        if line.kind == "total" and choice < 0.3:
            return "Total"
        if line.kind in ("subtotal", "total") and choice > 0.87:
            return ""
        if line.kind == "item" and choice < 0.07:
            self.footnotes += 1
            return f"{label} ({self.footnotes})"
        return label

    def labelled(self, line: Line, label: str) -> str:
        """A line's label, marked. A line that has none is cited by one of its figures."""
        if not label:
            line.printed = line.cells[0][0]
            return ""
        line.printed = Mention(label)
        return self.mark(line.printed)

    def rows(self, lines: list[Line]) -> list[list[str]]:
        """A table of these lines, now and then with columns of shares or of changes."""
        outline = self.outline
        headers = [outline.headers[period] for period in self.order]
        extra = self.rng.random() if self.writer.difficulty != "easy" else 1
        shares_of = None
        if extra < 0.08 and len(headers) < 4:
            shares_of = next((line for line in lines if line.kind == "total"), None)
        with_changes = 0.08 <= extra < 0.22 and len(headers) == 2
        if shares_of:
            headers = [cell for header in headers for cell in (header, "% of total")]
        if with_changes:
            headers += ["Change", "% Change"]

        rows = self.header_rows(headers)
        for index, line in enumerate(self.sheet.lines):
            if index in outline.headings:
                rows.append([outline.headings[index] + ":", *[""] * len(headers)])
            if line not in lines:
                continue
            symbol = self.symbol_for(index, line)
            row = [self.labelled(line, self.label(line))]
            for period in self.order:
                row.append(self.cell(line, line.cells[period][0], symbol))
                if shares_of:
                    row.append(self.share_cell(line, shares_of, period))
            if with_changes:
                row += self.change_cells(line)
            rows.append(row)
        return rows

    def share_cell(self, line: Line, total: Line, period: int) -> str:
        if line is not total and total not in line.within:
            return ""
        return self.percent(line.cells[period][0].units, total.cells[period][0].units)

    def change_cells(self, line: Line) -> list[str]:
        if line.kind == "rate":
            return ["", ""]
        old = line.cells[0][0].units
        change = line.cells[1][0].units - old
        amount = self.signed(grouped(change, self.sheet.unit.places), change)
        return [amount, self.percent(change, old)]

    def signed(self, digits: str, sign: int) -> str:
        if sign >= 0:
            return digits
        return f"({digits})" if self.brackets else f"-{digits}"

    def percent(self, top: int, base: int) -> str:
        if base <= 0:
            return "n/m"
        tenths = round(abs(top) * 1000 / base)
        return self.signed(plain(tenths, 1), top) + "%"

    def header_rows(self, headers: list[str]) -> list[list[str]]:
        """The headers, with the banner above them and perhaps the unit beside or below them."""
        rng, unit = self.rng, self.sheet.unit
        blank = [""] * len(headers)
        rows = [["", *headers]]
        if self.outline.banner and not self.outline.columns:
            rows.insert(0, ["", *blank])
            rows[0][between(rng, 0, min(2, len(headers)))] = self.outline.banner
        place = rng.random()
        if not self.unit_pending:
            return rows
        if place < 0.2:
            rows[-1][0] = self.unit_note()
        elif place < 0.35:
            rows.append(["", self.unit_note(), *blank[1:]])
        elif place < 0.55 and unit.symbol and unit.scale > 1 and "%" not in "".join(headers):
            rows.append(self.unit_row(len(headers)))
        return rows

    def unit_row(self, columns: int) -> list[str]:
        """A row that has a unit such as "£m" under every header."""
        unit = self.sheet.unit
        self.unit_pending = False
        self.symbol = ""
        suffixes = ("m", " million") if unit.scale > 1000 else ("000", "'000", "’000")
        note = self.sheet.scale_note = Mention(unit.symbol + pick(self.rng, suffixes))
        return ["", self.mark(note), *[note.text] * (columns - 1)]

    def table(self) -> str:
        return markdown(self.rows(self.sheet.lines))

    def tabbed(self) -> str:
        return separated(self.rows(self.sheet.lines), "\t")

    def table_and_prose(self) -> str:
        lines = self.sheet.lines
        # Lines outside the total can leave the table without upsetting its sums; so can the total.
        outside = [line for line in lines if line.kind in ("net", "rate")] or lines[-1:]
        table = markdown(self.rows([line for line in lines if line not in outside]))
        prose = " ".join([self.sentence(line) for line in outside])
        return f"{prose}\n\n{table}" if self.rng.random() < 0.5 else f"{table}\n\n{prose}"

    def periods_in_rows(self) -> str:
        lines = self.sheet.lines
        corner = self.outline.banner or self.sheet.period_noun.title()
        rows = [[corner, *[self.labelled(line, line.label) for line in lines]]]
        if self.outline.headings:
            rows.insert(0, ["", self.outline.headings[0], *[""] * (len(lines) - 1)])
        order = self.order if self.rng.random() < 0.5 else reversed(self.order)
        for period in order:
            cells = [self.cell(line, line.cells[period][0], self.symbol) for line in lines]
            rows.append([self.outline.headers[period], *cells])
        return markdown(rows)

    def breakdown(self) -> str:
        sheet, outline = self.sheet, self.outline
        parts = list(range(len(outline.columns)))
        if self.rng.random() < 0.4:
            parts.insert(0, parts.pop())
        blank = [""] * len(parts)
        labels = [self.labelled(line, self.label(line)) for line in sheet.lines]
        sheet.part_headings = [Mention(column) for column in outline.columns]
        rows = self.header_rows([self.mark(sheet.part_headings[part]) for part in parts])
        place = self.rng.random() if len(self.order) == 1 else 1
        for period in self.order:
            when = f"{outline.banner} {outline.headers[period]}".strip()
            if place < 0.45 and not rows[0][0]:
                rows[0][0] = when
            elif place < 0.85:
                rows.insert(0, ["", *blank])
                rows[0][between(self.rng, 1, len(parts))] = when
            else:
                rows.append([when, *blank])
            for index, line in enumerate(sheet.lines):
                if index in outline.headings:
                    rows.append([outline.headings[index] + ":", *blank])
                symbol = self.symbol_for(index, line)
                cells = [self.cell(line, line.cells[period][part], symbol) for part in parts]
                rows.append([labels[index], *cells])
        return markdown(rows)

    def sentence(self, line: Line) -> str:
        name, periods = line.names[0], self.sheet.periods
        slots = {"org": self.sheet.org, "item": self.labelled(line, name.text), "was": name.was}
        if len(periods) == 2 and self.rng.random() < 0.5:
            values = {"old": self.worded(line, 0), "new": self.worded(line, 1)}
            return self.writer.sentence(
                "two_periods", before=periods[0].name, after=periods[1].name, **values, **slots
            )
        values = listed([self.worded(line, period) for period in self.order])
        named = listed([periods[period].name for period in self.order])
        return self.writer.sentence("series", values=values, periods=named, **slots)

    def prose(self) -> str:
        self.unit_pending = False
        return " ".join([self.sentence(line) for line in self.sheet.lines])

    def bullets(self) -> str:
        self.unit_pending = False
        blocks: list[str] = []
        for period in self.order:
            block = [self.outline.headers[period]]
            for line in self.sheet.lines:
                label = self.labelled(line, capital(line.names[0].text))
                block.append(f"- {label}: {self.worded(line, period)}")
            blocks.append("\n".join(block))
        return "\n\n".join(blocks)

    def records(self) -> str:
        self.unit_pending = True
        self.symbol = ""
        records: list[str] = []
        for line in self.sheet.lines:
            name = line.names[0].text
            if line.kind == "rate":
                name += " (%)"
            escaped = json.dumps(name, ensure_ascii=False)[1:-1]
            fields = [f'"item": "{self.labelled(line, escaped)}"']
            for period in self.order:
                value = self.mark(line.cells[period][0])
                fields.append(f'"{self.outline.headers[period]}": {value}')
            records.append("  {" + ", ".join(fields) + "}")
        return "[\n" + ",\n".join(records) + "\n]"
