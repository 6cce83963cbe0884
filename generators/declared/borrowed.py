"""v1's topics, as a toolset that extends v1 sees them: each is a list of figures."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cached_property
from random import Random
from typing import Any

from msgspec.structs import replace as changed

from ...source.schema import Claims
from .. import page
from ..chance import pick
from ..families.aggregates import about_addends, about_rows, included, unit_of
from ..families.percentages import about_change, about_pair
from ..families.scales import about_figure
from ..family import Draw, Scene, SceneKind, Setting, Unfit
from ..page import listed, mark
from ..quantity import Unit, stated
from ..scenes.roster import Rows
from ..scenes.sheet import Addends, Change, Figure, Pair, Sheet, Spot
from .facts import Claim, Fact, Mask
from .subject import Aside, Subject


class Figures:
    """The figures of a topic, in the order in which its slots name them."""

    def __init__(self, subject: "Borrowed", cells: list[page.Mention]) -> None:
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
        return subject.adopt(
            [subject.scene.moved(other, spot.period).fact for spot in subject.spots]
        )


@dataclass
class Borrowed(Subject):
    spots: Sequence[Spot] = ()

    def adopt(
        self, cells: list[page.Mention], read: Callable[[str], object] = Decimal
    ) -> list[Fact]:
        facts = [Fact(read(cell.text)) for cell in cells]
        self.spans |= {
            fact.key: (cell.start, cell.end) for fact, cell in zip(facts, cells, strict=True)
        }
        return facts

    def aside(self, claim: Claim, draw: Draw) -> Aside:
        sheet = self.scene
        if not isinstance(sheet, Sheet):
            raise Unfit
        spot = sheet.topic(Figure, draw.rng).spot
        tail = about_figure(sheet, spot, draw, "tail_figure")
        tail.state(stated(draw, spot.fact.units), sheet.unit)
        marked = tail.marked().replace("\0claimed\0", "\0also\0")
        return Aside(marked, spot.fact.at("actual"), tail.wording.owner != "train")

    def absent(self, claims: Claims, claim: Claim, draw: Draw) -> tuple[dict[str, str], str]:
        if not self.scene.absent or not self.spots or self.spots[0].line.kind == "rate":
            raise Unfit
        name = pick(draw.rng, self.scene.absent)
        marked = mark("absent", name.text) + self.scene.parts[self.spots[0].part]
        if self.over == "items":
            return {"items": listed([spot.name for spot in self.spots[:-1]] + [marked])}, name.text
        return {"item" if self.over else "first": marked, "was": name.was}, name.text


def _on_sheet(
    sheet: Sheet, spots: list[Spot], slots: dict[str, str], over: str, rng: Random
) -> Borrowed:
    subject = Borrowed(sheet, None, rng, {}, slots, sheet.unit, over=over, spots=spots)
    subject.facts = Figures(subject, [spot.fact for spot in spots])
    return subject


def _change(change: Change, draw: Draw) -> Borrowed:
    sheet, spots = change.scene, [change.old, change.new]
    slots = sheet.named(draw.rng, spots, "periods") | about_change(change, draw).slots
    return _on_sheet(sheet, spots, slots, "periods", draw.rng)


def _rate(change: Change, draw: Draw, noun: str = "") -> Borrowed:
    sheet = change.scene
    old = sheet.spot(draw.rng, pick(draw.rng, sheet.of_kind("rate")), change.old.period, 0)
    subject = _change(Change(sheet, old, sheet.moved(old, change.new.period)), draw)
    subject.unit, subject.percent = Unit(len(old.fact.text.partition(".")[2]), noun=noun), not noun
    return subject


def _pair(pair: Pair, draw: Draw) -> Borrowed:
    slots = about_pair(pair, draw).slots | {"second_was": pair.second.was}
    return _on_sheet(pair.scene, [pair.first, pair.second], slots, "", draw.rng)


def _addends(addends: Addends, draw: Draw) -> Borrowed:
    slots = about_addends(addends, draw).slots
    names = (
        f"{slots['items']} {slots['when']}"
        if addends.over == "items"
        else f"{slots['item']} for {slots['periods']}"
    )
    return _on_sheet(
        addends.scene, addends.spots, slots | {"figures": names}, addends.over, draw.rng
    )


def _rows(rows: Rows, draw: Draw) -> Borrowed:
    included(rows)
    subject = Borrowed(
        rows.scene, None, draw.rng, {}, about_rows(rows, draw, "sum_rows").slots, unit_of(rows)
    )
    subject.over, subject.facts = "rows", Figures(subject, rows.values)
    if rows.predicate:
        # The slot {rows} already words the condition, which may be a bound.
        mask = subject.facts.include = Mask(subject.adopt(rows.tested, str), "")
        mask.included = rows.mask
    return subject


TOPICS: dict[str, tuple[type, Callable[[Any, Draw], Borrowed]]] = {
    "change": (Change, _change),
    "rate": (Change, _rate),
    "points": (Change, lambda change, draw: _rate(change, draw, " percentage points")),
    "pair": (Pair, _pair),
    "addends": (Addends, _addends),
    "rows": (Rows, _rows),
}


def with_rates(kind: SceneKind, families: Collection[str]) -> SceneKind:
    """Scenes that print rates as often for these families as they do for v1's own claims on rates."""

    def make(setting: Setting) -> Scene:
        wanted = not setting.families.isdisjoint(families)
        return kind.make(
            changed(setting, families=setting.families | {"absolute_difference"})
            if wanted
            else setting
        )

    return replace(kind, make=make)
