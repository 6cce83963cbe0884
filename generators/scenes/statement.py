"""The facts of a statement: a sheet whose items add up to its totals."""

from math import ceil

from ..chance import between, magnitude, pick, some
from ..domain import Item, Section, Statement, common
from ..family import Need, Setting, Unfit
from ..quantity import number
from .accounts import draw_accounts
from .notes import write_site_notes
from .rendering import choose_rendering, render
from .report import LARGE_FIGURE, Report, draw_unit, set_periods
from .sheet import Kind, Line, Sheet
from .writer import Writer

_ROWS = {"easy": (2, 5), "medium": (3, 7), "hard": (5, 12)}
#: How many of a company's statements are of its income or its cash flows.
_ACCOUNTS = 0.65

#: A line's figures by period, then by part.
Values = list[list[int]]


def make_statement(setting: Setting) -> Sheet:
    """Items over two periods or more."""
    sheet = Sheet()
    writer = Writer(sheet, setting)
    trade = writer.domain.trade
    if trade and writer.rng.random() < _ACCOUNTS:
        render(draw_accounts(sheet, writer, trade))
        return sheet
    data = _choose(writer, writer.domain.statements)
    is_split = bool(data.breakdowns) and writer.difficulty != "easy" and writer.rng.random() < 0.1
    render(_draw(sheet, writer, data, years_by_part=2 if is_split else 0))
    return sheet


def make_breakdown(setting: Setting) -> Sheet:
    """One period's items by part: a column for each region or the like, and one for their total.

    It is a scene of its own, since it can carry no claim about a change and nearly every large
    group has one.
    """
    sheet = Sheet()
    writer = Writer(sheet, setting)
    data = _choose(writer, [data for data in writer.domain.statements if data.breakdowns])
    render(_draw(sheet, writer, data, years_by_part=1))
    return sheet


def make_premises(setting: Setting) -> Sheet:
    """A report on one site: its costs or the like, and its owner, permit, rules and temperature."""
    sheet = Sheet()
    writer = Writer(sheet, setting)
    report = _draw(sheet, writer, _choose(writer, common().statements), site=writer.site())
    render(report, closing=write_site_notes(writer, report.site))
    return sheet


def _choose(writer: Writer, statements: list[Statement]) -> Statement:
    floor = 2 * LARGE_FIGURE if Need.LARGE_FIGURES in writer.needs else 0
    return pick(writer.rng, [data for data in statements if data.range[1] > floor] or statements)


def _draw(
    sheet: Sheet, writer: Writer, data: Statement, *, years_by_part: int = 0, site: str = ""
) -> Report:
    """Draw a sheet's periods, unit and lines. With `years_by_part`, it has so many, in parts."""
    rng = writer.rng
    sheet.title = data.title
    timeline = set_periods(sheet, writer, balances=data.balances, years=years_by_part)
    rendering = "breakdown" if years_by_part else choose_rendering(writer, timeline)
    report = Report(sheet=sheet, writer=writer, timeline=timeline, rendering=rendering, site=site)
    sheet.parts = [""]
    if years_by_part:
        spelled = [column.split(" | ") for column in pick(rng, data.breakdowns)]
        report.columns = [header for header, _ in spelled] + ["Total"]
        sheet.parts = [f" {words}" for _, words in spelled] + [""]

    low, high = data.range
    floor = LARGE_FIGURE if Need.LARGE_FIGURES in writer.needs else 0
    yearly = magnitude(rng, min(max(low, floor), high), high)
    size = max(yearly * max(timeline.length, 0.25), min(low, 200))
    sheet.unit = draw_unit(writer, size, data.unit, in_prose=rendering in ("prose", "bullets"))
    is_long = rendering == "prose" or len(report.columns) * years_by_part > 6
    rows = between(rng, *_ROWS["easy" if is_long else writer.difficulty])
    # Figures in full are sometimes round, and only round ones are ever restated in thousands.
    step = 1
    if sheet.unit.scale == 1 and size > 3e4 and (floor or rng.random() < 0.2):
        step = pick(rng, (100, 1000))
    units = size * 10**sheet.unit.places / sheet.unit.scale
    _Figures(report, size=units, step=step).fill(data, rows)
    return report


class _Figures:
    """Fills a sheet with lines whose figures are multiples of `step`, of about `size` units."""

    def __init__(self, report: Report, *, size: float, step: int) -> None:
        self.report = report
        self.sheet = report.sheet
        self.rng = report.rng
        self.needs = report.writer.needs
        self.size = size / step
        self.step = step
        #: How many columns each period has, without their total.
        self.breadth = max(len(self.sheet.parts) - 1, 1)
        self.sheet.lines = []

    def fill(self, data: Statement, rows: int) -> None:
        rng = self.rng
        sections = data.sections
        if rows < 2 * len(sections) or rng.random() >= 0.8:
            sections = [pick(rng, sections)]
        addends = self._add_sections(data, sections, rows)
        # A sentence gives a deduction without its sign, so only tables have one.
        if data.offsets and self.report.rendering != "prose" and rng.random() < 0.3:
            addends.append(self._add(pick(rng, data.offsets), "offset", self._offset(addends)))
        if rng.random() < 0.88:
            total = data.total
            if len(sections) < len(data.sections):
                # Where only one section is shown, its own total is what its rows add up to.
                total = sections[0].total or total
            self._add_total(total, "total", addends)
        if data.net and self.breadth == 1 and rng.random() < 0.2:
            self._add(pick(rng, data.net), "net", self._series(0.15, negative=0.2))
        rate_share = 0.35 if Need.PERCENTAGES in self.needs else 0.12
        if self.breadth == 1 and rng.random() < rate_share:
            self._add_rate(data)

    def _add_sections(self, data: Statement, sections: list[Section], rows: int) -> list[Line]:
        """Add the items and subtotals, and return the lines that the total adds up."""
        shown = self._choose_items(sections, rows_each=max(2, ceil(rows / len(sections))))
        figures = [
            [self._series(1, negative=0.2 if section.signed else 0) for _ in items]
            for section, items in zip(sections, shown, strict=True)
        ]
        if Need.LOSS in self.needs or self.rng.random() < 0.15:
            self._empty_some(figures)

        addends: list[Line] = []
        for section, items, values in zip(sections, shown, figures, strict=True):
            # A lone section keeps its heading too: names such as "deferred foreign tax" rest on it.
            if len(data.sections) > 1:
                self.report.headings[len(self.sheet.lines)] = section.heading
            lines = [self._add(item, "item", row) for item, row in zip(items, values, strict=True)]
            for line in lines:
                line.group = section.heading
            if len(sections) > 1 and section.total:
                lines = [self._add_total(section.total, "subtotal", lines)]
            addends += lines
        return addends

    def _choose_items(self, sections: list[Section], rows_each: int) -> list[list[Item]]:
        """Each section's items. One is left out with all that resemble it, and so is absent."""
        # At Leeds Metro, "metro boardings" could be all boardings.
        whose = set(f"{self.sheet.org} {self.report.site}".lower().split())
        rows = [item for section in sections for item in section.rows if item.is_missable]
        missable = [item for item in rows if whose.isdisjoint(item.label.lower().split())]
        if not missable:
            raise Unfit
        absent = pick(self.rng, missable)
        self.sheet.absent = absent.names
        kept = [
            [item for item in section.rows if item is not absent and item not in absent.kin]
            for section in sections
        ]
        if min(map(len, kept)) < 2:
            raise Unfit
        return [some(self.rng, items, rows_each) for items in kept]

    def _empty_some(self, sections: list[list[Values]]) -> None:
        """Make an item nil at first, and often a section or a column, as where work is new."""
        rng, timeline = self.rng, self.report.timeline
        everything = [values for section in sections for values in section]
        emptied = [pick(rng, everything)]
        if rng.random() < 0.5:
            if self.breadth > 1 or (len(sections) == 1 and timeline.count > 2):
                emptied = everything
            elif len(sections) > 1:
                emptied = pick(rng, sections)
        part = between(rng, 0, self.breadth - 1)
        for values in emptied:
            for period in (0, 2) if timeline.quarters_to_date else (0,):
                values[period][part] = 0

    def _offset(self, addends: list[Line]) -> Values:
        """A deduction of a few percent, from whatever there is to deduct it from."""
        rate = 0.01 + 0.07 * self.rng.random()
        return [
            [
                -self.step
                * ceil(max(gross, 0) * rate * (0.8 + 0.4 * self.rng.random()) / self.step)
                for gross in row
            ]
            for row in self._sums(addends)
        ]

    def _add_rate(self, data: Statement) -> None:
        """A line of percentages, counted in tenths of one."""
        rng = self.rng
        rate = pick(rng, data.rates)
        low, high = (round(10 * edge) for edge in rate.range)
        level = between(rng, low, high)
        swing = max((high - low) // 8, 3)
        drawn = [level + between(rng, -swing, swing) for _ in self.sheet.periods]
        cells = [[number(min(max(tenths, 1), 1000), 1)] for tenths in drawn]
        self.sheet.lines.append(Line(rate.item.label, rate.item.names, "rate", cells, within=[]))

    def _series(self, share: float, negative: float = 0) -> Values:
        """One row's values: a level that mostly drifts, and sometimes jumps or is `negative`."""
        rng, timeline = self.rng, self.report.timeline
        random = rng.random
        typical = share * self.size * 6 ** (random() + random() - 1.1) / self.breadth
        by_part: list[list[int]] = []
        for _ in range(self.breadth):
            level = typical * (0.3 + 1.4 * random())
            levels: list[float] = []
            for _ in range(timeline.count):
                levels.append(-0.4 * level - 1 if random() < negative else level + 1)
                pace = 1.3 if random() < 0.8 else 3
                level *= pace ** (random() + random() - 0.9)
            levels = timeline.with_year_to_date(rng, levels)
            by_part.append([self.step * int(level) for level in levels])
        return [list(row) for row in zip(*by_part, strict=True)]

    def _add(self, item: Item, kind: Kind, values: Values) -> Line:
        places = self.sheet.unit.places
        if self.breadth > 1:
            values = [[*row, sum(row)] for row in values]
        cells = [[number(value, places) for value in row] for row in values]
        line = Line(item.label, item.names, kind, cells, within=[])
        self.sheet.lines.append(line)
        return line

    def _sums(self, addends: list[Line]) -> Values:
        values: Values = []
        for period in range(len(self.sheet.periods)):
            rows = [line.cells[period] for line in addends]
            values.append([sum([row[part].units for row in rows]) for part in range(self.breadth)])
        return values

    def _add_total(self, item: Item, kind: Kind, addends: list[Line]) -> Line:
        covered = self.sheet.lines.copy() if kind == "total" else addends
        total = self._add(item, kind, self._sums(addends))
        for line in covered:
            line.within.append(total)
        return total
