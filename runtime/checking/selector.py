"""A selector: a model with its contract and prompt. A trained one records those in its folder."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal

import msgspec

from ...manifest.toolsets import load_toolset, toolset_for
from ...prompt.chat import request_messages
from ...prompt.selector import Prompt, parse_prompt
from ...source.errors import InputError
from ...validators.contract import Contract
from ..models import Journal, LocalModel, Model, Reply, ask
from .decision import Decision, decide

RECORD_FILE = "selector.json"
PROMPT_FILE = "prompt.toml"
# Enough for a sum of 30 values with a tokenizer that spends a token on each digit.
MAX_REPLY_TOKENS = 384


class SelectorRecord(msgspec.Struct, frozen=True):
    """What a selector was trained on and for."""

    manifest_sha256: str
    prompt_sha256: str
    registry_sha256: str
    base_model: str
    #: A call whose confidence is lower falls back. Null where none was calibrated.
    threshold: Annotated[float, msgspec.Meta(ge=0)] | None = None
    format_version: Literal[1] = 1
    #: Enough for a call that supports its claim, whatever the threshold: wrong operands seldom give the claimed value.
    support_threshold: Annotated[float, msgspec.Meta(ge=0)] | None = None
    #: The same for a call that refutes a claim which no other choice of operands would support.
    unrivalled_threshold: Annotated[float, msgspec.Meta(ge=0)] | None = None


def write_selector(folder: Path, record: SelectorRecord, prompt: Prompt) -> None:
    (folder / PROMPT_FILE).write_bytes(prompt.content)
    (folder / RECORD_FILE).write_bytes(msgspec.json.format(msgspec.json.encode(record)) + b"\n")


def read_selector(folder: Path) -> tuple[SelectorRecord, Prompt]:
    try:
        record = msgspec.json.decode((folder / RECORD_FILE).read_bytes(), type=SelectorRecord)
        prompt = parse_prompt((folder / PROMPT_FILE).read_bytes(), str(folder / PROMPT_FILE))
    except OSError as error:
        raise InputError(f"{error.filename}: {error.strerror}") from None
    except (msgspec.DecodeError, RecursionError) as error:
        raise InputError(f"{folder / RECORD_FILE}: {error}") from None
    if prompt.sha256 != record.prompt_sha256:
        raise InputError(
            f"{folder / PROMPT_FILE}: not the prompt that this selector was trained with; restore it"
        )
    return record, prompt


@dataclass(frozen=True)
class Selector:
    contract: Contract
    prompt: Prompt
    #: None where every reply is recorded.
    model: Model | None = None
    threshold: float | None = None
    max_tokens: int = MAX_REPLY_TOKENS
    support_threshold: float | None = None
    unrivalled_threshold: float | None = None

    def replies(
        self, pairs: Sequence[tuple[str, str]], journal: Journal | None = None
    ) -> list[Reply]:
        """The model's reply to each (grounding, claim)."""
        if self.model is None:
            return [Reply(error="no reply is recorded, and no model is named")] * len(pairs)
        requests = [request_messages(self.prompt, grounding, claim) for grounding, claim in pairs]
        return ask(self.model, requests, self.max_tokens, journal, "selector")

    def decide(self, reply: Reply, grounding: str, claim: str) -> Decision:
        thresholds = self.threshold, self.support_threshold, self.unrivalled_threshold
        return decide(reply, grounding, claim, self.contract, *thresholds)


def open_selector(
    model: Model | None,
    toolset: str | None = None,
    prompt: str | None = None,
    pins: tuple[str, Prompt] | None = None,
) -> Selector:
    """The model as a selector. `pins` are the registry hash and the prompt of a release that it will be scored on.

    A model whose name is a trained selector's folder brings its own registry, prompt and threshold, and refuses others.
    """
    folder = _trained_folder(model) if model else None
    if model is None or folder is None:
        contract = (
            toolset_for(pins[0], toolset) if pins else load_toolset(toolset or "v1")
        ).contract
        return Selector(
            contract, pins[1] if pins and not prompt else _named(contract, prompt or "full"), model
        )

    record, own_prompt = read_selector(folder)
    registry = (
        pins[0] if pins else load_toolset(toolset).contract.registry_sha256 if toolset else None
    )
    if registry not in (None, record.registry_sha256):
        raise InputError(
            f"{model.name} was trained for the registry {record.registry_sha256}, and cannot be used with {registry}"
        )
    contract = toolset_for(record.registry_sha256, toolset).contract
    other = _named(contract, prompt) if prompt else pins[1] if pins else own_prompt
    if other.sha256 != own_prompt.sha256:
        raise InputError(
            f"{model.name} was trained with the prompt {own_prompt.sha256}, and cannot be used with {other.sha256}"
        )
    lower = record.support_threshold, record.unrivalled_threshold
    return Selector(contract, own_prompt, model, record.threshold, MAX_REPLY_TOKENS, *lower)


def _trained_folder(model: Model) -> Path | None:
    """Where the model's record is, if it has one. A selector that was shared on the Hub has it there."""
    if isinstance(model, LocalModel) and not Path(model.name).exists():
        from httpx2 import HTTPError
        from huggingface_hub import hf_hub_download
        from huggingface_hub.errors import EntryNotFoundError

        try:
            paths = [hf_hub_download(model.name, name) for name in (RECORD_FILE, PROMPT_FILE)]
        except (EntryNotFoundError, HTTPError, OSError, ValueError):
            return None
        return Path(paths[0]).parent
    return Path(model.name) if (Path(model.name) / RECORD_FILE).is_file() else None


def _named(contract: Contract, prompt: str) -> Prompt:
    if prompt not in contract.prompts:
        raise InputError(
            f"the toolset {contract.name} has no {prompt} prompt, only: {', '.join(contract.prompts)}"
        )
    return contract.prompts[prompt]
