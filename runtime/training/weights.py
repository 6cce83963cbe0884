"""A run's model: loading the base, choosing which weights learn, and saving the result."""

import shutil
from contextlib import suppress
from pathlib import Path
from typing import Any

import torch
import transformers
from peft import LoraConfig
from transformers import AutoConfig, AutoModelForCausalLM, AutoTokenizer
from transformers.utils.hub import cached_file

from ...source.errors import InputError
from ..models.pretrained import settle_cpu_math, stop_tokens
from .hardware import Hardware
from .record import Settings

_PROCESSOR_FILES = (
    "processor_config.json",
    "preprocessor_config.json",
    "video_preprocessor_config.json",
)


def load_base(base: str, hardware: Hardware, *, stays_frozen: bool = False) -> tuple[Any, Any]:
    """The base model on its device, and its tokenizer.

    Weights that learn are float32, since bfloat16 would round small updates away. A base that
    `stays_frozen` under adapters is bfloat16 on a GPU that supports it, at half the memory.
    """
    settle_cpu_math()
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    halved = stays_frozen and hardware.is_gpu and hardware.bfloat16
    dtype = torch.bfloat16 if halved else torch.float32
    try:
        model: Any = AutoModelForCausalLM.from_pretrained(base, dtype=dtype)
        tokenizer = AutoTokenizer.from_pretrained(base)
    except (OSError, ValueError) as error:
        raise _not_a_base(base, error) from None
    return model.to(hardware.device), tokenizer


def count_layers(base: str) -> int:
    """How many layers the base has, without loading its weights."""
    try:
        return AutoConfig.from_pretrained(base).get_text_config().num_hidden_layers
    except (OSError, ValueError) as error:
        raise _not_a_base(base, error) from None


def choose_weights(model: Any, settings: Settings) -> LoraConfig | None:
    """Freeze what is not to learn. With --lora, describe the adapters that learn instead.

    Freezing saves time, since the backward pass stops at the lowest weight that learns.
    """
    frozen = _frozen_blocks(model, settings)
    if settings.lora:
        return _adapters(model, settings.lora, frozen)
    if not settings.train_embeddings:
        frozen += [model.get_input_embeddings(), model.get_output_embeddings()]
    for module in frozen:
        module.requires_grad_(False)
    return None


def save_model(model: Any, tokenizer: Any, stop_token: int, out: Path) -> None:
    """Write an ordinary transformers model, which stops at the token that it was taught to."""
    other_stops = [token for token in stop_tokens(model) if token != stop_token]
    model.generation_config.eos_token_id = [stop_token, *other_stops]
    # The trainer turns the cache off, and generating without it is many times slower.
    model.config.use_cache = True
    model.generation_config.use_cache = True
    model.save_pretrained(out)
    tokenizer.save_pretrained(out)


def copy_processor(base: str, out: Path) -> None:
    """Keep the processor files of a multimodal base, without which servers refuse the model.

    They are copied, since loading a processor takes image libraries that training does not need.
    """
    for name in _PROCESSOR_FILES:
        found = None
        # This is how a missing file is reported, and most bases have none of them.
        with suppress(OSError):
            found = cached_file(base, name)
        if found:
            shutil.copyfile(found, out / name)


def _not_a_base(base: str, error: Exception) -> InputError:
    return InputError(f"--base {base}: cannot be loaded as a causal language model: {error}")


def _frozen_blocks(model: Any, settings: Settings) -> list[Any]:
    """The modules that --freeze-layers and --attention-only leave as they are."""
    count = model.config.get_text_config().num_hidden_layers
    if settings.freeze_layers >= count:
        raise InputError(
            f"--freeze-layers {settings.freeze_layers} leaves none of the {count} layers to train"
        )
    layers = _layers(model, count)
    frozen = layers[: settings.freeze_layers]
    if settings.attention_only is not False:
        feed_forward = [layer.mlp for layer in layers if hasattr(layer, "mlp")]
        if settings.attention_only and not feed_forward:
            raise InputError(
                f"--attention-only: the layers of {settings.base} have no block named mlp "
                "to leave out"
            )
        frozen += feed_forward
    return frozen


def _layers(model: Any, count: int) -> list[Any]:
    """The stack of layers. Its name differs between architectures, so its length finds it."""
    for module in model.modules():
        if isinstance(module, torch.nn.ModuleList) and len(module) == count:
            return list(module)
    return []


def _adapters(model: Any, rank: int, frozen: list[Any]) -> LoraConfig:
    inside_frozen = {module for block in frozen for module in block.modules()}
    excluded = [name for name, module in model.named_modules() if module in inside_frozen]
    return LoraConfig(
        task_type="CAUSAL_LM",
        r=rank,
        lora_alpha=2 * rank,
        target_modules="all-linear",
        exclude_modules=excluded or None,
    )
