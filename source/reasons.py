"""Which of v1's reasons to defer can never be right for one claim.

The prompt ranks the reasons, so a claim has one target. But a reason that is only outranked, or
that a careful reader could argue for, is not proven wrong, and so may not be a rejected reply.
"""

_ON_NOTES = ("policy_membership", "temporal_status", "ownership")
_ARITHMETIC = ("absolute_difference", "average", "converted_difference", "affine_conversion")
_OTHERS = ("partial_claim", "multi_call", "entity_field", "other_relation")
_KNOWN = frozenset((*_ON_NOTES, *_ARITHMETIC, *_OTHERS, "missing_evidence", "undefined_result"))

#: Each pair is listed once, and holds both ways.
_OVERLAPS = {
    # Any clause of it may be of another kind.
    "partial_claim": (
        "multi_call",
        "entity_field",
        "ownership",
        "temporal_status",
        "absolute_difference",
        "other_relation",
    ),
    # These take several steps too.
    "multi_call": (*_ARITHMETIC, "other_relation"),
    # Comparisons, medians, bounds, hedged figures and forecasts are near all of these.
    "other_relation": (
        *_ARITHMETIC,
        "entity_field",
        "policy_membership",
        "temporal_status",
        "missing_evidence",
    ),
    # An owner, a term, a limit and a temperature are each looked up.
    "entity_field": (*_ON_NOTES, "affine_conversion"),
    "policy_membership": ("temporal_status",),
    "absolute_difference": ("converted_difference",),
    # A dash for nil can be read as a figure that is not given, and a forecast as a state at a date.
    "missing_evidence": ("undefined_result", "temporal_status"),
}


def exclude_each_other(one: str, other: str) -> bool:
    """Whether each reason is wrong for every claim of the other. A toolset's own is not known."""
    if one == other or not {one, other} <= _KNOWN:
        return False
    return other not in _OVERLAPS.get(one, ()) and one not in _OVERLAPS.get(other, ())
