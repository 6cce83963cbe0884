"""A user's table: read once as a whole, and shown through one or more windows."""

from collections import defaultdict
from collections.abc import Container
from hashlib import sha256

from ..domain import Phrase
from .covering import find_covering
from .cutting import Cut, cut_table, print_cut
from .extract import Extract
from .figures import Figure
from .grid import Cell, Unreadable
from .layout import Layout, read_layout
from .measures import Measure, measure_entries
from .naming import name_entries
from .reading import describe
from .series import Entry, Series, read_series
from .totals import find_totals
from .windows import Item, Window

MAX_GROUNDING_CHARACTERS = 20_000

Named = list[tuple[Series, Entry, Phrase, Measure]]


class Table:
    """Raises Unreadable, with the cause, if no claim can be made on it."""

    def __init__(self, extract: Extract) -> None:
        layout = read_layout(extract)
        cuts = cut_table(layout)
        cut_of = _cut_of_each_cell(cuts)
        named = _named_entries(layout, shown=cut_of)
        self.windows = _windows(layout, cuts, _items_by_cut(named, cut_of))
        #: The rows, columns and cells that no claim is about, each with the reason.
        self.left_out = list(dict.fromkeys(layout.left_out))
        if not self.windows:
            hint = "; if its rows all measure one thing, name that in the heading of the figures"
            reasons = "".join(f"; {reason}" for reason in self.left_out[:3])
            raise Unreadable(f"it has no two like figures that a claim could name{reasons or hint}")
        #: Equal for the same figures, however a file lays them out or formats them.
        self.identity = _identity(layout)
        #: Those of the extract's corrections that name one of its columns.
        self.corrections = tuple(
            dict.fromkeys(filter(None, (c.correction for c in layout.columns)))
        )
        #: Its groundings hold paragraphs of the document that it stood in.
        self.has_prose = bool(extract.before or extract.after)
        #: How it was read, in lines for a person.
        self.reading = describe(layout, named, len(self.windows))


def _identity(layout: Layout) -> str:
    figures = (figure for record in layout.records for figure in record.figures.values())
    sizes = sorted(abs(figure.value).normalize() for figure in figures if figure.value)
    return sha256(" ".join(map(str, sizes)).encode()).hexdigest()


def _cut_of_each_cell(cuts: list[Cut]) -> dict[Cell, int]:
    return {
        record.cells[column.at]: at
        for at, cut in enumerate(cuts)
        for record in cut.records
        for column in cut.columns
    }


def _named_entries(layout: Layout, shown: Container[Cell]) -> Named:
    """The entries that some window shows, and that have a sure unit and a name of their own."""
    named: Named = []
    found = read_series(layout)
    for series in found:
        series.entries = [
            entry
            for entry in series.entries
            if not entry.figures or any(figure.cell in shown for figure in entry.figures.values())
        ]
        find_totals(series)
    measures = {series: measure_entries(layout, series) for series in found}
    find_covering(measures)
    for series in found:
        qualified = len(found) > 1 or not series.timeline.stamps or bool(series.head.stamp)
        names = name_entries(series, layout.titles, qualified=qualified)
        for entry, measure in measures[series].items():
            if entry in names:
                named.append((series, entry, names[entry], measure))
            else:
                why = "no label names it alone" if entry.head.text else "it has no label"
                layout.left_out.append(f"{entry.head}: {why}")
    return named


def _windows(layout: Layout, cuts: list[Cut], items: dict[int, list[Item]]) -> list[Window]:
    windows: list[Window] = []
    for at, cut in enumerate(cuts):
        printed = print_cut(layout, cut)
        if len(printed.text) > MAX_GROUNDING_CHARACTERS:
            layout.left_out.append(
                f"the rows from {cut.records[0].head.place}: their text has more than the "
                f"{MAX_GROUNDING_CHARACTERS:,} characters of a grounding"
            )
            continue
        window = Window(layout, cut, printed, items.get(at, []))
        if window.sheets:
            windows.append(window)
    return windows


def _items_by_cut(named: Named, cut_of: dict[Cell, int]) -> dict[int, list[Item]]:
    """For each cut, the entries that it shows a figure of."""
    items: dict[int, list[Item]] = defaultdict(list)
    for series, entry, name, measure in named:
        shown: dict[int, dict[int, Figure]] = defaultdict(dict)
        for period, figure in entry.figures.items():
            # A dash is nothing where amounts are added, but elsewhere it is a missing reading.
            if figure.cell in cut_of and (measure.nature.adds or not figure.nil):
                shown[cut_of[figure.cell]][period] = figure
        for at, figures in shown.items():
            items[at].append(Item(series, entry, name, measure, figures))
    return items
