"""A table read through: the head of each row and column, and the figure in each cell."""

import re
from contextlib import suppress

from msgspec import Struct
from msgspec.structs import replace

from .columns import Column, read_columns
from .extract import Extract
from .figures import FOOTNOTE, Figure, is_blank, is_number, read_figure
from .frame import is_second_header, read_frame
from .grid import Cell, Row, Unreadable, filled, make_grid
from .heads import Head, bare_text, is_period, make_head
from .keys import Key, Nameless, fill_down, find_key
from .notation import respell_numbers
from .periods import Stamp, read_stamps
from .units import Stated, names_scale, stated_unit
from .words import AGGREGATE, MEMBERS

# Data sets write these for a reading that was not taken.
_SENTINEL = re.compile(r"-(?:99+(?:\.[09]+)?|9\.99+)")
_SNAKE_CASE = re.compile(r"[a-z]+(?:_[a-z]+)+")


class Record(Struct, eq=False, gc=False):
    """One row of figures."""

    cells: Row
    head: Head
    #: By the column's index.
    figures: dict[int, Figure]
    #: The headings of its sections, outermost first.
    banners: tuple[Cell, ...]


class Layout(Struct):
    """All that is known of a table before its figures are sorted into series."""

    columns: list[Column]
    key: Key
    records: list[Record]
    #: The lines that stand above and below the table.
    above: list[Cell]
    below: list[Cell]
    #: The unit that the table states as a whole, and the words in which it would.
    unit: Stated
    remarks: str
    #: The file had decimal commas, or points between thousands.
    respelled: bool
    #: The rows, columns and cells that no claim is about, each with the reason.
    left_out: list[str]

    @property
    def titles(self) -> list[str]:
        """The text of the lines above the table."""
        return [cell.text for cell in self.above]

    @property
    def figure_columns(self) -> list[Column]:
        """The columns whose cells claims may be about."""
        return [column for column in self.columns if column.role == "figures"]


def read_layout(extract: Extract) -> Layout:
    """Raises Unreadable."""
    frame = read_frame(make_grid(extract.cells))
    columns, captions = read_columns(frame, extract.corrections)
    # A line such as "(in millions)" speaks for the whole table.
    while _is_lone_label(frame.body[0], columns) and not bare_text(filled(frame.body[0])):
        captions += filled(frame.body.pop(0))
    banners = _banners(frame.body, columns)
    rows = [row for row in frame.body if row[0].row not in banners]
    _refuse_second_header(rows, columns)
    fill_down(columns, rows)
    try:
        key = find_key(columns, rows, has_sections=bool(banners))
    except Nameless:
        key = _number_rows(frame.body, rows, columns)
    _refuse_day_numbers(key, rows)
    if key.dating:
        for column in columns:
            column.head = replace(column.head, stamp=None)

    figure_columns = [column.at for column in columns if column.role == "figures"]
    respelled = respell_numbers([row[at] for row in rows for at in figure_columns], extract)
    left_out: list[str] = []
    records = _read_records(frame.body, banners, columns, key, left_out)
    _drop_sentinels(records, figure_columns)

    before, after = _paragraphs(extract.before), _paragraphs(extract.after)
    notes = [cell for cell in frame.footer if not re.match(rf"{FOOTNOTE}|[0-9]", cell.text)]
    corner = [Cell(column.head.printed, frame.header[-1][0].row, 0) for column in key.labels[:1]]
    remarks = frame.titles + captions + corner + notes
    return Layout(
        columns=columns,
        key=key,
        records=records,
        above=before + frame.titles + captions,
        below=frame.footer + after,
        unit=_with_prose(stated_unit(remarks), before, after),
        remarks=" ".join(cell.text for cell in remarks),
        respelled=respelled,
        left_out=left_out,
    )


def _number_rows(body: list[Row], records: list[Row], columns: list[Column]) -> Key:
    """Put a column of row numbers before records that have no names of their own."""
    for row in body:
        row.insert(0, Cell("", row[0].row, 0))
    words = [column.at + 1 for column in columns if column.role == "category"]
    # With a number, a total would pass for one more record.
    parts = [row for row in records if not _may_be_total([row[at].text for at in words])]
    for number, row in enumerate(parts, 1):
        row[0].text = str(number)
    for column in columns:
        column.at += 1
    columns.insert(0, Column(0, "id", Head("an added column", "row", "row")))
    return Key(columns[:1])


def _may_be_total(labels: list[str]) -> bool:
    return bool(labels) and (not any(labels) or any(map(AGGREGATE.search, labels)))


def _paragraphs(texts: tuple[str, ...]) -> list[Cell]:
    return [Cell(text, row=0, column=0) for text in texts]


def _with_prose(unit: Stated, before: list[Cell], after: list[Cell]) -> Stated:
    """A scale in the last line before a table is its own. One further off may be another's."""
    naming = [cell for cell in before + after if names_scale(cell.text)]
    if unit.scale or not naming:
        return unit
    if naming[:1] == before[-1:]:
        # A sentence may name two scales, which leaves the table's in doubt.
        with suppress(Unreadable):
            return unit | stated_unit(naming[:1])
    return replace(unit, opaque=True)


def _is_lone_label(row: Row, columns: list[Column]) -> bool:
    cells = filled(row)
    if len(cells) != 1:
        return False
    is_figure = any(c.role == "figures" and row[c.at] is cells[0] for c in columns)
    return not (is_figure and (is_number(cells[0].text) or is_blank(cells[0].text)))


def _banners(body: list[Row], columns: list[Column]) -> dict[int, Cell]:
    """The headings of sections, by their rows in the file.

    In a plain list, a name that stands alone is no heading: its figures are just missing.
    """
    lone = {row[0].row: filled(row)[0] for row in body if _is_lone_label(row, columns)}
    first = columns[0]
    labels = [row[first.at].text for row in body if row[0].row not in lone]
    if first.role != "category":
        return {row: cell for row, cell in lone.items() if not is_period(cell.text)}
    is_statement = (
        (body[0][0].row in lone and not MEMBERS.search(first.head.text))
        or not first.head.text
        or any(cell.text.endswith(":") or is_period(cell.text) for cell in lone.values())
        or any(not label or "total" in label.lower() for label in labels[:-1])
        or len(set(labels)) < len(labels)
    )
    return lone if is_statement else {}


def _refuse_second_header(rows: list[Row], columns: list[Column]) -> None:
    figure_columns = [column.at for column in columns if column.role == "figures"]
    is_dated = any(column.head.stamp for column in columns)
    for row in rows[1:]:
        # Under headings of words, a labelled row of 2019 and 2020 is a row of amounts.
        has_numbers = any(is_number(row[at].text) for at in figure_columns)
        if has_numbers and not is_dated and row[0].text:
            continue
        if is_second_header(row, figure_columns):
            raise Unreadable(
                f"row {row[0].row + 1} looks like a second header; "
                "give each table a file or a sheet of its own"
            )


def _refuse_day_numbers(key: Key, rows: list[Row]) -> None:
    for column in key.labels:
        cell = rows[0][column.at]
        if column.head.text.lower().endswith("date") and re.fullmatch("[1-7][0-9]{4}", cell.text):
            raise Unreadable(
                f"{cell.place}, {cell.text!r}, is a spreadsheet's number for a day; "
                "format the column as dates, such as 2024-01-31"
            )


def _section_dates(banners: dict[int, Cell], columns: list[Column]) -> dict[int, Stamp]:
    """The period of each section whose heading is just that, by its row in the file."""
    if any(column.head.stamp for column in columns):
        return {}
    stamps = read_stamps([bare_text([cell]) for cell in banners.values()])
    pairs = zip(banners, stamps, strict=True)
    return {row: stamp for row, stamp in pairs if stamp and not stamp.rest}


def _read_records(
    body: list[Row], banners: dict[int, Cell], columns: list[Column], key: Key, left_out: list[str]
) -> list[Record]:
    dates = _section_dates(banners, columns)
    figure_columns = [column.at for column in columns if column.role == "figures"]
    unit_columns = [column.at for column in columns if column.role == "unit"]
    records: list[Record] = []
    dated: tuple[Cell, ...] = ()
    above: tuple[Cell, ...] = ()
    section: Head | None = None
    stamp: Stamp | None = None
    for row in body:
        number = row[0].row
        place = f"row {number + 1}"
        if number in dates:
            stamp, section = dates[number], None
            above = dated = (banners[number],)
        elif number in banners:
            section = make_head(place, [banners[number]])
            above = (*dated, banners[number])
        else:
            if key.stamps:
                stamp = key.stamps[len(records)]
            head = _row_head(place, row, key, figure_columns[0], unit_columns)
            head = replace(head, stamp=stamp, section=section)
            figures = _read_figures(row, figure_columns, left_out)
            records.append(Record(row, head, figures, banners=above))
    return records


def _row_head(place: str, row: Row, key: Key, first_figure: int, units: list[int]) -> Head:
    cells = [row[column.at] for column in key.labels]
    for cell in cells:
        # A label extracted from a report sometimes ends in a copy of the first figure.
        cell.text = cell.text.removesuffix(f"  {row[first_figure].text}")
        if _SNAKE_CASE.fullmatch(cell.text):
            cell.text = cell.text.replace("_", " ")
    head = replace(make_head(place, cells), labels=tuple(bare_text([cell]) for cell in cells))
    # "CAD software" names no currency: a label sets its unit apart, or ends in it.
    if head.text == head.printed and not re.search(r"[(,$€£]| in ", head.text):
        head = replace(head, unit=Stated())
    if not units:
        return head
    measured = " ".join(row[at].text for at in units).strip()
    return replace(
        head,
        printed=f"{head.printed} {measured}".strip(),
        unit=stated_unit(cells + [row[at] for at in units]),
        measured=measured,
    )


def _read_figures(row: Row, columns: list[int], left_out: list[str]) -> dict[int, Figure]:
    figures: dict[int, Figure] = {}
    for at in columns:
        cell = row[at]
        if figure := read_figure(cell):
            figures[at] = figure
        elif re.search(r"\d", cell.text):
            left_out.append(f"{cell.place} ({cell.text[:40]}): not a plain figure like -1234.5")
    return figures


def _drop_sentinels(records: list[Record], columns: list[int]) -> None:
    """Forget a -999 that is the only negative figure of its column."""
    for at in columns:
        negative = [r for r in records if at in r.figures and r.figures[at].plain[0] == "-"]
        texts = {record.figures[at].cell.text for record in negative}
        text = texts.pop() if len(texts) == 1 else ""
        # One -99 may well be an amount.
        if _SENTINEL.fullmatch(text) and (len(negative) > 1 or text != "-99"):
            for record in negative:
                del record.figures[at]
