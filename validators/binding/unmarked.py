"""Reading a stored row whose evidence does not mark its claim's names.

Such a claim may paraphrase its item, so little is confirmed and only what is plain is contradicted.
"""

import re
from collections import Counter

from ...source.text.calls.findings import Unread
from ...source.text.documents import Table
from ...source.text.documents.headings import is_amount
from ...source.text.frames import denial_in
from ...source.text.lexicon import MOVES, NEUTRAL, RELATIONS
from ...source.text.periods import read_periods
from ...source.text.qualifiers import qualifier_before
from ...source.text.quantities import read_quantities
from ...source.text.words import stems_of
from ..reading import Fault
from .case import Case
from .periods import in_time

_FRAME_STEMS = stems_of(" ".join(NEUTRAL.union(MOVES, *RELATIONS.values())))
# With one of these, a claim names lines that its evidence does not cite, or cites some unnamed.
_OF_OTHER_LINES = ("include[0]", "amounts[0]", "also", "base", "named")
_TELLING_LETTERS = 6
_DENYING = ("basis_absent", "not_in_force")


def check_unmarked(case: Case, name: str) -> None:
    """Raise Fault for what contradicts a row of this family or relation, whatever it names."""
    outline = case.parts.outline
    denial = "" if name in _DENYING else denial_in(outline)
    if denial and denial not in case.grounding.lowered:
        raise Fault(f"the claim denies what its label rests on: it says {denial!a}")
    years = {found.period.year for found in read_periods(outline)} - {0}
    _check_years(case, years)
    _check_named_line(case)
    try:
        _check_change(case, years)
        _check_rows(case)
    except Unread:
        return


def _check_years(case: Case, years: set[int]) -> None:
    """The grounding has each year that is named, and no cell that is cited lies outside them."""
    grounding = case.grounding
    for year in sorted(years):
        is_printed = str(year) in grounding.text or any(
            figure.period.year == year for figure in grounding.document.figures
        )
        if not is_printed and grounding.document.years:
            raise Fault(f"the claim names {year}, which the grounding does not")
    spans = case.reading.spans
    is_change = not spans.keys().isdisjoint(("old", "old[0]", "base", "firsts[0]"))
    # A change may leave its earlier year unsaid, and a peak all years but its own.
    if not years or "named" in spans or (is_change and len(years) == 1):
        return
    for figure in case.operands():
        year = figure.column.period.year
        if year and not min(years) <= year <= max(years):
            raise Fault(f"the evidence has {figure.place!a}, a year that the claim does not name")


def _check_named_line(case: Case) -> None:
    """A claim that has no word to spare for a paraphrase names the lines whose labels it has."""
    if not case.reading.spans.keys().isdisjoint(_OF_OTHER_LINES):
        return
    operands = [figure for figure in case.operands() if figure.position is not None]
    said = stems_of(case.parts.outline) - _FRAME_STEMS
    cited = frozenset[str]().union(*(figure.names for figure in operands))
    document = case.grounding.document
    titles = stems_of(" ".join(document.text[start:end] for start, end in document.headings))
    for own in operands:
        if not own.item.words - said or own.item.words & said - own.context:
            continue
        for rival in document.figures:
            is_beside = (rival.block, rival.position) == (own.block, own.position)
            is_named = rival.item.words - cited and rival.item.words <= said and not rival.total
            known = rival.names | cited | own.context | titles
            if is_beside and is_named and not _has_spare_words(said, known):
                raise Fault(f"the claim names {rival.item.text!a}, and the evidence {own.place!a}")


def _has_spare_words(said: frozenset[str], known: frozenset[str]) -> bool:
    """A title that says "generated" accounts for "generation" too."""
    openings = {stem[:_TELLING_LETTERS] for stem in known}
    words = (stem for stem in said if len(stem) > 1 and not stem.isdigit())
    return any(stem[:_TELLING_LETTERS] not in openings for stem in words)


def _check_change(case: Case, years: set[int]) -> None:
    """In a table, a change is of one line, from an earlier period to a later."""
    if not {"old", "new"} <= case.reading.spans.keys():
        return
    old, new = (case.grounding.figure(case.reading, name) for name in ("old", "new"))
    if old.position is None or new.position is None or not (old.period.year and new.period.year):
        return
    if in_time(old) > in_time(new):
        raise Fault(f"old is {old.place!a}, which is later than new, {new.place!a}")
    if len(years) > 1 and not {old.period.year, new.period.year} <= years:
        raise Fault(f"the claim is not about the change from {old.place!a} to {new.place!a}")
    is_one_column = old.position == new.position and old.column.period.year
    if old.row != new.row and old.block == new.block and old.period == new.period and is_one_column:
        raise Fault(f"old is {old.place!a}, and new is of the same period, {new.place!a}")
    if old.row != new.row and old.position != new.position:
        raise Fault(f"old is {old.place!a}, and new is of another line, {new.place!a}")


def _check_rows(case: Case) -> None:
    """Where a claim is about a list's rows and names none, its evidence has all, and its filter."""
    reading = case.reading
    argument = "values" if "values[0]" in reading.spans else "include"
    if f"{argument}[0]" not in reading.spans:
        return
    starts = [reading.locate(name)[1].start for name in reading.items(argument)]
    if len(set(starts)) < len(starts):
        raise Fault(f"{argument} has one cell twice")
    table = case.grounding.table_at(starts[0])
    is_list = table is not None and _is_a_list(table, case)
    lacks_filter = "filter" not in reading.spans and (is_list or argument == "include")
    if lacks_filter and _has_limit(case.parts.outline):
        raise Fault("the claim has a limit, and the evidence has no filter")
    if table is None or not is_list:
        return
    if len(starts) != len(table.data_rows):
        raise Fault(f"{argument} has {len(starts)} rows, and the table has {len(table.data_rows)}")
    if "filter" not in reading.spans and (value := _category_in(case, table)):
        raise Fault(f"the claim is about the rows with {value!a}, and the evidence has no filter")


def _has_limit(outline: str) -> bool:
    return any(qualifier_before(outline, found.start) for found in read_quantities(outline))


def _is_a_list(table: Table, case: Case) -> bool:
    """Its rows are records with a column of categories, and the claim names none of them."""
    rows = table.data_rows
    if not rows or any(column.period for column in table.columns):
        return False
    said = stems_of(case.parts.outline)
    figures = [figure for row in rows for figure in row.figures.values()]
    is_named = any(figure.item.words <= said for figure in figures)
    is_dated = any(figure.item.period for figure in figures)
    return not is_named and not is_dated and all(figure.fields for figure in figures)


def _category_in(case: Case, table: Table) -> str:
    """A value that some rows have and others lack, which the claim has after "that"."""
    _, _, condition = case.parts.outline.partition(" that ")
    text = case.grounding.lowered
    elsewhere = text[: table.rows[0].span[0]] + text[table.span[1] :]
    cells = [cell for row in table.data_rows for cell in row.cells if not is_amount(cell)]
    for value, rows in Counter(cell.text.casefold() for cell in cells).items():
        is_said = value and re.search(rf"(?<![\w-]){re.escape(value)}(?![\w-])", condition)
        if is_said and rows < len(table.data_rows) and value not in elsewhere:
            return value
    return ""
