"""A sheet: items by period, and perhaps by part, as a report's tables have them. It offers most kinds of topic."""

from random import Random
from typing import Any, Literal

from msgspec import Struct

from ..chance import between, pick, some, two
from ..domain import Phrase
from ..family import Unfit
from ..page import Mention, listed
from ..quantity import Unit
from .document import Document

Kind = Literal["item", "offset", "subtotal", "total", "net", "rate"]
_DETERMINERS = ("the ", "a ", "an ", "all ", "every", "overall ", "combined ", "what ", '"')


class Period(Struct, gc=False):
    #: As it follows "in" or "from": "2019", "Q1 2019".
    name: str
    #: As a formal sentence has it: "the year ended June 30, 2019".
    long: str


class Line(Struct, eq=False):
    label: str
    names: list[Phrase]
    kind: Kind
    #: By period, oldest first, then by part. A cell of 0 is nil.
    cells: list[list[Mention]]
    #: The totals that include it, nearest first.
    within: list["Line"]


class Spot(Struct, gc=False):
    """One cell, and what a claim calls it."""

    fact: Mention
    name: str
    was: str
    line: Line
    period: int
    part: int


class Change(Struct, gc=False):
    """One item at two times."""

    scene: "Sheet"
    old: Spot
    new: Spot


class Share(Struct, gc=False):
    """A figure and another to measure it against, which is mostly a total that includes it."""

    scene: "Sheet"
    part: Spot
    whole: Spot
    nested: bool


class Pair(Struct, gc=False):
    """Two items at one time, the larger first."""

    scene: "Sheet"
    first: Spot
    second: Spot


class Addends(Struct, gc=False):
    """Figures that a claim names one by one."""

    scene: "Sheet"
    spots: list[Spot]
    over: Literal["periods", "span", "items"]


class Threshold(Struct, gc=False):
    """All of one item's periods, or all items of one period, beside a limit."""

    scene: "Sheet"
    spots: list[Spot]
    over: Literal["periods", "items"]
    limit: int
    above: bool


class Figure(Struct, gc=False):
    scene: "Sheet"
    spot: Spot


class Sheet(Document):
    title: str
    unit: Unit
    #: Where the grounding states the scale, if its figures do not each carry it.
    scale_note: Mention | None = None
    lines: list[Line]
    periods: list[Period]
    period_noun: str = "year"
    #: Phrases that follow an item's name: [""] alone, or each column's and then the total's.
    parts: list[str]
    #: Items that the grounding does not give.
    absent: list[Phrase]

    @property
    def has_one_change(self) -> bool:
        """It shows two years running and no more, so a claim about a change need not name them."""
        return len(self.periods) == 2 and self.period_noun == "year"

    def of_kind(self, *kinds: Kind) -> list[Line]:
        lines = [line for line in self.lines if line.kind in kinds]
        if not lines:
            raise Unfit
        return lines

    def spot(self, rng: Random, line: Line, period: int, part: int, *, nil: bool = False) -> Spot:
        fact, name = line.cells[period][part], pick(rng, line.names)
        if not fact.units and not nil:
            raise Unfit
        text = name.text + self.parts[part]
        if 0 < part == len(self.parts) - 1:
            if line.kind in ("subtotal", "total"):
                text = name.text
            elif name is line.names[0] and rng.random() < 0.8:
                text = self.prefixed("total", name.text, line) or text
        return Spot(fact, text, name.was, line, period, part)

    def prefixed(self, word: str, name: str, line: Line) -> str:
        """A line's name after "total" or "average", or "" where that reads badly or could mean another row."""
        lower = name.lower()
        if lower.startswith(word + " "):
            return name if word == "total" else ""
        if lower.startswith(_DETERMINERS) or word in lower:
            return ""
        others = (other for other in self.lines if other is not line)
        if any(
            f"{word} {lower}".startswith((other.label.lower(), other.names[0].text.lower()))
            for other in others
        ):
            return ""
        return f"{word} {name}"

    def moved(self, spot: Spot, period: int) -> Spot:
        """The same item, under the same name, in another period."""
        fact = spot.line.cells[period][spot.part]
        if not fact.units:
            raise Unfit
        return Spot(fact, spot.name, spot.was, spot.line, period, spot.part)

    def sibling(self, rng: Random, spot: Spot) -> Spot:
        """Another item of the same column, under the same total."""
        near = [
            line
            for line in self.of_kind("item")
            if line is not spot.line and line.within == spot.line.within
        ]
        if spot.line.kind != "item" or not near:
            raise Unfit
        return self.spot(rng, pick(rng, near), spot.period, spot.part)

    def when(self, rng: Random, period: int) -> str:
        return (
            f"in {self.periods[period].name}"
            if rng.random() < 0.75
            else f"for {self.periods[period].long}"
        )

    def named(self, rng: Random, spots: list[Spot], over: str) -> dict[str, str]:
        """The slots that name some addends."""
        first = spots[0]
        if over == "items":
            return {
                "items": listed([spot.name for spot in spots]),
                "when": self.when(rng, first.period),
                "was": "were",
            }
        periods = [self.periods[spot.period].name for spot in spots]
        return {
            "item": first.name,
            "was": first.was,
            "periods": listed(periods),
            "first": periods[0],
            "last": periods[-1],
        }

    def topic(self, kind: type, rng: Random, /) -> Any:
        return _TOPICS[kind](self, rng)

    def _any_spot(self, rng: Random, *kinds: Kind) -> Spot:
        line = pick(rng, self.of_kind(*kinds))
        return self.spot(rng, line, self._period(rng, 0), between(rng, 0, len(self.parts) - 1))

    def _period(self, rng: Random, earliest: int) -> int:
        """Reports are mostly asked about their latest period."""
        latest = len(self.periods) - 1
        return latest if rng.random() < 0.35 else between(rng, earliest, latest)

    def _change(self, rng: Random) -> Change:
        if len(self.periods) < 2:
            raise Unfit
        line = pick(rng, self.of_kind("item", "subtotal", "total", "net"))
        after = self._period(rng, 1)
        before = after - 1 if rng.random() < 0.75 else between(rng, 0, after - 1)
        old = self.spot(rng, line, before, between(rng, 0, len(self.parts) - 1))
        if old.fact.units < 0:
            raise Unfit
        return Change(self, old, self.moved(old, after))

    def _share(self, rng: Random) -> Share:
        part, choice = self._any_spot(rng, "item", "subtotal"), rng.random()
        last = len(self.parts) - 1
        if part.part < last and choice < 0.6:
            line = pick(rng, [part.line, *part.line.within[-1:]])
            part, whole = (
                self.spot(rng, line, part.period, column) for column in (part.part, last)
            )
            share = Share(self, part, whole, True)
        elif part.line.within and choice < 0.85:
            share = Share(
                self,
                part,
                self.spot(rng, pick(rng, part.line.within), part.period, part.part),
                True,
            )
        else:
            share = Share(self, part, self.sibling(rng, part), False)
        if min(share.part.fact.units, share.whole.fact.units) < 0:
            raise Unfit
        if share.nested and share.part.fact.units >= share.whole.fact.units:
            raise Unfit
        return share

    def _pair(self, rng: Random) -> Pair:
        one = self._any_spot(rng, "item")
        other = self.sibling(rng, one)
        first, second = (one, other) if one.fact.units > other.fact.units else (other, one)
        if not 0 < second.fact.units < first.fact.units <= 6 * second.fact.units:
            raise Unfit
        return Pair(self, first, second)

    def _addends(self, rng: Random) -> Addends:
        count, choice = len(self.periods), rng.random()
        if count > 1 and choice < 0.65:
            spot = self._any_spot(rng, "item", "offset", "subtotal", "total", "net")
            size = 2 if count == 2 or rng.random() < 0.5 else between(rng, 3, count)
            start = self._period(rng, size - 1) - size + 1
            spots = [self.moved(spot, period) for period in range(start, start + size)]
            if size > 2 and rng.random() < 0.6:
                return Addends(self, spots, "span")
            return Addends(self, spots if rng.random() < 0.6 else spots[::-1], "periods")
        spot, size = self._any_spot(rng, "item"), 2 if rng.random() < 0.65 else 3
        if len(self.parts) > 3 and choice > 0.4:
            columns = some(rng, range(len(self.parts) - 1), size)
            return Addends(
                self,
                [self.spot(rng, spot.line, spot.period, column) for column in columns],
                "items",
            )
        items = self.of_kind("item")
        if len(items) < 2:
            raise Unfit
        lines = some(rng, items, size) if size > 2 else two(rng, items)
        return Addends(
            self, [self.spot(rng, line, spot.period, spot.part) for line in lines], "items"
        )

    def _threshold(self, rng: Random) -> Threshold:
        spot = self._any_spot(rng, "item", "subtotal", "total")
        if len(self.periods) > 1 and rng.random() < 0.7:
            over, spots = (
                "periods",
                [self.moved(spot, period) for period in range(len(self.periods))],
            )
        elif all(line.kind in ("item", "subtotal", "total") for line in self.lines):
            over, spots = (
                "items",
                [self.spot(rng, line, spot.period, spot.part) for line in self.of_kind("item")],
            )
        else:
            raise Unfit
        spots.sort(key=lambda spot: spot.fact.start)
        values, above = sorted(spot.fact.units for spot in spots), rng.random() < 0.75
        if values[0] < 0:
            raise Unfit
        # The limit is the roundest number in a gap, such that at least one figure is beyond it.
        edges = [values[0] // 2, *values] if above else [*values, 2 * values[-1]]
        gap = between(rng, 0, len(values) - 1)
        return Threshold(self, spots, over, roundest_between(edges[gap], edges[gap + 1]), above)

    def _figure(self, rng: Random) -> Figure:
        return Figure(self, self._any_spot(rng, "item", "subtotal", "total"))


def roundest_between(low: int, high: int) -> int:
    for digits in range(len(str(high)) - 1, -1, -1):
        candidate = (high - 1) // 10**digits * 10**digits
        if candidate > low:
            return candidate
    raise Unfit


_TOPICS = {
    Change: Sheet._change,
    Share: Sheet._share,
    Pair: Sheet._pair,
    Addends: Sheet._addends,
    Threshold: Sheet._threshold,
    Figure: Sheet._figure,
}
