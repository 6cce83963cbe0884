"""The fixed verifier, which labels the claims that no tool decides."""

from collections.abc import Sequence

from ...source.progress import Progress, quiet
from ...source.trajectory import Label
from ..models import Journal, Model, Reply
from ..models.interface import Request
from ..models.nli import NliModel
from .roles import Said, ask_role, role_answer, role_request

_MAX_LABEL_TOKENS = 8


def verify_claims(
    model: Model,
    pairs: Sequence[tuple[str, str]],
    journal: Journal | None = None,
    progress: Progress = quiet,
) -> list[Said[Label]]:
    """The verifier's label for each (grounding, claim)."""
    requests = [_request(model, grounding, claim) for grounding, claim in pairs]
    replies = ask_role(
        "verifier",
        model,
        requests,
        answer_tokens=_MAX_LABEL_TOKENS,
        journal=journal,
        progress=progress,
    )
    return [_read_label(reply) for reply in replies]


def _request(model: Model, grounding: str, claim: str) -> Request:
    if isinstance(model, NliModel):
        return [{"role": "user", "content": grounding}, {"role": "user", "content": claim}]
    return role_request("verifier", grounding=grounding, claim=claim)


def _read_label(reply: Reply) -> Said[Label]:
    answer, fault = role_answer("verifier", "enum", reply)
    if answer is None:
        return Said(None, fault)
    return Said("1" if answer == "1" else "0")
