"""A Hugging Face NLI (natural language inference) classifier, which answers as a verifier does."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from ...source.errors import InputError
from .interface import Reply, Request
from .pretrained import load_pretrained, pretrained_identity

_ENTAILMENT_LABELS = ("entailment", "entailed", "supports", "supported")
# For a model whose configuration states no limit.
_LONGEST_WINDOW = 1024


def is_classifier(name: str) -> bool:
    """Whether a local model is a sequence classifier.

    One that cannot be read is not, and is left to fail where it is loaded.
    """
    try:
        from transformers import AutoConfig

        config = AutoConfig.from_pretrained(name, trust_remote_code=False)
    except (ImportError, OSError, ValueError):
        return False
    architectures = config.architectures or []
    return any(architecture.endswith("ForSequenceClassification") for architecture in architectures)


@dataclass
class NliModel:
    """A classifier as a model. It is loaded at the first call.

    A request is two messages, the premise and the hypothesis. The reply is "1" for entailment, and
    otherwise "0".
    """

    #: A Hugging Face model name or a folder.
    name: str

    @property
    def identity(self) -> str:
        """The name, and for a folder the state of its weights."""
        return f"NLI {pretrained_identity(self.name)}"

    def complete(self, requests: Sequence[Request], max_tokens: int) -> Iterator[tuple[int, Reply]]:
        """Yield each request's index and reply, in order. `max_tokens` has no effect."""
        for index, (premise, hypothesis) in enumerate(requests):
            yield index, self._classify(premise["content"], hypothesis["content"])

    @cached_property
    def _parts(self) -> tuple[Any, Any, int]:
        """The model, its tokenizer, and the number of its class for entailment."""
        model, tokenizer = load_pretrained(self.name, "AutoModelForSequenceClassification")
        labels = model.config.id2label
        for index, label in labels.items():
            if label.lower() in _ENTAILMENT_LABELS:
                return model, tokenizer, index
        raise InputError(
            f"{self.name} is not an NLI model: "
            f"none of its labels {list(labels.values())} is entailment"
        )

    def _classify(self, premise: str, hypothesis: str) -> Reply:
        model, tokenizer, _ = self._parts
        positions = getattr(model.config, "max_position_embeddings", _LONGEST_WINDOW)
        window = min(tokenizer.model_max_length, positions)

        # Text such as "</s>" must stay text: some classifiers find their input's end by that token.
        claim = tokenizer(hypothesis, verbose=False, split_special_tokens=True)
        half = window // 2
        if len(claim["input_ids"]) > half:
            reason = f"the claim is longer than {half} tokens, half of what the model reads"
            return Reply(error=reason)

        # A long grounding is read in overlapping windows, and supports what any of them does.
        windows = tokenizer(
            [premise],
            [hypothesis],
            truncation="only_first",
            max_length=window,
            stride=window // 8,
            return_overflowing_tokens=True,
            split_special_tokens=True,
        )
        names = [name for name in tokenizer.model_input_names if name in windows]
        for place in range(len(windows["input_ids"])):
            if self._entails({name: windows[name][place] for name in names}):
                return Reply("1")
        return Reply("0")

    def _entails(self, window: dict[str, list[int]]) -> bool:
        import torch

        model, _, entailment = self._parts
        inputs = {name: torch.tensor([ids], device=model.device) for name, ids in window.items()}
        with torch.inference_mode():
            logits = model(**inputs).logits[0]
        return logits.argmax().item() == entailment
