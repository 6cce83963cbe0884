"""Faults that leave a row consistent, planted in new rows of every family and rendering.

Each is planted as a wrong generator would leave it: the call, the result, the label and the ids all
follow the wrong evidence. So only a reading of what the claim means can catch it.
"""

import copy
import re
from dataclasses import replace
from functools import cache

import pytest
from tooldefer.generators.plan import Mix, plan_split
from tooldefer.manifest.toolsets import load_toolset
from tooldefer.source.text.documents import read_document
from tooldefer.source.trajectory import Evidence, Result, deferral, group_id, row_id
from tooldefer.validators.binding.grounding import read_grounding
from tooldefer.validators.reading import Fault, Reading
from tooldefer.validators.rows import Proof, prove_row

SINGLE = ("old", "new", "numerator", "denominator", "larger", "base", "value", "part", "whole")
SINGLE += ("first", "second", "smaller", "actual", "named", "values[0]", "old[0]", "part[0]")
# A claim of these may stay unanswerable whichever other line it names.
UNANSWERABLE = ("absent", "forecast", "unrated", "base_not_positive")


@cache
def rows_of(name):
    """One row of each family or relation, rendering and label."""
    toolset = load_toolset(name)
    [plan] = plan_split(toolset.catalog(), "train", 4000 if name == "v1" else 1500, 7, Mix(), 4096)
    kinds = {
        (
            row.family,
            row.origin.relation,
            row.origin.generator,
            row.origin.rendering,
            row.label,
        ): row
        for row in toolset.make_shard(plan)
    }
    return list(kinds.values())


def span(row, argument):
    return next((found for found in row.evidence if found.argument == argument), None)


def listed(row, argument):
    return [found for found in row.evidence if found.argument.startswith(argument + "[")]


def rewrite(row, start, end, text):
    """Put other words in the claim, and move its evidence with them."""
    shift = len(text) - (end - start)
    row.claim = row.claim[:start] + text + row.claim[end:]
    for found in row.evidence:
        if found.field == "claim":
            found.start += shift * (found.start >= end)
            found.end += shift * (found.end >= end and found.end > start)


def settled(row, contract):
    """The row with its call, label and ids made to follow its evidence; None if they cannot."""
    try:
        if row.route == "defer":
            row.label = str(int(contract.relations[row.origin.relation].holds(Reading(row))))
        elif not follow_evidence(row, contract):
            return None
    except Fault:
        return None
    row.group = group_id(row.grounding)
    row.id = row_id(row.group, row.claim)
    return row


def follow_evidence(row, contract):
    reading, arguments = Reading(row), row.call.arguments
    for name, role in contract.operation_of(row.call).roles.items():
        if role.name == "OPERAND" and isinstance(arguments[name], list):
            arguments[name] = [reading.printed(item).plain for item in reading.items(name)]
        elif role.name == "OPERAND":
            arguments[name] = reading.printed(name).plain
        elif role.name == "EXPANDED":
            arguments[name] = str(int(reading.value(name) * reading.scale(name)))
        elif role.name == "MASK":
            arguments[name] = reading.mask(len(listed(row, "values") or listed(row, "include")))
        elif role.name == "RATES":
            arguments[name] = reading.rates(len(arguments["amounts"]))
    result = contract.execute(row.call.as_dict())
    if result["status"] == "ok":
        row.result, row.label = Result(**result), result["label"]
        row.rejected = deferral("other_relation")
    return result["status"] == "ok"


def move(row, is_wanted):
    """Point the first operand at another figure that is printed like it."""
    cited = next(filter(None, (span(row, name) for name in SINGLE)), None)
    grounding = read_grounding(row.grounding)
    own = cited and grounding.figure_at(cited)
    taken = {grounding.figure_at(found) for found in row.evidence if found.field == "grounding"}
    for figure in grounding.document.figures if own else ():
        number = re.compile(r"[0-9][0-9,.]*(?<![,.])(?: thousand| [mb]illion|%)?")
        printed = number.search(row.grounding, figure.quantity.start)
        if figure not in taken and figure.quantity.number > 0 and is_wanted(own, figure):
            symbol = row.grounding[printed.start() - 1] in "$€£"
            cited.start, cited.end = printed.start() - symbol, printed.end()
            return True
    return False


def wrong_year(row):
    return move(row, lambda own, other: own.period != other.period and own.item == other.item)


def wrong_row(row):
    return move(row, lambda own, other: own.period == other.period and own.names != other.names)


def exchange(row, *pairs):
    for one, other in pairs:
        first, second = span(row, one), span(row, other)
        if first and second:
            first.argument, second.argument = other, one
            return True
    return False


def old_and_new_swapped(row):
    return exchange(row, ("old", "new"), ("old[0]", "new[0]"), ("firsts[0]", "firsts[1]"))


def ratio_inverted(row):
    shares = ("numerator", "denominator"), ("part", "whole"), ("part[0]", "whole")
    others = ("larger", "base"), ("smaller", "base"), ("first", "second"), ("value", "base")
    return exchange(row, *shares, *others)


def a_row_omitted(row):
    lists = [listed(row, name) for name in ("values", "include", "amounts", "others")]
    if max(map(len, lists)) < 3:
        return False
    last = f"[{max(map(len, lists)) - 1}]"
    marks = ("phrase", "label", "column", "period", "quote")
    kept = [
        e for e in row.evidence if not e.argument.endswith(last) or e.argument.startswith(marks)
    ]
    row.evidence = kept
    return row.call.arguments.get("claimed_index") != max(map(len, lists)) - 1


def a_cell_summed_twice(row):
    first, second = span(row, "values[0]"), span(row, "values[1]")
    if second:
        second.start, second.end = first.start, first.end
    return bool(second)


def filter_dropped(row):
    if not span(row, "filter") or row.origin.relation == "absent":
        return False
    dropped = ("filter", "include[") if listed(row, "values") else ("filter",)
    row.evidence = [found for found in row.evidence if not found.argument.startswith(dropped)]
    return True


def absent_year(row):
    for period in listed(row, "period"):
        year = re.compile(r"[0-9]{4}").search(row.claim, period.start, period.end)
        rewrite(row, year.start(), year.end(), "1961")
        return row.origin.relation != "absent"
    return False


def other_lines(row):
    """The claim's first phrase for a line of a table, and the label cells of the others."""
    grounding = read_grounding(row.grounding)
    for label in listed(row, "label"):
        own = grounding.row_at(label.start)
        if own and row.origin.relation not in UNANSWERABLE:
            cited = {row.grounding[e.start : e.end] for e in listed(row, "label")}
            cells = [other.cells[0] for other in grounding.table_at(label.start).data_rows]
            cells = [c for c in cells if c.text not in cited and re.match("[A-Za-z]", c.text)]
            return span(row, label.argument.replace("label", "phrase")), label, cells
    return None, None, []


def another_item_named(row):
    phrase, label, cells = other_lines(row)
    if cells and not listed(row, "amounts"):
        rewrite(row, phrase.start, phrase.end, cells[0].text)
        label.start, label.end = cells[0].start, cells[0].end
        return True
    return False


def another_items_label_as_a_paraphrase(row):
    phrase, label, cells = other_lines(row)
    if not cells:
        return False
    grounding = read_grounding(row.grounding)
    own = grounding.row_at(label.start)
    names = frozenset().union(*(figure.names for figure in own.figures.values()))
    for cell in cells:
        figure = next(iter(grounding.row_at(cell.start).figures.values()))
        if len(figure.item.words) > 1 and not figure.item.words & names and not figure.total:
            rewrite(row, phrase.start, phrase.end, cell.text)
            return not re.search("[0-9]", cell.text)
    return False


def denied(row):
    rewrite(row, 0, 0, "It is not true that ")
    return True


def added_to(row):
    rewrite(row, 0, 0, "Before inflation, ")
    return True


def not_really_missing(row):
    """Name a line that is there, in other words than its label's very own."""
    absent = span(row, "absent")
    if not absent or len(listed(row, "absent")) or row.claim[absent.end - 4 : absent.end].isdigit():
        return False
    for figure in read_document(row.grounding).figures:
        label = figure.item if figure.item.words and not figure.fields else figure.column
        if label.words and figure.position is not None and not label.asides:
            for found in [found for found in row.evidence if found.argument == "absent"][::-1]:
                rewrite(row, found.start, found.end, f"the reported {label.text}")
            return True
    return False


#: Each fault, with the fewest families and relations of v1 that it must have been planted in.
FAULTS = {
    wrong_year: 20,
    wrong_row: 20,
    old_and_new_swapped: 5,
    ratio_inverted: 8,
    a_row_omitted: 14,
    a_cell_summed_twice: 5,
    filter_dropped: 5,
    absent_year: 20,
    another_item_named: 20,
    another_items_label_as_a_paraphrase: 20,
    denied: 40,
    added_to: 40,
    not_really_missing: 1,
}


@pytest.mark.parametrize("name", ["v1", "extended"])
@pytest.mark.parametrize("plant", FAULTS)
def test_a_consistent_fault_is_caught_in_every_kind_of_row(plant, name):
    contract = load_toolset(name).contract
    copies = [copy.deepcopy(row) for row in rows_of(name)]
    planted = [row for row in copies if plant(row) and settled(row, contract)]
    passing = [row.claim for row in planted if not prove_row(row, contract, new=True).fault]
    assert passing == []
    kinds = {row.origin.relation or row.family for row in planted}
    assert len(kinds) >= (FAULTS[plant] if name == "v1" else 1)


@pytest.mark.parametrize("name", ["v1", "extended"])
def test_settling_a_sound_row_leaves_it_confirmed(name):
    contract = load_toolset(name).contract
    for row in rows_of(name):
        assert prove_row(settled(copy.deepcopy(row), contract), contract) == Proof(None, True)


def test_a_repeated_or_unknown_evidence_name_fails():
    contract = load_toolset().contract
    for row in rows_of("v1"):
        for at in (0, -1):
            repeated = copy.deepcopy(row)
            repeated.evidence.insert(0, copy.copy(row.evidence[at]))
            assert "twice" in prove_row(repeated, contract).fault
        unknown = copy.deepcopy(row)
        unknown.evidence.append(Evidence("values[63]", "grounding", 0, 1))
        assert "no check reads" in prove_row(unknown, contract).fault


def without_marks(row):
    """The row as the released generators wrote it."""
    marks = ("phrase[", "label[", "column[", "period[", "quote[", "scope")
    row.evidence = [found for found in row.evidence if not found.argument.startswith(marks)]
    return row


def was_released_without_marks(row):
    relation = row.origin.relation
    is_newer = relation.startswith("denied_") or relation in ("annual_growth", "forecast")
    return not is_newer and not span(row, "own_currency")


def test_a_row_without_marks_passes_when_stored_and_fails_when_new():
    contract = load_toolset().contract
    rows = [row for row in rows_of("v1")[::3] if was_released_without_marks(row)]
    stored = [without_marks(copy.deepcopy(row)) for row in rows]
    proofs = [prove_row(row, contract) for row in stored]
    assert [proof.fault for proof in proofs] == [None] * len(stored)
    assert {proof.confirmed for proof in proofs} == {True, False}
    naming = [row for row in stored if row.origin.relation != "absent"]
    assert all(prove_row(row, contract, new=True).fault for row in naming)


@pytest.mark.parametrize("plant", [denied, absent_year, a_cell_summed_twice])
def test_a_stored_row_fails_where_it_is_contradicted(plant):
    contract = load_toolset().contract
    copies = [copy.deepcopy(row) for row in rows_of("v1")[::2]]
    planted = [without_marks(row) for row in copies if plant(row) and settled(row, contract)]
    planted = [row for row in planted if "not_in_force" not in (row.origin.relation,)]
    planted = [row for row in planted if row.family != "basis_absent"]
    assert planted
    assert [row.claim for row in planted if not prove_row(row, contract).fault] == []


def test_an_unknown_word_is_named_with_the_list_that_lacks_it():
    row = copy.deepcopy(next(row for row in rows_of("v1") if row.family == "percent_change"))
    rewrite(row, 0, 0, "Allegedly, ")
    contract = load_toolset().contract
    fault = prove_row(settled(row, contract), contract).fault
    assert "'allegedly' in a change" in fault
    assert "frame_change in lexicon.toml" in fault


@pytest.mark.parametrize("plant", [wrong_row, another_items_label_as_a_paraphrase])
def test_an_authors_wording_on_a_topic_of_v1_is_held_to_the_lines_that_it_names(plant):
    contract = replace(load_toolset("extended").contract, name="mine")
    rows = [row for row in rows_of("extended") if row.family == "difference"]
    for row in map(copy.deepcopy, rows):
        rewrite(row, 0, 0, "Allegedly, ")
        assert prove_row(settled(row, contract), contract, new=True) == Proof(None, False)
    copies = [copy.deepcopy(row) for row in rows]
    planted = [row for row in copies if plant(row) and settled(row, contract)]
    assert planted
    assert [row.claim for row in planted if not prove_row(row, contract).fault] == []


def test_a_stored_row_with_its_operands_swapped_fails_where_the_claims_number_shows_it():
    contract = load_toolset().contract
    faults = []
    for row in rows_of("v1"):
        if row.family == "ratio_percent" and row.label == "1":
            row = without_marks(copy.deepcopy(row))
            if prove_row(row, contract).confirmed:
                part, whole = span(row, "numerator"), span(row, "denominator")
                part.argument, whole.argument = whole.argument, part.argument
                faults.append(prove_row(settled(row, contract), contract).fault)
    assert faults and all("the other way round" in fault for fault in faults)
