"""A user's table as a scene: one grounding, and a sheet for each set of its figures that share a unit."""

import re
from hashlib import sha256
from random import Random
from typing import Any

from ..domain import Phrase
from ..family import Unfit
from ..page import Fact
from ..quantity import Unit
from ..scenes.document import Notes
from ..scenes.sheet import Addends, Change, Figure, Kind, Line, Pair, Share, Sheet, Threshold
from .grid import Grid, Unreadable
from .layout import Head, read_layout
from .naming import name_entries, phrase_for
from .periods import series_of
from .series import Entry, Series, read_series
from .units import Measure, measure_entries

#: Stands for the organisation, which a table does not name. A claim that has it is not used.
NOBODY = "\ue000"
DOMAIN = "tables"
TOPICS: dict[type, float] = {Change: 1, Share: 1, Pair: 1, Addends: 1.5, Threshold: 0.5, Figure: 1}
# A closing balance is the next year's opening one, so such a table says something of a year that it does not name.
_CARRIED = re.compile(
    r"\b(?:beginning|opening|start|brought forward|january 1|1 january)\b", re.IGNORECASE
)


class TableSheet(Sheet):
    org = NOBODY
    title = ""
    #: No period is skipped, so that "from 2017 to 2019" names just those shown.
    unbroken = False
    #: Its periods are all that a reader would count, and not the quarters of a table that has half-years too.
    complete = True

    @property
    def has_one_change(self) -> bool:
        # The table may give other periods in other sheets.
        return False

    def when(self, rng: Random, period: int) -> str:
        return super().when(rng, period) if self.periods[period].name else "in the table"

    def topic(self, kind: type, rng: Random, /) -> Any:
        topic = super().topic(kind, rng)
        if isinstance(topic, Threshold) and topic.over == "items" and not self.title:
            raise Unfit
        if isinstance(topic, Threshold) and topic.over == "periods" and not self.complete:
            raise Unfit
        if isinstance(topic, Addends) and topic.over == "span" and not self.unbroken:
            topic.over = "periods"
        if isinstance(topic, Share) and topic.nested:
            # What is left after deductions has no shares, and nor has a closing balance.
            inside = (line for line in self.lines if topic.whole.line in line.within)
            topic.nested = all(
                line.cells[topic.whole.period][0].units >= 0 and not _CARRIED.search(line.label)
                for line in inside
            )
        return topic


class Table:
    """Raises Unreadable."""

    domain = DOMAIN
    rendering = "table"
    unseen: tuple[str, ...] = ()

    def __init__(self, grid: Grid) -> None:
        layout = read_layout(grid)
        self.grounding = grid.grounding
        #: Equal for the same figures, however a file lays them out or formats them.
        values = sorted(
            abs(figure.value).normalize() for figure in layout.figures.values() if figure.value
        )
        self.identity = sha256(" ".join(map(str, values)).encode()).hexdigest()
        self.sheets: list[TableSheet] = []
        found = read_series(layout)
        for series in found:
            names, measures = name_entries(series.entries), measure_entries(layout, series)
            for entry in (entry for entry in measures if entry not in names):
                why = "no label names it alone" if entry.head.text else "it has no label"
                layout.left_out.append(f"{entry.head}: {why}")
            if series.name and (
                len(found) > 1 or not series.periods[0].name or series.heads[0].stamp
            ):
                names = {entry: _in_column(name, series.name) for entry, name in names.items()}
            groups: dict[tuple[Measure, Entry | None], list[Entry]] = {}
            for entry in (entry for entry in measures if entry in names):
                measure = measures[entry][0]
                groups.setdefault((measure, entry if measure.kind == "alone" else None), []).append(
                    entry
                )
            rates = groups.pop((Measure("rate"), None), [])
            for (measure, _), entries in groups.items():
                if sum(len(entry.given) for entry in entries) > 1:
                    sheet = self._sheet(series, measure, entries, names)
                    sheet.complete = _is_complete(series, layout.columns)
                    sheet.scale_note = measures[entries[0]][1] if measure.scale > 1 else None
                    for entry in rates if measure.kind == "amount" else ():
                        sheet.lines.append(
                            _line(entry, names[entry], "rate", entry.given[0].places)
                        )
                    self.sheets.append(sheet)
        #: The rows, columns and cells that no claim is about, each with the reason.
        self.left_out = list(dict.fromkeys(layout.left_out))
        if not self.sheets:
            reasons = "".join(f"; {reason}" for reason in self.left_out[:3])
            raise Unreadable(f"it has no two amounts in one unit that a claim could name{reasons}")
        self._sizes = [len(sheet.lines) * len(sheet.periods) for sheet in self.sheets]

    def topic(self, kind: type, rng: Random, /) -> Any:
        return rng.choices(self.sheets, self._sizes)[0].topic(kind, rng)

    def _sheet(
        self, series: Series, measure: Measure, entries: list[Entry], names: dict[Entry, Phrase]
    ) -> TableSheet:
        sheet = TableSheet()
        sheet.grounding, sheet.notes, sheet.parts, sheet.absent = self.grounding, Notes(), [""], []
        sheet.periods, sheet.unbroken = series.periods, series.unbroken
        sheet.period_noun = (
            "period" if series.noun == "year" and _CARRIED.search(self.grounding) else series.noun
        )
        places = max(figure.places for entry in entries for figure in entry.given)
        symbol = measure.currency if measure.currency in ("$", "€", "£") else ""
        noun = f" {measure.currency}" if measure.currency.isalpha() else ""
        sheet.unit = Unit(places, symbol, measure.scale, noun)
        lines = {entry: _line(entry, names[entry], _kind(entry), places) for entry in entries}
        for entry, line in lines.items():
            line.within = [lines[total] for total in entry.within if total in lines]
        sheet.lines = list(lines.values())
        # Counting "the items under" something takes a total that is named for them, and has just those.
        last = entries[-1]
        if len(entries) == len(series.entries) == len(last.addends) + 1 and not series.name:
            named = re.fullmatch(r"total (.+)", last.head.text, re.IGNORECASE)
            sheet.title = last.head.text if named else ""
        return sheet


def _is_complete(series: Series, columns: list[Head]) -> bool:
    """Whether no other column gives the same measure for what a claim would call by the same noun."""
    others = (head.stamp for head in columns if head not in series.heads and head.stamp)
    rivals = [stamp for stamp in others if stamp.rest.casefold() == series.name.casefold()]
    own_noun = series.noun if series.noun != "year" else ""
    return not any(series.noun == "period" or series_of(stamp)[0] == own_noun for stamp in rivals)


def _kind(entry: Entry) -> Kind:
    return "item" if not entry.addends else "subtotal" if entry.within else "total"


def _line(entry: Entry, name: Phrase, kind: Kind, places: int) -> Line:
    # A cell that gives no figure is a nil without a place in the text, which no claim can cite.
    facts = [
        Fact(figure.plain, int(figure.value.scaleb(places)), figure.start, figure.end)
        if figure
        else Fact("0")
        for figure in entry.figures
    ]
    return Line(entry.head.text, [name], kind, [[fact] for fact in facts], [])


def _in_column(name: Phrase, column: str) -> Phrase:
    heading = phrase_for(column)
    if heading.text[0] != '"':
        return Phrase(f"the {heading.text} for {name.text}", heading.was)
    return Phrase(f"the {heading.text} figure for {name.text}")
