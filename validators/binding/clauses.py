"""Binding claims of two parts: one that a tool could check, and a figure or a cause besides."""

from collections.abc import Callable

from msgspec.structs import replace

from ...source.text import frames
from ...source.text.documents import Figure
from ...source.text.frames import Frame
from ..reading import Fault
from . import baskets, lists, sheets
from .case import Case
from .parts import Phrase

_FACT = Frame("a second clause", ("frame_clause", "frame_look_up"))
_CAUSE = Frame("a cause", ("frame_cause",), needs=("frame_mainly", "direction"))


def and_fact(bind_head: Callable[[Case], object], case: Case) -> None:
    """A first clause, and one that repeats a cell of a sheet or a list, or an amount of money."""
    head, tail = case.parts.clauses(frames.second_clause(case.parts.outline))
    bind_head(case.with_parts(head))
    clause = case.with_parts(tail)
    clause.says(_FACT)
    if baskets.is_about_one_amount(clause):
        baskets.amount(clause)
    elif lists.is_about_a_list(case.with_parts(head)):
        _row_of_the_sum(clause)
    else:
        # A clause that names no period is about the first one's.
        dated = case.with_parts(replace(tail, periods=tail.periods or head.periods))
        sheets.check_amount(case, [sheets.look_up(dated, "actual")], "also")


def _row_of_the_sum(clause: Case) -> None:
    """In "of which Ward 4 had 30", the cell is one of those that the first clause adds up."""
    lists.row_named(clause)
    addends = clause.grounding.figures(clause.reading, "values")
    mask = clause.reading.mask(len(addends))
    cell = clause.grounding.figure(clause.reading, "actual")
    if cell not in addends or not mask[addends.index(cell)]:
        raise Fault("actual is not one of the figures that the claim adds up")
    if clause.parts.names[1:]:
        lists.cell(clause)


def level(case: Case, new: Figure) -> None:
    """The figure at which a change is said to end, or to stand in a period."""
    figure = new
    if not frames.ends_at_level(case.parts.outline):
        figure = case.cell(case.parts.names[0], case.parts.periods[0])
    case.expect("actual", [figure])
    sheets.check_amount(case, [figure], "also")


def amount_of_part(case: Case) -> None:
    """The figure of the item that a claim names first."""
    frames.check_amount_of_first(case.parts.outline)
    figure = case.cell(case.parts.names[0], case.only_period())
    case.expect("actual", [figure])
    sheets.check_amount(case, [figure], "also")


def and_cause(bind_head: Callable[[Case], object], case: Case) -> None:
    """A total's change, and an item that is said to have moved the same way in those periods."""
    head, tail = case.parts.clauses(frames.cause_clause(case.parts.outline))
    bind_head(case.with_parts(head))
    case.with_parts(tail).says(_CAUSE)
    is_a_fall = case.reading.change().startswith("-")
    if frames.direction_of(tail.outline) != (-1 if is_a_fall else 1):
        raise Fault("the cause is not said to move the way that its total does")

    total = case.grounding.figure(case.reading, "old")
    if tail.periods or not _is_a_total(case, head.names[0], total):
        raise Fault("a cause is proven only of a total, over the same periods")
    of_cause = case.with_parts(replace(head, names=tail.names))
    figures = sheets.change(of_cause, "cause_old", "cause_new")
    if total in figures:
        raise Fault("the cause is the total itself")
    sheets.check_alike([total, *figures])


def _is_a_total(case: Case, name: Phrase, figure: Figure) -> bool:
    label = case.grounding.text[slice(*name.label)] if name.label else name.text
    return figure.total or "total" in label.lower()
