"""A prompt file: all that a selector is shown but the row."""

import json
import tomllib
from dataclasses import dataclass
from hashlib import sha256
from importlib.resources import files
from typing import Any

from ..source.errors import InputError


@dataclass(frozen=True)
class Prompt:
    """A prompt file, parsed: what a selector is told, and the tools that it is offered."""

    #: The file's bytes, which are what a release ships and pins.
    content: bytes
    sha256: str
    system: str
    #: Function schemas in the OpenAI form, `defer` among them.
    tools: list[dict[str, Any]]
    #: The user turn's fixed text: before the grounding, between it and the claim, and after both.
    frame: tuple[str, str, str]

    def user_turn(self, grounding: str, claim: str) -> str:
        """The one turn that a selector answers.

        It holds the system text too, as some chat templates refuse that role.
        """
        before, between, after = self.frame
        return f"{before}{grounding}{between}{claim}{after}"


def parse_prompt(content: bytes, name: str = "prompt") -> Prompt:
    """The prompt in a file's bytes. Raises InputError, which calls the file `name`."""
    try:
        table = tomllib.loads(content.decode())
        system = table["system"].strip()
        template = table["user"]
        tools = json.loads(table["tools"])
        before, rest = template.split("{grounding}")
        between, after = rest.split("{claim}")
    except (ValueError, KeyError, AttributeError, TypeError) as error:
        raise InputError(
            f"{name}: a prompt is TOML with system, user (holding {{grounding}}, then {{claim}}) "
            f"and tools: {error}"
        ) from None
    return Prompt(
        content=content,
        sha256=sha256(content).hexdigest(),
        system=system,
        tools=tools,
        frame=(f"{system}\n\n{before}", between, after),
    )


def packaged_prompt(name: str) -> Prompt:
    """One of the frozen prompts beside this file, such as "v1" or "v1-compact"."""
    file = files("tooldefer.prompt") / f"{name}.toml"
    return parse_prompt(file.read_bytes(), name)
