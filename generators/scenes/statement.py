"""The facts of a statement: a sheet whose items add up to its totals."""

from random import Random

from ..chance import between, magnitude, pick, some
from ..domain import Item, Phrase, Statement, phrase
from ..family import Setting
from ..page import Mention
from ..quantity import Unit, number
from .document import MONTHS, Writer
from .sheet import Kind, Line, Period, Sheet
from .statement_text import Outline, render_statement

_ROWS = {"easy": (2, 5), "medium": (3, 7), "hard": (5, 12)}
_PERIODS = {"easy": (2, 3), "medium": (2, 3), "hard": (2, 2, 3, 3, 3, 4, 5)}
# Real claims mostly reuse a label's words, and a small model that meets too many paraphrases learns to guess the row.
_PARAPHRASES = {"easy": 0, "medium": 1, "hard": 2}
_YEAR_ENDS = ((12, 31), (12, 31), (12, 31), (6, 30), (3, 31), (9, 30), (1, 31))
_QUARTERS = ("first", "second", "third", "fourth")


def make_statement(setting: Setting) -> Sheet:
    """Items over two periods or more."""
    return _sheet(setting, one_period=False)


def make_breakdown(setting: Setting) -> Sheet:
    """One period's items by part: a column for each region, maturity or the like, and one for their total.

    It is a scene of its own, since it can carry no claim about a change and nearly every large group has one.
    """
    return _sheet(setting, one_period=True)


def _sheet(setting: Setting, one_period: bool) -> Sheet:
    sheet = Sheet()
    writer = Writer(sheet, setting)
    rng, needs = setting.rng, setting.families
    # A number must be large enough to have another scale.
    floor = 50_000 if "scaled_number" in needs else 0
    data = pick(
        rng,
        [s for s in writer.domain.statements if s.range[1] > 2 * floor] or writer.domain.statements,
    )
    sheet.title, sheet.absent = data.title, [phrase(pick(rng, data.absent))]

    columns: list[str] = []
    if one_period or (writer.difficulty != "easy" and rng.random() < 0.1):
        breakdown = [column.partition(" | ") for column in pick(rng, data.breakdowns)]
        columns = [*(header for header, _, _ in breakdown), "Total"]
        sheet.parts = [
            *(f" {words}" for _, _, words in breakdown),
            pick(rng, (" in total", " overall", "", "")),
        ]
        count = 1 if one_period else 2
    else:
        sheet.parts, count = [""], pick(rng, _PERIODS[writer.difficulty])
    outline = _periods(sheet, writer, count, columns)

    size = magnitude(rng, min(max(data.range[0], floor), data.range[1]), data.range[1])
    size /= 1 if sheet.period_noun == "year" else 4
    sheet.unit = _unit(rng, size, writer.symbol, data.unit)
    rows = between(rng, *_ROWS["easy" if len(columns) * count > 6 else writer.difficulty])
    # Figures in full are sometimes round, and only round ones are ever restated in thousands.
    step = (
        pick(rng, (100, 1000))
        if sheet.unit.scale == 1 and size > 3e4 and (floor or rng.random() < 0.2)
        else 1
    )
    _Figures(sheet, outline, writer, size * 10**sheet.unit.places / sheet.unit.scale, step).fill(
        data, rows, needs
    )
    sheet.bare_labels = frozenset(
        [line.label for line in sheet.lines if line.label.lower() != line.names[0].text]
    )
    render_statement(sheet, outline, writer)
    return sheet


def _periods(sheet: Sheet, writer: Writer, count: int, columns: list[str]) -> Outline:
    rng, year = writer.rng, writer.year
    kind = rng.random()
    if kind < 0.14 and not columns and writer.difficulty != "easy":
        noun, per_year = ("quarter", 4) if kind < 0.1 else ("month", 12)
        last = year * per_year + between(rng, 0, per_year - 1)
        stamps = [divmod(stamp, per_year) for stamp in range(last - count + 1, last + 1)]
        sheet.period_noun = noun
        sheet.periods = [
            Period(f"Q{at + 1} {y}", f"the {_QUARTERS[at]} quarter of {y}")
            if noun == "quarter"
            else Period(f"{MONTHS[at]} {y}", f"the month of {MONTHS[at]} {y}")
            for y, at in stamps
        ]
        return Outline(
            [period.name for period in sheet.periods],
            pick(rng, ("", f"{noun.title()} ended")),
            columns,
        )

    month, day = pick(rng, _YEAR_ENDS)
    end = f"{MONTHS[month - 1]} {day}," if rng.random() < 0.7 else f"{day} {MONTHS[month - 1]}"
    years = range(year - count + 1, year + 1)
    fiscal = kind > 0.85
    sheet.periods = [
        Period(f"fiscal {y}" if fiscal else str(y), f"the year ended {end} {y}") for y in years
    ]
    style = rng.random()
    if style < 0.14:
        return Outline(
            [f"{end} {y}" for y in years],
            pick(rng, ("", "Year ended", "Fiscal years ended")),
            columns,
            end,
        )
    if style < 0.24:
        prefix = pick(rng, ("FY", "FY ", "Fiscal "))
        return Outline([f"{prefix}{y}" for y in years], "", columns, end)
    banner = pick(
        rng,
        (
            "",
            f"Year ended {end}",
            f"Years Ended {end}",
            f"For the year ended {end}",
            "Fiscal year",
            end,
        ),
    )
    return Outline([str(y) for y in years], banner, columns, end)


def _unit(rng: Random, size: float, symbol: str, measure: str) -> Unit:
    choice = rng.random()
    if size >= 2e8:
        scale, places = (10**6, 0) if choice < 0.5 else (10**6, 1) if choice < 0.8 else (10**3, 0)
    elif size >= 5e6:
        scale, places = (10**3, 0) if choice < 0.55 else (10**6, 1) if choice < 0.93 else (1, 0)
    else:
        scale, places = (10**3, 0) if size >= 6e4 and choice < 0.65 else (1, 0)
    return (
        Unit(places, symbol, scale)
        if measure == "money"
        else Unit(places, "", scale, f" {measure}")
    )


class _Figures:
    def __init__(
        self, sheet: Sheet, outline: Outline, writer: Writer, size: float, step: int
    ) -> None:
        self.sheet, self.outline, self.rng, self.size, self.step = (
            sheet,
            outline,
            writer.rng,
            size / step,
            step,
        )
        self.paraphrases = _PARAPHRASES[writer.difficulty]
        self.breadth = max(len(sheet.parts) - 1, 1)
        sheet.lines = []

    def fill(self, data: Statement, rows: int, needs: frozenset[str]) -> None:
        rng, sheet = self.rng, self.sheet
        sections = (
            data.sections
            if rows >= 2 * len(data.sections) and rng.random() < 0.8
            else [pick(rng, data.sections)]
        )
        undefined = "undefined_result" in needs
        tops: list[Line] = []
        for section in sections:
            # A lone section keeps its heading too: names such as "deferred foreign tax" rest on it.
            if len(data.sections) > 1:
                self.outline.headings[len(sheet.lines)] = section.heading
            chosen = some(rng, section.rows, max(2, -(-rows // len(sections))))
            lines = [self._add(item, "item", self._series(1, nil=0.025)) for item in chosen]
            if len(sections) > 1 and section.total:
                lines = [self._total(section.total, "subtotal", lines)]
            tops += lines
        if data.offsets and rng.random() < 0.35:
            tops.append(self._add(pick(rng, data.offsets), "offset", self._series(-0.12)))
        if rng.random() < 0.88:
            # Where only one section is shown, its own total is the one that its rows add up to.
            whole = (
                sections[0].total
                if len(sections) < len(data.sections) and tops[-1].kind == "item"
                else None
            )
            self._total(whole or data.total, "total", tops)
        if undefined or rng.random() < 0.15:
            values = self._series(0.4)
            losing = between(rng, 0, max(len(values) - 2, 0)) if undefined else -1
            for period, row in enumerate(values):
                if period == losing or rng.random() < 0.3:
                    row[:] = [-value for value in row] if rng.random() < 0.85 else [0] * len(row)
            self._add(pick(rng, data.net), "net", values)
        if self.breadth == 1 and rng.random() < (0.35 if "absolute_difference" in needs else 0.12):
            rate = pick(rng, data.rates)
            low, high = (round(10 * edge) for edge in rate.range)
            level, swing = between(rng, low, high), max((high - low) // 8, 3)
            cells = [
                [number(min(max(level + between(rng, -swing, swing), 1), 1000), 1)]
                for _ in sheet.periods
            ]
            sheet.lines.append(Line(rate.item.label, self._names(rate.item), "rate", cells, []))

    def _series(self, share: float, nil: float = 0) -> list[list[int]]:
        """One row's values by period and part: a level of its own, which mostly drifts and sometimes jumps."""
        random, step = self.rng.random, self.step if share > 0 else -self.step
        level = abs(share) * self.size * 6 ** (random() + random() - 1.1) / self.breadth
        levels = [level * (0.3 + 1.4 * random()) for _ in range(self.breadth)]
        values: list[list[int]] = []
        for _ in self.sheet.periods:
            values.append([0 if random() < nil else step * (int(level) + 1) for level in levels])
            levels = [
                level * (1.3 if random() < 0.8 else 3) ** (random() + random() - 0.9)
                for level in levels
            ]
        return values

    def _names(self, item: Item) -> list[Phrase]:
        return item.names + [item.paraphrase] * self.paraphrases

    def _add(self, item: Item, kind: Kind, values: list[list[int]]) -> Line:
        places = self.sheet.unit.places
        if self.breadth > 1:
            values = [[*row, sum(row)] for row in values]
        cells: list[list[Mention]] = [[number(value, places) for value in row] for row in values]
        self.sheet.lines.append(Line(item.label, self._names(item), kind, cells, []))
        return self.sheet.lines[-1]

    def _total(self, item: Item, kind: Kind, addends: list[Line]) -> Line:
        values = [
            [
                sum([line.cells[period][part].units for line in addends])
                for part in range(self.breadth)
            ]
            for period in range(len(self.sheet.periods))
        ]
        covered = self.sheet.lines.copy() if kind == "total" else addends
        total = self._add(item, kind, values)
        for line in covered:
            line.within.append(total)
        return total
