"""The settings of a run, from the options that were given and the device that there is."""

import math
from importlib.util import find_spec
from typing import Any

from ...source.errors import InputError
from .record import Settings

_PACKAGES = ("torch", "trl", "peft", "llguidance")
_ANYWHERE: dict[str, Any] = {
    "base": "HuggingFaceTB/SmolLM2-135M-Instruct",
    "lora": None,
    "epochs": 1.0,
    "max_steps": None,
    "minutes": None,
    "learning_rate": 3e-4,
    "groups_per_step": 1,
    "freeze_layers": 0,
    "train_embeddings": False,
    "evaluations": 3,
    "validation_rows": 128,
    "seed": 42,
    "attention_only": False,
    "guide_attention": False,
    "keep_deferrals": 1.0,
}
# Two cores get through a part of an epoch in an hour, so every step must be cheap and count.
_ON_A_CPU = {
    "learning_rate": 3.5e-4,
    "evaluations": 1,
    "validation_rows": 64,
    "guide_attention": None,
    "keep_deferrals": 0.35,
}
_MINUTES_ON_A_CPU = 50.0
_FROZEN_SHARE_ON_A_CPU = 7 / 16


def choose_settings(options: dict[str, Any], begun: Settings | None = None) -> Settings:
    """The options that are not None, and for the others what works on this machine.

    A run that the same options have `begun` on another kind of device keeps its settings.
    """
    given = {name: value for name, value in options.items() if value is not None}
    _check(given)
    if not all(find_spec(package) for package in _PACKAGES):
        raise InputError("training needs `pip install 'tooldefer[train]'`")
    from .hardware import find_hardware

    on_a_gpu = Settings(**_ANYWHERE | given)
    on_a_cpu = Settings(**_ANYWHERE | _cpu_defaults(given) | given)
    if begun and begun in (on_a_gpu, on_a_cpu):
        return begun
    return on_a_gpu if find_hardware().is_gpu else on_a_cpu


def _cpu_defaults(given: dict[str, Any]) -> dict[str, Any]:
    """A run's length is one choice, and so are the weights that learn: one option makes it."""
    from .weights import count_layers

    defaults: dict[str, Any] = dict(_ON_A_CPU)
    if given.keys().isdisjoint({"epochs", "max_steps"}):
        defaults["minutes"] = _MINUTES_ON_A_CPU
    if given.keys().isdisjoint({"lora", "freeze_layers", "attention_only", "train_embeddings"}):
        layers = count_layers(given.get("base", _ANYWHERE["base"]))
        defaults["freeze_layers"] = int(layers * _FROZEN_SHARE_ON_A_CPU)
        defaults["attention_only"] = None
    return defaults


def _check(given: dict[str, Any]) -> None:
    for name, value in given.items():
        if isinstance(value, float) and math.isnan(value):
            raise InputError(f"--{name.replace('_', '-')} must be a number")
    if given.get("train_embeddings") and (given.get("lora") or given.get("freeze_layers")):
        raise InputError(
            "--train-embeddings is for a full fine-tune, without --lora or --freeze-layers"
        )
