"""Rows from the calls that a user gives with their claims, without a teacher."""

from collections.abc import Sequence

from ...source.canonical import canonical_json, strict_json
from ...source.trajectory import Origin
from ...validators.contract import Contract
from .claims import Reject, Unlabelled
from .proposals import Rejected, proposed_row
from .teacher import Labelling

_GIVEN = Origin(given_by="user")


def take_gold_calls(claims: Sequence[Unlabelled], contract: Contract) -> Labelling:
    """Make each claim a row or a reject, by the checks that a teacher's call must pass."""
    labelling = Labelling(rows=[], rejects=[], primary_calls=0, repair_calls=0, repaired=0)
    seen: set[tuple[str, str]] = set()
    for claim in claims:
        try:
            if (claim.grounding, claim.claim) in seen:
                raise Rejected("duplicate", "an earlier record has the same grounding and claim")
            labelling.rows.append(proposed_row(claim, _proposal(claim), _GIVEN, contract))
            # Only now, since a later record may correct the call of one that was rejected.
            seen.add((claim.grounding, claim.claim))
        except Rejected as rejected:
            labelling.rejects.append(Reject.of(claim, rejected.reason, rejected.detail))
    return labelling


def _proposal(claim: Unlabelled) -> str:
    if not claim.call:
        raise Rejected("no_call", "give its call, or have a teacher label it with --model")
    # A cell of a CSV file holds the call as text.
    call = claim.call if isinstance(claim.call, str) else canonical_json(claim.call)
    try:
        strict_json(call)
    except ValueError as error:
        raise Rejected("invalid_proposal", f"call: {error}") from None
    return f'{{"call":{call}}}'
