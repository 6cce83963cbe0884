"""What deferred claims assert, recomputed from their evidence in exact fractions.

A deferred row names its relation in `origin.relation`, and RELATIONS says how to recompute its
label. Each relation belongs to one reason, and refuses evidence that a tool could have decided.
"""

import re
from collections.abc import Callable
from datetime import date
from fractions import Fraction

from ..source.text.cues import denies
from ..source.text.dates import read_date
from . import formulas
from .contract import Relation
from .formulas import Formula
from .oracle import exact, rounds_to
from .reading import Fault, Reading, beyond

#: Whether a row's claim is true. It raises Fault if the claim is not of its kind.
Test = Callable[[Reading], bool]

_STARTS_AS_NUMBER = re.compile(r"-?[$€£]?[0-9]")
_YEAR = re.compile(r"[0-9]{4}$")


def states(formula: Formula, *, change: bool = False, percent: bool | None = None) -> Test:
    """The claim gives the formula's value, at the precision that it writes.

    With `change`, words such as "fell by" make the claimed value negative. `percent` says whether
    it must be a percentage, must not be, or (None) may be either.
    """

    def holds(reading: Reading) -> bool:
        printed = reading.printed("claimed", "claim")
        is_bound = reading.qualifier("claimed") not in ("", "about")
        is_other_unit = percent is not None and percent != printed.percent
        if is_bound or is_other_unit:
            raise Fault("the claimed value is a bound, or is not in the relation's unit")
        claimed = reading.change() if change else printed.plain
        return rounds_to(formula(reading), exact(claimed), printed.places)

    return holds


def bounds(formula: Formula, *, change: bool = False) -> Test:
    """The claim puts a bound, such as "more than 5", on the formula's value.

    With `change`, it bounds the size of a rise or a fall, and is false of a move the other way.
    """

    def holds(reading: Reading) -> bool:
        actual = formula(reading)
        if not change:
            limit = reading.value("claimed", "claim")
            return beyond(actual, reading.qualifier("claimed"), limit)

        limit = exact(reading.change())
        if limit < 0:
            actual, limit = -actual, -limit
        return beyond(actual, reading.qualifier("claimed"), limit) and actual >= 0

    return holds


def and_fact(head: Test) -> Test:
    """The claim passes `head`, and its second part, `also`, restates a figure or a name."""

    def holds(reading: Reading) -> bool:
        claim, span = reading.locate("also", "claim")
        restates = _same_figure if _STARTS_AS_NUMBER.match(claim, span.start) else _same_text
        # Both are worked out, so that a false part cannot hide faulty evidence for the other.
        fact_holds = restates(reading, "also")
        head_holds = head(reading)
        return fact_holds and head_holds

    return holds


def denied(affirmed: Test) -> Test:
    """The claim says that what `affirmed` tests is not so."""

    def holds(reading: Reading) -> bool:
        if not denies(reading.claim) or reading.qualifier("claimed"):
            raise Fault("the claim does not deny one plain value")
        return not affirmed(reading)

    return holds


def _change_and_cause(reading: Reading) -> bool:
    is_main_cause = formulas.part_in_change(reading) > Fraction(1, 2)
    return _CHANGE(reading) and is_main_cause


def _annual_growth(reading: Reading) -> bool:
    """The rates that round to the claim's, compounded, take in the change. No root is needed."""
    printed = reading.printed("claimed", "claim")
    if not printed.percent or reading.qualifier("claimed") not in ("", "about"):
        raise Fault("the claimed value is a bound, or is no percentage")
    years = abs(_year(reading, "period[0]") - _year(reading, "period[1]"))
    if years < 2:
        raise Fault("over one year it is a plain change, which one call decides")
    factor = 1 + exact(reading.change()) / 100
    half = Fraction(1, 200 * 10**printed.places)
    multiple = 1 + formulas.change(reading) / 100
    return factor > half and (factor - half) ** years < multiple < (factor + half) ** years


def _year(reading: Reading, period: str) -> int:
    found = _YEAR.search(reading.text(period, "claim"))
    if not found:
        raise Fault(f"{period} does not end in a year")
    return int(found[0])


def _same_text(reading: Reading, claimed: str = "claimed") -> bool:
    return reading.text(claimed, "claim").casefold() == reading.text("actual").casefold()


def _same_figure(reading: Reading, claimed: str = "claimed") -> bool:
    stated = reading.printed(claimed, "claim")
    actual = reading.printed("actual")
    if reading.qualifier(claimed) or actual.scale not in (1, stated.scale):
        raise Fault("the claim does not restate the figure plainly, in its own scale")
    return exact(stated.plain) == exact(actual.plain)


def _hedged_figure(reading: Reading) -> bool:
    if reading.qualifier("claimed") != "about":
        raise Fault("the claim is not hedged")
    return states(formulas.in_claims_scale)(reading)


def _rescaled_sum(reading: Reading) -> bool:
    claimed = reading.printed("claimed", "claim")
    scale = reading.scale("values[0]")
    if claimed.scale == scale:
        raise Fault("the claim keeps the grounding's scale, so one call decides it")
    return formulas.total(reading) * scale == exact(claimed.plain) * claimed.scale


def _higher(reading: Reading) -> bool:
    return formulas.gap(reading) > 0


def _lower(reading: Reading) -> bool:
    return formulas.gap(reading) < 0


def _highest(reading: Reading) -> bool:
    return reading.value("named") > max(formulas.values(reading, "others", least=1))


def _lowest(reading: Reading) -> bool:
    return reading.value("named") < min(formulas.values(reading, "others", least=1))


def _in_force(reading: Reading) -> bool:
    if denies(reading.claim):
        raise Fault("the claim's wording has the opposite sense")
    return _within_term(reading)


def _not_in_force(reading: Reading) -> bool:
    if not denies(reading.claim):
        raise Fault("the claim's wording has the opposite sense")
    return not _within_term(reading)


def _within_term(reading: Reading) -> bool:
    start, end = _date(reading, "start"), _date(reading, "end")
    return start <= _date(reading, "claimed", "claim") <= end


def _date(reading: Reading, name: str, field: str = "grounding") -> date:
    shown = reading.text(name, field)
    day = read_date(shown)
    if day is None:
        raise Fault(f"the evidence for {name} is not a date: {shown!r}")
    return day


def _within_rule(reading: Reading) -> bool:
    value = reading.value("claimed", "claim")
    bound = reading.qualifier("limit", "grounding")
    return beyond(value, bound, reading.value("limit"))


# A claim that cannot be answered is never supported, so these three only prove that it cannot be.


def _absent(reading: Reading) -> bool:
    name = reading.text("absent", "claim")
    if name.casefold() in reading.grounding.casefold():
        raise Fault(f"the grounding does mention {name!r}")
    return False


def _unrated(reading: Reading) -> bool:
    currency = reading.text("currency")
    if reading.grounding.count(currency) > 1:
        raise Fault(f"the grounding says more of {currency} than one amount")
    return False


def _base_not_positive(reading: Reading) -> bool:
    if reading.value("base") > 0 or not reading.printed("claimed", "claim").percent:
        raise Fault("the claim is not a percentage of a base that is zero or negative")
    return False


def _states_percent(formula: Formula, *, change: bool = False) -> Test:
    return states(formula, change=change, percent=True)


def _states_amount(formula: Formula) -> Test:
    return states(formula, percent=False)


_CHANGE = _states_percent(formulas.change, change=True)
_SHARE = _states_percent(formulas.share)

#: By the name in a row's `origin.relation`.
RELATIONS = {
    "within_rule": Relation("policy_membership", _within_rule),
    "in_force": Relation("temporal_status", _in_force),
    "not_in_force": Relation("temporal_status", _not_in_force),
    "owner": Relation("ownership", _same_text),
    "manager": Relation("entity_field", _same_text),
    "field": Relation("entity_field", _same_text),
    "figure": Relation("entity_field", _same_figure),
    "difference": Relation("absolute_difference", states(formulas.difference, change=True)),
    "gap": Relation("absolute_difference", _states_amount(formulas.gap)),
    "mean": Relation("average", states(formulas.mean)),
    "converted_gap": Relation("converted_difference", _states_amount(formulas.converted_gap)),
    "temperature": Relation("affine_conversion", states(formulas.temperature)),
    "change_of_sum": Relation("multi_call", _states_percent(formulas.change_of_sum, change=True)),
    "share_of_sum": Relation("multi_call", _states_percent(formulas.share_of_sum)),
    "converted_share": Relation("multi_call", _states_percent(formulas.converted_share)),
    "rescaled_sum": Relation("multi_call", _rescaled_sum),
    "change_and_fact": Relation("partial_claim", and_fact(_CHANGE)),
    "change_to_level": Relation("partial_claim", and_fact(_CHANGE)),
    "change_and_cause": Relation("partial_claim", _change_and_cause),
    "amount_and_share": Relation("partial_claim", and_fact(_SHARE)),
    "share_and_fact": Relation("partial_claim", and_fact(_SHARE)),
    "sum_and_fact": Relation("partial_claim", and_fact(states(formulas.total))),
    "total_and_fact": Relation("partial_claim", and_fact(states(formulas.converted_total))),
    "absent": Relation("missing_evidence", _absent),
    "forecast": Relation("missing_evidence", _absent),
    "unrated": Relation("missing_evidence", _unrated),
    "base_not_positive": Relation("undefined_result", _base_not_positive),
    "higher": Relation("other_relation", _higher),
    "lower": Relation("other_relation", _lower),
    "highest": Relation("other_relation", _highest),
    "lowest": Relation("other_relation", _lowest),
    "ratio": Relation("other_relation", _states_amount(formulas.ratio)),
    "percent_less": Relation("other_relation", _states_percent(formulas.percent_less)),
    "hedged_figure": Relation("other_relation", _hedged_figure),
    "denied_change": Relation("other_relation", denied(_CHANGE)),
    "denied_share": Relation("other_relation", denied(_SHARE)),
    "denied_sum": Relation("other_relation", denied(states(formulas.total))),
    "annual_growth": Relation("other_relation", _annual_growth),
    "change_bound": Relation("other_relation", bounds(formulas.change, change=True)),
    "share_bound": Relation("other_relation", bounds(formulas.share)),
    "sum_bound": Relation("other_relation", bounds(formulas.total)),
    "count_bound": Relation("other_relation", bounds(formulas.count)),
    "total_bound": Relation("other_relation", bounds(formulas.converted_total)),
}
