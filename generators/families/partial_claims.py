"""`partial_claim`: a statement that a tool could check, closed by a clause that it could not."""

from typing import Any

from ..claim import Aside
from ..family import ClaimKind, Draft, Draw, Need, Unfit
from ..page import each_at
from ..quantity import stated
from ..scenes.basket import Lot
from ..scenes.roster import Rows
from ..scenes.sheet import Addends, Change, Figure, Share, Sheet
from .aggregates import about_addends, about_rows
from .currencies import about_lot, entries_evidence, state_worth
from .lookups import name_holder
from .percentages import about_change, about_share
from .scales import figure_aside


def _aside(topic: Any, draw: Draw) -> Aside:
    """A clause on who owns or manages a site or, where no note says so, on a figure."""
    scene, rng = topic.scene, draw.rng
    notes = scene.notes
    if notes.owners:
        form = "tail_manager" if notes.managers else "tail_owner"
        clause, actual = name_holder(scene, notes.managers or notes.owners, draw, form)
        return clause.as_aside(actual)
    if not isinstance(scene, Sheet):
        raise Unfit
    if isinstance(topic, Change) and rng.random() < 0.7:
        return figure_aside(scene, topic.new, draw, "tail_level")
    return figure_aside(scene, scene.topic(Figure, rng).spot, draw)


def change_and_fact(change: Change, draw: Draw) -> Draft:
    """As in "Sales rose 12.5% from 2018 to 2019, to $450"."""
    head, tail = draw.in_two()
    old, new = change.old.fact, change.new.fact
    claim = about_change(change, head, style="statement")
    claim.percentage(new.units - old.units, old.units)
    evidence = [old.at("old"), new.at("new")]
    return claim.defer_with(_aside(change, tail), "change_and_fact", evidence)


def share_and_fact(share: Share, draw: Draw) -> Draft:
    """A share, and a second clause."""
    head, tail = draw.in_two()
    part, whole = share.part.fact, share.whole.fact
    claim = about_share(share, head, style="statement")
    claim.percentage(part.units, whole.units, capped=share.nested)
    evidence = [part.at("part"), whole.at("whole")]
    return claim.defer_with(_aside(share, tail), "share_and_fact", evidence)


def sum_and_fact(addends: Addends, draw: Draw) -> Draft:
    """A sum of named figures, and a second clause."""
    head, tail = draw.in_two()
    facts = addends.facts
    total = sum([fact.units for fact in facts])
    claim = about_addends(addends, head, style="statement")
    claim.state(stated(head, total), addends.scene.unit)
    return claim.defer_with(_aside(addends, tail), "sum_and_fact", each_at("values", facts))


def rows_and_fact(rows: Rows, draw: Draw) -> Draft:
    """A sum over rows, and a second clause."""
    head, tail = draw.in_two()
    claim = about_rows(rows, head, "sum_rows", style="statement")
    claim.state(stated(head, sum(rows.included())), rows.unit)
    return claim.defer_with(_aside(rows, tail), "sum_and_fact", rows.evidence())


def total_and_fact(lot: Lot, draw: Draw) -> Draft:
    """A converted total, and a second clause."""
    head, tail = draw.in_two()
    lot = lot.convertible()
    claim = about_lot(lot, head, "converted_total", style="statement")
    state_worth(claim, lot.scene, sum(lot.worths()))
    evidence = entries_evidence(lot.scene, lot.entries)
    return claim.defer_with(_aside(lot, tail), "total_and_fact", evidence)


KINDS = (
    ClaimKind("partial_claim", Change, change_and_fact, needs=[Need.ASIDE]),
    ClaimKind("partial_claim", Share, share_and_fact, needs=[Need.ASIDE]),
    ClaimKind("partial_claim", Addends, sum_and_fact, needs=[Need.ASIDE]),
    ClaimKind("partial_claim", Rows, rows_and_fact, needs=[Need.ASIDE]),
    ClaimKind("partial_claim", Lot, total_and_fact, needs=[Need.ASIDE]),
)
