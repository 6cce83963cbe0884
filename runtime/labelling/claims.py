"""The claims that a user wants labelled, and the record of one that gave no row."""

from pathlib import Path
from typing import Any, Self

from msgspec import Struct
from msgspec.structs import asdict

from ...source.errors import InputError
from ..checking.records import Text, TypedLabel, read_records


class Unlabelled(Struct, kw_only=True):
    """A claim that is not yet a row."""

    id: str | int | None = None
    grounding: Text
    claim: Text
    #: Whether the claim is supported, where the user knows.
    label: TypedLabel | None = None
    #: The user's own call, if any: an object, or its JSON text. A teacher is never shown it.
    call: dict[str, Any] | str | None = None


class Reject(Unlabelled, kw_only=True):
    """A claim that gave no row. It holds its input, so a file of rejects can be labelled again."""

    reason: str
    detail: str | None
    #: The teacher's two replies, as it wrote them.
    proposal: str | None = None
    repair: str | None = None

    @classmethod
    def of(
        cls,
        claim: Unlabelled,
        reason: str,
        detail: str | None,
        *,
        proposal: str | None = None,
        repair: str | None = None,
    ) -> Self:
        """The record of why this claim gave no row."""
        return cls(**asdict(claim), reason=reason, detail=detail, proposal=proposal, repair=repair)


class _Record(Unlabelled, kw_only=True):
    split: str | None = None


def read_claims(path: str | Path) -> list[Unlabelled]:
    """The claims of a JSONL or CSV file. Rows of an audit are refused."""
    claims: list[Unlabelled] = []
    for place, record in read_records(path, _Record):
        if record.split == "audit":
            raise InputError(
                f"{place}: this row is of an audit, which must never become training data"
            )
        claim = Unlabelled(
            id=record.id,
            grounding=record.grounding,
            claim=record.claim,
            label=record.label,
            call=record.call,
        )
        claims.append(claim)
    if not claims:
        raise InputError(f"{path}: holds no claims")
    return claims
