"""The v1 catalog: its families, its scenes, and every kind of claim that `families/` lists."""

from importlib import import_module
from pkgutil import iter_modules

from ..source.trajectory import Route
from . import families
from .catalog import gather_families
from .domain import domains
from .family import Catalog, ClaimKind, Need, SceneKind
from .scenes.basket import Lot, make_basket
from .scenes.roster import Rows, make_roster
from .scenes.sheet import Addends, Change, Figure, Pair, Share, Threshold
from .scenes.statement import make_breakdown, make_premises, make_statement

#: The order decides which family gets a split's spare rows, and so which rows a seed gives.
ROUTES: dict[str, Route] = {
    "ratio_percent": "tool",
    "percent_change": "tool",
    "relative_percent": "tool",
    "count": "tool",
    "sum": "tool",
    "largest": "tool",
    "smallest": "tool",
    "total": "tool",
    "basis_present": "tool",
    "basis_absent": "tool",
    "scaled_number": "tool",
    "policy_membership": "defer",
    "temporal_status": "defer",
    "ownership": "defer",
    "entity_field": "defer",
    "absolute_difference": "defer",
    "average": "defer",
    "converted_difference": "defer",
    "affine_conversion": "defer",
    "multi_call": "defer",
    "partial_claim": "defer",
    "missing_evidence": "defer",
    "undefined_result": "defer",
    "other_relation": "defer",
}

#: Only a report on a site has all of these notes.
_NOTES = frozenset([Need.OWNERS, Need.PERMIT, Need.RULE, Need.TEMPERATURE])

SCENES = (
    SceneKind(
        "statement",
        make_statement,
        topics={Change: 1, Share: 1, Pair: 1, Addends: 2.5, Threshold: 1, Figure: 1},
        lacks=_NOTES,
    ),
    SceneKind(
        "premises",
        make_premises,
        topics={Change: 0.1, Share: 0.1, Pair: 0.1, Addends: 0.25, Threshold: 0.1, Figure: 0.1},
    ),
    SceneKind(
        "breakdown",
        make_breakdown,
        topics={Share: 0.9, Pair: 0.4, Addends: 0.7, Figure: 0.3},
        lacks=_NOTES | {Need.PERIODS},
    ),
    SceneKind("roster", make_roster, topics={Rows: 1}, lacks=_NOTES),
    SceneKind("basket", make_basket, topics={Lot: 1}, lacks=frozenset([Need.TEMPERATURE])),
)


def claim_kinds() -> list[ClaimKind]:
    """The `KINDS` of every module in `families/`, in the order of the modules' names."""
    kinds: list[ClaimKind] = []
    for name in sorted(module.name for module in iter_modules(families.__path__)):
        kinds += import_module(f"{families.__name__}.{name}").KINDS
    return kinds


V1 = Catalog(
    families=gather_families(ROUTES, claim_kinds()),
    scenes=SCENES,
    domains=tuple(domain.name for domain in domains()),
)
