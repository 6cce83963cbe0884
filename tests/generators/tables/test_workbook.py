"""A workbook is read as a person sees it, and what it hides reaches no release."""

from datetime import datetime, timedelta

import pytest
from openpyxl import Workbook
from openpyxl.formatting.rule import DataBarRule, Rule
from openpyxl.styles import Font, PatternFill
from openpyxl.styles.differential import DifferentialStyle
from openpyxl.styles.numbers import NumberFormat
from openpyxl.worksheet.cell_range import CellRange
from tooldefer.generators.tables.workbook import read_workbook

ROWS = [
    ["Item", 2022, 2023, 2024],
    ["Rent", 1204, 1388, 1410],
    ["Fuel", 980, 911, 1022],
    ["Bonus", 310, 355, 77123],
    ["Wages", 4410, 4620, 4875],
]


def saved(tmp_path, change):
    book = Workbook()
    for row in ROWS:
        book.active.append(row)
    change(book.active)
    book.save(tmp_path / "book.xlsx")
    return tmp_path / "book.xlsx"


def cells(tmp_path, change):
    ((_, found),) = read_workbook(saved(tmp_path, change).read_bytes())
    return found


def setting(part, **values):
    def change(sheet):
        for name, value in values.items():
            setattr(part(sheet), name, value)

    return change


def the_cell(**values):
    return setting(lambda sheet: sheet["D4"], **values)


def its_row(**values):
    return setting(lambda sheet: sheet.row_dimensions[4], **values)


def its_column(**values):
    return setting(lambda sheet: sheet.column_dimensions["D"], **values)


def rows_by_default(**values):
    def change(sheet):
        setting(lambda sheet: sheet.sheet_format, **values)(sheet)
        for number in (1, 2, 3, 5):
            sheet.row_dimensions[number].height = 15

    return change


def columns_by_default(sheet):
    sheet.sheet_format.defaultColWidth = 0
    for letter in "ABC":
        sheet.column_dimensions[letter].width = 12


def row_of_no_height(sheet):
    # openpyxl does not write a height of 0 that is a number.
    vars(sheet.row_dimensions[4])["ht"] = "0"


def folded_row(sheet):
    sheet.row_dimensions[4].outlineLevel = 1
    sheet.row_dimensions[5].collapsed = True


def conditional(**style):
    rule = Rule("expression", formula=["TRUE"], dxf=DifferentialStyle(**style))
    return lambda sheet: sheet.conditional_formatting.add("D4", rule)


HIDINGS = {
    "no sections": the_cell(number_format=";;;"),
    "no positive section": the_cell(number_format=";-0;0"),
    "empty quotes": the_cell(number_format='""'),
    "padding alone": the_cell(number_format="_(* _)"),
    "stars": the_cell(number_format="**;**;**;**"),
    "a word in its place": the_cell(number_format='"withheld"'),
    "a condition": the_cell(number_format='[>5000]"";General'),
    "a white format": the_cell(number_format="[White]0"),
    "hidden text": the_cell(value="code 77123", number_format="0;-0;0;"),
    "a white font": the_cell(font=Font(color="FFFFFF")),
    "ink like the fill": the_cell(font=Font(color="112233"), fill=PatternFill("solid", "112233")),
    "a tiny font": the_cell(font=Font(size=1)),
    "a hidden row": its_row(hidden=True),
    "a row of no height": row_of_no_height,
    "a set height that is left out": its_row(height=0),
    "a column of no width": lambda sheet: vars(sheet.column_dimensions["D"]).update(width="0"),
    "a row of next to none": its_row(height=0.75),
    "a folded row": folded_row,
    "no default height": rows_by_default(defaultRowHeight=0),
    "rows hidden by default": rows_by_default(zeroHeight=True),
    "a hidden column": its_column(hidden=True),
    "a column of next to no width": its_column(width=0.1),
    "no default width": columns_by_default,
    "under a merged cell": lambda sheet: sheet.merged_cells.add(CellRange("C4:D4")),
    "a conditional format": conditional(numFmt=NumberFormat(200, ";;;")),
    "a conditional font": conditional(font=Font(color="FFFFFF")),
    "a bar alone": lambda sheet: sheet.conditional_formatting.add(
        "D4", DataBarRule("min", None, "max", None, color="638EC6", showValue=False)
    ),
}


@pytest.mark.parametrize("hiding", HIDINGS)
def test_what_a_sheet_does_not_show_is_not_read(tmp_path, hiding):
    found = cells(tmp_path, HIDINGS[hiding])
    assert "77123" not in str(found)
    assert found[4][:3] == ["Wages", "4410", "4620"]


@pytest.mark.parametrize(
    "change",
    [
        the_cell(number_format="0;;;"),
        the_cell(number_format='[<5000]"";0'),
        the_cell(font=Font(color="FFFFFF"), fill=PatternFill("solid", "112233")),
        its_row(height=9, outlineLevel=1),
        setting(lambda sheet: sheet.sheet_format, zeroHeight=True),
        conditional(font=Font(color="9C0006")),
    ],
)
def test_what_a_sheet_shows_is_kept(tmp_path, change):
    assert cells(tmp_path, change)[3][3] == "77123"


@pytest.mark.parametrize(
    ("value", "code", "text"),
    [
        (timedelta(hours=30, minutes=5), "[h]:mm", "30:05:00"),
        (1e15, "[h]:mm:ss", "#VALUE!"),
        (-1e15, "[h]:mm:ss", "#VALUE!"),
        (3_000_000, "yyyy-mm-dd", "#VALUE!"),
        (1e300, "yyyy-mm-dd", "#VALUE!"),
        (-800_000, "d/m/yy h:mm", "#VALUE!"),
        (datetime(2024, 3, 9, 14, 30), "d mmm yyyy", "2024-03-09"),
    ],
)
def test_a_duration_or_a_date_out_of_range_costs_one_cell_at_most(tmp_path, value, code, text):
    found = cells(tmp_path, the_cell(value=value, number_format=code))
    assert found[3] == ["Bonus", "310", "355", text]


def test_hidden_cells_are_in_no_file_of_a_release(run, tmp_path):
    book = saved(tmp_path, HIDINGS["no sections"])
    sizes = ("--train", 32, "--validation", 0)
    assert run("release", "--tables", book, *sizes, "--out", tmp_path / "out").exit_code == 0
    files = [path.read_bytes() for path in (tmp_path / "out").rglob("*") if path.is_file()]
    assert any(b"4875" in content for content in files)
    assert not any(b"77123" in content or b"77,123" in content for content in files)
