"""A Hugging Face NLI classifier, which answers as a verifier does."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from ...source.errors import InputError
from .interface import Reply, Request
from .pretrained import load_pretrained, pretrained_identity

_LONGEST_WINDOW = 1024


def is_classifier(name: str) -> bool:
    """Whether a local model is a sequence classifier. One that cannot be read is left to fail where it is loaded."""
    try:
        from transformers import AutoConfig

        architectures = (
            AutoConfig.from_pretrained(name, trust_remote_code=False).architectures or []
        )
    except (ImportError, OSError, ValueError):
        return False
    return any(architecture.endswith("ForSequenceClassification") for architecture in architectures)


@dataclass
class NliModel:
    """A request is two messages, the premise and the hypothesis. The reply is "1" for entailment and else "0"."""

    name: str

    @property
    def identity(self) -> str:
        return f"NLI {pretrained_identity(self.name)}"

    @cached_property
    def _parts(self) -> tuple[Any, Any, int]:
        model, tokenizer = load_pretrained(self.name, "AutoModelForSequenceClassification")
        labels = model.config.id2label
        for index, label in labels.items():
            if label.lower() in ("entailment", "entailed", "supports", "supported"):
                return model, tokenizer, index
        raise InputError(
            f"{self.name} is not an NLI model: none of its labels {list(labels.values())} is entailment"
        )

    def complete(self, requests: Sequence[Request], max_tokens: int) -> Iterator[tuple[int, Reply]]:
        for index, (premise, hypothesis) in enumerate(requests):
            yield index, self._classify(premise["content"], hypothesis["content"])

    def _classify(self, premise: str, hypothesis: str) -> Reply:
        import torch

        model, tokenizer, entailment = self._parts
        window = min(
            tokenizer.model_max_length,
            getattr(model.config, "max_position_embeddings", _LONGEST_WINDOW),
        )
        # Text such as "</s>" must stay text: some classifiers find their input's end by that token.
        if (
            len(tokenizer(hypothesis, verbose=False, split_special_tokens=True)["input_ids"])
            > window // 2
        ):
            return Reply(
                error=f"the claim is longer than {window // 2} tokens, half of what the model reads"
            )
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
        for at in range(len(windows["input_ids"])):
            with torch.inference_mode():
                logits = model(
                    **{
                        name: torch.tensor([windows[name][at]], device=model.device)
                        for name in names
                    }
                ).logits
            if logits[0].argmax().item() == entailment:
                return Reply("1")
        return Reply("0")
