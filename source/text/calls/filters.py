"""What a count or a sum over a table's rows means: the rows that meet the claim's conditions."""

import operator
import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from ..claims import Statement, outside
from ..documents import Document, Row, Table
from ..documents.figures import Label, read_label
from ..documents.headings import is_amount
from ..lexicon import NEUTRAL, RELATIONS, ROW_HEADINGS, ROW_NOUNS
from ..quantities import Quantity
from ..words import Span, Word, read_words, stems_of
from . import addends, counts
from .findings import Choice, Unread

_IDLE = NEUTRAL | counts.SAYS | addends.SAYS | RELATIONS["each"]
_PARTS = re.compile(r"[,;/(]| and | & | (?=[0-9]{3})")
_TAKEN_AS_KNOWN = re.compile(r"\b(?:the|these|those|its|their) (?:\w+est |top |first |last )?#")
_YEAR_BOUND = re.compile(r"\b(before|after) ([12][0-9]{3})\b", re.IGNORECASE)
_BEFORE_A_NUMBER = re.compile(r" (?:a (?:combined )?(?:total of )?|(?:\w+ than|over|only) )?[#0-9]")
_AGAINST = re.compile(r" (?:won|lost|wins?|loses?|scored|beat)\b")
_NEAR = 30


class _Condition(NamedTuple):
    position: int
    met: frozenset[int]
    span: Span
    #: It asks for one value, so two such on one column are alternatives.
    equal: bool = True
    #: Other rows hold the value too, within a longer one.
    doubtful: bool = False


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
    conditions = list(_limits(statement, table, rows))
    conditions += _years(statement, rows)
    conditions += _values(outside(words, [found.span for found in conditions]), table, rows)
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
    return any(_is_named(noun, column) for noun in nouns for column in columns)


def _parts_alternatives(word: Word, conditions: list[_Condition]) -> bool:
    """Whether the word is an "or" between two values of one column."""
    if word.text != "or":
        return False
    ordered = sorted(conditions, key=lambda found: found.span)
    before = [found.position for found in ordered if found.span[0] < word.start]
    after = [found.position for found in ordered if found.span[0] > word.start]
    return bool(before) and before[-1:] == after[:1]


def _check_opponents(statement: Statement, table: Table, conditions: list[_Condition]) -> None:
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
    numeric = [table.columns[at] for at in _numeric(table, rows) if at]
    return any(_is_named(word, column) for word in after for column in numeric)


def _check_not_a_count(statement: Statement, free: list[Word], table: Table, position: int) -> None:
    """In "how many goals" or "the number of goals" the noun must be the column that is added."""
    column, end = table.columns[position], statement.value.end if statement.value else 0
    for word in free:
        is_noun = word.start == end + 1 and word.stem and word.text not in _IDLE
        in_table = word.stem in table.context or any(_is_named(word, at) for at in table.columns)
        if is_noun and in_table and not _is_named(word, column):
            raise Unread("the claim may count rows, and not add them up")
    for asked in re.finditer(r"\b(?:how many|number of) ", statement.outline):
        nouns = [word for word in free if word.start >= asked.end()][:2]
        if not any(_is_named(word, column) for word in nouns):
            raise Unread("the claim may count rows, and not add them up")


def _check_counted(
    statement: Statement, free: list[Word], conditions: list[_Condition], rows: list[Row]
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


def _years(statement: Statement, rows: list[Row]) -> Iterator[_Condition]:
    """The conditions "before 2000" and "after 2000", where one column has a year in every row."""
    bounds = list(_YEAR_BOUND.finditer(statement.claim.text))
    width = min(len(row.cells) for row in rows) if bounds else 0
    columns = {
        at: [read_label(row.cells[at].text).period.year for row in rows] for at in range(width)
    }
    dated = [(at, years) for at, years in columns.items() if all(years)]
    if len(dated) != 1:
        return
    [(position, years)] = dated
    for bound in bounds:
        test = operator.gt if bound[1].lower() == "after" else operator.lt
        met = frozenset(at for at, year in enumerate(years) if test(year, int(bound[2])))
        yield _Condition(position, met, bound.span(), equal=False)


def _numeric(table: Table, rows: list[Row]) -> list[int]:
    return [at for at in range(len(table.columns)) if all(at in row.figures for row in rows)]


def _is_named(word: Word, column: Label) -> bool:
    """As "directed" names "Director", and "runs" names "Runs"."""
    stem = word.stem
    return any(
        stem == name or (min(len(stem), len(name)) > 3 and _is_derived(stem, name))
        for name in (column.words | column.asides if stem else ())
    )


def _is_derived(first: str, second: str) -> bool:
    short, long = sorted((first, second), key=len)
    return long.startswith(short) and long[len(short) :] in ("er", "or", "al", "ion", "anc", "ment")


def _is_explained(word: Word, table: Table, rows: list[Row], used: set[int], summed: bool) -> bool:
    """Whether a word names a column that is used, or says what the rows are."""
    named = [at for at, column in enumerate(table.columns) if _is_named(word, column)]
    # "Teams" counts the values of a column "Team", where "points" only repeats its heading.
    is_counted = word.text.endswith("s") and not any(
        word.text in table.columns[at].text.lower() or at in _numeric(table, rows) for at in named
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
    statement: Statement, conditions: list[_Condition], size: int, *, summed: bool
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
    numeric = _numeric(table, rows)
    scores = {at: _column_fit(words, table.columns[at]) - 0.5 * (at in used) for at in numeric}
    ranking = sorted(numeric, key=lambda at: -scores[at])
    rival = scores[ranking[1]] if len(ranking) > 1 else -1
    # A claim in money or in a unit needs no name for the only column of numbers.
    is_the_only = len(ranking) == 1 and has_unit
    if not ranking or not (is_the_only or scores[ranking[0]] > max(rival, 0)):
        raise Unread("the claim names no one column of numbers")
    return ranking[0]


def _column_fit(words: list[Word], column: Label) -> float:
    said = {word.stem for word in words if _is_named(word, column)}
    return len(said) - 0.4 * len(column.words - said) - 0.2 * ("%" in column.asides) if said else 0


def _nearest(span: Span, words: list[Word], table: Table, among: list[int]) -> int | None:
    """The column that is named best, and then nearest, beside a span of the claim."""
    scores: list[tuple[float, int]] = []
    for at in among:
        column = table.columns[at]
        named = [word for word in outside(words, [span]) if _is_named(word, column)]
        distances = [max(word.start - span[1], span[0] - word.end + 1) for word in named]
        if distances and min(distances) <= _NEAR:
            near = [word for word, far in zip(named, distances, strict=True) if far <= _NEAR]
            scores.append((min(distances) - 10 * _column_fit(near, column), at))
    scores.sort()
    is_tied = len(scores) > 1 and scores[0][0] == scores[1][0]
    return scores[0][1] if scores and not is_tied else None


def _limits(statement: Statement, table: Table, rows: list[Row]) -> Iterator[_Condition]:
    """The conditions on numbers: "more than 3,000 voters", "five wins"."""
    numeric = _numeric(table, rows)
    for limit in statement.others:
        test = statement.claim.qualifier(limit)
        span = counts.bound_span(statement, limit)
        digits = (span[0], _without_unit(statement, limit))
        position = _nearest(digits, statement.words, table, numeric)
        if position is None and test and len(numeric) == 1:
            position = numeric[0]
        if position is None or test not in counts.TESTS:
            continue
        column = table.columns[position]
        if str(limit.number) in column.words or _is_in_title(statement, limit, table):
            continue
        passed = counts.beyond([row.figures[position] for row in rows], test, limit)
        met = frozenset(at for at, passes in enumerate(passed) if passes)
        if met or test:
            yield _Condition(position, met, span, equal=not test)


def _without_unit(statement: Statement, limit: Quantity) -> int:
    inside = [word for word in statement.words if limit.start <= word.start < limit.end]
    return inside[-1].start if limit.unit and len(inside) > 1 else limit.end


def _is_in_title(statement: Statement, limit: Quantity, table: Table) -> bool:
    touches_a_word = statement.claim.text[max(limit.start - 1, 0) : limit.start].isalpha()
    return touches_a_word and limit.printed in table.context


def _values(words: list[Word], table: Table, rows: list[Row]) -> Iterator[_Condition]:
    """The conditions on text: each longest run of the claim's words that some cells hold."""
    words = [word for word in words if word.stem]
    places = _places(rows, {word.stem for word in words})
    at = 0
    while at < len(words):
        hits, length = places.get(words[at].stem, []), 1
        while at + length < len(words):
            stem = words[at + length].stem
            longer = [hit for hit in hits if hit.stems[hit.at + length :][:1] == (stem,)]
            if not longer:
                break
            hits, length = longer, length + 1
        run = words[at : at + length]
        condition = _condition(run, hits, words, table, rows) if hits else None
        if condition:
            yield condition
        at += length if condition else 1


class _Place(NamedTuple):
    row: int
    position: int
    stems: tuple[str, ...]
    at: int


@lru_cache(maxsize=8192)
def _stems(text: str) -> tuple[str, ...]:
    return tuple(word.stem for word in read_words(text) if word.stem)


def _places(rows: list[Row], wanted: set[str]) -> dict[str, list[_Place]]:
    places: dict[str, list[_Place]] = {}
    for number, row in enumerate(rows):
        cells = enumerate(row.cells)
        texts = [(at, cell.text) for at, cell in cells if not is_amount(cell)]
        for position, text in [*texts, (-1, row.section.text)]:
            stems = _stems(text)
            for at, stem in enumerate(stems):
                if stem in wanted:
                    places.setdefault(stem, []).append(_Place(number, position, stems, at))
    return places


def _condition(
    run: list[Word], hits: list[_Place], words: list[Word], table: Table, rows: list[Row]
) -> _Condition | None:
    stems = tuple(word.stem for word in run)
    span = run[0].start, run[-1].end
    whole = [hit for hit in hits if hit.stems == stems]
    positions = sorted({hit.position for hit in whole or hits})
    named = _nearest(span, words, table, [at for at in positions if 0 <= at < len(table.columns)])
    in_title = set(stems) <= table.context
    heads = all(any(_is_named(word, column) for column in table.columns) for word in run)
    idle = all(word.text in _IDLE or word.text in ROW_NOUNS for word in run)
    bare_number = len(run) == 1 and len(stems[0]) < 4 and stems[0].isdigit()
    # "Island" in "the 1998 island games" is part of the title, and not of "faroe islands".
    beside = [word for word in words if word.end + 1 == span[0] or word.start == span[1] + 1]
    is_the_title = in_title and any(
        word.stem in table.context and not any(_is_named(word, at) for at in table.columns)
        for word in beside
    )
    if ((heads or idle or is_the_title) and not whole) or (
        (in_title or bare_number or idle) and named is None
    ):
        return None
    if named is None and len(positions) > 1:
        raise Unread(f"{' '.join(word.text or word.stem for word in run)!a} is in several columns")
    position = positions[0] if named is None else named
    hits = [hit for hit in hits if hit.position == position]
    exact = [hit for hit in hits if position < 0 or _is_part(stems, rows[hit.row], position)]
    # "Melbourne" is not "North Melbourne", where the column has both.
    met = frozenset(hit.row for hit in exact or hits)
    if position >= 0 and len(stems) > 1:
        held = {hit.row for hit in hits}
        _check_near_misses(stems, [row for at, row in enumerate(rows) if at not in held], position)
    return _Condition(position, met, span, doubtful=len(exact) < len(hits))


def _check_near_misses(stems: tuple[str, ...], rows: list[Row], position: int) -> None:
    """A cell that has all the words of a value, with others between, may be meant too."""
    for cell in (row.cells[position].text for row in rows if position < len(row.cells)):
        if "," not in cell and set(stems) <= set(_stems(cell)):
            raise Unread(f"the claim may or may not mean {cell[:80]!a}")


def _is_part(stems: tuple[str, ...], row: Row, position: int) -> bool:
    text = row.cells[position].text
    return any(_stems(part) == stems for part in (text, *_PARTS.split(text)))
