"""What a count or a sum over a table's rows means: the rows that meet the claim's conditions."""

import re

from ..claims import Statement, outside
from ..documents import Document, Row, Table
from ..lexicon import RELATIONS, ROW_HEADINGS, ROW_NOUNS
from ..words import Word, stems_of
from . import addends
from .conditions import (
    IDLE,
    Condition,
    column_fit,
    is_named,
    numeric_columns,
    on_limits,
    on_values,
    on_years,
)
from .findings import Choice, Unread

_TAKEN_AS_KNOWN = re.compile(r"\b(?:the|these|those|its|their) (?:\w+est |top |first |last )?#")
_BEFORE_A_NUMBER = re.compile(r" (?:a (?:combined )?(?:total of )?|(?:\w+ than|over|only) )?[#0-9]")
_AGAINST = re.compile(r" (?:won|lost|wins?|loses?|scored|beat)\b")


def counted_rows(statement: Statement, document: Document) -> list[Choice]:
    """The rows of each table that meet the claim's conditions."""
    return _each_table(statement, document, summed=False)


def summed_rows(statement: Statement, document: Document) -> list[Choice]:
    """The same, with their figures in the column that the claim names."""
    return _each_table(statement, document, summed=True)


def _each_table(statement: Statement, document: Document, *, summed: bool) -> list[Choice]:
    choices: list[Choice] = []
    why = Unread("the grounding has no table")
    for table in document.tables:
        try:
            choices.append(_choice(statement, table, summed=summed))
        except Unread as unread:
            why = unread
    if not choices:
        raise why
    return choices


def _choice(statement: Statement, table: Table, *, summed: bool) -> Choice:
    rows = table.data_rows
    by_period = any(column.period.year and not column.words for column in table.columns[1:])
    if not rows or not table.columns or by_period:
        raise Unread("the table is no list of rows")
    if addends.RANGE.search(statement.outline) and not _is_in_title_only(statement, table):
        raise Unread("the claim names a range of periods")
    words = statement.all_words
    if not summed and _is_a_cell(statement, table, rows):
        raise Unread("the claim's number may be that of a cell, and no count")
    conditions = list(on_limits(statement, table, rows))
    conditions += on_years(statement, rows)
    conditions += on_values(outside(words, [found.span for found in conditions]), table, rows)
    free = outside(words, [found.span for found in conditions])
    if not summed:
        _check_counted(statement, free, conditions, rows)
    used = {found.position for found in conditions}
    value = statement.value
    has_unit = bool(value and (value.currency or value.unit))
    # In "16 points" the unit may be the name of the column.
    units = [
        word for word in statement.claim.words if value and value.unit and word.end == value.end
    ]
    position = _summed_column(free + units, table, rows, used, has_unit) if summed else None
    if position is not None:
        _check_not_a_count(statement, free, table, position)
    mask = _mask(statement, conditions, len(rows), summed=summed)
    figures = ()
    if position is not None:
        used.add(position)
        figures = tuple(row.figures[position] for row in rows)
    _check_years(statement, table, used)
    counted = [row for row, met in zip(rows, mask, strict=True) if met]
    explained = [found.span for found in conditions]
    explained += [word[:2] for word in free if _is_explained(word, table, counted, used, summed)]
    explained += [word[:2] for word in free if _links(statement, word, table, used)]
    explained += [word[:2] for word in free if _parts_alternatives(word, conditions)]
    explained += [word[:2] for word in free if _ends_the_season(word, table)]
    _check_opponents(statement, table, conditions)
    # The first heading is in the context too, but a column with repeats does not name the rows.
    context = table.context if summed else table.context - table.columns[0].words
    return Choice(
        score=len(explained) + sum(word.stem in table.context for word in free) / 2,
        figures=figures,
        mask=mask,
        explained=tuple(explained),
        context=context,
        group=True,
        dated=False,
        doubtful=not counted or any(found.doubtful for found in conditions),
    )


def _check_years(statement: Statement, table: Table, used: set[int]) -> None:
    """A column such as "Population 2001" is of that year, and has no sibling of another."""
    said = {found.period.year for found in statement.periods}
    for column in (table.columns[at] for at in used if 0 < at < len(table.columns)):
        siblings = [other for other in table.columns if other.words == column.words]
        if column.period.year and (said - {column.period.year} or len(siblings) > 1):
            raise Unread(f"the claim may mean another year than {column.text[:80]!a}")


def _ends_the_season(word: Word, table: Table) -> bool:
    """As "1974" does, where the title says "1973-74"."""
    is_year = len(word.text) == 4 and word.text.isdecimal()
    return is_year and {str(int(word.text) - 1), word.text[2:]} <= table.context


def _links(statement: Statement, word: Word, table: Table, used: set[int]) -> bool:
    """As "won" does in "won 5 golds", where the golds are a column that is used."""
    number = _BEFORE_A_NUMBER.match(statement.outline, word.end)
    if word.text not in RELATIONS["linking"] or not number:
        return False
    nouns = [found for found in statement.all_words if found.start >= number.end()][:2]
    columns = [table.columns[at] for at in used if 0 <= at < len(table.columns)]
    return any(is_named(noun, column) for noun in nouns for column in columns)


def _parts_alternatives(word: Word, conditions: list[Condition]) -> bool:
    """Whether the word is an "or" between two values of one column."""
    if word.text != "or":
        return False
    ordered = sorted(conditions, key=lambda found: found.span)
    before = [found.position for found in ordered if found.span[0] < word.start]
    after = [found.position for found in ordered if found.span[0] > word.start]
    return bool(before) and before[-1:] == after[:1]


def _check_opponents(statement: Statement, table: Table, conditions: list[Condition]) -> None:
    """A table of one side's results says "won" of that side, and not of its opponent."""
    outline = statement.outline
    opponents = [at for at, column in enumerate(table.columns) if "opponent" in column.words]
    for start, end in (found.span for found in conditions if found.position in opponents):
        if _AGAINST.match(outline, end) or outline.endswith(" by ", 0, start):
            raise Unread("the claim gives the opponent's side of the results")


def _is_in_title_only(statement: Statement, table: Table) -> bool:
    """As the years of "the 1973 - 1974 season" are."""
    return str(statement.periods[0].period.year) in table.context


def _is_a_cell(statement: Statement, table: Table, rows: list[Row]) -> bool:
    """As in "the clubs with 5 wins", where the table has a column of wins."""
    end = statement.value.end if statement.value else 0
    after = [word for word in statement.all_words if word.start == end + 1]
    numeric = [table.columns[at] for at in numeric_columns(table, rows) if at]
    return any(is_named(word, column) for word in after for column in numeric)


def _check_not_a_count(statement: Statement, free: list[Word], table: Table, position: int) -> None:
    """In "how many goals" or "the number of goals" the noun must be the column that is added."""
    column, end = table.columns[position], statement.value.end if statement.value else 0
    for word in free:
        is_noun = word.start == end + 1 and word.stem and word.text not in IDLE
        in_table = word.stem in table.context or any(is_named(word, at) for at in table.columns)
        if is_noun and in_table and not is_named(word, column):
            raise Unread("the claim may count rows, and not add them up")
    for asked in re.finditer(r"\b(?:how many|number of) ", statement.outline):
        nouns = [word for word in free if word.start >= asked.end()][:2]
        if not any(is_named(word, column) for word in nouns):
            raise Unread("the claim may count rows, and not add them up")


def _check_counted(
    statement: Statement, free: list[Word], conditions: list[Condition], rows: list[Row]
) -> None:
    """A count has a word for what is counted, and is not about one row that the claim names."""
    is_one = statement.value is not None and statement.value.number == 1
    plurals = [word for word in free if word.stem and word.text.endswith(("s", "people", "men"))]
    if not (plurals or is_one or statement.said & {"them", "these", "those"}):
        raise Unread("the claim does not say what is counted")
    if re.search(r"[0-9] \w+ (?:in total|combined|altogether)", statement.outline):
        raise Unread("the claim's limit may be on a sum of rows")
    if " in a row" in statement.outline:
        raise Unread("the claim is about a run of rows")
    if _TAKEN_AS_KNOWN.search(statement.outline):
        raise Unread("the claim takes its number as known, and asserts something else")
    for found in conditions:
        cells = {row.cells[found.position].text for row in rows if found.position < len(row.cells)}
        is_key = found.position == 0 and len(cells) == len(rows)
        if is_key and found.equal and len(found.met) == 1 and len(conditions) == 1:
            raise Unread("the claim names one row, and may be about one of its cells")


def _is_explained(word: Word, table: Table, rows: list[Row], used: set[int], summed: bool) -> bool:
    """Whether a word names a column that is used, or says what the rows are."""
    named = [at for at, column in enumerate(table.columns) if is_named(word, column)]
    # "Teams" counts the values of a column "Team", where "points" only repeats its heading.
    is_counted = word.text.endswith("s") and not any(
        word.text in table.columns[at].text.lower() or at in numeric_columns(table, rows)
        for at in named
    )
    if used.intersection(named) and (summed or not is_counted):
        return True
    if named:
        # "Three teams" is a count of rows only if no team has two.
        cells = [row.cells[named[0]].text for row in rows if named[0] < len(row.cells)]
        is_text = named[0] == 0 or not any(named[0] in row.figures for row in rows)
        is_noun = not word.text.endswith(("ed", "wrote", "written"))
        return is_text and is_noun and (summed or len(set(cells)) == len(cells))
    if word.text in ROW_NOUNS:
        showing = stems_of(" ".join(ROW_HEADINGS[ROW_NOUNS[word.text]]))
        is_shown = any(column.words & showing for column in table.columns)
        # A condition says which rows are meant, whatever they are called.
        return is_shown or bool(used and word.text not in ("medal", "medals"))
    return word.text in RELATIONS["row_verbs" if used else "taking_part"]


def _mask(
    statement: Statement, conditions: list[Condition], size: int, *, summed: bool
) -> tuple[bool, ...]:
    met: dict[object, frozenset[int]] = {}
    for found in conditions:
        key = found.position if found.equal else found
        if key in met and met[key] != found.met and not (summed or "or" in statement.said):
            raise Unread("the claim names two values of one column")
        met[key] = met.get(key, frozenset()) | found.met
    return tuple(all(at in rows for rows in met.values()) for at in range(size))


def _summed_column(
    words: list[Word], table: Table, rows: list[Row], used: set[int], has_unit: bool
) -> int:
    numeric = numeric_columns(table, rows)
    scores = {at: column_fit(words, table.columns[at]) - 0.5 * (at in used) for at in numeric}
    ranking = sorted(numeric, key=lambda at: -scores[at])
    rival = scores[ranking[1]] if len(ranking) > 1 else -1
    # A claim in money or in a unit needs no name for the only column of numbers.
    is_the_only = len(ranking) == 1 and has_unit
    if not ranking or not (is_the_only or scores[ranking[0]] > max(rival, 0)):
        raise Unread("the claim names no one column of numbers")
    return ranking[0]
