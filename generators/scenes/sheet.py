"""A sheet: items by period, and perhaps by part, as in a report; and the topics that it offers."""

import re
from collections.abc import Sequence
from random import Random
from typing import Any, Literal

from msgspec import Struct

from ..chance import between, pick, some, two
from ..domain import Phrase
from ..family import Unfit
from ..page import Mention, listed, period_words, phrase_for
from ..quantity import Unit, roundest_between
from .document import Document

#: An "offset" is deducted within a total, and a "net" is a result outside any. The last three are
#: only printed: a claim on a line per share is made on `Sheet.per_share`.
Kind = Literal["item", "offset", "subtotal", "total", "net", "rate", "per_share", "shares", "memo"]
_DETERMINERS = ("the ", "a ", "an ", "all ", "every", "overall ", "combined ", "what ", '"')


class Period(Struct, gc=False):
    """A column's time, as claims name it."""

    #: As it follows "in" or "from": "2019", "Q1 2019".
    name: str
    #: As a formal sentence has it: "the year ended June 30, 2019".
    long: str

    @property
    def marked(self) -> str:
        """`name`, as a claim's slot takes it."""
        return period_words(self.name)

    @property
    def marked_long(self) -> str:
        """`long`, as a claim's slot takes it."""
        return period_words(self.long)


class Line(Struct, eq=False):
    """One row of a sheet, with the phrases that claims may call it by."""

    label: str
    names: list[Phrase]
    kind: Kind
    #: By period, oldest first, then by part. A cell of 0 is nil.
    cells: list[list[Mention]]
    #: The totals that include it, nearest first.
    within: list["Line"]
    #: Where the grounding has its label. Without that, its names must use the label's own words.
    printed: Mention | None = None
    #: Only items of one group, under the same totals, are compared or added.
    group: str = ""
    #: A line that it is measured against without being part of it, as a cost is against revenue.
    against: "Line | None" = None

    def is_like(self, other: "Line") -> bool:
        """Whether the two are different items of one sort."""
        is_beside = other.within == self.within and other.group == self.group
        return is_beside and other is not self and other.kind == self.kind == "item"


class Spot(Struct, gc=False):
    """One cell, and what a claim calls it."""

    fact: Mention
    #: `text`, marked as a phrase for the cell's line and column.
    name: str
    text: str
    was: str
    line: Line
    period: int
    part: int

    def a_period_off(self) -> int:
        """What a reader who took the neighbouring period's column would get."""
        return self.line.cells[self.period - 1][self.part].units


class Change(Struct, gc=False):
    """A topic: one item at two times."""

    scene: "Sheet"
    old: Spot
    new: Spot

    def of_a_rate(self, rng: Random) -> "Change":
        """The change, between the same two periods, in one of the sheet's percentages."""
        old = self.scene.rate(rng, self.old.period)
        return Change(self.scene, old, self.scene.moved(old, self.new.period))


class Share(Struct, gc=False):
    """A topic: a figure and another to measure it against, mostly a total that includes it."""

    scene: "Sheet"
    part: Spot
    whole: Spot
    nested: bool


class Pair(Struct, gc=False):
    """A topic: two items at one time, the larger first."""

    scene: "Sheet"
    first: Spot
    second: Spot


class Addends(Struct, gc=False):
    """A topic: figures that a claim names one by one."""

    scene: "Sheet"
    spots: list[Spot]
    over: Literal["periods", "span", "items"]

    @property
    def facts(self) -> list[Mention]:
        """The figures, in the order in which they are named."""
        return [spot.fact for spot in self.spots]


class Threshold(Struct, gc=False):
    """A topic: all of one item's periods, or all items of one period, beside a limit."""

    scene: "Sheet"
    spots: list[Spot]
    over: Literal["periods", "items"]
    limit: int
    above: bool


class Figure(Struct, gc=False):
    """A topic: one cell."""

    scene: "Sheet"
    spot: Spot


class Sheet(Document):
    """A scene of lines and periods. Its methods raise Unfit where it has no such cell."""

    title: str
    unit: Unit
    #: Where the grounding states the scale, if its figures do not each carry it.
    scale_note: Mention | None = None
    lines: list[Line]
    periods: list[Period]
    period_noun: str = "year"
    #: Phrases that follow an item's name: [""] alone, or each column's and then the total's.
    parts: list[str]
    #: Where the grounding has each part's heading; none if there is only one part.
    part_headings: Sequence[Mention] = ()
    #: Items that the grounding does not give.
    absent: list[Phrase]
    #: Its periods are all that a reader of the grounding would count.
    complete = True
    #: Its figures stand at a date.
    balances = False
    #: An item's figures for several periods can be added.
    accumulates = True
    #: The same grounding's figures per share, which have a unit of their own.
    per_share: "Sheet | None" = None

    @property
    def has_one_change(self) -> bool:
        """It shows two years running and no more, so a claim on a change need not name them."""
        return len(self.periods) == 2 and self.period_noun == "year"

    @property
    def has_rates(self) -> bool:
        """Whether one of its lines holds percentages."""
        return "rate" in [line.kind for line in self.lines]

    @property
    def lists_only_items(self) -> bool:
        """Whether its items stand together, with only totals beside, and so can be counted."""
        last_is_apart = self.rendering == "table_and_prose" and self.lines[-1].kind == "item"
        if last_is_apart or self.rendering == "prose":
            return False
        return {line.kind for line in self.lines} <= {"item", "subtotal", "total"}

    def prints(self, units: int) -> bool:
        """Whether any cell has this value."""
        rows = (row for line in self.lines for row in line.cells)
        return any(cell.units == units for row in rows for cell in row)

    def of_kind(self, *kinds: Kind) -> list[Line]:
        """Its lines of these kinds."""
        lines = [line for line in self.lines if line.kind in kinds]
        if not lines:
            raise Unfit
        return lines

    def spot(self, rng: Random, line: Line, period: int, part: int, *, nil: bool = False) -> Spot:
        """A cell under one of its line's names. Only with `nil` may it be zero."""
        fact = line.cells[period][part]
        name = pick(rng, line.names)
        if not fact.units and not nil:
            raise Unfit
        text = name.text + self.parts[part]
        return Spot(fact, self.phrase(text, line, part), text, name.was, line, period, part)

    def phrase(self, text: str, line: Line, part: int) -> str:
        """Words marked as the name of a line's cells in one part."""
        heading = self.part_headings[part] if self.part_headings else None
        return phrase_for(text, line.printed, heading)

    def part_words(self, part: int) -> str:
        """What follows a name that is no line's, to place it in one part."""
        words = self.parts[part]
        return " " + phrase_for(words[1:], self.part_headings[part]) if words else ""

    def rate(self, rng: Random, period: int) -> Spot:
        """One of a period's percentages."""
        return self.spot(rng, pick(rng, self.of_kind("rate")), period, 0)

    def prefixed(self, word: str, name: str, line: Line) -> str:
        """A name after "total" or "average"; "" if that reads badly or could mean another row."""
        lower = name.lower()
        if lower.startswith(word + " "):
            return name if word == "total" else ""
        if lower.startswith(_DETERMINERS) or word in lower:
            return ""
        prefixed = f"{word} {lower}"
        for other in self.lines:
            other_names = other.label.lower(), other.names[0].text.lower()
            if other is not line and prefixed.startswith(other_names):
                return ""
        return f"{word} {name}"

    def moved(self, spot: Spot, period: int) -> Spot:
        """The same item, under the same name, in another period."""
        fact = spot.line.cells[period][spot.part]
        if not fact.units:
            raise Unfit
        return Spot(fact, spot.name, spot.text, spot.was, spot.line, period, spot.part)

    def sibling(self, rng: Random, spot: Spot) -> Spot:
        """Another item of the same column, under the same total."""
        near = [line for line in self.lines if line.is_like(spot.line)]
        if not near:
            raise Unfit
        return self.spot(rng, pick(rng, near), spot.period, spot.part)

    def when(self, rng: Random, period: int) -> str:
        """Words such as "in 2019" that place a claim in a period."""
        named = self.periods[period]
        if rng.random() < (0.3 if self.period_noun == "period" else 0.75):
            return f"in {named.marked}"
        is_a_day = self.balances and named.long != named.name
        return f"{pick(rng, ('at', 'as of')) if is_a_day else 'for'} {named.marked_long}"

    def named(self, rng: Random, spots: list[Spot], over: str) -> dict[str, str]:
        """The slots that name some addends."""
        first = spots[0]
        if over == "items":
            return {
                "items": listed([spot.name for spot in spots]),
                "when": self.when(rng, first.period),
                "was": "were",
            }
        periods = [self.periods[spot.period].marked for spot in spots]
        return {
            "item": first.name,
            "was": first.was,
            "periods": listed(periods),
            "first": periods[0],
            "last": periods[-1],
        }

    def topic(self, kind: type, rng: Random, /) -> Any:
        """Draw a topic of one of the kinds in this module."""
        return _TOPICS[kind](self, rng)


def _any_period(sheet: Sheet, rng: Random, earliest: int) -> int:
    """Reports are mostly asked about their latest period."""
    latest = len(sheet.periods) - 1
    return latest if rng.random() < 0.35 else between(rng, earliest, latest)


def _any_spot(sheet: Sheet, rng: Random, *kinds: Kind) -> Spot:
    line = pick(rng, sheet.of_kind(*kinds))
    period = _any_period(sheet, rng, 0)
    part = between(rng, 0, len(sheet.parts) - 1)
    return sheet.spot(rng, line, period, part)


def _change(sheet: Sheet, rng: Random) -> Change:
    if len(sheet.periods) < 2:
        raise Unfit
    if sheet.per_share and rng.random() < 0.15:
        sheet = sheet.per_share
    line = pick(rng, sheet.of_kind("item", "subtotal", "total", "net"))
    after = _any_period(sheet, rng, 1)
    before = after - 1 if rng.random() < 0.75 else between(rng, 0, after - 1)
    old = sheet.spot(rng, line, before, between(rng, 0, len(sheet.parts) - 1))
    if old.fact.units < 0:
        raise Unfit
    return Change(sheet, old, sheet.moved(old, after))


def _share(sheet: Sheet, rng: Random) -> Share:
    part = _any_spot(sheet, rng, "item", "subtotal", "net")
    total_column = len(sheet.parts) - 1
    nested = True
    choice = rng.random()
    if part.part < total_column and choice < 0.6:
        line = pick(rng, [part.line, *part.line.within[-1:]])
        part, whole = _part_and_row(sheet, rng, line, part)
    elif part.line.against and (choice < 0.5 or not part.line.within):
        whole = sheet.spot(rng, part.line.against, part.period, part.part)
        nested = False
    elif part.line.within and choice < 0.85:
        whole = sheet.spot(rng, pick(rng, part.line.within), part.period, part.part)
    else:
        whole = sheet.sibling(rng, part)
        nested = False
    if min(part.fact.units, whole.fact.units) < 0:
        raise Unfit
    if nested and part.fact.units >= whole.fact.units:
        raise Unfit
    return Share(sheet, part, whole, nested)


def _part_and_row(sheet: Sheet, rng: Random, line: Line, at: Spot) -> tuple[Spot, Spot]:
    """A line's cell in one column, and its total. Only the second is called "total"."""
    name = line.names[0].text
    plain = re.sub(r"^(the )?total ", r"\1", name)
    total = name if plain != name else sheet.prefixed("total", name.removeprefix("the "), line)
    if not total:
        raise Unfit
    spots: list[Spot] = []
    for text, part in ((plain + sheet.parts[at.part], at.part), (total, len(sheet.parts) - 1)):
        spot = sheet.spot(rng, line, at.period, part)
        spot.name, spot.text, spot.was = sheet.phrase(text, line, part), text, line.names[0].was
        spots.append(spot)
    return spots[0], spots[1]


def _pair(sheet: Sheet, rng: Random) -> Pair:
    one = _any_spot(sheet, rng, "item")
    other = sheet.sibling(rng, one)
    first, second = (one, other) if one.fact.units > other.fact.units else (other, one)
    if not 0 < second.fact.units < first.fact.units <= 6 * second.fact.units:
        raise Unfit
    return Pair(sheet, first, second)


def _addends(sheet: Sheet, rng: Random) -> Addends:
    choice = rng.random()
    if len(sheet.periods) > 1 and sheet.accumulates and choice < 0.6:
        return _addends_over_periods(sheet, rng)
    spot = _any_spot(sheet, rng, "item")
    size = 2 if rng.random() < 0.65 else 3
    if len(sheet.parts) > 3 and choice > 0.4:
        columns = some(rng, range(len(sheet.parts) - 1), size)
        spots = [sheet.spot(rng, spot.line, spot.period, column) for column in columns]
    else:
        items = [line for line in sheet.lines if line is spot.line or line.is_like(spot.line)]
        if len(items) < 2:
            raise Unfit
        lines = some(rng, items, size) if size > 2 else two(rng, items)
        spots = [sheet.spot(rng, line, spot.period, spot.part) for line in lines]
    return Addends(sheet, spots, "items")


def _addends_over_periods(sheet: Sheet, rng: Random) -> Addends:
    count = len(sheet.periods)
    spot = _any_spot(sheet, rng, "item", "subtotal", "total", "net")
    size = 2 if count == 2 or rng.random() < 0.5 else between(rng, 3, count)
    last = _any_period(sheet, rng, size - 1)
    spots = [sheet.moved(spot, period) for period in range(last - size + 1, last + 1)]
    if size > 2 and rng.random() < 0.6:
        return Addends(sheet, spots, "span")
    if rng.random() >= 0.6:
        spots.reverse()
    return Addends(sheet, spots, "periods")


def _threshold(sheet: Sheet, rng: Random) -> Threshold:
    spot = _any_spot(sheet, rng, "item", "subtotal", "total")
    if len(sheet.periods) > 1 and sheet.complete and rng.random() < 0.7:
        over = "periods"
        spots = [sheet.moved(spot, period) for period in range(len(sheet.periods))]
    elif sheet.lists_only_items:
        over = "items"
        spots = [sheet.spot(rng, line, spot.period, spot.part) for line in sheet.of_kind("item")]
    else:
        raise Unfit
    spots.sort(key=lambda spot: spot.fact.start)
    values = sorted(spot.fact.units for spot in spots)
    above = rng.random() < 0.75
    if values[0] < 0:
        raise Unfit
    # The limit is the roundest number in a gap, such that at least one figure is beyond it.
    edges = [values[0] // 2, *values] if above else [*values, 2 * values[-1]]
    gap = between(rng, 0, len(values) - 1)
    limit = roundest_between(edges[gap], edges[gap + 1])
    return Threshold(sheet, spots, over, limit=limit, above=above)


def _figure(sheet: Sheet, rng: Random) -> Figure:
    spot = _any_spot(sheet, rng, "item", "subtotal", "total", "net")
    if spot.line.kind == "net" and spot.fact.units < 0:
        raise Unfit
    return Figure(sheet, spot)


_TOPICS = {
    Change: _change,
    Share: _share,
    Pair: _pair,
    Addends: _addends,
    Threshold: _threshold,
    Figure: _figure,
}
