"""Binding claims on items by period: changes, shares, comparisons, sums, counts and look-ups."""

from collections.abc import Sequence

from ...source.text import frames
from ...source.text.calls.findings import Unread
from ...source.text.documents import Figure
from ...source.text.quantities import read_currencies, read_units, same_currency
from ..reading import Fault
from .case import Case
from .parts import Phrase
from .periods import in_time, of_period


def dated(case: Case, name: Phrase) -> list[Figure]:
    """A line's figures from the earliest, without those of a column of changes or shares."""
    figures = case.grounding.named(name)
    levels = [figure for figure in figures if figure.period.year and not figure.movement]
    return sorted(levels, key=in_time) if levels else figures


def old_and_new(case: Case, name: Phrase) -> tuple[Figure, Figure]:
    """The two figures between which a claim says that an item changed."""
    said = [case.cell(name, period) for period in case.parts.periods]
    figures = sorted(dict.fromkeys(said), key=in_time)
    if len(figures) < 2:
        # Only of an item that has two periods can a claim leave one unsaid.
        both = dated(case, name)
        if len(both) != 2 or figures not in ([], both[1:]):
            raise Fault(f"the claim does not name the two periods in which {name.text!a} changed")
        figures = both
    if len(figures) > 2:
        raise Fault("the claim names more than two periods")
    old, new = figures
    if in_time(old) == in_time(new):
        raise Unread(f"the reader cannot tell which of {old.place!a} and {new.place!a} is earlier")
    if any(said[at] is not old for at in frames.earlier_periods(case.parts.outline)):
        raise Fault("the claim goes from the later period to the earlier")
    return old, new


def change(case: Case, old: str, new: str, *, items: int = 1) -> list[Figure]:
    """One item, or the sum of so many, at two times."""
    pairs = [old_and_new(case, name) for name in exactly(case.lines(), items)]
    olds, news = zip(*pairs, strict=True)
    case.expect(old, olds)
    case.expect(new, news)
    return [*olds, *news]


def exactly(names: list[Phrase], count: int) -> list[Phrase]:
    """The names, if there are so many."""
    if len(names) != count:
        said = ", ".join(ascii(name.text) for name in names) or "nothing"
        raise Fault(f"the claim names {said}, and its evidence is of {count} item(s)")
    return names


def parts_and_whole(case: Case) -> tuple[list[Figure], Figure]:
    """The figures that a claim measures, and the one that it measures them against."""
    period = case.only_period()
    figures = [case.cell(name, period) for name in case.parts.names]
    whole = figures.pop(frames.whole_of(case.parts.outline))
    return figures, whole


def share(case: Case, part: str, whole: str) -> list[Figure]:
    """One item, or the sum of several, against another."""
    parts, base = parts_and_whole(case)
    case.expect(part, parts)
    case.expect(whole, [base])
    return [*parts, base]


def multiple(case: Case, part: str, whole: str) -> list[Figure]:
    """One item in one period, against the same in another."""
    figures = [case.cell(case.parts.names[0], period) for period in case.parts.periods]
    base = figures.pop(frames.whole_period(case.parts.outline))
    case.expect(part, figures)
    case.expect(whole, [base])
    return [*figures, base]


def subject_and_base(case: Case) -> tuple[Phrase, Phrase]:
    """The name that a claim compares, and the one that it sets it against."""
    names = case.parts.names
    one, other = exactly(case.lines(), 2)
    at = frames.base_of(case.parts.outline)
    # In "which was larger, A or B? A" the answer is the subject.
    is_first = names[at].key == one.key
    return (one, other) if is_first == (at < 0) else (other, one)


def upper_and_lower(case: Case) -> tuple[Figure, Figure]:
    """The figure that a claim says is the greater of two, and the other."""
    period = case.only_period()
    subject, base = (case.cell(name, period) for name in subject_and_base(case))
    return (base, subject) if frames.direction_of(case.parts.outline) < 0 else (subject, base)


def excess(case: Case, larger: str, base: str, *, direction: int = 1) -> list[Figure]:
    """One item above another or, with a `direction` of -1, below it."""
    period = case.only_period()
    subject, against = (case.cell(name, period) for name in subject_and_base(case))
    if frames.direction_of(case.parts.outline) != direction:
        raise Fault(f"the claim does not say {'more' if direction > 0 else 'less'} than")
    case.expect(larger, [subject])
    case.expect(base, [against])
    return [subject, against]


def gap(case: Case, upper: str, lower: str) -> list[Figure]:
    """Two items, of which the claim says that one is the greater."""
    figures = upper_and_lower(case)
    case.expect(upper, figures[:1])
    case.expect(lower, figures[1:])
    return list(figures)


def later_is_higher(case: Case) -> tuple[Figure, Figure]:
    """Of one item's two periods, the figure that a claim says is the greater, and the other."""
    (name,) = exactly(case.lines(), 1)
    other, subject = old_and_new(case, name)
    if case.parts.outline.endswith("? P") and case.cell(name, case.parts.periods[-1]) is other:
        other, subject = subject, other
    return (subject, other) if frames.direction_of(case.parts.outline) > 0 else (other, subject)


def over_periods(case: Case, name: Phrase) -> list[Figure]:
    """An item's figure in each period that a claim names, or that its range takes in."""
    figures = [case.cell(name, period) for period in case.parts.periods or [""]]
    if not frames.is_range(case.parts.outline):
        return figures
    first, last = sorted(map(in_time, figures))
    return [figure for figure in dated(case, name) if first <= in_time(figure) <= last]


def addends(case: Case, values: str) -> list[Figure]:
    """Each item that is named, in each period that is; or one item in each column that is."""
    figures = _across_columns(case) or [
        figure for name in case.parts.names for figure in over_periods(case, name)
    ]
    if "filter" in case.reading.spans:
        raise Fault("the claim names its addends, so it has no filter")
    case.expect(values, figures)
    return figures


def _across_columns(case: Case) -> list[Figure]:
    """The figures of "wages in Europe and in Asia"; none if the names are not of that kind."""
    names, grounding = case.parts.names, case.grounding
    are_columns = [bool(name.label and grounding.column_at(name.label)) for name in names]
    if len(names) < 3 or are_columns[0] or not all(are_columns[1:]):
        return []
    line = grounding.named(names[0])
    figures: list[Figure] = []
    for column in names[1:]:
        crossing = [figure for figure in grounding.named(column) if figure in line]
        figures.append(case.one_of(crossing, case.only_period(), column.text))
    return figures


def counted(case: Case) -> list[Figure]:
    """All of one item's periods, or all the items of one period."""
    names, period = case.parts.names, case.only_period()
    if "filter" not in case.reading.spans:
        raise Fault("the claim counts figures, and the evidence has no filter for them")
    if names and not period and len({f.period for f in dated(case, names[0])}) > 1:
        figures = dated(case, exactly(case.lines(), 1)[0])
    else:
        figures = _items(case, period)
    case.expect("include", sorted(figures, key=lambda figure: figure.span), ordered=True)
    check_amount(case, figures, "filter")
    return figures


def _items(case: Case, period: str) -> list[Figure]:
    if case.parts.names:
        figures = case.grounding.named(exactly(case.lines(), 1)[0])
    else:
        first = case.grounding.figure(case.reading, "include[0]")
        figures = case.grounding.alike(first)
    figures = of_period(figures, period) if period else figures
    return [figure for figure in figures if not figure.total]


def peak(case: Case) -> None:
    """One item's period that is said to be its highest or lowest, and all its others."""
    (name,) = exactly(case.lines(), 1)
    named = case.cell(name, case.only_period())
    case.expect("named", [named])
    case.expect("others", [figure for figure in dated(case, name) if figure is not named])


def look_up(case: Case, argument: str) -> Figure:
    """The one figure that all the claim's names have in common."""
    lines = [case.grounding.named(name) for name in case.parts.names]
    if not lines:
        raise Unread("the claim names no item")
    shared = [figure for figure in lines[0] if all(figure in line for line in lines[1:])]
    if not shared:
        raise Fault("the claim's names have no figure in common")
    figure = case.one_of(shared, case.only_period(), case.parts.names[0].text)
    case.expect(argument, [figure])
    return figure


def check_percent(case: Case, figures: Sequence[Figure]) -> None:
    """The value must be a percentage, and the figures in one unit."""
    check_alike(figures)
    if not case.reading.printed("claimed", "claim").percent:
        raise Fault("the claim's value is no percentage")


def check_alike(figures: Sequence[Figure]) -> None:
    """Figures that are added or compared must be in one scale and currency."""
    printed = [figure.quantity for figure in figures if figure.quantity.printed != "0"]
    for quantity in printed[1:]:
        if quantity.scale != printed[0].scale:
            raise Fault("the figures are printed in different scales")
        if not same_currency(quantity.currency, printed[0].currency):
            raise Fault("the figures are printed in different currencies")


def check_amount(case: Case, figures: Sequence[Figure], argument: str = "claimed") -> None:
    """The claim's number must be in the figures' own scale and currency."""
    check_alike(figures)
    printed = [figure for figure in figures if figure.quantity.printed != "0"]
    if not printed:
        return
    figure, stated = printed[0], case.reading.printed(argument, "claim")
    # "GDP (trillion) was 1.2" has its scale in the name.
    named_scales = (read_units(name.text).scale for name in case.parts.names)
    if stated.scale != figure.quantity.scale and (
        stated.scale != 1 or figure.quantity.scale not in named_scales
    ):
        raise Fault(
            f"the claim's scale is {stated.scale:,}, and that of {figure.place!a} is "
            f"{figure.quantity.scale:,}"
        )
    if stated.percent and not (figure.quantity.percent or figure.under_percent):
        raise Fault(f"the claim's value is a percentage, and {figure.place!a} is none")
    check_currency(case, figure, argument)


def check_currency(case: Case, figure: Figure, argument: str = "claimed") -> None:
    """A currency's sign in the claim must be the figure's."""
    sign = case.reading.text(argument, "claim").lstrip("-")[0]
    if sign.isalnum():
        return
    if not all(same_currency(code, figure.quantity.currency) for code in read_currencies(sign)):
        raise Fault(f"the claim is in {sign}, and {figure.place!a} in {figure.quantity.currency}")


def check_scale(case: Case, argument: str, figure: Figure) -> None:
    """The scale that the evidence gives a figure must be the one that stands over it."""
    scale = case.reading.scale(argument)
    if figure.quantity.printed != "0" and scale != figure.quantity.scale:
        raise Fault(f"unit is {scale:,}, but {figure.place!a} is in {figure.quantity.scale:,}")
