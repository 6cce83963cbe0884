"""The models that a user names, and opening them."""

import os
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Literal

from ...manifest.toolset_files import toolset_files
from ...source.errors import InputError
from ..models import Endpoint, Journal, LocalModel, Model
from ..models.nli import NliModel, is_classifier
from .selector import MAX_REPLY_TOKENS, Pins, Selector, open_selector

# A stored threshold of 0 vouches for whatever the model writes freely, and not for a call that it
# is pressed into. A reply that is this likely is the one that it would have written.
_ITS_OWN_REPLY = 0.5


@dataclass(frozen=True, kw_only=True)
class ModelChoice:
    """The values of the options that `check`, `eval` and `label` share, under the same names."""

    model: str | None = None
    endpoint: str | None = None
    served_name: str | None = None
    native_calls: bool = False
    decoding: Literal["narrowed", "free", "both"] | None = None
    toolset: str | None = None
    prompt: str | None = None
    threshold: float | None = None
    max_tokens: int = MAX_REPLY_TOKENS
    verifier: str | None = None
    verifier_endpoint: str | None = None
    journal: str | Path | None = None
    batch_size: int
    concurrency: int
    timeout: float
    retries: int

    def inputs(self) -> list[str | Path | None]:
        """The files and folders that these may be read from, which no output may touch."""
        return [self.model, self.verifier, *toolset_files(self.toolset)]

    def open_selector(self, pins: Pins | None = None) -> Selector:
        """The selector. A threshold that is given takes the place of its own."""
        if self.endpoint and not self.model:
            raise unnamed_model("--endpoint", "--model")
        if self.served_name and not self.endpoint:
            raise InputError("--served-name needs --endpoint, the server that knows that name")
        if self.native_calls and self.decoding not in (None, "free"):
            raise InputError("--native-calls are written in the model's own form, and not narrowed")
        name = self.served_name or self.model
        model = self.open_model(name) if name else None
        source = self.model if self.served_name else None
        selector = open_selector(model, self.toolset, self.prompt, pins, source=source)
        if model and self.native_calls:
            selector = replace(selector, model=replace(model, tools=selector.prompt.tools))
        narrowed = self.decoding != "free" and not self.native_calls
        if self.threshold is not None:
            selector = replace(selector, threshold=self.threshold)
        elif narrowed and selector.threshold == 0:
            selector = replace(selector, threshold=_ITS_OWN_REPLY)
        return replace(selector, max_tokens=self.max_tokens, narrowed=narrowed)

    @property
    def compares_decoders(self) -> bool:
        """Whether `eval` wants free replies too. A server would be called twice, so not unasked."""
        by_default = self.decoding is None and not (self.endpoint or self.native_calls)
        return by_default or self.decoding == "both"

    def open_model(self, name: str) -> Endpoint | LocalModel:
        """A chat model at the main endpoint, or a local one if there is none."""
        return self._open_chat_model(name, self.endpoint, "TOOLDEFER_API_KEY")

    def open_verifier(self) -> Model | None:
        """The verifier, if one is named: a chat model or a local NLI classifier."""
        if not self.verifier:
            return None
        if not self.verifier_endpoint and is_classifier(self.verifier):
            return NliModel(self.verifier)
        return self.open_beside_verifier(self.verifier)

    def open_beside_verifier(self, name: str) -> Model:
        """A chat model at the verifier's endpoint, or a local one if there is none."""
        return self._open_chat_model(name, self.verifier_endpoint, "TOOLDEFER_VERIFIER_API_KEY")

    @cached_property
    def replies(self) -> Journal:
        """The run's journal, opened at first use. It is in memory unless a file is named."""
        return Journal(self.journal or None)

    def _open_chat_model(
        self, name: str, endpoint: str | None, key_variable: str
    ) -> Endpoint | LocalModel:
        if not endpoint:
            return LocalModel(name, self.batch_size)
        key = os.environ.get(key_variable)
        return Endpoint(name, endpoint, key, self.concurrency, self.timeout, self.retries)


def unnamed_model(endpoint_flag: str, name_flag: str) -> InputError:
    """The error for a server that is given without the name of a model on it."""
    return InputError(
        f"{endpoint_flag} needs {name_flag}, the name under which the server knows the model"
    )
