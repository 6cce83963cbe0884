"""What no row may be, since a careful reader could give it another target or another label.

Every value is worked out here from the call or the evidence, without the generators' code.
"""

import re
import statistics
from decimal import Decimal
from fractions import Fraction
from functools import cache
from itertools import compress

import pytest
from generated import sample
from tooldefer.generators.plan import Mix, plan_split
from tooldefer.manifest.toolsets import load_toolset
from tooldefer.validators import formulas
from tooldefer.validators.reading import Reading

pytestmark = pytest.mark.parametrize("toolset", ["v1", "extended"])


@cache
def rows_of(name):
    if name == "v1":
        return sample()
    toolset = load_toolset(name)
    [plan] = plan_split(toolset.catalog(), "train", 3000, 11, Mix(), 4096)
    return toolset.make_shard(plan)


def worths(amounts, multipliers, **_):
    return [amount * rate for amount, rate in zip(amounts, multipliers, strict=True)]


CALLS = {
    "percent_change": lambda old, new, **_: 100 * (new - old) / old,
    "ratio_percent": lambda numerator, denominator, **_: 100 * numerator / denominator,
    "relative_percent": lambda larger, base, **_: 100 * (larger - base) / base,
    "sum": lambda values, include, **_: sum(compress(values, include)),
    "total": lambda **arguments: sum(worths(**arguments)),
    "scaled_number": lambda value, multiplier, **_: value / multiplier,
    "difference": lambda base, value, **_: value - base,
    "mean": lambda values, include, **_: statistics.mean(compress(values, include)),
}


def numbers(row):
    def exact(value):
        if isinstance(value, list):
            return [exact(item) for item in value]
        return Fraction(value) if re.fullmatch(r"-?[\d.]+", str(value)) else value

    return {name: exact(value) for name, value in row.call.arguments.items()}


def annual_growth(reading):
    first, last = sorted(int(reading.text(f"period[{at}]", "claim")[-4:]) for at in (0, 1))
    multiple = reading.value("new") / reading.value("old")
    return 100 * Fraction(float(multiple) ** (1 / (last - first)) - 1)


def rescaled_sum(reading):
    scale = Fraction(reading.scale("values[0]"), reading.printed("claimed", "claim").scale)
    return formulas.total(reading) * scale


def difference_of_means(reading):
    firsts, seconds = (formulas.values(reading, name) for name in ("firsts", "seconds"))
    return statistics.mean(firsts) - statistics.mean(seconds)


def difference_of_sums(reading):
    series = [formulas.values(reading, name) for name in ("firsts", "seconds")]
    return sum(new - old for old, new in series)


def weighted_mean(reading):
    weights = formulas.values(reading, "weights")
    return sum(worths(formulas.values(reading), weights)) / sum(weights)


DEFERRALS = {
    **dict.fromkeys(["change_and_fact", "change_to_level", "change_and_cause"], formulas.change),
    **dict.fromkeys(["share_and_fact", "amount_and_share", "denied_share"], formulas.share),
    **dict.fromkeys(["sum_and_fact", "denied_sum"], formulas.total),
    **dict.fromkeys(["mean", "mean_v1.and_fact"], formulas.mean),
    "denied_change": formulas.change,
    "total_and_fact": formulas.converted_total,
    "hedged_figure": formulas.in_claims_scale,
    "figure": lambda reading: reading.value("actual"),
    "annual_growth": annual_growth,
    "rescaled_sum": rescaled_sum,
    "difference_v1.and_fact": lambda reading: reading.value("value") - reading.value("base"),
    "multi_call.change_of_sum": difference_of_sums,
    "multi_call.difference_of_means": difference_of_means,
    "multi_call.weighted_mean": weighted_mean,
    "other_relation.median": lambda reading: statistics.median(formulas.values(reading)),
}
SIGNED = (formulas.change, formulas.difference, formulas.change_of_sum, annual_growth)
SIGNED += (difference_of_sums, difference_of_means, DEFERRALS["difference_v1.and_fact"])


@cache
def stated_numbers(name):
    """Each claim that states a result: the row, its number, the exact result, and if it hedges."""
    found = []
    for row in rows_of(name):
        reading, relation = Reading(row), row.origin.relation
        formula = DEFERRALS.get(relation) or getattr(formulas, relation, None)
        if row.route == "tool" and row.family in CALLS:
            arguments = row.call.arguments
            claimed = arguments.get("claimed") or arguments["coefficient"]
            actual = CALLS[row.family](**numbers(row))
        elif formula:
            is_signed = formula in SIGNED
            claimed = reading.change() if is_signed else reading.printed("claimed", "claim").plain
            actual = formula(reading)
        else:
            assert not is_a_hedged_result(row, reading), f"no formula for {relation}"
            continue
        found.append((row, Decimal(claimed), actual, reading.qualifier("claimed") == "about"))
    assert len(found) > len(rows_of(name)) / 3
    return found


def is_a_hedged_result(row, reading):
    has_result = row.family not in ("missing_evidence", "undefined_result")
    return has_result and "claimed" in reading.spans and reading.qualifier("claimed") == "about"


def last_place(number):
    return Fraction(10) ** number.as_tuple().exponent


def is_right(claimed, actual):
    return abs(Fraction(claimed) - actual) < last_place(claimed) / 2


def test_no_result_lies_where_half_up_and_half_even_round_apart(toolset):
    for row, claimed, actual, _ in stated_numbers(toolset):
        assert actual / last_place(claimed) % 1 != Fraction(1, 2), row.claim


def test_no_wrong_number_is_a_rounding_of_the_right_one(toolset):
    for row, claimed, actual, _ in stated_numbers(toolset):
        rounded_to = last_place(claimed.normalize())
        is_a_rounding = abs(Fraction(claimed) - actual) < rounded_to / 2
        assert is_right(claimed, actual) or not is_a_rounding, row.claim


def test_a_sum_or_a_restated_number_is_never_rounded_without_a_hedge(toolset):
    exact_kinds = ("sum", "scaled_number", "figure", "rescaled_sum", "sum_and_fact", "denied_sum")
    for row, claimed, actual, _ in stated_numbers(toolset):
        if (row.origin.relation or row.family) in exact_kinds:
            assert Fraction(claimed) == actual or not is_right(claimed, actual), row.claim


def leeway(claimed):
    """As the guard has it: "about 30" is 25 to 35, and "about 25" is rounded to fives."""
    significant = claimed.normalize()
    step = last_place(significant)
    digits = significant.as_tuple().digits
    if len(digits) == 2 and digits[-1] == 5 and last_place(claimed) == 1:
        step *= 5
    return max(min(step / 2, abs(Fraction(claimed)) / 4), last_place(claimed))


def test_a_hedged_number_is_right_or_is_beyond_its_hedge(toolset):
    wrong = [
        (row, claimed, actual)
        for row, claimed, actual, is_hedged in stated_numbers(toolset)
        if is_hedged and not is_right(claimed, actual)
    ]
    assert len({row.family for row, _, _ in wrong}) >= 8
    for row, claimed, actual in wrong:
        miss = abs(Fraction(claimed) - actual)
        assert miss > max(leeway(claimed), abs(actual) / 50), row.claim


BOUNDED = {
    "change_bound": formulas.change,
    "share_bound": formulas.share,
    "sum_bound": formulas.total,
    "total_bound": formulas.converted_total,
    "mean_v1.bound": formulas.mean,
    "difference_v1.bound": DEFERRALS["difference_v1.and_fact"],
}


def compared(row):
    """A value that a claim sets against others, and those; None if it compares nothing."""
    reading, relation = Reading(row), row.origin.relation
    if row.family in ("largest", "smallest"):
        others = worths(**numbers(row))
        return others.pop(row.call.arguments["claimed_index"]), others
    if relation in ("highest", "lowest"):
        values = [reading.value("named"), *formulas.values(reading, "others", least=1)]
        extreme, *others = sorted(values, reverse=relation == "highest")
        return extreme, others
    if relation in ("higher", "lower"):
        return reading.value("first"), [reading.value("second")]
    if relation in BOUNDED:
        return reading.value("claimed", "claim"), [abs(BOUNDED[relation](reading))]
    if relation == "within_rule":
        return reading.value("claimed", "claim"), [reading.value("limit")]
    if {"filter", "include[0]"} <= reading.spans.keys() and reading.qualifier("filter") in (
        "above",
        "below",
    ):
        return reading.value("filter", "claim"), formulas.values(reading, "include")
    return None


def test_nothing_that_is_compared_is_tied(toolset):
    comparisons = [(row, found) for row in rows_of(toolset) if (found := compared(row))]
    assert len(comparisons) > 300
    for row, (value, others) in comparisons:
        assert value not in others, row.claim


def test_no_claim_looks_up_one_exchange_rate(toolset):
    look_ups = [
        row
        for row in rows_of(toolset)
        if row.family == "entity_field" and row.origin.generator == "basket"
    ]
    assert look_ups
    for row in look_ups:
        assert not re.search(r"(?i)exchange rate|\brate\b| per ", row.claim), row.claim
        assert len(set(re.findall(r"\b[A-Z]{3}\b", row.claim))) <= 1, row.claim
