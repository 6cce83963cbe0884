"""Reading statements and files: their layout, figures, units, periods and names."""

from datetime import date
from decimal import Decimal

import pytest
from openpyxl import Workbook
from read_tables import compared, figures, grounding, read, sheets
from tooldefer.generators.tables.files import find_tables
from tooldefer.source.errors import InputError

REPORT = """\
Harbour Mills plc,,,
,,"Years ended June 30,",
"(in millions, except per share amounts)",2024,2023 (1),2022
Milling:,,,
Flour (Note 4),"$ 1,452.4","$ 1,146.2","$ 1,036.9"
Bran,44.1,—,70.8
Rebates,(82.1),(60.5),(55.0)
Total sales,"$1,414.4","$1,085.7","$1,052.7"
Earnings per share,$2.97,$0.85,$2.24
Employees,"3,732","4,238","4,217"
"""
PLAIN = "Region,2022,2023\nNorth,1204.5,1388.25\nZürich,-980.4,1011.6\nWest,2310.75,2450.1\n"
PLAIN_FIGURES = {
    "North": ["1204.5", "1388.25"],
    "Zürich": ["-980.4", "1011.6"],
    "West": ["2310.75", "2450.1"],
}


def workbook(path, *sheets):
    book = Workbook()
    book.remove(book.active)
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    book.save(path)
    return book


def test_a_report_is_read_through_its_title_headers_sections_and_marks():
    table = read(REPORT)
    assert figures(table) == {
        '"Flour"': ["1036.9", "1146.2", "1452.4"],
        '"Bran"': ["70.8", "0", "44.1"],
        '"Rebates"': ["-55.0", "-60.5", "-82.1"],
        "total sales": ["1052.7", "1085.7", "1414.4"],
        "earnings per share": ["2.24", "0.85", "2.97"],
    }
    sales = sheets(table)[0]
    assert [period.long for period in sales.periods] == [
        f"the year ended June 30, {year}" for year in (2022, 2023, 2024)
    ]
    assert [line.kind for line in sales.lines] == ["item", "item", "item", "total"]
    cell = sales.lines[0].cells[2][0]
    assert grounding(table)[cell.start : cell.end].endswith("1,452.4")


def test_a_tables_scale_does_not_reach_per_share_figures_or_counts():
    table = read(REPORT)
    assert [(sheet.unit.symbol, sheet.unit.scale) for sheet in sheets(table)] == [
        ("$", 10**6),
        ("$", 1),
    ]
    assert table.left_out == ["row 10 (Employees): it may not be in the table's unit"]


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + PLAIN.replace("\n", "\r\n"),
        PLAIN.replace(",", ";"),
        PLAIN.replace(",", "\t"),
        "sep=;\n" + PLAIN.replace(",", ";"),
        "Sales report\n\n" + PLAIN.replace("\n", ",,\n,,\n"),
        PLAIN.replace(",", " , "),
        PLAIN.replace("ü", "u\u0308").replace("1204.5", "１２０４．５"),
        PLAIN.replace("-980.4", "-9.804E+02"),
        PLAIN.replace(",", ";").replace(".", ","),
        "Region;2022;2023\nNorth;1.204,5;1.388,25\nZürich;980,4-;1.011,6\nWest;2.310,75;2.450,1",
        "Region,2022,2023\nNorth,1'204.5,1 388.25\nZürich,-980.4,1\u00a0011.6\nWest,2310.75,2450.1",
        "2022,2023,Region\n1204.5,1388.25,North\n-980.4,1011.6,Zürich\n2310.75,2450.1,West\n",
        "Exported,2024-05-01\nRows,3\n" + PLAIN + "Source: our own books\n",
        PLAIN.replace("West", "Region,2022,2023\nWest"),
        "Region,2023,2022\nNorth,1388.25,1204.5\nZürich,1011.6,(980.4)\nWest,2450.1,2310.75",
        'No.,Region,2022,2023\n1,North,"1,204.5","1,388.25"\n2,Zürich,−980.4,1011.6\n3,West,2310.75,2450.1*\n',
    ],
)
def test_a_file_gives_the_same_figures_however_it_is_saved(text):
    assert figures(read(text)) == PLAIN_FIGURES
    assert read(text).identity == read(PLAIN).identity


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("Item;2022;2023\nRent;1204,5;1388,2\nFuel;98.1;101\n", "are in two notations"),
        ("Item,2022,2023\nRent,1.204,1.388\nFuel,980,911\n", "cell B2, '1.204', may be thousands"),
        ("Item;2022;2023\nRent;1,204;1,388\nFuel;980;911\n", "cell B2, '1,204', may be thousands"),
        ("Item,2022,2023\nRent,1,204,1,388\nFuel,980,911\n", "column D has figures but no heading"),
        ("Item,2022,2023\nRent,1.2E+12,5\nFuel,9.8E+12,\n", "cell B2 (1.2E+12): not a plain"),
        ("Rent,120,130\nFuel,98,91\n", "no header row"),
        ("Item,2022,2023\nRent,120,130\n,2020,2021\nFuel,98,91\n", "row 3 looks like a second"),
        ("Item,Cost,Tax\nRent,120,13\nFuel,9,1\nName,Age,Pay\nBo,31,900\n", "row 4 looks like a"),
        ("In thousands,,\n$ million,2022,2023\nRent,120,130\n", "both 'thousands' and 'million'"),
        ("Day,Sales\n01/02/2024,120\n01/03/2024,130\n", "'01/02/2024' may have its day or its"),
        ("Item,Mar-03,Nov-09,Jun-21\nRent,120,130,125\n", "'Mar-03' may be a month of a year or"),
        ('Item,2022\n"Rent"x,120\n', "line 2 is not valid CSV"),
        ("Name,Town\nAnn,Leeds\n", "no figures"),
        ("Town,Latitude,Zip\nAsh,51.5,30301\nElm,48.1,10115\n", "besides ids, ranks, dates"),
        ("Name,Value\nAsh,51\nElm,49\nOak,62\n", "name that in the heading of the figures"),
        ("Date,Sales\n45321,120\n45322,130\n", "'45321', is a spreadsheet's number for a day"),
        ("a," * 1001 + "\n" + "1," * 1001, "more than 1,000 columns"),
        (PLAIN.encode("utf-16"), "not UTF-8"),
        ("", "it is empty"),
    ],
    ids=lambda value: str(value)[:24],
)
def test_a_table_in_doubt_is_skipped_with_the_reason(text, reason):
    assert reason in str(read(text))


@pytest.mark.parametrize(
    "dates",
    [
        ("2024-02-29", "2024-01-31"),
        ("20240229", "20240131"),
        ("29/02/2024", "31/01/2024"),
        ("2/29/2024", "1/31/2024"),
        ("Feb 2024", "Jan 2024"),
    ],
)
def test_periods_may_run_down_the_side_in_any_order(dates):
    table = read(f"Date,Revenue,Costs\n{dates[0]},1310,840\n{dates[1]},1200,803\n")
    assert figures(table) == {"revenue": ["1200", "1310"], "costs": ["803", "840"]}


def test_a_row_is_named_so_that_it_can_mean_no_other():
    table = read(
        ",2024,2023\nCurrent:,,\nLeases,410,395\nNon-current:,,\nLeases,1730,1655\n"
        "Bond costs,96,88\nIncludes interest on:,,\nTrade payables,12,17\nTrade payables,14,19\n"
        "Total debt,31,45\n"
    )
    assert list(figures(table)) == [
        '"Leases" under "Current"',
        '"Leases" under "Non-current"',
        '"Bond costs"',
        '"Total debt" under "Includes interest on"',
    ]
    assert table.left_out == [
        f"row {row} (Trade payables): no label names it alone" for row in (8, 9)
    ]


def test_a_workbook_is_read_as_its_reader_sees_it(tmp_path):
    rows = [
        ["Item", date(2023, 12, 31), date(2024, 12, 31), "Draft"],
        ["Rent", 1204.567, -0.1 - 0.2, 5],
    ]
    book = workbook(
        tmp_path / "b.xlsx", [*rows, ["Secret", 7, 8], ["Fuel", 2_500_000, 3_100_000]], rows
    )
    sheet, hidden = book.worksheets
    for cell in sheet[2][1:3]:
        cell.number_format = '"$"#,##0.0;("$"#,##0.0)'
    for cell in sheet[4][1:3]:
        cell.number_format = "#,##0.0,"
    sheet.row_dimensions[3].hidden = sheet.column_dimensions["D"].hidden = True
    hidden.sheet_state = "hidden"
    book.save(tmp_path / "b.xlsx")
    shown, unseen = find_tables(tmp_path / "b.xlsx")
    assert figures(shown.table) == {"rent": ["1204.6", "-0.3"], "fuel": ["2500.0", "3100.0"]}
    assert b"Secret" not in shown.content
    assert b"Draft" not in shown.content
    assert grounding(read(shown.content, "copy" + shown.suffix)) == grounding(shown.table)
    assert str(unseen.table) == "the sheet is hidden"


def test_a_workbook_gives_the_same_table_as_its_csv(tmp_path):
    header, *body = (line.split(",") for line in PLAIN.splitlines())
    workbook(tmp_path / "b.xlsx", [header, *([row[0], *map(Decimal, row[1:])] for row in body)])
    (found,) = find_tables(tmp_path / "b.xlsx")
    assert grounding(found.table) == grounding(read(PLAIN))


def test_a_folder_is_searched_and_each_file_that_cannot_be_read_says_why(tmp_path):
    (tmp_path / "sub").mkdir()
    (tmp_path / ".git").mkdir()
    (tmp_path / "sub/GOOD.TSV").write_text(PLAIN.replace(",", "\t"), "utf-8")
    for name in ("broken.xlsx", "old.xls", "~$lock.xlsx", "notes.md", "LICENCE.txt"):
        (tmp_path / name).write_text("not a table")
    workbook(tmp_path / "formula.xlsx", [["Item", 2023, 2024], ["Rent", 120, "=B2*2"]])
    found = {found.name: found.table for found in find_tables(tmp_path)}
    assert figures(found.pop("sub/GOOD.TSV")) == PLAIN_FIGURES
    assert "not an xlsx workbook" in str(found.pop("broken.xlsx"))
    assert "cell C2 has no saved result" in str(found.pop("formula.xlsx [Sheet]"))
    assert "save it as one" in str(found.pop("old.xls"))
    assert "it has no table" in str(found.pop("notes.md"))
    assert "temporary" in str(found.pop("~$lock.xlsx"))
    assert "rename it" in str(found.pop("LICENCE.txt"))
    assert "hidden folder" in str(found.pop(".git"))
    assert not found
    with pytest.raises(InputError, match="no such file or folder"):
        list(find_tables(tmp_path / "nowhere"))


@pytest.mark.parametrize("heading", ["Unit", "UNITS", "Given in"])
def test_a_column_of_units_gives_each_row_its_own(heading):
    table = read(
        f"Item,{heading},2023,2024\nRevenue,$m,41,45\nAds,$k,820,910\nTravel,$,510,470\nFuel,$,380,365\n"
    )
    assert compared(table) == {
        ("Revenue",): ("$", 10**6),
        ("Ads",): ("$", 1000),
        ("Travel", "Fuel"): ("$", 1),
    }
    note = sheets(table)[0].scale_note
    assert grounding(table)[note.start : note.end] == "$m"


@pytest.mark.parametrize("heading", ["Ccy", "Local currency", "Paid in"])
def test_amounts_in_different_currencies_are_not_compared(heading):
    table = read(
        f"Item,{heading},Amount\nHotel,JPY,41000\nTaxi,EUR,82\nMeals,JPY,9100\nTrain,EUR,64\nTips,,12\n"
    )
    assert compared(table) == {("Hotel", "Meals"): ("JPY", 1), ("Taxi", "Train"): ("EUR", 1)}
    assert table.left_out == ["row 6 (Tips): its unit is not given"]


def test_rows_of_different_measures_are_not_compared():
    table = read(
        "Item,UOM,2023,2024\nFlour,kg,4100,4500\nMilk,litres,820,910\nOats,KG,77,81\nTins,$,51,47\n"
    )
    assert compared(table) == {("Flour", "Oats"): ("", 1), ("Milk",): ("", 1), ("Tins",): ("$", 1)}


def test_years_in_different_currencies_are_not_compared():
    table = read(
        "Year,Currency,Revenue\n2021,HRK,4100\n2022,HRK,4550\n2023,EUR,620\n2024,EUR,655\n"
    )
    assert [[period.name for period in sheet.periods] for sheet in sheets(table)] == [
        ["2021", "2022"],
        ["2023", "2024"],
    ]


def test_a_currency_that_may_not_be_the_figures_own_gets_no_claims():
    bonds = read("(EUR millions),Currency,2023,2024\nBond A,EUR,410,455\nBond B,JPY,82,91\n")
    assert compared(bonds) == {("Bond A",): ("EUR", 10**6)}
    assert bonds.left_out == ["row 3 (Bond B JPY): its own unit is not the table's"]
    bought = read("Item,Currency,Quantity,Cost\nPens,EUR,410,455\nPads,EUR,82,91\n")
    assert figures(bought) == {"the cost for Pens": ["455"], "the cost for Pads": ["91"]}


def test_years_down_the_side_may_end_in_a_total():
    table = read("Year,Revenue,Cost\n2021,410,300\n2022,455,310\n2023,520,365\nTotal,1385,975\n")
    assert figures(table)["revenue"] == ["410", "455", "520"]
    assert sheets(table)[0].complete


@pytest.mark.parametrize(
    "months", [("Nov-23", "Dec-23", "Jan-24"), ("Nov '23", "Dec '23", "Jan '24")]
)
def test_a_month_may_have_a_year_of_two_digits(months):
    (sheet,) = sheets(read(f"Month,Visitors\n{months[2]},118\n{months[0]},120\n{months[1]},135\n"))
    assert tuple(period.name for period in sheet.periods) == months
    assert (sheet.period_noun, sheet.ticks[2] - sheet.ticks[0]) == ("month", 2)
    (days,) = sheets(read("Item,Dec-31 2023,Dec-31 2024\nCash,118,120\n"))
    assert [period.name for period in days.periods] == ["2023", "2024"]


def test_a_scale_after_a_figure_may_be_a_capital_letter():
    table = read(
        "Item,2023,2024\nRevenue,$1.5M,$1.8M\nAds,$45K,$52K\nAssets,$2B,$3B\nMast,45M,52M\n"
    )
    assert compared(table) == {
        ("Revenue",): ("$", 10**6),
        ("Ads",): ("$", 1000),
        ("Assets",): ("$", 10**9),
    }


def test_staff_costs_are_money_and_staff_are_not():
    table = read("($ thousands),2023,2024\nRevenue,4100,4550\nStaff costs,900,950\nStaff,31,34\n")
    assert compared(table) == {("Revenue", "Staff costs"): ("$", 1000)}
