"""A sheet in the making: what its figures, its rendering and its commentary all go by."""

from random import Random

from msgspec import Struct, field

from ..chance import pick
from ..quantity import Unit
from .sheet import Sheet
from .timeline import Timeline, draw_timeline, draw_years
from .writer import Writer

#: Figures of at least this size can be restated in another scale.
LARGE_FIGURE = 50_000

_PERIODS = {"easy": (2, 3), "medium": (2, 3), "hard": (2, 2, 3, 3, 3, 4, 5)}


class Report(Struct, kw_only=True):
    """A sheet, and what is printed besides its lines."""

    sheet: Sheet
    writer: Writer
    timeline: Timeline
    rendering: str
    #: One header for each part, if there are several.
    columns: list[str] = field(default_factory=list)
    #: Section headings, by the index of their first line.
    headings: dict[int, str] = field(default_factory=dict)
    #: It is an income or a cash-flow statement, in which every line keeps its label.
    is_accounts: bool = False
    #: The site that it is about, if it is not about the whole organisation.
    site: str = ""

    @property
    def rng(self) -> Random:
        """The group's randomness."""
        return self.writer.rng


def set_periods(
    sheet: Sheet, writer: Writer, *, balances: bool = False, years: int = 0
) -> Timeline:
    """Give a sheet its periods: so many years, or else whatever its difficulty allows."""
    rng = writer.rng
    count = years or pick(rng, _PERIODS[writer.difficulty])
    draw = draw_years if years or writer.difficulty == "easy" else draw_timeline
    timeline = draw(rng, writer.year, count, balances=balances)
    sheet.periods = timeline.periods
    sheet.period_noun = timeline.noun
    sheet.balances = balances
    sheet.accumulates = timeline.is_unbroken and not balances
    return timeline


def draw_unit(writer: Writer, size: float, measure: str, *, in_prose: bool = False) -> Unit:
    """The unit in which a report would print figures of this size."""
    scale, places = _draw_scale(writer.rng, size)
    if in_prose and scale == 1000:
        # Sentences seldom say "4,512 thousand".
        scale, places = (10**6, 1) if size >= 5e6 else (1, 0)
    if measure == "money":
        return Unit(places, symbol=writer.symbol, scale=scale)
    return Unit(places, scale=scale, noun=f" {measure}")


def _draw_scale(rng: Random, size: float) -> tuple[int, int]:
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
