"""The options by which commands name their models."""

import os
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, TypeVar

import click

from ..source.errors import InputError

if TYPE_CHECKING:
    from ..prompt.selector import Prompt
    from ..runtime.checking.selector import Selector
    from ..runtime.models import Journal, Model

Command = TypeVar("Command", bound=Callable[..., Any])
_POSITIVE = click.IntRange(min=1)


def _options(*options: Callable[[Any], Any]) -> Callable[[Command], Command]:
    def apply(command: Command) -> Command:
        for option in reversed(options):
            command = option(command)
        return command

    return apply


def _option(name: str, help: str, **settings: Any) -> Callable[[Any], Any]:
    return click.option(name, help=help, show_default="default" in settings, **settings)


model_options = _options(
    _option(
        "--model",
        "The selector: a trained folder, a Hugging Face model, or a name at --endpoint.",
        metavar="NAME",
    ),
    _option(
        "--endpoint",
        "An OpenAI-compatible server for --model. Key: $TOOLDEFER_API_KEY.",
        metavar="URL",
    ),
    _option(
        "--toolset", "The tools on offer. [default: the selector's, else v1]", metavar="NAME|PATH"
    ),
    _option(
        "--prompt",
        "[default: the selector's or release's, else full]",
        type=click.Choice(["full", "compact"]),
    ),
    _option(
        "--threshold",
        "Fall back below this confidence. [default: the selector's]",
        type=click.FloatRange(0, 1),
    ),
    _option("--max-tokens", "The longest reply of the selector.", type=_POSITIVE, default=384),
    _option(
        "--verifier", "The fallback: a chat model or a Hugging Face NLI model.", metavar="NAME"
    ),
    _option(
        "--verifier-endpoint",
        "A server for --verifier. Key: $TOOLDEFER_VERIFIER_API_KEY.",
        metavar="URL",
    ),
    _option(
        "--journal",
        "Keep every reply here, so that a run resumes without repeating calls.",
        metavar="FILE",
    ),
    _option("--batch-size", "Rows at a time, for a local model.", type=_POSITIVE, default=16),
    _option(
        "--concurrency",
        "Requests at a time, for a server.",
        type=click.IntRange(1, 1024),
        default=8,
    ),
    _option(
        "--timeout",
        "Seconds for one request.",
        type=click.FloatRange(0, 86400, min_open=True),
        default=120,
    ),
    _option(
        "--retries", "Further tries after a server's fault.", type=click.IntRange(0, 20), default=3
    ),
)


@dataclass(frozen=True)
class ModelOptions:
    """The values of `model_options`."""

    model: str | None
    endpoint: str | None
    toolset: str | None
    prompt: str | None
    threshold: float | None
    max_tokens: int
    verifier: str | None
    verifier_endpoint: str | None
    journal: str | None
    batch_size: int
    concurrency: int
    timeout: float
    retries: int

    def open_selector(self, pins: "tuple[str, Prompt] | None" = None) -> "Selector":
        from ..runtime.checking.selector import open_selector

        if self.endpoint and not self.model:
            raise InputError(
                "--endpoint needs --model, the name under which the server knows the model"
            )
        model = (
            self._chat_model(self.model, self.endpoint, "TOOLDEFER_API_KEY") if self.model else None
        )
        selector = open_selector(model, self.toolset, self.prompt, pins)
        if self.threshold is not None:
            selector = replace(
                selector,
                threshold=self.threshold,
                support_threshold=None,
                unrivalled_threshold=None,
            )
        return replace(selector, max_tokens=self.max_tokens)

    def open_verifier(self) -> "Model | None":
        from ..runtime.models.nli import NliModel, is_classifier

        if self.verifier and not self.verifier_endpoint and is_classifier(self.verifier):
            return NliModel(self.verifier)
        return self.beside_verifier(self.verifier)

    def beside_verifier(self, name: str | None) -> "Model | None":
        """A chat model at the verifier's endpoint, or a local one if there is none."""
        return (
            self._chat_model(name, self.verifier_endpoint, "TOOLDEFER_VERIFIER_API_KEY")
            if name
            else None
        )

    def open_journal(self) -> "Journal | None":
        from ..runtime.models import Journal

        return Journal(self.journal) if self.journal else None

    def _chat_model(self, name: str, endpoint: str | None, key_variable: str) -> "Model":
        from ..runtime.models import Endpoint, LocalModel

        if endpoint:
            return Endpoint(
                name,
                endpoint,
                os.environ.get(key_variable),
                self.concurrency,
                self.timeout,
                self.retries,
            )
        return LocalModel(name, self.batch_size)
