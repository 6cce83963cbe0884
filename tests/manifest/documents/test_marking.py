import pytest
from msgspec.structs import replace
from tooldefer.manifest.documents.marking import mark_grounding, pair_twins
from tooldefer.manifest.stored import read_split
from tooldefer.source.trajectory import Call, Evidence, Origin


@pytest.fixture(scope="module")
def rows(small_release):
    return list(read_split(small_release, "train"))


def texts(block):
    return [["".join(piece.text for piece in cell).strip() for cell in row] for row in block.rows]


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize("form", ["| {} | {} | {} |", "{}\t{}\t{}", "{};{};{}", "{},{},{}"])
def test_a_table_is_cut_into_cells_whatever_separates_them(rows, form, newline):
    cells = [["Depot", "Vans", "Staff"], ["North", "12", "40"], ["South", "7", "31"]]
    grounding = newline.join(["Our depots, in brief.", "", *(form.format(*row) for row in cells)])
    prose, table = mark_grounding([replace(rows[0], grounding=grounding, evidence=[])])
    assert (prose.table, table.table, texts(table)) == (False, True, cells)


def test_a_blank_line_parts_two_tables(rows):
    grounding = "| a |\n|---|\n| 1 |\n\n| b |\n|---|\n| 2 |"
    blocks = mark_grounding([replace(rows[0], grounding=grounding, evidence=[])])
    assert [texts(block) for block in blocks] == [[["a"], ["1"]], [["b"], ["2"]]]


def test_drawing_a_grounding_hides_no_letter_or_digit(rows):
    for row in rows:
        drawn = str([texts(block) for block in mark_grounding([row])]).replace("\\n", "")
        assert list(filter(str.isalnum, drawn)) == list(filter(str.isalnum, row.grounding))


def test_a_mark_names_its_operand_and_shows_a_mask_as_ticks_and_crosses(rows):
    arguments = ["old", "values[0]", "include[0]", "include[1]", "include[9]"]
    row = replace(
        rows[0],
        grounding="abcde",
        call=Call("tool", {"values": ["1"], "include": [True, False]}),
        evidence=[Evidence(name, "grounding", at, at + 1) for at, name in enumerate(arguments)],
    )
    [[pieces]] = mark_grounding([row])[0].rows
    assert [piece.marks[0].role for piece in pieces] == ["old", "", "✓", "✗", ""]


def test_model_labelled_rows_on_one_grounding_are_not_twins(rows):
    labelled = [replace(row, origin=Origin(model="m")) for row in rows[:2]]
    assert (len(pair_twins(rows[:2])), len(pair_twins(labelled))) == (1, 2)
