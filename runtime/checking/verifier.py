"""The models beside the selector, under pinned prompts: the verifier, the claim extractor and the direct judge."""

import tomllib
from collections.abc import Sequence
from hashlib import sha256
from importlib.resources import files
from typing import Generic, NamedTuple, TypeVar

from ...prompt.reply import strip_fence
from ...source.canonical import strict_json
from ...source.trajectory import Label
from ...validators.replies import Kind, verify_reply
from ..models import Journal, Model, Reply, ask
from ..models.interface import Request
from ..models.nli import NliModel

MAX_CLAIMS = 200

_FILE = files("tooldefer.runtime.checking").joinpath("verifier.toml").read_bytes()
_PROMPTS: dict[str, str] = tomllib.loads(_FILE.decode())
PROMPT_SHA256 = sha256(_FILE).hexdigest()

Value = TypeVar("Value")


class Said(NamedTuple, Generic[Value]):
    """What a model said, or else why that is not known."""

    value: Value | None
    fault: str | None = None


def verify_claims(
    model: Model, pairs: Sequence[tuple[str, str]], journal: Journal | None = None
) -> list[Said[Label]]:
    """The verifier's label for each (grounding, claim)."""
    if isinstance(model, NliModel):
        requests = [[{"role": "user", "content": text} for text in pair] for pair in pairs]
    else:
        requests = [
            _request("verifier", grounding=grounding, claim=claim) for grounding, claim in pairs
        ]
    replies = ask(model, requests, 8, journal, "verifier")
    faults = [_fault("verifier", "enum", reply) for reply in replies]
    return [
        Said(None, fault) if fault else Said("1" if reply.content.strip() == "1" else "0")
        for reply, fault in zip(replies, faults, strict=True)
    ]


def extract_claims(
    model: Model, responses: Sequence[str], journal: Journal | None = None
) -> list[Said[list[str]]]:
    requests = [_request("extractor", response=response) for response in responses]
    return [_claims(reply) for reply in ask(model, requests, 1024, journal, "extractor")]


def _claims(reply: Reply) -> Said[list[str]]:
    if fault := _fault("extractor", "json_format", reply):
        return Said(None, fault)
    match strict_json(strip_fence(reply.content)):
        case {"claims": list(claims)} | list(claims) if all(
            isinstance(c, str) and c.strip() for c in claims
        ):
            if len(claims) <= MAX_CLAIMS:
                return Said(list(dict.fromkeys(claim.strip() for claim in claims)))
    return Said(None, f"extractor: the reply is not a list of at most {MAX_CLAIMS} claims")


def judge_responses(
    model: Model, pairs: Sequence[tuple[str, str]], journal: Journal | None = None
) -> list[Said[int]]:
    """The judge's count of unsupported claims for each (grounding, response)."""
    requests = [
        _request("judge", grounding=grounding, response=response) for grounding, response in pairs
    ]
    return [read_count(reply) for reply in ask(model, requests, 8, journal, "judge")]


def read_count(reply: Reply) -> Said[int]:
    if fault := _fault("judge", "exact_integer", reply):
        return Said(None, fault)
    count = reply.content.strip()
    if len(count) > 6 or not 0 <= int(count) <= MAX_CLAIMS:
        return Said(None, f"judge: the reply is not a count from 0 to {MAX_CLAIMS}")
    return Said(int(count))


def _request(role: str, **texts: str) -> Request:
    # Filled in one pass, so that a grounding which holds "{claim}" stays as it is.
    rest, content = _PROMPTS[role], ""
    for name, text in texts.items():
        before, _, rest = rest.partition(f"{{{name}}}")
        content += before + text
    return [{"role": "user", "content": content + rest}]


def _fault(role: str, kind: Kind, reply: Reply) -> str | None:
    """How the reply breaks its contract. That is read from the bare prompt, where no user's text can change it."""
    if reply.error or reply.truncated:
        return f"{role}: {reply.error or 'the reply was cut off at the token limit'}"
    form = verify_reply(kind, _request(role), reply.message)
    return None if form.status == "passed" else f"{role}: {form.reason}"
