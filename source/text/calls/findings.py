"""What the reader finds of a call, and the choices of operands that it weighs on the way."""

from typing import Literal, NamedTuple

from ..documents import Figure
from ..words import Span

Outcome = Literal["confirmed", "contradicted", "unread"]


class Operand(NamedTuple):
    """An argument of a call, and the figure that it stands for."""

    argument: str
    figure: Figure


class Finding(NamedTuple):
    """Whether a call is the one that a claim means."""

    outcome: Outcome
    #: What was expected where, or what could not be read. Empty if the call is confirmed.
    detail: str = ""
    #: Where the call's operands stand, as far as that is known.
    operands: tuple[Operand, ...] = ()


class Choice(NamedTuple):
    """Figures that a claim may mean, in the order of their roles."""

    #: How well the claim names them.
    score: float
    figures: tuple[Figure, ...]
    #: Which rows meet the claim's condition, if it has one. `figures` then has all rows, or none.
    mask: tuple[bool, ...] | None = None
    #: The parts of the claim that this choice accounts for, besides the figures' names.
    explained: tuple[Span, ...] = ()
    #: Stems of the document that the claim may repeat, besides the figures' own.
    context: frozenset[str] = frozenset()
    #: The claim means the figures as a group, and need not name each.
    group: bool = False
    #: The figures were chosen by the claim's periods, which are so accounted for.
    dated: bool = True
    #: Another reading is likely enough that a call which follows it is not contradicted.
    doubtful: bool = False
    #: For amounts in several currencies: the rate of each, and the one that the claim singles out.
    rates: tuple[str, ...] = ()
    singled_out: int | None = None
    currency: str = ""

    @property
    def included(self) -> tuple[Figure, ...]:
        """The figures that count."""
        if self.mask is None or not self.figures:
            return self.figures
        return tuple(figure for figure, met in zip(self.figures, self.mask, strict=True) if met)


class Unread(Exception):
    """The reader cannot tell. The message says what it could not read."""


class Contradicted(Exception):
    """The call is not the one that the claim means. The message says what was expected."""
