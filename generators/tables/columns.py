"""What each column of a table is, and what its heading says."""

import re
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from .extract import Correction
from .figures import SYMBOLS, is_blank, is_number
from .frame import Frame
from .grid import Cell, Row, Unreadable, column_name, filled
from .heads import Head, bare_text, in_words, is_period, make_head, unmarked
from .periods import YEAR, is_lead_in, read_stamp, read_stamps
from .units import Stated, stated_unit, without_unit
from .words import AGGREGATE, IDENTIFIER, IN_DOUBT, TIME, nature_of

Role = Literal["figures", "id", "period", "category", "unit"]

_HEADS_UNITS = re.compile(
    r"(?:\w+ )?(?:currency|ccy|curr?\.?)(?: code)?|units?(?: of measure(?:ment)?)?|uom"
    r"|measured in|scale",
    re.IGNORECASE,
)
_PART_OF_DATE = re.compile(r"month|quarter|qtr", re.IGNORECASE)
_DATE = re.compile(r"(?:\w+ )?date", re.IGNORECASE)
_COMPACT_DATE = re.compile(rf"({YEAR})(0[1-9]|1[0-2])([0-3][0-9])")
_WRAPPED = re.compile(r"\b(?:of|at|and|to|for|from)$")
# Enough cells to tell what a column is.
_SAMPLE = 2_000


class Column(Struct, eq=False):
    """One column that has something in its body."""

    #: Its index in a row of the frame.
    at: int
    role: Role
    head: Head
    #: The recipe's correction that applies to it.
    correction: Correction | None = None


def read_columns(
    frame: Frame, corrections: tuple[Correction, ...]
) -> tuple[list[Column], list[Cell]]:
    """The columns, and the captions: cells of the header that head no one column.

    Raises Unreadable.
    """
    rows = [row for row in frame.body if len(filled(row)) > 1]
    if not rows:
        raise Unreadable("no row has both a label and a figure")
    sample = rows[:: len(rows) // _SAMPLE + 1]
    columns: list[Column] = []
    for at, first in enumerate(rows[0]):
        if not any(row[at].text for row in rows):
            continue
        heading = [row[at] for row in frame.header]
        correction = _correct(heading, corrections)
        if heading and _DATE.fullmatch(heading[-1].text):
            _respell_dates([row[at] for row in rows])
        role = _role(heading, [row[at].text for row in sample], is_first=at == 0)
        if correction and correction.kind:
            role = "figures" if correction.kind in ("amount", "level") else correction.kind
        head = Head(f"column {column_name(first.column)}", "", "")
        columns.append(Column(at, role, head, correction))
    if not any(column.role == "figures" for column in columns):
        raise Unreadable("no column holds figures, besides ids, ranks, dates and the like")
    return columns, _read_headings(frame, columns)


def _correct(heading: list[Cell], corrections: tuple[Correction, ...]) -> Correction | None:
    """Put a heading into words, or into the recipe's, and return the correction that names it."""
    cells = filled(heading)
    names = {" ".join(cell.text for cell in cells), *(cell.text for cell in cells)}
    for cell in cells:
        cell.text = in_words(cell.text)
    names = {name.casefold() for name in names} | {cell.text.casefold() for cell in cells}
    correction = next((c for c in corrections if c.heading.strip().casefold() in names), None)
    if correction and cells:
        last = cells[-1]
        unit = last.text.removeprefix(without_unit(last.text))
        name = correction.name or without_unit(last.text)
        if correction.unit:
            last.text = f"{name} ({correction.unit})"
        elif correction.name:
            last.text = name + unit if unit != last.text else name
    return correction


def _respell_dates(cells: list[Cell]) -> None:
    """20240131 is a date, under a heading that says so."""
    if all(_COMPACT_DATE.fullmatch(cell.text) for cell in filled(cells)):
        for cell in cells:
            cell.text = _COMPACT_DATE.sub(r"\1-\2-\3", cell.text)


def _role(heading: list[Cell], texts: list[str], *, is_first: bool) -> Role:
    words = bare_text(heading[-1:]) or bare_text(heading)
    given = [
        text for text in texts if is_number(text) or not (is_blank(text) or AGGREGATE.search(text))
    ]
    numbers = [text for text in given if is_number(text)]
    if numbers and any(is_period(cell.text) for cell in heading) and not is_first:
        return "figures"
    if _holds_periods(words, given, is_first=is_first):
        return "period"
    if not numbers or 2 * len(numbers) < len(given) or (is_first and len(numbers) < len(given)):
        return "unit" if not is_first and _gives_units(words, texts) else "category"
    if IDENTIFIER.fullmatch(words) or (is_first and not words):
        return "id"
    if _PART_OF_DATE.fullmatch(words) or any(re.match("0[0-9]", text) for text in numbers):
        return "id"
    if all(text.rstrip(".").isdigit() for text in numbers) and not _names_measure(words):
        values = [int(text.rstrip(".")) for text in numbers]
        if len(values) > 3 and set(values) == {0, 1}:
            return "category"
        if len(values) > 3 and values == list(range(values[0], values[0] + len(values))):
            return "id"
    return "figures"


def _names_measure(words: str) -> bool:
    return nature_of(words, whole_numbers=True, down_a_list=False) != IN_DOUBT


def _holds_periods(words: str, given: list[str], *, is_first: bool) -> bool:
    distinct = set(given)
    stamps = [read_stamp(unmarked(text)) for text in distinct if is_period(text)]
    plain = sum(stamp is not None and not stamp.rest for stamp in stamps)
    if not stamps or 2 * plain < len(stamps) or len(stamps) < 0.8 * len(distinct):
        return False
    numbers = [unmarked(text) for text in distinct if is_number(text) and not is_period(text)]
    if numbers:
        return False
    years = [int(text) for text in distinct if re.fullmatch(YEAR, text)]
    if len(years) < len(stamps) or TIME.fullmatch(words):
        return True
    # Four digits may be an amount or a code as well as a year.
    if _names_measure(words) or IDENTIFIER.fullmatch(words):
        return False
    return is_first or bool(TIME.search(words)) or min(years) >= 1900


def _gives_units(words: str, texts: list[str]) -> bool:
    distinct = set(texts) - {""}
    if _HEADS_UNITS.fullmatch(words):
        return True
    return not distinct <= {*SYMBOLS, "%"} and not any(map(without_unit, distinct - {"%"}))


def _read_headings(frame: Frame, columns: list[Column]) -> list[Cell]:
    """Give each column its head, and return the header's other cells."""
    figures = [column for column in columns if column.role == "figures"]
    for column in figures:
        if not filled(row[column.at] for row in frame.header):
            raise Unreadable(
                f"{column.head.place} has figures but no heading; "
                "if they hold commas, put them in quotes"
            )
    stacks, captions = _stack_headings(frame.header, [column.at for column in figures])
    for column in columns:
        if column.role != "figures":
            cells = filled(row[column.at] for row in frame.header)
            stacks[column.at] = cells[-1:]
            captions += [cell for cell in cells[:-1] if cell.text != cells[-1].text]
    # A section's heading may stand over a column that holds nothing else.
    captions += filled(row[0] for row in frame.header if 0 not in stacks)
    captions.sort(key=lambda cell: (cell.row, cell.column))
    for column in columns:
        column.head = _corrected(make_head(column.head.place, stacks[column.at]), column.correction)

    # Over a column of labels, a lone "Month" or "Period" is that column's own heading.
    corner = [cell for cell in stacks.get(0, []) if not TIME.fullmatch(cell.text)]
    corner = corner if columns[0].role == "category" else []
    lead_ins = [cell for cell in frame.titles + captions + corner if _is_lead_in(cell)]
    if _date_headings(figures, lead_ins):
        frame.titles = [cell for cell in frame.titles if cell not in lead_ins]
        captions = [cell for cell in captions if cell not in lead_ins]
        if corner and corner[0] in lead_ins:
            columns[0].head = Head(columns[0].head.place, "", "")
    return captions


def _is_lead_in(cell: Cell) -> bool:
    states_unit = stated_unit([cell]) != Stated()
    return not states_unit and is_lead_in(cell.text) and re.search(r"\w", cell.text) is not None


def _corrected(head: Head, correction: Correction | None) -> Head:
    if correction is None:
        return head
    head = replace(head, kind=correction.kind, renamed=bool(correction.name))
    if not correction.unit or not head.text.endswith(f"({correction.unit})"):
        return head
    text = head.text.removesuffix(f"({correction.unit})").strip()
    if head.unit != Stated() or not re.fullmatch(r"[^\W\d]{3}[^\d]*", correction.unit):
        # Claims cannot print "m" or "%" after a figure as its unit, so it stays in the name.
        return head
    return replace(head, text=text, unit=Stated(measure=correction.unit))


def _date_headings(figures: list[Column], lead_ins: list[Cell]) -> bool:
    """Give the columns their periods. Returns whether their headings took in the lead-ins."""
    stamps = read_stamps([column.head.text for column in figures])
    dated = {column: stamp for column, stamp in zip(figures, stamps, strict=True) if stamp}
    # One date inside one heading is part of its name: "Balance at 1/1/19".
    if len(dated) == 1 and all(stamp.rest and stamp.form != "year" for stamp in dated.values()):
        return False
    for column, stamp in dated.items():
        column.head = replace(column.head, stamp=stamp)

    lead_in = " ".join(cell.text.rstrip(":") for cell in lead_ins)
    if not lead_in or not dated:
        return False
    if lead_in[-1].isdigit():
        lead_in += ","
    led = read_stamps([f"{lead_in} {stamp.printed}" for stamp in dated.values()])
    if not all(led):
        return False
    for (column, own), stamp in zip(dated.items(), filter(None, led), strict=True):
        stamp = replace(stamp, rest=own.rest, span=stamp.span or own.span)
        column.head = replace(column.head, stamp=stamp, printed=f"{lead_in} {column.head.printed}")
    return True


def _stack_headings(
    header: list[Row], figures: list[int]
) -> tuple[dict[int, list[Cell]], list[Cell]]:
    """The cells that head each column of figures, top first, and the banners that span them all."""
    stacks: dict[int, list[Cell]] = {at: [] for at in figures}
    banners: list[Cell] = []
    has_full_row = any(len(filled(row[at] for at in figures)) > 1 for row in header)
    for depth, row in enumerate(header):
        cells = filled(row[at] for at in figures)
        if not cells:
            continue
        wrapped = len(cells) == 1 and _WRAPPED.search(cells[0].text) is not None
        is_lone = len(cells) == 1 and has_full_row and not wrapped
        is_repeated = len(header) > 1 and len(cells) > 1 and len({c.text for c in cells}) == 1
        if is_lone or is_repeated:
            banners.append(cells[0])
        elif wrapped:
            stacks[row.index(cells[0])].append(cells[0])
        else:
            _spread(header, depth, stacks)
    return stacks, banners


def _spread(header: list[Row], depth: int, stacks: dict[int, list[Cell]]) -> None:
    """A heading also heads the empty cells to its right, if they have headings under them."""
    spanning: Cell | None = None
    for at, stack in stacks.items():
        own = [row[at] for row in header]
        if own[depth].text:
            spanning = own[depth]
        elif not filled(own[depth + 1 :]):
            continue
        if spanning:
            stack.append(spanning)
        elif not filled(own[:depth]) and read_stamp(" ".join(cell.text for cell in own)):
            raise Unreadable(
                f"row {own[depth].row + 1} does not show which columns each of its headings "
                "spans; repeat each heading over its columns"
            )
