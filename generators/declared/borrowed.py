"""v1's topics, as a toolset that extends v1 sees them: each is a list of figures."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from random import Random
from typing import Any, NamedTuple

from ...source.schema import DeclaredClaim
from ..claim import POINTS, Aside
from ..families.aggregates import about_addends, about_rows
from ..families.percentages import about_change, about_pair
from ..families.scales import figure_aside
from ..families.unanswerable import unlisted
from ..family import Draw, Need, Unfit
from ..page import Mention, listed
from ..quantity import Unit
from ..scenes.roster import Rows
from ..scenes.sheet import Addends, Change, Figure, Pair, Sheet, Spot
from .subject import Subject
from .values import Claim, Fact, Mask


class Figures:
    """The figures of a topic, in the order in which its slots name them."""

    def __init__(self, subject: "Borrowed", cells: list[Mention]) -> None:
        self._subject = subject
        self.values = subject.adopt(cells)
        self.include: Mask | list[bool] = [True] * len(cells)

    @cached_property
    def others(self) -> list[Fact]:
        """Another item's figures for the same periods. Its name fills the slot {other}."""
        subject = self._subject
        if subject.over not in ("periods", "span"):
            raise Unfit
        other = subject.scene.sibling(subject.rng, subject.spots[0])
        subject.slots["other"] = other.name
        cells = [subject.scene.moved(other, spot.period).fact for spot in subject.spots]
        return subject.adopt(cells)


@dataclass(kw_only=True)
class Borrowed(Subject):
    """A topic of v1. Its asides and absent names are made as v1's own families make them."""

    spots: Sequence[Spot] = ()

    def adopt(self, cells: list[Mention], read: Callable[[str], object] = Decimal) -> list[Fact]:
        """The cells as the facts that an author works with."""
        facts = [Fact(read(cell.text)) for cell in cells]
        for fact, cell in zip(facts, cells, strict=True):
            self.spans[fact.key] = (cell.start, cell.end)
        return facts

    def aside(self, claim: Claim, draw: Draw) -> Aside:
        """A clause on any figure of the sheet."""
        if not isinstance(self.scene, Sheet):
            raise Unfit
        return figure_aside(self.scene, self.scene.topic(Figure, draw.rng).spot, draw)

    def absent(
        self, declared: DeclaredClaim, claim: Claim, draw: Draw
    ) -> tuple[dict[str, str], str]:
        """Name an item that the sheet lacks, in place of one of the topic's."""
        if not self.spots or self.spots[0].line.kind == "rate":
            raise Unfit
        absent, name = unlisted(self.scene, draw.rng, self.spots[0])
        if self.over == "items":
            kept = [spot.name for spot in self.spots[:-1]]
            return {"items": listed([*kept, absent.name])}, name
        slot = "item" if self.over else "first"
        return {slot: absent.name, "was": absent.was}, name


def _on_sheet(
    sheet: Sheet, spots: list[Spot], slots: dict[str, str], rng: Random, over: str = ""
) -> Borrowed:
    subject = Borrowed(scene=sheet, rng=rng, slots=slots, unit=sheet.unit, over=over, spots=spots)
    subject.facts = Figures(subject, [spot.fact for spot in spots])
    return subject


def _change(change: Change, draw: Draw) -> Borrowed:
    spots = [change.old, change.new]
    slots = change.scene.named(draw.rng, spots, "periods") | about_change(change, draw).slots
    return _on_sheet(change.scene, spots, slots, draw.rng, over="periods")


def _rate(change: Change, draw: Draw) -> Borrowed:
    subject = _points(change, draw)
    subject.unit = Unit(subject.unit.places)
    subject.percent = True
    return subject


def _points(change: Change, draw: Draw) -> Borrowed:
    change = change.of_a_rate(draw.rng)
    subject = _change(change, draw)
    subject.unit = Unit(change.old.fact.places, noun=POINTS)
    return subject


def _pair(pair: Pair, draw: Draw) -> Borrowed:
    slots = about_pair(pair, draw).slots | {"second_was": pair.second.was}
    return _on_sheet(pair.scene, [pair.first, pair.second], slots, draw.rng)


def _addends(addends: Addends, draw: Draw) -> Borrowed:
    slots = about_addends(addends, draw).slots
    if addends.over == "items":
        slots["figures"] = f"{slots['items']} {slots['when']}"
    else:
        slots["figures"] = f"{slots['item']} for {slots['periods']}"
    return _on_sheet(addends.scene, addends.spots, slots, draw.rng, over=addends.over)


def _rows(rows: Rows, draw: Draw) -> Borrowed:
    if sum(rows.mask) < 2:
        raise Unfit
    slots = about_rows(rows, draw, "sum_rows").slots
    subject = Borrowed(scene=rows.scene, rng=draw.rng, slots=slots, unit=rows.unit, over="rows")
    subject.facts = Figures(subject, rows.values)
    if rows.predicate:
        # The slot {rows} already words the condition, which may be a bound.
        mask = Mask(subject.adopt(rows.tested, str), equal_to="")
        mask.included = rows.mask
        subject.facts.include = mask
    return subject


class Offer(NamedTuple):
    """A topic of v1 that an author may name."""

    topic: type
    borrow: Callable[[Any, Draw], Borrowed]
    needs: tuple[Need, ...] = ()


#: By the name that an author gives as `on`.
OFFERS = {
    "change": Offer(Change, _change),
    "rate": Offer(Change, _rate, needs=(Need.PERCENTAGES,)),
    "points": Offer(Change, _points, needs=(Need.PERCENTAGES,)),
    "pair": Offer(Pair, _pair),
    # `Figures.others` takes several periods.
    "addends": Offer(Addends, _addends, needs=(Need.PERIODS,)),
    "rows": Offer(Rows, _rows),
}
