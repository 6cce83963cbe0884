"""The pinned prompts of the models beside the selector: verifier, extractor and judge."""

import tomllib
from collections.abc import Sequence
from hashlib import sha256
from importlib.resources import files
from typing import Generic, Literal, NamedTuple, TypeVar

from ...source.progress import Progress
from ...validators.replies import Kind, verify_reply
from ..models import Endpoint, Journal, Model, Reply, ask
from ..models.interface import REASONING_TOKENS, Request

ModelRole = Literal["verifier", "extractor", "judge"]
Value = TypeVar("Value")

_FILE = files("tooldefer.runtime.checking").joinpath("verifier.toml").read_bytes()
_PROMPTS: dict[str, str] = tomllib.loads(_FILE.decode())
PROMPT_SHA256 = sha256(_FILE).hexdigest()


class Said(NamedTuple, Generic[Value]):
    """What a model said, or else why that is not known."""

    value: Value | None
    fault: str | None = None


def role_request(role: ModelRole, **texts: str) -> Request:
    """The role's prompt with `texts` filled in. Give them in the order of the prompt."""
    # Filled in one pass, so that a grounding which holds "{claim}" stays as it is.
    content = ""
    rest = _PROMPTS[role]
    for name, text in texts.items():
        before, _, rest = rest.partition(f"{{{name}}}")
        content += before + text
    return [{"role": "user", "content": content + rest}]


def ask_role(
    role: ModelRole,
    model: Model,
    requests: Sequence[Request],
    *,
    answer_tokens: int,
    journal: Journal | None,
    progress: Progress,
) -> list[Reply]:
    """The replies. One that spent its `answer_tokens` on reasoning is asked again, with room."""
    replies = ask(model, requests, answer_tokens, journal, role, progress=progress)
    cut = [index for index, reply in enumerate(replies) if _needs_room(reply, model)]
    again = [requests[index] for index in cut]
    limit = answer_tokens + REASONING_TOKENS
    longer = ask(model, again, limit, journal, role, progress=progress)
    for index, reply in zip(cut, longer, strict=True):
        replies[index] = reply
    return replies


def role_answer(role: ModelRole, kind: Kind, reply: Reply) -> Said[str]:
    """The answer in a reply, or how the reply breaks the contract of the role's prompt."""
    if reply.error:
        return Said(None, f"{role}: {reply.error}")
    try:
        answer = reply.answer()
    except ValueError as error:
        return Said(None, f"{role}: {error}")
    # The contract is read from the bare prompt, where no user's text can change it.
    form = verify_reply(kind, role_request(role), answer)
    return Said(answer) if form.status == "passed" else Said(None, f"{role}: {form.reason}")


def _needs_room(reply: Reply, model: Model) -> bool:
    if not reply.truncated:
        return False
    # A server may hide reasoning, or open it in its template. No role's answer begins with a word.
    start = reply.content.strip()[:1]
    may_be_unmarked = isinstance(model, Endpoint) and (not start or start.isalpha())
    return reply.reasoned or may_be_unmarked
