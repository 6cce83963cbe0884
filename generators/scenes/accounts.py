"""A company's income statement and its statement of cash flows, each of which adds up."""

from collections.abc import Sequence

from ..chance import between, magnitude, pick, some
from ..domain import Item, Trade
from ..family import Need, Unfit
from ..quantity import number
from .rendering import choose_table
from .report import Report, draw_unit, set_periods
from .sheet import Kind, Line, Sheet
from .writer import Writer

_INCOME_TITLES = ("Statements of Operations", "Statements of Income", "Income Statement")
_CASH_TITLES = ("Statements of Cash Flows", "Cash Flow Statement")
_SALES = (
    (Item("Revenue | revenue"), Item("Cost of revenue | cost of revenue")),
    (Item("Net sales | net sales (pl)"), Item("Cost of sales | cost of sales")),
)
_EXPENSES = (
    Item("Selling and marketing | selling and marketing expenses (pl)"),
    Item("General and administrative | general and administrative expenses (pl)"),
    Item("Depreciation and amortization | depreciation and amortization"),
    Item("Restructuring | restructuring charges (pl)"),
    Item("Impairment | impairment charges (pl)"),
)
_NON_CASH = (
    Item("Depreciation | depreciation"),
    Item("Amortization of intangible assets | amortization of intangible assets"),
    Item("Stock-based compensation | stock-based compensation"),
    Item("Provision for credit losses | the provision for credit losses"),
    Item("Non-cash lease expense | non-cash lease expense"),
    Item("Impairment charges | impairment charges (pl)"),
)
_WORKING_CAPITAL = ("accounts receivable", "inventories", "accounts payable", "accrued liabilities")
_PROCEEDS = (
    Item("Proceeds from borrowings | proceeds from borrowings (pl)"),
    Item("Proceeds from share issues | proceeds from share issues (pl)"),
)
_PAYMENTS = ("Repayments of debt", "Dividends paid", "Repurchases of common stock")
_INVESTMENTS = ("Purchases of property and equipment", "Acquisitions, net of cash acquired")


def draw_accounts(sheet: Sheet, writer: Writer, trade: Trade) -> Report:
    """Fill a sheet with a company's income statement or, less often, its cash flows."""
    rng = writer.rng
    timeline = set_periods(sheet, writer)
    if timeline.noun == "month":
        raise Unfit
    rendering = choose_table(writer)
    report = Report(
        sheet=sheet, writer=writer, timeline=timeline, rendering=rendering, is_accounts=True
    )
    revenue = magnitude(rng, 8e6, 2e10) * timeline.length
    sheet.unit = draw_unit(writer, revenue / 10, "money")
    sheet.parts = [""]
    sheet.lines = []
    books = _Books(report, revenue * 10**sheet.unit.places / sheet.unit.scale)
    # Filings give cash flows for the year to date only.
    if timeline.quarters_to_date or rng.random() < 0.65:
        sheet.title = pick(rng, _INCOME_TITLES)
        _income(books, trade)
    else:
        sheet.title = pick(rng, _CASH_TITLES)
        _cash_flows(books)
    return report


class _Books:
    """Adds lines whose figures are in proportion to a revenue that drifts."""

    def __init__(self, report: Report, revenue: float) -> None:
        self.report = report
        self.sheet = report.sheet
        rng = self.rng = report.rng
        self.is_brief = report.writer.difficulty == "easy"
        self.starts_badly = Need.LOSS in report.writer.needs or rng.random() < 0.12
        self.levels: list[float] = []
        for _ in range(report.timeline.count):
            self.levels.append(revenue)
            revenue *= 1.3 ** (rng.random() + rng.random() - 0.8)

    def draw(self, share: float, spread: float = 0.15, first: float = 1) -> list[int]:
        """About this share of each period's revenue; in the earliest, `first` times as much."""
        random = self.rng.random
        values = [level * share * (1 + spread * (2 * random() - 1)) for level in self.levels]
        values[0] *= first
        return [round(value) for value in self.report.timeline.with_year_to_date(self.rng, values)]

    def head(self, heading: str) -> None:
        self.report.headings[len(self.sheet.lines)] = heading

    def add(self, item: Item, kind: Kind, values: list[int], places: int | None = None) -> Line:
        places = self.sheet.unit.places if places is None else places
        cells = [[number(value, places)] for value in values]
        line = Line(item.label, item.names, kind, cells, within=[], group=item.label)
        self.sheet.lines.append(line)
        return line

    def memo(self, label: str, values: list[int]) -> Line:
        """A line that no claim is about, such as a payment, whose sign people read either way."""
        return self.add(_named(label), "memo", values)

    def result(self, spelled: str, values: list[int]) -> Line:
        """A profit, whose label has " (loss)" at its "{}" only if some figure is one."""
        item = Item(spelled.format(" (loss)" if min(values) < 0 else ""))
        return self.add(item, "net", values)

    def like_items(self, items: Sequence[Item], share: float) -> list[Line]:
        """Items that come to about this share of revenue. After a bad start, one was nil."""
        weights = [0.25 + self.rng.random() for _ in items]
        new = between(self.rng, 1, len(items) - 1) if self.starts_badly else None
        lines: list[Line] = []
        for at, item in enumerate(items):
            values = self.draw(share * weights[at] / sum(weights), first=at != new)
            lines.append(self.add(item, "item", values))
            lines[-1].group = items[0].label
        return lines

    def total(self, item: Item, kind: Kind, lines: list[Line]) -> Line:
        total = self.add(item, kind, _net(lines))
        for line in lines:
            line.within.append(total)
        return total

    def leave_one_out(self, items: Sequence[Item], most: int) -> list[Item]:
        """Two or more of the items. Another becomes the sheet's absent one."""
        absent = pick(self.rng, items)
        self.sheet.absent = absent.names
        count = 2 if self.is_brief else between(self.rng, 2, most)
        return some(self.rng, [item for item in items if item is not absent], count)


def _named(label: str) -> Item:
    return Item(f"{label} | {label.lower()}")


def _values(line: Line) -> list[int]:
    return [row[0].units for row in line.cells]


def _net(added: Sequence[Line], taken: Sequence[Line] = ()) -> list[int]:
    rows = [_values(line) for line in added]
    rows += [[-value for value in _values(line)] for line in taken]
    return [sum(column) for column in zip(*rows, strict=True)]


def _income(books: _Books, trade: Trade) -> None:
    rng = books.rng
    sales, cost_of_sales = pick(rng, _SALES)
    if books.is_brief or rng.random() < 0.5:
        revenue = books.add(sales, "total", books.draw(1, spread=0.02))
    else:
        books.head(sales.label)
        streams = books.like_items(some(rng, trade.revenues, between(rng, 2, 3)), 1)
        name = sales.name
        plural = " (pl)" if name.was == "were" else ""
        revenue = books.total(
            Item(f"Total {name.text} | total {name.text}{plural}"), "total", streams
        )
        books.levels = [float(value) for value in _values(revenue)[: len(books.levels)]]
    below = len(books.sheet.lines)

    margin = 0.3 + 0.35 * rng.random()
    is_loss = books.starts_badly and rng.random() < 0.7
    first = (1 - 0.25 * margin) / (1 - margin) if is_loss else 1
    cost = books.add(cost_of_sales, "item", books.draw(1 - margin, spread=0.04, first=first))
    gross = books.result("Gross profit{} | gross profit", _net([revenue], [cost]))
    books.head("Operating expenses")
    items = books.leave_one_out([*trade.expenses, *_EXPENSES], most=4)
    expenses = books.like_items(items, margin * (0.5 + 0.3 * rng.random()))
    spent = books.total(
        Item("Total operating expenses | total operating expenses (pl)"), "subtotal", expenses
    )
    spelled = pick(
        rng, ("Operating income{} | operating income", "Operating profit{} | operating profit")
    )
    operating = books.result(spelled, _net([gross], [spent]))
    net = _net_income(books, operating)
    for line in books.sheet.lines[below:]:
        line.against = revenue

    if not books.is_brief and rng.random() < 0.65:
        _per_share(books, net)
    if rng.random() < (0.5 if Need.PERCENTAGES in books.report.writer.needs else 0.2):
        for profit, name in some(rng, ((gross, "Gross"), (operating, "Operating")), 1):
            _margin(books, name, profit, revenue)


def _net_income(books: _Books, operating: Line) -> Line:
    rng, pretax = books.rng, operating
    if not books.is_brief:
        owed = books.draw(0.004 + 0.02 * rng.random(), spread=0.3)
        interest = books.add(_named("Interest expense"), "item", owed)
        spelled = "Income{} before income taxes | income before income taxes"
        pretax = books.result(spelled, _net([operating], [interest]))
    rate = 0.16 + 0.12 * rng.random()
    due = [round(max(value, 0) * (rate + 0.04 * rng.random())) for value in _values(pretax)]
    tax = books.add(_named("Income tax expense"), "item", due)
    return books.result("Net income{} | net income", _net([pretax], [tax]))


def _per_share(books: _Books, net: Line) -> None:
    """Earnings per share, in hundredths, and the shares that they are divided among."""
    rng = books.rng
    typical = 0.08 * books.levels[0] / magnitude(rng, 0.6, 6) / books.report.timeline.length
    basic = [round(typical * (1 + 0.03 * rng.random())) + 1 for _ in net.cells]
    dilution = 1.01 + 0.04 * rng.random()
    earned = _values(net)
    # A loss is never diluted.
    diluted = [
        round(shares * dilution) if income > 0 else shares
        for shares, income in zip(basic, earned, strict=True)
    ]
    words = pick(rng, ("earnings{} per share", "net income{} per share"))
    label = words.format(" (loss)" if min(earned) < 0 else "")
    name = words.format("") + (" (pl)" if words.startswith("earnings") else "")
    for sort, counts in (("basic", basic), ("diluted", diluted)):
        cents = [round(100 * income / count) for income, count in zip(earned, counts, strict=True)]
        books.add(Item(f"{sort.title()} {label} | {sort} {name}"), "per_share", cents, places=2)
    if rng.random() < 0.5:
        books.add(_named("Weighted average diluted shares"), "shares", diluted)


def _margin(books: _Books, name: str, profit: Line, revenue: Line) -> None:
    pairs = zip(_values(profit), _values(revenue), strict=True)
    tenths = [round(1000 * part / whole) for part, whole in pairs]
    if min(tenths) > 0:
        books.add(Item(f"{name} margin | the {name.lower()} margin"), "rate", tenths, places=1)


def _cash_flows(books: _Books) -> None:
    rng = books.rng
    books.head("Cash flows from operating activities")
    earned = books.draw(0.08, spread=0.5, first=-0.8 if books.starts_badly else 1)
    flows = [books.result("Net income{} | net income", earned)]
    flows += books.like_items(books.leave_one_out(_NON_CASH, most=4), 0.07)
    for name in some(rng, _WORKING_CAPITAL, 1 if books.is_brief else between(rng, 1, 3)):
        flows.append(books.memo(f"Change in {name}", books.draw(0.001, spread=12)))
    operating = _net_cash(books, "operating", flows)
    if books.is_brief:
        return

    books.head("Cash flows from investing activities")
    bought = _INVESTMENTS[: between(rng, 1, 2)]
    flows = [books.memo(label, books.draw(-0.04, spread=0.6)) for label in bought]
    sold = Item("Proceeds from asset sales | proceeds from asset sales (pl)")
    flows.append(books.add(sold, "item", books.draw(0.008, spread=0.7)))
    investing = _net_cash(books, "investing", flows)

    books.head("Cash flows from financing activities")
    flows = [books.add(pick(rng, _PROCEEDS), "item", books.draw(0.04, spread=0.8))]
    paid = some(rng, _PAYMENTS, between(rng, 1, 2))
    flows += [books.memo(label, books.draw(-0.04, spread=0.6)) for label in paid]
    financing = _net_cash(books, "financing", flows)
    books.memo("Net increase (decrease) in cash", _net([operating, investing, financing]))


def _net_cash(books: _Books, activity: str, flows: list[Line]) -> Line:
    values = _net(flows)
    if max(values) < 0:
        return books.memo(f"Net cash used in {activity} activities", values)
    used = " (used in)" if min(values) < 0 else ""
    name = f"cash provided by{{}} {activity} activities"
    return books.add(Item(f"Net {name.format(used)} | net {name.format('')}"), "net", values)
