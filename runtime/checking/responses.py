"""Whole responses: the extractor lists their claims, and the judge counts the unsupported ones."""

from collections.abc import Sequence
from typing import TypeGuard

from ...prompt.reply import strip_fence
from ...source.canonical import strict_json
from ...source.progress import Progress, quiet
from ..models import Journal, Model, Reply
from .roles import Said, ask_role, role_answer, role_request

MAX_CLAIMS = 200

_MAX_LIST_TOKENS = 1024
_MAX_COUNT_TOKENS = 8
_MAX_COUNT_CHARACTERS = 6


def extract_claims(
    model: Model,
    responses: Sequence[str],
    journal: Journal | None = None,
    progress: Progress = quiet,
) -> list[Said[list[str]]]:
    """The distinct claims of each response."""
    requests = [role_request("extractor", response=response) for response in responses]
    replies = ask_role(
        "extractor",
        model,
        requests,
        answer_tokens=_MAX_LIST_TOKENS,
        journal=journal,
        progress=progress,
    )
    return [_read_claims(reply) for reply in replies]


def judge_responses(
    model: Model,
    pairs: Sequence[tuple[str, str]],
    journal: Journal | None = None,
    progress: Progress = quiet,
) -> list[Said[int]]:
    """The judge's count of unsupported claims for each (grounding, response)."""
    requests = [
        role_request("judge", grounding=grounding, response=response)
        for grounding, response in pairs
    ]
    replies = ask_role(
        "judge",
        model,
        requests,
        answer_tokens=_MAX_COUNT_TOKENS,
        journal=journal,
        progress=progress,
    )
    return [read_count(reply) for reply in replies]


def read_count(reply: Reply) -> Said[int]:
    """The count in a judge's reply."""
    count, fault = role_answer("judge", "exact_integer", reply)
    if count is None:
        return Said(None, fault)
    if len(count) > _MAX_COUNT_CHARACTERS or not 0 <= int(count) <= MAX_CLAIMS:
        return Said(None, f"judge: the reply is not a count from 0 to {MAX_CLAIMS}")
    return Said(int(count))


def _read_claims(reply: Reply) -> Said[list[str]]:
    answer, fault = role_answer("extractor", "json_format", reply)
    if answer is None:
        return Said(None, fault)
    value = strict_json(strip_fence(answer))
    claims = value.get("claims") if isinstance(value, dict) else value
    if not _is_claim_list(claims):
        return Said(None, f"extractor: the reply is not a list of at most {MAX_CLAIMS} claims")
    return Said(list(dict.fromkeys(claim.strip() for claim in claims)))


def _is_claim_list(value: object) -> TypeGuard[list[str]]:
    if not isinstance(value, list) or len(value) > MAX_CLAIMS:
        return False
    return all(isinstance(claim, str) and claim.strip() for claim in value)
