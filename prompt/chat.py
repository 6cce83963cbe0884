"""From a row to chat messages."""

from typing import Any

from ..source.canonical import canonical_json
from ..source.trajectory import Call
from .selector import Prompt

Message = dict[str, Any]


def request_messages(prompt: Prompt, grounding: str, claim: str) -> list[Message]:
    """What a selector is sent, in training and in use alike."""
    return [{"role": "user", "content": prompt.user_turn(grounding, claim)}]


def text_reply(call: Call) -> Message:
    """The call as strict JSON in `content`, which every chat template keeps."""
    return {"role": "assistant", "content": canonical_json(call)}


def native_reply(call: Call) -> Message:
    """The call in `tool_calls`. Mistral's templates require an id of nine letters and digits."""
    tool_call = {"id": "call00001", "type": "function", "function": call.as_dict()}
    return {"role": "assistant", "content": "", "tool_calls": [tool_call]}
