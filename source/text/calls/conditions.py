"""The conditions that a claim puts on a table's rows: limits, years, and values of cells."""

import operator
import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from ..claims import Statement, outside
from ..documents import Row, Table
from ..documents.figures import Label, read_label
from ..documents.headings import is_amount
from ..lexicon import NEUTRAL, RELATIONS, ROW_NOUNS
from ..quantities import Quantity
from ..words import Span, Word, read_words
from . import addends, counts
from .findings import Unread

IDLE = NEUTRAL | counts.SAYS | addends.SAYS | RELATIONS["each"]
_PARTS = re.compile(r"[,;/(]| and | & | (?=[0-9]{3})")
_YEAR_BOUND = re.compile(r"\b(before|after) ([12][0-9]{3})\b", re.IGNORECASE)
_NEAR = 30


class Condition(NamedTuple):
    """The rows that meet one condition on a column, and where the claim states it."""

    position: int
    met: frozenset[int]
    span: Span
    #: It asks for one value, so two such on one column are alternatives.
    equal: bool = True
    #: Other rows hold the value too, within a longer one.
    doubtful: bool = False


def on_years(statement: Statement, rows: list[Row]) -> Iterator[Condition]:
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
        yield Condition(position, met, bound.span(), equal=False)


def numeric_columns(table: Table, rows: list[Row]) -> list[int]:
    """The positions of the columns that have a number in every row."""
    return [at for at in range(len(table.columns)) if all(at in row.figures for row in rows)]


def is_named(word: Word, column: Label) -> bool:
    """As "directed" names "Director", and "runs" names "Runs"."""
    stem = word.stem
    return any(
        stem == name or (min(len(stem), len(name)) > 3 and _is_derived(stem, name))
        for name in (column.words | column.asides if stem else ())
    )


def _is_derived(first: str, second: str) -> bool:
    short, long = sorted((first, second), key=len)
    return long.startswith(short) and long[len(short) :] in ("er", "or", "al", "ion", "anc", "ment")


def column_fit(words: list[Word], column: Label) -> float:
    """How well the words name a column; 0 if none does."""
    said = {word.stem for word in words if is_named(word, column)}
    return len(said) - 0.4 * len(column.words - said) - 0.2 * ("%" in column.asides) if said else 0


def _nearest(span: Span, words: list[Word], table: Table, among: list[int]) -> int | None:
    """The column that is named best, and then nearest, beside a span of the claim."""
    scores: list[tuple[float, int]] = []
    for at in among:
        column = table.columns[at]
        named = [word for word in outside(words, [span]) if is_named(word, column)]
        distances = [max(word.start - span[1], span[0] - word.end + 1) for word in named]
        if distances and min(distances) <= _NEAR:
            near = [word for word, far in zip(named, distances, strict=True) if far <= _NEAR]
            scores.append((min(distances) - 10 * column_fit(near, column), at))
    scores.sort()
    is_tied = len(scores) > 1 and scores[0][0] == scores[1][0]
    return scores[0][1] if scores and not is_tied else None


def on_limits(statement: Statement, table: Table, rows: list[Row]) -> Iterator[Condition]:
    """The conditions on numbers: "more than 3,000 voters", "five wins"."""
    numeric = numeric_columns(table, rows)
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
            yield Condition(position, met, span, equal=not test)


def _without_unit(statement: Statement, limit: Quantity) -> int:
    inside = [word for word in statement.words if limit.start <= word.start < limit.end]
    return inside[-1].start if limit.unit and len(inside) > 1 else limit.end


def _is_in_title(statement: Statement, limit: Quantity, table: Table) -> bool:
    touches_a_word = statement.claim.text[max(limit.start - 1, 0) : limit.start].isalpha()
    return touches_a_word and limit.printed in table.context


def on_values(words: list[Word], table: Table, rows: list[Row]) -> Iterator[Condition]:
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
) -> Condition | None:
    stems = tuple(word.stem for word in run)
    span = run[0].start, run[-1].end
    whole = [hit for hit in hits if hit.stems == stems]
    positions = sorted({hit.position for hit in whole or hits})
    named = _nearest(span, words, table, [at for at in positions if 0 <= at < len(table.columns)])
    in_title = set(stems) <= table.context
    heads = all(any(is_named(word, column) for column in table.columns) for word in run)
    idle = all(word.text in IDLE or word.text in ROW_NOUNS for word in run)
    bare_number = len(run) == 1 and len(stems[0]) < 4 and stems[0].isdigit()
    # "Island" in "the 1998 island games" is part of the title, and not of "faroe islands".
    beside = [word for word in words if word.end + 1 == span[0] or word.start == span[1] + 1]
    is_the_title = in_title and any(
        word.stem in table.context and not any(is_named(word, at) for at in table.columns)
        for word in beside
    )
    is_a_verb = len(run) == 1 and _is_a_verb(run[0], hits, rows)
    if ((heads or idle or is_the_title or is_a_verb) and not whole) or (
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
    return Condition(position, met, span, doubtful=len(exact) < len(hits))


def _is_a_verb(word: Word, hits: list[_Place], rows: list[Row]) -> bool:
    """The claim's "handed out" is no part of a cell "hand counting"."""
    cells = (rows[hit.row].cells[hit.position].text.lower() for hit in hits)
    return word.text.endswith("ed") and not any(word.text in cell for cell in cells)


def _check_near_misses(stems: tuple[str, ...], rows: list[Row], position: int) -> None:
    """A cell that has all the words of a value, with others between, may be meant too."""
    for cell in (row.cells[position].text for row in rows if position < len(row.cells)):
        if "," not in cell and set(stems) <= set(_stems(cell)):
            raise Unread(f"the claim may or may not mean {cell[:80]!a}")


def _is_part(stems: tuple[str, ...], row: Row, position: int) -> bool:
    text = row.cells[position].text
    return any(_stems(part) == stems for part in (text, *_PARTS.split(text)))
