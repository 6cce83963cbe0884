"""A selector: a model with its contract and prompt. A trained one records those in its folder."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal

import msgspec

from ...manifest.toolsets import load_toolset, toolset_for
from ...prompt.chat import request_messages
from ...prompt.selector import Prompt, parse_prompt
from ...source.canonical import canonical_json
from ...source.errors import InputError
from ...source.outputs import write_whole
from ...source.progress import Progress, quiet
from ...source.text.passages import passages_for
from ...validators.contract import Contract
from ..models import Journal, LocalModel, Model, Reply, ask
from ..models.interface import NarrowedRequest, Request
from .decision import Decision, decide
from .narrowing import reply_schema

RECORD_FILE = "selector.json"
PROMPT_FILE = "prompt.toml"
# Enough for a sum of 30 values with a tokenizer that spends a token on each digit.
MAX_REPLY_TOKENS = 384

_Threshold = Annotated[float, msgspec.Meta(ge=0)]


class SelectorRecord(msgspec.Struct, frozen=True):
    """What a selector was trained on and for."""

    manifest_sha256: str
    prompt_sha256: str
    registry_sha256: str
    base_model: str
    #: An unread call whose confidence is lower falls back. Null where none was calibrated.
    threshold: _Threshold | None = None
    format_version: Literal[1] = 1


def write_selector(folder: Path, record: SelectorRecord, prompt: Prompt) -> None:
    """Put the record and the prompt beside the weights in `folder`."""
    write_whole(folder / PROMPT_FILE, prompt.content)
    write_whole(folder / RECORD_FILE, msgspec.json.format(msgspec.json.encode(record)) + b"\n")


def read_selector(folder: Path) -> tuple[SelectorRecord, Prompt]:
    """What `write_selector` wrote. Raises InputError if the prompt has been edited since."""
    try:
        record = msgspec.json.decode((folder / RECORD_FILE).read_bytes(), type=SelectorRecord)
        prompt = parse_prompt((folder / PROMPT_FILE).read_bytes(), str(folder / PROMPT_FILE))
    except OSError as error:
        raise InputError(f"{error.filename}: {error.strerror}") from None
    except (msgspec.DecodeError, RecursionError) as error:
        raise InputError(f"{folder / RECORD_FILE}: {error}") from None
    if prompt.sha256 != record.prompt_sha256:
        raise InputError(
            f"{folder / PROMPT_FILE}: not the prompt that this selector was trained with; "
            "restore it"
        )
    return record, prompt


@dataclass(frozen=True)
class Selector:
    """Asks a model for calls, and decides which of them a tool may settle."""

    contract: Contract
    prompt: Prompt
    #: None where every reply is recorded.
    model: Model | None = None
    threshold: float | None = None
    max_tokens: int = MAX_REPLY_TOKENS
    #: Whether the model is held to the replies that could be right.
    narrowed: bool = True

    def replies(
        self,
        pairs: Sequence[tuple[str, str]],
        journal: Journal | None = None,
        progress: Progress = quiet,
    ) -> list[Reply]:
        """The model's reply to each (grounding, claim)."""
        requests = [self.request(grounding, claim) for grounding, claim in pairs]
        return self.ask(requests, journal, progress)

    def request(self, grounding: str, claim: str) -> Request:
        """What the model is asked. Of a long grounding it sees passages."""
        shown = passages_for(grounding, claim)
        messages = request_messages(self.prompt, shown, claim)
        if not (self.narrowed and self.model):
            return messages
        schema = reply_schema(grounding, shown, claim, self.contract)
        return NarrowedRequest(messages, canonical_json(schema))

    def ask(
        self, requests: Sequence[Request], journal: Journal | None, progress: Progress
    ) -> list[Reply]:
        """The model's reply to each request."""
        if self.model is None:
            return [Reply(error="no reply is recorded, and no model is named")] * len(requests)
        return ask(self.model, requests, self.max_tokens, journal, "selector", progress=progress)

    def decide(self, reply: Reply, grounding: str, claim: str) -> Decision:
        """The tool's verdict on one reply under this threshold, or why there is none."""
        return decide(reply, grounding, claim, self.contract, self.threshold)


#: The registry hash and the prompt of a release that a selector is to be scored on.
Pins = tuple[str, Prompt]


def open_selector(
    model: Model | None,
    toolset: str | None = None,
    prompt: str | None = None,
    pins: Pins | None = None,
    *,
    source: str | None = None,
) -> Selector:
    """The model as a selector, with the toolset and the prompt that are named or pinned.

    A trained selector brings its own registry, prompt and threshold, and refuses others.
    `source` is its folder or Hub repository, where a server knows it by another name.
    """
    folder = None
    if model:
        # Naming the prompt of a served model spares a look at the Hub.
        may_download = bool(source) or not prompt or isinstance(model, LocalModel)
        folder = _trained_folder(source or model.name, may_download)
    if source and not folder:
        raise InputError(f"{source}: is no folder or Hub repository with a {RECORD_FILE}")
    if model and folder:
        return _open_trained(model, folder, toolset, prompt, pins)
    if pins is None:
        contract = load_toolset(toolset or "v1").contract
        return Selector(contract, _named_prompt(contract, prompt or "full"), model)
    registry_sha256, pinned_prompt = pins
    contract = toolset_for(registry_sha256, toolset).contract
    return Selector(contract, _named_prompt(contract, prompt) if prompt else pinned_prompt, model)


def _open_trained(
    model: Model, folder: Path, toolset: str | None, prompt: str | None, pins: Pins | None
) -> Selector:
    record, own_prompt = read_selector(folder)
    wanted_registry, wanted_prompt = pins or (record.registry_sha256, own_prompt)
    if toolset and not pins:
        wanted_registry = load_toolset(toolset).contract.registry_sha256
    if wanted_registry != record.registry_sha256:
        raise InputError(
            f"{model.name} was trained for the registry {record.registry_sha256}, "
            f"and cannot be used with {wanted_registry}"
        )
    contract = toolset_for(record.registry_sha256, toolset).contract
    if prompt:
        wanted_prompt = _named_prompt(contract, prompt)
    if wanted_prompt.sha256 != own_prompt.sha256:
        raise InputError(
            f"{model.name} was trained with the prompt {own_prompt.sha256}, "
            f"and cannot be used with {wanted_prompt.sha256}"
        )
    return Selector(
        contract=contract,
        prompt=own_prompt,
        model=model,
        threshold=record.threshold,
    )


def _trained_folder(name: str, may_download: bool) -> Path | None:
    """Where the record of the model of this name is, if it has one."""
    if not os.path.exists(name):
        is_repository = name.count("/") == 1
        return _download_record(name) if is_repository and may_download else None
    path = Path(name)
    # llama.cpp serves a file of weights, which is converted in the selector's folder.
    folder = path.parent if path.is_file() else path
    return folder if (folder / RECORD_FILE).is_file() else None


def _download_record(repo: str) -> Path | None:
    from httpx2 import HTTPError
    from huggingface_hub import hf_hub_download
    from huggingface_hub.errors import EntryNotFoundError

    try:
        record = hf_hub_download(repo, RECORD_FILE)
        hf_hub_download(repo, PROMPT_FILE)
    except (EntryNotFoundError, HTTPError, OSError, ValueError):
        return None
    return Path(record).parent


def _named_prompt(contract: Contract, name: str) -> Prompt:
    if name not in contract.prompts:
        known = ", ".join(contract.prompts)
        raise InputError(f"the toolset {contract.name} has no {name} prompt, only: {known}")
    return contract.prompts[name]
