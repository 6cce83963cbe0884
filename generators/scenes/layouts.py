"""The layouts of a sheet: tables as reports print them, prose, a list or JSON."""

import json

from ..chance import between, pick
from ..page import Mention, capital, listed, markdown, separated
from ..quantity import SCALE_NAMES, grouped, plain
from .commentary import Commentary
from .report import Report
from .sheet import Line


class Layouts:
    """One report's habits of printing, and a method for each rendering that follows them."""

    def __init__(self, report: Report, commentary: Commentary) -> None:
        rng = self.rng = report.rng
        sheet = self.sheet = report.sheet
        self.report = report
        self.timeline = report.timeline
        self.writer = report.writer
        self.commentary = commentary
        self.mark = report.writer.page.mark
        #: The periods as printed. Reports put the newest first, so position tells nothing of age.
        self.order = list(range(len(sheet.periods)))
        if rng.random() < 0.9:
            self.order = [1, 0, 3, 2] if self.timeline.quarters_to_date else self.order[::-1]
        #: What sets "$", ")" and "%" apart from their number. A filing gives each its own cell.
        self.gap = " | " if report.rendering == "filing" else ""
        self.brackets = bool(self.gap) or rng.random() < 0.75
        self.symbol_throughout = rng.random() < 0.2
        #: The notes that the printed labels refer to.
        self.footnotes: list[str] = []
        self.footnote_marks = pick(rng, ("123", "123", "abc"))
        self.nil = pick(rng, "——–-")
        symbol = sheet.unit.symbol
        self.symbol = pick(rng, (symbol, symbol, symbol + " ", "")) if symbol else ""
        if self.gap:
            self.symbol = symbol
        #: The cells do not show the unit, and nothing else has yet.
        self.unit_pending = sheet.unit.scale > 1 or not self.symbol
        self.has_per_share = any(line.kind == "per_share" for line in sheet.lines)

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
        exception = pick(self.rng, (", except per share data", ", except per-share amounts"))
        return f"({pick(self.rng, notes)}{exception if self.has_per_share else ''})"

    def _cell(self, line: Line, fact: Mention, symbol: str = "", scale: str = "") -> str:
        gap = self.gap
        if line.kind == "rate":
            return f"{self.mark(fact)}{gap}%" if gap else self.mark(fact, fact.text + "%")
        if not fact.units:
            return self.mark(fact, self.nil)
        digits = grouped(fact.units, fact.places)
        if gap:
            shown = self.mark(fact, digits if fact.units > 0 else f"({digits}{gap})")
            return symbol + gap + shown if symbol else shown
        if fact.units > 0:
            return self.mark(fact, symbol + digits + scale)
        if self.brackets:
            return self.mark(fact, f"{symbol}({digits}){scale}")
        return self.mark(fact, f"-{symbol.strip()}{digits}{scale}")

    def _worded(self, line: Line, period: int) -> str:
        """A figure as a sentence has it, with its whole unit."""
        unit, fact = self.sheet.unit, line.cells[period][0]
        if line.kind == "rate":
            return self._cell(line, fact)
        scale, noun = SCALE_NAMES[unit.scale], self.commentary.noun(line)
        if not fact.units:
            return self.mark(fact, f"{unit.symbol}0") + noun
        if fact.units < 0 and not unit.symbol:
            # In a sentence, brackets around a bare number are an aside.
            return self.mark(fact, f"-{grouped(fact.units, fact.places)}{scale}") + noun
        return self._cell(line, fact, unit.symbol, scale) + noun

    def _symbol_for(self, index: int, line: Line) -> str:
        is_marked = index == 0 or line.kind in ("total", "per_share") or self.symbol_throughout
        return self.symbol if is_marked and line.kind != "shares" else ""

    def _label(self, line: Line) -> str:
        """A row's first cell, now and then with a footnote."""
        choice = self.rng.random()
        may_have_note = self.writer.difficulty != "easy" and len(self.footnotes) < 3
        if choice < 0.09 and may_have_note and (note := self.commentary.footnote(line)):
            reference = f"({self.footnote_marks[len(self.footnotes)]})"
            self.footnotes.append(f"{reference} {note}")
            return f"{line.label} {reference}"
        if self.report.is_accounts:
            return line.label
        if line.kind == "total" and choice < 0.3:
            return "Total"
        if line.kind in ("subtotal", "total") and choice > 0.93 and not self.gap:
            return ""
        return line.label

    def _labelled(self, line: Line, label: str) -> str:
        """A line's label, marked. A line that has none is cited by one of its figures."""
        if not label:
            line.printed = line.cells[0][0]
            return ""
        line.printed = Mention(label)
        return self.mark(line.printed)

    def _rows(self, lines: list[Line]) -> list[list[str]]:
        """A table of these lines, now and then with columns of shares or of changes."""
        headings = self.report.headings
        headers = [self.timeline.headers[period] for period in self.order]
        is_plain = self.writer.difficulty == "easy" or self.timeline.quarters_to_date
        extra = 1 if is_plain or self.report.is_accounts else self.rng.random()
        shares_of = None
        if extra < 0.08 and len(headers) < 4 and not self.gap:
            shares_of = next((line for line in lines if line.kind == "total"), None)
        with_changes = 0.08 <= extra < 0.22 and len(headers) == 2
        if shares_of:
            headers = [cell for header in headers for cell in (header, "% of total")]
        if with_changes:
            headers += ["Change", "% Change"]

        rows = self._header_rows(headers)
        for index, line in enumerate(self.sheet.lines):
            if index in headings:
                rows.append([headings[index] + ":", *[""] * len(headers)])
            if line not in lines:
                continue
            symbol = self._symbol_for(index, line)
            row = [self._labelled(line, self._label(line))]
            for period in self.order:
                row.append(self._cell(line, line.cells[period][0], symbol))
                if shares_of:
                    row.append(self._share_cell(line, shares_of, period))
            if with_changes:
                row += self._change_cells(line)
            rows.append(row)
        return rows

    def _share_cell(self, line: Line, total: Line, period: int) -> str:
        if line is not total and total not in line.within:
            return ""
        return self._percent(line.cells[period][0].units, total.cells[period][0].units)

    def _change_cells(self, line: Line) -> list[str]:
        if line.kind == "rate":
            return ["", ""]
        old = line.cells[0][0].units
        change = line.cells[1][0].units - old
        amount = self._signed(grouped(change, self.sheet.unit.places), change)
        return [amount, self._percent(change, old)]

    def _signed(self, digits: str, sign: int) -> str:
        if sign >= 0:
            return digits
        return f"({digits}{self.gap})" if self.brackets else f"-{digits}"

    def _percent(self, top: int, base: int) -> str:
        if base <= 0:
            return "n/m"
        tenths = round(abs(top) * 1000 / base)
        gap = self.gap if top >= 0 else ""
        return f"{self._signed(plain(tenths, 1), top)}{gap}%"

    def _header_rows(self, headers: list[str]) -> list[list[str]]:
        """The headers, with the banner above them and perhaps the unit beside or below them."""
        rng, unit = self.rng, self.sheet.unit
        blank = [""] * len(headers)
        rows = [["", *headers]]
        banners = [] if self.report.columns else self.timeline.banners
        if len(banners) == 2:
            rows.insert(0, ["", banners[0], "", banners[1], ""])
        elif banners:
            rows.insert(0, ["", *blank])
            rows[0][between(rng, 1, min(2, len(headers)))] = banners[0]
        place = rng.random()
        is_all_money = not self.has_per_share and "%" not in "".join(headers)
        if not self.unit_pending or self.gap:
            return rows
        if place < 0.2:
            rows[-1][0] = self.unit_note()
        elif place < 0.35:
            rows.append(["", self.unit_note(), *blank[1:]])
        elif place < 0.55 and unit.symbol and unit.scale > 1 and is_all_money:
            rows.append(self._unit_row(len(headers)))
        return rows

    def _unit_row(self, columns: int) -> list[str]:
        """A row that has a unit such as "£m" under every header."""
        unit = self.sheet.unit
        self.unit_pending = False
        self.symbol = ""
        suffixes = ("m", " million") if unit.scale > 1000 else ("000", "'000", "’000")
        note = self.sheet.scale_note = Mention(unit.symbol + pick(self.rng, suffixes))
        return ["", self.mark(note), *[note.text] * (columns - 1)]

    def table(self) -> str:
        """A Markdown table with a column for each period."""
        return markdown(self._rows(self.sheet.lines))

    def filing(self) -> str:
        """As a table comes out of a filing's HTML: signs apart, and no empty cell left."""
        rows = [" | ".join(filter(None, row)).split(" | ") for row in self._rows(self.sheet.lines)]
        return markdown(rows)

    def tabbed(self) -> str:
        """The same table, as it is pasted from a spreadsheet."""
        return separated(self._rows(self.sheet.lines), "\t")

    def table_and_prose(self) -> str:
        """A table, and sentences with the lines that it leaves out."""
        lines = self.sheet.lines
        # Lines outside the total can leave the table without upsetting its sums; so can the total.
        outside = [line for line in lines if line.kind in ("net", "rate")] or lines[-1:]
        table = markdown(self._rows([line for line in lines if line not in outside]))
        blocks = [table, *self.footnotes]
        self.footnotes = []
        prose = " ".join([self._passage(line) for line in outside])
        blocks.insert(0 if self.rng.random() < 0.4 else len(blocks), prose)
        return "\n\n".join(blocks)

    def periods_in_rows(self) -> str:
        """A table with a column for each line."""
        lines = self.sheet.lines
        corner = "".join(self.timeline.banners) or self.sheet.period_noun.title()
        rows = [[corner, *[self._labelled(line, line.label) for line in lines]]]
        if self.report.headings:
            rows.insert(0, ["", self.report.headings[0], *[""] * (len(lines) - 1)])
        order = self.order if self.rng.random() < 0.5 else reversed(self.order)
        for period in order:
            cells = [self._cell(line, line.cells[period][0], self.symbol) for line in lines]
            rows.append([self.timeline.headers[period], *cells])
        return markdown(rows)

    def breakdown(self) -> str:
        """A table with a column for each part, and a block of rows for each period."""
        sheet, report = self.sheet, self.report
        parts = list(range(len(report.columns)))
        if self.rng.random() < 0.4:
            parts.insert(0, parts.pop())
        blank = [""] * len(parts)
        labels = [self._labelled(line, self._label(line)) for line in sheet.lines]
        sheet.part_headings = [Mention(column) for column in report.columns]
        rows = self._header_rows([self.mark(sheet.part_headings[part]) for part in parts])
        place = self.rng.random() if len(self.order) == 1 else 1
        for period in self.order:
            when = " ".join([*self.timeline.banners, self.timeline.headers[period]])
            if place < 0.45 and not rows[0][0]:
                rows[0][0] = when
            elif place < 0.85:
                rows.insert(0, ["", *blank])
                rows[0][between(self.rng, 1, len(parts))] = when
            else:
                rows.append([when, *blank])
            for index, line in enumerate(sheet.lines):
                if index in report.headings:
                    rows.append([report.headings[index] + ":", *blank])
                symbol = self._symbol_for(index, line)
                cells = [self._cell(line, line.cells[period][part], symbol) for part in parts]
                rows.append([labels[index], *cells])
        return markdown(rows)

    def _sentence(self, line: Line) -> str:
        """One sentence with all of a line's figures."""
        name, commentary = line.names[0], self.commentary
        slots = {"org": self.sheet.org, "item": self._labelled(line, name.text), "was": name.was}
        if len(self.order) > 2 or self.rng.random() < 0.15:
            values = listed([self._worded(line, period) for period in self.order])
            at_all = commentary.at(*self.order)
            return self.writer.sentence("series", values=values, at_all=at_all, **slots)
        slots |= {"old": self._worded(line, 0), "new": self._worded(line, 1)}
        slots |= {"at_old": commentary.at(0), "at_new": commentary.at(1)}
        slots["before"] = commentary.before()
        movement = commentary.movement(line)
        if movement is None or line.kind == "rate":
            return self.writer.sentence("two_periods", **slots)
        return self.writer.sentence("two_periods_moved", **slots, **movement)

    def _passage(self, line: Line) -> str:
        """A line's figures, and often why they moved."""
        sentence = self._sentence(line)
        if len(self.order) == 2 and self.rng.random() < 0.5:
            return f"{sentence} {self.commentary.explain(line)}".rstrip()
        return sentence

    def prose(self) -> str:
        """Paragraphs that give each line's figures and explain some changes."""
        self.unit_pending = False
        passages = [self._passage(line) for line in self.sheet.lines]
        return "\n\n".join(self.writer.paragraphs(passages))

    def bullets(self) -> str:
        """A list for each period."""
        self.unit_pending = False
        blocks: list[str] = []
        for period in self.order:
            block = [self.timeline.headers[period]]
            for line in self.sheet.lines:
                label = self._labelled(line, capital(line.names[0].text))
                block.append(f"- {label}: {self._worded(line, period)}")
            blocks.append("\n".join(block))
        return "\n\n".join(blocks)

    def records(self) -> str:
        """JSON, with an object for each line."""
        self.unit_pending = True
        self.symbol = ""
        records: list[str] = []
        for line in self.sheet.lines:
            name = line.names[0].text
            if line.kind == "rate":
                name += " (%)"
            escaped = json.dumps(name, ensure_ascii=False)[1:-1]
            fields = [f'"item": "{self._labelled(line, escaped)}"']
            for period in self.order:
                value = self.mark(line.cells[period][0])
                fields.append(f'"{self.timeline.headers[period]}": {value}')
            records.append("  {" + ", ".join(fields) + "}")
        return "[\n" + ",\n".join(records) + "\n]"
