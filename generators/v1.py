"""The v1 catalog: which family makes which claim on which topic, and which scenes offer those topics."""

from .domain import domains
from .families import (
    aggregates,
    arithmetic,
    comparisons,
    compound,
    currencies,
    lookups,
    percentages,
    scales,
    unanswerable,
)
from .family import Catalog, Family, SceneKind
from .scenes.basket import Lot, make_basket
from .scenes.roster import Rows, make_roster
from .scenes.sheet import Addends, Change, Figure, Pair, Share, Threshold
from .scenes.statement import make_breakdown, make_statement

FAMILIES = (
    Family("ratio_percent", "tool", {Share: percentages.ratio_percent}),
    Family("percent_change", "tool", {Change: percentages.percent_change}),
    Family("relative_percent", "tool", {Pair: percentages.relative_percent}),
    Family("count", "tool", {Rows: aggregates.count_rows, Threshold: aggregates.count_beyond}),
    Family("sum", "tool", {Rows: aggregates.sum_rows, Addends: aggregates.sum_addends}),
    Family("largest", "tool", {Lot: currencies.largest}),
    Family("smallest", "tool", {Lot: currencies.smallest}),
    Family("total", "tool", {Lot: currencies.total}),
    Family("basis_present", "tool", {Lot: currencies.basis_present}),
    Family("basis_absent", "tool", {Lot: currencies.basis_absent}),
    Family("scaled_number", "tool", {Figure: scales.scaled_number}),
    Family("policy_membership", "defer", {object: lookups.rule}),
    Family("temporal_status", "defer", {object: lookups.status}),
    Family("ownership", "defer", {object: lookups.owner}),
    Family(
        "entity_field",
        "defer",
        {
            Figure: lookups.figure,
            Change: lookups.figure_of_change,
            Share: lookups.figure_of_share,
            Rows: lookups.row_field,
            Lot: lookups.rate,
        },
    ),
    Family(
        "absolute_difference",
        "defer",
        {Change: arithmetic.change_in_units, Pair: arithmetic.gap, Share: arithmetic.remainder},
    ),
    Family(
        "average",
        "defer",
        {
            Addends: arithmetic.mean_of_addends,
            Rows: arithmetic.mean_of_rows,
            Change: arithmetic.mean_of_change,
            Threshold: arithmetic.mean_of_series,
        },
    ),
    Family("converted_difference", "defer", {Lot: arithmetic.converted_gap}),
    Family("affine_conversion", "defer", {object: arithmetic.temperature}),
    Family(
        "multi_call",
        "defer",
        {
            Change: compound.change_of_sum,
            Share: compound.share_of_sum,
            Addends: compound.sum_across_scales,
            Figure: compound.two_figures_rescaled,
            Lot: compound.share_of_lot,
        },
    ),
    Family(
        "partial_claim",
        "defer",
        {
            Change: compound.change_and_fact,
            Share: compound.share_and_fact,
            Addends: compound.sum_and_fact,
            Rows: compound.rows_and_fact,
            Lot: compound.total_and_fact,
        },
    ),
    Family(
        "missing_evidence",
        "defer",
        {
            Change: unanswerable.missing_in_change,
            Share: unanswerable.missing_in_share,
            Pair: unanswerable.missing_in_pair,
            Addends: unanswerable.missing_addend,
            Rows: unanswerable.missing_column,
            Lot: unanswerable.missing_rate,
        },
        always_false=True,
    ),
    Family(
        "undefined_result",
        "defer",
        {
            Change: unanswerable.change_from_a_loss,
            Share: unanswerable.share_of_a_loss,
            Pair: unanswerable.more_than_a_loss,
        },
        always_false=True,
    ),
    Family(
        "other_relation",
        "defer",
        {
            Change: comparisons.of_change,
            Share: comparisons.of_share,
            Pair: comparisons.of_pair,
            Addends: comparisons.of_addends,
            Threshold: comparisons.of_threshold,
            Figure: comparisons.of_figure,
            Rows: comparisons.of_rows,
            Lot: comparisons.of_lot,
        },
    ),
)

SCENES = (
    SceneKind(
        "statement",
        make_statement,
        {Change: 1, Share: 1, Pair: 1, Addends: 2.5, Threshold: 1, Figure: 1},
    ),
    SceneKind("breakdown", make_breakdown, {Share: 0.9, Pair: 0.4, Addends: 0.7, Figure: 0.3}),
    SceneKind("roster", make_roster, {Rows: 1}),
    SceneKind("basket", make_basket, {Lot: 1}),
)

V1 = Catalog(FAMILIES, SCENES, tuple(domain.name for domain in domains()))
