"""For each built-in family and relation: the words of its claims, and what its evidence must be.

A binding raises Fault where the evidence is not what the claim means, and Unread where it cannot
tell. A new relation needs an entry in `V1_BINDINGS`.
"""

from collections.abc import Callable
from functools import partial

from msgspec.structs import replace

from ...source.text import frames
from ...source.text.calls.findings import Contradicted, Unread
from ...source.text.documents import Figure
from ...source.text.frames import Frame
from ..reading import Fault
from . import baskets, clauses, lists, notes, sheets
from .case import Case
from .missing import check_absent

Binding = Callable[[Case], object]

_PERCENT = ("percent",)
_CHANGE = Frame("a change", ("frame_change", "time"), needs=("direction",))
_PERCENT_CHANGE = _CHANGE._replace(says=(*_CHANGE.says, *_PERCENT))
_ANNUAL_GROWTH = Frame(
    "a growth rate a year",
    ("frame_yearly", "direction", *_PERCENT_CHANGE.says),
    needs=("frame_compound",),
)
_FORECAST = Frame("a forecast", _PERCENT_CHANGE.says, needs=("direction", "frame_forecast"))
_SHARE = Frame("a share", ("frame_share", "share", *_PERCENT))
_COMPARISON = Frame("a comparison", ("frame_compare", "compare", "subtracting", "direction"))
_PERCENT_MORE = _COMPARISON._replace(says=(*_COMPARISON.says, *_PERCENT))
_SUM = Frame("a sum", ("frame_aggregate", "span", "sum"), needs=("frame_sum",))
_MEAN = Frame("a mean", ("frame_aggregate", "span", "each", "frame_mean"), needs=("mean",))
_COUNT = Frame("a count", ("frame_count", "count", "frame_periods"))
_EXTREME = Frame("a superlative", ("frame_extreme", "frame_periods"), needs=("direction",))
_LOOK_UP = Frame("a look-up", ("frame_look_up",))
_CONVERTING = ("frame_converting", "converting")
_TOTAL = Frame("a converted total", (*_CONVERTING, "sum"), needs=("frame_sum",))
_CONVERTED_EXTREME = Frame("a converted superlative", (*_CONVERTING, "direction", "frame_extreme"))
_BASIS = Frame("a claim on rates", ("frame_basis", *_CONVERTING, "basis"))
_NO_BASIS = _BASIS._replace(needs=("missing",), may_deny=True)
_STATUS = Frame("a claim on a permit", ("frame_status", "frame_note"))
_NO_STATUS = _STATUS._replace(needs=("frame_void",), may_deny=True)
_RULE = Frame("a claim on a rule", ("frame_rule", "frame_note"))
_TEMPERATURE = Frame("a temperature", ("frame_temperature", "frame_note", "frame_converting"))


def _also(frame: Frame, *says: str) -> Frame:
    return frame._replace(says=(*frame.says, *says))


def _percent_change(case: Case, items: int = 1) -> None:
    case.says(_PERCENT_CHANGE if items == 1 else _also(_PERCENT_CHANGE, "sum"))
    sheets.check_percent(case, sheets.change(case, "old", "new", items=items))


def _difference(case: Case, old: str = "old", new: str = "new") -> None:
    figures = sheets.change(case, old, new)
    is_of_a_rate = figures[0].quantity.percent or figures[0].under_percent
    case.says(_also(_CHANGE, "frame_points") if is_of_a_rate else _CHANGE)
    sheets.check_amount(case, figures)


def _share(case: Case, part: str = "part", whole: str = "whole") -> None:
    is_summed = part not in case.reading.spans
    case.says(_also(_SHARE, "sum") if is_summed else _SHARE)
    sheets.check_percent(case, sheets.share(case, part, whole))


def _ratio(case: Case) -> None:
    case.says(Frame("a ratio", ("frame_ratio", "share", "frame_share")))
    is_over_time = len(case.lines()) == 1
    bind = sheets.multiple if is_over_time else sheets.share
    sheets.check_alike(bind(case, "part", "whole"))


def _percent_apart(case: Case, subject: str, direction: int) -> None:
    case.says(_PERCENT_MORE)
    sheets.check_percent(case, sheets.excess(case, subject, "base", direction=direction))


def _gap(case: Case, upper: str = "first", lower: str = "second") -> None:
    case.says(_COMPARISON)
    sheets.check_amount(case, sheets.gap(case, upper, lower))


def _higher(case: Case, upper: str, lower: str) -> None:
    case.says(_also(_COMPARISON, "frame_change", "time", "frame_choice"))
    if not frames.direction_of(case.parts.outline):
        raise Unread("the claim says neither more nor less")
    is_over_time = len(case.lines()) == 1
    figures = sheets.later_is_higher(case) if is_over_time else sheets.upper_and_lower(case)
    case.expect(upper, figures[:1])
    case.expect(lower, figures[1:])
    sheets.check_alike(figures)


def _check_direction(case: Case, direction: int) -> None:
    if frames.direction_of(case.parts.outline) != direction:
        raise Fault(f"the claim does not say {'highest' if direction > 0 else 'lowest'}")


def _extreme(case: Case, direction: int) -> None:
    case.says(_EXTREME)
    _check_direction(case, direction)
    if case.parts.periods:
        sheets.peak(case)
    else:
        lists.top_row(case)


def _aggregate(case: Case, frame: Frame) -> None:
    case.says(frame)
    if lists.is_about_a_list(case):
        lists.summed(case, "values")
        lists.check_plain(case)
    else:
        sheets.check_amount(case, sheets.addends(case, "values"))


def _rescaled_sum(case: Case) -> None:
    case.says(_SUM)
    figures = sheets.addends(case, "values")
    sheets.check_alike(figures)
    sheets.check_scale(case, "values[0]", figures[0])
    sheets.check_currency(case, figures[0])


def _count(case: Case) -> None:
    case.says(_COUNT)
    if lists.is_about_a_list(case):
        lists.counted(case)
    else:
        sheets.counted(case)


def _rescaled(case: Case, argument: str) -> None:
    case.says(_LOOK_UP)
    figure = sheets.look_up(case, argument)
    sheets.check_scale(case, argument, figure)
    sheets.check_currency(case, figure)


def _figure(case: Case) -> None:
    if baskets.is_about_one_amount(case):
        case.says(_LOOK_UP)
        baskets.amount(case)
    elif lists.names_a_row(case):
        _field(case)
    else:
        case.says(_LOOK_UP)
        sheets.check_amount(case, [sheets.look_up(case, "actual")])


def _field(case: Case) -> None:
    case.says(_LOOK_UP)
    lists.cell(case)


def _change_to_level(case: Case) -> None:
    _percent_change(case)
    clauses.level(case, case.grounding.figure(case.reading, "new"))


def _amount_and_share(case: Case) -> None:
    case.says(_also(_SHARE, "frame_choice"))
    sheets.check_percent(case, sheets.share(case, "part", "whole"))
    clauses.amount_of_part(case)


def _denied(bind_affirmed: Binding, case: Case) -> None:
    outline = frames.affirmed(case.parts.outline)
    bind_affirmed(case.with_parts(replace(case.parts, outline=outline)))


def _annual_growth(case: Case) -> None:
    case.says(_ANNUAL_GROWTH)
    sheets.check_percent(case, sheets.change(case, "old", "new"))


def _forecast(case: Case) -> None:
    """The item has a figure to start from, and the year to come has none."""
    case.says(_FORECAST)
    check_absent(case.reading, case.grounding)
    (name,) = sheets.exactly(case.lines(), 1)
    case.cell(name, case.only_period())


def _worded(frame: Frame, bind: Binding) -> Binding:
    def binding(case: Case) -> None:
        case.says(frame)
        bind(case)

    return binding


def _converted_extreme(case: Case, direction: int) -> None:
    case.says(_CONVERTED_EXTREME)
    _check_direction(case, direction)
    baskets.extreme(case)


def _in_one_of(case: Case, *alternatives: Frame) -> Frame:
    """The first of these frames that accounts for the claim."""
    faults: list[Exception] = []
    for frame in alternatives:
        try:
            case.says(frame)
        except (Unread, Contradicted) as fault:
            faults.append(fault)
        else:
            return frame
    raise min(faults, key=lambda fault: (isinstance(fault, Unread), len(str(fault))))


def _unrated(case: Case) -> None:
    _in_one_of(case, _TOTAL, _CONVERTED_EXTREME)
    baskets.unrated(case)


def _base_not_positive(case: Case) -> None:
    if len(case.lines()) == 1:
        case.says(_PERCENT_CHANGE)
        base, _ = sheets.old_and_new(case, case.parts.names[0])
    elif _in_one_of(case, _SHARE, _PERCENT_MORE) is _PERCENT_MORE:
        _, base = sheets.upper_and_lower(case)
    else:
        _, base = sheets.parts_and_whole(case)
    case.expect("base", [base])


def _absent(case: Case, *more: Frame) -> None:
    """The words are those of a claim that a tool would check, and the other names are there."""
    _in_one_of(case, _PERCENT_CHANGE, _SHARE, _PERCENT_MORE, _SUM, *more)
    for name in case.parts.names:
        if name.label is None or case.grounding.column_at(name.label) is None:
            case.grounding.named(name)


_sum = partial(_aggregate, frame=_SUM)
_mean = partial(_aggregate, frame=_MEAN)
_total = _worded(_TOTAL, baskets.lot)

#: By a tool row's family, or by a deferred row's relation.
V1_BINDINGS: dict[str, Binding] = {
    "percent_change": _percent_change,
    "ratio_percent": partial(_share, part="numerator", whole="denominator"),
    "relative_percent": partial(_percent_apart, subject="larger", direction=1),
    "count": _count,
    "sum": _sum,
    "largest": partial(_converted_extreme, direction=1),
    "smallest": partial(_converted_extreme, direction=-1),
    "total": _total,
    "basis_present": _worded(_BASIS, baskets.lot),
    "basis_absent": _worded(_NO_BASIS, baskets.lot),
    "scaled_number": partial(_rescaled, argument="value"),
    "within_rule": _worded(_RULE, lambda case: notes.sentence(case, "limit")),
    "in_force": _worded(_STATUS, notes.term),
    "not_in_force": _worded(_NO_STATUS, notes.term),
    "owner": partial(notes.holder, frame=notes.OWNER),
    "manager": partial(notes.holder, frame=notes.MANAGER),
    "field": _field,
    "figure": _figure,
    "difference": _difference,
    "gap": _gap,
    "mean": _mean,
    "converted_gap": _worded(_also(_COMPARISON, *_CONVERTING), baskets.gap),
    "temperature": _worded(_TEMPERATURE, lambda case: notes.sentence(case, "degrees")),
    "change_of_sum": partial(_percent_change, items=2),
    "share_of_sum": _share,
    "converted_share": _worded(_also(_SHARE, *_CONVERTING), baskets.share),
    "rescaled_sum": _rescaled_sum,
    "change_and_fact": partial(clauses.and_fact, _percent_change),
    "share_and_fact": partial(clauses.and_fact, _share),
    "sum_and_fact": partial(clauses.and_fact, _sum),
    "total_and_fact": partial(clauses.and_fact, _total),
    "change_to_level": _change_to_level,
    "change_and_cause": partial(clauses.and_cause, _percent_change),
    "amount_and_share": _amount_and_share,
    "denied_change": partial(_denied, _percent_change),
    "denied_share": partial(_denied, _share),
    "denied_sum": partial(_denied, _sum),
    "annual_growth": _annual_growth,
    "forecast": _forecast,
    "absent": _absent,
    "unrated": _unrated,
    "base_not_positive": _base_not_positive,
    "higher": partial(_higher, upper="first", lower="second"),
    "lower": partial(_higher, upper="second", lower="first"),
    "highest": partial(_extreme, direction=1),
    "lowest": partial(_extreme, direction=-1),
    "ratio": _ratio,
    "percent_less": partial(_percent_apart, subject="smaller", direction=-1),
    "hedged_figure": partial(_rescaled, argument="actual"),
    "change_bound": _percent_change,
    "share_bound": _share,
    "sum_bound": _sum,
    "count_bound": _count,
    "total_bound": _total,
}


def _signed_difference(case: Case) -> None:
    if len(case.lines()) == 1:
        _difference(case, "base", "value")
    elif case.reading.is_worded_as_fall():
        _gap(case, upper="base", lower="value")
    else:
        _gap(case, upper="value", lower="base")


def _two_series(case: Case, first: str, second: str, names: tuple[int, int]) -> list[Figure]:
    figures: list[Figure] = []
    for argument, at in zip((first, second), names, strict=True):
        series = sheets.over_periods(case, sheets.exactly(case.parts.names, 2)[at])
        case.expect(argument, series, ordered=True)
        figures += series
    return figures


def _difference_of_sums(case: Case) -> None:
    case.says(_also(_CHANGE, "sum"))
    for argument, name in zip(("firsts", "seconds"), sheets.exactly(case.lines(), 2), strict=True):
        figures = sheets.old_and_new(case, name)
        case.expect(argument, figures, ordered=True)
        sheets.check_amount(case, figures)


def _difference_of_means(case: Case) -> None:
    case.says(_also(_MEAN, *_COMPARISON.says))
    base = frames.base_of(case.parts.outline)
    sheets.check_amount(case, _two_series(case, "firsts", "seconds", (1 - base, base)))


def _weighted_mean(case: Case) -> None:
    case.says(_MEAN._replace(needs=("mean", "frame_weights")))
    weights = frames.weights_of(case.parts.outline)
    sheets.check_amount(case, _two_series(case, "values", "weights", (1 - weights, weights)))


#: What the `extended` toolset has besides.
EXTENDED_BINDINGS: dict[str, Binding] = {
    "difference": _signed_difference,
    "difference_v1.bound": _signed_difference,
    "difference_v1.and_fact": partial(clauses.and_fact, _signed_difference),
    "mean_v1.bound": _mean,
    "mean_v1.and_fact": partial(clauses.and_fact, _mean),
    "multi_call.change_of_sum": _difference_of_sums,
    "multi_call.difference_of_means": _difference_of_means,
    "multi_call.weighted_mean": _weighted_mean,
    "other_relation.median": partial(
        _aggregate, frame=Frame("a median", ("frame_aggregate",), needs=("frame_median",))
    ),
    "absent": lambda case: _absent(case, _also(_CHANGE, "frame_points"), _COMPARISON, _MEAN),
}
