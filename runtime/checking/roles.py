"""The pinned prompts of the models beside the selector: verifier, extractor and judge."""

import tomllib
from hashlib import sha256
from importlib.resources import files
from typing import Generic, Literal, NamedTuple, TypeVar

from ...validators.replies import Kind, verify_reply
from ..models import Reply
from ..models.interface import Request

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


def reply_fault(role: ModelRole, kind: Kind, reply: Reply) -> str | None:
    """How the reply breaks the contract of the role's prompt, if it does."""
    if reply.error:
        return f"{role}: {reply.error}"
    if reply.truncated:
        return f"{role}: the reply was cut off at the token limit"
    # The contract is read from the bare prompt, where no user's text can change it.
    form = verify_reply(kind, role_request(role), reply.message)
    return None if form.status == "passed" else f"{role}: {form.reason}"
