"""Checking claims with a selector, its tools and a verifier."""

from collections.abc import Sequence

from ...source.text.documents import join_chunks
from .checker import Checker
from .selector import open_selector
from .verdicts import CheckRecord, Verdict

__all__ = ["Verdict", "check_claims"]


def check_claims(
    grounding: str | Sequence[str], claims: str | Sequence[str], *, toolset: str = "v1"
) -> list[Verdict]:
    """Check claims against a document, or a list of its chunks, with no model.

    There is one verdict for each claim, in order. Its `label` is "1" for supported, "0" for
    unsupported, and None where no tool can decide the claim or the reader cannot read it.
    """
    checker = Checker(open_selector(None, toolset), mode="active", baseline=True)
    text = join_chunks(grounding)
    texts = [claims] if isinstance(claims, str) else claims
    records = [
        CheckRecord(id=number, grounding=text, claim=claim) for number, claim in enumerate(texts, 1)
    ]
    return [verdict for verdict in checker.check(records) if isinstance(verdict, Verdict)]
