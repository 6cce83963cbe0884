"""Loading a transformers model by name or folder, onto the best device that there is.

torch and transformers are optional and slow to import, so each function imports them itself.
"""

import sys
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from ...source.errors import InputError

# Weights and the chat template: the files that decide a model's replies.
_IDENTIFYING_SUFFIXES = (".safetensors", ".bin", ".jinja")


def load_pretrained(name: str, auto_class: str) -> tuple[Any, Any]:
    """The model, ready for inference, and its tokenizer. No code that comes with them is run.

    `auto_class` names a class of transformers, such as "AutoModelForCausalLM".
    """
    if not (find_spec("torch") and find_spec("transformers")):
        raise InputError(
            f"running {name} here needs `pip install 'tooldefer[model]'`; "
            "or name an endpoint that serves it"
        )
    import torch
    import transformers

    settle_cpu_math()
    transformers.logging.disable_progress_bar()
    device = _best_device()
    dtype = torch.bfloat16 if has_fast_bfloat16(device) else torch.float32
    model_class = getattr(transformers, auto_class)
    try:
        tokenizer = transformers.AutoTokenizer.from_pretrained(name, trust_remote_code=False)
        model = model_class.from_pretrained(name, dtype=dtype, trust_remote_code=False)
    # Missing, refused, corrupt and foreign files each raise something else, from three libraries.
    except Exception as error:
        first_line = str(error).strip().partition("\n")[0]
        raise InputError(f"{name}: cannot load the model: {first_line}") from None
    return model.to(device).eval(), tokenizer


def pretrained_identity(name: str) -> str:
    """Text that tells this model from others.

    A folder's follows its files, since training again writes other weights to the same place.
    """
    folder = Path(name)
    if not folder.is_dir():
        return name
    files: list[tuple[str, int, int]] = []
    for file in sorted(folder.iterdir()):
        if file.suffix in _IDENTIFYING_SUFFIXES:
            status = file.stat()
            files.append((file.name, status.st_size, status.st_mtime_ns))
    return f"{folder.resolve()} {files}"


def context_length(model: Any) -> int:
    """The most tokens that a language model reads. It is huge for one that states no limit."""
    text_config = model.config.get_text_config()
    return getattr(text_config, "max_position_embeddings", None) or sys.maxsize


def stop_tokens(model: Any) -> list[int]:
    """The tokens at which a language model's configuration ends a reply."""
    stops = model.generation_config.eos_token_id
    if isinstance(stops, int):
        return [stops]
    return list(stops or ())


def has_fast_bfloat16(device: str) -> bool:
    """Whether the device has instructions for bfloat16. Without them float32 is much faster."""
    import torch

    if device == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    if device == "cpu":
        return torch.cpu.get_capabilities().get("avx512_bf16", False)
    return False


def settle_cpu_math() -> None:
    """Call this before a model first runs, so that its first pass is like every later one.

    If two threads enter MKL's vector functions together on their first use, one of them may compute
    less precisely. A model's first cosines, those of its positions, are then off by about 1e-4.
    A single value takes only one thread.
    """
    import torch

    torch.ones(1).cos()


def _best_device() -> str:
    import torch

    if torch.cuda.is_available():
        return "cuda"
    if torch.backends.mps.is_available():
        return "mps"
    return "cpu"
