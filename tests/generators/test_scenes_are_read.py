"""Rows cite few of a scene's cells, so a rare misreading shows sooner when every cell is tried."""

from random import Random
from types import SimpleNamespace

import pytest
from tooldefer.generators.family import Need, Setting, Unfit
from tooldefer.generators.plan import Mix
from tooldefer.generators.scenes.statement import make_breakdown, make_premises, make_statement
from tooldefer.source.text.calls.findings import Unread
from tooldefer.validators.binding.grounding import Grounding
from tooldefer.validators.binding.missing import check_absent
from tooldefer.validators.binding.parts import Phrase
from tooldefer.validators.binding.periods import of_period
from tooldefer.validators.reading import Fault


def misreadings(sheet):
    """Each cell that one of its names, in its period, does not lead to."""
    grounding = Grounding(sheet.grounding)
    for line in sheet.lines:
        if line.kind in ("memo", "shares"):
            continue
        label = line.printed.start, line.printed.end
        for part, words in enumerate(sheet.parts):
            heading = sheet.part_headings[part] if sheet.part_headings else None
            column = heading and (heading.start, heading.end)
            names = {name.text for name in line.names}
            # In one column of a breakdown, a claim may call a total by its bare name.
            names |= {name.removeprefix("total ") for name in names if words}
            for name in names:
                try:
                    figures = grounding.named(Phrase(name + words, label, column))
                except (Fault, Unread) as error:
                    yield str(error)
                    continue
                for period, cells in zip(sheet.periods, line.cells, strict=True):
                    for text in (period.name, period.long):
                        found = [f.span for f in of_period(figures, text)]
                        cell = cells[part]
                        if len(found) != 1 or not found[0][0] < cell.end <= found[0][1] + 1:
                            yield f"{name} in {text}: {len(found)} figures"


def sheets(seed, count, split):
    rng = Random(seed)
    for _ in range(count):
        needs = frozenset(need for need in Need if rng.random() < 0.3)
        make = rng.choice([make_breakdown, make_premises, *[make_statement] * 5])
        try:
            yield make(Setting(rng, split, needs, {}, Mix().difficulty))
        except Unfit:
            continue


@pytest.mark.parametrize("split", ["train", "validation", "audit"])
def test_every_name_of_every_line_leads_to_its_own_cell_in_each_period(split):
    wrong = [(fault, s.grounding) for s in sheets(1, 100, split) for fault in misreadings(s)]
    assert wrong == []


def absent(name, grounding):
    check_absent(SimpleNamespace(text=lambda *_: name), Grounding(grounding))


def test_a_state_tax_is_absent_from_a_table_of_other_taxes():
    table = "Tax provision\n\n| | 2021 |\n|---|---|\n| Federal | 410 |\n| Total current | 410 |"
    absent("the current state provision", table)
    with pytest.raises(Fault, match="said to be absent"):
        absent("the federal provision", table)


def test_a_second_footnote_mark_is_no_scale():
    table = "| (in thousands) | 2021 |\n|---|---|\n| Rent (a) | 410 |\n| Wages (b) | 975 |"
    assert [figure.quantity.scale for figure in Grounding(table).document.figures] == [1000, 1000]
