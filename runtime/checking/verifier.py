"""The fixed verifier, which labels the claims that no tool decides."""

from collections.abc import Sequence

from ...source.progress import Progress, quiet
from ...source.trajectory import Label
from ..models import Journal, Model, Reply, ask
from ..models.interface import Request
from ..models.nli import NliModel
from .roles import Said, reply_fault, role_request

_MAX_LABEL_TOKENS = 8


def verify_claims(
    model: Model,
    pairs: Sequence[tuple[str, str]],
    journal: Journal | None = None,
    progress: Progress = quiet,
) -> list[Said[Label]]:
    """The verifier's label for each (grounding, claim)."""
    requests = [_request(model, grounding, claim) for grounding, claim in pairs]
    replies = ask(model, requests, _MAX_LABEL_TOKENS, journal, "verifier", progress=progress)
    return [_read_label(reply) for reply in replies]


def _request(model: Model, grounding: str, claim: str) -> Request:
    if isinstance(model, NliModel):
        return [{"role": "user", "content": grounding}, {"role": "user", "content": claim}]
    return role_request("verifier", grounding=grounding, claim=claim)


def _read_label(reply: Reply) -> Said[Label]:
    if fault := reply_fault("verifier", "enum", reply):
        return Said(None, fault)
    return Said("1" if reply.content.strip() == "1" else "0")
