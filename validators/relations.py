"""What deferred claims assert, recomputed from their evidence in exact fractions.

Each relation belongs to one reason, and refuses evidence that a tool could have decided.
"""

import re
from collections.abc import Callable
from datetime import date
from fractions import Fraction

from .contract import Relation
from .cues import denies
from .oracle import exact, product, rounds_to, total_of
from .reading import Fault, Reading, beyond

Formula = Callable[[Reading], Fraction]
Test = Callable[[Reading], bool]

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_DATE = re.compile(
    r"(?P<y>\d{4})-(?P<m>\d\d)-(?P<d>\d\d)"
    r"|(?:(?P<before>\d\d?) )?(?P<month>[a-z]+) (?:(?P<after>\d\d?), )?(?P<year>\d{4})"
)


def _values(reading: Reading, name: str = "values", least: int = 2) -> list[Fraction]:
    values = [reading.value(item) for item in reading.items(name)]
    if name == "values":
        values = [
            value
            for value, included in zip(values, reading.mask(len(values)), strict=True)
            if included
        ]
    if len(values) < least:
        raise Fault(f"the evidence for {name} must hold at least {least} numbers")
    return values


def _worths(reading: Reading) -> list[Fraction]:
    amounts = [reading.printed(item).plain for item in reading.items("amounts")]
    rates = reading.rates(len(amounts))
    if "" in rates:
        raise Fault("an amount has no rate")
    return [product(amount, rate) for amount, rate in zip(amounts, rates, strict=True)]


def _percent(top: Fraction, base: Fraction) -> Fraction:
    if base <= 0:
        raise Fault("the base is not positive")
    return top / base * 100


def _change(reading: Reading) -> Fraction:
    return _percent(reading.value("new"), reading.value("old")) - 100


def _share(reading: Reading) -> Fraction:
    return _percent(reading.value("part"), reading.value("whole"))


def _sum(reading: Reading) -> Fraction:
    return total_of(_values(reading))


def _mean(reading: Reading) -> Fraction:
    values = _values(reading)
    return total_of(values) / len(values)


def _converted_total(reading: Reading) -> Fraction:
    return total_of(_worths(reading))


def _converted_gap(reading: Reading) -> Fraction:
    first, *others = _worths(reading)
    return first - total_of(others)


def _converted_share(reading: Reading) -> Fraction:
    worths = _worths(reading)
    return _percent(worths[0], total_of(worths))


def _temperature(reading: Reading) -> Fraction:
    degrees, after = reading.value("degrees"), reading.spans["degrees"].end
    given = reading.grounding[after : after + 2].upper()
    after = reading.locate("claimed", "claim")[1].end
    if {given, reading.claim[after : after + 2].upper()} != {"°C", "°F"}:
        raise Fault("the claim does not turn one temperature scale into the other")
    return degrees * Fraction(9, 5) + 32 if given == "°C" else (degrees - 32) * Fraction(5, 9)


def states(formula: Formula, *, change: bool = False, percent: bool | None = None) -> Test:
    """The claim gives the formula's value, at the precision that it writes."""

    def holds(reading: Reading) -> bool:
        printed = reading.printed("claimed", "claim")
        if reading.qualifier("claimed") not in ("", "about") or percent not in (
            None,
            printed.percent,
        ):
            raise Fault("the claimed value is a bound, or is not in the relation's unit")
        plain = reading.change() if change else printed.plain
        return rounds_to(formula(reading), exact(plain), len(plain.partition(".")[2]))

    return holds


def bounds(formula: Formula, *, change: bool = False) -> Test:
    def holds(reading: Reading) -> bool:
        actual, limit = (
            formula(reading),
            exact(reading.change()) if change else reading.value("claimed", "claim"),
        )
        # "Fell by more than 5%" bounds the size of a fall, and is false of any rise.
        if change and limit < 0:
            actual, limit = -actual, -limit
        return beyond(actual, reading.qualifier("claimed"), limit) and not (change and actual < 0)

    return holds


def _same(reading: Reading, claimed: str = "claimed") -> bool:
    return reading.text(claimed, "claim").casefold() == reading.text("actual").casefold()


def _figure(reading: Reading, claimed: str = "claimed") -> bool:
    stated, actual = reading.printed(claimed, "claim"), reading.printed("actual")
    if reading.qualifier(claimed) or actual.scale not in (1, stated.scale):
        raise Fault("the claim does not restate the figure plainly, in its own scale")
    return exact(stated.plain) == exact(actual.plain)


def and_fact(head: Test) -> Test:
    def holds(reading: Reading) -> bool:
        text, span = reading.locate("also", "claim")
        numeric = re.match(r"-?[$€£]?[0-9]", text[span.start :])
        return (_figure(reading, "also") if numeric else _same(reading, "also")) & head(reading)

    return holds


def _rescaled_sum(reading: Reading) -> bool:
    claimed, scale = reading.printed("claimed", "claim"), reading.scale("values[0]")
    if claimed.scale == scale:
        raise Fault("the claim keeps the grounding's scale, so one call decides it")
    return _sum(reading) * scale == exact(claimed.plain) * claimed.scale


def _hedged_figure(reading: Reading) -> bool:
    if reading.qualifier("claimed") != "about":
        raise Fault("the claim is not hedged")
    scale = reading.printed("claimed", "claim").scale
    return states(lambda _: reading.value("actual") * reading.scale("actual") / scale)(reading)


def _date(reading: Reading, name: str, field: str = "grounding") -> date:
    found = _DATE.fullmatch(reading.text(name, field).lower())
    try:
        if found and found["y"]:
            return date.fromisoformat(found[0])
        if found:
            day = found["before"] or found["after"] or ""
            return date(int(found["year"]), _MONTHS.index(found["month"][:3]) + 1, int(day))
    except ValueError:
        pass
    raise Fault(f"the evidence for {name} is not a date: {reading.text(name, field)!r}")


def _status(in_force: bool) -> Test:
    def holds(reading: Reading) -> bool:
        if denies(reading.claim) == in_force:
            raise Fault("the claim's wording has the opposite sense")
        return (
            _date(reading, "start") <= _date(reading, "claimed", "claim") <= _date(reading, "end")
        ) == in_force

    return holds


def _within_rule(reading: Reading) -> bool:
    return beyond(
        reading.value("claimed", "claim"),
        reading.qualifier("limit", "grounding"),
        reading.value("limit"),
    )


def _absent(reading: Reading) -> bool:
    if (name := reading.text("absent", "claim")).casefold() in reading.grounding.casefold():
        raise Fault(f"the grounding does mention {name!r}")
    return False


def _unrated(reading: Reading) -> bool:
    if reading.grounding.count(currency := reading.text("currency")) > 1:
        raise Fault(f"the grounding says more of {currency} than one amount")
    return False


def _base_not_positive(reading: Reading) -> bool:
    if reading.value("base") > 0 or not reading.printed("claimed", "claim").percent:
        raise Fault("the claim is not a percentage of a base that is zero or negative")
    return False


def _ratio(reading: Reading) -> Fraction:
    return _share(reading) / 100


def _count(reading: Reading) -> Fraction:
    return Fraction(sum(reading.mask(len(reading.items("include")))))


RELATIONS = {
    "within_rule": Relation("policy_membership", _within_rule),
    "in_force": Relation("temporal_status", _status(True)),
    "not_in_force": Relation("temporal_status", _status(False)),
    "owner": Relation("ownership", _same),
    "manager": Relation("entity_field", _same),
    "field": Relation("entity_field", _same),
    "figure": Relation("entity_field", _figure),
    "difference": Relation(
        "absolute_difference", states(lambda r: r.value("new") - r.value("old"), change=True)
    ),
    "gap": Relation(
        "absolute_difference", states(lambda r: r.value("first") - r.value("second"), percent=False)
    ),
    "mean": Relation("average", states(_mean)),
    "converted_gap": Relation("converted_difference", states(_converted_gap, percent=False)),
    "temperature": Relation("affine_conversion", states(_temperature)),
    "change_of_sum": Relation(
        "multi_call",
        states(
            lambda r: _percent(total_of(_values(r, "new")), total_of(_values(r, "old"))) - 100,
            change=True,
            percent=True,
        ),
    ),
    "share_of_sum": Relation(
        "multi_call",
        states(lambda r: _percent(total_of(_values(r, "part")), r.value("whole")), percent=True),
    ),
    "converted_share": Relation("multi_call", states(_converted_share, percent=True)),
    "rescaled_sum": Relation("multi_call", _rescaled_sum),
    "change_and_fact": Relation(
        "partial_claim", and_fact(states(_change, change=True, percent=True))
    ),
    "share_and_fact": Relation("partial_claim", and_fact(states(_share, percent=True))),
    "sum_and_fact": Relation("partial_claim", and_fact(states(_sum))),
    "total_and_fact": Relation("partial_claim", and_fact(states(_converted_total))),
    "absent": Relation("missing_evidence", _absent),
    "unrated": Relation("missing_evidence", _unrated),
    "base_not_positive": Relation("undefined_result", _base_not_positive),
    "higher": Relation("other_relation", lambda r: r.value("first") > r.value("second")),
    "lower": Relation("other_relation", lambda r: r.value("first") < r.value("second")),
    "highest": Relation(
        "other_relation", lambda r: r.value("named") > max(_values(r, "others", 1))
    ),
    "lowest": Relation("other_relation", lambda r: r.value("named") < min(_values(r, "others", 1))),
    "ratio": Relation("other_relation", states(_ratio, percent=False)),
    "percent_less": Relation(
        "other_relation",
        states(lambda r: 100 - _percent(r.value("smaller"), r.value("base")), percent=True),
    ),
    "hedged_figure": Relation("other_relation", _hedged_figure),
    "change_bound": Relation("other_relation", bounds(_change, change=True)),
    "share_bound": Relation("other_relation", bounds(_share)),
    "sum_bound": Relation("other_relation", bounds(_sum)),
    "count_bound": Relation("other_relation", bounds(_count)),
    "total_bound": Relation("other_relation", bounds(_converted_total)),
}
