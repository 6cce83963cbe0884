"""The facts of a statement: a sheet whose items add up to its totals."""

from math import ceil
from random import Random

from ..chance import between, magnitude, pick, some
from ..dates import MONTHS
from ..domain import Item, Section, Statement, phrase
from ..family import Need, Setting
from ..quantity import Unit, number
from .sheet import Kind, Line, Period, Sheet
from .statement_text import Outline, render_statement
from .writer import Writer

_ROWS = {"easy": (2, 5), "medium": (3, 7), "hard": (5, 12)}
_PERIODS = {"easy": (2, 3), "medium": (2, 3), "hard": (2, 2, 3, 3, 3, 4, 5)}
_YEAR_ENDS = ((12, 31), (12, 31), (12, 31), (6, 30), (3, 31), (9, 30), (1, 31))
_QUARTERS = ("first", "second", "third", "fourth")
_LARGE_FIGURE = 50_000


def make_statement(setting: Setting) -> Sheet:
    """Items over two periods or more."""
    return _sheet(setting, one_period=False)


def make_breakdown(setting: Setting) -> Sheet:
    """One period's items by part: a column for each region or the like, and one for their total.

    It is a scene of its own, since it can carry no claim about a change and nearly every large
    group has one.
    """
    return _sheet(setting, one_period=True)


def _sheet(setting: Setting, one_period: bool) -> Sheet:
    sheet = Sheet()
    writer = Writer(sheet, setting)
    rng = setting.rng
    floor = _LARGE_FIGURE if Need.LARGE_FIGURES in setting.needs else 0
    statements = [data for data in writer.domain.statements if data.breakdowns or not one_period]
    large_enough = [data for data in statements if data.range[1] > 2 * floor]
    data = pick(rng, large_enough or statements)
    sheet.title = data.title
    sheet.absent = [phrase(pick(rng, data.absent))]

    if one_period or (data.breakdowns and writer.difficulty != "easy" and rng.random() < 0.1):
        columns, sheet.parts = _draw_parts(rng, data)
        count = 1 if one_period else 2
    else:
        columns, sheet.parts = [], [""]
        count = pick(rng, _PERIODS[writer.difficulty])
    outline = _draw_periods(sheet, writer, count, columns)

    low, high = data.range
    size = magnitude(rng, min(max(low, floor), high), high)
    if sheet.period_noun != "year":
        size /= 4
    sheet.unit = _draw_unit(rng, size, writer.symbol, data.unit)
    is_wide = len(columns) * count > 6
    rows = between(rng, *_ROWS["easy" if is_wide else writer.difficulty])
    # Figures in full are sometimes round, and only round ones are ever restated in thousands.
    step = 1
    if sheet.unit.scale == 1 and size > 3e4 and (floor or rng.random() < 0.2):
        step = pick(rng, (100, 1000))
    units = size * 10**sheet.unit.places / sheet.unit.scale
    _Figures(sheet, outline, writer, size=units, step=step).fill(data, rows)

    sheet.bare_labels = frozenset(name.text for line in sheet.lines for name in line.names[2:])
    render_statement(sheet, outline, writer)
    return sheet


def _draw_parts(rng: Random, data: Statement) -> tuple[list[str], list[str]]:
    """A breakdown's column headers, and the words that name each after an item."""
    columns: list[str] = []
    parts: list[str] = []
    for column in pick(rng, data.breakdowns):
        header, _, words = column.partition(" | ")
        columns.append(header)
        parts.append(f" {words}")
    columns.append("Total")
    parts.append("")
    return columns, parts


def _draw_periods(sheet: Sheet, writer: Writer, count: int, columns: list[str]) -> Outline:
    """Give the sheet its periods: mostly years, and sometimes quarters or months."""
    rng = writer.rng
    choice = rng.random()
    if choice < 0.14 and not columns and writer.difficulty != "easy":
        sheet.period_noun = "quarter" if choice < 0.1 else "month"
        sheet.periods = _parts_of_years(writer, sheet.period_noun, count)
        headers = [period.name for period in sheet.periods]
        banner = pick(rng, ("", f"{sheet.period_noun.title()} ended"))
        return Outline(headers, banner, columns)

    month, day = pick(rng, _YEAR_ENDS)
    month_name = MONTHS[month - 1]
    end = f"{month_name} {day}," if rng.random() < 0.7 else f"{day} {month_name}"
    years = range(writer.year - count + 1, writer.year + 1)
    prefix = "fiscal " if choice > 0.85 else ""
    sheet.periods = [Period(f"{prefix}{year}", f"the year ended {end} {year}") for year in years]
    opening, banner = _year_headings(rng, end)
    return Outline([f"{opening}{year}" for year in years], banner, columns, year_end=end)


def _parts_of_years(writer: Writer, noun: str, count: int) -> list[Period]:
    per_year = 4 if noun == "quarter" else 12
    last = writer.year * per_year + between(writer.rng, 0, per_year - 1)
    periods: list[Period] = []
    for stamp in range(last - count + 1, last + 1):
        year, at = divmod(stamp, per_year)
        if noun == "quarter":
            periods.append(Period(f"Q{at + 1} {year}", f"the {_QUARTERS[at]} quarter of {year}"))
        else:
            periods.append(Period(f"{MONTHS[at]} {year}", f"the month of {MONTHS[at]} {year}"))
    return periods


def _year_headings(rng: Random, end: str) -> tuple[str, str]:
    """What each column's header has before its year, and the banner over them all."""
    style = rng.random()
    if style < 0.14:
        return f"{end} ", pick(rng, ("", "Year ended", "Fiscal years ended"))
    if style < 0.24:
        return pick(rng, ("FY", "FY ", "Fiscal ")), ""
    banners = (
        "",
        f"Year ended {end}",
        f"Years Ended {end}",
        f"For the year ended {end}",
        "Fiscal year",
        end,
    )
    return "", pick(rng, banners)


def _draw_unit(rng: Random, size: float, symbol: str, measure: str) -> Unit:
    scale, places = _draw_scale(rng, size)
    if measure == "money":
        return Unit(places, symbol=symbol, scale=scale)
    return Unit(places, scale=scale, noun=f" {measure}")


def _draw_scale(rng: Random, size: float) -> tuple[int, int]:
    """The scale, and the decimals, in which a report would print figures of this size."""
    choice = rng.random()
    if size >= 2e8:
        if choice < 0.5:
            return 10**6, 0
        return (10**6, 1) if choice < 0.8 else (10**3, 0)
    if size >= 5e6:
        if choice < 0.55:
            return 10**3, 0
        return (10**6, 1) if choice < 0.93 else (1, 0)
    return (10**3, 0) if size >= 6e4 and choice < 0.65 else (1, 0)


class _Figures:
    """Fills a sheet with lines whose figures are multiples of `step`, of about `size` units."""

    def __init__(
        self, sheet: Sheet, outline: Outline, writer: Writer, *, size: float, step: int
    ) -> None:
        self.sheet = sheet
        self.outline = outline
        self.rng = writer.rng
        self.needs = writer.needs
        self.size = size / step
        self.step = step
        #: How many columns each period has, without their total.
        self.breadth = max(len(sheet.parts) - 1, 1)
        sheet.lines = []

    def fill(self, data: Statement, rows: int) -> None:
        rng = self.rng
        sections = data.sections
        if rows < 2 * len(sections) or rng.random() >= 0.8:
            sections = [pick(rng, sections)]
        addends = self._add_sections(data, sections, rows)
        if data.offsets and rng.random() < 0.35:
            addends.append(self._add(pick(rng, data.offsets), "offset", self._series(-0.12)))
        if rng.random() < 0.88:
            total = data.total
            if len(sections) < len(data.sections) and addends[-1].kind == "item":
                # Where only one section is shown, its own total is what its rows add up to.
                total = sections[0].total or total
            self._add_total(total, "total", addends)
        if data.net and (Need.LOSS in self.needs or rng.random() < 0.15):
            self._add_net(data)
        rate_share = 0.35 if Need.PERCENTAGES in self.needs else 0.12
        if self.breadth == 1 and rng.random() < rate_share:
            self._add_rate(data)

    def _add_sections(self, data: Statement, sections: list[Section], rows: int) -> list[Line]:
        """Add the items and subtotals, and return the lines that the total adds up."""
        rows_each = max(2, ceil(rows / len(sections)))
        addends: list[Line] = []
        for section in sections:
            # A lone section keeps its heading too: names such as "deferred foreign tax" rest on it.
            if len(data.sections) > 1:
                self.outline.headings[len(self.sheet.lines)] = section.heading
            items = some(self.rng, section.rows, rows_each)
            lines = [self._add(item, "item", self._series(1, nil=0.025)) for item in items]
            for line in lines:
                line.group = section.heading
            if len(sections) > 1 and section.total:
                lines = [self._add_total(section.total, "subtotal", lines)]
            addends += lines
        return addends

    def _add_net(self, data: Statement) -> None:
        """A result outside the total, which in some periods is a loss or nil."""
        rng = self.rng
        values = self._series(0.4)
        losing = between(rng, 0, max(len(values) - 2, 0)) if Need.LOSS in self.needs else None
        for period, row in enumerate(values):
            if period == losing or rng.random() < 0.3:
                factor = -1 if rng.random() < 0.85 else 0
                values[period] = [factor * value for value in row]
        self._add(pick(rng, data.net), "net", values)

    def _add_rate(self, data: Statement) -> None:
        """A line of percentages, counted in tenths of one."""
        rng = self.rng
        rate = pick(rng, data.rates)
        low, high = (round(10 * edge) for edge in rate.range)
        level = between(rng, low, high)
        swing = max((high - low) // 8, 3)
        drawn = [level + between(rng, -swing, swing) for _ in self.sheet.periods]
        cells = [[number(min(max(tenths, 1), 1000), 1)] for tenths in drawn]
        line = Line(rate.item.label, rate.item.names, "rate", cells, within=[])
        self.sheet.lines.append(line)

    def _series(self, share: float, nil: float = 0) -> list[list[int]]:
        """One row's values by period and part: a level that mostly drifts, and sometimes jumps."""
        random = self.rng.random
        step = self.step if share > 0 else -self.step
        level = abs(share) * self.size * 6 ** (random() + random() - 1.1) / self.breadth
        levels = [level * (0.3 + 1.4 * random()) for _ in range(self.breadth)]
        values: list[list[int]] = []
        for _ in self.sheet.periods:
            values.append([0 if random() < nil else step * (int(level) + 1) for level in levels])
            for part in range(self.breadth):
                pace = 1.3 if random() < 0.8 else 3
                levels[part] *= pace ** (random() + random() - 0.9)
        return values

    def _add(self, item: Item, kind: Kind, values: list[list[int]]) -> Line:
        places = self.sheet.unit.places
        if self.breadth > 1:
            values = [[*row, sum(row)] for row in values]
        cells = [[number(value, places) for value in row] for row in values]
        line = Line(item.label, item.names, kind, cells, within=[])
        self.sheet.lines.append(line)
        return line

    def _add_total(self, item: Item, kind: Kind, addends: list[Line]) -> Line:
        values: list[list[int]] = []
        for period in range(len(self.sheet.periods)):
            rows = [line.cells[period] for line in addends]
            values.append([sum([row[part].units for row in rows]) for part in range(self.breadth)])
        covered = self.sheet.lines.copy() if kind == "total" else addends
        total = self._add(item, kind, values)
        for line in covered:
            line.within.append(total)
        return total
