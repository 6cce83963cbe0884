"""The shapes that tables come in, their periods, and the windows on large ones."""

import io
from datetime import date

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from read_tables import compared, figures, grounding, periods, read, sheets
from tooldefer.generators.tables.cutting import MAX_WINDOWS
from tooldefer.generators.tables.extract import Correction
from tooldefer.generators.tables.files import read_file


def test_a_long_table_gives_each_item_its_periods():
    table = read("state,year,net_output\nOhio,2022,52\nUtah,2021,14\nOhio,2021,41\nUtah,2022,17\n")
    assert figures(table) == {"Ohio's net output": ["41", "52"], "Utah's net output": ["14", "17"]}
    assert grounding(table).startswith("| state | year | net output |\n|---|---|---|\n| Ohio |")


def test_each_indicator_of_a_long_table_is_a_measure_of_its_own():
    table = read(
        "city,indicator,year,value\nAsh,rainfall,2020,810\nAsh,rainfall,2021,774\n"
        "Ash,population,2020,5100\nAsh,population,2021,5180\n"
        "Elm,rainfall,2020,655\nElm,rainfall,2021,702\n"
    )
    assert figures(table) == {
        "Ash's rainfall": ["810", "774"],
        "Elm's rainfall": ["655", "702"],
        "Ash's population": ["5100", "5180"],
    }
    assert len(sheets(table)) == 2


def test_an_export_is_named_by_its_ids_and_its_dates_are_not_amounts():
    table = read(
        "invoice_id,client,sent_at,paid,amount\n7001,Birch,2024-05-01 09:15:00,1,120.50\n"
        "7002,Birch,2024-05-02 11:40:00,0,80.25\n7005,Cole,2024-05-02 16:05:00,1,64.00\n"
        "7009,Cole,2024-05-06 10:00:00,1,310.10\n"
    )
    assert list(figures(table)) == [f"the amount for invoice {n}" for n in (7001, 7002, 7005, 7009)]


def test_records_with_ids_of_letters_are_things_of_one_kind():
    table = read("payment_id,amount\nP-17,120.50\nP-18,80.25\nP-21,64.00\n")
    assert compared(table) == {("P-17", "P-18", "P-21"): ("", 1)}


def test_records_without_names_are_numbered():
    table = read("length,kind\n5.1,oak\n4.9,oak\n6.2,elm\n6.4,elm\n")
    assert grounding(table).startswith("| row | length | kind |\n|---|---|---|\n| 1 | 5.1 | oak |")
    assert figures(table)["the length for row 3"] == ["6.2"]


@pytest.mark.parametrize("label", ["Total", ""])
def test_a_total_among_numbered_records_is_not_one_of_them(label):
    body = "oak,51\noak,49\noak,30\nelm,62\nelm,64\nelm,10\n"
    table = read(f"kind,sales\n{body}{label},266\n")
    assert list(figures(table)) == [f"the sales for row {number}" for number in range(1, 7)]


def test_a_column_that_is_half_empty_does_not_name_rows_alone():
    table = read("sales,shop,item\n120,Quay,Tea\n86,,Jam\n240,Mill,Tea\n64,,Jam\n")
    assert "the sales for Quay" not in figures(table)


def test_a_title_shows_that_rows_are_things_and_not_measures():
    table = read("Visitors by zoo\nZoo,2022,2023\nQuay,410,455\nMill,170,195\n")
    assert list(figures(table)) == [f"the number of visitors for {zoo}" for zoo in ("Quay", "Mill")]


def test_places_and_telephone_numbers_are_not_figures():
    table = read(
        "site,x,northing,tel,sales\nAsh,3.18,673900,3012345,12\nElm,4.25,665400,4076543,9\n"
    )
    assert list(figures(table)) == ["the sales for Ash", "the sales for Elm"]


def test_a_label_that_is_printed_once_for_a_group_names_all_its_rows():
    table = read("shop,item,sales\nQuay,Tea,120\n,Jam,86\nMill,Tea,240\n,Jam,64\nTotal,,510\n")
    assert "| Mill | Jam | 64 |" in grounding(table)
    assert figures(table)["the sales for Quay (Jam)"] == ["86"]
    assert "the sales for Quay" not in figures(table)


def test_a_label_that_is_missing_here_and_there_is_not_filled_in():
    table = read("owner,shop,sales\nAnn,Quay,120\n,Mill,86\nBo,Dock,240\nBo,Lane,64\n")
    assert "|  | Mill | 86 |" in grounding(table)


def test_labels_may_follow_a_rank_and_a_code():
    table = read("Rank,Code,Shop,Visitors,Opened\n1,4410,Quay,245,2015\n2,4402,Mill,217,2011\n")
    assert figures(table) == {
        "the number of visitors for Quay": ["245"],
        "the number of visitors for Mill": ["217"],
    }


@pytest.mark.parametrize(
    "first", ["0,0", "0.0,0", ",", "n/a,n/a", "-,-", "<5,<5", "12 p,withheld", "about 9,inf"]
)
def test_a_first_row_without_amounts_is_not_part_of_the_header(first):
    table = read(f"town,orders,sales\nAsh,{first}\nElm,14,210\nOak,25,380\n")
    assert grounding(table).startswith("| town | orders | sales |\n|---|---|---|\n| Ash |")
    assert figures(table)["Oak's sales"] == ["380"]


def test_a_name_without_figures_does_not_head_the_rows_under_it():
    table = read("town,sales\nAsh,120\nElm,\nOak,380\n")
    assert list(figures(table)) == ["Ash's sales", "Oak's sales"]


def test_amounts_that_look_like_years_are_amounts():
    assert figures(read(",FY21,FY22\nSales,4100,4800\nWages,1950,2010\n"))["wages"] == [
        "1950",
        "2010",
    ]
    assert figures(read("Shop,Sales\nQuay,1999\nMill,2005\n"))["the sales for Mill"] == ["2005"]


@pytest.mark.parametrize(
    ("headings", "names", "noun"),
    [
        ("2009-10,2010-11,2011-12", None, "period"),
        ("2011-12,2012-13,2013-14", None, "period"),
        ("2010-10,2010-11,2010-12", "October 2010,November 2010,December 2010", "month"),
        ("Nov-26,Dec-17,Jan-07", None, "period"),
        ("1848,1849,1850", None, "year"),
        ("2022,2023,2024 (provisional)", None, "year"),
        ("2022,2023,2024 forecast", "2022,2023,2024 (forecast)", "year"),
        ("2022A,2023A,2024E", None, "year"),
        ("2001-01-01,2002-01-01,2003-01-01", "2001,2002,2003", "year"),
        ("2001-01-01,2001-02-01,2001-03-01", "January 2001,February 2001,March 2001", "month"),
        (
            "2023-12-31,2024-01-01,2024-01-02",
            "31 December 2023,1 January 2024,2 January 2024",
            "day",
        ),
    ],
)
@pytest.mark.parametrize("across", [True, False])
def test_a_run_of_periods_is_read_as_a_whole(headings, names, noun, across):
    rows = [["Period", *headings.split(",")], ["Sales", "110", "125", "160"]]
    table = read("\n".join(map(",".join, rows if across else zip(*rows, strict=True))))
    assert figures(table) == {"sales": ["110", "125", "160"]}
    assert sheets(table)[0].period_noun == noun
    for name, expected in zip(periods(table), (names or headings).split(","), strict=True):
        assert name in (expected, f"the {expected} period")


def test_a_period_may_be_split_over_columns():
    table = read("year,month,births\n1994,12,8096\n1995,1,7772\n1995,2,7310\n")
    assert periods(table) == ["December 1994", "January 1995", "February 1995"]


@pytest.mark.parametrize(
    "text",
    [
        ",2022,2023,Next year\nSales,110,125,160\n",
        ",2022,2023,2024 so far\nSales,110,125,160\n",
        ",2021,2022,2023\nSales,110,125,1.6E+12\n",
        "Year,Sales\n2019,90\n2020,95\n2021,100\n2022,110\n2023,125\nLatest,160\n",
    ],
)
def test_periods_are_not_all_that_there_are_if_one_was_not_read(text):
    assert not sheets(read(text))[0].complete


def test_only_like_things_share_a_sheet():
    rows = read(
        "Metric,2023,2024\nGas (kWh),310,330\nPaper (kg),90,95\nCard (kg),40,44\nCalls,7,9\n"
    )
    assert compared(rows) == {
        ("Gas",): ("kWh", 1),
        ("Paper", "Card"): ("kg", 1),
        ("Calls",): ("", 1),
    }
    columns = read("year,users,error_rate,delay_ms\n2022,900,0.02,140\n2023,950,0.035,180\n")
    assert compared(columns) == {
        ("users",): ("", 1),
        ("error rate",): ("", 1),
        ("delay",): ("ms", 1),
    }


def test_a_scale_that_claims_cannot_state_leaves_them_without_a_unit():
    (sheet,) = sheets(read("$ in lakhs,2022,2023\nSales,12000,13000\n"))
    assert (sheet.unit.symbol, sheet.unit.scale, sheet.rescalable) == ("", 1, False)


def test_a_name_is_not_a_unit():
    table = read("city,population\nThousand Oaks,126000\nCAD Park,9100\nMill,4400\n")
    assert compared(table) == {("Thousand Oaks", "CAD Park", "Mill"): ("", 1)}


def test_a_missing_reading_is_not_a_figure():
    table = read("year,depth\n2020,4.5\n2021,-999\n2022,-\n2023,0.30000000000000004\n")
    assert periods(table) == ["2020", "2023"]
    assert figures(table) == {"the depth": ["4.5", "0.3"]}


def test_a_correction_changes_what_a_column_is():
    text = "Shop,Lane,Takings\nQuay,14,210\nMill,25,380\n"
    table = read(text, corrections=[Correction("lane", "id"), Correction("Takings", unit="€")])
    assert compared(table) == {("Quay", "Mill"): ("€", 1)}


def test_a_large_table_gives_windows_that_each_have_the_header_and_the_labels():
    header = "town," + ",".join(f"crop {letter}" for letter in "abcdefghijkl")
    body = [f"Town {n}x," + ",".join(str(100 * n + 7 * c) for c in range(12)) for n in range(1, 61)]
    table = read("\n".join([header, *body]))
    cells = []
    for window in table.windows:
        heading, _, *lines = (
            line.strip("| ").split(" | ") for line in window.grounding.split("\n")
        )
        assert heading[0] == "town"
        assert len(lines) <= 12
        cells += [(line[0], *pair) for line in lines for pair in zip(heading, line, strict=True)]
    figured = [cell for cell in cells if cell[1] != "town"]
    assert len(set(figured)) == len(figured) == 60 * 12
    assert ("Town 37x", "crop k", "3770") in figured


def test_a_very_long_table_gives_a_bounded_number_of_windows_from_end_to_end():
    table = read("id,sales\n" + "".join(f"{n},{n % 977 + 100}\n" for n in range(1, 6001)))
    assert len(table.windows) == MAX_WINDOWS
    assert "| 5980 |" in table.windows[-1].grounding


def test_parquet_gives_its_cells_and_nothing_else():
    columns = {
        "day": [date(2024, 3, 1), date(2024, 3, 2)],
        "depth": pa.array([1.204, 3.551], pa.float32()),
        "photo": [b"private", b"private"],
        "tags": [["private"], []],
    }
    stream = io.BytesIO()
    pq.write_table(pa.table(columns, metadata={"owner": "private"}), stream)
    (found,) = read_file("t.parquet", stream.getvalue())
    assert figures(found.table) == {"the depth": ["1.204", "3.551"]}
    assert b"private" not in found.content
    assert grounding(read(found.content, "copy" + found.suffix)) == grounding(found.table)
    assert "not a parquet file" in str(read("year,sales", "t.parquet"))


def test_a_small_parquet_file_that_unpacks_to_a_great_deal_is_refused():
    text = pa.DictionaryArray.from_arrays(pa.array([0] * 300), ["x" * 1_000_000])
    stream = io.BytesIO()
    pq.write_table(pa.table({"note": text}), stream, compression="zstd", store_schema=False)
    assert "it unpacks to more than" in str(read(stream.getvalue(), "t.parquet"))
