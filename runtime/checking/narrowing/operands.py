"""Which figures can be operands of one call, without listing each combination."""

from collections.abc import Iterable, Iterator

from ....source.text.calls.findings import Contradicted
from ....source.text.calls.values import check_alike
from ....source.text.documents import Figure

#: Any figure of the first list goes with any of the second.
Pairs = tuple[list[Figure], list[Figure]]


def pairs_of(figures: Iterable[Figure]) -> Iterator[Pairs]:
    """Just the pairs of figures that stand in two places, and are not in different units."""
    for ones, others in by_unit(figures):
        yield from _apart(ones)
        if others:
            yield ones, others


def by_unit(figures: Iterable[Figure]) -> Iterator[Pairs]:
    """The figures of each unit, with the others that may be in it, as a bare number may."""
    groups: dict[tuple[object, ...], list[Figure]] = {}
    for figure in figures:
        groups.setdefault(_unit(figure), []).append(figure)
    for ones in groups.values():
        alike = [group for group in groups.values() if _are_alike(ones[0], group[0])]
        yield ones, [figure for group in alike if group is not ones for figure in group]


def _unit(figure: Figure) -> tuple[object, ...]:
    """All that `check_alike` looks at."""
    found = figure.quantity
    in_prose = figure.position is None
    return found.scale, found.percent, found.currency, found.unit, not found.number, in_prose


def _are_alike(one: Figure, other: Figure) -> bool:
    try:
        check_alike((one, other))
    except Contradicted:
        return False
    return True


def _apart(figures: list[Figure]) -> Iterator[Pairs]:
    """Any two places in a list differ in some binary digit, so one split for each digit will do."""
    for digit in range((len(figures) - 1).bit_length()):
        zeros = [figure for place, figure in enumerate(figures) if not place >> digit & 1]
        ones = [figure for place, figure in enumerate(figures) if place >> digit & 1]
        yield zeros, ones
        yield ones, zeros
