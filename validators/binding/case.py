"""What every binding is given, and the steps that they share."""

from collections.abc import Sequence

from msgspec import Struct

from ...source.text.calls.findings import Unread
from ...source.text.documents import Figure
from ...source.text.frames import Frame, account_for
from ..reading import Fault, Reading
from .grounding import Grounding
from .parts import Parts, Phrase
from .periods import of_period, period_named

_NO_OPERANDS = ("label[", "column[", "include[", "unit")


class Case(Struct, gc=False):
    """One row's claim, or one clause of it, beside its evidence and its grounding."""

    parts: Parts
    reading: Reading
    grounding: Grounding

    def with_parts(self, parts: Parts) -> "Case":
        """The same row, as one of its clauses."""
        return Case(parts, self.reading, self.grounding)

    def says(self, frame: Frame) -> None:
        """Every word that is left must be one of this kind of claim."""
        account_for(self.parts.outline, frame)

    def only_period(self) -> str:
        """The claim's period, which it may say twice; "" if it has none."""
        periods = set(self.parts.periods)
        if len({period.casefold() for period in periods}) > 1:
            raise Fault(f"the claim names {' and '.join(sorted(periods))}, where one period is due")
        return periods.pop() if periods else ""

    def operands(self) -> list[Figure]:
        """The figures that the evidence cites, other than as labels or as a filter's cells."""
        spans = [span for span in self.reading.evidence if span.field == "grounding"]
        cited = [span for span in spans if not span.argument.startswith(_NO_OPERANDS)]
        return [figure for figure in map(self.grounding.figure_at, cited) if figure]

    def lines(self) -> list[Phrase]:
        """The claim's names, each once, in order."""
        return list({name.key: name for name in self.parts.names}.values())

    def cell(self, name: Phrase, period: str) -> Figure:
        """The one figure that a name has in a period."""
        return self.one_of(self.grounding.named(name), period, name.text)

    def one_of(self, figures: list[Figure], period: str, name: str) -> Figure:
        """The one of some figures that is of a period."""
        found = of_period(figures, period) if period else figures
        if len(found) == 1:
            return found[0]
        when = f" in {period}" if period else ""
        if not found and period_named(period) and all(figure.period.year for figure in figures):
            raise Fault(f"the claim names {name!a}{when}, for which the grounding has no figure")
        raise Unread(f"the reader finds {len(found)} figures for {name!a}{when}")

    def expect(self, argument: str, meant: Sequence[Figure], *, ordered: bool = False) -> None:
        """The evidence for an argument must be these figures, each once."""
        cited = self.grounding.figures(self.reading, argument)
        is_same = len(cited) == len(meant) == len(set(cited) & set(meant))
        if not is_same or (ordered and cited != list(meant)):
            raise Fault(f"{argument} is {_shown(cited)}, but the claim means {_shown(meant)}")


def _shown(figures: Sequence[Figure]) -> str:
    shown = [f"{figure.quantity.printed} ({figure.place[:80]})" for figure in figures[:15]]
    return ", ".join(shown) or "nothing"
