"""Which cells of a grid are titles, headings, labels and figures."""

import re
from textwrap import shorten

from msgspec import Struct, field
from msgspec.structs import replace

from .figures import (
    FOOTNOTE,
    Figure,
    Stated,
    check_number_format,
    read_figure,
    stated_unit,
    without_unit,
)
from .grid import Cell, Grid, Unreadable, column_name
from .periods import Stamp, is_lead_in, read_stamp, settle_dates

_MARKS = re.compile(rf"\s*(?:{FOOTNOTE}|\((?i:see )?(?i:notes?) (?:[^()]|\(\w+\))*\))")
_NOT_GIVEN = re.compile(
    r"(?i:n\.?/?[am]\.?|tb[acd]|none|null|nan|unknown|not \w+)|[\W_]+|#.*|.*[0-9].*"
)
_NOT_A_MEASURE = re.compile(
    r"(?:.*[ _])?(?:notes?|refs?|id|code|zip|postcode|phone|rank|sku|date|page)\.?|no\.?|#|index|year|unnamed.*",
    re.I,
)
_HEADS_UNITS = re.compile(
    r"(?:\w+[ _])?(?:currency|ccy|curr?\.?)(?:[ _]code)?|units?(?: of measure(?:ment)?)?|uom|measured in|scale",
    re.I,
)
_NO_LABELS = (
    "its rows have no labels in the first column; put the labels to the left of the figures"
)
_OTHER_NUMBER = re.compile(r"\W*\d[\d\W]*(?:[eE][-+]?\d+)?\W*")


class Head(Struct, frozen=True):
    """What stands at the head of a row or a column."""

    #: Such as "row 7".
    place: str
    #: Without footnote marks and units.
    text: str
    printed: str
    unit: Stated
    stamp: Stamp | None = None
    section: "Head | None" = None
    #: What the table's columns of units or currencies say of the row, if it has any.
    measured: str | None = None

    def __str__(self) -> str:
        return (
            f"{self.place} ({shorten(self.printed, 48, placeholder='…')})"
            if self.printed
            else self.place
        )


class Layout(Struct):
    rows: list[Head]
    #: The periods, if there are any, are here or in the rows' sections.
    columns: list[Head]
    #: By row and column.
    figures: dict[tuple[int, int], Figure]
    unit: Stated
    #: The titles, banners and footnotes, joined.
    remarks: str
    left_out: list[str] = field(default_factory=list[str])


def read_layout(grid: Grid) -> Layout:
    rows = grid.rows
    starts = [at for at in range(len(rows)) if _holds_figures(rows[at], rows[:at])]
    if not starts:
        check_number_format([cell for row in rows for cell in row[1:]], grid)
        raise Unreadable("it has no figures beside row labels")
    headers = [
        at for at, row in enumerate(rows) if at not in starts and any(cell.text for cell in row[1:])
    ]
    first = next((at for at in starts if headers and headers[0] < at), None)
    if first is None:
        raise Unreadable("it has no header row of words or periods above its figures")
    last = max(
        at for at in range(first, len(rows)) if at in starts or any(map(read_figure, rows[at][1:]))
    )
    labels = _label_column(rows[first : last + 1])
    body = [row[labels:] for row in rows[first : last + 1]]
    check_number_format([cell for row in body for cell in row[1:]], grid)
    unread: list[str] = []
    numeric = [at for at in range(1, len(body[0])) if _is_numeric([row[at] for row in body])]
    for at in (at for at in range(1, len(body[0])) if at not in numeric):
        # Counting the years in which something was so needs every year's column.
        odd = [
            row[at]
            for row in body
            if _OTHER_NUMBER.fullmatch(row[at].text) and not _is_period(row[at])
        ]
        if odd and any(_is_period(row[labels + at]) for row in rows[:first]):
            raise Unreadable(
                f"{odd[0].place}, {odd[0].text[:40]!r}, is not a plain figure; write it like -1234.5"
            )
        if odd and len(odd) == sum(bool(row[at].text) for row in body):
            unread.append(
                f"column {column_name(odd[0].column)}: {odd[0].text[:40]!r} is not a plain figure"
            )
    if not numeric:
        raise Unreadable("no column holds mostly figures")

    top = [row[labels:] for row in rows[:first]]
    # A lone cell between the headings and the figures opens the first section.
    while len(top) > 1 and _is_section(top[-1], len(numeric)):
        body.insert(0, top.pop())
    remarks = [cell for row in rows[:first] for cell in row[:labels]] + [row[0] for row in top]
    remarks += [
        cell
        for row in rows[last + 1 :]
        for cell in row
        if not re.match(rf"{FOOTNOTE}|[0-9]", cell.text)
    ]
    layout = Layout([], [], {}, Stated(), "", unread)
    columns = _read_columns(top, body, numeric, remarks, layout)
    units = [
        at for at in range(1, len(body[0])) if at not in numeric and _gives_units(top, body, at)
    ]
    _read_rows(body, columns, units, layout, remarks)
    layout.unit, layout.remarks = (
        stated_unit(remarks),
        " ".join(cell.text for cell in remarks if cell.text),
    )
    layout = _periods_across(layout)
    dates = settle_dates([head.stamp for head in layout.columns if head.stamp])
    layout.columns = [
        replace(head, stamp=head.stamp and dates.get(head.stamp, head.stamp))
        for head in layout.columns
    ]
    return layout


def _is_period(cell: Cell) -> bool:
    stamp = read_stamp(_MARKS.sub("", cell.text))
    return stamp is not None and not re.search(r"[0-9]", stamp.rest) and cell.text[0] not in "($€£-"


def _holds_figures(row: list[Cell], above: list[list[Cell]]) -> bool:
    figures = [cell for cell in row[1:] if (figure := read_figure(cell)) and figure.value]
    # Under the years, numbers that cannot be read are still not headings.
    if row[0].text and any(_is_period(cell) for cells in above for cell in cells[1:]):
        figures += [
            cell for cell in row[1:] if not read_figure(cell) and _OTHER_NUMBER.fullmatch(cell.text)
        ]
    if not all(map(_is_period, figures)):
        return True
    # Figures such as 2019 are years, unless a row above has already headed the columns.
    headed = any(
        sum(map(_is_period, cells[1:])) > 1 or all(cell.text for cell in cells) for cells in above
    )
    return bool(figures) and bool(row[0].text) and headed and not is_lead_in(row[0].text)


def _label_column(body: list[list[Cell]]) -> int:
    """The first column, unless that only numbers the rows."""
    firsts = [row[0] for row in body if row[0].text]
    numbered = all(cell.text.rstrip(".").isdigit() for cell in firsts) and not (
        firsts and all(map(_is_period, firsts))
    )
    if (
        numbered
        and _is_numeric([row[1] for row in body])
        and not all(_is_period(row[1]) for row in body)
    ):
        raise Unreadable(_NO_LABELS)
    labels = [cell for row in body if (cell := row[numbered]).text]
    figures = [cell for cell in labels if read_figure(cell)]
    if not all(map(_is_period, figures)) and 2 * len(figures) > len(labels):
        raise Unreadable(_NO_LABELS)
    return int(numbered)


def _is_numeric(cells: list[Cell]) -> bool:
    figures = sum(read_figure(cell) is not None for cell in cells)
    return (
        figures > 0
        and figures
        >= sum(bool(cell.text) and not _NOT_GIVEN.fullmatch(cell.text) for cell in cells) / 2
    )


def _gives_units(top: list[list[Cell]], body: list[list[Cell]], at: int) -> bool:
    """Whether a column of words gives each row's unit. One of bare signs only belongs to the figures beside it."""
    texts = {row[at].text for row in body} - {""}
    if texts and any(_HEADS_UNITS.fullmatch(row[at].text) for row in top):
        return True
    return not texts <= set("$€£%") and not any(map(without_unit, texts - {"%"}))


def _is_section(row: list[Cell], columns: int) -> bool:
    filled = [cell for cell in row if cell.text]
    return len(filled) == 1 and (
        bool(row[0].text) or (columns > 1 and filled[0].text.endswith(":"))
    )


def _head(place: str, cells: list[Cell], lead_in: str = "", section: Head | None = None) -> Head:
    texts = [without_unit(_MARKS.sub("", cell.text)) for cell in cells]
    text = " ".join(dict.fromkeys(re.sub(r"^(.{8,}) \1$", r"\1", text) for text in texts if text))
    text = text.replace("\\|", "|").strip(" :—–-")
    stamp = (lead_in and read_stamp(f"{lead_in} {text}")) or read_stamp(text)
    if stamp and stamp.rest:
        stamp = read_stamp(text)
    printed = " ".join(" ".join(cell.text for cell in cells).split())
    return Head(place, text, printed, stated_unit(cells), stamp, section)


def _read_columns(
    top: list[list[Cell]],
    body: list[list[Cell]],
    numeric: list[int],
    remarks: list[Cell],
    layout: Layout,
) -> list[int]:
    """Give the layout its columns' heads, and return where they stand."""
    # Pages copied from the web put a currency sign in a column of its own, and the heading above that.
    signs = {
        at for at in range(1, len(body[0])) if {row[at].text for row in body} - {""} <= set("$€£")
    }
    own = {
        at: [row[at] if row[at].text or at - 1 not in signs else row[at - 1] for row in top]
        for at in numeric
    }
    for at in numeric:
        place, heading = (
            f"column {column_name(body[0][at].column)}",
            [cell.text for cell in own[at] if cell.text],
        )
        if not heading:
            raise Unreadable(
                f"{place} has figures but no heading; if they hold commas, put them in quotes"
            )
        years = not read_stamp(" ".join(heading)) and all(
            re.fullmatch(r"(?:19|20)[0-9]{2}|", r[at].text) for r in body
        )
        if years or _NOT_A_MEASURE.fullmatch(heading[-1]):
            layout.left_out.append(f"{place} ({heading[-1]}): references, not amounts")
            del own[at]
    if not own:
        raise Unreadable("no column holds amounts")
    stacks: dict[int, list[Cell]] = {at: [] for at in own}
    for depth, row in enumerate(top):
        filled = [cells[depth] for cells in own.values() if cells[depth].text]
        wrapped = len(filled) == 1 and re.search(r"\b(?:of|at|and|to|for|from)$", filled[0].text)
        lone = len(filled) == 1 and any(
            sum(bool(own[at][d].text) for at in own) > 1 for d in range(len(top))
        )
        if (
            not filled
            or (lone and not wrapped)
            or (len(own) > 1 and len({cell.text for cell in filled}) == 1 < len(filled))
        ):
            # A banner stands anywhere above the columns that it spans.
            remarks += filled[:1] or [
                cell for cell in row[1:] if sum(bool(c.text) for c in row) == 1
            ]
            continue
        spanning: Cell | None = None
        for at, cells in own.items():
            below = any(cell.text for cell in cells[depth + 1 :])
            if cells[depth].text:
                spanning = cells[depth]
            elif wrapped or not below:
                continue
            elif spanning is None:
                if any(cell.text for cell in cells[:depth]) or not read_stamp(
                    " ".join(cell.text for cell in cells)
                ):
                    continue
                raise Unreadable(
                    f"row {row[0].row + 1} does not show which columns each of its headings spans"
                )
            stacks[at].append(spanning)
    lead_in = " ".join(
        text for cell in remarks if is_lead_in(text := without_unit(cell.text).rstrip(":"))
    )
    layout.columns = [
        _head(f"column {column_name(body[0][at].column)}", stacks[at], lead_in) for at in own
    ]
    return list(own)


def _read_rows(
    body: list[list[Cell]],
    columns: list[int],
    units: list[int],
    layout: Layout,
    remarks: list[Cell],
) -> None:
    section: Head | None = None
    dated: Stamp | None = None
    across = any(head.stamp for head in layout.columns)
    for row in body:
        place, cells = f"row {row[0].row + 1}", [row[at] for at in columns]
        figures = {
            index: figure for index, at in enumerate(columns) if (figure := _figure(row, at, units))
        }
        words = [
            cell
            for cell in cells
            if cell.text and not (read_figure(cell) or _NOT_GIVEN.fullmatch(cell.text))
        ]
        periods = {cell.text for cell in cells if cell.text and _is_period(cell)}
        repeated = (
            len(periods) > 1
            and len(periods) >= len(figures)
            and (not row[0].text or not figures or across)
        )
        if (repeated and layout.rows) or (len(words) > 1 and not figures):
            raise Unreadable(
                f"{place} looks like a second header; give each table a file or a sheet of its own"
            )
        if not figures and sum(bool(cell.text) for cell in row) == 1:
            head = _head(place, [cell for cell in row if cell.text])
            if not head.text and not layout.rows:
                remarks += [cell for cell in row if cell.text]
            elif head.stamp and not head.stamp.rest and not across:
                dated, section = head.stamp, None
            else:
                section = head
            continue
        for index, cell in enumerate(cells):
            if index in figures:
                layout.figures[len(layout.rows), index] = figures[index]
            elif re.search(r"\d", cell.text):
                layout.left_out.append(f"{cell.place} ({cell.text[:40]}): not a plain figure")
        # Extracted labels sometimes end in a copy of the first figure.
        label = replace(row[0], text=row[0].text.removesuffix(f"  {cells[0].text}"))
        head = _head(place, [label], section=section)
        if units:
            measured = " ".join(row[at].text for at in units).strip()
            unit = stated_unit([label, *(row[at] for at in units)])
            head = replace(
                head, printed=f"{head.printed} {measured}".strip(), unit=unit, measured=measured
            )
        layout.rows.append(replace(head, stamp=dated))


def _figure(row: list[Cell], at: int, units: list[int]) -> Figure | None:
    """A cell's figure, with a currency or percent sign that has a cell of its own."""
    figure = read_figure(row[at])
    if figure and at - 1 not in units and row[at - 1].text in ("$", "€", "£"):
        figure = replace(figure, symbol=row[at - 1].text)
    return (
        replace(figure, percent=True)
        if figure and [cell.text for cell in row[at + 1 : at + 2]] == ["%"]
        else figure
    )


def _periods_across(layout: Layout) -> Layout:
    """Turn a table whose periods run down its side."""
    stamps = [
        stamp if (stamp := read_stamp(head.text)) and not stamp.rest else None
        for head in layout.rows
    ]
    dated = sum(stamp is not None for stamp in stamps)
    if dated < max(2, len(stamps) / 2) or any(head.stamp for head in layout.columns):
        return layout
    if any(head.section or head.stamp for head in layout.rows):
        return layout
    columns = [replace(head, stamp=stamp) for head, stamp in zip(layout.rows, stamps, strict=True)]
    figures = {(column, row): figure for (row, column), figure in layout.figures.items()}
    return replace(layout, rows=layout.columns, columns=columns, figures=figures)
