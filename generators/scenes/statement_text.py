"""The renderings of a statement: tables as reports print them, prose, a list or JSON."""

import json

from msgspec import Struct, field

from ..chance import between, pick
from ..domain import Phrase
from ..page import Mention, capital, listed, markdown, separated
from ..quantity import SCALE_NAMES, grouped, plain
from .document import Writer
from .sheet import Line, Sheet

_RENDERINGS = (
    *["table"] * 14,
    *["table_and_prose"] * 4,
    *["periods_in_rows"] * 2,
    *["prose"] * 2,
    *("tabbed", "bullets", "records"),
)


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
    rng = writer.rng
    # A small model learns to read a table's rows and columns far sooner from plain ones.
    rendering = (
        "breakdown"
        if outline.columns
        else "table"
        if writer.difficulty == "easy"
        else pick(rng, _RENDERINGS)
    )
    narrow = len(sheet.lines) <= 7 and len(outline.headings) <= 1
    if (rendering == "periods_in_rows" and not narrow) or (
        rendering == "prose" and len(sheet.lines) > 9
    ):
        rendering = "table"
    text = _Text(sheet, outline, writer)
    body = getattr(text, rendering)()
    sheet.rendering = rendering
    if outline.year_end not in body:
        # A claim must not give a date that its grounding lacks.
        for period in sheet.periods:
            period.long = (
                f"the year {period.name}"
                if period.name.isdigit()
                else f"fiscal year {period.name[-4:]}"
            )
    title = sheet.title
    heading = writer.sentence(
        "prose_heading" if rendering in ("prose", "bullets") else "heading",
        org=sheet.org,
        title=title,
        lower=title if title[1:2].isupper() else title[0].lower() + title[1:],
        upper=title.upper(),
        note=str(between(rng, 2, 24)),
        unit=f" {text.unit_note()}" if text.unit_pending else "",
    )
    writer.finish(heading, body)


class _Text:
    def __init__(self, sheet: Sheet, outline: Outline, writer: Writer) -> None:
        rng = self.rng = writer.rng
        self.sheet, self.outline, self.writer, self.mark = sheet, outline, writer, writer.page.mark
        # Reports put the newest period first, so position must not decide old and new.
        self.order = list(range(len(sheet.periods)))[:: -1 if rng.random() < 0.9 else 1]
        self.labels = [line.label for line in sheet.lines]
        self.brackets = rng.random() < 0.75
        self.symbol_throughout = rng.random() < 0.2
        self.footnotes = 0
        self.nil = pick(rng, "——–-")
        self.symbol = sheet.unit.symbol and pick(
            rng, (sheet.unit.symbol, sheet.unit.symbol, sheet.unit.symbol + " ", "")
        )
        self.unit_pending = sheet.unit.scale > 1 or not self.symbol

    def unit_note(self) -> str:
        """The words that give the table's unit, which are evidence for a number restated in another scale."""
        self.unit_pending = False
        unit = self.sheet.unit
        measure = unit.noun.strip() or unit.symbol
        if unit.scale == 1:
            return f"({measure})"
        note = self.sheet.scale_note = Mention(SCALE_NAMES[unit.scale].strip() + "s")
        scale = self.mark(note)
        if unit.noun:
            return pick(self.rng, (f"({scale} of {measure})", f"({measure}, in {scale})"))
        if self.symbol:
            return pick(
                self.rng,
                (
                    f"(in {scale})",
                    f"(In {scale})",
                    f"(amounts in {scale})",
                    f"({measure} in {scale})",
                ),
            )
        return pick(self.rng, (f"({measure} in {scale})", f"(in {scale} of {measure})"))

    def cell(self, line: Line, fact: Mention, symbol: str = "", scale: str = "") -> str:
        if line.kind == "rate":
            return self.mark(fact, fact.text + "%")
        if not fact.units:
            return self.mark(fact, self.nil)
        digits = grouped(fact.units, self.sheet.unit.places)
        if fact.units > 0:
            return self.mark(fact, symbol + digits + scale)
        return self.mark(
            fact,
            f"{symbol}({digits}){scale}" if self.brackets else f"-{symbol.strip()}{digits}{scale}",
        )

    def worded(self, line: Line, period: int) -> str:
        unit, fact = self.sheet.unit, line.cells[period][0]
        if line.kind == "rate":
            return self.cell(line, fact)
        if not fact.units:
            return self.mark(fact, f"{unit.symbol}0") + unit.noun
        return self.cell(line, fact, unit.symbol, SCALE_NAMES[unit.scale]) + unit.noun

    def symbol_for(self, index: int, line: Line) -> str:
        return self.symbol if index == 0 or line.kind == "total" or self.symbol_throughout else ""

    def label(self, line: Line) -> str:
        """A row's first cell. A label that no other row has lets claims point at the row."""
        label = line.label
        if (
            line.kind == "item"
            and self.labels.count(label) == 1
            and all(name.text != label for name in line.names)
        ):
            line.names += [
                Phrase(f'the "{label}" line' if "," in label else f"the {label} line")
            ] * 2
        choice = self.rng.random()
        if line.kind == "total" and choice < 0.3:
            return "Total"
        if line.kind in ("subtotal", "total") and choice > 0.87:
            return ""
        if line.kind == "item" and choice < 0.07:
            self.footnotes += 1
            return f"{label} ({self.footnotes})"
        return label

    def rows(self, lines: list[Line]) -> list[list[str]]:
        rng, sheet, outline = self.rng, self.sheet, self.outline
        headers = [outline.headers[period] for period in self.order]
        extra = rng.random() if self.writer.difficulty != "easy" else 1
        total = next((line for line in lines if line.kind == "total"), None)
        shares = total if extra < 0.08 and len(headers) < 4 else None
        changes = 0.08 <= extra < 0.22 and len(headers) == 2
        if shares:
            headers = [cell for header in headers for cell in (header, "% of total")]
        headers += ["Change", "% Change"] if changes else []
        rows = self.header_rows(headers)
        for index, line in enumerate(sheet.lines):
            if index in outline.headings:
                rows.append([outline.headings[index] + ":", *[""] * len(headers)])
            if line not in lines:
                continue
            symbol = self.symbol_for(index, line)
            row = [self.label(line)]
            for period in self.order:
                row.append(self.cell(line, line.cells[period][0], symbol))
                if shares:
                    counted = line is shares or shares in line.within
                    row.append(
                        self.percent(line.cells[period][0].units, shares.cells[period][0].units)
                        * counted
                    )
            if changes:
                old, new = line.cells[0][0].units, line.cells[1][0].units
                moved = [
                    self.signed(grouped(new - old, sheet.unit.places), new - old),
                    self.percent(new - old, old),
                ]
                row += ["", ""] if line.kind == "rate" else moved
            rows.append(row)
        return rows

    def signed(self, digits: str, sign: int) -> str:
        return digits if sign >= 0 else f"({digits})" if self.brackets else f"-{digits}"

    def percent(self, top: int, base: int) -> str:
        return (
            self.signed(plain(round(abs(top) * 1000 / base), 1), top) + "%" if base > 0 else "n/m"
        )

    def header_rows(self, headers: list[str]) -> list[list[str]]:
        rng, unit, banner = self.rng, self.sheet.unit, self.outline.banner
        rows, blank = [["", *headers]], [""] * len(headers)
        if banner and not self.outline.columns:
            rows.insert(0, ["", *blank])
            rows[0][between(rng, 0, min(2, len(headers)))] = banner
        place = rng.random()
        if self.unit_pending and place < 0.2:
            rows[-1][0] = self.unit_note()
        elif self.unit_pending and place < 0.35:
            rows.append(["", self.unit_note(), *blank[1:]])
        elif (
            self.unit_pending
            and place < 0.55
            and unit.symbol
            and unit.scale > 1
            and "%" not in "".join(headers)
        ):
            self.unit_pending, self.symbol = False, ""
            suffix = (
                pick(rng, ("m", " million"))
                if unit.scale > 1000
                else pick(rng, ("000", "'000", "’000"))
            )
            note = self.sheet.scale_note = Mention(unit.symbol + suffix)
            rows.append(["", self.mark(note), *[note.text] * (len(headers) - 1)])
        return rows

    def table(self) -> str:
        return markdown(self.rows(self.sheet.lines))

    def tabbed(self) -> str:
        return separated(self.rows(self.sheet.lines), "\t")

    def table_and_prose(self) -> str:
        lines = self.sheet.lines
        # Lines outside the total can leave the table without upsetting its sums; so can the total itself.
        outside = [line for line in lines if line.kind in ("net", "rate")] or lines[-1:]
        table = markdown(self.rows([line for line in lines if line not in outside]))
        prose = " ".join([self.sentence(line) for line in outside])
        return f"{prose}\n\n{table}" if self.rng.random() < 0.5 else f"{table}\n\n{prose}"

    def periods_in_rows(self) -> str:
        lines = self.sheet.lines
        rows = [
            [self.outline.banner or self.sheet.period_noun.title(), *(line.label for line in lines)]
        ]
        if self.outline.headings:
            rows.insert(0, ["", self.outline.headings[0], *[""] * (len(lines) - 1)])
        for period in self.order[:: pick(self.rng, (1, -1))]:
            cells = [self.cell(line, line.cells[period][0], self.symbol) for line in lines]
            rows.append([self.outline.headers[period], *cells])
        return markdown(rows)

    def breakdown(self) -> str:
        sheet, outline = self.sheet, self.outline
        parts = list(range(len(outline.columns)))
        if self.rng.random() < 0.4:
            parts.insert(0, parts.pop())
        blank, labels = [""] * len(parts), [self.label(line) for line in sheet.lines]
        rows = self.header_rows([outline.columns[part] for part in parts])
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
                rows.append(
                    [
                        labels[index],
                        *[self.cell(line, line.cells[period][part], symbol) for part in parts],
                    ]
                )
        return markdown(rows)

    def sentence(self, line: Line) -> str:
        name, periods = line.names[0], self.sheet.periods
        slots = {"org": self.sheet.org, "item": name.text, "was": name.was}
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
        return "\n\n".join(
            f"{self.outline.headers[period]}\n"
            + "\n".join(
                [
                    f"- {capital(line.names[0].text)}: {self.worded(line, period)}"
                    for line in self.sheet.lines
                ]
            )
            for period in self.order
        )

    def records(self) -> str:
        self.unit_pending, self.symbol = True, ""
        records: list[str] = []
        for line in self.sheet.lines:
            name = line.names[0].text + " (%)" * (line.kind == "rate")
            cells = [
                f'"{self.outline.headers[period]}": {self.mark(line.cells[period][0])}'
                for period in self.order
            ]
            records.append(
                f'  {{"item": {json.dumps(name, ensure_ascii=False)}, {", ".join(cells)}}}'
            )
        return "[\n" + ",\n".join(records) + "\n]"
