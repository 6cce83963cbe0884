"""Loading a transformers model by name or folder, onto the best device that there is."""

from importlib.util import find_spec
from pathlib import Path
from typing import Any

from ...source.errors import InputError


def pretrained_identity(name: str) -> str:
    """A folder's identity follows its files, since training again writes other weights to the same place."""
    if not Path(name).is_dir():
        return name
    files = (
        file
        for file in sorted(Path(name).iterdir())
        if file.suffix in (".safetensors", ".bin", ".jinja")
    )
    return f"{Path(name).resolve()} {[(file.name, file.stat().st_size, file.stat().st_mtime_ns) for file in files]}"


def settle_cpu_math() -> None:
    """Call this before a model first runs.

    If two threads enter MKL's vector functions together on their first use, one of them may compute less precisely.
    A model's first cosines, those of its positions, are then off by about 1e-4. A single value takes only one thread.
    """
    import torch

    torch.ones(1).cos()


def load_pretrained(name: str, auto_class: str) -> tuple[Any, Any]:
    """The model, ready for inference, and its tokenizer. No code that comes with them is run."""
    if not (find_spec("torch") and find_spec("transformers")):
        raise InputError(
            f"running {name} here needs `pip install 'tooldefer[model]'`; or name an endpoint that serves it"
        )
    import torch
    import transformers

    settle_cpu_math()
    transformers.logging.disable_progress_bar()
    if torch.cuda.is_available():
        device, fast_bf16 = "cuda", torch.cuda.is_bf16_supported(including_emulation=False)
    elif torch.backends.mps.is_available():
        device, fast_bf16 = "mps", False
    else:
        # Without the processor's own instructions, bf16 is several times slower than fp32.
        device, fast_bf16 = "cpu", getattr(torch.cpu, "_is_avx512_bf16_supported", bool)()
    try:
        tokenizer = transformers.AutoTokenizer.from_pretrained(name, trust_remote_code=False)
        model = getattr(transformers, auto_class).from_pretrained(
            name, dtype=torch.bfloat16 if fast_bf16 else torch.float32, trust_remote_code=False
        )
    # Missing, refused, corrupt and foreign files each raise something else, from three libraries.
    except Exception as error:
        raise InputError(
            f"{name}: cannot load the model: {str(error).strip().partition(chr(10))[0]}"
        ) from None
    return model.to(device).eval(), tokenizer
