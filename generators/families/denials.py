"""Denials: `other_relation`, as a tool's verdict on the number would be the claim's opposite."""

from ..family import ClaimKind, Draft, Draw, Unfit
from ..page import each_at
from ..quantity import stated
from ..scenes.sheet import Addends, Change, Share
from .aggregates import about_addends
from .percentages import about_change, about_share


def _opposite(draw: Draw) -> Draw:
    """A denial is true when the value that it denies is false."""
    return draw.with_truth(not draw.truth)


def denied_change(change: Change, draw: Draw) -> Draft:
    """As in "Sales did not rise by 12.5% from 2018 to 2019"."""
    old, new = change.old.fact, change.new.fact
    claim = about_change(change, _opposite(draw), "denied_change")
    claim.percentage(new.units - old.units, old.units)
    return claim.defer("denied_change", [old.at("old"), new.at("new")])


def denied_share(share: Share, draw: Draw) -> Draft:
    """As in "Wages did not make up 40% of costs in 2019"."""
    part, whole = share.part.fact, share.whole.fact
    if not share.nested:
        raise Unfit
    claim = about_share(share, _opposite(draw), "denied_share")
    claim.percentage(part.units, whole.units, capped=True)
    return claim.defer("denied_share", [part.at("part"), whole.at("whole")])


def denied_sum(addends: Addends, draw: Draw) -> Draft:
    """As in "Wages and rent did not add up to $900 in 2019"."""
    if addends.over == "span":
        raise Unfit
    facts = addends.facts
    claim = about_addends(addends, _opposite(draw), "denied_sum")
    claim.state(stated(claim.draw, sum([fact.units for fact in facts])), addends.scene.unit)
    return claim.defer("denied_sum", each_at("values", facts))


KINDS = (
    ClaimKind("other_relation", Change, denied_change, weight=0.4),
    ClaimKind("other_relation", Share, denied_share, weight=0.3),
    ClaimKind("other_relation", Addends, denied_sum, weight=0.3),
)
