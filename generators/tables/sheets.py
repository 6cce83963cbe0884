"""The like items of one window as a sheet, which offers only the topics that make sense on them."""

import re
from random import Random
from typing import Any

from msgspec import Struct

from ..chance import between, pick
from ..claim import OwnWords
from ..family import Draw, Unfit
from ..page import Mention
from ..quantity import roundest_between
from ..scenes.sheet import Addends, Change, Figure, Line, Pair, Share, Sheet, Spot, Threshold
from ..wording import Style, Wording
from .measure_names import UNNAMED, MeasureName
from .voice import choose_wording
from .words import MONEY, Nature

#: Stands for what a table does not name, such as its organisation. A claim that has it is not used.
NOBODY = "\ue000"
#: A closing balance is the next year's opening one, so it speaks of a year that it does not name.
CARRIED = re.compile(
    r"\b(?:beginning|opening|start|brought forward|january 1|1 january)\b", re.IGNORECASE
)
_MOST_NAMED_ADDENDS = 4


class Category(Struct, frozen=True):
    """A column of words that sorts the rows of a list into groups."""

    #: What a claim calls it, and where the grounding has its heading.
    name: str
    heading: Mention
    cells: list[Mention]


class Listing(Struct, frozen=True):
    """What claims on many rows need of a sheet that is one whole column of a list."""

    #: What one row is called, and what several are.
    nouns: tuple[str, str]
    #: Where the grounding has the column's heading.
    heading: Mention
    categories: list[Category]


class Subset(Struct, frozen=True):
    """A topic: the rows that have one value in a category."""

    scene: "TableSheet"
    listing: Listing
    category: Category
    value: str

    @property
    def mask(self) -> list[bool]:
        """For each row, whether it is one of them."""
        return [cell.text.casefold() == self.value.casefold() for cell in self.category.cells]


TOPICS: dict[type, float] = {
    Change: 1,
    Share: 1,
    Pair: 1,
    Addends: 1.5,
    Threshold: 0.5,
    Figure: 1,
    Subset: 1.5,
}


class TableSheet(Sheet, OwnWords):
    """Items in one unit. What may be added is decided here, and not by the families."""

    org = NOBODY
    title = ""
    natures: dict[Line, Nature]
    #: Numbers that differ by one for periods that follow each other; empty if that is not known.
    ticks: list[int]
    #: Its periods are all that a reader of the grounding would count.
    complete = True
    #: Its lines are things of one kind, and this is what is measured of them.
    measure: MeasureName | None = None
    #: If its lines are all the rows of the grounding: what one is called, and what several are.
    row_nouns: tuple[str, str] | None = None
    listing: Listing | None = None
    #: Its unit is known well enough to restate a figure in another scale.
    rescalable = True

    @property
    def has_one_change(self) -> bool:
        """Never, since the grounding may give other periods in other sheets."""
        return False

    @property
    def proportional(self) -> bool:
        """Whether one of its figures can be a percentage of another."""
        return all(nature.proportional for nature in self.natures.values())

    @property
    def is_amount(self) -> bool:
        """Whether its figures are known to be quantities of something."""
        return all(nature.kind == "amount" for nature in self.natures.values())

    def when(self, rng: Random, period: int) -> str:
        """Nothing, where the table gives no period."""
        named = self.periods[period]
        if named.long != named.name:
            return super().when(rng, period)
        return f"in {named.marked}" if named.name else ""

    def wording(self, form: str, slots: dict[str, str], draw: Draw, style: Style) -> Wording:
        """One that says a list's measure once, and has no gap where there is no period."""
        if self.measure is UNNAMED and form == "figure":
            form = "figure_unnamed"
        names = [line.names[0] for line in self.lines]
        return choose_wording(form, slots, names, draw, style)

    def prefixed(self, word: str, name: str, line: Line) -> str:
        """Nobody writes "the average Peru's population"."""
        return "" if self.measure else super().prefixed(word, name, line)

    def topic(self, kind: type, rng: Random, /) -> Any:
        """Raises Unfit where the topic's arithmetic would mean nothing."""
        if kind is Threshold:
            return self._any_threshold(rng)
        if kind is Subset:
            return self._any_subset(rng)
        if not self.proportional or (kind is Figure and not self.rescalable):
            raise Unfit
        topic = super().topic(kind, rng)
        if isinstance(topic, Addends):
            self._check_addends(topic)
        if isinstance(topic, Share):
            self._check_share(topic)
        if isinstance(topic, Change) and topic.new.fact.units < 0:
            raise Unfit
        if isinstance(topic, Change) and _is_rough(topic.old):
            raise Unfit
        if isinstance(topic, Pair) and _is_rough(topic.second):
            raise Unfit
        return topic

    def can_add(self, lines: list[Line]) -> bool:
        """Whether these lines are separate parts of something, so that their sum is an amount."""
        if not all(self.natures[line].adds for line in lines):
            return False
        if len({tuple(map(id, line.within)) for line in lines}) > 1:
            return False
        if lines[0].within or self.measure:
            return not any(CARRIED.search(line.label) for line in lines)
        # "Flour" and "Bran" are parts, and so are two "costs"; "Revenue" and "Wages" are not.
        nouns = {tuple(MONEY.findall(line.label.lower())[-1:]) for line in lines}
        return nouns == {()} or nouns <= {("cost",), ("costs",), ("expenses",), ("fees",)}

    def _check_addends(self, addends: Addends) -> None:
        spots = addends.spots
        if addends.over == "items":
            if not self.can_add([spot.line for spot in spots]):
                raise Unfit
            return
        if not self.natures[spots[0].line].accumulates:
            raise Unfit
        ticks = [self.ticks[spot.period] for spot in spots] if self.ticks else []
        # "From 2017 to 2019" names just those shown only if none between them is skipped.
        if not ticks or max(ticks) - min(ticks) != len(ticks) - 1:
            addends.over = "periods"
        if addends.over == "periods" and len(spots) > _MOST_NAMED_ADDENDS:
            raise Unfit

    def _check_share(self, share: Share) -> None:
        share.nested = share.nested and self._has_shares(share.whole)
        is_smaller = share.part.fact.units < share.whole.fact.units
        if not is_smaller or not self.is_amount:
            raise Unfit

    def _has_shares(self, whole: Spot) -> bool:
        """What is left after deductions has no shares, and nor has a closing balance."""
        return all(
            line.cells[whole.period][0].units >= 0 and not CARRIED.search(line.label)
            for line in self.lines
            if whole.line in line.within
        )

    def _any_subset(self, rng: Random) -> Subset:
        if self.listing is None or not self.listing.categories:
            raise Unfit
        category = pick(rng, self.listing.categories)
        return Subset(self, self.listing, category, pick(rng, category.cells).text)

    def _any_threshold(self, rng: Random) -> Threshold:
        """Counting what lies beyond a limit suits any number, with noughts and negatives too."""
        periods = range(len(self.periods))
        by_period = self.complete and len(periods) > 1
        by_item = bool(self.title or self.row_nouns)
        if by_period and (not by_item or rng.random() < 0.7):
            line = pick(rng, self.of_kind("item", "subtotal", "total"))
            over, cells = "periods", [(line, period) for period in periods]
        elif by_item:
            period = between(rng, 0, len(periods) - 1)
            over, cells = "items", [(line, period) for line in self.of_kind("item")]
        else:
            raise Unfit
        spots = [self.spot(rng, line, period, 0, nil=True) for line, period in cells]
        if len(spots) < 2 or not all(spot.fact.end for spot in spots):
            raise Unfit
        spots.sort(key=lambda spot: spot.fact.start)

        values = sorted(max(spot.fact.units, 0) for spot in spots)
        above = rng.random() < 0.75
        # The limit is the roundest number in a gap, such that at least one figure is beyond it.
        edges = [values[0] // 2, *values] if above else [*values, 2 * values[-1]]
        gap = between(rng, 0, len(values) - 1)
        return Threshold(self, spots, over, roundest_between(edges[gap], edges[gap + 1]), above)


def _is_rough(base: Spot) -> bool:
    """A percentage of a figure such as 0.02 is mostly its rounding."""
    return "." in base.fact.text and len(base.fact.text.replace(".", "").lstrip("0")) < 2
