import gc
import re
import statistics
from collections import Counter, defaultdict
from decimal import Decimal

import pytest
from generated import generate, sample
from tooldefer.generators.domain import domains
from tooldefer.generators.plan import Mix, plan_split
from tooldefer.generators.scenes.document import Document
from tooldefer.generators.v1 import V1 as CATALOG
from tooldefer.generators.wording import Form, forms
from tooldefer.source import InputError, read_numbers
from tooldefer.source.operands import operand_key
from tooldefer.validators.rows import check_row
from tooldefer.validators.v1 import V1

ALWAYS_FALSE = {"missing_evidence", "undefined_result"}
ON_CHANGES = {"percent_change": 30, "other_relation": 8, "partial_claim": 8, "missing_evidence": 8}


def planned(plans):
    counts = Counter()
    for plan in plans:
        for tool, reason, count in plan.pairs:
            counts.update({tool: count, reason: count})
    return counts, sum((Counter(plan.supported) for plan in plans), Counter())


@pytest.mark.parametrize("split", ["train", "validation", "audit"])
def test_every_generated_row_is_proven(split):
    assert [(row.claim, problem) for row in sample(split) if (problem := check_row(row, V1))] == []


@pytest.mark.parametrize("rows", [*range(2, 60, 2), 1408, 1_000_000])
def test_a_plan_is_as_even_as_its_size_allows(rows):
    counts, supported = planned(
        plan_split(CATALOG, "train", rows, 1, Mix(), 16 if rows < 100 else 4096)
    )
    for names in ([op.family for op in V1.operations], V1.reasons):
        sizes = [counts[name] for name in names]
        assert sum(sizes) == rows // 2 and max(sizes) - min(sizes) <= 1
        leads = [2 * supported[name] - counts[name] for name in names if name not in ALWAYS_FALSE]
        assert max(map(abs, leads)) <= 1 and abs(sum(leads)) <= 1
    assert not any(supported[name] for name in ALWAYS_FALSE)


def test_weights_set_the_mix():
    mix = Mix(
        {"sum": 3, "average": 0},
        {domain.name: 0 for domain in domains()} | {"hospital": 1},
        {"easy": 1},
    )
    rows = generate(520, mix=mix)
    counts = Counter(row.family for row in rows)
    assert (counts["sum"], counts["count"], counts["average"]) == (60, 20, 0)
    assert {row.origin.domain for row in rows} == {"hospital"}
    assert max(len(row.grounding) for row in rows) < 2000


def test_sizes_and_weights_that_cannot_be_met_are_refused():
    with pytest.raises(InputError, match="even"):
        generate(7)
    currencies = dict.fromkeys(["largest", "smallest", "total", "basis_present", "basis_absent"], 0)
    with pytest.raises(InputError, match="twin"):
        generate(200, mix=Mix(currencies))


def test_a_group_holds_pairs_of_twins_on_one_grounding():
    groups = defaultdict(list)
    for row in sample():
        groups[row.group].append(row)
    for rows in groups.values():
        assert [row.route for row in rows] == ["tool", "defer"] * (len(rows) // 2)
        assert (
            len({row.grounding for row in rows}) == 1
            and len({row.claim for row in rows}) == len(rows) <= 8
        )


def test_a_seed_gives_the_same_rows_and_another_seed_shares_no_grounding():
    first = generate(600, seed=42)
    assert first == generate(600, seed=42)
    assert {row.grounding for row in first}.isdisjoint(
        row.grounding for row in generate(600, seed=43)
    )


def test_splits_share_no_operands_without_reading_each_other():
    def operands(split):
        calls = [row.call for row in sample(split) if row.route == "tool"]
        return {operand_key(call.arguments, V1.operation_of(call).roles) for call in calls} - {""}

    train, validation, audit = map(operands, ("train", "validation", "audit"))
    assert not (train & validation or train & audit or validation & audit)


@pytest.mark.parametrize("split", ["validation", "audit"])
def test_held_out_splits_have_wordings_domains_and_names_that_no_other_split_sees(split):
    others = [*sample(), *sample("audit" if split == "validation" else "validation")]
    wordings, seen_domains = (
        {row.origin.wording for row in others},
        {row.origin.domain for row in others},
    )
    words = set(re.findall(r"\w+", " ".join({row.grounding for row in others}).lower()))
    rows = sample(split)
    assert not any(row.origin.unseen for row in sample())
    assert 0.25 < sum(not row.origin.unseen for row in rows) / len(rows) < 0.6
    assert all(
        (row.origin.domain not in seen_domains) == ("domain" in row.origin.unseen) for row in rows
    )
    new_wordings = [
        row for row in rows if "wording" in row.origin.unseen and row.family != "partial_claim"
    ]
    assert new_wordings and not any(row.origin.wording in wordings for row in new_wordings)
    new_names = [row for row in rows if "names" in row.origin.unseen and row.family == "largest"]
    assert new_names
    for row in new_names:
        span = next(span for span in row.evidence if span.argument == "names[0]")
        assert set(re.findall(r"\w+", row.grounding[span.start : span.end].lower())) - words


def test_every_family_has_at_least_twenty_wordings():
    wordings = defaultdict(set)
    for row in sample():
        wordings[row.family].add(row.origin.wording)
    assert len(wordings) == 24 and min(map(len, wordings.values())) >= 20


def test_every_form_and_relation_is_used():
    rows = [
        *sample(),
        *generate(3000, seed=2, mix=Mix({"other_relation": 3, "average": 6, "sum": 6})),
        *generate(3000, seed=3, mix=Mix(ON_CHANGES)),
    ]
    unused = set(forms()) - {row.origin.wording.partition(".")[0] for row in rows}
    assert [form for form in unused if not form.startswith("tail_")] == []
    assert {row.origin.relation for row in rows} - {""} == set(V1.relations)


def test_a_malformed_wording_is_refused_when_loaded():
    with pytest.raises(ValueError, match="wording 2 of rise"):
        Form("rise", ["{item} rose {value}.", "{item} [rose|fell {value}."])


def test_groundings_are_as_crowded_as_real_ones():
    groundings = list({row.grounding for row in sample()})
    assert statistics.median(len(read_numbers(text)) for text in groundings) >= 15
    assert sum(len(text) > 2000 for text in groundings) > 0.02 * len(groundings)
    assert len({row.origin.domain for row in sample()}) >= 12
    for feature in (r"\(\d[\d,.]*\)", r"\| — \|", "respectively", r'\{"item"', r"(?i)in thousands"):
        assert any(re.search(feature, text) for text in groundings), feature


def test_no_slot_or_mark_is_left_in_a_row():
    for row in sample():
        assert not re.search(r"[{}\[\]\0]|  | ,|\.\.", row.claim), row.claim
        assert not re.search(r"\{[a-z$0-9]|\0", row.grounding), row.grounding


def test_no_scene_outlives_its_shard():
    def scenes():
        gc.collect()
        return sum(isinstance(thing, Document) for thing in gc.get_objects())

    before = scenes()
    generate(400)
    assert scenes() <= before


def test_large_groups_get_tables_of_one_period_whose_columns_add_up():
    rows = generate(
        1600, mix=Mix(families={"percent_change": 20, "ratio_percent": 10}, group_rows=16)
    )
    shares = [row for row in rows if row.family == "ratio_percent"]
    on_breakdowns = [row for row in shares if row.origin.generator == "breakdown"]
    assert len(on_breakdowns) > len(shares) / 4
    for grounding in {row.grounding for row in on_breakdowns}:
        table = [line.split("|")[2:-1] for line in grounding.splitlines() if line.startswith("| ")]
        total = next(cells.index(" Total ") for cells in table if " Total " in cells)
        assert (
            sum(
                bool(re.search(r"(?<![\d,])20\d\d", line))
                for line in re.findall(r"(?m)^\|.*", grounding)
            )
            == 1
        )
        figures = [
            cells
            for cells in table
            if all(re.fullmatch(r"[-—–$£€ ()\d,.]*[\d)—–-] ", cell) for cell in cells)
        ]
        assert len(figures) >= 2
        for cells in figures:
            values = [
                int(re.sub(r"\D", "", cell) or 0) * (-1 if re.search("[(-]", cell) else 1)
                for cell in cells
            ]
            assert sum(values) == 2 * values[total]


def test_a_claim_gives_a_year_end_only_if_its_grounding_prints_it():
    dated = [
        (row, end)
        for row in sample()
        for end in re.findall(r"year ended (\w+ \w+,?) \d{4}", row.claim)
    ]
    assert len(dated) > 50
    assert [row.claim for row, end in dated if end not in row.grounding] == []


def test_a_table_of_one_section_prints_its_heading():
    tables = {row.grounding for row in generate(3000, mix=Mix(difficulty={"easy": 1}))}
    sectioned = [s for domain in domains() for s in domain.statements if len(s.sections) > 1]
    shown = Counter()
    for text in tables:
        labels = set(re.findall(r"^\| ([^|]+) \|", text, re.MULTILINE))
        for statement in (
            statement for statement in sectioned if statement.title.lower() in text.lower()
        ):
            if any(
                len(labels & {item.label for item in section.rows}) > 1
                for section in statement.sections
            ):
                shown[sum(f"{section.heading}:" in labels for section in statement.sections)] += 1
    assert shown[1] > 20 and not shown[0]


def added_up(row, argument):
    spans = [span for span in row.evidence if span.argument.startswith(argument + "[")]
    return sum(
        Decimal(read_numbers(row.grounding[span.start : span.end])[0].printed) for span in spans
    )


def test_a_sum_that_the_table_prints_is_never_deferred_as_needing_two_calls():
    mix = Mix(
        {"multi_call": 40, "percent_change": 8, "ratio_percent": 8, "sum": 8},
        difficulty={"easy": 1},
    )
    arguments = {"change_of_sum": "old", "share_of_sum": "part", "rescaled_sum": "values"}
    rows = [row for row in generate(2000, mix=mix) if row.origin.relation in arguments]
    assert (
        min(Counter(row.origin.relation for row in rows)[relation] for relation in arguments) > 50
    )
    for row in rows:
        cells = " ".join(re.findall(r"(?<=\| )[$€£ (]*[\d,.]+\)?(?= \|)", row.grounding))
        printed = {Decimal(number.printed) for number in read_numbers(cells)}
        assert added_up(row, arguments[row.origin.relation]) not in printed, row.claim


def test_a_share_of_two_items_need_not_say_that_they_are_added():
    rows = generate(1000, mix=Mix({"multi_call": 40, "ratio_percent": 20}))
    claims = [row.claim for row in rows if row.origin.relation == "share_of_sum"]
    bare = [claim for claim in claims if not re.search("(?i)combined|together|sum of", claim)]
    assert len(claims) / 5 < len(bare) < len(claims) * 2 / 3
