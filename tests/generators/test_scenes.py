import re
from functools import cache
from random import Random

import pytest
from generated import sample
from tooldefer.generators.domain import common, domains
from tooldefer.generators.family import Need, Setting, Unfit
from tooldefer.generators.plan import Mix
from tooldefer.generators.scenes.sheet import Addends, Change, Pair
from tooldefer.generators.scenes.statement import make_statement


@cache
def statements(*needs):
    rng, sheets = Random(5), []
    while len(sheets) < 500:
        try:
            sheets.append(
                make_statement(Setting(rng, "train", frozenset(needs), {}, Mix().difficulty))
            )
        except Unfit:
            continue
    return sheets


def topics(kind):
    rng = Random(1)
    for sheet in statements() * 3:
        try:
            yield sheet.topic(kind, rng)
        except Unfit:
            continue


def latest(sheet, pattern):
    lines = [line for line in sheet.lines if re.fullmatch(pattern, line.label)]
    return sum(line.cells[-1][0].units for line in lines)


def test_every_total_is_the_sum_of_its_lines():
    checked = 0
    for sheet in statements():
        for total in sheet.lines:
            parts = [x for x in sheet.lines if total in x.within and x.kind != "subtotal"]
            for period, cells in enumerate(total.cells if parts else []):
                assert cells[-1].units == sum(line.cells[period][-1].units for line in parts)
                checked += 1
    assert checked > 500


def test_an_income_statement_leads_from_revenue_to_earnings_per_share():
    incomes = [sheet for sheet in statements() if latest(sheet, "Gross profit.*")]
    assert len(incomes) > 40
    per_share = 0
    for sheet in incomes:
        revenue = latest(sheet, "Revenue|Net sales|Total revenue|Total net sales")
        costs = latest(sheet, "Cost of .*|Total operating expenses|(Interest|Income tax) expense")
        net = latest(sheet, r"Net income( \(loss\))?")
        assert net == revenue - costs
        if shares := latest(sheet, "Weighted average diluted shares"):
            assert abs(latest(sheet, "Diluted .*") - 100 * net / shares) <= 0.5
            per_share += 1
        if margin := latest(sheet, "Gross margin"):
            assert abs(margin - 1000 * latest(sheet, "Gross profit.*") / revenue) <= 0.5
    assert per_share > 5


def test_the_three_activities_add_up_to_the_change_in_cash():
    flows = [sheet for sheet in statements() if "investing activities" in sheet.grounding]
    assert len(flows) > 10
    for sheet in flows:
        change = latest(sheet, "Net increase .*")
        assert change == latest(sheet, "Net cash .*") == latest(sheet, "(?!Net cash|Net incr).*")


def test_a_quarter_is_never_set_against_a_year_to_date():
    changes = [change for change in topics(Change) if not change.scene.complete]
    lengths = set()
    for change in changes:
        old, new = (change.scene.periods[spot.period].name for spot in (change.old, change.new))
        assert old[:-4] == new[:-4] and int(old[-4:]) + 1 == int(new[-4:])
        lengths.add(old.split()[1])
    assert lengths == {"three", "six", "nine"}


def test_only_like_items_are_paired_or_added_and_balances_never_over_time():
    for pair in topics(Pair):
        assert pair.first.line.group == pair.second.line.group
    sums = list(topics(Addends))
    assert sum(addends.scene.balances for addends in sums) > 50
    for addends in sums:
        assert len({spot.line.group for spot in addends.spots}) == 1
        assert addends.over == "items" or not addends.scene.balances


def test_every_footnote_that_a_label_cites_is_printed():
    cited = 0
    for sheet in statements():
        marks = set(re.findall(r"[a-z)] (\([1-3a-c]\))(?: \||\t)", sheet.grounding))
        assert marks == set(re.findall(r"(?m)^(\([1-3a-c]\)) [A-Z]", sheet.grounding))
        cited += len(marks)
    assert cited > 30


def test_commentary_gives_a_change_its_true_direction_and_size():
    checked = 0
    for sheet in statements():
        for line in sheet.lines if sheet.complete else []:
            old, new = (cells[-1].units for cells in line.cells[-2:])
            name = re.escape(line.names[0].text)
            pattern = rf"(?im)(?:^|[.\d], |\. ){name} (?:was|were) ([\d.]+)% (higher|lower)"
            for percent, word in re.findall(pattern, sheet.grounding):
                signed = float(percent) if word == "higher" else -float(percent)
                assert signed == pytest.approx(100 * (new - old) / old, abs=0.051)
                checked += 1
    assert checked > 15


def test_a_loss_stands_on_an_ordinary_line_and_brings_no_more_net_lines():
    def with_net(sheets):
        return sum(any(line.kind == "net" for line in sheet.lines) for sheet in sheets)

    for sheet in statements(Need.LOSS):
        items = [line for line in sheet.lines if line.kind == "item"]
        assert any(cell.units <= 0 for line in items for cell in line.cells[0])
    assert with_net(statements(Need.LOSS)) == pytest.approx(with_net(statements()), rel=0.25)


def test_an_absent_item_is_one_that_other_sheets_print():
    printed = {name for sheet in statements() for line in sheet.lines for name in line.names}
    absent = [sheet.absent[0] for sheet in statements()]
    assert sum(name in printed for name in absent) > 0.85 * len(absent)
    for sheet in statements():
        assert all(sheet.absent[0] not in line.names for line in sheet.lines)


def test_a_name_has_a_capital_only_for_a_proper_noun_or_an_acronym():
    data = [*common().statements, *(each for domain in domains() for each in domain.statements)]
    rows = [row for each in data for section in each.sections for row in section.rows]
    openings = {name.text.split()[0] for row in rows for name in row.names}
    capitalised = {word for word in openings if word[0].isupper() and not word.isupper()}
    assert capitalised == {"Christmas", "X-ray"}


def test_only_a_report_on_a_site_has_a_temperature():
    scenes = {row.origin.generator for row in sample() if "°" in row.grounding}
    assert scenes == {"premises"}


def test_a_filing_gives_signs_their_own_cells_and_its_header_no_corner():
    filings = [sheet.grounding for sheet in statements() if sheet.rendering == "filing"]
    for sign in ("| $ |", "| ) |", "| % |"):
        assert any(sign in text for text in filings), sign
    assert not any("|  |" in text for text in filings)
